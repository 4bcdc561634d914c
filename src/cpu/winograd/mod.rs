//! 3x3 convolution by Winograd's F(4x4, 3x3), after Lavin and Gray: 36 multiplications for 16 outputs, in place of 144.
//!
//! A task is a few dozen tiles. It transforms them, multiplies at each pair of points and transforms back, all in
//! scratch memory that stays in the L2 cache. A source that is upsampled is read at its own size, and needs only 25.
//!
//! # Safety
//! An `unsafe` function here and in the submodules that states no contract is a part of the one that calls it, and has
//! that one's. All start from `Step::run`, whose scratch memory is sized by `scratch_sizes`.

mod fleeting;
mod fresh;
mod input;
mod multiply;
mod output;
mod transform;
mod upcoming;

use std::ops::Range;

use smallvec::SmallVec;

use self::input::Input;
use self::multiply::{Channels, most_rows, pitch};
use self::output::Output;
use self::transform::cancels;
use self::upcoming::Upcoming;
use super::caches;
use super::elementwise::{Epilogue, Interpreter};
use super::grid::{Grid, Origin};
use super::simd::Isa;
use super::step::{Context, Scratch, Split, Step, pieces};
use crate::kernel::winograd::{POINTS, TASK_TILES, TILE, Winograd};
use crate::kernel::{Kernel, PANEL};

pub struct Convolution<S> {
    isa: S,
    inputs: Vec<Input>,
    /// Those that count at any pair of points, and those that count at the cancelling one.
    channels: [Vec<Channels>; 2],
    depth: usize,
    weights: Origin,
    transformed: Option<Origin>,
    output: Output,
    out: Grid,
    /// The output's height and width, and those of a tile.
    size: [usize; 2],
    side: usize,
    tiles: Split,
    columns: Split,
}

/// Tiles that follow each other in one row: the first one's image, row and column, and their places in the task.
struct Run {
    first: [usize; 3],
    places: Range<usize>,
}

impl<S: Isa> Convolution<S> {
    const WIDTH: usize = S::TILE_VECTORS * S::F32_LANES;

    pub fn new(isa: S, kernel: &Kernel, body: &Winograd, threads: usize) -> Self {
        let [images, _, height, width, outputs] = kernel.out.dims[..] else { unreachable!("it is channels-last") };
        let count = images * height.div_ceil(body.side()) * width.div_ceil(body.side());
        let (tiles, columns) = Self::split(count, outputs, threads, body.transformed.is_none());
        let (mut inputs, mut depth, mut offset) = (Vec::new(), 0, 0);
        for source in &body.sources {
            let vectors = pieces(depth..depth + source.x.dims[4], S::F32_LANES).map(|range| {
                offset += tiles.size * pitch::<S>();
                Channels { first: range.start, len: range.len(), offset: offset - tiles.size * pitch::<S>() }
            });
            inputs.push(Input::new(source, body.pads, vectors.collect()));
            depth += source.x.dims[4];
        }
        let channels = [false, true].map(|cancels| {
            let counted = inputs.iter().filter(|input| !(cancels && input.source.is_doubled));
            counted.flat_map(|input| input.channels.iter().copied()).collect()
        });
        let output = match Epilogue::new(kernel, height * width) {
            epilogue if epilogue.is_direct() => Output::FromRegisters(epilogue),
            _ => Output::Interpreted(Interpreter::new(&kernel.expr, &kernel.out)),
        };
        let (weights, transformed) = (Origin::new(&body.weights), body.transformed.as_ref().map(Origin::new));
        let (size, side) = ([height, width], body.side());
        Self {
            isa,
            inputs,
            channels,
            depth,
            weights,
            transformed,
            output,
            out: Grid::new(&kernel.out),
            size,
            side,
            tiles,
            columns,
        }
    }

