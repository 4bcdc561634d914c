//! The large shapes that decide the speed of real models.

use crate::kernel::attention::{Attention, Blank};
use crate::kernel::quantized::{Coding, Form, Quantized, WORD};
use crate::kernel::winograd::{POINTS, Source, Winograd};
use crate::kernel::{Body, Expr, Geometry, Kernel, Matrix, NormalizeOp, Op, PANEL, ReduceOp, Slide, View, WindowOp};
use crate::tensor::DType;

type Shape = (String, Kernel);

/// Elements that no cache holds.
const LONG: usize = 1 << 26;

/// Each family starts with a small one.
pub fn shapes() -> Vec<Shape> {
    vec![
        gemm(256, 256, 256, 1, "packed"),
        gemm(128, 1536, 384, 1, "packed"),
        gemm(197, 768, 768, 1, "packed"),
        gemm(197, 3072, 768, 1, "packed"),
        gemm(197, 768, 3072, 1, "packed"),
        gemm(1, 4096, 4096, 1, "packed"),
        gemm(4096, 1, 4096, 1, "strided"),
        gemm(197, 197, 64, 12, "transposed"),
        gemm(197, 64, 197, 12, "strided"),
        gemm(1024, 1024, 1024, 1, "packed"),
        gemm(1024, 1024, 1024, 1, "strided"),
        gemm(4096, 4096, 4096, 1, "packed"),
        gemm(4096, 4096, 4096, 1, "strided"),
        halved(gemm(197, 3072, 768, 1, "packed")),
        halved(gemm(4096, 4096, 4096, 1, "strided")),
        halved(gemm(4096, 4096, 4096, 1, "transposed")),
        bytes(256),
        bytes(4096),
        window("conv", [1, 56, 64, 64], 3, 1),
        window("conv", [1, 14, 256, 256], 3, 1),
        window("conv", [1, 7, 512, 512], 3, 1),
        window("conv", [1, 224, 3, 64], 7, 2),
        window("conv", [32, 28, 128, 128], 3, 1),
        halved(window("conv", [1, 14, 256, 256], 3, 1)),
        halved(window("conv", [32, 28, 128, 128], 3, 1)),
        winograd([32, 28, 128, 128]),
        attention(12, 197, 64),
        attention(16, 2048, 128),
        halved(attention(12, 197, 64)),
        halved(attention(16, 2048, 128)),
        window("depthwise", [1, 56, 144, 144], 3, 1),
        window("depthwise", [16, 112, 96, 96], 3, 2),
        window("max_pool", [1, 112, 64, 64], 3, 2),
        window("max_pool", [16, 112, 64, 64], 3, 2),
        normalize("softmax", NormalizeOp::Softmax, 12 * 197, 197),
        normalize("softmax", NormalizeOp::Softmax, 4096, 4096),
        normalize("layer_norm", NormalizeOp::Layer { epsilon: 1e-5 }, 197, 768),
        normalize("layer_norm", NormalizeOp::Layer { epsilon: 1e-5 }, 16384, 1024),
        map("copy", &[]),
        map("add", &[Op::Add]),
        map("gated", &[Op::Add, Op::Gelu, Op::Mul]),
        sum(LONG),
    ]
}

/// Whoever runs a shape gives each view its own buffer.
fn tensor(dims: &[usize]) -> View {
    View::dense(0, DType::F32, dims)
}

fn gemm(m: usize, n: usize, k: usize, batch: usize, layout: &str) -> Shape {
    let b = match layout {
        "packed" => Matrix::Packed(tensor(&[n / PANEL, k, PANEL])),
        "transposed" => Matrix::Strided(tensor(&[batch, n, k]).move_axis(1, 2)),
        _ => Matrix::Strided(tensor(&[batch, k, n])),
    };
    let kernel = Kernel::plain(Body::Gemm { a: tensor(&[batch, m, k]), b }, tensor(&[batch, m, n]));
    (format!("gemm m={m} n={n} k={k} batch={batch} b={layout}"), kernel)
}

