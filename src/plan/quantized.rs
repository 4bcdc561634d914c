//! Turns the DequantizeLinear and QuantizeLinear nodes around float operators into quantised ones, and packs their weights.
//!
//! Pairs that remain, as around an addition, become steps of the expression that ends the kernel before them.

use std::collections::HashMap;

use super::simplify::Editor;
use crate::error::Result;
use crate::kernel::quantized::WORD;
use crate::kernel::reference::resolve_index;
use crate::ops::Call;
use crate::ops::quantized::{CONV, GATHER, GEMM, LONGEST_SUM, MATMUL, PACKED, pack_at_load, packed_inputs};
use crate::program::{Absorbed, Attribute, Constant, Graph, Node, ValueId};
use crate::tensor::DType;

/// Operators whose results are some of their first input's elements.
const MOVERS: [&str; 10] =
    ["DepthToSpace", "Expand", "Flatten", "Gather", "MaxPool", "Reshape", "Slice", "Squeeze", "Transpose", "Unsqueeze"];

/// Whether it is that operator of either domain, with no choice of its own for a type.
fn is_plain(node: &Node, name: &str) -> bool {
    let is_unset = |attribute: &str| matches!(node.int_or(attribute, 0), Ok(0));
    let is_complete = node.inputs.len() <= 3 && node.input(0).is_some() && node.input(1).is_some();
    node.op_type.strip_prefix("com.microsoft.").unwrap_or(&node.op_type) == name
        && is_complete
        && is_unset("precision")
        && (is_unset("output_dtype") || name == "QuantizeLinear")
}

/// Whether folding it would widen quantised weights.
pub fn widens(graph: &Graph, node: &Node) -> bool {
    let weights = node.input(0).and_then(|value| graph.constant(value));
    node.op_type.ends_with("DequantizeLinear") && weights.is_some_and(|w| w.view.rank() >= 2 && w.view.dtype.size() < 4)
}

pub fn rewrite(editor: &mut Editor) -> Result<()> {
    let mut rewriter = Rewriter { producers: editor.graph.producers(), editor };
    for index in 0..rewriter.editor.graph.nodes.len() {
        match rewriter.node(index).op_type.as_str() {
            "Conv" => rewriter.join_product(index, CONV),
            "Gemm" => rewriter.join_product(index, GEMM),
            "MatMul" => rewriter.join_product(index, MATMUL),
            "Gather" => rewriter.join_gather(index),
            "Transpose" => rewriter.transpose_weights(index),
            _ => rewriter.join_quantizer(index),
        };
    }
    rewriter.tidy();
    pack_weights(editor)
}

/// A node that has been joined to another is left with no operator.
struct Rewriter<'a, 'b> {
    editor: &'a mut Editor<'b>,
    producers: Vec<Option<usize>>,
}

impl Rewriter<'_, '_> {
    fn node(&self, index: usize) -> &Node {
        &self.editor.graph.nodes[index]
    }

    fn constant(&self, node: &Node, input: usize) -> Option<&Constant> {
        self.editor.graph.constant(node.input(input)?)
    }

    fn producer(&self, value: Option<ValueId>) -> Option<usize> {
        self.producers.get(value?).copied().flatten()
    }

    fn dequantizer(&self, value: Option<ValueId>) -> Option<&Node> {
        Some(self.node(self.producer(value)?)).filter(|node| is_plain(node, "DequantizeLinear"))
    }

    /// The DequantizeLinear of constant weights behind a value, and those weights.
    fn weights(&self, value: Option<ValueId>) -> Option<(&Node, &Constant)> {
        let node = self.dequantizer(value).filter(|node| self.editor.are_constant(&node.inputs))?;
        Some((node, self.constant(node, 0)?))
    }

    /// The types and the values of a scale and a zero point that are constant scalars, for bytes.
    fn parameters(&self, node: &Node) -> Option<[(DType, f64); 2]> {
        let scalar = |input: usize| {
            let constant = self.constant(node, input).filter(|constant| constant.view.len() == 1)?;
            Some((constant.view.dtype, constant.values().next()?.to_f64()))
        };
        let (scale, zero) = (scalar(1)?, scalar(2)?);
        (scale.0.is_float() && matches!(zero.0, DType::U8 | DType::I8)).then_some([scale, zero])
    }

    /// A DequantizeLinear that loses its last reader becomes part of the node.
    fn set_inputs(&mut self, index: usize, inputs: Vec<Option<ValueId>>) {
        inputs.iter().flatten().for_each(|&value| self.editor.uses[value] += 1);
        for hidden in std::mem::replace(&mut self.editor.graph.nodes[index].inputs, inputs).into_iter().flatten() {
            self.editor.release(hidden);
            if self.editor.uses[hidden] == 0 && self.dequantizer(Some(hidden)).is_some() {
                let nodes = &mut self.editor.graph.nodes;
                let Node { name, inputs, absorbed, .. } =
                    std::mem::take(&mut nodes[self.producers[hidden].expect("it was found")]);
                nodes[index].absorbed.extend(absorbed.into_iter().chain([Absorbed { name, hidden }]));
                inputs.into_iter().flatten().for_each(|value| self.editor.release(value));
            }
        }
    }

