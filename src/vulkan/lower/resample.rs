//! Resample: a pass along each axis, with scratch memory between them.

use super::Lowering;
use super::pass::{A, OUT, Order, Pass, stride, word};
use crate::error::Result;
use crate::kernel::{Body, Kernel, View};
use crate::tensor::DType;
use crate::vulkan::interface::Shader;

impl Lowering<'_> {
    pub(super) fn resample(&mut self, kernel: &Kernel, x: &View, tables: &[View; 2]) -> Result<()> {
        // Blending rows first reads neighbouring addresses, which is worth a somewhat larger intermediate.
        let out = &kernel.out.dims;
        let [first, second] = if out[1] * x.dims[2] <= 4 * x.dims[1] * out[2] { [1, 2] } else { [2, 1] };
        let mut dims = x.dims.clone();
        dims[first] = out[first];
        let between = self.scratch(DType::F32, &dims);
        self.resample_axis(&Kernel::plain(Body::Map, between.clone()), x, &tables[first - 1], first)?;
        self.resample_axis(kernel, &between, &tables[second - 1], second)
    }

    fn resample_axis(&mut self, kernel: &Kernel, x: &View, table: &View, axis: usize) -> Result<()> {
        let (dims, taps) = (&kernel.out.dims, table.dims[1] - 1);
        let source = x.move_axis(axis, 3).insert_axis(axis, dims[axis]);
        let others = (0..4).filter(|&other| other != axis);
        let table = others.fold(table.clone(), |table, other| table.insert_axis(other, dims[other]));
        let mut pass = Pass::new(Shader::Resample, kernel, &[&source, &table], Order::OfSlot(OUT))?;
        pass.params.tensors[A].depth_stride = stride((x.dims[axis], x.strides[axis]));
        (pass.params.depth, pass.params.count) = (word(taps)?, word(x.dims[axis] - taps)?);
        pass.constants.r#type = pass.computed_type(x.dtype);
        self.push_per_item(pass, 2 * taps)
    }
}
