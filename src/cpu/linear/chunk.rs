//! One part of one member of any kernel but a product, in f32 or f64.

use std::mem::MaybeUninit;

use super::fold::Products;
use super::line::{Adjacent, Line, Walk};
use super::update::{Coefficient, Rotation, Term, combine, combine_any, copy, exchange, sweep};
use super::{fold, strip};
use crate::cpu::grid::{Block, Strip};
use crate::cpu::simd::{Isa, Pack, Real};
use crate::cpu::step::pieces;
use crate::cpu::transpose::copy_matrix;
use crate::kernel::linear::{Array, Factor, Fold, Linear, LinearOp};
use crate::kernel::reference::linear::transform_matrix;
use crate::tensor::DType;

/// What a fold has found in part of a vector: a sum, or the best score and its index.
pub type Partial = [f64; 2];

/// # Safety
/// As for `Backend::enqueue`, with the block inside the kernel and not empty.
#[inline(always)]
pub unsafe fn run<S: Isa, T: Real>(isa: S, linear: &Linear, member: usize, block: &Block) -> Partial {
    let (first, len, parts) = (block.rows.start, block.rows.end - block.rows.start, linear.format().parts());
    // Not a closure, which might stay a call and keep the kernel's description in memory.
    macro_rules! line {
        ($array:ident) => {
            Line::<T>::down(&$array, member, first, 0)
        };
    }
    // SAFETY: each line holds the block's rows.
    unsafe {
        match linear.op {
            LinearOp::Copy { x, out } => copy(isa, len, parts, line!(x), line!(out)),
            LinearOp::Swap { x, y } => exchange(isa, len, parts, [line!(x), line!(y)], None),
            LinearOp::Scale { alpha, x } => {
                combine(isa, len, parts, (Coefficient::of(alpha, false), line!(x)), None, line!(x))
            }
            LinearOp::Combine { alpha, a, beta, b, out } if linear.n == 1 && alpha != Factor::ZERO => {
                let second = (beta != Factor::ZERO).then_some((Coefficient::of(beta, b.conjugate), line!(b)));
                combine(isa, len, parts, (Coefficient::of(alpha, a.conjugate), line!(a)), second, line!(out));
            }
            LinearOp::Combine { alpha, a, beta, b, out } => {
                combine_matrices::<S, T>(isa, [(alpha, a), (beta, b)], &{ out }, member, &block.clone());
            }
            LinearOp::Rotate { x, y, c, s } => {
                let (c, Coefficient { re, im, .. }) =
                    (Coefficient::<T>::of(c, false).re, Coefficient::<T>::of(s, false));
                let h = Rotation([c, re, -re, c], im);
                exchange(isa, len, parts, [line!(x), line!(y)], Some(h));
            }
            LinearOp::Transform { x, y, h } => {
                if let Some(h) = read_transform(h, member) {
                    exchange(isa, len, 1, [line!(x), line!(y)], Some(h));
                }
            }
            LinearOp::Fold { fold: kind @ (Fold::Sum | Fold::Norm), x, .. } => {
                return [fold::sum(isa, len, parts, line!(x), kind == Fold::Norm).into(), 0.0];
            }
            LinearOp::Fold { fold: kind, x, .. } => {
                let (score, index) = fold::search(isa, len, parts, line!(x), kind == Fold::Smallest);
                return [score.into(), (first + index) as i64 as f64];
            }
            LinearOp::Dot { x, y, out } if size_of::<T>() == 4 && out.format.dtype == DType::F64 => {
                return [fold::dot_in_f64(isa, len, [line!(x), line!(y)]), 0.0];
            }
            LinearOp::Dot { x, y, .. } => {
                let [re, im] = fold::dot(isa, len, parts, [line!(x), line!(y)], x.conjugate);
                return [re.into(), im.into()];
            }
            LinearOp::Times { a, b, out } => times::<S, T>(isa, [a, b, out], member, &block.clone()),
            _ => unreachable!("products have their own blocking"),
        }
    }
    [0.0; 2]
}

/// One copy of `run`, for callers in which nothing of it would fold away.
///
/// # Safety
/// As for `run`.
#[inline(never)]
pub unsafe fn run_any<S: Isa, T: Real>(isa: S, linear: &Linear, member: usize, block: &Block) -> Partial {
    // SAFETY: passed on.
    unsafe { run::<S, T>(isa, linear, member, block) }
}

