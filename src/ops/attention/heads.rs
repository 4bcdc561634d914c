//! What the attention operators share: heads, caches, masks and limits, and the kernel that they make.

use super::{require_dims, sizes};
use crate::error::{Result, error};
use crate::kernel::attention::{Attention, Blank, Stage, StageOp};
use crate::kernel::{Body, Compound, Kernel, Op, View};
use crate::ops::call::broadcast;
use crate::ops::{Builder, Call};
use crate::tensor::{DType, element_count};

/// An attribute that counts heads.
pub fn head_count(c: Call, name: &str) -> Result<usize> {
    let count = c.node.required_int(name)?;
    let positive = u32::try_from(count).ok().filter(|&count| count > 0);
    positive.map(|count| count as usize).ok_or_else(|| error!(InvalidModel, "{name} is {count}, but must be positive"))
}

/// Splits `axis` into `outer` parts, which must divide it.
pub fn split_axis(view: &View, axis: usize, outer: usize) -> View {
    let dims = [&view.dims[..axis], &[outer, view.dims[axis] / outer], &view.dims[axis + 1..]].concat();
    view.reshape(&dims).expect("any axis can be split")
}

/// `[batch, length, heads * size]` as `[batch, heads, length, size]`.
pub fn split_heads(name: &str, view: &View, heads: usize) -> Result<View> {
    if !sizes::<3>(name, view)?[2].is_multiple_of(heads) {
        return Err(error!(InvalidSize, "{name} has shape {:?}, which does not split into {heads} heads", view.dims));
    }
    Ok(split_axis(view, 2, heads).move_axis(2, 1))
}

/// The opposite.
pub fn join_heads(b: &mut Builder, view: &View) -> Result<View> {
    b.reshape(&view.move_axis(1, 2), &[view.dims[0], view.dims[2], view.dims[1] * view.dims[3]])
}

/// The keys and values after those in the inputs `first` and the next, if there are such.
pub fn after_past(b: &mut Builder, c: Call, first: usize, k: View, v: View) -> Result<[View; 2]> {
    match (c.optional_like(first, &k)?, c.optional_like(first + 1, &v)?) {
        (None, None) => Ok([k, v]),
        (Some(past_k), Some(past_v)) => Ok([b.concat(&[past_k, &k], 2)?, b.concat(&[past_v, &v], 2)?]),
        _ => Err(error!(InvalidModel, "past_key and past_value must be given together")),
    }
}

/// How many keys before and after its own position a query sees, if not all.
pub type Reach = [Option<usize>; 2];

/// An Attention body in the making. Its tensors are `[batch, heads, length, size]`, with fewer heads of keys perhaps.
pub struct Heads(pub Attention);

impl Heads {
    /// Without a `scale`, it is 1 / √size.
    pub fn new(q: &View, k: &View, v: &View, scale: Option<f32>) -> Result<Self> {
        let ([batch, heads, m, d], [_, shared, n, _]) = (sizes("the query", q)?, sizes("the key", k)?);
        require_dims("the key, split into heads,", k, &[batch, shared, n, d])?;
        require_dims("the value, split into heads,", v, &[batch, shared, n, sizes::<4>("the value", v)?[3]])?;
        if shared == 0 || !heads.is_multiple_of(shared) {
            return Err(error!(InvalidSize, "{heads} heads of queries cannot share {shared} heads of keys"));
        }
        element_count(&[batch, heads, m, n])?;
        let (scale, blank) = (scale.unwrap_or((d.max(1) as f32).sqrt().recip()), Blank::ZeroIfMasked);
        Ok(Self(Attention { q: q.clone(), k: k.clone(), v: v.clone(), scale, stages: Vec::new(), spans: None, blank }))
    }

    /// `[batch, heads, queries, keys]`.
    pub fn score_dims(&self) -> [usize; 4] {
        [self.0.q.dims[0], self.0.q.dims[1], self.0.q.dims[2], self.0.k.dims[2]]
    }

