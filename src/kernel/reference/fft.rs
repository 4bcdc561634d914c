//! Fft, by its defining sum.

use std::ops::Range;

use super::Buffers;
use crate::error::Result;
use crate::kernel::Kernel;
use crate::kernel::fft::Fft;

pub(super) fn run(memory: Buffers, kernel: &Kernel, body: &Fft, elements: Range<usize>) -> Result<()> {
    let ([inputs, parts], len, bins) = (body.row_dims(), body.len(), kernel.out.dims[kernel.out.rank() - 2]);
    for index in elements {
        let (row, bin, wanted) = (index / 2 / bins, index / 2 % bins, index % 2);
        let term = |at: usize| {
            let (input, part) = (at / parts, at % parts);
            let root = memory.get(&body.roots, (part ^ wanted) * len + input * bin % len).to_f64();
            memory.get(&body.x, row * inputs * parts + at).to_f64() * if part > wanted { -root } else { root }
        };
        memory.emit(kernel, index, (0..inputs * parts).map(term).sum::<f64>().into());
    }
    Ok(())
}
