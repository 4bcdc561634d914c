//! Reductions along axes.

use crate::error::{Result, error};
use crate::kernel::{Body, Op, ReduceOp, View};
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

/// The opset in which an operator's axes became an input.
fn axes_moved_in(op_type: &str) -> i64 {
    if op_type == "ReduceSum" { 13 } else { 18 }
}

fn reduce_as_asked(b: &mut Builder, c: Call, op: ReduceOp, x: &View) -> Result<View> {
    let axes = c.moved_ints(b, "axes", axes_moved_in(&c.node.op_type), 1)?.unwrap_or_default();
    if axes.is_empty() && c.node.flag("noop_with_empty_axes", false)? {
        return Ok(x.clone());
    }
    let axes = if axes.is_empty() { (0..x.rank()).collect() } else { resolve_axes(&axes, x.rank())? };
    reduce(b, op, x, &axes, c.node.flag("keepdims", true)?)
}

pub fn plain(b: &mut Builder, c: Call, op: ReduceOp, types: Types) -> Result<Outputs> {
    let x = c.input(0, types)?;
    let out = reduce_as_asked(b, c, op, x)?;
    one(b.cast(&out, x.dtype)?)
}

pub fn l2(b: &mut Builder, c: Call) -> Result<Outputs> {
    let x = c.input(0, Types::Numeric)?;
    let wide = b.cast(x, if x.dtype == DType::F64 { DType::F64 } else { DType::F32 })?;
    let squares = b.map([&wide], |e, [x]| e.apply(Op::Mul, [x, x]))?;
    let sum = reduce_as_asked(b, c, ReduceOp::Sum, &squares)?;
    let root = b.map([&sum], |e, args| e.apply(Op::Sqrt, args))?;
    one(b.cast(&root, x.dtype)?)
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