    /// Applies the attribute `softcap`.
    pub fn cap(&mut self, c: Call) -> Result<()> {
        if let Some(cap) = c.node.float("softcap")?.filter(|&cap| cap > 0.0) {
            let stages = [(StageOp::Mul, cap.recip()), (StageOp::Tanh, 0.0), (StageOp::Mul, cap)];
            self.0.stages.extend(stages.map(|(op, number)| Stage::plain(op, number)));
        }
        Ok(())
    }

    /// Adds a mask of floats to the scores, or keeps those where one of booleans is true.
    pub fn mask(&mut self, mask: &View) -> Result<()> {
        let op = if mask.dtype == DType::Bool { StageOp::Keep } else { StageOp::Add };
        self.0.stages.push(Stage { op, number: f32::NEG_INFINITY, mask: Some(broadcast(mask, &self.score_dims())?) });
        Ok(())
    }

    /// Limits what queries see, where the first has position `first` and all keys exist.
    pub fn limit(&mut self, b: &mut Builder, reach: Reach, first: usize) -> Result<()> {
        let [.., m, n] = self.score_dims();
        // A decoder's one new token sees everything.
        if reach[0].is_none_or(|before| first + m <= before + 1) && reach[1].is_none_or(|after| n <= first + after + 1)
        {
            return Ok(());
        }
        let (first, keys) = (b.literal(DType::I64, &[1], [first as i64])?, b.literal(DType::I64, &[1], [n as i64])?);
        self.limit_each(b, reach, &first, &keys)
    }

    /// The same with a position and a number of keys for each member of the batch. Both are i64.
    pub fn limit_each(&mut self, b: &mut Builder, reach: Reach, first: &View, keys: &View) -> Result<()> {
        let [batch, heads, m, n] = self.score_dims();
        let far = i32::MAX as usize;
        if m + n > far {
            return Err(error!(InvalidSize, "{m} queries and {n} keys pass the limit of {far}"));
        }
        let [before, after] = reach.map(|reach| reach.unwrap_or(far).min(far) as i64);
        let sides = (0..2 * m).map(|index| (index / 2) as i64 + [-before, after + 1][index % 2]);
        let sides = b.literal(DType::I64, &[m, 2], sides)?;
        let [first, keys] = [first, keys].map(|view| (1..4).fold(view.clone(), |view, axis| view.insert_axis(axis, 1)));
        let spans = b.map([&sides, &first, &keys], |e, [side, first, keys]| {
            let moved = e.apply(Op::Add, [side, first]);
            let existing = e.apply(Op::Min, [moved, keys]);
            let bounded = e.apply_constant(Op::Min, existing, n as f64);
            let inside = e.apply_constant(Op::Max, bounded, 0.0);
            e.cast(inside, DType::I32)
        })?;
        self.0.spans = Some(broadcast(&spans, &[batch, heads, m, 2])?);
        Ok(())
    }

    /// The body, with the heads as `[heads of keys, group]`.
    pub fn grouped(&self) -> Attention {
        let (mut body, shared) = (self.0.clone(), self.0.k.dims[1]);
        body.views_mut().into_iter().for_each(|view| *view = split_axis(view, 1, shared));
        for view in [&mut body.k, &mut body.v] {
            *view = view.select(2, 0).insert_axis(2, self.0.q.dims[1] / shared);
        }
        body
    }

    /// Gives `[batch, heads, queries, size]`, or if they are to be `joined`, `[batch, queries, heads * size]`.
    pub fn attend(&self, b: &mut Builder, joined: bool) -> Result<View> {
        let ([batch, heads, m, _], e) = (self.score_dims(), self.0.v.dims[3]);
        let out =
            b.temporary(self.0.dtype(), &[batch, heads, m, e], if joined { &[0, 2, 1, 3] } else { &[0, 1, 2, 3] })?;
        let body = Body::Attention(self.grouped().into());
        b.emit(&out, [Kernel::plain(body, split_axis(&out, 1, self.0.k.dims[1]))])?;
        let out = b.cast(&out, self.0.q.dtype)?;
        if joined { join_heads(b, &out) } else { Ok(out) }
    }
}
