//! A matrix times a vector, reading the matrix once in the order that it lies in memory.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::fold::Products;
use super::line::Line;
use super::tile::Matrices;
use super::update::{Coefficient, combine, copy};
use crate::cpu::row::fold_chains;
use crate::cpu::simd::{Isa, Pack, Real, WidePack};
use crate::cpu::step::pieces;

/// How much of the output is summed at a time, and of a strided vector is gathered at a time.
const BLOCK_BYTES: usize = 8 << 10;
/// Rows or columns read side by side.
const STREAMS: usize = 8;
/// Columns summed before their total joins the others', so that a long sum's rounding error stays small.
const GROUP: usize = 2048;

/// Covers `0..$len` with runs that start at `$at` and are as long as the constant `$count`, the longest first.
macro_rules! in_streams {
    ($len:expr, $is_complex:expr, |$at:ident, $count:ident| $code:expr) => {
        let mut $at = 0;
        in_streams!($len, $at, $count, $code; !$is_complex => STREAMS, true => STREAMS / 2, true => 1);
    };
    ($len:expr, $at:ident, $count:ident, $code:expr; $($is_used:expr => $value:expr),+) => {$(
        while $is_used && $len - $at >= $value {
            const $count: usize = $value;
            $code;
            $at += $count;
        }
    )+};
}

/// `out = alpha a x + beta c`, where `a` has unit stride one way.
pub struct Gemv<T> {
    pub m: usize,
    pub k: usize,
    pub a: Matrices<T>,
    /// Whether each output is the dot product of adjacent elements, and not a sum of scaled columns.
    pub has_adjacent_rows: bool,
    /// Whether the whole output is a few adjacent vectors, which can be summed in registers.
    pub is_short: bool,
    pub x: Line<T>,
    pub c: Line<T>,
    pub out: Line<T>,
    /// For a conjugated matrix that is summed by columns, it conjugates.
    pub alpha: Coefficient<T>,
    pub beta: Coefficient<T>,
    pub is_complex: bool,
    /// Whether `a` and `x` are conjugated.
    pub conjugates: [bool; 2],
}

#[repr(align(64))]
struct Buffer(MaybeUninit<[u8; BLOCK_BYTES]>);

impl<T: Real> Gemv<T> {
    /// # Safety
    /// The pointers hold what they describe.
    #[inline(always)]
    pub unsafe fn run<S: Isa>(&self, isa: S) {
        // SAFETY: passed on.
        unsafe {
            match self.is_complex {
                false if const { S::HAS_SPECIAL_CASES } && self.is_short && !self.has_adjacent_rows => isa.enter(
                    #[inline(always)]
                    move || self.run_short::<T::Wide<S>, false>(isa),
                ),
                true if const { S::HAS_SPECIAL_CASES } && self.is_short && !self.has_adjacent_rows => isa.enter(
                    #[inline(always)]
                    move || self.run_short::<T::Wide<S>, true>(isa),
                ),
                false => isa.enter(
                    #[inline(always)]
                    move || self.run_rows::<T::Wide<S>, false>(isa),
                ),
                true => isa.enter(
                    #[inline(always)]
                    move || self.run_rows::<T::Wide<S>, true>(isa),
                ),
            }
        }
    }

    #[inline(always)]
    unsafe fn run_short<P: Pack<Real = T>, const COMPLEX: bool>(&self, isa: P::Isa) {
        let zero = P::splat(isa, T::zeroed());
        let (alpha, beta) = (self.alpha.spread::<P, COMPLEX>(isa), self.beta.spread::<P, COMPLEX>(isa));
        for rows in pieces(0..self.m * (1 + usize::from(COMPLEX)), P::LANES) {
            let a = Line { start: self.a.start.wrapping_add(rows.start), step: self.a.column };
            // SAFETY: these rows belong to the arrays.
            unsafe {
                let (by_re, by_im) = fold_chains::<_, 4>(
                    self.k,
                    1,
                    (zero, zero),
                    #[inline(always)]
                    |(by_re, by_im), column, _| {
                        let (values, x) =
                            (P::load_masked(isa, a.skip(column).start, rows.len()), self.x.skip(column).start);
                        let by_im = if COMPLEX {
                            values.mul_add(P::splat(isa, x.add(1).read_unaligned()), by_im)
                        } else {
                            by_im
                        };
                        (values.mul_add(P::splat(isa, x.read_unaligned()), by_re), by_im)
                    },
                    #[inline(always)]
                    |a, b| (a.0 + b.0, a.1 + b.1),
                );
                let sums = if COMPLEX { (by_im * self.signs::<P>(isa)).swap_pairs() + by_re } else { by_re };
                let result = match self.beta.is(0.0) {
                    true => alpha.times::<COMPLEX>(sums),
                    false => alpha.times_plus::<COMPLEX>(
                        sums,
                        beta.times::<COMPLEX>(P::load_first(isa, self.c.start.add(rows.start), rows.len())),
                    ),
                };
                result.store_first(self.out.start.add(rows.start), rows.len());
            }
        }
    }

