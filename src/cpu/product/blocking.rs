//! How a product is cut into tasks, and each task into blocks of k.

use std::ops::Range;

use super::operands::{Left, LeftScratch, Matrices, Panels};
use crate::cpu::caches;
use crate::cpu::grid::Block;
use crate::cpu::patches::{Patches, Segment, TILE_ROWS};
use crate::cpu::step::{Context, Scratch, Split};
use crate::kernel::{Geometry, PANEL, View};

pub const BLOCK_ROWS: usize = 240;
/// With so many rows for each, threads share a product by rows, and else by columns.
pub const OWN_ROWS: usize = 8 * TILE_ROWS;
/// The most taps in a block of k, which bounds the table of segments.
const BLOCK_TAPS: usize = 64;
/// The multiply-adds that make a task worth handing to another thread.
pub const TASK_WORK: usize = 100_000;

/// The L2 cache also holds the next block of weights, the rows and the sums.
pub fn weight_block_bytes() -> usize {
    caches().l2_bytes * 3 / 16
}

/// The sizes of a batch of products. A step of k is one float or one word of the left operand.
pub struct Shape<'a> {
    x: &'a View,
    out: &'a View,
    window: Option<Geometry>,
    matrices: usize,
    pub m: usize,
    pub n: usize,
    pub k: usize,
}

impl<'a> Shape<'a> {
    pub fn gemm(x: &'a View, out: &'a View) -> Self {
        let (batch, &[m, n]) = out.dims.split_last_chunk().expect("a product has rows and columns");
        Self { x, out, window: None, matrices: batch.iter().product(), m, n, k: x.dims[x.rank() - 1] }
    }

    pub fn conv(x: &'a View, out: &'a View, groups: usize, geometry: Geometry) -> Self {
        let (m, n, k) = (out.dims[..4].iter().product(), out.dims[4] / groups, geometry.taps() * (x.dims[4] / groups));
        Self { x, out, window: Some(geometry), matrices: groups, m, n, k }
    }

    pub fn is_transposed(&self) -> bool {
        !self.x.has_unit_stride()
    }

    /// The left operand, if it is one row that no window gathers.
    pub fn single_row(&self) -> Option<&View> {
        (self.window.is_none() && self.matrices * self.m == 1).then_some(self.x)
    }
}

pub struct Blocking {
    pub left: Left,
    matrices: usize,
    /// How far each matrix lies from the one before in the output, in rows and in columns.
    out_step: [usize; 2],
    pub rows: Split,
    pub columns: Split,
    pub depth: Split,
}

/// A part of one matrix.
pub struct Task {
    pub matrix: usize,
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    /// The same part in the output.
    pub block: Block,
}

impl Blocking {
    /// Blocks have at most about `columns` and `depth`. There are more where that lets the threads finish together.
    pub fn new(shape: &Shape, columns: usize, depth: usize, threads: usize) -> Self {
        let &Shape { x, out, window, matrices, m, n, k } = shape;
        let (left, out_step, depth) = match window {
            None => (Left::Rows(Matrices::new(x)), [m, 0], Split::new(k, depth, 1)),
            Some(geometry) => {
                let channels = x.dims[4] / matrices;
                let depth = Split::new(k, depth.min(BLOCK_TAPS * channels), 1);
                let patches = Patches::new(x, out, geometry, channels, true, 0.0, depth.size);
                (Left::Patches(patches.into(), channels), [0, n], depth)
            }
        };
        let (columns, fewest) = (Split::new(n, columns, PANEL), m.div_ceil(BLOCK_ROWS));
        let most =
            m.div_ceil((TASK_WORK / (columns.size * k.max(1))).max(TILE_ROWS)).clamp(fewest, fewest + 4 * threads);
        // Each task fetches its weights anew, which costs about as much as another tile of rows.
        let time = |rows: &Split| {
            // Threads that keep to their own rows find the last step's results in their own caches.
            let keeps_rows = rows.size >= OWN_ROWS && (matrices * rows.count()).is_multiple_of(threads);
            let rounds = (matrices * rows.count() * columns.count()).div_ceil(threads);
            rounds * (rows.size + TILE_ROWS) * if keeps_rows { 7 } else { 8 }
        };
        let rows = (fewest..=most).map(|count| Split::new(m, m.div_ceil(count), TILE_ROWS)).min_by_key(time);
        Self { left, matrices, out_step, rows: rows.expect("the range is not empty"), columns, depth }
    }

