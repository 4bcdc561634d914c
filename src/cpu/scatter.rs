//! Copies the data and applies the updates in order. Each task owns some places, so no two write the same one.

use std::ops::Range;

use super::copy::copy_tiled;
use super::elementwise::combine::{Combine, Indices, Updates, combining, replacing};
use super::elementwise::lanes::convert;
use super::grid::{Blocks, Grid, Strip};
use super::step::{Context, Scratch, Split, Step, TASK_ELEMENTS};
use crate::kernel::reference::bad_index;
use crate::kernel::scatter::Scatter;
use crate::kernel::{Kernel, coalesce};
use crate::tensor::DType;

struct Scattering {
    combine: Box<dyn Combine>,
    /// The output, the data, the indices and the updates without their last axis, and the bytes in a step along it.
    sides: [(Grid, isize); 4],
    len: usize,
    count: usize,
    /// Whether the output's columns lie closer together than the places that an index chooses among.
    across: bool,
    blocks: Blocks,
    places: Split,
}

pub fn step(kernel: &Kernel, scatter: &Scatter, threads: usize) -> Box<dyn Step> {
    let (views, last) = ([&kernel.out, &scatter.data, &scatter.indices, &scatter.updates], kernel.out.rank() - 1);
    let (mut firsts, len, count) = (views.map(|view| view.select(last, 0)), kernel.out.dims[last], scatter.count());
    coalesce(&mut firsts.each_mut());
    let side =
        |index: usize| (Grid::new(&firsts[index]), views[index].strides[last] * views[index].dtype.size() as isize);
    let sides: [_; 4] = std::array::from_fn(side);
    let [(out, stride), _, (indices, _), _] = &sides;
    let across = out.columns > 1 && (len == 1 || out.column_stride.abs() < stride.abs());
    let blocks = Blocks::new(out, (TASK_ELEMENTS / (len + count)).max(if across { 1024 } else { 1 }), 1024);
    // Tasks that share the axis each read all of its indices, which pays only if that is a small part of the work.
    let is_cheap = (across && indices.column_stride == 0) || 8 * count < len;
    let parts = if is_cheap && kernel.out.len() > 4 * TASK_ELEMENTS { threads.div_ceil(blocks.count()) } else { 1 };
    let combine = scatter.op.map_or_else(|| replacing(out.dtype), |op| combining(op, out.dtype));
    let places = Split::new(len, len.div_ceil(parts), 1);
    Box::new(Scattering { combine, sides, len, count, across, blocks, places })
}

impl Scattering {
    /// Does `width` columns of one row of the grids. The strips' rows run along the last axis.
    unsafe fn run_row(
        &self,
        [out, data, indices, updates]: [Strip; 4],
        width: usize,
        own: Range<usize>,
    ) -> Result<(), i64> {
        let (dtype, size) = (self.sides[0].0.dtype, self.sides[0].0.dtype.size());
        let indices_from = |strip| Indices { strip, dtype: self.sides[2].0.dtype, axis_len: self.len };
        let line =
            |places, values, strip| Updates { places, values, indices: indices_from(strip), own_rows: own.clone() };
        let is_adjacent = |strip: Strip| strip.column_stride == size as isize;
        // SAFETY: the strips hold these columns, and only the task's own places are written.
        unsafe {
            let copy = |to: Strip, from: Strip, [rows, columns]: [usize; 2]| match is_adjacent(to) && is_adjacent(from)
            {
                true => (0..rows).for_each(|row| to.at::<u8>(row, 0).copy_from(from.at(row, 0), columns * size)),
                false => copy_tiled(to, from, [rows, columns], size),
            };
            let (to, from) = (out.from(own.start, 0), data.from(own.start, 0));
            if self.across {
                copy(to, from, [own.len(), width]);
            }
            for step in 0..if self.across { self.count } else { width } {
                if !self.across {
                    copy(to.from(0, step).turned(), from.from(0, step).turned(), [1, own.len()]);
                    let [values, strip] = [updates, indices].map(|strip| strip.from(0, step).turned());
                    self.combine
                        .scatter(&line(Strip { column_stride: 0, ..out.from(0, step) }, values, strip), self.count)?;
                } else if indices.column_stride != 0 || !is_adjacent(out) || !is_adjacent(updates) {
                    self.combine.scatter(&line(out, updates.from(step, 0), indices.from(step, 0)), width)?;
                } else if let Some(place) =
                    Some(indices_from(indices.from(step, 0)).get(0)?).filter(|at| own.contains(at))
                {
                    self.combine.merge(out.at(place, 0), updates.at(step, 0), width);
                }
            }
            // A boolean may come in as any byte, and goes out as 0 or 1.
            if dtype == DType::Bool {
                convert(to, to, [own.len(), width], |x: u8| u8::from(x != 0));
            }
        }
        Ok(())
    }
}

impl Step for Scattering {
    fn strategy(&self) -> String {
        format!("scatter_{}", if self.across { "across" } else { "along" })
    }

    fn tasks(&self) -> usize {
        self.blocks.count() * self.places.count()
    }

    fn scratch_bytes(&self) -> usize {
        0
    }

    unsafe fn run(&self, task: usize, context: &Context, _: Scratch) {
        let (block, own) =
            (self.blocks.block(task / self.places.count()), self.places.piece(task % self.places.count()));
        for row in block.rows {
            let strip = |(grid, stride): &(Grid, isize)| Strip {
                row_stride: *stride,
                ..grid.strip(context, row, block.columns.start)
            };
            // SAFETY: passed on.
            let outcome = unsafe { self.run_row(self.sides.each_ref().map(strip), block.columns.len(), own.clone()) };
            if let Err(index) = outcome {
                return context.fail(bad_index(index, self.len));
            }
        }
    }
}
