//! Turns an ONNX file into a graph, and checks that it is one: every name defined once, and no cycle.

use std::collections::HashMap;

use prost::Message;

use super::tensor_data::TensorReader;
use super::{Attribute, Constant, Dim, ExternalFiles, Graph, Node, Port, Source, Value, ValueId};
use super::{dtype_from_onnx, proto};
use crate::error::{Result, Status, error};
use crate::tensor::MAX_RANK;
use crate::weights::file::reject_lfs_pointer;

/// The graph's constants still point into `source` and the weight files.
pub fn read(source: Source, external: ExternalFiles) -> Result<Graph> {
    let model = decode(&source)?;
    let file_graph = model.graph.ok_or_else(|| error!(InvalidModel, "not an ONNX model: it holds no graph"))?;
    if model.opset_import.is_empty() {
        return Err(error!(InvalidModel, "the model is truncated or incomplete: it states no opset"));
    }
    let opset = model.opset_import.iter().find(|opset| is_default_domain(&opset.domain)).map(|opset| opset.version);
    let graph = Graph { opset: opset.unwrap_or(0), producer: model.producer_name, ..Graph::default() };
    let mut reader = Reader { graph, ids: HashMap::new(), tensors: TensorReader { model: source, external } };
    reader.read_graph(file_graph)?;
    sort_nodes(&mut reader.graph)?;
    Ok(reader.graph)
}

fn decode(source: &Source) -> Result<proto::Model> {
    reject_lfs_pointer(&source.bytes)?;
    let Some(&first) = source.bytes.first() else { return Err(error!(InvalidModel, "the model is empty (0 bytes)")) };
    // Writers put the IR version first, and this is its key.
    let verdict = if first == 0x08 { "the model is truncated or damaged" } else { "not an ONNX model" };
    proto::Model::decode(source.bytes.clone()).map_err(|cause| error!(InvalidModel, "{verdict} ({cause})"))
}

fn is_default_domain(domain: &str) -> bool {
    matches!(domain, "" | "ai.onnx")
}

struct Reader {
    graph: Graph,
    ids: HashMap<String, ValueId>,
    tensors: TensorReader,
}

impl Reader {
    fn read_graph(&mut self, file: proto::Graph) -> Result<()> {
        for mut tensor in file.initializer {
            let name = std::mem::take(&mut tensor.name);
            let constant = self.tensors.dense(tensor);
            self.define_weight(name, constant)?;
        }
        for mut tensor in file.sparse_initializer {
            let name = std::mem::take(&mut tensor.values.name);
            let constant = self.tensors.sparse(tensor);
            self.define_weight(name, constant)?;
        }
        let weights = self.graph.values.len();
        for input in file.input {
            // Older exporters list the weights among the inputs.
            if self.ids.get(&input.name).is_none_or(|&value| value >= weights) {
                let value = self.define(input.name.clone(), None)?;
                let port = self.port("input", input, value)?;
                self.graph.inputs.push(port);
            }
        }
        for name in file.node.iter().flat_map(|node| &node.output).filter(|name| !name.is_empty()) {
            self.define(name.clone(), None)?;
        }
        for node in file.node {
            let node = self.node(node)?;
            self.graph.nodes.push(node);
        }
        for output in file.output {
            let value = self.find(&output.name).map_err(|error| error.context("the graph's outputs"))?;
            let port = self.port("output", output, value)?;
            self.graph.outputs.push(port);
        }
        if self.graph.outputs.is_empty() {
            return Err(error!(InvalidModel, "the graph has no outputs"));
        }
        Ok(())
    }

    fn define(&mut self, name: String, constant: Option<Constant>) -> Result<ValueId> {
        let value = self.graph.values.len();
        if self.ids.insert(name.clone(), value).is_some() {
            return Err(error!(InvalidModel, "tensor {name:?} is defined twice"));
        }
        self.graph.values.push(Value { name, constant });
        Ok(value)
    }

    fn define_weight(&mut self, name: String, constant: Result<Constant>) -> Result<ValueId> {
        let constant = self.note_unsupported(constant, format_args!("weight {name:?}"))?;
        self.define(name, constant)
    }

    fn find(&self, name: &str) -> Result<ValueId> {
        self.ids.get(name).copied().ok_or_else(|| error!(InvalidModel, "nothing defines tensor {name:?}"))
    }

    /// Collects what is merely unsupported, so that one error can list it all.
    fn note_unsupported<T>(&mut self, result: Result<T>, subject: impl std::fmt::Display) -> Result<Option<T>> {
        match result.map_err(|error| error.context(subject)) {
            Err(error) if error.status() == Status::NotImplemented => {
                self.graph.unsupported.push(error.to_string());
                Ok(None)
            }
            result => result.map(Some),
        }
    }

