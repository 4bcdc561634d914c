//! A shaped matrix, or the inverse of a triangular one, times a vector.
//!
//! A large matrix is cut into chunks of columns. Each adds to a vector of its own, and those are joined in order.

use std::ops::Range;

use num_complex::Complex64;

use super::columns::{Columns, GROUP, Group, Run, store_dots};
use super::{TASK_BYTES, is_tapered, share};
use crate::cpu::linear::BRIEF_TASKS;
use crate::cpu::linear::blocking::Stack;
use crate::cpu::linear::crew::{Crew, beyond_stack};
use crate::cpu::linear::line::Line;
use crate::cpu::linear::update::{Coefficient, combine, copy};
use crate::cpu::simd::{Isa, Pack, Real, WidePack};
use crate::error::Result;
use crate::kernel::LinearPlan;
use crate::kernel::complex::{divide, host_address, host_pointer};
use crate::kernel::linear::{Array, Factor, Fill, Linear, LinearOp, Shaped};

const MOST_CHUNKS: usize = 32;
/// With fewer columns in a chunk, joining the chunks' vectors would show.
const CHUNK_COLUMNS: usize = 256;
/// Vectors are padded to multiples of this many elements, which no pack exceeds.
const GRID: usize = 16;

struct Problem<'a> {
    solves: bool,
    alpha: Factor,
    a: &'a Shaped<'a>,
    x: &'a Array<'a>,
    beta: Factor,
    out: &'a Array<'a>,
    chunks: usize,
    /// The padded elements of `x`, of the totals, and of each chunk's sums.
    lengths: [usize; 3],
}

impl<'a> Problem<'a> {
    #[inline(always)]
    fn new(linear: &'a Linear<'a>) -> Self {
        let (solves, alpha, a, x, beta, out) = match &linear.op {
            LinearOp::Apply { alpha, a, b, beta, out } => (false, *alpha, a, b, *beta, out),
            LinearOp::Triangular { solves, alpha, a, b, out } => (*solves, *alpha, a, b, Factor::ZERO, out),
            _ => unreachable!("it has a shaped matrix on the left"),
        };
        let (pattern, [rows, columns]) = (&a.pattern, a.pattern.size);
        let worth = (pattern.elements() * x.format.size() / TASK_BYTES).min((columns / CHUNK_COLUMNS).max(2));
        let chunks: usize = if solves { 1 } else { 1 << worth.clamp(1, MOST_CHUNKS).ilog2() };
        let window = match (solves || (a.transposed && !pattern.is_mirrored()), is_tapered(pattern)) {
            (true, _) => 0,
            (_, true) => rows,
            _ => rows.min((columns >> chunks.ilog2()) + pattern.below + pattern.above + 3 * GRID),
        };
        let lengths = [
            (a.size()[1] + 1).next_multiple_of(GRID),
            a.size()[0].next_multiple_of(GRID),
            window.next_multiple_of(GRID),
        ];
        Self { solves, alpha, a, x, beta, out, chunks, lengths }
    }

    #[inline(always)]
    fn workspace_bytes(&self) -> usize {
        beyond_stack((self.lengths[0] + self.lengths[1] + self.chunks * self.lengths[2]) * self.x.format.size())
    }

    /// A chunk's columns, and the rows of the grid that they touch.
    #[inline(always)]
    fn chunk(&self, index: usize) -> [Range<usize>; 2] {
        let (pattern, columns) = (&self.a.pattern, share(&self.a.pattern, index, self.chunks, GRID));
        let (first, last) = (pattern.rows(columns.start).start, pattern.rows(columns.end.max(1) - 1).end);
        let is_used = self.lengths[2] > 0 && !columns.is_empty();
        [columns, if is_used { first / GRID * GRID..last.next_multiple_of(GRID) } else { 0..0 }]
    }
}

