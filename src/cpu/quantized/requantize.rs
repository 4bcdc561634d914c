//! The epilogue of the integer kernels.
//!
//! The leading steps of the usual expressions (scale, bias, residual, clamp, rounding to bytes and back) run on a tile in
//! registers. If that is all, the tile is stored in the output. If not, the interpreter does the rest.

use super::finish::{Finish, MAX_STAGES, Source, Stage};
use crate::cpu::elementwise::Interpreter;
use crate::cpu::grid::{Block, Grid, Strip};
use crate::cpu::simd::Isa;
use crate::cpu::simd::bytes::Rounding;
use crate::cpu::step::{Context, Scratch};
use crate::kernel::{Expr, Kernel, Op, Reg};
use crate::tensor::DType;

pub struct Requantizer {
    /// Without any, the sums stay integers.
    stages: Option<Vec<Stage<Grid>>>,
    /// The last step, if bytes go straight to the output.
    rounding: Option<Rounding>,
    rest: Interpreter,
    direct: bool,
}

/// What `reg` does to `value`, if that can be a stage. A quantised value is dequantised by the zero point that it has.
fn stage(expr: &Expr, reg: Reg, value: Reg, is_reachable: impl Fn(&Grid) -> bool + Copy) -> Option<Stage<Grid>> {
    let constant = |reg: Reg| expr.ordered_constant(reg);
    let grid = |reg: Reg| expr.loaded_view(reg).map(Grid::new).filter(is_reachable);
    let source = |reg: Reg| match *expr.instruction(reg).args() {
        [x, zero, scale] if expr.instruction(reg).op == Op::Dequantize => {
            let bytes = grid(x).filter(|grid| grid.dtype.size() == 1 && grid.has_unit_stride())?;
            let (is_signed, zero, scale) = (bytes.dtype == DType::I8, constant(zero)?, constant(scale)?);
            Some(Source::Bytes { adjacent: bytes, is_signed, zero, scale })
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
        (false, Op::Gelu) => Some(Stage::Gelu),
        (false, Op::Quantize) if instruction.dtype.size() == 1 => {
            constant(b).map(|zero| Stage::Quantize(Rounding::new(instruction.dtype, zero)))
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
        let is_conversion = |&reg: &Reg| (expr.instruction(reg).op, expr.dtype(reg)) == (Op::Cast, DType::F32);
        let Some(mut current) = expr.find_body().and_then(|body| expr.only_reader(body)).filter(is_conversion) else {
            return Self { stages: None, rounding: None, rest: Interpreter::new(expr, &kernel.out), direct: false };
        };
        let mut stages = Vec::new();
        let next = |current: Reg| {
            expr.only_reader(current).and_then(|reg| Some((reg, stage(expr, reg, current, is_reachable)?)))
        };
        while let Some((reg, stage)) = next(current).filter(|_| stages.len() < MAX_STAGES) {
            stages.push(stage);
            current = reg;
        }
        let (direct, mut rounding) = (current == expr.result() && is_reachable(&out), None);
        if let Some(&Stage::Quantize(last)) = stages.last() {
            stages.pop();
            (current, rounding) = (expr.instruction(current).args[0], direct.then_some(last));
        }
        let rest = Interpreter::new(&expr.after(current, expr.dtype(current)), &kernel.out);
        Self { stages: Some(stages), rounding, rest, direct }
    }

    /// Whether tiles go from the registers to the output. If not, they stay where they are.
    pub fn is_direct(&self) -> bool {
        self.direct
    }

    pub fn scratch_bytes(&self) -> usize {
        if self.direct { 0 } else { self.rest.scratch_bytes() }
    }

    pub fn place(&self, context: &Context, block: &Block) -> Finish {
        let at = |grid: &Grid| grid.strip(context, block.rows.start, block.columns.start);
        let source = |source: &Source<Grid>| match *source {
            Source::Constant(value) => Source::Constant(value),
            Source::Floats(ref grid) => Source::Floats(at(grid)),
            Source::Bytes { ref adjacent, is_signed, zero, scale } => {
                Source::Bytes { adjacent: at(adjacent), is_signed, zero, scale }
            }
        };
        let mut stages = [Stage::Gelu; MAX_STAGES];
        for (placed, stage) in stages.iter_mut().zip(self.stages.iter().flatten()) {
            *placed = match *stage {
                Stage::Add(ref operand) => Stage::Add(source(operand)),
                Stage::Multiply(ref operand) => Stage::Multiply(source(operand)),
                Stage::Divide(divisor) => Stage::Divide(divisor),
                Stage::AtLeast(bound) => Stage::AtLeast(bound),
                Stage::AtMost(bound) => Stage::AtMost(bound),
                Stage::Gelu => Stage::Gelu,
                Stage::Quantize(rounding) => Stage::Quantize(rounding),
            };
        }
        let (count, out) = (self.stages.as_ref().map(Vec::len), self.direct.then(|| at(&self.rest.out)));
        Finish { stages, count, rounding: self.rounding, out }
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
