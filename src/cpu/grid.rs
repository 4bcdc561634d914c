//! A view seen as a matrix: its last axis gives the columns, and all the others the rows.

use std::ops::Range;

use super::step::{Context, Split};
use crate::kernel::{View, merge_axes};
use crate::tensor::{DType, PerAxis};

/// Some axes of a view, walked in row-major order. Strides are in bytes.
#[derive(Clone)]
pub struct Walk {
    outer: PerAxis<(usize, isize)>,
    /// How many consecutive indices lie `stride` apart.
    pub run: usize,
    pub stride: isize,
}

impl Walk {
    pub fn new(view: &View, axes: Range<usize>) -> Self {
        let in_bytes = |axis: usize| (view.dims[axis], view.strides[axis] * view.dtype.size() as isize);
        let mut outer = merge_axes(axes.map(in_bytes));
        let (run, stride) = outer.pop().unwrap_or((1, 0));
        Self { outer, run, stride }
    }

    pub fn len(&self) -> usize {
        self.outer.iter().map(|(size, _)| size).product::<usize>() * self.run
    }

    #[inline(always)]
    pub fn offset(&self, index: usize) -> isize {
        let Some((&(_, outermost), middle)) = self.outer.split_first() else { return index as isize * self.stride };
        let (mut rest, mut offset) = (index / self.run, (index % self.run) as isize * self.stride);
        for &(size, stride) in middle.iter().rev() {
            offset += (rest % size) as isize * stride;
            rest /= size;
        }
        offset + rest as isize * outermost
    }

    /// How many indices from `index` on lie `stride` apart.
    #[inline(always)]
    pub fn left_in_run(&self, index: usize) -> usize {
        self.run - if self.outer.is_empty() { index } else { index % self.run }
    }
}

/// Where a view's first element is.
#[derive(Clone, Copy)]
pub struct Origin {
    buffer: usize,
    offset_bytes: usize,
}

impl Origin {
    pub fn new(view: &View) -> Self {
        Self { buffer: view.buffer, offset_bytes: view.offset * view.dtype.size() }
    }

    #[inline(always)]
    pub fn at(self, context: &Context, offset_bytes: isize) -> *mut u8 {
        context.buffers[self.buffer].host().wrapping_add(self.offset_bytes).wrapping_offset(offset_bytes)
    }
}

/// A part of a grid.
#[derive(Clone)]
pub struct Block {
    pub rows: Range<usize>,
    pub columns: Range<usize>,
}

/// Rows that lie evenly apart in memory. Strides are in bytes.
#[derive(Clone, Copy)]
pub struct Strip {
    pub start: *mut u8,
    pub row_stride: isize,
    pub column_stride: isize,
}

impl Strip {
    /// Elements of `size` bytes, with rows `pitch` elements apart.
    #[inline(always)]
    pub fn dense<T>(start: *mut T, size: usize, pitch: usize) -> Self {
        Self { start: start.cast(), row_stride: (pitch * size) as isize, column_stride: size as isize }
    }

    #[inline(always)]
    pub fn at<T>(self, row: usize, column: usize) -> *mut T {
        self.start.wrapping_offset(row as isize * self.row_stride + column as isize * self.column_stride).cast()
    }

    #[inline(always)]
    pub fn from(self, row: usize, column: usize) -> Self {
        Self { start: self.at(row, column), ..self }
    }

    /// With its rows as the columns.
    #[inline(always)]
    pub fn turned(self) -> Self {
        Self { row_stride: self.column_stride, column_stride: self.row_stride, ..self }
    }
}

#[derive(Clone)]
pub struct Grid {
    origin: Origin,
    pub dtype: DType,
    pub rows: Walk,
    pub columns: usize,
    pub column_stride: isize,
}

impl Grid {
    pub fn new(view: &View) -> Self {
        let (columns, stride) = view.axes().next_back().filter(|&(size, _)| size != 1).unwrap_or((1, 1));
        let rows = Walk::new(view, 0..view.rank().saturating_sub(1));
        Self {
            origin: Origin::new(view),
            dtype: view.dtype,
            rows,
            columns,
            column_stride: stride * view.dtype.size() as isize,
        }
    }

    pub fn has_unit_stride(&self) -> bool {
        self.column_stride == self.dtype.size() as isize
    }

    /// Whether it is f32 that vectors can reach, with one stride between the rows of each group of `rows`.
    pub fn is_plain(&self, rows: usize) -> bool {
        self.dtype == DType::F32 && self.has_unit_stride() && self.rows.run.is_multiple_of(rows)
    }

    /// Valid for `rows.left_in_run(row)` rows.
    #[inline(always)]
    pub fn strip(&self, context: &Context, row: usize, column: usize) -> Strip {
        let start = self.origin.at(context, self.rows.offset(row) + column as isize * self.column_stride);
        Strip { start, row_stride: self.rows.stride, column_stride: self.column_stride }
    }

    /// Calls `visit` with each strip of `block`, and which of the block's rows it holds.
    #[inline(always)]
    pub fn for_each_strip(&self, context: &Context, block: &Block, mut visit: impl FnMut(Strip, Range<usize>)) {
        let mut row = block.rows.start;
        while row < block.rows.end {
            let end = block.rows.end.min(row + self.rows.left_in_run(row));
            visit(self.strip(context, row, block.columns.start), row - block.rows.start..end - block.rows.start);
            row = end;
        }
    }
}

/// A grid cut into one block for each task.
pub struct Blocks {
    pub rows: Split,
    pub columns: Split,
}

impl Blocks {
    /// Blocks of about `elements`, no wider than `width`.
    pub fn new(grid: &Grid, elements: usize, width: usize) -> Self {
        let columns = Split::new(grid.columns, width.min(elements), 16);
        Self { rows: Split::new(grid.rows.len(), elements / columns.size.min(grid.columns), 1), columns }
    }

    pub fn count(&self) -> usize {
        self.rows.count() * self.columns.count()
    }

    /// The elements that the largest block has room for.
    #[inline(always)]
    pub fn capacity(&self) -> usize {
        self.rows.size * self.columns.size
    }

    #[inline(always)]
    pub fn block(&self, task: usize) -> Block {
        let across = self.columns.count();
        Block { rows: self.rows.piece(task / across), columns: self.columns.piece(task % across) }
    }
}
