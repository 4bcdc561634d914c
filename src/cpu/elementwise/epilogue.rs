//! The epilogue of a kernel that computes tiles in registers.
//!
//! The leading steps that need no temporaries (scale, bias, residual, clamp, gate) are applied to the accumulators. If that
//! is all, the tile is stored in the output. If not, it goes to scratch memory and the interpreter does the rest.

use super::Interpreter;
use super::gate::Gate;
use crate::cpu::grid::{Block, Grid, Strip};
use crate::cpu::simd::{Isa, Pack, Vector, prefetch};
use crate::cpu::step::{Context, Scratch};
use crate::kernel::{Expr, Kernel, Op, Reg};
use crate::tensor::DType;

const MAX_STAGES: usize = 5;

#[derive(Clone, Copy)]
enum Stage<Operand> {
    Add(Operand),
    /// The same, where all rows are one.
    Bias(Operand),
    Multiply(Operand),
    Scale(f32),
    Divide(f32),
    AtLeast(f32),
    AtMost(f32),
    Gate(Gate),
}

pub struct Epilogue {
    stages: Vec<Stage<Grid>>,
    rest: Interpreter,
    direct: bool,
}

/// The stages and the destination, placed at one block.
pub struct Finish {
    stages: [Stage<Strip>; MAX_STAGES],
    count: usize,
    target: Strip,
}

/// The accumulators of `R` rows by `N` vectors.
pub type Tile<S, const R: usize, const N: usize> = [[Vector<S>; N]; R];

/// Where a tile lies in its block. Rows past `rows` repeat the last, and only the last vector may be partial.
#[derive(Clone, Copy)]
pub struct Position {
    pub row: usize,
    pub column: usize,
    pub rows: usize,
    pub columns: usize,
}

impl Epilogue {
    /// No block will cross a multiple of `group_rows`.
    pub fn new(kernel: &Kernel, group_rows: usize) -> Self {
        let expr = &kernel.expr;
        let mut stages = Vec::new();
        let mut current = expr.find_body();
        while let Some((reg, stage)) =
            current.and_then(|reg| next_stage(expr, reg, group_rows)).filter(|_| stages.len() < MAX_STAGES)
        {
            stages.push(stage);
            current = Some(reg);
        }
        let rest =
            Interpreter::new(&current.map_or_else(|| expr.clone(), |done| expr.after(done, DType::F32)), &kernel.out);
        Self { direct: current == Some(expr.result()) && rest.out.is_plain(group_rows), stages, rest }
    }

    /// Whether tiles go from the registers to the output.
    pub fn is_direct(&self) -> bool {
        self.direct
    }

    pub fn scratch_bytes(&self) -> usize {
        if self.direct { 0 } else { self.rest.scratch_bytes() }
    }

    /// `spill` is scratch memory with room for the block.
    #[inline(always)]
    pub fn place(&self, context: &Context, block: &Block, spill: Strip) -> Finish {
        let at = |grid: &Grid| grid.strip(context, block.rows.start, block.columns.start);
        let target = if self.direct { at(&self.rest.out) } else { spill };
        let mut finish = Finish { stages: [Stage::Scale(1.0); MAX_STAGES], count: self.stages.len(), target };
        for (placed, stage) in finish.stages.iter_mut().zip(&self.stages) {
            *placed = match *stage {
                Stage::Add(ref grid) => Stage::Add(at(grid)),
                Stage::Bias(ref grid) => Stage::Bias(at(grid)),
                Stage::Multiply(ref grid) => Stage::Multiply(at(grid)),
                Stage::Scale(factor) => Stage::Scale(factor),
                Stage::Divide(divisor) => Stage::Divide(divisor),
                Stage::AtLeast(bound) => Stage::AtLeast(bound),
                Stage::AtMost(bound) => Stage::AtMost(bound),
                Stage::Gate(gate) => Stage::Gate(gate),
            };
        }
        finish
    }

    /// Completes a block whose tiles have all been finished.
    ///
    /// # Safety
    /// As for `Interpreter::run`.
    #[inline(always)]
    pub unsafe fn complete<S: Isa>(&self, isa: S, context: &Context, block: &Block, spill: Strip, scratch: Scratch) {
        if !self.direct {
            // SAFETY: passed on.
            unsafe { self.rest.run(isa, context, block, Some(spill), scratch) };
        }
    }
}

/// The only instruction that reads `value`, if it can be a stage.
fn next_stage(expr: &Expr, value: Reg, group_rows: usize) -> Option<(Reg, Stage<Grid>)> {
    if let Some((reg, gate)) = Gate::find(expr, value) {
        return Some((reg, Stage::Gate(gate)));
    }
    let reg = expr.only_reader(value)?;
    let instruction = expr.instruction(reg);
    let &[a, b] = instruction.args() else { return None };
    let other = if a == value { b } else { a };
    let constant = || expr.ordered_constant(other);
    let operand = || expr.loaded_view(other).map(Grid::new).filter(|grid| grid.is_plain(group_rows));
    let stage = match instruction.op {
        Op::Add => operand().map(|grid| if grid.rows.stride == 0 { Stage::Bias(grid) } else { Stage::Add(grid) }),
        Op::Mul => constant().map(Stage::Scale).or_else(|| operand().map(Stage::Multiply)),
        Op::Div => constant().map(Stage::Divide).filter(|_| a == value),
        Op::Max => constant().map(Stage::AtLeast),
        Op::Min => constant().map(Stage::AtMost),
        _ => None,
    };
    Some((reg, stage?))
}

