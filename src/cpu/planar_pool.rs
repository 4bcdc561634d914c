//! Pooling of one channel, with vectors along the width: first down the rows under a window, then across that line.

use super::elementwise::{Epilogue, Position};
use super::grid::{Block, Blocks, Grid, Origin, Strip};
use super::simd::{Isa, Pack, Vector, prefetch};
use super::step::{Context, Scratch, Step, TASK_ELEMENTS, pieces};
use crate::kernel::{Geometry, Kernel, Slide, View, WindowOp};

/// The most floats in a line, which bounds the span of a window.
const LINE: usize = 4096;
/// Lines are made this many at a time, since a load stalls on the stores that it straddles.
const LINES: usize = 4;
/// Whole vectors are stored and loaded at the end of a line.
const SURPLUS: usize = 64;

pub struct PlanarPool<S> {
    isa: S,
    /// For an average: whether it counts padding, and how many taps across each column divides by.
    divisors: Option<(bool, Vec<f32>)>,
    x: View,
    geometry: Geometry,
    /// The output's depth and height.
    size: [usize; 2],
    epilogue: Epilogue,
    blocks: Blocks,
}

impl<S: Isa> PlanarPool<S> {
    pub fn new(isa: S, kernel: &Kernel, op: &WindowOp, x: &View, geometry: Geometry) -> Option<Self> {
        let (across, size) = (geometry.0[2], [1, 2].map(|axis| kernel.out.dims[axis]));
        if x.dims[4] != 1 || x.strides[3] != 1 || across.stride > 2 || across.span() + SURPLUS > LINE {
            return None;
        }
        let kernel = kernel.rearranged(|view| view.select(4, 0));
        let out = Grid::new(&kernel.out);
        let divisors = match *op {
            WindowOp::Max => None,
            WindowOp::Average { count_padding } => {
                let divisor = |column| across.divisor(column, x.dims[3], count_padding) as f32;
                Some((count_padding, (0..out.columns).map(divisor).collect()))
            }
            _ => return None,
        };
        let blocks = Blocks::new(&out, TASK_ELEMENTS, (LINE - across.span()) / across.stride / 16 * 16);
        let epilogue = Epilogue::new(&kernel, out.rows.len());
        Some(Self { isa, divisors, x: x.clone(), geometry, size, epilogue, blocks })
    }

    fn line_floats(&self) -> usize {
        let across = self.geometry.0[2];
        (self.blocks.columns.size * across.stride + across.span() + SURPLUS).next_multiple_of(16)
    }

