//! Sample, written plainly.

use std::ops::Range;

use super::{Buffers, output_coordinates, reduce};
use crate::error::Result;
use crate::kernel::sample::{Bin, Edge, FARTHEST, Regions, Sample, SampleOp, tap_weight};
use crate::kernel::{Compound, Kernel, ReduceOp};

pub(super) fn run(memory: Buffers, kernel: &Kernel, body: &Sample, elements: Range<usize>) -> Result<()> {
    for index in elements {
        let value = match &body.op {
            &SampleOp::Points { taps, edge } => point(memory, body, taps, edge, index),
            SampleOp::Regions(regions) => bin(memory, body, regions, output_coordinates(&kernel.out, index), index),
        };
        memory.emit(kernel, index, value.into());
    }
    Ok(())
}

fn point(memory: Buffers, body: &Sample, taps: usize, edge: Edge, index: usize) -> f64 {
    let sizes = body.sizes();
    let term = |mut number: usize| {
        let (mut element, mut weight) = (index, 1.0);
        for (axis, &size) in sizes.iter().enumerate() {
            let place = memory.get(&body.places, index * sizes.len() + axis).to_f64();
            let place = place.max((-FARTHEST).into()).min(FARTHEST.into());
            let tap = place.floor() + (number % taps) as f64 - ((taps - 1) / 2) as f64;
            let input = usize::try_from(edge.resolve(tap as i32, size as i32)).ok().filter(|&input| input < size)?;
            element = element * size + input;
            (weight, number) = (weight * tap_weight!(taps, (place - tap).abs()), number / taps);
        }
        Some(weight * memory.get(&body.x, element).to_f64())
    };
    (0..body.depth()).filter_map(term).fold(0.0, |sum, term| sum + term)
}

fn bin(memory: Buffers, body: &Sample, regions: &Regions, output: [usize; 4], index: usize) -> f64 {
    let (x, place) = (&body.x, |column: usize| memory.get(&body.places, output[0] * 5 + column).to_f64());
    let side = |axis: usize| {
        regions.side(axis, output[1 + axis], [place(1 + axis), place(3 + axis)], x.dims[1 + axis], x.dtype)
    };
    let (image, down, across) = ((place(0) as usize).min(x.dims[0] - 1), side(0), side(1));
    if down.count == 0 || across.count == 0 {
        return 0.0;
    }
    let corners = if regions.bin == Bin::Whole { 1 } else { 4 };
    let terms = (0..down.count * across.count * corners).map(|at| {
        let (sample, corner) = (at / corners, at % corners);
        let taps = down.taps(sample / across.count).zip(across.taps(sample % across.count));
        taps.map_or(0.0, |(rows, columns)| {
            let ((row, first), (column, second)) = (rows[corner / 2], columns[corner % 2]);
            let pixel = (image * x.dims[1] + row) * x.dims[2] + column;
            first * second * memory.get(x, pixel * x.dims[3] + index % x.dims[3]).to_f64()
        })
    });
    match regions.bin {
        Bin::Average => terms.sum::<f64>() / (down.total * across.total),
        Bin::Max | Bin::Whole => reduce(ReduceOp::Max, x.dtype, terms.map(f64::into)).to_f64(),
    }
}
