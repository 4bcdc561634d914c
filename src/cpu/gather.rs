//! Picks elements by index, a whole row at a time where a row shares one.

use super::copy::copy_tiled;
use super::elementwise::Interpreter;
use super::elementwise::combine::Indices;
use super::grid::{Grid, Strip};
use super::map::{Blocks, coalesce_kernel};
use super::simd::Isa;
use super::step::{Context, Scratch, Step, TASK_ELEMENTS};
use crate::kernel::reference::bad_index;
use crate::kernel::{Kernel, View};
use crate::tensor::{DType, Dims};

pub struct Gather<S> {
    isa: S,
    /// The elements that index 0 would pick.
    data: Grid,
    axis_len: usize,
    axis_stride_bytes: isize,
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
            indices: Grid::new(&indices),
            // A boolean may come in as any byte, and goes out as 0 or 1.
            direct: kernel.expr.is_identity() && data.dtype != DType::Bool,
            blocks: Blocks::new(&epilogue.out, TASK_ELEMENTS, TASK_ELEMENTS),
            epilogue,
        }
    }

    fn picked_bytes(&self) -> usize {
        self.blocks.rows.size * self.blocks.columns.size * self.data.dtype.size()
    }

    /// Picks `len` elements. The rows of `data` are what the indices choose among.
    #[inline(always)]
    unsafe fn pick(to: Strip, data: Strip, indices: Indices, len: usize, size: usize) -> Result<(), i64> {
        // SAFETY: the caller's strips have `len` columns, and each index is checked before it is followed.
        unsafe {
            if indices.strip.column_stride == 0 {
                let from = data.from(indices.get(0)?, 0);
                match [to.column_stride, from.column_stride] == [size as isize; 2] {
                    true => to.start.copy_from_nonoverlapping(from.start, len * size),
                    false => copy_tiled(to, from, [1, len], size),
                }
                return Ok(());
            }
            match size {
                1 => pick_each::<u8>(to, data, indices, len),
                2 => pick_each::<u16>(to, data, indices, len),
                4 => pick_each::<u32>(to, data, indices, len),
                _ => pick_each::<u64>(to, data, indices, len),
            }
        }
    }
}

#[inline(never)]
unsafe fn pick_each<T>(to: Strip, data: Strip, indices: Indices, len: usize) -> Result<(), i64> {
    for column in 0..len {
        // SAFETY: as for `pick`.
        unsafe { to.at::<T>(0, column).write_unaligned(data.at::<T>(indices.get(column)?, column).read_unaligned()) };
    }
    Ok(())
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
        for (line, row) in block.rows.clone().enumerate() {
            let at = |grid: &Grid| grid.strip(context, row, block.columns.start);
            let to = if self.direct { at(&self.epilogue.out) } else { picked.from(line, 0) };
            let data = Strip { row_stride: self.axis_stride_bytes, ..at(&self.data) };
            let indices = Indices { strip: at(&self.indices), dtype: self.indices.dtype, axis_len: self.axis_len };
            // SAFETY: the row lies in this task's block.
            if let Err(index) = unsafe { Self::pick(to, data, indices, columns, size) } {
                return context.fail(bad_index(index, self.axis_len));
            }
        }
        if !self.direct {
            // SAFETY: the block is complete.
            unsafe { self.epilogue.run(self.isa, context, &block, Some(picked), scratch) };
        }
    }
}
