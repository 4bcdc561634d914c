//! Takes the weights out of the file at load: packed for the kernels that want that, and else as they are.
//!
//! Most of the time goes to the system, which maps and clears pages. So each thread takes whole weights, and no two
//! wait for the same page. That is only for weights that come straight from the file in one copy, so that the peak of
//! the memory never depends on timing.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use super::Halving;
use super::simplify::Editor;
use crate::cpu::Cpu;
use crate::error::Result;
use crate::kernel::{Backend, Body, ReduceOp, View};
use crate::ops::{Builder, Operator};
use crate::program::{Constant, Graph, Node, Storage};
use crate::sync::lock;
use crate::tensor::{Allowance, DType, Heap, HostMemory};

/// For each thread, the weights that are held twice: as read and as packed. A larger weight takes all the threads.
const WAVE_BYTES: usize = 8 << 20;
/// Less is not worth starting threads for.
const SHARED_BYTES: usize = 1 << 20;
/// A huge page.
const COPY_BYTES: usize = 2 << 20;

/// An input of a node that is to be packed.
#[derive(Clone, Copy)]
struct Job {
    node: usize,
    input: usize,
    narrows: bool,
}

type Packing = Arc<OnceLock<Result<Constant>>>;

impl Job {
    fn weights(self, graph: &Graph) -> Option<&Constant> {
        graph.constant(graph.nodes[self.node].input(self.input)?)
    }

    /// With a `limit` of zero it only lists the copies that it would make.
    fn lower<'a>(self, graph: &Graph, cpu: &'a dyn Backend, limit: usize) -> Result<Option<(View, Builder<'a>)>> {
        let (node, mut b) = (&graph.nodes[self.node], Builder { folder: Some((cpu, limit)), ..Builder::default() });
        let (Some((_, pack)), Some(weights)) = (Operator::of(node).weights, self.weights(graph)) else {
            return Ok(None);
        };
        let view = b.import(weights);
        let view = if self.narrows { b.cast(&view, DType::F16)? } else { view };
        pack(&mut b, node, &view).map(|packed| Some((packed?, b))).map_err(|error| error.context(node))
    }

    fn run(self, graph: &Graph, cpu: &dyn Backend) -> Result<Constant> {
        let packed = self.lower(graph, cpu, usize::MAX)?.and_then(|(packed, b)| b.as_constant(&packed));
        Ok(packed.expect("the builder has no limit"))
    }

    fn give(self, editor: &mut Editor, packed: Constant) {
        let dims = self.weights(editor.graph).expect("it has been packed").view.dims.clone();
        editor.graph.nodes[self.node].packed.push((self.input, dims));
        editor.set_input(self.node, self.input, packed);
    }
}

/// With `halving`, the f32 weights that it names are rounded to f16.
pub fn pack(editor: &mut Editor, halving: Option<&Halving>) -> Result<()> {
    // A `Weak` keeps the address that identifies a storage from being used again.
    let mut known: HashMap<(usize, Vec<View>), (Weak<Storage>, Packing)> = HashMap::new();
    let mut wave = Wave::default();
    for node in 0..editor.graph.nodes.len() {
        for &input in Operator::of(&editor.graph.nodes[node]).weights.map_or(&[][..], |(inputs, _)| inputs) {
            let mut job = Job { node, input, narrows: false };
            let Some(weights) = job.weights(editor.graph) else { continue };
            let is_wanted =
                halving.is_some_and(|halving| halving.rounds(&editor.graph.nodes[node], &weights.view.dims));
            job.narrows = is_wanted && fits_f16(editor, weights)?;
            // Nodes share a packing if they would make it by the same copies.
            let Some((out, dry)) = job.lower(editor.graph, editor.cpu, 0)? else { continue };
            let copies = dry.steps.iter().flat_map(|step| step.kernel.reads().chain([&step.kernel.out]));
            let is_one_copy = dry.steps.iter().all(|step| step.kernel.out.buffer == out.buffer);
            let waits = is_one_copy && weights.storage.is_borrowed() && weights.storage.size() <= WAVE_BYTES;
            let packed_bytes = out.byte_range().len();
            let key = (Arc::as_ptr(&weights.storage).addr(), copies.cloned().chain([out]).collect());
            let is_new = !known.contains_key(&key);
            let packing = known.entry(key).or_insert((Arc::downgrade(&weights.storage), Packing::default())).1.clone();
            drop(dry);
            if waits {
                // Counted here, so that it does not matter which thread does the job.
                Allowance::spend(is_new.into(), packed_bytes)?;
                wave.bytes += weights.storage.size();
                wave.jobs.push((job, packing, is_new));
            } else {
                let packed = packing.get_or_init(|| job.run(editor.graph, editor.cpu)).clone()?;
                job.give(editor, packed);
            }
            if wave.bytes > WAVE_BYTES * editor.cpu.threads() {
                std::mem::take(&mut wave).finish(editor)?;
            }
        }
    }
    wave.finish(editor)
}

