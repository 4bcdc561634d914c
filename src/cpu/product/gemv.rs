//! One row times packed weights. Each is read once, at the speed of memory, and a narrow one is widened in a register.

use super::blocking::TASK_WORK;
use super::narrow::{Fields, Kind, load_halves};
use super::operands::Panels;
use crate::cpu::copy::copy_tiled;
use crate::cpu::elementwise::Interpreter;
use crate::cpu::grid::{Block, Grid, Strip};
use crate::cpu::simd::{Isa, Pack, Vector, prefetch_near};
use crate::cpu::step::{Context, Scratch, Split, Step, pieces};
use crate::kernel::{Kernel, PANEL, View};

/// Vectors of columns that are summed side by side, which hides the latency of a multiply-add.
const VECTORS: usize = 4;
/// How far ahead in a panel weights are asked for.
const AHEAD_BYTES: usize = 1024;

pub struct Gemv<S> {
    isa: S,
    x: Grid,
    weights: Panels,
    /// Unless they are f32.
    kind: Option<Kind>,
    columns: Split,
    epilogue: Interpreter,
}

impl<S: Isa> Gemv<S> {
    pub fn new(isa: S, kernel: &Kernel, x: &View, weights: Panels, kind: Option<Kind>, threads: usize) -> Self {
        let (x, epilogue) = (Grid::new(x), Interpreter::new(&kernel.expr, &kernel.out));
        let (columns, unit) = (epilogue.out.columns, VECTORS * S::F32_LANES.max(PANEL / 2));
        let tasks = (columns * x.columns.max(PANEL)).div_ceil(TASK_WORK);
        // Fetching takes far longer than multiplying, so a much smaller task is still worth a thread.
        let tasks = tasks.next_multiple_of(threads).min((8 * columns * x.columns).div_ceil(TASK_WORK).max(tasks));
        Self { isa, x, weights, kind, columns: Split::new(columns, columns.div_ceil(tasks), unit), epilogue }
    }

    /// The row's length, up to the end of the last word of weights.
    fn padded_len(&self) -> usize {
        self.x.columns.next_multiple_of(self.weights.steps)
    }

    #[inline(always)]
    unsafe fn run_task(&self, task: usize, context: &Context, mut scratch: Scratch) {
        let (block, len, lanes) =
            (Block { rows: 0..1, columns: self.columns.piece(task) }, self.x.columns, S::F32_LANES);
        let (copy, sums) = (scratch.take::<f32>(self.padded_len()), scratch.take::<f32>(self.columns.size));
        let row = self.x.strip(context, 0, 0);
        // SAFETY: the scratch holds the padded row and whole groups of sums, and every vector starts at a column.
        unsafe {
            let mut x = row.at::<f32>(0, 0).cast_const();
            if !self.x.has_unit_stride() || len < self.padded_len() {
                copy_tiled(Strip::dense(copy, 4, len), row, [1, len], 4);
                copy.add(len).write_bytes(0, self.padded_len() - len);
                x = copy;
            }
            for group in pieces(block.columns.clone(), VECTORS * lanes) {
                let columns = std::array::from_fn(|vector| group.start + vector.min((group.len() - 1) / lanes) * lanes);
                let weights = columns.map(|column| self.weights.at(context, 0, 0, column));
                let totals = match &self.kind {
                    None => self.floats::<4, false>(x, weights),
                    Some(Kind::F16) => self.floats::<2, false>(x, weights),
                    Some(Kind::BF16) => self.floats::<2, true>(x, weights),
                    Some(Kind::Fields(fields)) if fields.bits == 2 => {
                        self.fields::<2>(context, fields, x, weights, columns)
                    }
                    Some(Kind::Fields(fields)) if fields.bits == 4 => {
                        self.fields::<4>(context, fields, x, weights, columns)
                    }
                    Some(Kind::Fields(fields)) => self.fields::<8>(context, fields, x, weights, columns),
                };
                for (vector, total) in totals.into_iter().enumerate() {
                    total.store(sums.add(group.start - block.columns.start + vector * lanes));
                }
            }
            self.epilogue.run(self.isa, context, &block, Some(Strip::dense(sums, 4, self.columns.size)), scratch);
        }
    }

