//! One prediction, from its checked inputs to its delivered outputs.
#![expect(unsafe_code, reason = "runs kernels on the caller's memory")]

use std::time::{Duration, Instant};

use super::binding::Binding;
use super::flow::{Flow, Held, Watch};
use super::parts::Progress;
use super::prepared::name_nodes;
use super::{Delivered, Executor, Input, Output, Prediction, capture, logging};
use crate::error::{Result, error};
use crate::log::{Entry, tree};
use crate::ops::Update;
use crate::tensor::{Allowance, DType, HeapScope, Tensor};

/// A prediction whose inputs are checked and whose plan is chosen. It lets go of the caller's memory when dropped.
pub(crate) struct Call<'a> {
    pub(super) executor: &'a mut Executor,
    /// On a GPU it may be set only if every input and output is the device's own memory.
    pub progress: Option<Progress<'a>>,
    /// The outputs, if the network has run in segments to find their shapes.
    results: Option<Vec<Held>>,
    started: Instant,
    _heap: HeapScope,
    _allowance: Allowance,
    _entry: Option<Entry>,
}

impl Executor {
    /// Checks the inputs and makes the plan for them the first. Their values are needed only in order `to_run`.
    pub(crate) fn call<'a, 'i>(
        &'a mut self,
        inputs: impl Iterator<Item = Result<Input<'i>>>,
        to_run: bool,
    ) -> Result<Call<'a>> {
        self.call_watched(inputs, to_run, Watch::default())
    }

    /// If no plan covers the network, this runs it.
    pub(super) fn call_watched<'a, 'i>(
        &'a mut self,
        inputs: impl Iterator<Item = Result<Input<'i>>>,
        to_run: bool,
        watch: Watch,
    ) -> Result<Call<'a>> {
        let (started, _heap) = (Instant::now(), self.handle.heap.enter());
        let _allowance = Allowance::start(self.program.0.graph.balance);
        let mut call = Call { executor: self, progress: None, results: None, started, _heap, _allowance, _entry: None };
        if call.executor.handle.log.is_on() && to_run {
            let inputs: Vec<_> = inputs.collect();
            let readable =
                inputs.iter().enumerate().filter_map(|(position, input)| Some((position, input.as_ref().ok()?)));
            call._entry = Some(call.executor.log_predict(readable));
            call.results = call.executor.prepare(inputs.into_iter(), to_run, watch).inspect_err(tree::note_failure)?;
            if tree::is_open() && call.is_whole() {
                let Self { plans, program, handle, .. } = &*call.executor;
                logging::add_steps(&plans[0], &program.0.graph, &handle.device().id);
            }
        } else {
            call.results = call.executor.prepare(inputs, to_run, watch)?;
        }
        Ok(call)
    }

    fn prepare<'a>(
        &mut self,
        inputs: impl Iterator<Item = Result<Input<'a>>>,
        to_run: bool,
        watch: Watch,
    ) -> Result<Option<Vec<Held>>> {
        self.states.bind(&self.program, &mut self.inputs, inputs, to_run)?;
        self.inputs.iter().for_each(|input| Allowance::grant(input.bytes()));
        self.outputs.iter_mut().for_each(|output| output.row_stride = None);
        self.select_plan(false)?.map(|stop| self.run_segments(stop, to_run, watch)).transpose()
    }

    pub(super) fn place_inputs(&mut self) -> Result<()> {
        self.working.refuse_overlaps(&self.inputs, self.program.inputs())?;
        for input in &mut self.inputs {
            input.locate(&self.handle, true)?;
            if input.is_staged() {
                input.fetch()?;
            }
        }
        Ok(())
    }

    fn bind_new_outputs(&mut self) -> Result<Prediction> {
        let mut prediction = Prediction::default();
        for (index, binding) in self.outputs.iter_mut().enumerate() {
            let is_state = self.states.keeps(index);
            let (dtype, dims) = (binding.dtype, if is_state { [0][..].into() } else { binding.dims.clone() });
            let target = if self.options.device_results {
                let buffer = self.handle.allocate(dims.iter().product::<usize>() * dtype.size())?;
                let address = buffer.pointer().expose_provenance();
                prediction.delivered.push(Delivered { dtype, dims, address, row_stride_bytes: 0 });
                prediction.buffers.push(buffer);
                Output::on_device(&mut prediction.buffers[index])
            } else {
                prediction.outputs.push(Tensor::zeros(dtype, &dims)?);
                Output::from_bytes(prediction.outputs[index].bytes_mut())
            };
            if !is_state {
                binding.set_output(&target)?;
            }
        }
        Ok(prediction)
    }
}

