//! Running totals: along rows where the scanned axis is the fastest in memory, and else down columns side by side.

use std::ops::Range;

use super::elementwise::combine::{Combine, combining};
use super::elementwise::{Interpreter, lanes};
use super::grid::{Block, Grid, Strip};
use super::simd::Isa;
use super::step::{Context, Scratch, Split, Step, TASK_ELEMENTS, pieces};
use crate::kernel::scan::Scan;
use crate::kernel::{Kernel, View};

/// The elements that are scanned at a time.
const CHUNK: usize = 2048;
/// The fewest and the most columns worth taking side by side.
const COLUMNS: Range<usize> = 8..256;

struct Running<S> {
    isa: S,
    combine: Box<dyn Combine>,
    x: Grid,
    epilogue: Interpreter,
    /// The length of the scanned axis, if that is the last of the grid's rows and not its columns.
    down: Option<usize>,
    /// The grid's rows, or its runs of `down` rows.
    outer: Split,
    columns: Split,
}

pub fn step<S: Isa>(isa: S, kernel: &Kernel, scan: &Scan, threads: usize) -> Box<dyn Step> {
    let (x, last, len) = (&scan.x, scan.x.rank() - 1, kernel.depth());
    let fastest = x.memory_order().pop().filter(|&axis| axis != last && x.dims[axis] >= COLUMNS.start);
    let turn = |view: &View| view.move_axis(fastest.unwrap_or(last), last);
    let (kernel, x, down) = (kernel.rearranged(turn), Grid::new(&turn(x)), fastest.map(|_| len));
    let runs = x.rows.len() / down.unwrap_or(1);
    let columns = match down {
        Some(_) => Split::new(x.columns, COLUMNS.end, 16),
        // Few long rows are shared. A task then folds what lies before its part, which is far quicker than scanning it.
        None => Split::new(len, len.div_ceil(threads.min(8).div_ceil(runs)).max(8 * TASK_ELEMENTS), CHUNK),
    };
    let outer = Split::new(runs, TASK_ELEMENTS / (x.columns.min(columns.size) * down.unwrap_or(1)), 1);
    let (combine, epilogue) = (combining(scan.op, x.dtype), Interpreter::new(&kernel.expr, &kernel.out));
    Box::new(Running { isa, combine, x, epilogue, down, outer, columns })
}

/// A task's memory.
struct Work<'a> {
    context: &'a Context<'a>,
    values: *mut u8,
    carry: *mut u8,
    rest: Scratch,
}

impl<S: Isa> Running<S> {
    /// Copies a block of at most `CHUNK` elements into the task's memory.
    unsafe fn load(&self, work: &Work, block: &Block) -> Strip {
        let values = Strip::dense(work.values, self.x.dtype.size(), block.columns.len());
        // SAFETY: the block lies in the grid, and fits the memory.
        unsafe { lanes::load_block(self.isa, values, &self.x, work.context, block) };
        values
    }

    unsafe fn along(&self, work: &Work, rows: Range<usize>, own: Range<usize>) {
        let mut totals = [0u64; 2];
        let [before, part] = totals.each_mut().map(|total| std::ptr::from_mut(total).cast::<u8>());
        for rows in pieces(rows, (CHUNK / self.x.columns).max(1)) {
            for columns in pieces(0..own.end, CHUNK) {
                let (block, len) = (Block { rows: rows.clone(), columns: columns.clone() }, columns.len());
                // SAFETY: a block with a chunk before or after it has one row.
                unsafe {
                    let values = self.load(work, &block);
                    if columns.end < own.end {
                        self.combine.fold(part, values.start, len);
                    }
                    if columns.start >= own.start {
                        let carry = (columns.start > 0).then_some(before.cast_const());
                        (0..rows.len()).for_each(|row| self.combine.scan(carry, values.at(row, 0), len));
                        self.epilogue.run(self.isa, work.context, &block, Some(values), work.rest);
                    }
                    if columns.start == 0 { before.copy_from(part, 8) } else { self.combine.merge(before, part, 1) }
                }
            }
        }
    }

    unsafe fn downwards(&self, work: &Work, runs: Range<usize>, columns: Range<usize>, len: usize) {
        let (width, row_bytes) = (columns.len(), columns.len() * self.x.dtype.size());
        for rows in pieces(runs.start * len..runs.end * len, CHUNK / width) {
            let block = Block { rows: rows.clone(), columns: columns.clone() };
            // SAFETY: the carry has room for a row, and holds the last one of the block before.
            unsafe {
                let (values, mut above) = (self.load(work, &block), work.carry);
                for (index, row) in rows.enumerate() {
                    if row % len != 0 {
                        self.combine.merge(values.at(index, 0), above, width);
                    }
                    above = values.at(index, 0);
                }
                work.carry.copy_from(above, row_bytes);
                self.epilogue.run(self.isa, work.context, &block, Some(values), work.rest);
            }
        }
    }
}

impl<S: Isa> Step for Running<S> {
    fn strategy(&self) -> String {
        format!("scan_{}_{}", if self.down.is_some() { "across" } else { "along" }, S::NAME)
    }

    fn tasks(&self) -> usize {
        self.outer.count() * self.columns.count()
    }

    fn scratch_bytes(&self) -> usize {
        Scratch::bytes::<u64>(CHUNK) + Scratch::bytes::<u64>(COLUMNS.end) + self.epilogue.scratch_bytes()
    }

    unsafe fn run(&self, task: usize, context: &Context, mut scratch: Scratch) {
        let (values, carry) = (scratch.take::<u64>(CHUNK).cast(), scratch.take::<u64>(COLUMNS.end).cast());
        let (work, across) = (Work { context, values, carry, rest: scratch }, self.columns.count());
        let (outer, columns) = (self.outer.piece(task / across), self.columns.piece(task % across));
        // SAFETY: passed on; tasks write different blocks.
        unsafe {
            match self.down {
                Some(len) => self.downwards(&work, outer, columns, len),
                None => self.along(&work, outer, columns),
            }
        }
    }
}
