//! Vectors of f32 and of f64, as wide as the instruction set's.

use std::ops::{Add, Div, Mul, Sub};

use bytemuck::{NoUninit, Pod, cast};

use super::{Isa, Pack, WidePack};

macro_rules! operators {
    ($vector:ident $real:ident: $($trait:ident $method:ident $raw:ident),+) => {$(
        impl<S: Isa> $trait for $vector<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.with(self.isa.$raw(self.raw, other.raw))
            }
        }

        impl<S: Isa> $trait<$real> for $vector<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: $real) -> Self {
                self.$method(self.filled(other))
            }
        }
    )+};
}
operators!(Vector f32: Add add add_f32s, Sub sub sub_f32s, Mul mul mul_f32s, Div div div_f32s);
operators!(Doubles f64: Add add add_f64s, Sub sub sub_f64s, Mul mul mul_f64s);

macro_rules! vector {
    ($vector:ident $real:ident $raw:ident: $splat:ident $swap_pairs:ident $mul_add:ident $abs:ident
     $less:ident $select:ident $sum:ident $sum_pairs:ident $largest:ident $max:ident $min:ident) => {
        #[derive(Clone, Copy)]
        pub struct $vector<S: Isa> {
            pub(super) isa: S,
            raw: S::$raw,
        }

        impl<S: Isa> $vector<S> {
            #[inline(always)]
            fn with(self, raw: S::$raw) -> Self {
                Self { isa: self.isa, raw }
            }
        }

        impl<S: Isa> Pack for $vector<S> {
            type Real = $real;
            type Isa = S;
            const LANES: usize = size_of::<S::$raw>() / size_of::<$real>();

            #[inline(always)]
            fn splat(isa: S, value: $real) -> Self {
                Self { isa, raw: isa.$splat(value) }
            }

            #[inline(always)]
            fn pairs(isa: S, even: $real, odd: $real) -> Self {
                const PARITY: [$real; 16] = [0., 1., 0., 1., 0., 1., 0., 1., 0., 1., 0., 1., 0., 1., 0., 1.];
                // SAFETY: no vector is wider than the array.
                let parity = unsafe { Self::load(isa, PARITY.as_ptr()) };
                parity.if_less(parity.filled(0.5), parity.filled(even), parity.filled(odd))
            }

            #[inline(always)]
            fn filled(self, value: $real) -> Self {
                Self::splat(self.isa, value)
            }

            #[inline(always)]
            unsafe fn load(isa: S, source: *const $real) -> Self {
                // SAFETY: promised by the caller.
                Self { isa, raw: unsafe { source.cast::<S::$raw>().read_unaligned() } }
            }

            #[inline(always)]
            unsafe fn store(self, target: *mut $real) {
                // SAFETY: promised by the caller.
                unsafe { target.cast::<S::$raw>().write_unaligned(self.raw) }
            }

            #[inline(always)]
            unsafe fn load_masked(isa: S, source: *const $real, count: usize) -> Self {
                // SAFETY: passed on.
                Self { isa, raw: unsafe { load_words(isa, source.cast(), count * (size_of::<$real>() / 4)) } }
            }

            #[inline(always)]
            unsafe fn store_masked(self, target: *mut $real, count: usize) {
                // SAFETY: passed on.
                unsafe { store_words(self.isa, self.raw, target.cast(), count * (size_of::<$real>() / 4)) }
            }

            #[inline(always)]
            fn first_or(self, count: usize, rest: Self) -> Self {
                const INDICES: [$real; 16] = [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];
                if count == Self::LANES {
                    return self;
                }
                // SAFETY: no vector is wider than the array.
                unsafe { Self::load(self.isa, INDICES.as_ptr()) }.if_less(
                    self.filled(count as i32 as $real),
                    self,
                    rest,
                )
            }

            #[inline(always)]
            fn mul_add(self, factor: Self, addend: Self) -> Self {
                if S::FUSED_MULTIPLY_ADD {
                    self.with(self.isa.$mul_add(self.raw, factor.raw, addend.raw))
                } else {
                    self * factor + addend
                }
            }

            #[inline(always)]
            fn abs(self) -> Self {
                self.with(self.isa.$abs(self.raw))
            }

            #[inline(always)]
            fn swap_pairs(self) -> Self {
                self.with(cast(self.isa.$swap_pairs(cast(self.raw))))
            }

            #[inline(always)]
            fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self {
                self.with(self.isa.$select(self.isa.$less(self.raw, other.raw), then.raw, otherwise.raw))
            }

            #[inline(always)]
            fn at_least(self, bound: Self) -> Self {
                match S::UNORDERED_GIVES_SECOND {
                    true => self.with(self.isa.$max(bound.raw, self.raw)),
                    false => self.if_less(bound, bound, self),
                }
            }

            #[inline(always)]
            fn at_most(self, bound: Self) -> Self {
                match S::UNORDERED_GIVES_SECOND {
                    true => self.with(self.isa.$min(bound.raw, self.raw)),
                    false => bound.if_less(self, bound, self),
                }
            }

            #[inline(always)]
            fn first_not_less(self, other: Self) -> usize {
                leading_true(self.isa.$less(self.raw, other.raw), Self::LANES)
            }

            #[inline(always)]
            fn sum(self) -> $real {
                self.isa.$sum(self.raw)
            }

            #[inline(always)]
            fn sum_pairs(self) -> [$real; 2] {
                let sum = self.isa.$sum_pairs(cast(self.raw));
                [sum.re, sum.im]
            }

            #[inline(always)]
            fn largest(self) -> $real {
                self.isa.$largest(self.raw)
            }
        }

        impl<S: Isa> WidePack for $vector<S> {
            #[inline(always)]
            unsafe fn load_sparse(isa: S, source: *const $real, words: u32) -> Self {
                let mask = isa.for_load(isa.sparse_mask(words)).into();
                // SAFETY: promised by the caller.
                Self { isa, raw: cast(unsafe { isa.mask_load_ptr_f32s(mask, source.cast()) }) }
            }

            #[inline(always)]
            unsafe fn store_sparse(self, target: *mut $real, words: u32) {
                let mask = self.isa.sparse_mask(words).into();
                // SAFETY: promised by the caller.
                unsafe { self.isa.mask_store_ptr_f32s(mask, target.cast(), cast(self.raw)) }
            }

            #[inline(always)]
            fn sparse_or(self, words: u32, rest: Self) -> Self {
                self.with(cast(self.isa.select_f32s(self.isa.sparse_mask(words), cast(self.raw), cast(rest.raw))))
            }

            #[inline(always)]
            fn permute(self, words: S::u32s) -> Self {
                self.with(cast(self.isa.permute(cast(self.raw), words)))
            }

            #[inline(always)]
            fn add_halves(self, other: Self, parts: usize) -> Self {
                let (a, b) = (cast(self.raw), cast(other.raw));
                let [low, high] = match parts * size_of::<$real>() {
                    4 => self.isa.zip::<1>(a, b),
                    8 => self.isa.zip::<2>(a, b),
                    _ => self.isa.zip::<4>(a, b),
                };
                self.with(cast(low)) + self.with(cast(high))
            }
        }
    };
}
vector!(Vector f32 f32s: splat_f32s swap_re_im_c32s mul_add_e_f32s abs_f32s
    less_than_f32s select_f32s reduce_sum_f32s reduce_sum_c32s reduce_max_f32s max_f32s min_f32s);
