//! From a graph and the shapes of its inputs to a list of kernels over a few buffers.

mod arena;
mod attention;
mod bands;
mod fuse;
mod lower;
mod peephole;
mod rewrite;
mod simplify;
mod winograd;

use std::collections::HashMap;
use std::sync::Arc;

pub use lower::{PlannedInput, deciding_inputs};
pub use simplify::{simplify, unsupported};
use smallvec::SmallVec;

use self::bands::Cut;
pub use self::bands::{Banded, Banding, Piece};
use self::winograd::Derived;
use crate::error::Result;
use crate::kernel::{DeviceKind, Kernel, View};
use crate::ops::{Buffer, Step, Update};
use crate::program::{Graph, Storage};
use crate::tensor::{DType, Dims};

/// The buffer that holds every temporary. The inputs follow it, then the outputs, then the constants.
pub const ARENA: usize = 0;

/// What a plan is optimised for.
#[derive(Clone, Copy)]
pub struct Target {
    /// The device for which to consider Winograd's method.
    pub winograd: Option<DeviceKind>,
    pub banding: Banding,
}

impl Target {
    /// Fused, but with no strategy of any device's.
    pub const GENERAL: Self = Self { winograd: None, banding: Banding { large_bytes: usize::MAX, pixels: 1 } };

    /// The CPU's bands are to stay in the cache. A GPU's only save memory, and each must fill the chip.
    pub fn new(device: DeviceKind, threads: usize, band_bytes: Option<usize>) -> Self {
        let is_cpu = device == DeviceKind::Cpu;
        let (usual_bytes, usual_pixels) = if is_cpu { (16 << 20, 1024 * threads) } else { (256 << 20, 48 << 10) };
        let large_bytes = band_bytes.unwrap_or(usual_bytes);
        let pixels = (large_bytes.min(usual_bytes) / (usual_bytes / usual_pixels)).max(1);
        Self { winograd: Some(device), banding: Banding { large_bytes, pixels } }
    }
}

pub struct Plan {
    pub kernels: Vec<Kernel>,
    /// For each kernel, the indices of the graph nodes whose work it does, in order.
    pub nodes: Vec<SmallVec<[usize; 4]>>,
    pub outputs: Vec<(DType, Dims)>,
    /// For each output, what it does to the state that it replaces.
    pub updates: Vec<Update>,
    pub constants: Vec<Arc<Storage>>,
    /// Those of the constants that must be computed before a run.
    pub derived: Vec<Derived>,
    pub arena_bytes: usize,
    /// What became of each graph value.
    pub fates: Vec<Fate>,
    /// The tensors that exist only a band at a time. Their fate is `Fused`.
    pub banded: Vec<Banded>,
}

/// What became of a tensor of the ONNX file.
#[derive(Clone, Debug, PartialEq)]
pub enum Fate {
    /// The caller supplies it, or it is a view of what the caller supplies.
    Input(Box<View>),
    /// It is in the view from the end of `step` until its last reader has run.
    Stored { step: usize, view: Box<View> },
    /// `step` computes it in passing.
    Fused { step: usize },
    /// It is known before the run, or no output depends on it.
    Folded,
}

