//! Attention, which projects its input itself, and MultiHeadAttention.

use smallvec::smallvec;

use super::{refuse_settings, scale};
use crate::error::{Result, error};
use crate::kernel::{Op, View};
use crate::ops::attention::heads::{Heads, after_past, head_count, split_axis, split_heads};
use crate::ops::attention::{require_dims, sizes};
use crate::ops::call::Types;
use crate::ops::layout::generate::iota;
use crate::ops::math::matmul::matmul;
use crate::ops::{Builder, Call, Outputs};
use crate::tensor::DType;

pub fn projected(b: &mut Builder, c: Call) -> Result<Outputs> {
    refuse_settings(c, &[("do_rotary", 0), ("past_present_share_buffer", 0)], &[(6, "past_sequence_length")])?;
    let (x, count) = (c.input(0, Types::Float)?, head_count(c, "num_heads")?);
    let mut all = matmul(b, c)?.swap_remove(0);
    let [.., width] = sizes::<3>("the projected input", &all)?;
    if let Some(bias) = c.optional_like(2, x)? {
        require_dims("bias", bias, &[width])?;
        all = b.apply("Add", &[&all, bias], &[])?;
    }
    let thirds = [width as i64 / 3; 3];
    let [q, k, v] = match c.node.ints("qkv_hidden_sizes")?.unwrap_or(&thirds) {
        &[q, k, v] if [q, k, v].iter().all(|size| (0..=width as i64).contains(size)) && q + k + v == width as i64 => {
            [(0, q), (q, k), (q + k, v)].map(|(start, len)| all.narrow(2, start as usize, len as usize))
        }
        sizes => return Err(error!(InvalidSize, "sizes {sizes:?} do not split {width} columns of weights")),
    };
    let q = split_heads("the query", &q, count)?;
    let (mut k, mut v) = (split_heads("the key", &k, count)?, split_heads("the value", &v, count)?);
    let (past, mut present) = (c.optional_like(4, x)?, None);
    if past.is_some() || c.wants_output(1) {
        let mut both = b.concat(&[&k.insert_axis(0, 1), &v.insert_axis(0, 1)], 0)?;
        if let Some(past) = past {
            both = b.concat(&[past, &both], 3)?;
        }
        (k, v, present) = (both.select(0, 0), both.select(0, 1), Some(both));
    }
    let output = attend(b, c, Heads::new(&q, &k, &v, scale(c)?)?, 3, k.dims[2] - q.dims[2])?;
    Ok([output].into_iter().chain(present).collect())
}

pub fn attention(b: &mut Builder, c: Call) -> Result<Outputs> {
    refuse_settings(c, &[], &[(8, "past_sequence_length"), (9, "cache_indirection")])?;
    let (query, count) = (c.input(0, Types::Float)?, head_count(c, "num_heads")?);
    // `[batch, length, heads, parts, size]` holds several of them.
    let unpack = |name: &str, view: &View, parts: usize| {
        let [batch, length, .., size] = sizes::<5>(name, view)?;
        require_dims(name, view, &[batch, length, count, parts, size]).map(|()| view.permute(&[3, 0, 2, 1, 4]))
    };
    let (key, value) = (c.optional_like(1, query)?, c.optional_like(2, query)?);
    let are_projected = key.is_some_and(|key| key.rank() == 4);
    let mut inputs = match (key, value) {
        (None, None) => unpack("query", query, 3).map(|all| [0, 1, 2].map(|part| all.select(0, part)))?,
        (Some(key), None) => {
            let both = unpack("key", key, 2)?;
            [split_heads("query", query, count)?, both.select(0, 0), both.select(0, 1)]
        }
        (Some(key), Some(value)) if are_projected => [split_heads("query", query, count)?, key.clone(), value.clone()],
        (Some(key), Some(value)) => {
            [split_heads("query", query, count)?, split_heads("key", key, count)?, split_heads("value", value, count)?]
        }
        (None, Some(_)) => return Err(error!(InvalidModel, "value is given without key")),
    };
    if let Some(bias) = c.optional_like(3, query)? {
        let widths = inputs.each_ref().map(|input| count * input.dims.last().unwrap_or(&0));
        require_dims("bias", bias, &[widths.iter().sum()])?;
        // Keys and values that come split into heads have had their bias.
        for (index, input) in inputs.iter_mut().enumerate().take(if are_projected { 1 } else { 3 }) {
            let own = split_axis(&bias.narrow(0, widths[..index].iter().sum(), widths[index]), 0, count);
            *input = b.apply("Add", &[input, &own.insert_axis(1, 1)], &[])?;
        }
    }
    let [q, k, v] = inputs;
    let [k, v] = after_past(b, c, 6, k, v)?;
    let past = c.optional(6).map_or(0, |past| past.dims[2]);
    Ok(smallvec![attend(b, c, Heads::new(&q, &k, &v, scale(c)?)?, 4, past)?, k, v])
}

/// Input `padding` masks keys, and input 5 is a bias. `past` keys come before the first query.
fn attend(b: &mut Builder, c: Call, mut heads: Heads, padding: usize, past: usize) -> Result<View> {
    if c.optional(padding).is_some() {
        let kept = kept_keys(b, c.input(padding, Types::Index)?, heads.score_dims())?;
        let filter = c.node.float_or("mask_filter_value", -10_000.0)?;
        heads.mask(&b.map([&kept], |e, [kept]| {
            let [zero, filter] = [0.0, filter].map(|value| e.constant(DType::F32, value));
            e.apply(Op::Select, [kept, zero, filter])
        })?)?;
    }
    if let Some(bias) = c.optional_like(5, &heads.0.q)? {
        heads.mask(bias)?;
    }
    // A single query sees all keys, wherever they came from.
    let [.., m, n] = heads.score_dims();
    let is_causal = c.node.flag("unidirectional", false)? && m > 1;
    if is_causal && past + m < n {
        return Err(error!(NotImplemented, "unidirectional is not supported with more new keys than queries"));
    }
    heads.limit(b, [None, is_causal.then_some(0)], past)?;
    heads.attend(b, true)
}

/// Booleans that broadcast to the scores, from a mask, or from the ends and perhaps the starts of the sequences.
fn kept_keys(b: &mut Builder, mask: &View, [batch, _, _, n]: [usize; 4]) -> Result<View> {
    let for_heads = |view: View| (view.rank()..4).fold(view, |view, _| view.insert_axis(1, 1));
    match mask.dims[..] {
        [len] if len == batch || len == 2 * batch => {
            let keys = iota(b, mask.dtype, n)?;
            let starts = if len == batch { b.literal(mask.dtype, &[1], [0])? } else { mask.narrow(0, batch, batch) };
            b.map([&keys, &for_heads(starts), &for_heads(mask.narrow(0, 0, batch))], |e, [key, start, end]| {
                let sides = [e.apply(Op::LessEqual, [start, key]), e.apply(Op::Less, [key, end])];
                e.apply(Op::And, sides)
            })
        }
        [_, _] | [_, _, _] => b.map([&for_heads(mask.clone())], |e, [mark]| {
            let zero = e.constant(mask.dtype, 0);
            e.apply(Op::Less, [zero, mark])
        }),
        _ => Err(error!(NotImplemented, "a mask of shape {:?} is not supported for a batch of {batch}", mask.dims)),
    }
}
