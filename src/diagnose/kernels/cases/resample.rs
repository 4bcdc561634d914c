//! Resizing, with tables of random weights.

use super::epilogue::Epilogue::{self, Affine, Plain};
use super::in_turn;
use crate::diagnose::kernels::case::Layout::{self, Dense, Offset, Padded, Planar, Reversed, Scattered, Stepped};
use crate::diagnose::kernels::case::{Case, Recipe};
use crate::kernel::{Body, View};
use crate::tensor::DType::{self, F16, F32, U8, U16};

/// A name, the input's dims and layout, the outputs and taps of each axis, and the output's layout.
type Shape = (&'static str, [usize; 4], Layout, [[usize; 2]; 2], Layout);

const PIXELS: Shape = ("pixels", [1, 41, 300, 3], Padded(1), [[17, 5], [70, 9]], Dense);
const SHAPES: [Shape; 11] = [
    PIXELS,
    ("to planes", [1, 20, 90, 3], Stepped(-1), [[33, 2], [131, 4]], Planar),
    ("planes", [2, 9, 67, 2], Planar, [[16, 3], [15, 7]], Planar),
    ("from planes", [1, 5, 130, 3], Planar, [[3, 5], [65, 2]], Padded(1)),
    ("one element", [1, 1, 1, 1], Offset, [[1, 1], [1, 1]], Offset),
    ("one column", [2, 7, 1, 3], Dense, [[18, 2], [5, 1]], Dense),
    ("many channels", [1, 3, 6, 300], Dense, [[2, 2], [9, 2]], Dense),
    ("whole rows", [1, 40, 700, 4], Offset, [[1, 40], [2, 700]], Dense),
    ("tall", [1, 2, 40, 1], Dense, [[90, 2], [3, 20]], Dense),
    ("backwards", [2, 6, 21, 3], Reversed, [[4, 3], [19, 3]], Reversed),
    ("spread", [2, 8, 33, 5], Scattered, [[17, 2], [16, 4]], Scattered),
];

const WIDER: [Shape; 4] = [
    ("wider planes", [2, 7, 7, 3], Planar, [[13, 2], [14, 2]], Planar),
    ("wider to pixels", [1, 9, 50, 2], Planar, [[5, 4], [77, 4]], Dense),
    ("as wide", [1, 3, 40, 1], Offset, [[3, 1], [40, 3]], Offset),
    ("long line", [1, 1, 700, 1], Dense, [[1, 1], [1500, 1]], Dense),
];

pub fn add(recipes: &mut Vec<Recipe>) {
    let mut add = |dtype: DType, shape: Shape, epilogue: Epilogue, in_order: bool| {
        let name = format!("resample {} {dtype} {epilogue:?}{}", shape.0, if in_order { "" } else { " shuffled" });
        recipes.push(Recipe::new(name, move |case| _ = resample(case, dtype, shape, epilogue, in_order)));
    };
    for (turn, shape) in SHAPES.into_iter().enumerate() {
        add(in_turn(&[U8, F32, F16, U16], turn), shape, in_turn(&[Plain, Affine, Plain], turn), true);
    }
    [U8, U16, F16, F32].into_iter().for_each(|dtype| add(dtype, PIXELS, Affine, true));
    add(F32, PIXELS, Epilogue::Cast(F16), false);
    for (turn, shape) in WIDER.into_iter().enumerate() {
        add(F32, shape, in_turn(&[Plain, Affine], turn), turn != 2);
    }
    add(F32, SHAPES[1], Epilogue::Random, true);
    recipes.push(Recipe::new("resample rare halves".into(), |case| {
        let x = resample(case, F16, ("", [1, 2, 80, 1], Dense, [[2, 1], [80, 1]], Dense), Plain, true);
        let rare = [6e-8, -3e-5, 6.1e-5, 0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
        case.fill(&x, |_, index| in_turn(&rare, index));
    }));
}

/// Gives the input.
fn resample(case: &mut Case, dtype: DType, shape: Shape, epilogue: Epilogue, in_order: bool) -> View {
    let (_, dims, from, axes, to) = shape;
    let x = case.input(dtype, &dims, from);
    let tables = [0, 1].map(|axis| {
        let [outputs, taps] = axes[axis];
        let (table, last) = (case.tensor(F32, &[outputs, 1 + taps], Offset), dims[1 + axis] - taps);
        case.fill(&table, |rng, index| match index % (1 + taps) {
            0 if in_order => (index / (1 + taps) * last / (outputs - 1).max(1)) as f64,
            0 => rng.usize(..=last) as f64,
            _ => (0.5 + rng.f64() / 2.0) / taps as f64,
        });
        table
    });
    let body = Body::Resample { x: x.clone(), tables: Box::new(tables) };
    case.emit(body, epilogue, &[dims[0], axes[0][0], axes[1][0], dims[3]], to);
    x
}
