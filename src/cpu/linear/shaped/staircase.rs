//! The part of a product's job that lies in one triangle of its output.
//!
//! Tiles that the diagonal crosses are stored in a buffer, and copied from there. Their arithmetic is that of any other.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::mirror::{Stored, copy_row};
use crate::cpu::linear::tile::{self, Job, Matrices, strip_width};
use crate::cpu::simd::{Isa, Pack, Real};
use crate::cpu::step::pieces;

/// The rows, in reals, of each step of the staircase.
const STEP: usize = 16;

#[repr(align(64))]
struct Buffer(MaybeUninit<[[u8; 256]; STEP]>);

/// `diagonal` is the column, in the job, of the diagonal's element in the job's first row.
///
/// # Safety
/// The job's pointers hold what they describe.
pub unsafe fn run<S: Isa, T: Real>(isa: S, job: &Job<T>, stored: Stored, diagonal: isize) {
    let shift = usize::from(job.is_complex);
    let (rows, columns) = (job.rows >> shift, job.columns >> shift);
    let (width, lanes) = (strip_width::<S, T>() >> shift, T::Wide::<S>::LANES >> shift);
    let row_of = |column: usize| (column as isize - diagonal).clamp(0, rows as isize) as usize;
    let column_of = |row: usize| (row as isize + diagonal) as usize;
    // It must lie in one strip, or start at the start of one.
    let part = |rows: &Range<usize>, columns: &Range<usize>| {
        let strip_stride = job.strip_stride.unwrap_or(width << shift);
        let moved =
            |matrices: Matrices<T>, row, reals| Matrices { start: matrices.at(row).wrapping_add(reals), ..matrices };
        Job {
            left: moved(job.left, rows.start, 0),
            right: moved(job.right, 0, columns.start / width * strip_stride + ((columns.start % width) << shift)),
            strip_stride: Some(strip_stride),
            c: moved(job.c, rows.start, columns.start << shift),
            out: moved(job.out, rows.start, columns.start << shift),
            rows: rows.len() << shift,
            columns: columns.len() << shift,
            ..*job
        }
    };
    let run_whole = |rows: Range<usize>, columns: Range<usize>| {
        if !rows.is_empty() && !columns.is_empty() {
            // SAFETY: passed on.
            unsafe { tile::run(isa, &part(&rows, &columns)) }
        }
    };
    run_whole(if stored.is_lower { row_of(columns)..rows } else { 0..row_of(0) }, 0..columns);
    let mut buffer = Buffer(MaybeUninit::uninit());
    for strip in pieces(0..columns, width) {
        let crossing = row_of(strip.start)..row_of(strip.end);
        run_whole(crossing.clone(), if stored.is_lower { 0..strip.start } else { strip.end..columns });
        for step in pieces(crossing, STEP >> shift) {
            let (first, end) = (column_of(step.start), column_of(step.end));
            let near = if stored.is_lower { strip.start..end } else { first / lanes * lanes..strip.end };
            let mut job = part(&step, &near);
            let sums = Matrices { start: buffer.0.as_mut_ptr().cast(), row: (width << shift) as isize, ..job.out };
            let out = std::mem::replace(&mut job.out, sums);
            // SAFETY: the buffer holds a step of a strip, and each row's part lies in the triangle.
            unsafe {
                tile::run(isa, &job);
                isa.enter(
                    #[inline(always)]
                    || {
                        for row in 0..step.len() {
                            let own = first + row - near.start;
                            let kept = if stored.is_lower { 0..own + 1 } else { own..near.len() };
                            let (to, from) =
                                (out.at(row).add(kept.start << shift), sums.at(row).add(kept.start << shift));
                            copy_row::<T::Wide<S>>(isa, to, from, kept.len() << shift, false);
                            if stored.is_hermitian {
                                out.at(row).add(2 * own + 1).write_unaligned(T::zeroed());
                            }
                        }
                    },
                );
            }
        }
    }
}
