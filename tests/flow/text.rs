//! Models with subgraphs and functions, written as text.

use tachy::{Result, Status, Tensor};

use crate::common::{Model, proto, tensor};

/// `inputs -> outputs | nodes`, where nodes are as for [`Model::nodes`], with these additions:
///
/// - an attribute may be a graph of this same form in parentheses, or `$name` for a function's attribute;
/// - an operator may be `domain.Name`, or `domain.Name:overload`.
pub fn graph(text: &str) -> proto::Graph {
    let (ports, nodes) = text.split_once('|').expect(text);
    let (inputs, outputs) = ports.split_once("->").expect(text);
    let (mut outer, mut subgraphs, mut depth) = (String::new(), Vec::<String>::new(), 0);
    for letter in nodes.chars() {
        depth -= usize::from(letter == ')');
        match (letter, subgraphs.last_mut()) {
            (_, Some(subgraph)) if depth > 0 => subgraph.push(letter),
            ('(', _) => subgraphs.push(String::new()),
            (')', _) => outer.push('@'),
            _ => outer.push(letter),
        }
        depth += usize::from(letter == '(');
    }
    let (mut model, mut subgraphs) = (Model::new(0).inputs(inputs).nodes(&outer).outputs(outputs), subgraphs.iter());
    for node in &mut model.graph().node {
        let spelling = std::mem::take(&mut node.op_type);
        let (operator, overload) = spelling.split_once(':').unwrap_or((&spelling, ""));
        let (domain, op_type) = operator.rsplit_once('.').unwrap_or(("", operator));
        (node.domain, node.op_type, node.overload) = (domain.into(), op_type.into(), overload.into());
        for attribute in &mut node.attribute {
            match &attribute.s[..] {
                b"@" => attribute.g = Some(graph(subgraphs.next().unwrap()).into()),
                [b'$', name @ ..] => attribute.ref_attr_name = String::from_utf8_lossy(name).into(),
                _ => {}
            }
        }
    }
    model.0.graph.unwrap()
}

pub fn model_in(opset: i64, text: &str) -> Model {
    Model(proto::Model { graph: Some(graph(text)), ..Model::new(opset).0 })
}

pub fn model(text: &str) -> Model {
    model_in(21, text)
}

pub fn tensors(list: &str) -> Vec<Tensor> {
    list.split_whitespace().map(tensor).collect()
}

/// In the domain `own`. `head` is the name, perhaps with an overload, and then the attributes' defaults.
pub fn function(head: &str, text: &str) -> proto::Function {
    let head = graph(&format!("-> | _ = own.{head}")).node.remove(0);
    let proto::Graph { input, output, mut node, initializer, .. } = graph(text);
    node.extend(initializer.into_iter().map(|tensor| {
        let (output, kind) = (vec![tensor.name.clone()], proto::Attribute::TENSOR);
        let value = proto::Attribute { name: "value".into(), kind, t: Some(tensor.into()), ..Default::default() };
        proto::Node { op_type: "Constant".into(), output, attribute: vec![value], ..Default::default() }
    }));
    let [input, output] = [input, output].map(|ports| ports.into_iter().map(|port| port.name).collect());
    let proto::Node { op_type: name, domain, overload, attribute: attribute_proto, .. } = head;
    proto::Function { name, domain, overload, attribute_proto, input, output, node, opset_import: Vec::new() }
}

pub fn with(text: &str, functions: impl IntoIterator<Item = proto::Function>) -> Model {
    Model(proto::Model { functions: functions.into_iter().collect(), ..model(text).0 })
}

#[track_caller]
pub fn assert_fails<T>(outcome: Result<T>, status: Status, parts: &[&str]) {
    let error = outcome.err().expect("it must fail");
    assert!(error.status() == status && parts.iter().all(|part| error.message().contains(part)), "{error:?}");
}
