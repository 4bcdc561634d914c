//! Activation functions.

use std::f64::consts::PI;

use crate::error::{Result, error};
use crate::kernel::{Expr, Op, Reg};
use crate::ops::builder::compute_type;
use crate::ops::call::{Types, broadcast, one};
use crate::ops::{Builder, Call, Outputs};
use crate::tensor::DType;

/// A function of the first input that is rounded to its type only once.
fn function(b: &mut Builder, c: Call, build: impl FnOnce(&mut Expr, Reg) -> Reg) -> Result<Outputs> {
    let input = c.input(0, Types::Float)?;
    one(b.map([input], |e, [x]| {
        let wide = e.cast(x, compute_type(input.dtype));
        let result = build(e, wide);
        e.cast(result, input.dtype)
    })?)
}

fn where_negative(e: &mut Expr, x: Reg, replacement: Reg) -> Reg {
    let negative = e.apply_constant(Op::Less, x, 0.0);
    e.apply(Op::Select, [negative, replacement, x])
}

/// `alpha x + beta`, clamped to 0..1.
fn ramp(e: &mut Expr, x: Reg, alpha: f64, beta: f64) -> Reg {
    let steps = [(Op::Mul, alpha), (Op::Add, beta), (Op::Max, 0.0), (Op::Min, 1.0)];
    steps.into_iter().fold(x, |value, (op, constant)| e.apply_constant(op, value, constant))
}

pub fn relu(b: &mut Builder, c: Call) -> Result<Outputs> {
    one(b.map([c.input(0, Types::Numeric)?], |e, [x]| e.apply_constant(Op::Max, x, 0.0))?)
}

/// Where the bounds cross, the upper one wins.
pub fn clip(b: &mut Builder, c: Call) -> Result<Outputs> {
    let mut x = c.input(0, Types::Numeric)?.clone();
    for (op, name, default, index) in [(Op::Max, "min", f32::MIN, 1), (Op::Min, "max", f32::MAX, 2)] {
        if c.is_attribute(name, 11, index)? {
            let bound = c.node.float_or(name, default)?;
            x = b.map([&x], |e, [x]| e.apply_constant(op, x, bound))?;
        } else if let Some(bound) = c.scalar_like(index, &x)? {
            x = b.map([&x, &bound], |e, args| e.apply(op, args))?;
        }
    }
    one(x)
}

pub fn leaky_relu(b: &mut Builder, c: Call) -> Result<Outputs> {
    let alpha = c.node.float_or("alpha", 0.01)?;
    function(b, c, |e, x| {
        let scaled = e.apply_constant(Op::Mul, x, alpha);
        where_negative(e, x, scaled)
    })
}

pub fn prelu(b: &mut Builder, c: Call) -> Result<Outputs> {
    let x = c.input(0, Types::Numeric)?;
    one(b.map([x, &broadcast(c.input_like(1, x)?, &x.dims)?], |e, [x, slope]| {
        let scaled = e.apply(Op::Mul, [x, slope]);
        where_negative(e, x, scaled)
    })?)
}

pub fn elu(b: &mut Builder, c: Call) -> Result<Outputs> {
    let alpha = c.node.float_or("alpha", 1.0)?;
    function(b, c, |e, x| {
        let grown = e.apply(Op::Exp, [x]);
        let shifted = e.apply_constant(Op::Sub, grown, 1.0);
        let scaled = e.apply_constant(Op::Mul, shifted, alpha);
        where_negative(e, x, scaled)
    })
}

pub fn hard_sigmoid(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (alpha, beta) = (c.node.float_or("alpha", 0.2)?, c.node.float_or("beta", 0.5)?);
    function(b, c, |e, x| ramp(e, x, alpha, beta))
}

pub fn hard_swish(b: &mut Builder, c: Call) -> Result<Outputs> {
    function(b, c, |e, x| {
        let gate = ramp(e, x, 1.0 / 6.0, 0.5);
        e.apply(Op::Mul, [x, gate])
    })
}

pub fn gelu(b: &mut Builder, c: Call) -> Result<Outputs> {
    match c.node.text("approximate")?.unwrap_or("none") {
        "none" => function(b, c, |e, x| e.apply(Op::Gelu, [x])),
        // (1 + tanh(u)) / 2 is sigmoid(2u).
        "tanh" => function(b, c, |e, x| {
            let scale = 2.0 * (2.0 / PI).sqrt();
            let square = e.apply(Op::Mul, [x, x]);
            let curve = e.apply_constant(Op::Mul, square, 0.044715 * scale);
            let slope = e.apply_constant(Op::Add, curve, scale);
            let twice_u = e.apply(Op::Mul, [x, slope]);
            let gate = e.apply(Op::Sigmoid, [twice_u]);
            e.apply(Op::Mul, [x, gate])
        }),
        other => Err(error!(InvalidModel, "approximate is {other:?}, but must be \"none\" or \"tanh\"")),
    }
}

pub fn dropout(b: &mut Builder, c: Call) -> Result<Outputs> {
    let x = c.input(0, Types::Float)?;
    if c.optional(2).map(|training| b.values(training)).transpose()?.is_some_and(|on| on.iter().any(|on| on.is_true()))
    {
        return Err(error!(NotImplemented, "training mode is not supported"));
    }
    let kept = b.literal(if c.opset < 10 { x.dtype } else { DType::Bool }, &[], [1])?;
    Ok([x.clone(), broadcast(&kept, &x.dims)?].into_iter().collect())
}
