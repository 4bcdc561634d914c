//! What a plan does, in the names of the ONNX file.

use std::collections::BTreeMap;

use super::MemoryNeeds;
use super::prepared::{Prepared, node_names};
use crate::kernel::{Body, Kernel, View};
use crate::plan::Fate;
use crate::program::Graph;
use crate::tensor::DType;

/// How an executor runs one set of input shapes.
#[derive(Clone, Debug)]
pub struct PlanReport {
    /// The kernels, in order.
    pub steps: Vec<StepReport>,
    /// The type and shape of each output.
    pub outputs: Vec<(DType, Vec<usize>)>,
    /// The memory for intermediate tensors and the kernels' scratch space. On a GPU it includes the two copies that
    /// each input and output takes if it is in host memory. An executor keeps the most that any of its plans needs.
    pub working_bytes: usize,
    /// What became of each named tensor.
    pub tensors: BTreeMap<String, TensorFate>,
}

/// One kernel of a plan.
#[derive(Clone, Debug)]
pub struct StepReport {
    /// What it computes, such as `gemm f32[128, 1536] k=384 + add,gelu`.
    pub kernel: String,
    /// How the device computes it.
    pub strategy: String,
    /// The ONNX nodes whose work it does.
    pub nodes: Vec<String>,
    /// Arithmetic operations of the direct method, a multiply-add counting as two.
    pub flops: u64,
    /// The size of what it reads and writes, with each element counted once.
    pub bytes: u64,
}

/// What a plan does with a tensor of the ONNX file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TensorFate {
    /// It is an input, or a view of one, with this shape.
    Input(Vec<usize>),
    /// The step writes it to memory, with this shape.
    Stored(usize, Vec<usize>),
    /// The step computes it in passing.
    Fused(usize),
    /// It is not computed during a run: it is a weight, follows from shapes and weights, or is not needed.
    Folded,
}

impl PlanReport {
    pub(super) fn new(prepared: &Prepared, graph: &Graph) -> Self {
        let plan = &prepared.plan;
        let step = |index: usize| StepReport {
            kernel: plan.kernels[index].to_string(),
            strategy: prepared.schedule.strategy(index),
            nodes: node_names(plan, graph, index).map(Into::into).collect(),
            flops: plan.kernels[index].flops(),
            bytes: bytes_moved(&plan.kernels[index]),
        };
        let fate = |fate: &Fate| match fate {
            Fate::Input(view) => TensorFate::Input(view.dims.to_vec()),
            Fate::Stored { step, view } => TensorFate::Stored(*step, view.dims.to_vec()),
            Fate::Fused { step } => TensorFate::Fused(*step),
            Fate::Folded => TensorFate::Folded,
        };
        let named = graph.values.iter().zip(&plan.fates).filter(|(value, _)| !value.name.is_empty());
        let needs = MemoryNeeds::of(prepared);
        Self {
            steps: (0..plan.kernels.len()).map(step).collect(),
            outputs: plan.outputs.iter().map(|(dtype, dims)| (*dtype, dims.to_vec())).collect(),
            working_bytes: needs.scratch_bytes + needs.staging_bytes,
            tensors: named.map(|(value, known)| (value.name.clone(), fate(known))).collect(),
        }
    }
}

fn bytes_moved(kernel: &Kernel) -> u64 {
    let size = |view: &View| {
        let is_table = matches!(&kernel.body, Body::Gather { data, .. } if data == view);
        let elements = if is_table { kernel.out.len() } else { view.len() };
        view.byte_range().len().min(elements * view.dtype.size()) as u64
    };
    kernel.reads().chain([&kernel.out]).map(size).sum()
}
