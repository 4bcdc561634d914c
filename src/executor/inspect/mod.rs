//! Running a plan one step at a time, on the device and on the host, with every buffer within reach.

mod device;
mod host;

pub(crate) use self::device::DeviceRun;
pub(crate) use self::host::HostRun;
use super::binding::{Binding, bind_inputs};
use super::prepared::{Prepared, name_nodes};
use super::{Executor, Input, PlanReport, Program, StepReport};
use crate::error::Result;
use crate::handle::Handle;
use crate::kernel::{Backend, View};
use crate::plan::{Fate, Plan, PlannedInput, Target};
use crate::program::{Constant, Graph, Port, ValueId};
use crate::tensor::Tensor;

/// The plan that an executor makes for some inputs, apart from those that it keeps.
pub(crate) struct Inspection<'a> {
    pub handle: &'a Handle,
    pub program: &'a Program,
    /// Copies of the inputs, in the program's order.
    pub inputs: Vec<Tensor>,
    prepared: Prepared,
}

impl Executor {
    pub(crate) fn inspect(&self, inputs: &[Input]) -> Result<Inspection<'_>> {
        let mut bindings = Binding::for_each(self.program.inputs());
        bind_inputs(&self.program, &mut bindings, inputs.iter().cloned().map(Ok), true)?;
        let inputs = bindings.iter().map(Binding::to_tensor).collect::<Result<Vec<_>>>()?;
        let prepared = self.prepare_apart(inputs.iter().map(|input| Ok(input.into())))?;
        Ok(Inspection { handle: &self.handle, program: &self.program, inputs, prepared })
    }
}

impl Input<'_> {
    /// A copy, wherever the values are.
    pub(crate) fn to_tensor(&self) -> Result<Tensor> {
        let mut binding = Binding::default();
        binding.set_input(&undeclared(0), self, true)?;
        binding.to_tensor()
    }
}

fn undeclared(value: ValueId) -> Port {
    Port { name: String::new(), dtype: None, dims: None, value }
}

impl<'a> Inspection<'a> {
    pub fn graph(&self) -> &'a Graph {
        &self.program.0.graph
    }

    pub fn plan(&self) -> &Plan {
        &self.prepared.plan
    }

    /// The view of each value as its operator lays it out, before fusion does away with any. Constants have none.
    pub fn layouts(&self) -> Result<Vec<Option<View>>> {
        let view = |fate| if let Fate::Input(view) | Fate::Stored { view, .. } = fate { Some(*view) } else { None };
        let graph = Graph { outputs: Vec::new(), ..self.graph().clone() };
        let unfused = Plan::new(&graph, &self.prepared.inputs, &[], None, &|_| false)?;
        Ok(unfused.fates.into_iter().map(view).collect())
    }

    pub fn steps(&self) -> Vec<StepReport> {
        PlanReport::new(&self.prepared, self.graph()).steps
    }

    /// Both start with the inputs in place.
    pub fn runs(&mut self) -> Result<(HostRun<'_>, DeviceRun<'_>)> {
        let (graph, _heap) = (self.graph(), self.handle.heap.enter());
        let Prepared { plan, schedule, locations, .. } = &mut self.prepared;
        let host = HostRun::new(graph, plan, &self.inputs)?;
        let device = DeviceRun::new(self.handle, &mut **schedule, locations, &host)?;
        Ok((host, device))
    }
}

impl Program {
    /// Computes any of the graph's values on the host: with `cpu`, or without one on the reference.
    pub(crate) fn evaluate(
        &self,
        inputs: &[Tensor],
        values: &[ValueId],
        cpu: Option<&dyn Backend>,
    ) -> Result<Vec<Tensor>> {
        let graph = Graph { outputs: values.iter().copied().map(undeclared).collect(), ..self.0.graph.clone() };
        let planned = |(input, &decides): (&Tensor, &bool)| {
            let value = decides.then(|| Constant::copy_of(input.dtype(), input.dims(), input.bytes())).transpose()?;
            Ok(PlannedInput { dtype: input.dtype(), dims: input.dims().into(), row_stride: None, value, state: None })
        };
        let planned = inputs.iter().zip(&self.0.deciding_inputs).map(planned).collect::<Result<Vec<_>>>()?;
        let plan = Plan::new(&graph, &planned, &[], Some(Target::GENERAL), &|_| false)?;
        let mut run = HostRun::new(&graph, &plan, inputs)?;
        (0..plan.kernels.len()).try_for_each(|step| run.step(step, cpu))?;
        run.outputs()
    }
}
