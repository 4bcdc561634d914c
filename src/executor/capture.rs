//! A run that stops to record each tensor while it exists. It runs the same kernels as any other, on the same arena.
#![expect(unsafe_code, reason = "runs kernels on the caller's memory")]

use std::collections::BTreeSet;

use super::Executor;
use super::parts::{Parts, Progress};
use super::prepared::node_names;
use crate::error::Result;
use crate::handle::pointers::{self, Place};
use crate::handle::{Handle, location_of};
use crate::kernel::{DeviceKind, View};
use crate::plan::{ARENA, Fate, Plan};
use crate::program::Graph;
use crate::tensor::Heap;
use crate::trace::Label;

/// A tensor to record once `steps_before` steps have run.
struct Stop<'a> {
    steps_before: usize,
    name: &'a str,
    view: &'a View,
}

/// What the trace wants, besides the inputs themselves, in the order in which it comes to be.
fn stops<'a>(handle: &Handle, graph: &'a Graph, plan: &'a Plan) -> Vec<Stop<'a>> {
    let mut stops = Vec::new();
    for value in
        graph.nodes.iter().flat_map(|node| node.outputs.iter().flatten().copied()).chain(constant_outputs(graph))
    {
        let (steps_before, view) = match &plan.fates[value] {
            Fate::Input(view) => (0, view),
            Fate::Stored { step, view } => (step + 1, view),
            Fate::Fused { .. } | Fate::Folded => continue,
        };
        let name = &graph.values[value].name;
        if !name.is_empty() && handle.tracer.wants(name) {
            stops.push(Stop { steps_before, name, view });
        }
    }
    stops.sort_by_key(|stop| stop.steps_before);
    stops
}

/// The outputs that no node makes, since they were computed when the model was loaded.
fn constant_outputs(graph: &Graph) -> BTreeSet<usize> {
    graph.outputs.iter().map(|port| port.value).filter(|&value| graph.constant(value).is_some()).collect()
}

/// # Safety
/// The first plan's inputs and outputs are bound and located, and its working memory is reserved.
pub unsafe fn run(executor: &mut Executor, progress: Option<Progress>) -> Result<()> {
    // What looking takes is not the prediction's, and must not make that pass its memory cap.
    let _heap = Heap::leave();
    let Executor { handle, program, plans, working, inputs, outputs, .. } = executor;
    let (graph, prepared) = (&program.0.graph, &mut plans[0]);
    let mut buffers = vec![working.place().clone()];
    for (index, binding) in inputs.iter().chain(&*outputs).enumerate() {
        let mut place = binding.place();
        // A GPU stages host memory around a whole run, and not around a part.
        if handle.device().kind != DeviceKind::Cpu && matches!(place, Place::Host(..)) {
            place = handle.place_of(handle.backend.allocate(binding.bytes())?);
            // SAFETY: both hold the tensor.
            unsafe {
                pointers::copy(&place, &binding.place(), if index < inputs.len() { binding.bytes() } else { 0 })?
            };
        }
        buffers.push(place);
    }
    for (input, port) in inputs.iter().zip(&graph.inputs) {
        let label = Label { name: &port.name, kernel: "input", nodes: &[] };
        // SAFETY: the binding has checked it.
        unsafe { handle.capture(label, &input.view(), &input.place()) };
    }

    let scratch = prepared.bind(location_of(&buffers[ARENA]), buffers[ARENA + 1..].iter().map(location_of));
    let (plan, schedule, locations) = (&prepared.plan, &mut *prepared.schedule, &prepared.locations);
    let mut parts = Parts::new(handle, &plan.kernels, progress);
    // SAFETY: promised by the caller, and every buffer is now the device's own. A fate's view holds its tensor from
    // the end of its step until a later one.
    unsafe {
        for Stop { steps_before, name, view } in stops(handle, graph, plan) {
            parts.run_until(steps_before, schedule, locations, scratch)?;
            let (kernel, nodes) = match steps_before.checked_sub(1) {
                Some(step) => (schedule.strategy(step), node_names(plan, graph, step).collect()),
                None => ("input".into(), Vec::new()),
            };
            handle.capture(Label { name, kernel: &kernel, nodes: &nodes }, view, &buffers[view.buffer]);
        }
        parts.run_until(plan.kernels.len(), schedule, locations, scratch)?;
        for (output, written) in outputs.iter().zip(&buffers[ARENA + 1 + inputs.len()..]) {
            if location_of(written) != location_of(&output.place()) {
                pointers::copy(&output.place(), written, output.bytes())?;
            }
        }
    }
    Ok(())
}
