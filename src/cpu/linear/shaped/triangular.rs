//! A triangular matrix, or its inverse, times a matrix.
//!
//! The triangle is halved down to leaves, and the blocks between those are ordinary products. A leaf takes a strip of
//! columns at a time, along the lanes of a buffer, and does its own corner of each tile in registers.

use std::convert::Infallible;
use std::ops::Range;

use num_complex::Complex64;

use crate::cpu::grid::Strip;
use crate::cpu::linear::blocking::{STACK_BYTES, Stack, TASK_WORK};
use crate::cpu::linear::crew::Crew;
use crate::cpu::linear::packing::{Shape, left_pitch};
use crate::cpu::linear::tile::{Matrices, join_parts, multiply_add, strip_width};
use crate::cpu::linear::update::Coefficient;
use crate::cpu::linear::{BRIEF_TASKS, gemm, strip};
use crate::cpu::patches::TILE_ROWS;
use crate::cpu::simd::{Isa, Pack, Real};
use crate::cpu::step::{Split, pieces};
use crate::cpu::transpose::copy_matrix;
use crate::error::Result;
use crate::kernel::complex::{divide, host_pointer};
use crate::kernel::linear::{Array, Factor, Fill, Halving, Linear, LinearOp, Stage, Starts};
use crate::kernel::{LinearPlan, reference};

/// The most rows of a leaf. The widest strip of them fills the stack's scratch memory.
const LEAF: usize = STACK_BYTES / 256;

/// The fewest columns that are worth a pass of their own over the triangle.
const PANEL: usize = 48;

/// The largest panel that is copied. In a larger one, the sums hide what sharing its rows costs.
const MOST_COPIED_BYTES: usize = 4 << 20;

/// Shows `visit` the products and the leaves of one member, in order.
fn for_each_part<'a, E>(
    linear: &Linear<'a>,
    member: usize,
    visit: &mut dyn FnMut(&Linear) -> Result<(), E>,
) -> Result<(), E> {
    let only = |array: Array<'a>| Array { starts: array.only(member, 0), ..array };
    let LinearOp::Triangular { solves, alpha, mut a, b, out } = linear.op else {
        return linear.inverting_panels(LEAF).try_for_each(|panel| for_each_part(&panel, member, visit));
    };
    let (b, out, m, n) = (only(b), only(out), linear.m, linear.n);
    a.array = only(a.array);
    // In solving, the first part to touch some rows scales them. Those are the parts at the start of the matrix.
    let alpha_from = |rows: &Range<usize>| {
        let is_first = if a.is_lower() { rows.start == 0 } else { rows.end == m };
        if is_first || !solves { alpha } else { Factor::ONE }
    };
    Halving { is_lower: a.is_lower(), solves, leaf: LEAF }.stages(0..m, &mut |stage| {
        let (m, op) = match stage {
            Stage::Diagonal(rows) => {
                let (alpha, b, out) = (alpha_from(&rows), b.from(rows.start, 0), out.from(rows.start, 0));
                (rows.len(), LinearOp::Triangular { solves, alpha, a: a.corner(&rows), b, out })
            }
            Stage::Between { rows, columns } => {
                let (alpha, beta) =
                    if solves { (Factor::Value([-1.0, 0.0]), alpha_from(&columns)) } else { (alpha, Factor::ONE) };
                let (a, b, out) =
                    (a.general().from(rows.start, columns.start), b.from(columns.start, 0), out.from(rows.start, 0));
                (rows.len(), LinearOp::Product { k: columns.len(), alpha, a, b, beta, c: out, out })
            }
        };
        visit(&Linear { batch: 1, m, n, op })
    })
}

/// The multiply-adds of cache lines in a leaf, with some more for copying.
#[inline(always)]
fn work(leaf: &Linear) -> usize {
    (leaf.m * leaf.format().parts() / 2 + 16) * leaf.m * (leaf.n * leaf.format().size()).div_ceil(64)
}

