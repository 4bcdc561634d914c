//! Matrix products.

use super::{BF16, F16, F32, FORMATS, Maker, in_turn, push};
use crate::diagnose::kernels::case::{Layout, Recipe};
use crate::diagnose::kernels::cases::MANY;
use crate::kernel::linear::{Factor, Format, LinearOp};
use crate::tensor::DType;

const I8: Format = Format::real(DType::I8);
const I32: Format = Format::real(DType::I32);

const EDGES: [usize; 23] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 13, 15, 16, 17, 31, 32, 33, 47, 63, 64, 65, 127, 128, 129];

/// `[batch, m, n, k]`.
const SHAPES: [[usize; 4]; 14] = [
    [1, 301, 299, 19],
    [1, 35, 29, 1100],
    [2, 191, 190, 17],
    [1, 1030, 3, 37],
    [1, 2, 1030, 37],
    [1, 299, 301, 1],
    [3, 5, 70, 1],
    [2, 1, 1, 4097],
    [1, 3, 2, 9000],
    [10_000, 2, 3, 4],
    [10_000, 1, 1, 1],
    [500, 8, 8, 8],
    [40, 16, 17, 16],
    [700, 5, 1, 6],
];

/// Matrices times vectors, which are tried with the matrix stored both ways.
const VECTOR_SHAPES: [[usize; 4]; 6] =
    [[1, 1100, 1, 300], [1, 1, 700, 257], [3, 67, 1, 1100], [2, 1, 33, 70], [1, 5, 1, 20_001], [1, MANY, 1, 3]];

/// Batches in which a vector holds several rows or columns. They too are tried both ways.
const TINY_SHAPES: [[usize; 4]; 7] =
    [[9, 2, 2, 2], [5, 3, 3, 3], [6, 4, 4, 4], [4, 5, 5, 3], [7, 6, 7, 5], [11, 8, 8, 8], [5, 2, 13, 7]];

#[derive(Clone, Copy, Debug)]
enum Form {
    InPlace,
    Apart,
    /// `c` is the output, full of NaN, or null.
    ZeroBeta {
        null: bool,
    },
    ZeroAlpha {
        null: bool,
    },
    Clear,
}

const COMPUTING: [Form; 4] =
    [Form::InPlace, Form::ZeroBeta { null: false }, Form::Apart, Form::ZeroBeta { null: true }];
const IDLE: [Form; 3] = [Form::ZeroAlpha { null: false }, Form::ZeroAlpha { null: true }, Form::Clear];

pub fn add(recipes: &mut Vec<Recipe>) {
    let types = FORMATS.map(|format| (format, format)).into_iter().chain([(F16, F32), (BF16, F32), (I8, I32)]);
    for (index, (format, out)) in types.enumerate() {
        let mut turn = index;
        let mut add = |[batch, m, n, k]: [usize; 4], form: Option<Form>, layout: Option<Layout>| {
            let form = form.unwrap_or(in_turn(&COMPUTING, turn / 2));
            turn += 1;
            push(recipes, &format!("product k={k} {form:?} to {out} of"), format, [batch, m, n], turn, move |maker| {
                maker.layout = layout.or(maker.layout);
                product(maker, k, out, form)
            });
        };
        for (at, m) in EDGES.into_iter().chain(EDGES).enumerate() {
            let n = in_turn(&EDGES, at * 7 + at / EDGES.len() * 11 + index * 3);
            add([in_turn(&[1, 1, 3], at), m, n, in_turn(&EDGES[..17], at * 5 + index)], None, None);
        }
        SHAPES.into_iter().for_each(|shape| add(shape, None, None));
        for shape in VECTOR_SHAPES.into_iter().chain(TINY_SHAPES) {
            [Layout::Dense, Layout::Transposed].into_iter().for_each(|layout| add(shape, None, Some(layout)));
        }
        for [batch, m, n, k] in [[1, 65, 33, 40], [2, 300, 1, 70], [90, 3, 2, 2], [1, 2, 1, 20_001]] {
            IDLE.into_iter().for_each(|form| add([batch, m, n, k], Some(form), None));
            add([batch, m, n, 0], None, None);
        }
        // Equal terms round the same way at every step; those of integers pass 2³¹.
        let (k, terms) = if format == I8 { (2 * MANY, [-128.0; 2]) } else { (MANY, [0.3, 0.7]) };
        for [m, n] in [[2, 1], [3, 2]].into_iter().chain((format == F32).then_some([17, 9])) {
            push(recipes, &format!("product of equal terms to {out} of"), format, [1, m, n], 0, move |maker| {
                let [a, b] = [([m, k], terms[0]), ([k, n], terms[1])].map(|(size, value)| {
                    let operand = maker.blank(format, size, None);
                    maker.case.fill(&operand.reals, |_, _| value);
                    operand.array
                });
                let out = maker.target(out, [m, n]);
                LinearOp::Product { k, alpha: Factor::ONE, a, b, beta: Factor::ZERO, c: out, out }
            });
        }
    }
}

fn product(maker: &mut Maker, k: usize, out_format: Format, form: Form) -> LinearOp<'static> {
    let (format, m, n) = (maker.format, maker.m, maker.n);
    let mut factor = |zero: bool| match zero {
        true => maker.exactly([0.0; 2]),
        false if format == I8 => {
            let value = maker.case.choose(&[1.0, -3.0, 1_000_003.0, f64::from(i32::MIN + 1)]);
            maker.exactly([value, 0.0])
        }
        false => maker.factor(),
    };
    let alpha = factor(matches!(form, Form::ZeroAlpha { .. } | Form::Clear));
    let beta = factor(matches!(form, Form::ZeroBeta { .. } | Form::Clear));
    let [a, b] = [[m, k], [k, n]].map(|size| match form {
        Form::ZeroAlpha { null } => maker.unread(format, size, null),
        Form::Clear => maker.unread(format, size, true),
        _ if k == 0 => maker.unread(format, size, true),
        _ => {
            let array = maker.source(size).array;
            maker.perhaps_conjugate(array)
        }
    });
    let in_place = matches!(form, Form::InPlace | Form::ZeroAlpha { null: false });
    let out = if in_place { maker.updated(out_format) } else { maker.target(out_format, [m, n]) };
    let c = match form {
        Form::ZeroBeta { null: true } => maker.unread(out_format, [m, n], true),
        Form::Apart | Form::ZeroAlpha { null: true } => maker.random(out_format, [m, n], None).array,
        _ => out,
    };
    LinearOp::Product { k, alpha, a, b, beta, c, out }
}
