//! Quantized, written plainly.

use std::ops::Range;

use super::{Buffers, packed_index, taps};
use crate::error::Result;
use crate::kernel::quantized::{Coding, Form, Quantized, WORD};
use crate::kernel::{Compound, Kernel, View};
use crate::tensor::{DType, Number};

pub(super) fn run(memory: Buffers, kernel: &Kernel, body: &Quantized, elements: Range<usize>) -> Result<()> {
    for index in elements {
        let sum = sum(body, &kernel.out, index, |view, at| memory.get(view, at), |term| term);
        memory.emit(kernel, index, if body.dtype() == DType::F32 { sum.into() } else { (sum as i64).into() });
    }
    Ok(())
}

/// The sum of the sizes of an element's terms, which bounds its rounding error. `get` reads an element of a view.
pub fn magnitude(body: &Quantized, out: &View, index: usize, get: impl Fn(&View, usize) -> Number) -> f64 {
    sum(body, out, index, get, f64::abs)
}

/// Sums of integers are exact in f64.
fn sum(body: &Quantized, out: &View, index: usize, get: impl Fn(&View, usize) -> Number, each: fn(f64) -> f64) -> f64 {
    let Quantized { form, x, weights, coding } = body;
    let field = |view: &View, word: usize, field: usize, bits: usize| {
        let top = (get(view, word).to_i64() as u32) << (32 - bits * (field + 1));
        if view.dtype == DType::I32 { f64::from(top as i32 >> (32 - bits)) } else { f64::from(top >> (32 - bits)) }
    };
    let (columns, groups) = (out.dims[out.rank() - 1], if let Form::Conv(_) = form { weights.dims[0] } else { 1 });
    let (group, column) = (index % columns / (columns / groups), index % (columns / groups));
    let packed = |view: &View, matrix: usize, row: usize| packed_index(view, matrix, row, column);
    let matrix = if let Form::Gemm = form { index / columns / out.dims[out.rank() - 2] } else { group };
    let fields = body.fields();
    // `at` counts the elements or the fields of `x` from `start`.
    let term = |k: usize, start: usize, at: usize| {
        let weight = field(weights, packed(weights, matrix, k / fields), k % fields, 32 / fields);
        each(match coding {
            Coding::Integer { x_zero, zeros } => {
                let input = field(x, start + at / WORD, at % WORD, 8) - get(x_zero, 0).to_f64();
                input * (weight - get(zeros, index % columns).to_f64())
            }
            Coding::Blocks(blocks) => {
                let parameter = |view: &View| get(view, packed(view, group, k / fields / blocks.words)).to_f64();
                get(x, start + at).to_f64() * (weight - parameter(&blocks.zeros)) * parameter(&blocks.scales)
            }
        })
    };
    match form {
        Form::Gemm => (0..body.depth()).map(|k| term(k, index / columns * x.dims[x.rank() - 1], k)).sum(),
        Form::Conv(geometry) => {
            let inputs = body.depth() / geometry.taps();
            let terms = taps(x, geometry, out, index).flat_map(|tap| (0..inputs).map(move |channel| (tap, channel)));
            terms.map(|(tap, channel)| term(tap.number * inputs + channel, tap.pixel, group * inputs + channel)).sum()
        }
        Form::Depthwise(geometry) => taps(x, geometry, out, index).map(|tap| term(tap.number, tap.pixel, column)).sum(),
    }
}
