//! Exporters take the size of an axis in three or four nodes. One will do, and a decoder plans them for each token.

use crate::ops::ONE_AXIS;
use crate::program::{Attribute, Graph, Node, ValueId};
use crate::tensor::MAX_RANK;

/// The nodes that it bypasses stay until they are found to be unused.
pub fn shorten(graph: &mut Graph) {
    let producers = graph.producers();
    for index in 0..graph.nodes.len() {
        if let Some((tensor, axis)) = (Matcher { graph, producers: &producers }).size(&graph.nodes[index]) {
            let node = &mut graph.nodes[index];
            (node.op_type, node.inputs) = ("Shape".into(), vec![Some(tensor)]);
            node.attributes = vec![(ONE_AXIS.into(), Attribute::Int(axis))];
        }
    }
}

struct Matcher<'a> {
    graph: &'a Graph,
    producers: &'a [Option<usize>],
}

impl Matcher<'_> {
    fn source(&self, node: &Node, op_type: &str) -> Option<&Node> {
        Some(&self.graph.nodes[self.producers[node.input(0)?]?]).filter(|source| source.op_type == op_type)
    }

    /// The one integer of a constant input that has this rank.
    fn integer(&self, node: &Node, input: usize, rank: usize) -> Option<i64> {
        let constant = self.graph.constant(node.input(input)?)?;
        let view = &constant.view;
        (view.rank() == rank && view.len() == 1 && view.dtype.is_signed_integer())
            .then(|| constant.storage.get(view, 0).to_i64())
    }

    fn is_on_first_axis(&self, node: &Node) -> bool {
        self.integer(node, 1, 1) == Some(0) || matches!(node.ints("axes"), Ok(Some([0])))
    }

    /// The index, if a Slice takes one element.
    fn sliced(&self, slice: &Node) -> Option<i64> {
        let (start, end) = (self.integer(slice, 1, 1)?, self.integer(slice, 2, 1)?);
        let is_usual = |input, usual| slice.input(input).is_none() || self.integer(slice, input, 1) == Some(usual);
        let is_one = if start == -1 { end >= MAX_RANK as i64 } else { start.checked_add(1) == Some(end) };
        (is_one && is_usual(3, 0) && is_usual(4, 1)).then_some(start)
    }

    /// The tensor and the axis, if `node` gives a list that holds just that size.
    fn size(&self, node: &Node) -> Option<(ValueId, i64)> {
        if node.op_type != "Unsqueeze" || !self.is_on_first_axis(node) {
            return None;
        }
        let (picker, axis) = match self.source(node, "Gather") {
            Some(gather) => (gather, self.integer(gather, 1, 0).filter(|_| matches!(gather.int_or("axis", 0), Ok(0)))?),
            None => {
                let squeeze = self.source(node, "Squeeze").filter(|squeeze| self.is_on_first_axis(squeeze))?;
                let slice = self.source(squeeze, "Slice")?;
                (slice, self.sliced(slice)?)
            }
        };
        Some((self.source(picker, "Shape").filter(|shape| shape.attributes.is_empty())?.input(0)?, axis))
    }
}
