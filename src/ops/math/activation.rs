//! Activation functions.

use std::f64::consts::PI;

use crate::error::{Result, error};
use crate::kernel::{Expr, Op, Reg, View};
use crate::ops::call::{Types, broadcast, one};
use crate::ops::{Builder, Call, Lower, Outputs};
use crate::tensor::DType;

/// The type in which a function of real numbers is taken of this one.
pub fn real_type(dtype: DType) -> DType {
    if dtype == DType::F32 || dtype.size() < 4 { DType::F32 } else { DType::F64 }
}

/// A function of `input` that is rounded to its type only once.
pub fn in_real_type(b: &mut Builder, input: &View, build: impl FnOnce(&mut Expr, Reg) -> Reg) -> Result<View> {
    b.map([input], |e, [x]| {
        let wide = e.cast(x, real_type(input.dtype));
        let result = build(e, wide);
        e.cast(result, input.dtype)
    })
}

/// The same for an operator of one float.
pub fn function(b: &mut Builder, c: Call, build: impl Fn(&mut Expr, Reg) -> Reg) -> Result<Outputs> {
    // One instance serves every operator.
    one(in_real_type(b, c.input(0, Types::Float)?, &build as &dyn Fn(&mut Expr, Reg) -> Reg)?)
}

/// `alpha x + beta`, clamped to 0..1.
fn ramp(e: &mut Expr, x: Reg, alpha: f64, beta: f64) -> Reg {
    e.apply_constants(x, [(Op::Mul, alpha), (Op::Add, beta), (Op::Max, 0.0), (Op::Min, 1.0)])
}

/// `alpha (e^exponent - 1)` where `x` is negative, else `x`.
fn exponential_below_zero(e: &mut Expr, x: Reg, exponent: Reg, alpha: f64) -> Reg {
    let grown = e.apply(Op::Expm1, [exponent]);
    let scaled = e.apply_constant(Op::Mul, grown, alpha);
    e.if_negative(x, scaled, x)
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
        if alpha > 0.0 && alpha < 1.0 { e.apply(Op::Max, [x, scaled]) } else { e.if_negative(x, scaled, x) }
    })
}

pub fn prelu(b: &mut Builder, c: Call) -> Result<Outputs> {
    let x = c.input(0, Types::Numeric)?;
    one(b.map([x, &broadcast(c.input_like(1, x)?, &x.dims)?], |e, [x, slope]| {
        let scaled = e.apply(Op::Mul, [x, slope]);
        e.if_negative(x, scaled, x)
    })?)
}

