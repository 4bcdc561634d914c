//! The operations that change a value's type. Each needs what [`Operation::run`] does.

use half::bf16;

use super::half::round_to_f16;
use super::lanes::{Lane, with_lane};
use super::operations::Operation;
use crate::cpu::simd::Isa;
use crate::kernel::Op;
use crate::tensor::{DType, Number};

impl Operation {
    /// Rounds or wraps the result to a type that is narrower than its lanes.
    ///
    /// # Safety
    /// As for `run`.
    #[inline(never)]
    pub unsafe fn round<S: Isa>(&self, isa: S) {
        let (in_place, dtype) = (Self { arguments: [self.result; 3], ..*self }, self.instruction.dtype);
        isa.enter(
            #[inline(always)]
            // SAFETY: passed on. `each_lane` reads each lane once, before it writes it, so it may work in place.
            || unsafe {
                match dtype {
                    _ if self.instruction.op == Op::Quantize => {}
                    DType::F16 => in_place.each_lane(
                        #[inline(always)]
                        |x, _| round_to_f16(x),
                    ),
                    DType::BF16 => in_place.each_lane(
                        #[inline(always)]
                        |x, _| u32::from(bf16::from_f32(x).to_bits()) << 16,
                    ),
                    DType::U32 => in_place.each_lane(|x: i64, _| i64::from(x as u32)),
                    _ => {
                        let mask = (1 << (8 * dtype.size())) - 1;
                        let sign = if dtype.is_signed_integer() { mask / 2 + 1 } else { 0 };
                        in_place.each_lane(|x: i32, _| ((x & mask) ^ sign).wrapping_sub(sign));
                    }
                }
            },
        );
    }

    #[inline(always)]
    pub(super) unsafe fn quantize(&self) {
        let dtype = self.instruction.dtype;
        let (lowest, highest) = Number::limits(dtype);
        let [low, high] = [lowest, highest].map(Number::to_f64);
        // SAFETY: as for `run`; a clamped value fits its lane.
        unsafe {
            if dtype.size() < 4 {
                let (low, high) = (low as f32, high as f32);
                return self.each_mixed(
                    #[inline(always)]
                    |x: f32, zero: i32, _: i32| {
                        let sum = x.round_ties_even() + zero as f32;
                        let floored = if sum > low { sum } else { low };
                        (if floored < high { floored } else { high }).to_int_unchecked::<i32>()
                    },
                );
            }
            with_lane!(Lane::of(dtype), T [I32 i32, I64 i64] => self.each_mixed(|x: f32, zero: T, _: T| {
                (f64::from(x.round_ties_even()) + zero as f64).max(low).min(high) as T
            }))
        }
    }

    #[inline(always)]
    pub(super) unsafe fn dequantize(&self) {
        // SAFETY: as for `run`.
        unsafe {
            match self.argument_types[0] {
                DType::U32 => self.each_mixed(|x: i64, zero: i64, scale: f32| x.wrapping_sub(zero) as f32 * scale),
                DType::I32 => {
                    self.each_mixed(|x: i32, zero: i32, scale: f32| (f64::from(x) - f64::from(zero)) as f32 * scale)
                }
                _ => self.each_mixed(|x: i32, zero: i32, scale: f32| x.wrapping_sub(zero) as f32 * scale),
            }
        }
    }

    #[inline(always)]
    pub(super) unsafe fn cast(&self) {
        let dtype = self.instruction.dtype;
        let (from, to) = (self.argument_lane(), Lane::of(dtype));
        // SAFETY: as for `run`; only floats that fit are converted unchecked.
        unsafe {
            if dtype == DType::Bool {
                with_lane!(from, A => self.each_lane(|a: A, _| f32::from(a != A::default())))
            } else if to.is_float() {
                with_lane!(from, A => with_lane!(to, B: float => self.each_lane(|a: A, _| a as B)))
            } else if !from.is_float() {
                with_lane!(from, A: integer => with_lane!(to, B: integer => self.each_lane(|a: A, _| a as B)))
            } else if to == Lane::U64 {
                with_lane!(from, A: float => self.each_lane(|a: A, _| a as u64))
            } else {
                with_lane!(from, A: float => with_lane!(to, B [I32 i32, I64 i64] => {
                    let fits = |a: A| a.abs() < i32::MAX as A;
                    self.each_lane(|a: A, _| (if fits(a) { a } else { 0.0 }).to_int_unchecked::<i32>() as B);
                    self.redo(|a: A, _| !fits(a), |a, _| a as i64 as B);
                }))
            }
        }
    }
}
