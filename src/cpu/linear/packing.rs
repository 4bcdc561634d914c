//! Copies blocks of a product's operands to where its micro-kernel reads them fastest.

use std::ops::Range;

use super::gemm::Gemm;
use super::shaped::mirror::{Mirrored, Stored};
use super::shaped::staircase;
use super::tile::{self, Job, Matrices, strip_width};
use super::{strip, widened};
use crate::cpu::grid::Strip;
use crate::cpu::simd::{Isa, Real};
use crate::cpu::step::pieces;
use crate::cpu::transpose::copy_matrix;
use crate::kernel::linear::{Array, Format};

/// One member of an operand.
pub struct Source {
    pub matrix: Strip,
    pub format: Format,
    /// Its one triangle, if it is mirrored.
    pub stored: Option<Stored>,
}

/// Which matrix of a product is stored as one triangle.
#[derive(Clone, Copy)]
pub enum Shape {
    General,
    /// None; but it is some columns of a larger product, so the order of its sums must not depend on how many.
    Part,
    MirroredLeft(Stored),
    MirroredRight(Stored),
    /// The output.
    Triangle(Stored),
}

impl Shape {
    /// The stored triangles of the left and the right operand.
    #[inline(always)]
    fn mirrors(self) -> [Option<Stored>; 2] {
        match self {
            Self::MirroredLeft(stored) => [Some(stored), None],
            Self::MirroredRight(stored) => [None, Some(stored)],
            _ => [None; 2],
        }
    }

    #[inline(always)]
    pub fn packs<T: Real>(self, gemm: &Gemm) -> [bool; 2] {
        let (packs, mirrors) = (gemm.packs::<T>(), self.mirrors());
        [packs[0] || mirrors[0].is_some(), packs[1] || mirrors[1].is_some()]
    }

    #[inline(always)]
    pub fn sources(self, gemm: &Gemm, member: usize) -> [Source; 2] {
        let source =
            |array: &Array, stored| Source { matrix: strip(array, member, 0, 0), format: array.format, stored };
        [source(&gemm.left, self.mirrors()[0]), source(&gemm.right, self.mirrors()[1])]
    }

    /// # Safety
    /// As for `staircase::run`.
    #[inline(always)]
    pub unsafe fn run<S: Isa, T: Real>(self, isa: S, job: &Job<T>, diagonal: isize) {
        // SAFETY: passed on.
        unsafe {
            if let Self::Triangle(stored) = self {
                staircase::run(isa, job, stored, diagonal)
            } else {
                tile::run(isa, job)
            }
        }
    }
}

/// An odd number of cache lines, so that the rows of a tile fall in different sets.
#[inline(always)]
pub fn left_pitch<T>(reals: usize) -> usize {
    let line = 64 / size_of::<T>();
    (reals.div_ceil(line) | 1) * line
}

/// The reals in a row of a packed strip.
#[inline(always)]
pub fn strip_pitch<S: Isa, T: Real>(gemm: &Gemm) -> usize {
    strip_width::<S, T>().min((gemm.columns * gemm.left.format.parts()).next_power_of_two())
}

#[inline(always)]
pub fn packed<T>(start: *mut T, pitch: usize, format: Format) -> Matrices<T> {
    Matrices { start, row: pitch as isize, column: format.parts() as isize, member: 0 }
}

impl Source {
    /// Copies a block into rows of `pitch` reals.
    ///
    /// # Safety
    /// Here and for the next, the matrix and `to` hold the block.
    #[inline(always)]
    pub unsafe fn pack<S: Isa, T: Real>(
        &self,
        isa: S,
        to: *mut T,
        pitch: usize,
        [rows, columns]: [Range<usize>; 2],
    ) -> Matrices<T> {
        let Self { matrix, format, stored } = *self;
        let (element, size) = (format.parts() * size_of::<T>(), [rows.len(), columns.len()]);
        let target =
            Strip { start: to.cast(), row_stride: (pitch * size_of::<T>()) as isize, column_stride: element as isize };
        let from = matrix.from(rows.start, columns.start);
        // SAFETY: promised by the caller.
        unsafe {
            match stored {
                Some(stored) => {
                    Mirrored { matrix, stored, parts: format.parts() }.unfold::<S, T>(isa, target, rows, columns)
                }
                None if format.dtype == T::DTYPE => copy_matrix(isa, target, from, size, element),
                None => widened::widen::<T>(target, from, format.dtype, size),
            }
        };
        packed(to, pitch, format)
    }

    /// Rows with adjacent columns are read a few at a time from end to end, which the prefetcher can follow.
    pub unsafe fn pack_strips<S: Isa, T: Real>(
        &self,
        isa: S,
        to: *mut T,
        pitch: usize,
        [depth, columns]: [Range<usize>; 2],
    ) {
        let is_adjacent = self.matrix.column_stride == self.format.size() as isize && self.stored.is_none();
        for k in pieces(depth.clone(), if is_adjacent { 8 } else { depth.len() }) {
            for (strip, columns) in pieces(columns.clone(), strip_width::<S, T>() / self.format.parts()).enumerate() {
                // SAFETY: promised by the caller.
                unsafe {
                    self.pack(
                        isa,
                        to.add((strip * depth.len() + k.start - depth.start) * pitch),
                        pitch,
                        [k.clone(), columns],
                    )
                };
            }
        }
    }
}
