//! Products and convolutions of bytes, and those of floats with narrow weights.

use super::epilogue::Epilogue;
use super::{MANY, in_turn};
use crate::diagnose::kernels::case::Layout::{self, Dense, Offset, Padded, Planar, ScatteredRows, Transposed};
use crate::diagnose::kernels::case::{Case, Recipe};
use crate::kernel::quantized::{Blocks, Coding, Form, Quantized, WORD};
use crate::kernel::{Body, Expr, Geometry, Kernel, Matrix, Op, PANEL, Slide, View};
use crate::tensor::DType::{self, BF16, F16, F32, I8, I32, U8, U32};

#[derive(Clone, Copy, Debug)]
enum Shape {
    /// A batch, whose matrices have their own weights if that is possible, then m, n, and k in floats or words.
    Gemm([usize; 4]),
    /// The input's side, the taps, the stride, the groups, and each group's outputs and input floats or words.
    Conv([usize; 6]),
    /// The first three as above, then the channels.
    Depthwise([usize; 4]),
}

const SHAPES: [Shape; 22] = {
    use Shape::*;
    [
        Gemm([1, 1, 1, 1]),
        Gemm([1, 1, 131, 67]),
        Gemm([1, 1, 300, 1030]),
        Gemm([1, 2, 64, 16]),
        Gemm([1, 5, 15, 7]),
        Gemm([1, 13, 35, 1400]),
        Gemm([1, 33, 65, 15]),
        Gemm([1, 49, 290, 24]),
        Gemm([3, 20, 48, 8]),
        Gemm([1, 250, 128, 9]),
        Gemm([1, 7, 19, 0]),
        Conv([9, 3, 1, 1, 64, 8]),
        Conv([13, 7, 2, 1, 33, 1]),
        Conv([8, 1, 2, 1, 70, 12]),
        Conv([7, 3, 2, 3, 17, 2]),
        Conv([3, 3, 1, 1, 20, 150]),
        Conv([6, 5, 1, 2, 4, 3]),
        Depthwise([9, 3, 1, 32]),
        Depthwise([11, 3, 2, 19]),
        Depthwise([6, 5, 1, 300]),
        Depthwise([4, 7, 1, 3]),
        Gemm([1, MANY, 2, 1]),
    ]
};

/// What follows a sum of bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Finish {
    Sums,
    /// A factor for each row and a bias for each column.
    Floats,
    Gelu,
    Bytes,
    /// Bytes, which are added to other bytes and quantised again.
    Residual,
}

#[derive(Clone, Copy, Debug)]
enum Weights {
    /// The types of `x` and of the weights, and whether the weights have zero points.
    Bytes([DType; 2], bool),
    /// The bits, the words in a block, and the zero points' type, unless they are all one.
    Fields(usize, usize, Option<DType>),
    Half(DType),
}

