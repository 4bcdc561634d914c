//! Matrix products and convolutions, which differ only in where the rows of the left operand are.
//!
//! A task is up to a few hundred rows by four panels. For each block of k, those panels stay in the cache while every
//! tile of rows passes over them, and meanwhile the next block is prefetched. Each element is summed in the order of k,
//! whatever the blocking.

mod operands;
mod tile;

use std::ops::Range;

use self::operands::{Left, LeftScratch, Matrices, Right};
use super::elementwise::{Epilogue, Finish, Position};
use super::grid::{Block, Origin, Strip};
use super::patches::{Patches, Segment, TILE_ROWS};
use super::simd::{Isa, Pack, Vector};
use super::step::{Context, Scratch, Split, Step, pieces};
use crate::kernel::{Geometry, Kernel, Matrix, PANEL, View};

const BLOCK_ROWS: usize = 240;
const BLOCK_COLUMNS: usize = 4 * PANEL;
const BLOCK_DEPTH: usize = 768;
/// The most taps in a block of k, which bounds the table of segments.
const BLOCK_TAPS: usize = 64;
/// The multiply-adds that make a task worth handing to another thread.
const TASK_WORK: usize = 100_000;

pub struct Product<S> {
    isa: S,
    left: Left,
    right: Right,
    epilogue: Epilogue,
    matrices: usize,
    /// How far each matrix lies from the one before in the output, in rows and in columns.
    out_step: [usize; 2],
    rows: Split,
    columns: Split,
    depth: Split,
}

impl<S: Isa> Product<S> {
    pub fn gemm(isa: S, kernel: &Kernel, a: &View, b: &Matrix, threads: usize) -> Self {
        let (batch, &[m, n]) = kernel.out.dims.split_last_chunk().expect("a product has rows and columns");
        let k = kernel.depth();
        let right = match b {
            Matrix::Strided(b) => Right::Strided(Matrices::new(b)),
            Matrix::Packed(b) => Right::Packed { origin: Origin::new(b), matrix_stride: 0, panel_stride: k * PANEL },
        };
        let (matrices, depth) = (batch.iter().product(), Split::new(k, BLOCK_DEPTH, 1));
        let [rows, columns] = split_output([matrices, m, n, k], threads);
        let (left, epilogue) = (Left::Rows(Matrices::new(a)), Epilogue::new(kernel, m));
        Self { isa, left, right, epilogue, matrices, out_step: [m, 0], rows, columns, depth }
    }

    pub fn conv(isa: S, kernel: &Kernel, x: &View, weights: &View, geometry: Geometry, threads: usize) -> Self {
        let [groups, panels, k, _] = weights.dims[..] else { unreachable!("weights are packed by group") };
        let (m, n, channels) = (kernel.out.dims[..4].iter().product(), kernel.out.dims[4] / groups, x.dims[4] / groups);
        let depth = Split::new(k, BLOCK_DEPTH.min(BLOCK_TAPS * channels), 1);
        let patches = Patches::new(x, &kernel.out, geometry, channels, true, 0.0, depth.size);
        let right =
            Right::Packed { origin: Origin::new(weights), matrix_stride: panels * k * PANEL, panel_stride: k * PANEL };
        let [rows, columns] = split_output([groups, m, n, k], threads);
        let (left, epilogue) = (Left::Patches(patches.into(), channels), Epilogue::new(kernel, m));
        Self { isa, left, right, epilogue, matrices: groups, out_step: [0, n], rows, columns, depth }
    }

    /// The matrix, rows and columns of a task. Consecutive tasks share their rows.
    fn locate(&self, task: usize) -> (usize, Range<usize>, Range<usize>) {
        let (down, across) = (self.rows.count(), self.columns.count());
        (task / (down * across), self.rows.piece(task / across % down), self.columns.piece(task % across))
    }

    /// The sizes of the pieces of scratch: sums, tiles, segments, the left copy and the right panels.
    fn scratch_sizes(&self) -> [usize; 5] {
        let (tiles, depth) = (self.rows.size.div_ceil(TILE_ROWS), self.depth.size);
        let copy = if self.left.needs_copy() { self.rows.size * depth } else { 0 };
        let panels = if let Right::Strided(_) = self.right { self.columns.size * depth } else { 0 };
        [self.rows.size * self.columns.size, tiles, tiles * self.left.segments(depth), copy, panels]
    }

    /// The weights that this thread will probably need after block `step` of `task`.
    #[inline(always)]
    fn upcoming(&self, context: &Context, task: usize, step: usize) -> Option<(*const f32, usize)> {
        let (task, step) = if step + 1 < self.depth.count() { (task, step + 1) } else { (task + 1, 0) };
        let (matrix, _, columns) = self.locate(task);
        self.right.packed(context, matrix, self.depth.piece(step).start, columns.start).filter(|_| task < self.tasks())
    }

