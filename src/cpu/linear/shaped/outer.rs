//! Changes a triangle column by column: by one or two outer products, or by a factor.

use std::ops::Range;

use num_complex::Complex64;

use super::columns::Columns;
use super::{TASK_BYTES, share};
use crate::cpu::linear::BRIEF_TASKS;
use crate::cpu::linear::blocking::Stack;
use crate::cpu::linear::crew::{Crew, beyond_stack};
use crate::cpu::linear::line::{Adjacent, Line, Walk};
use crate::cpu::linear::update::{Coefficient, combine_any, copy, sweep, value};
use crate::cpu::simd::{Isa, Pack, Real};
use crate::error::Result;
use crate::kernel::LinearPlan;
use crate::kernel::complex::{complex, host_address, host_pointer, times};
use crate::kernel::linear::{Factor, Fill, Linear, LinearOp, Shaped};

#[inline(always)]
pub fn plan<S: Isa, T: Real>(_: S, linear: &Linear, threads: usize) -> LinearPlan {
    let (elements, size) = (linear.shaped().map_or(0, |out| out.pattern.elements()), linear.format().size());
    LinearPlan {
        workspace_bytes: beyond_stack((2 * linear.m * size).next_multiple_of(64)),
        strategy: "columns",
        tile: [linear.m, 1],
        workers: (elements * size / TASK_BYTES).clamp(1, threads),
    }
}

/// # Safety
/// As for `Backend::enqueue`.
#[inline(never)]
pub unsafe fn run<S: Isa, T: Real>(isa: S, crew: Crew, linear: &Linear, member: usize) -> Result<()> {
    let LinearOp::Rank { alpha, a, b, twice, beta, out, .. } = &linear.op else {
        unreachable!("it updates a triangle")
    };
    let (plan, parts, mut stack) = (plan::<S, T>(isa, linear, crew.threads()), a.format.parts(), Stack::new());
    let is_brief = out.pattern.elements() * a.format.size() <= BRIEF_TASKS * TASK_BYTES;
    let columns = |task| share(&out.pattern, task, plan.workers, 1);
    if *alpha == Factor::ZERO {
        // SAFETY: passed on; tasks share no column.
        return crew.for_each(plan.workers, is_brief, &|task, _| unsafe {
            scale::<S, T>(isa, *beta, out, member, columns(task))
        });
    }
    let (b, spare) =
        (b.unwrap_or(out.mirror(*a)).transposed(), crew.scratch(&mut stack, 0, plan.workspace_bytes).0.cast::<T>());
    let mut vectors = [(0, a.conjugate), (0, b.conjugate)];
    for (index, array) in [a, &b].into_iter().enumerate() {
        let (mut line, copied) = (Line::down(array, member, 0, 0), spare.wrapping_add(index * linear.m * parts));
        if line.step != parts as isize {
            // SAFETY: the scratch memory holds two vectors.
            unsafe { copy(isa, linear.m, parts, line, Line::adjacent(copied, parts)) };
            line.start = copied;
        }
        vectors[index].0 = host_address(line.start);
    }
    let alpha = complex(value(*alpha));
    // SAFETY: as above.
    crew.for_each(plan.workers, is_brief, &|task, _| unsafe {
        match (parts, twice) {
            (1, false) => add::<S, T, false, false>(isa, alpha, vectors, out, member, columns(task)),
            (1, true) => add::<S, T, false, true>(isa, alpha, vectors, out, member, columns(task)),
            (_, false) => add::<S, T, true, false>(isa, alpha, vectors, out, member, columns(task)),
            (_, true) => add::<S, T, true, true>(isa, alpha, vectors, out, member, columns(task)),
        }
    })
}

#[inline(never)]
unsafe fn scale<S: Isa, T: Real>(isa: S, beta: Factor, out: &Shaped, member: usize, columns: Range<usize>) {
    let (matrix, parts) = (Columns::<T>::new(out, member), out.array.format.parts());
    for column in columns {
        let (rows, whole) = (out.pattern.rows(column), Line::adjacent(matrix.column(column, parts), parts));
        let line = whole.skip(rows.start);
        // SAFETY: these are the column's stored elements.
        unsafe {
            match beta == Factor::ZERO {
                true => line.start.cast::<u8>().write_bytes(0, rows.len() * out.array.format.size()),
                false => combine_any(isa, rows.len(), parts, (Coefficient::of(beta, false), line), None, line),
            }
            if out.pattern.fill == Fill::Hermitian {
                whole.skip(column).start.add(1).write_unaligned(T::zeroed());
            }
        }
    }
}

/// `vectors` are the column and the row of the product, each as an address and whether it is conjugated.
#[inline(always)]
unsafe fn add<S: Isa, T: Real, const COMPLEX: bool, const TWICE: bool>(
    isa: S,
    alpha: Complex64,
    vectors: [(u64, bool); 2],
    out: &Shaped,
    member: usize,
    columns: Range<usize>,
) {
    isa.enter(
        #[inline(always)]
        // SAFETY: promised by the caller.
        move || unsafe {
            let (matrix, parts, walk) = (Columns::<T>::new(out, member), 1 + usize::from(COMPLEX), Adjacent(isa));
            let is_hermitian = COMPLEX && out.pattern.fill == Fill::Hermitian;
            let lines = vectors.map(|(address, _)| Line::<T>::adjacent(host_pointer(address), parts));
            // What one vector is multiplied by in a column: `alpha` times that element of the other.
            let factor = |of: usize, column: usize, is_mirror: bool| {
                let other = lines[1 - of].skip(column).start;
                let im = if COMPLEX { other.add(1).read_unaligned().into() } else { 0.0 };
                let other = Complex64::new(other.read_unaligned().into(), if vectors[1 - of].1 { -im } else { im });
                let Complex64 { re, im } = if COMPLEX { times(alpha, other) } else { other * alpha.re };
                Coefficient::<T>::new([re, if is_mirror { -im } else { im }], vectors[of].1 != is_mirror)
            };
            // The halves of a small matrix take turns: a load next to the masked store that ended the last column would
            // wait for it.
            let is_small = matrix.pattern.size[0] * parts <= 16 * T::Wide::<S>::LANES;
            for turn in 0..columns.len() {
                let column =
                    columns.start + if is_small { turn / 2 + turn % 2 * columns.len().div_ceil(2) } else { turn };
                let (rows, whole) = (matrix.pattern.rows(column), Line::adjacent(matrix.column(column, parts), parts));
                let (target, x, y) = (whole.skip(rows.start), lines[0].skip(rows.start), lines[1].skip(rows.start));
                let first = factor(0, column, false).spread::<T::Wide<S>, COMPLEX>(isa);
                let second = factor(1, column, is_hermitian).spread::<T::Wide<S>, COMPLEX>(isa);
                sweep(
                    walk,
                    target,
                    rows.len() * parts,
                    #[inline(always)]
                    |at, count| {
                        let sum = first.times_plus::<COMPLEX>(walk.load(x, at, count), walk.load(target, at, count));
                        let sum = if TWICE { second.times_plus::<COMPLEX>(walk.load(y, at, count), sum) } else { sum };
                        walk.store(sum, target, at, count);
                    },
                );
                if is_hermitian {
                    whole.skip(column).start.add(1).write_unaligned(T::zeroed());
                }
            }
        },
    );
}
