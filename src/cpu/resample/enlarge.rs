//! Planes of f32 that grow wider. The inputs of a vector of outputs then lie within one vector, and are permuted into place.

use super::Table;
use crate::cpu::elementwise::{Epilogue, Position};
use crate::cpu::grid::{Block, Blocks, Grid, Origin, Strip, Walk};
use crate::cpu::simd::{Isa, Pack, Vector, WidePack};
use crate::cpu::step::{Context, Scratch, Step, TASK_ELEMENTS, pieces};
use crate::kernel::{Kernel, View};
use crate::tensor::DType;

/// Rows are blended this many at a time, and then share each vector's weights.
const LINES: usize = 4;
/// The widest input, since lines are kept in scratch memory.
const MAX_INPUTS: usize = 1 << 15;

pub struct Enlarge<S> {
    isa: S,
    x: Origin,
    planes: Walk,
    row_stride: isize,
    down: Table,
    across: Table,
    height: usize,
    epilogue: Epilogue,
    blocks: Blocks,
}

/// The first inputs of a vector of columns, counted from the lowest.
#[derive(Clone, Copy)]
struct Firsts {
    lanes: [u32; 16],
    lowest: usize,
    are_close: bool,
}

impl<S: Isa> Enlarge<S> {
    pub fn new(isa: S, kernel: &Kernel, x: &View, tables: &[View; 2]) -> Option<Self> {
        let (is_planar, widest) = (x.dtype == DType::F32 && x.strides[2] == 1, kernel.out.dims[2].min(MAX_INPUTS));
        if !S::HAS_PERMUTE || !is_planar || x.dims[2] > widest {
            return None;
        }
        let kernel = kernel.rearranged(|view| view.move_axis(3, 1));
        let (out, [down, across]) = (Grid::new(&kernel.out), Table::pair(x, tables));
        Some(Self {
            isa,
            x: Origin::new(x),
            planes: Walk::new(&x.move_axis(3, 1), 0..2),
            row_stride: x.strides[1],
            down,
            across,
            height: kernel.out.dims[2],
            epilogue: Epilogue::new(&kernel, out.rows.len()),
            // Each task lays out its columns' weights, which takes many rows to pay for.
            blocks: Blocks::new(&out, 4 * TASK_ELEMENTS, 512),
        })
    }

    /// The floats of the spilled block, of the lines and of the weights.
    fn scratch_floats(&self) -> [usize; 3] {
        let (columns, line) = (self.blocks.columns.size, (self.across.inputs + 16).next_multiple_of(16));
        [self.blocks.rows.size * columns, LINES * line, columns * self.across.taps]
    }

    /// Lists each vector's first inputs, and its weights tap by tap. Gives the lowest input and the number of them.
    ///
    /// # Safety
    /// `firsts` and `weights` have room for the block's columns, in whole vectors.
    #[inline(always)]
    unsafe fn lay_out(&self, context: &Context, block: &Block, firsts: *mut Firsts, weights: *mut f32) -> [usize; 2] {
        let (lanes, taps, mut low, mut high) = (Vector::<S>::LANES, self.across.taps, usize::MAX, 0);
        for (vector, columns) in pieces(block.columns.clone(), lanes).enumerate() {
            let mut inputs = [0; 16];
            // SAFETY: lanes past the last column repeat it, and the lists have room for whole vectors.
            unsafe {
                for (lane, input) in inputs[..lanes].iter_mut().enumerate() {
                    let (first, own) = self.across.window(context, (columns.start + lane).min(columns.end - 1));
                    *input = first as u32;
                    (0..taps).for_each(|tap| {
                        *weights.add((vector * taps + tap) * lanes + lane) = own.add(tap).read_unaligned()
                    });
                }
                let ends =
                    inputs[..lanes].iter().fold((u32::MAX, 0), |ends, &input| (ends.0.min(input), ends.1.max(input)));
                let (lowest, are_close) = (ends.0 as usize, ends.1 - ends.0 < lanes as u32);
                firsts.add(vector).write(Firsts {
                    lanes: inputs.map(|input| input.wrapping_sub(ends.0)),
                    lowest,
                    are_close,
                });
                (low, high) = (low.min(lowest), high.max(ends.1 as usize + taps));
            }
        }
        [low, high - low]
    }