impl Plan {
    /// Without a `target`, nothing is fused and no memory is reused. Tensors whose names are `pinned` stay stored.
    ///
    /// `output_strides` has the row strides of the first outputs. The others are dense.
    pub fn new(
        graph: &Graph,
        inputs: &[PlannedInput],
        output_strides: &[Option<usize>],
        target: Option<Target>,
        pinned: &dyn Fn(&str) -> bool,
    ) -> Result<Self> {
        let lower::Lowered { mut buffers, mut steps, values, outputs, updates } =
            lower::lower(graph, inputs, output_strides)?;
        let mut is_pinned = vec![false; buffers.len()];
        for (_, view) in graph.values.iter().zip(&values).filter(|(value, _)| pinned(&value.name)) {
            view.iter().for_each(|view| is_pinned[view.buffer] = true);
        }
        let (derived, cuts) =
            target.map(|target| optimize(&mut steps, &mut buffers, is_pinned, target)).unwrap_or_default();
        let (offsets, arena_bytes) = arena::place(&steps, &buffers, target.is_some());

        let mut numbering =
            Numbering { graph, buffers: &buffers, offsets, constants: Vec::new(), known: HashMap::new() };
        let (mut last_writer, mut fused_into) = (vec![None; buffers.len()], vec![None; buffers.len()]);
        for (index, step) in steps.iter().enumerate() {
            last_writer[step.kernel.out.buffer] = Some(index);
            step.absorbed.iter().for_each(|&buffer| fused_into[buffer] = Some(index));
        }
        let locate = |cut: &Cut| {
            Some(Banded::new(cut, fused_into[cut.buffer]?, graph, &values, &last_writer, &numbering.offsets))
        };
        let banded = cuts.iter().filter_map(locate).collect();
        let fate = |view: Option<View>| {
            let Some(mut view) = view else { return Fate::Folded };
            match (&buffers[view.buffer], last_writer[view.buffer], fused_into[view.buffer]) {
                (Buffer::Input(_), ..) => Fate::Input(numbering.renumber(&mut view).clone().into()),
                (_, Some(step), _) => Fate::Stored { step, view: numbering.renumber(&mut view).clone().into() },
                (_, _, Some(step)) => Fate::Fused { step },
                _ => Fate::Folded,
            }
        };
        let mut fates: Vec<_> = values.into_iter().map(fate).collect();
        // An output that is copied to its buffer is stored there, even if what was copied is not.
        for (buffer, step) in buffers.iter().zip(last_writer) {
            if let (&Buffer::Output(index), Some(step)) = (buffer, step)
                && let fate @ (Fate::Fused { .. } | Fate::Folded) = &mut fates[graph.outputs[index].value]
            {
                let (dtype, dims) = &outputs[index];
                let view = View::dense(1 + inputs.len() + index, *dtype, dims);
                *fate = Fate::Stored {
                    step,
                    view: view.with_row_stride(output_strides.get(index).copied().flatten()).into(),
                };
            }
        }

        let (mut kernels, mut all_nodes) = (Vec::with_capacity(steps.len()), Vec::with_capacity(steps.len()));
        for (index, Step { mut kernel, mut nodes, .. }) in steps.into_iter().enumerate() {
            for view in kernel.views_mut() {
                numbering.renumber(view);
            }
            nodes.sort_unstable();
            nodes.dedup();
            for absorbed in nodes.iter().flat_map(|&node| &graph.nodes[node].absorbed) {
                fates[absorbed.hidden] = Fate::Fused { step: index };
            }
            kernels.push(kernel);
            all_nodes.push(nodes);
        }
        let constants = numbering.constants;
        Ok(Self { kernels, nodes: all_nodes, outputs, updates, constants, derived, arena_bytes, fates, banded })
    }
}

fn optimize(
    steps: &mut Vec<Step>,
    buffers: &mut Vec<Buffer>,
    mut is_pinned: Vec<bool>,
    target: Target,
) -> (Vec<Derived>, Vec<Cut>) {
    let derived = target.winograd.map(|device| winograd::substitute(steps, buffers, device)).unwrap_or_default();
    is_pinned.resize(buffers.len(), false);
    let is_temporary = buffers.iter().map(|buffer| matches!(buffer, Buffer::Temporary { .. }));
    let removable: Vec<_> =
        is_temporary.zip(is_pinned).map(|(is_temporary, is_pinned)| is_temporary && !is_pinned).collect();
    attention::recognise(steps, &removable);
    fuse::fuse(steps, buffers, &removable);
    if !derived.is_empty() {
        winograd::merge_pools(steps, &removable);
    }
    (derived, bands::split(steps, buffers, &removable, target.banding))
}

/// Turns the builder's many buffers into the few that a run is given.
struct Numbering<'a> {
    graph: &'a Graph,
    buffers: &'a [Buffer],
    offsets: Vec<Option<usize>>,
    constants: Vec<Arc<Storage>>,
    known: HashMap<*const Storage, usize>,
}

impl Numbering<'_> {
    fn renumber<'v>(&mut self, view: &'v mut View) -> &'v View {
        let (inputs, outputs) = (self.graph.inputs.len(), self.graph.outputs.len());
        view.buffer = match &self.buffers[view.buffer] {
            Buffer::Temporary { .. } => {
                view.offset += self.offsets[view.buffer].unwrap_or(0) / view.dtype.size();
                ARENA
            }
            Buffer::Input(index) | Buffer::Appended(index) => 1 + index,
            Buffer::Output(index) => 1 + inputs + index,
            Buffer::Constant(storage) => *self.known.entry(Arc::as_ptr(storage)).or_insert_with(|| {
                self.constants.push(storage.clone());
                inputs + outputs + self.constants.len()
            }),
        };
        view
    }
}
