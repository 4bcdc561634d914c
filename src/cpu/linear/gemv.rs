//! A matrix times a vector, reading the matrix once in the order that it lies in memory.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::fold::Products;
use super::line::Line;
use super::tile::Matrices;
use super::update::{Coefficient, combine, copy};
use crate::cpu::simd::{Isa, Pack, Real};
use crate::cpu::step::pieces;

/// How much of the output is summed at a time, and of a strided vector is gathered at a time.
const BLOCK_BYTES: usize = 8 << 10;
/// Rows or columns read side by side.
const STREAMS: usize = 8;
/// Columns summed before their total joins the others', so that a long sum's rounding error stays small.
const GROUP: usize = 2048;

/// `out = alpha a x + beta c`, where `a` has unit stride one way.
pub struct Gemv<T> {
    pub m: usize,
    pub k: usize,
    pub a: Matrices<T>,
    /// Whether each output is the dot product of adjacent elements, and not a sum of scaled columns.
    pub has_adjacent_rows: bool,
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
    unsafe fn run_rows<P: Pack<Real = T>, const COMPLEX: bool>(&self, isa: P::Isa) {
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
        let mut column = columns.start;
        // SAFETY: passed on.
        unsafe {
            macro_rules! take {
                ($count:expr) => {
                    while columns.end - column >= $count {
                        self.add_some_columns::<P, COMPLEX, { $count }>(
                            isa,
                            rows,
                            column,
                            column == columns.start,
                            sums,
                        );
                        column += $count;
                    }
                };
            }
            if !COMPLEX {
                take!(STREAMS);
            }
            take!(STREAMS / 2);
            take!(1);
        }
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
        let a = Line { start: self.a.at(0, rows.start), step: self.a.column }.skip(column);
        let x = self.x.skip(column);
        let (mut straight, mut crossed) = ([zero; COUNT], [zero; COUNT]);
        let sign = T::from_f64(if self.conjugates[0] == self.conjugates[1] { 1.0 } else { -1.0 });
        // SAFETY: the columns and rows belong to the arrays, and the sums have room for whole vectors.
        unsafe {
            for index in 0..COUNT {
                let element = x.start.offset(index as isize * x.step);
                straight[index] = P::splat(isa, element.read_unaligned());
                if COMPLEX {
                    crossed[index] = P::splat(isa, element.add(1).read_unaligned()) * P::pairs(isa, sign, -sign);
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
    unsafe fn dot_rows<P: Pack<Real = T>, const COMPLEX: bool>(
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
                let mut row = 0;
                macro_rules! take {
                    ($count:expr) => {
                        while rows.len() - row >= $count {
                            let a = Line {
                                start: self.a.at(0, rows.start + row).add(columns.start * parts),
                                step: self.a.row,
                            };
                            let totals =
                                self.dot_some_rows::<P, COMPLEX, { $count }>(isa, a, x.start, columns.len() * parts);
                            for (index, total) in totals.iter().enumerate() {
                                for (part, &value) in total.iter().enumerate().take(parts) {
                                    let sum = sums.add((row + index) * parts + part);
                                    sum.write(if columns.start == 0 { value } else { sum.read() + value });
                                }
                            }
                            row += $count;
                        }
                    };
                }
                if !COMPLEX {
                    take!(STREAMS);
                }
                take!(STREAMS / 2);
                take!(1);
            }
        }
    }

    /// `a` steps from row to row.
    #[inline(always)]
    unsafe fn dot_some_rows<P: Pack<Real = T>, const COMPLEX: bool, const COUNT: usize>(
        &self,
        isa: P::Isa,
        a: Line<T>,
        x: *const T,
        len: usize,
    ) -> [[T; 2]; COUNT] {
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
        let mut totals = [[T::from_f64(0.0); 2]; COUNT];
        for (total, sum) in totals.iter_mut().zip(sums) {
            *total = sum.total::<COMPLEX>(isa, self.conjugates);
        }
        totals
    }
}