pub fn add(recipes: &mut Vec<Recipe>) {
    use Weights::*;
    let types = [[U8, I8], [I8, I8], [U8, U8], [I8, U8]];
    let narrow = [
        Fields(4, 4, None),
        Half(F16),
        Fields(8, 1000, Some(I8)),
        Fields(4, 2, Some(U8)),
        Half(BF16),
        Fields(2, 1, Some(F32)),
        Fields(8, 8, Some(U8)),
    ];
    for (turn, shape) in SHAPES.into_iter().enumerate() {
        let finishes = [Finish::Bytes, Finish::Sums, Finish::Residual, Finish::Floats, Finish::Gelu];
        for turn in [turn, turn + 7] {
            let (weights, finish) = (Bytes(in_turn(&types, turn), turn % 3 == 0), in_turn(&finishes, turn));
            let layouts = in_turn(
                &[
                    [Dense, Dense],
                    [Padded(4), Padded(3)],
                    [Dense, Dense],
                    [ScatteredRows, Planar],
                    [Dense, Dense],
                    [Offset, Offset],
                ],
                turn,
            );
            recipes.push(Recipe::new(format!("quantized integer {shape:?} {weights:?} {finish:?}"), move |case| {
                let (body, dims) = build(case, shape, weights, layouts[0]);
                requantize(case, body, &dims, finish, layouts[1]);
            }));
        }
        let count = match shape {
            Shape::Gemm([1, 1, _, k]) if k > 1 => narrow.len(),
            Shape::Depthwise(_) => 0,
            _ => 2,
        };
        for turn in turn..turn + count {
            let (weights, epilogue) = (in_turn(&narrow, turn), in_turn(&Epilogue::ALL, turn));
            let layout =
                in_turn(&[Dense, Offset, if let Shape::Gemm(_) = shape { Transposed } else { Padded(3) }], turn);
            recipes.push(Recipe::new(format!("quantized widening {shape:?} {weights:?} {epilogue:?}"), move |case| {
                let (body, dims) = build(case, shape, weights, layout);
                case.emit(body, epilogue, &dims, Dense);
            }));
        }
    }
    for (dtype, len) in [(U8, 7), (I8, 100), (U8, MANY)] {
        recipes.push(Recipe::new(format!("quantized casts {dtype} {len}"), move |case| convert(case, dtype, len)));
    }
    // Pairs of these products pass 16 bits, and whole sums pass the 24 that f32 holds.
    for (types, extremes) in types.into_iter().zip([[0xff, 0x80], [0x80, 0x80], [0xff, 0xff], [0x7f, 0xff]]) {
        recipes.push(Recipe::new(format!("quantized integer extremes {types:?}"), move |case| {
            let (body, dims) = build(case, Shape::Gemm([1, 9, 20, 700]), Bytes(types, false), Dense);
            for (view, byte) in body.views().into_iter().zip(extremes) {
                case.fill(view, |_, index| byte * 0x0101_0101_i64 - i64::from(index % 5 == 0));
            }
            requantize(case, body, &dims, Finish::Sums, Dense);
        }));
    }
}

/// The body and the dims of its output.
fn build(case: &mut Case, shape: Shape, weights: Weights, layout: Layout) -> (Body, Vec<usize>) {
    let window = |side: usize, taps: usize, stride: usize, inputs: usize, outputs: usize| {
        let (slide, size) =
            (Slide { taps, stride, dilation: 1, pad_begin: taps / 2, pad_end: taps / 2 }, (side - 1) / stride + 1);
        (Geometry([Slide::POINTWISE, slide, slide]), vec![2, 1, side, side, inputs], vec![2, 1, size, size, outputs])
    };
    let (form, x_dims, dims, [matrices, k, n]) = match shape {
        Shape::Gemm([batch, m, n, k]) => (
            Form::Gemm,
            vec![batch, m, k],
            vec![batch, m, n],
            [if let Weights::Bytes(..) = weights { batch } else { 1 }, k, n],
        ),
        Shape::Conv([side, taps, stride, groups, n, inputs]) => {
            let (geometry, x_dims, dims) = window(side, taps, stride, groups * inputs, groups * n);
            (Form::Conv(geometry), x_dims, dims, [groups, taps * taps * inputs, n])
        }
        Shape::Depthwise([side, taps, stride, n]) => {
            let (geometry, x_dims, dims) = window(side, taps, stride, n.div_ceil(WORD), n);
            (Form::Depthwise(geometry), x_dims, dims, [1, (taps * taps).div_ceil(WORD), n])
        }
    };
    let word = |dtype: DType| if dtype == I8 { I32 } else { U32 };
    let (x, weights, coding) = match weights {
        Weights::Half(dtype) => {
            let (x, weights) = (case.input(F32, &x_dims, layout), case.packed(dtype, matrices, k, n));
            return match form {
                Form::Conv(geometry) => (Body::Conv { x, weights, geometry }, dims),
                _ => (Body::Gemm { a: x, b: Matrix::Packed(weights.select(0, 0)) }, dims),
            };
        }
        Weights::Bytes([left, right], has_zeros) => {
            let (x_zero, columns) = (case.input(left, &[], Offset), dims[dims.len() - 1]);
            let zeros = case.broadcast(right, &[columns], Offset, |_| has_zeros);
            if !has_zeros {
                case.plant(&zeros, 0, if right == U8 { 128 } else { 0 });
            }
            (
                case.input(word(left), &x_dims, layout),
                case.packed(word(right), matrices, k, n),
                Coding::Integer { x_zero, zeros },
            )
        }
        Weights::Fields(bits, words, zero_type) => {
            let rows = k.div_ceil(32 / bits);
            let (words, scales) = (words.min(rows).max(1), case.packed(F32, matrices, rows.div_ceil(words), n));
            let zeros = match zero_type {
                Some(dtype) => case.packed(dtype, matrices, scales.dims[2], n),
                None => case.input(U8, &[PANEL], Dense).broadcast_to(&scales.dims).expect("a row repeats"),
            };
            let packed = case.packed(word(zeros.dtype), matrices, rows, n);
            let packed = if let Form::Gemm = form { repeated(&packed, dims[0]) } else { packed };
            (case.input(F32, &x_dims, layout), packed, Coding::Blocks(Blocks { bits, words, scales, zeros }))
        }
    };
    (Body::Quantized(Quantized { form, x, weights, coding }.into()), dims)
}

