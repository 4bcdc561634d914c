//! Operators that depend on the order along an axis: running totals, the largest elements and their places.

use super::reduce::{accumulator_type, reduce};
use crate::error::{Result, error};
use crate::kernel::scan::Scan;
use crate::kernel::sort::Sort;
use crate::kernel::{Body, Kernel, Op, ReduceOp, View};
use crate::ops::builder::layout_of;
use crate::ops::call::{Types, broadcast, one, resolve_axis};
use crate::ops::layout::generate::iota;
use crate::ops::layout::indexing::take_along;
use crate::ops::{Builder, Call, Outputs};
use crate::tensor::{DType, Dims};

/// The running totals along `axis`. `x` has a type that [`accumulator_type`] gives.
pub fn scan(b: &mut Builder, op: Op, x: &View, axis: usize) -> Result<View> {
    shifted_scan(b, op, x, axis, [false; 2])
}

fn shifted_scan(b: &mut Builder, op: Op, x: &View, axis: usize, [reverse, exclusive]: [bool; 2]) -> Result<View> {
    let (out, last, len) = (b.temporary(x.dtype, &x.dims, &layout_of(x))?, x.rank() - 1, x.dims[axis]);
    let orient = |view: &View| {
        view.move_axis(axis, last).slice(
            last,
            if reverse { len.max(1) - 1 } else { 0 },
            len,
            if reverse { -1 } else { 1 },
        )
    };
    let (x, target, skipped) = (orient(x), orient(&out), usize::from(exclusive).min(len));
    let (identity, start) = (b.literal(x.dtype, &[], [i64::from(op == Op::Mul)])?, target.narrow(last, 0, skipped));
    let body = Body::Scan(Box::new(Scan { op, x: x.narrow(last, 0, len - skipped) }));
    let fill = b.copy_kernel(broadcast(&identity, &start.dims)?, start);
    b.emit(&out, [fill, Kernel::plain(body, target.narrow(last, skipped, len - skipped))])?;
    Ok(out)
}

pub fn cumulative(b: &mut Builder, c: Call, op: Op) -> Result<Outputs> {
    let x = c.input(0, Types::Numeric)?;
    let (axis, wide) =
        (resolve_axis(c.number(b, 1, Types::Index)?.to_i64(), x.rank())?, b.cast(x, accumulator_type(x.dtype))?);
    let out = shifted_scan(b, op, &wide, axis, [c.node.flag("reverse", false)?, c.node.flag("exclusive", false)?])?;
    one(b.cast(&out, x.dtype)?)
}

pub fn log_cum_sum_exp(b: &mut Builder, c: Call) -> Result<Outputs> {
    let x = c.input(0, Types::Float)?;
    let wide = b.widen(x)?;
    let out = scan(b, Op::LogAddExp, &wide, c.axis(0, x.rank())?)?;
    one(b.cast(&out, x.dtype)?)
}

/// The result is sorted whether that is asked for or not.
pub fn top_k(b: &mut Builder, c: Call) -> Result<Outputs> {
    let x = c.input(0, Types::Numeric)?;
    let (axis, descending, last) = (c.axis(-1, x.rank())?, c.node.flag("largest", true)?, x.rank() - 1);
    let k =
        if c.is_attribute("k", 10, 1)? { c.node.required_int("k")? } else { c.number(b, 1, Types::Index)?.to_i64() };
    let Some(k) = usize::try_from(k).ok().filter(|&k| k <= x.dims[axis]) else {
        return Err(error!(InvalidSize, "k is {k}, but axis {axis} has {} elements", x.dims[axis]));
    };
    let indices = if k == 1 && descending {
        reduce(b, ReduceOp::ArgMax { last: false }, x, &[axis], true)?
    } else {
        let rows = x.move_axis(axis, last);
        let dims = [&rows.dims[..last], &[k]].concat();
        b.compute(Body::Sort(Box::new(Sort { x: rows, descending })), &dims)?.move_axis(last, axis)
    };
    Ok([take_along(b, x, &indices, axis)?, indices].into_iter().collect())
}

/// Before opset 13 it runs over all the axes from `axis` on.
pub fn hardmax(b: &mut Builder, c: Call) -> Result<Outputs> {
    let x = c.input(0, Types::Float)?;
    let axis = c.axis(if c.opset < 13 { 1 } else { -1 }, x.rank())?;
    let axes = axis..if c.opset < 13 { x.rank() } else { axis + 1 };
    let best = reduce(b, ReduceOp::ArgMax { last: false }, x, &axes.clone().collect::<Dims>(), true)?;
    let dims: Dims = (0..x.rank()).map(|axis| if axes.contains(&axis) { x.dims[axis] } else { 1 }).collect();
    let places = iota(b, DType::I64, dims.iter().product())?;
    let places = b.reshape(&places, &dims)?;
    let is_best = b.map([&places, &best], |e, args| e.apply(Op::Equal, args))?;
    one(b.cast(&is_best, x.dtype)?)
}
