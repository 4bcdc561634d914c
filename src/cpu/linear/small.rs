//! Products with so little arithmetic that the general tiles' bookkeeping would show: narrow ones, and rank 1.

use super::line::Line;
use super::tile::{Finish, Job, multiply_add, store};
use super::update::{Coefficient, sweep};
use crate::cpu::simd::{Isa, Pack, Real, prefetch_near};

/// How far ahead a batch is prefetched.
const AHEAD_BYTES: isize = 1536;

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
                true => add_outer::<T::Wide<S>, true>(isa, job),
                false => add_outer::<T::Wide<S>, false>(isa, job),
            }
            return true;
        }
        match job.columns.div_ceil(lanes) {
            _ if job.is_complex || job.rows > 32 => false,
            1 => run_narrow::<T::Wide<S>, 1>(isa, job),
            2 => run_narrow::<T::Wide<S>, 2>(isa, job),
            _ => false,
        }
    }
}

/// Takes a job whose rows are one tile, or several of one height.
#[inline(always)]
unsafe fn run_narrow<P: Pack, const N: usize>(isa: P::Isa, job: &Job<P::Real>) -> bool {
    // SAFETY: passed on.
    unsafe {
        match job.rows {
            rows if const { 2 * N <= P::Isa::TILE_VECTORS } && (rows == 7 || rows % 8 == 0) => {
                narrow::<P, 8, N>(isa, job)
            }
            rows if rows == 5 || rows % 6 == 0 => narrow::<P, 6, N>(isa, job),
            rows if rows == 3 || rows % 4 == 0 => narrow::<P, 4, N>(isa, job),
            1 | 2 => narrow::<P, 2, N>(isa, job),
            _ => return false,
        }
    }
    true
}

#[inline(always)]
unsafe fn narrow<P: Pack, const R: usize, const N: usize>(isa: P::Isa, job: &Job<P::Real>) {
    // SAFETY: as for `run`.
    isa.enter(
        #[inline(always)]
        move || unsafe {
            let (height, last) = (job.rows.min(R), job.columns - (N - 1) * P::LANES);
            let Job { mut left, mut right, mut c, mut out, k, rows, .. } = *job;
            let (finish, mut offsets) = (Finish::new(job, height, last), [0; R]);
            for (row, offset) in offsets.iter_mut().enumerate() {
                *offset = if row + 1 < R { row } else { height - 1 } as isize * left.row;
            }
            // Small matrices are prefetched a tile at a time. Larger ones a line in each step of k, or requests get lost.
            let (in_batch, in_steps) = (job.members > 1, R > 4 || N > 1);
            let tile_lines =
                if in_batch && !in_steps { (R * job.columns * size_of::<P::Real>()).div_ceil(64) } else { 0 };
            for _ in 0..job.members {
                let (starts, mut ahead) =
                    ([left.start, right.start, out.start], if in_batch { AHEAD_BYTES } else { 0 });
                let mut prefetch_line = || {
                    starts.iter().for_each(|start| prefetch_near(start.cast::<u8>().wrapping_offset(ahead)));
                    ahead += 64;
                };
                let mut row = 0;
                while row < rows {
                    (0..tile_lines).for_each(|_| prefetch_line());
                    let (mut a, mut b) = (left.at(row), right.start);
                    let mut sums = [[P::splat(isa, P::Real::from_f64(0.0)); N]; R];
                    for _ in 0..k {
                        sums = multiply_add::<P, R, N, true>(isa, sums, (a, &offsets), b, last);
                        if in_steps {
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
unsafe fn add_outer<P: Pack, const COMPLEX: bool>(isa: P::Isa, job: &Job<P::Real>) {
    // SAFETY: as for `run`.
    isa.enter(
        #[inline(always)]
        move || unsafe {
            let (parts, Coefficient { re, im, .. }) = (1 + usize::from(COMPLEX), job.alpha);
            for row in 0..job.rows / parts {
                let x = job.left.at(row).read_unaligned();
                let mut factor = Coefficient { re: re * x, im, conjugates: job.conjugates[1] };
                if COMPLEX {
                    let y = job.left.at(row).add(1).read_unaligned();
                    let y = if job.conjugates[0] { -y } else { y };
                    (factor.re, factor.im) =
                        if job.alpha.mixes_parts() { (re * x - im * y, re * y + im * x) } else { (re * x, re * y) };
                }
                let [right, c, out] =
                    [job.right.start, job.c.at(row), job.out.at(row)].map(|start| Line::adjacent(start, parts));
                let factor = factor.spread::<P, COMPLEX>(isa);
                sweep::<P>(
                    out,
                    job.columns,
                    #[inline(always)]
                    |at, count| {
                        factor
                            .times_plus::<COMPLEX>(right.load(isa, at, count), c.load(isa, at, count))
                            .store_first(out.at::<P>(at), count);
                    },
                );
            }
        },
    );
}