vector!(Doubles f64 f64s: splat_f64s swap_re_im_c64s mul_add_e_f64s abs_f64s
    less_than_f64s select_f64s reduce_sum_f64s reduce_sum_c64s reduce_max_f64s max_f64s min_f64s);

/// What only the networks' kernels need.
impl<S: Isa> Vector<S> {
    #[inline(always)]
    pub fn if_equal(self, other: Self, then: Self, otherwise: Self) -> Self {
        self.with(self.isa.select_f32s(self.isa.equal_f32s(self.raw, other.raw), then.raw, otherwise.raw))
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
    pub fn negate(self) -> Self {
        self.with(self.isa.neg_f32s(self.raw))
    }

    /// The bits of each lane moved up, so that its lowest nine are the sign and the exponent.
    #[inline(always)]
    pub fn low_bits_as_exponent(self) -> Self {
        self.with(cast(self.isa.wrapping_dyn_shl_u32s(cast(self.raw), self.isa.splat_u32s(23))))
    }

    /// Takes units of `WORDS` lanes from this vector and `other` in turn: first their lower halves, then their upper.
    #[inline(always)]
    pub fn zip<const WORDS: usize>(self, other: Self) -> [Self; 2] {
        let [low, high] = self.isa.zip::<WORDS>(self.raw, other.raw);
        [self.with(low), self.with(high)]
    }

    #[inline(always)]
    pub fn lanes(&self) -> &[f32] {
        bytemuck::cast_slice(std::slice::from_ref(&self.raw))
    }
}

/// A mask has a bit or a whole lane for each lane. pulp's `first_true` counts bits from the wrong end.
#[inline(always)]
fn leading_true<M: NoUninit>(mask: M, lanes: usize) -> usize {
    let bytes = bytemuck::bytes_of(&mask);
    let bits = match bytes.len() {
        1 => bytes[0].into(),
        2 => bytemuck::pod_read_unaligned::<u16>(bytes).into(),
        len => (0..lanes).fold(0, |bits, lane| bits | u32::from(bytes[(lane + 1) * len / lanes - 1] >> 7) << lane),
    };
    bits.trailing_ones() as usize
}

/// A vector whose first `count` 32-bit words are read from `source`, and whose others are zero.
#[inline(always)]
unsafe fn load_words<S: Isa, V: Pod>(isa: S, source: *const f32, count: usize) -> V {
    // SAFETY: each branch reads `count` words.
    unsafe {
        match isa.first_lanes(count) {
            Some(mask) => cast(isa.mask_load_ptr_f32s(isa.for_load(mask).into(), source)),
            None => {
                let mut vector = V::zeroed();
                copy_words::<S>(source, (&raw mut vector).cast(), count);
                vector
            }
        }
    }
}

#[inline(always)]
unsafe fn store_words<S: Isa, V: Pod>(isa: S, vector: V, target: *mut f32, count: usize) {
    // SAFETY: each branch writes `count` words.
    unsafe {
        match isa.first_lanes(count) {
            Some(mask) => isa.mask_store_ptr_f32s(mask.into(), target, cast(vector)),
            None => copy_words::<S>((&raw const vector).cast(), target, count),
        }
    }
}

/// A bounded loop, where `memcpy` would be a call that spills every vector register.
#[inline(always)]
unsafe fn copy_words<S: Isa>(source: *const f32, target: *mut f32, count: usize) {
    for lane in 0..S::F32_LANES {
        if lane < count {
            // SAFETY: the callers have `count` words on both sides.
            unsafe { target.add(lane).write_unaligned(source.add(lane).read_unaligned()) };
        }
    }
}
