//! Reductions of any type, and the search for where an extreme came from.

use std::ops::Range;

use super::{GROUP, Job, Reduce};
use crate::cpu::elementwise::combine::Combine;
use crate::cpu::elementwise::lanes::{self, Lane, Scalar, with_lane};
use crate::cpu::grid::Strip;
use crate::cpu::simd::Isa;
use crate::cpu::step::pieces;
use crate::kernel::reference::arithmetic;
use crate::kernel::{Op, ReduceOp};
use crate::tensor::Number;

/// Elements that a search tests together.
const RUN: usize = 32;

impl<S: Isa> Reduce<S> {
    /// Element `index` of each of the job's outputs, as adjacent lanes.
    ///
    /// # Safety
    /// `index` is one of the reduced elements. What it gives lasts until the job's buffer is used again.
    #[inline(always)]
    unsafe fn side_by_side(&self, job: &Job, index: usize) -> *const u8 {
        let row = Strip { start: job.firsts.start.wrapping_offset(self.reduced.offset(index)), ..job.firsts };
        // SAFETY: the buffer has room for a row of outputs.
        unsafe { lanes::adjacent(self.isa, row, self.firsts.dtype, job.outputs, job.buffer) }
    }

    /// The pieces of an output's elements, each within one run and small enough for the buffer.
    fn groups(&self) -> impl Iterator<Item = Range<usize>> {
        pieces(0..self.reduced.len(), self.reduced.run).flat_map(|run| pieces(run, GROUP))
    }

    /// One of those pieces, as adjacent lanes.
    #[inline(always)]
    pub(super) unsafe fn group(&self, job: &Job, output: usize, group: &Range<usize>) -> *const u8 {
        let start = job.firsts.at::<u8>(0, output).wrapping_offset(self.reduced.offset(group.start));
        let run = Strip { start, row_stride: 0, column_stride: self.reduced.stride };
        // SAFETY: the piece lies in one run.
        unsafe { lanes::adjacent(self.isa, run, self.firsts.dtype, group.len(), job.buffer) }
    }

    /// Leaves each output's total as a lane.
    #[inline(never)]
    pub(super) unsafe fn combine_lanes(&self, job: &Job, combine: &dyn Combine) {
        let size = Lane::of(self.firsts.dtype).size();
        // SAFETY: reads follow the reduced axes from this row's outputs, each of which has a total.
        unsafe {
            let len = self.reduced.len();
            let is_dense =
                [self.reduced.stride, job.firsts.column_stride] == [size, len * size].map(|bytes| bytes as isize);
            if self.across && is_dense && self.reduced.run == len && lanes::is_native(self.firsts.dtype) {
                return combine.fold_rows(job.totals, job.firsts.start, job.outputs, len);
            }
            if self.across {
                job.totals.copy_from(self.side_by_side(job, 0), job.outputs * size);
                return (1..self.reduced.len())
                    .for_each(|index| combine.merge(job.totals, self.side_by_side(job, index), job.outputs));
            }
            for output in 0..job.outputs {
                let (total, mut part) = (job.totals.add(output * size), 0u64);
                for group in self.groups() {
                    let target = if group.start == 0 { total } else { (&raw mut part).cast() };
                    combine.fold(target, self.group(job, output, &group), group.len());
                    if group.start > 0 {
                        combine.merge(total, target, 1);
                    }
                }
            }
        }
    }

    /// Turns those totals into results.
    #[inline(never)]
    pub(super) unsafe fn narrow(&self, job: &Job) {
        let (dtype, len) = (self.firsts.dtype, self.reduced.len());
        let totals = Strip::dense(job.totals, Lane::of(dtype).size(), 0);
        // SAFETY: each output has a total and a result.
        unsafe {
            if self.op == ReduceOp::Mean && dtype.is_float() {
                with_lane!(Lane::of(dtype), T: float => lanes::convert(totals, totals, [1, job.outputs], |x: T| x / len as T));
            }
            lanes::store(job.results, totals, dtype, [1, job.outputs]);
            for output in 0..if self.op == ReduceOp::Mean && !dtype.is_float() { job.outputs } else { 0 } {
                let bytes = std::slice::from_raw_parts_mut(job.results.at::<u8>(0, output), dtype.size());
                let (sum, count) = (Number::from_bytes(dtype, bytes), Number::Int(len as i128));
                let mean = arithmetic::apply(Op::Div, [sum, count, count]);
                bytes.copy_from_slice(&mean.to_bits(dtype).to_le_bytes()[..dtype.size()]);
            }
        }
    }

    /// Gives each output the first or the last index at which its total occurs.
    #[inline(always)]
    pub(super) unsafe fn locate<T: Scalar>(&self, job: &Job, last: bool) {
        let outputs = job.outputs;
        let is_same = |a: T, b: T| (a == b) | (a.is_unordered() & b.is_unordered());
        let (totals, results, len) = (job.totals.cast::<T>(), job.results.start.cast::<i64>(), self.reduced.len());
        // SAFETY: as for `combine_lanes`.
        unsafe {
            if self.across {
                for index in (0..len).map(|turn| if last { turn } else { len - 1 - turn }) {
                    let values = self.side_by_side(job, index).cast::<T>();
                    for output in 0..outputs {
                        let matches = is_same(values.add(output).read_unaligned(), *totals.add(output));
                        *results.add(output) = if matches { index as i64 } else { *results.add(output) };
                    }
                }
                return;
            }
            'outputs: for output in 0..job.outputs {
                for group in self.groups() {
                    let (values, total) = (self.group(job, output, &group).cast::<T>(), *totals.add(output));
                    let matches = |at: &usize| is_same(values.add(*at).read_unaligned(), total);
                    for mut run in pieces(0..group.len(), RUN) {
                        if run.len() == RUN && !(0..RUN).fold(false, |any, at| any | matches(&(run.start + at))) {
                            continue;
                        }
                        if let Some(at) = if last { run.rfind(matches) } else { run.find(matches) } {
                            *results.add(output) = (group.start + at) as i64;
                            if !last {
                                continue 'outputs;
                            }
                        }
                    }
                }
            }
        }
    }
}
