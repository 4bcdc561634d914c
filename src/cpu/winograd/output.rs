//! Takes the sums of tiles back to pixels, through the kernel's expression and into the output.

use std::ops::Range;

use super::multiply::pitch;
use super::transform::{from_points, is_sound, pool};
use super::{Convolution, Run};
use crate::cpu::elementwise::{Epilogue, Finish, Interpreter, Patch, Tile};
use crate::cpu::grid::{Block, Strip};
use crate::cpu::simd::{Isa, Pack, Vector};
use crate::cpu::step::{Context, Scratch, pieces};
use crate::kernel::PANEL;
use crate::kernel::winograd::TILE;

pub enum Output {
    FromRegisters(Epilogue),
    Interpreted(Interpreter),
}

impl<S: Isa> Convolution<S> {
    /// Takes a run's sums back to pixels, and stores them.
    ///
    /// # Safety
    /// As for `Step::run`. `sums` holds the task's tiles by `columns`, and `spilled` is sized as `scratch_sizes` says.
    pub(super) unsafe fn finish(
        &self,
        context: &Context,
        run: &Run,
        columns: &Range<usize>,
        [sums, spilled]: [*mut f32; 2],
        scratch: Scratch,
    ) {
        let (pixels, size) = self.pixels(run);
        let (width, block) = (self.size[1], |row| Block { rows: pixels(row), columns: columns.clone() });
        let spill = Strip::dense(spilled, 4, columns.len());
        // SAFETY: passed on.
        unsafe {
            match &self.output {
                Output::FromRegisters(epilogue) => {
                    self.store(context, run, columns, sums, &epilogue.place(context, &block(0), spill), size, width)
                }
                Output::Interpreted(interpreter) => {
                    self.store(context, run, columns, sums, &Finish::keeping(spill), size, size[1]);
                    for row in 0..size[0] {
                        interpreter.run(self.isa, context, &block(row), Some(spill.from(row * size[1], 0)), scratch);
                    }
                }
            }
        }
    }

    /// `finish` is placed at the run's first pixel. The run covers `size` pixels, whose rows are `row_pitch` apart there.
    #[expect(clippy::too_many_arguments, reason = "it is the inner loop of `finish`")]
    #[inline(never)]
    unsafe fn store(
        &self,
        context: &Context,
        run: &Run,
        columns: &Range<usize>,
        sums: *const f32,
        finish: &Finish,
        size: [usize; 2],
        row_pitch: usize,
    ) {
        let isa = self.isa;
        isa.enter(
            #[inline(always)]
            // SAFETY: passed on; a patch leaves out what lies past the image.
            || unsafe {
                let mut sums = sums.add(run.places.start * columns.len().div_ceil(S::F32_LANES) * pitch::<S>());
                for (index, pixels) in pieces(0..size[1], self.side).enumerate() {
                    for lanes in pieces(0..columns.len(), S::F32_LANES) {
                        let mut tile = from_points(isa, sums);
                        if !is_sound(&tile) {
                            let [image, row, column] = run.first;
                            tile = self.directly(context, [image, row, column + index], columns.start + lanes.start);
                        }
                        let (first, column, size) = (pixels.start, lanes.start, [size[0], pixels.len()]);
                        let whole = Patch { first, row_pitch, column, part: None };
                        let part = Patch { part: Some((size, lanes.len())), ..whole };
                        match (self.side == TILE, size == [self.side; 2] && lanes.len() == S::F32_LANES) {
                            (true, true) => finish.store(isa, tile, whole),
                            (true, false) => finish.store(isa, tile, part),
                            (false, true) => finish.store(isa, pool(tile), whole),
                            (false, false) => finish.store(isa, pool(tile), part),
                        }
                        sums = sums.add(pitch::<S>());
                    }
                }
            },
        );
    }

    /// The plain sums of a tile, for the few that the transform would spoil.
    #[cold]
    #[inline(never)]
    unsafe fn directly(&self, context: &Context, [image, top, left]: [usize; 3], column: usize) -> Tile<S, TILE, TILE> {
        let isa = self.isa;
        let weights = self.weights.at(context, 0).cast::<f32>();
        let weights = weights.wrapping_add(column / PANEL * 9 * self.depth * PANEL + column % PANEL);
        isa.enter(
            #[inline(always)]
            // SAFETY: only pixels inside the sources are read, and panels are padded.
            || unsafe {
                let mut tile = [[Vector::splat(isa, 0.0); TILE]; TILE];
                for (output, sum) in tile.as_flattened_mut().iter_mut().enumerate() {
                    for (tap, input) in (0..9).flat_map(|tap| self.inputs.iter().map(move |input| (tap, input))) {
                        let reach = [top * TILE + output / TILE + tap / 3, left * TILE + output % TILE + tap % 3];
                        let Some(pixel) = input.pixel(context, image, reach) else { continue };
                        let weights = weights.add((tap * self.depth + input.channels[0].first) * PANEL);
                        for channel in 0..input.source.x.dims[4] {
                            let value = Vector::splat(isa, pixel.add(channel).read_unaligned());
                            *sum = value.mul_add(Vector::load(isa, weights.add(channel * PANEL)), *sum);
                        }
                    }
                }
                tile
            },
        )
    }
}
