//! Walks a graph with concrete shapes, and lets each operator emit its kernels.

use smallvec::SmallVec;

use crate::error::Result;
use crate::kernel::View;
use crate::ops::{Buffer, Builder, Call, Operator, State, Step, Update};
use crate::program::{Constant, Graph};
use crate::tensor::{DType, Dims};

/// What a plan may assume about one input.
pub struct PlannedInput {
    pub dtype: DType,
    pub dims: Dims,
    /// In bytes, if its rows are padded.
    pub row_stride: Option<usize>,
    /// The contents, where they decide a shape.
    pub value: Option<Constant>,
    pub state: Option<State>,
}

pub struct Lowered {
    pub buffers: Vec<Buffer>,
    pub steps: Vec<Step>,
    /// The view of each graph value that some node made or read.
    pub values: Vec<Option<View>>,
    pub outputs: Vec<(DType, Dims)>,
    pub updates: Vec<Update>,
}

pub fn lower(graph: &Graph, inputs: &[PlannedInput], output_strides: &[Option<usize>]) -> Result<Lowered> {
    let mut b = Builder::default();
    let mut values: Vec<_> = graph.values.iter().map(|value| value.constant.as_ref().map(|c| b.import(c))).collect();
    for (index, (port, input)) in graph.inputs.iter().zip(inputs).enumerate() {
        values[port.value] = Some(match &input.value {
            Some(constant) => b.import(constant),
            None => {
                let view = View::dense(b.add_buffer(Buffer::Input(index)), input.dtype, &input.dims);
                b.with_state(view.with_row_stride(input.row_stride), input.state)
            }
        });
    }
    for (index, node) in graph.nodes.iter().enumerate() {
        b.node = Some(index);
        let inputs: SmallVec<[_; 8]> = node.inputs.iter().map(|value| values[(*value)?].as_ref()).collect();
        let outputs = Operator::of(node).lower(&mut b, Call { node, inputs: &inputs, opset: graph.opset })?;
        drop(inputs);
        for (value, view) in node.outputs.iter().zip(outputs) {
            value.inspect(|&value| values[value] = Some(view));
        }
    }
    let (mut outputs, mut updates) = (Vec::new(), Vec::new());
    for (index, port) in graph.outputs.iter().enumerate() {
        let mut view = values[port.value].clone().expect("every value has a source");
        updates.push(b.place_state(index, &mut view));
        if !updates[index].is_placed() {
            place_output(&mut b, index, &view, output_strides.get(index).copied().flatten());
        }
        outputs.push((view.dtype, view.dims));
    }
    Ok(Lowered { buffers: b.buffers, steps: b.steps, values, outputs, updates })
}

/// A temporary that already is the dense result becomes the output's buffer. Anything else is copied there.
fn place_output(b: &mut Builder, index: usize, view: &View, row_stride: Option<usize>) {
    if row_stride.is_none()
        && matches!(b.buffers[view.buffer], Buffer::Temporary { bytes } if view.is_dense() && view.byte_range() == (0..bytes))
    {
        b.buffers[view.buffer] = Buffer::Output(index);
    } else if !view.is_empty() {
        let out = View::dense(b.add_buffer(Buffer::Output(index)), view.dtype, &view.dims).with_row_stride(row_stride);
        let kernel = b.copy_kernel(view.clone(), out);
        b.steps.push(Step::new(kernel, None));
    }
}

/// For each input, whether a shape depends on its contents.
pub fn deciding_inputs(graph: &Graph) -> Vec<bool> {
    let mut decides = vec![false; graph.values.len()];
    for node in graph.nodes.iter().rev() {
        let operator = Operator::of(node);
        let outputs_decide = node.outputs.iter().flatten().any(|&value| decides[value]);
        for (index, value) in node.inputs.iter().enumerate() {
            let passes_on = outputs_decide && operator.unread_input != Some(index);
            value.inspect(|&value| decides[value] |= passes_on || operator.deciding_inputs.contains(&index));
        }
    }
    graph.inputs.iter().map(|port| decides[port.value]).collect()
}
