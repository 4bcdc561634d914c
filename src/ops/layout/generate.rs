//! Tensors made from attributes, shapes and positions.

use crate::error::{Result, error};
use crate::kernel::{Op, View};
use crate::ops::call::{ONE_AXIS, Types, broadcast, one, require_rank, resolve_axis};
use crate::ops::{Builder, Call, Outputs, SMALL_WORK};
use crate::program::{dims_from_onnx, dtype_from_onnx};
use crate::tensor::{DType, Number, element_count};

pub fn constant(b: &mut Builder, c: Call) -> Result<Outputs> {
    let node = c.node;
    one(if let Some(tensor) = node.tensor("value")?.or(node.tensor("sparse_value")?) {
        b.import(tensor)
    } else if let Some(value) = node.float("value_float")? {
        b.literal(DType::F32, &[], [f64::from(value)])?
    } else if let Some(values) = node.floats("value_floats")? {
        b.literal(DType::F32, &[values.len()], values.iter().map(|&value| f64::from(value)))?
    } else if let Some(value) = node.int("value_int")? {
        b.literal(DType::I64, &[], [value])?
    } else if let Some(values) = node.ints("value_ints")? {
        b.literal(DType::I64, &[values.len()], values.iter().copied())?
    } else {
        return Err(error!(NotImplemented, "it has no numeric value, and strings are not supported"));
    })
}

pub fn constant_of_shape(b: &mut Builder, c: Call) -> Result<Outputs> {
    let value = match c.node.tensor("value")? {
        Some(value) if value.view.len() == 1 => b.import(value).permute(&[]),
        Some(value) => return Err(error!(InvalidModel, "value has {} elements, not one", value.view.len())),
        None => b.literal(DType::F32, &[], [0.0])?,
    };
    one(broadcast(&value, &dims_from_onnx(&c.ints(b, 0)?)?)?)
}

pub fn shape(b: &mut Builder, c: Call) -> Result<Outputs> {
    let dims = &c.input(0, Types::Any)?.dims;
    if let Some(axis) = c.node.int(ONE_AXIS)? {
        return one(b.literal(DType::I64, &[1], [dims[resolve_axis(axis, dims.len())?] as i64])?);
    }
    let rank = dims.len() as i64;
    let clamp = |axis: i64| (if axis < 0 { axis + rank } else { axis }).clamp(0, rank) as usize;
    let kept = dims.get(clamp(c.node.int_or("start", 0)?)..clamp(c.node.int_or("end", rank)?)).unwrap_or_default();
    one(b.literal(DType::I64, &[kept.len()], kept.iter().map(|&size| size as i64))?)
}

pub fn size(b: &mut Builder, c: Call) -> Result<Outputs> {
    one(b.literal(DType::I64, &[], [c.input(0, Types::Any)?.len() as i64])?)
}

pub fn range(b: &mut Builder, c: Call) -> Result<Outputs> {
    let first = c.input(0, Types::Numeric)?;
    let scalar = |index| c.input_like(index, first).and_then(|_| c.number(b, index, Types::Any));
    let (start, limit, delta) = (scalar(0)?, scalar(1)?, scalar(2)?);
    if !delta.is_true() {
        return Err(error!(InvalidValue, "delta is zero"));
    }
    let len = match (start, limit, delta) {
        (Number::Int(start), Number::Int(limit), Number::Int(delta)) => {
            Number::Int((limit - start + delta - delta.signum()) / delta)
        }
        _ => Number::Float(((limit.to_f64() - start.to_f64()) / delta.to_f64()).ceil()),
    };
    let len = element_count(&[usize::try_from(len.to_i64().max(0)).unwrap_or(usize::MAX)])?;
    let value = |index: usize| match (start, delta) {
        (Number::Int(start), Number::Int(delta)) => Number::Int(start + index as i128 * delta),
        _ => Number::Float(start.to_f64() + index as f64 * delta.to_f64()),
    };
    one(b.literal(first.dtype, &[len], (0..len).map(value))?)
}

/// The attribute `dtype`.
pub fn output_type(c: Call, default: DType) -> Result<DType> {
    c.node.int("dtype")?.map_or(Ok(default), dtype_from_onnx)
}