/// Jobs that run side by side.
#[derive(Default)]
struct Wave {
    /// With each, whether it is the one that makes its packing.
    jobs: Vec<(Job, Packing, bool)>,
    bytes: usize,
}

impl Wave {
    fn finish(self, editor: &mut Editor) -> Result<()> {
        let (graph, alone, heap) = (&*editor.graph, editor.cpu.alone(), Heap::current());
        let cpu = if self.bytes < SHARED_BYTES { &alone } else { editor.cpu };
        cpu.for_each(self.jobs.len(), &|task| {
            if let (job, packing, true) = &self.jobs[task] {
                let (_heap, _allowance) = (heap.as_ref().map(Heap::enter), Allowance::suspend());
                packing.get_or_init(|| job.run(graph, &alone));
            }
        })?;
        for (job, packing, _) in self.jobs {
            job.give(editor, packing.get().expect("its task has run").clone()?);
        }
        Ok(())
    }
}

/// Whether they are f32, and f16 can hold them.
fn fits_f16(editor: &Editor, weights: &Constant) -> Result<bool> {
    if weights.view.dtype != DType::F32 {
        return Ok(false);
    }
    let mut b = editor.builder(usize::MAX);
    let x = b.import(weights);
    let mut magnitude = |op| -> Result<f64> {
        let extreme = b.compute(Body::Reduce { op, x: x.clone() }, &[])?;
        Ok(b.as_scalar(&extreme).map_or(f64::NAN, |value| value.to_f64().abs()))
    };
    let (low, high) = (magnitude(ReduceOp::Min)?, magnitude(ReduceOp::Max)?);
    Ok(super::suits_f16(low.max(high)) && !(low + high).is_nan())
}

/// Copies the constants that still point into the source.
pub fn detach(graph: &mut Graph, cpu: &Cpu) -> Result<()> {
    let mut copies: HashMap<usize, Arc<Storage>> = HashMap::new();
    let attributes = graph.nodes.iter_mut().flat_map(Node::tensors_mut);
    for constant in graph.values.iter_mut().filter_map(|value| value.constant.as_mut()).chain(attributes) {
        if constant.storage.is_borrowed() {
            // No borrowed storage is made from here on, so an address never stands for two of them.
            constant.storage = match copies.entry(Arc::as_ptr(&constant.storage).addr()) {
                Entry::Occupied(entry) => entry.get().clone(),
                Entry::Vacant(entry) => entry.insert(copy_of(&constant.storage, cpu)?).clone(),
            };
        }
    }
    Ok(())
}

/// A table of embeddings may be half a model, so it leaves the process's memory as it is copied.
fn copy_of(source: &Storage, cpu: &Cpu) -> Result<Arc<Storage>> {
    let mut memory = HostMemory::to_fill(source.size())?;
    let parts = Vec::from_iter(memory.chunks_mut(COPY_BYTES).map(Mutex::new));
    cpu.for_each(parts.len(), &|task| {
        let mut part = lock(&parts[task]);
        let range = task * COPY_BYTES..task * COPY_BYTES + part.len();
        part.copy_from_slice(&source.bytes()[range.clone()]);
        source.release(range);
    })?;
    Ok(Storage::owned(memory))
}
