//! ONNX's Attention.

use smallvec::smallvec;

use super::heads::{Heads, after_past, head_count, split_heads};
use super::require_dims;
use crate::error::{Result, error};
use crate::kernel::attention::{Attention, Stage, StageOp};
use crate::kernel::{Body, Compound, Matrix, Op, ReduceOp, View};
use crate::ops::call::{Types, broadcast};
use crate::ops::layout::generate::iota;
use crate::ops::{Builder, Call, Outputs};
use crate::program::dtype_from_onnx;
use crate::tensor::DType;

/// The softmax is always computed in the type of the sums, so `softmax_precision` is only checked.
pub fn attention(b: &mut Builder, c: Call) -> Result<Outputs> {
    let q = c.input(0, Types::Float)?;
    let joined = q.rank() == 3;
    let by_heads = |name: &str, view: &View, count: &str| match c.node.int(count)? {
        _ if joined => split_heads(name, view, head_count(c, count)?),
        Some(heads) if view.dims.get(1) != Some(&(heads as usize)) => {
            Err(error!(InvalidSize, "{count} is {heads}, but {name} has shape {:?}", view.dims))
        }
        _ => Ok(view.clone()),
    };
    let k = by_heads("K", c.input_like(1, q)?, "kv_num_heads")?;
    let v = by_heads("V", c.input(2, Types::Float)?, "kv_num_heads")?;
    let [k, v] = after_past(b, c, 4, k, v)?;
    let mut heads = Heads::new(&by_heads("Q", q, "q_num_heads")?, &k, &v, c.node.float("scale")?)?;
    if let Some(precision) = c.node.int("softmax_precision")? {
        Types::Float.check(dtype_from_onnx(precision)?).map_err(|error| error.context("softmax_precision"))?;
    }

    heads.cap(c)?;
    let capping = heads.0.stages.len();
    if let Some(mask) = c.optional(3) {
        let mask = full_mask(b, c, mask, &heads)?;
        heads.mask(&mask)?;
    }
    limit(b, c, &mut heads)?;
    let mut outputs: Outputs = smallvec![heads.attend(b, joined)?, k, v];
    if c.wants_output(3) {
        let body = heads.grouped();
        let shown = match c.node.int_or("qk_matmul_output_mode", 0)? {
            0 => scores(b, &body, &[])?,
            1 => scores(b, &body, &body.stages[..capping])?,
            2 => seen_scores(b, &body)?,
            3 => weights(b, &body)?,
            mode => return Err(error!(InvalidModel, "qk_matmul_output_mode is {mode}, but must be 0 to 3")),
        };
        let shown = b.cast(&shown, q.dtype)?;
        outputs.push(b.reshape(&shown, &heads.score_dims())?);
    }
    Ok(outputs)
}

/// Booleans or floats for every key. Those past the end of a short mask are hidden.
fn full_mask(b: &mut Builder, c: Call, mask: &View, heads: &Heads) -> Result<View> {
    let is_usable = mask.dtype == DType::Bool || (mask.dtype.is_float() && mask.dtype != DType::F64);
    let mask = b.cast(mask, if is_usable { mask.dtype } else { heads.0.dtype() })?;
    let (keys, mut dims) = (heads.score_dims()[3], mask.dims.clone());
    // Before opset 24 there were no short masks, so one column repeats.
    let Some(len) = dims.last_mut().filter(|len| **len < keys && (c.opset >= 24 || **len != 1)) else {
        return Ok(mask);
    };
    *len = keys - *len;
    let hidden = b.literal(mask.dtype, &[], [if mask.dtype == DType::Bool { 0.0 } else { f64::NEG_INFINITY }])?;
    b.concat(&[&mask, &broadcast(&hidden, &dims)?], dims.len() - 1)
}

