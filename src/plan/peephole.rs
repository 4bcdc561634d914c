//! Cheaper spellings of fused f32 expressions.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

use crate::kernel::{Expr, Op, Reg};
use crate::tensor::DType;

pub fn simplify(expr: &mut Expr) {
    if !expr.code.iter().any(|instruction| matches!(instruction.op, Op::Erf | Op::Div)) {
        return;
    }
    let mut simpler = Expr::default();
    let result = simpler.splice(expr, |simpler, reg, homes| {
        if expr.dtype(reg) != DType::F32 {
            return None;
        }
        if let Some(x) = gelu_argument(expr, reg) {
            return Some(simpler.apply(Op::Gelu, [homes[usize::from(x)]]));
        }
        let (x, factor) = exact_reciprocal(expr, reg)?;
        Some(simpler.apply_constant(Op::Mul, homes[usize::from(x)], factor))
    });
    let simpler = simpler.finish(result);
    if simpler.is_within_limits() {
        *expr = simpler;
    }
}

fn arguments(expr: &Expr, reg: Reg, op: Op) -> Option<[Reg; 2]> {
    let instruction = expr.instruction(reg);
    (instruction.op == op).then_some([instruction.args[0], instruction.args[1]])
}

fn is_constant(expr: &Expr, reg: Reg, value: f64) -> bool {
    // Exporters round these constants in different ways.
    expr.constant_value(reg).is_some_and(|constant| (constant.to_f64() / value - 1.0).abs() < 2e-7)
}

/// The other argument of a commutative operation with the constant `value`.
fn beside_constant(expr: &Expr, reg: Reg, op: Op, value: f64) -> Option<Reg> {
    let [a, b] = arguments(expr, reg, op)?;
    [(a, b), (b, a)].into_iter().find_map(|(other, constant)| is_constant(expr, constant, value).then_some(other))
}

/// `x`, if `reg` is the product of x, 1/2 and 1 + erf(x / √2) in any order.
fn gelu_argument(expr: &Expr, reg: Reg) -> Option<Reg> {
    let gate_argument = |gate: Reg| {
        let [scaled, _] = arguments(expr, beside_constant(expr, gate, Op::Add, 1.0)?, Op::Erf)?;
        let divided = arguments(expr, scaled, Op::Div).filter(|&[_, divisor]| is_constant(expr, divisor, SQRT_2));
        divided.map(|[x, _]| x).or_else(|| beside_constant(expr, scaled, Op::Mul, FRAC_1_SQRT_2))
    };
    let [a, b] = arguments(expr, reg, Op::Mul)?;
    [(a, b), (b, a)].into_iter().find_map(|(product, last)| {
        let [first, second] = arguments(expr, product, Op::Mul)?;
        let factors = [first, second, last];
        let x = factors.iter().find_map(|&factor| gate_argument(factor).filter(|x| factors.contains(x)))?;
        let halved = factors.iter().any(|&factor| factor != x && is_constant(expr, factor, 0.5));
        halved.then_some(x)
    })
}

/// The dividend and the factor, if `reg` divides by a power of two.
fn exact_reciprocal(expr: &Expr, reg: Reg) -> Option<(Reg, f64)> {
    let [x, divisor] = arguments(expr, reg, Op::Div)?;
    let divisor = expr.constant_value(divisor)?.to_f64() as f32;
    let mantissa = divisor.to_bits() << 9;
    (mantissa == 0 && divisor.is_normal() && divisor.recip().is_normal()).then(|| (x, divisor.recip().into()))
}
