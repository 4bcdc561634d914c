//! Programs, and the executors that run them: the plan cache, working memory and predictions.

mod arguments;
mod binding;
mod call;
mod capture;
mod flow;
pub(crate) mod inspect;
mod job;
mod logging;
mod memory;
mod overlaps;
mod parts;
mod pending;
mod ports;
mod prepared;
mod program;
pub(crate) mod recording;
mod report;
mod shared;
pub mod stages;
mod state;
mod turn;

use std::time::Duration;

pub(crate) use arguments::Delivered;
pub use arguments::{Input, Output, Prediction};
pub(crate) use call::Call;
pub(crate) use job::InPlace;
pub use memory::MemoryNeeds;
pub use pending::Pending;
pub use program::{AttributeValue, ModelSummary, Program, ProgramBuilder};
pub use report::{PlanReport, StepReport, TensorFate};
pub use shared::SharedExecutor;

use self::binding::{Binding, planned};
use self::flow::{Flow, Journal, Watch};
use self::memory::Working;
use self::overlaps::Overlaps;
use self::prepared::{Prepared, serves};
use self::state::States;
use crate::error::{Result, error};
use crate::handle::Handle;
use crate::kernel::SharedStaging;

/// How to create an [`Executor`].
#[derive(Clone, Debug)]
pub struct ExecutorOptions {
    /// How many sets of input shapes keep their plan; the one least recently used goes first. 16 by default.
    pub max_plans: usize,
    /// Whether steps are fused, memory is reused and control flow is resolved ahead. Turn it off to find a fault there.
    pub optimize: bool,
    /// Where a tensor is larger, the steps take turns on bands of rows. By default 16 MiB on the CPU and 256 on a GPU.
    pub band_bytes: Option<usize>,
    /// Pairs of an input and the output that replaces it after each prediction, such as a decoder's cache. A `*` stands
    /// for any text, the same in both names. The executor keeps these tensors on the device, and gives them out only
    /// through [`Executor::read_state`]. A prediction that is given such an input takes that instead.
    pub state: Vec<(String, String)>,
    /// Whether a [`Prediction`] holds its outputs on the device, for [`Prediction::as_input`], and not as tensors.
    pub device_results: bool,
}

impl Default for ExecutorOptions {
    fn default() -> Self {
        Self { max_plans: 16, optimize: true, band_bytes: None, state: Vec::new(), device_results: false }
    }
}

/// A program prepared on a device. It runs one prediction at a time; executors of one program share its weights.
pub struct Executor {
    program: Program,
    options: ExecutorOptions,
    /// The most recently used first.
    plans: Vec<Prepared>,
    flow: Flow,
    working: Working,
    staging: SharedStaging,
    inputs: Vec<Binding>,
    outputs: Vec<Binding>,
    overlaps: Overlaps,
    states: States,
    /// It is dropped last: uploaded weights are found by the device's address, which no other may get while they live.
    handle: Handle,
}

impl Executor {
    /// Planning and uploading wait for the first prediction, or for [`Executor::plan`].
    pub fn new(handle: &Handle, program: &Program, options: &ExecutorOptions) -> Result<Self> {
        if options.max_plans == 0 {
            return Err(error!(InvalidValue, "max_plans must be at least 1"));
        }
        Ok(Self {
            handle: handle.clone(),
            program: program.clone(),
            options: options.clone(),
            plans: Vec::new(),
            flow: Flow::default(),
            working: Working::Empty,
            staging: None,
            inputs: Binding::for_each(program.inputs()),
            outputs: Binding::for_each(program.outputs()),
            overlaps: Overlaps::new(program.inputs().len(), program.outputs().len()),
            states: States::new(program, &options.state)?,
        })
    }

    /// The program that it runs.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Runs the network and gives every output in new memory. One that is kept as state is empty.
    pub fn predict(&mut self, inputs: &[Input]) -> Result<Prediction> {
        self.call(inputs.iter().cloned().map(Ok), true)?.run_into_new(None)
    }

    /// As [`Executor::predict`], and also gives each step, as [`Executor::plan`] lists them, with its time.
    pub fn profile(&mut self, inputs: &[Input]) -> Result<(Prediction, Vec<(StepReport, Duration)>)> {
        let mut journal = Journal::new(true, None);
        let call = self.call_noted(inputs, true, &mut journal)?;
        let mut times = journal.times.unwrap_or_default();
        times.resize(journal.report.steps.len(), Duration::ZERO);
        Ok((call.run_into_new(Some(&mut times))?, journal.report.steps.into_iter().zip(times).collect()))
    }

