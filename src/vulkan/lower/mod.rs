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
use super::tiling::Tiling;
use super::tuning::Choices;
use crate::error::{Result, error};
use crate::kernel::{Body, Instruction, Kernel, Matrix, Op, View};
use crate::tensor::DType;

/// The buffer index of a run's scratch memory.
pub const SCRATCH: usize = usize::MAX;
/// A kernel that has taken no more than this from the start leaves it to the next to go on from there. Independent
/// small ones then need not wait for each other.
const SMALL_SCRATCH_BYTES: usize = 4 << 20;

pub fn passes(kernels: &[Kernel], capabilities: &Capabilities, tuning: &Choices) -> Result<Vec<Pass>> {
    let mut lowering = Lowering::new(capabilities, tuning, true);
    lowering.passes.reserve(kernels.len());
    for (step, kernel) in kernels.iter().enumerate() {
        let start = lowering.scratch_bytes;
        lowering.step = step;
        lowering.kernel(kernel).map_err(|error| error.at_step(step))?;
        if start > 0 || lowering.scratch_bytes > SMALL_SCRATCH_BYTES {
            lowering.scratch_bytes = 0;
        }
    }
    Ok(lowering.passes)
}

/// The passes of one kernel. Unless it `has_scratch`, it is a product whose depth an invocation can take whole.
pub fn alone(kernel: &Kernel, capabilities: &Capabilities, tuning: &Choices, has_scratch: bool) -> Result<Vec<Pass>> {
    let mut lowering = Lowering::new(capabilities, tuning, has_scratch);
    lowering.kernel(kernel).map(|()| lowering.passes)
}

/// What a tuning file can choose for a kernel, given as for `alone`.
pub fn offer(kernel: &Kernel, capabilities: &Capabilities, has_scratch: bool) -> Result<Option<Offer>> {
    let (mut offer, tuning) = (None, Choices::new());
    Lowering { offer: Some(&mut offer), ..Lowering::new(capabilities, &tuning, has_scratch) }.kernel(kernel)?;
    Ok(offer)
}

/// A product and its tilings, as a tuning file names them. The first is the one that it gets without any.
pub struct Offer {
    pub product: String,
    pub tilings: Vec<String>,
}

impl Offer {
    fn new<'a>(product: String, all: impl Iterator<Item = &'a Tiling>) -> Self {
        let mut seen = std::collections::HashSet::new();
        Self { product, tilings: all.map(Tiling::to_string).filter(|name| seen.insert(name.clone())).collect() }
    }
}

/// Whether the shaders that compute in f32 read this body's `dtype`.
fn takes(body: &Body, dtype: DType) -> bool {
    dtype == DType::F32 || (matches!(dtype, DType::F16 | DType::BF16) && !matches!(body, Body::Normalize { .. }))
}

struct Lowering<'a> {
    capabilities: &'a Capabilities,
    tuning: &'a Choices,
    has_scratch: bool,
    /// Where a product leaves its offer, if that is wanted.
    offer: Option<&'a mut Option<Offer>>,
    passes: Vec<Pass>,
    step: usize,
    /// Where the scratch memory that is taken ends.
    scratch_bytes: usize,
}

impl<'a> Lowering<'a> {
    fn new(capabilities: &'a Capabilities, tuning: &'a Choices, has_scratch: bool) -> Self {
        Self { capabilities, tuning, has_scratch, offer: None, passes: Vec::new(), step: 0, scratch_bytes: 0 }
    }

    fn kernel(&mut self, kernel: &Kernel) -> Result<()> {
        let has_loop =
            |it: &Instruction| it.op == Op::Rem || (matches!(it.op, Op::Div | Op::Pow) && !it.dtype.is_float());
        self.capabilities.require_lane_addresses(kernel.expr.code.iter().any(has_loop))?;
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
            body if !takes(body, input_type) => {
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
