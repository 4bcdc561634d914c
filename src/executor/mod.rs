//! Programs, and the executors that run them: the plan cache, working memory and predictions.
#![expect(unsafe_code, reason = "runs kernels on the caller's memory")]

mod arguments;
mod binding;
pub mod inspect;
mod logging;
mod overlaps;
mod prepared;
mod program;
pub mod recording;
mod report;
pub mod stages;

use std::sync::Arc;
use std::time::{Duration, Instant};

pub use arguments::{Input, Output, Prediction};
pub use program::*;
pub use report::*;

use self::binding::Binding;
use self::overlaps::Overlaps;
use self::prepared::{Prepared, name_nodes};
use crate::error::{Result, error};
use crate::handle::Handle;
use crate::kernel::{Memory, SharedStaging};
use crate::log::{Entry, tree};
use crate::plan::ARENA;
use crate::tensor::{DType, Tensor};

/// How to create an [`Executor`].
#[derive(Clone, Debug)]
pub struct ExecutorOptions {
    /// How many sets of input shapes keep their plan; the one least recently used goes first. 16 by default.
    pub max_plans: usize,
    /// Whether steps are fused and memory is reused. Turning it off helps to find a fault in either.
    pub optimize: bool,
}

impl Default for ExecutorOptions {
    fn default() -> Self {
        Self { max_plans: 16, optimize: true }
    }
}

/// A program prepared on a device. It runs one prediction at a time; executors of one program share its weights.
pub struct Executor {
    program: Program,
    options: ExecutorOptions,
    /// The most recently used first.
    plans: Vec<Prepared>,
    /// The arena followed by the scratch space, with its size: the most that any plan has needed.
    working: Option<(Arc<dyn Memory>, usize)>,
    staging: SharedStaging,
    inputs: Vec<Binding>,
    outputs: Vec<Binding>,
    overlaps: Overlaps,
    /// It is dropped last: uploaded weights are found by the device's address, which no other may get while they live.
    handle: Handle,
}

impl Executor {
    /// Planning and uploading wait for the first prediction, or for [`Executor::plan`].
    pub fn new(handle: &Handle, program: &Program, options: &ExecutorOptions) -> Result<Self> {
        if options.max_plans == 0 {
            return Err(error!(InvalidValue, "max_plans must be at least 1"));
        }
        let bindings = |count: usize| std::iter::repeat_with(Binding::default).take(count).collect();
        Ok(Self {
            handle: handle.clone(),
            program: program.clone(),
            options: options.clone(),
            plans: Vec::new(),
            working: None,
            staging: None,
            inputs: bindings(program.inputs().len()),
            outputs: bindings(program.outputs().len()),
            overlaps: Overlaps::new(program.inputs().len(), program.outputs().len()),
        })
    }

    /// The program that it runs.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Runs the network and gives every output in new host memory.
    pub fn predict(&mut self, inputs: &[Input]) -> Result<Prediction> {
        self.call(inputs.iter().cloned().map(Ok), true)?.run_into_new(None)
    }

    /// As [`Executor::predict`], and also gives the time of each of the steps that [`Executor::plan`] lists.
    pub fn profile(&mut self, inputs: &[Input]) -> Result<(Prediction, Vec<Duration>)> {
        let call = self.call(inputs.iter().cloned().map(Ok), true)?;
        let mut times = vec![Duration::ZERO; call.executor.plans[0].plan.kernels.len()];
        Ok((call.run_into_new(Some(&mut times))?, times))
    }

    /// Runs the network into the caller's memory, and gives the elapsed time. Outputs left out are discarded.
    ///
    /// Once it has run these shapes in these kinds of memory, it allocates nothing.
    pub fn predict_into(&mut self, inputs: &[Input], outputs: &mut [Output]) -> Result<Duration> {
        let mut call = self.call(inputs.iter().cloned().map(Ok), true)?;
        for (position, output) in outputs.iter_mut().enumerate() {
            call.bind_output(position, output)?;
        }
        call.run(None)
    }

    /// Prepares for inputs of these types and shapes, and describes the plan.
    ///
    /// An input's values are read only if a shape depends on them; the others may have no data.
    pub fn plan(&mut self, inputs: &[Input]) -> Result<PlanReport> {
        let call = self.call(inputs.iter().cloned().map(Ok), false)?;
        Ok(PlanReport::new(&call.executor.plans[0], &call.executor.program.0.graph))
    }