    /// What a column times an imaginary part of `x` is multiplied by, before its parts are swapped.
    #[inline(always)]
    fn signs<P: Pack<Real = T>>(&self, isa: P::Isa) -> P {
        let sign = T::from_f64(if self.conjugates[0] == self.conjugates[1] { 1.0 } else { -1.0 });
        P::pairs(isa, sign, -sign)
    }

    #[inline(always)]
    unsafe fn run_rows<P: WidePack<Real = T>, const COMPLEX: bool>(&self, isa: P::Isa) {
        let parts = 1 + usize::from(COMPLEX);
        let mut buffers = [Buffer(MaybeUninit::uninit()), Buffer(MaybeUninit::uninit())];
        let (sums, spare) = (buffers[0].0.as_mut_ptr().cast::<T>(), buffers[1].0.as_mut_ptr().cast::<T>());
        for rows in pieces(0..self.m, BLOCK_BYTES / size_of::<T>() / parts) {
            // SAFETY: the buffers hold a block, and the arrays these rows.
            unsafe {
                if self.has_adjacent_rows {
                    self.dot_rows::<P, COMPLEX>(isa, &rows, sums, spare);
                } else {
                    for group in pieces(0..self.k, GROUP) {
                        self.add_columns::<P, COMPLEX>(
                            isa,
                            &rows,
                            group.clone(),
                            if group.start == 0 { sums } else { spare },
                        );
                        for at in (0..rows.len() * parts).step_by(P::LANES).filter(|_| group.start > 0) {
                            (P::load(isa, sums.add(at)) + P::load(isa, spare.add(at))).store(sums.add(at));
                        }
                    }
                }
                let second = (!self.beta.is(0.0)).then_some((self.beta, self.c.skip(rows.start)));
                combine(
                    isa,
                    rows.len(),
                    parts,
                    (self.alpha, Line::adjacent(sums, parts)),
                    second,
                    self.out.skip(rows.start),
                );
            }
        }
    }

    /// For a conjugated matrix it gives the conjugate of the sums.
    #[inline(always)]
    unsafe fn add_columns<P: Pack<Real = T>, const COMPLEX: bool>(
        &self,
        isa: P::Isa,
        rows: &Range<usize>,
        columns: Range<usize>,
        sums: *mut T,
    ) {
        // SAFETY: passed on.
        in_streams!(columns.len(), COMPLEX, |column, COUNT| unsafe {
            self.add_some_columns::<P, COMPLEX, COUNT>(isa, rows, columns.start + column, column == 0, sums)
        });
    }

    #[inline(always)]
    unsafe fn add_some_columns<P: Pack<Real = T>, const COMPLEX: bool, const COUNT: usize>(
        &self,
        isa: P::Isa,
        rows: &Range<usize>,
        column: usize,
        is_first: bool,
        sums: *mut T,
    ) {
        let (zero, parts) = (P::splat(isa, T::from_f64(0.0)), 1 + usize::from(COMPLEX));
        let a = Line { start: self.a.at(rows.start), step: self.a.column }.skip(column);
        let x = self.x.skip(column);
        let (mut straight, mut crossed) = ([zero; COUNT], [zero; COUNT]);
        // SAFETY: the columns and rows belong to the arrays, and the sums have room for whole vectors.
        unsafe {
            for index in 0..COUNT {
                let element = x.start.offset(index as isize * x.step);
                straight[index] = P::splat(isa, element.read_unaligned());
                if COMPLEX {
                    crossed[index] = P::splat(isa, element.add(1).read_unaligned()) * self.signs(isa);
                }
            }
            macro_rules! step {
                ($at:expr, $count:expr) => {{
                    // Two chains, and for complex numbers one swap of parts for all the columns.
                    let mut chains = [if is_first { zero } else { P::load(isa, sums.add($at)) }, zero];
                    for index in 0..COUNT {
                        let values = P::load_first(isa, a.start.offset(index as isize * a.step).add($at), $count);
                        let own = if COMPLEX { 0 } else { index % 2 };
                        chains[own] = values.mul_add(straight[index], chains[own]);
                        if COMPLEX {
                            chains[1] = values.mul_add(crossed[index], chains[1]);
                        }
                    }
                    (chains[0] + if COMPLEX { chains[1].swap_pairs() } else { chains[1] }).store(sums.add($at));
                }};
            }
            let (len, whole) = (rows.len() * parts, rows.len() * parts / P::LANES * P::LANES);
            for at in (0..whole).step_by(P::LANES) {
                step!(at, P::LANES);
            }
            if whole < len {
                step!(whole, len - whole);
            }
        }
    }

