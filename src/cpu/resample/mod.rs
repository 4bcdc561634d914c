//! Separable resizing, a vector's worth of output rows at a time.
//!
//! Rows are blended first, with vectors along the source's lines as they lie in memory. The blends are then transposed,
//! so that each lane is a row and blending columns needs no shuffle, whatever the taps and channels.

mod enlarge;

use std::ops::Range;

use half::f16;

use self::enlarge::Enlarge;
use super::elementwise::Interpreter;
use super::elementwise::half::f16_to_f32;
use super::grid::{Block, Origin, Strip, Walk};
use super::simd::{Isa, Pack, Vector, prefetch};
use super::step::{Context, Scratch, Split, Step, pieces};
use super::transpose::copy_matrix;
use crate::kernel::reference::first_tap;
use crate::kernel::{Kernel, View};
use crate::tensor::DType;

/// About how many elements of each line are in flight, so that all of them stay in the L2 cache.
const LINE: usize = 1024;
/// Vectors that are blended at once.
const VECTORS: usize = 4;

pub fn step<S: Isa>(isa: S, kernel: &Kernel, x: &View, tables: &[View; 2]) -> Box<dyn Step> {
    match Enlarge::new(isa, kernel, x, tables) {
        Some(step) => Box::new(step),
        None => Box::new(Resample::new(isa, kernel, x, tables)),
    }
}

trait Sample: Copy {
    fn widen(self) -> f32;
}

macro_rules! samples {
    ($($type:ty),+) => {$(
        impl Sample for $type {
            #[inline(always)]
            fn widen(self) -> f32 {
                self.into()
            }
        }
    )+};
}
samples!(u8, u16, f32);

impl Sample for f16 {
    #[inline(always)]
    fn widen(self) -> f32 {
        f16_to_f32(self.to_bits())
    }
}

struct Table {
    origin: Origin,
    taps: usize,
    inputs: usize,
}

impl Table {
    /// The height's and the width's.
    fn pair(x: &View, tables: &[View; 2]) -> [Self; 2] {
        [0, 1].map(|axis| Self {
            origin: Origin::new(&tables[axis]),
            taps: tables[axis].dims[1] - 1,
            inputs: x.dims[1 + axis],
        })
    }

    /// The first input of `output`, and its weights.
    ///
    /// # Safety
    /// The table has that output.
    #[inline(always)]
    unsafe fn window(&self, context: &Context, output: usize) -> (usize, *const f32) {
        let row = self.origin.at(context, (4 * output * (1 + self.taps)) as isize).cast::<f32>();
        // SAFETY: the caller names an output that the table has.
        unsafe { (first_tap(row.read_unaligned(), self.taps, self.inputs), row.add(1)) }
    }
}

/// A *line* is a row of the source with all its channels, if they lie close together, or else with one.
struct Resample<S> {
    isa: S,
    dtype: DType,
    x: Origin,
    /// The images of the batch, and the channels that are not in one line.
    planes: Walk,
    row_stride_bytes: isize,
    /// Between the elements of a line.
    step_bytes: isize,
    /// From a pixel's first channel to its lowest one.
    lowest_bytes: isize,
    /// A pixel's elements in a line, gaps included.
    pitch: usize,
    /// Where in those each channel is.
    channels: Vec<usize>,
    down: Table,
    across: Table,
    height: usize,
    columns: Split,
    /// The most pixels of a line that are in flight.
    capacity: usize,
    /// Whether the epilogue's columns are whole rows of pixels, and not one channel of them.
    interleaves: bool,
    epilogue: Interpreter,
}

impl<S: Isa> Resample<S> {
    fn new(isa: S, kernel: &Kernel, x: &View, tables: &[View; 2]) -> Self {
        let [batch, height, width, count] = kernel.out.dims[..] else { unreachable!("it has four axes") };
        let (size, pixel_stride, channel_stride) = (x.dtype.size() as isize, x.strides[2], x.strides[3]);
        let reach = (count - 1) as isize * channel_stride;
        let together = (reach.abs() + 1..=4 * count as isize).contains(&pixel_stride) && x.dims[2] > 1;
        let (planes, step, lowest, pitch, in_line) = match together {
            true => (Walk::new(x, 0..1), 1, reach.min(0), pixel_stride as usize, count),
            false => (Walk::new(&x.move_axis(3, 1), 0..2), pixel_stride, 0, 1, 1),
        };

        let merged = |view: &View| view.reshape(&[batch, height, width * count]);
        let mut all = kernel.expr.operands.iter().chain([&kernel.out]);
        let interleaves = together && all.all(|view| merged(view).is_some());
        let Kernel { expr, out, .. } =
            kernel.rearranged(|view| merged(view).filter(|_| interleaves).unwrap_or_else(|| view.move_axis(3, 1)));

        let [down, across] = Table::pair(x, tables);
        let capacity = (LINE / pitch).max(4 * across.taps);
        let fitting = ((capacity - across.taps) * width / across.inputs).min(LINE / in_line);
        let unit = if fitting >= 64 { 16 } else { 1 };
        Self {
            isa,
            dtype: x.dtype,
            x: Origin::new(x),
            planes,
            row_stride_bytes: x.strides[1] * size,
            step_bytes: step * size,
            lowest_bytes: lowest * size,
            pitch,
            channels: (0..in_line as isize).map(|channel| (channel * channel_stride - lowest) as usize).collect(),
            columns: Split::new(width, fitting / unit * unit, unit),
            capacity: capacity.min(across.inputs),
            down,
            across,
            height,
            interleaves,
            epilogue: Interpreter::new(&expr, &out),
        }
    }

