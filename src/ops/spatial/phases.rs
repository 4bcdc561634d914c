//! Transposed windows, in which tap `t` of input `i` adds to position `i * stride + t * dilation`.
//!
//! Positions that lie a stride apart get the same taps. Each such *phase* is an ordinary window with stride 1.

use std::ops::Range;

use crate::error::{Result, error};
use crate::kernel::{Geometry, Slide, View};

/// It bounds the size of a plan.
pub const MAX_KERNELS: usize = 1 << 16;

/// One phase along one axis, or several neighbours that read the same inputs.
#[derive(Clone, Copy)]
pub struct Phase {
    slide: Slide,
    /// Of its positions, divided by the stride.
    pub remainder: usize,
    /// How many phases it stands for. Each has the taps that follow those of the one before.
    pub width: usize,
    first_tap: usize,
    pub taps: usize,
    tap_step: usize,
}

/// The part of a phase that lies in a range of positions.
#[derive(Clone, Copy)]
pub struct Placed {
    /// Its first position, counted from the start of the range.
    pub start: usize,
    pub count: usize,
    /// From the lowest input that it reads to the highest. They may lie outside the tensor.
    pub inputs: [isize; 2],
}

/// The strides, unless they have too many phases.
pub fn check_strides(geometry: &Geometry) -> Result<[usize; 3]> {
    let strides = geometry.0.map(|slide| slide.stride);
    if strides.into_iter().fold(1, usize::saturating_mul) > MAX_KERNELS {
        return Err(error!(NotImplemented, "the product of the strides may be at most {MAX_KERNELS}"));
    }
    Ok(strides)
}

/// Every combination of the three axes' phases. `joins` is for the width.
pub fn phases(geometry: &Geometry, joins: bool) -> Result<Vec<[Phase; 3]>> {
    check_strides(geometry)?;
    let [depths, heights, widths] = [0, 1, 2].map(|axis| Phase::all(geometry.0[axis], joins && axis == 2));
    let planes = depths.iter().flat_map(|&depth| heights.iter().map(move |&height| (depth, height)));
    Ok(planes.flat_map(|(depth, height)| widths.iter().map(move |&width| [depth, height, width])).collect())
}

impl Phase {
    /// With `joins`, which needs a dilation of 1, neighbours that have as many taps are joined.
    pub fn all(slide: Slide, joins: bool) -> Vec<Self> {
        let Slide { stride, dilation, .. } = slide;
        let tap_step = (1..stride).find(|step| (step * dilation).is_multiple_of(stride)).unwrap_or(stride);
        let without_taps = |remainder| Self { slide, remainder, width: 1, first_tap: 0, taps: 0, tap_step };
        let mut phases: Vec<_> = (0..stride).map(without_taps).collect();
        for tap in 0..tap_step.min(slide.taps) {
            let phase = &mut phases[tap * dilation % stride];
            (phase.first_tap, phase.taps) = (tap, (slide.taps - tap).div_ceil(tap_step));
        }
        phases.dedup_by(|next, phase| {
            let is_joined = joins && next.taps == phase.taps;
            phase.width += usize::from(is_joined);
            is_joined
        });
        phases
    }

    /// The distance between the inputs that one position reads.
    pub fn dilation(&self) -> usize {
        self.tap_step * self.slide.dilation / self.slide.stride
    }

    /// Keeps its taps along `axis`, in the order of the inputs that they meet. It must have some.
    pub fn select_taps(&self, view: &View, axis: usize) -> View {
        view.slice(axis, self.first_tap + (self.taps - 1) * self.tap_step, self.taps, -(self.tap_step as isize))
    }

    pub fn place(&self, positions: &Range<usize>) -> Placed {
        let Slide { stride, dilation, .. } = self.slide;
        let start = (self.remainder + stride - positions.start % stride) % stride;
        let count = positions.len().saturating_sub(start).div_ceil(stride);
        let highest = ((positions.start + start) as isize - (self.first_tap * dilation) as isize) / stride as isize;
        let reach = self.taps.saturating_sub(1) * self.dilation();
        Placed { start, count, inputs: [highest - reach as isize, highest + count as isize - 1] }
    }
}

impl Placed {
    /// How far it reads before and after an axis of `size`.
    pub fn padding(&self, size: usize) -> [usize; 2] {
        [-self.inputs[0], self.inputs[1] + 1 - size as isize].map(|beyond| beyond.max(0) as usize)
    }
}
