//! Picks elements by index, a whole row at a time where a row shares one.

use super::copy::copy_tiled;
use super::elementwise::Interpreter;
use super::grid::{Grid, Strip};
use super::map::{Blocks, coalesce_kernel};
use super::simd::Isa;
use super::step::{Context, Scratch, Step, TASK_ELEMENTS};
use crate::kernel::reference::{bad_index, resolve_index};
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
            blocks: Blocks::new(&epilogue.out, TASK_ELEMENTS, TASK_ELEMENTS),
            epilogue,
        }
    }

    fn picked_bytes(&self) -> usize {
        self.blocks.rows.size * self.blocks.columns.size * self.data.dtype.size()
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
        let shared = if self.indices.column_stride == 0 { columns } else { 1 };
        for (line, row) in block.rows.clone().enumerate() {
            let [data, indices] = [&self.data, &self.indices].map(|grid| grid.strip(context, row, block.columns.start));
            for column in (0..columns).step_by(shared) {
                // SAFETY: the position lies in this task's block, and the index is checked before it is followed.
                unsafe {
                    let index = match self.indices.dtype {
                        DType::I32 => indices.at::<i32>(0, column).read_unaligned().into(),
                        _ => indices.at::<i64>(0, column).read_unaligned(),
                    };
                    let Some(chosen) = resolve_index(index, self.axis_len) else {
                        return context.fail(bad_index(index, self.axis_len));
                    };
                    let start = data.at::<u8>(0, column).wrapping_offset(chosen as isize * self.axis_stride_bytes);
                    let to = picked.from(line, column);
                    match shared {
                        1 if size == 4 => to.start.copy_from_nonoverlapping(start, 4),
                        _ if shared == 1 || self.data.has_unit_stride() => {
                            to.start.copy_from_nonoverlapping(start, shared * size)
                        }
                        _ => copy_tiled(to, Strip { start, ..data }, [1, shared], size),
                    }
                }
            }
        }
        // SAFETY: the block is complete.
        unsafe { self.epilogue.run(self.isa, context, &block, Some(picked), scratch) };
    }
}