    #[inline(always)]
    unsafe fn run_block<const MAX: bool>(&self, context: &Context, block: &Block, mut scratch: Scratch) {
        let ([deep, down, across], [depth, height], x) = (self.geometry.0, self.size, &self.x);
        let (isa, lanes) = (self.isa, Vector::<S>::LANES);
        let spill = Strip::dense(scratch.take::<f32>(self.blocks.capacity()), 4, block.columns.len());
        let lines = Strip::dense(scratch.take::<f32>(LINES * self.line_floats()), 4, self.line_floats());
        let finish = self.epilogue.place(context, block, spill);
        let identity = Vector::splat(isa, if MAX { f32::NEG_INFINITY } else { 0.0 });

        // The inputs under the block's columns, and the padding before them.
        let ends = [across.source(block.columns.start, 0), across.source(block.columns.end - 1, across.taps - 1) + 1];
        let [first, end] = ends.map(|column| column.clamp(0, x.dims[3] as isize));
        let (before, len) = ((first - ends[0]).clamp(0, ends[1] - ends[0]) as usize, (end - first) as usize);
        let origin = Origin::new(x).at(context, 4 * first).cast::<f32>().cast_const();
        let ahead = (2 * LINES * down.stride) as isize * x.strides[2];
        let mut at =
            [block.rows.start / (depth * height), block.rows.start / height % depth, block.rows.start % height];
        // SAFETY: only taps inside the input are read, and a line has room for all that the block's columns span.
        unsafe {
            for run in pieces(0..LINES * self.line_floats(), lanes) {
                identity.store(lines.at(0, run.start));
            }
            for rows in pieces(0..block.rows.len(), LINES) {
                let mut shares = [1.0; LINES];
                for (index, share) in shares.iter_mut().enumerate().take(rows.len()) {
                    let (planes, taps) = (deep.taps_inside(at[1], x.dims[1]), down.taps_inside(at[2], x.dims[2]));
                    let corner = [at[0] as isize, deep.source(at[1], planes.start), down.source(at[2], taps.start)];
                    let corner =
                        (0..3).fold(origin, |start, axis| start.wrapping_offset(corner[axis] * x.strides[axis]));
                    let steps = [deep.dilation as isize * x.strides[1], down.dilation as isize * x.strides[2]];
                    for run in pieces(0..len, lanes) {
                        let mut total = identity;
                        for plane in 0..planes.len() as isize {
                            for tap in 0..taps.len() as isize {
                                let source = corner.offset(plane * steps[0] + tap * steps[1]).add(run.start);
                                prefetch(source.wrapping_offset(ahead).cast());
                                total = combine::<S, MAX>(total, Vector::load_first(isa, source, run.len()));
                            }
                        }
                        total.first_or(run.len(), identity).store(lines.at(index, before + run.start));
                    }
                    if let Some((counts, _)) = self.divisors {
                        *share =
                            (deep.divisor(at[1], x.dims[1], counts) * down.divisor(at[2], x.dims[2], counts)) as f32;
                    }
                    at = match at {
                        [image, plane, row] if row + 1 < height => [image, plane, row + 1],
                        [image, plane, _] if plane + 1 < depth => [image, plane + 1, 0],
                        [image, ..] => [image + 1, 0, 0],
                    };
                }
                for run in pieces(0..block.columns.len(), lanes) {
                    let mut tile = [[identity]; LINES];
                    for (index, [total]) in tile.iter_mut().enumerate() {
                        let index = index.min(rows.len() - 1);
                        *total = self.across::<MAX>(lines.at(index, run.start * across.stride), across, identity);
                        if let Some((_, divisors)) = &self.divisors {
                            let divisors = divisors.as_ptr().add(block.columns.start + run.start);
                            *total = *total / (Vector::load_first(isa, divisors, run.len()) * shares[index]);
                        }
                    }
                    let at = Position { row: rows.start, column: run.start, rows: rows.len(), columns: run.len() };
                    finish.store(isa, tile, at);
                }
            }
            self.epilogue.complete(isa, context, block, spill, scratch);
        }
    }

    /// A vector of windows along a line, whose stride is 1 or 2.
    ///
    /// # Safety
    /// The line has a vector of strides and a span.
    #[inline(always)]
    unsafe fn across<const MAX: bool>(&self, line: *const f32, slide: Slide, identity: Vector<S>) -> Vector<S> {
        let lanes = Vector::<S>::LANES;
        // SAFETY: the line is long enough for a vector of strides and a span.
        unsafe {
            let mut pair = [self.windows::<MAX>(line, slide, identity); 2];
            if slide.stride == 2 {
                pair[1] = self.windows::<MAX>(line.add(lanes), slide, identity);
                // Zipping once more would restore the order, so this sorts the even lanes from the odd.
                for _ in 0..lanes.ilog2() {
                    pair = pair[0].zip::<1>(pair[1]);
                }
            }
            pair[0]
        }
    }

    /// The windows that start at each of a vector of neighbours.
    ///
    /// # Safety
    /// The line has a vector and a span.
    #[inline(always)]
    unsafe fn windows<const MAX: bool>(&self, line: *const f32, slide: Slide, mut total: Vector<S>) -> Vector<S> {
        for tap in 0..slide.taps {
            // SAFETY: passed on.
            total = combine::<S, MAX>(total, unsafe { Vector::load(self.isa, line.add(tap * slide.dilation)) });
        }
        total
    }
}

#[inline(always)]
fn combine<S: Isa, const MAX: bool>(total: Vector<S>, next: Vector<S>) -> Vector<S> {
    if MAX { total.max(next) } else { total + next }
}

impl<S: Isa> Step for PlanarPool<S> {
    fn strategy(&self) -> String {
        format!("window_planar_{}", S::NAME)
    }

    fn tasks(&self) -> usize {
        self.blocks.count()
    }

    fn scratch_bytes(&self) -> usize {
        Scratch::total_bytes::<f32>(&[self.blocks.capacity(), LINES * self.line_floats()])
            + self.epilogue.scratch_bytes()
    }

    unsafe fn run(&self, task: usize, context: &Context, scratch: Scratch) {
        let block = self.blocks.block(task);
        self.isa.enter(
            #[inline(always)]
            // SAFETY: passed on.
            || unsafe {
                match self.divisors {
                    None => self.run_block::<true>(context, &block, scratch),
                    Some(_) => self.run_block::<false>(context, &block, scratch),
                }
            },
        );
    }
}