fn window(name: &str, [batch, size, inputs, outputs]: [usize; 4], taps: usize, stride: usize) -> Shape {
    let pad = taps / 2;
    let slide = Slide { taps, stride, dilation: 1, pad_begin: pad, pad_end: pad };
    let (x, geometry) = (tensor(&[batch, 1, size, size, inputs]), Geometry([Slide::POINTWISE, slide, slide]));
    let (panels, taps_in_all) = (outputs / PANEL, geometry.taps());
    let body = match name {
        "conv" => Body::Conv { x, weights: tensor(&[1, panels, taps_in_all * inputs, PANEL]), geometry },
        "depthwise" => Body::Window { op: WindowOp::Depthwise(tensor(&[panels, taps_in_all, PANEL])), x, geometry },
        _ => Body::Window { op: WindowOp::Max, x, geometry },
    };
    let kernel = Kernel::plain(body, tensor(&[batch, 1, size / stride, size / stride, outputs]));
    (
        format!("{name} batch={batch} size={size} in={inputs} out={outputs} kernel={taps} stride={stride} pad={pad}"),
        kernel,
    )
}

fn normalize(name: &str, op: NormalizeOp, rows: usize, len: usize) -> Shape {
    let x = tensor(&[rows, len]);
    (format!("{name} rows={rows} len={len}"), Kernel::plain(Body::Normalize { op, x: x.clone() }, x))
}

/// The same with its operands and its result in f16.
fn halved((name, mut kernel): Shape) -> Shape {
    kernel.views_mut().for_each(|view| view.dtype = DType::F16);
    kernel.expr.cast(0, DType::F16);
    (format!("{name} type=f16"), kernel)
}

fn bytes(side: usize) -> Shape {
    let typed = |dtype, dims: &[usize]| View::dense(0, dtype, dims);
    let (x, weights) =
        (typed(DType::I32, &[1, side, side / WORD]), typed(DType::I32, &[1, side / PANEL, side / WORD, PANEL]));
    let coding = Coding::Integer { x_zero: typed(DType::I8, &[]), zeros: typed(DType::I8, &[side]) };
    let body = Body::Quantized(Quantized { form: Form::Gemm, x, weights, coding }.into());
    (
        format!("gemm m={side} n={side} k={side} batch=1 b=packed type=i8"),
        Kernel::plain(body, typed(DType::I32, &[1, side, side])),
    )
}

fn winograd(sizes @ [.., inputs, outputs]: [usize; 4]) -> Shape {
    let (name, Kernel { body: Body::Conv { x, weights, .. }, out, .. }) = window("conv", sizes, 3, 1) else {
        unreachable!("it is a convolution")
    };
    let (sources, transformed) = (
        [Source { x, is_doubled: false }].into_iter().collect(),
        Some(tensor(&[outputs / PANEL, POINTS * POINTS, inputs, PANEL])),
    );
    let body = Body::Winograd(Winograd { sources, weights, transformed, pads: [1, 1], pools: false }.into());
    (name.replace("conv", "winograd"), Kernel::plain(body, out))
}

fn attention(heads: usize, len: usize, head: usize) -> Shape {
    let [q, k, v, out] = [(); 4].map(|()| tensor(&[heads, len, head]));
    let body =
        Attention { q, k, v, scale: (head as f32).powf(-0.5), stages: Vec::new(), spans: None, blank: Blank::Nan };
    (format!("attention heads={heads} len={len} head={head}"), Kernel::plain(Body::Attention(body.into()), out))
}

/// The operations in turn, on one tensor. The second argument of any that has two is another.
fn map(name: &str, ops: &[Op]) -> Shape {
    let mut expr = Expr::copy_of(tensor(&[LONG]));
    ops.iter().fold(0, |value, &op| match op.arity() {
        1 => expr.apply(op, [value]),
        _ => {
            let other = expr.load(View { buffer: 1, ..tensor(&[LONG]) });
            expr.apply(op, [value, other])
        }
    });
    (format!("{name} len={LONG}"), Kernel::map(expr, tensor(&[LONG])))
}

fn sum(len: usize) -> Shape {
    (format!("sum len={len}"), Kernel::plain(Body::Reduce { op: ReduceOp::Sum, x: tensor(&[len]) }, tensor(&[])))
}
