//! The usual depthwise convolutions and maxima, and convolutions of one channel, a few pixels of a line at a time.
//!
//! Neighbouring windows overlap, so each input is loaded once for all the taps across that read it. `window` and
//! `product` serve the widths, strides and dilations that are not compiled here, and sum in the same order.

mod tile;

use self::tile::{DENSE, DEPTHWISE, MAX, MAX_PIXELS, Row, tile};
use crate::cpu::elementwise::{Epilogue, Finish, Patch};
use crate::cpu::grid::{Block, Blocks, Grid, Origin, Strip};
use crate::cpu::product::blocking::OWN_ROWS;
use crate::cpu::simd::{Isa, Pack, Vector};
use crate::cpu::step::{Context, Scratch, Split, Step, TASK_ELEMENTS, pieces};
use crate::kernel::{Body, Geometry, Kernel, PANEL, Slide, View, WindowOp};

const MAX_ROWS: usize = 64;
/// The most outputs of a convolution of one channel that is faster here than as a product.
const FEW_OUTPUTS: usize = 32;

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
    is_shared: bool,
    epilogue: Epilogue,
    blocks: Blocks,
}

impl<S: Isa> Sliding<S> {
    pub fn step(isa: S, kernel: &Kernel, threads: usize) -> Option<Box<dyn Step>> {
        if const { !S::HAS_SPECIAL_CASES } {
            return None;
        }
        let (kind, weights, x, geometry) = match &kernel.body {
            Body::Window { op: WindowOp::Depthwise(weights), x, geometry } => (DEPTHWISE, Some(weights), x, *geometry),
            Body::Window { op: WindowOp::Max, x, geometry } => (MAX, None, x, *geometry),
            Body::Conv { x, weights, geometry } if x.dims[4] == 1 && kernel.out.dims[4] <= FEW_OUTPUTS => {
                (DENSE, Some(weights), x, *geometry)
            }
            _ => return None,
        };
        if weights.is_some_and(|weights| weights.dtype != x.dtype) {
            return None;
        }
        let (weights, padding) = (weights.map(Origin::new), if kind == MAX { f32::NEG_INFINITY } else { 0.0 });
        let (Slide { taps, stride, dilation, .. }, out) = (geometry.0[2], Grid::new(&kernel.out));
        let size = [1, 2, 3].map(|axis| kernel.out.dims[axis]);
        let [deep, down, _] = geometry.0;
        let takes_pairs =
            (deep.taps, down.taps, down.stride, down.dilation) == (1, 3, 1, 1) && size[1] > 1 && S::TILE_VECTORS > 2;
        let run: Run<S> = match (kind, taps, stride) {
            _ if dilation != 1 || geometry.taps() > MAX_ROWS * taps || size[2] < MAX_PIXELS / 2 => return None,
            (DEPTHWISE, 3, 1) if takes_pairs && size[2].is_multiple_of(7) => Self::run_block::<2, 7, 3, 1, DEPTHWISE>,
            (DEPTHWISE, 3, 1) if takes_pairs => Self::run_block::<2, 8, 3, 1, DEPTHWISE>,
            (DEPTHWISE, 3, 1) => Self::run_block::<1, 8, 3, 1, DEPTHWISE>,
            (DEPTHWISE, 3, 2) => Self::run_block::<1, 7, 3, 2, DEPTHWISE>,
            (DEPTHWISE, 5, 1) => Self::run_block::<1, 8, 5, 1, DEPTHWISE>,
            (DEPTHWISE, 5, 2) => Self::run_block::<1, 8, 5, 2, DEPTHWISE>,
            (DEPTHWISE, 7, 1) => Self::run_block::<1, 8, 7, 1, DEPTHWISE>,
            (DENSE, 3, 1) => Self::run_block::<1, 8, 3, 1, DENSE>,
            (DENSE, 3, 2) => Self::run_block::<1, 8, 3, 2, DENSE>,
            (DENSE, 5, 1) => Self::run_block::<1, 8, 5, 1, DENSE>,
            (MAX, 3, 2) => Self::run_block::<1, 8, 3, 2, MAX>,
            _ => return None,
        };
        let (blocks, epilogue) = (split(&out, size[2], threads), Epilogue::new(kernel, out.rows.len()));
        let (padding, is_shared) = (vec![padding; blocks.columns.size], threads > 1);
        Some(Box::new(Self { isa, run, x: x.clone(), weights, geometry, size, padding, is_shared, epilogue, blocks }))
    }

