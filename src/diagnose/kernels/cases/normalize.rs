//! Softmax and the norms.

use super::epilogue::Epilogue::{self, Affine, Plain};
use super::{MANY, in_turn};
use crate::diagnose::kernels::case::Layout::{self, Dense, Offset, Padded, Scattered, Transposed};
use crate::diagnose::kernels::case::{Case, Recipe};
use crate::kernel::{Body, NormalizeOp, View};
use crate::tensor::DType;

const OPS: [(&str, NormalizeOp); 4] = [
    ("Softmax", NormalizeOp::Softmax),
    ("LogSoftmax", NormalizeOp::LogSoftmax),
    ("Layer", NormalizeOp::Layer { epsilon: 1e-5 }),
    ("Rms", NormalizeOp::Rms { epsilon: 0.25 }),
];

/// The dims, and the layouts of the input and the output.
type Shape = (&'static [usize], [Layout; 2]);

const SHAPES: [Shape; 9] = [
    (&[5, 1], [Dense, Dense]),
    (&[MANY, 3], [Dense, Dense]),
    (&[17], [Offset, Offset]),
    (&[2, 3, 64], [Padded(4), Dense]),
    (&[9, 197], [Dense, Padded(3)]),
    (&[5, 768], [Dense, Dense]),
    (&[2, 21, 33], [Transposed, Transposed]),
    (&[3, 2, 1025], [Scattered, Scattered]),
    (&[2, MANY], [Dense, Dense]),
];

pub fn add(recipes: &mut Vec<Recipe>) {
    for (turn, (name, op)) in OPS.into_iter().enumerate() {
        let mut add = |detail: &str, dtype: DType, (dims, [from, to]): Shape, epilogue, edit: fn(&mut Case, &View)| {
            let name = format!("normalize {name} {dtype} len={} {detail}{epilogue:?}", dims[dims.len() - 1]);
            recipes.push(Recipe::new(name, move |case| {
                let x = case.tensor(dtype, dims, from);
                case.fill(&x, |rng, _| rng.f64() * 8.0 - 3.0);
                edit(case, &x);
                case.emit(Body::Normalize { op, x }, epilogue, dims, to);
            }));
        };
        for (index, shape) in SHAPES.into_iter().enumerate() {
            add("", DType::F32, shape, in_turn(&[Plain, Affine, Plain], index + turn), weigh_ends);
        }
        add("", DType::F32, (&[2, 5, 40], [Dense; 2]), in_turn(&Epilogue::ALL, 9 + 2 * turn), weigh_ends);
        add("", in_turn(&[DType::F16, DType::F64], turn), (&[3, 50], [Dense; 2]), Plain, weigh_ends);
        for shape in [(&[8, 6][..], [Dense; 2]), (&[8, 1100], [Dense; 2])] {
            match op {
                NormalizeOp::Softmax | NormalizeOp::LogSoftmax => add("masked ", DType::F32, shape, Plain, mask),
                _ => add("large mean ", DType::F32, shape, Plain, offset),
            }
        }
    }
}

/// One ordinary element of a long row weighs too little to be missed, and the ends are the likeliest to be.
fn weigh_ends(case: &mut Case, x: &View) {
    case.plant(x, 0, 8.0);
    case.plant(x, x.len() - 1, 9.0);
}

fn mask(case: &mut Case, x: &View) {
    let len = x.dims[1];
    case.fill(x, |rng, index| match (index / len, index % len) {
        (0, _) => f64::NEG_INFINITY,
        // An online softmax meets nothing but -∞ at first.
        (1, column) if column + 2 < len => f64::NEG_INFINITY,
        (2, 1..) => f64::NEG_INFINITY,
        (3, column) => in_turn(&[1000.0, 1000.0, -1000.0], column),
        (4, 3) => f64::NAN,
        (5, 4) => f64::INFINITY,
        (6, _) => -1000.0 - rng.f64(),
        (7, column) if column % 2 == 0 => f32::MIN.into(),
        _ => rng.f64(),
    });
}

/// The mean of squares less the square of the mean loses these rows' variance.
fn offset(case: &mut Case, x: &View) {
    let len = x.dims[1];
    case.fill(x, |rng, index| match (index / len, index % len) {
        (0, _) => 0.0,
        (1, _) => 3.0,
        (2, 3) => f64::NAN,
        (3, _) => rng.f64() * 1e-3,
        (row, _) => in_turn(&[1000.0, -300.0], row) + rng.f64(),
    });
}
