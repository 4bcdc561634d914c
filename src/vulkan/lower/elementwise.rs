//! Map and Gather: one invocation for each element, or for each four.

use super::Lowering;
use super::expression::type_code;
use super::pass::{A, B, ELEMENT_WORK, OUT, Order, Pass, THREADS, stride, word};
use crate::error::Result;
use crate::kernel::{Body, Kernel, ReduceOp, View};
use crate::vulkan::interface::{Access, Shader};

impl Lowering<'_> {
    pub(super) fn map(&mut self, kernel: &Kernel) -> Result<()> {
        let mut pass = Pass::new(Shader::Map, kernel, &[], Order::OfSlot(OUT))?;
        pass.choose_lanes(OUT);
        self.push_per_item(pass, 0)
    }

    /// Ends a product, whose `partials` have an axis of parts before those of the output.
    pub(super) fn add_parts(&mut self, kernel: &Kernel, partials: &View) -> Result<()> {
        /// More are better shared by a team.
        const MOST_PARTS: usize = 64;
        let (parts, x) = (partials.dims[0], partials.move_axis(0, kernel.out.rank()));
        if parts > MOST_PARTS {
            let body = Body::Reduce { op: ReduceOp::Sum, x };
            return self.kernel(&Kernel { body, expr: kernel.expr.clone(), out: kernel.out.clone() });
        }
        let mut pass = Pass::new(Shader::Map, kernel, &[&x], Order::OfSlot(OUT))?;
        (pass.params.depth, pass.params.tensors[A].depth_stride) = (parts as u32, partials.strides[0] as u32);
        (pass.constants.from_partials, pass.constants.r#type) = (1, type_code(x.dtype));
        pass.choose_lanes(OUT);
        self.push_per_item(pass, parts)
    }

    pub(super) fn gather(&mut self, kernel: &Kernel, data: &View, indices: &View) -> Result<()> {
        let mut pass = Pass::new(Shader::Gather, kernel, &[data, indices], Order::OfSlot(OUT))?;
        let (len, step) = (data.dims[kernel.out.rank()], data.strides[kernel.out.rank()]);
        (pass.params.depth, pass.params.tensors[A].depth_stride) = (word(len)?, stride((len, step)));
        (pass.constants.r#type, pass.constants.mode) = (type_code(data.dtype), type_code(indices.dtype));
        if pass.access(B, pass.columns) == Access::Broadcast {
            pass.choose_lanes(OUT);
        }
        self.push_per_item(pass, 2)
    }

    /// Adds a pass whose invocations work alone, each reading `reads` elements for every one that it computes.
    pub(super) fn push_per_item(&mut self, mut pass: Pass, reads: usize) -> Result<()> {
        let groups = pass.set_items()?.div_ceil(THREADS);
        let element_work = pass.element_work() + reads * ELEMENT_WORK;
        let group_work = THREADS * pass.constants.lanes as usize * element_work;
        self.push(pass, groups, group_work)
    }
}
