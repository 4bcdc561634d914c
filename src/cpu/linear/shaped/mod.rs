//! Kernels with a matrix that is stored in part.
//!
//! Level 2 reads that matrix once, column by column. Level 3 runs on the product's micro-kernel. How a sum is cut up
//! depends on the sizes alone.

mod columns;
mod leaf;
pub mod mirror;
mod outer;
mod products;
pub mod staircase;
mod triangular;
mod vector;

use std::ops::Range;

use super::crew::Crew;
use crate::cpu::simd::{Isa, Real};
use crate::cpu::step::Split;
use crate::error::Result;
use crate::kernel::LinearPlan;
use crate::kernel::linear::{Factor, Linear, LinearOp, Pattern};

/// The bytes of a matrix that are worth handing to another thread in level 2.
const TASK_BYTES: usize = 128 << 10;

/// Evaluates `$code` with `$way` as the module that computes one member.
macro_rules! with_way {
    ($linear:expr, $way:ident => $code:expr) => {
        match $linear.op {
            LinearOp::Apply { .. } | LinearOp::Triangular { .. } if $linear.n == 1 => {
                use vector as $way;
                $code
            }
            LinearOp::Rank { k, alpha, beta, .. } if alpha == Factor::ZERO || (k == 1 && beta == Factor::ONE) => {
                use outer as $way;
                $code
            }
            LinearOp::Apply { .. } | LinearOp::Rank { .. } => {
                use products as $way;
                $code
            }
            _ => {
                use triangular as $way;
                $code
            }
        }
    };
}

/// The plan of one member.
#[inline(never)]
fn plan_member<S: Isa, T: Real>(isa: S, linear: &Linear, threads: usize) -> LinearPlan {
    with_way!(linear, way => way::plan::<S, T>(isa, linear, threads))
}

#[inline(always)]
unsafe fn run_member<S: Isa, T: Real>(isa: S, crew: Crew, linear: &Linear, member: usize) -> Result<()> {
    // SAFETY: passed on.
    with_way!(linear, way => unsafe { way::run::<S, T>(isa, crew, linear, member) })
}

/// The members of each task, if threads take whole members and do not share each.
fn members<S: Isa, T: Real>(isa: S, linear: &Linear, threads: usize) -> Option<Split> {
    let whole = linear.batch > 1 && (linear.batch >= threads || plan_member::<S, T>(isa, linear, threads).workers == 1);
    let each = linear.shaped()?.pattern.elements() * linear.format().size() + 1024;
    whole.then(|| Split::new(linear.batch, TASK_BYTES / each, 1))
}

pub fn plan<S: Isa, T: Real>(isa: S, linear: &Linear, threads: usize) -> LinearPlan {
    let Some(members) = members::<S, T>(isa, linear, threads) else { return plan_member::<S, T>(isa, linear, threads) };
    let alone = plan_member::<S, T>(isa, linear, 1);
    LinearPlan { workspace_bytes: alone.workspace_bytes * threads, workers: threads.min(members.count()), ..alone }
}

/// # Safety
/// As for `Backend::enqueue`.
pub unsafe fn run<S: Isa, T: Real>(isa: S, crew: Crew, linear: &Linear) -> Result<()> {
    let Some(members) = members::<S, T>(isa, linear, crew.threads()) else {
        // SAFETY: passed on.
        return (0..linear.batch).try_for_each(|member| unsafe { run_member::<S, T>(isa, crew, linear, member) });
    };
    let bytes = plan_member::<S, T>(isa, linear, 1).workspace_bytes;
    crew.for_each(members.count(), false, &|task, slot| {
        let alone = crew.alone(slot, bytes);
        for member in members.piece(task) {
            // SAFETY: passed on; each slot has its own part of the workspace.
            unsafe { run_member::<S, T>(isa, alone, linear, member) }.expect("only starting threads can fail");
        }
    })
}

/// # Safety
/// As for `Backend::enqueue`.
#[inline(never)]
pub unsafe fn run_if_small<S: Isa, T: Real>(isa: S, linear: &Linear) -> bool {
    // Not through `plan_member`, so that the parts which are not asked for fold away.
    let plan = with_way!(linear, way => way::plan::<S, T>(isa, linear, 2));
    let alone = Crew { pool: None, workspace: 0 };
    // SAFETY: passed on.
    plan.workers == 1 && plan.workspace_bytes == 0 && unsafe { run_member::<S, T>(isa, alone, linear, 0) }.is_ok()
}

/// Whether `share` makes its shares unequal in length.
#[inline(always)]
fn is_tapered(pattern: &Pattern) -> bool {
    pattern.below.min(pattern.above) == 0 && 2 * (pattern.below + pattern.above) >= pattern.size[1]
}

/// One of `count` runs of columns that hold about equally many elements. They start at multiples of `unit`.
#[inline(always)]
fn share(pattern: &Pattern, index: usize, count: usize, unit: usize) -> Range<usize> {
    if count == 1 { 0..pattern.size[1] } else { share_of_several(pattern, index, count, unit) }
}

#[inline(never)]
fn share_of_several(pattern: &Pattern, index: usize, count: usize, unit: usize) -> Range<usize> {
    let columns = pattern.size[1];
    let start = |index: usize| {
        if index == 0 || index == count {
            return index.min(1) * columns;
        }
        let part = index as f64 / count as f64;
        let part = match (is_tapered(pattern), pattern.is_lower()) {
            (false, _) => part,
            (true, true) => 1.0 - (1.0 - part).sqrt(),
            (true, false) => part.sqrt(),
        };
        (((part * columns as f64) as usize + unit / 2) / unit * unit).min(columns)
    };
    start(index)..start(index + 1)
}
