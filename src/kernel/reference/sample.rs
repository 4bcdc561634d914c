//! Sample, written plainly.

use std::ops::Range;

use super::Buffers;
use crate::error::Result;
use crate::kernel::Kernel;
use crate::kernel::sample::Sample;

pub(super) fn run(_: Buffers, _: &Kernel, _: &Sample, _: Range<usize>) -> Result<()> {
    todo!()
}
