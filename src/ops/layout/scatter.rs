//! Operators that write elements or slices by index, and read them by tuples of indices.

use super::indexing::{extended, misfit, narrow_to_indices, surround};
use crate::error::{Result, error};
use crate::kernel::scatter::Scatter;
use crate::kernel::{Body, Kernel, Op, View};
use crate::ops::builder::layout_of;
use crate::ops::call::{Types, broadcast, one, require_rank};
use crate::ops::math::reduce::accumulator_type;
use crate::ops::{Builder, Call, Outputs};
use crate::tensor::{DType, Dims, element_count};

/// `data` with `updates` at `indices` along `axis`. Those two have its dims but for that axis.
fn scatter(b: &mut Builder, op: Option<Op>, [data, indices, updates]: [&View; 3], axis: usize) -> Result<View> {
    if data.dims[axis] == 0 && !indices.is_empty() {
        return Err(error!(InvalidValue, "every index is out of range for an axis of size 0"));
    }
    if indices.is_empty() {
        return Ok(data.clone());
    }
    let out = b.temporary(data.dtype, &data.dims, &layout_of(data))?;
    let [data, indices, updates, target] =
        [data, indices, updates, &out].map(|view| view.move_axis(axis, out.rank() - 1));
    b.emit(&out, [Kernel::plain(Body::Scatter(Box::new(Scatter { op, data, indices, updates })), target)])?;
    Ok(out)
}

fn scatter_as_asked(b: &mut Builder, c: Call, [data, indices, updates]: [&View; 3], axis: usize) -> Result<View> {
    let (dtype, reduction) = (data.dtype, c.node.text("reduction")?.unwrap_or("none"));
    let (op, working) = match reduction {
        "none" => (None, dtype),
        "add" => (Some(Op::Add), accumulator_type(dtype)),
        "mul" => (Some(Op::Mul), accumulator_type(dtype)),
        "max" => (Some(Op::Max), accumulator_type(dtype)),
        "min" => (Some(Op::Min), accumulator_type(dtype)),
        "mean" if dtype.is_float() || dtype.size() == 8 => (Some(Op::Add), accumulator_type(dtype)),
        "mean" if dtype != DType::Bool => (Some(Op::Add), DType::I64),
        other => return Err(error!(InvalidModel, "reduction {other:?} is unknown for {dtype}")),
    };
    let (data, updates) = (b.cast(data, working)?, b.cast(updates, working)?);
    let mut out = scatter(b, op, [&data, indices, &updates], axis)?;
    if reduction == "mean" {
        let unit = b.literal(DType::I64, &[], [1])?;
        let counts =
            scatter(b, op, [&broadcast(&unit, &data.dims)?, indices, &broadcast(&unit, &updates.dims)?], axis)?;
        out = b.map([&out, &counts], |e, [sum, count]| {
            let count = e.cast(count, working);
            let mean = e.apply(Op::Div, [sum, count]);
            if dtype.is_float() {
                return mean;
            }
            let (rest, floored) = (e.apply(Op::Rem, [sum, count]), e.apply_constant(Op::Sub, mean, 1.0));
            e.if_negative(rest, floored, mean)
        })?;
    }
    b.cast(&out, dtype)
}

pub fn scatter_elements(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (data, indices) = (c.input(0, Types::Any)?, c.input(1, Types::Index)?);
    let (updates, axis) = (c.input_like(2, data)?, c.axis(0, data.rank())?);
    if updates.dims != indices.dims {
        return Err(error!(
            InvalidSize,
            "updates of shape {:?} do not fit indices of shape {:?}", updates.dims, indices.dims
        ));
    }
    let changed = scatter_as_asked(b, c, [&narrow_to_indices(data, indices, axis)?, indices, updates], axis)?;
    one(surround(b, &changed, data, &Dims::from_elem(0, data.rank()), &data.dims)?)
}

/// Turns each tuple along the last axis of `indices` into one row-major index into `dims`.
fn flatten_tuples(b: &mut Builder, indices: &View, dims: &[usize]) -> Result<View> {
    let last = indices.rank() - 1;
    if dims.len() == 1 {
        return Ok(indices.select(last, 0));
    }
    let zero = b.zeros(DType::I64, &indices.dims[..last])?;
    dims.iter().enumerate().try_fold(zero.clone(), |flat, (axis, &size)| {
        // Picking one of `size` zeros checks the index against its own axis.
        let indices = indices.select(last, axis);
        let checked = b.compute(
            Body::Gather { data: zero.clone().insert_axis(last, size), indices: indices.clone() },
            &zero.dims,
        )?;
        b.map([&flat, &indices, &checked], |e, [flat, index, checked]| {
            let terms = [e.apply_constant(Op::Mul, flat, size as f64), e.resolve_index(index, size)];
            terms.into_iter().fold(checked, |sum, term| e.apply(Op::Add, [sum, term]))
        })
    })
}

pub fn scatter_nd(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (data, indices) = (c.input(0, Types::Any)?, c.input(1, Types::Index)?);
    let (&tuple, list) = indices.dims.split_last().ok_or_else(|| misfit(data, indices))?;
    let (indexed, slice) = data.dims.split_at_checked(tuple).ok_or_else(|| misfit(data, indices))?;
    let updates = c.input_like(2, data)?;
    if updates.dims[..] != [list, slice].concat() {
        return Err(error!(
            InvalidSize,
            "updates have shape {:?}, but need {:?}",
            updates.dims,
            [list, slice].concat()
        ));
    }
    let (flat, count) = (flatten_tuples(b, indices, indexed)?, list.iter().product());
    let rows = b.reshape(data, &[&[indexed.iter().product()], slice].concat())?;
    let updates = b.reshape(updates, &[&[count], slice].concat())?;
    let flat = extended(&b.reshape(&flat, &[count])?, &updates.dims);
    let out = scatter_as_asked(b, c, [&rows, &flat, &updates], 0)?;
    one(b.reshape(&out, &data.dims)?)
}

pub fn gather_nd(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (data, indices) = (c.input(0, Types::Any)?, c.input(1, Types::Index)?);
    require_rank(indices, 1)?;
    let (list, tuple) = (&indices.dims[..indices.rank() - 1], indices.dims[indices.rank() - 1]);
    let batch = usize::try_from(c.node.int_or("batch_dims", 0)?).ok().and_then(|count| list.get(..count));
    let rest = batch.and_then(|batch| data.dims.strip_prefix(batch)).and_then(|rest| rest.split_at_checked(tuple));
    let (batch, (indexed, slice)) = batch.zip(rest).ok_or_else(|| misfit(data, indices))?;
    let dims = [list, slice].concat();
    element_count(&dims)?;
    let flat = extended(&flatten_tuples(b, indices, indexed)?, &dims);
    let rows = b.reshape(data, &[batch, &[indexed.iter().product()], slice].concat())?;
    let rows = rows.move_axis(batch.len(), rows.rank() - 1);
    let data = list[batch.len()..].iter().rev().fold(rows, |view, &size| view.insert_axis(batch.len(), size));
    one(b.compute(Body::Gather { data, indices: flat }, &dims)?)
}
