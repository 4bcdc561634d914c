//! A run that stops to record each tensor while it exists. It runs the same kernels as any other, on the same arena.
#![expect(unsafe_code, reason = "runs kernels on the caller's memory")]

use std::collections::BTreeSet;

use super::binding::Binding;
use super::parts::{Parts, Progress};
use super::prepared::{Prepared, node_names};
use crate::error::{Result, Status};
use crate::handle::pointers::{self, Place};
use crate::handle::{Handle, location_of};
use crate::kernel::View;
use crate::plan::{ARENA, Fate, Fates, Piece, Plan};
use crate::program::Graph;
use crate::tensor::{Heap, HostMemory};
use crate::trace::{INPUT, Label};

enum Stop<'a> {
    Record(&'a str, &'a View),
    /// Copies some rows of the banded tensor that has this index to the host.
    Collect(usize, &'a Piece),
    /// Records the values that lie in that tensor.
    RecordCollected(usize),
}

/// What the trace wants, besides the inputs themselves, in order, each with the number of steps that run before it.
fn stops<'a>(handle: &Handle, graph: &'a Graph, plan: &'a Plan, fates: &'a Fates) -> Vec<(usize, Stop<'a>)> {
    let is_wanted = |name: &str| !name.is_empty() && handle.tracer.wants(name);
    let mut stops = Vec::new();
    for (index, banded) in plan.banded.iter().enumerate() {
        if banded.values.iter().any(|&(value, _)| is_wanted(&graph.values[value].name)) {
            stops.extend(banded.pieces.iter().map(|piece| (piece.step + 1, Stop::Collect(index, piece))));
            stops.push((banded.step + 1, Stop::RecordCollected(index)));
        }
    }
    let made = graph.nodes[plan.segment.nodes.clone()].iter().flat_map(|node| node.outputs.iter().flatten().copied());
    for value in made.chain(constant_outputs(graph, plan)) {
        let (steps_before, view) = match &fates[value] {
            Fate::Input(view) => (0, view),
            Fate::Stored { step, view } => (step + 1, view),
            Fate::Fused { .. } | Fate::Folded => continue,
        };
        let name = &graph.values[value].name;
        if is_wanted(name) {
            stops.push((steps_before, Stop::Record(name, view)));
        }
    }
    stops.sort_by_key(|&(steps_before, _)| steps_before);
    stops
}

/// # Safety
/// The piece's step has just run on `arena`.
unsafe fn collect(whole: &mut Option<HostMemory>, bytes: usize, piece: &Piece, arena: &Place) -> Result<()> {
    let whole = match whole {
        Some(whole) => whole,
        None => whole.insert(HostMemory::zeroed(bytes)?),
    };
    // SAFETY: promised by the caller.
    unsafe { pointers::read(&arena.add(piece.arena_offset), &mut whole[piece.bytes.clone()]) }
}

/// The outputs that no node makes, since they were computed when the model was loaded.
fn constant_outputs(graph: &Graph, plan: &Plan) -> BTreeSet<usize> {
    plan.outputs.iter().filter_map(|output| output.value).filter(|&value| graph.constant(value).is_some()).collect()
}

/// The inputs have been located.
pub fn record_inputs(handle: &Handle, graph: &Graph, inputs: &[Binding]) {
    let _heap = Heap::leave();
    for (input, port) in inputs.iter().zip(&graph.inputs) {
        let label = Label { name: &port.name, kernel: INPUT, nodes: &[] };
        // SAFETY: the binding has checked it.
        unsafe { handle.capture(label, &input.view(), &input.place()) };
    }
}

/// `ports` are the inputs and then the outputs, with their sizes.
///
/// # Safety
/// As for [`Prepared::run`].
pub unsafe fn run(
    handle: &Handle,
    graph: &Graph,
    prepared: &mut Prepared,
    working: &Place,
    ports: impl Iterator<Item = (Place, usize)>,
    progress: Option<Progress>,
) -> Result<()> {
    // SAFETY: passed on.
    unsafe { run_with_stops(handle, graph, prepared, working, &Vec::from_iter(ports), progress) }.inspect_err(|error| {
        // Otherwise the file would look like a whole run.
        if error.status() == Status::DeviceLost {
            handle.tracer.fail(error);
        }
    })
}

/// # Safety
/// As for `run`.
unsafe fn run_with_stops(
    handle: &Handle,
    graph: &Graph,
    prepared: &mut Prepared,
    working: &Place,
    ports: &[(Place, usize)],
    progress: Option<Progress>,
) -> Result<()> {
    // What looking takes is not the prediction's, and must not make that pass its memory cap.
    let _heap = Heap::leave();
    let (inputs, fates, mut buffers) =
        (prepared.plan.segment.inputs.len(), prepared.plan.fates(graph), vec![working.clone()]);
    for (index, (given, bytes)) in ports.iter().enumerate() {
        let mut place = given.clone();
        // A GPU stages host memory around a whole run, and not around a part.
        if handle.is_on_gpu() && matches!(place, Place::Host(..)) {
            place = handle.place_of(handle.backend.allocate(*bytes)?);
            // SAFETY: both hold the tensor.
            unsafe { pointers::copy(&place, given, if index < inputs { *bytes } else { 0 })? };
        }
        buffers.push(place);
    }

    let scratch = prepared.bind(location_of(&buffers[ARENA]), buffers[ARENA + 1..].iter().map(location_of));
    let (plan, schedule, locations) = (&prepared.plan, &mut *prepared.schedule, &prepared.locations);
    let mut parts = Parts::new(handle, &plan.kernels, progress);
    let mut collected: Vec<Option<HostMemory>> = plan.banded.iter().map(|_| None).collect();
    // SAFETY: promised by the caller, and every buffer is now the device's own. A fate's view holds its tensor from
    // the end of its step until a later one.
    unsafe {
        for (steps_before, stop) in stops(handle, graph, plan, &fates).into_iter().take_while(|_| handle.is_tracing()) {
            parts.run_until(steps_before, schedule, locations, scratch)?;
            let (kernel, nodes) = match steps_before.checked_sub(1) {
                Some(step) => (schedule.strategy(step), node_names(plan, graph, step).collect()),
                None => (INPUT.into(), Vec::new()),
            };
            let label = |name| Label { name, kernel: &kernel, nodes: &nodes };
            match stop {
                Stop::Record(name, view) => handle.capture(label(name), view, &buffers[view.buffer]),
                Stop::Collect(index, piece) => {
                    let copied = collect(&mut collected[index], plan.banded[index].bytes, piece, &buffers[ARENA]);
                    copied.unwrap_or_else(|error| handle.tracer.fail(&error));
                }
                Stop::RecordCollected(index) => {
                    let Some(whole) = collected[index].take() else { continue };
                    let values =
                        plan.banded[index].values.iter().map(|(value, view)| (&graph.values[*value].name, view));
                    for (name, view) in values.filter(|(name, _)| !name.is_empty()) {
                        handle.capture(label(name), view, &Place::Host(whole.start(), None));
                    }
                }
            }
        }
        parts.run_until(plan.kernels.len(), schedule, locations, scratch)?;
        for ((output, bytes), written) in ports[inputs..].iter().zip(&buffers[plan.first_output()..]) {
            if location_of(written) != location_of(output) {
                pointers::copy(output, written, *bytes)?;
            }
        }
    }
    Ok(())
}
