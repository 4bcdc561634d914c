//! Operators that carry a cache or a history from one call to the next.

use smallvec::smallvec;

use super::{count_from, require_dims, sizes};
use crate::error::{Result, error};
use crate::kernel::Op;
use crate::ops::call::{Types, one};
use crate::ops::math::activation::swish_of;
use crate::ops::{Builder, Call, Outputs};
use crate::program::Attribute;
use crate::tensor::DType;

pub fn tensor_scatter(b: &mut Builder, c: Call) -> Result<Outputs> {
    let cache = c.input(0, Types::Any)?;
    let (update, axis) = (c.input_like(1, cache)?, c.axis(-2, cache.rank())?);
    let (capacity, len) = (cache.dims[axis], update.dims.get(axis).copied().unwrap_or(0));
    if axis == 0 || len > capacity {
        let shapes = (&update.dims, &cache.dims);
        return Err(error!(
            InvalidSize,
            "shape {:?} cannot be written into {:?} along axis {axis}", shapes.0, shapes.1
        ));
    }
    require_dims("update", update, &cache.narrow(axis, 0, len).dims)?;
    let wraps = match c.node.text("mode")?.unwrap_or("linear") {
        "linear" => false,
        "circular" => true,
        other => return Err(error!(InvalidModel, "mode is {other:?}, but must be \"linear\" or \"circular\"")),
    };
    if c.optional(2).is_none() {
        return one(b.concat(&[update, &cache.narrow(axis, len, capacity - len)], axis)?);
    }
    let starts = c.input(2, Types::Index)?;
    require_dims("write_indices", starts, &cache.dims[..1])?;
    let mut places = count_from(b, &starts.clone().insert_axis(1, 1), len)?;
    if wraps {
        let capacity = b.literal(DType::I64, &[], [capacity as i64])?;
        places = b.apply("Mod", &[&places, &capacity], &[])?;
    } else {
        // A negative place is out of range here, where a scatter would count it from the end.
        places = b.map([&places], |e, [place]| {
            let (is_negative, below) = (e.apply_constant(Op::Less, place, 0.0), e.constant(DType::I64, i64::MIN));
            e.apply(Op::Select, [is_negative, below, place])
        })?;
    }
    let others = (1..cache.rank()).filter(|&other| other != axis);
    let places = others.fold(places, |places, other| places.insert_axis(other, cache.dims[other]));
    one(b.apply("ScatterElements", &[cache, &places, update], &[("axis", Attribute::Int(axis as i64))])?)
}

pub fn causal_conv(b: &mut Builder, c: Call) -> Result<Outputs> {
    let x = c.input(0, Types::Float)?;
    let (weight, dilation) = (c.input_like(1, x)?, c.node.int_or("dilation", 1)?);
    let ([batch, channels, length], [.., taps]) = (sizes("input", x)?, sizes::<3>("weight", weight)?);
    require_dims("weight", weight, &[channels, 1, taps.max(1)])?;
    let spacing = usize::try_from(dilation).ok().filter(|&spacing| spacing > 0);
    let history = spacing.and_then(|spacing| spacing.checked_mul(taps - 1));
    let history = history.ok_or_else(|| error!(InvalidModel, "dilation {dilation} is out of range"))?;
    let is_gated = match c.node.text("activation")?.unwrap_or("none") {
        "none" => false,
        "silu" | "swish" => true,
        other => return Err(error!(InvalidModel, "activation is {other:?}, but must be none, silu or swish")),
    };
    let empty = b.zeros(x.dtype, &[batch, channels, history])?;
    let past = c.optional_like(3, x)?.unwrap_or(&empty);
    require_dims("past_state", past, &empty.dims)?;
    let whole = b.concat(&[past, x], 2)?;
    let present = whole.narrow(2, length, history);
    if x.is_empty() {
        return Ok(smallvec![x.clone(), present]);
    }
    let attributes = [("group", Attribute::Int(channels as i64)), ("dilations", Attribute::Ints(vec![dilation]))];
    let inputs = [Some(&whole), Some(weight), c.optional_like(2, x)?];
    let sums = b.apply_all("Conv", &inputs, &attributes, 1)?.swap_remove(0);
    Ok(smallvec![if is_gated { swish_of(b, &sums, 1.0)? } else { sums }, present])
}
