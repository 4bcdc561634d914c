//! Groups of nodes that are replaced by one.

use super::simplify::Editor;
use crate::error::Result;
use crate::ops::{Call, OPSETS, STANDARDIZE, fold_batch_norm};
use crate::program::{Absorbed, Attribute, Constant, Node, ValueId};
use crate::tensor::{DType, Number};

/// Finds the node behind a value, provided that nothing but the pattern reads that value.
struct Matcher<'a> {
    editor: &'a Editor<'a>,
    producers: &'a [Option<usize>],
}

/// The root of a mean square, which norms divide by.
struct Deviation<'a> {
    /// The square, the mean, the sum and the root.
    nodes: [&'a Node; 4],
    x: Option<ValueId>,
    axes: Vec<i64>,
    epsilon: (String, Attribute),
    dtype: DType,
}

impl<'a> Matcher<'a> {
    fn producer(&self, value: Option<ValueId>, op_type: &str, uses: usize) -> Option<&'a Node> {
        let node = &self.editor.graph.nodes[self.producers[value?]?];
        (node.op_type == op_type && self.editor.uses[value?] == uses && node.output(0) == value).then_some(node)
    }

    /// The value of a constant that cannot change the shape of what it is combined with.
    fn scalar(&self, value: Option<ValueId>) -> Option<f64> {
        let constant = self.editor.graph.constant(value?).filter(|c| c.view.len() == 1 && c.view.rank() <= 1)?;
        constant.values().next().map(|value| value.to_f64())
    }

    /// The axes of a reduction that keeps them.
    fn kept_axes(&self, reduction: &Node) -> Option<Vec<i64>> {
        let axes = match reduction.input(1) {
            Some(axes) => self.editor.graph.constant(axes)?.values().take(64).map(|axis| axis.to_i64()).collect(),
            None => reduction.ints("axes").ok()??.to_vec(),
        };
        (reduction.flag("keepdims", true).ok()? && !axes.is_empty()).then_some(axes)
    }

    /// `sqrt(mean(x²) + epsilon)`.
    fn deviation(&self, root: Option<ValueId>) -> Option<Deviation<'a>> {
        let root = self.producer(root, "Sqrt", 1)?;
        let padded = self.producer(root.input(0), "Add", 1)?;
        let (epsilon, mean) = [(0, 1), (1, 0)].into_iter().find_map(|(first, second)| {
            Some((padded.input(first), self.producer(padded.input(second), "ReduceMean", 1)?))
        })?;
        let power = self.producer(mean.input(0), "Pow", 1).filter(|pow| self.scalar(pow.input(1)) == Some(2.0));
        let square = power.or(self.producer(mean.input(0), "Mul", 1).filter(|mul| mul.input(0) == mul.input(1)))?;
        Some(Deviation {
            nodes: [square, mean, padded, root],
            x: square.input(0),
            axes: self.kept_axes(mean)?,
            epsilon: ("epsilon".into(), Attribute::Float(self.scalar(epsilon)? as f32)),
            dtype: self.editor.graph.constant(epsilon?)?.view.dtype,
        })
    }

    /// `x / deviation(x)` or `x * (1 / deviation(x))` over the last axis, ending in `last`, and the type of x.
    fn rms_norm(&self, last: &Node) -> Option<(Node, DType)> {
        [(0, 1), (1, 0)].into_iter().find_map(|(first, second)| {
            let (x, factor) = (last.input(first), last.input(second));
            let (inverse, root) = match (last.op_type.as_str(), self.producer(factor, "Div", 1)) {
                ("Div", _) if first == 0 => (None, factor),
                ("Mul", Some(div)) if self.scalar(div.input(0)) == Some(1.0) => (Some(div), div.input(1)),
                ("Mul", _) => {
                    self.producer(factor, "Reciprocal", 1).map(|inverse| (Some(inverse), inverse.input(0)))?
                }
                _ => return None,
            };
            let found =
                self.deviation(root).filter(|found| found.x == x && found.axes == [-1] && found.dtype.is_float())?;
            let node = replacement("RMSNormalization", x, found.nodes.into_iter().chain(inverse), last);
            Some((Node { attributes: vec![found.epsilon], opset: Some(*OPSETS.end()), ..node }, found.dtype))
        })
    }

    /// `centred / deviation(centred)`, where that is `x - mean(x)`, ending in `quotient`.
    fn layer_norm(&self, quotient: &Node) -> Option<Node> {
        let found = self.deviation(quotient.input(1).filter(|_| quotient.op_type == "Div"))?;
        let Deviation { nodes: [square, variance, padded, root], x, axes, epsilon, .. } = found;
        let centred = self.producer(quotient.input(0), "Sub", if square.op_type == "Pow" { 2 } else { 3 })?;
        let mean = self.producer(centred.input(1), "ReduceMean", 1).filter(|mean| mean.input(0) == centred.input(0))?;
        if x != quotient.input(0) || self.kept_axes(mean)? != axes {
            return None;
        }
        let attributes = vec![("axes".into(), Attribute::Ints(axes)), epsilon];
        let hidden = [mean, centred, square, variance, padded, root];
        Some(Node { attributes, ..replacement(STANDARDIZE, centred.input(0), hidden, quotient) })
    }

    /// `exp(s) / sum(exp(s))` or `s - log(sum(exp(s)))` over one axis, where `s` is `x - max(x)`, ending in `last`.
    fn softmax(&self, last: &Node) -> Option<Node> {
        let logarithm = self.producer(last.input(1), "Log", 1).filter(|_| last.op_type == "Sub");
        let total = logarithm.map_or(last.input(1).filter(|_| last.op_type == "Div"), |log| log.input(0));
        let sum = self.producer(total, "ReduceSum", 1)?;
        let weights = self.producer(sum.input(0), "Exp", if logarithm.is_some() { 1 } else { 2 })?;
        let shifted = self.producer(weights.input(0), "Sub", if logarithm.is_some() { 2 } else { 1 })?;
        let max = self.producer(shifted.input(1), "ReduceMax", 1).filter(|max| max.input(0) == shifted.input(0))?;
        let (op_type, first) = if logarithm.is_some() { ("LogSoftmax", shifted) } else { ("Softmax", weights) };
        let axes = self.kept_axes(max).filter(|axes| axes.len() == 1 && self.kept_axes(sum).as_ref() == Some(axes))?;
        let hidden = [max, shifted, weights, sum].into_iter().chain(logarithm);
        let node = replacement(op_type, shifted.input(0), hidden, last);
        let attributes = vec![("axis".into(), Attribute::Int(axes[0]))];
        (last.input(0) == first.output(0)).then_some(Node { attributes, opset: Some(*OPSETS.end()), ..node })
    }
}