fn is_brief(linear: &Linear) -> bool {
    linear.m <= LEAF && work(linear) <= 2 * BRIEF_TASKS * TASK_WORK
}

/// The columns of each of a leaf's tasks.
fn tasks<S: Isa, T: Real>(leaf: &Linear, threads: usize) -> Split {
    let count = (work(leaf) / TASK_WORK).clamp(1, threads);
    Split::new(leaf.n, leaf.n.div_ceil(count), strip_width::<S, T>() / leaf.format().parts())
}

/// The order of a product's sums depends on its width only if that is too small for `panels` to cut.
fn shape(linear: &Linear) -> Shape {
    if linear.n > PANEL { Shape::Part } else { Shape::General }
}

/// Columns that each thread takes through all the parts, if there are enough. They then stay in its cache.
fn panels<S: Isa, T: Real>(linear: &Linear, threads: usize) -> Option<Split> {
    let are_enough = threads > 1 && linear.n >= PANEL * threads && matches!(linear.op, LinearOp::Triangular { .. });
    // A last panel of one column would be summed as a vector is.
    are_enough
        .then(|| Split::new(linear.n, linear.n.div_ceil(threads), T::Wide::<S>::LANES))
        .filter(|panels| linear.n % panels.size != 1)
}

fn panel<'a>(linear: &Linear<'a>, columns: Range<usize>) -> Linear<'a> {
    let mut panel = Linear { n: columns.len(), ..*linear };
    if let LinearOp::Triangular { b, out, .. } = &mut panel.op {
        (*b, *out) = (b.from(0, columns.start), out.from(0, columns.start));
    }
    panel
}

/// The reals in a row of a panel's own copy, if it is worked on in one.
///
/// Where the panels share rows, a core's prefetcher takes its neighbour's lines on every pass. Between chiplets that costs
/// more than the copy, in which the leaves then need none of their own.
fn copy_pitch<T: Real>(linear: &Linear, panels: Split) -> Option<usize> {
    let LinearOp::Triangular { b, out, .. } = linear.op else { return None };
    let pitch = left_pitch::<T>(panels.size * b.format.parts());
    let fits = linear.m > LEAF && linear.m * pitch * size_of::<T>() <= MOST_COPIED_BYTES;
    (fits && b.strides[1] == 1 && out.strides[1] == 1).then_some(pitch)
}

/// The same panel, in place in its copy at `first`.
fn in_copy<'a>(mut panel: Linear<'a>, first: u64, pitch: usize) -> Linear<'a> {
    if let LinearOp::Triangular { b, out, .. } = &mut panel.op {
        let (starts, strides) = (Starts::Strided { first, stride_bytes: 0 }, [(pitch / b.format.parts()) as isize, 1]);
        (*b, *out) = (Array { starts, strides, ..*b }, Array { starts, strides, ..*out });
    }
    panel
}

/// The workspace and the workers of the parts.
fn needs<S: Isa, T: Real>(isa: S, linear: &Linear, shape: Shape, threads: usize) -> [usize; 2] {
    let mut most = [0, 1];
    let Ok(()) = for_each_part::<Infallible>(linear, 0, &mut |part| {
        let own = match part.op {
            LinearOp::Product { .. } => {
                let plan = gemm::plan::<S, T>(isa, part, shape, threads);
                [plan.workspace_bytes, plan.workers]
            }
            _ => [0, tasks::<S, T>(part, threads).count()],
        };
        most = [most[0].max(own[0]), most[1].max(own[1])];
        Ok(())
    });
    most
}

