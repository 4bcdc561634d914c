//! Rows of a quantised table. Only those that are picked are widened.

use super::linear::{align, block_size, dequantize, field_bits, repeat_blocks, scalar, unpack_rows, zero_point};
use crate::error::{Result, error};
use crate::kernel::{Op, View};
use crate::ops::call::{Types, one, resolve_axis};
use crate::ops::{Builder, Call, Outputs};
use crate::program::Attribute;
use crate::tensor::DType;

pub fn block_quantized(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (data, bits, block) = (c.input(0, Types::Numeric)?, field_bits(c.node)?, block_size(c.node, 128)?);
    if data.dtype != DType::U8 || data.rank() < 2 || c.node.int_or("gather_axis", 0)? != 0 || block == 0 {
        return Err(error!(InvalidModel, "it takes rows of a u8 table, with gather_axis 0 and a block_size"));
    }
    gather(b, c, bits, block, 1 << (bits - 1))
}

/// A Gather from the result of a DequantizeLinear.
pub fn dequantized(b: &mut Builder, c: Call) -> Result<Outputs> {
    gather(b, c, 8, block_size(c.node, 0)?, 0)
}

/// Under 8 `bits`, the table and its zero points are packed along their last axis.
fn gather(b: &mut Builder, c: Call, bits: usize, block: usize, usual_zero: i64) -> Result<Outputs> {
    let (data, indices, scale) = (c.input(0, Types::Numeric)?, c.input(1, Types::Index)?, c.input(2, Types::Float)?);
    let (axis, mut dims) = (resolve_axis(c.node.int_or("gather_axis", 0)?, data.rank())?, data.dims.clone());
    dims[data.rank() - 1] *= 8 / bits;
    let pick = |b: &mut Builder, table: &View, indices: &View, packed: Option<usize>| {
        let picked = b.apply("Gather", &[table, indices], &[("axis", Attribute::Int(axis as i64))])?;
        packed.filter(|_| bits < 8).map_or(Ok(picked.clone()), |len| unpack_rows(b, &picked, bits, len))
    };
    // A scale or zero point in a shape that broadcasts to the result.
    let spread = |b: &mut Builder, parameter: &View, packed: Option<usize>| {
        if parameter.len() == 1 && packed.is_none() {
            return scalar(parameter);
        }
        let along = resolve_axis(c.node.int_or("quantize_axis", 1)?, dims.len())?;
        let table = if packed.is_some() { parameter.clone() } else { align(parameter, &dims, along, block)? };
        if along == axis {
            let blocks = b.map([indices], |e, [index]| {
                let (zero, from_end) =
                    (e.constant(e.dtype(index), 0), e.apply_constant(Op::Add, index, dims[axis] as f64));
                let is_negative = e.apply(Op::Less, [index, zero]);
                let index = e.apply(Op::Select, [is_negative, from_end, index]);
                e.apply_constant(Op::Div, index, block.clamp(1, dims[axis].max(1)) as f64)
            })?;
            return pick(b, &table, &blocks, packed);
        }
        if block == 0 {
            return Ok((0..indices.rank()).fold(table.select(axis, 0), |view, _| view.insert_axis(axis, 1)));
        }
        let picked = pick(b, &table, indices, packed)?;
        repeat_blocks(b, &picked, if along < axis { along } else { along + indices.rank() - 1 }, block, dims[along])
    };
    let (values, scales) = (pick(b, data, indices, dims.last().copied())?, spread(b, scale, None)?);
    let zeros = match c.optional(3) {
        None => b.literal(data.dtype, &[], [usual_zero])?,
        Some(zero) => {
            let (zero, packed) = (zero_point(b, Some(zero), data.dtype)?, scale.dims.last().filter(|_| bits < 8));
            if packed.is_some() && zero.dims.split_last().map(|(_, rows)| rows) != Some(&scale.dims[..scale.rank() - 1])
            {
                return Err(error!(InvalidSize, "zero points {:?} do not fit scales {:?}", zero.dims, scale.dims));
            }
            spread(b, &zero, packed.copied())?
        }
    };
    one(dequantize(b, &values, &scales, &zeros, scale.dtype)?)
}
