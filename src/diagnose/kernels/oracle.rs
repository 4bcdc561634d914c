//! What a case must give: the reference's values, and how far from each a correct device may be.
//!
//! A body's error bound follows from its type, its length and its inputs. The expression then carries that bound as an
//! interval, so a cast to f16 or a comparison is strict except where the body's rounding could tip it.
#![expect(unsafe_code, reason = "the reference runs on raw memory")]

use smallvec::SmallVec;

use super::case::{Buffer, Case};
use super::problem::Problem;
use crate::error::{Error, Result};
use crate::kernel::attention::Attention;
use crate::kernel::linear::{Fold, Format, LinearOp};
use crate::kernel::reference::{self, arithmetic};
use crate::kernel::sample::{Sample, SampleOp};
use crate::kernel::{Body, Compound, Expr, Instruction, Kernel, Location, MAX_INSTRUCTIONS, NormalizeOp, Op};
use crate::kernel::{ReduceOp, View, WindowOp};
use crate::tensor::{DType, Number};

pub struct Expectation {
    /// The buffers after the last kernel.
    pub buffers: Vec<Buffer>,
    /// For each kernel, the error allowed in each output element; empty if none is.
    pub tolerances: Vec<Vec<f64>>,
    /// The error that the run must end in.
    pub error: Option<Error>,
}

pub fn expect(case: &Case) -> Expectation {
    let mut expected = Expectation { buffers: case.buffers.clone(), tolerances: Vec::new(), error: None };
    for (step, kernel) in case.kernels.iter().enumerate() {
        match apply(kernel, &mut expected.buffers, case.exact) {
            Ok(tolerances) => expected.tolerances.push(tolerances),
            Err(error) => return Expectation { error: Some(error.at_step(step)), ..expected },
        }
    }
    if let Some(problem) = &case.problem {
        expected.tolerances = solve(problem, &mut expected.buffers, case.exact);
    }
    expected
}

/// Writes a linear kernel's outputs and gives their tolerances. Random reals are at most 1 in size, and factors 2.
fn solve(problem: &Problem, buffers: &mut [Buffer], exact: bool) -> Vec<Vec<f64>> {
    let locations: Vec<_> = buffers.iter_mut().map(|buffer| Location::Host(buffer.bytes.as_mut_ptr())).collect();
    // SAFETY: the buffers are borrowed exclusively, and every array lies inside its own.
    problem.bind(&locations, |linear| unsafe { reference::linear::run(linear) });

    // Roundings of 1, for terms that cancel, and of the result, for terms that do not. The second must stop growing.
    let (len, parts) = (problem.linear.m as f64, problem.linear.format().parts() as f64);
    let (absolute, relative) = match problem.linear.op {
        LinearOp::Fold { fold: Fold::Norm, .. } => (0.0, 4.0 + len.sqrt().min(64.0)),
        _ if exact => (0.0, 0.0),
        LinearOp::Fold { .. } => (0.0, 4.0 + len.sqrt().min(64.0)),
        LinearOp::Dot { .. } => (parts * len, 4.0 + len.sqrt().min(64.0)),
        LinearOp::Product { k, .. } => (parts * (8.0 + 4.0 * k as f64), 4.0 + (k as f64).sqrt().min(256.0)),
        LinearOp::Rank { k, .. } => (parts * (8.0 + 8.0 * k as f64), 8.0),
        _ if problem.linear.shaped().is_some() => (parts * (16.0 + 4.0 * len), 8.0),
        _ => (parts * 8.0, 0.0),
    };
    let tolerances = |out: &View| {
        let epsilon = |dtype| spacing(dtype, 1.0);
        let tolerance = |index| match buffers[out.buffer].get(out.position(index)) {
            Number::Float(value) if value.is_finite() && absolute + relative > 0.0 => {
                let working = epsilon(Format::real(out.dtype).working());
                absolute * working + relative * working * value.abs() + spacing(out.dtype, value)
            }
            _ => 0.0,
        };
        (0..out.len()).map(tolerance).collect()
    };
    problem.outputs.iter().map(tolerances).collect()
}

/// From a float's magnitude to the next one of its type.
fn spacing(dtype: DType, value: f64) -> f64 {
    Number::from_bits(dtype, Number::Float(value.abs()).to_bits(dtype) + 1).to_f64() - value.abs()
}