    /// The block size, or zero, if a kernel can take weights that are quantised so and have their columns along `columns`.
    fn block_size(&self, dequantizer: &Node, dims: &[usize], columns: usize) -> Option<i64> {
        let parameters = || [1, 2].into_iter().filter_map(|input| self.constant(dequantizer, input)).map(|c| &c.view);
        if parameters().all(|view| view.len() == 1) {
            return Some(0);
        }
        let axis = resolve_index(dequantizer.int_or("axis", 1).ok()?, dims.len())?;
        let block = usize::try_from(dequantizer.int_or("block_size", 0).ok()?).ok()?;
        let fits = match block {
            0 => axis == columns && parameters().all(|view| view.dims[..] == [dims[axis]]),
            _ => {
                let blocks =
                    Vec::from_iter((0..dims.len()).map(|at| dims[at].div_ceil(if at == axis { block } else { 1 })));
                dims.len() == 2
                    && axis != columns
                    && block.is_multiple_of(WORD)
                    && parameters().all(|view| view.dims[..] == blocks)
            }
        };
        fits.then_some(block as i64)
    }

    fn join_product(&mut self, index: usize, name: &str) -> Option<()> {
        let node = Some(self.node(index)).filter(|node| node.inputs.len() <= if name == MATMUL { 2 } else { 3 })?;
        let (w, mut block) = (self.dequantizer(node.input(1))?, 0);
        let mut x = self.dequantizer(node.input(0)).filter(|x| self.parameters(x).is_some());
        if let Some((_, weights)) = self.weights(node.input(1)) {
            let dims = &weights.view.dims;
            let columns = usize::from(name == MATMUL || (name == GEMM && !node.flag("transB", false).ok()?));
            (weights.view.dtype.size() == 1 && dims.len() >= 2 && (dims.len() > 2) == (name == CONV)).then_some(())?;
            block = self.block_size(w, dims, columns)?;
            x = x.filter(|_| block == 0 && weights.view.len() <= LONGEST_SUM * dims[columns]);
            // A depthwise convolution's weights are few enough to be widened by a step.
            (x.is_some() || name != CONV || dims[1] != 1 || node.int_or("group", 1).ok()? == 1).then_some(())?;
        } else {
            (name == MATMUL && x.is_some() && self.parameters(w).is_some()).then_some(())?;
        }
        let three = |node: &Node| [0, 1, 2].map(|input| node.input(input));
        let inputs = [x.map_or([node.input(0), None, None], three), three(w), [None, None, node.input(2)]].concat();
        self.set_inputs(index, inputs);
        let node = &mut self.editor.graph.nodes[index];
        node.op_type = name.into();
        node.attributes.extend((block > 0).then(|| ("block_size".into(), Attribute::Int(block))));
        Some(())
    }

    fn join_gather(&mut self, index: usize) -> Option<()> {
        let node = Some(self.node(index)).filter(|node| node.inputs.len() == 2)?;
        let (table, _) = self.weights(node.input(0))?;
        let settings = [
            ("gather_axis", node.int_or("axis", 0)),
            ("quantize_axis", table.int_or("axis", 1)),
            ("block_size", table.int_or("block_size", 0)),
        ];
        let attributes = settings.into_iter().map(|(name, value)| Some((name.into(), Attribute::Int(value.ok()?))));
        let (attributes, inputs) =
            (attributes.collect::<Option<_>>()?, vec![table.input(0), node.input(1), table.input(1), table.input(2)]);
        self.set_inputs(index, inputs);
        let node = &mut self.editor.graph.nodes[index];
        (node.op_type, node.attributes) = (GATHER.into(), attributes);
        Some(())
    }

    /// A transposed matrix of weights becomes a DequantizeLinear of its own, which a product can then take over.
    fn transpose_weights(&mut self, index: usize) -> Option<()> {
        let node = self.node(index);
        let (source, _) = self.weights(node.input(0)).filter(|(_, weights)| weights.view.rank() == 2)?;
        matches!(node.ints("perm").ok()?, None | Some([1, 0])).then_some(())?;
        let axis = 1 - resolve_index(source.int_or("axis", 1).ok()?, 2)? as i64;
        let mut source = source.clone();
        source.attributes.retain(|(name, _)| name != "axis");
        source.attributes.push(("axis".into(), Attribute::Int(axis)));
        self.set_inputs(index, source.inputs);
        for input in 0..3 {
            if let Some(matrix) = self.constant(self.node(index), input).filter(|constant| constant.view.rank() == 2) {
                let transposed = Constant { storage: matrix.storage.clone(), view: matrix.view.permute(&[1, 0]) };
                self.editor.set_input(index, input, transposed);
            }
        }
        let node = &mut self.editor.graph.nodes[index];
        (node.op_type, node.attributes) = (source.op_type, source.attributes);
        Some(())
    }