    /// The floats in each row of the two buffers. The surplus keeps rows out of each other's cache sets.
    fn row_floats(&self) -> usize {
        (self.capacity * self.pitch).max(self.columns.size * self.channels.len()).next_multiple_of(32) + 16
    }

    /// As many of the first of `columns` as have their inputs within the capacity, and those inputs.
    #[inline(always)]
    unsafe fn fitting(&self, context: &Context, columns: Range<usize>) -> [Range<usize>; 2] {
        let (mut low, mut high) = (usize::MAX, 0);
        for column in columns.clone() {
            // SAFETY: it is one of the output's columns.
            let (first, _) = unsafe { self.across.window(context, column) };
            let wider = (low.min(first), high.max(first + self.across.taps));
            if wider.1 - wider.0 > self.capacity {
                return [columns.start..column, low..high];
            }
            (low, high) = wider;
        }
        [columns, low..high]
    }

    /// Blends `len` elements of the lines from `source` down.
    ///
    /// # Safety
    /// There is a line and a weight for each tap. Each line has `len` elements, as has the target.
    #[inline(always)]
    unsafe fn blend_lines<T: Sample>(&self, source: *const u8, weights: *const f32, target: *mut f32, len: usize) {
        let (isa, lanes, taps) = (self.isa, Vector::<S>::LANES, self.down.taps);
        let (zero, chunk) = (Vector::splat(isa, 0.0), VECTORS * lanes);
        // SAFETY: each tap's line has `len` elements, as has the target.
        unsafe {
            if self.step_bytes != size_of::<T>() as isize || len < chunk {
                for piece in pieces(0..len, lanes) {
                    let (mut sum, mut line) = (zero, source.offset(piece.start as isize * self.step_bytes));
                    for tap in 0..taps {
                        let values = widen::<S, T>(isa, line, self.step_bytes, piece.len());
                        sum = values.mul_add(zero.filled(weights.add(tap).read_unaligned()), sum);
                        line = line.wrapping_offset(self.row_stride_bytes);
                    }
                    sum.store_first(target.add(piece.start), piece.len());
                }
                return;
            }
            for index in 0..len.div_ceil(chunk) {
                // The last chunk overlaps the one before it.
                let start = (index * chunk).min(len - chunk);
                let (mut sums, mut line) = ([zero; VECTORS], source.add(start * size_of::<T>()));
                for tap in 0..taps {
                    let weight = zero.filled(weights.add(tap).read_unaligned());
                    for (vector, sum) in sums.iter_mut().enumerate() {
                        let offset = vector * lanes * size_of::<T>();
                        if offset.is_multiple_of(64) {
                            // Short runs in many lines defeat the processor's own prefetcher.
                            prefetch(line.add(offset).wrapping_offset(taps as isize * self.row_stride_bytes));
                        }
                        *sum =
                            widen::<S, T>(isa, line.add(offset), size_of::<T>() as isize, lanes).mul_add(weight, *sum);
                    }
                    line = line.wrapping_offset(self.row_stride_bytes);
                }
                for (vector, sum) in sums.iter().enumerate() {
                    sum.store(target.add(start + vector * lanes));
                }
            }
        }
    }

    /// `source` has a vector for each element of a line from pixel `low` on. `N` divides the channels.
    #[inline(always)]
    unsafe fn blend_columns<const N: usize>(
        &self,
        context: &Context,
        columns: Range<usize>,
        (source, low): (*const f32, usize),
        mut target: *mut f32,
    ) {
        let (lanes, zero) = (Vector::<S>::LANES, Vector::splat(self.isa, 0.0));
        let (taps, pitch, groups) = (self.across.taps, self.pitch * lanes, self.channels.as_chunks::<N>().0);
        // SAFETY: the source holds these columns' inputs, and the target a vector for each of their channels.
        unsafe {
            for column in columns {
                let (first, weights) = self.across.window(context, column);
                for &channels in groups {
                    let (mut sums, mut pixel) = ([zero; N], source.add((first - low) * pitch));
                    for tap in 0..taps {
                        let weight = zero.filled(weights.add(tap).read_unaligned());
                        for (sum, channel) in sums.iter_mut().zip(&channels) {
                            *sum = Vector::load(self.isa, pixel.add(channel * lanes)).mul_add(weight, *sum);
                        }
                        pixel = pixel.wrapping_add(pitch);
                    }
                    for sum in &sums {
                        sum.store(target);
                        target = target.add(lanes);
                    }
                }
            }
        }
    }

