//! What a plan does, in the names of the ONNX file.

use std::collections::BTreeMap;

use super::MemoryNeeds;
use super::prepared::{Prepared, node_names};
use crate::kernel::{Body, Kernel, View};
use crate::plan::Fate;
use crate::program::Graph;
use crate::tensor::DType;

/// How an executor runs one set of input shapes, or where computed values decide shapes or branches, of inputs.
#[derive(Clone, Debug, Default)]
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

/// One kernel of a plan, or something that the host does between two plans.
#[derive(Clone, Debug)]
pub struct StepReport {
    /// What it computes, such as `gemm f32[128, 1536] k=384 + add,gelu`.
    pub kernel: String,
    /// How the device computes it.
    pub strategy: String,
    /// The ONNX nodes whose work it does.
    pub nodes: Vec<String>,
    /// How often it runs: more than once only in a loop that is not unrolled.
    pub runs: u64,
    /// Arithmetic operations of the direct method in all runs, a multiply-add counting as two.
    pub flops: u64,
    /// The size of what it reads and writes, with each element counted once for each run.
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

impl StepReport {
    /// The strategy of a step that reads a value back, steers a branch or a loop, or computes a serial operator.
    pub const HOST: &str = "host";

    pub(super) fn list(prepared: &Prepared, graph: &Graph) -> impl Iterator<Item = Self> {
        let plan = &prepared.plan;
        let step = move |index: usize| Self {
            kernel: plan.kernels[index].to_string(),
            strategy: prepared.schedule.strategy(index),
            nodes: node_names(plan, graph, index).map(Into::into).collect(),
            runs: 1,
            flops: plan.kernels[index].flops(),
            bytes: bytes_moved(&plan.kernels[index]),
        };
        (0..plan.kernels.len()).map(step)
    }
}

impl PlanReport {
    /// Appends the steps of a plan.
    pub(super) fn add(&mut self, prepared: &Prepared, graph: &Graph) {
        let (plan, first) = (&prepared.plan, self.steps.len());
        let fate = |fate: &Fate| match fate {
            Fate::Input(view) => TensorFate::Input(view.dims.to_vec()),
            Fate::Stored { step, view } => TensorFate::Stored(first + step, view.dims.to_vec()),
            Fate::Fused { step } => TensorFate::Fused(first + step),
            Fate::Folded => TensorFate::Folded,
        };
        if self.tensors.is_empty() {
            let named = graph.values.iter().filter(|value| !value.name.is_empty());
            self.tensors = named.map(|value| (value.name.clone(), TensorFate::Folded)).collect();
        }
        for (value, known) in &plan.fates(graph).0 {
            // A later segment sees an earlier one's tensors as inputs, and subgraphs may share names.
            if let Some(entry @ TensorFate::Folded) = self.tensors.get_mut(&graph.values[*value].name) {
                *entry = fate(known);
            }
        }
        let needs = MemoryNeeds::of(prepared);
        self.steps.extend(StepReport::list(prepared, graph));
        self.working_bytes = self.working_bytes.max(needs.scratch_bytes + needs.staging_bytes);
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
