//! What kernels ask of a few reals computed together, so that one body serves f32 and f64, vectors and strides.

use std::ops::{Add, Mul, Neg, Sub};

use super::{Doubles, Isa, Vector};
use crate::tensor::Element;

pub trait Real:
    Element + PartialOrd + Into<f64> + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Neg<Output = Self>
{
    /// As many as a vector register holds.
    type Wide<S: Isa>: WidePack<Real = Self, Isa = S>;

    fn from_f64(value: f64) -> Self;
    fn abs(self) -> Self;
    fn fused_mul_add(self, factor: Self, addend: Self) -> Self;
}

macro_rules! reals {
    ($($real:ident $wide:ident),+) => {$(
        impl Real for $real {
            type Wide<S: Isa> = $wide<S>;

            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn abs(self) -> Self {
                self.abs()
            }

            #[inline(always)]
            fn fused_mul_add(self, factor: Self, addend: Self) -> Self {
                self.mul_add(factor, addend)
            }
        }
    )+};
}
reals!(f32 Vector, f64 Doubles);

/// Complex numbers lie in pairs of lanes, the real part first. No address need be aligned.
pub trait Pack: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {
    type Real: Real;
    type Isa: Isa;
    const LANES: usize;

    fn splat(isa: Self::Isa, value: Self::Real) -> Self;

    /// `even` and `odd` in turn.
    fn pairs(isa: Self::Isa, even: Self::Real, odd: Self::Real) -> Self;

    /// Another of this kind, with `value` in every lane.
    fn filled(self, value: Self::Real) -> Self;

    /// # Safety
    /// `LANES` reals can be read.
    unsafe fn load(isa: Self::Isa, source: *const Self::Real) -> Self;

    /// # Safety
    /// `LANES` reals can be written.
    unsafe fn store(self, target: *mut Self::Real);

    /// The first `count` lanes, at most `LANES`, and zeros.
    ///
    /// # Safety
    /// `count` reals can be read.
    unsafe fn load_masked(isa: Self::Isa, source: *const Self::Real, count: usize) -> Self;

    /// # Safety
    /// `count` reals, at most `LANES`, can be written.
    unsafe fn store_masked(self, target: *mut Self::Real, count: usize);

    /// As `load_masked`, where `count` is usually all of them.
    #[inline(always)]
    unsafe fn load_first(isa: Self::Isa, source: *const Self::Real, count: usize) -> Self {
        // SAFETY: passed on.
        unsafe { if count == Self::LANES { Self::load(isa, source) } else { Self::load_masked(isa, source, count) } }
    }

    #[inline(always)]
    unsafe fn store_first(self, target: *mut Self::Real, count: usize) {
        // SAFETY: passed on.
        unsafe { if count == Self::LANES { self.store(target) } else { self.store_masked(target, count) } }
    }

    /// The first `count` lanes of this one, and the others of `rest`.
    fn first_or(self, count: usize, rest: Self) -> Self;

    /// `self * factor + addend`.
    fn mul_add(self, factor: Self, addend: Self) -> Self;

    fn abs(self) -> Self;

    fn swap_pairs(self) -> Self;

    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self;

    /// Keeps this one's NaNs and ignores `bound`'s, as does `at_most`.
    #[inline(always)]
    fn at_least(self, bound: Self) -> Self {
        self.if_less(bound, bound, self)
    }

    #[inline(always)]
    fn at_most(self, bound: Self) -> Self {
        bound.if_less(self, bound, self)
    }

    /// The first lane that is not less than `other`'s, or is NaN; `LANES` if there is none.
    fn first_not_less(self, other: Self) -> usize;

    /// The lanes added in a fixed order.
    fn sum(self) -> Self::Real;

    /// The sums of the even and of the odd lanes.
    fn sum_pairs(self) -> [Self::Real; 2];

    /// Unspecified if a lane is NaN.
    fn largest(self) -> Self::Real;
}

/// What only a whole register can do. Masks and indices count 32-bit words, whatever the real.
pub trait WidePack: Pack {
    /// The words whose bits are set, and zeros. It needs `Isa::HAS_SPARSE_MASKS`, as do the next two.
    ///
    /// # Safety
    /// Those words can be read.
    unsafe fn load_sparse(isa: Self::Isa, source: *const Self::Real, words: u32) -> Self;

