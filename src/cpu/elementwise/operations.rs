//! One operation over a run of lanes.

use half::{bf16, f16};

use super::lanes::{self, Lane};
use super::logarithm::ln;
use crate::cpu::simd::{Isa, Pack, Vector};
use crate::kernel::reference::arithmetic;
use crate::kernel::{Instruction, Op};
use crate::tensor::{DType, Number};

/// Each pointer has `len` lanes, rounded up to whole vectors.
#[derive(Clone, Copy)]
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
        let [$($argument,)+ ..] = $operation.arguments;
        for index in (0..$operation.len).step_by(Vector::<S>::LANES) {
            $(let $argument = Vector::load($isa, $argument.cast::<f32>().add(index));)+
            $value.store($operation.result.cast::<f32>().add(index));
        }
    }};
}

/// The low 16 bits of `x as i64`, in a form that compilers turn into vectors.
#[inline(always)]
fn low_bits(x: f32) -> i32 {
    // From 2⁴⁰ up these bits are zero, until the cast saturates.
    let whole = if x.abs() < (1u64 << 40) as f32 { x.trunc() } else { 0.0 };
    // SAFETY: the remainder is a whole number below 65,536 in size.
    let low = unsafe { (whole - (whole / 65536.0).trunc() * 65536.0).to_int_unchecked() };
    if x >= i64::MAX as f32 { -1 } else { low }
}

impl Operation {
    /// # Safety
    /// The pointers are as the struct says.
    #[inline(always)]
    pub unsafe fn run<S: Isa>(self, isa: S) {
        let Instruction { op, dtype, .. } = self.instruction;
        let (no, yes) = (Vector::splat(isa, 0.0), Vector::splat(isa, 1.0));
        let from = self.argument_types[op.arity() - 1];
        // SAFETY: every loop stays within `len` rounded up.
        unsafe {
            match op {
                Op::Cast if dtype == DType::F32 && Lane::of(from) == Lane::I64 && from != DType::U64 => {
                    self.each_lane(|x: i64, _| x as f32);
                }
                Op::Cast if matches!(dtype, DType::U8 | DType::U16) && Lane::of(from) == Lane::F32 => {
                    let mask = (1 << (8 * dtype.size())) - 1;
                    return self.each_lane(|x: f32, _| i64::from(low_bits(x) & mask));
                }
                _ if Lane::of(dtype) != Lane::F32 || Lane::of(from) != Lane::F32 => return self.run_wide(),
                Op::Cast if dtype == DType::Bool => each!(isa, self, |a| a.if_equal(no, no, yes)),
                Op::Cast => each!(isa, self, |a| a),
                Op::Neg => each!(isa, self, |a| a.negate()),
                Op::Abs => each!(isa, self, |a| a.abs()),
                Op::Not => each!(isa, self, |a| yes - a),
                Op::Exp => each!(isa, self, |a| a.exp()),
                Op::Tanh => each!(isa, self, |a| a.tanh()),
                Op::Sigmoid => each!(isa, self, |a| a.sigmoid()),
                Op::Erf => each!(isa, self, |a| a.erf()),
                Op::Gelu => each!(isa, self, |a| a.gelu()),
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
                Op::Log => self.each_lane(|a: f32, _| ln(a)),
                Op::Sin => self.each_lane(|a: f32, _| a.sin()),
                Op::Cos => self.each_lane(|a: f32, _| a.cos()),
                Op::Rem => self.each_lane(|a: f32, b| a % b),
                Op::Pow => self.each_lane(f32::powf),
                Op::Body | Op::Load | Op::Const => unreachable!("{op:?} has no arguments"),
            }
            if dtype.size() == 2 {
                self.round_to_half();
            }
        }
    }

    /// The second argument of a unary operation is the first again.
    #[inline(always)]
    unsafe fn each_lane<A, B>(self, compute: impl Fn(A, A) -> B) {
        let (a, b) = (self.arguments[0].cast::<A>(), self.arguments[self.instruction.op.arity() - 1].cast::<A>());
        for index in 0..self.len {
            // SAFETY: as for `run`.
            unsafe {
                let value = compute(a.add(index).read_unaligned(), b.add(index).read_unaligned());
                self.result.cast::<B>().add(index).write_unaligned(value);
            }
        }
    }

    #[inline(never)]
    unsafe fn round_to_half(self) {
        let in_place = Self { arguments: [self.result; 3], ..self };
        // SAFETY: as for `run`.
        unsafe {
            match self.instruction.dtype {
                DType::F16 => in_place.each_lane(|x: f32, _| f16::from_f32_const(x).to_f32_const()),
                _ => in_place.each_lane(|x: f32, _| bf16::from_f32(x).to_f32()),
            }
        }
    }

    /// Anything with 64-bit lanes. The common integer operations have loops; the rest go by their definitions.
    #[inline(never)]
    unsafe fn run_wide(self) {
        let Instruction { op, dtype, .. } = self.instruction;
        let ordered = Lane::of(self.argument_types[0]) == Lane::I64 && self.argument_types[0] != DType::U64;
        // SAFETY: as for `run`.
        unsafe {
            match (op, dtype) {
                (Op::Add, DType::I64) => self.each_lane(i64::wrapping_add),
                (Op::Sub, DType::I64) => self.each_lane(i64::wrapping_sub),
                (Op::Mul, DType::I64) => self.each_lane(i64::wrapping_mul),
                (Op::Equal, _) if ordered => self.each_lane(|a: i64, b| f32::from(a == b)),
                (Op::Less, _) if ordered => self.each_lane(|a: i64, b| f32::from(a < b)),
                (Op::LessEqual, _) if ordered => self.each_lane(|a: i64, b| f32::from(a <= b)),
                (Op::Cast, DType::Bool) if ordered => self.each_lane(|a: i64, _| f32::from(a != 0)),
                _ => (0..self.len).for_each(|index| {
                    let mut values = [Number::Int(0); 3];
                    for (position, value) in values.iter_mut().enumerate().take(op.arity()) {
                        *value = lanes::get(self.arguments[position], self.argument_types[position], index);
                    }
                    match (Lane::of(dtype), lanes::encode(arithmetic::apply(op, values), dtype)) {
                        (Lane::F32, bits) => self.result.cast::<u32>().add(index).write_unaligned(bits as u32),
                        (_, bits) => self.result.cast::<u64>().add(index).write_unaligned(bits),
                    }
                }),
            }
        }
    }
}
