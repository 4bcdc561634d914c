//! Softmax and layer normalisation: a few passes over a row while it is in the cache.

use super::elementwise::{Interpreter, lanes};
use super::grid::{Block, Grid, Strip};
use super::row::{fold, fold_chains};
use super::simd::{Isa, Pack, Vector};
use super::step::{Context, Scratch, Split, Step, TASK_ELEMENTS};
use crate::kernel::{Expr, Kernel, NormalizeOp, Op, View};
use crate::tensor::DType;

pub struct Normalize<S> {
    isa: S,
    op: NormalizeOp,
    x: Grid,
    epilogue: Interpreter,
    /// A norm's factor and shift, if they are all of its expression. They are then applied in registers.
    affine: [Option<Grid>; 2],
    /// Whether rows are written straight to the output.
    direct: bool,
    rows: Split,
}

/// The operands of `body * factor + shift`, where the shift may be missing, if vectors can load them.
fn as_affine(expr: &Expr) -> Option<[Option<Grid>; 2]> {
    let step = |reg, op| {
        let (instruction, is_float) = (expr.instruction(reg), expr.dtype(reg) == DType::F32);
        let grid = Grid::new(expr.loaded_view(instruction.args[1]).filter(|_| instruction.op == op && is_float)?);
        [0, 4].contains(&grid.column_stride).then_some((instruction.args[0], grid))
    };
    let (product, shift) = step(expr.result(), Op::Add).unzip();
    let (body, factor) = step(product.unwrap_or(expr.result()), Op::Mul)?;
    (expr.instruction(body).op == Op::Body).then_some([Some(factor), shift])
}

/// A row of f32, or one value for all of it.
#[derive(Clone, Copy)]
struct Coefficients<S: Isa>(Option<*const f32>, Vector<S>);

impl<S: Isa> Coefficients<S> {
    #[inline(always)]
    unsafe fn new(isa: S, strip: Option<Strip>, missing: f32) -> Self {
        // SAFETY: the caller's strip has a row.
        let first = strip.map_or(missing, |strip| unsafe { strip.at::<f32>(0, 0).read_unaligned() });
        Self(
            strip.filter(|strip| strip.column_stride != 0).map(|strip| strip.at::<f32>(0, 0).cast_const()),
            Vector::splat(isa, first),
        )
    }

    #[inline(always)]
    unsafe fn at(self, isa: S, at: usize, count: usize) -> Vector<S> {
        match self.0 {
            // SAFETY: the caller stays within the row.
            Some(row) => unsafe { Vector::load_first(isa, row.add(at), count) },
            None => self.1,
        }
    }
}

impl<S: Isa> Normalize<S> {
    pub fn new(isa: S, kernel: &Kernel, op: NormalizeOp, x: &View) -> Self {
        let (x, epilogue) = (Grid::new(x), Interpreter::new(&kernel.expr, &kernel.out));
        let is_norm = matches!(op, NormalizeOp::Layer { .. } | NormalizeOp::Rms { .. });
        let affine = as_affine(&kernel.expr).filter(|_| is_norm && epilogue.out.has_unit_stride());
        let direct = affine.is_some() || (kernel.expr.is_identity() && epilogue.out.has_unit_stride());
        let affine = affine.unwrap_or_default();
        Self { isa, op, rows: Split::new(x.rows.len(), TASK_ELEMENTS / 2 / x.columns, 1), x, epilogue, affine, direct }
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
                let source: *mut f32 = own(&self.x, self.x.has_unit_stride());
                // Even a small tensor's next row may be in another core's cache.
                if self.x.has_unit_stride() {
                    lanes::fetch_ahead(source.wrapping_byte_offset(self.x.rows.stride).cast(), 4 * len);
                }
                let affine = self.affine.each_ref().map(
                    #[inline(always)]
                    |grid| grid.as_ref().map(|grid| grid.strip(context, row, 0)),
                );
                self.normalize(source, own(&self.epilogue.out, self.direct), len, affine);
            }
            if !self.direct {
                self.epilogue.run(self.isa, context, &block, Some(spill), scratch);
            }
        }
    }

    /// `source` and `target` may be the same row.
    ///
    /// # Safety
    /// Both have `len` floats, and so has a row of `affine` that is not one value.
    #[inline(always)]
    unsafe fn normalize(&self, source: *mut f32, target: *mut f32, len: usize, affine: [Option<Strip>; 2]) {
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
            ($row:expr, |$x:ident, $at:ident, $count:ident| $value:expr) => {{
                let (lanes, whole) = (Vector::<S>::LANES, len / Vector::<S>::LANES * Vector::<S>::LANES);
                for $at in (0..whole).step_by(lanes) {
                    let ($x, $count) = (Vector::load(isa, $row.add($at)), lanes);
                    $value.store_first(target.add($at), $count);
                }
                if whole < len {
                    let ($at, $count) = (whole, len - whole);
                    let $x = Vector::load_masked(isa, $row.add($at), $count);
                    $value.store_masked(target.add($at), $count);
                }
            }};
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
                        write_from!(source, |x, at, count| x - top - logarithm);
                    } else {
                        let total = sum!(|x, at, count| {
                            let weight = (x - top).exp_of_negative();
                            weight.store_first(target.add(at), count);
                            weight
                        });
                        write_from!(target, |weight, at, count| weight * total.recip());
                    }
                }
                NormalizeOp::Layer { epsilon } | NormalizeOp::Rms { epsilon } => {
                    // The mean is kept in two parts, for the digits of a row whose mean dwarfs its spread.
                    let centred = matches!(self.op, NormalizeOp::Layer { .. });
                    let share = (len as f32).recip();
                    let rough = if centred { sum!(|x, _, _| x) * share } else { 0.0 };
                    let [sum, squares] = fold_chains::<_, 4>(
                        len,
                        Vector::<S>::LANES,
                        [zero; 2],
                        #[inline(always)]
                        |[sum, squares], at, count| {
                            let away = (Vector::load_first(isa, source.add(at), count) - rough).first_or(count, zero);
                            [sum + away, away.mul_add(away, squares)]
                        },
                        #[inline(always)]
                        |a, b| [a[0] + b[0], a[1] + b[1]],
                    );
                    let residue = if centred { sum.sum() * share } else { 0.0 };
                    let variance = squares.sum() * share - residue * residue;
                    let scale = (if variance < 0.0 { epsilon } else { variance + epsilon }).sqrt().recip();
                    let (factors, shifts) =
                        (Coefficients::new(isa, affine[0], 1.0), Coefficients::new(isa, affine[1], -0.0));
                    write_from!(source, |x, at, count| (x - rough - residue) * scale * factors.at(isa, at, count)
                        + shifts.at(isa, at, count));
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