    #[inline(always)]
    unsafe fn floats<const BYTES: usize, const BRAIN: bool>(
        &self,
        x: *const f32,
        weights: [*const u8; VECTORS],
    ) -> [Vector<S>; VECTORS] {
        let mut totals = [Vector::splat(self.isa, 0.0); VECTORS];
        let turn = self.x.columns.saturating_sub(AHEAD_BYTES / (BYTES * PANEL));
        // Near its end, a panel asks for the start of the one that takes its place.
        let across = AHEAD_BYTES + (VECTORS * S::F32_LANES / PANEL - 1) * self.weights.panel_bytes;
        for k in 0..self.x.columns {
            let ahead = if k < turn { AHEAD_BYTES } else { across };
            // SAFETY: the row and the panels have that many steps.
            unsafe {
                let factor = Vector::splat(self.isa, x.add(k).read_unaligned());
                for vector in 0..VECTORS {
                    let source = weights[vector].add(BYTES * PANEL * k);
                    prefetch_near(source.wrapping_add(ahead));
                    let weight = if BYTES == 4 {
                        Vector::load(self.isa, source.cast())
                    } else {
                        load_halves(self.isa, source, BRAIN)
                    };
                    totals[vector] = factor.mul_add(weight, totals[vector]);
                }
            }
        }
        totals
    }

    #[inline(always)]
    unsafe fn fields<const BITS: usize>(
        &self,
        context: &Context,
        fields: &Fields,
        x: *const f32,
        weights: [*const u8; VECTORS],
        columns: [usize; VECTORS],
    ) -> [Vector<S>; VECTORS] {
        let (isa, per_word, nothing) = (self.isa, 32 / BITS, Vector::splat(self.isa, 0.0));
        let (mut totals, firsts) = ([nothing; VECTORS], columns.map(|column| fields.locate(context, 0, column)));
        for (block, words) in pieces(0..self.padded_len() / per_word, fields.block_words).enumerate() {
            let (mut sums, mut coding) = ([nothing; VECTORS], [[nothing; 2]; VECTORS]);
            // SAFETY: the row is padded to whole words.
            unsafe {
                for vector in 0..VECTORS {
                    coding[vector] = fields.block(isa, firsts[vector], block);
                }
                for word in words {
                    let mut loaded = [isa.splat_u32s(0); VECTORS];
                    for vector in 0..VECTORS {
                        let source = weights[vector].add(4 * PANEL * word);
                        prefetch_near(source.wrapping_add(AHEAD_BYTES));
                        loaded[vector] = source.cast::<S::u32s>().read_unaligned();
                    }
                    for index in 0..per_word {
                        let factor = Vector::splat(isa, x.add(word * per_word + index).read_unaligned());
                        for vector in 0..VECTORS {
                            let weight = fields.field(isa, loaded[vector], BITS, index) - coding[vector][0];
                            sums[vector] = factor.mul_add(weight, sums[vector]);
                        }
                    }
                }
            }
            for vector in 0..VECTORS {
                totals[vector] = sums[vector].mul_add(coding[vector][1], totals[vector]);
            }
        }
        totals
    }
}

impl<S: Isa> Step for Gemv<S> {
    fn strategy(&self) -> String {
        format!("gemv_{}_{}", self.kind.as_ref().map_or("f32", Kind::name), S::NAME)
    }

    fn tasks(&self) -> usize {
        self.columns.count()
    }

    fn scratch_bytes(&self) -> usize {
        Scratch::bytes::<f32>(self.padded_len())
            + Scratch::bytes::<f32>(self.columns.size)
            + self.epilogue.scratch_bytes()
    }

    unsafe fn run(&self, task: usize, context: &Context, scratch: Scratch) {
        self.isa.enter(
            #[inline(always)]
            // SAFETY: passed on.
            || unsafe { self.run_task(task, context, scratch) },
        );
    }
}
