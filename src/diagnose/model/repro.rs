//! Cuts one step out of a model, as a model of its own that plans the same kernel.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use super::restore::Restorer;
use super::witness;
use crate::error::{Result, error};
use crate::executor::inspect::Inspection;
use crate::executor::{AttributeValue, Executor, Input, StepReport};
use crate::kernel::{Backend, DeviceInfo, DeviceKind, View, inverse_permutation};
use crate::ops::flow::Role;
use crate::plan::{Fate, Plan};
use crate::program::{Dim, Graph, Node, ValueId, gather};
use crate::tensor::{Dims, Tensor};

/// The folder of ONNX's test cases that holds one set of tensors.
const DATA: &str = "test_data_set_0";

/// One step of a plan as a small ONNX model, with what goes in and what should come out.
///
/// A tensor that the step reads or writes in another order than row-major, such as channels-last, enters or leaves
/// through a Transpose, which costs no step and keeps the kernel's strides.
pub struct Repro {
    /// The ONNX file.
    pub model: Vec<u8>,
    /// What the CPU computes for the step to read, by name.
    pub inputs: Vec<(String, Tensor)>,
    /// What the CPU makes of them; or the reference, if the executor is on the CPU.
    pub outputs: Vec<(String, Tensor)>,
    /// The library, the device and the step, in a few lines.
    pub description: String,
}

impl Repro {
    /// For step `step` of `executor`'s plan for `inputs`. Only the segments of a network that has any run on the device.
    pub fn new(executor: &Executor, inputs: &[Input], step: usize) -> Result<Self> {
        let mut repro = None;
        let steps = executor.inspect(inputs, &mut |inspection| {
            let own = step.checked_sub(inspection.earlier.len()).filter(|&own| own < inspection.plan().kernels.len());
            own.into_iter().try_for_each(|own| Self::cut_out(inspection, own).map(|cut| repro = Some(cut)))
        })?;
        repro.ok_or_else(|| match steps.get(step) {
            Some(StepReport { nodes, .. }) => error!(InvalidValue, "step {step}, of {nodes:?}, runs on the host"),
            None => error!(InvalidValue, "there is no step {step}; the plan has {}", steps.len()),
        })
    }

    /// `own` counts the steps of that one plan.
    fn cut_out(inspection: &Inspection, own: usize) -> Result<Self> {
        let (graph, plan, handle) = (inspection.graph(), inspection.plan(), inspection.handle);
        let (layouts, step) = (inspection.layouts()?, inspection.earlier.len() + own);
        let (cut, cpu) = (Cut::new(graph, plan, &layouts, own), witness(handle));
        let is_unnamed = |&value: &ValueId| graph.values[value].name.is_empty() && graph.constant(value).is_none();
        let is_apart = |node: &&Node| {
            !Role::is_plain(&node.op_type) || node.inputs.iter().chain(&node.outputs).flatten().any(is_unnamed)
        };
        if let Some(node) = cut.nodes.iter().map(|&node| &graph.nodes[node]).find(is_apart) {
            return Err(error!(NotImplemented, "step {step} cannot be cut out: it is part of {node}"));
        }
        if cut.results.is_empty() {
            return Err(error!(InvalidValue, "step {step} does no node's work: it only copies between other steps"));
        }
        let sources = inspection.evaluate(&cut.sources, &*cpu)?;

        let (mut restorer, mut inputs) = (Restorer::new(graph)?, Vec::new());
        for (&value, tensor) in cut.sources.iter().zip(sources) {
            let name = &graph.values[value].name;
            if layouts[value].is_none() {
                restorer.builder.constant(name, &tensor)?;
                continue;
            }
            let order = layouts[value].as_ref().and_then(stored_order);
            let port = if order.is_some() { restorer.fresh(format!("{name}.stored")) } else { name.clone() };
            let dense = View::dense(0, tensor.dtype(), tensor.dims());
            let stored = gather(&order.as_ref().map_or(dense.clone(), |order| dense.permute(order)), tensor.bytes())?;
            restorer.builder.input(
                &port,
                stored.dtype(),
                &Vec::from_iter(stored.dims().iter().copied().map(Dim::Fixed)),
            )?;
            order.iter().try_for_each(|order| transpose(&mut restorer, &port, name, &inverse_permutation(order)))?;
            inputs.push((port, stored));
        }
        cut.nodes.iter().try_for_each(|&node| restorer.add(&graph.nodes[node]))?;
        for &value in &cut.results {
            let mut name = graph.values[value].name.clone();
            if let Some(order) = layouts[value].as_ref().and_then(stored_order).filter(|_| cut.output != Some(value)) {
                let stored = restorer.fresh(format!("{name}.stored"));
                transpose(&mut restorer, &name, &stored, &order)?;
                name = stored;
            }
            restorer.builder.output(&name)?;
        }

        // Its weights are rounded already, and it may lack the nodes that the handle keeps in f32.
        let program = restorer.builder.build(&handle.clone().with_precision(crate::Precision::F32))?;
        let (names, tensors): (Vec<_>, Vec<_>) = inputs.into_iter().unzip();
        let ports = program.outputs().iter().map(|port| port.name.clone());
        let oracle = (handle.device().kind != DeviceKind::Cpu).then_some::<&dyn Backend>(&*cpu);
        Ok(Self {
            outputs: ports.zip(program.evaluate(&tensors, oracle)?).collect(),
            inputs: names.into_iter().zip(tensors).collect(),
            model: restorer.builder.to_onnx()?,
            description: describe(inspection, own),
        })
    }

