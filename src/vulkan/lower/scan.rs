//! Scan: teams as for a reduction, and a scan of their totals for long rows.

use super::Lowering;
use super::pass::{A, ELEMENT_WORK, Order, Pass, word};
use super::reduction::is_shorter;
use crate::error::Result;
use crate::kernel::scan::Scan;
use crate::kernel::{Body, Kernel, Op};
use crate::tensor::Number;
use crate::vulkan::interface::{Shader, Slot};

impl Lowering<'_> {
    pub(super) fn scan(&mut self, kernel: &Kernel, &Scan { op, ref x }: &Scan) -> Result<()> {
        let mut pass = Pass::new(Shader::Scan, kernel, &[x], Order::Given)?;
        let (rows, len, tensor) = (pass.rows, pass.columns, pass.params.tensors[A]);
        let identity = match op {
            Op::Add => Number::Float(-0.0),
            Op::Mul => Number::Int(1),
            Op::Min => Number::limits(x.dtype).1,
            _ => Number::limits(x.dtype).0,
        };
        (pass.constants.mode, pass.constants.r#type) = (op as u32, pass.computed_type(x.dtype));
        (pass.params.identity, pass.params.items) = (identity.to_bits(x.dtype), word(rows)?);
        pass.enable(op, x.dtype);

        // Members of a wide team read runs that lie side by side, so short ones share cache lines best.
        let team = self.team(rows, len, is_shorter(tensor.strides[0], tensor.column_stride));
        let steps = self.capabilities.max_steps.min(if team.per_group() == 1 { 8 } else { 64 }).max(2);
        let part_depth = team.members * steps.min(len.div_ceil(team.members));
        let groups = team.assign(&mut pass, len, part_depth, false)?;
        let group_work = team.per_group() * part_depth * (2 * ELEMENT_WORK + pass.element_work());
        let parts = pass.params.parts.value as usize;
        if parts > 1 {
            let [totals, running] = [(); 2].map(|()| self.scratch(x.dtype, &[rows, parts]));
            let mut earlier = pass.split_off_earlier(&totals)?;
            earlier.enable(op, x.dtype);
            self.push(earlier, groups, group_work)?;
            pass.bind(Slot::Earlier as usize, &running)?;
            self.kernel(&Kernel::plain(Body::Scan(Box::new(Scan { op, x: totals })), running))?;
        }
        self.push(pass, groups, group_work)
    }
}
