//! Every kernel written plainly, one element at a time, with f64 sums.
//!
//! It is the oracle for the tuned back ends, and it evaluates shape arithmetic and rare types. Only Scatter and
//! Sort allocate, and linear kernels with a shaped matrix.
#![expect(unsafe_code, reason = "raw memory")]

pub mod arithmetic;
mod attention;
mod fft;
pub mod linear;
pub mod quantized;
mod sample;
mod scan;
mod scatter;
mod sort;

use std::ops::Range;

use super::winograd::Winograd;
use super::{Body, Expr, Geometry, Kernel, Location, MAX_INSTRUCTIONS, Matrix, NormalizeOp, Op, PANEL};
use super::{ReduceOp, View, WindowOp};
use crate::error::{Error, Result, error};
use crate::tensor::{DType, Number};

/// Runs one kernel. Elements need not be aligned.
///
/// # Safety
/// `buffers` are host locations that hold the kernel's views, and nothing else uses the output meanwhile.
pub unsafe fn run(kernel: &Kernel, buffers: &[Location]) -> Result<()> {
    // SAFETY: passed on.
    unsafe { run_elements(kernel, buffers, 0..kernel.out.len()) }
}

/// Computes only these of the output's elements, counted in row-major order.
///
/// # Safety
/// As for `run`.
pub unsafe fn run_elements(kernel: &Kernel, buffers: &[Location], elements: Range<usize>) -> Result<()> {
    let memory = Buffers(buffers);
    let mut row = RowStatistics::default();
    for index in elements.clone() {
        let value = match &kernel.body {
            Body::Map => Number::Int(0),
            Body::Reduce { op, x } => {
                let count = kernel.depth();
                reduce(*op, x.dtype, (0..count).map(|step| memory.get(x, index * count + step)))
            }
            Body::Gemm { a, b } => memory.gemm(a, b, &kernel.out, index),
            Body::Conv { x, weights, geometry } => memory.conv(x, weights, geometry, &kernel.out, index),
            Body::Winograd(body) => memory.winograd(body, &kernel.out, index),
            Body::Window { op, x, geometry } => memory.window(op, x, geometry, &kernel.out, index),
            Body::Normalize { op, x } => {
                let len = x.dims[x.rank() - 1];
                let start = index - index % len;
                if index == start || index == elements.start {
                    row = RowStatistics::new(*op, (start..start + len).map(|at| memory.get(x, at).to_f64()));
                }
                Number::Float(row.normalize(*op, memory.get(x, index).to_f64()))
            }
            Body::Gather { data, indices } => {
                let (chosen, len) = (memory.get(indices, index).to_i64(), data.dims[data.rank() - 1]);
                memory.get(data, index * len + resolve_index(chosen, len).ok_or_else(|| bad_index(chosen, len))?)
            }
            Body::Resample { x, tables } => memory.resample(x, tables, &kernel.out, index),
            Body::Attention(body) => return attention::run(memory, kernel, body, elements),
            Body::Fft(body) => return fft::run(memory, kernel, body, elements),
            Body::Sample(body) => return sample::run(memory, kernel, body, elements),
            Body::Quantized(body) => return quantized::run(memory, kernel, body, elements),
            Body::Scan(body) => return scan::run(memory, kernel, body, elements),
            Body::Scatter(body) => return scatter::run(memory, kernel, body, elements),
            Body::Sort(body) => return sort::run(memory, kernel, body, elements),
            Body::Custom { .. } => return Err(error!(NotImplemented, "the caller's code has no reference")),
        };
        memory.emit(kernel, index, value);
    }
    Ok(())
}

/// Counts a negative index from the end; `None` if it is out of range.
#[inline(always)]
pub fn resolve_index(index: i64, len: usize) -> Option<usize> {
    let resolved = if index < 0 { index + len as i64 } else { index };
    usize::try_from(resolved).ok().filter(|&resolved| resolved < len)
}

/// The first input of a Resample's window. It stays inside the input whatever the table holds.
#[inline(always)]
pub fn first_tap(entry: f32, taps: usize, inputs: usize) -> usize {
    (entry as u32 as usize).min(inputs - taps)
}

