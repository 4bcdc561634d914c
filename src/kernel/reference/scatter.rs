//! Scatter, written plainly. It allocates, so the CPU back end never runs it.

use std::ops::Range;

use super::{Buffers, bad_index, binary, resolve_index};
use crate::error::Result;
use crate::kernel::Kernel;
use crate::kernel::scatter::Scatter;

pub(super) fn run(memory: Buffers, kernel: &Kernel, scatter: &Scatter, elements: Range<usize>) -> Result<()> {
    let (len, count, mut values) = (kernel.out.dims[kernel.out.rank() - 1], scatter.count(), Vec::new());
    for index in elements.clone() {
        let row = index / len;
        if index % len == 0 || index == elements.start {
            values = (0..len).map(|at| memory.get(&scatter.data, row * len + at)).collect();
            for at in row * count..(row + 1) * count {
                let (chosen, update) = (memory.get(&scatter.indices, at).to_i64(), memory.get(&scatter.updates, at));
                let place = &mut values[resolve_index(chosen, len).ok_or_else(|| bad_index(chosen, len))?];
                *place = scatter.op.map_or(update, |op| binary(op, *place, update));
            }
        }
        memory.emit(kernel, index, values[index % len]);
    }
    Ok(())
}
