//! Work before and after a network.
//!
//! A stage derives a new [`Program`] that shares the weights, and that has one input or output replaced. It runs with
//! the network, in the same submission, however that is run.
//!
//! ```no_run
//! use tachy::stages::{Fit, PixelOptions};
//! use tachy::{Executor, Handle, Input, Program};
//!
//! let handle = Handle::new(&Default::default())?;
//! let network = Program::load(&handle, "yolo.onnx")?;
//! let options = PixelOptions { fit: Fit::Letterbox, pad: [114.0 / 255.0; 3], ..Default::default() };
//! let program = network.with_pixel_input(&network.inputs()[0], &options)?;
//! let frame = vec![0u8; 1080 * 1920 * 4];
//! Executor::new(&handle, &program, &Default::default())?.predict(&[Input::new(&[1080, 1920, 4], &frame)])?;
//! # Ok::<(), tachy::Error>(())
//! ```

mod custom;
mod pixels;

pub use custom::CustomStage;

use super::Program;
use super::logging::Origin;
use crate::error::{Result, error};
pub use crate::kernel::{StageCall, StageCallback, StageTensor};
pub use crate::ops::Filter;
pub use crate::ops::stages::{Fit, PixelFormat, PixelLayout, PixelOptions, Placement, StageDim};
use crate::program::{Dim, Graph, Port, Value};
use crate::tensor::DType;

impl Program {
    /// A program whose one output is its one input, for running stages on their own.
    pub fn identity(name: &str, dtype: Option<DType>, dims: Option<Vec<Dim>>) -> Self {
        let mut graph = Graph::default();
        let port = add_port(&mut graph, name.into(), dtype, dims);
        (graph.inputs, graph.outputs) = (vec![port.clone()], vec![port]);
        Self::from_simplified(graph, Origin::Memory)
    }

    /// A copy that `edit` has changed. It is given the position of `port` among the `role`s.
    fn derive(&self, role: Role, port: &Port, edit: impl FnOnce(&mut Graph, usize) -> Result<()>) -> Result<Self> {
        let index = self.find_port(role, Some(&port.name))?;
        if role.ports(self)[index].value != port.value {
            return Err(error!(InvalidValue, "{} {:?} is another program's", role.name(), port.name));
        }
        let mut graph = self.0.graph.clone();
        edit(&mut graph, index).map_err(|error| error.context(format_args!("{} {:?}", role.name(), port.name)))?;
        Ok(Self::from_simplified(graph, Origin::Memory))
    }

    /// The position of the port with this name, or else of the first.
    pub(crate) fn find_port(&self, role: Role, name: Option<&str>) -> Result<usize> {
        let index = if role == Role::Input { &self.0.input_index } else { &self.0.output_index };
        index.find(role.ports(self), name, 0)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Input,
    Output,
}

impl Role {
    fn name(self) -> &'static str {
        if self == Self::Input { "input" } else { "output" }
    }

    pub(crate) fn ports(self, program: &Program) -> &[Port] {
        if self == Self::Input { program.inputs() } else { program.outputs() }
    }
}

/// A new value, and a port for it. The model's tensors keep their names, so a name that is taken gets a suffix.
fn add_port(graph: &mut Graph, mut name: String, dtype: Option<DType>, dims: Option<Vec<Dim>>) -> Port {
    while graph.values.iter().any(|value| value.name == name) {
        name.push('_');
    }
    graph.values.push(Value { name: name.clone(), constant: None });
    Port { name, dtype, dims, value: graph.values.len() - 1 }
}

fn fixed_size(dim: &Dim) -> Option<usize> {
    if let Dim::Fixed(size) = dim { Some(*size) } else { None }
}
