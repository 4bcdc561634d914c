//! Quantized, written plainly.

use std::ops::Range;

use super::Buffers;
use crate::error::Result;
use crate::kernel::Kernel;
use crate::kernel::quantized::Quantized;

pub(super) fn run(_: Buffers, _: &Kernel, _: &Quantized, _: Range<usize>) -> Result<()> {
    todo!()
}
