//! A plan made ready on a device.

use std::sync::Arc;

use super::binding::Binding;
use crate::error::{Error, Result};
use crate::kernel::{Backend, DeviceKind, Location, Memory, Schedule};
use crate::plan::{Plan, PlannedInput};
use crate::program::{Constant, Graph, Storage};
use crate::tensor::HostMemory;

pub struct Prepared {
    inputs: Vec<PlannedInput>,
    pub plan: Plan,
    pub schedule: Box<dyn Schedule>,
    /// Each buffer of the plan. The constants' are final; the others are set for each run.
    pub locations: Vec<Location>,
    /// Keeps a GPU's copies of the constants alive.
    _uploads: Vec<Arc<dyn Memory>>,
}

impl Prepared {
    /// The inputs that are `deciding` must have been fetched.
    pub fn new(
        graph: &Graph,
        backend: &Arc<dyn Backend>,
        inputs: &[Binding],
        deciding: &[bool],
        optimize: bool,
    ) -> Result<Self> {
        let planned = |(input, &decides): (&Binding, &bool)| {
            let copy =
                || Constant::dense(input.dtype, &input.dims, Storage::owned(HostMemory::copy_of(input.fetched())?));
            Ok(PlannedInput { dtype: input.dtype, dims: input.dims.clone(), value: decides.then(copy).transpose()? })
        };
        let inputs = inputs.iter().zip(deciding).map(planned).collect::<Result<Vec<_>>>()?;
        let plan = Plan::new(graph, &inputs, optimize)?;
        let schedule = backend.prepare(&plan.kernels).map_err(|error| name_nodes(error, &plan, graph))?;

        let mut locations = vec![Location::Host(std::ptr::null_mut()); 1 + inputs.len() + plan.outputs.len()];
        let mut uploads = Vec::new();
        if backend.info().kind == DeviceKind::Cpu {
            locations.extend(plan.constants.iter().map(|storage| storage.host_location()));
        } else {
            uploads = plan.constants.iter().map(|storage| storage.on_device(backend)).collect::<Result<_>>()?;
            locations.extend(uploads.iter().map(|memory| memory.location()));
        }
        Ok(Self { inputs, plan, schedule, locations, _uploads: uploads })
    }

    pub fn serves(&self, inputs: &[Binding]) -> bool {
        self.inputs.iter().zip(inputs).all(|(planned, input)| {
            (planned.dtype, &planned.dims) == (input.dtype, &input.dims)
                && planned.value.as_ref().is_none_or(|value| value.storage.bytes() == input.fetched())
        })
    }
}

/// Says which nodes an error about a step belongs to.
pub fn name_nodes(error: Error, plan: &Plan, graph: &Graph) -> Error {
    let Some(nodes) = error.step().map(|step| &plan.nodes[step]).filter(|nodes| !nodes.is_empty()) else {
        return error;
    };
    error.context(nodes.iter().map(|&node| graph.nodes[node].to_string()).collect::<Vec<_>>().join(", "))
}
