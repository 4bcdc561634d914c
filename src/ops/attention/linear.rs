//! LinearAttention: a recurrence on one matrix for each head, unrolled into a few kernels for each token.

use smallvec::smallvec;

use super::heads::{head_count, split_axis, split_heads};
use super::{require_dims, sizes};
use crate::error::{Result, error};
use crate::kernel::{Op, View};
use crate::ops::call::{Types, broadcast};
use crate::ops::{Builder, Call, Outputs};
use crate::tensor::DType;

/// f32 tensors whose axes are `[length, batch, heads of keys, states for each]`, and then those of a matrix.
struct Tokens {
    /// A row for each query that reads the state.
    q: View,
    /// A column.
    k: View,
    /// A row.
    v: View,
    /// What the state's rows are multiplied by.
    decay: Option<View>,
    beta: Option<View>,
}

impl Tokens {
    /// The state after a token.
    fn update(&self, b: &mut Builder, mut state: View, token: usize) -> Result<View> {
        let (k, mut v) = (self.k.select(0, token), self.v.select(0, token));
        if let Some(decay) = &self.decay {
            state = b.map([&state, &decay.select(0, token)], |e, args| e.apply(Op::Mul, args))?;
        }
        if let Some(beta) = &self.beta {
            let known = b.apply("MatMul", &[&k.move_axis(3, 4), &state], &[])?;
            v = b.map([&v, &known, &beta.select(0, token)], |e, [v, known, beta]| {
                let missing = e.apply(Op::Sub, [v, known]);
                e.apply(Op::Mul, [beta, missing])
            })?;
        }
        b.map([&state, &k, &v], |e, [state, k, v]| {
            let outer = e.apply(Op::Mul, [k, v]);
            e.apply(Op::Add, [state, outer])
        })
    }
}

/// The heads of queries, of keys and of values.
fn head_counts(c: Call) -> Result<[usize; 3]> {
    let (queries, keys) = (head_count(c, "q_num_heads")?, head_count(c, "kv_num_heads")?);
    let has_own_values = c.node.int_or("v_num_heads", 0)? != 0;
    let values = if has_own_values { head_count(c, "v_num_heads")? } else { keys };
    if !queries.is_multiple_of(keys) || !values.is_multiple_of(keys) || (has_own_values && queries != keys) {
        return Err(error!(
            InvalidModel,
            "{queries} heads of queries, {keys} of keys and {values} of values do not fit"
        ));
    }
    Ok([queries, keys, values])
}

fn tokens(b: &mut Builder, c: Call, [q_heads, k_heads, v_heads]: [usize; 3]) -> Result<Tokens> {
    let query = c.input(0, Types::Float)?;
    let [batch, length, hidden] = sizes("query", query)?;
    let rule = c.node.text("update_rule")?.unwrap_or("gated_delta");
    let needs = match rule {
        "linear" => [false, false],
        "gated" => [true, false],
        "delta" => [false, true],
        "gated_delta" => [true, true],
        _ => return Err(error!(InvalidModel, "update_rule {rule:?} is unknown")),
    };
    for (index, name) in [(4, "decay"), (5, "beta")] {
        if c.optional(index).is_some() != needs[index - 4] {
            let verb = if needs[index - 4] { "needs" } else { "takes no" };
            return Err(error!(InvalidModel, "update_rule {rule:?} {verb} {name}"));
        }
    }
    // As `[length, batch, heads of keys, heads for each, size]`, if the last axis has one of `widths`.
    let mut by_heads = |index: usize, name: &str, heads: usize, widths: &[usize]| {
        let view = b.cast(c.input_like(index, query)?, DType::F32)?;
        let width = Some(sizes::<3>(name, &view)?[2]).filter(|width| widths.is_empty() || widths.contains(width));
        let width = width.unwrap_or_else(|| widths[0]);
        require_dims(name, &view, &[batch, length, width])?;
        let view = if width == 1 && widths.len() > 1 { broadcast(&view, &[batch, length, heads])? } else { view };
        Ok(split_axis(&split_heads(name, &view, heads)?, 1, k_heads).move_axis(3, 0))
    };
    let (d, states) = (hidden / q_heads, v_heads / k_heads);
    let column = |view: View| view.insert_axis(5, 1);
    let q = by_heads(0, "query", q_heads, &[])?.insert_axis(3, states);
    let k = column(by_heads(1, "key", k_heads, &[k_heads * d])?);
    let v = by_heads(2, "value", v_heads, &[])?.insert_axis(4, 1);
    let beta = needs[1].then(|| by_heads(5, "beta", v_heads, &[v_heads, 1]).map(column)).transpose()?;
    let decay: Result<_> = needs[0].then(|| by_heads(4, "decay", v_heads, &[v_heads, v_heads * d])).transpose();
    let decay = decay?.map(|logarithm| b.map([&column(logarithm)], |e, args| e.apply(Op::Exp, args))).transpose()?;
    Ok(Tokens { q, k, v, decay, beta })
}

pub fn linear_attention(b: &mut Builder, c: Call) -> Result<Outputs> {
    let heads @ [q_heads, k_heads, v_heads] = head_counts(c)?;
    let (tokens, dtype) = (tokens(b, c, heads)?, c.input(0, Types::Float)?.dtype);
    let ([length, batch, .., d], e) = (sizes::<6>("query", &tokens.q)?, tokens.v.dims[5]);
    let empty = b.zeros(dtype, &[batch, v_heads, d, e])?;
    let past = if c.optional(3).is_some() { c.input(3, Types::Float)? } else { &empty };
    require_dims("past_state", past, &empty.dims)?;

    let mut state = split_axis(&b.cast(past, DType::F32)?, 1, k_heads);
    // Each list starts with no token, so that it is never empty.
    let width = q_heads.max(v_heads) * e;
    let mut results = vec![b.zeros(DType::F32, &[batch, 0, width])?];
    let mut states = vec![b.zeros(DType::F32, &[batch, 0, v_heads, d, e])?];
    for token in 0..length {
        state = tokens.update(b, state, token)?;
        let result = b.apply("MatMul", &[&tokens.q.select(0, token), &state], &[])?;
        results.push(b.reshape(&result, &[batch, 1, width])?);
        if c.wants_output(2) {
            states.push(b.reshape(&state, &[batch, 1, v_heads, d, e])?);
        }
    }
    let scale = c.node.float("scale")?.filter(|&scale| scale != 0.0).unwrap_or((d as f32).sqrt().recip());
    let results = b.concat(&Vec::from_iter(&results), 1)?;
    let output = b.map([&results], |e, [result]| {
        let scaled = e.apply_constant(Op::Mul, result, scale.into());
        e.cast(scaled, dtype)
    })?;
    let (state, states) = (b.reshape(&state, &empty.dims)?, b.concat(&Vec::from_iter(&states), 1)?);
    Ok(smallvec![output, b.cast(&state, past.dtype)?, b.cast(&states, past.dtype)?])
}
