//! Expressions of nothing but booleans, on bytes: four times as many to a vector as the interpreter's lanes hold.

use std::ops::Range;

use crate::cpu::grid::{Block, Grid};
use crate::cpu::simd::Isa;
use crate::cpu::step::{Context, Scratch, pieces};
use crate::kernel::{Expr, Instruction, Op};
use crate::tensor::DType;

const PIECE: usize = 2048;

pub struct Logic {
    code: Vec<Instruction>,
    operands: Vec<Grid>,
}

impl Logic {
    /// `None` unless it is a Map of booleans whose rows are long and adjacent.
    pub fn new(expr: &Expr, out: &Grid) -> Option<Self> {
        let operands = Vec::from_iter(expr.operands.iter().map(Grid::new));
        let is_logic = |step: &Instruction| step.dtype == DType::Bool && step.op != Op::Select;
        let has_rows = out.columns >= 64 && operands.iter().chain([out]).all(Grid::has_unit_stride);
        (has_rows && expr.code.iter().all(is_logic)).then(|| Self { code: expr.code.clone(), operands })
    }

    /// It needs no more scratch memory than the interpreter.
    ///
    /// # Safety
    /// As for `Interpreter::run`.
    #[inline(never)]
    pub unsafe fn run<S: Isa>(&self, isa: S, context: &Context, out: &Grid, block: &Block, mut scratch: Scratch) {
        let registers = scratch.take::<[u8; PIECE]>(self.code.len());
        isa.enter(
            #[inline(always)]
            || {
                for row in block.rows.clone() {
                    for columns in pieces(block.columns.clone(), PIECE) {
                        // SAFETY: passed on.
                        unsafe { self.run_piece(context, out, registers, row, columns) };
                    }
                }
            },
        );
    }

    #[inline(always)]
    unsafe fn run_piece(
        &self,
        context: &Context,
        out: &Grid,
        registers: *mut [u8; PIECE],
        row: usize,
        columns: Range<usize>,
    ) {
        let (start, len) = (columns.start, columns.len());
        // Any byte but zero is true, so a load need not copy.
        let value = |reg: u8| match self.code[usize::from(reg)] {
            Instruction { op: Op::Load, immediate, .. } => {
                self.operands[immediate as usize].strip(context, row, start).start
            }
            _ => registers.wrapping_add(reg.into()).cast(),
        };
        for (reg, instruction) in (0..).zip(&self.code) {
            let is_last = usize::from(reg) + 1 == self.code.len();
            let result = if is_last { out.strip(context, row, start).start } else { value(reg) };
            let sides = match *instruction.args() {
                [a, b] => [a, b],
                [a] => [a, a],
                _ => [reg; 2],
            };
            let sides = sides.map(value);
            // SAFETY: every pointer has `len` bytes.
            unsafe {
                match instruction.op {
                    Op::Load if !is_last => {}
                    Op::Const => result.write_bytes(instruction.immediate as u8, len),
                    Op::Load | Op::And => each(result, sides, len, |a, b| a & b),
                    Op::Or => each(result, sides, len, |a, b| a | b),
                    Op::Xor => each(result, sides, len, |a, b| a ^ b),
                    Op::Equal => each(result, sides, len, |a, b| a == b),
                    _ => each(result, sides, len, |a, _| !a),
                }
            }
        }
    }
}

/// # Safety
/// Each pointer has `len` bytes.
#[inline(always)]
unsafe fn each(result: *mut u8, [a, b]: [*mut u8; 2], len: usize, compute: impl Fn(bool, bool) -> bool) {
    for index in 0..len {
        // SAFETY: the caller has `len` bytes at each.
        unsafe { *result.add(index) = compute(*a.add(index) != 0, *b.add(index) != 0).into() };
    }
}
