//! Activations, norms and products with their neighbours. They are spelled out here, and the planner fuses them again.

use smallvec::smallvec;

use super::refuse_settings;
use crate::error::{Result, error};
use crate::kernel::{Body, Op, ReduceOp, View};
use crate::ops::attention::heads::head_count;
use crate::ops::attention::{require_dims, sizes};
use crate::ops::call::{Types, broadcast, one, require_rank};
use crate::ops::layout::generate::iota;
use crate::ops::math::activation::swish_of;
use crate::ops::math::matmul::gemm;
use crate::ops::{Builder, Call, OPSETS, Outputs};
use crate::program::Attribute;
use crate::tensor::DType;

/// The first input plus those of `others` that are given, in the type that it is computed in.
fn sum(b: &mut Builder, c: Call, others: &[usize]) -> Result<View> {
    let x = c.input(0, Types::Float)?;
    let mut total = b.widen(x)?;
    for &index in others {
        if let Some(other) = c.optional_like(index, x)? {
            let other = broadcast(&b.widen(other)?, &x.dims)?;
            total = b.map([&total, &other], |e, args| e.apply(Op::Add, args))?;
        }
    }
    Ok(total)
}

/// Gives `view` the type of the first input.
fn narrow(b: &mut Builder, c: Call, view: &View) -> Result<View> {
    b.cast(view, c.input(0, Types::Float)?.dtype)
}

fn epsilon(c: Call, default: f32) -> Result<(&'static str, Attribute)> {
    Ok(("epsilon", Attribute::Float(c.node.float("epsilon")?.unwrap_or(default))))
}

pub fn gelu(b: &mut Builder, c: Call, approximate: &str) -> Result<Outputs> {
    let x = sum(b, c, &[1])?;
    let out = b.apply("Gelu", &[&x], &[("approximate", Attribute::Text(approximate.into()))])?;
    one(narrow(b, c, &out)?)
}

pub fn quick_gelu(b: &mut Builder, c: Call) -> Result<Outputs> {
    one(swish_of(b, c.input(0, Types::Float)?, c.node.float_or("alpha", 1.702)?)?)
}

pub fn bias_add(b: &mut Builder, c: Call) -> Result<Outputs> {
    let total = sum(b, c, &[1, 2])?;
    one(narrow(b, c, &total)?)
}

pub fn bias_split_gelu(b: &mut Builder, c: Call) -> Result<Outputs> {
    let x = sum(b, c, &[1])?;
    let [batch, length, width] = sizes("X", &x)?;
    require_dims("X", &x, &[batch, length, width.next_multiple_of(2)])?;
    let [left, right] = [0, width / 2].map(|start| x.narrow(2, start, width / 2));
    let out = b.map([&left, &right], |e, [left, right]| {
        let gate = e.apply(Op::Gelu, [right]);
        e.apply(Op::Mul, [left, gate])
    })?;
    one(narrow(b, c, &out)?)
}

pub fn simplified_norm(b: &mut Builder, c: Call) -> Result<Outputs> {
    let attributes = [epsilon(c, 1e-5)?, ("axis", Attribute::Int(c.node.int_or("axis", -1)?))];
    b.apply_all("RMSNormalization", c.inputs, &attributes, 1)
}

pub fn skip_norm(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (total, gamma) = (sum(b, c, &[1, 4])?, b.widen(c.input(2, Types::Float)?)?);
    let beta = c.optional(3).map(|beta| b.widen(beta)).transpose()?;
    let count = if c.wants_output(1) || c.wants_output(2) { 3 } else { 1 };
    let inputs = [Some(&total), Some(&gamma), beta.as_ref()];
    let outputs = b.apply_all("LayerNormalization", &inputs, &[epsilon(c, 1e-12)?], count)?;
    with_sum(b, c, outputs, &total)
}

pub fn skip_simplified_norm(b: &mut Builder, c: Call) -> Result<Outputs> {
    if c.wants_output(1) || c.wants_output(2) {
        return Err(error!(NotImplemented, "the outputs mean and inv_std_var are not supported"));
    }
    let (total, gamma) = (sum(b, c, &[1, 3])?, b.widen(c.input(2, Types::Float)?)?);
    let out = b.apply("RMSNormalization", &[&total, &gamma], &[epsilon(c, 1e-12)?])?;
    with_sum(b, c, smallvec![out], &total)
}

