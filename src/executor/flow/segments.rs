//! Finds or makes the plan of the next segment, and runs it.
#![expect(unsafe_code, reason = "runs kernels")]

use std::mem::take;
use std::ops::Range;
use std::time::Duration;

use smallvec::SmallVec;

use super::Held;
use super::run::{Run, long_sequence};
use crate::error::Result;
use crate::executor::prepared::{Prepared, name_nodes};
use crate::executor::{Executor, capture, logging};
use crate::log::tree;
use crate::plan::{Handed, Item, PlannedInput, PlannedOutput, Segment, Walk, Want, not_known};
use crate::program::{Constant, ValueId};

type Tensors = SmallVec<[Held; 4]>;

impl Run<'_, '_, '_> {
    /// Runs as many of `nodes` as one plan covers, and gives their end.
    pub(super) fn run_segment(&mut self, nodes: Range<usize>) -> Result<usize> {
        // Out of the cache meanwhile, so that the rest of the executor is free.
        let mut plans = take(&mut self.executor.flow.segments[nodes.start]);
        let end = self.select(&mut plans, nodes.clone()).and_then(|inputs| self.execute(&mut plans[0], &inputs));
        self.executor.flow.segments[nodes.start] = plans;
        end
    }

    /// Makes the plan for the present values the first, and gives its inputs.
    fn select(&mut self, plans: &mut Vec<Prepared>, nodes: Range<usize>) -> Result<Tensors> {
        let pins = self.executor.handle.tracer.pins();
        for index in 0..plans.len() {
            if let Some(inputs) = self.inputs_for(&plans[index].plan.segment)?.filter(|_| plans[index].pins == pins) {
                plans[..=index].rotate_right(1);
                return Ok(inputs);
            }
        }
        let mut scratch = take(&mut self.executor.flow.planning);
        let lowered = self.planner.lower_next(nodes, &|value, want| self.describe(value, want), &mut scratch)?;
        self.executor.flow.planning = scratch;
        let Executor { handle, options, staging, .. } = &mut *self.executor;
        // The new plan takes hold of the uploaded weights before an old one lets go of them.
        plans.insert(0, Prepared::new(self.planner.graph, handle, lowered, options)?);
        plans[0].schedule.share_staging(staging);
        plans.truncate(options.max_plans);
        Ok(self.inputs_for(&plans[0].plan.segment)?.expect("it was planned for them"))
    }

    fn describe(&self, value: ValueId, want: Want) -> Result<Item<PlannedInput>> {
        match self.item(value) {
            Item::Sequence(_) if want == Want::NoSequence => Err(not_known()),
            item if want == Want::Parts && long_sequence(item).is_some() => Err(not_known()),
            item => item.try_map(|held @ Held { dtype, dims, .. }| {
                let decides = want == Want::Values || self.planner.outline.decides(value, *dtype, dims);
                let value = decides.then(|| held.read()).transpose()?;
                Ok(PlannedInput { dtype: *dtype, dims: dims.clone(), row_stride: None, value, state: None })
            }),
        }
    }

    /// `None` unless the present values are what the segment was planned for.
    fn inputs_for(&self, segment: &Segment) -> Result<Option<Tensors>> {
        let mut inputs = Tensors::new();
        for (value, planned) in &segment.sources {
            let item = self.item(*value);
            if item.form() != planned.form() {
                return Ok(None);
            }
            for held in item.tensors() {
                let PlannedInput { dtype, dims, value, .. } = &segment.inputs[inputs.len()];
                let differs = |known: &Constant| held.differs_from(known.storage.bytes());
                if (*dtype, dims) != (held.dtype, &held.dims) || value.as_ref().map_or(Ok(false), differs)? {
                    return Ok(None);
                }
                inputs.push(held);
            }
        }
        Ok(Some(inputs))
    }

    fn execute(&mut self, prepared: &mut Prepared, inputs: &[Held]) -> Result<usize> {
        let (Executor { handle, working, flow, .. }, graph) = (&mut *self.executor, self.planner.graph);
        let output = |output: &PlannedOutput| flow.spares.tensor(handle, output.dtype, &output.dims);
        let outputs = prepared.plan.outputs.iter().map(output).collect::<Result<Tensors>>()?;
        working.reserve(handle, prepared.working_bytes()).map_err(|error| error.context("working memory"))?;
        if tree::is_open() {
            logging::add_steps(prepared, graph, &handle.device().id);
        }
        let totals = match &mut self.watch.journal {
            Some(journal) => journal.note_segment(handle, self.planner, prepared, inputs)?,
            None => &mut [],
        };
        let mut times = vec![Duration::ZERO; totals.len()];
        // A GPU would be slowed by stopping to ask.
        let progress = self.watch.progress.filter(|_| !handle.is_on_gpu());
        let ports = inputs.iter().chain(&outputs).map(|held| (held.place().clone(), held.bytes()));
        // SAFETY: the inputs have the shapes that were planned for, the outputs are new, and the memory is reserved.
        let mut run = || unsafe {
            if self.is_traced {
                capture::run(handle, graph, prepared, working.place(), ports.clone(), progress)?;
            }
            // Times need a run of their own.
            if prepared.plan.kernels.is_empty() || (self.is_traced && times.is_empty()) {
                return Ok(());
            }
            let times = Some(&mut times[..]).filter(|times| !times.is_empty());
            prepared.run(handle, working.place(), ports.clone().map(|(place, _)| place), progress, times)
        };
        run().map_err(|error| name_nodes(error, &prepared.plan, graph))?;
        totals.iter_mut().zip(times).for_each(|(total, time)| *total += time);

        for (value, handed) in &prepared.plan.handed {
            let item = handed.try_map(|handed| match handed {
                Handed::Known(constant) => self.constant(constant),
                Handed::Input(index, dims) => Ok(inputs[*index].reshaped(dims)),
                Handed::Output(index) => Ok(outputs[*index].clone()),
            })?;
            self.set(*value, item);
        }
        Ok(prepared.plan.segment.nodes.end)
    }
}
