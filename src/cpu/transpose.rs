//! Copies a matrix with vectors, transposing square tiles in registers where the two sides run different ways.

use super::copy::copy_tiled;
use super::elementwise::lanes::copy_f32;
use super::grid::Strip;
use super::simd::{Isa, Pack, Vector};
use super::step::pieces;

/// Copies `rows` by `columns` elements of `bytes` each, with any strides.
///
/// # Safety
/// Both strips hold them.
#[inline(never)]
pub unsafe fn copy_matrix<S: Isa>(isa: S, to: Strip, from: Strip, [rows, columns]: [usize; 2], bytes: usize) {
    let adjacent = |stride: isize| stride == bytes as isize;
    let as_words = |strip: Strip| Strip { column_stride: 4, ..strip };
    let transposes = adjacent(to.column_stride) && adjacent(from.row_stride) && rows.min(columns) > 2;
    isa.enter(
        #[inline(always)]
        // SAFETY: passed on.
        || unsafe {
            match bytes {
                4 | 8 | 16 if adjacent(to.column_stride) && adjacent(from.column_stride) => {
                    copy_f32(isa, as_words(to), as_words(from), [rows, columns * bytes / 4]);
                }
                4 if transposes => transpose::<S, 1>(isa, to, from, [rows, columns]),
                8 if transposes => transpose::<S, 2>(isa, to, from, [rows, columns]),
                _ => copy_tiled(to, from, [rows, columns], bytes),
            }
        },
    );
}

/// Elements are `WORDS` lanes. The source's rows are adjacent, and the target's columns.
#[inline(always)]
unsafe fn transpose<S: Isa, const WORDS: usize>(isa: S, to: Strip, from: Strip, [rows, columns]: [usize; 2]) {
    let side = Vector::<S>::LANES / WORDS;
    // A few source lines are read to their ends, which the prefetcher follows.
    for columns in pieces(0..columns, side) {
        for rows in pieces(0..rows, side) {
            let (to, from) = (to.from(rows.start, columns.start), from.from(rows.start, columns.start));
            // SAFETY: the tile lies inside the strips.
            unsafe {
                match [rows.len(), columns.len()] {
                    size if size == [side; 2] => transpose_tile::<S, WORDS>(isa, to, from, [side; 2]),
                    size => transpose_tile::<S, WORDS>(isa, to, from, size),
                }
            }
        }
    }
}

#[inline(always)]
unsafe fn transpose_tile<S: Isa, const WORDS: usize>(isa: S, to: Strip, from: Strip, [rows, columns]: [usize; 2]) {
    let side = Vector::<S>::LANES / WORDS;
    let mut lines = [Vector::splat(isa, 0.0); 16];
    for (column, line) in lines.iter_mut().enumerate().take(side) {
        // SAFETY: columns past the last repeat it, and are not stored.
        *line = unsafe { Vector::load_first(isa, from.at(0, column.min(columns - 1)), rows * WORDS) };
    }
    for _ in 0..side.ilog2() {
        let before = lines;
        for index in 0..side / 2 {
            [lines[2 * index], lines[2 * index + 1]] = before[index].zip::<WORDS>(before[index + side / 2]);
        }
    }
    for (row, line) in lines.iter().enumerate().take(side) {
        if row < rows {
            // SAFETY: the row belongs to the tile.
            unsafe { line.store_first(to.at(row, 0), columns * WORDS) };
        }
    }
}
