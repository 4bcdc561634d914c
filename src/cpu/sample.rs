//! Sampling of f32. The taps of each pixel are found once, and vectors then run along its channels.

use super::elementwise::Interpreter;
use super::grid::{Block, Blocks, Grid, Origin, Strip};
use super::simd::{Isa, Pack, Vector};
use super::step::{Context, Scratch, Split, Step, TASK_ELEMENTS, pieces};
use crate::kernel::sample::{Bin, Edge, FARTHEST, Regions, Sample, SampleOp, tap_weight};
use crate::kernel::{Compound, Kernel, View};
use crate::tensor::{DType, Dims};

/// The points whose taps are found together, so that the compiler makes vectors of that too.
const POINTS: usize = 32;
/// The most channels in a block.
const CHANNELS: usize = 1024;
static ZEROS: [f32; CHANNELS] = [0.0; CHANNELS];
/// An offset for a tap that reads zero. Any sum that includes it stays below half of it.
const OUTSIDE: isize = isize::MIN / 16;

/// `None` leaves it to the reference.
pub fn step<S: Isa>(isa: S, kernel: &Kernel, body: &Sample) -> Option<Box<dyn Step>> {
    if body.x.dtype != DType::F32 {
        return None;
    }
    let epilogue = Interpreter::new(&kernel.expr, &kernel.out);
    let mut blocks = Blocks::new(&epilogue.out, TASK_ELEMENTS, CHANNELS);
    // A point with few channels costs as much as one with a vector of them.
    blocks.rows = Split::new(epilogue.out.rows.len(), blocks.rows.size.min(TASK_ELEMENTS / 8), 1);
    let leading = |view: &View| Grid::new(&view.permute(&(0..kernel.out.rank()).collect::<Dims>()));
    let method = match body.op {
        SampleOp::Points { taps, edge } => {
            Method::Points { taps, edge, x: leading(&body.x).into(), places: leading(&body.places).into() }
        }
        SampleOp::Regions(regions) => Method::Regions(regions),
    };
    Some(Box::new(Sampler { isa, body: body.clone(), method, epilogue, blocks }))
}

enum Method {
    Points { taps: usize, edge: Edge, x: Box<Grid>, places: Box<Grid> },
    Regions(Regions),
}

struct Sampler<S> {
    isa: S,
    body: Sample,
    method: Method,
    epilogue: Interpreter,
    blocks: Blocks,
}

/// One tap of each point.
#[derive(Clone, Copy)]
struct Taps {
    offsets: [isize; POINTS],
    weights: [f32; POINTS],
}

impl Taps {
    /// Tap number `tap` of `taps` along an axis of `size` and `stride`.
    #[inline(always)]
    fn along(places: &[f32; POINTS], [tap, taps]: [usize; 2], edge: Edge, (size, stride): (usize, isize)) -> Self {
        let (mut inputs, mut found) = ([0; POINTS], Self { offsets: [0; POINTS], weights: [0.0; POINTS] });
        let shift = tap as i32 - (taps as i32 - 1) / 2;
        for point in 0..POINTS {
            let place = if places[point] >= -FARTHEST { places[point].min(FARTHEST) } else { -FARTHEST };
            // SAFETY: it is a number within the range of i32.
            inputs[point] = unsafe { place.floor().to_int_unchecked::<i32>() } + shift;
            found.weights[point] = tap_weight!(taps, (place - place.floor() - shift as f32).abs());
        }
        if edge != Edge::Zeros && inputs.iter().fold(false, |any, &input| any | (input as u32 >= size as u32)) {
            inputs.iter_mut().for_each(|input| *input = edge.resolve(*input, size as i32));
        }
        for (offset, input) in found.offsets.iter_mut().zip(inputs) {
            *offset = if (input as u32) < size as u32 { input as isize * stride } else { OUTSIDE };
        }
        found
    }
}

