//! Scatter, written plainly.

use std::ops::Range;

use super::Buffers;
use crate::error::Result;
use crate::kernel::Kernel;
use crate::kernel::scatter::Scatter;

pub(super) fn run(_: Buffers, _: &Kernel, _: &Scatter, _: Range<usize>) -> Result<()> {
    todo!()
}
