//! A matrix times a vector, reading the matrix once in the order that it lies in memory.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::fold::Products;
use super::line::Line;
use super::update::{Coefficient, combine, copy};
use crate::cpu::simd::{Isa, Pack, Real};
use crate::cpu::step::pieces;
use crate::kernel::linear::{Array, Factor};

/// Reals of the output that are summed at a time, and of a strided vector that are gathered at a time.
const BLOCK: usize = 2048;
/// Rows or columns read side by side.
const STREAMS: usize = 8;
/// Columns summed before their total joins the others', so that a long sum's rounding error stays small.
const GROUP: usize = 2048;

/// `out = alpha a x + beta c`, where `x`, `c` and `out` are columns and `a` has unit stride one way.
#[derive(Clone, Copy)]
pub struct Gemv<'a> {
    pub m: usize,
    pub k: usize,
    pub alpha: Factor,
    pub a: Array<'a>,
    pub x: Array<'a>,
    pub beta: Factor,
    pub c: Array<'a>,
    pub out: Array<'a>,
}

#[repr(align(64))]
struct Buffer<T>(MaybeUninit<[T; BLOCK]>);

impl Gemv<'_> {
    /// Whether each output is the dot product of adjacent elements, and not a sum of scaled columns.
    #[inline(always)]
    pub fn has_adjacent_rows(&self) -> bool {
        self.a.strides[1] == 1 && (self.a.strides[0] != 1 || self.m == 1)
    }

    /// # Safety
    /// As for `Backend::enqueue`.
    #[inline(always)]
    pub unsafe fn run<S: Isa, T: Real>(&self, isa: S, member: usize, rows: Range<usize>) {
        // SAFETY: passed on.
        unsafe {
            match self.a.format.complex {
                false => isa.enter(
                    #[inline(always)]
                    move || self.run_rows::<T::Wide<S>, false>(isa, member, rows),
                ),
                true => isa.enter(
                    #[inline(always)]
                    move || self.run_rows::<T::Wide<S>, true>(isa, member, rows),
                ),
            }
        }
    }

    #[inline(always)]
    unsafe fn run_rows<P: Pack, const COMPLEX: bool>(&self, isa: P::Isa, member: usize, rows: Range<usize>) {
        let parts = 1 + usize::from(COMPLEX);
        let mut buffers = [Buffer::<P::Real>(MaybeUninit::uninit()), Buffer(MaybeUninit::uninit())];
        let [sums, spare] = buffers.each_mut().map(|buffer| buffer.0.as_mut_ptr().cast::<P::Real>());
        for rows in pieces(rows, BLOCK / parts) {
            let line = |array: &Array| Line::down(array, member, rows.start, 0);
            // SAFETY: the buffers hold a block, and the arrays these rows.
            unsafe {
                if self.has_adjacent_rows() {
                    self.dot_rows::<P, COMPLEX>(isa, member, &rows, sums, spare);
                } else {
                    for group in pieces(0..self.k, GROUP) {
                        self.add_columns::<P, COMPLEX>(
                            isa,
                            member,
                            &rows,
                            group.clone(),
                            if group.start == 0 { sums } else { spare },
                        );
                        if group.start > 0 {
                            let [total, more] = [sums, spare]
                                .map(|start| (Coefficient::of(Factor::ONE, false), Line::adjacent(start, parts)));
                            combine(isa, rows.len(), parts, more, Some(total), total.1);
                        }
                    }
                }
                let first = (
                    Coefficient::of(self.alpha, self.a.conjugate && !self.has_adjacent_rows()),
                    Line::adjacent(sums, parts),
                );
                let second = (self.beta != Factor::ZERO).then(|| (Coefficient::of(self.beta, false), line(&self.c)));
                combine(isa, rows.len(), parts, first, second, line(&self.out));
            }
        }
    }

    /// For a conjugated matrix it gives the conjugate of the sums.
    #[inline(always)]
    unsafe fn add_columns<P: Pack, const COMPLEX: bool>(
        &self,
        isa: P::Isa,
        member: usize,
        rows: &Range<usize>,
        columns: Range<usize>,
        sums: *mut P::Real,
    ) {
        let mut column = columns.start;
        // SAFETY: passed on.
        unsafe {
            macro_rules! take {
                ($count:expr) => {
                    while columns.end - column >= $count {
                        self.add_some_columns::<P, COMPLEX, { $count }>(
                            isa,
                            member,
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
    unsafe fn add_some_columns<P: Pack, const COMPLEX: bool, const COUNT: usize>(
        &self,
        isa: P::Isa,
        member: usize,
        rows: &Range<usize>,
        column: usize,
        is_first: bool,
        sums: *mut P::Real,
    ) {
        let (zero, parts) = (P::splat(isa, P::Real::from_f64(0.0)), 1 + usize::from(COMPLEX));
        let (a, x) = (
            Line::<P::Real>::down(&self.a.transposed(), member, column, rows.start),
            Line::<P::Real>::down(&self.x, member, column, 0),
        );
        let (mut straight, mut crossed) = ([zero; COUNT], [zero; COUNT]);
        let sign = P::Real::from_f64(if self.a.conjugate == self.x.conjugate { 1.0 } else { -1.0 });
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
    unsafe fn dot_rows<P: Pack, const COMPLEX: bool>(
        &self,
        isa: P::Isa,
        member: usize,
        rows: &Range<usize>,
        sums: *mut P::Real,
        spare: *mut P::Real,
    ) {
        let parts = 1 + usize::from(COMPLEX);
        let is_adjacent = self.x.strides[0] == 1;
        for columns in pieces(0..self.k, if is_adjacent { 8 * BLOCK } else { BLOCK / parts }) {
            let mut x = Line::down(&self.x, member, columns.start, 0);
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
                            let a = Line::down(&self.a, member, rows.start + row, columns.start);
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
    unsafe fn dot_some_rows<P: Pack, const COMPLEX: bool, const COUNT: usize>(
        &self,
        isa: P::Isa,
        a: Line<P::Real>,
        x: *const P::Real,
        len: usize,
    ) -> [[P::Real; 2]; COUNT] {
        let zero = P::splat(isa, P::Real::from_f64(0.0));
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
        let mut totals = [[P::Real::from_f64(0.0); 2]; COUNT];
        for (total, sum) in totals.iter_mut().zip(sums) {
            *total = sum.total::<COMPLEX>(isa, [self.a.conjugate, self.x.conjugate]);
        }
        totals
    }
}
