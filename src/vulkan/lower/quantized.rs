//! Quantized.

use super::Lowering;
use crate::error::Result;
use crate::kernel::Kernel;
use crate::kernel::quantized::Quantized;

impl Lowering<'_> {
    pub(super) fn quantized(&mut self, _: &Kernel, _: &Quantized) -> Result<()> {
        todo!()
    }
}
