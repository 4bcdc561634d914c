//! Attention, written plainly.

use std::ops::Range;

use super::Buffers;
use crate::error::Result;
use crate::kernel::Kernel;
use crate::kernel::attention::Attention;

pub(super) fn run(_: Buffers, _: &Kernel, _: &Attention, _: Range<usize>) -> Result<()> {
    todo!()
}
