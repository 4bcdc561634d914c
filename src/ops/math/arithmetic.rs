//! Elementwise arithmetic, logic and casts.

use crate::error::Result;
use crate::kernel::{Op, View};
use crate::ops::builder::compute_type;
use crate::ops::call::{Types, one};
use crate::ops::{Builder, Call, Outputs};
use crate::program::dtype_from_onnx;
use crate::tensor::DType;

pub fn unary(b: &mut Builder, c: Call, op: Op, types: Types) -> Result<Outputs> {
    one(b.map([c.input(0, types)?], |e, args| e.apply(op, args))?)
}

fn pair<'a>(c: Call<'a>, types: Types) -> Result<[&'a View; 2]> {
    let first = c.input(0, types)?;
    Ok([first, c.input_like(1, first)?])
}

pub fn binary(b: &mut Builder, c: Call, op: Op, types: Types) -> Result<Outputs> {
    one(b.map(pair(c, types)?, |e, args| e.apply(op, args))?)
}

/// A comparison with its arguments exchanged.
pub fn swapped(b: &mut Builder, c: Call, op: Op) -> Result<Outputs> {
    one(b.map(pair(c, Types::Numeric)?, |e, [x, y]| e.apply(op, [y, x]))?)
}

pub fn variadic(b: &mut Builder, c: Call, op: Op) -> Result<Outputs> {
    let inputs = c.all_inputs(Types::Numeric)?;
    one(inputs[1..].iter().try_fold(inputs[0].clone(), |total, x| b.map([&total, x], |e, args| e.apply(op, args)))?)
}

pub fn reciprocal(b: &mut Builder, c: Call) -> Result<Outputs> {
    one(b.map([c.input(0, Types::Float)?], |e, [x]| {
        let unit = e.constant(e.dtype(x), 1.0);
        e.apply(Op::Div, [unit, x])
    })?)
}

pub fn is_nan(b: &mut Builder, c: Call) -> Result<Outputs> {
    one(b.map([c.input(0, Types::Float)?], |e, [x]| {
        let ordered = e.apply(Op::Equal, [x, x]);
        e.apply(Op::Not, [ordered])
    })?)
}

pub fn modulo(b: &mut Builder, c: Call) -> Result<Outputs> {
    let truncated = c.node.flag("fmod", false)?;
    one(b.map(pair(c, Types::Numeric)?, |e, [x, y]| {
        let rest = e.apply(Op::Rem, [x, y]);
        if truncated {
            return rest;
        }
        // The floored remainder takes the divisor's sign.
        let zero = e.constant(e.dtype(x), 0.0);
        let signs = [rest, y].map(|value| e.apply(Op::Less, [value, zero]));
        let (differ, exact) = (e.apply(Op::Xor, signs), e.apply(Op::Equal, [rest, zero]));
        let shifted = e.apply(Op::Add, [rest, y]);
        let floored = e.apply(Op::Select, [differ, shifted, rest]);
        let negative_zero = e.constant(e.dtype(x), -0.0);
        let signed_zero = e.apply(Op::Select, [signs[1], negative_zero, zero]);
        e.apply(Op::Select, [exact, signed_zero, floored])
    })?)
}

pub fn pow(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (base, exponent) = (c.input(0, Types::Numeric)?, c.input(1, Types::Numeric)?);
    let working =
        if exponent.dtype.is_float() && !base.dtype.is_float() { DType::F64 } else { compute_type(base.dtype) };
    let small_power = b.as_scalar(exponent).map(|value| value.to_f64()).filter(|power| [2.0, 3.0].contains(power));
    one(b.map([base, exponent], |e, args| {
        let [x, y] = args.map(|value| e.cast(value, working));
        let power = match small_power {
            Some(power) => (1..power as usize).fold(x, |product, _| e.apply(Op::Mul, [product, x])),
            None => e.apply(Op::Pow, [x, y]),
        };
        e.cast(power, base.dtype)
    })?)
}

pub fn select(b: &mut Builder, c: Call) -> Result<Outputs> {
    let chosen = c.input(1, Types::Any)?;
    one(b.map([c.input(0, Types::Bool)?, chosen, c.input_like(2, chosen)?], |e, args| e.apply(Op::Select, args))?)
}

/// `saturate` and `round_mode` concern only the 8-bit floats, which are refused.
pub fn cast(b: &mut Builder, c: Call) -> Result<Outputs> {
    one(b.cast(c.input(0, Types::Any)?, dtype_from_onnx(c.node.required_int("to")?)?)?)
}

pub fn cast_like(b: &mut Builder, c: Call) -> Result<Outputs> {
    one(b.cast(c.input(0, Types::Any)?, c.input(1, Types::Any)?.dtype)?)
}
