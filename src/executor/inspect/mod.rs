//! Running a plan one step at a time, on the device and on the host, with every buffer within reach.

mod device;
mod host;

pub(crate) use self::device::DeviceRun;
pub(crate) use self::host::HostRun;
use super::binding::{Binding, bind_inputs};
use super::flow::Journal;
use super::prepared::{Prepared, name_nodes};
use super::{Executor, ExecutorOptions, Input, Program, StepReport};
use crate::error::Result;
use crate::handle::Handle;
use crate::kernel::{Backend, Dispatches, View};
use crate::plan::{Fate, Halves, Plan, Planner, Target, needs_run};
use crate::program::{Graph, Port, ValueId};
use crate::tensor::Tensor;

/// A plan that an executor makes for some inputs: that of the whole network, or of one segment.
pub(crate) struct Inspection<'a> {
    pub handle: &'a Handle,
    pub planner: Planner<'a>,
    /// Copies of the plan's inputs.
    pub inputs: Vec<Tensor>,
    /// The steps before its own.
    pub earlier: &'a [StepReport],
    pub(super) prepared: &'a mut Prepared,
}

pub(crate) type Visitor<'a> = &'a mut dyn FnMut(&mut Inspection) -> Result<()>;

impl Executor {
    /// Shows each plan that a prediction runs, apart from those that the executor keeps, and gives all steps.
    pub(crate) fn inspect(&self, inputs: &[Input], visit: Visitor) -> Result<Vec<StepReport>> {
        let mut bindings = Binding::for_each(self.program.inputs());
        bind_inputs(&self.program, &mut bindings, inputs.iter().cloned().map(Ok), true)?;
        let inputs = bindings.iter().map(Binding::to_tensor).collect::<Result<Vec<_>>>()?;
        let (mut apart, mut journal) = (self.twin(&self.handle)?, Journal::new(false, Some(&mut *visit)));
        let is_whole =
            apart.call_noted(&Vec::from_iter(inputs.iter().map(Input::from)), false, &mut journal)?.is_whole();
        let steps = journal.report.steps;
        if is_whole {
            let (planner, prepared) = (self.program.planner(self.options.optimize), &mut apart.plans[0]);
            visit(&mut Inspection { handle: &self.handle, planner, inputs, earlier: &[], prepared })?;
        }
        Ok(steps)
    }

    /// A new executor of the same program, with no state and with its results on the host.
    pub(crate) fn twin(&self, handle: &Handle) -> Result<Self> {
        Self::new(handle, &self.program, &ExecutorOptions { state: Vec::new(), device_results: false, ..self.options })
    }

    /// What a GPU is given for the shapes last planned or run. `None` on the CPU, or if the network runs in segments.
    pub fn dispatches(&self) -> Option<Dispatches> {
        self.plans
            .first()
            .filter(|it| super::prepared::serves(&it.plan.segment.inputs, &self.inputs))?
            .schedule
            .dispatches()
    }

    pub(crate) fn handle(&self) -> &Handle {
        &self.handle
    }
}

impl Input<'_> {
    /// A copy, wherever the values are.
    pub(crate) fn to_tensor(&self) -> Result<Tensor> {
        let mut binding = Binding::default();
        binding.set_input(&Port { name: String::new(), dtype: None, dims: None, value: 0 }, self, true)?;
        binding.to_tensor()
    }
}

impl<'a> Inspection<'a> {
    pub fn graph(&self) -> &'a Graph {
        self.planner.graph
    }

    pub fn plan(&self) -> &Plan {
        &self.prepared.plan
    }

    /// Another plan of the same nodes.
    fn replan(&self, outputs: &[ValueId], target: Option<Target>) -> Result<Plan> {
        let lowered = self.planner.lower(&self.plan().segment, outputs.iter().copied(), &[])?;
        let lowered = lowered.map_err(|stop| needs_run(&self.graph().nodes[stop], "so it cannot be cut out"))?;
        Ok(Plan::new(self.graph(), lowered, target, None))
    }

    /// The view of each value as its operator lays it out, before fusion does away with any. Constants have none.
    pub fn layouts(&self) -> Result<Vec<Option<View>>> {
        let (fates, values) = (self.replan(&[], None)?.fates(self.graph()), 0..self.graph().values.len());
        let view = |value| {
            if let Fate::Input(view) | Fate::Stored { view, .. } = &fates[value] {
                Some(View::clone(view))
            } else {
                None
            }
        };
        Ok(values.map(view).collect())
    }

    /// The plan in f32, with a list of what half precision rounds; `None` if that is nothing.
    pub fn unrounded(&self) -> Result<Option<Plan>> {
        let outputs = Vec::from_iter(self.plan().outputs.iter().filter_map(|output| output.value));
        let target = Target { halves: Halves::Listed, ..Target::GENERAL };
        (!self.plan().rounded.is_empty()).then(|| self.replan(&outputs, Some(target))).transpose()
    }

    pub fn steps(&self) -> Vec<StepReport> {
        StepReport::list(self.prepared, self.graph()).collect()
    }

    /// Both start with the inputs in place.
    pub fn runs(&mut self) -> Result<(HostRun<'_>, DeviceRun<'_>)> {
        let (graph, _heap) = (self.graph(), self.handle.heap.enter());
        let Prepared { plan, schedule, locations, .. } = &mut *self.prepared;
        let host = HostRun::new(graph, plan, &self.inputs)?;
        let device = DeviceRun::new(self.handle, &mut **schedule, locations, &host)?;
        Ok((host, device))
    }

    /// Computes any values of its nodes on the host, with `cpu`.
    pub fn evaluate(&self, values: &[ValueId], cpu: &dyn Backend) -> Result<Vec<Tensor>> {
        run_on_host(self.graph(), &self.replan(values, Some(Target::GENERAL))?, &self.inputs, Some(cpu))
    }
}

impl Program {
    /// Computes the outputs on the host: with `cpu`, or without one on the reference.
    pub(crate) fn evaluate(&self, inputs: &[Tensor], cpu: Option<&dyn Backend>) -> Result<Vec<Tensor>> {
        let mut bindings = Binding::for_each(self.inputs());
        bind_inputs(self, &mut bindings, inputs.iter().map(|input| Ok(input.into())), true)?;
        let planned = Vec::from_iter(bindings.iter().map(Binding::planned));
        let lowered = self.planner(true).require_whole(&planned, "so it cannot be cut out")?;
        run_on_host(&self.0.graph, &Plan::new(&self.0.graph, lowered, Some(Target::GENERAL), None), inputs, cpu)
    }
}

fn run_on_host(graph: &Graph, plan: &Plan, inputs: &[Tensor], cpu: Option<&dyn Backend>) -> Result<Vec<Tensor>> {
    let mut run = HostRun::new(graph, plan, inputs)?;
    (0..plan.kernels.len()).try_for_each(|step| run.step(step, cpu))?;
    run.outputs()
}
