//! Sort.

use super::Lowering;
use crate::error::Result;
use crate::kernel::Kernel;
use crate::kernel::sort::Sort;

impl Lowering<'_> {
    pub(super) fn sort(&mut self, _: &Kernel, _: &Sort) -> Result<()> {
        todo!()
    }
}