/// Writes the kernel's output and gives its tolerances.
fn apply(kernel: &Kernel, buffers: &mut [Buffer], exact_sums: bool) -> Result<Vec<f64>> {
    if kernel.expr.code.len() == 1 && matches!(kernel.body, Body::Map | Body::Gather { .. }) {
        return run_reference(kernel, buffers, None).map(|()| Vec::new());
    }
    let body = body_values(kernel, buffers, exact_sums)?;
    let element = |index: usize| {
        let load = |view: &View| buffers[view.buffer].get(view.position(index));
        let (value, tolerance) = evaluate(&kernel.expr, body.get(index).copied(), load);
        buffers[kernel.out.buffer].set(kernel.out.position(index), value);
        tolerance
    };
    Ok((0..kernel.out.len()).map(element).collect())
}

/// One element's value and its tolerance. `load` gives that element of an operand.
pub fn evaluate(expr: &Expr, body: Option<Bounds>, load: impl Fn(&View) -> Number) -> (Number, f64) {
    let mut registers = SmallVec::<[Bounds; MAX_INSTRUCTIONS]>::new();
    for instruction in &expr.code {
        let bounds = match instruction.op {
            Op::Body => body.expect("only a Map has no body, and it reads none"),
            Op::Load => Bounds::exact(load(&expr.operands[instruction.immediate as usize])),
            Op::Const => Bounds::exact(Number::from_bits(instruction.dtype, instruction.immediate)),
            Op::Entropy => Bounds { high: Number::limits(DType::U64).1, ..Bounds::exact(Number::Int(0)) },
            _ => Bounds::of(instruction, &registers),
        };
        registers.push(bounds.cast(instruction.dtype));
    }
    let Bounds { value, low, high } = registers[registers.len() - 1];
    (value, (high.to_f64() - value.to_f64()).max(value.to_f64() - low.to_f64()))
}

/// `extra` is the buffer that follows the others.
fn run_reference(kernel: &Kernel, buffers: &mut [Buffer], extra: Option<&mut Vec<u8>>) -> Result<()> {
    let mut memory: Vec<_> = buffers.iter_mut().map(|buffer| &mut buffer.bytes).chain(extra).collect();
    assert!(kernel.reads().chain([&kernel.out]).all(|view| view.byte_range().end <= memory[view.buffer].len()));
    let locations: Vec<_> = memory.iter_mut().map(|bytes| Location::Host(bytes.as_mut_ptr())).collect();
    // SAFETY: the buffers are borrowed exclusively, and every view lies inside its own.
    unsafe { reference::run(kernel, &locations) }
}

/// The body's value for each output element, before it is rounded to its type.
fn body_values(kernel: &Kernel, buffers: &mut [Buffer], exact_sums: bool) -> Result<Vec<Bounds>> {
    let Some(dtype) = kernel.body.dtype() else { return Ok(Vec::new()) };
    let wide = if dtype.is_float() { DType::F64 } else { dtype };
    let alone = Kernel::plain(kernel.body.clone(), View::dense(buffers.len(), wide, &kernel.out.dims));
    let mut bytes = vec![0; alone.out.byte_range().end];
    run_reference(&alone, buffers, Some(&mut bytes))?;
    let values = bytes.chunks_exact(wide.size()).map(|bytes| Number::from_bytes(wide, bytes));
    if !dtype.is_float() {
        return Ok(values.map(Bounds::exact).collect());
    }
    let roundings = body_roundings(kernel, buffers, exact_sums);
    let bounds = |(index, value): (usize, Number)| Bounds::exact(value).widen(dtype, roundings(index, value.to_f64()));
    Ok(values.enumerate().map(bounds).collect())
}