    pub fn name(&self) -> &'static str {
        if let Left::Rows(_) = self.left { "gemm" } else { "conv" }
    }

    pub fn tasks(&self) -> usize {
        self.matrices * self.rows.count() * self.columns.count()
    }

    /// Consecutive tasks share their rows.
    #[inline(always)]
    pub fn locate(&self, task: usize) -> Task {
        let (down, across) = (self.rows.count(), self.columns.count());
        let (matrix, rows) = (task / (down * across), self.rows.piece(task / across % down));
        let columns = self.columns.piece(task % across);
        let shift = |range: &Range<usize>, step: usize| range.start + matrix * step..range.end + matrix * step;
        let block = Block { rows: shift(&rows, self.out_step[0]), columns: shift(&columns, self.out_step[1]) };
        Task { matrix, rows, columns, block }
    }

    /// The numbers of tiles, of segments and of copied floats.
    fn left_sizes(&self) -> [usize; 3] {
        let (tiles, depth) = (self.rows.size.div_ceil(TILE_ROWS), self.depth.size);
        [tiles, tiles * self.left.segments(depth), if self.left.needs_copy() { self.rows.size * depth } else { 0 }]
    }

    pub fn left_bytes(&self) -> usize {
        let [tiles, segments, copy] = self.left_sizes();
        Scratch::bytes::<Range<*mut Segment>>(tiles) + Scratch::bytes::<Segment>(segments) + Scratch::bytes::<f32>(copy)
    }

    #[inline(always)]
    pub fn take_left(&self, scratch: &mut Scratch) -> LeftScratch {
        let [tiles, segments, copy] = self.left_sizes();
        LeftScratch {
            tiles: scratch.take(tiles),
            segments: scratch.take(segments),
            copy: scratch.take(copy),
            padding: None,
        }
    }

    /// The weights that this thread will probably need after block `step` of `task`, for `jobs` tiles to ask for.
    #[inline(always)]
    pub fn upcoming(&self, context: &Context, weights: &Panels, task: usize, step: usize, jobs: usize) -> Upcoming {
        let (task, step) = if step + 1 < self.depth.count() { (task, step + 1) } else { (task + 1, 0) };
        let (Task { matrix, columns, .. }, k) = (self.locate(task), self.depth.piece(step));
        let (panels, step_bytes) = (columns.len().div_ceil(PANEL), PANEL * weights.element_bytes / weights.steps);
        Upcoming {
            start: weights.at(context, matrix, k.start / weights.steps, columns.start),
            panels: if task < self.tasks() { panels } else { 0 },
            panel_bytes: weights.panel_bytes,
            bytes: k.len() * step_bytes,
            step_bytes,
            parts_log2: (jobs / panels).min(step_bytes / 4).max(1).ilog2(),
        }
    }
}

/// A block of weights that the tiles of an earlier one take turns to prefetch, each a part of a panel.
pub struct Upcoming {
    start: *const u8,
    panels: usize,
    panel_bytes: usize,
    /// The block's bytes in one panel, and those of one step of k.
    bytes: usize,
    step_bytes: usize,
    parts_log2: u32,
}

impl Upcoming {
    /// Nothing, where `cached` is any address in the cache.
    pub fn none(cached: *const u8) -> Self {
        Self { start: cached, panels: 0, panel_bytes: 0, bytes: 0, step_bytes: 0, parts_log2: 0 }
    }

    /// Where a tile starts to prefetch, and how far it moves on in each step of k.
    #[inline(always)]
    pub fn turn(&self, turn: usize) -> (*const u8, usize) {
        let (panel, part) = (turn >> self.parts_log2, turn & ((1 << self.parts_log2) - 1));
        let offset = panel * self.panel_bytes + ((part * self.bytes) >> self.parts_log2);
        if panel < self.panels {
            (self.start.wrapping_add(offset), self.step_bytes >> self.parts_log2)
        } else {
            (self.start, 0)
        }
    }
}
