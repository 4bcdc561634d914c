//! Cheaper spellings of fused f32 expressions.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

use crate::kernel::{Expr, Op, Reg};
use crate::ops::cubic_swish;
use crate::tensor::DType;

/// As deep as exporters spell the argument of tanh in GELU.
const CUBIC_DEPTH: usize = 5;

pub fn simplify(expr: &mut Expr) {
    let may_gain =
        |reg| matches!(expr.instruction(reg).op, Op::Erf | Op::Tanh | Op::Div) || unscaled(expr, reg).is_some();
    if !(0..=expr.result()).any(may_gain) {
        return;
    }
    let mut simpler = Expr::default();
    let result = simpler.splice(expr, |simpler, reg, homes| {
        if expr.dtype(reg) != DType::F32 {
            return None;
        }
        if let Some(x) = unscaled(expr, reg) {
            return Some(homes[usize::from(x)]);
        }
        if let Some((x, ())) = gated(expr, reg, Op::Erf, |scaled, x| is_over_root_of_two(expr, scaled, x).then_some(()))
        {
            return Some(simpler.apply(Op::Gelu, [homes[usize::from(x)]]));
        }
        let odd_cubic =
            |inner, x| cubic(expr, inner, x, CUBIC_DEPTH).filter(|terms| terms[0] == 0.0 && terms[2] == 0.0);
        if let Some((x, [_, linear, _, cubed])) = gated(expr, reg, Op::Tanh, odd_cubic) {
            // (1 + tanh(u)) / 2 is sigmoid(2u).
            return Some(cubic_swish(simpler, homes[usize::from(x)], 2.0 * linear, 2.0 * cubed));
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

/// `x`, if `reg` multiplies it by 1.
fn unscaled(expr: &Expr, reg: Reg) -> Option<Reg> {
    let [x, factor] = arguments(expr, reg, Op::Mul)?;
    (expr.constant_value(factor)?.to_f64() == 1.0).then_some(x)
}

/// `x`, if `reg` is the product of x, 1/2 and 1 + `function`(u) in any order, and `relate` accepts u and x.
fn gated<T>(expr: &Expr, reg: Reg, function: Op, relate: impl Fn(Reg, Reg) -> Option<T>) -> Option<(Reg, T)> {
    let [a, b] = arguments(expr, reg, Op::Mul)?;
    [(a, b), (b, a)].into_iter().find_map(|(product, last)| {
        let [first, second] = arguments(expr, product, Op::Mul)?;
        let mut factors = [first, second, last];
        let half = factors.iter().position(|&factor| is_constant(expr, factor, 0.5))?;
        factors.swap(half, 2);
        [(factors[0], factors[1]), (factors[1], factors[0])].into_iter().find_map(|(x, gate)| {
            let [inner, _] = arguments(expr, beside_constant(expr, gate, Op::Add, 1.0)?, function)?;
            Some((x, relate(inner, x)?))
        })
    })
}

fn is_over_root_of_two(expr: &Expr, scaled: Reg, x: Reg) -> bool {
    arguments(expr, scaled, Op::Div)
        .is_some_and(|[dividend, divisor]| dividend == x && is_constant(expr, divisor, SQRT_2))
        || beside_constant(expr, scaled, Op::Mul, FRAC_1_SQRT_2) == Some(x)
}

/// The coefficients of `reg` as a polynomial in `x`, lowest first, if it takes no more than `depth` nested steps.
fn cubic(expr: &Expr, reg: Reg, x: Reg, depth: usize) -> Option<[f64; 4]> {
    if reg == x {
        return Some([0.0, 1.0, 0.0, 0.0]);
    }
    if let Some(constant) = expr.constant_value(reg) {
        return Some([constant.to_f64(), 0.0, 0.0, 0.0]);
    }
    let sum = arguments(expr, reg, Op::Add);
    let [a, b] = sum.or_else(|| arguments(expr, reg, Op::Mul))?.map(|side| cubic(expr, side, x, depth.checked_sub(1)?));
    let (a, b) = (a?, b?);
    if sum.is_some() {
        return Some(std::array::from_fn(|power| a[power] + b[power]));
    }
    let term = |power: usize| (power.saturating_sub(3)..=power.min(3)).map(|low| a[low] * b[power - low]).sum::<f64>();
    (4..=6).all(|power| term(power) == 0.0).then(|| std::array::from_fn(term))
}

/// The dividend and the factor, if `reg` divides by a power of two.
fn exact_reciprocal(expr: &Expr, reg: Reg) -> Option<(Reg, f64)> {
    let [x, divisor] = arguments(expr, reg, Op::Div)?;
    let divisor = expr.constant_value(divisor)?.to_f64() as f32;
    let mantissa = divisor.to_bits() << 9;
    (mantissa == 0 && divisor.is_normal() && divisor.recip().is_normal()).then(|| (x, divisor.recip().into()))
}