/// `b` repeats along its rows or its columns.
#[inline(never)]
unsafe fn times<S: Isa, T: Real>(isa: S, arrays: [Array; 3], member: usize, block: &Block) {
    let (parts, walk) = (arrays[0].format.parts(), Adjacent(isa));
    let mut tile = MaybeUninit::<[u8; TILE_BYTES * TILE_COLUMNS]>::uninit();
    let factors = Line::<T>::adjacent(tile.as_mut_ptr().cast(), parts);
    for rows in pieces(block.rows.clone(), TILE_BYTES * TILE_COLUMNS / arrays[0].format.size()) {
        for column in block.columns.clone() {
            let [a, b, out] = arrays.each_ref().map(|array| Line::<T>::down(array, member, rows.start, column));
            // SAFETY: each line holds these rows, and so does the tile.
            unsafe {
                if b.step == 0 {
                    let im = if parts == 2 { b.start.add(1).read_unaligned() } else { T::zeroed() };
                    let factor = Coefficient { re: b.start.read_unaligned(), im, conjugates: false };
                    combine_any(isa, rows.len(), parts, (factor, a), None, out);
                    continue;
                }
                if column == block.columns.start || arrays[1].strides[1] != 0 {
                    copy(isa, rows.len(), parts, b, factors);
                }
                isa.enter(
                    #[inline(always)]
                    || {
                        sweep(
                            walk,
                            out,
                            rows.len() * parts,
                            #[inline(always)]
                            |at, count| {
                                let (a, b) = (walk.load(a, at, count), walk.load(factors, at, count));
                                let product = if parts == 1 {
                                    a * b
                                } else {
                                    Products(a * b, a * b.swap_pairs()).terms::<true>(isa, [false; 2])
                                };
                                walk.store(product, out, at, count);
                            },
                        )
                    },
                );
            }
        }
    }
}

unsafe fn read_transform<T: Real>(h: Array, member: usize) -> Option<Rotation<T>> {
    // SAFETY: promised by the caller.
    let entries = std::array::from_fn(|row| unsafe { h.format.read(h.address(member, row, 0)) }.re);
    transform_matrix(entries).map(|matrix| Rotation(matrix.map(T::from_f64), T::zeroed()))
}

/// Bytes in a column of a tile that is transposed on the stack, and its columns.
const TILE_BYTES: usize = 512;
const TILE_COLUMNS: usize = 32;

#[repr(align(64))]
struct Tiles([MaybeUninit<[[u8; TILE_BYTES]; TILE_COLUMNS]>; 2]);

/// Terms with a factor of zero are left out.
#[inline(never)]
pub unsafe fn combine_matrices<S: Isa, T: Real>(
    isa: S,
    terms: [(Factor, Array); 2],
    out: &Array,
    member: usize,
    block: &Block,
) {
    let (parts, size) = (out.format.parts(), out.format.size());
    let used = terms.map(|(factor, array)| (factor != Factor::ZERO).then_some((factor, array)));
    let is_transposed = |array: &Array| array.strides[0] != 1 && array.strides[1] == 1 && block.columns.len() > 2;
    let tiled = used.iter().flatten().any(|(_, array)| is_transposed(array));
    let (height, width) =
        if tiled { (TILE_BYTES / size, TILE_COLUMNS) } else { (block.rows.len(), block.columns.len()) };
    let (mut tiles, zero) = (Tiles([MaybeUninit::uninit(); 2]), [T::zeroed(); 2]);
    for columns in pieces(block.columns.clone(), width) {
        for rows in pieces(block.rows.clone(), height) {
            // In these strips a row is a column of the matrix.
            let place = |array: &Array| strip(&array.transposed(), member, columns.start, rows.start);
            let mut sources = [None; 2];
            for ((source, term), tile) in sources.iter_mut().zip(used).zip(&mut tiles.0) {
                let Some((factor, array)) = term else { continue };
                let mut from = place(&array);
                if is_transposed(&array) {
                    let copy = Strip::dense(tile.as_mut_ptr(), size, height);
                    // SAFETY: the tile has room for this piece.
                    unsafe { copy_matrix(isa, copy, from, [columns.len(), rows.len()], size) };
                    from = copy;
                }
                *source = Some((Coefficient::<T>::of(factor, array.conjugate), from));
            }
            let zeros = Strip { start: zero.as_ptr().cast_mut().cast(), row_stride: 0, column_stride: 0 };
            let first = sources[0].or(sources[1]).unwrap_or((Coefficient::of(Factor::ONE, false), zeros));
            let (second, target) = (sources[0].and(sources[1]), place(out));
            for column in 0..columns.len() {
                let line = |strip: Strip| Line {
                    start: strip.at(column, 0),
                    step: strip.column_stride / size_of::<T>() as isize,
                };
                let term = |(coefficient, strip): (Coefficient<T>, Strip)| -> Term<T> { (coefficient, line(strip)) };
                // SAFETY: each line holds this piece's rows.
                unsafe { combine_any(isa, rows.len(), parts, term(first), second.map(term), line(target)) };
            }
        }
    }
}
