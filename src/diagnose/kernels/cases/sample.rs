//! Sampling at points and over regions, inside the input and far outside it.

use super::epilogue::Epilogue::{Plain, RowBias, Scale};
use super::in_turn;
use crate::diagnose::kernels::case::Layout::{Dense, Offset, Padded, Planar, Scattered, ScatteredRows};
use crate::diagnose::kernels::case::{Case, Recipe};
use crate::kernel::Body;
use crate::kernel::sample::{Bin, Edge, Regions, Sample, SampleOp};
use crate::tensor::DType::F32;

/// The sizes of the sampled axes, the points and the channels.
const POINTS: [(&[usize], usize, usize); 5] =
    [(&[5, 7], 70, 8), (&[1], 9, 1), (&[4, 1, 3], 33, 19), (&[2, 9], 3, 1100), (&[6, 5], 1500, 3)];

/// The input's dims, the bins and the ratio. The last has more samples than one pass of a shader takes.
const REGIONS: [([usize; 4], [usize; 2], usize); 4] =
    [([2, 9, 14, 8], [7, 7], 0), ([1, 1, 5, 21], [1, 3], 2), ([3, 6, 6, 1], [2, 5], 3), ([1, 190, 180, 1], [1, 1], 0)];

pub fn add(recipes: &mut Vec<Recipe>) {
    for turn in 0..12 {
        let (taps, shape) = (in_turn(&[2, 1, 4], turn), in_turn(&POINTS, turn));
        let edge = in_turn(&[Edge::Zeros, Edge::Border, Edge::Mirror, Edge::Reflect], turn);
        let name = format!("sampling {shape:?} with {taps} taps {edge:?}");
        recipes.push(Recipe::new(name, move |case| points(case, shape, SampleOp::Points { taps, edge }, turn)));
    }
    for turn in 0..8 {
        let (bin, (dims, bins, ratio)) =
            (in_turn(&[Bin::Average, Bin::Max, Bin::Whole], turn), in_turn(&REGIONS, turn));
        let pooled = Regions { bin, bins, ratio: if bin == Bin::Whole { 0 } else { ratio } };
        recipes
            .push(Recipe::new(format!("sampling {dims:?} {pooled:?}"), move |case| regions(case, dims, pooled, turn)));
    }
}

fn points(case: &mut Case, (sizes, count, channels): (&[usize], usize, usize), op: SampleOp, turn: usize) {
    let layout = in_turn(&[Dense, ScatteredRows, Padded(1), Offset], turn);
    let x = case.input(F32, &[&[2], sizes, &[channels]].concat(), layout);
    let places = case.tensor(F32, &[2, count, sizes.len()], in_turn(&[Planar, Scattered], turn));
    case.fill(&places, |rng, index| match rng.usize(..20) {
        0 => in_turn(&[f64::NAN, f64::INFINITY, -1e30, 1000.25], index),
        1..4 => rng.i64(-3..9) as f64,
        _ => (rng.f64() * 3.0 - 1.0) * sizes[index % sizes.len()] as f64,
    });
    let (x, places) = (x.move_axis(x.rank() - 1, 1).insert_axis(1, count), places.insert_axis(2, channels));
    let (epilogue, layout) = (in_turn(&[Plain, RowBias], turn), in_turn(&[Dense, Dense, Planar], turn));
    case.emit(Body::Sample(Box::new(Sample { op, x, places })), epilogue, &[2, count, channels], layout);
}

fn regions(case: &mut Case, dims: [usize; 4], regions: Regions, turn: usize) {
    let (x, count) =
        (case.input(F32, &dims, in_turn(&[Dense, ScatteredRows], turn)), if dims[1] > 99 { 3 } else { 30 });
    let places = case.tensor(F32, &[count, 5], in_turn(&[Dense, Planar, Offset], turn));
    // The first regions are far larger than the input, a little larger, and meaningless.
    case.fill(&places, |rng, index| match (index / 5, index % 5) {
        (_, 0) => rng.usize(..dims[0]) as f64,
        (0, column) => [-300.0, 1001.0][column / 3],
        (1, column) => [-2.0, dims[1] as f64 + 3.0][column / 3],
        (2, _) => f64::NAN,
        (_, column) => {
            let place = (rng.f64() * 1.4 - 0.2) * dims[2 - column % 2] as f64;
            if regions.bin == Bin::Whole { place.round() } else { place }
        }
    });
    let (body, out) =
        (Sample { op: SampleOp::Regions(regions), x, places }, [count, regions.bins[0], regions.bins[1], dims[3]]);
    case.emit(Body::Sample(Box::new(body)), in_turn(&[Plain, Scale], turn), &out, in_turn(&[Dense, Planar], turn / 2));
}