    /// Checks the inputs and makes the plan for them the first. Their values are needed only in order `to_run`.
    pub(crate) fn call<'a>(
        &'a mut self,
        inputs: impl Iterator<Item = Result<Input<'a>>>,
        to_run: bool,
    ) -> Result<Call<'a>> {
        let mut call = Call { started: Instant::now(), executor: self, _entry: None };
        if call.executor.handle.log.is_on() && to_run {
            let inputs: Vec<_> = inputs.collect();
            let readable =
                inputs.iter().enumerate().filter_map(|(position, input)| Some((position, input.as_ref().ok()?)));
            call._entry = Some(call.executor.log_predict(readable));
            call.executor.prepare(inputs.into_iter(), to_run).inspect_err(tree::note_failure)?;
            if tree::is_open() {
                let Self { plans, program, handle, .. } = &*call.executor;
                logging::add_steps(&plans[0], &program.0.graph, &handle.device().id);
            }
        } else {
            call.executor.prepare(inputs, to_run)?;
        }
        Ok(call)
    }

    fn prepare<'a>(&mut self, inputs: impl Iterator<Item = Result<Input<'a>>>, to_run: bool) -> Result<()> {
        self.bind_inputs(inputs, to_run)?;
        self.select_plan()?;
        self.reserve_working_memory()
    }

    fn bind_inputs<'a>(&mut self, inputs: impl Iterator<Item = Result<Input<'a>>>, to_run: bool) -> Result<()> {
        let (ports, deciding) = (self.program.inputs(), &self.program.0.deciding_inputs);
        for (position, input) in inputs.enumerate() {
            let input = input?;
            let index = self.program.0.input_index.find(ports, input.name, position)?;
            let (binding, port) = (&mut self.inputs[index], &ports[index]);
            if binding.is_given() {
                return Err(error!(InvalidValue, "input {:?} is given twice", port.name));
            }
            let bound = binding.set_input(port, &input, to_run || deciding[index]);
            bound.map_err(|error| error.context(format_args!("input {:?}", port.name)))?;
            if deciding[index] {
                binding.fetch()?;
            }
        }
        match ports.iter().zip(&self.inputs).find(|(_, binding)| !binding.is_given()) {
            Some((port, _)) => Err(error!(InvalidValue, "input {:?} is missing; it is {port}", port.name)),
            None => Ok(()),
        }
    }

    fn select_plan(&mut self) -> Result<()> {
        if let Some(index) = self.plans.iter().position(|plan| plan.serves(&self.inputs)) {
            self.plans[..=index].rotate_right(1);
        } else {
            let (graph, deciding) = (&self.program.0.graph, &self.program.0.deciding_inputs);
            // The new plan takes hold of the uploaded weights before an old one lets go of them.
            self.plans
                .insert(0, Prepared::new(graph, &self.handle.backend, &self.inputs, deciding, self.options.optimize)?);
            self.plans[0].schedule.share_staging(&mut self.staging);
            self.plans.truncate(self.options.max_plans);
        }
        for (binding, (dtype, dims)) in self.outputs.iter_mut().zip(&self.plans[0].plan.outputs) {
            (binding.dtype, binding.dims) = (*dtype, dims.clone());
        }
        Ok(())
    }

    fn reserve_working_memory(&mut self) -> Result<()> {
        let prepared = &self.plans[0];
        let needed = prepared.plan.arena_bytes + prepared.schedule.scratch_bytes();
        if self.working.as_ref().is_none_or(|(_, bytes)| *bytes < needed) {
            self.working = None;
            let memory = self.handle.backend.allocate(needed).map_err(|error| error.context("working memory"))?;
            self.working = Some((memory, needed));
        }
        Ok(())
    }
}

/// A prediction whose inputs are checked and whose plan is chosen. It lets go of the caller's memory when dropped.
pub(crate) struct Call<'a> {
    executor: &'a mut Executor,
    started: Instant,
    _entry: Option<Entry>,
}

impl<'a> Call<'a> {
    pub fn output_shape(&self, index: usize) -> (DType, &[usize]) {
        (self.executor.outputs[index].dtype, &self.executor.outputs[index].dims)
    }

    /// Takes the memory at `position` of the caller's list, tells it its dims, and gives its element type.
    pub fn bind_output(&mut self, position: usize, output: &mut Output) -> Result<DType> {
        let Executor { program, outputs, .. } = &mut *self.executor;
        let index = program.0.output_index.find(program.outputs(), output.name, position)?;
        let name = &program.outputs()[index].name;
        if outputs[index].is_given() {
            return Err(error!(InvalidValue, "output {name:?} is given twice"));
        }
        outputs[index].set_output(output).map_err(|error| error.context(format_args!("output {name:?}")))?;
        output.dims.clone_from(&outputs[index].dims);
        Ok(outputs[index].dtype)
    }

    pub fn run_into_new(self, step_times: Option<&mut [Duration]>) -> Result<Prediction> {
        let shapes = self.executor.outputs.iter().map(|binding| Tensor::zeros(binding.dtype, &binding.dims));
        let mut outputs = shapes.collect::<Result<Vec<_>>>()?;
        for (binding, tensor) in self.executor.outputs.iter_mut().zip(&mut outputs) {
            binding.set_output(&Output::from_bytes(tensor.bytes_mut()))?;
        }
        Ok(Prediction { elapsed: self.run(step_times)?, outputs })
    }

    /// The memory of the bound outputs must still be alive.
    pub fn run(self, step_times: Option<&mut [Duration]>) -> Result<Duration> {
        let Executor { handle: Handle { backend, .. }, program, plans, working, inputs, outputs, overlaps, .. } =
            &mut *self.executor;
        overlaps.sweep(inputs, outputs).map_err(|pair| {
            let [first, second] = pair.map(|index| &program.outputs()[index].name);
            error!(InvalidPointer, "outputs {first:?} and {second:?} overlap")
        })?;
        let Prepared { plan, schedule, locations, .. } = &mut plans[0];
        let working = working.as_ref().expect("the call reserved it").0.location();
        locations[ARENA] = working;
        let (input_locations, output_locations) = locations[ARENA + 1..].split_at_mut(inputs.len());
        for (input, location) in inputs.iter_mut().zip(input_locations) {
            *location = input.locate(backend, true)?;
            if input.is_staged() {
                input.fetch()?;
            }
        }
        for ((output, location), meets_input) in outputs.iter_mut().zip(output_locations).zip(&overlaps.meets_input) {
            *location = output.locate(backend, !meets_input)?;
        }
        // SAFETY: the bindings hold the shapes that the plan was made for, the working memory is large enough, and an
        // output that overlaps anything was refused or given a stand-in.
        let ran = unsafe { schedule.run(locations, working.add(plan.arena_bytes), step_times) };
        ran.map_err(|error| name_nodes(error, plan, &program.0.graph)).inspect_err(tree::note_failure)?;
        outputs.iter().try_for_each(Binding::deliver)?;
        Ok(self.started.elapsed())
    }
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        self.executor.inputs.iter_mut().chain(&mut self.executor.outputs).for_each(Binding::release);
    }
}