/// The workspace of each of the panels, of which only the last may differ. It ends with the panel's copy.
fn panel_bytes<S: Isa, T: Real>(isa: S, linear: &Linear, panels: Split) -> usize {
    let pitch = copy_pitch::<T>(linear, panels);
    let bytes = |index| {
        let own = panel(linear, panels.piece(index));
        needs::<S, T>(isa, &pitch.map_or(own, |pitch| in_copy(own, 0, pitch)), Shape::Part, 1)[0]
    };
    bytes(0).max(bytes(panels.count() - 1)) + linear.m * pitch.unwrap_or(0) * size_of::<T>()
}

#[inline(always)]
fn is_small(linear: &Linear) -> bool {
    linear.m <= LEAF && work(linear) < 2 * TASK_WORK
}

#[inline(always)]
pub fn plan<S: Isa, T: Real>(isa: S, linear: &Linear, threads: usize) -> LinearPlan {
    let [workspace_bytes, workers] = match (!is_small(linear)).then(|| panels::<S, T>(linear, threads)) {
        None => [0, 1],
        Some(Some(panels)) => [panel_bytes::<S, T>(isa, linear, panels) * threads, panels.count()],
        Some(None) => needs::<S, T>(isa, linear, shape(linear), threads),
    };
    let shift = usize::from(linear.format().complex);
    LinearPlan {
        workspace_bytes,
        strategy: "halving",
        tile: [TILE_ROWS >> shift, strip_width::<S, T>() >> shift],
        workers,
    }
}

/// # Safety
/// As for `Backend::enqueue`.
#[inline(never)]
pub unsafe fn run<S: Isa, T: Real>(isa: S, crew: Crew, linear: &Linear, member: usize) -> Result<()> {
    // SAFETY: passed on. Tasks share no column, and each slot has its own part of the workspace.
    unsafe {
        if let LinearOp::Invert { out, .. } = linear.op {
            for column in 0..linear.n {
                host_pointer::<u8>(out.address(member, 0, column)).write_bytes(0, linear.m * out.format.size());
                host_pointer::<T>(out.address(member, column, column)).write_unaligned(T::from_f64(1.0));
            }
        } else if is_small(linear) {
            run_leaf::<S, T>(isa, linear, member, 0..linear.n);
            return Ok(());
        }
        let run_parts = |crew: Crew, own: &Linear| {
            for_each_part(own, member, &mut |part| {
                if let LinearOp::Product { .. } = part.op {
                    return gemm::run::<S, T>(isa, crew, part, shape(linear));
                }
                let columns = tasks::<S, T>(part, crew.threads());
                crew.for_each(columns.count(), is_brief(part), &|task, _| {
                    run_leaf::<S, T>(isa, part, 0, columns.piece(task))
                })
            })
        };
        let Some(panels) = panels::<S, T>(linear, crew.threads()) else { return run_parts(crew, linear) };
        let bytes = panel_bytes::<S, T>(isa, linear, panels);
        crew.for_each(panels.count(), is_brief(linear), &|task, slot| {
            let (crew, own) = (crew.alone(slot, bytes), panel(linear, panels.piece(task)));
            let run = |own: &Linear| run_parts(crew, own).expect("only starting threads can fail");
            let (Some(pitch), LinearOp::Triangular { b, out, .. }) = (copy_pitch::<T>(linear, panels), own.op) else {
                return run(&own);
            };
            let (first, size) = (crew.workspace + (bytes - own.m * pitch * size_of::<T>()) as u64, b.format.size());
            let copy = Strip::dense(host_pointer::<T>(first), size, pitch / b.format.parts());
            copy_matrix(isa, copy, strip(&b, member, 0, 0), [own.m, own.n], size);
            run(&in_copy(own, first, pitch));
            copy_matrix(isa, strip(&out, member, 0, 0), copy, [own.m, own.n], size);
        })
    }
}

/// A lower triangle. An upper one is walked from its last row and column, by negative strides.
struct Leaf<T> {
    a: Matrices<T>,
    rows: usize,
    solves: bool,
    conjugates: bool,
    alpha: Coefficient<T>,
    /// For solving, their reciprocals.
    diagonal: *const [T; 2],
}

