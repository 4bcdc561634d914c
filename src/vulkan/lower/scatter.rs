//! Scatter.

use super::Lowering;
use crate::error::Result;
use crate::kernel::Kernel;
use crate::kernel::scatter::Scatter;

impl Lowering<'_> {
    pub(super) fn scatter(&mut self, _: &Kernel, _: &Scatter) -> Result<()> {
        todo!()
    }
}
