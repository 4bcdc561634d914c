//! Depthwise convolution and pooling: six pixels at a time, with vectors along the channels.

use super::elementwise::{Epilogue, Finish, Position, Tile, for_tile};
use super::grid::{Blocks, Grid, Origin, Strip};
use super::patches::{Patches, Segment, TILE_ROWS};
use super::simd::{Isa, Pack, Vector};
use super::step::{Context, Scratch, Split, Step, TASK_ELEMENTS, pieces};
use crate::kernel::{Geometry, Kernel, PANEL, View, WindowOp};

/// The most taps in a window. Larger ones are not worth a table of segments.
pub const MAX_TAPS: usize = 1 << 16;

#[derive(Clone, Copy)]
enum Combine {
    Max,
    Average { count_padding: bool },
    Weighted(Origin),
}

pub struct Window<S> {
    isa: S,
    combine: Combine,
    patches: Patches,
    taps: usize,
    channels: usize,
    epilogue: Epilogue,
    blocks: Blocks,
}

/// Six pixels of a block.
struct Job<'a> {
    taps: &'a [Segment],
    /// The packed weights of the block's first channel.
    weights: *const f32,
    divisors: [f32; TILE_ROWS],
    finish: &'a Finish,
}

impl<S: Isa> Window<S> {
    pub fn new(isa: S, kernel: &Kernel, op: &WindowOp, x: &View, geometry: Geometry) -> Option<Self> {
        let (combine, padding) = match op {
            WindowOp::Max => (Combine::Max, f32::NEG_INFINITY),
            &WindowOp::Average { count_padding } => (Combine::Average { count_padding }, 0.0),
            WindowOp::Depthwise(weights) => (Combine::Weighted(Origin::new(weights)), 0.0),
            WindowOp::ArgMax { .. } => return None,
        };
        let (out, channels) = (Grid::new(&kernel.out), x.dims[4]);
        let mut blocks = Blocks::new(&out, TASK_ELEMENTS, 1024);
        blocks.rows = Split::new(out.rows.len(), blocks.rows.size, TILE_ROWS);
        let patches = Patches::new(x, &kernel.out, geometry, channels, false, padding, blocks.columns.size);
        let epilogue = Epilogue::new(kernel, out.rows.len());
        Some(Self { isa, combine, patches, taps: geometry.taps(), channels, epilogue, blocks })
    }

    #[inline(always)]
    unsafe fn run_task(&self, task: usize, context: &Context, mut scratch: Scratch) {
        let block = self.blocks.block(task);
        let spill = Strip::dense(scratch.take::<f32>(self.blocks.capacity()), 4, block.columns.len());
        let table = scratch.take::<Segment>(self.taps);
        let finish = self.epilogue.place(context, &block, spill);
        let mut job = Job { taps: &[], weights: std::ptr::null(), divisors: [1.0; TILE_ROWS], finish: &finish };
        if let Combine::Weighted(origin) = self.combine {
            job.weights = origin.at(context, (4 * block.columns.start * self.taps) as isize).cast();
        }
        let (mut cursor, lanes) = (self.patches.cursor(block.rows.start), Vector::<S>::LANES);
        for rows in pieces(0..block.rows.len(), TILE_ROWS) {
            if let Combine::Average { count_padding } = self.combine {
                let mut pixel = cursor.clone();
                for row in 0..rows.len() {
                    job.divisors[row..].fill(self.patches.divisor(&pixel, count_padding) as f32);
                    self.patches.advance(&mut pixel);
                }
            }
            // SAFETY: the table has a segment for each tap, and each tile lies inside the block.
            unsafe {
                let whole_patch = ([0; 4], self.taps * self.channels);
                self.patches.list(context, &mut cursor, rows.len(), block.columns.start, whole_patch, table);
                job.taps = std::slice::from_raw_parts(table, self.taps);
                let at = |column, columns| Position { row: rows.start, column, rows: rows.len(), columns };
                // Without registers to spare, two vectors would spill.
                let pairs = if S::TILE_VECTORS > 2 { block.columns.len() / (2 * lanes) } else { 0 };
                for pair in 0..pairs {
                    self.tile::<2>(&job, at(pair * 2 * lanes, 2 * lanes));
                }
                for columns in pieces(pairs * 2 * lanes..block.columns.len(), lanes) {
                    match columns.len() == lanes {
                        true => self.tile::<1>(&job, at(columns.start, lanes)),
                        false => self.tile::<1>(&job, at(columns.start, columns.len())),
                    }
                }
            }
        }
        // SAFETY: every tile of the block is finished.
        unsafe { self.epilogue.complete(self.isa, context, &block, spill, scratch) };
    }

    #[inline(always)]
    unsafe fn tile<const N: usize>(&self, job: &Job, at: Position) {
        let (isa, lanes) = (self.isa, Vector::<S>::LANES);
        let start = if let Combine::Max = self.combine { f32::NEG_INFINITY } else { 0.0 };
        let mut tile: Tile<S, TILE_ROWS, N> = [[Vector::splat(isa, start); N]; TILE_ROWS];
        // SAFETY: each tap holds the block's channels, and the weights are padded to whole panels.
        unsafe {
            macro_rules! input {
                ($tap:expr, $row:expr, $vector:expr) => {
                    Vector::load_first(isa, $tap.rows[$row].add(at.column + $vector * lanes), at.columns / N)
                };
            }
            match self.combine {
                Combine::Max => {
                    for tap in job.taps {
                        for_tile!(tile, |best, row, vector| *best = best.max(input!(tap, row, vector)));
                    }
                }
                Combine::Average { .. } => {
                    for tap in job.taps {
                        for_tile!(tile, |sum, row, vector| *sum = *sum + input!(tap, row, vector));
                    }
                    for_tile!(tile, |sum, row, _| *sum = *sum / job.divisors[row]);
                }
                Combine::Weighted(_) => {
                    for (index, tap) in job.taps.iter().enumerate() {
                        for_tile!(tile, |sum, row, vector| {
                            let column = at.column + vector * lanes;
                            let weight = job.weights.add((column / PANEL * self.taps + index) * PANEL + column % PANEL);
                            *sum = input!(tap, row, vector).mul_add(Vector::load(isa, weight), *sum)
                        });
                    }
                }
            }
            job.finish.store(isa, tile, at);
        }
    }
}

impl<S: Isa> Step for Window<S> {
    fn strategy(&self) -> String {
        format!("window_f32_{}", S::NAME)
    }

    fn tasks(&self) -> usize {
        self.blocks.count()
    }

    fn scratch_bytes(&self) -> usize {
        Scratch::bytes::<f32>(self.blocks.capacity())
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