pub fn elu(b: &mut Builder, c: Call) -> Result<Outputs> {
    let alpha = c.node.float_or("alpha", 1.0)?;
    function(b, c, |e, x| exponential_below_zero(e, x, x, alpha))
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

/// x sigmoid(`linear` x + `cubed` x³).
pub fn cubic_swish(e: &mut Expr, x: Reg, linear: f64, cubed: f64) -> Reg {
    let square = e.apply(Op::Mul, [x, x]);
    let curve = e.apply_constant(Op::Mul, square, cubed);
    let slope = e.apply_constant(Op::Add, curve, linear);
    let argument = e.apply(Op::Mul, [x, slope]);
    let gate = e.apply(Op::Sigmoid, [argument]);
    e.apply(Op::Mul, [x, gate])
}

pub fn gelu(b: &mut Builder, c: Call) -> Result<Outputs> {
    match c.node.text("approximate")?.unwrap_or("none") {
        "none" => function(b, c, |e, x| e.apply(Op::Gelu, [x])),
        // (1 + tanh(u)) / 2 is sigmoid(2u).
        "tanh" => function(b, c, |e, x| {
            let scale = 2.0 * (2.0 / PI).sqrt();
            cubic_swish(e, x, scale, 0.044715 * scale)
        }),
        other => Err(error!(InvalidModel, "approximate is {other:?}, but must be \"none\" or \"tanh\"")),
    }
}

pub fn selu(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (alpha, gamma) = (c.node.float_or("alpha", 1.673_263_2)?, c.node.float_or("gamma", 1.050_701)?);
    function(b, c, |e, x| {
        let unit = exponential_below_zero(e, x, x, alpha);
        e.apply_constant(Op::Mul, unit, gamma)
    })
}

pub fn celu(b: &mut Builder, c: Call) -> Result<Outputs> {
    let alpha = c.node.float_or("alpha", 1.0)?;
    function(b, c, |e, x| {
        let exponent = e.apply_constant(Op::Div, x, alpha);
        exponential_below_zero(e, x, exponent, alpha)
    })
}

pub fn thresholded_relu(b: &mut Builder, c: Call) -> Result<Outputs> {
    let alpha = c.node.float_or("alpha", 1.0)?;
    function(b, c, |e, x| {
        let [alpha, zero] = [alpha, 0.0].map(|value| e.constant(e.dtype(x), value));
        e.if_less([alpha, x], x, zero)
    })
}

pub fn shrink(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (bias, lambda) = (c.node.float_or("bias", 0.0)?, c.node.float_or("lambd", 0.5)?);
    one(in_real_type(b, c.input(0, Types::Numeric)?, |e, x| {
        let [low, high, zero] = [-lambda, lambda, 0.0].map(|value| e.constant(e.dtype(x), value));
        let [raised, lowered] = [Op::Add, Op::Sub].map(|op| e.apply_constant(op, x, bias));
        let rest = e.if_less([high, x], lowered, zero);
        e.if_less([x, low], raised, rest)
    })?)
}

pub fn softplus(e: &mut Expr, x: Reg) -> Reg {
    e.apply_constant(Op::LogAddExp, x, 0.0)
}

pub fn softsign(e: &mut Expr, x: Reg) -> Reg {
    let size = e.apply(Op::Abs, [x]);
    let divisor = e.apply_constant(Op::Add, size, 1.0);
    e.apply(Op::Div, [x, divisor])
}

/// tanh(softplus(x)) is n / (n + 2), where n is eˣ (eˣ + 2).
pub fn mish(e: &mut Expr, x: Reg) -> Reg {
    let bounded = e.apply_constant(Op::Min, x, 20.0);
    let grown = e.apply(Op::Exp, [bounded]);
    let more = e.apply_constant(Op::Add, grown, 2.0);
    let n = e.apply(Op::Mul, [grown, more]);
    let divisor = e.apply_constant(Op::Add, n, 2.0);
    let gate = e.apply(Op::Div, [n, divisor]);
    e.apply(Op::Mul, [x, gate])
}

pub fn swish(b: &mut Builder, c: Call) -> Result<Outputs> {
    one(swish_of(b, c.input(0, Types::Float)?, c.node.float_or("alpha", 1.0)?)?)
}

/// x sigmoid(`alpha` x).
pub fn swish_of(b: &mut Builder, input: &View, alpha: f64) -> Result<View> {
    in_real_type(b, input, |e, x| {
        let scaled = if alpha == 1.0 { x } else { e.apply_constant(Op::Mul, x, alpha) };
        let gate = e.apply(Op::Sigmoid, [scaled]);
        e.apply(Op::Mul, [x, gate])
    })
}

/// An `activation` of the first input, times the second.
pub fn gated(b: &mut Builder, c: Call, activation: Lower) -> Result<Outputs> {
    let gate = c.input(0, Types::Float)?;
    let value = c.input_like(1, gate)?;
    if gate.dims != value.dims {
        return Err(error!(InvalidSize, "shapes {:?} and {:?} differ", gate.dims, value.dims));
    }
    let (wide_gate, wide_value) = (b.widen(gate)?, b.widen(value)?);
    let opened = activation(b, Call { inputs: &[Some(&wide_gate)], ..c })?;
    let out = b.map([&opened[0], &wide_value], |e, args| e.apply(Op::Mul, args))?;
    one(b.cast(&out, gate.dtype)?)
}
