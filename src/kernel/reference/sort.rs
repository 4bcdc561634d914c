//! Sort, written plainly. It allocates, so the CPU back end never runs it.

use std::ops::Range;

use super::Buffers;
use crate::error::Result;
use crate::kernel::Kernel;
use crate::kernel::sort::Sort;
use crate::tensor::Number;

pub(super) fn run(memory: Buffers, kernel: &Kernel, sort: &Sort, elements: Range<usize>) -> Result<()> {
    let (len, kept, mut order) = (kernel.depth(), kernel.out.dims[kernel.out.rank() - 1], Vec::new());
    for index in elements.clone() {
        if index % kept == 0 || index == elements.start {
            order = (0..len).map(|at| (memory.get(&sort.x, index / kept * len + at), at)).collect();
            order.sort_by(|(a, _), (b, _)| {
                let ascending = a.partial_cmp(b).unwrap_or_else(|| a.to_f64().is_nan().cmp(&b.to_f64().is_nan()));
                if sort.descending { ascending.reverse() } else { ascending }
            });
        }
        memory.emit(kernel, index, Number::Int(order[index % kept].1 as i128));
    }
    Ok(())
}
