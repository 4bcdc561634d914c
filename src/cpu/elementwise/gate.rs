//! Activations that multiply a value by a function of itself, which an epilogue applies to whole tiles.

use crate::cpu::simd::{Isa, Pack, Vector};
use crate::kernel::{Expr, Op, Reg};

/// Each rounds as the instructions that it stands for do.
#[derive(Clone, Copy)]
pub enum Gate {
    /// x sigmoid(factor x).
    Swish(f32),
    /// x min(max(factor x + offset, low), high).
    Hard([f32; 4]),
    Gelu,
}

impl Gate {
    /// The instruction that ends a gate of `value`, if nothing else reads that or the steps between.
    pub fn find(expr: &Expr, value: Reg) -> Option<(Reg, Self)> {
        let (last, product) = match expr.readers(value).collect::<Vec<_>>()[..] {
            [(reg, only)] if only.op == Op::Gelu => return Some((reg, Self::Gelu)),
            [_, (reg, product)] if product.op == Op::Mul => (reg, product),
            _ => return None,
        };
        // From the product back to the value.
        let mut link = *product.args().iter().find(|&&arg| arg != value)?;
        let mut undo = |op: Op| {
            let step = Some(expr.instruction(link)).filter(|step| step.op == op && link != value)?;
            let (before, constant) = match *step.args() {
                _ if expr.only_reader(link).is_none() => return None,
                [a, b] => {
                    [(a, b), (b, a)].into_iter().find_map(|(a, b)| Some((a, expr.constant_value(b)?.to_f64())))?
                }
                _ => (step.args[0], 0.0),
            };
            (!constant.is_nan()).then(|| (link = before, constant as f32).1)
        };
        let gate = if undo(Op::Sigmoid).is_some() {
            Self::Swish(undo(Op::Mul).unwrap_or(1.0))
        } else {
            let (high, low, offset) = (undo(Op::Min)?, undo(Op::Max)?, undo(Op::Add)?);
            Self::Hard([undo(Op::Mul).unwrap_or(1.0), offset, low, high])
        };
        (link == value).then_some((last, gate))
    }

    /// One copy serves tiles of every shape, which cross the stack at little cost beside this.
    #[inline(never)]
    pub fn apply<S: Isa>(&self, isa: S, values: &mut [Vector<S>]) {
        isa.enter(
            #[inline(always)]
            || match *self {
                Self::Swish(factor) => {
                    for x in values {
                        *x = *x * (*x * factor).sigmoid();
                    }
                }
                Self::Hard([factor, offset, low, high]) => {
                    for x in values {
                        *x = *x * (*x * factor + offset).at_least(x.filled(low)).at_most(x.filled(high));
                    }
                }
                Self::Gelu => {
                    for x in values {
                        *x = x.gelu();
                    }
                }
            },
        );
    }
}
