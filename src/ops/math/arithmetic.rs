//! Elementwise arithmetic, logic and casts.

use super::activation::in_real_type;
use crate::error::{Result, error};
use crate::kernel::{Op, View};
use crate::ops::builder::compute_type;
use crate::ops::call::{Types, one};
use crate::ops::{Builder, Call, Outputs};
use crate::program::dtype_from_onnx;
use crate::tensor::{DType, Number};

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

pub fn mean(b: &mut Builder, c: Call) -> Result<Outputs> {
    let inputs = c.all_inputs(Types::Float)?;
    let wide = inputs.iter().map(|x| b.widen(x)).collect::<Result<Vec<_>>>()?;
    let sum = b.apply("Sum", &Vec::from_iter(&wide), &[])?;
    let mean = b.map([&sum], |e, [sum]| e.apply_constant(Op::Div, sum, inputs.len() as f64))?;
    one(b.cast(&mean, inputs[0].dtype)?)
}

pub fn erf(b: &mut Builder, c: Call) -> Result<Outputs> {
    one(in_real_type(b, c.input(0, Types::Numeric)?, |e, x| e.apply(Op::Erf, [x]))?)
}

/// Zero and NaN stay as they are.
pub fn sign(b: &mut Builder, c: Call) -> Result<Outputs> {
    one(b.map([c.input(0, Types::Numeric)?], |e, [x]| {
        let [below, zero, above] = [-1.0, 0.0, 1.0].map(|value| e.constant(e.dtype(x), value));
        let rest = e.if_less([zero, x], above, x);
        e.if_negative(x, below, rest)
    })?)
}

fn integers<'a>(c: Call<'a>) -> Result<&'a View> {
    match c.input(0, Types::Numeric)? {
        x if x.dtype.is_float() => Err(error!(InvalidModel, "an input has type {}, where it takes integers", x.dtype)),
        x => Ok(x),
    }
}

pub fn bitwise(b: &mut Builder, c: Call, op: Op) -> Result<Outputs> {
    binary(b, c, op, integers(c).map(|_| Types::Numeric)?)
}

pub fn bitwise_not(b: &mut Builder, c: Call) -> Result<Outputs> {
    one(b.map([integers(c)?], |e, [x]| {
        let ones = e.constant(e.dtype(x), -1);
        e.apply(Op::Xor, [x, ones])
    })?)
}

pub fn bit_shift(b: &mut Builder, c: Call) -> Result<Outputs> {
    match c.node.text("direction")? {
        Some("LEFT") => bitwise(b, c, Op::ShiftLeft),
        Some("RIGHT") => bitwise(b, c, Op::ShiftRight),
        _ => Err(error!(InvalidModel, "direction must be \"LEFT\" or \"RIGHT\"")),
    }
}

pub fn is_inf(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (positive, negative) = (c.node.flag("detect_positive", true)?, c.node.flag("detect_negative", true)?);
    one(b.map([c.input(0, Types::Float)?], |e, [x]| {
        let x = if positive && negative { e.apply(Op::Abs, [x]) } else { x };
        let sought = if positive {
            f64::INFINITY
        } else if negative {
            f64::NEG_INFINITY
        } else {
            f64::NAN
        };
        e.apply_constant(Op::Equal, x, sought)
    })?)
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
    let working = match (base.dtype.is_float(), exponent.dtype.is_float()) {
        (false, true) => DType::F64,
        // An exponent must not wrap to the base's type.
        (false, false) if base.dtype != exponent.dtype => DType::I64,
        _ => compute_type(base.dtype),
    };
    // A large integer becomes even as a float.
    let is_exact = |power: Number| power.cast(working).to_i64() == power.to_i64();
    let may_lose_sign =
        base.dtype.is_float() && !exponent.dtype.is_float() && !b.as_scalar(exponent).is_some_and(is_exact);
    // The square root differs from the power only at -∞ and in the sign of a zero.
    if base.dtype.is_float() && b.as_scalar(exponent).is_some_and(|power| power.to_f64() == 0.5) {
        return one(b.map([base, exponent], |e, [x, _]| {
            let (size, lowest) = (e.apply(Op::Abs, [x]), e.apply_constant(Op::Equal, x, f64::NEG_INFINITY));
            let argument = e.apply(Op::Select, [lowest, size, x]);
            e.apply(Op::Sqrt, [argument])
        })?);
    }
    let small_power = b.as_scalar(exponent).map(|value| value.to_f64()).filter(|power| [2.0, 3.0].contains(power));
    one(b.map([base, exponent], |e, args| {
        let [x, y] = args.map(|value| e.cast(value, working));
        let power = match small_power {
            Some(power) => (1..power as usize).fold(x, |product, _| e.apply(Op::Mul, [product, x])),
            None if may_lose_sign => {
                let (power, last_bit) = (e.apply(Op::Pow, [x, y]), e.apply_constant(Op::And, args[1], 1.0));
                let negative = [Op::Abs, Op::Neg].into_iter().fold(power, |value, op| e.apply(op, [value]));
                let (is_odd, of_odd) = (e.cast(last_bit, DType::Bool), e.if_negative(x, negative, power));
                e.apply(Op::Select, [is_odd, of_odd, power])
            }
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

pub fn bit_cast(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (x, dtype) = (c.input(0, Types::Any)?, dtype_from_onnx(c.node.required_int("to")?)?);
    if x.dtype.size() != dtype.size() {
        return Err(error!(InvalidModel, "{} and {dtype} differ in size", x.dtype));
    }
    // A boolean may be held as any byte, but is seen as 0 or 1.
    one(if [x.dtype, dtype].contains(&DType::Bool) { b.cast(x, dtype)? } else { View { dtype, ..x.clone() } })
}
