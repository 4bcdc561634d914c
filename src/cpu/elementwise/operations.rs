//! One operation over a run of lanes: the loops, and the arithmetic. `casts` has the changes of type.
//!
//! # Safety
//! Each private `unsafe` method needs what [`Operation::run`] does, and its type parameters are those of the lanes.

use super::lanes::{Lane, Scalar, with_lane};
use super::logarithm::{ln, ln_1p};
use super::widened::{SINE_LIMIT, is_usual_power, power, sine};
use crate::cpu::simd::{Isa, Pack, Vector};
use crate::kernel::reference::arithmetic;
use crate::kernel::{Instruction, Op};
use crate::tensor::DType;

/// Each pointer has `len` lanes, and a whole vector at least. The result overlaps no argument, except in `round`.
///
/// It is never copied: a wide load of fields just written waits until every earlier store has reached the cache.
pub struct Operation {
    pub instruction: Instruction,
    pub argument_types: [DType; 3],
    pub arguments: [*const u8; 3],
    pub result: *mut u8,
    pub len: usize,
}

/// `each!(isa, operation, |a, b| ..)` computes every vector of the result from those of the arguments.
macro_rules! each {
    ($isa:expr, $operation:expr, |$($argument:ident),+| $value:expr) => {{
        let ([$($argument,)+ ..], result) = ($operation.arguments, $operation.result.cast::<f32>());
        // The last vector may overlap the one before.
        let (mut index, last) = (0, $operation.len.saturating_sub(Vector::<S>::LANES));
        loop {
            $(let $argument = Vector::load($isa, $argument.cast::<f32>().add(index));)+
            $value.store(result.add(index));
            if index == last {
                break;
            }
            index = last.min(index + Vector::<S>::LANES);
        }
    }};
}

/// Two arguments of one type.
struct Pairs<A>(*const A, *const A);

impl<A> Pairs<A> {
    #[inline(always)]
    unsafe fn at(&self, index: usize) -> (A, A) {
        // SAFETY: the callers stay within the operation's `len`.
        unsafe { (self.0.add(index).read_unaligned(), self.1.add(index).read_unaligned()) }
    }
}

impl Operation {
    /// The result is left as wide as its lanes.
    ///
    /// # Safety
    /// The pointers are as the struct says.
    #[inline(always)]
    pub unsafe fn run<S: Isa>(&self, isa: S) {
        let Instruction { op, dtype, .. } = self.instruction;
        let (no, yes) = (Vector::splat(isa, 0.0), Vector::splat(isa, 1.0));
        // SAFETY: every loop stays within `len`, or within one vector.
        unsafe {
            match op {
                _ if Lane::of(dtype) != Lane::F32 || self.argument_lane() != Lane::F32 => self.run_other_lanes(isa),
                Op::Cast if dtype == DType::Bool => each!(isa, self, |a| a.if_equal(no, no, yes)),
                Op::Cast => each!(isa, self, |a| a),
                Op::Neg => each!(isa, self, |a| a.negate()),
                Op::Abs => each!(isa, self, |a| a.abs()),
                Op::Not => each!(isa, self, |a| yes - a),
                Op::Exp => each!(isa, self, |a| a.exp()),
                Op::Expm1 => each!(isa, self, |a| a.exp_m1()),
                Op::Tanh => each!(isa, self, |a| a.tanh()),
                Op::Sigmoid => each!(isa, self, |a| a.sigmoid()),
                Op::Erf => each!(isa, self, |a| a.erf()),
                Op::Gelu => each!(isa, self, |a| a.gelu()),
                Op::Atan => each!(isa, self, |a| a.atan()),
                Op::LogAddExp => each!(isa, self, |a, b| a.log_add_exp(b)),
                Op::Add => each!(isa, self, |a, b| a + b),
                Op::Sub => each!(isa, self, |a, b| a - b),
                Op::Mul | Op::And => each!(isa, self, |a, b| a * b),
                Op::Div => each!(isa, self, |a, b| a / b),
                Op::Max | Op::Or => each!(isa, self, |a, b| a.max(b)),
                Op::Min => each!(isa, self, |a, b| a.min(b)),
                Op::Xor => each!(isa, self, |a, b| a.if_equal(b, no, yes)),
                Op::Equal => each!(isa, self, |a, b| a.if_equal(b, yes, no)),
                Op::Less => each!(isa, self, |a, b| a.if_less(b, yes, no)),
                Op::LessEqual => each!(isa, self, |a, b| a.if_less(b, yes, a.if_equal(b, yes, no))),
                Op::Select => each!(isa, self, |a, b, c| a.if_equal(no, c, b)),
                Op::Sqrt => self.each_lane(|a: f32, _| a.sqrt()),
                Op::Floor => self.each_lane(|a: f32, _| a.floor()),
                Op::Ceil => self.each_lane(|a: f32, _| a.ceil()),
                Op::Round => self.each_lane(|a: f32, _| a.round_ties_even()),
                Op::Log => self.each_lane(
                    #[inline(always)]
                    |a: f32, _| ln(a),
                ),
                Op::Log1p => self.each_lane(
                    #[inline(always)]
                    |a: f32, _| ln_1p(a),
                ),
                Op::Sin | Op::Cos => {
                    let phase = if op == Op::Cos { 0.5 } else { 0.0 };
                    self.each_lane(
                        #[inline(always)]
                        |a: f32, _| sine(a, phase),
                    );
                    self.redo(|a: f32, _| a.abs() > SINE_LIMIT, |a, _| arithmetic::float(op, a.into(), 0.0) as f32);
                }
                Op::Pow => {
                    self.each_lane(
                        #[inline(always)]
                        |a: f32, b| power(a, b),
                    );
                    self.redo(
                        #[inline(always)]
                        |a, b| !is_usual_power(a, b),
                        f32::powf,
                    );
                }
                Op::Rem => self.each_lane(|a: f32, b| a % b),
                Op::Dequantize => self.dequantize(),
                _ => unreachable!("{op:?} does not take floats"),
            }
        }
    }

