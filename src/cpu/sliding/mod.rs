//! The usual depthwise convolutions and maxima, eight pixels of a row at a time.
//!
//! Neighbouring windows overlap, so each input is loaded once for all the taps across that read it. `window` serves the
//! widths, strides and dilations that are not compiled here.

use super::elementwise::{Epilogue, Finish, Position, Tile};
use super::grid::{Block, Grid, Origin, Strip};
use super::map::Blocks;
use super::simd::{Isa, Pack, Vector};
use super::step::{Context, Scratch, Split, Step, TASK_ELEMENTS, pieces};
use crate::kernel::{Geometry, Kernel, PANEL, Slide, View, WindowOp};

const PIXELS: usize = 8;
/// The most inputs across that a tile reads.
const SPAN: usize = 2 * (PIXELS - 1) + 7;
const MAX_ROWS: usize = 64;

/// One row of taps under a tile.
struct Row {
    first_tap: usize,
    /// The block's first channel of each input, or of the padding.
    inputs: [*const f32; SPAN],
}

type Run<S> = unsafe fn(&Sliding<S>, &Context, &Block, &Finish, *mut Row);

pub struct Sliding<S> {
    isa: S,
    run: Run<S>,
    x: View,
    /// A maximum has none.
    weights: Option<Origin>,
    geometry: Geometry,
    /// The output's depth, height and width.
    size: [usize; 3],
    padding: Vec<f32>,
    epilogue: Epilogue,
    blocks: Blocks,
}

impl<S: Isa> Sliding<S> {
    pub fn new(isa: S, kernel: &Kernel, op: &WindowOp, x: &View, geometry: Geometry) -> Option<Self> {
        let (weights, padding) = match op {
            WindowOp::Depthwise(weights) if weights.dtype == x.dtype => (Some(Origin::new(weights)), 0.0),
            WindowOp::Max => (None, f32::NEG_INFINITY),
            _ => return None,
        };
        let (Slide { taps, stride, dilation, .. }, out) = (geometry.0[2], Grid::new(&kernel.out));
        let size = [1, 2, 3].map(|axis| kernel.out.dims[axis]);
        let run: Run<S> = match (weights.is_some(), taps, stride) {
            _ if dilation != 1 || geometry.taps() > MAX_ROWS * taps || size[2] < PIXELS / 2 => return None,
            (true, 3, 1) => Self::run_block::<3, 1, false>,
            (true, 3, 2) => Self::run_block::<3, 2, false>,
            (true, 5, 1) => Self::run_block::<5, 1, false>,
            (true, 5, 2) => Self::run_block::<5, 2, false>,
            (true, 7, 1) => Self::run_block::<7, 1, false>,
            (false, 3, 2) => Self::run_block::<3, 2, true>,
            _ => return None,
        };
        let mut blocks = Blocks::new(&out, TASK_ELEMENTS, 1024);
        let unit = if size[2] <= 4 * PIXELS.max(blocks.rows.size) { size[2] } else { PIXELS };
        blocks.rows = Split::new(out.rows.len(), blocks.rows.size, unit);
        let (padding, epilogue) = (vec![padding; blocks.columns.size], Epilogue::new(kernel, out.rows.len()));
        Some(Self { isa, run, x: x.clone(), weights, geometry, size, padding, epilogue, blocks })
    }

    fn spill_floats(&self) -> usize {
        self.blocks.rows.size * self.blocks.columns.size
    }

