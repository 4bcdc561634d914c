//! A triangular matrix, or its inverse, times a matrix.
//!
//! The triangle is halved down to leaves, and the blocks between those are ordinary products.

use std::convert::Infallible;
use std::ops::Range;

use super::leaf::{LEAF, run_leaf};
use crate::cpu::grid::Strip;
use crate::cpu::linear::blocking::TASK_WORK;
use crate::cpu::linear::crew::Crew;
use crate::cpu::linear::packing::{Shape, left_pitch};
use crate::cpu::linear::tile::strip_width;
use crate::cpu::linear::{BRIEF_TASKS, gemm, strip};
use crate::cpu::patches::TILE_ROWS;
use crate::cpu::simd::{Isa, Pack, Real};
use crate::cpu::step::Split;
use crate::cpu::transpose::copy_matrix;
use crate::error::Result;
use crate::kernel::LinearPlan;
use crate::kernel::complex::host_pointer;
use crate::kernel::linear::{Array, Factor, Halving, Linear, LinearOp, Stage, Starts};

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
            // Neighbours start at different rows, or each would keep taking a line that the other is writing.
            let start = own.m * task / panels.count();
            let pass = |to: Strip, from: Strip| {
                copy_matrix(isa, to.from(start, 0), from.from(start, 0), [own.m - start, own.n], size);
                copy_matrix(isa, to, from, [start, own.n], size);
            };
            pass(copy, strip(&b, member, 0, 0));
            run(&in_copy(own, first, pitch));
            pass(strip(&out, member, 0, 0), copy);
        })
    }
}