    #[inline(always)]
    unsafe fn run_task(&self, task: usize, context: &Context, mut scratch: Scratch) {
        let (isa, lanes, block, sizes) = (self.isa, Vector::<S>::LANES, self.blocks.block(task), self.scratch_floats());
        let [spill, lines, weights] = sizes.map(|floats| scratch.take::<f32>(floats));
        let (spill, lines) = (Strip::dense(spill, 4, block.columns.len()), Strip::dense(lines, 4, sizes[1] / LINES));
        let (firsts, zero) = (scratch.take::<Firsts>(self.blocks.columns.size / lanes), Vector::splat(isa, 0.0));
        let finish = self.epilogue.place(context, &block, spill);
        let (mut plane, mut row) = (block.rows.start / self.height, block.rows.start % self.height);
        // SAFETY: windows lie inside the source, and a line has a vector to spare after the last of them.
        unsafe {
            let [low, len] = self.lay_out(context, &block, firsts, weights);
            for rows in pieces(0..block.rows.len(), LINES) {
                for line in 0..rows.len() {
                    let (first, weights) = self.down.window(context, row);
                    let source = self.x.at(context, self.planes.offset(plane)).cast::<f32>().add(low);
                    for run in pieces(0..len, lanes) {
                        let mut sum = zero;
                        for tap in 0..self.down.taps {
                            let start = source.offset((first + tap) as isize * self.row_stride).add(run.start);
                            let weight = zero.filled(weights.add(tap).read_unaligned());
                            sum = Vector::load_first(isa, start, run.len()).mul_add(weight, sum);
                        }
                        sum.store(lines.at(line, run.start));
                    }
                    (plane, row) = if row + 1 < self.height { (plane, row + 1) } else { (plane + 1, 0) };
                }
                for (vector, run) in pieces(0..block.columns.len(), lanes).enumerate() {
                    let (firsts, mut tile) = (&*firsts.add(vector), [[zero]; LINES]);
                    for tap in 0..self.across.taps {
                        let weight = Vector::load(isa, weights.add((vector * self.across.taps + tap) * lanes));
                        for (line, [sum]) in tile.iter_mut().enumerate() {
                            let start = lines.at(line.min(rows.len() - 1), firsts.lowest - low + tap);
                            *sum = self.pick(start, firsts).mul_add(weight, *sum);
                        }
                    }
                    let at = Position { row: rows.start, column: run.start, rows: rows.len(), columns: run.len() };
                    finish.store(isa, tile, at);
                }
            }
            self.epilogue.complete(isa, context, &block, spill, scratch);
        }
    }

    /// # Safety
    /// The line has a whole vector, and every lane's input.
    #[inline(always)]
    unsafe fn pick(&self, line: *const f32, firsts: &Firsts) -> Vector<S> {
        // SAFETY: the line has every lane's input, and no vector is wider than the arrays.
        unsafe {
            if firsts.are_close {
                return Vector::load(self.isa, line).permute(firsts.lanes.as_ptr().cast::<S::u32s>().read_unaligned());
            }
            let mut values = [0.0; 16];
            (0..Vector::<S>::LANES).for_each(|lane| values[lane] = *line.add(firsts.lanes[lane] as usize));
            Vector::load(self.isa, values.as_ptr())
        }
    }
}

impl<S: Isa> Step for Enlarge<S> {
    fn strategy(&self) -> String {
        format!("resample_planes_{}", S::NAME)
    }

    fn tasks(&self) -> usize {
        self.blocks.count()
    }

    fn scratch_bytes(&self) -> usize {
        Scratch::total_bytes::<f32>(&self.scratch_floats())
            + Scratch::bytes::<Firsts>(self.blocks.columns.size / Vector::<S>::LANES)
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
