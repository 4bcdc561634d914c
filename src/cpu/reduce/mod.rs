//! Reductions. Vectors run along the reduced elements if those are adjacent, and else across the outputs.
//!
//! An index is found in two passes: first the extreme, then where it is.

mod lanewise;

use std::ops::Range;

use super::elementwise::Interpreter;
use super::elementwise::combine::{Combine, combining};
use super::elementwise::lanes::{Lane, with_lane};
use super::grid::{Blocks, Grid, Strip, Walk};
use super::map::coalesce_kernel;
use super::row::fold;
use super::simd::{Isa, Pack, Vector, prefetch_near};
use super::step::{Context, Scratch, Step, TASK_ELEMENTS, pieces};
use crate::kernel::{Kernel, Op, ReduceOp, View};
use crate::tensor::{DType, Dims};

/// Outputs side by side in a task, when vectors run across them.
const WIDTH: usize = 1024;

/// Elements of a strided run that are gathered at a time.
const GROUP: usize = 4096;

/// A reduction of fewer elements cannot fill the vectors that run along it.
const SHORT: usize = 16;

pub struct Reduce<S> {
    isa: S,
    op: ReduceOp,
    /// For all but the f32 that vectors reach in place.
    lanewise: Option<Box<dyn Combine>>,
    /// The first element that each output reduces, and the way from there to the others.
    firsts: Grid,
    reduced: Walk,
    across: bool,
    epilogue: Interpreter,
    blocks: Blocks,
}

impl<S: Isa> Reduce<S> {
    /// There must be something to reduce.
    pub fn new(isa: S, mut kernel: Kernel, op: ReduceOp, x: &View, threads: usize) -> Self {
        let mut firsts = x.permute(&(0..kernel.out.rank()).collect::<Dims>());
        let mut reduced = x.permute(&(kernel.out.rank()..x.rank()).collect::<Dims>());
        if !is_arg(op) {
            reduced = reduced.permute(&reduced.memory_order());
        }
        coalesce_kernel(&mut kernel, [&mut firsts]);
        let (firsts, reduced) = (Grid::new(&firsts), Walk::new(&reduced, 0..reduced.rank()));
        let is_strided = firsts.has_unit_stride() && reduced.stride != x.dtype.size() as isize;
        let across = firsts.columns > 1 && (is_strided || reduced.len() < SHORT);
        let in_place = x.dtype == DType::F32 && (!across || firsts.has_unit_stride());
        let lanewise = (!in_place).then(|| combining(operation(op), x.dtype));
        // Memory is read fastest in long runs, so outputs side by side are cut up no more than the threads need.
        let fewest = if across { (kernel.out.len() / threads).clamp(64, WIDTH) } else { 1 };
        let outputs = (2 * TASK_ELEMENTS / reduced.len()).clamp(fewest, TASK_ELEMENTS);
        let blocks = Blocks::new(&firsts, outputs, if across { WIDTH } else { outputs });
        Self {
            isa,
            op,
            lanewise,
            firsts,
            reduced,
            across,
            epilogue: Interpreter::new(&kernel.expr, &kernel.out),
            blocks,
        }
    }

    #[inline(always)]
    unsafe fn run_task(&self, task: usize, context: &Context, mut scratch: Scratch) {
        let block = self.blocks.block(task);
        let size = if is_arg(self.op) { 8 } else { self.firsts.dtype.size() };
        let results = Strip::dense(scratch.take::<i64>(self.blocks.capacity()), size, self.blocks.columns.size);
        let (buffer, spare) = (scratch.take::<u64>(GROUP).cast(), scratch.take::<u64>(self.blocks.columns.size).cast());
        for (index, row) in block.rows.clone().enumerate() {
            let firsts = self.firsts.strip(context, row, block.columns.start);
            let results = results.from(index, 0);
            let totals = if is_arg(self.op) || self.lanewise.is_some() { spare } else { results.start };
            let job = &Job { firsts, totals, results, outputs: block.columns.len(), buffer };
            // SAFETY: the job is one row of this task's block.
            unsafe {
                match (&self.lanewise, operation(self.op)) {
                    (Some(combine), _) => self.combine_lanes(job, &**combine),
                    (_, Op::Add) => self.combine(
                        job,
                        0.0,
                        #[inline(always)]
                        |a, b| a + b,
                    ),
                    (_, Op::Mul) => self.combine(
                        job,
                        1.0,
                        #[inline(always)]
                        |a, b| a * b,
                    ),
                    (_, Op::Max) => self.combine(
                        job,
                        f32::NEG_INFINITY,
                        #[inline(always)]
                        |a, b| a.max(b),
                    ),
                    _ => self.combine(
                        job,
                        f32::INFINITY,
                        #[inline(always)]
                        |a, b| a.min(b),
                    ),
                }
                if let ReduceOp::ArgMax { last } | ReduceOp::ArgMin { last } = self.op {
                    with_lane!(Lane::of(self.firsts.dtype), T => self.locate::<T>(job, last));
                } else if self.lanewise.is_some() {
                    self.narrow(job);
                }
            }
        }
        // SAFETY: the results are complete.
        unsafe { self.epilogue.run(self.isa, context, &block, Some(results), scratch) };
    }