/// A norm's outputs, and as the fourth the sum that it was given.
fn with_sum(b: &mut Builder, c: Call, mut outputs: Outputs, total: &View) -> Result<Outputs> {
    outputs[0] = narrow(b, c, &outputs[0])?;
    if c.wants_output(3) {
        outputs.resize(4, narrow(b, c, total)?);
    }
    Ok(outputs)
}

pub fn embed_norm(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (ids, words) = (c.input(0, Types::Index)?, c.input(2, Types::Float)?);
    let ([batch, length], [_, width]) = (sizes("input_ids", ids)?, sizes("word_embedding", words)?);
    let counted = iota(b, DType::I64, length)?;
    let mut embed = |table: usize, indices: &View| {
        let rows = b.apply("Gather", &[c.input_like(table, words)?, indices], &[])?;
        broadcast(&b.widen(&rows)?, &[batch, length, width])
    };
    let mut terms = vec![embed(2, ids)?, embed(3, c.optional(8).unwrap_or(&counted))?];
    if let Some(segments) = c.optional(1) {
        terms.push(embed(4, segments)?);
    }
    let total = b.apply("Sum", &Vec::from_iter(&terms), &[])?;
    let (gamma, beta) = (b.widen(c.input_like(5, words)?)?, b.widen(c.input_like(6, words)?)?);
    let out = b.apply("LayerNormalization", &[&total, &gamma, &beta], &[epsilon(c, 1e-12)?])?;
    let mask_index = match c.optional(7) {
        Some(mask) => {
            require_dims("mask", mask, &ids.dims)?;
            let x = b.cast(c.input(7, Types::Index)?, DType::I32)?;
            b.compute(Body::Reduce { op: ReduceOp::Sum, x }, &[batch])?
        }
        None => b.zeros(DType::I32, &[batch])?,
    };
    Ok(smallvec![b.cast(&out, words.dtype)?, mask_index, b.cast(&total, words.dtype)?])
}

pub fn group_norm(b: &mut Builder, c: Call) -> Result<Outputs> {
    let x = sum(b, c, &[])?;
    sizes::<4>("X", &x)?;
    let channels = if c.node.flag("channels_last", true)? { 3 } else { 1 };
    let (gamma, beta) = (b.cast(c.input(1, Types::Float)?, x.dtype)?, b.cast(c.input(2, Types::Float)?, x.dtype)?);
    let attributes = [epsilon(c, 1e-5)?, ("num_groups", Attribute::Int(head_count(c, "groups")? as i64))];
    let mut out = b.apply("GroupNormalization", &[&x.move_axis(channels, 1), &gamma, &beta], &attributes)?;
    match c.node.required_int("activation")? {
        0 => {}
        1 => out = swish_of(b, &out, 1.0)?,
        other => return Err(error!(InvalidModel, "activation is {other}, but must be 0 or 1")),
    }
    one(narrow(b, c, &out.move_axis(1, channels))?)
}

pub fn matmul(b: &mut Builder, c: Call) -> Result<Outputs> {
    // The newest Gemm has the same attributes, and reads packed weights.
    if c.node.packed_dims(1).is_some() {
        refuse_settings(c, &[("transBatchA", 0), ("transBatchB", 0)], &[])?;
        return gemm(b, Call { opset: *OPSETS.end(), ..c });
    }
    let side = |index: usize, [batch, matrix]: [&str; 2]| {
        let mut view = c.input(index, Types::Float)?.clone();
        let rank = view.rank();
        if c.node.flag(batch, false)? {
            require_rank(&view, 3)?;
            view = view.move_axis(0, rank - 2);
        }
        c.node
            .flag(matrix, false)
            .map(|swaps| if swaps && rank > 1 { view.move_axis(rank - 1, rank - 2) } else { view })
    };
    let product =
        b.apply("MatMul", &[&side(0, ["transBatchA", "transA"])?, &side(1, ["transBatchB", "transB"])?], &[])?;
    let (wide, alpha) = (b.widen(&product)?, c.node.float_or("alpha", 1.0)?);
    let scaled = b.map([&wide], |e, [x]| e.apply_constant(Op::Mul, x, alpha))?;
    one(narrow(b, c, &scaled)?)
}
