//! One pass over a few columns of a shaped matrix, which adds them to a vector, takes their dot products, or both.
//!
//! The vectors are copies on a grid of whole packs, so that every load of them finds an earlier store whole. Only the
//! matrix is masked, and a lane that a column lacks takes no part in the arithmetic.

use std::ops::Range;

use crate::cpu::linear::fold::Products;
use crate::cpu::linear::gemv::add_lanes;
use crate::cpu::simd::{Isa, Pack, Real, WidePack};
use crate::kernel::complex::host_pointer;
use crate::kernel::linear::{Pattern, Placement, Shaped};

/// The columns that are read side by side.
pub const GROUP: usize = 4;

/// One member of a shaped matrix, as it is stored.
#[derive(Clone, Copy)]
pub struct Columns<T> {
    start: *mut T,
    placement: Placement,
    pub pattern: Pattern,
}

impl<T: Real> Columns<T> {
    #[inline(always)]
    pub fn new(shaped: &Shaped, member: usize) -> Self {
        let (start, pattern) = (host_pointer(shaped.array.starts.of(member)), shaped.pattern);
        Self { start, placement: pattern.placement(shaped.array.strides[1]), pattern }
    }

    /// Where row 0 of a column would be. From there to its last stored row, all is inside the array.
    #[inline(always)]
    pub fn column(&self, column: usize, parts: usize) -> *mut T {
        self.start.wrapping_offset(self.placement.of(0, column) * parts as isize)
    }
}

/// Some lanes of a pack.
#[derive(Clone, Copy)]
struct Lanes {
    start: usize,
    end: usize,
}

impl Lanes {
    /// Those of the pack at `at` that lie in `span`.
    #[inline(always)]
    fn within<P: Pack>(span: [usize; 2], at: usize) -> Self {
        Self { start: span[0].saturating_sub(at).min(P::LANES), end: span[1].saturating_sub(at).min(P::LANES) }
    }

    #[inline(always)]
    fn words<P: Pack>(self) -> u32 {
        let words = size_of::<P::Real>() / 4;
        (1 << (self.end * words)) - (1 << (self.start * words))
    }

    /// The lanes before these may be read too.
    #[inline(always)]
    unsafe fn load<P: WidePack>(self, isa: P::Isa, source: *const P::Real) -> P {
        // SAFETY: promised by the caller.
        unsafe {
            match const { P::Isa::HAS_SPARSE_MASKS } {
                true => P::load_sparse(isa, source, self.words::<P>()),
                false => P::load_first(isa, source, if self.start < self.end { self.end } else { 0 }),
            }
        }
    }

    #[inline(always)]
    fn or<P: WidePack>(self, inside: P, rest: P) -> P {
        match const { P::Isa::HAS_SPARSE_MASKS } {
            true => inside.sparse_or(self.words::<P>(), rest),
            false => rest.first_or(self.start, inside.first_or(self.end, rest)),
        }
    }
}

/// The parts of `GROUP` columns, each with what it is multiplied by.
pub struct Group<P: Pack> {
    starts: [*const P::Real; GROUP],
    /// In reals.
    spans: [[usize; 2]; GROUP],
    /// For a pack itself, and for the pack with its parts swapped.
    factors: [[P; 2]; GROUP],
}

impl<P: WidePack> Group<P> {
    /// One of empty columns, which lie at `row` of a real one: a masked load from unmapped memory is very slow.
    #[inline(always)]
    pub fn new(isa: P::Isa, start: *const P::Real, row: usize, parts: usize) -> Self {
        let factors = [[P::splat(isa, P::Real::from_f64(0.0)); 2]; GROUP];
        Self { starts: [start; GROUP], spans: [[row * parts; 2]; GROUP], factors }
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, start: *const P::Real, rows: Range<usize>, parts: usize) {
        (self.starts[index], self.spans[index]) = (start, [rows.start.min(rows.end) * parts, rows.end * parts]);
    }

    /// The column is conjugated first, if it `conjugates`.
    #[inline(always)]
    pub fn scale<const COMPLEX: bool>(&mut self, isa: P::Isa, index: usize, [re, im]: [P::Real; 2], conjugates: bool) {
        self.factors[index][0] = P::splat(isa, re);
        if COMPLEX {
            let (one, sign) = (P::Real::from_f64(1.0), P::Real::from_f64(if conjugates { -1.0 } else { 1.0 }));
            self.factors[index] =
                [self.factors[index][0] * P::pairs(isa, one, sign), P::splat(isa, im) * P::pairs(isa, one, -sign)];
        }
    }

    /// With `ADDS`, the scaled columns are added to `y`. With `DOTS`, it gives their products with `x`.
    ///
    /// # Safety
    /// The columns hold their spans, and the vectors that are used hold every pack that those touch.
    #[inline(always)]
    pub unsafe fn pass<const COMPLEX: bool, const ADDS: bool, const DOTS: bool>(
        &self,
        isa: P::Isa,
        x: *const P::Real,
        y: *mut P::Real,
    ) -> [Products<P>; GROUP] {
        let zero = P::splat(isa, P::Real::from_f64(0.0));
        let mut dots = [Products(zero, zero); GROUP];
        let (mut any, mut all) = (self.spans[0], self.spans[0]);
        for [start, end] in self.spans {
            (any, all) = ([any[0].min(start), any[1].max(end)], [all[0].max(start), all[1].min(end)]);
        }
        let mut at = any[0] / P::LANES * P::LANES;
        macro_rules! step {
            ($is_edge:literal) => {
                // SAFETY: promised by the caller.
                unsafe {
                    let values = if DOTS { P::load(isa, x.wrapping_add(at)) } else { zero };
                    let mut sums = [zero; 2];
                    for index in 0..GROUP {
                        let (lanes, source) =
                            (Lanes::within::<P>(self.spans[index], at), self.starts[index].wrapping_add(at));
                        let column: P = if $is_edge { lanes.load(isa, source) } else { P::load(isa, source) };
                        for part in 0..1 + usize::from(COMPLEX) {
                            let sum = column.mul_add(self.factors[index][part], sums[part]);
                            sums[part] = if $is_edge { lanes.or(sum, sums[part]) } else { sum };
                        }
                        let (old, new) = (dots[index], dots[index].add::<COMPLEX>(column, values));
                        dots[index] =
                            if $is_edge { Products(lanes.or(new.0, old.0), lanes.or(new.1, old.1)) } else { new };
                    }
                    if ADDS {
                        let sum = if COMPLEX { sums[0] + sums[1].swap_pairs() } else { sums[0] };
                        (P::load(isa, y.wrapping_add(at)) + sum).store(y.wrapping_add(at));
                    }
                    at += P::LANES;
                }
            };
        }
        loop {
            for _ in 0..if at >= all[0] { all[1].saturating_sub(at) / P::LANES } else { 0 } {
                step!(false);
            }
            if at >= any[1] {
                return dots;
            }
            step!(true);
        }
    }
}

/// Stores the `GROUP` elements that `pass` found.
///
/// # Safety
/// `target` has room for them.
#[inline(always)]
pub unsafe fn store_dots<P: WidePack, const COMPLEX: bool>(
    isa: P::Isa,
    dots: [Products<P>; GROUP],
    conjugates: bool,
    target: *mut P::Real,
) {
    let mut terms = [dots[0].0; GROUP];
    for (terms, dot) in terms.iter_mut().zip(dots) {
        *terms = dot.terms::<COMPLEX>(isa, [conjugates, false]);
    }
    // SAFETY: passed on.
    unsafe { add_lanes(terms, 1 + usize::from(COMPLEX), target, true) }
}
