//! Runs an expression over a block of the output, one instruction at a time on pieces that fit the L1 cache.

use super::lanes::{self, Lane};
use super::operations::Operation;
use crate::cpu::grid::{Block, Grid, Strip};
use crate::cpu::simd::{Isa, Pack, Vector};
use crate::cpu::step::{Context, Scratch, pieces};
use crate::kernel::{Expr, Instruction, MAX_INSTRUCTIONS, Op, View};
use crate::tensor::{DType, Number};

/// Lanes in a register.
const PIECE: usize = 512;
/// The width of a piece when some operand is transposed, so that each cache line fetched is used up.
const NARROW: usize = 32;

/// A line longer than its lanes, so that registers do not all start in one set of the cache.
type Register = [u64; PIECE + 8];

pub struct Interpreter {
    code: Vec<Instruction>,
    operands: Vec<Grid>,
    pub out: Grid,
    piece_columns: usize,
}

impl Interpreter {
    pub fn new(expr: &Expr, out: &View) -> Self {
        let (operands, out) = (expr.operands.iter().map(Grid::new).collect::<Vec<_>>(), Grid::new(out));
        let transposed = |grid: &Grid| grid.rows.stride != 0 && grid.rows.stride.abs() < grid.column_stride.abs();
        let piece_columns = if operands.iter().chain([&out]).any(transposed) { NARROW } else { PIECE };
        Self { code: expr.code.clone(), operands, out, piece_columns }
    }

    pub fn is_transposing(&self) -> bool {
        self.piece_columns == NARROW
    }

    pub fn scratch_bytes(&self) -> usize {
        self.code.len() * Scratch::bytes::<Register>(1)
    }

    /// Computes and stores `block`. `body` holds the body's values for it, if the expression reads them.
    ///
    /// # Safety
    /// As for `Step::run`, with the block belonging to this task.
    #[inline(never)]
    pub unsafe fn run<S: Isa>(
        &self,
        isa: S,
        context: &Context,
        block: &Block,
        body: Option<Strip>,
        mut scratch: Scratch,
    ) {
        let registers = scratch.take::<Register>(self.code.len());
        let width = block.columns.len().min(self.piece_columns);
        // Memory can serve as a register only for whole vectors.
        let most_rows = PIECE / width;
        let height = block.rows.len().min(if most_rows > 16 { most_rows / 16 * 16 } else { most_rows });
        isa.enter(
            #[inline(always)]
            // SAFETY: a piece has at most `PIECE` elements, and lies inside the block.
            || unsafe {
                self.fill_constants(registers, width * height);
                for rows in pieces(block.rows.clone(), height) {
                    for columns in pieces(block.columns.clone(), width) {
                        let body = body
                            .map(|body| body.from(rows.start - block.rows.start, columns.start - block.columns.start));
                        self.run_piece(isa, context, &Block { rows: rows.clone(), columns }, body, registers);
                    }
                }
            },
        );
    }

    #[inline(always)]
    unsafe fn fill_constants(&self, registers: *mut Register, len: usize) {
        for (index, &Instruction { op, dtype, immediate, .. }) in self.code.iter().enumerate() {
            let pattern = match op {
                Op::Const => lanes::pattern(Number::from_bits(dtype, immediate), dtype),
                Op::Entropy => fastrand::u64(..),
                _ => continue,
            };
            let words = (len * Lane::of(dtype).size()).div_ceil(8);
            // SAFETY: each instruction has a register.
            unsafe { (&mut *registers.add(index))[..words].fill(pattern) };
        }
    }

    #[inline(always)]
    unsafe fn run_piece<S: Isa>(
        &self,
        isa: S,
        context: &Context,
        piece: &Block,
        body: Option<Strip>,
        registers: *mut Register,
    ) {
        let (rows, columns) = (piece.rows.len(), piece.columns.len());
        let len = rows * columns;
        // Memory serves as a register where it holds whole vectors of lanes, one after the other.
        let as_register = |strip: Strip, dtype: DType, run: usize| {
            let size = dtype.size() as isize;
            let adjacent = strip.column_stride == size
                && (rows == 1 || (run >= rows && strip.row_stride == columns as isize * size));
            (adjacent && lanes::is_native(dtype) && len.is_multiple_of(Vector::<S>::LANES)).then_some(strip.start)
        };
        let grid_as_register = |grid: &Grid| {
            as_register(
                grid.strip(context, piece.rows.start, piece.columns.start),
                grid.dtype,
                grid.rows.left_in_run(piece.rows.start),
            )
        };
        let direct = grid_as_register(&self.out);
        let mut values = [std::ptr::null_mut::<u8>(); MAX_INSTRUCTIONS];
        let last = self.code.len() - 1;
        // SAFETY: strips are used for the piece's own elements, and registers for at most `PIECE` lanes.
        unsafe {
            for (index, &instruction) in self.code.iter().enumerate() {
                let (dtype, own) = (instruction.dtype, registers.add(index).cast::<u8>());
                let register = Strip::dense(own, Lane::of(dtype).size(), columns);
                values[index] = own;
                match instruction.op {
                    Op::Const | Op::Entropy => {}
                    Op::Body => {
                        let body = body.expect("only a Map has no body");
                        match as_register(body, dtype, rows) {
                            Some(memory) => values[index] = memory,
                            None => load(isa, register, body, dtype, [rows, columns]),
                        }
                    }
                    Op::Load => {
                        let grid = &self.operands[instruction.immediate as usize];
                        match grid_as_register(grid) {
                            Some(memory) => values[index] = memory,
                            None => grid.for_each_strip(
                                context,
                                piece,
                                #[inline(always)]
                                |strip, rows| {
                                    load(isa, register.from(rows.start, 0), strip, dtype, [rows.len(), columns])
                                },
                            ),
                        }
                    }
                    _ => {
                        let result = direct.filter(|_| index == last).unwrap_or(own);
                        let [a, b, c] = instruction.args.map(usize::from);
                        let argument_types = [self.code[a].dtype, self.code[b].dtype, self.code[c].dtype];
                        let arguments = [values[a].cast_const(), values[b], values[c]];
                        let operation = Operation { instruction, argument_types, arguments, result, len };
                        operation.run(isa);
                        // Storing rounds the last result.
                        if index != last && !lanes::is_native(dtype) {
                            operation.round(isa);
                        }
                        values[index] = result;
                    }
                }
            }
            if direct != Some(values[last]) {
                let result = Strip::dense(values[last], Lane::of(self.out.dtype).size(), columns);
                self.out.for_each_strip(
                    context,
                    piece,
                    #[inline(always)]
                    |strip, rows| match self.out.dtype {
                        DType::F32 => lanes::copy_f32(isa, strip, result.from(rows.start, 0), [rows.len(), columns]),
                        dtype => {
                            lanes::store_vectors(isa, strip, result.from(rows.start, 0), dtype, [rows.len(), columns])
                        }
                    },
                );
            }
        }
    }
}

#[inline(always)]
unsafe fn load<S: Isa>(isa: S, to: Strip, from: Strip, dtype: DType, size: [usize; 2]) {
    // SAFETY: passed on.
    unsafe {
        if dtype == DType::F32 {
            lanes::copy_f32(isa, to, from, size)
        } else {
            lanes::load_vectors(isa, to, from, dtype, size)
        }
    }
}
