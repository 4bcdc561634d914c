//! What one plan covers: the whole graph, or else the nodes between two points at which a value is read back.

use std::ops::Range;

use super::lower::{Lowering, not_known};
use super::{Item, Outline, SMALL_TENSOR};
use crate::error::{Error, Result, error};
use crate::kernel::View;
use crate::ops::{Buffer, Builder, State, Step, Update};
use crate::program::{Constant, Graph, Node, ValueId};
use crate::tensor::{Allowance, DType, Dims};

/// What a plan may assume about one input.
#[derive(Clone)]
pub struct PlannedInput {
    pub dtype: DType,
    pub dims: Dims,
    /// In bytes, if its rows are padded.
    pub row_stride: Option<usize>,
    /// The contents, where they decide a shape.
    pub value: Option<Constant>,
    pub state: Option<State>,
}

#[derive(Clone)]
pub struct Segment {
    pub nodes: Range<usize>,
    pub inputs: Vec<PlannedInput>,
    /// The values that it takes from outside, with the indices of their tensors among the inputs.
    pub sources: Vec<(ValueId, Item<usize>)>,
}

/// What a node asks of a value from outside its segment.
#[derive(Clone, Copy, PartialEq)]
pub enum Want {
    Values,
    Anything,
    /// A sequence ends the segment instead, so that no plan depends on its length without need.
    NoSequence,
    /// Those of a sequence, to join them. A long one ends the segment, since a plan has a step for each part.
    Parts,
}

pub type Outside<'a> = &'a dyn Fn(ValueId, Want) -> Result<Item<PlannedInput>>;

/// Where later nodes find a tensor of a segment.
#[derive(Clone)]
pub enum Handed {
    Known(Constant),
    /// It is this input, perhaps in another shape.
    Input(usize, Dims),
    Output(usize),
}

pub struct Lowered {
    pub segment: Segment,
    pub buffers: Vec<Buffer>,
    pub steps: Vec<Step>,
    /// Each value that a node has made or read.
    pub items: Vec<(ValueId, Item<View>)>,
    pub outputs: Vec<PlannedOutput>,
    pub updates: Vec<Update>,
    /// Unless it is the whole graph: the values that later nodes read.
    pub handed: Vec<(ValueId, Item<Handed>)>,
}

pub struct PlannedOutput {
    /// An element of a sequence is none.
    pub value: Option<ValueId>,
    pub dtype: DType,
    pub dims: Dims,
    pub row_stride: Option<usize>,
}

impl PlannedOutput {
    pub fn view(&self, buffer: usize) -> View {
        View::dense(buffer, self.dtype, &self.dims).with_row_stride(self.row_stride)
    }

    /// Without any padding.
    pub fn bytes(&self) -> usize {
        self.dims.iter().product::<usize>() * self.dtype.size()
    }
}

#[derive(Clone, Copy)]
pub struct Planner<'a> {
    pub graph: &'a Graph,
    pub outline: &'a Outline,
    /// Whether branches and short loops are resolved where they can be, and recurrent layers are fused as they unroll.
    pub inlines: bool,
}

pub fn needs_run(node: &Node, consequence: &str) -> Error {
    error!(NotImplemented, "{node}: it depends on values that only a prediction has, {consequence}")
}

