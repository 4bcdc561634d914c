//! The epilogue of the integer kernels.
//!
//! The leading steps of the usual expressions (scale, bias, residual, clamp, rounding to bytes and back) run on a tile in
//! registers. If that is all, the tile is stored in the output. If not, the interpreter does the rest.

use crate::cpu::elementwise::{Interpreter, Tile, for_tile};
use crate::cpu::grid::{Block, Grid, Strip};
use crate::cpu::patches::TILE_ROWS;
use crate::cpu::simd::bytes::{WHOLE, load_first_bytes, store_first_bytes};
use crate::cpu::simd::{Isa, Pack, Vector};
use crate::cpu::step::{Context, Scratch};
use crate::kernel::{Expr, Kernel, Op, Reg};
use crate::tensor::{DType, Number};

enum Source {
    Constant(f32),
    /// f32 that are adjacent along a row, or all the same.
    Floats(Grid),
    /// Adjacent bytes, with their zero point and scale.
    Bytes(Grid, f32, f32),
}

enum Stage {
    Add(Source),
    Multiply(Source),
    Divide(f32),
    AtLeast(f32),
    AtMost(f32),
    /// Gives the whole number that `Op::Quantize` adds this zero point to.
    Quantize {
        zero: f32,
        dtype: DType,
    },
}

pub struct Requantizer {
    /// Without any, the sums stay integers.
    stages: Option<Vec<Stage>>,
    rest: Interpreter,
    direct: bool,
}

/// A tile of sums, with room for `TILE_ROWS` rows of whole vectors.
pub struct Sums {
    pub strip: Strip,
    /// The row and the column in the output where it starts.
    pub first: [usize; 2],
    pub size: [usize; 2],
    pub correction: Option<Correction>,
}

/// What the zero points take from each sum: `column_term + zero * (row_sum - zero_sum)`.
pub struct Correction {
    pub column_terms: Option<*const i32>,
    pub zeros: Option<*const i32>,
    pub row_sums: Strip,
    pub zero_sum: i32,
}

/// The only instruction that reads `value`.
fn reader(expr: &Expr, value: Reg) -> Option<Reg> {
    let mut readers = (0..).zip(&expr.code).filter(|(_, instruction)| instruction.args().contains(&value));
    readers.next().filter(|_| readers.next().is_none()).map(|(reg, _)| reg)
}

/// What `reg` does to `value`, if that can be a stage. A quantised value is dequantised by the zero point that it has.
fn stage(expr: &Expr, reg: Reg, value: Reg, is_reachable: impl Fn(&Grid) -> bool + Copy) -> Option<Stage> {
    let constant =
        |reg: Reg| expr.constant_value(reg).map(|value| value.to_f64() as f32).filter(|value| !value.is_nan());
    let grid = |reg: Reg| expr.loaded_view(reg).map(Grid::new).filter(is_reachable);
    let source = |reg: Reg| match *expr.instruction(reg).args() {
        [x, zero, scale] if expr.instruction(reg).op == Op::Dequantize => {
            let bytes = grid(x).filter(|grid| grid.dtype.size() == 1 && grid.has_unit_stride())?;
            Some(Source::Bytes(bytes, constant(zero)?, constant(scale)?))
        }
        _ => constant(reg).map(Source::Constant).or_else(|| grid(reg).map(Source::Floats)),
    };
    let (instruction, before) = (expr.instruction(reg), expr.instruction(value));
    let [a, b, c] = instruction.args;
    let other = if a == value { b } else { a };
    match (before.op == Op::Quantize, instruction.op) {
        (true, Op::Dequantize) if a == value && b == before.args[1] => source(c).map(Stage::Multiply),
        (true, Op::Cast) if instruction.dtype == DType::F32 => source(before.args[1]).map(Stage::Add),
        (false, Op::Add) => source(other).map(Stage::Add),
        (false, Op::Mul) => source(other).map(Stage::Multiply),
        (false, Op::Div) => constant(b).map(Stage::Divide),
        (false, Op::Max) => constant(other).map(Stage::AtLeast),
        (false, Op::Min) => constant(other).map(Stage::AtMost),
        (false, Op::Quantize) if instruction.dtype.size() == 1 => {
            constant(b).map(|zero| Stage::Quantize { zero, dtype: instruction.dtype })
        }
        _ => None,
    }
}

