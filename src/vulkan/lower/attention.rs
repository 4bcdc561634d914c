//! Attention.

use super::Lowering;
use crate::error::Result;
use crate::kernel::Kernel;
use crate::kernel::attention::Attention;

impl Lowering<'_> {
    pub(super) fn attention(&mut self, _: &Kernel, _: &Attention) -> Result<()> {
        todo!()
    }
}
