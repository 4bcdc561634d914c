//! A network as a graph of named values and nodes, and its reading and writing as an ONNX file.

mod constant;
mod copy;
mod external;
mod node;
mod onnx;
mod proto;
mod source;
mod tensor_data;
mod write;

use std::collections::BTreeMap;
use std::fmt;

pub use constant::{Constant, Storage};
pub use copy::{byte_runs, gather};
pub use external::ExternalFiles;
pub use node::{Absorbed, Attribute, Node};
pub use onnx::read;
pub use source::Source;
pub use tensor_data::{dims_from_onnx, dtype_from_onnx, dtype_to_onnx};
pub use write::write;

use crate::tensor::{Balance, DType};

/// An index into [`Graph::values`].
pub type ValueId = usize;

/// Opens a subgraph. Its outputs are a link to the `LEAVE`, and then the subgraph's inputs.
pub const ENTER: &str = "tachy.Enter";
/// Closes one. It reads the link and then the subgraph's outputs, and its own output stands for the subgraph. In a
/// Loop's body its attributes are the stacked outputs after no turn.
pub const LEAVE: &str = "tachy.Leave";
/// Moves axis `from` of a tensor, perhaps reversed, to axis `to`.
pub const MOVE_AXIS: &str = "tachy.MoveAxis";
/// The size of the first axis, which all of its inputs share.
pub const ROWS: &str = "tachy.Rows";
/// A tensor itself, or an element of a sequence. It takes that, the position, and the length that is expected.
pub const ELEMENT: &str = "tachy.Element";

/// Each value is a constant, an input, or the output of one node. Nodes come after those that they read from.
///
/// Subgraphs lie in the same list, before the If or Loop whose last inputs they are. So what holds for values and
/// their readers holds across subgraphs, and passes over the graph need not know of them.
#[derive(Clone, Default)]
pub struct Graph {
    pub values: Vec<Value>,
    pub nodes: Vec<Node>,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    /// The version of the default domain.
    pub opset: i64,
    pub producer: String,
    /// The size of its files and the memory that it holds, if it was read. What a call may cost follows from those.
    pub balance: Option<Balance>,
    /// How many of the file's nodes use each operator, with its functions expanded.
    pub operators: BTreeMap<String, usize>,
    /// What the reader had to leave out, a line each. Such a graph can be described but not run.
    pub unsupported: Vec<String>,
}

#[derive(Clone)]
pub struct Value {
    /// Empty for a value that the file does not have.
    pub name: String,
    pub constant: Option<Constant>,
}

/// An input or output of a program, as its file declares it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Port {
    /// The ONNX name.
    pub name: String,
    /// The element type, if the file states one.
    pub dtype: Option<DType>,
    /// The axes, if the file states how many there are.
    pub dims: Option<Vec<Dim>>,
    pub(crate) value: ValueId,
}

/// The declared size of an axis.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Dim {
    /// Always this size.
    Fixed(usize),
    /// Any size. The name, such as `batch`, may be empty.
    Free(String),
}

impl fmt::Display for Dim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(size) => write!(f, "{size}"),
            Self::Free(name) if name.is_empty() => f.write_str("?"),
            Self::Free(name) => write!(f, "{}", name.escape_debug()),
        }
    }
}

/// The type and shape, such as `f32[batch, 3, 224, 224]`.
impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |dims: &Vec<Dim>| dims.iter().map(Dim::to_string).collect::<Vec<_>>().join(", ");
        write!(f, "{}[{}]", self.dtype.map_or("?", DType::name), self.dims.as_ref().map_or("...".into(), list))
    }
}

impl Graph {
    pub fn add_value(&mut self, name: String) -> ValueId {
        self.values.push(Value { name, constant: None });
        self.values.len() - 1
    }

    pub fn add_constant(&mut self, constant: Constant) -> ValueId {
        self.values.push(Value { name: String::new(), constant: Some(constant) });
        self.values.len() - 1
    }

    /// The version of the default domain that gives a node its meaning.
    pub fn opset_of(&self, node: &Node) -> i64 {
        node.opset.unwrap_or(self.opset)
    }

    pub fn constant(&self, value: ValueId) -> Option<&Constant> {
        self.values[value].constant.as_ref()
    }

    /// For each value, the index of the node that makes it.
    pub fn producers(&self) -> Vec<Option<usize>> {
        let mut producers = vec![None; self.values.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            node.outputs.iter().flatten().for_each(|&value| producers[value] = Some(index));
        }
        producers
    }

    /// For each value, how many node inputs and graph outputs read it.
    pub fn use_counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.values.len()];
        let read = self.nodes.iter().flat_map(|node| node.inputs.iter().flatten());
        read.chain(self.outputs.iter().map(|port| &port.value)).for_each(|&value| counts[value] += 1);
        counts
    }
}