impl Planner<'_> {
    /// Lowers the whole graph, or else gives the node that must wait for a run.
    ///
    /// `strides` has the row strides of the first outputs. The others are dense.
    pub fn lower_whole(self, inputs: &[PlannedInput], strides: &[Option<usize>]) -> Result<Result<Lowered, usize>> {
        let Graph { nodes, inputs: ports, outputs, .. } = self.graph;
        let sources = ports.iter().enumerate().map(|(index, port)| (port.value, Item::Tensor(index))).collect();
        let segment = Segment { nodes: 0..nodes.len(), inputs: inputs.into(), sources };
        self.lower(&segment, outputs.iter().map(|port| port.value), strides)
    }

    /// For a use that has no way to run a model in segments. The error ends with the `consequence`.
    pub fn require_whole(self, inputs: &[PlannedInput], consequence: &str) -> Result<Lowered> {
        self.lower_whole(inputs, &[])?.map_err(|stop| needs_run(&self.graph.nodes[stop], consequence))
    }

    /// As `lower_whole`, for any segment whose inputs are known, and any `outputs`.
    pub fn lower(
        self,
        segment: &Segment,
        outputs: impl Iterator<Item = ValueId>,
        strides: &[Option<usize>],
    ) -> Result<Result<Lowered, usize>> {
        Allowance::renew();
        let mut slots = Vec::new();
        let mut lowering = Lowering::new(self, segment.nodes.clone(), &|_, _| Err(not_known()), &mut slots);
        // Only here is it known how far the walk goes.
        lowering.b.reserve_for(segment.nodes.len());
        lowering.items.reserve_exact(2 * segment.nodes.len());
        for (value, indices) in &segment.sources {
            lowering.supply(*value, &indices.try_map(|&index| Ok(segment.inputs[index].clone()))?)?;
        }
        if let Some((stop, _)) = lowering.walk()? {
            return Ok(Err(stop));
        }
        let (mut placed, mut updates) = (Vec::new(), Vec::new());
        for (index, value) in outputs.enumerate() {
            let view = lowering.load(value, Want::Anything).and_then(|item| item.tensor().cloned());
            let mut view =
                view.map_err(|error| error.context(format_args!("output {:?}", self.graph.values[value].name)))?;
            let row_stride = strides.get(index).copied().flatten();
            updates.push(lowering.b.place_state(index, &mut view));
            if !updates[index].is_placed() {
                place_output(&mut lowering.b, index, &view, row_stride);
            }
            placed.push(PlannedOutput { value: Some(value), dtype: view.dtype, dims: view.dims, row_stride });
        }
        Ok(Ok(Lowered { updates, ..Lowered::new(lowering, placed) }))
    }

    /// Lowers as many of `nodes` as can run before a value is read back. `scratch` may serve many calls.
    pub fn lower_next(self, nodes: Range<usize>, outside: Outside, scratch: &mut Vec<u32>) -> Result<Lowered> {
        let mut lowering = Lowering::new(self, nodes.clone(), outside, scratch);
        match lowering.walk()? {
            Some((stop, true)) => return self.lower_next(nodes.start..stop, outside, scratch),
            Some((stop, false)) => lowering.segment.nodes.end = stop,
            None => {}
        }
        let (nodes, mut outputs, mut handed) = (lowering.segment.nodes.clone(), Vec::new(), Vec::new());
        let made = self.outline.level(nodes.clone()).flat_map(|node| self.graph.nodes[node].outputs.iter().flatten());
        for &value in made.filter(|&&value| self.outline.last_uses[value] >= nodes.end) {
            let item = lowering.known(value).expect("its node has made it").clone();
            let Lowering { b, segment, .. } = &mut lowering;
            let hand = |view: &View| {
                Allowance::spend(1, Allowance::STEP_BYTES)?;
                if let Some(constant) = b.as_constant(view).filter(|_| view.len() <= SMALL_TENSOR) {
                    return Ok(Handed::Known(constant));
                }
                if let Buffer::Input(index) = b.buffers[view.buffer]
                    && let PlannedInput { dtype, dims, .. } = &segment.inputs[index]
                    && (view.is_dense(), view.dtype, view.len()) == (true, *dtype, dims.iter().product())
                {
                    return Ok(Handed::Input(index, view.dims.clone()));
                }
                place_output(b, outputs.len(), view, None);
                let value = matches!(item, Item::Tensor(_)).then_some(value);
                outputs.push(PlannedOutput { value, dtype: view.dtype, dims: view.dims.clone(), row_stride: None });
                Ok(Handed::Output(outputs.len() - 1))
            };
            handed.push((value, item.try_map(hand)?));
        }
        Ok(Lowered { handed, ..Lowered::new(lowering, outputs) })
    }
}

impl Lowered {
    fn new(Lowering { b, segment, items, .. }: Lowering, outputs: Vec<PlannedOutput>) -> Self {
        Self { segment, buffers: b.buffers, steps: b.steps, items, outputs, updates: Vec::new(), handed: Vec::new() }
    }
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
