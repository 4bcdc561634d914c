//! The two sides of a product, and how a block of each is made ready for the micro-kernel.

use std::ops::Range;

use super::narrow::Narrow;
use crate::cpu::grid::{Origin, Strip, Walk};
use crate::cpu::patches::{Patches, Segment, TILE_ROWS};
use crate::cpu::simd::Isa;
use crate::cpu::step::{Context, pieces};
use crate::cpu::transpose::copy_matrix;
use crate::kernel::{PANEL, View};

/// A batch of matrices with any strides.
pub struct Matrices {
    origin: Origin,
    batch: Walk,
    strides: [isize; 2],
}

impl Matrices {
    pub fn new(view: &View) -> Self {
        let rows = view.rank() - 2;
        let stride = |axis: usize| 4 * if view.dims[axis] > 1 { view.strides[axis] } else { 1 };
        Self { origin: Origin::new(view), batch: Walk::new(view, 0..rows), strides: [stride(rows), stride(rows + 1)] }
    }

    fn strip(&self, context: &Context, matrix: usize, row: usize, column: usize) -> Strip {
        let start = self.origin.at(context, self.batch.offset(matrix));
        Strip { start, row_stride: self.strides[0], column_stride: self.strides[1] }.from(row, column)
    }
}

pub enum Left {
    Rows(Matrices),
    /// Each matrix is a group of this many channels.
    Patches(Box<Patches>, usize),
}

/// Scratch memory for one block of the left operand.
pub struct LeftScratch {
    pub segments: *mut Segment,
    /// Receives the segments of each tile of rows.
    pub tiles: *mut Range<*mut Segment>,
    pub copy: *mut f32,
    /// What taps outside the input read, if that is not zero.
    pub padding: Option<*const f32>,
}

impl LeftScratch {
    /// # Safety
    /// A block with that tile of rows has been listed.
    #[inline(always)]
    pub unsafe fn segments_of(&self, tile: usize) -> &[Segment] {
        // SAFETY: promised by the caller.
        unsafe {
            let Range { start, end } = self.tiles.add(tile).read();
            std::slice::from_raw_parts(start, end.offset_from_unsigned(start))
        }
    }
}

impl Left {
    /// Whether blocks must be copied so that k is adjacent.
    pub fn needs_copy(&self) -> bool {
        matches!(self, Self::Rows(matrices) if matrices.strides[1] != 4)
    }

    /// The most segments that a tile needs for `depth` steps of k.
    pub fn segments(&self, depth: usize) -> usize {
        match self {
            Self::Rows(_) => 1,
            Self::Patches(_, channels) => depth / channels.max(&1) + 2,
        }
    }

    /// # Safety
    /// The scratch has room for the block.
    #[inline(always)]
    pub unsafe fn list<S: Isa>(
        &self,
        isa: S,
        context: &Context,
        matrix: usize,
        rows: &Range<usize>,
        k: &Range<usize>,
        scratch: &LeftScratch,
    ) {
        let (mut tiles, mut next) = (pieces(0..rows.len(), TILE_ROWS).enumerate(), scratch.segments);
        // SAFETY: promised by the caller.
        unsafe {
            match self {
                Self::Rows(matrices) => {
                    let mut strip = matrices.strip(context, matrix, rows.start, k.start);
                    if self.needs_copy() {
                        let copy = Strip::dense(scratch.copy, 4, k.len());
                        copy_matrix(isa, copy, strip, [rows.len(), k.len()], 4);
                        strip = copy;
                    }
                    for (index, tile) in tiles {
                        let rows = std::array::from_fn(|row| {
                            strip.at::<f32>((tile.start + row).min(tile.end - 1), 0).cast_const()
                        });
                        next.add(index).write(Segment { rows, len: k.len() });
                        scratch.tiles.add(index).write(next.add(index)..next.add(index + 1));
                    }
                }
                Self::Patches(patches, channels) => {
                    let (mut cursor, positions) = (patches.cursor(rows.start), (patches.locate(k.start), k.len()));
                    cursor.padding = scratch.padding.unwrap_or(cursor.padding);
                    while let Some((index, tile)) = tiles.next() {
                        let (repeats, step) = patches.repeats(&cursor);
                        let listed = patches.list(context, &mut cursor, tile.len(), matrix * channels, positions, next);
                        let (len, repeats) =
                            (listed.end.offset_from_unsigned(next), repeats.min((rows.len() - tile.end) / TILE_ROWS));
                        next = listed.end;
                        scratch.tiles.add(index).write(listed);
                        for (index, _) in tiles.by_ref().take(repeats) {
                            scratch.tiles.add(index).write(next..next.add(len));
                            for _ in 0..len {
                                let (before, moved) = (&*next.sub(len), &mut *next);
                                for (row, &source) in moved.rows.iter_mut().zip(&before.rows) {
                                    *row = source.wrapping_offset(if source == cursor.padding { 0 } else { step });
                                }
                                (moved.len, next) = (before.len, next.add(1));
                            }
                        }
                        patches.skip(&mut cursor, repeats);
                    }
                }
            }
        }
    }
}

