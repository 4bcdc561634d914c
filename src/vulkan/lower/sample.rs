//! Sample.

use super::Lowering;
use crate::error::Result;
use crate::kernel::Kernel;
use crate::kernel::sample::Sample;

impl Lowering<'_> {
    pub(super) fn sample(&mut self, _: &Kernel, _: &Sample) -> Result<()> {
        todo!()
    }
}
