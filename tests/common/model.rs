//! Builds ONNX files.

use prost::Message;
use tachy::{Executor, ExecutorOptions, Handle, Input, Program, Result, Tensor};

use super::literal::{items, tensor, typed};
use super::proto;

/// ```text
/// Model::new(17)
///     .inputs("x:f32[batch,3,8,8]")
///     .weight("w", &random(&[4, 3, 3, 3], 1))
///     .nodes("c = Conv x w pads=[1,1,1,1]; r = Clip c _ 6.0; y = Reshape r [0,-1]")
///     .outputs("y")
///     .bytes()
/// ```
pub struct Model(pub proto::Model);

impl Model {
    pub fn new(opset: i64) -> Self {
        let opset_import = vec![proto::Opset { domain: String::new(), version: opset }];
        Self(proto::Model { ir_version: 8, producer_name: "tests".into(), opset_import, ..Default::default() })
    }

    pub fn graph(&mut self) -> &mut proto::Graph {
        self.0.graph.get_or_insert_default()
    }

    /// Names with spaces between them. A name may declare its type and shape, as in `x:f32[batch,3]`.
    pub fn inputs(mut self, ports: &str) -> Self {
        self.graph().input.extend(ports.split_whitespace().map(port));
        self
    }

    /// As [`Model::inputs`].
    pub fn outputs(mut self, ports: &str) -> Self {
        self.graph().output.extend(ports.split_whitespace().map(port));
        self
    }

    pub fn weight(mut self, name: &str, value: &Tensor) -> Self {
        self.graph().initializer.push(stored(name, value));
        self
    }

    /// Nodes separated by `;` or lines, each `OUTPUT.. = OPERATOR INPUT.. ATTRIBUTE=VALUE..` and named for its first output.
    ///
    /// An input is a name, a [`tensor`] that becomes a weight, or `_` if it is left out.
    pub fn nodes(mut self, text: &str) -> Self {
        for line in text.split([';', '\n']).filter(|line| !line.trim().is_empty()) {
            let (outputs, call) = line.split_once(" = ").expect(line);
            let mut words = call.split_whitespace();
            let mut node = proto::Node { op_type: words.next().expect(line).into(), ..Default::default() };
            let name = |word: &str| if word == "_" { String::new() } else { word.into() };
            node.output = outputs.split_whitespace().map(name).collect();
            for word in words {
                if let Some((key, value)) = word.split_once('=') {
                    node.attribute.push(attribute(key, value));
                } else if is_literal(word) {
                    let name = format!("#{}", self.graph().initializer.len());
                    self = self.weight(&name, &tensor(word));
                    node.input.push(name);
                } else {
                    node.input.push(name(word));
                }
            }
            self.graph().node.push(node);
        }
        self
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.0.encode_to_vec()
    }

    pub fn executor(&self, handle: &Handle, options: &ExecutorOptions) -> Result<Executor> {
        Executor::new(handle, &Program::from_bytes(handle, &self.bytes(), None)?, options)
    }

    /// Loads it and predicts once.
    pub fn run(&self, handle: &Handle, inputs: &[Tensor]) -> Result<Vec<Tensor>> {
        let inputs: Vec<_> = inputs.iter().map(Input::from).collect();
        Ok(self.executor(handle, &ExecutorOptions::default())?.predict(&inputs)?.outputs)
    }
}

/// A tensor as a file holds it, in `raw_data`.
pub fn stored(name: &str, value: &Tensor) -> proto::Tensor {
    proto::Tensor {
        name: name.into(),
        dims: value.dims().iter().map(|&size| size as i64).collect(),
        data_type: type_code(value.dtype()),
        raw_data: value.bytes().to_vec().into(),
        ..Default::default()
    }
}

fn type_code(dtype: tachy::DType) -> i32 {
    [9, 2, 3, 4, 5, 12, 6, 13, 7, 10, 16, 1, 11][dtype as usize]
}

pub fn is_literal(word: &str) -> bool {
    word.contains('[') || word.parse::<f64>().is_ok()
}

fn port(text: &str) -> proto::ValueInfo {
    let Some((name, declared)) = text.split_once(':') else {
        return proto::ValueInfo { name: text.into(), value_type: None };
    };
    let (dtype, dims) = typed(declared).expect(text);
    let dim = |size: &str| match size.parse() {
        Ok(size) => proto::Dimension { dim_value: Some(size), dim_param: String::new() },
        Err(_) => proto::Dimension { dim_value: None, dim_param: size.into() },
    };
    let shape = Some(proto::Shape { dim: items(dims).into_iter().map(dim).collect() });
    let tensor_type = Some(proto::TensorType { elem_type: type_code(dtype), shape });
    proto::ValueInfo { name: name.into(), value_type: Some(proto::Type { tensor_type, ..Default::default() }) }
}

fn attribute(name: &str, text: &str) -> proto::Attribute {
    use proto::Attribute as Kind;
    let mut attribute = proto::Attribute { name: name.into(), ..Default::default() };
    if !is_literal(text) && text.contains(',') && name != "equation" {
        (attribute.kind, attribute.strings) = (Kind::STRINGS, items(text).into_iter().map(Into::into).collect());
        return attribute;
    }
    if !is_literal(text) {
        (attribute.kind, attribute.s) = (Kind::STRING, text.into());
        return attribute;
    }
    let value = tensor(text);
    match (value.values::<i64>(), value.values::<f32>(), value.dims()) {
        _ if typed(text).is_some() => (attribute.kind, attribute.t) = (Kind::TENSOR, Some(stored("", &value).into())),
        (Ok(ints), _, []) => (attribute.kind, attribute.i) = (Kind::INT, Some(ints[0])),
        (Ok(ints), ..) => (attribute.kind, attribute.ints) = (Kind::INTS, ints.into()),
        (_, floats, []) => (attribute.kind, attribute.f) = (Kind::FLOAT, Some(floats.unwrap()[0])),
        (_, floats, _) => (attribute.kind, attribute.floats) = (Kind::FLOATS, floats.unwrap().into()),
    }
    attribute
}
