//! Vectors of f32 seen as their bits, and bytes in their lanes.

use super::{Isa, Pack, Vector};
use crate::tensor::DType;

/// A float whose last bit is worth 1, as is that of every sum of it and a number below 2²² in size.
const WHOLE: f32 = (3 << 22) as f32;

/// `Op::Quantize` to a type of one byte.
#[derive(Clone, Copy)]
pub struct Rounding {
    /// The type's lowest value, less the zero point.
    lowest: f32,
    zero: i32,
}

impl Rounding {
    #[inline(always)]
    pub fn new(dtype: DType, zero: f32) -> Self {
        Self { lowest: if dtype == DType::I8 { -128.0 - zero } else { -zero }, zero: zero as i32 }
    }

    #[inline(always)]
    fn offset<S: Isa>(self, x: Vector<S>) -> Vector<S> {
        let low = x.filled(self.lowest);
        low.if_less(x, x, low).at_most(x.filled(self.lowest + 255.0)) + WHOLE
    }

    /// The result, less the zero point.
    #[inline(always)]
    pub fn centred<S: Isa>(self, x: Vector<S>) -> Vector<S> {
        self.offset(x) - WHOLE
    }

    /// The result, in the low byte of each lane.
    #[inline(always)]
    pub fn bytes<S: Isa>(self, isa: S, x: Vector<S>) -> S::u32s {
        isa.add_u32s(self.offset(x).to_bits(), isa.splat_u32s(self.zero as u32))
    }
}

impl<S: Isa> Vector<S> {
    #[inline(always)]
    pub fn from_bits(isa: S, bits: S::u32s) -> Self {
        // SAFETY: both are one vector of 32-bit lanes.
        unsafe { Self::load(isa, (&raw const bits).cast()) }
    }

    #[inline(always)]
    pub fn to_bits(self) -> S::u32s {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(self.lanes()))
    }

    /// The byte in each lane, minus the whole number `zero`.
    #[inline(always)]
    pub fn from_bytes(isa: S, bytes: S::u32s, is_signed: bool, zero: f32) -> Self {
        let pattern = WHOLE.to_bits() | u32::from(is_signed) << 7;
        Self::from_bits(isa, isa.xor_u32s(bytes, isa.splat_u32s(pattern))) - (f32::from_bits(pattern) + zero)
    }
}

/// The first `count` bytes in lanes.
///
/// # Safety
/// That many, at most a vector's lanes, can be read.
#[inline(always)]
pub unsafe fn load_first_bytes<S: Isa>(isa: S, source: *const u8, count: usize) -> S::u32s {
    let mut padded = [0; 16];
    // SAFETY: no vector has more lanes than the array.
    unsafe {
        if count == S::F32_LANES {
            return isa.load_bytes(source);
        }
        source.copy_to_nonoverlapping(padded.as_mut_ptr(), count);
        isa.load_bytes(padded.as_ptr())
    }
}

/// Stores the low bytes of the first `count` lanes.
///
/// # Safety
/// That many, at most a vector's lanes, can be written.
#[inline(always)]
pub unsafe fn store_first_bytes<S: Isa>(isa: S, lanes: S::u32s, target: *mut u8, count: usize) {
    let mut padded = [0; 16];
    // SAFETY: no vector has more lanes than the array.
    unsafe {
        if count == S::F32_LANES {
            return isa.store_bytes(lanes, target);
        }
        isa.store_bytes(lanes, padded.as_mut_ptr());
        target.copy_from_nonoverlapping(padded.as_ptr(), count);
    }
}
