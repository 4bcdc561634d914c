//! Matrix products with a mirrored operand, or with a triangle for an output. They are blocked as any other is.

use super::{mirror, share};
use crate::cpu::grid::Block;
use crate::cpu::linear::BRIEF_TASKS;
use crate::cpu::linear::blocking::{Blocking, Stack, TASK_WORK, as_one_job, run_one_job};
use crate::cpu::linear::crew::Crew;
use crate::cpu::linear::gemm::Gemm;
use crate::cpu::linear::packing::Shape;
use crate::cpu::simd::{Isa, Pack, Real};
use crate::error::Result;
use crate::kernel::LinearPlan;
use crate::kernel::linear::{Factor, Fill, Linear, LinearOp, Pattern};

/// The first product, and for one that is done twice the second, which adds to it.
#[inline(always)]
fn products<'a>(linear: &Linear<'a>, term: usize) -> Option<(Gemm<'a>, Shape)> {
    let (rows, columns) = (linear.m, linear.n);
    match linear.op {
        LinearOp::Apply { alpha, a, b, beta, out } if term == 0 => {
            let gemm = Gemm { rows, columns, k: rows, alpha, left: a.general(), right: b, beta, c: out, out };
            let (is_hermitian, is_turned) = (a.pattern.fill == Fill::Hermitian, out.strides[1] != 1);
            let stored = mirror::Stored { is_lower: a.is_lower() != is_turned, is_hermitian };
            Some(if is_turned {
                (gemm.transposed(), Shape::MirroredRight(stored))
            } else {
                (gemm, Shape::MirroredLeft(stored))
            })
        }
        LinearOp::Rank { k, alpha, a, b, twice, beta, out } if term <= usize::from(twice) => {
            let (right, is_hermitian) = (b.unwrap_or(out.mirror(a)), out.pattern.fill == Fill::Hermitian);
            let mut gemm = Gemm { rows, columns, k, alpha, left: a, right, beta, c: out.general(), out: out.general() };
            if term == 1 {
                (gemm.left, gemm.right, gemm.beta) = (out.mirror(right), out.mirror(a), Factor::ONE);
                if let (Factor::Value([_, im]), true) = (&mut gemm.alpha, is_hermitian) {
                    *im = -*im;
                }
            }
            Some((gemm.transposed(), Shape::Triangle(mirror::Stored { is_lower: !out.is_lower(), is_hermitian })))
        }
        _ => None,
    }
}

/// The blocking, and the number of tasks. A triangle is cut into areas here, and so is blocked as if for one thread.
#[inline(never)]
fn tasks<S: Isa, T: Real>(gemm: &Gemm, shape: Shape, threads: usize) -> (Blocking, usize) {
    let is_triangle = matches!(shape, Shape::Triangle(_));
    let blocking = Blocking::new::<S, T>(gemm, shape, 1, if is_triangle { 1 } else { threads });
    let worth = (gemm.work::<T>() / (2 * TASK_WORK)).min(gemm.columns * gemm.left.format.size() / 128);
    let count = if is_triangle { worth.clamp(1, threads) } else { blocking.of_each() };
    (blocking, count)
}

#[inline(always)]
pub fn plan<S: Isa, T: Real>(_: S, linear: &Linear, threads: usize) -> LinearPlan {
    let mut plan = LinearPlan { workspace_bytes: 0, strategy: "gemm_mirrored", tile: [0; 2], workers: 1 };
    for term in 0..2 {
        let Some((gemm, shape)) = products(linear, term) else { break };
        plan.tile = gemm.tile::<S, T>();
        if let Shape::Triangle(_) = shape {
            plan.strategy = "gemm_triangle";
        }
        if as_one_job::<S, T>(&gemm, shape).is_some() {
            continue;
        }
        let (blocking, count) = tasks::<S, T>(&gemm, shape, threads);
        plan.workspace_bytes = plan.workspace_bytes.max(blocking.workspace_bytes * if count > 1 { threads } else { 1 });
        plan.workers = threads.min(count);
    }
    plan
}

/// # Safety
/// As for `Backend::enqueue`.
#[inline(never)]
pub unsafe fn run<S: Isa, T: Real>(isa: S, crew: Crew, linear: &Linear, member: usize) -> Result<()> {
    for term in 0..2 {
        let Some((gemm, shape)) = products(linear, term) else { break };
        if let Some(reals) = as_one_job::<S, T>(&gemm, shape) {
            // SAFETY: passed on.
            unsafe { run_apart::<S, T>(isa, &gemm, shape, member, reals) };
            continue;
        }
        let (blocking, count) = tasks::<S, T>(&gemm, shape, crew.threads());
        crew.for_each(count, gemm.work::<T>() <= 2 * BRIEF_TASKS * TASK_WORK, &|task, slot| {
            let block = match (shape, linear.shaped()) {
                (Shape::Triangle(stored), Some(out)) => {
                    let turned = Pattern { below: out.pattern.above, above: out.pattern.below, ..out.pattern };
                    let columns = share(&turned, task, count, T::Wide::<S>::LANES);
                    Block { rows: if stored.is_lower { columns.start..gemm.rows } else { 0..columns.end }, columns }
                }
                _ => blocking.block(task),
            };
            let mut stack = Stack::new();
            let scratch = crew.scratch(&mut stack, slot, blocking.workspace_bytes);
            // SAFETY: passed on; tasks share no output, and each slot has its own part of the workspace.
            unsafe { blocking.run::<S, T>(isa, &gemm, member, &block, scratch) }
        })?;
    }
    Ok(())
}

/// In a frame of its own, so that its scratch memory is off the stack when a task takes its own.
#[inline(never)]
unsafe fn run_apart<S: Isa, T: Real>(isa: S, gemm: &Gemm, shape: Shape, member: usize, reals: [usize; 2]) {
    // SAFETY: passed on.
    unsafe { run_one_job::<S, T>(isa, gemm, shape, member, reals) }
}
