//! Stages made of the caller's code.

use std::sync::Arc;

use super::{Role, StageCallback, StageDim, add_port, fixed_size};
use crate::error::{Result, error};
use crate::executor::Program;
use crate::kernel::{Custom, Spirv};
use crate::ops::stages::{CUSTOM, CustomNode, node};
use crate::program::{Dim, Graph, Port, ValueId};
use crate::tensor::{DType, element_count};

/// The caller's code, which reads one tensor and writes another. With both forms it runs on every device.
#[derive(Clone, Default)]
pub struct CustomStage<'a> {
    /// For Vulkan: a compute shader with the interface of `include/tachy_stage.glsl`.
    pub spirv: Option<&'a [u8]>,
    /// How many output elements each of its invocations writes; 1 by default.
    pub elements_per_invocation: Option<usize>,
    /// For the CPU.
    pub callback: Option<StageCallback>,
    /// If not 0, the program gets a last input of this many u8, `NAME.stage.parameters`, which the code can read.
    pub parameter_bytes: usize,
    /// Before a network: what the caller gives. By default it is what the model declares.
    pub input: Option<(DType, Vec<Dim>)>,
    /// What it writes. By default that is like what it reads, or with `input`, what the model declares.
    pub output: Option<(DType, Vec<StageDim>)>,
}

impl CustomStage<'_> {
    fn code(&self) -> Result<Arc<Custom>> {
        if self.spirv.is_none() && self.callback.is_none() {
            return Err(error!(InvalidValue, "the stage has neither a shader nor a callback"));
        }
        let shader = self.spirv.map(Spirv::new).transpose()?;
        let elements_per_invocation = self.elements_per_invocation.unwrap_or(1).max(1);
        Ok(Arc::new(Custom { shader, elements_per_invocation, callback: self.callback.clone() }))
    }

    fn add_parameters(&self, graph: &mut Graph, stage: &Port) -> Result<Option<ValueId>> {
        if element_count(&[self.parameter_bytes])? == 0 {
            return Ok(None);
        }
        let dims = vec![Dim::Fixed(self.parameter_bytes)];
        let port = add_port(graph, format!("{}.parameters", stage.name), Some(DType::U8), Some(dims));
        graph.inputs.push(port);
        Ok(graph.inputs.last().map(|port| port.value))
    }
}

/// The port for what a caller gives to a stage or gets from it.
fn add_outer(graph: &mut Graph, inner: &Port, stated: Option<(DType, Vec<Dim>)>) -> Result<Port> {
    let (dtype, dims) = stated.map_or((inner.dtype, inner.dims.clone()), |(dtype, dims)| (Some(dtype), Some(dims)));
    element_count(&dims.iter().flatten().map(|dim| fixed_size(dim).unwrap_or(1)).collect::<Vec<_>>())?;
    Ok(add_port(graph, format!("{}.stage", inner.name), dtype, dims))
}

impl Program {
    /// A program in which `stage` makes `input`, one of [`Program::inputs`], from a new one named `NAME.stage`.
    pub fn with_stage_before(&self, input: &Port, stage: &CustomStage) -> Result<Self> {
        self.derive(Role::Input, input, |graph, index| {
            let declared = || {
                let dims = input.dims.as_ref()?.iter().map(|dim| fixed_size(dim).map(StageDim::Fixed));
                input.dtype.zip(dims.collect())
            };
            let unsettled = || error!(InvalidValue, "the model takes {input}, so the stage must state its output");
            let output = match (&stage.output, &stage.input) {
                (None, Some(_)) => Some(declared().ok_or_else(unsettled)?),
                (stated, _) => stated.clone(),
            };
            let settings = CustomNode { code: stage.code()?, output, feeds: Some(input.clone()) };
            let outer = add_outer(graph, input, stage.input.clone())?;
            let inputs = [Some(outer.value), stage.add_parameters(graph, &outer)?];
            graph.nodes.insert(0, node(CUSTOM, &outer.name, settings, &inputs, input.value));
            graph.inputs[index] = outer;
            Ok(())
        })
    }

    /// A program in which `stage` turns `output`, one of [`Program::outputs`], into a new one named `NAME.stage`.
    pub fn with_stage_after(&self, output: &Port, stage: &CustomStage) -> Result<Self> {
        self.derive(Role::Output, output, |graph, index| {
            if stage.input.is_some() {
                return Err(error!(InvalidValue, "the stage reads what the model gives, so it cannot state its input"));
            }
            let declared = |dim: &StageDim| match *dim {
                StageDim::Fixed(size) => Dim::Fixed(size),
                StageDim::OfInput(axis) => {
                    output.dims.iter().flatten().nth(axis).cloned().unwrap_or(Dim::Free(String::new()))
                }
            };
            let stated = stage.output.as_ref().map(|(dtype, dims)| (*dtype, dims.iter().map(declared).collect()));
            let settings = CustomNode { code: stage.code()?, output: stage.output.clone(), feeds: None };
            let outer = add_outer(graph, output, stated)?;
            let inputs = [Some(output.value), stage.add_parameters(graph, &outer)?];
            graph.nodes.push(node(CUSTOM, &outer.name, settings, &inputs, outer.value));
            graph.outputs[index] = outer;
            Ok(())
        })
    }
}
