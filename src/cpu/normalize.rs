//! Softmax and layer normalisation: a few passes over a row while it is in the cache.

use super::elementwise::{Interpreter, lanes};
use super::grid::{Block, Grid, Strip};
use super::row::fold;
use super::simd::{Isa, Pack, Vector};
use super::step::{Context, Scratch, Split, Step, TASK_ELEMENTS, pieces};
use crate::kernel::{Kernel, NormalizeOp, View};
use crate::tensor::DType;

pub struct Normalize<S> {
    isa: S,
    op: NormalizeOp,
    x: Grid,
    epilogue: Interpreter,
    /// Whether rows are written straight to the output.
    direct: bool,
    rows: Split,
}

impl<S: Isa> Normalize<S> {
    pub fn new(isa: S, kernel: &Kernel, op: NormalizeOp, x: &View) -> Self {
        let (x, epilogue) = (Grid::new(x), Interpreter::new(&kernel.expr, &kernel.out));
        let direct = kernel.expr.is_identity() && epilogue.out.has_unit_stride();
        Self { isa, op, rows: Split::new(x.rows.len(), TASK_ELEMENTS / 2 / x.columns, 1), x, epilogue, direct }
    }

    #[inline(always)]
    unsafe fn run_task(&self, task: usize, context: &Context, mut scratch: Scratch) {
        let len = self.x.columns;
        let block = Block { rows: self.rows.piece(task), columns: 0..len };
        let spill = Strip::dense(scratch.take::<f32>(self.rows.size * len), 4, len);
        // SAFETY: the spill holds the block, and each row has `len` floats.
        unsafe {
            if !self.x.has_unit_stride() {
                self.x.for_each_strip(context, &block, |strip, rows| {
                    lanes::load(spill.from(rows.start, 0), strip, DType::F32, [rows.len(), len]);
                });
            }
            for (index, row) in block.rows.clone().enumerate() {
                let own = |grid: &Grid, usable| {
                    if usable { grid.strip(context, row, 0).at(0, 0) } else { spill.at(index, 0) }
                };
                self.normalize(own(&self.x, self.x.has_unit_stride()), own(&self.epilogue.out, self.direct), len);
            }
            if !self.direct {
                self.epilogue.run(self.isa, context, &block, Some(spill), scratch);
            }
        }
    }

    /// `source` and `target` may be the same row.
    #[inline(always)]
    unsafe fn normalize(&self, source: *mut f32, target: *mut f32, len: usize) {
        let (isa, row) = (self.isa, (source.cast_const(), len));
        let zero = Vector::splat(isa, 0.0);
        macro_rules! sum {
            (|$x:ident, $at:pat_param, $count:pat_param| $term:expr) => {
                fold(
                    zero,
                    isa,
                    row,
                    #[inline(always)]
                    |$x, $at, $count| $term,
                    #[inline(always)]
                    |a, b| a + b,
                )
                .sum()
            };
        }
        macro_rules! write_from {
            ($row:expr, |$x:ident| $value:expr) => {
                for piece in pieces(0..len, Vector::<S>::LANES) {
                    let $x = Vector::load_first(isa, $row.add(piece.start), piece.len());
                    $value.store_first(target.add(piece.start), piece.len());
                }
            };
        }
        // SAFETY: every pass stays within `len`.
        unsafe {
            match self.op {
                NormalizeOp::Softmax | NormalizeOp::LogSoftmax => {
                    // The maximum skips NaN, which still reaches every element through the sum.
                    let lowest = zero.filled(f32::NEG_INFINITY);
                    let top = fold(
                        lowest,
                        isa,
                        row,
                        #[inline(always)]
                        |x, _, _| x,
                        #[inline(always)]
                        |a, b| a.at_least(b),
                    )
                    .largest();
                    if self.op == NormalizeOp::LogSoftmax {
                        // The weights of 1 are summed apart, or they would swallow the small ones.
                        let small = sum!(|x, _, _| (x - top).if_equal(zero, zero, (x - top).exp_of_negative()));
                        let ones = sum!(|x, _, _| (x - top).if_equal(zero, zero.filled(1.0), zero));
                        let logarithm = (ones - 1.0 + small).ln_1p();
                        write_from!(source, |x| x - top - logarithm);
                    } else {
                        let total = sum!(|x, at, count| {
                            let weight = (x - top).exp_of_negative();
                            weight.store_first(target.add(at), count);
                            weight
                        });
                        write_from!(target, |weight| weight * total.recip());
                    }
                }
                NormalizeOp::Layer { epsilon } | NormalizeOp::Rms { epsilon } => {
                    // The mean is kept in two parts, for the digits of a row whose mean dwarfs its spread.
                    let centred = matches!(self.op, NormalizeOp::Layer { .. });
                    let rough = if centred { sum!(|x, _, _| x) / len as f32 } else { 0.0 };
                    let residue = if centred { sum!(|x, _, _| x - rough) / len as f32 } else { 0.0 };
                    let variance = sum!(|x, _, _| (x - rough - residue) * (x - rough - residue)) / len as f32;
                    let scale = (variance + epsilon).sqrt().recip();
                    write_from!(source, |x| (x - rough - residue) * scale);
                }
            }
        }
    }
}

impl<S: Isa> Step for Normalize<S> {
    fn strategy(&self) -> String {
        format!("normalize_f32_{}", S::NAME)
    }

    fn tasks(&self) -> usize {
        self.rows.count()
    }

    fn scratch_bytes(&self) -> usize {
        Scratch::bytes::<f32>(self.rows.size * self.x.columns) + self.epilogue.scratch_bytes()
    }

    unsafe fn run(&self, task: usize, context: &Context, scratch: Scratch) {
        self.isa.enter(
            #[inline(always)]
            // SAFETY: passed on.
            || unsafe { self.run_task(task, context, scratch) },
        );
    }
}
