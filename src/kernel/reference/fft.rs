//! Fft, written plainly.

use std::ops::Range;

use super::Buffers;
use crate::error::Result;
use crate::kernel::Kernel;
use crate::kernel::fft::Fft;

pub(super) fn run(_: Buffers, _: &Kernel, _: &Fft, _: Range<usize>) -> Result<()> {
    todo!()
}