    fn spill_floats(&self) -> usize {
        if self.epilogue.is_direct() { 0 } else { self.blocks.capacity() }
    }

    /// Lists the rows of taps for the tile whose first input, which may be padding, is at `corner`.
    ///
    /// For one line those outside the input are left out. A pair of lines has four rows.
    ///
    /// # Safety
    /// `table` has room for `MAX_ROWS`, and is not written again while the result is used.
    #[inline(always)]
    unsafe fn list<'a, const LINES: usize>(
        &self,
        corner: *const f32,
        [z, y, x]: [usize; 3],
        span: usize,
        table: *mut Row,
    ) -> &'a [Row] {
        let ([deep, down, across], dims, strides) = (&self.geometry.0, &self.x.dims[..4], &self.x.strides[..4]);
        let (left, pixel_stride, padding, mut count) = (across.source(x, 0), strides[3], self.padding.as_ptr(), 0);
        for layer in if LINES == 1 { deep.taps_inside(z, dims[1]) } else { 0..1 } {
            for row in if LINES == 1 { down.taps_inside(y, dims[2]) } else { 0..4 } {
                let is_inside = (deep.source(z, layer) as usize) < dims[1] && (down.source(y, row) as usize) < dims[2];
                let offset =
                    (layer * deep.dilation) as isize * strides[1] + (row * down.dilation) as isize * strides[2];
                let width = if is_inside { dims[3] } else { 0 };
                // SAFETY: the table has room for every row of taps.
                unsafe {
                    (*table.add(count)).first_tap = (layer * down.taps + row) * across.taps;
                    let inputs = (&raw mut (*table.add(count)).inputs).cast::<*const f32>();
                    for at in 0..span as isize {
                        let input = corner.wrapping_offset(offset + at * pixel_stride);
                        inputs.offset(at).write(if ((left + at) as usize) < width { input } else { padding });
                    }
                }
                count += 1;
            }
        }
        // SAFETY: that many are written, as far as a tile reads them.
        unsafe { std::slice::from_raw_parts(table, count) }
    }

    unsafe fn run_block<
        const LINES: usize,
        const PIXELS: usize,
        const TAPS: usize,
        const STRIDE: usize,
        const KIND: u8,
    >(
        &self,
        context: &Context,
        block: &Block,
        finish: &Finish,
        table: *mut Row,
    ) {
        let (isa, lanes, [depth, height, width]) = (self.isa, Vector::<S>::LANES, self.size);
        let (channel, channels, taps) = (block.columns.start, block.columns.len(), self.geometry.taps());
        let own_input = |output: usize| if KIND == DENSE { 0 } else { output as isize };
        let first = Origin::new(&self.x).at(context, 4 * own_input(channel)).cast::<f32>().cast_const();
        let weights =
            self.weights.map_or(first, |origin| origin.at(context, (4 * channel * taps) as isize).cast_const().cast());
        let (span, [deep, down, across], dims, strides) =
            (STRIDE * (PIXELS - 1) + TAPS, self.geometry.0, &self.x.dims[..4], &self.x.strides[..4]);
        let is_within = |first: isize, span: usize, axis: usize| first >= 0 && first as usize + span <= dims[axis];
        isa.enter(
            #[inline(always)]
            // SAFETY: each input holds the block's channels, the weights are padded, and tiles lie inside the block.
            || unsafe {
                // Tiles that meet no padding share one list, which was made for this corner.
                let mut shared: Option<(&[Row], *const f32)> = None;
                let mut line = block.rows.start / width;
                while line * width < block.rows.end {
                    let (image, z, y) = (line / height / depth, line / height % depth, line % height);
                    let own = block.rows.start.max(line * width)..block.rows.end.min((line + 1) * width);
                    let has_next = own.len() == width && own.end + width <= block.rows.end && y + 1 < height;
                    let lines = if has_next { LINES } else { 1 };
                    let (plane, top) = (deep.source(z, 0), down.source(y, 0));
                    let is_clear = is_within(plane, deep.span(), 1) && is_within(top, down.span() + LINES - 1, 2);
                    let start =
                        first.wrapping_offset(image as isize * strides[0] + plane * strides[1] + top * strides[2]);
                    for pixels in pieces(own.clone(), PIXELS) {
                        // A last tile that overlaps the one before is whole.
                        let pixels = pixels.start.min(pixels.end.saturating_sub(PIXELS).max(own.start))..pixels.end;
                        let x = pixels.start - line * width;
                        let corner = start.wrapping_offset(across.source(x, 0) * strides[3]);
                        let (rows, listed) = match (is_clear && is_within(across.source(x, 0), span, 3), shared) {
                            (true, Some(shared)) => shared,
                            (is_clear, _) => {
                                let table = if is_clear { table.add(MAX_ROWS) } else { table };
                                let listed = (self.list::<LINES>(corner, [z, y, x], span, table), corner);
                                shared = shared.or(is_clear.then_some(listed));
                                listed
                            }
                        };
                        let shift = corner.addr().wrapping_sub(listed.addr()) as isize / 4;
                        for own in pieces(0..channels, lanes) {
                            let (column, source) = (own.start, shift + own_input(own.start));
                            let weights = weights.wrapping_add(column / PANEL * taps * PANEL + column % PANEL);
                            let at =
                                Patch { first: pixels.start - block.rows.start, row_pitch: width, column, part: None };
                            // The next tile's lines may be in another core's cache, and are too scattered to be foreseen.
                            if self.is_shared {
                                finish.prefetch::<S, LINES, PIXELS>(Patch { first: at.first + PIXELS, ..at });
                            }
                            let tile = match KIND == DENSE || own.len() == lanes {
                                true => tile::<S, LINES, PIXELS, TAPS, STRIDE, KIND>(isa, rows, weights, source, lanes),
                                false => {
                                    tile::<S, LINES, PIXELS, TAPS, STRIDE, KIND>(isa, rows, weights, source, own.len())
                                }
                            };
                            match lines == LINES && pixels.len() == PIXELS && own.len() == lanes {
                                true => finish.store(isa, tile, at),
                                false => finish.store(
                                    isa,
                                    tile,
                                    Patch { part: Some(([lines, pixels.len()], own.len())), ..at },
                                ),
                            }
                        }
                    }
                    line += lines;
                }
            },
        );
    }
}

