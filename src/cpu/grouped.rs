//! Convolutions whose groups are narrow, several groups to a vector.
//!
//! A product for each group would leave most lanes idle. Here a permutation gives each lane the input channel of its own
//! group, so no value meets another group's weights.

use super::elementwise::{Epilogue, Position, Tile};
use super::grid::{Blocks, Grid, Strip};
use super::patches::{Patches, Segment, TILE_ROWS};
use super::product::blocking::OWN_ROWS;
use super::product::operands::Panels;
use super::simd::{Isa, Pack, Vector, WidePack};
use super::step::{Context, Scratch, Split, Step, pieces};
use crate::kernel::{Geometry, Kernel, View};
use crate::tensor::DType;

/// The vectors of weights that a task gathers. They stay in the L1 cache.
const TASK_WEIGHTS: usize = 320;

pub struct Grouped<S> {
    isa: S,
    patches: Patches,
    taps: usize,
    weights: Panels,
    /// The channels of a group, and those of `x`.
    inputs: usize,
    outputs: usize,
    channels: usize,
    /// The outputs in a vector.
    width: usize,
    epilogue: Epilogue,
    blocks: Blocks,
}

impl<S: Isa> Grouped<S> {
    pub fn step(
        isa: S,
        kernel: &Kernel,
        x: &View,
        weights: &View,
        geometry: Geometry,
        threads: usize,
    ) -> Option<Box<dyn Step>> {
        let (groups, depth, channels, out) = (weights.dims[0], weights.dims[2], x.dims[4], Grid::new(&kernel.out));
        let (inputs, outputs) = (channels / groups, out.columns / groups);
        let together = groups.min(S::F32_LANES / inputs.max(outputs));
        if !S::HAS_PERMUTE || together < 2 || weights.dtype != DType::F32 || !(1..=TASK_WEIGHTS).contains(&depth) {
            return None;
        }
        let (pixels, width) = (out.rows.len(), together * outputs);
        let columns = Split::new(out.columns, TASK_WEIGHTS / depth * width, width);
        let rows = Split::new(pixels, pixels.div_ceil(threads).clamp(OWN_ROWS, 4 * OWN_ROWS), TILE_ROWS);
        Some(Box::new(Self {
            isa,
            patches: Patches::new(x, &kernel.out, geometry, channels, false, 0.0, columns.size / outputs * inputs),
            taps: geometry.taps(),
            weights: Panels::new(weights, 1),
            inputs,
            outputs,
            channels,
            width,
            epilogue: Epilogue::new(kernel, pixels),
            blocks: Blocks { rows, columns },
        }))
    }

    /// The floats of scratch for the outputs that wait for the interpreter, and for the weights.
    fn scratch_floats(&self) -> [usize; 2] {
        [self.blocks.capacity(), (TASK_WEIGHTS + 1) * S::F32_LANES]
    }

    #[inline(always)]
    unsafe fn run_task(&self, task: usize, context: &Context, mut scratch: Scratch) {
        let (&Self { isa, inputs, outputs, width, .. }, block, lanes) = (self, self.blocks.block(task), S::F32_LANES);
        let [spill, weights] = self.scratch_floats().map(|floats| scratch.take::<f32>(floats));
        let (spill, table) = (Strip::dense(spill, 4, block.columns.len()), scratch.take::<Segment>(self.taps));
        let (finish, depth) = (self.epilogue.place(context, &block, spill), self.taps * inputs);
        let firsts: [u32; 16] = std::array::from_fn(|lane| (lane / outputs * inputs) as u32);
        let firsts: S::u32s = bytemuck::pod_read_unaligned(bytemuck::cast_slice(&firsts[..lanes]));
        let (first_group, together) = (block.columns.start / outputs, width / outputs);
        let vectors = || pieces(0..block.columns.len() / outputs, together).enumerate();
        let mut cursor = self.patches.cursor(block.rows.start);
        // SAFETY: the scratch has the sizes above, panels are padded, and each tap holds the block's groups.
        unsafe {
            for (vector, groups) in vectors() {
                for k in 0..depth {
                    // Each store's surplus is overwritten by the next.
                    for (place, group) in groups.clone().enumerate() {
                        Vector::load(isa, self.weights.at(context, first_group + group, k, 0).cast())
                            .store(weights.add((vector * depth + k) * lanes + place * outputs));
                    }
                }
            }
            for rows in pieces(0..block.rows.len(), TILE_ROWS) {
                let whole_patch = ([0; 4], self.taps * self.channels);
                self.patches.list(context, &mut cursor, rows.len(), first_group * inputs, whole_patch, table);
                let mut weights = weights;
                for (_, groups) in vectors() {
                    let mut tile: Tile<S, TILE_ROWS, 1> = [[Vector::splat(isa, 0.0)]; TILE_ROWS];
                    for tap in std::slice::from_raw_parts(table, self.taps) {
                        let (mut pixels, mut channels) = (tile, firsts);
                        for ([pixel], source) in pixels.iter_mut().zip(tap.rows) {
                            *pixel = Vector::load_first(isa, source.add(groups.start * inputs), groups.len() * inputs);
                        }
                        for _ in 0..inputs {
                            let factors = Vector::load(isa, weights);
                            for ([sum], [pixel]) in tile.iter_mut().zip(pixels) {
                                *sum = pixel.permute(channels).mul_add(factors, *sum);
                            }
                            (weights, channels) = (weights.add(lanes), isa.add_u32s(channels, isa.splat_u32s(1)));
                        }
                    }
                    let (column, columns) = (groups.start * outputs, groups.len() * outputs);
                    finish.store(isa, tile, Position { row: rows.start, column, rows: rows.len(), columns });
                }
            }
            self.epilogue.complete(isa, context, &block, spill, scratch);
        }
    }
}

impl<S: Isa> Step for Grouped<S> {
    fn strategy(&self) -> String {
        format!("grouped_f32_{}", S::NAME)
    }

    fn tasks(&self) -> usize {
        self.blocks.count()
    }

    fn scratch_bytes(&self) -> usize {
        Scratch::total_bytes::<f32>(&self.scratch_floats())
            + Scratch::bytes::<Segment>(self.taps)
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
