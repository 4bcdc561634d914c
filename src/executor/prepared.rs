//! A plan made ready on a device.
#![expect(unsafe_code, reason = "runs kernels")]

use std::sync::Arc;
use std::time::Duration;

use super::ExecutorOptions;
use super::binding::Binding;
use super::parts::{Parts, Progress};
use crate::error::{Error, Result};
use crate::handle::pointers::Place;
use crate::handle::{Handle, location_of};
use crate::kernel::{Location, Memory, Schedule};
use crate::plan::{ARENA, Lowered, Plan, PlannedInput, Target};
use crate::program::Graph;
use crate::tensor::{Allowance, PlanDebit};
use crate::trace::Patterns;

pub struct Prepared {
    /// The tensors that a trace asked to have stored.
    pub pins: Option<Patterns>,
    pub plan: Plan,
    pub schedule: Box<dyn Schedule>,
    /// Each buffer of the plan. The constants' are final; the others are set for each run.
    pub locations: Vec<Location>,
    /// Keeps a GPU's copies of the constants alive.
    uploads: Vec<Arc<dyn Memory>>,
    /// One prediction may make a plan for each of its segments.
    _debit: PlanDebit,
}

impl Prepared {
    /// Plans, compiles and uploads.
    pub fn new(graph: &Graph, handle: &Handle, lowered: Lowered, options: &ExecutorOptions) -> Result<Self> {
        let mut prepared = Self::without_weights(graph, handle, lowered, options)?;
        prepared.take_constants(handle, false)?;
        Ok(prepared)
    }

    /// Computes and uploads the constants.
    ///
    /// A decoder's plan `is_brief`: it runs once. Its own constants, such as a mask, then stay on the host and travel
    /// with the run, which saves a GPU an allocation and a wait for each. Only whole runs can do that.
    pub fn take_constants(&mut self, handle: &Handle, is_brief: bool) -> Result<()> {
        let Self { plan: Plan { constants, derived, .. }, locations, uploads, .. } = self;
        derived.iter().try_for_each(|weights| weights.compute(&*handle.cpu))?;
        let first = locations.len() - constants.len();
        let mut sent = Vec::new();
        for (index, storage) in (first..).zip(constants.iter()) {
            if !handle.is_on_gpu() || (is_brief && Arc::strong_count(storage) == 1) {
                locations[index] = storage.host_location();
            } else if let Location::Host(_) = locations[index] {
                sent.push((index, storage.device_copy(&handle.backend, |bytes| handle.reserve(bytes))?));
            }
        }
        // After a failure, no run may read a copy whose bytes have not arrived.
        handle.backend.finish_writes().map_err(|error| error.context("uploading the model's weights"))?;
        for (index, upload) in sent {
            locations[index] = upload.location();
            uploads.push(upload);
        }
        Ok(())
    }

    /// It can be described, but not run.
    pub fn without_weights(
        graph: &Graph,
        handle: &Handle,
        lowered: Lowered,
        options: &ExecutorOptions,
    ) -> Result<Self> {
        let pins = handle.tracer.pins();
        let pinned = |name: &str| pins.as_ref().is_some_and(|pins| !name.is_empty() && pins.matches(name));
        let target = options.optimize.then(|| Target::new(handle.device().kind, handle.threads(), options.band_bytes));
        let plan = Plan::new(graph, lowered, target, pins.as_ref().map(|_| &pinned as _));
        Allowance::renew();
        let _debit = PlanDebit::new(plan.counted_bytes())?;
        let mut schedule = handle
            .backend
            .prepare_on(&plan.kernels, handle.own_threads)
            .map_err(|error| name_nodes(error, &plan, graph))?;
        schedule.label_steps(&|step| step_label(&plan, graph, step))?;
        let locations =
            vec![Location::Host(std::ptr::null_mut()); plan.first_output() + plan.outputs.len() + plan.constants.len()];
        Ok(Self { pins, plan, schedule, locations, uploads: Vec::new(), _debit })
    }

    pub(super) fn writes(&self, outputs: &[Binding]) -> bool {
        self.plan.outputs.iter().zip(outputs).all(|(planned, output)| planned.row_stride == output.row_stride)
    }

    /// The arena followed by the kernels' scratch space.
    pub fn working_bytes(&self) -> usize {
        self.plan.arena_bytes + self.schedule.scratch_bytes()
    }

    /// Sets the buffers of a run from its working memory and its inputs and then outputs, and gives its scratch space.
    pub fn bind(&mut self, working: Location, ports: impl Iterator<Item = Location>) -> Location {
        self.locations[ARENA] = working;
        self.locations[ARENA + 1..].iter_mut().zip(ports).for_each(|(location, port)| *location = port);
        working.add(self.plan.arena_bytes)
    }

    /// Runs every kernel, and waits. `ports` are the inputs and then the outputs.
    ///
    /// # Safety
    /// They hold the shapes that the plan was made for, `working` is large enough, and no output overlaps anything.
    /// On a GPU there is `progress` only if they all are the device's own memory.
    pub unsafe fn run(
        &mut self,
        handle: &Handle,
        working: &Place,
        ports: impl Iterator<Item = Place>,
        progress: Option<Progress>,
        step_times: Option<&mut [Duration]>,
    ) -> Result<()> {
        let scratch = self.bind(location_of(working), ports.map(|place| location_of(&place)));
        let Self { plan: Plan { kernels, .. }, schedule, locations, .. } = self;
        // SAFETY: passed on.
        unsafe {
            match progress {
                Some(_) => {
                    Parts::new(handle, kernels, progress).run_until(kernels.len(), &mut **schedule, locations, scratch)
                }
                None => schedule.run(locations, scratch, step_times),
            }
        }
    }
}

/// Whether a plan that assumes the one can run on the other.
pub fn serves(planned: &[PlannedInput], inputs: &[Binding]) -> bool {
    planned.iter().zip(inputs).all(|(planned, input)| {
        (planned.dtype, &planned.dims, planned.row_stride) == (input.dtype, &input.dims, input.row_stride)
            && planned.state == input.state
            && planned.value.as_ref().is_none_or(|value| value.storage.bytes() == input.fetched())
    })
}

/// The names of the ONNX nodes whose work a step does.
pub fn node_names<'a>(plan: &'a Plan, graph: &'a Graph, step: usize) -> impl Iterator<Item = &'a str> {
    plan.nodes[step].iter().flat_map(|&node| graph.nodes[node].source_names()).map(String::as_str)
}

/// The ONNX nodes whose work a step does, or else its kernel.
pub fn step_label(plan: &Plan, graph: &Graph, step: usize) -> String {
    let names = Vec::from_iter(node_names(plan, graph, step));
    if names.is_empty() { plan.kernels[step].to_string() } else { names.join(", ") }
}

/// Says which nodes an error about a step belongs to.
pub fn name_nodes(error: Error, plan: &Plan, graph: &Graph) -> Error {
    let Some(nodes) = error.step().map(|step| &plan.nodes[step]).filter(|nodes| !nodes.is_empty()) else {
        return error;
    };
    error.context(nodes.iter().map(|&node| graph.nodes[node].to_string()).collect::<Vec<_>>().join(", "))
}
