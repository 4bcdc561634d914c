//! Updates of rows and of elements, with repeated indices and with bad ones.

use super::epilogue::Epilogue::Plain;
use super::{MANY, in_turn};
use crate::diagnose::kernels::case::Layout::{self, Dense, Offset, Scattered, Transposed};
use crate::diagnose::kernels::case::{Case, Recipe};
use crate::kernel::scatter::Scatter;
use crate::kernel::{Body, Op, View};
use crate::tensor::DType::{self, Bool, F16, F32, F64, I32, I64, U8, U64};

/// The output's dims, the updates in a row, whether the rows have indices of their own, and the layout.
type Shape = (&'static [usize], usize, bool, Layout);

const SHAPES: [Shape; 7] = [
    (&[1], 1, true, Dense),
    (&[132, 300], 40, false, Transposed),
    (&[37, 11], 70, true, Transposed),
    (&[3, 7, 19], 5, true, Scattered),
    (&[5, 23], 1100, false, Offset),
    (&[MANY], 900, true, Dense),
    (&[1], MANY, true, Dense),
];

pub fn add(recipes: &mut Vec<Recipe>) {
    for (turn, shape) in SHAPES.into_iter().enumerate() {
        let other_op = in_turn(&[Op::Mul, Op::Max, Op::Min], turn);
        let kinds = [
            (None, F32),
            (None, in_turn(&[I64, U8, F16, Bool], turn)),
            (Some(Op::Add), F32),
            (Some(other_op), if other_op == Op::Mul { I64 } else { in_turn(&[F64, I32, F32, U64], turn) }),
        ];
        for (op, dtype) in kinds {
            recipes.push(Recipe::new(format!("scatter {op:?} {dtype} {} into {:?}", shape.1, shape.0), move |case| {
                scatter(case, op, dtype, in_turn(&[I64, I32], turn), shape);
            }));
        }
    }
    for (turn, index) in [300, -301, (1 << 32) + 1, i64::MIN].into_iter().enumerate() {
        recipes.push(Recipe::new(format!("scatter out of range {index}"), move |case| {
            scatter(case, None, F32, I64, SHAPES[3]);
            let indices = scatter(case, in_turn(&[None, Some(Op::Add)], turn), F32, I64, SHAPES[1 + turn / 2]);
            case.plant(&indices, indices.len() / 2, index);
        }));
    }
}

/// Gives the indices.
fn scatter(case: &mut Case, op: Option<Op>, dtype: DType, index_type: DType, shape: Shape) -> View {
    let ((dims, count, elementwise, layout), last) = (shape, shape.0.len() - 1);
    case.exact = op == Some(Op::Add);
    let (update_dims, len) = ([&dims[..last], &[count]].concat(), dims[last] as i64);
    let (data, updates) = (case.input(dtype, dims, layout), case.input(dtype, &update_dims, layout));
    let indices = case.broadcast(index_type, &update_dims, layout, |axis| elementwise || axis == last);
    case.fill(&indices, |rng, _| rng.i64(-len..len));
    if op == Some(Op::Mul) {
        // Even factors would soon wrap to zero.
        case.fill(&updates, |rng, _| rng.i64(..) | 1);
    }
    case.emit(Body::Scatter(Box::new(Scatter { op, data, indices: indices.clone(), updates })), Plain, dims, layout);
    indices
}
