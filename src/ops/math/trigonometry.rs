//! Circular and hyperbolic functions, spelled so that nothing cancels near zero or overflows before the result does.

use std::f64::consts::LN_2;

use crate::kernel::{Expr, Op, Reg};

pub fn tan(e: &mut Expr, x: Reg) -> Reg {
    let sides = [Op::Sin, Op::Cos].map(|op| e.apply(op, [x]));
    e.apply(Op::Div, sides)
}

/// 1 - x and 1 + x.
fn gaps_to_one(e: &mut Expr, x: Reg) -> [Reg; 2] {
    let one = e.constant(e.dtype(x), 1.0);
    [Op::Sub, Op::Add].map(|op| e.apply(op, [one, x]))
}

pub fn asin(e: &mut Expr, x: Reg) -> Reg {
    let gaps = gaps_to_one(e, x);
    let square = e.apply(Op::Mul, gaps);
    let cosine = e.apply(Op::Sqrt, [square]);
    let tangent = e.apply(Op::Div, [x, cosine]);
    e.apply(Op::Atan, [tangent])
}

pub fn acos(e: &mut Expr, x: Reg) -> Reg {
    let gaps = gaps_to_one(e, x);
    let square = e.apply(Op::Div, gaps);
    let half = [Op::Sqrt, Op::Atan].into_iter().fold(square, |value, op| e.apply(op, [value]));
    e.apply(Op::Add, [half, half])
}

/// 2 sinh(x / 2) cosh(x / 2).
pub fn sinh(e: &mut Expr, x: Reg) -> Reg {
    let halves = [0.5, -0.5].map(|factor| e.apply_constant(Op::Mul, x, factor));
    let grown = halves.map(|half| e.apply(Op::Expm1, [half]));
    let (difference, sum) = (e.apply(Op::Sub, grown), e.apply(Op::Add, grown));
    let cosh = e.apply_constants(sum, [(Op::Mul, 0.5), (Op::Add, 1.0)]);
    e.apply(Op::Mul, [difference, cosh])
}

pub fn cosh(e: &mut Expr, x: Reg) -> Reg {
    let size = e.apply(Op::Abs, [x]);
    let (half, exponent) = (e.constant(e.dtype(x), 0.5), e.apply_constant(Op::Mul, size, 0.5));
    let root = e.apply(Op::Exp, [exponent]);
    let halved = e.apply(Op::Mul, [root, half]);
    let large = e.apply(Op::Mul, [halved, root]);
    let quarter = e.constant(e.dtype(x), 0.25);
    let small = e.apply(Op::Div, [quarter, large]);
    e.apply(Op::Add, [large, small])
}

/// ln(1 + x + `root`). Where `root` is as good as `x`, and may have overflowed, that is ln 2x.
fn area(e: &mut Expr, x: Reg, root: Reg) -> Reg {
    let (limit, sum) = (e.constant(e.dtype(x), 1e17), e.apply(Op::Add, [x, root]));
    let argument = e.if_less([limit, x], x, sum);
    let logarithm = e.apply(Op::Log1p, [argument]);
    let of_twice = e.apply_constant(Op::Add, logarithm, LN_2);
    e.if_less([limit, x], of_twice, logarithm)
}

pub fn asinh(e: &mut Expr, x: Reg) -> Reg {
    let (size, square) = (e.apply(Op::Abs, [x]), e.apply(Op::Mul, [x, x]));
    let sum = e.apply_constant(Op::Add, square, 1.0);
    let root = e.apply(Op::Sqrt, [sum]);
    let divisor = e.apply_constant(Op::Add, root, 1.0);
    let root_minus_one = e.apply(Op::Div, [square, divisor]);
    let positive = area(e, size, root_minus_one);
    let negative = e.apply(Op::Neg, [positive]);
    e.if_negative(x, negative, positive)
}

pub fn acosh(e: &mut Expr, x: Reg) -> Reg {
    let factors = [Op::Sub, Op::Add].map(|op| e.apply_constant(op, x, 1.0));
    let roots = factors.map(|factor| e.apply(Op::Sqrt, [factor]));
    let root = e.apply(Op::Mul, roots);
    area(e, factors[0], root)
}

pub fn atanh(e: &mut Expr, x: Reg) -> Reg {
    let logarithms = [x, e.apply(Op::Neg, [x])].map(|value| e.apply(Op::Log1p, [value]));
    let twice = e.apply(Op::Sub, logarithms);
    e.apply_constant(Op::Mul, twice, 0.5)
}
