//! A vector of f32 as wide as the instruction set's, with operators.

use std::ops::{Add, Div, Mul, Sub};

use super::Isa;

#[derive(Clone, Copy)]
pub struct Vector<S: Isa> {
    isa: S,
    raw: S::f32s,
}

macro_rules! operators {
    ($($trait:ident $method:ident $raw:ident),+) => {$(
        impl<S: Isa> $trait for Vector<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.with(self.isa.$raw(self.raw, other.raw))
            }
        }

        impl<S: Isa> $trait<f32> for Vector<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f32) -> Self {
                self.$method(self.filled(other))
            }
        }
    )+};
}
operators!(Add add add_f32s, Sub sub sub_f32s, Mul mul mul_f32s, Div div div_f32s);

impl<S: Isa> Vector<S> {
    pub const LANES: usize = S::F32_LANES;

    #[inline(always)]
    pub fn splat(isa: S, value: f32) -> Self {
        Self { isa, raw: isa.splat_f32s(value) }
    }

    #[inline(always)]
    fn with(self, raw: S::f32s) -> Self {
        Self { isa: self.isa, raw }
    }

    /// Another vector of this kind, with `value` in every lane.
    #[inline(always)]
    pub fn filled(self, value: f32) -> Self {
        Self::splat(self.isa, value)
    }

    /// # Safety
    /// `LANES` floats can be read. Here and below, nothing need be aligned.
    #[inline(always)]
    pub unsafe fn load(isa: S, source: *const f32) -> Self {
        // SAFETY: promised by the caller.
        Self { isa, raw: unsafe { source.cast::<S::f32s>().read_unaligned() } }
    }

    /// # Safety
    /// `LANES` floats can be written.
    #[inline(always)]
    pub unsafe fn store(self, target: *mut f32) {
        // SAFETY: promised by the caller.
        unsafe { target.cast::<S::f32s>().write_unaligned(self.raw) }
    }

    /// The first `count` lanes, at most `LANES`, and zeros.
    ///
    /// # Safety
    /// `count` floats can be read.
    #[inline(always)]
    pub unsafe fn load_first(isa: S, source: *const f32, count: usize) -> Self {
        let mut vector = Self::splat(isa, 0.0);
        // SAFETY: each branch reads `count` floats.
        unsafe {
            match isa.first_lanes(count) {
                _ if count == Self::LANES => return Self::load(isa, source),
                Some(mask) => vector.raw = isa.mask_load_ptr_f32s(mask.into(), source),
                None => copy_lanes::<S>(source, (&raw mut vector.raw).cast(), count),
            }
        }
        vector
    }

    /// # Safety
    /// `count` floats, at most `LANES`, can be written.
    #[inline(always)]
    pub unsafe fn store_first(self, target: *mut f32, count: usize) {
        // SAFETY: each branch writes `count` floats.
        unsafe {
            match self.isa.first_lanes(count) {
                _ if count == Self::LANES => self.store(target),
                Some(mask) => self.isa.mask_store_ptr_f32s(mask.into(), target, self.raw),
                None => copy_lanes::<S>((&raw const self.raw).cast(), target, count),
            }
        }
    }

    /// The first `count` lanes of this vector, and the others of `rest`.
    #[inline(always)]
    pub fn first_or(self, count: usize, rest: Self) -> Self {
        const INDICES: [f32; 16] = [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];
        // SAFETY: no vector is wider than the array.
        unsafe { Self::load(self.isa, INDICES.as_ptr()) }.if_less(self.filled(count as f32), self, rest)
    }

    /// `self * factor + addend`.
    #[inline(always)]
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        if S::FUSED_MULTIPLY_ADD {
            self.with(self.isa.mul_add_e_f32s(self.raw, factor.raw, addend.raw))
        } else {
            self * factor + addend
        }
    }

    #[inline(always)]
    pub fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self {
        self.with(self.isa.select_f32s(self.isa.less_than_f32s(self.raw, other.raw), then.raw, otherwise.raw))
    }

    #[inline(always)]
    pub fn if_equal(self, other: Self, then: Self, otherwise: Self) -> Self {
        self.with(self.isa.select_f32s(self.isa.equal_f32s(self.raw, other.raw), then.raw, otherwise.raw))
    }

    /// Keeps this vector's NaNs and ignores `bound`'s, as does `at_most`.
    #[inline(always)]
    pub fn at_least(self, bound: Self) -> Self {
        self.if_less(bound, bound, self)
    }

    #[inline(always)]
    pub fn at_most(self, bound: Self) -> Self {
        bound.if_less(self, bound, self)
    }

    /// NaN if either is, as for `min`.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        other.if_equal(other, self.at_least(other), other)
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        other.if_equal(other, self.at_most(other), other)
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        self.with(self.isa.abs_f32s(self.raw))
    }

    #[inline(always)]
    pub fn negate(self) -> Self {
        self.with(self.isa.neg_f32s(self.raw))
    }

    /// The bits of each lane moved up, so that its lowest nine are the sign and the exponent.
    #[inline(always)]
    pub fn low_bits_as_exponent(self) -> Self {
        let shifted = self.isa.wrapping_dyn_shl_u32s(self.isa.transmute_u32s_f32s(self.raw), self.isa.splat_u32s(23));
        self.with(self.isa.transmute_f32s_u32s(shifted))
    }

    /// The lanes added in a fixed order.
    #[inline(always)]
    pub fn sum(self) -> f32 {
        self.isa.reduce_sum_f32s(self.raw)
    }

    /// Unspecified if a lane is NaN.
    #[inline(always)]
    pub fn largest(self) -> f32 {
        self.isa.reduce_max_f32s(self.raw)
    }

    #[inline(always)]
    pub fn lanes(&self) -> &[f32] {
        bytemuck::cast_slice(std::slice::from_ref(&self.raw))
    }
}

/// A bounded loop, where `memcpy` would be a call that spills every vector register.
#[inline(always)]
unsafe fn copy_lanes<S: Isa>(source: *const f32, target: *mut f32, count: usize) {
    for lane in 0..S::F32_LANES {
        if lane < count {
            // SAFETY: the callers have `count` floats on both sides.
            unsafe { target.add(lane).write_unaligned(source.add(lane).read_unaligned()) };
        }
    }
}

/// Asks for a cache line that will be read soon. The address need not be valid.
#[inline(always)]
pub fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: as above.
    unsafe {
        std::arch::asm!("prfm pldl2keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}