    /// Where tiles are too few to share evenly, threads take some output channels each and repeat the transform.
    fn split(tiles: usize, outputs: usize, threads: usize, is_fresh: bool) -> (Split, Split) {
        let rows = if is_fresh { 4 } else { most_rows::<S>(Self::strips(outputs).size / S::F32_LANES) };
        let fewest = tiles.div_ceil(if caches().l2_bytes < 512 << 10 { TASK_TILES / 2 } else { TASK_TILES });
        let time = |(tiles, columns): &(Split, Split)| {
            // Getting the weights costs about as much as three tiles more, and the transform as a panel more.
            let each = (tiles.size + 3 + usize::from(is_fresh || tiles.size % rows > 0)) * (columns.size + PANEL);
            (tiles.count() * columns.count()).div_ceil(threads) * each
        };
        let by_tiles = [(fewest, rows), (fewest, 2), (fewest.next_multiple_of(threads), 2)]
            .map(|(count, unit)| Split::new(tiles, tiles.div_ceil(count), unit));
        let by_columns =
            (1..=threads.min(outputs.div_ceil(PANEL))).map(|count| Split::new(outputs, outputs.div_ceil(count), PANEL));
        let splits = by_columns.flat_map(|columns| by_tiles.map(|tiles| (tiles, columns)));
        splits.min_by_key(time).expect("there is a thread")
    }

    fn strips(columns: usize) -> Split {
        Split::new(columns, Self::WIDTH, S::F32_LANES)
    }

    /// The floats of scratch for the transformed inputs, the sums, outputs that wait for the interpreter, and weights.
    fn scratch_sizes(&self) -> [usize; 4] {
        let spilled = if let Output::Interpreted(_) = self.output { TILE * TILE * Self::WIDTH } else { 0 };
        let [inputs, sums, spilled] = [self.channels[0].len() * pitch::<S>(), S::TILE_VECTORS * pitch::<S>(), spilled]
            .map(|each| each * self.tiles.size);
        [inputs, sums, spilled, if self.transformed.is_none() { fresh::SCRATCH_FLOATS } else { 0 }]
    }

    fn runs(&self, tiles: Range<usize>) -> impl Iterator<Item = Run> {
        let ([down, across], mut tile) = (self.size.map(|size| size.div_ceil(self.side)), tiles.start);
        std::iter::from_fn(move || {
            let first = [tile / (down * across), tile / across % down, tile % across];
            let places = tile - tiles.start..tiles.len().min(tile - tiles.start + across - first[2]);
            tile += places.len();
            (!places.is_empty()).then_some(Run { first, places })
        })
    }

    /// # Safety
    /// `inputs` holds the transforms of `tiles`, an even number, and `sums` has room for them by `columns`.
    unsafe fn multiply(
        &self,
        transformed: *mut f32,
        tiles: usize,
        columns: &Range<usize>,
        [inputs, sums]: [*mut f32; 2],
        upcoming: &mut Upcoming,
    ) {
        let next_point = self.depth * PANEL;
        let start =
            |column: usize| transformed.wrapping_add(column / PANEL * POINTS * POINTS * next_point + column % PANEL);
        let mut weights: SmallVec<[_; 4]> =
            columns.clone().step_by(S::F32_LANES).map(|at| start(at).cast_const()).collect();
        for point in 0..POINTS * POINTS {
            let [inputs, sums] = [inputs, sums].map(|start| start.wrapping_add(point * S::F32_LANES));
            let channels = &self.channels[usize::from(cancels(point))];
            // SAFETY: passed on.
            unsafe {
                multiply::run(
                    self.isa,
                    &multiply::Job { channels, inputs, tiles, weights: &weights, next_point, sums },
                    upcoming,
                )
            };
            weights.iter_mut().for_each(|weights| *weights = weights.wrapping_add(next_point));
        }
    }

