//! The norms that no kernel computes whole.

use super::normalize::moments;
use super::reduce::reduce;
use crate::error::{Result, error};
use crate::kernel::{Op, ReduceOp, View};
use crate::ops::call::{Types, one, require_rank, resolve_axes};
use crate::ops::layout::indexing::surround;
use crate::ops::{Builder, Call, Outputs};
use crate::tensor::Dims;

/// Unlike in the other norms, epsilon is added to the deviation.
pub fn mean_variance(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (x, epsilon) = (c.input(0, Types::Float)?, c.node.float_or("epsilon", 1e-9)?);
    let axes = match c.node.ints("axes")?.unwrap_or(&[0, 2, 3]) {
        [] => (0..x.rank()).collect(),
        axes => resolve_axes(axes, x.rank())?,
    };
    let [mean, variance] = moments(b, x, &axes)?;
    let deviation = b.map([&variance], |e, [variance]| {
        let deviation = e.apply(Op::Sqrt, [variance]);
        e.apply_constant(Op::Add, deviation, epsilon)
    })?;
    one(b.map([x, &mean, &deviation], |e, [value, mean, deviation]| {
        let value = e.cast(value, variance.dtype);
        let centred = e.apply(Op::Sub, [value, mean]);
        let standard = e.apply(Op::Div, [centred, deviation]);
        e.cast(standard, x.dtype)
    })?)
}

pub fn lp(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (x, p) = (c.input(0, Types::Float)?, c.node.int_or("p", 2)?);
    if p != 1 && p != 2 {
        return Err(error!(InvalidModel, "p is {p}, but must be 1 or 2"));
    }
    let (wide, axes) = (b.widen(x)?, [c.axis(-1, x.rank())?]);
    // A row of zeros stays as it is, and an infinity spoils only itself.
    let usable = |b: &mut Builder, divisors: &View, limit: f64| {
        b.map([divisors], |e, [divisor]| {
            let (zero, limit) =
                (e.apply_constant(Op::Equal, divisor, 0.0), e.apply_constant(Op::Equal, divisor, limit));
            let (useless, unit) = (e.apply(Op::Or, [zero, limit]), e.constant(wide.dtype, 1.0));
            e.apply(Op::Select, [useless, unit, divisor])
        })
    };
    // With the largest element brought to 1, no square overflows or vanishes.
    let sizes = b.map([&wide], |e, args| e.apply(Op::Abs, args))?;
    let largest = reduce(b, ReduceOp::Max, &sizes, &axes, true)?;
    let scale = usable(b, &largest, f64::INFINITY)?;
    let scaled = b.map([&wide, &scale], |e, args| e.apply(Op::Div, args))?;
    let terms = b.map([&scaled], |e, [x]| if p == 1 { e.apply(Op::Abs, [x]) } else { e.apply(Op::Mul, [x, x]) })?;
    let sum = reduce(b, ReduceOp::Sum, &terms, &axes, true)?;
    let norm = b.map([&sum], |e, [sum]| if p == 1 { sum } else { e.apply(Op::Sqrt, [sum]) })?;
    let norm = usable(b, &norm, 0.0)?;
    one(b.map([&wide, &scale, &norm], |e, [value, scale, norm]| {
        let result = [scale, norm].into_iter().fold(value, |value, divisor| e.apply(Op::Div, [value, divisor]));
        e.cast(result, x.dtype)
    })?)
}

pub fn local_response(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (x, size) = (c.input(0, Types::Float)?, c.node.required_int("size")?);
    require_rank(x, 2)?;
    if size < 1 {
        return Err(error!(InvalidModel, "size is {size}, but must be positive"));
    }
    let (alpha, beta) = (c.node.float_or("alpha", 1e-4)? / size as f64, c.node.float_or("beta", 0.75)?);
    let (wide, channels, bias) = (b.widen(x)?, x.dims[1], c.node.float_or("bias", 1.0)?);
    let [before, after] = [(size - 1) / 2, size / 2].map(|reach| (reach as usize).min(channels));
    let (mut start, mut dims) = (Dims::from_elem(0, x.rank()), x.dims.clone());
    (start[1], dims[1]) = (before, before + channels + after);
    let (squares, zero) = (b.map([&wide], |e, [x]| e.apply(Op::Mul, [x, x]))?, b.literal(wide.dtype, &[], [0.0])?);
    let mut windows = surround(b, &squares, &zero, &start, &dims)?.narrow(1, 0, channels);
    // The window is one more axis with the channels' stride, and the padding has room for it.
    windows.dims.push(before + 1 + after);
    windows.strides.push(windows.strides[1]);
    let sums = reduce(b, ReduceOp::Sum, &windows, &[x.rank()], false)?;
    one(b.map([&wide, &sums], |e, [value, sum]| {
        let base = e.apply_constants(sum, [(Op::Mul, alpha), (Op::Add, bias)]);
        let divisor = if beta == 0.75 {
            let root = e.apply(Op::Sqrt, [base]);
            let fourth_root = e.apply(Op::Sqrt, [root]);
            e.apply(Op::Mul, [root, fourth_root])
        } else {
            e.apply_constant(Op::Pow, base, beta)
        };
        let result = e.apply(Op::Div, [value, divisor]);
        e.cast(result, x.dtype)
    })?)
}