    #[inline(always)]
    unsafe fn run_task(&self, task: usize, context: &Context, mut scratch: Scratch) {
        let (matrix, rows, columns) = self.locate(task);
        let shift = |range: &Range<usize>, step: usize| range.start + matrix * step..range.end + matrix * step;
        let block = Block { rows: shift(&rows, self.out_step[0]), columns: shift(&columns, self.out_step[1]) };
        let [sums, tiles, segments, copy, panels] = self.scratch_sizes();
        let sums = Strip::dense(scratch.take::<f32>(sums), 4, self.columns.size);
        let left =
            LeftScratch { tiles: scratch.take(tiles), segments: scratch.take(segments), copy: scratch.take(copy) };
        let panels = scratch.take(panels);
        let (keep, finish) = (Finish::keeping(sums), self.epilogue.place(context, &block, sums));

        let width = S::TILE_VECTORS * Vector::<S>::LANES;
        // The tiles of a block take turns to prefetch the next one, each a part of a panel.
        let jobs = rows.len().div_ceil(TILE_ROWS) * columns.len().div_ceil(width);
        let parts_log2 = (jobs / self.columns.size.div_ceil(PANEL)).clamp(1, 16).ilog2();
        let steps = self.depth.count();
        for step in 0..steps {
            let k = self.depth.piece(step);
            // SAFETY: the scratch was sized for the largest block, and each tile lies inside this task's.
            unsafe {
                self.left.list(context, matrix, &rows, &k, &left);
                let (right, panel_stride) = self.right.panels(self.isa, context, matrix, &k, &columns, panels);
                let (upcoming, upcoming_stride) = self.upcoming(context, task, step).unwrap_or((right, panel_stride));
                let mut turn = 0usize;
                for tile_columns in pieces(0..columns.len(), width) {
                    let column = tile_columns.start;
                    for (index, tile_rows) in pieces(0..rows.len(), TILE_ROWS).enumerate() {
                        let (panel, part) = (turn >> parts_log2, turn & ((1 << parts_log2) - 1));
                        let floats = panel * upcoming_stride + ((part * k.len() * PANEL) >> parts_log2);
                        let wanted = panel * PANEL < self.columns.size;
                        let segments = left.tiles.add(index).read();
                        let job = tile::Job {
                            segments: std::slice::from_raw_parts(
                                segments.start,
                                segments.end.offset_from_unsigned(segments.start),
                            ),
                            right: right.wrapping_add(column / PANEL * panel_stride + column % PANEL),
                            panel_stride,
                            upcoming: if wanted {
                                (upcoming.wrapping_add(floats).cast(), 64 >> parts_log2)
                            } else {
                                (right.cast(), 0)
                            },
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

/// Cuts `m` by `n` into blocks, with more of them where that lets the threads finish together.
fn split_output([matrices, m, n, k]: [usize; 4], threads: usize) -> [Split; 2] {
    let columns = Split::new(n, BLOCK_COLUMNS, PANEL);
    let fewest = m.div_ceil(BLOCK_ROWS);
    let most = m.div_ceil((TASK_WORK / (columns.size * k.max(1))).max(TILE_ROWS)).clamp(fewest, fewest + 4 * threads);
    // Each task fetches its weights anew, which costs about as much as another tile of rows.
    let time = |rows: &Split| (matrices * rows.count() * columns.count()).div_ceil(threads) * (rows.size + TILE_ROWS);
    let rows = (fewest..=most).map(|count| Split::new(m, m.div_ceil(count), TILE_ROWS)).min_by_key(time);
    [rows.expect("the range is not empty"), columns]
}

impl<S: Isa> Step for Product<S> {
    fn strategy(&self) -> String {
        let name = if let Left::Rows(_) = self.left { "gemm" } else { "conv" };
        format!("{name}_f32_{TILE_ROWS}x{}_{}", S::TILE_VECTORS * Vector::<S>::LANES, S::NAME)
    }

    fn tasks(&self) -> usize {
        self.matrices * self.rows.count() * self.columns.count()
    }

    fn scratch_bytes(&self) -> usize {
        let [sums, tiles, segments, copy, panels] = self.scratch_sizes();
        let tables = Scratch::bytes::<Range<*mut Segment>>(tiles) + Scratch::bytes::<Segment>(segments);
        [sums, copy, panels].map(Scratch::bytes::<f32>).iter().sum::<usize>() + tables + self.epilogue.scratch_bytes()
    }

    unsafe fn run(&self, task: usize, context: &Context, scratch: Scratch) {
        self.isa.enter(
            #[inline(always)]
            // SAFETY: passed on.
            || unsafe { self.run_task(task, context, scratch) },
        );
    }
}