    /// Runs the network into the caller's memory, and gives the elapsed time. Outputs left out are discarded.
    ///
    /// Once it has run these shapes in these kinds of memory, it allocates nothing, unless it reads a value back.
    pub fn predict_into(&mut self, inputs: &[Input], outputs: &mut [Output]) -> Result<Duration> {
        let mut call = self.call(inputs.iter().cloned().map(Ok), true)?;
        for (position, output) in outputs.iter_mut().enumerate() {
            call.bind_output(position, output)?;
        }
        call.run(None)
    }

    /// Prepares for inputs of these types and shapes, and describes the plan.
    ///
    /// An input's values are read only if a shape depends on them; the others may have no data. But if a computed value
    /// decides a shape or a branch, this runs the network, and describes what it did with these values.
    pub fn plan(&mut self, inputs: &[Input]) -> Result<PlanReport> {
        let mut journal = Journal::default();
        let call = self.call_noted(inputs, false, &mut journal)?;
        let outputs = call.executor.outputs.iter().map(|output| (output.dtype, output.dims.to_vec())).collect();
        let is_whole = call.is_whole();
        drop(call);
        let between_segments = if is_whole { 0 } else { self.flow.spares.bytes() };
        Ok(PlanReport { outputs, working_bytes: journal.report.working_bytes + between_segments, ..journal.report })
    }

    /// Starts a call whose steps the journal lists: those of its one plan, or those of the segments that have run.
    fn call_noted(&mut self, inputs: &[Input], to_run: bool, journal: &mut Journal) -> Result<Call<'_>> {
        let watch = Watch { progress: None, journal: Some(&mut *journal) };
        let call = self.call_watched(inputs.iter().cloned().map(Ok), to_run, watch)?;
        if call.is_whole() {
            call.executor.follow_output_strides()?;
            journal.report.add(&call.executor.plans[0], &call.executor.program.0.graph);
        }
        Ok(call)
    }

    /// Outputs are bound only once a plan has given their shapes, so their row strides may call for another.
    fn follow_output_strides(&mut self) -> Result<()> {
        if self.plans[0].writes(&self.outputs) { Ok(()) } else { self.select_plan(true).map(drop) }
    }

    /// Makes the plan for the bound inputs the first. If there can be none, gives the node that must wait for a run.
    fn select_plan(&mut self, outputs_are_bound: bool) -> Result<Option<usize>> {
        let pins = self.handle.tracer.pins();
        let suits = |it: &Prepared| {
            it.pins == pins
                && serves(&it.plan.segment.inputs, &self.inputs)
                && (!outputs_are_bound || it.writes(&self.outputs))
        };
        if let Some(index) = self.plans.iter().position(suits) {
            self.plans[..=index].rotate_right(1);
        } else if let Some(stop) = self.flow.known_stop(&self.inputs) {
            return Ok(Some(stop));
        } else {
            let (planner, inputs) =
                (self.program.planner(self.options.optimize), planned(&self.program, &self.inputs)?);
            let strides: Vec<_> = self.outputs.iter().map(|output| output.row_stride).collect();
            let lowered = match planner.lower_whole(&inputs, &strides)? {
                Ok(lowered) => lowered,
                Err(stop) => {
                    self.flow.note_stop(inputs, stop, self.options.max_plans);
                    return Ok(Some(stop));
                }
            };
            self.add_plan(0, Prepared::without_weights(&self.program.0.graph, &self.handle, lowered, &self.options)?)?;
            // A later token's error waits for that token.
            let _ = self.plan_ahead(&strides);
        }
        for (binding, output) in self.outputs.iter_mut().zip(&self.plans[0].plan.outputs) {
            (binding.dtype, binding.dims) = (output.dtype, output.dims.clone());
        }
        let needed = self.plans[0].working_bytes();
        self.working.reserve(&self.handle, needed).map_err(|error| error.context("working memory"))?;
        Ok(None)
    }

    fn add_plan(&mut self, index: usize, mut prepared: Prepared) -> Result<()> {
        // The new plan takes hold of the uploaded weights before an old one lets go of them.
        prepared.take_constants(&self.handle, !self.states.is_empty())?;
        prepared.schedule.share_staging(&mut self.staging);
        self.plans.insert(index, prepared);
        self.plans.truncate(self.options.max_plans);
        Ok(())
    }
}
