//! GroupQueryAttention. The lengths of its sequences are known when planning, as a decoder's shapes are.

use smallvec::smallvec;

use super::{refuse_settings, scale};
use crate::error::{Result, error};
use crate::kernel::View;
use crate::ops::attention::heads::{Heads, head_count, split_heads};
use crate::ops::attention::rotary::Rotation;
use crate::ops::attention::{count_from, require_dims, sizes};
use crate::ops::call::{Types, broadcast};
use crate::ops::{Builder, Call, Outputs};
use crate::tensor::{DType, PerAxis};

const REFUSED_INPUTS: [(usize, &str); 6] = [
    (11, "head_sink"),
    (12, "k_scale"),
    (13, "v_scale"),
    (14, "q_norm_weight"),
    (15, "k_norm_weight"),
    (16, "query_seqlens"),
];

/// For each member of the batch, how many keys were cached and how many there are now.
struct Lengths {
    before: PerAxis<usize>,
    after: PerAxis<usize>,
    /// The length of the present cache.
    capacity: usize,
    is_first_prompt: bool,
}

impl Lengths {
    fn new(b: &Builder, c: Call, [batch, length]: [usize; 2], cached: usize) -> Result<Self> {
        let (lasts, totals) = (c.ints(b, 5)?, c.ints(b, 6)?);
        let misfit = || {
            error!(
                InvalidValue,
                "seqlens_k {lasts:?} and total_sequence_length {totals:?} do not fit a batch of {batch} with \
                 {length} new tokens and a cache of {cached}"
            )
        };
        let &[total] = &totals[..] else { return Err(misfit()) };
        let total = usize::try_from(total).ok().filter(|total| (length..=cached + length).contains(total));
        let total = total.filter(|_| lasts.len() == batch).ok_or_else(misfit)?;
        // A first prompt may be padded on the right.
        let fits = |after: &usize| *after <= total && (total == length || *after >= length);
        let after = lasts.iter().map(|last| usize::try_from(last.saturating_add(1)).ok().filter(fits));
        let after: PerAxis<_> = after.collect::<Option<_>>().ok_or_else(misfit)?;
        let before = after.iter().map(|after| after.saturating_sub(length)).collect();
        Ok(Self { before, after, capacity: total.max(cached), is_first_prompt: total == length })
    }

    /// The cache with the new keys or values in their places, and zeros after them.
    fn append(&self, b: &mut Builder, name: &str, past: Option<&View>, new: &View) -> Result<View> {
        let [batch, heads, length, size] = sizes(name, new)?;
        let room = b.zeros(new.dtype, &[batch, heads, self.capacity, size])?;
        let past = past.unwrap_or(&room);
        require_dims(name, past, &[batch, heads, sizes::<4>(name, past)?[2], size])?;
        let mut join = |first: usize, count: usize| {
            let before = self.before.get(first).copied().unwrap_or(0);
            let parts = [past.narrow(2, 0, before), new.clone(), room.narrow(2, 0, self.capacity - before - length)];
            let parts = parts.map(|part| part.narrow(0, first, count));
            b.concat(&parts.each_ref()[..if parts[2].is_empty() { 2 } else { 3 }], 2)
        };
        if self.before.iter().all(|&before| before == self.before[0]) {
            return join(0, batch);
        }
        let members = (0..batch).map(|member| join(member, 1)).collect::<Result<Vec<_>>>()?;
        b.concat(&Vec::from_iter(&members), 0)
    }
}

/// The queries, keys and values, split into heads.
fn inputs(c: Call) -> Result<[View; 3]> {
    let (query, heads, shared) =
        (c.input(0, Types::Float)?, head_count(c, "num_heads")?, head_count(c, "kv_num_heads")?);
    if c.optional(1).is_none() && c.optional(2).is_none() {
        let all = split_heads("query", query, heads + 2 * shared)?;
        return Ok(
            [(0, heads), (heads, shared), (heads + shared, shared)].map(|(first, count)| all.narrow(1, first, count))
        );
    }
    let q = split_heads("query", query, heads)?;
    let [k, v] = [(1, "key"), (2, "value")].map(|(index, name)| {
        let view = c.input_like(index, query)?;
        require_dims(name, view, &[q.dims[0], q.dims[2], shared * q.dims[3]])?;
        split_heads(name, view, shared)
    });
    Ok([q, k?, v?])
}

