//! What every plan needs to know about a graph, worked out once: its subgraphs, lifetimes, and the values that decide.

use std::ops::Range;

use crate::ops::flow::Role;
use crate::ops::{Operator, SMALL_WORK};
use crate::program::{Graph, Node, ValueId};
use crate::tensor::{DType, MAX_RANK};

/// A tensor of at most this many elements may be a list of sizes, and is worth having on the host.
pub const SMALL_TENSOR: usize = 2 * MAX_RANK;

/// The operators that exporters compute shapes and conditions with.
const ARITHMETIC: &str = "Abs Add And Cast CastLike Ceil Clip Concat Div Equal Expand Flatten Floor Gather Greater \
    GreaterOrEqual Identity Less LessOrEqual Max Min Mod Mul Neg Not Or Pad Reciprocal ReduceProd Reshape Round Slice \
    Split Squeeze Sub Transpose Unsqueeze Where Xor";

pub struct Outline {
    /// For each node.
    pub operators: Vec<(&'static Operator, Role)>,
    producers: Vec<Option<usize>>,
    /// For each node, the next that is not inside a subgraph which it opens.
    following: Vec<usize>,
    /// For each value, the last node that needs it. An If or a Loop stands for the nodes inside it that read from
    /// outside, and nothing comes after an output's.
    pub last_uses: Vec<usize>,
    /// The values that are not constants, in the order of their last uses.
    deaths: Vec<ValueId>,
    influences: Vec<Influence>,
}

/// Whether a shape or a branch follows from a value.
#[derive(Clone, Copy, Default)]
struct Influence {
    by_arithmetic: bool,
    /// The way also leads through a ReduceSum, as it does from an attention mask to a length.
    by_sum: bool,
}

pub struct Subgraph<'a> {
    pub nodes: Range<usize>,
    pub inputs: &'a [Option<ValueId>],
    pub outputs: &'a [Option<ValueId>],
    pub leave: &'a Node,
}

impl Outline {
    pub fn new(graph: &Graph) -> Self {
        let mut outline = Self {
            operators: graph.nodes.iter().map(|node| (Operator::of(node), Role::of(&node.op_type))).collect(),
            producers: graph.producers(),
            following: (1..=graph.nodes.len()).collect(),
            last_uses: vec![0; graph.values.len()],
            deaths: (0..graph.values.len()).filter(|&value| graph.constant(value).is_none()).collect(),
            influences: vec![Influence::default(); graph.values.len()],
        };
        outline.find_lifetimes(graph);
        outline.find_deciding(graph);
        outline
    }

    fn find_lifetimes(&mut self, graph: &Graph) {
        // For each Enter, its If or Loop.
        let mut owners = vec![0; graph.nodes.len()];
        for (index, node) in graph.nodes.iter().enumerate() {
            for subgraph in Vec::from_iter(node.inputs.iter().filter_map(|&value| self.subgraph(graph, value?))) {
                let enter = subgraph.nodes.start - 1;
                (owners[enter], self.following[enter]) = (index, subgraph.nodes.end + 1);
            }
        }
        let mut open = Vec::new();
        for (index, node) in graph.nodes.iter().enumerate() {
            let role = self.operators[index].1;
            for &value in node.inputs.iter().flatten() {
                let outermost = open.iter().find(|&&enter| Some(enter) > self.producers[value]);
                let reader = outermost.or(open.last().filter(|_| role == Role::Leave)).map_or(index, |&at| owners[at]);
                self.last_uses[value] = self.last_uses[value].max(reader);
            }
            node.outputs.iter().flatten().for_each(|&value| self.last_uses[value] = index);
            match role {
                Role::Enter => open.push(index),
                Role::Leave => _ = open.pop(),
                _ => {}
            }
        }
        graph.outputs.iter().for_each(|port| self.last_uses[port.value] = usize::MAX);
        self.deaths.sort_unstable_by_key(|&value| self.last_uses[value]);
    }

    fn find_deciding(&mut self, graph: &Graph) {
        for (node, &(operator, role)) in graph.nodes.iter().zip(&self.operators).rev() {
            let mut passed = Influence::default();
            for &value in node.outputs.iter().flatten() {
                // What changes from turn to turn must not call for a new plan each time.
                if role == Role::Enter {
                    self.influences[value] = Influence::default();
                }
                passed.by_arithmetic |= self.influences[value].by_arithmetic;
                passed.by_sum |= self.influences[value].by_sum;
            }
            let has_any = passed.by_arithmetic || passed.by_sum;
            if !has_any || !ARITHMETIC.split(' ').any(|name| name == operator.name) {
                passed = Influence { by_arithmetic: false, by_sum: has_any && operator.name == "ReduceSum" };
            }
            for (index, value) in
                node.inputs.iter().enumerate().filter(|(index, _)| operator.unread_input != Some(*index))
            {
                let Some(own) = value.map(|value| &mut self.influences[value]) else { continue };
                own.by_arithmetic |= passed.by_arithmetic || operator.deciding_inputs.contains(&index);
                own.by_sum |= passed.by_sum;
            }
        }
    }

    /// Whether a plan that takes this value from outside should be made for its contents, and not only for its shape.
    ///
    /// That saves reading back what follows from it, and costs a plan for each of its values.
    pub fn decides(&self, value: ValueId, dtype: DType, dims: &[usize]) -> bool {
        let (Influence { by_arithmetic, by_sum }, len) = (self.influences[value], dims.iter().product::<usize>());
        let is_mask = self.producers[value].is_none() && !dtype.is_float() && len <= SMALL_WORK;
        (by_arithmetic && len <= SMALL_TENSOR) || (by_sum && is_mask)
    }

    /// The subgraph that an input of an If or a Loop stands for, if it does.
    pub fn subgraph<'a>(&self, graph: &'a Graph, value: ValueId) -> Option<Subgraph<'a>> {
        let end = self.producers[value].filter(|&node| self.operators[node].1 == Role::Leave)?;
        let leave = &graph.nodes[end];
        let enter = self.producers[leave.input(0)?]?;
        Some(Subgraph {
            nodes: enter + 1..end,
            inputs: &graph.nodes[enter].outputs[1..],
            outputs: &leave.inputs[1..],
            leave,
        })
    }

    /// Those of the `nodes` that are not inside one of them, without the markers of subgraphs.
    pub fn level(&self, nodes: Range<usize>) -> impl Iterator<Item = usize> {
        let all = std::iter::successors(Some(nodes.start), |&node| self.following.get(node).copied());
        all.take_while(move |&node| node < nodes.end).filter(|&node| self.operators[node].1 != Role::Enter)
    }

    /// The values that nothing needs once these nodes have run.
    pub fn ended_by(&self, nodes: Range<usize>) -> &[ValueId] {
        let [start, end] =
            [nodes.start, nodes.end].map(|node| self.deaths.partition_point(|&value| self.last_uses[value] < node));
        &self.deaths[start..end]
    }

    /// The value that `value` is a plain copy of, or else itself.
    pub fn original(&self, graph: &Graph, value: ValueId) -> ValueId {
        let copy = self.producers[value].map(|node| &graph.nodes[node]).filter(|node| node.op_type == "Identity");
        copy.and_then(|node| node.input(0)).unwrap_or(value)
    }
}