impl Requantizer {
    /// No tile will cross a multiple of `group_rows`.
    pub fn new(kernel: &Kernel, group_rows: usize) -> Self {
        let (expr, out) = (&kernel.expr, Grid::new(&kernel.out));
        let is_reachable = |grid: &Grid| {
            (grid.has_unit_stride() || grid.column_stride == 0) && grid.rows.run.is_multiple_of(group_rows)
        };
        let body = (0..).zip(&expr.code).find(|(_, instruction)| instruction.op == Op::Body).map(|(reg, _)| reg);
        let is_conversion = |&reg: &Reg| (expr.instruction(reg).op, expr.dtype(reg)) == (Op::Cast, DType::F32);
        let Some(mut current) = body.and_then(|body| reader(expr, body)).filter(is_conversion) else {
            return Self { stages: None, rest: Interpreter::new(expr, &kernel.out), direct: false };
        };
        let mut stages = Vec::new();
        while let Some((reg, stage)) =
            reader(expr, current).and_then(|reg| Some((reg, stage(expr, reg, current, is_reachable)?)))
        {
            stages.push(stage);
            current = reg;
        }
        let direct = current == expr.result() && is_reachable(&out);
        if !direct && expr.instruction(current).op == Op::Quantize {
            stages.pop();
            current = expr.instruction(current).args[0];
        }
        let mut rest = Expr::default();
        let result = rest.splice(expr, |rest, reg, _| (reg == current).then(|| rest.body(expr.dtype(reg))));
        Self { stages: Some(stages), rest: Interpreter::new(&rest.finish(result), &kernel.out), direct }
    }

    /// Whether tiles go from the registers to the output. If not, they stay where they are.
    pub fn is_direct(&self) -> bool {
        self.direct
    }

    pub fn scratch_bytes(&self) -> usize {
        if self.direct { 0 } else { self.rest.scratch_bytes() }
    }

    /// # Safety
    /// As for `Step::run`, with the tile belonging to this task.
    #[inline(never)]
    pub unsafe fn finish<S: Isa>(&self, isa: S, context: &Context, sums: &Sums) {
        isa.enter(
            #[inline(always)]
            // SAFETY: the pieces cover the tile.
            || unsafe {
                let (lanes, columns, mut column) = (S::F32_LANES, sums.size[1], 0);
                while S::TILE_VECTORS > 2 && column + 4 * lanes <= columns {
                    self.piece::<S, 4>(isa, context, sums, column, lanes);
                    column += 4 * lanes;
                }
                while column + 2 * lanes <= columns {
                    self.piece::<S, 2>(isa, context, sums, column, lanes);
                    column += 2 * lanes;
                }
                while column < columns {
                    self.piece::<S, 1>(isa, context, sums, column, lanes.min(columns - column));
                    column += lanes;
                }
            },
        );
    }

