//! Copies a matrix with vectors, transposing square tiles in registers where the two sides run different ways.

use super::copy::copy_tiled;
use super::elementwise::lanes::copy_f32;
use super::grid::Strip;
use super::simd::{Isa, Pack, Vector, WidePack, prefetch};
use super::step::pieces;

/// How many pixels ahead a picture is asked for, since prefetchers ignore masked loads and stores.
const AHEAD: usize = 256;

/// Copies `rows` by `columns` elements of `bytes` each, with any strides.
///
/// # Safety
/// Both strips hold them.
#[inline(never)]
pub unsafe fn copy_matrix<S: Isa>(isa: S, to: Strip, from: Strip, [rows, columns]: [usize; 2], bytes: usize) {
    let adjacent = |stride: isize| stride == bytes as isize;
    let as_words = |strip: Strip| Strip { column_stride: 4, ..strip };
    let transposes = adjacent(to.column_stride) && adjacent(from.row_stride);
    // A picture's few channels are joined into pixels, or parted into planes.
    let is_dense = |count: usize, pitch: isize| {
        transposes && pitch == 4 * count as isize && matches!(count, 2 | 4) | (count == 3 && S::HAS_PERMUTE)
    };
    let (joins, parts) = (is_dense(columns, to.row_stride), is_dense(rows, from.column_stride));
    let transposes = transposes && rows.min(columns) > 2;
    isa.enter(
        #[inline(always)]
        // SAFETY: passed on.
        || unsafe {
            match bytes {
                4 | 8 | 16 if adjacent(to.column_stride) && adjacent(from.column_stride) => {
                    copy_f32(isa, as_words(to), as_words(from), [rows, columns * bytes / 4]);
                }
                4 if joins || parts => match (joins, if joins { columns } else { rows }) {
                    (true, 2) => join::<S, 2, 2>(isa, to, from, rows),
                    (true, 3) => join::<S, 3, 4>(isa, to, from, rows),
                    (true, _) => join::<S, 4, 4>(isa, to, from, rows),
                    (false, 2) => part::<S, 2, 2>(isa, to, from, columns),
                    (false, 3) => part::<S, 3, 4>(isa, to, from, columns),
                    (false, _) => part::<S, 4, 4>(isa, to, from, columns),
                },
                4 if transposes => transpose::<S, 1>(isa, to, from, [rows, columns]),
                8 if transposes => transpose::<S, 2>(isa, to, from, [rows, columns]),
                _ => copy_tiled(to, from, [rows, columns], bytes),
            }
        },
    );
}

/// Elements are `WORDS` lanes. The source's rows are adjacent, and the target's columns.
///
/// # Safety
/// As for `copy_matrix`. So it is for `transpose_tile`, `join` and `part`.
#[inline(always)]
unsafe fn transpose<S: Isa, const WORDS: usize>(isa: S, to: Strip, from: Strip, [rows, columns]: [usize; 2]) {
    let side = Vector::<S>::LANES / WORDS;
    // On the side whose lines lie further apart, a few are taken to their ends, which the prefetcher follows.
    let follows_source = from.column_stride.abs() >= to.row_stride.abs();
    let [outer, inner] = if follows_source { [columns, rows] } else { [rows, columns] };
    for outer in pieces(0..outer, side) {
        for inner in pieces(0..inner, side) {
            let [columns, rows] = if follows_source { [&outer, &inner] } else { [&inner, &outer] };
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
    shuffle::<S, WORDS, 16>(&mut lines, side, side.ilog2());
    for (row, line) in lines.iter().enumerate().take(side) {
        if row < rows {
            // SAFETY: the row belongs to the tile.
            unsafe { line.store_first(to.at(row, 0), columns * WORDS) };
        }
    }
}

/// Each round riffles the first `count` lines as one sequence, which turns the bits of every element's index by one.
#[inline(always)]
fn shuffle<S: Isa, const WORDS: usize, const N: usize>(lines: &mut [Vector<S>; N], count: usize, rounds: u32) {
    for _ in 0..rounds {
        let before = *lines;
        for index in 0..count / 2 {
            [lines[2 * index], lines[2 * index + 1]] = before[index].zip::<WORDS>(before[index + count / 2]);
        }
    }
}

/// The lanes that take pixels of `from` channels to pixels of `to`.
#[inline(always)]
fn repacking<S: Isa>(from: usize, to: usize) -> S::u32s {
    let lanes: [u32; 16] = std::array::from_fn(|lane| (lane / to * from + lane % to) as u32);
    bytemuck::pod_read_unaligned(bytemuck::cast_slice(&lanes[..S::F32_LANES]))
}

/// The source's `CHANNELS` columns become dense pixels. They are shuffled as if there were `N`, a power of two.
#[inline(always)]
unsafe fn join<S: Isa, const CHANNELS: usize, const N: usize>(isa: S, to: Strip, from: Strip, pixels: usize) {
    let (each, closing) = (S::F32_LANES / N, repacking::<S>(N, CHANNELS));
    for run in pieces(0..pixels, S::F32_LANES) {
        let mut lines = [Vector::splat(isa, 0.0); N];
        // SAFETY: only the run's pixels are touched.
        unsafe {
            for (channel, line) in lines.iter_mut().enumerate().take(CHANNELS) {
                *line = Vector::load_first(isa, from.at(run.start, channel), run.len());
            }
            shuffle::<S, 1, N>(&mut lines, N, N.ilog2());
            for (index, line) in lines.into_iter().enumerate() {
                let count = run.len().saturating_sub(index * each).min(each);
                let line = if CHANNELS == N { line } else { line.permute(closing) };
                prefetch(to.at(run.start + index * each + AHEAD, 0));
                line.store_first(to.at(run.start + index * each, 0), count * CHANNELS);
            }
        }
    }
}

/// The reverse of `join`: dense pixels become the target's rows.
#[inline(always)]
unsafe fn part<S: Isa, const CHANNELS: usize, const N: usize>(isa: S, to: Strip, from: Strip, pixels: usize) {
    let (each, opening) = (S::F32_LANES / N, repacking::<S>(CHANNELS, N));
    for run in pieces(0..pixels, S::F32_LANES) {
        let mut lines = [Vector::splat(isa, 0.0); N];
        // SAFETY: only the run's pixels are touched.
        unsafe {
            for (index, line) in lines.iter_mut().enumerate() {
                let count = run.len().saturating_sub(index * each).min(each);
                prefetch(from.at(0, run.start + index * each + AHEAD));
                let read = Vector::load_first(isa, from.at(0, run.start + index * each), count * CHANNELS);
                *line = if CHANNELS == N { read } else { read.permute(opening) };
            }
            shuffle::<S, 1, N>(&mut lines, N, S::F32_LANES.ilog2());
            for (channel, line) in lines.into_iter().enumerate().take(CHANNELS) {
                line.store_first(to.at(channel, run.start), run.len());
            }
        }
    }
}