    /// Fails if `save` would refuse `folder` for what is there already.
    pub fn check_folder(folder: &Path) -> Result<()> {
        if folder.as_os_str().is_empty() {
            return Err(error!(IoError, "the name of the repro's folder is empty"));
        }
        match fs::read_dir(folder).map(|mut entries| entries.next().is_none()) {
            Ok(false) => Err(error!(IoError, "{folder:?} is not empty; a repro goes into a new or empty folder")),
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(error!(IoError, "{folder:?}: {cause}")),
            _ => Ok(()),
        }
    }

    /// Writes it into a new or empty folder, laid out as ONNX's own test cases are. A failure leaves no file behind.
    pub fn save(&self, folder: &Path) -> Result<()> {
        Self::check_folder(folder)?;
        let mut files =
            vec![("model.onnx".into(), self.model.clone()), ("README.txt".into(), self.description.clone().into())];
        for (role, tensors) in [("input", &self.inputs), ("output", &self.outputs)] {
            for (index, (name, tensor)) in tensors.iter().enumerate() {
                files.push((format!("{DATA}/{role}_{index}.pb"), tensor.to_onnx_bytes(name)?));
            }
        }
        let (is_new, mut created) = (!folder.exists(), Vec::new());
        let write = |(name, bytes): &(String, Vec<u8>)| {
            let mut file = File::create_new(folder.join(name))?;
            created.push(folder.join(name));
            file.write_all(bytes)
        };
        let written = fs::create_dir_all(folder.join(DATA)).and_then(|()| files.iter().try_for_each(write));
        written.map_err(|cause| {
            created.iter().for_each(|path| _ = fs::remove_file(path));
            [folder.join(DATA)]
                .into_iter()
                .chain(is_new.then(|| folder.into()))
                .for_each(|path| _ = fs::remove_dir(path));
            error!(IoError, "cannot write {folder:?}: {cause}")
        })
    }
}