    /// Lists the rows of taps that meet the input, for the tile that starts at these output coordinates.
    #[inline(always)]
    unsafe fn list<'a>(
        &self,
        first: *const f32,
        [image, z, y, x]: [usize; 4],
        span: usize,
        table: *mut Row,
    ) -> &'a [Row] {
        let ([deep, down, across], dims, strides) = (&self.geometry.0, &self.x.dims[..4], &self.x.strides[..4]);
        let (left, mut count) = (across.source(x, 0), 0);
        let corner = first.wrapping_offset(image as isize * strides[0] + left * strides[3]);
        for layer in deep.taps_inside(z, dims[1]) {
            for row in down.taps_inside(y, dims[2]) {
                let start =
                    corner.wrapping_offset(deep.source(z, layer) * strides[1] + down.source(y, row) * strides[2]);
                // SAFETY: the table has room for every row of taps.
                unsafe {
                    (*table.add(count)).first_tap = (layer * down.taps + row) * across.taps;
                    let inputs = (&raw mut (*table.add(count)).inputs).cast::<*const f32>();
                    for at in 0..span as isize {
                        let (input, is_inside) =
                            (start.wrapping_offset(at * strides[3]), ((left + at) as usize) < dims[3]);
                        inputs.offset(at).write(if is_inside { input } else { self.padding.as_ptr() });
                    }
                }
                count += 1;
            }
        }
        // SAFETY: that many are written, as far as a tile reads them.
        unsafe { std::slice::from_raw_parts(table, count) }
    }

    unsafe fn run_block<const TAPS: usize, const STRIDE: usize, const MAX: bool>(
        &self,
        context: &Context,
        block: &Block,
        finish: &Finish,
        table: *mut Row,
    ) {
        let (isa, lanes, [depth, height, width]) = (self.isa, Vector::<S>::LANES, self.size);
        let (channel, channels, taps) = (block.columns.start, block.columns.len(), self.geometry.taps());
        let first = Origin::new(&self.x).at(context, 4 * channel as isize).cast::<f32>();
        let weights = self.weights.map_or(first, |origin| origin.at(context, (4 * channel * taps) as isize).cast());
        isa.enter(
            #[inline(always)]
            // SAFETY: each input holds the block's channels, the weights are padded, and tiles lie inside the block.
            || unsafe {
                for line in block.rows.start / width..block.rows.end.div_ceil(width) {
                    let (image, z, y) = (line / height / depth, line / height % depth, line % height);
                    for pixels in
                        pieces(block.rows.start.max(line * width)..block.rows.end.min((line + 1) * width), PIXELS)
                    {
                        let at = [image, z, y, pixels.start - line * width];
                        let rows = self.list(first, at, STRIDE * (PIXELS - 1) + TAPS, table);
                        for own in pieces(0..channels, lanes) {
                            let (column, columns) = (own.start, own.len());
                            let weights = weights.wrapping_add(column / PANEL * taps * PANEL + column % PANEL);
                            // The next tile's lines may be in another core's cache, and are too scattered to be foreseen.
                            let next = pixels.end - block.rows.start;
                            finish.prefetch::<S, PIXELS>(Position { row: next, column, rows: PIXELS, columns });
                            let tile = match columns == lanes {
                                true => tile::<S, TAPS, STRIDE, MAX>(isa, rows, weights, column, lanes),
                                false => tile::<S, TAPS, STRIDE, MAX>(isa, rows, weights, column, columns),
                            };
                            let at = Position { row: pixels.start - block.rows.start, column, rows: PIXELS, columns };
                            match columns == lanes && pixels.len() == PIXELS {
                                true => finish.store(isa, tile, Position { columns: lanes, ..at }),
                                false => finish.store(
                                    isa,
                                    repeat_last(tile, pixels.len()),
                                    Position { rows: pixels.len(), ..at },
                                ),
                            }
                        }
                    }
                }
            },
        );
    }
}

#[inline(always)]
unsafe fn tile<S: Isa, const TAPS: usize, const STRIDE: usize, const MAX: bool>(
    isa: S,
    rows: &[Row],
    weights: *const f32,
    column: usize,
    lanes: usize,
) -> Tile<S, PIXELS, 1> {
    let start = Vector::splat(isa, if MAX { f32::NEG_INFINITY } else { 0.0 });
    let (mut tile, mut factors) = ([[start]; PIXELS], [start; TAPS]);
    for row in rows {
        for (tap, factor) in factors.iter_mut().enumerate().filter(|_| !MAX) {
            // SAFETY: promised by the caller, here and below.
            *factor = unsafe { Vector::load(isa, weights.add((row.first_tap + tap) * PANEL)) };
        }
        // Spelled out, since a loop of this size would not be unrolled and its tile would leave the registers.
        macro_rules! inputs {
            ($($at:literal)+) => {$(
                if $at < STRIDE * (PIXELS - 1) + TAPS {
                    // SAFETY: as above.
                    let input = unsafe { Vector::load_first(isa, row.inputs[$at].add(column), lanes) };
                    for (pixel, [value]) in tile.iter_mut().enumerate() {
                        if let Some(&factor) = factors.get(usize::wrapping_sub($at, pixel * STRIDE)) {
                            *value = if MAX { value.max(input) } else { input.mul_add(factor, *value) };
                        }
                    }
                }
            )+};
        }
        inputs!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20);
    }
    tile
}

/// The rows of a tile past `count` are stored where its last one is.
#[inline(always)]
fn repeat_last<S: Isa>(mut tile: Tile<S, PIXELS, 1>, count: usize) -> Tile<S, PIXELS, 1> {
    for pixel in 1..PIXELS {
        tile[pixel] = if pixel < count { tile[pixel] } else { tile[pixel - 1] };
    }
    tile
}

impl<S: Isa> Step for Sliding<S> {
    fn strategy(&self) -> String {
        format!("sliding_f32_{}", S::NAME)
    }

    fn tasks(&self) -> usize {
        self.blocks.count()
    }

    fn scratch_bytes(&self) -> usize {
        Scratch::bytes::<f32>(self.spill_floats()) + Scratch::bytes::<Row>(MAX_ROWS) + self.epilogue.scratch_bytes()
    }

    unsafe fn run(&self, task: usize, context: &Context, mut scratch: Scratch) {
        let block = self.blocks.block(task);
        let spill = Strip::dense(scratch.take::<f32>(self.spill_floats()), 4, block.columns.len());
        let table = scratch.take(MAX_ROWS);
        // SAFETY: passed on.
        unsafe {
            (self.run)(self, context, &block, &self.epilogue.place(context, &block, spill), table);
            self.epilogue.complete(self.isa, context, &block, spill, scratch);
        }
    }
}
