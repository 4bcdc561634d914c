//! Kernels with a matrix that is stored in part. What they must not refer to is NaN.

use super::{C32, C64, F32, F64, Maker, Operand, in_turn, push};
use crate::diagnose::kernels::case::{Layout, Recipe};
use crate::kernel::linear::{Factor, Fill, LinearOp, Pattern, Shaped, Storage};

const STORAGES: [Storage; 3] = [Storage::Full, Storage::Band, Storage::Packed];

pub fn add(recipes: &mut Vec<Recipe>) {
    for (index, format) in [F32, C32, F64, C64].into_iter().enumerate() {
        let mut turn = index;
        let mut add = |title: &str, size: [usize; 3], make: fn(&mut Maker, usize) -> LinearOp<'static>| {
            turn += 1;
            push(recipes, title, format, size, turn, move |maker| make(maker, turn));
        };
        let vectors = [[2, 1], [1, 7], [3, 16], [1, 33], [2, 70], [1, 261]].map(|[batch, m]| [batch, m, 1]);
        for size @ [_, m, n] in vectors.into_iter().chain([[9, 5, 3], [2, 33, 17], [1, 131, 19]]) {
            add("apply", size, apply);
            add("triangular", size, |maker, turn| triangular(maker, turn, false));
            add("solve", size, |maker, turn| triangular(maker, turn, true));
            add("times", size, times);
            if m < 200 {
                add("rank", [size[0], m, m], if n == 1 { rank_one } else { rank });
            }
        }
        [[3, 5, 5], [1, 70, 70]].into_iter().for_each(|size| add("invert", size, invert));
    }
}

fn triangle(maker: &mut Maker, storage: Storage, fill: Fill) -> Pattern {
    let reach = if storage == Storage::Band { maker.case.rng.usize(..40) } else { maker.m };
    let (below, above) = if maker.case.rng.bool() { (reach, 0) } else { (0, reach) };
    Pattern { size: [maker.m; 2], below, above, storage, fill }
}

fn mirrored(maker: &mut Maker, storage: Storage) -> Pattern {
    let fill = if maker.format.complex && maker.case.rng.bool() { Fill::Hermitian } else { Fill::Symmetric };
    triangle(maker, storage, fill)
}

fn storage(maker: &Maker, turn: usize) -> Storage {
    if maker.n == 1 { in_turn(&STORAGES, turn / 2) } else { Storage::Full }
}

/// If it `is_inverted`, its diagonal outweighs the rest, and nothing is exact.
fn stored(maker: &mut Maker, pattern: Pattern, is_inverted: bool) -> (Operand, Shaped<'static>) {
    maker.layout = Some(maker.case.choose(&[Layout::Dense, Layout::Offset, Layout::Padded(1)]));
    maker.case.exact &= !is_inverted;
    let (size, parts, exact) = (pattern.stored_size(), maker.format.parts(), maker.case.exact);
    let (operand, placement) = (maker.blank(maker.format, size, None), pattern.placement(size[0] as isize));
    for (member, column) in (0..maker.batch).flat_map(|member| (0..pattern.size[1]).map(move |at| (member, at))) {
        for (row, part) in pattern.rows(column).flat_map(|row| (0..parts).map(move |part| (row, part))) {
            let drawn = if exact { maker.case.rng.i8(-3..=3).into() } else { 2.0 * maker.case.rng.f64() - 1.0 };
            let value = match (row == column, pattern.fill, part) {
                (true, Fill::UnitDiagonal, _) | (true, Fill::Hermitian, 1) => continue,
                (true, _, 0) if is_inverted => drawn + drawn.signum(),
                (false, ..) if is_inverted => drawn / maker.m as f64,
                _ => drawn,
            };
            let element = member * size[0] * size[1] + placement.of(row, column) as usize;
            maker.case.plant(&operand.reals, element * parts + part, value);
        }
    }
    let shaped = Shaped { array: operand.array, pattern, transposed: false };
    // The other matrices lie either way, and vectors any way.
    let layouts = [Layout::Dense, Layout::Transposed, Layout::Padded(8), Layout::Stepped(-2)];
    maker.layout = Some(maker.case.choose(&layouts[..if maker.n == 1 { 4 } else { 3 }]));
    (operand, shaped)
}