    /// A product of bytes takes over the QuantizeLinear after it. A mover between two that cancel takes the bytes instead.
    fn join_quantizer(&mut self, index: usize) -> Option<()> {
        let quantizer = Some(self.node(index)).filter(|node| is_plain(node, "QuantizeLinear"))?;
        let (parameters, hidden) =
            (self.parameters(quantizer)?, quantizer.input(0).filter(|&value| self.editor.uses[value] == 1)?);
        let source = self.producer(Some(hidden)).filter(|&source| self.node(source).outputs.len() == 1)?;
        let (node, mut inputs) = (self.node(source), self.node(source).inputs.clone());
        if [CONV, GEMM, MATMUL].contains(&node.op_type.as_str())
            && node.input(1).is_some()
            && inputs.len() == 9
            && node.input(6).is_none()
        {
            inputs[6..8].copy_from_slice(&quantizer.inputs[1..]);
        } else {
            let before = self.dequantizer(node.input(0)).filter(|_| MOVERS.contains(&node.op_type.as_str()))?;
            let [(dtype, scale), _] = parameters;
            let cancels =
                dtype == DType::F32 && (1e-30..1e30).contains(&scale) && self.parameters(before) == Some(parameters);
            inputs[0] = cancels.then(|| before.input(0))?;
        }
        self.set_inputs(source, inputs);
        self.set_inputs(index, Vec::new());
        let nodes = &mut self.editor.graph.nodes;
        let joined = std::mem::take(&mut nodes[source]);
        let Node { name, outputs, .. } = std::mem::replace(&mut nodes[index], joined);
        nodes[index].outputs = outputs;
        nodes[index].absorbed.push(Absorbed { name, hidden });
        Some(())
    }

    /// Drops the joined nodes, and moves each DequantizeLinear that has one reader to just before it.
    ///
    /// There fusion can join the two. Failing that, a model's weights are at least not all widened at once.
    fn tidy(self) {
        let (graph, mut waiting) = (&mut *self.editor.graph, HashMap::new());
        for node in std::mem::take(&mut graph.nodes).into_iter().filter(|node| !node.op_type.is_empty()) {
            let is_alone = |value: &ValueId| {
                self.editor.uses[*value] == 1 && graph.outputs.iter().all(|port| port.value != *value)
            };
            let delayed = node.output(0).filter(|_| is_plain(&node, "DequantizeLinear")).filter(is_alone);
            graph.nodes.extend(node.inputs.iter().flatten().filter_map(|value| waiting.remove(value)));
            match delayed {
                Some(value) => _ = waiting.insert(value, node),
                None => graph.nodes.push(node),
            }
        }
    }
}

/// Nodes that read the same weights in the same way share their packed form.
fn pack_weights(editor: &mut Editor) -> Result<()> {
    let mut done: HashMap<_, (Vec<i64>, Vec<Constant>)> = HashMap::new();
    for index in 0..editor.graph.nodes.len() {
        let node = &editor.graph.nodes[index];
        let Some(inputs) = packed_inputs(node) else { continue };
        let values = Vec::from_iter(inputs.iter().map(|&input| node.input(input)));
        let settings = ["group", "transB", "K", "N", "bits", "block_size"].map(|name| node.int(name).ok().flatten());
        let key = (node.op_type.clone(), values, settings);
        if !editor.are_constant(&key.1) {
            continue;
        }
        if !done.contains_key(&key) {
            let mut b = editor.builder(usize::MAX);
            let views = editor.import(&mut b, &node.inputs);
            let call = Call {
                node,
                inputs: &Vec::from_iter(views.iter().map(Option::as_ref)),
                opset: editor.graph.opset_of(node),
            };
            let (dims, packed) = pack_at_load(&mut b, call).map_err(|error| error.context(node))?;
            let packed = packed.iter().map(|view| b.as_constant(view).expect("the builder has no limit"));
            done.insert(key.clone(), (dims.iter().map(|&size| size as i64).collect(), packed.collect()));
        }
        let (dims, packed) = done[&key].clone();
        editor.graph.nodes[index].attributes.push((PACKED.into(), Attribute::Ints(dims)));
        inputs.into_iter().zip(packed).for_each(|(input, constant)| editor.set_input(index, input, constant));
    }
    Ok(())
}
