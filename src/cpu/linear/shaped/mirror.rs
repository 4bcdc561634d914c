//! Packs blocks of a symmetric or Hermitian matrix from its one stored triangle.

use std::ops::Range;

use crate::cpu::grid::Strip;
use crate::cpu::simd::{Isa, Pack, Real};
use crate::cpu::step::pieces;
use crate::cpu::transpose::copy_matrix;

/// A square on the diagonal of up to this side is transposed whole, and half of it then replaced.
const SMALL: usize = 32;

/// Which triangle of a square matrix is stored.
#[derive(Clone, Copy)]
pub struct Stored {
    pub is_lower: bool,
    pub is_hermitian: bool,
}

/// A whole matrix, from its first element on.
#[derive(Clone, Copy)]
pub struct Mirrored {
    pub matrix: Strip,
    pub stored: Stored,
    pub parts: usize,
}

impl Mirrored {
    /// Copies a block to the start of `to`, whose columns are adjacent.
    ///
    /// # Safety
    /// Both hold it.
    pub unsafe fn unfold<S: Isa, T: Real>(&self, isa: S, to: Strip, rows: Range<usize>, columns: Range<usize>) {
        let common = rows.start.max(columns.start)..rows.end.min(columns.end);
        // SAFETY: every part lies inside the block.
        unsafe {
            if common.is_empty() {
                let is_stored = (rows.start > columns.start) == self.stored.is_lower;
                return self.copy::<S, T>(isa, to, rows, columns, is_stored);
            }
            if rows == columns && rows.len() <= SMALL {
                return self.copy_square::<S, T>(isa, to, rows);
            }
            // The cut goes where the diagonal enters or leaves the block, or else through the middle.
            let inner = |all: &Range<usize>| {
                [common.start, common.end].into_iter().find(|&cut| all.start < cut && cut < all.end)
            };
            match (inner(&rows), inner(&columns)) {
                (None, Some(cut)) => {
                    self.unfold::<S, T>(isa, to, rows.clone(), columns.start..cut);
                    self.unfold::<S, T>(isa, to.from(0, cut - columns.start), rows, cut..columns.end);
                }
                (cut, _) => {
                    let cut = cut.unwrap_or(rows.start + (rows.len() / 2).next_multiple_of(SMALL / 2));
                    self.unfold::<S, T>(isa, to, rows.start..cut, columns.clone());
                    self.unfold::<S, T>(isa, to.from(cut - rows.start, 0), cut..rows.end, columns);
                }
            }
        }
    }

    /// Copies a block as it is stored, or else from its mirror image.
    unsafe fn copy<S: Isa, T: Real>(
        &self,
        isa: S,
        to: Strip,
        rows: Range<usize>,
        columns: Range<usize>,
        is_stored: bool,
    ) {
        let from = if is_stored { self.matrix } else { self.matrix.turned() }.from(rows.start, columns.start);
        // SAFETY: passed on.
        unsafe {
            copy_matrix(isa, to, from, [rows.len(), columns.len()], self.parts * size_of::<T>());
            if self.stored.is_hermitian && !is_stored {
                isa.enter(
                    #[inline(always)]
                    || {
                        for row in 0..rows.len() {
                            copy_row::<T::Wide<S>>(isa, to.at(row, 0), to.at(row, 0), 2 * columns.len(), true);
                        }
                    },
                );
            }
        }
    }

    unsafe fn copy_square<S: Isa, T: Real>(&self, isa: S, to: Strip, all: Range<usize>) {
        let rows_are_stored = self.matrix.column_stride == (self.parts * size_of::<T>()) as isize;
        let from = if rows_are_stored { self.matrix } else { self.matrix.turned() }.from(all.start, all.start);
        let Self { parts, stored: Stored { is_lower, is_hermitian }, .. } = *self;
        // SAFETY: passed on.
        unsafe {
            self.copy::<S, T>(isa, to, all.clone(), all.clone(), !rows_are_stored);
            isa.enter(
                #[inline(always)]
                || {
                    for row in 0..all.len() {
                        let own = if is_lower == rows_are_stored { 0..row + 1 } else { row..all.len() };
                        let (target, source) = (to.at(row, own.start), from.at(row, own.start));
                        copy_row::<T::Wide<S>>(
                            isa,
                            target,
                            source,
                            own.len() * parts,
                            is_hermitian && !rows_are_stored,
                        );
                        if is_hermitian {
                            to.at::<T>(row, row).add(1).write(T::zeroed());
                        }
                    }
                },
            );
        }
    }
}

/// # Safety
/// Both hold `reals`, and are the same or apart.
#[inline(always)]
pub unsafe fn copy_row<P: Pack>(isa: P::Isa, to: *mut P::Real, from: *const P::Real, reals: usize, conjugates: bool) {
    let signs = P::pairs(isa, P::Real::from_f64(1.0), P::Real::from_f64(-1.0));
    for piece in pieces(0..reals, P::LANES) {
        // SAFETY: promised by the caller.
        unsafe {
            let pack = P::load_first(isa, from.add(piece.start), piece.len());
            if conjugates { pack * signs } else { pack }.store_first(to.add(piece.start), piece.len());
        }
    }
}