/// Packed matrices.
pub struct Panels {
    origin: Origin,
    matrices: Walk,
    pub element_bytes: usize,
    row_bytes: usize,
    pub panel_bytes: usize,
    /// The steps of k in one row.
    pub steps: usize,
}

impl Panels {
    pub fn new(view: &View, steps: usize) -> Self {
        let (panels, element_bytes) = (view.rank() - 3, view.dtype.size());
        let [panel_bytes, row_bytes] = [panels, panels + 1].map(|axis| view.strides[axis] as usize * element_bytes);
        Self {
            origin: Origin::new(view),
            matrices: Walk::new(view, 0..panels),
            element_bytes,
            row_bytes,
            panel_bytes,
            steps,
        }
    }

    #[inline(always)]
    pub fn at(&self, context: &Context, matrix: usize, row: usize, column: usize) -> *const u8 {
        let within = column / PANEL * self.panel_bytes + row * self.row_bytes + column % PANEL * self.element_bytes;
        self.origin.at(context, self.matrices.offset(matrix) + within as isize)
    }
}

pub enum Right {
    Packed(Panels),
    Narrow(Box<Narrow>),
    Strided(Matrices),
}

impl Right {
    /// The first row of a block of panels, and the floats between its panels. It is in `scratch` unless it is packed f32.
    ///
    /// # Safety
    /// `scratch` has room for the block's panels.
    #[inline(always)]
    pub unsafe fn panels<S: Isa>(
        &self,
        isa: S,
        context: &Context,
        matrix: usize,
        k: &Range<usize>,
        columns: &Range<usize>,
        scratch: *mut f32,
    ) -> (*const f32, usize) {
        let panel_stride = k.len() * PANEL;
        let matrices = match self {
            Self::Packed(panels) => {
                return (panels.at(context, matrix, k.start, columns.start).cast(), panels.panel_bytes / 4);
            }
            Self::Narrow(narrow) => {
                // SAFETY: passed on.
                unsafe { narrow.widen(isa, context, matrix, k, columns, scratch) };
                return (scratch, panel_stride);
            }
            Self::Strided(matrices) => matrices,
        };
        for (index, panel) in pieces(columns.clone(), PANEL).enumerate() {
            let (start, from) =
                (scratch.wrapping_add(index * panel_stride), matrices.strip(context, matrix, k.start, panel.start));
            // SAFETY: promised by the caller.
            unsafe {
                if panel.len() < PANEL {
                    // Stale lanes are never stored, but subnormal ones would be slow.
                    start.write_bytes(0, panel_stride);
                }
                copy_matrix(isa, Strip::dense(start, 4, PANEL), from, [k.len(), panel.len()], 4);
            }
        }
        (scratch, panel_stride)
    }

    /// Weights as they lie in memory.
    #[inline(always)]
    pub fn stored(&self) -> Option<&Panels> {
        match self {
            Self::Packed(panels) => Some(panels),
            Self::Narrow(narrow) => Some(&narrow.weights),
            Self::Strided(_) => None,
        }
    }
}