/// The error that every back end gives for an index out of range.
#[cold]
pub fn bad_index(index: i64, len: usize) -> Error {
    error!(InvalidValue, "index {index} is out of range for an axis of size {len}")
}

/// Only `run_elements` makes one, so its contract covers every access.
#[derive(Clone, Copy)]
struct Buffers<'a>(&'a [Location]);

impl Buffers<'_> {
    fn address(self, view: &View, index: usize) -> *mut u8 {
        debug_assert!(index < view.len());
        self.0[view.buffer].host().wrapping_add(view.position(index) * view.dtype.size())
    }

    fn get(self, view: &View, index: usize) -> Number {
        // SAFETY: the element belongs to the view, which the caller of `run_elements` vouched for.
        let bytes = unsafe { std::slice::from_raw_parts(self.address(view, index), view.dtype.size()) };
        Number::from_bytes(view.dtype, bytes)
    }

    fn set(self, view: &View, index: usize, value: Number) {
        let bytes = value.to_bits(view.dtype).to_le_bytes();
        // SAFETY: as for `get`.
        unsafe { self.address(view, index).copy_from_nonoverlapping(bytes.as_ptr(), view.dtype.size()) }
    }

    /// Stores what the expression makes of the body's value for one element.
    fn emit(self, kernel: &Kernel, index: usize, value: Number) {
        self.set(&kernel.out, index, self.evaluate(&kernel.expr, value, index));
    }

    fn evaluate(self, expr: &Expr, body: Number, index: usize) -> Number {
        let mut values = [Number::Int(0); MAX_INSTRUCTIONS];
        for (reg, instruction) in expr.code.iter().enumerate() {
            values[reg] = match instruction.op {
                Op::Body => body,
                Op::Load => self.get(&expr.operands[instruction.immediate as usize], index),
                Op::Const => Number::from_bits(instruction.dtype, instruction.immediate),
                _ => arithmetic::evaluate(instruction, instruction.args.map(|arg| values[usize::from(arg)])),
            }
            .cast(instruction.dtype);
        }
        values[usize::from(expr.result())]
    }

    fn packed(self, view: &View, matrix: usize, row: usize, column: usize) -> Number {
        self.get(view, packed_index(view, matrix, row, column))
    }

    fn gemm(self, a: &View, b: &Matrix, out: &View, index: usize) -> Number {
        let (m, n, k) = (out.dims[out.rank() - 2], out.dims[out.rank() - 1], a.dims[a.rank() - 1]);
        let (row, column) = (index / n, index % n);
        let right = |step: usize| match b {
            Matrix::Strided(b) => self.get(b, (row / m * k + step) * n + column),
            Matrix::Packed(b) => self.packed(b, 0, step, column),
        };
        sum(a.dtype, (0..k).map(|step| binary(Op::Mul, self.get(a, row * k + step), right(step))))
    }

    fn conv(self, x: &View, weights: &View, geometry: &Geometry, out: &View, index: usize) -> Number {
        let groups = weights.dims[0];
        let (inputs, outputs) = (x.dims[4] / groups, out.dims[4] / groups);
        let (group, column) = (index % out.dims[4] / outputs, index % outputs);
        let products = taps(x, geometry, out, index).flat_map(|tap| {
            (0..inputs).map(move |channel| {
                let weight = self.packed(weights, group, tap.number * inputs + channel, column);
                binary(Op::Mul, self.get(x, tap.pixel + group * inputs + channel), weight)
            })
        });
        sum(x.dtype, products)
    }

    /// By the plain sums, not the method.
    fn winograd(self, body: &Winograd, out: &View, index: usize) -> Number {
        let ([image, _, row, column], side) = (output_coordinates(out, index), 1 + usize::from(body.pools));
        let inputs =
            || body.sources.iter().flat_map(|source| (0..source.x.dims[4]).map(move |channel| (source, channel)));
        let value = |at: usize| {
            let terms = (0..9).flat_map(|tap| inputs().map(move |input| (tap, input))).enumerate();
            let products = terms.filter_map(|(term, (tap, (source, channel)))| {
                let reach = [row * side + at / side + tap / 3, column * side + at % side + tap % 3];
                let ([y, x], dims) = (source.pixel(reach, body.pads)?, &source.x.dims);
                let input = self.get(&source.x, ((image * dims[2] + y) * dims[3] + x) * dims[4] + channel);
                Some(binary(Op::Mul, input, self.packed(&body.weights, 0, term, index % out.dims[4])))
            });
            sum(DType::F32, products)
        };
        reduce(ReduceOp::Max, DType::F32, (0..side * side).map(value))
    }

    fn resample(self, x: &View, tables: &[View; 2], out: &View, index: usize) -> Number {
        let [batch, row, column, channel] = output_coordinates(out, index);
        let window = |axis: usize, output: usize| {
            let (table, len) = (&tables[axis], tables[axis].dims[1]);
            let first = first_tap(self.get(table, output * len).to_f64() as f32, len - 1, x.dims[1 + axis]);
            (first..).zip((1..len).map(move |tap| self.get(table, output * len + tap).to_f64()))
        };
        let blend_row = |(y, weight): (usize, f64)| {
            let value = |at: usize| self.get(x, ((batch * x.dims[1] + y) * x.dims[2] + at) * x.dims[3] + channel);
            weight * window(1, column).map(|(at, weight)| weight * value(at).to_f64()).sum::<f64>()
        };
        Number::Float(window(0, row).map(blend_row).sum())
    }

    fn window(self, op: &WindowOp, x: &View, geometry: &Geometry, out: &View, index: usize) -> Number {
        let channel = index % x.dims[4];
        let taps = || taps(x, geometry, out, index);
        let value = |tap: Tap| self.get(x, tap.pixel + channel);
        match op {
            WindowOp::Max => reduce(ReduceOp::Max, x.dtype, taps().map(value)),
            WindowOp::ArgMax { steps } => {
                let best = reduce(ReduceOp::ArgMax { last: false }, x.dtype, taps().map(value)).to_i64();
                let source = taps().nth(best as usize).map_or([0; 3], |tap| tap.source);
                Number::Int((0..3).map(|axis| source[axis] * steps[axis]).sum::<usize>() as i128)
            }
            WindowOp::Average { count_padding } => {
                let output = output_coordinates(out, index);
                let divisor =
                    |axis: usize| geometry.0[axis].divisor(output[axis + 1], x.dims[axis + 1], *count_padding);
                Number::Float(sum(x.dtype, taps().map(value)).to_f64() / (0..3).map(divisor).product::<usize>() as f64)
            }
            WindowOp::Depthwise(weights) => {
                let weight = |tap: Tap| self.packed(weights, 0, tap.number, channel);
                sum(x.dtype, taps().map(|tap| binary(Op::Mul, value(tap), weight(tap))))
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Tap {
    number: usize,
    source: [usize; 3],
    /// The row-major index of the input pixel's first channel.
    pixel: usize,
}

/// The row-major index, in a packed view, of element `[row, column]` of matrix `matrix`.
fn packed_index(view: &View, matrix: usize, row: usize, column: usize) -> usize {
    let (panels, rows) = (view.dims[view.rank() - 3], view.dims[view.rank() - 2]);
    ((matrix * panels + column / PANEL) * rows + row) * PANEL + column % PANEL
}

/// The first four coordinates of output element `index`.
fn output_coordinates(out: &View, index: usize) -> [usize; 4] {
    std::array::from_fn(|axis| index / out.dims[axis + 1..].iter().product::<usize>() % out.dims[axis])
}

/// The taps of output element `index` that fall inside the input.
fn taps<'a>(x: &'a View, geometry: &'a Geometry, out: &View, index: usize) -> impl Iterator<Item = Tap> + use<'a> {
    let output = output_coordinates(out, index);
    let [_, height, width] = geometry.0.map(|slide| slide.taps);
    (0..geometry.taps()).filter_map(move |number| {
        let (mut source, mut pixel) = ([0; 3], output[0]);
        for (axis, tap) in [number / (height * width), number / width % height, number % width].into_iter().enumerate()
        {
            let at = geometry.0[axis].source(output[axis + 1], tap);
            source[axis] = usize::try_from(at).ok().filter(|&at| at < x.dims[axis + 1])?;
            pixel = pixel * x.dims[axis + 1] + source[axis];
        }
        Some(Tap { number, source, pixel: pixel * x.dims[4] })
    })
}

fn binary(op: Op, a: Number, b: Number) -> Number {
    arithmetic::apply(op, [a, b, b])
}

/// A whole number as a float or as an integer, to match values of `dtype`.
fn whole(dtype: DType, value: usize) -> Number {
    if dtype.is_float() { Number::Float(value as f64) } else { Number::Int(value as i128) }
}

fn sum(dtype: DType, values: impl Iterator<Item = Number>) -> Number {
    values.fold(whole(dtype, 0), |total, value| binary(Op::Add, total, value))
}

fn reduce(op: ReduceOp, dtype: DType, values: impl Iterator<Item = Number>) -> Number {
    let mut count = 0;
    let values = values.inspect(|_| count += 1);
    let (lowest, highest) = Number::limits(dtype);
    match op {
        ReduceOp::Sum => sum(dtype, values),
        ReduceOp::Mean => {
            let total = sum(dtype, values);
            binary(Op::Div, if dtype.is_float() { total } else { total.cast(dtype) }, whole(dtype, count))
        }
        ReduceOp::Product => values.fold(whole(dtype, 1), |total, value| binary(Op::Mul, total, value)),
        ReduceOp::Max => values.fold(lowest, |best, value| binary(Op::Max, best, value)),
        ReduceOp::Min => values.fold(highest, |best, value| binary(Op::Min, best, value)),
        ReduceOp::ArgMax { last } | ReduceOp::ArgMin { last } => {
            let beats = |a: Number, b: Number| {
                let ordered = if matches!(op, ReduceOp::ArgMax { .. }) { a > b } else { a < b };
                ordered || (a.to_f64().is_nan() && !b.to_f64().is_nan())
            };
            let better = |best: (usize, Number), next: (usize, Number)| {
                if beats(next.1, best.1) || (last && !beats(best.1, next.1)) { next } else { best }
            };
            Number::Int(values.enumerate().reduce(better).map_or(0, |(index, _)| index as i128))
        }
    }
}

#[derive(Default)]
struct RowStatistics {
    /// What is subtracted from each element first.
    centre: f64,
    /// The sum of exponentials, its logarithm, or the deviation.
    spread: f64,
}

impl RowStatistics {
    fn new(op: NormalizeOp, row: impl ExactSizeIterator<Item = f64> + Clone) -> Self {
        let len = row.len() as f64;
        let centre = match op {
            NormalizeOp::Softmax | NormalizeOp::LogSoftmax => row.clone().fold(f64::NEG_INFINITY, f64::max),
            NormalizeOp::Layer { .. } => row.clone().sum::<f64>() / len,
            NormalizeOp::Rms { .. } => 0.0,
        };
        let centred = row.map(|value| value - centre);
        let spread = match op {
            NormalizeOp::Softmax => centred.map(f64::exp).sum(),
            NormalizeOp::LogSoftmax => {
                let ones = centred.clone().filter(|&value| value == 0.0).count() as f64;
                (ones - 1.0 + centred.filter(|&value| value != 0.0).map(f64::exp).sum::<f64>()).ln_1p()
            }
            NormalizeOp::Layer { epsilon } | NormalizeOp::Rms { epsilon } => {
                (centred.map(|value| value * value).sum::<f64>() / len + f64::from(epsilon)).sqrt()
            }
        };
        Self { centre, spread }
    }

    fn normalize(&self, op: NormalizeOp, value: f64) -> f64 {
        let centred = value - self.centre;
        match op {
            NormalizeOp::Softmax => centred.exp() / self.spread,
            NormalizeOp::LogSoftmax => centred - self.spread,
            NormalizeOp::Layer { .. } | NormalizeOp::Rms { .. } => centred / self.spread,
        }
    }
}