impl<S: Isa> Sampler<S> {
    /// Rows are padded to whole vectors.
    fn pitch(&self) -> usize {
        self.blocks.columns.size
    }

    fn table_len(&self) -> usize {
        if let Method::Points { .. } = self.method { self.body.depth() } else { 0 }
    }

    #[inline(always)]
    unsafe fn run_task(&self, task: usize, context: &Context, mut scratch: Scratch) {
        let block = self.blocks.block(task);
        let results = Strip::dense(scratch.take::<f32>(self.blocks.rows.size * self.pitch()), 4, self.pitch());
        let table = scratch.take::<Taps>(self.table_len());
        // SAFETY: the results have room for the block, and the table for every tap.
        unsafe {
            match &self.method {
                &Method::Points { taps, edge, ref x, ref places } => {
                    for rows in pieces(block.rows.clone(), POINTS) {
                        let target = results.from(rows.start - block.rows.start, 0);
                        let points = Block { rows, columns: block.columns.clone() };
                        self.find_taps(context, places, &points, taps, edge, table);
                        self.blend(context, x, &points, std::slice::from_raw_parts(table, self.table_len()), target);
                    }
                }
                Method::Regions(regions) => {
                    for (line, row) in block.rows.clone().enumerate() {
                        self.pool(context, regions, row, &block, results.at(line, 0));
                    }
                }
            }
            self.epilogue.run(self.isa, context, &block, Some(results), scratch);
        }
    }

    /// Fills the table, one axis at a time, with every combination of the axes' taps.
    ///
    /// # Safety
    /// The points lie in the grid, and the table has room for every combination.
    #[inline(always)]
    unsafe fn find_taps(
        &self,
        context: &Context,
        grid: &Grid,
        points: &Block,
        taps: usize,
        edge: Edge,
        table: *mut Taps,
    ) {
        let (rank, mut known) = (self.body.places.rank() - 1, 1);
        // SAFETY: each point has a coordinate for each axis, and entries are written before they are read.
        unsafe {
            table.write(Taps { offsets: [0; POINTS], weights: [1.0; POINTS] });
            for (index, axis) in self.body.x.axes().skip(rank).enumerate() {
                let (mut places, skipped) = ([0.0; POINTS], index as isize * self.body.places.strides[rank]);
                grid.for_each_strip(
                    context,
                    points,
                    #[inline(always)]
                    |strip, rows| {
                        for (row, place) in places[rows].iter_mut().enumerate() {
                            *place = strip.at::<f32>(row, 0).offset(skipped).read_unaligned();
                        }
                    },
                );
                for tap in (0..taps).rev() {
                    let own = match taps {
                        2 => Taps::along(&places, [tap, 2], edge, axis),
                        _ => Taps::along(&places, [tap, taps], edge, axis),
                    };
                    for earlier in 0..known {
                        let mut both = table.add(earlier).read();
                        for point in 0..POINTS {
                            both.offsets[point] += own.offsets[point];
                            both.weights[point] *= own.weights[point];
                        }
                        table.add(tap * known + earlier).write(both);
                    }
                }
                known *= taps;
            }
        }
    }

    /// # Safety
    /// `find_taps` made the table for these points, and the target has a row of whole vectors for each.
    #[inline(always)]
    unsafe fn blend(&self, context: &Context, x: &Grid, points: &Block, table: &[Taps], target: Strip) {
        let zero = Vector::splat(self.isa, 0.0);
        x.for_each_strip(
            context,
            points,
            #[inline(always)]
            |strip, rows| {
                for (row, point) in rows.enumerate() {
                    for channels in pieces(0..points.columns.len(), Vector::<S>::LANES) {
                        let (first, mut sum) = (strip.at::<f32>(row, 0).cast_const(), zero);
                        for taps in table {
                            let offset = taps.offsets[point];
                            let pixel =
                                if offset > OUTSIDE / 2 { first.wrapping_offset(offset) } else { ZEROS.as_ptr() };
                            // SAFETY: a tap lies inside the input or reads the zeros.
                            let values =
                                unsafe { Vector::load_first(self.isa, pixel.add(channels.start), channels.len()) };
                            sum = values.mul_add(zero.filled(taps.weights[point]), sum);
                        }
                        // SAFETY: the target's rows are padded.
                        unsafe { sum.store(target.at(point, channels.start)) };
                    }
                }
            },
        );
    }

