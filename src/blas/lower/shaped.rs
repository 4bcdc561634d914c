//! The routines with a symmetric, triangular, banded or diagonal matrix. Their sizes are checked, and not zero.

use super::{Checker, Lowered, Scalars};
use crate::blas::call::{CONJUGATE_TRANSPOSE, NONE};
use crate::blas::refusal::Refusal;
use crate::blas::schema::{Choice, Kind};
use crate::kernel::linear::{Array, Factor, Linear, LinearOp, Shaped};

impl<S: Scalars + ?Sized> Checker<'_, S> {
    #[inline(always)]
    pub(super) fn lower_shaped(&mut self, batch: usize, [m, n, k]: [usize; 3]) -> Result<Option<Lowered>, Refusal> {
        let (call, routine) = (self.call, self.call.function.routine);
        let done =
            |[m, n]: [usize; 2], op, arguments| Ok(Some(Lowered { linear: Linear { batch, m, n, op }, arguments }));
        let (last, is_right) = (routine.data.len() - 1, !call.is_default(Choice::Side));
        let stored = [call.size_of(last)[0] as usize, call.size_of(last)[1] as usize];
        // A matrix on the right goes to the left when everything is transposed.
        let sided = if is_right { [stored[1], stored[0]] } else { stored };
        let scale = |beta, out| {
            done(stored, LinearOp::Combine { alpha: beta, a: out, beta: Factor::ZERO, b: out, out }, [last; 4])
        };
        match routine.kind {
            Kind::Gbmv | Kind::Symv | Kind::Symm => match (self.factor(0)?, self.factor(3)?) {
                (alpha, beta) if alpha == Factor::ZERO && beta == Factor::ONE => Ok(None),
                (alpha, beta) if alpha == Factor::ZERO => scale(beta, self.array(4)),
                (alpha, beta) => {
                    let (a, b, out) = (self.on_left(1), self.sided(2), self.sided(4));
                    done(sided, LinearOp::Apply { alpha, a, b, beta, out }, [1, 2, 4, 4])
                }
            },
            Kind::Trmv { solves } => {
                let (a, x) = (self.on_left(0), self.array(1));
                done(sided, LinearOp::Triangular { solves, alpha: Factor::ONE, a, b: x, out: x }, [0, 1, 1, 1])
            }
            Kind::Trmm { solves } => match self.factor(0)? {
                alpha if alpha == Factor::ZERO => scale(alpha, self.array(last)),
                alpha => {
                    let (a, b, out) = (self.on_left(1), self.sided(2), self.sided(last));
                    done(sided, LinearOp::Triangular { solves, alpha, a, b, out }, [1, 2, last, last])
                }
            },
            Kind::Trtri => done([n, n], LinearOp::Invert { a: self.shaped(0), out: self.array(1) }, [0, 1, 1, 1]),
            Kind::Dgmm => {
                let b = if is_right { self.array(1).transposed() } else { self.array(1) };
                done([m, n], LinearOp::Times { a: self.array(0), b, out: self.array(2) }, [0, 1, 2, 2])
            }
            kind => {
                let has_beta = !matches!(kind, Kind::Syr { .. });
                let beta = if has_beta { self.factor(last - 1)? } else { Factor::ONE };
                let alpha = if k == 0 { Factor::ZERO } else { self.factor(0)? };
                if alpha == Factor::ZERO && beta == Factor::ONE {
                    return Ok(None);
                }
                let (a, out) = (self.operated(1, Choice::TransA), self.shaped(last));
                let (b, arguments) = match kind {
                    Kind::Gemmt => (Some(self.operated(2, Choice::TransB)), [1, 2, last, last]),
                    _ if last - usize::from(has_beta) == 2 => (None, [1, last, last, last]),
                    _ => (Some(out.mirror(self.operated(2, Choice::TransA))), [1, 2, last, last]),
                };
                let twice = matches!(kind, Kind::Syr { twice: true } | Kind::Syrk { twice: true });
                done([n, n], LinearOp::Rank { k, alpha, a, b, twice, beta, out }, arguments)
            }
        }
    }

    #[inline(always)]
    fn shaped(&self, index: usize) -> Shaped<'static> {
        let pattern = self.call.pattern_of(index).expect("the table gives it a shape");
        Shaped { array: self.array(index), pattern, transposed: false }
    }

    #[inline(always)]
    fn on_left(&self, index: usize) -> Shaped<'static> {
        let (shaped, operation) = (self.shaped(index), self.call.choice(Choice::TransA));
        let transposed = (operation != NONE) == self.call.is_default(Choice::Side);
        Shaped { array: self.conjugated(shaped.array, operation == CONJUGATE_TRANSPOSE), transposed, ..shaped }
    }

    #[inline(always)]
    fn sided(&self, index: usize) -> Array<'static> {
        if self.call.is_default(Choice::Side) { self.array(index) } else { self.array(index).transposed() }
    }
}
