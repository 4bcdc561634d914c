//! Sort: runs sorted in shared memory, then merged in pairs. Each run keeps only as many as are wanted.

use super::Lowering;
use super::expression::type_code;
use super::pass::{ELEMENT_WORK, Order, Pass, THREADS, divisor, word};
use crate::error::Result;
use crate::kernel::Kernel;
use crate::kernel::sort::Sort;
use crate::tensor::DType;
use crate::vulkan::interface::Shader;

/// The elements that a workgroup sorts, as in the shader.
const TILE: usize = 8 * THREADS;

impl Lowering<'_> {
    pub(super) fn sort(&mut self, kernel: &Kernel, sort: &Sort) -> Result<()> {
        let mut pass = Pass::new(Shader::Sort, kernel, &[&sort.x], Order::Given)?;
        (pass.constants.mode, pass.constants.r#type) = (sort.descending.into(), type_code(sort.x.dtype));
        let (rows, wanted, len) = (pass.rows, pass.columns, kernel.depth());
        let width = len.next_power_of_two().min(TILE);
        // The runs in a row, and the entries in each, after each pass.
        let merged = |&(runs, kept): &(usize, usize)| (runs > 1).then(|| (runs.div_ceil(2), wanted.min(2 * kept)));
        let levels = std::iter::successors(Some((len.div_ceil(width), wanted.min(width))), merged);
        let entries = levels.clone().filter(|&(runs, _)| runs > 1).map(|(runs, kept)| rows * runs * kept).max();
        let buffers = [(); 2].map(|()| self.scratch(DType::U32, &[entries.unwrap_or(1), 4]));

        pass.params.depth = word(len)?;
        for (level, (runs, kept)) in levels.enumerate() {
            let (columns, items, per_group) = match level {
                0 => (width, rows * runs, TILE / width),
                _ => (kept, rows * runs * kept, THREADS),
            };
            let params = &mut pass.params;
            (params.columns, params.parts) = (divisor(columns)?, divisor(runs)?);
            (params.items, params.count) = (word(items)?, word(kept)?);
            let group_work = TILE * (8 * ELEMENT_WORK + pass.element_work());
            let own = if runs > 1 { pass.split_off_earlier(&buffers[level % 2])? } else { pass.clone() };
            self.push(own, items.div_ceil(per_group), group_work)?;
            (pass.params.depth, pass.params.part_depth) = (word(runs)?, word(kept)?);
        }
        Ok(())
    }
}