    /// The product of the first two arguments, rounded, plus the third.
    ///
    /// # Safety
    /// As for `run`.
    #[inline(always)]
    pub unsafe fn multiply_add<S: Isa>(&self, isa: S) {
        // SAFETY: as for `run`.
        unsafe { each!(isa, self, |a, b, c| a * b + c) }
    }

    /// A maximum or minimum whose second argument is never NaN. It needs no masked load, which prefetchers ignore.
    ///
    /// # Safety
    /// As for `run`.
    #[inline(always)]
    pub unsafe fn bound<S: Isa>(&self, isa: S) {
        // SAFETY: as for `run`.
        unsafe {
            match self.instruction.op {
                Op::Max => each!(isa, self, |a, b| a.at_least(b)),
                _ => each!(isa, self, |a, b| a.at_most(b)),
            }
        }
    }

    /// The first of two f32 where the first argument is less than the second, and else the other.
    ///
    /// # Safety
    /// As for `run`, and the choices are as the arguments.
    #[inline(always)]
    pub unsafe fn choose(&self, choices: [*const u8; 2]) {
        // SAFETY: passed on.
        unsafe {
            with_lane!(self.argument_lane(), T [F32 f32, I32 i32] => {
                let (compared, choices) = (self.pairs::<T>(), Pairs::<u32>(choices[0].cast(), choices[1].cast()));
                for index in 0..self.len {
                    let ((a, b), (then, otherwise)) = (compared.at(index), choices.at(index));
                    self.result.cast::<u32>().add(index).write_unaligned(if a < b { then } else { otherwise });
                }
            })
        }
    }

    /// That of the last argument, which unlike the first is never a condition.
    #[inline(always)]
    pub(super) fn argument_lane(&self) -> Lane {
        Lane::of(self.argument_types[self.instruction.op.arity() - 1])
    }

    /// For a unary operation they are the same.
    #[inline(always)]
    fn pairs<A>(&self) -> Pairs<A> {
        Pairs(self.arguments[0].cast(), self.arguments[self.instruction.op.arity() - 1].cast())
    }

    #[inline(always)]
    pub(super) unsafe fn each_lane<A, B>(&self, compute: impl Fn(A, A) -> B) {
        let (pairs, result) = (self.pairs(), self.result.cast::<B>());
        for index in 0..self.len {
            // SAFETY: as for `run`.
            unsafe {
                let (a, b) = pairs.at(index);
                result.add(index).write_unaligned(compute(a, b));
            }
        }
    }

    /// Computes again the few lanes that a vector loop could not serve.
    #[inline(always)]
    pub(super) unsafe fn redo<A: Copy, B>(&self, is_rare: impl Fn(A, A) -> bool, compute: impl Fn(A, A) -> B) {
        let (pairs, mut any) = (self.pairs(), false);
        // SAFETY: as for `run`.
        unsafe {
            for index in 0..self.len {
                let (a, b) = pairs.at(index);
                any |= is_rare(a, b);
            }
            for index in 0..if any { self.len } else { 0 } {
                let (a, b) = pairs.at(index);
                if is_rare(a, b) {
                    self.result.cast::<B>().add(index).write_unaligned(compute(a, b));
                }
            }
        }
    }

