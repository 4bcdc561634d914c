//! Running totals along and across memory, in one part and in many.

use super::epilogue::Epilogue;
use super::{MANY, in_turn};
use crate::diagnose::kernels::case::Layout::{self, Dense, Offset, Padded, Reversed, Scattered, Transposed};
use crate::diagnose::kernels::case::Recipe;
use crate::kernel::scan::Scan;
use crate::kernel::{Body, Op};
use crate::tensor::DType::{self, F32, F64, I32, I64, U64};

const SHAPES: [(&[usize], Layout); 8] = [
    (&[1], Dense),
    (&[300, 5], Offset),
    (&[13, 131], Padded(3)),
    (&[3, 2049], Reversed),
    (&[2, 300, 70], Transposed),
    (&[9, 1100], Transposed),
    (&[3, 4, 9, 37], Scattered),
    (&[2 * MANY + 1], Dense),
];

pub fn add(recipes: &mut Vec<Recipe>) {
    let mut add = |op: Op, dtype: DType, (dims, layout): (&'static [usize], Layout), epilogue: Epilogue| {
        recipes.push(Recipe::new(format!("scan {op:?} {dtype} {dims:?} {epilogue:?}"), move |case| {
            case.exact = op == Op::Add && dtype.is_float();
            let x = case.input(dtype, dims, layout);
            match op {
                Op::Mul if dtype.is_float() => case.fill(&x, |rng, _| if rng.bool() { 1.0 } else { -1.0 }),
                // Even factors would soon wrap to zero.
                Op::Mul => case.fill(&x, |rng, _| rng.i64(..) | 1),
                _ => {}
            }
            if dtype.is_float() && dims.len() > 1 {
                for (index, value) in [(0, f64::NEG_INFINITY), (x.len() / 2, f64::NAN), (x.len() - 3, f64::INFINITY)] {
                    case.plant(&x, index, value);
                }
            }
            case.emit(Body::Scan(Box::new(Scan { op, x })), epilogue, dims, layout);
        }));
    };
    for (turn, shape) in SHAPES.into_iter().enumerate() {
        add(Op::Add, F32, shape, Epilogue::Plain);
        add(
            in_turn(&[Op::Add, Op::Mul, Op::Max, Op::Min], turn),
            in_turn(&[I64, I32, F64, F32, U64], turn),
            shape,
            Epilogue::Plain,
        );
    }
    add(Op::Add, I32, SHAPES[7], Epilogue::Cast(I64));
    add(Op::Add, F32, SHAPES[4], Epilogue::Blend);
    add(Op::LogAddExp, F32, SHAPES[3], Epilogue::Plain);
    add(Op::LogAddExp, F64, SHAPES[2], Epilogue::Plain);
}
