//! Scan, written plainly.

use std::ops::Range;

use super::Buffers;
use crate::error::Result;
use crate::kernel::Kernel;
use crate::kernel::scan::Scan;

pub(super) fn run(_: Buffers, _: &Kernel, _: &Scan, _: Range<usize>) -> Result<()> {
    todo!()
}
