//! Reductions along axes.

use super::activation::real_type;
use crate::error::{Result, error};
use crate::kernel::{Body, Op, ReduceOp, View};
use crate::ops::builder::compute_type;
use crate::ops::call::{Types, one, require_rank, resolve_axes};
use crate::ops::{Builder, Call, Outputs};
use crate::tensor::{DType, Dims};

/// Reduces `x` along `axes`, which stay with size 1 if `keep` is set.
pub fn reduce(b: &mut Builder, op: ReduceOp, x: &View, axes: &[usize], keep: bool) -> Result<View> {
    let (reduced, kept): (Dims, Dims) = (0..x.rank()).partition(|axis| axes.contains(axis));
    let x = b.widen(x)?.permute(&[&kept[..], &reduced].concat());
    let dims = Dims::from_slice(&x.dims[..kept.len()]);
    let out = b.compute(Body::Reduce { op, x }, &dims)?;
    Ok(reduced.iter().filter(|_| keep).fold(out, |view, &axis| view.insert_axis(axis, 1)))
}

/// The narrowest type that scans and scatters combine in, and that holds every value of this one.
pub fn accumulator_type(dtype: DType) -> DType {
    match dtype {
        DType::U32 => DType::I64,
        _ if dtype.size() < 4 && !dtype.is_float() => DType::I32,
        _ => compute_type(dtype),
    }
}

/// The opset in which an operator's axes became an input.
fn axes_moved_in(op_type: &str) -> i64 {
    if op_type == "ReduceSum" { 13 } else { 18 }
}

/// The axes to reduce, which may be none.
fn asked_axes(b: &Builder, c: Call, rank: usize) -> Result<Dims> {
    let axes = c.moved_ints(b, "axes", axes_moved_in(&c.node.op_type), 1)?.unwrap_or_default();
    let is_all = axes.is_empty() && !c.node.flag("noop_with_empty_axes", false)?;
    if is_all { Ok((0..rank).collect()) } else { resolve_axes(&axes, rank) }
}

fn reduce_as_asked(b: &mut Builder, c: Call, op: ReduceOp, x: &View) -> Result<View> {
    let axes = asked_axes(b, c, x.rank())?;
    if axes.is_empty() { Ok(x.clone()) } else { reduce(b, op, x, &axes, c.node.flag("keepdims", true)?) }
}

pub fn plain(b: &mut Builder, c: Call, op: ReduceOp, types: Types) -> Result<Outputs> {
    let x = c.input(0, types)?;
    // A mean fits its type even where the sum does not.
    let may_wrap = matches!(op, ReduceOp::Mean) && !x.dtype.is_float() && x.dtype.size() < 8;
    let wide = b.cast(x, if may_wrap { DType::I64 } else { x.dtype })?;
    let out = reduce_as_asked(b, c, op, &wide)?;
    one(b.cast(&out, x.dtype)?)
}

/// The sum of what `before` makes of each element, and then `after` of that. `Mul` squares.
pub fn sum_between(b: &mut Builder, c: Call, before: Option<Op>, after: Option<Op>) -> Result<Outputs> {
    let x = c.input(0, Types::Numeric)?;
    let apply = |b: &mut Builder, op: Option<Op>, view: &View| {
        b.map([view], |e, [x]| op.map_or(x, |op| if op == Op::Mul { e.apply(op, [x, x]) } else { e.apply(op, [x]) }))
    };
    let wide = b.cast(x, if after.is_some() { real_type(x.dtype) } else { compute_type(x.dtype) })?;
    let terms = apply(b, before, &wide)?;
    let sum = reduce_as_asked(b, c, ReduceOp::Sum, &terms)?;
    let out = apply(b, after, &sum)?;
    one(b.cast(&out, x.dtype)?)
}

pub fn log_sum_exp(b: &mut Builder, c: Call) -> Result<Outputs> {
    let x = c.input(0, Types::Numeric)?;
    let (wide, axes) = (b.cast(x, real_type(x.dtype))?, asked_axes(b, c, x.rank())?);
    let largest = reduce(b, ReduceOp::Max, &wide, &axes, true)?;
    let shift = b.map([&largest], |e, [largest]| {
        let [infinity, zero] = [f64::INFINITY, 0.0].map(|value| e.constant(wide.dtype, value));
        let size = e.apply(Op::Abs, [largest]);
        e.if_less([size, infinity], largest, zero)
    })?;
    let terms = b.map([&wide, &shift], |e, args| {
        let shifted = e.apply(Op::Sub, args);
        e.apply(Op::Exp, [shifted])
    })?;
    let sum = reduce_as_asked(b, c, ReduceOp::Sum, &terms)?;
    let shift = b.reshape(&shift, &sum.dims)?;
    one(b.map([&sum, &shift], |e, [sum, shift]| {
        let logarithm = e.apply(Op::Log, [sum]);
        let result = e.apply(Op::Add, [logarithm, shift]);
        e.cast(result, x.dtype)
    })?)
}

pub fn arg(b: &mut Builder, c: Call, op: fn(bool) -> ReduceOp) -> Result<Outputs> {
    let x = c.input(0, Types::Numeric)?;
    let axis = c.axis(0, x.rank())?;
    if x.dims[axis] == 0 {
        return Err(error!(InvalidSize, "axis {axis} of shape {:?} is empty, so no index can be given", x.dims));
    }
    one(reduce(b, op(c.node.flag("select_last_index", false)?), x, &[axis], c.node.flag("keepdims", true)?)?)
}

pub fn global(b: &mut Builder, c: Call, op: ReduceOp) -> Result<Outputs> {
    let x = c.input(0, Types::Float)?;
    require_rank(x, 2)?;
    let out = reduce(b, op, x, &(2..x.rank()).collect::<Dims>(), true)?;
    one(b.cast(&out, x.dtype)?)
}