    #[inline(always)]
    unsafe fn run_task(&self, task: usize, context: &Context, mut scratch: Scratch) {
        let (isa, lanes, count) = (self.isa, Vector::<S>::LANES, self.channels.len());
        let (band, bands) = (task / self.columns.count(), self.height.div_ceil(lanes));
        let (plane, top) = (band / bands, band % bands * lanes);
        let (rows, mut left) = (lanes.min(self.height - top), self.columns.piece(task % self.columns.count()));
        let [near, far] = [(); 2].map(|()| scratch.take::<f32>(lanes * self.row_floats()));
        // SAFETY: windows lie inside the source, and what fits the capacity fits the buffers.
        unsafe {
            while !left.is_empty() {
                let [columns, inputs] = self.fitting(context, left.clone());
                left.start = columns.end;
                let len = (inputs.len() - 1) * self.pitch + self.channels[0].max(self.channels[count - 1]) + 1;
                let skipped = self.lowest_bytes + (inputs.start * self.pitch) as isize * self.step_bytes;
                let lines = Strip::dense(near, 4, self.row_floats());
                for row in 0..rows {
                    let (first, weights) = self.down.window(context, top + row);
                    let offset = self.planes.offset(plane) + first as isize * self.row_stride_bytes + skipped;
                    let (source, target) = (self.x.at(context, offset), lines.at(row, 0));
                    match self.dtype {
                        DType::U8 => self.blend_lines::<u8>(source, weights, target, len),
                        DType::U16 => self.blend_lines::<u16>(source, weights, target, len),
                        DType::F16 => self.blend_lines::<f16>(source, weights, target, len),
                        _ => self.blend_lines::<f32>(source, weights, target, len),
                    }
                }
                copy_matrix(isa, Strip::dense(far, 4, lanes), lines.turned(), [len, rows], 4);
                match count % 3 {
                    0 => self.blend_columns::<3>(context, columns.clone(), (far, inputs.start), near),
                    _ => self.blend_columns::<1>(context, columns.clone(), (far, inputs.start), near),
                }
                let (parts, spread) = if self.interleaves { (1, count) } else { (count, 1) };
                for part in 0..parts {
                    let row = (plane * parts + part) * self.height + top;
                    let block = Block { rows: row..row + rows, columns: columns.start * spread..columns.end * spread };
                    let blended = Strip::dense(near.add(part * lanes), 4, parts * lanes);
                    let values = Strip::dense(far, 4, block.columns.len());
                    copy_matrix(isa, values, blended.turned(), [rows, block.columns.len()], 4);
                    self.epilogue.run(isa, context, &block, Some(values), scratch);
                }
            }
        }
    }
}

/// A vector whose first `count` lanes are read from `source`.
///
/// # Safety
/// `count` elements can be read, and it is at most a vector's lanes.
#[inline(always)]
unsafe fn widen<S: Isa, T: Sample>(isa: S, source: *const u8, step_bytes: isize, count: usize) -> Vector<S> {
    let mut values = [0.0; 16];
    // SAFETY: the caller has `count` elements, and no vector is wider than the array.
    unsafe {
        for (lane, value) in values[..count].iter_mut().enumerate() {
            *value = source.offset(lane as isize * step_bytes).cast::<T>().read_unaligned().widen();
        }
        Vector::load(isa, values.as_ptr())
    }
}

impl<S: Isa> Step for Resample<S> {
    fn strategy(&self) -> String {
        format!("resample_{}_{}", self.dtype, S::NAME)
    }

    fn tasks(&self) -> usize {
        self.planes.len() * self.height.div_ceil(Vector::<S>::LANES) * self.columns.count()
    }

    fn scratch_bytes(&self) -> usize {
        2 * Scratch::bytes::<f32>(Vector::<S>::LANES * self.row_floats()) + self.epilogue.scratch_bytes()
    }

    unsafe fn run(&self, task: usize, context: &Context, scratch: Scratch) {
        self.isa.enter(
            #[inline(always)]
            // SAFETY: passed on.
            || unsafe { self.run_task(task, context, scratch) },
        );
    }
}