/// An elementwise `function` of each element's row-major index, which it gets in a shape of its own.
///
/// Many indices are the sum of a row and a column, so that planning does not write them out.
pub fn over_indices(
    b: &mut Builder,
    dtype: DType,
    dims: &[usize],
    function: impl FnOnce(&mut Builder, &View) -> Result<View>,
) -> Result<View> {
    let len = element_count(dims)?;
    let width = if len <= SMALL_WORK { len } else { len.isqrt().next_power_of_two().max(512) };
    let mut indices = b.literal(dtype, &[width], (0..width).map(|column| column as i64))?;
    if width < len {
        let rows = len.div_ceil(width);
        let starts = b.literal(dtype, &[rows, 1], (0..rows).map(|row| (row * width) as i64))?;
        indices = b.map([&starts, &indices], |e, args| e.apply(Op::Add, args))?;
    }
    let padded = function(b, &indices)?;
    let flat = b.reshape(&padded, &[padded.len()])?;
    b.reshape(&flat.narrow(0, 0, len), dims)
}

/// 0, 1, 2 and so on.
pub fn iota(b: &mut Builder, dtype: DType, len: usize) -> Result<View> {
    over_indices(b, dtype, &[len], |_, indices| Ok(indices.clone()))
}

/// The narrower of i32 and i64 that holds `len`.
pub fn index_type(len: usize) -> DType {
    if i32::try_from(len).is_ok() { DType::I32 } else { DType::I64 }
}

/// Each column's number, and for each row the column in which it meets diagonal `k`.
fn diagonal(b: &mut Builder, [rows, columns]: [usize; 2], k: &View) -> Result<[View; 2]> {
    let dtype = index_type(rows + columns);
    let numbers = iota(b, dtype, rows)?.insert_axis(1, 1);
    let meetings = b.map([&numbers, k], |e, [row, k]| {
        let k = e.cast(k, DType::I64);
        let near = e.apply_constants(k, [(Op::Max, -(rows as f64)), (Op::Min, columns as f64)]);
        let near = e.cast(near, dtype);
        e.apply(Op::Add, [row, near])
    })?;
    Ok([iota(b, dtype, columns)?, meetings])
}

pub fn eye_like(b: &mut Builder, c: Call) -> Result<Outputs> {
    let x = c.input(0, Types::Any)?;
    let size = x.dims[..].try_into().map_err(|_| error!(InvalidSize, "shape {:?} is not that of a matrix", x.dims))?;
    let k = b.literal(DType::I64, &[], [c.node.int_or("k", 0)?])?;
    let sides = diagonal(b, size, &k)?;
    let eye = b.map(sides.each_ref(), |e, args| e.apply(Op::Equal, args))?;
    one(b.cast(&eye, output_type(c, x.dtype)?)?)
}

pub fn trilu(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (x, upper) = (c.input(0, Types::Any)?, c.node.flag("upper", true)?);
    require_rank(x, 2)?;
    let given = c.optional(1).map(|_| c.scalar_like(1, c.input(1, Types::Index)?)).transpose()?.flatten();
    let k = given.map_or_else(|| b.literal(DType::I64, &[], [0]), Ok)?;
    let [columns, meetings] = diagonal(b, *x.dims.last_chunk().expect("the rank was checked"), &k)?;
    one(b.map([x, &columns, &meetings], |e, [value, column, meeting]| {
        let zero = e.constant(x.dtype, 0);
        e.if_less(if upper { [column, meeting] } else { [meeting, column] }, zero, value)
    })?)
}

/// Negative indices count from the end since opset 11.
pub fn one_hot(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (indices, values) = (c.input(0, Types::Numeric)?, c.input(2, Types::Any)?);
    let ([depth], [2]) = (&b.values(c.input(1, Types::Numeric)?)?[..], &values.dims[..]) else {
        return Err(error!(InvalidSize, "depth must have one element, and values two"));
    };
    let depth = dims_from_onnx(&[depth.to_i64()])?[0];
    let (axis, dtype) = (resolve_axis(c.node.int_or("axis", -1)?, indices.rank() + 1)?, index_type(depth));
    let hot = b.map([indices], |e, [index]| {
        let index = e.resolve_index(index, if c.opset < 11 { 0 } else { depth });
        let near = e.apply_constants(index, [(Op::Max, -1.0), (Op::Min, depth as f64)]);
        e.cast(near, dtype)
    })?;
    let places = (axis..indices.rank()).fold(iota(b, dtype, depth)?, |view, _| view.insert_axis(1, 1));
    let is_hot = b.map([&hot.insert_axis(axis, 1), &places], |e, args| e.apply(Op::Equal, args))?;
    one(b.map([&is_hot, &values.select(0, 1), &values.select(0, 0)], |e, args| e.apply(Op::Select, args))?)
}
