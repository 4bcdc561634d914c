//! A loaded network.

mod builder;
mod summary;
mod trials;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

pub use self::builder::{AttributeValue, ProgramBuilder};
pub use self::summary::ModelSummary;
use super::binding::Binding;
use super::logging::Origin;
use super::ports::PortIndex;
use crate::error::{Result, error};
use crate::handle::{Handle, Precision};
use crate::log::tree;
use crate::plan::{self, Halving, Outline, Planner};
use crate::program::{self, ExternalFiles, Graph, Port, Source};

/// A graph with its weights, ready to be prepared on any device. Clones share it.
///
/// It holds its own copy of all that it needs: after loading, the file or buffer may change or go away.
#[derive(Clone)]
pub struct Program(pub(super) Arc<Loaded>);

pub(super) struct Loaded {
    pub graph: Graph,
    outline: Outline,
    pub origin: Origin,
    pub input_index: PortIndex,
    pub output_index: PortIndex,
}

impl Program {
    /// Loads an ONNX file, and the weight files that it names inside its folder, on `handle`'s threads.
    ///
    /// The files are mapped, so they must not be rewritten in place during the call.
    pub fn load(handle: &Handle, path: impl AsRef<Path>) -> Result<Self> {
        let (origin, _heap) = (Origin::file(path.as_ref()), handle.heap.enter());
        let _entry = handle.log.is_on().then(|| origin.log_load(handle));
        with_file(path.as_ref(), |graph| Self::new(handle, graph, origin)).inspect_err(tree::note_failure)
    }

    /// Loads the contents of an ONNX file. Weight files that it names are looked for in `weights_folder`.
    pub fn from_bytes(handle: &Handle, bytes: &[u8], weights_folder: Option<&Path>) -> Result<Self> {
        let _entry = handle.log.is_on().then(|| Origin::Memory.log_load(handle));
        let _heap = handle.heap.enter();
        let load = |graph| Self::new(handle, graph, Origin::Memory);
        Source::lend(bytes, |source| load(program::read(source, ExternalFiles::inside(weights_folder))?))
            .inspect_err(tree::note_failure)
    }

    fn new(handle: &Handle, mut graph: Graph, origin: Origin) -> Result<Self> {
        let causes = plan::unsupported(&graph);
        if !causes.is_empty() {
            return Err(error!(NotImplemented, "the model cannot run:\n  {}", causes.join("\n  ")));
        }
        let halving = Halving { kept: handle.keep_f32.as_ref(), rounds_filters: handle.backend.has_matrix_units() };
        plan::simplify(&mut graph, &handle.cpu, (handle.precision == Precision::F16).then_some(&halving))?;
        Ok(Self::from_simplified(graph, origin))
    }

    pub(super) fn from_simplified(graph: Graph, origin: Origin) -> Self {
        Self(Arc::new(Loaded {
            outline: Outline::new(&graph),
            input_index: PortIndex::new("input", &graph.inputs),
            output_index: PortIndex::new("output", &graph.outputs),
            graph,
            origin,
        }))
    }

    pub(crate) fn planner(&self, inlines: bool) -> Planner<'_> {
        Planner { graph: &self.0.graph, outline: &self.0.outline, inlines }
    }

    /// Whether a plan is made for the values of this input, and not only for its shape.
    pub(super) fn is_decided_by(&self, index: usize, input: &Binding) -> bool {
        // A cache that has room is not dense, and keeps growing where it lies.
        input.state.is_none_or(|state| state.room.is_none())
            && self.0.outline.decides(self.inputs()[index].value, input.dtype, &input.dims)
    }

    /// What a prediction must be given. Weights that the file also lists as inputs are not among them.
    pub fn inputs(&self) -> &[Port] {
        &self.0.graph.inputs
    }

    /// What a prediction gives.
    pub fn outputs(&self) -> &[Port] {
        &self.0.graph.outputs
    }

    /// The host memory that the weights take.
    pub fn weight_bytes(&self) -> usize {
        let constants = self.0.graph.values.iter().filter_map(|value| value.constant.as_ref());
        let sizes: HashMap<_, _> = constants.map(|c| (Arc::as_ptr(&c.storage), c.storage.bytes().len())).collect();
        sizes.values().sum()
    }
}

fn with_file<T>(path: &Path, use_graph: impl FnOnce(Graph) -> Result<T>) -> Result<T> {
    let graph = Source::map(path).and_then(|source| program::read(source, ExternalFiles::beside(path)));
    graph.and_then(use_graph).map_err(|error| error.context(format_args!("{path:?}")))
}
