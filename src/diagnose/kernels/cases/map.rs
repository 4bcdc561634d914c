//! Every operation and cast, copies, and fused expressions.

use super::{MANY, in_turn};
use crate::diagnose::kernels::case::Layout::{self, Dense, Offset, Padded, Planar, Reversed, Scattered, Transposed};
use crate::diagnose::kernels::case::{Case, Recipe, random_element};
use crate::kernel::{Expr, Op, Reg};
use crate::tensor::{DType, MAX_RANK, Number};

/// Each pair of these is tried. They hold ties for `Round`, and arguments that overflow a careless tanh or GELU.
const FLOATS: [f64; 21] = {
    const INF: f64 = f64::INFINITY;
    [
        0.,
        -0.,
        1.,
        -1.,
        0.5,
        -0.5,
        1.5,
        2.5,
        -2.5,
        2.,
        -2.,
        3.,
        -3.,
        1e-3,
        100.,
        -100.,
        -13.24,
        20.625,
        INF,
        -INF,
        f64::NAN,
    ]
};

pub fn add(recipes: &mut Vec<Recipe>) {
    for dtype in DType::ALL {
        let ops: Vec<Op> = Op::ALL.iter().copied().filter(|&op| takes(op, dtype)).collect();
        // A back end may treat a lone f32 operation specially. The other types share kernels.
        for group in ops.chunks(if dtype == DType::F32 { 1 } else { 7 }).map(<[Op]>::to_vec) {
            let names: Vec<_> = group.iter().map(|op| format!("{op:?}")).collect();
            let name = format!("map op {dtype} {}", names.join(","));
            recipes.push(Recipe::new(name, move |case| operations(case, dtype, &group)));
        }
        for to in DType::ALL.into_iter().filter(|&to| to != dtype) {
            recipes.push(Recipe::new(format!("map cast {dtype} to {to}"), move |case| cast(case, dtype, to)));
        }
    }
    for dtype in [DType::U8, DType::I8, DType::U16, DType::I16, DType::U32, DType::I32] {
        recipes.push(Recipe::new(format!("map quantize {dtype}"), move |case| quantize(case, dtype)));
    }
    add_copies(recipes);
    add_fused(recipes);
}

/// Whether `op` computes on `dtype`. Conversions have their own cases.
fn takes(op: Op, dtype: DType) -> bool {
    match op {
        Op::Body | Op::Load | Op::Const | Op::Entropy | Op::Cast | Op::Quantize | Op::Dequantize => false,
        Op::Equal | Op::Select => true,
        Op::Not => dtype == DType::Bool,
        Op::And | Op::Or | Op::Xor => !dtype.is_float(),
        Op::ShiftLeft | Op::ShiftRight => !dtype.is_float() && dtype != DType::Bool,
        Op::LogAddExp => dtype.is_float(),
        _ if (Op::Sqrt as u8..=Op::Round as u8).contains(&(op as u8)) => dtype.is_float(),
        _ => dtype != DType::Bool,
    }
}

