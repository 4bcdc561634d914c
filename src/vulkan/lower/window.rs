//! Pooling and depthwise convolution, and the sliding geometry that they share with Conv.

use super::Lowering;
use super::pass::{A, B, Order, Pass, divisor, set_strides, word};
use crate::error::Result;
use crate::kernel::{Geometry, Kernel, PANEL, View, WindowOp};
use crate::tensor::DType;
use crate::vulkan::interface::{Access, Pool, Shader};

/// The most taps of a flat window that has its own pipeline.
const UNROLLED_TAPS: usize = 25;

impl Pass {
    /// Makes `x` the tensor A that windows slide over.
    pub(super) fn set_sliding(&mut self, x: &View, out: &View, geometry: &Geometry) -> Result<()> {
        self.bind(A, x)?;
        set_strides(&mut self.params.tensors[A].strides, x.axes().take(4));
        self.params.tensors[A].column_stride = 1;
        for (axis, entry) in (0..3).rev().zip(&mut self.params.slides.axes) {
            let (slide, size, outputs) = (geometry.0[axis], x.dims[axis + 1], out.dims[axis + 1]);
            let (stride, dilation) = (if outputs > 1 { slide.stride } else { 1 }, slide.dilation.min(slide.span()));
            // Every coordinate, and every difference of two, then fits in an i32.
            word(((outputs - 1) * stride + slide.span()).max(slide.pad_begin + size + slide.pad_end))?;
            (entry.outputs, entry.taps) = (divisor(outputs)?, divisor(slide.taps)?);
            (entry.size, entry.pad_begin) = (size as u32, slide.pad_begin as u32);
            (entry.stride, entry.dilation) = (stride as u32, dilation as u32);
        }
        Ok(())
    }

    /// Makes `packed` the tensor B.
    pub(super) fn set_packed(&mut self, packed: &View) -> Result<()> {
        self.params.tensors[B].column_stride = (packed.dims[packed.rank() - 2] * PANEL) as u32;
        self.constants.set_access(B, if self.constants.lanes == 4 { Access::Vector } else { Access::Scalar });
        self.bind(B, packed)
    }
}

impl Lowering<'_> {
    pub(super) fn window(&mut self, kernel: &Kernel, op: &WindowOp, x: &View, geometry: &Geometry) -> Result<()> {
        let mut pass = Pass::new(Shader::Window, kernel, &[], Order::Given)?;
        pass.set_sliding(x, &kernel.out, geometry)?;
        pass.choose_lanes(A);
        pass.constants.r#type = pass.computed_type(x.dtype);
        if geometry.0[0].taps == 1 && geometry.taps() <= UNROLLED_TAPS.min(self.capabilities.max_steps) {
            [pass.constants.thread_m, pass.constants.thread_n] = [1, 2].map(|axis| geometry.0[axis].taps as u32);
        }
        let slides = (0..3).rev().zip(&mut pass.params.slides.axes);
        pass.constants.mode = match op {
            WindowOp::Max => Pool::Max,
            WindowOp::ArgMax { steps } => {
                slides.for_each(|(axis, entry)| entry.index_step = steps[axis] as u64);
                Pool::ArgMax
            }
            WindowOp::Average { count_padding } => {
                for (axis, entry) in slides {
                    let padding = [entry.pad_begin, geometry.0[axis].pad_end as u32];
                    let [before, after] = if *count_padding { padding } else { [0; 2] };
                    entry.counted = u64::from(before.wrapping_neg()) | u64::from(entry.size + after) << 32;
                }
                Pool::Average
            }
            WindowOp::Depthwise(weights) => {
                pass.set_packed(weights)?;
                pass.constants.weight_type = pass.computed_type(weights.dtype);
                Pool::Depthwise
            }
        } as u32;

        self.push_in_turns(pass, geometry.taps(), self.capabilities.max_steps, geometry.taps())
    }

    /// Adds passes that take `most` of the `steps` each, and hand over two words for each element.
    ///
    /// In all of them together an element usually needs `reads`.
    pub(super) fn push_in_turns(&mut self, mut pass: Pass, steps: usize, most: usize, reads: usize) -> Result<()> {
        let turns = (word(steps)? as usize).div_ceil(most);
        if turns > 1 {
            let running = [(); 2].map(|()| self.scratch(DType::U64, &[pass.rows * pass.columns]));
            for partials in running.iter().cycle().take(turns - 1) {
                pass.params.depth += most as u32;
                let earlier = pass.split_off_earlier(partials)?;
                self.push_per_item(earlier, reads.min(most))?;
                pass.params.first_depth = pass.params.depth;
            }
        }
        pass.params.depth = steps as u32;
        let left = reads.saturating_sub(pass.params.first_depth as usize);
        self.push_per_item(pass, left)
    }
}
