//! What names mean where they are written: in the model's graph, in a subgraph, or in one call of a function.

use std::collections::HashMap;

use super::domain;
use crate::error::{Result, error};
use crate::program::{ValueId, proto};

/// An attribute's name, its value, and the scope whose tensors it sees if it is a graph.
pub type Bound<'a> = (&'a str, &'a proto::Attribute, &'a Scope<'a>);

/// The model, or one call of a function.
#[derive(Default)]
pub struct Frame<'a> {
    pub imports: &'a [proto::Opset],
    /// The function, and the frame of its caller.
    pub call: Option<(&'a proto::Function, &'a Frame<'a>)>,
    /// The name of the calling node.
    pub name: &'a str,
    pub attributes: Vec<Bound<'a>>,
}

impl Frame<'_> {
    pub fn is_call(&self) -> bool {
        self.call.is_some()
    }

    pub fn is_inside(&self, function: &proto::Function) -> bool {
        self.call.is_some_and(|(own, caller)| std::ptr::eq(own, function) || caller.is_inside(function))
    }

    /// The version of a domain. A function that does not import it has its caller's.
    pub fn version(&self, name: &str) -> Option<i64> {
        let own = self.imports.iter().find(|opset| domain(&opset.domain) == name);
        own.map(|opset| opset.version).or_else(|| self.call?.1.version(name))
    }

    /// What is inside a function is named after the call.
    pub fn qualify(&self, name: &str) -> String {
        if self.is_call() { format!("{}/{name}", self.name) } else { name.into() }
    }
}

pub struct Scope<'a> {
    pub frame: &'a Frame<'a>,
    outer: Option<&'a Scope<'a>>,
    /// `None` is an input that the caller of a function left out.
    ids: HashMap<&'a str, Option<ValueId>>,
    /// The outputs of a function that are yet to be defined, and the caller's values for them.
    pub promised: HashMap<&'a str, ValueId>,
}

impl<'a> Scope<'a> {
    pub fn new(frame: &'a Frame<'a>, outer: Option<&'a Self>) -> Self {
        Self { frame, outer, ids: HashMap::new(), promised: HashMap::new() }
    }

    pub fn defines(&self, name: &str) -> bool {
        self.ids.contains_key(name)
    }

    pub fn define(&mut self, name: &'a str, value: Option<ValueId>) -> Result<()> {
        match self.ids.insert(name, value) {
            Some(_) => Err(error!(InvalidModel, "tensor {name:?} is defined twice")),
            None => Ok(()),
        }
    }

    /// `None` if it is left out.
    pub fn find(&self, name: &str) -> Result<Option<ValueId>> {
        match (self.ids.get(name), self.outer) {
            _ if name.is_empty() => Ok(None),
            (Some(&value), _) => Ok(value),
            (None, Some(outer)) => outer.find(name),
            (None, None) => Err(error!(InvalidModel, "nothing defines tensor {name:?}")),
        }
    }

    pub fn require(&self, name: &str) -> Result<ValueId> {
        self.find(name)?.ok_or_else(|| error!(InvalidModel, "tensor {name:?} is left out"))
    }

    /// A node's attributes. One that refers to the function's is left out if that has neither a value nor a default.
    pub fn attributes(&'a self, node: &'a proto::Node) -> Vec<Bound<'a>> {
        let resolve = |attribute: &'a proto::Attribute| {
            let (name, target) = (attribute.name.as_str(), &attribute.ref_attr_name);
            if target.is_empty() {
                return Some((name, attribute, self));
            }
            let given = self.frame.attributes.iter().find(|(key, ..)| key == target);
            given.map(|&(_, value, home)| (name, value, home)).or_else(|| {
                Some((name, self.frame.call?.0.attribute_proto.iter().find(|value| value.name == *target)?, self))
            })
        };
        node.attribute.iter().filter_map(resolve).collect()
    }
}
