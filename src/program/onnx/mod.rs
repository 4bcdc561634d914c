//! Turns an ONNX file into a graph, and checks that it is one: every name defined once, and no cycle.

mod control;
mod functions;
mod order;
mod ports;
mod scope;

use std::collections::HashMap;

use prost::Message;

use self::control::Subgraph;
use self::scope::{Frame, Scope};
use super::tensor_data::TensorReader;
use super::{Attribute, Constant, ENTER, ExternalFiles, Graph, LEAVE, Node, Source, ValueId, proto};
use crate::error::{Error, Result, Status, error};
use crate::tensor::{Allowance, Balance};
use crate::weights::file::reject_placeholder;

/// How deep subgraphs and calls of functions may nest, together.
const MAX_DEPTH: usize = 30;
/// With those of subgraphs, and of each call of a function.
const MAX_NODES: usize = 1_000_000;
/// The most attributes of a node or a function, and the most opsets that are imported. These lists are searched.
const MAX_LISTED: usize = 256;
/// What the reader keeps for each mention of a tensor, but for its name.
const MENTION_BYTES: usize = 64;
/// What a program keeps for each node and each value, but for names and attributes.
const ENTRY_BYTES: usize = 512;

/// The graph's constants still point into `source` and the weight files.
pub fn read(source: Source, external: ExternalFiles) -> Result<Graph> {
    let (model, _allowance) = (decode(&source)?, Allowance::start(Some(Balance::default())));
    Allowance::grant(source.bytes.len());
    let file = model.graph.as_ref().ok_or_else(|| error!(InvalidModel, "not an ONNX model: it holds no graph"))?;
    if model.opset_import.is_empty() {
        return Err(error!(InvalidModel, "the model is truncated or incomplete: it states no opset"));
    }
    check_listed(model.opset_import.len(), "opsets")?;
    let frame = Frame { imports: &model.opset_import, ..Frame::default() };
    let mut reader = Reader {
        graph: Graph {
            opset: frame.version("").unwrap_or(0),
            producer: model.producer_name.clone(),
            ..Graph::default()
        },
        tensors: TensorReader { model: source, external },
        known_tensors: HashMap::new(),
        functions: functions::index(&model.functions)?,
        nodes: 0,
        expanded: 0,
        depth: 0,
    };
    let Subgraph { inputs, nodes, outputs } = reader.subgraph(file, Scope::new(&frame, None))?;
    if outputs.is_empty() {
        return Err(error!(InvalidModel, "the graph has no outputs"));
    }
    (reader.graph.inputs, reader.graph.outputs) = (reader.ports("input", &inputs)?, reader.ports("output", &outputs)?);
    Allowance::retain((nodes.len() + reader.graph.values.len()) * ENTRY_BYTES);
    Ok(Graph { nodes, balance: Allowance::balance(), ..reader.graph })
}

fn decode(source: &Source) -> Result<proto::Model> {
    reject_placeholder(&source.bytes)?;
    let Some(&first) = source.bytes.first() else { return Err(error!(InvalidModel, "the model is empty (0 bytes)")) };
    // Writers put the IR version first, and this is its key.
    let verdict = if first == 0x08 { "the model is truncated or damaged" } else { "not an ONNX model" };
    proto::Model::decode(source.bytes.clone()).map_err(|cause| match cause.to_string() {
        cause if cause.ends_with("recursion limit reached") => too_deep(),
        cause => error!(InvalidModel, "{verdict} ({cause})"),
    })
}

fn too_deep() -> Error {
    error!(InvalidSize, "subgraphs and functions nest deeper than the limit of {MAX_DEPTH}")
}

fn check_listed(count: usize, what: &str) -> Result<()> {
    if count > MAX_LISTED {
        return Err(error!(InvalidSize, "{count} {what} pass the limit of {MAX_LISTED}"));
    }
    Ok(())
}

