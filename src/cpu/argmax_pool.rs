//! The index of each window's largest element, with vectors along the channels.

use super::elementwise::Interpreter;
use super::grid::{Blocks, Origin, Strip};
use super::simd::{Isa, Pack, Vector};
use super::step::{Context, Scratch, Step, TASK_ELEMENTS, pieces};
use crate::kernel::{Geometry, Kernel, View};

/// The first channel under a tap, and the index that it stands for.
type Tap = (*const f32, i64);

pub struct ArgMaxPool<S> {
    isa: S,
    x: View,
    geometry: Geometry,
    steps: [usize; 3],
    /// The output's depth, height and width.
    size: [usize; 3],
    epilogue: Interpreter,
    blocks: Blocks,
}

impl<S: Isa> ArgMaxPool<S> {
    pub fn new(isa: S, kernel: &Kernel, x: &View, geometry: Geometry, steps: [usize; 3]) -> Self {
        let (epilogue, size) =
            (Interpreter::new(&kernel.expr, &kernel.out), [1, 2, 3].map(|axis| kernel.out.dims[axis]));
        let blocks = Blocks::new(&epilogue.out, TASK_ELEMENTS, TASK_ELEMENTS);
        Self { isa, x: x.clone(), geometry, steps, size, epilogue, blocks }
    }

    /// Lists the taps of `pixel` that fall inside the input, and gives their number.
    ///
    /// # Safety
    /// `table` has room for every tap.
    #[inline(always)]
    unsafe fn list(&self, first: *const f32, pixel: usize, table: *mut Tap) -> usize {
        let ([depth, height, width], x, mut count) = (self.size, &self.x, 0);
        let at = [pixel / (height * width) % depth, pixel / width % height, pixel % width];
        let inputs = |axis: usize| {
            let slide = self.geometry.0[axis];
            slide.taps_inside(at[axis], x.dims[axis + 1]).map(move |tap| slide.source(at[axis], tap))
        };
        let image = first.wrapping_offset((pixel / (depth * height * width)) as isize * x.strides[0]);
        for plane in inputs(0) {
            for row in inputs(1) {
                for column in inputs(2) {
                    let offset = plane * x.strides[1] + row * x.strides[2] + column * x.strides[3];
                    let index = (0..3).map(|axis| [plane, row, column][axis] as i64 * self.steps[axis] as i64).sum();
                    // SAFETY: the table has room for every tap.
                    unsafe { table.add(count).write((image.wrapping_offset(offset), index)) };
                    count += 1;
                }
            }
        }
        count
    }

    #[inline(always)]
    unsafe fn run_task(&self, task: usize, context: &Context, mut scratch: Scratch) {
        let (block, zero) = (self.blocks.block(task), Vector::splat(self.isa, 0.0));
        let results = Strip::dense(scratch.take::<i64>(self.blocks.capacity()), 8, block.columns.len());
        let table = scratch.take::<Tap>(self.geometry.taps());
        let first = Origin::new(&self.x).at(context, 4 * block.columns.start as isize).cast::<f32>();
        // SAFETY: each listed tap holds the block's channels, and the results have room for the block. A
        // tap's number is at most `window::MAX_TAPS`, so it fits an i32.
        unsafe {
            for (line, pixel) in block.rows.clone().enumerate() {
                let taps = std::slice::from_raw_parts(table, self.list(first, pixel, table));
                for channels in pieces(0..block.columns.len(), Vector::<S>::LANES) {
                    let (mut best, mut numbers, mut number) = (zero.filled(f32::NEG_INFINITY), zero, zero);
                    for &(pixel, _) in taps {
                        let larger = best.max(Vector::load_first(self.isa, pixel.add(channels.start), channels.len()));
                        numbers = best.if_equal(best, larger.if_equal(best, numbers, number), numbers);
                        (best, number) = (larger, number + 1.0);
                    }
                    for (channel, &number) in channels.zip(numbers.lanes()) {
                        let index = taps.get(number.to_int_unchecked::<i32>() as usize).map_or(0, |tap| tap.1);
                        results.at::<i64>(line, channel).write(index);
                    }
                }
            }
            self.epilogue.run(self.isa, context, &block, Some(results), scratch);
        }
    }
}

impl<S: Isa> Step for ArgMaxPool<S> {
    fn strategy(&self) -> String {
        format!("window_argmax_{}", S::NAME)
    }

    fn tasks(&self) -> usize {
        self.blocks.count()
    }

    fn scratch_bytes(&self) -> usize {
        Scratch::bytes::<i64>(self.blocks.capacity())
            + Scratch::bytes::<Tap>(self.geometry.taps())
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