#[inline(never)]
unsafe fn run_leaf<S: Isa, T: Real>(isa: S, linear: &Linear, member: usize, columns: Range<usize>) {
    let LinearOp::Triangular { solves, alpha, a, b, out } = linear.op else { unreachable!("it is a leaf") };
    let (rows, parts, size) = (linear.m, b.format.parts(), b.format.size());
    let (apex, direction) = if a.is_lower() { (0, 1) } else { (rows - 1, -1) };
    let [row, column] = a.general().strides.map(|stride| stride * parts as isize * direction);
    let matrix = Matrices::<T> { start: host_pointer(a.address(member, apex, apex)), row, column, member: 0 };
    let mut diagonal = std::mem::MaybeUninit::<[[T; 2]; LEAF]>::uninit();
    let diagonal = diagonal.as_mut_ptr().cast::<[T; 2]>();
    // SAFETY: only the triangle and this task's columns are touched, and the buffers hold a leaf's rows.
    unsafe {
        for index in 0..rows {
            let mut value = Complex64::ONE;
            if a.pattern.fill == Fill::Zeros {
                let element = matrix.at(index).offset(index as isize * column);
                let im = if parts == 2 { element.add(1).read_unaligned().into() } else { 0.0 };
                value = Complex64::new(element.read_unaligned().into(), if a.array.conjugate { -im } else { im });
                value = if solves { divide(Complex64::ONE, value) } else { value };
                // A reciprocal outside the normal range cannot stand in for dividing.
                let normal = if size_of::<T>() == 4 {
                    f32::MIN_POSITIVE.into()..f32::MAX.into()
                } else {
                    f64::MIN_POSITIVE..f64::MAX
                };
                if solves && !normal.contains(&value.l1_norm()) {
                    return columns.for_each(|column| _ = reference::linear::run_column(linear, member, column));
                }
            }
            diagonal.add(index).write([T::from_f64(value.re), T::from_f64(value.im)]);
        }
        let leaf = Leaf {
            a: matrix,
            rows,
            solves,
            conjugates: a.array.conjugate,
            alpha: Coefficient::of(alpha, false),
            diagonal,
        };
        let (mut stack, lanes) = (Stack::new(), T::Wide::<S>::LANES);
        let buffer = stack.scratch().0.cast::<T>();
        for columns in pieces(columns, strip_width::<S, T>() / parts) {
            let packs = (columns.len() * parts).div_ceil(lanes);
            let is_wide = 2 * packs > S::TILE_VECTORS;
            let pitch = lanes * if is_wide { S::TILE_VECTORS } else { packs };
            let (lines, extent) = (Strip::dense(buffer, size, pitch / parts), [rows, columns.len()]);
            let (source, target) = (strip(&b, member, 0, columns.start), strip(&out, member, 0, columns.start));
            // Whole packs are not worth copying if they are few, or spread over all the sets of the cache.
            let is_near = rows <= LEAF / 4 || target.row_stride % 128 == 64;
            let is_whole = columns.len() * parts == pitch;
            let in_place = is_whole && is_near && out.strides[1] == 1 && source.start == target.start;
            if !is_whole {
                buffer.write_bytes(0, rows * pitch);
            }
            if !in_place {
                copy_matrix(isa, lines, source, extent, size);
            }
            let own = if in_place { target } else { lines };
            let (x, step) = (own.at::<T>(apex, 0), own.row_stride / size_of::<T>() as isize * direction);
            match (is_wide, const { S::TILE_VECTORS }) {
                (true, 4) => leaf.run::<T::Wide<S>, 4>(isa, parts, x, step),
                (true, _) => leaf.run::<T::Wide<S>, 2>(isa, parts, x, step),
                _ => (0..packs).for_each(|pack| leaf.run::<T::Wide<S>, 1>(isa, parts, x.add(pack * lanes), step)),
            }
            match out.strides[1] {
                _ if in_place => {}
                1 => copy_matrix(isa, target, lines, extent, size),
                _ => copy_matrix(isa, target.turned(), lines.turned(), [columns.len(), rows], size),
            }
        }
    }
}

