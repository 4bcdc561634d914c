//! A model's own functions. Each call is replaced by the function's nodes.

use std::collections::HashMap;

use super::scope::{Bound, Frame, Scope};
use super::{Reader, check_listed, domain, spend_on_names};
use crate::error::{Result, error};
use crate::program::{Node, proto};

/// The most nodes and tensors that all calls together may stand for. A small file can ask for any number.
const MAX_EXPANDED: usize = 500_000;

/// By domain, name and overload.
pub type Index<'a> = HashMap<(&'a str, &'a str, &'a str), &'a proto::Function>;

pub fn index(functions: &[proto::Function]) -> Result<Index<'_>> {
    let mut index = Index::new();
    for function in functions {
        check_listed(function.attribute_proto.len(), "attributes of a function")?;
        check_listed(function.opset_import.len(), "opsets of a function")?;
        if index.insert((domain(&function.domain), &function.name, &function.overload), function).is_some() {
            return Err(error!(InvalidModel, "function {:?} is defined twice", function.name));
        }
    }
    Ok(index)
}

impl Reader<'_> {
    pub(super) fn count_expanded(&mut self, scope: &Scope) -> Result<()> {
        self.expanded += usize::from(scope.frame.is_call());
        if self.expanded > MAX_EXPANDED {
            return Err(error!(InvalidSize, "functions expand past the limit of {MAX_EXPANDED} nodes and tensors"));
        }
        Ok(())
    }

    pub(super) fn call<'s>(
        &mut self,
        function: &'s proto::Function,
        node: &'s Node,
        caller: &'s Frame<'s>,
        attributes: Vec<Bound<'s>>,
    ) -> Result<Vec<Node>> {
        let proto::Function { name, input: inputs, output: outputs, .. } = function;
        if caller.is_inside(function) {
            return Err(error!(InvalidModel, "function {name:?} calls itself"));
        }
        if node.inputs.len() > inputs.len() || node.outputs.len() > outputs.len() {
            let (inputs, outputs) = (inputs.len(), outputs.len());
            return Err(error!(InvalidModel, "function {name:?} has only {inputs} inputs and {outputs} outputs"));
        }
        spend_on_names(inputs.iter().chain(outputs).flat_map(|port| [port, &node.name]))?;
        let frame =
            Frame { imports: &function.opset_import, call: Some((function, caller)), name: &node.name, attributes };
        let mut scope = Scope::new(&frame, None);
        inputs.iter().enumerate().try_for_each(|(index, input)| scope.define(input, node.input(index)))?;
        let wanted = || outputs.iter().zip(&node.outputs).filter_map(|(name, value)| Some((name.as_str(), (*value)?)));
        scope.promised = wanted().collect();
        let mut nodes = self.nodes(&function.node, &mut scope)?;
        for (name, value) in wanted() {
            // It is an input too, or another output.
            let source = scope.require(name)?;
            if source != value || scope.promised.contains_key(name) {
                let (inputs, outputs) = (vec![Some(source)], vec![Some(value)]);
                nodes.push(Node {
                    name: node.name.clone(),
                    op_type: "Identity".into(),
                    inputs,
                    outputs,
                    ..Node::default()
                });
            }
        }
        Ok(nodes)
    }
}
