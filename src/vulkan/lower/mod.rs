//! Turns kernels into passes: which shader, specialised how, with what parameters, over how many workgroups.
//!
//! Nothing here calls Vulkan or knows an address. Sizes reach a pipeline's constants only through the choice of tile,
//! the number of axes, and whether vectors are aligned.

mod attention;
mod custom;
mod elementwise;
mod expression;
mod fft;
mod pass;
mod product;
mod quantized;
mod reduction;
mod resample;
mod sample;
mod scan;
mod scatter;
mod sort;
mod window;
mod winograd;

pub use expression::type_code;
pub use pass::{Binding, ELEMENT_WORK, Pass, Strategy, THREADS, divisor, word};

use super::capabilities::Capabilities;
use crate::error::{Result, error};
use crate::kernel::{Body, Kernel, Matrix, View};
use crate::tensor::DType;

/// The buffer index of a run's scratch memory. Each kernel uses it from the start.
pub const SCRATCH: usize = usize::MAX;

pub fn passes(kernels: &[Kernel], capabilities: &Capabilities) -> Result<Vec<Pass>> {
    let mut lowering = Lowering { capabilities, passes: Vec::with_capacity(kernels.len()), step: 0, scratch_bytes: 0 };
    for (step, kernel) in kernels.iter().enumerate() {
        (lowering.step, lowering.scratch_bytes) = (step, 0);
        lowering.kernel(kernel).map_err(|error| error.at_step(step))?;
    }
    Ok(lowering.passes)
}

struct Lowering<'a> {
    capabilities: &'a Capabilities,
    passes: Vec<Pass>,
    step: usize,
    /// How much the current kernel has taken.
    scratch_bytes: usize,
}

impl Lowering<'_> {
    fn kernel(&mut self, kernel: &Kernel) -> Result<()> {
        let input_type = kernel.body.views().first().map_or(DType::F32, |view| view.dtype);
        match &kernel.body {
            Body::Map => self.map(kernel),
            Body::Gather { data, indices } => self.gather(kernel, data, indices),
            Body::Reduce { op, x } => self.reduce(kernel, *op, x),
            Body::Resample { x, tables } => self.resample(kernel, x, tables),
            Body::Custom { code, x, parameters } => self.custom(kernel, code, x, parameters),
            Body::Attention(body) => self.attention(kernel, body),
            Body::Fft(body) => self.fft(kernel, body),
            Body::Sample(body) => self.sample(kernel, body),
            Body::Quantized(body) => self.quantized(kernel, body),
            Body::Scan(body) => self.scan(kernel, body),
            Body::Scatter(body) => self.scatter(kernel, body),
            Body::Sort(body) => self.sort(kernel, body),
            Body::Winograd(body) => self.winograd(kernel, body),
            Body::Gemm { a, b: Matrix::Strided(b) } if input_type == DType::F64 || !input_type.is_float() => {
                self.dot(kernel, a, b)
            }
            body if input_type != DType::F32 => {
                Err(error!(NotImplemented, "Vulkan computes {} in f32, not in {input_type}", body.name()))
            }
            Body::Gemm { a, b } => self.gemm(kernel, a, b),
            Body::Conv { x, weights, geometry } => self.conv(kernel, x, weights, geometry),
            Body::Window { op, x, geometry } => self.window(kernel, op, x, geometry),
            Body::Normalize { op, x } => self.normalize(kernel, *op, x),
        }
    }

    /// A dense tensor in scratch memory that no other of this kernel overlaps.
    fn scratch(&mut self, dtype: DType, dims: &[usize]) -> View {
        let mut view = View::dense(SCRATCH, dtype, dims);
        view.offset = self.scratch_bytes / dtype.size();
        self.scratch_bytes = view.byte_range().end.next_multiple_of(16);
        view
    }

    /// Adds `pass`, whose workgroups each do `group_work` arithmetic operations, or their worth in memory traffic.
    fn push(&mut self, mut pass: Pass, groups: usize, group_work: usize) -> Result<()> {
        self.capabilities.require_float64(pass.module.float64)?;
        pass::word(groups)?;
        (pass.step, pass.groups, pass.group_work) = (self.step, groups, group_work as u64);
        self.passes.push(pass);
        Ok(())
    }
}