/// A node of one input that stands for `last` and for the `hidden` nodes before it.
fn replacement<'a>(
    op_type: &str,
    input: Option<ValueId>,
    hidden: impl IntoIterator<Item = &'a Node>,
    last: &Node,
) -> Node {
    let absorb = |node: &Node| Some(Absorbed { name: node.name.clone(), hidden: node.output(0)? });
    Node {
        name: last.name.clone(),
        op_type: op_type.into(),
        inputs: vec![input],
        outputs: last.outputs.clone(),
        absorbed: hidden.into_iter().filter_map(absorb).collect(),
        ..Node::default()
    }
}

/// Layer norms, RMS norms and softmaxes. The replaced nodes stay behind with no reader.
pub fn recognise_norms(editor: &mut Editor) -> Result<()> {
    let producers = editor.graph.producers();
    for index in 0..editor.graph.nodes.len() {
        let (matcher, last) = (Matcher { editor, producers: &producers }, &editor.graph.nodes[index]);
        if let Some(node) = matcher.layer_norm(last).or_else(|| matcher.softmax(last)) {
            editor.graph.nodes[index] = node;
        } else if let Some((node, dtype)) = matcher.rms_norm(last) {
            editor.graph.nodes[index] = node;
            // The model's own scale follows, perhaps after a cast. Fusion drops this one.
            editor.set_input(
                index,
                1,
                Constant::from_bits(dtype, &[], [Number::Float(1.0).to_bits(dtype)].into_iter())?,
            );
        }
    }
    Ok(())
}

/// Scales the weights of each Conv that feeds only a BatchNormalization, which is left with no output.
pub fn fold_batch_norms(editor: &mut Editor) -> Result<()> {
    let producers = editor.graph.producers();
    for index in 0..editor.graph.nodes.len() {
        let norm = &editor.graph.nodes[index];
        let matcher = Matcher { editor, producers: &producers };
        let Some(conv) = matcher.producer(norm.input(0), "Conv", 1).filter(|_| norm.op_type == "BatchNormalization")
        else {
            continue;
        };
        let (Some(hidden), Some(conv_parameters)) = (conv.output(0), conv.inputs.get(1..)) else { continue };
        if !editor.are_constant(conv_parameters) || !editor.are_constant(&norm.inputs[1..]) {
            continue;
        }
        let mut b = editor.builder(usize::MAX);
        let (views, parameters) = (editor.import(&mut b, &norm.inputs), editor.import(&mut b, conv_parameters));
        let inputs: Vec<_> = views.iter().map(Option::as_ref).collect();
        let call = Call { node: norm, inputs: &inputs, opset: editor.graph.opset_of(norm) };
        let Some(folded) = fold_batch_norm(&mut b, call, &parameters).map_err(|error| error.context(norm))? else {
            continue;
        };
        let conv = producers[hidden].expect("the matcher found it");
        for (input, view) in (1..).zip(folded) {
            editor.set_input(conv, input, b.as_constant(&view).expect("the builder has no limit"));
        }
        let norm = &mut editor.graph.nodes[index];
        let (name, outputs) = (norm.name.clone(), std::mem::take(&mut norm.outputs));
        editor.graph.nodes[conv].outputs = outputs;
        editor.graph.nodes[conv].absorbed.push(Absorbed { name, hidden });
    }
    Ok(())
}
