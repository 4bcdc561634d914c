//! Depthwise convolution of bytes: six pixels at a time, with a channel in each 32-bit lane.

use super::finish::Sums;
use super::requantize::Requantizer;
use super::{TILE_COLUMNS, Zeros};
use crate::cpu::grid::{Blocks, Grid, Strip};
use crate::cpu::patches::{Patches, Segment, TILE_ROWS};
use crate::cpu::product::operands::Panels;
use crate::cpu::simd::Isa;
use crate::cpu::simd::bytes::load_first_bytes;
use crate::cpu::step::{Context, Scratch, Split, Step, TASK_ELEMENTS, pieces};
use crate::kernel::quantized::{Quantized, WORD};
use crate::kernel::{Geometry, Kernel, PANEL};

pub struct Depthwise<S> {
    isa: S,
    patches: Patches,
    taps: usize,
    /// Those of a pixel.
    words: usize,
    weights: Panels,
    zeros: Zeros,
    blocks: Blocks,
    requantizer: Requantizer,
}

impl<S: Isa> Depthwise<S> {
    pub(super) fn new(isa: S, kernel: &Kernel, body: &Quantized, geometry: Geometry, zeros: Zeros) -> Self {
        let (out, words) = (Grid::new(&kernel.out), body.x.dims[4]);
        let mut blocks = Blocks::new(&out, 2 * TASK_ELEMENTS, 4 * TILE_COLUMNS);
        blocks.rows = Split::new(out.rows.len(), blocks.rows.size, TILE_ROWS);
        let patches = Patches::new(&body.x, &kernel.out, geometry, words, false, 0.0, 0);
        let (weights, requantizer) = (Panels::new(&body.weights, WORD), Requantizer::new(kernel, out.rows.len()));
        Self { isa, patches, taps: geometry.taps(), words, weights, zeros, blocks, requantizer }
    }

    /// The words of scratch for the sums, the weights' zero points and padding.
    fn scratch_words(&self) -> [usize; 3] {
        let Blocks { rows, columns } = self.blocks;
        [rows.size * columns.size, columns.size, columns.size / WORD]
    }

    #[inline(always)]
    unsafe fn run_task(&self, task: usize, context: &Context, mut scratch: Scratch) {
        let (isa, block, pitch) = (self.isa, self.blocks.block(task), self.blocks.columns.size);
        let [sums, zeros, padding] = self.scratch_words().map(|words| scratch.take::<i32>(words));
        let (whole, table) = (Strip::dense(sums, 4, pitch), scratch.take::<Segment>(self.taps));
        let (mut cursor, first) = (self.patches.cursor(block.rows.start), block.columns.start);
        let finish = self.requantizer.place(context, &block);
        cursor.padding = padding.cast();
        // SAFETY: the scratch has whole tiles and a segment for each tap, and the weights are padded to whole panels.
        unsafe {
            let filled = std::slice::from_raw_parts_mut(padding.cast(), pitch / WORD);
            let x_zero =
                self.zeros.read(context, filled, first, std::slice::from_raw_parts_mut(zeros, block.columns.len()));
            let (x_zero, x_flip) = (isa.splat_u32s(x_zero as u32), isa.splat_u32s(self.zeros.flips[0] & 0xff));
            // The weights are made unsigned, to be taken from their words by a mask.
            let (weight_flip, byte) = (isa.splat_u32s(self.zeros.flips[1] ^ 0x8080_8080), isa.splat_u32s(0xff));
            for rows in pieces(0..block.rows.len(), TILE_ROWS) {
                self.patches.list(
                    context,
                    &mut cursor,
                    rows.len(),
                    first / WORD,
                    ([0; 4], self.taps * self.words),
                    table,
                );
                let strip = if self.requantizer.is_direct() { whole } else { whole.from(rows.start, 0) };
                for columns in pieces(0..block.columns.len(), S::F32_LANES) {
                    let weights = self.weights.at(context, 0, 0, first + columns.start);
                    let zero =
                        isa.add_u32s(zeros.add(columns.start).cast::<S::u32s>().read_unaligned(), isa.splat_u32s(128));
                    let mut totals = [isa.splat_u32s(0); TILE_ROWS];
                    for (index, tap) in std::slice::from_raw_parts(table, self.taps).iter().enumerate() {
                        let words = weights.add(index / WORD * PANEL * WORD).cast::<S::u32s>().read_unaligned();
                        let shift = isa.splat_u32s((8 * (index % WORD)) as u32);
                        let field =
                            isa.and_u32s(isa.wrapping_dyn_shr_u32s(isa.xor_u32s(words, weight_flip), shift), byte);
                        let weight = isa.sub_u32s(field, zero);
                        for (total, pixel) in totals.iter_mut().zip(tap.rows) {
                            let stored = load_first_bytes(isa, pixel.cast::<u8>().add(columns.start), columns.len());
                            let x = isa.sub_u32s(isa.xor_u32s(stored, x_flip), x_zero);
                            *total = isa.add_u32s(*total, isa.mul_u32s(x, weight));
                        }
                    }
                    for (row, total) in totals.into_iter().enumerate() {
                        strip.at::<S::u32s>(row, columns.start).write_unaligned(total);
                    }
                }
                let (first, size) = ([rows.start, 0], [rows.len(), block.columns.len()]);
                finish.store(isa, &Sums { strip, first, size, correction: None });
            }
            self.requantizer.complete(isa, context, &block, whole, scratch);
        }
    }
}

impl<S: Isa> Step for Depthwise<S> {
    fn strategy(&self) -> String {
        format!("window_i8_{}", S::NAME)
    }

    fn tasks(&self) -> usize {
        self.blocks.count()
    }

    fn scratch_bytes(&self) -> usize {
        Scratch::total_bytes::<i32>(&self.scratch_words())
            + Scratch::bytes::<Segment>(self.taps)
            + self.requantizer.scratch_bytes()
    }

    unsafe fn run(&self, task: usize, context: &Context, scratch: Scratch) {
        self.isa.enter(
            #[inline(always)]
            // SAFETY: passed on.
            || unsafe { self.run_task(task, context, scratch) },
        );
    }
}