/// Each call of a function reads its names and attributes again.
fn spend_on_names<'a>(names: impl IntoIterator<Item = &'a String>) -> Result<()> {
    Allowance::spend(names.into_iter().map(|name| MENTION_BYTES + name.len()).sum(), 1)
}

/// The default domain has two names.
fn domain(name: &str) -> &str {
    if name == "ai.onnx" { "" } else { name }
}

struct Reader<'a> {
    graph: Graph,
    tensors: TensorReader,
    /// By the address of their message, so that all calls of a function share its weights.
    known_tensors: HashMap<*const proto::Tensor, Constant>,
    functions: functions::Index<'a>,
    nodes: usize,
    /// How many nodes and tensors have come from functions.
    expanded: usize,
    depth: usize,
}

impl Reader<'_> {
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(too_deep());
        }
        self.depth += 1;
        read(self).inspect(|_| self.depth -= 1)
    }

    fn subgraph<'s>(&mut self, file: &'s proto::Graph, mut scope: Scope<'s>) -> Result<Subgraph<'s>> {
        spend_on_names(file.input.iter().chain(&file.output).map(|info| &info.name))?;
        for tensor in &file.initializer {
            let constant = self.dense(tensor);
            self.define_weight(&mut scope, &tensor.name, constant)?;
        }
        for tensor in &file.sparse_initializer {
            let constant = self.tensors.sparse(tensor);
            self.define_weight(&mut scope, &tensor.values.name, constant)?;
        }
        // Older exporters list the weights among the inputs.
        let inputs = Vec::from_iter(file.input.iter().filter(|input| !scope.defines(&input.name)));
        let input = |info: &'s proto::ValueInfo| Ok((self.define(&mut scope, &info.name, None)?, Some(info)));
        let inputs = inputs.into_iter().map(input).collect::<Result<_>>()?;
        let nodes = self.nodes(&file.node, &mut scope)?;
        let output = |info: &'s proto::ValueInfo| Ok((scope.require(&info.name)?, Some(info)));
        let outputs = file.output.iter().map(output).collect::<Result<_>>();
        Ok(Subgraph { inputs, nodes, outputs: outputs.map_err(|error| error.context("the graph's outputs"))? })
    }

    fn define<'s>(&mut self, scope: &mut Scope<'s>, name: &'s str, constant: Option<Constant>) -> Result<ValueId> {
        self.count_expanded(scope)?;
        Allowance::spend(scope.frame.name.len() + name.len(), 1)?;
        let value = scope.promised.remove(name).unwrap_or_else(|| self.graph.add_value(scope.frame.qualify(name)));
        self.graph.values[value].constant = constant;
        scope.define(name, Some(value)).map(|()| value)
    }

    fn define_weight<'s>(&mut self, scope: &mut Scope<'s>, name: &'s str, constant: Result<Constant>) -> Result<()> {
        let constant = self.note_unsupported(constant, format_args!("weight {name:?}"))?;
        self.define(scope, name, constant).map(drop)
    }

    fn dense(&mut self, tensor: &proto::Tensor) -> Result<Constant> {
        if let Some(known) = self.known_tensors.get(&std::ptr::from_ref(tensor)) {
            return Ok(known.clone());
        }
        self.tensors.dense(tensor).inspect(|constant| drop(self.known_tensors.insert(tensor, constant.clone())))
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

    /// Defines the nodes' outputs, and gives all that the nodes stand for, in order.
    fn nodes<'s>(&mut self, files: &'s [proto::Node], scope: &mut Scope<'s>) -> Result<Vec<Node>> {
        for name in files.iter().flat_map(|node| &node.output).filter(|name| !name.is_empty()) {
            self.define(scope, name, None)?;
        }
        order::sort(files.iter().map(|file| self.node(file, scope)).collect::<Result<_>>()?)
    }

    /// The nodes of a function that it calls; or itself, after those of its subgraphs.
    fn node<'s>(&mut self, file: &'s proto::Node, scope: &'s Scope<'s>) -> Result<Vec<Node>> {
        self.count_expanded(scope)?;
        self.nodes += 1;
        if self.nodes > MAX_NODES {
            return Err(error!(InvalidSize, "the model passes the limit of {MAX_NODES} nodes"));
        }
        let (frame, domain) = (scope.frame, domain(&file.domain));
        let name = if file.name.is_empty() { file.output.first().map_or("", String::as_str) } else { &file.name };
        let mut node = Node {
            name: frame.qualify(name),
            op_type: if domain.is_empty() { file.op_type.clone() } else { format!("{domain}.{}", file.op_type) },
            opset: frame.version("").filter(|&opset| opset != self.graph.opset),
            domain_version: frame.version(domain).filter(|_| !domain.is_empty()),
            ..Node::default()
        };
        check_listed(file.attribute.len(), "attributes").map_err(|error| error.context(&node))?;
        let references = file.attribute.iter().flat_map(|attribute| [&attribute.name, &attribute.ref_attr_name]);
        let names = [&node.name, &node.op_type, &file.overload].into_iter().chain(&file.input).chain(&file.output);
        spend_on_names(names.chain(references))?;
        let find_all = |names: &[String]| names.iter().map(|name| scope.find(name)).collect::<Result<Vec<_>>>();
        node.inputs = find_all(&file.input).map_err(|error| error.context(&node))?;
        node.outputs = find_all(&file.output)?;
        if let Some(&function) = self.functions.get(&(domain, file.op_type.as_str(), file.overload.as_str())) {
            let expanded = self.nested(|reader| reader.call(function, &node, frame, scope.attributes(file)));
            return expanded.map_err(|error| if frame.is_call() { error } else { error.context(&node) });
        }
        if [ENTER, LEAVE].contains(&node.op_type.as_str()) {
            return Err(error!(InvalidModel, "{node}: no file may use this operator"));
        }
        *self.graph.operators.entry(node.op_type.clone()).or_default() += 1;
        let mut subgraphs = Vec::new();
        for (name, attribute, home) in scope.attributes(file) {
            if let Some(graph) = &attribute.g {
                let read = self.nested(|reader| reader.subgraph(graph, Scope::new(home.frame, Some(home))));
                subgraphs.push((name, read.map_err(|error| error.context(&node))?));
            } else {
                let value = self.attribute(attribute);
                let value = self.note_unsupported(value, &node)?;
                node.attributes.push((name.into(), value.unwrap_or(Attribute::Other)));
            }
        }
        control::flatten(&mut self.graph, node, subgraphs)
    }

    fn attribute(&mut self, file: &proto::Attribute) -> Result<Attribute> {
        use proto::Attribute as Kind;
        let texts = file.strings.iter().chain([&file.s]).map(|text| size_of::<String>() + text.len());
        Allowance::spend(size_of_val(&file.ints[..]) + size_of_val(&file.floats[..]) + texts.sum::<usize>(), 1)?;
        let text = |bytes: &Vec<u8>| String::from_utf8_lossy(bytes).into_owned();
        Ok(match (file.kind, &file.t, &file.sparse_tensor) {
            (Kind::INT, ..) => Attribute::Int(file.i.unwrap_or(0)),
            (Kind::FLOAT, ..) => Attribute::Float(file.f.unwrap_or(0.0)),
            (Kind::STRING, ..) => Attribute::Text(text(&file.s)),
            (Kind::INTS, ..) => Attribute::Ints(file.ints.clone()),
            (Kind::FLOATS, ..) => Attribute::Floats(file.floats.clone()),
            (Kind::STRINGS, ..) => Attribute::Texts(file.strings.iter().map(text).collect()),
            (Kind::TENSOR, Some(tensor), _) => Attribute::Tensor(self.dense(tensor)?.into()),
            (Kind::SPARSE_TENSOR, _, Some(tensor)) => Attribute::Tensor(self.tensors.sparse(tensor)?.into()),
            _ => Attribute::Other,
        })
    }
}