#[inline(always)]
pub fn plan<S: Isa, T: Real>(_: S, linear: &Linear, threads: usize) -> LinearPlan {
    let problem = Problem::new(linear);
    LinearPlan {
        workspace_bytes: problem.workspace_bytes(),
        strategy: if problem.solves { "substitution" } else { "column_groups" },
        tile: [T::Wide::<S>::LANES / problem.x.format.parts(), GROUP],
        workers: threads.min(problem.chunks),
    }
}

/// # Safety
/// As for `Backend::enqueue`.
#[inline(never)]
pub unsafe fn run<S: Isa, T: Real>(isa: S, crew: Crew, linear: &Linear, member: usize) -> Result<()> {
    let (problem, mut stack) = (Problem::new(linear), Stack::new());
    let (parts, [rows, depth]) = (problem.x.format.parts(), problem.a.size());
    let [x_reals, total_reals, window_reals] = problem.lengths.map(|elements| elements * parts);
    let start = host_address(crew.scratch(&mut stack, 0, problem.workspace_bytes()).0);
    // A pointer could not be shared with the tasks.
    let at = |reals: usize| host_pointer::<T>(start).wrapping_add(reals);
    let sums = |chunk: usize, first_row: usize| {
        at(x_reals + total_reals + chunk * window_reals).wrapping_sub(first_row * parts)
    };
    let (x, totals) = (at(0), at(x_reals));
    // SAFETY: the scratch memory holds these vectors, and chunks write different parts of it.
    unsafe {
        isa.enter(
            #[inline(always)]
            || clear::<T::Wide<S>>(isa, x.add(x_reals - GRID * parts), GRID * parts + total_reals),
        );
        copy(isa, depth, parts, Line::down(problem.x, member, 0, 0), Line::adjacent(x, parts));
        if problem.solves {
            let (a, vectors) = (problem.a, [x, totals]);
            match (parts, a.transposed) {
                (1, false) => solve::<T::Wide<S>, false, true, false>(isa, a, member, vectors),
                (1, true) => solve::<T::Wide<S>, false, false, true>(isa, a, member, vectors),
                (_, false) => solve::<T::Wide<S>, true, true, false>(isa, a, member, vectors),
                (_, true) => solve::<T::Wide<S>, true, false, true>(isa, a, member, vectors),
            }
        } else {
            let is_brief = problem.a.pattern.elements() * problem.x.format.size() <= BRIEF_TASKS * TASK_BYTES;
            crew.for_each(problem.chunks, is_brief, &|chunk, _| {
                let (a, [columns, window]) = (problem.a, problem.chunk(chunk));
                let (vectors, ranges) = ([at(0), at(x_reals), sums(chunk, window.start)], [columns, window]);
                match (parts, a.pattern.is_mirrored(), a.transposed) {
                    (1, true, _) => multiply::<T::Wide<S>, false, true, true>(isa, a, member, ranges, vectors),
                    (1, _, false) => multiply::<T::Wide<S>, false, true, false>(isa, a, member, ranges, vectors),
                    (1, _, true) => multiply::<T::Wide<S>, false, false, true>(isa, a, member, ranges, vectors),
                    (_, true, _) => multiply::<T::Wide<S>, true, true, true>(isa, a, member, ranges, vectors),
                    (_, _, false) => multiply::<T::Wide<S>, true, true, false>(isa, a, member, ranges, vectors),
                    (_, _, true) => multiply::<T::Wide<S>, true, false, true>(isa, a, member, ranges, vectors),
                }
            })?;
            isa.enter(
                #[inline(always)]
                || {
                    for chunk in 0..problem.chunks {
                        let [_, window] = problem.chunk(chunk);
                        let own = sums(chunk, window.start);
                        for at in (window.start * parts..window.end * parts).step_by(T::Wide::<S>::LANES) {
                            let total = T::Wide::<S>::load(isa, totals.add(at));
                            (total + Pack::load(isa, own.wrapping_add(at))).store(totals.add(at));
                        }
                    }
                },
            );
        }
        let out = Line::down(problem.out, member, 0, 0);
        let second = (problem.beta != Factor::ZERO).then_some((Coefficient::of(problem.beta, false), out));
        combine(isa, rows, parts, (Coefficient::of(problem.alpha, false), Line::adjacent(totals, parts)), second, out);
    }
    Ok(())
}

