//! Reductions of f32. Vectors run along the reduced elements if those are adjacent, and else across the outputs.

use super::elementwise::{Interpreter, lanes};
use super::grid::{Grid, Strip, Walk};
use super::map::{Blocks, coalesce_kernel};
use super::row::fold;
use super::simd::{Isa, Pack, Vector};
use super::step::{Context, Scratch, Step, TASK_ELEMENTS, pieces};
use crate::kernel::{Kernel, ReduceOp, View};
use crate::tensor::{DType, Dims};

/// Outputs side by side in a task, when vectors run across them.
const WIDTH: usize = 256;

/// Elements of a strided run that are gathered at a time.
const GROUP: usize = 4096;

pub struct Reduce<S> {
    isa: S,
    op: ReduceOp,
    /// The first element that each output reduces, and the way from there to the others.
    firsts: Grid,
    reduced: Walk,
    across: bool,
    epilogue: Interpreter,
    blocks: Blocks,
}

impl<S: Isa> Reduce<S> {
    /// There must be something to reduce.
    pub fn new(isa: S, mut kernel: Kernel, op: ReduceOp, x: &View) -> Self {
        let mut firsts = x.permute(&(0..kernel.out.rank()).collect::<Dims>());
        let mut reduced = x.permute(&(kernel.out.rank()..x.rank()).collect::<Dims>());
        if !is_arg(op) {
            reduced = reduced.permute(&reduced.memory_order());
        }
        coalesce_kernel(&mut kernel, [&mut firsts]);
        let (firsts, reduced) = (Grid::new(&firsts), Walk::new(&reduced, 0..reduced.rank()));
        let across = firsts.has_unit_stride() && firsts.columns > 1 && reduced.stride != 4;
        let outputs = (2 * TASK_ELEMENTS / reduced.len()).clamp(if across { 64 } else { 1 }, TASK_ELEMENTS);
        let blocks = Blocks::new(&firsts, outputs, if across { WIDTH } else { outputs });
        Self { isa, op, firsts, reduced, across, epilogue: Interpreter::new(&kernel.expr, &kernel.out), blocks }
    }

    fn outputs(&self) -> usize {
        self.blocks.rows.size * self.blocks.columns.size
    }

    #[inline(always)]
    unsafe fn run_task(&self, task: usize, context: &Context, mut scratch: Scratch) {
        let block = self.blocks.block(task);
        let size = if is_arg(self.op) { 8 } else { 4 };
        let results = Strip::dense(scratch.take::<i64>(self.outputs()), size, self.blocks.columns.size);
        let buffer = scratch.take::<f32>(GROUP);
        for (index, row) in block.rows.clone().enumerate() {
            let firsts = self.firsts.strip(context, row, block.columns.start);
            let job = Job { firsts, results: results.from(index, 0), outputs: block.columns.len(), buffer };
            // SAFETY: the job is one row of this task's block.
            unsafe {
                match self.op {
                    ReduceOp::Sum | ReduceOp::Mean => self.combine(
                        job,
                        0.0,
                        #[inline(always)]
                        |a, b| a + b,
                    ),
                    ReduceOp::Product => self.combine(
                        job,
                        1.0,
                        #[inline(always)]
                        |a, b| a * b,
                    ),
                    ReduceOp::Max => self.combine(
                        job,
                        f32::NEG_INFINITY,
                        #[inline(always)]
                        |a, b| a.max(b),
                    ),
                    ReduceOp::Min => self.combine(
                        job,
                        f32::INFINITY,
                        #[inline(always)]
                        |a, b| a.min(b),
                    ),
                    ReduceOp::ArgMax { last } => self.search(job, 1.0, last),
                    ReduceOp::ArgMin { last } => self.search(job, -1.0, last),
                }
            }
        }
        // SAFETY: the results are complete.
        unsafe { self.epilogue.run(self.isa, context, &block, Some(results), scratch) };
    }

