//! Random numbers. Each is a hash of a key and its element's index, so every device and thread count gives the same.

use std::f64::consts::TAU;

use super::order::scan;
use crate::error::{Result, error};
use crate::kernel::{Expr, Kernel, Op, View};
use crate::ops::builder::compute_type;
use crate::ops::call::{Types, broadcast, one};
use crate::ops::layout::generate::{output_type, over_indices};
use crate::ops::layout::indexing::take_along;
use crate::ops::{Builder, Call, Outputs, Step};
use crate::program::{Attribute, dims_from_onnx};
use crate::tensor::{DType, element_count};

/// The step between counters, and the shifts and factors that mix them: SplitMix64's.
const GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;
const MIXERS: [(f64, u64); 2] = [(30.0, 0xbf58_476d_1ce4_e5b9), (27.0, 0x94d0_49bb_1331_11eb)];

/// The node's seed, or else a number that is new on every run.
fn key(b: &mut Builder, c: Call) -> Result<View> {
    let seed = match c.node.attribute("seed") {
        Some(&Attribute::Int(seed)) => Some(seed),
        _ => c.node.float("seed")?.map(|seed| seed.to_bits().into()),
    };
    if let Some(seed) = seed {
        return b.literal(DType::U64, &[], [seed]);
    }
    let (mut expr, key) = (Expr::default(), b.temporary(DType::U64, &[], &[])?);
    expr.entropy();
    // `emit` would take a kernel that reads nothing for a constant.
    b.steps.push(Step::new(Kernel::map(expr, key.clone()), b.node));
    Ok(key)
}

/// For each index, the `draw`th of two numbers in [0, 1). `dtype` is f32 or f64.
fn unit(b: &mut Builder, key: &View, indices: &View, draw: u64, dtype: DType) -> Result<View> {
    let with = |e: &mut Expr, op, x, constant: u64| {
        let constant = e.constant(DType::U64, constant as i64);
        e.apply(op, [x, constant])
    };
    let start = b.map([key], |e, [key]| with(e, Op::Add, key, GAMMA.wrapping_mul(draw + 1)))?;
    let hashes = b.map([indices, &start], |e, [index, start]| {
        let step = with(e, Op::Mul, index, GAMMA.wrapping_mul(2));
        MIXERS.into_iter().fold(e.apply(Op::Add, [step, start]), |state, (shift, factor)| {
            let high = e.apply_constant(Op::ShiftRight, state, shift);
            let folded = e.apply(Op::Xor, [state, high]);
            with(e, Op::Mul, folded, factor)
        })
    })?;
    let (bits, whole) = if dtype == DType::F64 { (53.0, DType::I64) } else { (24.0, DType::I32) };
    b.map([&hashes], |e, [hash]| {
        let top = e.apply_constant(Op::ShiftRight, hash, 64.0 - bits);
        let top = [whole, dtype].into_iter().fold(top, |value, dtype| e.cast(value, dtype));
        e.apply_constant(Op::Mul, top, f64::exp2(-bits))
    })
}

fn units(b: &mut Builder, c: Call, dtype: DType, dims: &[usize]) -> Result<View> {
    let key = key(b, c)?;
    over_indices(b, DType::U64, dims, |b, indices| unit(b, &key, indices, 0, compute_type(dtype)))
}

/// A function from a key and indices to numbers of a type.
type Distribution = fn(&mut Builder, Call, [&View; 2], DType) -> Result<View>;

pub fn uniform(b: &mut Builder, c: Call, [key, indices]: [&View; 2], dtype: DType) -> Result<View> {
    let (low, high) = (c.node.float_or("low", 0.0)?, c.node.float_or("high", 1.0)?);
    let unit = unit(b, key, indices, 0, dtype)?;
    b.map([&unit], |e, [u]| {
        e.apply_constants(u, [(Op::Mul, high / 2.0 - low / 2.0), (Op::Add, low / 2.0), (Op::Mul, 2.0)])
    })
}

/// By Box and Muller's transform.
pub fn normal(b: &mut Builder, c: Call, [key, indices]: [&View; 2], dtype: DType) -> Result<View> {
    let (mean, scale) = (c.node.float_or("mean", 0.0)?, c.node.float_or("scale", 1.0)?);
    let (distance, turn) = (unit(b, key, indices, 0, dtype)?, unit(b, key, indices, 1, dtype)?);
    b.map([&distance, &turn], |e, [distance, turn]| {
        let positive = e.apply_constants(distance, [(Op::Mul, -1.0), (Op::Add, 1.0)]);
        let logarithm = e.apply(Op::Log, [positive]);
        let (square, angle) = (e.apply_constant(Op::Mul, logarithm, -2.0), e.apply_constant(Op::Mul, turn, TAU));
        let factors = [e.apply(Op::Sqrt, [square]), e.apply(Op::Cos, [angle])];
        let standard = e.apply(Op::Mul, factors);
        e.apply_constants(standard, [(Op::Mul, scale), (Op::Add, mean)])
    })
}