fn operated(maker: &mut Maker, pattern: Pattern, is_inverted: bool) -> Shaped<'static> {
    let shaped = stored(maker, pattern, is_inverted).1;
    Shaped { array: maker.perhaps_conjugate(shaped.array), transposed: maker.case.rng.bool(), ..shaped }
}

fn apply(maker: &mut Maker, turn: usize) -> LinearOp<'static> {
    let mut pattern = mirrored(maker, storage(maker, turn));
    if pattern.storage == Storage::Band && maker.case.rng.bool() {
        (pattern.below, pattern.fill) = (pattern.below + 3, Fill::Zeros);
    }
    let (a, size) = (operated(maker, pattern, false), [maker.m, maker.n]);
    let (alpha, b) = (maker.factor(), maker.source(size).array);
    let (beta, out) = match turn % 4 {
        0 => (maker.exactly([0.0; 2]), maker.target(maker.format, size)),
        _ => (maker.factor(), maker.updated(maker.format)),
    };
    LinearOp::Apply { alpha, a, b, beta, out }
}

fn triangular(maker: &mut Maker, turn: usize, solves: bool) -> LinearOp<'static> {
    let fill = maker.case.choose(&[Fill::Zeros, Fill::UnitDiagonal]);
    let pattern = triangle(maker, storage(maker, turn), fill);
    let (a, alpha, size) = (operated(maker, pattern, solves), maker.factor(), [maker.m, maker.n]);
    let in_place = solves || maker.case.rng.bool();
    let out = if in_place { maker.updated(maker.format) } else { maker.target(maker.format, size) };
    LinearOp::Triangular { solves, alpha, a, b: if in_place { out } else { maker.source(size).array }, out }
}

fn invert(maker: &mut Maker, turn: usize) -> LinearOp<'static> {
    let pattern = triangle(maker, Storage::Full, in_turn(&[Fill::Zeros, Fill::UnitDiagonal], turn));
    let a = stored(maker, pattern, true).1;
    maker.layout = Some(Layout::Padded(1));
    LinearOp::Invert { a, out: maker.target(maker.format, pattern.size) }
}

fn rank_one(maker: &mut Maker, turn: usize) -> LinearOp<'static> {
    let beta = maker.exactly([1.0, 0.0]);
    update(maker, in_turn(&[Storage::Full, Storage::Packed], turn / 2), 1, beta)
}

fn rank(maker: &mut Maker, turn: usize) -> LinearOp<'static> {
    let beta = maker.exactly([in_turn(&[0.0, 0.75, 1.0], turn), 0.0]);
    update(maker, Storage::Full, in_turn(&[3, 40], turn), beta)
}

fn update(maker: &mut Maker, storage: Storage, k: usize, beta: Factor) -> LinearOp<'static> {
    let (pattern, m) = (mirrored(maker, storage), maker.m);
    let (operand, out) = stored(maker, pattern, false);
    maker.written(operand);
    let (alpha, form) = (maker.factor(), maker.case.rng.usize(..3));
    let mut source = |size| {
        let array = maker.source(size).array;
        maker.perhaps_conjugate(array)
    };
    LinearOp::Rank { k, alpha, a: source([m, k]), b: (form > 0).then(|| source([k, m])), twice: form == 2, beta, out }
}

fn times(maker: &mut Maker, turn: usize) -> LinearOp<'static> {
    let size = [maker.m, maker.n];
    let b = maker.random(maker.format, size, Some(1 + turn % 2)).array;
    maker.layout = Some(Layout::Padded(1));
    LinearOp::Times { a: maker.source(size).array, b, out: maker.target(maker.format, size) }
}