    #[inline(always)]
    unsafe fn combine(&self, job: Job, identity: f32, combine: impl Fn(Vector<S>, Vector<S>) -> Vector<S> + Copy) {
        let (isa, len, lanes) = (self.isa, self.reduced.len(), Vector::<S>::LANES);
        let (identity, divisor) =
            (Vector::splat(isa, identity), if self.op == ReduceOp::Mean { len as f32 } else { 1.0 });
        // SAFETY: reads follow the reduced axes from this row's outputs, and results have room for whole vectors.
        unsafe {
            if self.across {
                let (mut totals, vectors) = ([identity; WIDTH / 4], job.outputs.div_ceil(lanes));
                for group in pieces(0..len, len.isqrt().max(256)) {
                    let mut partials = [identity; WIDTH / 4];
                    for index in group {
                        let row = job.firsts.at::<f32>(0, 0).byte_offset(self.reduced.offset(index));
                        for (partial, piece) in partials.iter_mut().zip(pieces(0..job.outputs, lanes)) {
                            *partial = combine(*partial, Vector::load_first(isa, row.add(piece.start), piece.len()));
                        }
                    }
                    for (total, partial) in totals.iter_mut().zip(&partials[..vectors]) {
                        *total = combine(*total, *partial);
                    }
                }
                for (vector, &total) in totals[..vectors].iter().enumerate() {
                    (total / divisor).store(job.results.at(0, vector * lanes));
                }
                return;
            }
            for output in 0..job.outputs {
                let mut total = identity;
                for start in (0..len).step_by(self.reduced.run) {
                    let start = job.firsts.at::<u8>(0, output).offset(self.reduced.offset(start));
                    let run = Strip { start, row_stride: 0, column_stride: self.reduced.stride };
                    for piece in pieces(0..self.reduced.run, GROUP) {
                        let mut row = run.at::<f32>(0, piece.start);
                        if self.reduced.stride != 4 {
                            row = job.buffer;
                            lanes::load(
                                Strip::dense(row, 4, 0),
                                run.from(0, piece.start),
                                DType::F32,
                                [1, piece.len()],
                            );
                        }
                        total = combine(
                            total,
                            fold(
                                identity,
                                isa,
                                (row, piece.len()),
                                #[inline(always)]
                                |x, _, _| x,
                                combine,
                            ),
                        );
                    }
                }
                let mut result = identity;
                for &lane in &total.lanes()[..lanes.min(self.reduced.run)] {
                    result = combine(result, identity.filled(lane));
                }
                job.results.at::<f32>(0, output).write(result.lanes()[0] / divisor);
            }
        }
    }

    /// Finds the largest of `sign` times each element.
    #[inline(always)]
    unsafe fn search(&self, job: Job, sign: f32, last: bool) {
        let beats = |a: f32, b: f32| a > b || (a.is_nan() && !b.is_nan());
        for output in 0..job.outputs {
            let first = job.firsts.at::<f32>(0, output);
            let (mut best, mut found) = (f32::NEG_INFINITY, 0);
            for index in 0..self.reduced.len() {
                // SAFETY: as for `combine`.
                let value = sign * unsafe { first.byte_offset(self.reduced.offset(index)).read_unaligned() };
                if if last { !beats(best, value) } else { beats(value, best) } {
                    (best, found) = (value, index);
                }
            }
            // SAFETY: as for `combine`.
            unsafe { job.results.at::<i64>(0, output).write(found as i64) };
        }
    }
}

/// One row of outputs.
struct Job {
    firsts: Strip,
    results: Strip,
    outputs: usize,
    /// Room for `GROUP` floats.
    buffer: *mut f32,
}

fn is_arg(op: ReduceOp) -> bool {
    matches!(op, ReduceOp::ArgMax { .. } | ReduceOp::ArgMin { .. })
}

impl<S: Isa> Step for Reduce<S> {
    fn strategy(&self) -> String {
        format!("reduce_f32_{}_{}", if self.across { "across" } else { "along" }, S::NAME)
    }

    fn tasks(&self) -> usize {
        self.blocks.count()
    }

    fn scratch_bytes(&self) -> usize {
        Scratch::bytes::<i64>(self.outputs()) + Scratch::bytes::<f32>(GROUP) + self.epilogue.scratch_bytes()
    }

    unsafe fn run(&self, task: usize, context: &Context, scratch: Scratch) {
        self.isa.enter(
            #[inline(always)]
            // SAFETY: passed on.
            || unsafe { self.run_task(task, context, scratch) },
        );
    }
}
