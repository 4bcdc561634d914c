//! Programs put together node by node, with no ONNX file.

use std::collections::HashMap;

use bytes::Bytes;

use super::trials::Trials;
use super::{Origin, Program};
use crate::error::{Result, error};
use crate::handle::Handle;
use crate::ops::{OPSETS, Operator};
use crate::program::{
    self, Attribute, Constant, Dim, ENTER, Graph, LEAVE, Node, Port, Source, Storage, Value, ValueId,
};
use crate::tensor::{DType, HostMemory, Tensor};
use crate::weights::{Buffer, Weight};

/// Each ONNX operator that has attributes, then those that it has in any of the supported opsets.
const ATTRIBUTES: &str = include_str!("attributes.txt");

/// The value of one of a node's attributes.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "these are ONNX's kinds")]
pub enum AttributeValue<'a> {
    Int(i64),
    Float(f32),
    Text(&'a str),
    Ints(&'a [i64]),
    Floats(&'a [f32]),
    Tensor(&'a Tensor),
}

/// Makes a [`Program`] from ONNX's operators. Tensors are known by name, and each is defined before it is used.
///
/// Every node is checked as it is added. A call that fails changes nothing.
///
/// ```
/// use tachy::{DType, Dim, Handle, HandleOptions, ProgramBuilder, Tensor};
///
/// let mut builder = ProgramBuilder::new(21)?;
/// builder.input("x", DType::F32, &[Dim::Free("batch".into()), Dim::Fixed(3)])?;
/// builder.constant("w", &Tensor::from_slice(&[3, 2], &[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0])?)?;
/// builder.node("MatMul", &["x", "w"], &["product"], &[])?;
/// builder.node("Relu", &["product"], &["y"], &[])?;
/// assert_eq!(builder.describe("y")?.to_string(), "f32[batch, 2]");
/// builder.output("y")?;
/// let program = builder.build(&Handle::new(&HandleOptions::default())?)?;
/// # Ok::<(), tachy::Error>(())
/// ```
pub struct ProgramBuilder {
    graph: Graph,
    ids: HashMap<String, ValueId>,
    trials: Trials,
}

impl ProgramBuilder {
    /// Operators have the meaning that they have in this version of ONNX's default domain.
    pub fn new(opset: i64) -> Result<Self> {
        if !OPSETS.contains(&opset) {
            let (first, last) = (OPSETS.start(), OPSETS.end());
            return Err(error!(NotImplemented, "opset {opset} is asked for; opsets {first} to {last} are supported"));
        }
        let graph = Graph { opset, producer: "tachy".into(), ..Graph::default() };
        Ok(Self { graph, ids: HashMap::new(), trials: Trials::default() })
    }

    /// Gives a size that a free axis can have, before an input names that axis. It is needed only where nodes take
    /// neither 1 nor multiples of 64.
    pub fn example_size(&mut self, axis: &str, size: usize) -> Result<()> {
        self.trials.set_example(axis, size).map_err(|error| error.context(format_args!("free axis {axis:?}")))
    }

    /// Adds an input. Free axes that share a name are taken to have one size.
    pub fn input(&mut self, name: &str, dtype: DType, dims: &[Dim]) -> Result<()> {
        self.check_new(name)?;
        self.trials.add_input(dtype, dims).map_err(|error| error.context(format_args!("input {name:?}")))?;
        let value = self.define(name, None);
        self.graph.inputs.push(Port { name: name.into(), dtype: Some(dtype), dims: Some(dims.into()), value });
        Ok(())
    }

    /// Adds a copy of `values`.
    pub fn constant(&mut self, name: &str, values: &Tensor) -> Result<()> {
        self.add_constant(name, lent(values.dtype(), values.dims(), Buffer::Borrowed(values.bytes()))?)
    }

    /// Adds a tensor of an archive as a constant. It is copied only if the archive borrows its buffer.
    pub fn weight(&mut self, name: &str, weight: Weight) -> Result<()> {
        self.add_constant(name, lent(weight.dtype, weight.dims, weight.data)?)
    }

    pub(crate) fn add_constant(&mut self, name: &str, constant: Constant) -> Result<()> {
        self.check_new(name)?;
        self.trials.add_constant(&constant);
        self.define(name, Some(constant));
        Ok(())
    }

    /// Applies the operator `op_type`, and defines its `outputs`. An optional input or output that is left out is `""`.
    ///
    /// Errors, logs and traces call the node by its first output's name.
    pub fn node(
        &mut self,
        op_type: &str,
        inputs: &[&str],
        outputs: &[&str],
        attributes: &[(&str, AttributeValue)],
    ) -> Result<()> {
        let name = outputs.iter().find(|name| !name.is_empty()).copied().unwrap_or_default();
        let mut node = Node { name: name.into(), op_type: op_type.into(), ..Node::default() };
        if op_type.contains('.') {
            return Err(error!(NotImplemented, "{node}: only operators of ONNX's default domain are supported"));
        }
        for &(name, value) in attributes {
            let value = check_attribute(&node, name).and_then(|()| attribute(value));
            node.attributes.push((name.into(), value.map_err(|error| error.context(&node))?));
        }
        self.add_node(node, inputs, outputs)
    }

    /// Whatever `node` says of its inputs and outputs is replaced.
    pub(crate) fn add_node(&mut self, mut node: Node, inputs: &[&str], outputs: &[&str]) -> Result<()> {
        self.connect(&mut node, inputs, outputs).map_err(|error| error.context(&node))?;
        self.trials.add_node(&node, self.graph.opset_of(&node))?;
        outputs.iter().filter(|name| !name.is_empty()).for_each(|name| _ = self.define(name, None));
        self.graph.nodes.push(node);
        Ok(())
    }

    fn connect(&self, node: &mut Node, inputs: &[&str], outputs: &[&str]) -> Result<()> {
        if ["If", "Loop", "Scan", "SequenceMap", ENTER, LEAVE].contains(&node.op_type.as_str()) {
            return Err(error!(NotImplemented, "only a file can hold a subgraph"));
        }
        if Operator::find(&node.op_type).is_none() {
            return Err(error!(NotImplemented, "this operator is not supported"));
        }
        let input = |name: &&str| (!name.is_empty()).then(|| self.find(name)).transpose();
        node.inputs = inputs.iter().map(input).collect::<Result<_>>()?;
        let mut new = HashMap::new();
        for &name in outputs.iter().filter(|name| !name.is_empty()) {
            self.check_new(name)?;
            if new.insert(name, self.graph.values.len() + new.len()).is_some() {
                return Err(error!(InvalidValue, "it has two outputs called {name:?}"));
            }
        }
        node.outputs = outputs.iter().map(|name| new.get(name).copied()).collect();
        if new.is_empty() { Err(error!(InvalidValue, "it has no output")) } else { Ok(()) }
    }

    /// Makes a tensor the program's next output.
    pub fn output(&mut self, name: &str) -> Result<()> {
        let port = self.describe(name)?;
        if self.graph.outputs.iter().any(|output| output.value == port.value) {
            return Err(error!(InvalidValue, "tensor {name:?} is an output already"));
        }
        self.graph.outputs.push(port);
        Ok(())
    }

    /// The type and shape of any tensor. Neither is known where the shape depends on the values of an input.
    pub fn describe(&self, name: &str) -> Result<Port> {
        let value = self.find(name)?;
        let inferred = || {
            let (dtype, dims) = self.trials.describe(value).unzip();
            Port { name: name.into(), dtype, dims, value }
        };
        Ok(self.graph.inputs.iter().find(|port| port.value == value).cloned().unwrap_or_else(inferred))
    }

    /// Folds constants and packs weights on `handle`'s threads. The program needs neither the builder nor any archive.
    pub fn build(&self, handle: &Handle) -> Result<Program> {
        let _heap = handle.heap.enter();
        Program::new(handle, self.finished()?.clone(), Origin::Memory)
    }

    /// The same network as an ONNX file, for the `tachy` command and for other tools.
    pub fn to_onnx(&self) -> Result<Vec<u8>> {
        program::write(self.finished()?)
    }

    fn finished(&self) -> Result<&Graph> {
        if self.graph.outputs.is_empty() {
            Err(error!(InvalidValue, "the program has no outputs"))
        } else {
            Ok(&self.graph)
        }
    }

    fn find(&self, name: &str) -> Result<ValueId> {
        self.ids.get(name).copied().ok_or_else(|| error!(InvalidValue, "nothing defines tensor {name:?}"))
    }

    fn check_new(&self, name: &str) -> Result<()> {
        match name {
            "" => Err(error!(InvalidValue, "a tensor's name must not be empty")),
            _ if self.ids.contains_key(name) => Err(error!(InvalidValue, "tensor {name:?} is defined already")),
            _ => Ok(()),
        }
    }

    fn define(&mut self, name: &str, constant: Option<Constant>) -> ValueId {
        self.ids.insert(name.into(), self.graph.values.len());
        self.graph.values.push(Value { name: name.into(), constant });
        self.graph.values.len() - 1
    }
}

/// A program packs or copies such a constant, as it does a file's, into memory that its handle accounts for.
fn lent(dtype: DType, dims: &[usize], data: Buffer) -> Result<Constant> {
    struct Copied(HostMemory);
    impl AsRef<[u8]> for Copied {
        fn as_ref(&self) -> &[u8] {
            &self.0
        }
    }
    let bytes = match data {
        Buffer::Borrowed(bytes) => Bytes::from_owner(Copied(HostMemory::copy_of(bytes)?)),
        Buffer::Shared(bytes) => bytes,
    };
    Constant::dense(dtype, dims, Storage::borrowed(Source::shared(bytes)))
}

/// Operators pass over attributes that they do not know, so a misspelt one would silently take its default.
fn check_attribute(node: &Node, name: &str) -> Result<()> {
    let mut rows = ATTRIBUTES.lines().filter_map(|line| line.split_once(' '));
    let known = rows.find(|(op_type, _)| *op_type == node.op_type).map_or("", |(_, names)| names);
    if node.attribute(name).is_some() {
        return Err(error!(InvalidValue, "attribute {name:?} is given twice"));
    }
    if Operator::find(&node.op_type).is_some() && !known.split_whitespace().any(|known| known == name) {
        return Err(error!(
            InvalidValue,
            "it has no attribute {name:?}; its attributes are [{}]",
            known.replace(' ', ", ")
        ));
    }
    Ok(())
}

fn attribute(value: AttributeValue) -> Result<Attribute> {
    Ok(match value {
        AttributeValue::Int(value) => Attribute::Int(value),
        AttributeValue::Float(value) => Attribute::Float(value),
        AttributeValue::Text(text) => Attribute::Text(text.into()),
        AttributeValue::Ints(values) => Attribute::Ints(values.into()),
        AttributeValue::Floats(values) => Attribute::Floats(values.into()),
        AttributeValue::Tensor(values) => {
            Attribute::Tensor(lent(values.dtype(), values.dims(), Buffer::Borrowed(values.bytes()))?.into())
        }
    })
}