/// Row `i` of the output holds `ops[i]` of every pair of special values, and of random ones.
fn operations(case: &mut Case, dtype: DType, ops: &[Op]) {
    let (lowest, highest) = Number::limits(dtype);
    let integers = [0, 1, -1, 2, -2, 3, 7, -7, 31, 32, 63, 64, 100, 1 << 32, (1 << 53) + 1].map(Number::from);
    let special =
        if dtype.is_float() { FLOATS.map(Number::from).to_vec() } else { [&integers[..], &[lowest, highest]].concat() };
    let pairs = special.len().pow(2);
    let dims = [ops.len(), pairs + 602];
    let mut expr = Expr::default();
    let [a, b] = [special.len(), 1].map(|period| {
        let row = case.tensor(dtype, &dims[1..], Dense);
        case.fill(&row, |rng, index| match random_element(rng, dtype) {
            _ if index < pairs => in_turn(&special, index / period),
            Number::Float(value) => (value * (rng.f64() * 6.0 - 3.0).exp2()).into(),
            Number::Int(value) if dtype != DType::Bool => Number::Int(value >> rng.u32(..64)),
            value => value,
        });
        expr.load(row.insert_axis(0, ops.len()))
    });
    let mut result = |op: Op| {
        let value = match op.arity() {
            1 => expr.apply(op, [a]),
            2 => expr.apply(op, [a, b]),
            _ => {
                let condition = expr.load(case.input(DType::Bool, &dims, Dense));
                expr.apply(op, [condition, a, b])
            }
        };
        if ops.len() > 1 { expr.cast(value, dtype) } else { value }
    };
    let mut results: Vec<Reg> = ops.iter().map(|&op| result(op)).collect();
    // A tree of selections, on the bits of the row's number.
    for bit in 0..ops.len().next_power_of_two().ilog2() {
        let column = case.tensor(DType::Bool, &dims[..1], Dense);
        case.fill(&column, |_, row| (row >> bit & 1) as i64);
        let odd = expr.load(column.insert_axis(1, dims[1]));
        let select =
            |pair: &[Reg]| pair.get(1).map_or(pair[0], |&second| expr.apply(Op::Select, [odd, second, pair[0]]));
        results = results.chunks(2).map(select).collect();
    }
    case.emit_map(expr.finish(results[0]), &dims, Dense);
}

fn cast(case: &mut Case, from: DType, to: DType) {
    // Ties and overflows of f16 and bf16, an f16 subnormal, and values for the unsigned types' upper halves.
    let roundings =
        [1.0 + 3.0 / 4096.0, 1.0 + 1.0 / 2048.0, 1.0 + 3.0 / 256.0, 65519.0, 70000.0, 3e-7, 3e9, 1e19, 1e30];
    // The last rounds wrongly to f32 by way of f64.
    let integers = [255, 256, -129, 2049, (1 << 24) + 3, 1 << 32, (1 << 53) + 1, (1 << 60) + (1 << 36) + 1];
    let mut values: Vec<Number> = FLOATS.into_iter().chain(roundings).map(Number::from).collect();
    values.extend(integers.map(Number::from));
    values.extend(<[Number; 2]>::from(Number::limits(from)));
    for shift in 0..128 {
        let value = case.rng.i64(..) >> (shift / 2);
        values.push(if from.is_float() { (value as f64 * case.rng.f64()).into() } else { value.into() });
    }
    if from.is_float() && !to.is_float() && to != DType::Bool {
        let (lowest, highest) = Number::limits(to);
        values.retain(|value| (lowest.to_f64()..highest.to_f64() + 1.0).contains(&value.cast(from).to_f64()));
    }
    let x = case.tensor(from, &[values.len()], Dense);
    case.fill(&x, |_, index| values[index]);
    let mut expr = Expr::copy_of(x);
    expr.cast(0, to);
    case.emit_map(expr, &[values.len()], Dense);
}

/// There and back, in two steps.
fn quantize(case: &mut Case, dtype: DType) {
    let (dims, range) = ([5, 203], f64::from(8 * dtype.size() as u8).exp2());
    let x = case.tensor(DType::F32, &dims, Dense);
    case.fill(&x, |rng, index| {
        FLOATS.get(index).copied().unwrap_or_else(|| (rng.f64() * 4.0 * range).round() / 2.0 - range)
    });
    let mut expr = Expr::copy_of(x);
    let zero = expr.load(case.broadcast(dtype, &dims, Dense, |axis| axis == 0));
    expr.apply(Op::Quantize, [0, zero]);
    case.emit_map(expr, &dims, Dense);

    let mut expr = Expr::copy_of(case.kernels[0].out.clone());
    let [zero, scale] =
        [dtype, DType::F32].map(|dtype| expr.load(case.broadcast(dtype, &dims, Dense, |axis| axis == 1)));
    expr.apply(Op::Dequantize, [0, zero, scale]);
    case.emit_map(expr, &dims, Dense);
}

