//! Whole and partial sorts, with ties, both zeros and NaN.

use super::epilogue::Epilogue;
use super::{MANY, in_turn};
use crate::diagnose::kernels::case::Layout::{self, Dense, Offset, Reversed, Scattered, Transposed};
use crate::diagnose::kernels::case::Recipe;
use crate::kernel::Body;
use crate::kernel::sort::Sort;
use crate::tensor::DType::{self, BF16, F16, F32, F64, I8, I32, I64, U32, U64};

/// The input's dims, how many of each row are wanted, and the layout.
const SHAPES: [(&[usize], usize, Layout); 9] = [
    (&[1], 1, Dense),
    (&[700, 3], 2, Offset),
    (&[3, 5, 33], 33, Scattered),
    (&[9, 1024], 7, Transposed),
    (&[2, 1025], 1025, Reversed),
    (&[2, 5000], 1500, Dense),
    (&[MANY], 1, Dense),
    (&[MANY], 50, Offset),
    (&[20_001], 20_001, Dense),
];

pub fn add(recipes: &mut Vec<Recipe>) {
    let mut add = |dtype: DType, (dims, wanted, layout): (&'static [usize], usize, Layout), turn: usize| {
        let (descending, epilogue) =
            (turn.is_multiple_of(2), if turn == 5 { Epilogue::Cast(I32) } else { Epilogue::Plain });
        recipes.push(Recipe::new(format!("sort {dtype} {wanted} of {dims:?} descending={descending}"), move |case| {
            case.exact = turn.is_multiple_of(3);
            let x = case.input(dtype, dims, layout);
            let special = [f64::NAN, -f64::NAN, 0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY];
            for value in special.repeat(3).into_iter().filter(|_| dtype.is_float()) {
                let index = case.rng.usize(..x.len());
                case.plant(&x, index, value);
            }
            let out_dims = [&dims[..dims.len() - 1], &[wanted]].concat();
            case.emit(Body::Sort(Box::new(Sort { x, descending })), epilogue, &out_dims, layout);
        }));
    };
    for (turn, shape) in SHAPES.into_iter().enumerate() {
        add(F32, shape, turn);
        add(in_turn(&[I32, U32, F16, I64, I8, F64, BF16, U64], turn), shape, turn + 1);
    }
}
