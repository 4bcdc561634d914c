//! Batches of real products so narrow that one vector holds several rows of the output.
//!
//! Terms are added in the order of every other product, so a member's bits do not depend on the size of its batch.

use bytemuck::Zeroable;
use pulp::Simd;

use super::small::AHEAD_BYTES;
use super::tile::Job;
use crate::cpu::simd::{Isa, Real, WidePack, prefetch_near};

/// Runs the job and gives `true`, if its output has no gaps and fits four vectors of at least two rows.
///
/// # Safety
/// The job's pointers hold what they describe.
#[inline(always)]
pub unsafe fn run<P: WidePack>(isa: P::Isa, job: &Job<P::Real>) -> bool {
    let (columns, Ok(down), Ok(across)) =
        (job.columns, usize::try_from(job.left.row), usize::try_from(job.left.column))
    else {
        return false;
    };
    // The same rows of the left operand must fit a vector too.
    let room = P::LANES.saturating_sub((job.k - 1) * across + 1);
    let together = (P::LANES / columns).min(room / down.max(1) + 1).min(job.rows);
    if together < 2 || job.out.row != columns as isize || !(job.beta.is(0.0) || job.c.row == job.out.row) {
        return false;
    }
    // SAFETY: passed on.
    unsafe {
        match job.rows.div_ceil(together) {
            1 => multiply::<P, 1>(isa, job, together),
            2 => multiply::<P, 2>(isa, job, together),
            3 => multiply::<P, 3>(isa, job, together),
            4 => multiply::<P, 4>(isa, job, together),
            _ => return false,
        }
    }
    true
}

/// The indices that bring real number `source(row, column)` to each element of rows of `columns`.
#[inline(always)]
fn indices<P: WidePack>(columns: usize, source: impl Fn(usize, usize) -> usize) -> <P::Isa as Simd>::u32s {
    let (mut indices, words) = (Zeroable::zeroed(), size_of::<P::Real>() / 4);
    let lanes = bytemuck::cast_slice_mut::<_, u32>(std::slice::from_mut(&mut indices)).chunks_exact_mut(words);
    for (lane, (row, column)) in lanes.zip((0..).flat_map(|row| (0..columns).map(move |column| (row, column)))) {
        lane.iter_mut().zip(source(row, column) * words..).for_each(|(index, word)| *index = word as u32);
    }
    indices
}

#[inline(always)]
unsafe fn multiply<P: WidePack, const VECTORS: usize>(isa: P::Isa, job: &Job<P::Real>, together: usize) {
    // SAFETY: as for `run`; no load goes past an operand's last element.
    isa.enter(
        #[inline(always)]
        move || unsafe {
            let Job { mut left, mut right, mut c, mut out, rows, columns, k, alpha, beta, .. } = *job;
            let (down, across) = (left.row as usize, left.column as usize);
            let (first_terms, repeated) =
                (indices::<P>(columns, |row, _| row * down), indices::<P>(columns, |_, at| at));
            let next_term = isa.splat_u32s((across * size_of::<P::Real>() / 4) as u32);
            let height = |vector: usize| if vector + 1 < VECTORS { together } else { rows - vector * together };
            let (zero, lines) =
                (P::splat(isa, Real::from_f64(0.0)), (rows * columns * size_of::<P::Real>()).div_ceil(64));
            for _ in 0..job.members {
                for ahead in (AHEAD_BYTES..).step_by(64).take(lines) {
                    for start in [left.start, right.start, out.start] {
                        prefetch_near(start.cast::<u8>().wrapping_offset(ahead));
                    }
                }
                let (mut lefts, mut sums, mut terms) = ([zero; VECTORS], [zero; VECTORS], first_terms);
                for (vector, values) in lefts.iter_mut().enumerate() {
                    let span = (height(vector) - 1) * down + (k - 1) * across + 1;
                    *values = P::load_masked(isa, left.at(vector * together), span);
                }
                for term in 0..k {
                    let row = P::load_masked(isa, right.at(term), columns).permute(repeated);
                    for (sum, values) in sums.iter_mut().zip(lefts) {
                        *sum = values.permute(terms).mul_add(row, *sum);
                    }
                    terms = isa.add_u32s(terms, next_term);
                }
                for (vector, sum) in sums.iter_mut().enumerate() {
                    *sum = if beta.is(0.0) {
                        *sum * sum.filled(alpha.re)
                    } else {
                        let old = P::load_masked(isa, c.at(vector * together), height(vector) * columns);
                        sum.mul_add(sum.filled(alpha.re), old * old.filled(beta.re))
                    };
                }
                for (vector, sum) in sums.into_iter().enumerate() {
                    sum.store_masked(out.at(vector * together), height(vector) * columns);
                }
                for matrices in [&mut left, &mut right, &mut c, &mut out] {
                    matrices.start = matrices.start.wrapping_offset(matrices.member);
                }
            }
        },
    );
}