    /// `N` vectors from `column` on, each of `count` lanes. Rows past the tile's repeat its last.
    #[inline(always)]
    unsafe fn piece<S: Isa, const N: usize>(
        &self,
        isa: S,
        context: &Context,
        sums: &Sums,
        column: usize,
        count: usize,
    ) {
        let (lanes, last) = (S::F32_LANES, sums.size[0] - 1);
        let at = |strip: Strip, row: usize, vector: usize, size: usize| {
            strip.at::<u8>(row.min(last), 0).wrapping_add(vector * lanes * size)
        };
        let placed = |grid: &Grid| grid.strip(context, sums.first[0], sums.first[1] + column);
        let (own, mut integers) = (sums.strip.from(0, column), [[isa.splat_u32s(0); N]; TILE_ROWS]);
        // SAFETY: scratch has whole vectors, and of the output and the operands only `count` lanes are touched.
        unsafe {
            let of_column = |list: *const i32, vector: usize| list.add(column + vector * lanes).cast::<S::u32s>();
            for_tile!(integers, |x, row, vector| *x = at(own, row, vector, 4).cast::<S::u32s>().read_unaligned());
            if let Some(Correction { column_terms: Some(terms), .. }) = sums.correction {
                for_tile!(integers, |x, _, vector| *x = isa.sub_u32s(*x, of_column(terms, vector).read_unaligned()));
            }
            if let Some(Correction { zeros: Some(zeros), row_sums, zero_sum, .. }) = sums.correction {
                for_tile!(integers, |x, row, vector| {
                    let factor = row_sums.at::<i32>(row.min(last), 0).read().wrapping_sub(zero_sum) as u32;
                    *x = isa
                        .sub_u32s(*x, isa.mul_u32s(of_column(zeros, vector).read_unaligned(), isa.splat_u32s(factor)))
                });
            }
            let Some(stages) = &self.stages else {
                for_tile!(integers, |x, row, vector| at(own, row, vector, 4).cast::<S::u32s>().write_unaligned(*x));
                return;
            };

            let mut tile: Tile<S, TILE_ROWS, N> = [[Vector::splat(isa, 0.0); N]; TILE_ROWS];
            for_tile!(tile, |x, row, vector| *x = Vector::from_bits(isa, isa.to_floats(integers[row][vector])));
            macro_rules! combine {
                ($source:expr, $operator:tt) => {
                    match *$source {
                        Source::Constant(value) => for_tile!(tile, |x, _, _| *x = *x $operator value),
                        Source::Floats(ref grid) if grid.column_stride == 0 => {
                            let strip = placed(grid);
                            for_tile!(tile, |x, row, _| *x = *x $operator at(strip, row, 0, 4).cast::<f32>().read_unaligned())
                        }
                        Source::Floats(ref grid) => {
                            let strip = placed(grid);
                            for_tile!(tile, |x, row, vector| {
                                *x = *x $operator Vector::load_first(isa, at(strip, row, vector, 4).cast(), count)
                            })
                        }
                        Source::Bytes(ref grid, zero, scale) => {
                            let (strip, is_signed) = (placed(grid), grid.dtype == DType::I8);
                            for_tile!(tile, |x, row, vector| {
                                let bytes = load_first_bytes(isa, at(strip, row, vector, 1), count);
                                *x = *x $operator (Vector::from_bytes(isa, bytes, is_signed, zero) * scale)
                            })
                        }
                    }
                };
            }
            for stage in stages {
                match *stage {
                    Stage::Add(ref source) => combine!(source, +),
                    Stage::Multiply(ref source) => combine!(source, *),
                    Stage::Divide(divisor) => for_tile!(tile, |x, _, _| *x = *x / divisor),
                    Stage::AtLeast(bound) => for_tile!(tile, |x, _, _| *x = x.at_least(x.filled(bound))),
                    Stage::AtMost(bound) => for_tile!(tile, |x, _, _| *x = x.at_most(x.filled(bound))),
                    Stage::Quantize { zero, dtype } => {
                        let lowest = Number::limits(dtype).0.to_f64() as f32 - zero;
                        let (low, high) = (Vector::splat(isa, lowest), Vector::splat(isa, lowest + 255.0));
                        for_tile!(tile, |x, _, _| *x = low.if_less(*x, *x, low).at_most(high) + WHOLE - WHOLE)
                    }
                }
            }

            let target = if self.direct { placed(&self.rest.out) } else { own };
            match stages.last() {
                Some(&Stage::Quantize { zero, .. }) => for_tile!(tile, |x, row, vector| {
                    store_first_bytes(isa, (*x + (WHOLE + zero)).to_bits(), at(target, row, vector, 1), count)
                }),
                _ => for_tile!(tile, |x, row, vector| x.store_first(at(target, row, vector, 4).cast(), count)),
            }
        }
    }

    /// Completes a block whose tiles have all been finished in `kept`.
    ///
    /// # Safety
    /// As for `Interpreter::run`.
    #[inline(always)]
    pub unsafe fn complete<S: Isa>(&self, isa: S, context: &Context, block: &Block, kept: Strip, scratch: Scratch) {
        if !self.direct {
            // SAFETY: passed on.
            unsafe { self.rest.run(isa, context, block, Some(kept), scratch) };
        }
    }
}
