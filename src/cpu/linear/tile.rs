//! The micro-kernel of a BLAS product: up to six rows by a few vectors, with operands at any row stride.
//!
//! A complex row counts as two, its real and its imaginary parts, which are put together at the end. So complex
//! products run the same loop at the same speed.

use super::update::Coefficient;
use crate::cpu::elementwise::for_tile;
use crate::cpu::patches::TILE_ROWS;
use crate::cpu::simd::{Isa, Pack, Real, prefetch};

/// A matrix with adjacent columns. Strides are in reals.
#[derive(Clone, Copy)]
pub struct Rows<T> {
    pub start: *mut T,
    pub stride: isize,
    /// How far it moves from one repeat to the next.
    pub advance: isize,
}

#[derive(Clone, Copy)]
pub struct Job<T> {
    /// Here `stride` goes from row to row, and `left_step` along k.
    pub left: Rows<T>,
    pub left_step: isize,
    pub right: Rows<T>,
    pub c: Rows<T>,
    pub out: Rows<T>,
    pub k: usize,
    /// In reals, like the columns.
    pub rows: usize,
    pub columns: usize,
    /// How many such tiles there are: down the rows of one product, or through a batch.
    pub repeats: usize,
    pub alpha: Coefficient<T>,
    pub beta: Coefficient<T>,
    /// For complex numbers, whether the left and the right operand are conjugated.
    pub conjugates: Option<[bool; 2]>,
    /// Memory that will be needed later, and how far to move through it in each step of k.
    pub upcoming: (*const u8, usize),
}

/// # Safety
/// The job's pointers hold what they describe.
#[inline(always)]
pub unsafe fn run<S: Isa, T: Real>(isa: S, job: &Job<T>) {
    let (lanes, full) = (T::Wide::<S>::LANES, const { S::TILE_VECTORS > 2 });
    macro_rules! with_vectors {
        ($rows:literal) => {
            match job.columns.div_ceil(lanes) {
                1 => tile::<T::Wide<S>, $rows, 1, true>(isa, job),
                3 if const { S::TILE_VECTORS > 2 } => tile::<T::Wide<S>, $rows, 3, true>(isa, job),
                4 if const { S::TILE_VECTORS > 2 } => tile::<T::Wide<S>, $rows, 4, true>(isa, job),
                _ => tile::<T::Wide<S>, $rows, 2, true>(isa, job),
            }
        };
    }
    // SAFETY: passed on.
    unsafe {
        match job.rows {
            1 | 2 => with_vectors!(2),
            3 | 4 => with_vectors!(4),
            _ if job.columns < S::TILE_VECTORS * lanes => with_vectors!(6),
            _ if full => tile::<T::Wide<S>, TILE_ROWS, 4, false>(isa, job),
            _ => tile::<T::Wide<S>, TILE_ROWS, 2, false>(isa, job),
        }
    }
}

/// The last row repeats if there is one fewer than `R`. With `PARTIAL`, the last vector may not be full.
#[inline(never)]
unsafe fn tile<P: Pack, const R: usize, const N: usize, const PARTIAL: bool>(isa: P::Isa, job: &Job<P::Real>) {
    isa.enter(
        #[inline(always)]
        // SAFETY: as for `run`.
        || unsafe {
            let (zero, one) = (P::splat(isa, P::Real::from_f64(0.0)), P::Real::from_f64(1.0));
            let last = if PARTIAL { job.columns - (N - 1) * P::LANES } else { P::LANES };
            let count = |vector: usize| if vector + 1 < N { P::LANES } else { last };
            let (alpha, beta, reads_c) = (job.alpha.spread::<P>(isa), job.beta.spread::<P>(isa), !job.beta.is(0.0));
            let (mut offsets, is_complex) = ([0; R], job.conjugates.is_some());
            for (row, offset) in (0..).zip(&mut offsets) {
                *offset = if is_complex {
                    row / 2 * job.left.stride + row % 2
                } else {
                    row.min(job.rows as isize - 1) * job.left.stride
                };
            }
            let (mut upcoming, upcoming_step) = job.upcoming;
            for repeat in 0..job.repeats as isize {
                let moved = |rows: Rows<P::Real>| rows.start.wrapping_offset(repeat * rows.advance);
                let (mut left, mut right, c, out) = (moved(job.left), moved(job.right), moved(job.c), moved(job.out));
                let mut sums = [[zero; N]; R];
                if !PARTIAL && job.k > 64 {
                    for_tile!(sums, |_sum, row, vector| {
                        prefetch(
                            out.wrapping_offset(row as isize * job.out.stride).wrapping_add(vector * P::LANES).cast(),
                        )
                    });
                }
                for _ in 0..job.k {
                    let mut values = [zero; N];
                    for (vector, value) in values.iter_mut().enumerate() {
                        *value = P::load_first(isa, right.add(vector * P::LANES), count(vector));
                    }
                    for_tile!(sums, |sum, row, vector| {
                        *sum = P::splat(isa, left.offset(offsets[row]).read_unaligned()).mul_add(values[vector], *sum)
                    });
                    if !PARTIAL {
                        prefetch(upcoming);
                        upcoming = upcoming.wrapping_add(upcoming_step);
                    }
                    (left, right) = (left.wrapping_offset(job.left_step), right.wrapping_offset(job.right.stride));
                }
                macro_rules! store {
                    ($row:expr, $vector:expr, $sum:expr, $complex:literal) => {{
                        let at = |start: *mut P::Real, stride: isize| {
                            start.offset($row as isize * stride).add($vector * P::LANES)
                        };
                        let result = match reads_c {
                            true => alpha.times_plus::<$complex>(
                                $sum,
                                beta.times::<$complex>(P::load_first(isa, at(c, job.c.stride), count($vector))),
                            ),
                            false => alpha.times::<$complex>($sum),
                        };
                        result.store_first(at(out, job.out.stride), count($vector));
                    }};
                }
                let Some([left_conjugate, right_conjugate]) = job.conjugates else {
                    for_tile!(sums, |sum, row, vector| if row + 1 < R || job.rows == R {
                        store!(row, vector, *sum, false)
                    });
                    continue;
                };
                let sign = |negative: bool| if negative { -one } else { one };
                let straight = P::pairs(isa, one, sign(right_conjugate));
                let crossed = P::pairs(isa, sign(left_conjugate == right_conjugate), sign(left_conjugate));
                for row in 0..R / 2 {
                    for vector in 0..N {
                        store!(
                            row,
                            vector,
                            sums[2 * row + 1][vector].swap_pairs().mul_add(crossed, sums[2 * row][vector] * straight),
                            true
                        );
                    }
                }
            }
        },
    );
}