/// `for_tile!(tile, |value, row, vector| ..)` runs on each accumulator, unrolled so that they stay in registers.
macro_rules! for_tile {
    ($tile:expr, |$value:ident, $row:pat_param, $vector:pat_param| $code:expr) => {
        for ($row, values) in $tile.iter_mut().enumerate() {
            for ($vector, $value) in values.iter_mut().enumerate() {
                $code;
            }
        }
    };
}
pub(crate) use for_tile;

/// Says where the accumulators of a tile belong.
pub trait Place: Copy {
    /// The address and the lane count of one of the `N` vectors in a row.
    fn locate<S: Isa, const N: usize>(self, strip: Strip, row: usize, vector: usize) -> (*mut f32, usize);

    /// # Safety
    /// The strip holds this tile.
    #[inline(always)]
    unsafe fn load<S: Isa, const N: usize>(self, isa: S, strip: Strip, row: usize, vector: usize) -> Vector<S> {
        let (source, count) = self.locate::<S, N>(strip, row, vector);
        // SAFETY: promised by the caller.
        unsafe { Vector::load_first(isa, source, count) }
    }
}

impl Place for Position {
    #[inline(always)]
    fn locate<S: Isa, const N: usize>(self, strip: Strip, row: usize, vector: usize) -> (*mut f32, usize) {
        let lanes = Vector::<S>::LANES;
        let start = strip.at::<f32>(self.row + row.min(self.rows - 1), 0).wrapping_add(self.column + vector * lanes);
        (start, if vector + 1 < N { lanes } else { self.columns - vector * lanes })
    }
}

/// A tile whose rows and vectors are the rows and columns of pixels, each with the same channels.
#[derive(Clone, Copy)]
pub struct Patch {
    pub first: usize,
    pub row_pitch: usize,
    pub column: usize,
    /// The pixels and the lanes that exist, unless all do.
    pub part: Option<([usize; 2], usize)>,
}

impl Place for Patch {
    #[inline(always)]
    fn locate<S: Isa, const N: usize>(self, strip: Strip, row: usize, vector: usize) -> (*mut f32, usize) {
        let start = strip.at::<f32>(self.first + row * self.row_pitch + vector, 0).wrapping_add(self.column);
        match self.part {
            None => (start, S::F32_LANES),
            Some(([rows, columns], lanes)) => (start, if row < rows && vector < columns { lanes } else { 0 }),
        }
    }
}

impl Finish {
    /// Stores tiles as they are.
    pub fn keeping(target: Strip) -> Self {
        Self { stages: [Stage::Scale(1.0); MAX_STAGES], count: 0, target }
    }

    /// Asks for the lines that a tile will be stored in.
    #[inline(always)]
    pub fn prefetch<S: Isa, const R: usize, const N: usize>(&self, at: impl Place) {
        for_tile!([[(); N]; R], |_unit, row, vector| prefetch(at.locate::<S, N>(self.target, row, vector).0.cast()));
    }

    /// # Safety
    /// The tile lies in the block that this was placed at.
    #[inline(always)]
    pub unsafe fn store<S: Isa, const R: usize, const N: usize>(
        &self,
        isa: S,
        mut tile: Tile<S, R, N>,
        at: impl Place,
    ) {
        // SAFETY: each strip holds the block.
        unsafe {
            for stage in self.stages.iter().take(self.count) {
                match *stage {
                    Stage::Add(strip) => {
                        for_tile!(tile, |x, row, vector| *x = *x + at.load::<S, N>(isa, strip, row, vector))
                    }
                    Stage::Bias(strip) => {
                        let strip = Strip { row_stride: 0, ..strip };
                        for_tile!(tile, |x, _, vector| *x = *x + at.load::<S, N>(isa, strip, 0, vector))
                    }
                    Stage::Multiply(strip) => {
                        for_tile!(tile, |x, row, vector| *x = *x * at.load::<S, N>(isa, strip, row, vector))
                    }
                    Stage::Scale(factor) => for_tile!(tile, |x, _, _| *x = *x * factor),
                    Stage::Divide(divisor) => for_tile!(tile, |x, _, _| *x = *x / divisor),
                    Stage::AtLeast(bound) => for_tile!(tile, |x, _, _| *x = x.at_least(x.filled(bound))),
                    Stage::AtMost(bound) => for_tile!(tile, |x, _, _| *x = x.at_most(x.filled(bound))),
                    Stage::Gate(ref gate) => {
                        let mut copy = tile;
                        gate.apply(isa, copy.as_flattened_mut());
                        tile = copy;
                    }
                }
            }
            let target = self.target;
            for_tile!(tile, |x, row, vector| {
                let (target, count) = at.locate::<S, N>(target, row, vector);
                x.store_first(target, count)
            });
        }
    }
}
