//! What the Map of one node does to attention's scores.

use super::axes::same_order;
use crate::kernel::attention::{Stage, StageOp};
use crate::kernel::{Body, Expr, Kernel, Op, Reg, View};
use crate::tensor::DType;

pub enum Change {
    /// A copy, or a cast between floats. The kernel keeps f32 throughout.
    Convert,
    Stage(Stage),
}

fn floats(expr: &Expr, reg: Reg) -> Option<&View> {
    expr.loaded_view(reg).filter(|view| is_narrow_float(view.dtype))
}

fn is_narrow_float(dtype: DType) -> bool {
    dtype.is_float() && dtype != DType::F64
}

fn number(expr: &Expr, reg: Reg) -> Option<f32> {
    expr.constant_value(reg).map(|value| value.to_f64() as f32)
}

/// Each way to see `expr` as a change to one of its operands.
pub fn changes(expr: &Expr) -> impl Iterator<Item = (&View, Change)> {
    let last = expr.instruction(expr.result());
    let [a, b, c] = last.args;
    let change = move |swapped: bool| {
        let (first, second) = if swapped { (b, a) } else { (a, b) };
        let (source, stage) = match last.op {
            Op::Load if !swapped => return Some((floats(expr, expr.result())?, Change::Convert)),
            Op::Cast if !swapped => return Some((floats(expr, a)?, Change::Convert)),
            Op::Tanh if !swapped => (a, Stage::plain(StageOp::Tanh, 0.0)),
            Op::Div if !swapped => {
                (a, Stage::plain(StageOp::Mul, number(expr, b).map(f32::recip).filter(|factor| factor.is_normal())?))
            }
            Op::Max => (first, Stage::plain(StageOp::AtLeast, number(expr, second).filter(|bound| !bound.is_nan())?)),
            Op::Add | Op::Mul if a != b => {
                let op = if last.op == Op::Add { StageOp::Add } else { StageOp::Mul };
                let masked = || Some(Stage { op, number: 0.0, mask: Some(floats(expr, second)?.clone()) });
                (first, number(expr, second).map(|number| Stage::plain(op, number)).or_else(masked)?)
            }
            Op::Select => {
                let (op, kept, fill) = if swapped { (StageOp::Drop, c, b) } else { (StageOp::Keep, b, c) };
                (kept, Stage { op, number: number(expr, fill)?, mask: Some(expr.loaded_view(a)?.clone()) })
            }
            _ => return None,
        };
        Some((floats(expr, source)?, Change::Stage(stage)))
    };
    [false, true].into_iter().filter(|_| is_narrow_float(last.dtype)).filter_map(change)
}

/// Whether `test` is IsNaN of `x`.
pub fn finds_nan(test: &Kernel, x: &View) -> bool {
    let negation = test.expr.instruction(test.expr.result());
    let equality = test.expr.instruction(negation.args[0]);
    let is_x =
        |&reg: &Reg| test.expr.loaded_view(reg).is_some_and(|view| view.buffer == x.buffer && same_order(view, x));
    matches!(test.body, Body::Map)
        && (negation.op, equality.op) == (Op::Not, Op::Equal)
        && equality.args().iter().all(is_x)
}