fn add_copies(recipes: &mut Vec<Recipe>) {
    let copies: [(&[usize], Layout, Layout); 7] = [
        (&[5003], Offset, Dense),
        (&[37, 13], Dense, Padded(3)),
        (&[2, 65, 131], Transposed, Dense),
        (&[64, 96], Dense, Transposed),
        (&[2, 19, 23, 3], Planar, Offset),
        (&[3, 50], Reversed, Padded(4)),
        (&[3, 2, 5, 4, 7], Scattered, Scattered),
    ];
    for dtype in [DType::U8, DType::U16, DType::F32, DType::I64] {
        for (dims, from, to) in copies {
            recipes.push(Recipe::new(format!("map copy {dtype} {from:?} to {to:?}"), move |case| {
                let x = case.input(dtype, dims, from);
                case.emit_map(Expr::copy_of(x), dims, to);
            }));
        }
        recipes.push(Recipe::new(format!("map fill {dtype}"), move |case| {
            let mut expr = Expr::default();
            expr.constant(dtype, random_element(&mut case.rng, dtype));
            case.emit_map(expr, &[9, 21], Padded(1));
        }));
    }
    let large: [(&str, &[usize], Layout); 3] = [
        ("65,537 workgroups of 256", &[65_536 * 256 + 1], Dense),
        ("many rows", &[MANY, 3], Padded(1)),
        ("many transposes", &[MANY, 2, 3], Transposed),
    ];
    for (name, dims, layout) in large {
        recipes.push(Recipe::new(format!("map copy {name}"), move |case| {
            let x = case.broadcast(DType::F32, dims, layout, |_| dims.len() > 1);
            case.emit_map(Expr::copy_of(x), dims, Dense);
        }));
    }
}

fn add_fused(recipes: &mut Vec<Recipe>) {
    for turn in 0..3 * (MAX_RANK + 1) {
        let rank = turn % (MAX_RANK + 1);
        let dtype =
            in_turn(&[DType::F32, DType::F32, DType::F32, DType::F32, DType::F16, DType::F32, DType::F64], turn);
        recipes.push(Recipe::new(format!("map fused {turn} {dtype} rank={rank}"), move |case| {
            let longest = [1, 3000, 90, 20, 9, 6, 4, 3, 3][rank];
            let dims: Vec<usize> = (0..rank).map(|_| case.rng.usize(1 + turn % 2..=longest)).collect();
            let x = case.input(dtype, &dims, in_turn(&[Dense, Scattered], turn));
            let expr = case.grow(Expr::copy_of(x), &dims);
            case.emit_map(expr, &dims, in_turn(&[Dense, Scattered, Offset, Dense, Padded(4)], turn));
        }));
    }
    // What models do most: one operation on whole vectors, with the second operand broadcast.
    for (name, varying) in [("tensor", 0b111), ("columns", 0b100), ("rows", 0b010), ("channels", 0b101), ("scalar", 0)]
    {
        recipes.push(Recipe::new(format!("map subtract {name}"), move |case| {
            let dims = [3, 130, 96];
            let mut expr = Expr::copy_of(case.input(DType::F32, &dims, Dense));
            let b = expr.load(case.broadcast(DType::F32, &dims, Dense, |axis| varying >> axis & 1 == 1));
            expr.apply(Op::Sub, [0, b]);
            case.emit_map(expr, &dims, Dense);
        }));
    }
    recipes.push(Recipe::new("map mixed types".into(), |case| {
        let dims = [7, 45];
        let mut expr = Expr::copy_of(case.input(DType::I64, &dims, Transposed));
        let limit = expr.constant(DType::I64, (1i64 << 61) + 1);
        let below = expr.apply(Op::Less, [0, limit]);
        let [byte, half] = [(DType::U8, Offset), (DType::F16, Reversed)].map(|(dtype, layout)| {
            let value = expr.load(case.input(dtype, &dims, layout));
            expr.cast(value, DType::F32)
        });
        let scaled = expr.apply_constant(Op::Div, byte, 255.0);
        expr.apply(Op::Select, [below, scaled, half]);
        case.emit_map(expr, &dims, Padded(2));
    }));
}
