//! Losses of classifiers.

use super::reduce::reduce;
use crate::error::{Result, error};
use crate::kernel::{Op, ReduceOp, View};
use crate::ops::call::{Types, one, require_rank};
use crate::ops::layout::indexing::{gather_along, take_along};
use crate::ops::{Builder, Call, Outputs};
use crate::program::Attribute;
use crate::tensor::{DType, Dims};

pub fn negative_log_likelihood(b: &mut Builder, c: Call) -> Result<Outputs> {
    one(loss(b, c, c.input(0, Types::Float)?)?)
}

pub fn softmax_cross_entropy(b: &mut Builder, c: Call) -> Result<Outputs> {
    let scores = c.input(0, Types::Float)?;
    let wide = b.widen(scores)?;
    let logarithms = b.apply("LogSoftmax", &[&wide], &[("axis", Attribute::Int(1))])?;
    Ok([loss(b, c, &logarithms)?, b.cast(&logarithms, scores.dtype)?].into_iter().collect())
}

/// `logarithms` stands for the first input.
fn loss(b: &mut Builder, c: Call, logarithms: &View) -> Result<View> {
    let (x, targets) = (c.input(0, Types::Float)?, c.input(1, Types::Index)?);
    require_rank(x, 2)?;
    if targets.dims[..] != [&x.dims[..1], &x.dims[2..]].concat() {
        return Err(error!(InvalidSize, "targets of shape {:?} do not fit shape {:?}", targets.dims, x.dims));
    }
    let ignored = match c.node.int("ignore_index")? {
        Some(index) => b.map([targets], |e, [target]| {
            let sides = [e.cast(target, DType::I64), e.constant(DType::I64, index)];
            e.apply(Op::Equal, sides)
        })?,
        None => b.literal(DType::Bool, &[], [0])?,
    };
    let unless_ignored = |b: &mut Builder, view: &View| {
        b.map([&ignored, view], |e, [ignored, value]| {
            let zero = e.constant(view.dtype, 0.0);
            e.apply(Op::Select, [ignored, zero, value])
        })
    };
    let classes = unless_ignored(b, targets)?;
    let picked = take_along(b, logarithms, &classes.clone().insert_axis(1, 1), 1)?.select(1, 0);
    let weights = match c.optional_like(2, x)? {
        Some(weights) if weights.dims[..] == x.dims[1..2] => gather_along(b, weights, &classes, 0)?,
        Some(weights) => {
            return Err(error!(InvalidSize, "weights of shape {:?} do not fit {} classes", weights.dims, x.dims[1]));
        }
        None => b.literal(x.dtype, &[], [1.0])?.broadcast_to(&targets.dims).expect("a scalar takes any shape"),
    };
    let (picked, weights) = (b.widen(&picked)?, b.widen(&weights)?);
    let losses = b.map([&picked, &weights], |e, args| {
        let product = e.apply(Op::Mul, args);
        e.apply(Op::Neg, [product])
    })?;
    let total = |b: &mut Builder, view: &View| {
        let counted = unless_ignored(b, view)?;
        reduce(b, ReduceOp::Sum, &counted, &(0..view.rank()).collect::<Dims>(), false)
    };
    let out = match c.node.text("reduction")?.unwrap_or("mean") {
        "none" => unless_ignored(b, &losses)?,
        "sum" => total(b, &losses)?,
        "mean" => {
            let totals = [total(b, &losses)?, total(b, &weights)?];
            b.map(totals.each_ref(), |e, args| e.apply(Op::Div, args))?
        }
        other => return Err(error!(InvalidModel, "reduction {other:?} is unknown")),
    };
    b.cast(&out, x.dtype)
}
