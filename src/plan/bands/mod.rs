//! Runs the steps of a plan with large tensors in turns, a band of rows each, so that those never exist as a whole.
//!
//! A step runs its next band only when another is about to read it. Nothing is computed twice, and the bands of a
//! kernel give the same values as the whole. Order and lifetimes follow from byte ranges alone, so a layout whose rows
//! are not outermost merely gains nothing.

mod pieces;
mod segments;
mod slice;

use std::collections::VecDeque;

pub use self::pieces::{Banded, Piece};
pub use self::segments::Cut;
use self::slice::Bands;
use super::arena;
use crate::error::Result;
use crate::ops::{Buffer, Step};
use crate::tensor::Allowance;

/// What suits a device.
#[derive(Clone, Copy)]
pub struct Banding {
    /// A plan whose tensors are all smaller runs whole.
    pub large_bytes: usize,
    /// The fewest pixels, or rows of a matrix, that keep the device busy.
    pub pixels: usize,
}

/// Leaves the plan as it is unless bands save a good part of its memory. Only `removable` buffers are cut up.
pub fn split(steps: &mut Vec<Step>, buffers: &mut Vec<Buffer>, removable: &[bool], banding: Banding) -> Vec<Cut> {
    let is_large = |buffer: &Buffer| matches!(buffer, Buffer::Temporary { bytes } if *bytes > banding.large_bytes);
    let large: Vec<_> =
        buffers.iter().zip(removable).map(|(buffer, &removable)| removable && is_large(buffer)).collect();
    if !steps.iter().any(|step| large[step.kernel.out.buffer]) {
        return Vec::new();
    }
    // A deep network does best with short chains between its small tensors, and a U-Net with one from end to end.
    let (mut best, mut least_bytes) = (None, arena::place(steps, buffers, true).1);
    for passing in [&large, removable] {
        let Ok(bands) = interleave(steps, passing, banding) else { break };
        let (bands, cuts) = segments::cut(bands, buffers, passing);
        let bytes = arena::place(&bands, buffers, true).1;
        if bytes < least_bytes / 4 * 3 {
            (best, least_bytes) = (Some((bands, cuts)), bytes);
        }
    }
    let Some((bands, cuts)) = best else { return Vec::new() };
    *steps = bands;
    cuts
}

/// The buffers that are `passing` are written only as they are about to be read. It fails once the allowance is spent.
fn interleave(steps: &[Step], passing: &[bool], banding: Banding) -> Result<Vec<Step>> {
    // Each step's next band is a copy of it.
    Allowance::spend(steps.len(), Allowance::STEP_BYTES)?;
    let (mut writers, mut is_read) = (vec![VecDeque::new(); passing.len()], vec![false; passing.len()]);
    for (index, step) in steps.iter().enumerate() {
        writers[step.kernel.out.buffer].push_back(index);
        step.kernel.reads().for_each(|view| is_read[view.buffer] = passing[view.buffer]);
    }
    let mut bands: Vec<_> = steps.iter().map(|step| Bands::new(&step.kernel, banding, passing)).collect();
    let (mut ordered, mut waiting) = (Vec::new(), Vec::new());
    for (index, step) in steps.iter().enumerate() {
        let waits_for_reader = is_read[step.kernel.out.buffer] && !bands[index].is_at_last();
        while !waits_for_reader && bands[index].next().is_some() {
            waiting.push(index);
            while let Some(&reader) = waiting.last() {
                let band = &bands[reader];
                // The last band of a reader completes the tensor, even where it reads only a part.
                let unwritten = band.next().into_iter().flat_map(|kernel| kernel.reads()).find_map(|view| {
                    let end = if band.is_at_last() { usize::MAX } else { view.byte_range().end };
                    let unfinished = &mut writers[view.buffer];
                    while unfinished.front().is_some_and(|&writer| bands[writer].next().is_none()) {
                        unfinished.pop_front();
                    }
                    let writer = unfinished.iter().find(|&&writer| bands[writer].unwritten_before(end) > 0);
                    writer.map(|&writer| (writer, end))
                });
                match unwritten {
                    Some((writer, end)) => {
                        bands[writer].stretch_to(end);
                        waiting.push(writer);
                    }
                    None => {
                        Allowance::spend(1, Allowance::STEP_BYTES)?;
                        let absorbed = if band.is_at_last() { steps[reader].absorbed.clone() } else { Vec::new() };
                        ordered.push(Step {
                            kernel: bands[reader].take(),
                            nodes: steps[reader].nodes.clone(),
                            absorbed,
                        });
                        waiting.pop();
                    }
                }
            }
        }
    }
    Ok(ordered)
}
