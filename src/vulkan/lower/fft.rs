//! Fft.

use super::Lowering;
use crate::error::Result;
use crate::kernel::Kernel;
use crate::kernel::fft::Fft;

impl Lowering<'_> {
    pub(super) fn fft(&mut self, _: &Kernel, _: &Fft) -> Result<()> {
        todo!()
    }
}