/// The error allowed in a body's value, given its index and the value, in units of the type's epsilon.
fn body_roundings(kernel: &Kernel, buffers: &[Buffer], exact_sums: bool) -> Box<dyn Fn(usize, f64) -> f64> {
    let elements = |view: &View| -> Vec<f64> {
        (0..view.len()).map(|index| buffers[view.buffer].get(view.position(index)).to_f64()).collect()
    };
    let largest_term = || kernel.body.views().iter().map(|view| largest(&elements(view))).product::<f64>();
    let fixed = |roundings: f64| Box::new(move |_, _| roundings);
    let depth = kernel.depth() as f64;
    match &kernel.body {
        // Terms have random signs, so partial sums and their errors each grow as √depth. One lost term in 300,000 is
        // still over three times this bound.
        Body::Gemm { .. }
        | Body::Conv { .. }
        | Body::Window { op: WindowOp::Depthwise(_), .. }
        | Body::Reduce { op: ReduceOp::Sum, .. } => fixed(if exact_sums { 0.0 } else { 4.0 * depth * largest_term() }),
        Body::Quantized(body) => {
            let get = |view: &View, index: usize| buffers[view.buffer].get(view.position(index));
            let sizes = Vec::from_iter(
                (0..kernel.out.len()).map(|index| reference::quantized::magnitude(body, &kernel.out, index, get)),
            );
            Box::new(move |index, _| 4.0 * sizes[index])
        }
        Body::Reduce { op: ReduceOp::Mean, .. } | Body::Window { op: WindowOp::Average { .. }, .. } => {
            fixed(4.0 * largest_term())
        }
        Body::Reduce { op: ReduceOp::Product, .. } => Box::new(move |_, value| 4.0 * depth.sqrt() * value.abs()),
        Body::Scan(scan) if scan.op == Op::LogAddExp => {
            Box::new(move |_, value| 4.0 * depth.sqrt() * (1.0 + value.abs()))
        }
        // The cases' weights are positive, and sum to at most 1.
        Body::Resample { x, tables } => fixed((tables[0].dims[1] + tables[1].dims[1]) as f64 * largest(&elements(x))),
        Body::Attention(body) => {
            let (e, get) = (body.sizes()[3], |view: &View, at| buffers[view.buffer].get(view.position(at)).to_f64());
            let rows: Vec<_> = (0..kernel.out.len() / e).map(|row| attention_roundings(body, row, get)).collect();
            Box::new(move |index, _| rows[index / e])
        }
        Body::Fft(body) => fixed(4.0 * depth * largest(&elements(&body.x))),
        Body::Sample(body) => {
            fixed(sample_roundings(body, |view, index| buffers[view.buffer].get(view.position(index))))
        }
        Body::Normalize { op, x } => {
            let len = x.dims[x.rank() - 1];
            let rows: Vec<_> = elements(x).chunks(len).map(|row| normalize_roundings(*op, row)).collect();
            Box::new(move |index, value| rows[index / len](value))
        }
        _ => fixed(0.0),
    }
}

/// The same for a row of attention. If all three inputs are f16, matrix units take the weights rounded to that too.
pub fn attention_roundings(body: &Attention, row: usize, get: impl Fn(&View, usize) -> f64) -> f64 {
    let [m, n, _, e] = body.sizes();
    let is_halved = [&body.q, &body.k, &body.v].iter().all(|view| view.dtype == DType::F16);
    let values = Vec::from_iter((0..if is_halved { n * e } else { 0 }).map(|at| get(&body.v, row / m * n * e + at)));
    body.roundings(row, get) + largest(&values) * f64::from(half::f16::EPSILON) / f64::from(f32::EPSILON)
}

/// The same for any element of a sample. A rounded place moves it by a share of the difference between two inputs.
pub fn sample_roundings(body: &Sample, get: impl Fn(&View, usize) -> Number) -> f64 {
    let mut x = body.x.clone();
    x.dims.iter_mut().zip(&x.strides).filter(|(_, stride)| **stride == 0).for_each(|(size, _)| *size = 1);
    let moved = if let SampleOp::Regions(_) = body.op { 4 + body.sizes().iter().sum::<usize>() } else { 4 };
    (4 * moved + body.depth()) as f64 * largest(&Vec::from_iter((0..x.len()).map(|index| get(&x, index).to_f64())))
}

/// The same for an element of a normalised row, given its value.
pub fn normalize_roundings(op: NormalizeOp, row: &[f64]) -> impl Fn(f64) -> f64 + use<> {
    let sum = 8.0 + (row.len() as f64).sqrt() / 2.0;
    let gain = if let NormalizeOp::Layer { epsilon } = op { mean_error_gain(row, epsilon) } else { 0.0 };
    move |value| match op {
        NormalizeOp::Softmax => (8.0 + sum + 2.0 * log_magnitude(value)) * value,
        NormalizeOp::LogSoftmax => 8.0 + sum + 2.0 * value.abs(),
        NormalizeOp::Rms { .. } | NormalizeOp::Layer { .. } => sum * (value.abs() + gain),
    }
}