#[inline(always)]
unsafe fn clear<P: Pack>(isa: P::Isa, start: *mut P::Real, reals: usize) {
    // Hidden from the compiler, which would make a call to `memset` of this.
    let zero = P::splat(isa, std::hint::black_box(P::Real::from_f64(0.0)));
    // SAFETY: promised by the caller.
    (0..reals).step_by(P::LANES).for_each(|at| unsafe { zero.store(start.add(at)) });
}

#[inline(always)]
unsafe fn read<T: Real, const COMPLEX: bool>(vector: *const T, index: usize) -> [T; 2] {
    let element = vector.wrapping_add(index << usize::from(COMPLEX));
    // SAFETY: promised by the caller.
    unsafe { [element.read_unaligned(), if COMPLEX { element.add(1).read_unaligned() } else { T::zeroed() }] }
}

#[inline(always)]
unsafe fn write<T: Real, const COMPLEX: bool>(vector: *mut T, index: usize, value: [T; 2]) {
    let parts = 1 + usize::from(COMPLEX);
    // SAFETY: promised by the caller.
    (0..parts).for_each(|part| unsafe { vector.add(index * parts + part).write(value[part]) });
}

#[inline(always)]
fn times<T: Real, const COMPLEX: bool>([a, b]: [T; 2], [c, d]: [T; 2]) -> [T; 2] {
    if COMPLEX { [a * c - b * d, a * d + b * c] } else { [a * c, b] }
}

/// Columns are added to `sums`, in the rows `window`. Their dot products, and the diagonal's terms, go to `totals`.
#[inline(always)]
unsafe fn multiply<P: WidePack, const COMPLEX: bool, const ADDS: bool, const DOTS: bool>(
    isa: P::Isa,
    a: &Shaped,
    member: usize,
    [columns, window]: [Range<usize>; 2],
    [x, totals, sums]: [*mut P::Real; 3],
) {
    isa.enter(
        #[inline(always)]
        // SAFETY: promised by the caller. Only the last chunk has a group that is not full, and the vectors are padded.
        move || unsafe {
            let (matrix, parts) = (Columns::<P::Real>::new(a, member), 1 + usize::from(COMPLEX));
            let (pattern, is_hermitian) = (matrix.pattern, a.pattern.fill == Fill::Hermitian);
            let conjugates = a.array.conjugate != (is_hermitian && a.transposed);
            clear::<P>(isa, sums.wrapping_add(window.start * parts), window.len() * parts);
            let band = match matrix.band() {
                band if pattern.fill == Fill::Zeros => band,
                band if pattern.is_lower() => 1..band.end,
                band => band.start..0,
            };
            for first in columns.clone().step_by(GROUP) {
                let run = Run { first, count: GROUP.min(columns.end - first), direction: 1 };
                let mut group = Group::<P>::new(isa, &matrix, &run, &band, 0..pattern.size[0], parts);
                for index in 0..if ADDS { GROUP } else { 0 } {
                    group.scale::<COMPLEX>(isa, index, read::<_, COMPLEX>(x, first + index), conjugates);
                }
                let dots = group.pass::<COMPLEX, ADDS, DOTS>(isa, x, sums);
                let mut found = [P::Real::from_f64(0.0); 2 * GROUP];
                if DOTS {
                    store_dots::<P, COMPLEX>(isa, dots, conjugates != is_hermitian, found.as_mut_ptr());
                }
                let has_diagonal = (ADDS && DOTS) || pattern.fill != Fill::Zeros;
                for index in 0..if DOTS || has_diagonal { GROUP } else { 0 } {
                    let (mut total, column) = (read::<_, COMPLEX>(found.as_ptr(), index), run.column(index));
                    if has_diagonal {
                        let mut term = read::<_, COMPLEX>(x, column);
                        if ADDS && DOTS {
                            let [re, im] = read::<_, COMPLEX>(group.starts[index], column);
                            term = match COMPLEX && is_hermitian {
                                true => [term[0] * re, term[1] * re],
                                false => times::<_, COMPLEX>(term, [re, if conjugates { -im } else { im }]),
                            };
                        }
                        total = [total[0] + term[0], total[1] + term[1]];
                    }
                    write::<_, COMPLEX>(totals, first + index, total);
                }
            }
        },
    );
}