    #[inline(always)]
    unsafe fn dot_rows<P: WidePack<Real = T>, const COMPLEX: bool>(
        &self,
        isa: P::Isa,
        rows: &Range<usize>,
        sums: *mut T,
        spare: *mut T,
    ) {
        let parts = 1 + usize::from(COMPLEX);
        let is_adjacent = self.x.step == parts as isize;
        for columns in pieces(0..self.k, if is_adjacent { 8 * GROUP } else { BLOCK_BYTES / size_of::<T>() / parts }) {
            let mut x = self.x.skip(columns.start);
            // SAFETY: the spare buffer holds a block, and the rows and columns belong to the arrays.
            unsafe {
                if !is_adjacent {
                    copy(isa, columns.len(), parts, x, Line::adjacent(spare, parts));
                    x.start = spare;
                }
                in_streams!(rows.len(), COMPLEX, |row, COUNT| {
                    let a = Line { start: self.a.at(rows.start + row).add(columns.start * parts), step: self.a.row };
                    let terms = self.dot_some_rows::<P, COMPLEX, COUNT>(isa, a, x.start, columns.len() * parts);
                    add_lanes(terms, parts, sums.add(row * parts), columns.start == 0);
                });
            }
        }
    }

    /// `a` steps from row to row.
    #[inline(always)]
    unsafe fn dot_some_rows<P: WidePack<Real = T>, const COMPLEX: bool, const COUNT: usize>(
        &self,
        isa: P::Isa,
        a: Line<T>,
        x: *const T,
        len: usize,
    ) -> [P; COUNT] {
        let zero = P::splat(isa, T::from_f64(0.0));
        let mut sums = [Products(zero, zero); COUNT];
        macro_rules! step {
            ($at:expr, $count:expr) => {
                // SAFETY: the rows and `x` have `len` reals.
                unsafe {
                    let values = P::load_first(isa, x.add($at), $count);
                    for (row, sum) in sums.iter_mut().enumerate() {
                        *sum = sum.add::<COMPLEX>(
                            P::load_first(isa, a.start.offset(row as isize * a.step).add($at), $count),
                            values,
                        );
                    }
                }
            };
        }
        let whole = len / P::LANES * P::LANES;
        for at in (0..whole).step_by(P::LANES) {
            step!(at, P::LANES);
        }
        if whole < len {
            step!(whole, len - whole);
        }
        let mut terms = [zero; COUNT];
        for (terms, sum) in terms.iter_mut().zip(sums) {
            *terms = sum.terms::<COMPLEX>(isa, self.conjugates);
        }
        terms
    }
}

/// Adds up each pack's elements of `parts` reals into one element of `sums`. Packs share the shuffles that this takes.
#[inline(always)]
pub unsafe fn add_lanes<P: WidePack, const COUNT: usize>(
    mut packs: [P; COUNT],
    parts: usize,
    sums: *mut P::Real,
    is_first: bool,
) {
    let together = COUNT.min(P::LANES / parts);
    for (group, packs) in packs.chunks_exact_mut(together).enumerate() {
        for level in (0..together.ilog2()).rev() {
            for pack in 0..1 << level {
                packs[pack] = packs[pack].add_halves(packs[pack + (1 << level)], parts);
            }
        }
        let (mut lanes, reals) = ([P::Real::from_f64(0.0); 16], together * parts);
        // SAFETY: no pack is wider than `lanes`, and the caller has an element for each.
        unsafe {
            packs[0].store(lanes.as_mut_ptr());
            for level in (reals.ilog2()..P::LANES.ilog2()).rev() {
                (0..1 << level).for_each(|lane| lanes[lane] = lanes[lane] + lanes[lane + (1 << level)]);
            }
            for (real, &value) in lanes[..reals].iter().enumerate() {
                let sum = sums.add(group * reals + real);
                sum.write(if is_first { value } else { sum.read() + value });
            }
        }
    }
}
