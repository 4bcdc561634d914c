//! Sample: one invocation for each element, or for each four channels.

use super::Lowering;
use super::pass::{A, B, Order, Pass, divisor, set_strides, stride, word};
use crate::error::{Result, error};
use crate::kernel::sample::{Bin, Edge, Regions, Sample, SampleOp};
use crate::kernel::{Compound, Kernel};
use crate::tensor::DType;
use crate::vulkan::interface::{self, Shader};

impl Lowering<'_> {
    pub(super) fn sample(&mut self, kernel: &Kernel, body: &Sample) -> Result<()> {
        match body.op {
            _ if body.x.dtype != DType::F32 => {
                Err(error!(NotImplemented, "Vulkan computes sample in f32, not in {}", body.x.dtype))
            }
            SampleOp::Points { taps, edge } => self.points(kernel, body, taps, edge),
            SampleOp::Regions(regions) => self.regions(kernel, body, regions),
        }
    }

    fn points(&mut self, kernel: &Kernel, body: &Sample, taps: usize, edge: Edge) -> Result<()> {
        let (Sample { x, places, .. }, rank) = (body, kernel.out.rank());
        let mut pass = Pass::new(Shader::Sample, kernel, &[x, places], Order::Given)?;
        pass.params.tensors[B].depth_stride = places.strides[rank] as u32;
        for (index, axis) in x.axes().skip(rank).enumerate() {
            (pass.params.inner[index], pass.params.inner_strides[index]) = (divisor(axis.0)?, stride(axis));
            // Vectors are aligned only if every stride is.
            pass.params.tensors[A].depth_stride |= stride(axis);
        }
        pass.choose_lanes(A);
        (pass.constants.inner_rank, pass.constants.tile_n) = (body.sizes().len() as u32, taps as u32);
        pass.constants.mode = match edge {
            Edge::Zeros => interface::Edge::Zeros,
            Edge::Border => interface::Edge::Border,
            Edge::Mirror => interface::Edge::Mirror,
            Edge::Reflect => interface::Edge::Reflect,
        } as u32;
        self.push_per_item(pass, body.depth())
    }

    fn regions(&mut self, kernel: &Kernel, body: &Sample, regions: Regions) -> Result<()> {
        let Sample { x, places, .. } = body;
        let mut pass = Pass::new(Shader::Regions, kernel, &[], Order::Given)?;
        pass.bind(A, x)?;
        pass.bind(B, places)?;
        set_strides(&mut pass.params.tensors[A].strides, x.axes().take(3));
        set_strides(&mut pass.params.tensors[B].strides, places.axes());
        pass.params.tensors[A].column_stride = 1;
        pass.choose_lanes(A);
        for (axis, entry) in (0..3).rev().zip(&mut pass.params.slides.axes) {
            (entry.size, entry.outputs) = (word(x.dims[axis])?, divisor(kernel.out.dims[axis])?);
        }
        pass.params.count = regions.ratio as u32;
        pass.constants.mode = match regions.bin {
            Bin::Average => interface::Bin::Average,
            Bin::Max => interface::Bin::Max,
            Bin::Whole => interface::Bin::Whole,
        } as u32;
        // Few bins come near the most samples, so passes are long, and the later ones are usually empty.
        let samples = body.sizes().iter().map(|&size| regions.most_samples(size)).product();
        self.push_in_turns(pass, samples, 8 * self.capabilities.max_steps, body.depth())
    }
}
