//! Kernels that depend on each other through reused ranges of one buffer, as those of a plan do.
//!
//! All values are small whole numbers until the last step, so no rounding error passes from one kernel to the next.

use super::epilogue::Epilogue;
use crate::diagnose::kernels::case::Layout::Dense;
use crate::diagnose::kernels::case::{Case, Recipe};
use crate::kernel::{Body, Expr, Geometry, Kernel, Matrix, NormalizeOp, Op, ReduceOp, Slide, View, WindowOp};
use crate::tensor::DType::{F32, I64};

pub fn add(recipes: &mut Vec<Recipe>) {
    recipes.push(Recipe::new("chain scores".into(), attention));
    recipes.push(Recipe::new("chain image block".into(), image_block));
    recipes.push(Recipe::new("chain shared scratch".into(), shared_scratch));
    for turn in 0..3 {
        recipes.push(Recipe::new(format!("chain random ranges {turn}"), random_ranges));
    }
}

/// One buffer, in the device's memory, of `slots` ranges with `len` elements each.
fn arena(case: &mut Case, slots: usize, len: usize) -> View {
    case.exact = true;
    let arena = case.tensor(F32, &[slots, len], Dense);
    case.buffers[arena.buffer].on_host = false;
    arena
}

fn slot(arena: &View, index: usize, dims: &[usize]) -> View {
    arena.select(0, index).narrow(0, 0, dims.iter().product()).reshape(dims).expect("it is dense")
}

fn step(case: &mut Case, body: Body, out: View) -> View {
    case.kernels.push(Kernel::plain(body, out.clone()));
    out
}

fn subtract(case: &mut Case, a: View, b: View, out: View) -> View {
    let mut expr = Expr::default();
    let terms = [a, b].map(|view| expr.load(view));
    expr.apply(Op::Sub, terms);
    case.kernels.push(Kernel::map(expr, out.clone()));
    out
}

fn attention(case: &mut Case) {
    let (tokens, heads, width) = (40, 2, 32);
    let arena = arena(case, 3, heads * tokens * tokens);
    let data = case.input(F32, &[7, width], Dense).move_axis(0, 1).insert_axis(0, tokens);
    let indices = case.input(I64, &[tokens], Dense).insert_axis(1, width);
    let x = step(case, Body::Gather { data, indices }, slot(&arena, 0, &[tokens, width]));
    let [queries, keys] = [1, 2].map(|index| {
        let b = Matrix::Packed(case.packed(F32, 1, width, width).select(0, 0));
        let projected = step(case, Body::Gemm { a: x.clone(), b }, slot(&arena, index, &x.dims));
        projected.reshape(&[tokens, heads, width / heads]).expect("it is dense").move_axis(1, 0)
    });
    let b = Matrix::Strided(keys.move_axis(1, 2));
    let scores = step(case, Body::Gemm { a: queries, b }, slot(&arena, 0, &[heads, tokens, tokens]));
    let largest = step(case, Body::Reduce { op: ReduceOp::Max, x: scores.clone() }, slot(&arena, 2, &[heads, tokens]));
    let out = slot(&arena, 1, &scores.dims);
    let x = subtract(case, scores, largest.insert_axis(2, tokens), out);
    let out = slot(&arena, 0, &x.dims);
    step(case, Body::Normalize { op: NormalizeOp::Layer { epsilon: 1e-5 }, x }, out);
}

/// Two kernels write interleaved channels of one tensor, as they do for a Concat.
fn image_block(case: &mut Case) {
    let dims = [1, 1, 12, 12, 24];
    let arena = arena(case, 2, dims.iter().product());
    let slide = Slide { taps: 3, pad_begin: 1, pad_end: 1, ..Slide::POINTWISE };
    let geometry = Geometry([Slide::POINTWISE, slide, slide]);
    let (joined, other) = (slot(&arena, 0, &dims), slot(&arena, 1, &dims));
    let x = case.input(F32, &[1, 1, 12, 12, 5], Dense);
    let weights = case.packed(F32, 1, 9 * 5, 19);
    step(case, Body::Conv { x: x.clone(), weights, geometry }, joined.narrow(4, 0, 19));
    step(case, Body::Window { op: WindowOp::Max, x, geometry }, joined.narrow(4, 19, 5));
    let op = WindowOp::Depthwise(case.packed(F32, 1, 9, 24).select(0, 0));
    let x = step(case, Body::Window { op, x: joined.clone(), geometry }, other);
    let x = step(case, Body::Window { op: WindowOp::Max, x, geometry }, joined);
    case.emit(Body::Reduce { op: ReduceOp::Sum, x: x.move_axis(4, 0) }, Epilogue::Scale, &[24], Dense);
}

/// Long sums that share no tensor, but may be split through the same scratch memory.
fn shared_scratch(case: &mut Case) {
    let arena = arena(case, 4, 4);
    for index in [0, 2] {
        let x = case.input(F32, &[50_000], Dense);
        step(case, Body::Reduce { op: ReduceOp::Sum, x: x.clone() }, slot(&arena, index, &[]));
        let a = x.reshape(&[2, 25_000]).expect("it is dense");
        step(case, Body::Gemm { b: Matrix::Strided(a.move_axis(0, 1)), a }, slot(&arena, index + 1, &[2, 2]));
    }
}

/// Every order of reads and writes, on ranges that overlap in part.
fn random_ranges(case: &mut Case) {
    const LEN: usize = 4096;
    let arena = arena(case, 4, 2 * LEN);
    case.randomize(&arena);
    for _ in 0..20 {
        let mut slots = [0, 1, 2, 3];
        case.rng.shuffle(&mut slots);
        let [a, b, out, _] = slots.map(|index| arena.select(0, index).narrow(0, case.rng.usize(..=4) * LEN / 4, LEN));
        subtract(case, a.slice(0, LEN - 1, LEN, -1), b, out);
    }
}