/// To bytes with a stored scale and zero point, and back with known ones.
fn convert(case: &mut Case, dtype: DType, len: usize) {
    let (x, scale, mut e) =
        (case.input(F32, &[len], Offset), case.broadcast(F32, &[len], Dense, |_| false), Expr::default());
    case.fill(&scale, |_, _| 1.0 / 200.0);
    case.plant(&x, 3, f64::NAN);
    let [x, scale, zero] = [x, scale, case.broadcast(dtype, &[len], Offset, |_| false)].map(|view| e.load(view));
    let quotient = e.apply(Op::Div, [x, scale]);
    e.apply(Op::Quantize, [quotient, zero]);
    case.emit_map(e, &[len], Offset);

    let mut e = Expr::default();
    let arguments = [e.load(case.input(dtype, &[len], Offset)), e.constant(dtype, 77), e.constant(F32, 0.3)];
    e.apply(Op::Dequantize, arguments);
    case.emit_map(e, &[len], Dense);
}

fn repeated(matrix: &View, batch: usize) -> View {
    matrix.select(0, 0).insert_axis(0, batch)
}

fn requantize(case: &mut Case, body: Body, dims: &[usize], finish: Finish, layout: Layout) {
    let (mut e, last, dtype) = (Expr::identity(I32), dims.len() - 1, case.choose(&[U8, I8]));
    let mut value = e.result();
    if finish != Finish::Sums {
        let factors = case.broadcast(F32, dims, Dense, |axis| (axis == last) != (finish == Finish::Floats));
        let biases = case.broadcast(F32, dims, Dense, |axis| axis == last);
        // Most results then lie within a byte's range, and some beyond it.
        let depth = Kernel::plain(body.clone(), factors.clone()).depth();
        case.fill(&factors, |rng, _| (0.5 + rng.f64()) * 0.01 / (1.0 + depth as f64).powf(0.75));
        let (sum, factor, bias) = (e.cast(value, F32), e.load(factors), e.load(biases));
        value = e.apply(Op::Mul, [sum, factor]);
        value = e.apply(Op::Add, [value, bias]);
    }
    if finish == Finish::Gelu {
        value = e.apply(Op::Gelu, [value]);
    }
    let zero = e.constant(dtype, 77);
    if finish == Finish::Residual {
        let (own, other) = (e.apply(Op::Quantize, [value, zero]), e.load(case.input(dtype, dims, Padded(1))));
        let terms = [(own, 0.3), (other, 0.7)].map(|(bytes, scale)| {
            let scale = e.constant(F32, scale);
            e.apply(Op::Dequantize, [bytes, zero, scale])
        });
        value = e.apply(Op::Add, terms);
        value = e.apply_constant(Op::Max, value, -20.0);
        value = e.apply_constant(Op::Div, value, 0.9);
    }
    if !matches!(finish, Finish::Sums | Finish::Floats) {
        value = e.apply(Op::Quantize, [value, zero]);
    }
    let out = case.tensor(e.dtype(value), dims, layout);
    case.kernels.push(Kernel { body, expr: e.finish(value), out });
}
