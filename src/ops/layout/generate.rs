//! Tensors made from attributes and shapes.

use crate::error::{Result, error};
use crate::ops::call::{Types, broadcast, one};
use crate::ops::{Builder, Call, Outputs};
use crate::program::dims_from_onnx;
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
    let scalar = |index| match b.values(c.input_like(index, first)?)?[..] {
        [value] => Ok(value),
        _ => Err(error!(InvalidSize, "input {index} must be a scalar")),
    };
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
