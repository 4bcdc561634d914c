//! Turns a graph that has not been simplified, or a tensor, into an ONNX file.

use std::collections::BTreeSet;

use prost::Message;

use super::tensor_data::dtype_to_onnx;
use super::{Attribute, Constant, Dim, Graph, Node, Port, ValueId, proto};
use crate::error::{Result, error};
use crate::tensor::Tensor;

/// Nothing that is written needs a later version, and readers refuse those later than their own.
const IR_VERSION: i64 = 8;

pub fn write(graph: &Graph) -> Result<Vec<u8>> {
    let constants = graph.values.iter().filter_map(|value| Some((&value.name, value.constant.as_ref()?)));
    let file_graph = proto::Graph {
        name: "main".into(),
        node: graph.nodes.iter().map(|one| node(graph, one)).collect::<Result<_>>()?,
        initializer: constants.map(|(name, value)| constant(name, value)).collect::<Result<_>>()?,
        input: graph.inputs.iter().map(port).collect(),
        output: graph.outputs.iter().map(port).collect(),
        sparse_initializer: Vec::new(),
    };
    let domains: BTreeSet<_> = file_graph.node.iter().map(|node| node.domain.as_str()).chain([""]).collect();
    let opset =
        |name: &str| proto::Opset { domain: name.into(), version: if name.is_empty() { graph.opset } else { 1 } };
    encode(&proto::Model {
        ir_version: IR_VERSION,
        producer_name: graph.producer.clone(),
        opset_import: domains.into_iter().map(opset).collect(),
        graph: Some(file_graph),
        functions: Vec::new(),
    })
}

impl Tensor {
    /// Encodes a `TensorProto`, the `.pb` of ONNX's test data.
    pub fn to_onnx_bytes(&self, name: &str) -> Result<Vec<u8>> {
        encode(&tensor(name, self))
    }
}

fn encode(message: &impl Message) -> Result<Vec<u8>> {
    match message.encoded_len() {
        bytes if i32::try_from(bytes).is_ok() => Ok(message.encode_to_vec()),
        bytes => Err(error!(InvalidSize, "the file would take {bytes} bytes, and ONNX's limit is 2 GiB")),
    }
}

fn tensor(name: &str, values: &Tensor) -> proto::Tensor {
    proto::Tensor {
        name: name.into(),
        dims: values.dims().iter().map(|&size| size as i64).collect(),
        data_type: dtype_to_onnx(values.dtype()),
        raw_data: values.bytes().to_vec().into(),
        ..proto::Tensor::default()
    }
}

fn constant(name: &str, value: &Constant) -> Result<proto::Tensor> {
    Ok(tensor(name, &value.to_tensor()?))
}

fn port(port: &Port) -> proto::ValueInfo {
    let dim = |dim: &Dim| match dim {
        Dim::Fixed(size) => proto::Dimension { dim_value: Some(*size as i64), dim_param: String::new() },
        Dim::Free(name) => proto::Dimension { dim_value: None, dim_param: name.clone() },
    };
    let shape = port.dims.as_ref().map(|dims| proto::Shape { dim: dims.iter().map(dim).collect() });
    let tensor_type = port.dtype.map(|dtype| proto::TensorType { elem_type: dtype_to_onnx(dtype), shape });
    let value_type = tensor_type.is_some().then_some(proto::Type { tensor_type, ..Default::default() });
    proto::ValueInfo { name: port.name.clone(), value_type }
}

fn node(graph: &Graph, node: &Node) -> Result<proto::Node> {
    let name = |value: &Option<ValueId>| value.map_or(String::new(), |value| graph.values[value].name.clone());
    if graph.opset_of(node) != graph.opset {
        return Err(error!(NotImplemented, "{node}: it belongs to another opset than the model's"));
    }
    let (domain, op_type) = node.op_type.rsplit_once('.').unwrap_or(("", &node.op_type));
    Ok(proto::Node {
        input: node.inputs.iter().map(name).collect(),
        output: node.outputs.iter().map(name).collect(),
        name: node.name.clone(),
        op_type: op_type.into(),
        attribute: node
            .attributes
            .iter()
            .filter_map(|(name, value)| attribute(name, value).transpose())
            .collect::<Result<_>>()?,
        domain: domain.into(),
        overload: String::new(),
    })
}

fn attribute(name: &str, value: &Attribute) -> Result<Option<proto::Attribute>> {
    use proto::Attribute as Kind;
    let mut file = Kind { name: name.into(), ..Kind::default() };
    match value {
        Attribute::Int(value) => (file.kind, file.i) = (Kind::INT, Some(*value)),
        Attribute::Float(value) => (file.kind, file.f) = (Kind::FLOAT, Some(*value)),
        Attribute::Text(text) => (file.kind, file.s) = (Kind::STRING, text.as_bytes().into()),
        Attribute::Ints(values) => (file.kind, file.ints) = (Kind::INTS, values.clone()),
        Attribute::Floats(values) => (file.kind, file.floats) = (Kind::FLOATS, values.clone()),
        Attribute::Texts(texts) => {
            (file.kind, file.strings) = (Kind::STRINGS, texts.iter().map(|text| text.as_bytes().into()).collect());
        }
        Attribute::Tensor(value) => (file.kind, file.t) = (Kind::TENSOR, Some(constant("", value)?.into())),
        Attribute::Stage(_) => return Err(error!(NotImplemented, "an ONNX file cannot hold a stage")),
        Attribute::Other => return Ok(None),
    }
    Ok(Some(file))
}
