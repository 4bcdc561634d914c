//! The kernels that work element by element.

use super::{FORMATS, Maker, in_turn, push, vector_sizes};
use crate::diagnose::kernels::case::{Layout, Recipe};
use crate::kernel::linear::{Array, Format, LinearOp};
use crate::tensor::DType;

type Make = fn(&mut Maker) -> LinearOp<'static>;

pub fn add(recipes: &mut Vec<Recipe>) {
    let kernels: [(&str, Make); 6] = [
        ("copy", copy),
        ("swap", swap),
        ("scale", |maker| LinearOp::Scale { alpha: maker.factor(), x: maker.updated(maker.format) }),
        ("combine onto", |maker| combine(maker, Form::OntoB)),
        ("rotate", rotate),
        ("transform", transform),
    ];
    for (index, format) in FORMATS.into_iter().enumerate() {
        for (offset, (name, make)) in kernels.into_iter().enumerate() {
            let sizes = vector_sizes(index + offset).into_iter().filter(|_| !format.complex || name != "transform");
            for (turn, [batch, m]) in sizes.enumerate() {
                push(recipes, name, format, [batch, m, 1], turn + offset, make);
            }
        }
        let shapes =
            [[1, 1, 1], [2, 1, 67], [1, 33, 31], [3, 5, 4], [1, 64, 65], [2, 2, 1100], [1, 1100, 3], [1, 9, 1]];
        let large = in_turn(&[[1, 301, 299], [10_000, 2, 3], [1, 1, super::super::MANY]], index);
        for (at, form) in FORMS.into_iter().enumerate() {
            for (turn, shape) in shapes.into_iter().chain((at % 4 == index % 4).then_some(large)).enumerate() {
                push(recipes, &format!("combine {form:?}"), format, shape, turn + at, move |maker| {
                    combine(maker, form)
                });
            }
        }
        for (turn, alpha) in [0.0, 0.0, 2.0, 2.0, -1.0].into_iter().enumerate() {
            push(recipes, "scale special values", format, [2, 37, 1], turn, move |maker| scale_special(maker, alpha));
        }
    }
}

/// A vector of any bits, NaNs with payloads among them, in a buffer of integers so that it is compared bit for bit.
fn bits(maker: &mut Maker, random: bool, written: bool) -> Array<'static> {
    let dtype = [DType::U16, DType::U32, DType::U64][maker.format.dtype.size() / 4];
    let repeated = (!written && maker.layout.is_none()).then(|| maker.case.rng.usize(..12));
    let operand = maker.blank(Format { dtype, ..maker.format }, [maker.m, 1], repeated);
    if random {
        maker.case.fill(&operand.reals, |rng, _| rng.i64(..));
    }
    Array { format: maker.format, ..if written { maker.written(operand) } else { operand.array } }
}

fn copy(maker: &mut Maker) -> LinearOp<'static> {
    LinearOp::Copy { x: bits(maker, true, false), out: bits(maker, false, true) }
}

fn swap(maker: &mut Maker) -> LinearOp<'static> {
    LinearOp::Swap { x: bits(maker, true, true), y: bits(maker, true, true) }
}

/// Zero does not clear a NaN, and a real factor does not spread an infinity to an element's other part.
fn scale_special(maker: &mut Maker, alpha: f64) -> LinearOp<'static> {
    let x = maker.blank(maker.format, [maker.m, 1], None);
    maker.case.fill(&x.reals, |_, at| in_turn(&[f64::NAN, f64::INFINITY, 1.0, -3.0, f64::NEG_INFINITY], at));
    LinearOp::Scale { alpha: maker.exactly([alpha, 0.0]), x: maker.written(x) }
}

#[derive(Clone, Copy, Debug)]
enum Form {
    Apart,
    OntoA,
    OntoB,
    ZeroAlpha { null: bool },
    ZeroBeta { null: bool },
    Clear,
}

const FORMS: [Form; 8] = [
    Form::Apart,
    Form::OntoA,
    Form::OntoB,
    Form::ZeroAlpha { null: false },
    Form::ZeroAlpha { null: true },
    Form::ZeroBeta { null: false },
    Form::ZeroBeta { null: true },
    Form::Clear,
];

fn combine(maker: &mut Maker, form: Form) -> LinearOp<'static> {
    let (format, size) = (maker.format, [maker.m, maker.n]);
    let out =
        if matches!(form, Form::OntoA | Form::OntoB) { maker.updated(format) } else { maker.target(format, size) };
    let [(alpha, a), (beta, b)] = [true, false].map(|first| match (form, first) {
        (Form::OntoA, true) | (Form::OntoB, false) => (maker.factor(), out),
        (Form::Clear, _) => (maker.exactly([0.0; 2]), out),
        (Form::ZeroAlpha { null }, true) | (Form::ZeroBeta { null }, false) => {
            (maker.exactly([0.0; 2]), maker.unread(format, size, null))
        }
        _ => {
            let array = maker.source(size).array;
            (maker.factor(), maker.perhaps_conjugate(array))
        }
    });
    LinearOp::Combine { alpha, a, beta, b, out }
}

fn rotate(maker: &mut Maker) -> LinearOp<'static> {
    let (x, y) = (maker.updated(maker.format), maker.updated(maker.format));
    LinearOp::Rotate { x, y, c: maker.exactly([0.75, 0.0]), s: maker.factor() }
}

/// Members have different flags, and NaN where their flag supplies the value.
fn transform(maker: &mut Maker) -> LinearOp<'static> {
    let (x, y) = (maker.updated(maker.format), maker.updated(maker.format));
    let shared = (maker.layout == Some(Layout::Offset)).then_some(0);
    let (h, first, nan) = (maker.blank(maker.format, [5, 1], shared), maker.case.rng.usize(..4), f64::NAN);
    let forms = [
        [-1.0, 0.75, -0.5, 1.25, 2.0],
        [0.0, nan, 0.5, -1.5, nan],
        [1.0, -0.25, nan, nan, 1.5],
        [-2.0, nan, nan, nan, nan],
    ];
    maker.case.fill(&h.reals, |_, at| in_turn(&forms, first + at / 5)[at % 5]);
    LinearOp::Transform { x, y, h: h.array }
}
