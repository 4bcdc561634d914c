//! Runs an expression over a block of the output, one instruction at a time on pieces that fit the L1 cache.

use std::ptr::null_mut;

use super::lanes::{self, Lane};
use super::operations::Operation;
use crate::cpu::caches;
use crate::cpu::grid::{Block, Grid, Strip};
use crate::cpu::simd::{Isa, Pack, Vector};
use crate::cpu::step::{Context, Scratch, Split, pieces};
use crate::cpu::transpose::copy_matrix;
use crate::kernel::{Expr, Instruction, MAX_INSTRUCTIONS, MAX_OPERANDS, Op, View};
use crate::tensor::{DType, Number};

/// The 8-byte lanes in a register.
const PIECE: usize = 512;
/// The width of a piece when some operand is transposed, so that each cache line fetched is used up.
const NARROW: usize = 32;
/// What the L1 cache must hold beside the registers.
const OTHER_BYTES: usize = 20 << 10;

/// A line longer than its lanes, so that registers do not all start in one set of the cache.
type Register = [u64; PIECE + 8];

struct Statement {
    instruction: Instruction,
    argument_types: [DType; 3],
    /// Whether it is a cast that leaves the lanes as they are.
    is_free: bool,
    /// Whether it is a product or a comparison that its only reader, a sum or a choice, computes in passing.
    is_deferred: bool,
    /// Whether it is an f32 maximum or minimum with a constant that is not NaN.
    is_bound: bool,
}

pub struct Interpreter {
    code: Vec<Statement>,
    /// The statement that computes the result's lanes.
    source: usize,
    operands: Vec<Grid>,
    pub out: Grid,
    piece_lanes: usize,
    piece_columns: usize,
}

/// What one call of `run` keeps from piece to piece.
struct State {
    registers: *mut Register,
    values: [*mut u8; MAX_INSTRUCTIONS],
    /// Where each operand's register was filled from, and with how many rows and columns.
    held: [(*mut u8, [usize; 2]); MAX_OPERANDS],
}

impl Interpreter {
    pub fn new(expr: &Expr, out: &View) -> Self {
        let statement = |(reg, &instruction): (u8, &Instruction)| {
            let (dtype, argument_types) = (instruction.dtype, instruction.args.map(|arg| expr.dtype(arg)));
            // Storing rounds the last result.
            let keeps_lanes =
                Lane::of(dtype) == Lane::of(argument_types[0]) && (lanes::is_native(dtype) || reg == expr.result());
            let readers = expr.code.iter().flat_map(Instruction::args).filter(|&&arg| arg == reg).count();
            let is_first_of = |op: Op| {
                expr.code.iter().any(|reader| reader.op == op && reader.args[0] == reg && reader.dtype == DType::F32)
            };
            let is_deferred = readers == 1
                && match instruction.op {
                    Op::Mul => is_first_of(Op::Add),
                    Op::Less => matches!(argument_types[0], DType::F32 | DType::I32) && is_first_of(Op::Select),
                    _ => false,
                };
            let is_bound = matches!((instruction.op, dtype), (Op::Max | Op::Min, DType::F32))
                && expr.ordered_constant(instruction.args[1]).is_some();
            Statement {
                instruction,
                argument_types,
                is_free: instruction.op == Op::Cast && keeps_lanes,
                is_deferred,
                is_bound,
            }
        };
        let (code, mut source) = (Vec::from_iter((0..).zip(&expr.code).map(statement)), expr.code.len() - 1);
        while code[source].is_free {
            source = code[source].instruction.args[0].into();
        }
        let filled = expr.code.iter().filter(|instruction| !matches!(instruction.op, Op::Load | Op::Body)).count();
        let are_short = expr.code.iter().all(|instruction| Lane::of(instruction.dtype).size() == 4);
        let piece_lanes =
            if are_short && filled * 8 * PIECE + OTHER_BYTES <= caches().l1_bytes { 2 * PIECE } else { PIECE };

        let (operands, out) = (expr.operands.iter().map(Grid::new).collect::<Vec<_>>(), Grid::new(out));
        let transposed = |grid: &Grid| grid.rows.stride != 0 && grid.rows.stride.abs() < grid.column_stride.abs();
        let piece_columns = if operands.iter().chain([&out]).any(transposed) { NARROW } else { piece_lanes };
        Self { code, source, operands, out, piece_lanes, piece_columns }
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
        if let (Some(body), 1, DType::F32) = (body.filter(|_| self.is_transposing()), self.code.len(), self.out.dtype) {
            return self.out.for_each_strip(context, block, |strip, rows| {
                let (to, from) = (strip.turned(), body.from(rows.start, 0).turned());
                // SAFETY: both hold these rows of the block.
                unsafe { copy_matrix(isa, to, from, [block.columns.len(), rows.len()], 4) }
            });
        }
        let registers = scratch.take::<Register>(self.code.len());
        let state = &mut State { registers, values: [null_mut(); _], held: [(null_mut(), [0; 2]); _] };
        // Even pieces leave no short one at the end of each row.
        let width = Split::new(block.columns.len(), self.piece_columns, 16).size.min(block.columns.len());
        let height = block.rows.len().min(self.piece_lanes / width);
        isa.enter(
            #[inline(always)]
            // SAFETY: a piece fits the registers, and lies inside the block.
            || unsafe {
                self.fill_constants(registers, width * height);
                for rows in pieces(block.rows.clone(), height) {
                    for columns in pieces(block.columns.clone(), width) {
                        let body = body
                            .map(|body| body.from(rows.start - block.rows.start, columns.start - block.columns.start));
                        self.run_piece(isa, context, &Block { rows: rows.clone(), columns }, body, state);
                    }
                }
            },
        );
    }

