//! What is done to a graph once, at load: fold constants, rewrite known spellings, and pack the weights.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Halving, quantized, rewrite, weights};
use crate::cpu::Cpu;
use crate::error::Result;
use crate::kernel::View;
use crate::ops::flow::{COUNT, COUNTED, Role};
use crate::ops::{Builder, Call, Operator, SMALL_WORK};
use crate::program::{Constant, ENTER, Graph, LEAVE, Node, Storage, ValueId};
use crate::tensor::Allowance;

/// Afterwards the graph holds each weight once, and none points into the file or the caller's buffer.
///
/// With `halving`, the packed f32 weights that it names are rounded to f16.
pub fn simplify(graph: &mut Graph, cpu: &Cpu, halving: Option<&Halving>) -> Result<()> {
    halving.map(|halving| halving.check_names(graph)).transpose()?;
    let _allowance = Allowance::start(graph.balance);
    remove_unused(graph);
    add_counts(graph);
    let mut editor = Editor { uses: graph.use_counts(), graph, cpu };
    editor.fold_constants()?;
    quantized::rewrite(&mut editor)?;
    rewrite::recognise_norms(&mut editor)?;
    rewrite::fold_batch_norms(&mut editor)?;
    halving.inspect(|halving| halving.mark(editor.graph));
    weights::pack(&mut editor, halving)?;
    super::sizes::shorten(graph);
    remove_unused(graph);
    share_equal_weights(graph);
    weights::detach(graph, cpu)?;
    graph.balance = Allowance::balance();
    Ok(())
}

/// A graph with the use count of each value, so that a constant is freed as soon as nothing reads it.
pub struct Editor<'a> {
    pub graph: &'a mut Graph,
    pub uses: Vec<usize>,
    pub cpu: &'a Cpu,
}

impl<'a> Editor<'a> {
    /// A builder that evaluates up to `limit` elements of work at once.
    pub fn builder(&self, limit: usize) -> Builder<'a> {
        Builder { folder: Some((self.cpu, limit)), ..Builder::default() }
    }

    /// Views of those of `values` that are constants.
    pub fn import(&self, b: &mut Builder, values: &[Option<ValueId>]) -> Vec<Option<View>> {
        values.iter().map(|value| Some(b.import(self.graph.constant((*value)?)?))).collect()
    }

    pub fn are_constant(&self, values: &[Option<ValueId>]) -> bool {
        values.iter().flatten().all(|&value| self.graph.constant(value).is_some())
    }

    pub fn release(&mut self, value: ValueId) {
        self.uses[value] -= 1;
        if self.uses[value] == 0 {
            self.graph.values[value].constant = None;
        }
    }

    pub fn set_input(&mut self, node: usize, index: usize, constant: Constant) {
        let value = self.graph.add_constant(constant);
        self.uses.push(1);
        let inputs = &mut self.graph.nodes[node].inputs;
        inputs.resize(inputs.len().max(index + 1), None);
        if let Some(old) = inputs[index].replace(value) {
            self.release(old);
        }
    }

    fn fold_constants(&mut self) -> Result<()> {
        let mut depth = 0;
        for node in std::mem::take(&mut self.graph.nodes) {
            depth = depth + usize::from(node.op_type == ENTER) - usize::from(node.op_type == LEAVE);
            // A subgraph may never run, so its errors wait until it does.
            match self.evaluate(&node).or_else(|error| if depth > 0 { Ok(None) } else { Err(error) })? {
                Some(constants) => {
                    for (output, constant) in node.outputs.iter().zip(constants) {
                        output.inspect(|&value| self.graph.values[value].constant = Some(constant));
                    }
                    node.inputs.iter().flatten().for_each(|&value| self.release(value));
                }
                None => self.graph.nodes.push(node),
            }
        }
        Ok(())
    }

    /// The outputs of a node that reads only constants, unless they would take much more memory or time than those.
    fn evaluate(&self, node: &Node) -> Result<Option<Vec<Constant>>> {
        let has_function = Role::is_plain(&node.op_type) || Role::of(&node.op_type) == Role::Host;
        if !has_function || !self.are_constant(&node.inputs) || quantized::widens(self.graph, node) {
            return Ok(None);
        }
        let constants = node.inputs.iter().flatten().filter_map(|&value| self.graph.constant(value));
        let stored: usize =
            constants.map(|constant| constant.view.byte_range().len() / constant.view.dtype.size()).sum();
        let mut b = self.builder(SMALL_WORK + stored);
        let views = self.import(&mut b, &node.inputs);
        let inputs: Vec<_> = views.iter().map(Option::as_ref).collect();
        let call = Call { node, inputs: &inputs, opset: self.graph.opset_of(node) };
        let outputs = Operator::of(node).lower(&mut b, call)?;
        Ok(outputs.iter().map(|view| b.as_constant(view)).collect())
    }
}

/// Drops the nodes and constants that no output depends on.
fn remove_unused(graph: &mut Graph) {
    let mut needed = vec![false; graph.values.len()];
    graph.outputs.iter().for_each(|port| needed[port.value] = true);
    graph.nodes.reverse();
    graph.nodes.retain(|node| {
        let keep = node.outputs.iter().flatten().any(|&value| needed[value]);
        node.inputs.iter().flatten().filter(|_| keep).for_each(|&value| needed[value] = true);
        keep
    });
    graph.nodes.reverse();
    graph.values.iter_mut().zip(needed).filter(|(_, needed)| !needed).for_each(|(value, _)| value.constant = None);
}

/// Puts a count before each node whose output's size is one.
fn add_counts(graph: &mut Graph) {
    for mut node in std::mem::take(&mut graph.nodes) {
        if let Some(kind) = COUNTED.iter().find(|kind| kind.name == node.op_type) {
            let (inputs, outputs) = (vec![node.input(kind.input)], vec![Some(graph.add_value(String::new()))]);
            node.inputs.insert(0, outputs[0]);
            node.op_type = kind.counted.into();
            graph.nodes.push(Node { op_type: COUNT.into(), inputs, outputs, ..node.clone() });
        }
        graph.nodes.push(node);
    }
}

/// Both branches of an If may hold the same network, each with its own copy of the weights or of what they fold to.
fn share_equal_weights(graph: &mut Graph) {
    const SAMPLES: usize = 256;
    if !graph.nodes.iter().any(|node| node.op_type == ENTER) {
        return;
    }
    let mut firsts = HashMap::new();
    for Constant { storage, view } in graph.values.iter_mut().filter_map(|value| value.constant.as_mut()) {
        // An odd step meets every byte of an element.
        let samples = Vec::from_iter(storage.bytes().iter().step_by((storage.size() / SAMPLES) | 1).copied());
        let first: &Arc<Storage> = firsts.entry((view.dims.clone(), samples)).or_insert_with(|| storage.clone());
        if !Arc::ptr_eq(first, storage) && first.bytes() == storage.bytes() {
            *storage = first.clone();
        }
    }
}