/// Each thread gets the part that it has in the products before and after, whose results are then in its own cache.
fn split(out: &Grid, width: usize, threads: usize) -> Blocks {
    let (pixels, mut blocks) = (out.rows.len(), Blocks::new(out, TASK_ELEMENTS, 1024));
    let threads = threads.min((pixels * out.columns).div_ceil(TASK_ELEMENTS));
    let (lines, line_elements) = (pixels / width, width * blocks.columns.size);
    if pixels < OWN_ROWS * threads && out.columns >= PANEL * threads {
        blocks = Blocks {
            rows: Split::new(pixels, 2 * OWN_ROWS, width.min(OWN_ROWS)),
            columns: Split::new(out.columns, out.columns.div_ceil(threads).min(1024), PANEL),
        };
    } else if lines >= threads && line_elements <= 8 * TASK_ELEMENTS {
        let own = Split::new(lines.div_ceil(threads), 8 * TASK_ELEMENTS / line_elements, 1);
        let own = if own.count() > 1 { Split::new(lines.div_ceil(threads), own.size, 2) } else { own };
        blocks.rows = Split::new(pixels, own.size * width, width);
    } else {
        blocks.rows = Split::new(pixels, blocks.rows.size, MAX_PIXELS);
    }
    blocks
}

impl<S: Isa> Step for Sliding<S> {
    fn strategy(&self) -> String {
        format!("sliding_f32_{}", S::NAME)
    }

    fn tasks(&self) -> usize {
        self.blocks.count()
    }

    fn scratch_bytes(&self) -> usize {
        Scratch::bytes::<f32>(self.spill_floats()) + Scratch::bytes::<Row>(2 * MAX_ROWS) + self.epilogue.scratch_bytes()
    }

    unsafe fn run(&self, task: usize, context: &Context, mut scratch: Scratch) {
        let block = self.blocks.block(task);
        let spill = Strip::dense(scratch.take::<f32>(self.spill_floats()), 4, block.columns.len());
        let table = scratch.take(2 * MAX_ROWS);
        // SAFETY: passed on.
        unsafe {
            (self.run)(self, context, &block, &self.epilogue.place(context, &block, spill), table);
            self.epilogue.complete(self.isa, context, &block, spill, scratch);
        }
    }
}