fn limit(b: &mut Builder, c: Call, heads: &mut Heads) -> Result<()> {
    let window = |name: &str| match c.node.int_or(name, -1)? {
        size @ ..-1 => Err(error!(InvalidModel, "{name} is {size}, but must be -1 or more")),
        size => Ok(usize::try_from(size).ok()),
    };
    let (before, after) = (window("left_window_size")?, window("right_window_size")?);
    let reach = [before, if c.node.flag("is_causal", false)? { Some(0) } else { after }];
    let [batch, _, m, _] = heads.score_dims();
    match (c.optional(4), c.optional(6)) {
        (past, None) => heads.limit(b, reach, past.map_or(0, |past| past.dims[2])),
        (Some(_), Some(_)) => Err(error!(InvalidModel, "nonpad_kv_seqlen cannot be given with past_key")),
        (None, Some(keys)) => {
            require_dims("nonpad_kv_seqlen", keys, &[batch])?;
            let keys = b.cast(c.input(6, Types::Index)?, DType::I64)?;
            let first = b.map([&keys], |e, [keys]| e.apply_constant(Op::Sub, keys, m as f64))?;
            heads.limit_each(b, reach, &first, &keys)
        }
    }
}

/// The scores that the kernel never stores, after `stages`.
fn scores(b: &mut Builder, body: &Attention, stages: &[Stage]) -> Result<View> {
    let (q, k) = (b.widen(&body.q)?, b.widen(&body.k)?);
    let dims = [&q.dims[..4], &k.dims[3..4]].concat();
    let product = b.compute(Body::Gemm { a: q, b: Matrix::Strided(k.move_axis(3, 4)) }, &dims)?;
    [Stage::plain(StageOp::Mul, body.scale)].iter().chain(stages).try_fold(product, |scores, stage| {
        let number = b.literal(scores.dtype, &[], [f64::from(stage.number)])?;
        b.map([&scores, &number, stage.mask.as_ref().unwrap_or(&number)], |e, [score, number, mask]| {
            let operand = e.cast(mask, scores.dtype);
            match stage.op {
                StageOp::Mul => e.apply(Op::Mul, [score, operand]),
                StageOp::Add => e.apply(Op::Add, [score, operand]),
                StageOp::AtLeast => e.apply(Op::Max, [score, number]),
                StageOp::Tanh => e.apply(Op::Tanh, [score]),
                StageOp::Keep => e.apply(Op::Select, [mask, score, number]),
                StageOp::Drop => e.apply(Op::Select, [mask, number, score]),
            }
        })
    })
}

/// The scores after all stages, with -∞ outside the spans.
fn seen_scores(b: &mut Builder, body: &Attention) -> Result<View> {
    let scores = scores(b, body, &body.stages)?;
    let Some(spans) = &body.spans else { return Ok(scores) };
    let keys = iota(b, DType::I32, scores.dims[4])?;
    b.map([&scores, &keys, &spans.narrow(4, 0, 1), &spans.narrow(4, 1, 1)], |e, [score, key, start, end]| {
        let sides = [e.apply(Op::LessEqual, [start, key]), e.apply(Op::Less, [key, end])];
        let (is_seen, hidden) = (e.apply(Op::And, sides), e.constant(scores.dtype, f64::NEG_INFINITY));
        e.apply(Op::Select, [is_seen, score, hidden])
    })
}

/// Their softmax, or zeros for a query that sees nothing.
fn weights(b: &mut Builder, body: &Attention) -> Result<View> {
    let scores = seen_scores(b, body)?;
    let weights = b.apply("Softmax", &[&scores], &[])?;
    let top = b.compute(Body::Reduce { op: ReduceOp::Max, x: scores }, &weights.dims[..4])?.insert_axis(4, 1);
    b.map([&weights, &top], |e, [weight, top]| {
        let (is_blank, zero) = (e.apply_constant(Op::Equal, top, f64::NEG_INFINITY), e.constant(weights.dtype, 0.0));
        e.apply(Op::Select, [is_blank, zero, weight])
    })
}