fn describe(inspection: &Inspection, own: usize) -> String {
    let step = inspection.earlier.len() + own;
    let StepReport { kernel, strategy, nodes, .. } = inspection.steps().swap_remove(own);
    let DeviceInfo { id, name, driver, .. } = inspection.handle.device();
    format!(
        "One step of a model, cut out by Tachy {}.\n\n\
         device    {id} ({name}, {driver})\nstep      {step}\nkernel    {kernel}\nstrategy  {strategy}\n\
         nodes     {nodes:?}\n\n\
         To check it:\n  tachy check model.onnx -i {DATA}/input_*.pb --device {id}\n",
        env!("CARGO_PKG_VERSION"),
    )
}

fn transpose(restorer: &mut Restorer, from: &str, to: &str, order: &[usize]) -> Result<()> {
    let perm = Vec::from_iter(order.iter().map(|&axis| axis as i64));
    restorer.builder.node("Transpose", &[from], &[to], &[("perm", AttributeValue::Ints(&perm))])
}

/// Whether it has no gaps and no repeats, in some order of its axes.
fn is_compact(view: &View) -> bool {
    view.permute(&view.memory_order()).is_dense()
}

/// The order in memory of a compact tensor's axes, unless that is row-major.
fn stored_order(view: &View) -> Option<Dims> {
    (!view.is_dense() && is_compact(view)).then(|| view.memory_order())
}

/// The part of a graph that a step computes.
struct Cut {
    /// The step's own, and those that only make the views that it reads.
    nodes: BTreeSet<usize>,
    /// What they read from the rest of the graph, weights aside.
    sources: Vec<ValueId>,
    /// What the rest of the graph reads from them.
    results: Vec<ValueId>,
    /// The graph's output that the step writes.
    output: Option<ValueId>,
}

impl Cut {
    fn new(graph: &Graph, plan: &Plan, layouts: &[Option<View>], step: usize) -> Self {
        let (output, fates) =
            (plan.output_in(plan.kernels[step].out.buffer).and_then(|it| it.value), plan.fates(graph));
        let (own, producers) = (&plan.nodes[step], graph.producers());
        // An If's output is its branch's.
        let output =
            output.filter(|&value| producers[value].is_none_or(|node| Role::is_plain(&graph.nodes[node].op_type)));
        // The bands of a step share its nodes, and the last of them stands for all.
        let is_own = |other: usize| other == step || (!own.is_empty() && plan.nodes[other] == *own);
        let reads = |node: usize| graph.nodes[node].inputs.iter().flatten().copied();
        let mut nodes = BTreeSet::from_iter(own.iter().copied());
        let mut waiting = Vec::from_iter(own.iter().flat_map(|&node| reads(node)).chain(output));
        while let Some(value) = waiting.pop() {
            let fate = &fates[value];
            let is_inside =
                matches!(fate, Fate::Fused { step: home } | Fate::Stored { step: home, .. } if is_own(*home));
            if let Some(node) =
                producers[value].filter(|_| is_inside || !layouts[value].as_ref().is_none_or(is_compact))
                && nodes.insert(node)
            {
                waiting.extend(reads(node));
            }
        }

        let mut inner_uses = HashMap::<_, usize>::new();
        nodes.iter().flat_map(|&node| reads(node)).for_each(|value| *inner_uses.entry(value).or_default() += 1);
        let is_weight = |value: ValueId| graph.constant(value).is_some() && output != Some(value);
        let is_source =
            |&value: &ValueId| !is_weight(value) && producers[value].is_none_or(|node| !nodes.contains(&node));
        let sources = BTreeSet::from_iter(inner_uses.keys().copied().chain(output).filter(is_source));
        let uses = graph.use_counts();
        let is_result = |&value: &ValueId| match inner_uses.get(&value) {
            Some(&inner) => uses[value] > inner && matches!(fates[value], Fate::Stored { .. }),
            None => uses[value] > 0,
        };
        let made = own.iter().flat_map(|&node| graph.nodes[node].outputs.iter().flatten().copied());
        let results = BTreeSet::from_iter(made.filter(is_result).chain(output));
        Self { nodes, sources: sources.into_iter().collect(), results: results.into_iter().collect(), output }
    }
}