fn draw(b: &mut Builder, c: Call, distribution: Distribution, usual_type: DType, dims: &[usize]) -> Result<Outputs> {
    let (dtype, key) = (output_type(c, usual_type)?, key(b, c)?);
    if !dtype.is_float() {
        return Err(error!(InvalidModel, "its output would have type {dtype}, but must be of floats"));
    }
    one(over_indices(b, DType::U64, dims, |b, indices| {
        let numbers = distribution(b, c, [&key, indices], compute_type(dtype))?;
        b.cast(&numbers, dtype)
    })?)
}

pub fn shaped(b: &mut Builder, c: Call, distribution: Distribution) -> Result<Outputs> {
    let shape = c.node.ints("shape")?.ok_or_else(|| error!(InvalidModel, "attribute shape is missing"))?;
    draw(b, c, distribution, DType::F32, &dims_from_onnx(shape)?)
}

pub fn like(b: &mut Builder, c: Call, distribution: Distribution) -> Result<Outputs> {
    let x = c.input(0, Types::Any)?;
    draw(b, c, distribution, x.dtype, &x.dims)
}

pub fn bernoulli(b: &mut Builder, c: Call) -> Result<Outputs> {
    let chances = c.input(0, Types::Float)?;
    let (units, wide) = (units(b, c, chances.dtype, &chances.dims)?, b.widen(chances)?);
    let hits = b.map([&units, &wide], |e, args| e.apply(Op::Less, args))?;
    one(b.cast(&hits, output_type(c, chances.dtype)?)?)
}

/// Each sample is found in the running totals of the chances by bisection.
pub fn multinomial(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (logits, dtype) = (c.input(0, Types::Float)?, output_type(c, DType::I32)?);
    Types::Index.check(dtype)?;
    let samples = dims_from_onnx(&[c.node.int_or("sample_size", 1)?])?[0];
    let [batch, classes @ (1..)] = logits.dims[..] else {
        return Err(error!(InvalidSize, "shape {:?} is not a batch of one class or more", logits.dims));
    };
    element_count(&[batch, samples])?;
    let wide = b.widen(logits)?;
    let chances = b.apply("Softmax", &[&wide], &[])?;
    let totals = scan(b, Op::Add, &chances, 1)?;
    // Rounding must not leave room for a class that has no chance.
    let possible = b.map([&chances, &totals], |e, [chance, total]| {
        let zero = e.constant(wide.dtype, 0.0);
        e.if_less([zero, chance], total, zero)
    })?;
    let totals = scan(b, Op::Max, &possible, 1)?;
    let units = units(b, c, wide.dtype, &[batch, samples])?;
    let targets = b.map([&units, &totals.narrow(1, classes - 1, 1)], |e, args| e.apply(Op::Mul, args))?;
    let (mut first, mut left) = (b.zeros(DType::I64, &targets.dims)?, classes);
    while left > 1 {
        let half = left / 2;
        let below = take_along(b, &totals.narrow(1, half - 1, classes - half + 1), &first, 1)?;
        first = b.map([&first, &targets, &below], |e, [first, target, below]| {
            let later = e.apply_constant(Op::Add, first, half as f64);
            e.if_less([target, below], first, later)
        })?;
        left -= half;
    }
    one(b.cast(&first, dtype)?)
}

pub fn dropout(b: &mut Builder, c: Call) -> Result<Outputs> {
    let x = c.input(0, Types::Float)?;
    let training = c.optional(2).map(|training| b.values(training)).transpose()?;
    if !training.is_some_and(|on| on.iter().any(|on| on.is_true())) {
        let kept = b.literal(if c.opset < 10 { x.dtype } else { DType::Bool }, &[], [1])?;
        return Ok([x.clone(), broadcast(&kept, &x.dims)?].into_iter().collect());
    }
    let (wide, usual) = (b.widen(x)?, b.literal(DType::F32, &[], [0.5])?);
    let given = c.optional(1).map(|_| c.scalar_like(1, c.input(1, Types::Float)?)).transpose()?.flatten();
    let (ratio, units) = (b.cast(&given.unwrap_or(usual), wide.dtype)?, units(b, c, x.dtype, &x.dims)?);
    let kept = b.map([&ratio, &units], |e, args| e.apply(Op::LessEqual, args))?;
    let share = b.map([&ratio], |e, [ratio]| e.apply_constants(ratio, [(Op::Mul, -1.0), (Op::Add, 1.0)]))?;
    let out = b.map([&wide, &kept, &share], |e, [value, kept, share]| {
        let (scaled, zero) = (e.apply(Op::Div, [value, share]), e.constant(wide.dtype, 0.0));
        let result = e.apply(Op::Select, [kept, scaled, zero]);
        e.cast(result, x.dtype)
    })?;
    Ok([out, kept].into_iter().collect())
}
