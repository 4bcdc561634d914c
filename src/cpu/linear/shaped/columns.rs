//! One pass over a few columns of a shaped matrix, which adds them to a vector, takes their dot products, or both.
//!
//! The vectors are copies on a grid of whole packs, so that every load of them finds an earlier store whole. Only the
//! matrix is masked, and a lane that a column lacks takes no part in the arithmetic.

use std::ops::Range;

use crate::cpu::linear::fold::Products;
use crate::cpu::linear::gemv::add_lanes;
use crate::cpu::simd::{Isa, Pack, Real, WidePack, outlined};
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

    /// How far below the diagonal the stored elements lie.
    #[inline(always)]
    pub fn band(&self) -> Range<isize> {
        -(self.pattern.above as isize)..self.pattern.below as isize + 1
    }

    /// Where row 0 of a column would be. From there to its last stored row, all is inside the array.
    #[inline(always)]
    pub fn column(&self, column: usize, parts: usize) -> *mut T {
        self.start.wrapping_offset(self.placement.of(0, column) * parts as isize)
    }
}

/// Some adjacent lanes of a pack, with a bit for each word of them.
#[derive(Clone, Copy)]
struct Lanes(u32);

impl Lanes {
    /// The lane after the last.
    #[inline(always)]
    fn end<P: Pack>(self) -> usize {
        (32 - self.0.leading_zeros() as usize) / words::<P>()
    }

    /// The lanes before these may be read too.
    #[inline(always)]
    unsafe fn load<P: WidePack>(self, isa: P::Isa, source: *const P::Real) -> P {
        // SAFETY: promised by the caller.
        unsafe {
            match const { P::Isa::HAS_SPARSE_MASKS } {
                true => P::load_sparse(isa, source, self.0),
                false if const { P::Isa::HAS_SPECIAL_CASES } => P::load_first(isa, source, self.end::<P>()),
                false => outlined(move || P::load_first(isa, source, self.end::<P>())),
            }
        }
    }

    #[inline(always)]
    fn or<P: WidePack>(self, inside: P, rest: P) -> P {
        if const { P::Isa::HAS_SPARSE_MASKS } {
            return inside.sparse_or(self.0, rest);
        }
        if const { P::Isa::HAS_SPECIAL_CASES } {
            self.blend(inside, rest)
        } else {
            outlined(move || self.blend(inside, rest))
        }
    }

    #[inline(always)]
    fn blend<P: WidePack>(self, inside: P, rest: P) -> P {
        let start = (self.0.trailing_zeros() as usize / words::<P>()).min(P::LANES);
        rest.first_or(start, inside.first_or(self.end::<P>(), rest))
    }
}

#[inline(always)]
const fn words<P: Pack>() -> usize {
    size_of::<P::Real>() / 4
}

/// Up to `GROUP` neighbouring columns.
pub struct Run {
    pub first: usize,
    pub count: usize,
    /// From each to the next: 1 or -1.
    pub direction: isize,
}

impl Run {
    /// Those after the last repeat it.
    #[inline(always)]
    pub fn column(&self, index: usize) -> usize {
        self.first.wrapping_add_signed(index.min(self.count - 1) as isize * self.direction)
    }
}

/// The parts of a run of columns, each with what it is multiplied by.
pub struct Group<P: Pack> {
    /// A column that is absent lies at a real one, since a masked load from unmapped memory is very slow.
    pub starts: [*const P::Real; GROUP],
    count: usize,
    /// The first column's part, in reals. Each further one's lies `step` on, and all are cut to `window`.
    span: [isize; 2],
    step: isize,
    window: [isize; 2],
    /// For a pack itself, and for the pack with its parts swapped.
    factors: [[P; 2]; GROUP],
}

impl<P: WidePack> Group<P> {
    /// Of each column, the rows in `window` whose distance below the diagonal is in `band`.
    #[inline(always)]
    pub fn new(
        isa: P::Isa,
        matrix: &Columns<P::Real>,
        run: &Run,
        band: &Range<isize>,
        window: Range<usize>,
        parts: usize,
    ) -> Self {
        let (mut starts, reals, first) = ([std::ptr::null(); GROUP], parts as isize, run.first as isize);
        // By differences, since working out each address would take longer than a short column does.
        let Placement { pitch, bend, .. } = matrix.placement;
        let mut gap = run.direction * (pitch + bend * (first + isize::from(run.direction > 0))) * reals;
        starts[0] = matrix.column(run.first, parts).cast_const();
        for index in 1..GROUP {
            starts[index] = starts[index - 1].wrapping_offset(if index < run.count { gap } else { 0 });
            gap += bend * reals;
        }
        Self {
            starts,
            count: run.count,
            span: [(first + band.start) * reals, (first + band.end) * reals],
            step: run.direction * reals,
            window: [window.start as isize * reals, window.end as isize * reals],
            factors: [[P::splat(isa, P::Real::from_f64(0.0)); 2]; GROUP],
        }
    }

    /// Each column's lanes in the pack at `at`, which meets the window and the columns' hull. They are one pattern of
    /// bits, shifted.
    #[inline(always)]
    fn lanes(&self, at: isize) -> [Lanes; GROUP] {
        // The bits on either side of the pack's, from which the shifts draw.
        const MARGIN: isize = 16;
        let words = words::<P>() as isize;
        let bit = |real: isize| (real - at) * words + MARGIN;
        let bits = |[start, end]: [isize; 2], most: isize| (1u64 << bit(end).min(most)) - (1 << bit(start).max(0));
        let (own, mut lanes) = (bits(self.span, 3 * MARGIN), [Lanes(0); GROUP]);
        let allowed = bits(self.window, MARGIN + P::LANES as isize * words);
        for (index, lanes) in lanes.iter_mut().enumerate() {
            let shifted = own.rotate_left((index as isize * self.step * words) as u32);
            *lanes = Lanes(if index < self.count { ((shifted & allowed) >> MARGIN) as u32 } else { 0 });
        }
        lanes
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
        let drift = (self.count as isize - 1) * self.step;
        let cut = |[start, end]: [isize; 2]| {
            [(self.span[0] + start).max(self.window[0]), (self.span[1] + end).min(self.window[1]).max(0)]
        };
        let (any, all) = (cut([drift.min(0), drift.max(0)]), cut([drift.max(0), drift.min(0)]));
        let (any, all) = ([any[0] as usize, any[1] as usize], [all[0] as usize, all[1] as usize]);
        let mut at = any[0] / P::LANES * P::LANES;
        macro_rules! step {
            ($is_edge:literal) => {
                // SAFETY: promised by the caller.
                unsafe {
                    let values = if DOTS { P::load(isa, x.wrapping_add(at)) } else { zero };
                    let (mut sums, lanes) = ([zero; 2], self.lanes(at as isize));
                    for index in 0..GROUP {
                        let (lanes, source) = (lanes[index], self.starts[index].wrapping_add(at));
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
            for _ in 0..if at >= all[0] && self.count == GROUP { all[1].saturating_sub(at) / P::LANES } else { 0 } {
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
