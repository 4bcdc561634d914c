//! Matrix products and convolutions, which differ only in where the rows of the left operand are.
//!
//! A task is up to a few hundred rows by a few panels. For each block of k, those panels stay in the cache while every
//! tile of rows passes over them, and meanwhile the next block is prefetched. Each element is summed in the order of k,
//! whatever the blocking.

pub mod blocking;
mod gemv;
mod lanewise;
mod narrow;
pub mod operands;
mod tile;

use self::blocking::{BLOCK_ROWS, Blocking, Shape, Task, Upcoming, weight_block_bytes};
use self::gemv::Gemv;
pub use self::lanewise::LaneProduct;
use self::narrow::Narrow;
use self::operands::{Matrices, Panels, Right};
use super::caches;
use super::elementwise::{Epilogue, Finish, Position};
use super::grid::Strip;
use super::patches::TILE_ROWS;
use super::simd::{Isa, Pack, Vector};
use super::step::{Context, Scratch, Step, pieces};
use crate::kernel::quantized::Blocks;
use crate::kernel::{Kernel, Matrix, PANEL, View};
use crate::tensor::DType;

const BLOCK_COLUMNS: usize = 4 * PANEL;
/// With this few rows, widened weights are used so briefly that they should not leave the L1 cache.
const FEW_ROWS: usize = 4 * TILE_ROWS;
/// Weights that one row has to fetch from further away than the nearest caches.
const STREAMED_WEIGHTS: usize = 32 << 10;

struct Product<S> {
    isa: S,
    blocking: Blocking,
    right: Right,
    epilogue: Epilogue,
}

pub fn gemm<S: Isa>(isa: S, kernel: &Kernel, a: &View, b: &Matrix, threads: usize) -> Box<dyn Step> {
    let shape = Shape::gemm(a, &kernel.out);
    match b {
        Matrix::Strided(b) => Box::new(Product::new(isa, kernel, &shape, Right::Strided(Matrices::new(b)), threads)),
        Matrix::Packed(b) => packed(isa, kernel, &shape, b, None, threads),
    }
}

/// `weights` are floats, or the words that `blocks` describes.
pub fn packed<S: Isa>(
    isa: S,
    kernel: &Kernel,
    shape: &Shape,
    weights: &View,
    blocks: Option<&Blocks>,
    threads: usize,
) -> Box<dyn Step> {
    let right = match weights.dtype {
        DType::F32 => Right::Packed(Panels::new(weights, 1)),
        _ => Right::Narrow(Narrow::new(weights, blocks).into()),
    };
    match (shape.single_row(), right) {
        (Some(x), Right::Narrow(narrow)) => {
            Box::new(Gemv::new(isa, kernel, x, narrow.weights, Some(narrow.kind), threads))
        }
        (Some(x), Right::Packed(panels)) if weights.len() >= STREAMED_WEIGHTS => {
            Box::new(Gemv::new(isa, kernel, x, panels, None, threads))
        }
        (_, right) => Box::new(Product::new(isa, kernel, shape, right, threads)),
    }
}

impl<S: Isa> Product<S> {
    fn new(isa: S, kernel: &Kernel, shape: &Shape, right: Right, threads: usize) -> Self {
        let is_brief = matches!(right, Right::Narrow(_)) && shape.m <= FEW_ROWS;
        let block_bytes = if is_brief { caches().l1_bytes / 2 } else { weight_block_bytes() };
        // Rows that must be copied serve more columns.
        let columns = BLOCK_COLUMNS * if shape.is_transposed() && shape.m > BLOCK_ROWS { 4 } else { 1 };
        let blocking = Blocking::new(shape, columns, block_bytes / (4 * columns), threads);
        Self { isa, blocking, right, epilogue: Epilogue::new(kernel, shape.m) }
    }

    /// The floats of scratch for the sums and for the right panels.
    fn scratch_floats(&self) -> [usize; 2] {
        let Blocking { rows, columns, depth, .. } = self.blocking;
        [rows.size * columns.size, if let Right::Packed(_) = self.right { 0 } else { columns.size * depth.size }]
    }

    #[inline(always)]
    unsafe fn run_task(&self, task: usize, context: &Context, mut scratch: Scratch) {
        let (blocking, Task { matrix, rows, columns, block }) = (&self.blocking, self.blocking.locate(task));
        let [sums, panels] = self.scratch_floats().map(|floats| scratch.take::<f32>(floats));
        let (sums, left) = (Strip::dense(sums, 4, blocking.columns.size), blocking.take_left(&mut scratch));
        let (keep, finish) = (Finish::keeping(sums), self.epilogue.place(context, &block, sums));

        let width = S::TILE_VECTORS * Vector::<S>::LANES;
        let (jobs, steps) = (rows.len().div_ceil(TILE_ROWS) * columns.len().div_ceil(width), blocking.depth.count());
        for step in 0..steps {
            let k = blocking.depth.piece(step);
            // SAFETY: the scratch was sized for the largest block, and each tile lies inside this task's.
            unsafe {
                blocking.left.list(self.isa, context, matrix, &rows, &k, &left);
                let (right, panel_stride) = self.right.panels(self.isa, context, matrix, &k, &columns, panels);
                let upcoming = match self.right.stored() {
                    Some(weights) => blocking.upcoming(context, weights, task, step, jobs),
                    None => Upcoming::none(right.cast()),
                };
                let mut turn = 0usize;
                for tile_columns in pieces(0..columns.len(), width) {
                    let column = tile_columns.start;
                    for (index, tile_rows) in pieces(0..rows.len(), TILE_ROWS).enumerate() {
                        let job = tile::Job {
                            segments: left.segments_of(index),
                            right: right.wrapping_add(column / PANEL * panel_stride + column % PANEL),
                            panel_stride,
                            upcoming: upcoming.turn(turn),
                            partial: (step > 0).then_some(sums),
                            finish: if step + 1 < steps { &keep } else { &finish },
                            position: Position {
                                row: tile_rows.start,
                                column,
                                rows: tile_rows.len(),
                                columns: tile_columns.len(),
                            },
                        };
                        tile::run(self.isa, &job);
                        turn += 1;
                    }
                }
            }
        }
        // SAFETY: every tile of the block is finished.
        unsafe { self.epilogue.complete(self.isa, context, &block, sums, scratch) };
    }
}

impl<S: Isa> Step for Product<S> {
    fn strategy(&self) -> String {
        let weights = if let Right::Narrow(narrow) = &self.right { narrow.kind.name() } else { "f32" };
        format!("{}_{weights}_{TILE_ROWS}x{}_{}", self.blocking.name(), S::TILE_VECTORS * Vector::<S>::LANES, S::NAME)
    }

    fn tasks(&self) -> usize {
        self.blocking.tasks()
    }

    fn scratch_bytes(&self) -> usize {
        Scratch::total_bytes::<f32>(&self.scratch_floats()) + self.blocking.left_bytes() + self.epilogue.scratch_bytes()
    }

    unsafe fn run(&self, task: usize, context: &Context, scratch: Scratch) {
        self.isa.enter(
            #[inline(always)]
            // SAFETY: passed on.
            || unsafe { self.run_task(task, context, scratch) },
        );
    }
}
