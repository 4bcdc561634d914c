//! Why a graph cannot run.

use crate::ops::{OPSETS, Operator};
use crate::program::{Graph, Node};

/// The one version that `com.microsoft` has.
const OTHER_DOMAINS_VERSION: i64 = 1;

/// A line for each cause.
pub fn unsupported(graph: &Graph) -> Vec<String> {
    let (mut causes, first, last) = (graph.unsupported.clone(), OPSETS.start(), OPSETS.end());
    let follows_model = |node: &Node| node.opset.is_none() && !node.op_type.contains('.');
    if !OPSETS.contains(&graph.opset) && graph.nodes.iter().any(follows_model) {
        causes.push(format!("the model uses opset {}; opsets {first} to {last} are supported", graph.opset));
    }
    for node in &graph.nodes {
        let is_default = !node.op_type.contains('.');
        let version = if is_default { Some(graph.opset_of(node)) } else { node.domain_version };
        let reason = match version {
            _ if Operator::find(&node.op_type).is_none() => why_unknown(&node.op_type).into(),
            Some(opset) if is_default && node.opset.is_some() && !OPSETS.contains(&opset) => {
                format!("opsets {first} to {last} are supported")
            }
            Some(version) if !is_default && version != OTHER_DOMAINS_VERSION => {
                format!("only version {OTHER_DOMAINS_VERSION} of its domain is supported")
            }
            _ => continue,
        };
        let version = version.map_or(String::new(), |version| format!(", opset {version}"));
        causes.push(format!("{node}{version}: {reason}"));
    }
    causes
}

fn why_unknown(op_type: &str) -> &'static str {
    match op_type.rsplit_once('.') {
        Some(("ai.onnx.ml", _)) => "the domain ai.onnx.ml is not supported",
        Some(("ai.onnx.training" | "ai.onnx.preview.training", _)) => "training is not supported",
        None if op_type.starts_with("String") || ["RegexFullMatch", "TfIdfVectorizer"].contains(&op_type) => {
            "operators on strings are not supported"
        }
        _ => "this operator is not supported",
    }
}