/// Also gives how many elements it turns. Of a first prompt's positions, only the first is read.
fn rotation(b: &mut Builder, c: Call, q: &View, lengths: &Lengths) -> Result<(Rotation, usize)> {
    let (tables, dims) = ([c.input_like(7, q)?, c.input_like(8, q)?], [q.dims[0], q.dims[2]]);
    let positions = if c.optional(9).is_none() {
        let position = |index: usize| (lengths.before[index / dims[1]] + index % dims[1]) as i64;
        b.literal(DType::I64, &dims, (0..dims[0] * dims[1]).map(position))?
    } else if lengths.is_first_prompt && !q.is_empty() {
        let given = broadcast(c.input(9, Types::Index)?, &dims)?;
        count_from(b, &given.permute(&[]), dims[1])?
    } else {
        c.input(9, Types::Index)?.clone()
    };
    Ok((Rotation::at(b, tables, &positions, c.node.flag("rotary_interleaved", false)?)?, 2 * tables[0].dims[1]))
}

pub fn attention(b: &mut Builder, c: Call) -> Result<Outputs> {
    refuse_settings(c, &[("qk_output", 0), ("sliding_window_cache", 0), ("kv_cache_bit_width", 0)], &REFUSED_INPUTS)?;
    if c.node.int("smooth_softmax")? == Some(1) {
        return Err(error!(NotImplemented, "smooth_softmax is not supported"));
    }
    for name in ["k_quant_type", "v_quant_type"] {
        if let Some(kind) = c.node.text(name)?.filter(|&kind| kind != "NONE") {
            return Err(error!(NotImplemented, "{name} {kind:?} is not supported"));
        }
    }
    let [mut q, mut k, v] = inputs(c)?;
    let (past_k, past_v) = (c.optional_like(3, &q)?, c.optional_like(4, &q)?);
    let cached = [past_k, past_v].map(|past| past.and_then(|past| past.dims.get(2)).copied().unwrap_or(0));
    if cached[0] != cached[1] {
        return Err(error!(InvalidSize, "past_key has {} positions, but past_value has {}", cached[0], cached[1]));
    }
    let (batch, length) = (q.dims[0], q.dims[2]);
    let lengths = Lengths::new(b, c, [batch, length], cached[0])?;
    if c.node.flag("do_rotary", false)? {
        let (rotation, size) = rotation(b, c, &q, &lengths)?;
        (q, k) = (rotation.turn(b, &q, size)?, rotation.turn(b, &k, size)?);
    }
    let (k, v) = (lengths.append(b, "past_key", past_k, &k)?, lengths.append(b, "past_value", past_v, &v)?);

    let keys = lengths.after.iter().copied().max().unwrap_or(0);
    let mut heads = Heads::new(&q, &k.narrow(2, 0, keys), &v.narrow(2, 0, keys), scale(c)?)?;
    heads.cap(c)?;
    if let Some(bias) = c.optional_like(10, &q)? {
        heads.mask(&bias.narrow(3, 0, keys.min(sizes::<4>("attention_bias", bias)?[3])))?;
    }
    // The window includes the query's own position.
    let before = match c.node.int_or("local_window_size", -1)? {
        -1 => None,
        size @ 1.. => Some(size as usize - 1),
        size => return Err(error!(InvalidModel, "local_window_size is {size}, but must be positive or -1")),
    };
    let reach = [before, c.node.flag("causal", true)?.then_some(0)];
    if lengths.after.iter().all(|&after| after == keys) {
        heads.limit(b, reach, keys.saturating_sub(length))?;
    } else {
        let mut list = |counts: &[usize]| b.literal(DType::I64, &[batch], counts.iter().map(|&count| count as i64));
        let (first, keys) = (list(&lengths.before)?, list(&lengths.after)?);
        heads.limit_each(b, reach, &first, &keys)?;
    }
    Ok(smallvec![heads.attend(b, true)?, k, v])
}
