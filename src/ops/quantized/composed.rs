//! The operators that dequantise their inputs, do a float operator's work and quantise the result. Fusion joins the three.

use super::linear::{dequantize, quantize, scalar, zero_point};
use crate::error::{Result, error};
use crate::kernel::View;
use crate::ops::call::{Types, broadcast, one, require_rank};
use crate::ops::{Builder, Call, Operator, Outputs};
use crate::tensor::DType;

/// The scale that is input `at`, and the zero point after it.
fn parameters(b: &mut Builder, c: Call, at: usize, dtype: DType) -> Result<[View; 2]> {
    Ok([scalar(c.input(at, Types::Float)?)?, scalar(&zero_point(b, c.optional(at + 1), dtype)?)?])
}

fn delegate(b: &mut Builder, c: Call, name: &str) -> Result<Outputs> {
    (Operator::find(name).expect("the table names known operators").lower)(b, c)
}

/// Runs the operator `name` with this node's attributes on `plain` and on the quantised inputs at `operands`.
///
/// Each of those is followed by its parameters. The result's are at `result`.
pub fn through(
    b: &mut Builder,
    c: Call,
    name: &str,
    plain: Option<&View>,
    operands: &[usize],
    result: usize,
) -> Result<Outputs> {
    let (first, channels_last) = (c.input(operands[0], Types::Numeric)?, c.node.flag("channels_last", false)?);
    require_rank(first, if channels_last { 2 } else { 0 })?;
    let mut floats = Vec::new();
    for &at in operands {
        let (x, [scale, zero]) = (c.input_like(at, first)?, parameters(b, c, at + 1, first.dtype)?);
        floats.push(dequantize(b, x, &scale, &zero, DType::F32)?);
    }
    if channels_last {
        floats[0] = floats[0].move_axis(first.rank() - 1, 1);
    }
    let inputs: Vec<_> = plain.into_iter().chain(&floats).map(Some).collect();
    let y = delegate(b, Call { inputs: &inputs, opset: c.node.int_or("opset", 13)?, ..c }, name)?.swap_remove(0);
    let y = if channels_last && y.rank() > 1 { y.move_axis(1, y.rank() - 1) } else { y };
    let [scale, zero] = parameters(b, c, result, first.dtype)?;
    one(quantize(b, &y, &scale, &zero, DType::F32)?)
}

pub fn unary(b: &mut Builder, c: Call, name: &str) -> Result<Outputs> {
    through(b, c, name, None, &[0], 3)
}

pub fn concat(b: &mut Builder, c: Call) -> Result<Outputs> {
    let count = c.inputs.len();
    if count < 5 || count % 3 != 2 {
        return Err(error!(InvalidModel, "it has {count} inputs, but takes 2 and then 3 for each tensor"));
    }
    through(b, c, "Concat", None, &Vec::from_iter((2..count).step_by(3)), 0)
}

/// A quantised input as floats. `arrange` shows its scale and its zero point in a shape that broadcasts to it.
fn widened(b: &mut Builder, c: Call, [values, scale, zero]: [usize; 3], arrange: fn(View) -> View) -> Result<View> {
    let (values, scale) = (c.input(values, Types::Numeric)?, c.input(scale, Types::Float)?);
    let zero = zero_point(b, c.optional(zero), values.dtype)?;
    let [scale, zero] = [scale.clone(), zero].map(|parameter| broadcast(&arrange(parameter), &values.dims));
    let (scale, zero) = (scale?, zero?);
    dequantize(b, values, &scale, &zero, scale.dtype)
}

pub fn attention(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (x, w) = (widened(b, c, [0, 3, 6], |view| view)?, widened(b, c, [1, 4, 7], |view| view)?);
    let inputs = [Some(&x), Some(&w), c.optional(2), c.optional(5), c.optional(8)];
    delegate(b, Call { inputs: &inputs, ..c }, "com.microsoft.Attention")
}

/// The weights are transposed, and have a scale for each direction or for each of its columns.
pub fn lstm(b: &mut Builder, c: Call) -> Result<Outputs> {
    let arrange = |view: View| {
        if view.rank() == 0 { view } else { (view.rank()..3).fold(view, |view, _| view.insert_axis(1, 1)) }
    };
    let mut weights = |inputs: [usize; 3]| {
        let w = widened(b, c, inputs, arrange)?;
        require_rank(&w, 3).map(|()| w.move_axis(2, 1))
    };
    let (w, r) = (weights([1, 8, 9])?, weights([2, 10, 11])?);
    let mut inputs: [_; 8] = std::array::from_fn(|input| c.optional(input));
    (inputs[1], inputs[2]) = (Some(&w), Some(&r));
    delegate(b, Call { inputs: &inputs, ..c }, "LSTM")
}
