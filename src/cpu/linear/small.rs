//! Products with so little arithmetic that the general tiles' bookkeeping would show: narrow ones, and rank 1.

use std::ops::Range;

use super::interleaved;
use super::line::{Adjacent, Line, Walk};
use super::tile::{Finish, Job, multiply_add, store};
use super::update::{Coefficient, sweep};
use crate::cpu::simd::{Isa, Pack, Real, prefetch_near};

/// How far ahead a batch is prefetched.
pub const AHEAD_BYTES: isize = 1536;

/// Runs the job and gives `true`, if it is one of those.
///
/// # Safety
/// The job's pointers hold what they describe.
#[inline(always)]
pub unsafe fn run<S: Isa, T: Real>(isa: S, job: &Job<T>) -> bool {
    let lanes = T::Wide::<S>::LANES;
    // SAFETY: passed on.
    unsafe {
        if job.k == 1
            && job.columns >= if job.is_complex { 4 * lanes } else { 16 * lanes }
            && job.members == 1
            && job.beta.is(1.0)
            && job.strip_stride.is_none()
        {
            match job.is_complex {
                true => add_outer::<S, T, true>(isa, job),
                false => add_outer::<S, T, false>(isa, job),
            }
            return true;
        }
        match job.columns.div_ceil(lanes) {
            _ if job.is_complex || job.rows > 32 => false,
            1 if const { S::HAS_PERMUTE } && job.members >= 4 && interleaved::run::<T::Wide<S>>(isa, job) => true,
            1 => run_narrow::<T::Wide<S>, 1>(isa, job),
            2 => run_narrow::<T::Wide<S>, 2>(isa, job),
            _ => false,
        }
    }
}

/// Covers the rows with tiles of one height, and then perhaps one lower tile.
#[inline(always)]
unsafe fn run_narrow<P: Pack, const N: usize>(isa: P::Isa, job: &Job<P::Real>) -> bool {
    let tallest = if const { 2 * N <= P::Isa::TILE_VECTORS } { 8 } else { 6 };
    let is_even = job.rows <= tallest || job.rows % 6 == 0 || job.rows % tallest == 0;
    let cut = if is_even { 0 } else { job.rows / tallest * tallest };
    for rows in [0..cut, cut..job.rows] {
        // SAFETY: passed on.
        unsafe {
            match rows.len() {
                0 => {}
                len if const { 2 * N <= P::Isa::TILE_VECTORS } && (len == 7 || len % 8 == 0) => {
                    narrow::<P, 8, N>(isa, job, rows)
                }
                1 | 2 => narrow::<P, 2, N>(isa, job, rows),
                3 | 4 => narrow::<P, 4, N>(isa, job, rows),
                _ => narrow::<P, 6, N>(isa, job, rows),
            }
        }
    }
    true
}

#[inline(always)]
unsafe fn narrow<P: Pack, const R: usize, const N: usize>(isa: P::Isa, job: &Job<P::Real>, rows: Range<usize>) {
    // SAFETY: as for `run`.
    isa.enter(
        #[inline(always)]
        move || unsafe {
            let (height, last) = (rows.len().min(R), job.columns - (N - 1) * P::LANES);
            let Job { mut left, mut right, mut c, mut out, k, .. } = *job;
            let (finish, mut offsets) = (Finish::new(job, height, last), [0; R]);
            for (row, offset) in offsets.iter_mut().enumerate() {
                *offset = if row + 1 < R { row } else { height - 1 } as isize * left.row;
            }
            // Small matrices are prefetched a tile at a time. Larger ones a line in each step of k, or requests get lost.
            let (in_batch, in_steps) = (job.members > 1, R > 4 || N > 1);
            let tile_lines =
                if in_batch && !in_steps { (R * job.columns * size_of::<P::Real>()).div_ceil(64) } else { 0 };
            // A member reads all of its right operand at once.
            let ahead = AHEAD_BYTES + (k * job.columns * size_of::<P::Real>()) as isize;
            for _ in 0..job.members {
                let (starts, mut ahead) = ([left.start, right.start, out.start], ahead);
                let mut prefetch_line = || {
                    starts.iter().for_each(|start| prefetch_near(start.cast::<u8>().wrapping_offset(ahead)));
                    ahead += 64;
                };
                let mut row = rows.start;
                while row < rows.end {
                    (0..tile_lines).for_each(|_| prefetch_line());
                    let (mut a, mut b) = (left.at(row), right.start);
                    let mut sums = [[P::splat(isa, P::Real::from_f64(0.0)); N]; R];
                    for _ in 0..k {
                        sums = multiply_add::<P, R, N, true>(isa, sums, (a, &offsets), b, last);
                        if in_steps && in_batch {
                            prefetch_line();
                        }
                        (a, b) = (a.wrapping_offset(left.column), b.wrapping_offset(right.row));
                    }
                    store::<P, R, N, true, false>(isa, finish, sums, [c.at(row), out.at(row)]);
                    row += R;
                }
                for matrices in [&mut left, &mut right, &mut c, &mut out] {
                    matrices.start = matrices.start.wrapping_offset(matrices.member);
                }
            }
        },
    );
}

/// Long rows go fastest one at a time.
#[inline(always)]
unsafe fn add_outer<S: Isa, T: Real, const COMPLEX: bool>(isa: S, job: &Job<T>) {
    // SAFETY: as for `run`.
    isa.enter(
        #[inline(always)]
        move || unsafe {
            let Job { left, right, c, out, rows, columns, alpha, conjugates, .. } = *job;
            let (parts, Coefficient { re, im, .. }) = (1 + usize::from(COMPLEX), alpha);
            let rows = rows / parts;
            // The halves take turns: a load next to the masked store that ended the last row would wait for it.
            for row in (0..rows).map(|turn| turn / 2 + turn % 2 * rows.div_ceil(2)) {
                let x = left.at(row).read_unaligned();
                let mut factor = Coefficient { re: re * x, im, conjugates: conjugates[1] };
                if COMPLEX {
                    let y = left.at(row).add(1).read_unaligned();
                    let y = if conjugates[0] { -y } else { y };
                    (factor.re, factor.im) =
                        if alpha.mixes_parts() { (re * x - im * y, re * y + im * x) } else { (re * x, re * y) };
                }
                let [right, c, out] = [right.start, c.at(row), out.at(row)].map(|start| Line::adjacent(start, parts));
                let (factor, walk) = (factor.spread::<T::Wide<S>, COMPLEX>(isa), Adjacent(isa));
                sweep(
                    walk,
                    out,
                    columns,
                    #[inline(always)]
                    |at, count| {
                        let sum = factor.times_plus::<COMPLEX>(walk.load(right, at, count), walk.load(c, at, count));
                        walk.store(sum, out, at, count);
                    },
                );
            }
        },
    );
}