    /// The numbers of the output pixels in each of a run's rows, and its height and width.
    fn pixels(&self, run: &Run) -> (impl Fn(usize) -> Range<usize> + use<S>, [usize; 2]) {
        let ([image, row, column], [height, width]) = (run.first, self.size);
        let (top, left) = (row * self.side, column * self.side);
        let size = [self.side.min(height - top), (run.places.len() * self.side).min(width - left)];
        let first = (image * height + top) * width + left;
        (move |row| first + row * width..first + row * width + size[1], size)
    }

    fn upcoming(&self, context: &Context, piece: usize) -> Upcoming {
        let written = self.runs(self.tiles.piece(piece)).flat_map(|run| {
            let (pixels, [rows, columns]) = self.pixels(&run);
            let strips = (0..rows).map(move |row| self.out.strip(context, pixels(row).start, 0));
            strips.map(move |strip| strip.start.cast_const()..strip.at::<u8>(columns, 0).cast_const())
        });
        let read = self
            .runs(self.tiles.piece((piece + 1) % self.tiles.count()))
            .flat_map(|run| self.inputs.iter().flat_map(move |input| input.rows(context, run.first, run.places.len())));
        Upcoming::new(written.chain(read))
    }
}

impl<S: Isa> Step for Convolution<S> {
    fn strategy(&self) -> String {
        let fresh = if self.transformed.is_none() { "_fresh" } else { "" };
        format!("winograd_f32_{TILE}x{TILE}{fresh}_{}", S::NAME)
    }

    fn tasks(&self) -> usize {
        self.tiles.count() * self.columns.count()
    }

    fn scratch_bytes(&self) -> usize {
        Scratch::total_bytes::<f32>(&self.scratch_sizes())
            + if let Output::Interpreted(interpreter) = &self.output { interpreter.scratch_bytes() } else { 0 }
    }

    unsafe fn run(&self, task: usize, context: &Context, mut scratch: Scratch) {
        let (tiles, columns) =
            (self.tiles.piece(task % self.tiles.count()), self.columns.piece(task / self.tiles.count()));
        let [inputs, sums, spilled, weights] = self.scratch_sizes().map(|floats| scratch.take::<f32>(floats));
        let mut upcoming = self.upcoming(context, task % self.tiles.count());
        // An odd tile out is done twice, since stale scratch could hold subnormal numbers, which are slow.
        let again = self.runs(tiles.end - tiles.len() % 2..tiles.end).map(|run| (run, tiles.len()));
        // SAFETY: the scratch was sized for the largest task, and each tile belongs to this one.
        unsafe {
            for (run, first) in self.runs(tiles.clone()).map(|run| (run, 0)).chain(again) {
                let points = inputs.add((first + run.places.start) * pitch::<S>());
                self.inputs
                    .iter()
                    .for_each(|input| input.transform(self.isa, context, run.first, run.places.len(), points));
            }
            let (count, transformed) = (tiles.len().next_multiple_of(2), self.transformed.map(|at| at.at(context, 0)));
            let is_fleeting = const { S::TILE_VECTORS > 2 } && self.inputs.iter().all(|input| !input.source.is_doubled);
            let vectors = if is_fleeting { 1 } else { fresh::VECTORS };
            let width = transformed.map_or(vectors * S::F32_LANES, |_| Self::strips(columns.len()).size);
            for strip in pieces(columns.clone(), width) {
                let buffers = [inputs, sums, weights];
                match transformed {
                    Some(start) => self.multiply(start.cast(), count, &strip, [inputs, sums], &mut upcoming),
                    None if is_fleeting => self.multiply_fleeting(context, count, strip.start, [inputs, sums]),
                    None if strip.len() <= S::F32_LANES => self.multiply_afresh::<1>(context, count, &strip, buffers),
                    None => self.multiply_afresh::<{ fresh::VECTORS }>(context, count, &strip, buffers),
                }
                self.runs(tiles.clone()).for_each(|run| self.finish(context, &run, &strip, [sums, spilled], scratch));
            }
        }
    }
}