/// The largest finite magnitude.
fn largest(values: &[f64]) -> f64 {
    values.iter().map(|value| value.abs()).filter(|value| value.is_finite()).fold(0.0, f64::max)
}

/// How much a relative error in a row's mean moves its normalised elements.
fn mean_error_gain(row: &[f64], epsilon: f32) -> f64 {
    let average = |term: &dyn Fn(f64) -> f64| row.iter().copied().map(term).sum::<f64>() / row.len() as f64;
    let mean = average(&|value| value);
    average(&f64::abs) / (average(&|value| (value - mean).powi(2)) + f64::from(epsilon)).sqrt()
}

/// How much an exponential that gave `value` magnifies the rounding of its argument.
fn log_magnitude(value: f64) -> f64 {
    if value == 0.0 { 0.0 } else { value.abs().ln().abs() }
}

/// The error allowed in one operation on exact arguments, in units of the type's epsilon; 8 is about 1e-6 for f32.
fn operation_roundings(op: Op, [a, b]: [f64; 2], result: f64) -> f64 {
    let (relative, absolute) = match op {
        // A device may fuse a product into a sum.
        Op::Add | Op::Sub | Op::Mul | Op::Dequantize => (1.0, 0.0),
        Op::Div | Op::Sqrt => (4.0, 0.0),
        Op::Log1p | Op::Atan => (8.0, 0.0),
        Op::Expm1 => (8.0 + a.max(0.0), 0.0),
        Op::Exp => (8.0 + log_magnitude(result), 0.0),
        Op::Pow => (8.0 + 4.0 * (log_magnitude(result) + b.abs().min(4.0)), 0.0),
        Op::Tanh | Op::Sigmoid | Op::Erf => (8.0, 2.0),
        Op::Log | Op::LogAddExp | Op::Gelu => (8.0, 4.0),
        Op::Sin | Op::Cos => (8.0, 2.0 + a.abs()),
        _ => (0.0, 0.0),
    };
    relative * result.abs() + absolute
}

/// The reference's value, and the range in which a correct device's lies.
#[derive(Clone, Copy)]
pub struct Bounds {
    value: Number,
    low: Number,
    high: Number,
}

impl Bounds {
    pub fn exact(value: Number) -> Self {
        Self { value, low: value, high: value }
    }

    /// Intervals are narrow, so an operation takes its extremes at their ends.
    fn of(instruction: &Instruction, registers: &[Self]) -> Self {
        let args = instruction.args.map(|arg| registers[usize::from(arg)]);
        let mut bounds = Self::exact(arithmetic::evaluate(instruction, args.map(|arg| arg.value)));
        let uncertain = args[..instruction.op.arity()].iter().any(|arg| arg.low < arg.high);
        for corner in 0..if uncertain { 1 << instruction.op.arity() } else { 0 } {
            let ends = std::array::from_fn(|at| if corner >> at & 1 == 1 { args[at].high } else { args[at].low });
            let value = arithmetic::evaluate(instruction, ends);
            bounds.low = if value < bounds.low { value } else { bounds.low };
            bounds.high = if value > bounds.high { value } else { bounds.high };
        }
        let arguments = [args[0].value.to_f64(), args[1].value.to_f64()];
        bounds.widen(instruction.dtype, operation_roundings(instruction.op, arguments, bounds.value.to_f64()))
    }

    /// The 16-bit floats compute in f32, and a GPU may flush its subnormal numbers to zero.
    pub fn widen(self, dtype: DType, roundings: f64) -> Self {
        if !dtype.is_float() || roundings == 0.0 || !self.value.to_f64().is_finite() {
            return self;
        }
        let error = match dtype {
            DType::F64 => roundings * f64::EPSILON + f64::MIN_POSITIVE,
            _ => roundings * f64::from(f32::EPSILON) + f64::from(f32::MIN_POSITIVE),
        };
        Self { low: (self.low.to_f64() - error).into(), high: (self.high.to_f64() + error).into(), ..self }
    }

    fn cast(self, dtype: DType) -> Self {
        Self { value: self.value.cast(dtype), low: self.low.cast(dtype), high: self.high.cast(dtype) }
    }
}