    /// For arguments of different types. With two, the third is the second again.
    #[inline(always)]
    pub(super) unsafe fn each_mixed<A, B, C, R>(&self, compute: impl Fn(A, B, C) -> R) {
        let ([a, b, _], result) = (self.arguments, self.result.cast::<R>());
        let c = self.arguments[self.instruction.op.arity() - 1];
        for index in 0..self.len {
            // SAFETY: as for `run`.
            unsafe {
                let (a, b, c) = (a.cast::<A>().add(index), b.cast::<B>().add(index), c.cast::<C>().add(index));
                let value = compute(a.read_unaligned(), b.read_unaligned(), c.read_unaligned());
                result.add(index).write_unaligned(value);
            }
        }
    }

    #[inline(never)]
    unsafe fn run_other_lanes<S: Isa>(&self, isa: S) {
        let (op, lane) = (self.instruction.op, self.argument_lane());
        macro_rules! each_not_f32 {
            (|$a:ident, $b:ident| $value:expr) => {
                with_lane!(lane, T [F64 f64, I32 i32, I64 i64, U64 u64] => self.each_lane(|$a: T, $b| $value))
            };
        }
        isa.enter(
            #[inline(always)]
            // SAFETY: as for `run`.
            || unsafe {
                match op {
                    Op::Cast => self.cast(),
                    Op::Quantize => self.quantize(),
                    Op::Select if lane.size() == 4 => {
                        self.each_mixed(|mask: f32, a: u32, b| if mask != 0.0 { a } else { b })
                    }
                    Op::Select => self.each_mixed(|mask: f32, a: u64, b| if mask != 0.0 { a } else { b }),
                    Op::Add => each_not_f32!(|a, b| a.plus(b)),
                    Op::Sub => each_not_f32!(|a, b| a.minus(b)),
                    Op::Mul => each_not_f32!(|a, b| a.times(b)),
                    Op::Max => each_not_f32!(|a, b| a.larger(b)),
                    Op::Min => each_not_f32!(|a, b| a.smaller(b)),
                    Op::Equal => each_not_f32!(|a, b| f32::from(a == b)),
                    Op::Less => each_not_f32!(|a, b| f32::from(a < b)),
                    Op::LessEqual => each_not_f32!(|a, b| f32::from(a <= b)),
                    _ if lane != Lane::F64 => self.run_integers(),
                    Op::Neg => self.each_lane(|a: f64, _| -a),
                    Op::Abs => self.each_lane(|a: f64, _| a.abs()),
                    Op::Div => self.each_lane(|a: f64, b| a / b),
                    Op::Sqrt => self.each_lane(|a: f64, _| a.sqrt()),
                    _ => self.each_lane(|a, b| arithmetic::float(op, a, b)),
                }
            },
        );
    }

    #[inline(always)]
    unsafe fn run_integers(&self) {
        // SAFETY: as for `run`.
        unsafe {
            with_lane!(self.argument_lane(), T: integer => match self.instruction.op {
                Op::Neg => self.each_lane(|a: T, _| a.wrapping_neg()),
                Op::Abs => self.each_lane(|a: T, _| if a > 0 { a } else { a.wrapping_neg() }),
                Op::And => self.each_lane(|a: T, b| a & b),
                Op::Or => self.each_lane(|a: T, b| a | b),
                Op::Xor => self.each_lane(|a: T, b| a ^ b),
                Op::ShiftLeft => self.each_lane(|a: T, b| if (0..T::BITS as T).contains(&b) { a << b } else { 0 }),
                Op::ShiftRight => {
                    self.each_lane(|a: T, b| if (0..T::BITS as T).contains(&b) { a >> b } else { a >> (T::BITS - 1) >> 1 })
                }
                _ => self.run_integers_one_by_one(),
            })
        }
    }

    /// No vector instructions serve these, so all instruction sets share one copy.
    #[inline(never)]
    unsafe fn run_integers_one_by_one(&self) {
        // SAFETY: as for `run`.
        unsafe {
            with_lane!(self.argument_lane(), T: integer => match self.instruction.op {
                Op::Div => self.each_lane(|a: T, b| if b == 0 { 0 } else { a.wrapping_div(b) }),
                Op::Rem => self.each_lane(|a: T, b| if b == 0 { 0 } else { a.wrapping_rem(b) }),
                op => self.each_lane(|a: T, b| arithmetic::integer(op, a.into(), b.into()) as T),
            })
        }
    }
}
