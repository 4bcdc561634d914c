//! Indexing, in range and out of it.

use super::epilogue::Epilogue::{self, Plain};
use super::{MANY, in_turn};
use crate::diagnose::kernels::case::Layout::{self, Dense, Offset, Padded, Scattered};
use crate::diagnose::kernels::case::{Case, Recipe};
use crate::kernel::{Body, Expr, View};
use crate::tensor::DType::{self, F16, F32, I32, I64, U8};

/// The length of the axis that indices choose along.
const CHOICES: usize = 11;

/// A name, the output's dims, the axis that the indices replace, whether they vary along the others, and the layout.
type Shape = (&'static str, &'static [usize], usize, bool, Layout);

const ROWS: Shape = ("rows", &[9, 132], 0, false, Dense);
const ELEMENTS: Shape = ("elements", &[3, 7, 5], 1, true, Scattered);
const SHAPES: [Shape; 4] =
    [ROWS, ("odd rows", &[2, 6, 37], 1, false, Padded(3)), ("columns", &[13, 19], 1, false, Offset), ELEMENTS];

pub fn add(recipes: &mut Vec<Recipe>) {
    let mut add = |dtype: DType, index_type: DType, shape: Shape, epilogue: Epilogue| {
        recipes.push(Recipe::new(format!("gather {} {dtype} by {index_type} {epilogue:?}", shape.0), move |case| {
            gather(case, dtype, index_type, shape, epilogue);
        }));
    };
    for (first, dtype) in [U8, F16, F32, I64].into_iter().enumerate() {
        (first..).zip(SHAPES).for_each(|(turn, shape)| add(dtype, in_turn(&[I64, I32], turn), shape, Plain));
    }
    add(F32, I64, ROWS, Epilogue::BiasResidualRelu);
    add(F16, I64, ROWS, Epilogue::Cast(F32));
    add(F32, I32, ELEMENTS, Epilogue::Random);
    add(F32, I64, ("many rows", &[MANY, 2], 0, false, Dense), Plain);
    recipes.push(Recipe::new("gather scalar".into(), |case| {
        let (data, indices) = (case.input(I64, &[4], Dense), case.tensor(I64, &[], Dense));
        case.plant(&indices, 0, -1i64);
        case.emit(Body::Gather { data, indices }, Plain, &[], Dense);
    }));

    // The low half of 2³² + 1 is a good index.
    let bad = [
        (I64, CHOICES as i64),
        (I32, -1 - CHOICES as i64),
        (I64, (1 << 32) + 1),
        (I64, i64::MIN),
        (I32, i32::MAX.into()),
    ];
    for (turn, (index_type, index)) in bad.into_iter().enumerate() {
        recipes.push(Recipe::new(format!("gather out of range {index_type} {index}"), move |case| {
            // Steps before and after it, so that only the right number passes.
            gather(case, F32, index_type, ROWS, Plain);
            let indices = gather(case, F32, index_type, in_turn(&[ROWS, ELEMENTS], turn), Plain);
            case.plant(&indices, indices.len() / 2, index);
            let out = case.kernels[0].out.clone();
            case.emit_map(Expr::copy_of(out), ROWS.1, Dense);
        }));
    }
}

/// Gives the indices.
fn gather(case: &mut Case, dtype: DType, index_type: DType, shape: Shape, epilogue: Epilogue) -> View {
    let (_, dims, axis, elementwise, layout) = shape;
    let mut stored = dims.to_vec();
    stored[axis] = CHOICES;
    let data = case.input(dtype, &stored, layout).move_axis(axis, dims.len() - 1).insert_axis(axis, dims[axis]);
    let indices = case.broadcast(index_type, dims, layout, |other| elementwise || other == axis);
    let limit = CHOICES as i64;
    case.fill(&indices, |rng, _| rng.i64(-limit..limit));
    case.plant(&indices, 0, -limit);
    case.plant(&indices, indices.len() - 1, limit - 1);
    case.emit(Body::Gather { data, indices: indices.clone() }, epilogue, dims, layout);
    indices
}
