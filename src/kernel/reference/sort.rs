//! Sort, written plainly.

use std::ops::Range;

use super::Buffers;
use crate::error::Result;
use crate::kernel::Kernel;
use crate::kernel::sort::Sort;

pub(super) fn run(_: Buffers, _: &Kernel, _: &Sort, _: Range<usize>) -> Result<()> {
    todo!()
}
