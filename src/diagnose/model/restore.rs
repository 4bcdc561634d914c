//! Turns the nodes of a loaded graph back into ONNX's own: weights are unpacked, and layer norms spelled out.
//!
//! A batch norm stays folded into its convolution's weights.

use std::collections::{HashMap, HashSet};

use crate::error::{Result, error};
use crate::executor::ProgramBuilder;
use crate::kernel::{Kernel, View};
use crate::ops::{Buffer, Builder, Operator, STANDARDIZE};
use crate::program::{Attribute, Constant, Graph, Node, Storage, ValueId};
use crate::tensor::{DType, HostMemory, Number};

pub struct Restorer<'a> {
    graph: &'a Graph,
    pub builder: ProgramBuilder,
    /// The names of tensors and nodes.
    taken: HashSet<String>,
}

impl<'a> Restorer<'a> {
    pub fn new(graph: &'a Graph) -> Result<Self> {
        let names = graph.values.iter().map(|value| &value.name).chain(graph.nodes.iter().flat_map(Node::source_names));
        Ok(Self { graph, builder: ProgramBuilder::new(graph.opset)?, taken: names.cloned().collect() })
    }

    /// A name like `wanted` that nothing else has.
    pub fn fresh(&mut self, mut wanted: String) -> String {
        while !self.taken.insert(wanted.clone()) {
            wanted.push('_');
        }
        wanted
    }

    /// Adds a node with its weights. Its other inputs must be in the builder.
    pub fn add(&mut self, node: &Node) -> Result<()> {
        let graph = self.graph;
        let name = |value: &Option<ValueId>| value.map_or("", |value| &graph.values[value].name);
        let (mut inputs, outputs) = (Vec::<String>::new(), Vec::from_iter(node.outputs.iter().map(name)));
        for (index, value) in node.inputs.iter().enumerate() {
            inputs.push(match (value.and_then(|value| graph.constant(value)), node.packed_dims(index)) {
                (Some(packed), Some(dims)) => {
                    let weights = unpack(node, packed, self.dtype(&inputs[0])?, dims)?;
                    self.parameter(node, "weights", weights)?
                }
                (Some(constant), _) if name(value).is_empty() => self.parameter(node, "parameter", constant.clone())?,
                (Some(constant), _) if self.builder.describe(name(value)).is_err() => {
                    self.builder.add_constant(name(value), constant.clone()).map(|()| name(value).into())?
                }
                _ => name(value).into(),
            });
        }
        if node.op_type == STANDARDIZE {
            return self.spell_layer_norm(node, &inputs[0], outputs[0]);
        }
        let plain = Node { packed: Vec::new(), absorbed: Vec::new(), ..node.clone() };
        self.builder.add_node(plain, &Vec::from_iter(inputs.iter().map(String::as_str)), &outputs)
    }

    fn dtype(&self, name: &str) -> Result<DType> {
        self.builder.describe(name)?.dtype.ok_or_else(|| error!(NotImplemented, "the type of {name:?} is not known"))
    }

    fn parameter(&mut self, node: &Node, role: &str, constant: Constant) -> Result<String> {
        let name = self.fresh(format!("{}.{role}", node.name));
        self.builder.add_constant(&name, constant).map(|()| name)
    }

    fn spell_layer_norm(&mut self, node: &Node, x: &str, y: &str) -> Result<()> {
        let (graph, dtype) = (self.graph, self.dtype(x)?);
        let Ok(parts) = <&[_; 6]>::try_from(&node.absorbed[..]) else {
            return Err(error!(NotImplemented, "{node} is not one of ONNX's operators"));
        };
        let [mean, centred, square, variance, padded, root] =
            parts.each_ref().map(|part| graph.values[part.hidden].name.as_str());
        let epsilon = Number::Float(node.float_or("epsilon", 0.0)?).to_bits(dtype);
        let epsilon = self.parameter(node, "epsilon", Constant::from_bits(dtype, &[], [epsilon].into_iter())?)?;
        let axes = node.ints("axes")?.unwrap_or_default();
        let list = Constant::from_bits(DType::I64, &[axes.len()], axes.iter().map(|&axis| axis as u64))?;
        let list = (graph.opset >= 18).then(|| self.parameter(node, "axes", list)).transpose()?;
        let spelling = [
            ("ReduceMean", x, list.as_deref(), mean),
            ("Sub", x, Some(mean), centred),
            ("Mul", centred, Some(centred), square),
            ("ReduceMean", square, list.as_deref(), variance),
            ("Add", variance, Some(&epsilon), padded),
            ("Sqrt", padded, None, root),
            ("Div", centred, Some(root), y),
        ];
        let names = parts.iter().map(|part| &part.name).chain([&node.name]);
        for (name, (op_type, first, second, output)) in names.zip(spelling) {
            let mut part = Node { name: name.clone(), op_type: op_type.into(), ..Node::default() };
            if op_type == "ReduceMean" && list.is_none() {
                part.attributes.push(("axes".into(), Attribute::Ints(axes.into())));
            }
            self.builder.add_node(part, &Vec::from_iter([first].into_iter().chain(second)), &[output])?;
        }
        Ok(())
    }
}

/// The weights that `packed` was made from. They are exact, unless half precision has rounded them.
fn unpack(node: &Node, packed: &Constant, dtype: DType, dims: &[usize]) -> Result<Constant> {
    let ((_, pack), mut b) = (Operator::of(node).weights.expect("only such operators are packed"), Builder::default());
    let source = View::dense(b.add_buffer(Buffer::Input(0)), dtype, dims);
    let out = pack(&mut b, node, &source)?.expect("these weights were packed");
    // Packing is copies, which are followed to find where each weight ends up.
    let mut held = HashMap::from([(source.buffer, Vec::from_iter((0..source.len()).map(Some)))]);
    for Kernel { expr, out, .. } in b.steps.iter().map(|step| &step.kernel) {
        let mut target = held.remove(&out.buffer).unwrap_or_default();
        target.resize(target.len().max(out.byte_range().end / out.dtype.size()), None);
        if let Some((from, weights)) = expr.operands.first().and_then(|from| Some((from, held.get(&from.buffer)?))) {
            (0..out.len()).for_each(|index| target[out.position(index)] = weights[from.position(index)]);
        }
        held.insert(out.buffer, target);
    }
    let (mut weights, size) = (HostMemory::zeroed(source.len() * dtype.size())?, dtype.size());
    for (index, weight) in (0..out.len()).filter_map(|index| Some((index, held[&out.buffer][out.position(index)]?))) {
        packed.storage.get(&packed.view, index).store(dtype, &mut weights[weight * size..][..size]);
    }
    Constant::dense(dtype, dims, Storage::owned(weights))
}
