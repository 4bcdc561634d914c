//! Picks elements by index, a whole row at a time where a row shares one.

use super::caches;
use super::copy::copy_tiled;
use super::elementwise::Interpreter;
use super::elementwise::combine::Indices;
use super::elementwise::lanes::{copy_f32, fetch_ahead};
use super::grid::{Blocks, Grid, Strip};
use super::map::coalesce_kernel;
use super::simd::Isa;
use super::step::{Context, Scratch, Step, TASK_ELEMENTS};
use crate::kernel::reference::bad_index;
use crate::kernel::{Kernel, View};
use crate::tensor::{DType, Dims};

/// How many rows before its turn a row is asked for.
const AHEAD: usize = 4;

pub struct Gather<S> {
    isa: S,
    /// The elements that index 0 would pick.
    data: Grid,
    axis_len: usize,
    axis_stride_bytes: isize,
    is_far: bool,
    indices: Grid,
    epilogue: Interpreter,
    /// Whether what is picked goes straight to the output.
    direct: bool,
    blocks: Blocks,
}

impl<S: Isa> Gather<S> {
    pub fn new(isa: S, mut kernel: Kernel, data: &View, indices: &View) -> Self {
        let axis = kernel.out.rank();
        let (mut out, mut indices) = (kernel.out.clone(), indices.clone());
        let mut firsts = data.permute(&(0..axis).collect::<Dims>());
        coalesce_kernel(&mut kernel, [&mut out, &mut firsts, &mut indices]);
        let epilogue = Interpreter::new(&kernel.expr, &kernel.out);
        Self {
            isa,
            data: Grid::new(&firsts),
            axis_len: data.dims[axis],
            axis_stride_bytes: data.strides[axis] * data.dtype.size() as isize,
            is_far: data.byte_range().len() > caches().l2_bytes,
            indices: Grid::new(&indices),
            // A boolean may come in as any byte, and goes out as 0 or 1.
            direct: kernel.expr.is_identity() && data.dtype != DType::Bool,
            blocks: Blocks::new(&epilogue.out, TASK_ELEMENTS, TASK_ELEMENTS),
            epilogue,
        }
    }

    fn picked_bytes(&self) -> usize {
        self.blocks.capacity() * self.data.dtype.size()
    }

    /// Picks rows of `columns` elements that lie evenly apart. `data` has those that index 0 would pick.
    ///
    /// # Safety
    /// Each strip has these rows and columns, and the data's has them for every index along the axis.
    #[inline(always)]
    unsafe fn pick(&self, [to, data, indices]: [Strip; 3], [rows, columns]: [usize; 2]) -> Result<(), i64> {
        let (size, stride) = (self.data.dtype.size(), self.axis_stride_bytes);
        let (is_adjacent, bytes) = ([to.column_stride, data.column_stride] == [size as isize; 2], columns * size);
        for row in 0..rows {
            let (to, data) = (to.from(row, 0), Strip { row_stride: stride, ..data.from(row, 0) });
            let line =
                |row| Indices { strip: indices.from(row, 0), dtype: self.indices.dtype, axis_len: self.axis_len };
            // SAFETY: the caller's strips have these rows and columns, and each index is checked before it is followed.
            unsafe {
                if indices.column_stride != 0 {
                    match size {
                        1 => pick_each::<u8>(to, data, line(row), columns),
                        2 => pick_each::<u16>(to, data, line(row), columns),
                        4 => pick_each::<u32>(to, data, line(row), columns),
                        _ => pick_each::<u64>(to, data, line(row), columns),
                    }?;
                    continue;
                }
                let from = data.from(line(row).get(0)?, 0);
                if let Some(Ok(next)) = (self.is_far && row + AHEAD < rows).then(|| line(row + AHEAD).get(0)) {
                    fetch_ahead(data.at(next, 0), bytes.min(512));
                }
                if !is_adjacent {
                    copy_tiled(to, from, [1, columns], size);
                } else if bytes % 4 == 0 && bytes <= 2048 {
                    let [to, from] = [to, from].map(
                        #[inline(always)]
                        |strip| Strip { column_stride: 4, ..strip },
                    );
                    copy_f32(self.isa, to, from, [1, bytes / 4]);
                } else {
                    to.start.copy_from_nonoverlapping(from.start, bytes);
                }
            }
        }
        Ok(())
    }
}

#[inline(never)]
unsafe fn pick_each<T>(to: Strip, data: Strip, indices: Indices, len: usize) -> Result<(), i64> {
    #[inline(always)]
    unsafe fn each<T>(to: Strip, data: Strip, indices: Indices, len: usize) -> Result<(), i64> {
        for column in 0..len {
            // SAFETY: as for `pick`.
            unsafe {
                to.at::<T>(0, column).write_unaligned(data.at::<T>(indices.get(column)?, column).read_unaligned())
            };
        }
        Ok(())
    }
    // The commonest case, along a dense last axis, is compiled with its strides known.
    let size = size_of::<T>() as isize;
    let strides = [to.column_stride, data.row_stride, data.column_stride, indices.strip.column_stride];
    // SAFETY: passed on.
    unsafe {
        if strides != [size, size, 0, 8] || indices.dtype != DType::I64 {
            return each::<T>(to, data, indices, len);
        }
        let indices = Indices { strip: Strip { column_stride: 8, ..indices.strip }, dtype: DType::I64, ..indices };
        each::<T>(
            Strip { column_stride: size, ..to },
            Strip { row_stride: size, column_stride: 0, ..data },
            indices,
            len,
        )
    }
}

impl<S: Isa> Step for Gather<S> {
    fn strategy(&self) -> String {
        format!("gather_{}", S::NAME)
    }

    fn tasks(&self) -> usize {
        self.blocks.count()
    }

    fn scratch_bytes(&self) -> usize {
        Scratch::bytes::<u8>(self.picked_bytes()) + self.epilogue.scratch_bytes()
    }

    unsafe fn run(&self, task: usize, context: &Context, mut scratch: Scratch) {
        let (block, size) = (self.blocks.block(task), self.data.dtype.size());
        let columns = block.columns.len();
        let picked = Strip::dense(scratch.take::<u8>(self.picked_bytes()), size, columns);
        let (out, mut row) = (&self.epilogue.out, block.rows.start);
        while row < block.rows.end {
            let rows = [out, &self.data, &self.indices]
                .iter()
                .fold(block.rows.end - row, |rows, grid| rows.min(grid.rows.left_in_run(row)));
            let at = |grid: &Grid| grid.strip(context, row, block.columns.start);
            let to = if self.direct { at(out) } else { picked.from(row - block.rows.start, 0) };
            let strips = [to, at(&self.data), at(&self.indices)];
            if let Err(index) = self.isa.enter(
                #[inline(always)]
                // SAFETY: the rows lie in this task's block.
                || unsafe { self.pick(strips, [rows, columns]) },
            ) {
                return context.fail(bad_index(index, self.axis_len));
            }
            row += rows;
        }
        if !self.direct {
            // SAFETY: the block is complete.
            unsafe { self.epilogue.run(self.isa, context, &block, Some(picked), scratch) };
        }
    }
}