impl<T: Real> Leaf<T> {
    /// Works in place on rows of `N` packs, which start at `x` and are `step` reals apart.
    #[inline(always)]
    unsafe fn run<P: Pack<Real = T>, const N: usize>(&self, isa: P::Isa, parts: usize, x: *mut T, step: isize) {
        // SAFETY: passed on.
        unsafe {
            match parts {
                1 => isa.enter(
                    #[inline(always)]
                    move || self.run_tiles::<P, N, false>(isa, x, step),
                ),
                _ => isa.enter(
                    #[inline(always)]
                    move || self.run_tiles::<P, N, true>(isa, x, step),
                ),
            }
        }
    }

    #[inline(always)]
    unsafe fn run_tiles<P: Pack<Real = T>, const N: usize, const COMPLEX: bool>(
        &self,
        isa: P::Isa,
        x: *mut T,
        step: isize,
    ) {
        let (shift, a) = (usize::from(COMPLEX), self.a);
        let (height, tiles) = (TILE_ROWS >> shift, self.rows.div_ceil(TILE_ROWS >> shift));
        for tile in 0..tiles {
            // A product needs the rows before it as they were.
            let first = height * if self.solves { tile } else { tiles - 1 - tile };
            let (count, mut offsets) = (height.min(self.rows - first), [0; TILE_ROWS]);
            for (row, offset) in offsets.iter_mut().enumerate() {
                *offset = (row >> shift).min(count - 1) as isize * a.row + (row & shift) as isize;
            }
            let (mut left, mut right) = (a.at(first), x);
            let mut sums = [[P::splat(isa, T::zeroed()); N]; TILE_ROWS];
            // SAFETY: promised by the caller. Rows past the last repeat it, and are not stored.
            unsafe {
                for _ in 0..first {
                    sums = multiply_add::<P, TILE_ROWS, N, false>(isa, sums, (left, &offsets), right, P::LANES);
                    (left, right) = (left.wrapping_offset(a.column), right.wrapping_offset(step));
                }
                macro_rules! finish_rows {
                    ($($row:literal)+) => {$(if $row < height && $row < count {
                        let [re, im] = self.diagonal.add(first + $row).read();
                        let diagonal = Coefficient { re, im, conjugates: false }.spread::<P, COMPLEX>(isa);
                        let (alpha, own) = (self.alpha.spread::<P, COMPLEX>(isa), ($row << shift) % TILE_ROWS);
                        let (left, right) = (left.wrapping_offset($row * a.column), right.wrapping_offset($row * step));
                        let mut values = match COMPLEX {
                            true => join_parts(isa, [sums[own], sums[(own + 1) % TILE_ROWS]], [self.conjugates, false])[0],
                            false => sums[own],
                        };
                        for (pack, value) in values.iter_mut().enumerate() {
                            let (place, given) = (right.add(pack * P::LANES), P::load(isa, right.add(pack * P::LANES)));
                            if self.solves {
                                *value = diagonal.times::<COMPLEX>(alpha.times::<COMPLEX>(given) - *value);
                                value.store(place);
                            } else {
                                alpha.times::<COMPLEX>(diagonal.times_plus::<COMPLEX>(given, *value)).store(place);
                                *value = given;
                            }
                        }
                        for later in ($row + 1) << shift..TILE_ROWS {
                            let factor = P::splat(isa, left.offset(offsets[later]).read_unaligned());
                            for pack in 0..N {
                                sums[later][pack] = factor.mul_add(values[pack], sums[later][pack]);
                            }
                        }
                    })+};
                }
                finish_rows!(0 1 2 3 4 5);
            }
        }
    }
}