impl Call<'_> {
    /// Whether one plan covers the network. It is the executor's first.
    pub(super) fn is_whole(&self) -> bool {
        self.results.is_none()
    }

    pub fn output_shape(&self, index: usize) -> (DType, &[usize]) {
        (self.executor.outputs[index].dtype, &self.executor.outputs[index].dims)
    }

    /// Takes the memory at `position` of the caller's list, tells it its dims, and gives its element type.
    pub fn bind_output(&mut self, position: usize, output: &mut Output) -> Result<DType> {
        let Executor { program, outputs, states, .. } = &mut *self.executor;
        let index = program.0.output_index.find(program.outputs(), output.name, position)?;
        let name = &program.outputs()[index].name;
        if states.keeps(index) {
            return Err(error!(InvalidValue, "output {name:?} is kept as state; read that after the prediction"));
        }
        if outputs[index].is_given() {
            return Err(error!(InvalidValue, "output {name:?} is given twice"));
        }
        outputs[index].set_output(output).map_err(|error| error.context(format_args!("output {name:?}")))?;
        output.dims.clone_from(&outputs[index].dims);
        Ok(outputs[index].dtype)
    }

    pub fn run_into_new(self, step_times: Option<&mut [Duration]>) -> Result<Prediction> {
        let prediction = self.executor.bind_new_outputs().map_err(|error| error.context("the outputs"))?;
        Ok(Prediction { elapsed: self.run(step_times)?, ..prediction })
    }

    /// The memory of the inputs and of the bound outputs must still be alive.
    pub fn run(mut self, step_times: Option<&mut [Duration]>) -> Result<Duration> {
        if let Some(results) = self.results.take() {
            let updates = vec![Update::default(); results.len()];
            self.place_outputs(Some(&updates))?;
            let Executor { outputs, states, .. } = &mut *self.executor;
            results.iter().zip(&*outputs).try_for_each(|(result, output)| result.deliver(output))?;
            outputs.iter().try_for_each(Binding::deliver)?;
            states.commit(outputs, &updates);
            return Ok(self.started.elapsed());
        }
        self.executor.follow_output_strides()?;
        self.place_outputs(None)?;
        self.executor.place_inputs()?;
        let ran = self.run_kernels(step_times);
        let Executor { program, plans, outputs, states, .. } = &mut *self.executor;
        ran.map_err(|error| name_nodes(error, &plans[0].plan, &program.0.graph)).inspect_err(tree::note_failure)?;
        outputs.iter().try_for_each(Binding::deliver)?;
        states.commit(outputs, &plans[0].plan.updates);
        Ok(self.started.elapsed())
    }

    /// The `updates` of state are the plan's unless they are given.
    fn place_outputs(&mut self, updates: Option<&[Update]>) -> Result<()> {
        let Executor { handle, program, working, inputs, outputs, overlaps, states, plans, .. } = &mut *self.executor;
        states.locate(handle, program, inputs, outputs, updates.unwrap_or_else(|| &plans[0].plan.updates))?;
        let span = |binding: &Binding| binding.span().map_or(0..0, |span| span.start as u64..span.end as u64);
        overlaps.sweep(inputs.iter().map(span), outputs.iter().map(span)).map_err(|pair| {
            let [first, second] = pair.map(|index| &program.outputs()[index].name);
            error!(InvalidPointer, "outputs {first:?} and {second:?} overlap")
        })?;
        working.refuse_overlaps(outputs, program.outputs())?;
        outputs
            .iter_mut()
            .zip(&overlaps.meets_input)
            .try_for_each(|(output, meets)| output.locate(handle, !meets && output.keeps_padding(handle)))
    }

    fn run_kernels(&mut self, step_times: Option<&mut [Duration]>) -> Result<()> {
        let Executor { handle, program, plans, working, inputs, outputs, .. } = &mut *self.executor;
        let (graph, prepared, ports) = (&program.0.graph, &mut plans[0], inputs.iter().chain(&*outputs));
        // SAFETY: the bindings hold the shapes that the plan was made for, the working memory is large enough, and an
        // output that overlaps anything was refused or given a stand-in.
        unsafe {
            if handle.tracer.is_open() {
                prepared.take_constants(handle, false)?;
                capture::record_inputs(handle, graph, inputs);
                let ports = ports.clone().map(|binding| (binding.place(), binding.bytes()));
                capture::run(handle, graph, prepared, working.place(), ports, self.progress)?;
                // Times need a run of their own, and that finds the inputs as they were.
                if step_times.is_none() {
                    return Ok(());
                }
            }
            prepared.run(handle, working.place(), ports.map(Binding::place), self.progress, step_times)
        }
    }
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        self.executor.inputs.iter_mut().chain(&mut self.executor.outputs).for_each(Binding::release);
        // Otherwise the next call would start from what this one has taken, and take as much again.
        if Allowance::is_exhausted() {
            self.executor.plans.clear();
            self.executor.flow = Flow::default();
            self.executor.clear();
        }
    }
}