    #[inline(always)]
    unsafe fn combine(&self, job: &Job, identity: f32, combine: impl Fn(Vector<S>, Vector<S>) -> Vector<S> + Copy) {
        let (isa, len, lanes) = (self.isa, self.reduced.len(), Vector::<S>::LANES);
        let (identity, divisor) =
            (Vector::splat(isa, identity), if self.op == ReduceOp::Mean { len as f32 } else { 1.0 });
        // SAFETY: reads follow the reduced axes from this row's outputs, and totals have room for whole vectors.
        unsafe {
            if self.across {
                let (totals, partials) = (job.totals.cast::<f32>(), job.buffer.cast::<f32>());
                let row = |index: usize| job.firsts.at::<f32>(0, 0).wrapping_byte_offset(self.reduced.offset(index));
                for group in pieces(0..len, len.isqrt().max(256)) {
                    for indices in pieces(group.clone(), 4) {
                        let rows = [0, 1, 2, 3].map(
                            #[inline(always)]
                            |turn| row((indices.start + turn).min(len - 1)),
                        );
                        for Range { start, end } in pieces(0..job.outputs, lanes) {
                            let mut sum = if indices.start == group.start {
                                identity
                            } else {
                                Vector::load(isa, partials.add(start))
                            };
                            for row in rows.into_iter().take(indices.len()) {
                                prefetch_near(
                                    row.wrapping_add(start).wrapping_byte_offset(4 * self.reduced.stride).cast(),
                                );
                                sum = combine(sum, Vector::load_first(isa, row.add(start), end - start));
                            }
                            sum.store(partials.add(start));
                        }
                    }
                    for start in (0..job.outputs).step_by(lanes) {
                        let before = if group.start == 0 { identity } else { Vector::load(isa, totals.add(start)) };
                        let total = combine(before, Vector::load(isa, partials.add(start)));
                        (if group.end == len { total / divisor } else { total }).store(totals.add(start));
                    }
                }
                return;
            }
            for output in 0..job.outputs {
                let mut total = identity;
                for run in pieces(0..len, self.reduced.run) {
                    for group in pieces(run, GROUP) {
                        let row = (self.group(job, output, &group).cast(), group.len());
                        total = combine(
                            total,
                            fold(
                                identity,
                                isa,
                                row,
                                #[inline(always)]
                                |x, _, _| x,
                                combine,
                            ),
                        );
                    }
                }
                for _ in 0..lanes.ilog2() {
                    let [low, high] = total.zip::<1>(total);
                    total = combine(low, high);
                }
                job.totals.cast::<f32>().add(output).write(total.lanes()[0] / divisor);
            }
        }
    }
}

/// One row of outputs.
struct Job {
    firsts: Strip,
    /// A lane for each output.
    totals: *mut u8,
    results: Strip,
    outputs: usize,
    /// Room for `GROUP` lanes.
    buffer: *mut u8,
}

fn operation(op: ReduceOp) -> Op {
    match op {
        ReduceOp::Sum | ReduceOp::Mean => Op::Add,
        ReduceOp::Product => Op::Mul,
        ReduceOp::Max | ReduceOp::ArgMax { .. } => Op::Max,
        ReduceOp::Min | ReduceOp::ArgMin { .. } => Op::Min,
    }
}

fn is_arg(op: ReduceOp) -> bool {
    matches!(op, ReduceOp::ArgMax { .. } | ReduceOp::ArgMin { .. })
}

impl<S: Isa> Step for Reduce<S> {
    fn strategy(&self) -> String {
        format!("reduce_{}_{}_{}", self.firsts.dtype, if self.across { "across" } else { "along" }, S::NAME)
    }

    fn tasks(&self) -> usize {
        self.blocks.count()
    }

    fn scratch_bytes(&self) -> usize {
        Scratch::total_bytes::<u64>(&[self.blocks.capacity(), GROUP, self.blocks.columns.size])
            + self.epilogue.scratch_bytes()
    }

    unsafe fn run(&self, task: usize, context: &Context, scratch: Scratch) {
        self.isa.enter(
            #[inline(always)]
            // SAFETY: passed on.
            || unsafe { self.run_task(task, context, scratch) },
        );
    }
}