/// Each group's corner is solved in scalars. Its columns are then taken from the right side; or with `DOTS`, their
/// products with the solution so far were taken from it before.
#[inline(always)]
unsafe fn solve<P: WidePack, const COMPLEX: bool, const ADDS: bool, const DOTS: bool>(
    isa: P::Isa,
    a: &Shaped,
    member: usize,
    [right, solution]: [*mut P::Real; 2],
) {
    isa.enter(
        #[inline(always)]
        // SAFETY: promised by the caller; only stored elements are read.
        move || unsafe {
            let (matrix, parts) = (Columns::<P::Real>::new(a, member), 1 + usize::from(COMPLEX));
            let (pattern, conjugates, is_forward) = (matrix.pattern, a.array.conjugate, a.is_lower());
            let (order, reach) = (pattern.size[0], pattern.below + pattern.above);
            for done in (0..order).step_by(GROUP) {
                let count = GROUP.min(order - done);
                let first = if is_forward { done } else { order - done - count };
                let run = match is_forward {
                    true => Run { first, count, direction: 1 },
                    false => Run { first: first + count - 1, count, direction: -1 },
                };
                let beyond = if pattern.is_lower() { first + count..order } else { 0..first };
                let mut group = Group::<P>::new(isa, &matrix, &run, &matrix.band(), beyond, parts);
                let starts = group.starts;
                let mut known = [P::Real::from_f64(0.0); 2 * GROUP];
                if DOTS {
                    let dots = group.pass::<COMPLEX, false, true>(isa, solution, right);
                    store_dots::<P, COMPLEX>(isa, dots, conjugates, known.as_mut_ptr());
                }
                let element = |row: usize, column: usize| {
                    let (row, column) = if DOTS { (column, row) } else { (row, column) };
                    let [re, im] = read::<_, COMPLEX>(starts[column], run.column(row));
                    [re, if conjugates { -im } else { im }]
                };
                let mut values = [[P::Real::from_f64(0.0); 2]; GROUP];
                macro_rules! solve_rows {
                    ($($row:literal)+) => {$(if $row < count {
                        let (given, known) = (read::<_, COMPLEX>(right, run.column($row)), read::<_, COMPLEX>(known.as_ptr(), $row));
                        let mut value = [given[0] - known[0], given[1] - known[1]];
                        for earlier in (0..$row).filter(|earlier| $row - earlier <= reach) {
                            let term = times::<_, COMPLEX>(element($row, earlier), values[earlier]);
                            value = [value[0] - term[0], value[1] - term[1]];
                        }
                        if pattern.fill == Fill::Zeros {
                            value = quotient::<_, COMPLEX>(value, element($row, $row));
                        }
                        values[$row] = value;
                        write::<_, COMPLEX>(solution, run.column($row), values[$row]);
                        group.scale::<COMPLEX>(isa, $row, [-value[0], -value[1]], conjugates);
                    })+};
                }
                solve_rows!(0 1 2 3);
                if ADDS {
                    group.pass::<COMPLEX, true, false>(isa, solution, right);
                }
            }
        },
    );
}

#[inline(always)]
fn quotient<T: Real, const COMPLEX: bool>(value: [T; 2], divisor: [T; 2]) -> [T; 2] {
    let wide = |[re, im]: [T; 2]| Complex64::new(re.into(), if COMPLEX { im.into() } else { 0.0 });
    let quotient = divide(wide(value), wide(divisor));
    [T::from_f64(quotient.re), T::from_f64(quotient.im)]
}
