//! Scan, written plainly.

use std::ops::Range;

use super::{Buffers, binary};
use crate::error::Result;
use crate::kernel::Kernel;
use crate::kernel::scan::Scan;
use crate::tensor::Number;

pub(super) fn run(memory: Buffers, kernel: &Kernel, Scan { op, x }: &Scan, elements: Range<usize>) -> Result<()> {
    let (len, mut total) = (kernel.depth(), Number::Int(0));
    for index in elements.start - elements.start % len..elements.end {
        let value = memory.get(x, index);
        total = if index % len == 0 { value } else { binary(*op, total, value) };
        if index >= elements.start {
            memory.emit(kernel, index, total);
        }
    }
    Ok(())
}