    fn port(&mut self, role: &str, info: proto::ValueInfo, value: ValueId) -> Result<Port> {
        let mut port = Port { name: info.name, dtype: None, dims: None, value };
        if let Some(declared) = info.value_type {
            let described = describe_port(&mut port, declared);
            self.note_unsupported(described, format_args!("{role} {:?}", port.name))?;
        }
        Ok(port)
    }

    fn node(&mut self, file: proto::Node) -> Result<Node> {
        let name = if file.name.is_empty() { file.output.first().cloned().unwrap_or_default() } else { file.name };
        let op_type =
            if is_default_domain(&file.domain) { file.op_type } else { format!("{}.{}", file.domain, file.op_type) };
        let mut node = Node { name, op_type, ..Node::default() };
        let find_all = |names: &[String]| -> Result<Vec<_>> {
            names.iter().map(|name| (!name.is_empty()).then(|| self.find(name)).transpose()).collect()
        };
        node.inputs = find_all(&file.input).map_err(|error| error.context(&node))?;
        node.outputs = find_all(&file.output)?;
        for mut attribute in file.attribute {
            let name = std::mem::take(&mut attribute.name);
            let value = self.attribute(attribute);
            let value = self.note_unsupported(value, &node)?;
            node.attributes.push((name, value.unwrap_or(Attribute::Other)));
        }
        Ok(node)
    }

    fn attribute(&mut self, file: proto::Attribute) -> Result<Attribute> {
        use proto::Attribute as Kind;
        Ok(match (file.kind, file.t, file.sparse_tensor) {
            (Kind::INT, ..) => Attribute::Int(file.i.unwrap_or(0)),
            (Kind::FLOAT, ..) => Attribute::Float(file.f.unwrap_or(0.0)),
            (Kind::STRING, ..) => Attribute::Text(String::from_utf8_lossy(&file.s).into_owned()),
            (Kind::INTS, ..) => Attribute::Ints(file.ints),
            (Kind::FLOATS, ..) => Attribute::Floats(file.floats),
            (Kind::STRINGS, ..) => {
                Attribute::Texts(file.strings.iter().map(|text| String::from_utf8_lossy(text).into()).collect())
            }
            (Kind::TENSOR, Some(tensor), _) => Attribute::Tensor(self.tensors.dense(*tensor)?.into()),
            (Kind::SPARSE_TENSOR, _, Some(tensor)) => Attribute::Tensor(self.tensors.sparse(*tensor)?.into()),
            _ => Attribute::Other,
        })
    }
}

fn describe_port(port: &mut Port, declared: proto::Type) -> Result<()> {
    let tensor = declared.tensor_type.ok_or_else(|| error!(NotImplemented, "only dense tensors are supported"))?;
    let dim = |dim: proto::Dimension| match dim.dim_value.map(usize::try_from) {
        Some(Ok(size)) => Dim::Fixed(size),
        _ => Dim::Free(dim.dim_param),
    };
    port.dims = tensor.shape.map(|shape| shape.dim.into_iter().map(dim).collect());
    if port.dims.as_ref().is_some_and(|dims| dims.len() > MAX_RANK) {
        return Err(error!(NotImplemented, "more than {MAX_RANK} axes are not supported"));
    }
    port.dtype = (tensor.elem_type != 0).then(|| dtype_from_onnx(tensor.elem_type.into())).transpose()?;
    Ok(())
}

/// Puts each node after its producers. The file's order is kept where it is already valid, as it should be.
fn sort_nodes(graph: &mut Graph) -> Result<()> {
    let producers = graph.producers();
    let mut waiting: Vec<_> = std::mem::take(&mut graph.nodes).into_iter().map(Some).collect();
    let mut entered = vec![false; waiting.len()];
    for root in 0..waiting.len() {
        let mut path = vec![(root, 0)];
        while let Some((index, next_input)) = path.pop() {
            let Some(node) = &waiting[index] else { continue };
            entered[index] = true;
            let Some(input) = node.inputs.get(next_input) else {
                graph.nodes.extend(waiting[index].take());
                continue;
            };
            path.push((index, next_input + 1));
            if let Some(producer) = input.and_then(|value| producers[value]).filter(|&node| waiting[node].is_some()) {
                if entered[producer] {
                    return Err(error!(InvalidModel, "{node} depends on its own output"));
                }
                path.push((producer, 0));
            }
        }
    }
    Ok(())
}