    /// # Safety
    /// Those words can be written.
    unsafe fn store_sparse(self, target: *mut Self::Real, words: u32);

    /// Those words of this one, and the others of `rest`.
    fn sparse_or(self, words: u32, rest: Self) -> Self;

    /// As `Isa::permute`.
    fn permute(self, words: <Self::Isa as pulp::Simd>::u32s) -> Self;

    /// Adds the halves of each, and takes elements of `parts` reals from the two results in turn.
    fn add_halves(self, other: Self, parts: usize) -> Self;
}

/// One real, or with two lanes one complex number.
#[derive(Clone, Copy)]
pub struct Single<S, T, const PARTS: usize>(S, [T; PARTS]);

impl<S: Isa, T: Real, const PARTS: usize> Single<S, T, PARTS> {
    #[inline(always)]
    fn each(mut self, value: impl Fn(usize) -> T) -> Self {
        for part in 0..PARTS {
            self.1[part] = value(part);
        }
        self
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident),+) => {$(
        impl<S: Isa, T: Real, const PARTS: usize> $trait for Single<S, T, PARTS> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.each(|part| self.1[part].$method(other.1[part]))
            }
        }
    )+};
}
operators!(Add add, Sub sub, Mul mul);

impl<S: Isa, T: Real, const PARTS: usize> Pack for Single<S, T, PARTS> {
    type Real = T;
    type Isa = S;
    const LANES: usize = PARTS;

    #[inline(always)]
    fn splat(isa: S, value: T) -> Self {
        Self(isa, [value; PARTS])
    }

    #[inline(always)]
    fn pairs(isa: S, even: T, odd: T) -> Self {
        Self::splat(isa, even).each(|part| [even, odd][part])
    }

    #[inline(always)]
    fn filled(self, value: T) -> Self {
        Self::splat(self.0, value)
    }

    #[inline(always)]
    unsafe fn load_masked(isa: S, source: *const T, _: usize) -> Self {
        // SAFETY: an element is never partial.
        unsafe { Self::load(isa, source) }
    }

    #[inline(always)]
    unsafe fn store_masked(self, target: *mut T, _: usize) {
        // SAFETY: as above.
        unsafe { self.store(target) }
    }

    #[inline(always)]
    unsafe fn load(isa: S, source: *const T) -> Self {
        #[repr(C, packed)]
        struct Unaligned<T>(T);
        // SAFETY: promised by the caller.
        unsafe {
            match PARTS {
                // Volatile, or the compiler turns a strided loop into gather instructions, which are slower.
                1 => Self::splat(isa, source.cast::<Unaligned<T>>().read_volatile().0),
                _ => Self(isa, source.cast::<[T; PARTS]>().read_unaligned()),
            }
        }
    }

    #[inline(always)]
    unsafe fn store(self, target: *mut T) {
        // SAFETY: as above.
        unsafe { target.cast::<[T; PARTS]>().write_unaligned(self.1) }
    }

    #[inline(always)]
    fn first_or(self, _: usize, _: Self) -> Self {
        self
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        if S::FUSED_MULTIPLY_ADD {
            self.each(
                #[inline(always)]
                |part| self.1[part].fused_mul_add(factor.1[part], addend.1[part]),
            )
        } else {
            self * factor + addend
        }
    }

    #[inline(always)]
    fn abs(self) -> Self {
        self.each(|part| self.1[part].abs())
    }

    #[inline(always)]
    fn swap_pairs(self) -> Self {
        self.each(|part| self.1[PARTS - 1 - part])
    }

    #[inline(always)]
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self {
        self.each(|part| if self.1[part] < other.1[part] { then.1[part] } else { otherwise.1[part] })
    }

    #[inline(always)]
    fn first_not_less(self, other: Self) -> usize {
        (0..PARTS).take_while(|&part| self.1[part] < other.1[part]).count()
    }

    #[inline(always)]
    fn sum(self) -> T {
        self.1[1..].iter().fold(self.1[0], |sum, &part| sum + part)
    }

    #[inline(always)]
    fn sum_pairs(self) -> [T; 2] {
        [self.1[0], self.1[PARTS - 1]]
    }

    #[inline(always)]
    fn largest(self) -> T {
        self.at_least(self.swap_pairs()).1[0]
    }
}
