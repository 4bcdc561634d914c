//! Groups of nodes that are replaced by one.

use super::simplify::Editor;
use crate::error::Result;
use crate::ops::{Call, STANDARDIZE, fold_batch_norm};
use crate::program::{Absorbed, Attribute, Node, ValueId};

/// Finds the node behind a value, provided that nothing but the pattern reads that value.
struct Matcher<'a> {
    editor: &'a Editor<'a>,
    producers: &'a [Option<usize>],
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

    /// The axes of a ReduceMean that keeps them.
    fn mean_axes(&self, mean: &Node) -> Option<Vec<i64>> {
        let axes = match mean.input(1) {
            Some(axes) => self.editor.graph.constant(axes)?.values().take(64).map(|axis| axis.to_i64()).collect(),
            None => mean.ints("axes").ok()??.to_vec(),
        };
        (mean.flag("keepdims", true).ok()? && !axes.is_empty()).then_some(axes)
    }

    /// `(x - mean(x)) / sqrt(mean((x - mean(x))²) + epsilon)`, ending in `quotient`.
    fn layer_norm(&self, quotient: &Node) -> Option<Node> {
        let root = self.producer(quotient.input(1).filter(|_| quotient.op_type == "Div"), "Sqrt", 1)?;
        let padded = self.producer(root.input(0), "Add", 1)?;
        let (epsilon, variance) = [(0, 1), (1, 0)].into_iter().find_map(|(first, second)| {
            Some((self.scalar(padded.input(first))?, self.producer(padded.input(second), "ReduceMean", 1)?))
        })?;
        let power = self.producer(variance.input(0), "Pow", 1).filter(|pow| self.scalar(pow.input(1)) == Some(2.0));
        let product = self.producer(variance.input(0), "Mul", 1).filter(|mul| mul.input(0) == mul.input(1));
        let square = power.or(product).filter(|square| square.input(0) == quotient.input(0))?;
        let centred = self.producer(quotient.input(0), "Sub", if power.is_some() { 2 } else { 3 })?;
        let mean = self.producer(centred.input(1), "ReduceMean", 1).filter(|mean| mean.input(0) == centred.input(0))?;
        let axes = self.mean_axes(mean).filter(|axes| self.mean_axes(variance).as_ref() == Some(axes))?;
        let absorb = |node: &Node| Some(Absorbed { name: node.name.clone(), hidden: node.output(0)? });
        Some(Node {
            name: quotient.name.clone(),
            op_type: STANDARDIZE.into(),
            inputs: vec![centred.input(0)],
            outputs: quotient.outputs.clone(),
            attributes: vec![
                ("axes".into(), Attribute::Ints(axes)),
                ("epsilon".into(), Attribute::Float(epsilon as f32)),
            ],
            absorbed: [mean, centred, square, variance, padded, root].map(absorb).into_iter().flatten().collect(),
            ..Node::default()
        })
    }
}

/// The replaced nodes stay behind with no reader.
pub fn recognise_layer_norms(editor: &mut Editor) {
    let producers = editor.graph.producers();
    for index in 0..editor.graph.nodes.len() {
        if let Some(node) = (Matcher { editor, producers: &producers }).layer_norm(&editor.graph.nodes[index]) {
            editor.graph.nodes[index] = node;
        }
    }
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