    /// Computes the block's channels of one bin.
    ///
    /// # Safety
    /// The target has the block's channels, in whole vectors.
    #[inline(always)]
    unsafe fn pool(&self, context: &Context, regions: &Regions, row: usize, block: &Block, target: *mut f32) {
        let (Sample { x, places, .. }, [height, width], isa) = (&self.body, regions.bins, self.isa);
        let (region, bin) = (row / (height * width), [row / width % height, row % width]);
        let (zero, vectors) = (Vector::splat(isa, 0.0), || pieces(0..block.columns.len(), Vector::<S>::LANES));
        // SAFETY: the image and the taps lie inside the input, and the target is padded to whole vectors.
        unsafe {
            let place = [0, 1, 2, 3, 4].map(|column| {
                let offset = region as isize * places.strides[0] + column * places.strides[1];
                f64::from(Origin::new(places).at(context, 4 * offset).cast::<f32>().read_unaligned())
            });
            let [down, across] = [0, 1].map(|axis| {
                regions.side(axis, bin[axis], [place[1 + axis], place[3 + axis]], x.dims[1 + axis], x.dtype)
            });
            let image = (place[0] as usize).min(x.dims[0] - 1) as isize * x.strides[0];
            let first = Origin::new(x).at(context, 4 * image).cast::<f32>().add(block.columns.start).cast_const();
            let is_empty = down.count == 0 || across.count == 0;
            let start = if is_empty || regions.bin == Bin::Average { zero } else { zero.filled(f32::NEG_INFINITY) };
            for channels in vectors() {
                start.store(target.add(channels.start));
            }
            let share = if regions.bin == Bin::Average { (down.total * across.total).recip() } else { 1.0 };
            for rows in (0..down.count).map(|sample| down.taps(sample)) {
                for sample in 0..across.count {
                    let mut corners = [(ZEROS.as_ptr(), zero); 4];
                    if let Some((rows, columns)) = rows.zip(across.taps(sample)) {
                        for (index, corner) in corners.iter_mut().enumerate() {
                            let ((row, upright), (column, level)) = (rows[index / 2], columns[index % 2]);
                            let pixel = first.offset(row as isize * x.strides[1] + column as isize * x.strides[2]);
                            *corner = (pixel, zero.filled((upright * level * share) as f32));
                        }
                    }
                    for channels in vectors() {
                        macro_rules! term {
                            ($corner:literal) => {
                                Vector::load_first(isa, corners[$corner].0.add(channels.start), channels.len())
                                    * corners[$corner].1
                            };
                        }
                        let (at, so_far) = (target.add(channels.start), Vector::load(isa, target.add(channels.start)));
                        match regions.bin {
                            Bin::Average => (so_far + ((term!(0) + term!(1)) + (term!(2) + term!(3)))).store(at),
                            Bin::Max => so_far.max(term!(0).max(term!(1)).max(term!(2).max(term!(3)))).store(at),
                            Bin::Whole => so_far.max(term!(0)).store(at),
                        }
                    }
                }
            }
        }
    }
}

impl<S: Isa> Step for Sampler<S> {
    fn strategy(&self) -> String {
        format!("sample_f32_{}", S::NAME)
    }

    fn tasks(&self) -> usize {
        self.blocks.count()
    }

    fn scratch_bytes(&self) -> usize {
        Scratch::bytes::<f32>(self.blocks.rows.size * self.pitch())
            + Scratch::bytes::<Taps>(self.table_len())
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
