//! What each operation means, on single numbers.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};

use crate::kernel::{Instruction, Op};
use crate::tensor::Number;

/// The exact or f64 result of an instruction that reads no tensor, before it is rounded to its type.
pub fn evaluate(instruction: &Instruction, args: [Number; 3]) -> Number {
    let [a, b, c] = args.map(Number::to_f64);
    match instruction.op {
        Op::Entropy => Number::Int(fastrand::u64(..).into()),
        Op::Quantize => {
            let (lowest, highest) = Number::limits(instruction.dtype);
            Number::Int((a.round_ties_even() + b).max(lowest.to_f64()).min(highest.to_f64()) as i128)
        }
        Op::Dequantize => Number::Float(f64::from((a - b) as f32) * c),
        op => apply(op, args),
    }
}

/// The same for an operation whose meaning does not depend on its type.
pub fn apply(op: Op, [a, b, c]: [Number; 3]) -> Number {
    let truth = |value: bool| Number::Int(value.into());
    match (op, a) {
        (Op::Cast, _) => a,
        (Op::Select, _) => *if a.is_true() { &b } else { &c },
        (Op::Equal, _) => truth(a == b),
        (Op::Less, _) => truth(a < b),
        (Op::LessEqual, _) => truth(a <= b),
        (Op::Not, _) => truth(!a.is_true()),
        (_, Number::Float(a)) => Number::Float(float(op, a, b.to_f64())),
        (_, Number::Int(a)) => Number::Int(integer(op, a, if let Number::Int(b) = b { b } else { 0 })),
    }
}

#[inline]
pub fn float(op: Op, a: f64, b: f64) -> f64 {
    match op {
        Op::Neg => -a,
        Op::Abs => a.abs(),
        Op::Sqrt => a.sqrt(),
        Op::Exp => a.exp(),
        Op::Expm1 => a.exp_m1(),
        Op::Log => a.ln(),
        Op::Log1p => a.ln_1p(),
        Op::Tanh => a.tanh(),
        Op::Sigmoid => 1.0 / (1.0 + (-a).exp()),
        Op::Erf => libm::erf(a),
        Op::Gelu => 0.5 * a * libm::erfc(-a * FRAC_1_SQRT_2),
        Op::Sin => a.sin(),
        Op::Cos => a.cos(),
        Op::Atan => a.atan(),
        Op::Floor => a.floor(),
        Op::Ceil => a.ceil(),
        Op::Round => a.round_ties_even(),
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Div => a / b,
        Op::Rem => a % b,
        Op::Pow => a.powf(b),
        Op::LogAddExp if a == b => a + LN_2,
        Op::LogAddExp => a.max(b) + (-(a - b).abs()).exp().ln_1p(),
        Op::Max | Op::Min if a.is_nan() || b.is_nan() => f64::NAN,
        Op::Max => a.max(b),
        Op::Min => a.min(b),
        _ => unreachable!("{op:?} is not arithmetic on floats"),
    }
}

#[inline]
pub fn integer(op: Op, a: i128, b: i128) -> i128 {
    match op {
        Op::Neg => -a,
        Op::Abs => a.abs(),
        Op::Add => a.wrapping_add(b),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul => a.wrapping_mul(b),
        Op::Div => a.checked_div(b).unwrap_or(0),
        Op::Rem => a.checked_rem(b).unwrap_or(0),
        Op::Pow if b < 0 && a.abs() != 1 => 0,
        Op::Pow => (0..64).rev().fold(1, |power: i128, bit| {
            power.wrapping_mul(power).wrapping_mul(if (b.abs() >> bit) & 1 == 1 { a } else { 1 })
        }),
        Op::Max => a.max(b),
        Op::Min => a.min(b),
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::ShiftLeft | Op::ShiftRight if !(0..=64).contains(&b) => integer(op, a, 64),
        Op::ShiftLeft => a << b,
        Op::ShiftRight => a >> b,
        _ => unreachable!("{op:?} is not arithmetic on integers"),
    }
}