    /// # Safety
    /// There is a register for each instruction.
    #[inline(always)]
    unsafe fn fill_constants(&self, registers: *mut Register, len: usize) {
        for (index, Statement { instruction, .. }) in self.code.iter().enumerate() {
            let pattern = match instruction.op {
                Op::Const => {
                    lanes::pattern(Number::from_bits(instruction.dtype, instruction.immediate), instruction.dtype)
                }
                Op::Entropy => fastrand::u64(..),
                _ => continue,
            };
            let words = (len * Lane::of(instruction.dtype).size()).div_ceil(8);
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
        state: &mut State,
    ) {
        let size @ [rows, columns] = [piece.rows.len(), piece.columns.len()];
        let (len, last) = (rows * columns, self.code.len() - 1);
        let direct =
            whole_strip(&self.out, context, piece).and_then(|strip| as_register::<S>(strip, self.out.dtype, size));
        // SAFETY: strips are used for the piece's own elements, and registers for as many lanes.
        unsafe {
            for (index, &Statement { instruction, argument_types, is_free, is_deferred, is_bound }) in
                self.code.iter().enumerate()
            {
                let (dtype, own) = (instruction.dtype, state.registers.add(index).cast::<u8>());
                let result = direct.filter(|_| index == self.source).unwrap_or(own);
                let register = Strip::dense(result, Lane::of(dtype).size(), columns);
                let [a, b, c] = instruction.args.map(usize::from);
                state.values[index] = match instruction.op {
                    Op::Const | Op::Entropy => own,
                    _ if is_deferred => own,
                    Op::Add if self.code[a].is_deferred => {
                        let [x, y, _] = self.code[a].instruction.args.map(usize::from);
                        let arguments = [state.values[x].cast_const(), state.values[y], state.values[b]];
                        Operation { instruction, argument_types, arguments, result, len }.multiply_add(isa);
                        result
                    }
                    Op::Select if self.code[a].is_deferred => {
                        let Statement { instruction: less, argument_types, .. } = self.code[a];
                        let arguments = [less.args[0], less.args[1], less.args[1]]
                            .map(|arg| state.values[usize::from(arg)].cast_const());
                        let choices = [state.values[b].cast_const(), state.values[c]];
                        Operation { instruction: less, argument_types, arguments, result, len }.choose(choices);
                        result
                    }
                    _ if is_free => state.values[a],
                    Op::Body => {
                        let body = body.expect("only a Map has no body");
                        let memory = as_register::<S>(body, dtype, size);
                        if memory.is_none() {
                            load(isa, register, body, dtype, size);
                        }
                        memory.unwrap_or(result)
                    }
                    Op::Load => self.load_operand(
                        isa,
                        context,
                        piece,
                        instruction.immediate as usize,
                        register,
                        (result == own).then_some(state),
                    ),
                    _ => {
                        let arguments = [state.values[a].cast_const(), state.values[b], state.values[c]];
                        let operation = Operation { instruction, argument_types, arguments, result, len };
                        if is_bound {
                            operation.bound(isa)
                        } else {
                            operation.run(isa)
                        }
                        if index != last && !lanes::is_native(dtype) && dtype != DType::Bool {
                            operation.round(isa);
                        }
                        result
                    }
                };
            }
            if direct != Some(state.values[last]) {
                let result = Strip::dense(state.values[last], Lane::of(self.out.dtype).size(), columns);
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

    /// Gives the lanes of an operand. With a `state`, `register` is its own, and may hold them from an earlier piece.
    #[inline(always)]
    unsafe fn load_operand<S: Isa>(
        &self,
        isa: S,
        context: &Context,
        piece: &Block,
        operand: usize,
        register: Strip,
        state: Option<&mut State>,
    ) -> *mut u8 {
        let (grid, size @ [rows, columns]) = (&self.operands[operand], [piece.rows.len(), piece.columns.len()]);
        let whole = whole_strip(grid, context, piece);
        if let Some(memory) = whole.and_then(|strip| as_register::<S>(strip, grid.dtype, size)) {
            return memory;
        }
        if let Some(state) = state {
            let (start, [held_rows, held_columns]) = state.held[operand];
            let is_within = (columns == held_columns && rows <= held_rows) || (rows == 1 && columns <= held_columns);
            if is_within && whole.is_some_and(|strip| strip.start == start) {
                return register.start;
            }
            state.held[operand] = (whole.map_or(null_mut(), |strip| strip.start), size);
        }
        grid.for_each_strip(
            context,
            piece,
            #[inline(always)]
            // SAFETY: the strip and the register hold these rows.
            |strip, rows| unsafe { load(isa, register.from(rows.start, 0), strip, grid.dtype, [rows.len(), columns]) },
        );
        register.start
    }
}

/// The strip that holds all of `piece`, if one does.
#[inline(always)]
fn whole_strip(grid: &Grid, context: &Context, piece: &Block) -> Option<Strip> {
    let is_one = piece.rows.len() == 1 || grid.rows.left_in_run(piece.rows.start) >= piece.rows.len();
    if is_one { Some(grid.strip(context, piece.rows.start, piece.columns.start)) } else { None }
}

#[inline(always)]
fn is_dense(strip: Strip, dtype: DType, [rows, columns]: [usize; 2]) -> bool {
    strip.column_stride == dtype.size() as isize && (rows == 1 || strip.row_stride == (columns * dtype.size()) as isize)
}

/// Memory serves as a register where it holds a vector of lanes or more, one after the other.
#[inline(always)]
fn as_register<S: Isa>(strip: Strip, dtype: DType, size: [usize; 2]) -> Option<*mut u8> {
    let serves = is_dense(strip, dtype, size) && lanes::is_native(dtype) && size[0] * size[1] >= Vector::<S>::LANES;
    serves.then_some(strip.start)
}

/// # Safety
/// As for `lanes::convert`, with adjacent lanes in `to`.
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
