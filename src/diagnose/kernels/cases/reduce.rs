//! Reductions over every arrangement of axes.

use super::epilogue::Epilogue;
use super::{MANY, in_turn};
use crate::diagnose::kernels::case::Layout::{self, Dense, Offset, Padded, Reversed, Scattered};
use crate::diagnose::kernels::case::{Case, Recipe, random_element};
use crate::kernel::ReduceOp::{self, ArgMax, ArgMin, Max, Mean, Min, Product, Sum};
use crate::kernel::{Body, View};
use crate::tensor::{DType, Number};

const OPS: [ReduceOp; 9] = [
    Sum,
    Mean,
    Product,
    Max,
    Min,
    ArgMax { last: false },
    ArgMin { last: true },
    ArgMax { last: true },
    ArgMin { last: false },
];

/// A name, the stored dims, the axes to reduce and the layout.
type Shape = (&'static str, &'static [usize], &'static [usize], Layout);

const INNER: Shape = ("inner", &[13, 131], &[1], Offset);
const OUTER: Shape = ("outer", &[67, 72], &[0], Dense);
const SHAPES: [Shape; 5] = [
    INNER,
    OUTER,
    ("several axes", &[4, 5, 3, 7, 6], &[0, 2, 4], Scattered),
    ("long", &[300_000], &[0], Dense),
    ("empty", &[3, 0, 2], &[1], Dense),
];
const RARER_SHAPES: [Shape; 9] = [
    ("aligned inner", &[9, 1024], &[1], Padded(4)),
    ("middle", &[3, 49, 37], &[1], Padded(3)),
    ("image", &[2, 7, 7, 80], &[1, 2], Dense),
    ("many rows", &[MANY, 3], &[1], Dense),
    ("long outer", &[MANY, 3], &[0], Dense),
    ("long backwards", &[2, MANY + 1], &[1], Reversed),
    ("everything", &[5, 17, 33], &[0, 1, 2], Scattered),
    ("no axes", &[5, 9], &[], Padded(1)),
    ("rank 8", &[2, 3, 2, 2, 3, 2, 2, 3], &[1, 3, 4, 7], Scattered),
];

pub fn add(recipes: &mut Vec<Recipe>) {
    let mut add = |op: ReduceOp, dtype: DType, shape: Shape, epilogue: Epilogue| {
        let turn = recipes.len();
        let name = format!("reduce {} {dtype} {} {epilogue:?}", name(op), shape.0);
        recipes.push(Recipe::new(name, move |case| {
            let (x, kept) = input(case, op, dtype, shape);
            let dims = x.dims[..kept].to_vec();
            case.emit(Body::Reduce { op, x }, epilogue, &dims, in_turn(&[Dense, Scattered, Dense, Offset], turn));
        }));
    };
    for (turn, op) in OPS.into_iter().enumerate() {
        // No element has an index in an empty tensor.
        let shapes = if matches!(op, ArgMax { .. } | ArgMin { .. }) { &SHAPES[..4] } else { &SHAPES };
        shapes.iter().for_each(|&shape| add(op, DType::F32, shape, Epilogue::Plain));
        add(Sum, DType::F32, RARER_SHAPES[turn], Epilogue::Plain);
        add(in_turn(&OPS[1..], turn + 1), DType::F32, RARER_SHAPES[turn], Epilogue::Plain);
        add(op, DType::I64, in_turn(&[INNER, OUTER], turn), Epilogue::Plain);
        add(op, in_turn(&[DType::F64, DType::I32, DType::F16, DType::U8], turn), INNER, Epilogue::Plain);
    }
    for (op, dtype) in [(Max, DType::Bool), (Min, DType::Bool), (Max, DType::I8), (Min, DType::U32)] {
        add(op, dtype, ("short", &[40, 3], &[1], Dense), Epilogue::Plain);
        add(op, dtype, SHAPES[4], Epilogue::Plain);
    }
    add(Sum, DType::F16, ("long", &[2, 5000], &[1], Dense), Epilogue::Plain);
    add(Sum, DType::I32, SHAPES[3], Epilogue::Plain);
    add(Sum, DType::F32, SHAPES[3], Epilogue::Blend);
    add(Mean, DType::F32, RARER_SHAPES[2], Epilogue::BiasRelu);
    add(Max, DType::F32, INNER, Epilogue::Random);
    add(OPS[5], DType::F32, OUTER, Epilogue::Cast(DType::I32));
}

fn name(op: ReduceOp) -> String {
    format!("{op:?}").replace(" { last: false }", "").replace(" { last: true }", "Last")
}

/// The input with its reduced axes last, and the number of the others.
fn input(case: &mut Case, op: ReduceOp, dtype: DType, (_, dims, axes, layout): Shape) -> (View, usize) {
    let order: Vec<usize> = (0..dims.len()).filter(|axis| !axes.contains(axis)).chain(axes.iter().copied()).collect();
    let x = case.input(dtype, dims, layout).permute(&order);
    let len: usize = axes.iter().map(|&axis| dims[axis]).product();
    if op == Product && dtype.is_float() {
        // Close enough to 1 that no partial product overflows.
        let spread = 2.0 / (len as f64).sqrt();
        case.fill(&x, |rng, _| (random_element(rng, dtype).to_f64() * spread).exp2().copysign(rng.f64() - 0.5));
    } else if op == Product {
        // Even factors would soon wrap to zero.
        case.fill(&x, |rng, _| rng.i64(..) | 1);
    }
    for row in 0..x.len().checked_div(len).unwrap_or(0) {
        let extreme = if matches!(op, Min | ArgMin { .. }) { f64::NEG_INFINITY } else { f64::INFINITY };
        let places = [case.rng.usize(..len), case.rng.usize(..len), len - 1, 0];
        let (places, value) = match (row % 8, op) {
            (0, ArgMax { .. } | ArgMin { .. }) if !dtype.is_float() => {
                let (lowest, highest) = Number::limits(dtype);
                (&places[..2], if extreme < 0.0 { lowest } else { highest })
            }
            _ if !dtype.is_float() => continue,
            // Ties, in a long row far apart.
            (0, ArgMax { .. } | ArgMin { .. }) => (&places[..2], extreme.signum().into()),
            (2, _) => (&places[..2], f64::NAN.into()),
            (3, _) => (&places[2..3], extreme.into()),
            (4, _) => (&places[2..], f64::NAN.into()),
            (5, Max | Min | ArgMax { .. } | ArgMin { .. }) => {
                // A row of nothing but the value that a search starts from.
                (0..len).for_each(|place| case.plant(&x, row * len + place, -extreme));
                continue;
            }
            _ => continue,
        };
        places.iter().for_each(|place| case.plant(&x, row * len + place, value));
    }
    (x, dims.len() - axes.len())
}
