//! Walks a graph with concrete shapes, and lets each operator emit its kernels.
//!
//! A branch whose condition is known is taken here, short loops are unrolled, and sequences are lists of views. The
//! walk stops at the first node that needs a value which only a run can give. Inside this module `NotReady` says so.

use std::mem::replace;
use std::ops::Range;

use smallvec::SmallVec;

use super::fuse::fuse;
use super::segment::{Outside, PlannedInput, Planner, Segment, Want};
use super::walk::{Walk, set_outputs, steer};
use super::{Item, Sequence};
use crate::error::{Error, Result, Status};
use crate::kernel::View;
use crate::ops::flow::{Role, concat_from_sequence, split_to_sequence, stack};
use crate::ops::{Buffer, Builder, Call};
use crate::program::{Constant, ValueId};
use crate::tensor::Allowance;

/// The most turns of a loop that is unrolled.
const UNROLLED_TURNS: i64 = 256;
/// The most nodes that unrolling may add to a plan.
const UNROLLED_NODES: usize = 16_384;

pub struct Lowering<'a> {
    planner: Planner<'a>,
    outside: Outside<'a>,
    pub b: Builder<'static>,
    /// It grows as values are taken from outside.
    pub segment: Segment,
    /// Each value that a node has made or read, once for each turn of its loop.
    pub items: Vec<(ValueId, Item<View>)>,
    /// For each value, the index of its latest item. One that leads to another value's is left from earlier walks.
    slots: &'a mut [u32],
    /// How many nodes, or steps if those are more, the bodies of loops have added by running again.
    repeated: usize,
    steps_before_turn: usize,
}

pub fn not_known() -> Error {
    Error::new(Status::NotReady, "")
}

impl<'a> Lowering<'a> {
    /// `slots` may hold anything. Segments share it, so that the cost of each follows its own size.
    pub fn new(planner: Planner<'a>, nodes: Range<usize>, outside: Outside<'a>, slots: &'a mut Vec<u32>) -> Self {
        slots.resize(planner.graph.values.len(), 0);
        let segment = Segment { nodes, inputs: Vec::new(), sources: Vec::new() };
        let b = Builder { fuser: planner.inlines.then_some(fuse), ..Builder::default() };
        Self { planner, outside, b, segment, items: Vec::new(), slots, repeated: 0, steps_before_turn: 0 }
    }

    /// Makes the tensors of a value the next inputs.
    pub fn supply(&mut self, value: ValueId, planned: &Item<PlannedInput>) -> Result<()> {
        let Self { b, segment: Segment { inputs, sources, .. }, .. } = self;
        let indices = planned.try_map(|input| {
            Allowance::spend(1, Allowance::STEP_BYTES)?;
            inputs.push(input.clone());
            Ok(inputs.len() - 1)
        })?;
        let views = indices.try_map(|&index| {
            let PlannedInput { dtype, dims, row_stride, value, state } = &inputs[index];
            Ok(match value {
                Some(constant) => b.import(constant),
                None => {
                    let view = View::dense(b.add_buffer(Buffer::Input(index)), *dtype, dims);
                    b.with_state(view.with_row_stride(*row_stride), *state)
                }
            })
        })?;
        sources.push((value, indices));
        self.set(value, views);
        Ok(())
    }

    /// `None` unless a node has made or read it.
    pub fn known(&self, value: ValueId) -> Option<&Item<View>> {
        self.items.get(self.slots[value] as usize).filter(|(owner, _)| *owner == value).map(|(_, item)| item)
    }

    pub fn load(&mut self, value: ValueId, want: Want) -> Result<&Item<View>> {
        if self.known(value).is_none() {
            match self.planner.graph.constant(value) {
                Some(constant) => self.constant(constant).map(|view| self.set(value, Item::Tensor(view)))?,
                None => self.supply(value, &(self.outside)(value, want)?)?,
            }
        }
        Ok(self.known(value).expect("it has just been set"))
    }

    /// Lowers the segment's nodes. If one must wait for a run, gives that, and whether it has left anything behind.
    pub fn walk(&mut self) -> Result<Option<(usize, bool)>> {
        for index in self.planner.outline.level(self.segment.nodes.clone()) {
            let before = (self.b.steps.len(), self.segment.sources.len());
            match self.node(index) {
                Err(error) if error.status() == Status::NotReady => {
                    return Ok(Some((index, before != (self.b.steps.len(), self.segment.sources.len()))));
                }
                outcome => outcome?,
            }
        }
        Ok(None)
    }

    fn node(&mut self, index: usize) -> Result<()> {
        let Planner { graph, outline, inlines } = self.planner;
        let (node, (operator, role)) = (&graph.nodes[index], outline.operators[index]);
        Allowance::spend(node.inputs.len() + node.outputs.len(), size_of::<View>()).map_err(|it| it.context(node))?;
        let outer = self.b.node.replace(index);
        match role {
            Role::Host => return Err(not_known()),
            Role::If | Role::Loop if !inlines => return Err(not_known()),
            Role::If | Role::Loop | Role::Passing => steer(self, graph, outline, index)?,
            _ => {
                let deciding = operator.deciding_inputs.iter().filter_map(|&input| node.input(input));
                deciding
                    .map(|value| self.read(value))
                    .try_for_each(|read| read.map(drop).map_err(|it| it.context(node)))?;
                let want = if role == Role::ConcatFromSequence { Want::Parts } else { Want::Anything };
                node.inputs.iter().flatten().try_for_each(|&value| self.load(value, want).map(drop))?;
                self.emit(index)?;
            }
        }
        self.b.node = outer;
        Ok(())
    }

    /// The node's inputs are loaded.
    fn emit(&mut self, index: usize) -> Result<()> {
        let (Self { planner: Planner { graph, outline, .. }, b, items, slots, .. }, mut inputs) =
            (&mut *self, SmallVec::<[_; 8]>::new());
        let (node, (operator, role)) = (&graph.nodes[index], outline.operators[index]);
        let item = |value: ValueId| &items[slots[value] as usize].1;
        for value in node.inputs.iter().filter(|_| role != Role::ConcatFromSequence) {
            inputs.push(value.map(|value| item(value).tensor()).transpose().map_err(|error| error.context(node))?);
        }
        let call = Call { node, inputs: &inputs, opset: graph.opset_of(node) };
        if role == Role::Kernels {
            let outputs = operator.lower(b, call)?;
            drop(inputs);
            node.outputs
                .iter()
                .zip(outputs)
                .for_each(|(value, view)| _ = value.map(|value| self.set(value, Item::Tensor(view))));
            return Ok(());
        }
        operator.check_inputs(node)?;
        let output = match node.input(0).filter(|_| role == Role::ConcatFromSequence) {
            Some(parts) => item(parts)
                .sequence()
                .and_then(|parts| Allowance::spend(parts.len, size_of::<View>()).map(|()| parts.to_vec()))
                .and_then(|parts| concat_from_sequence(b, node, parts))
                .map(Item::Tensor),
            None => split_to_sequence(b, call).and_then(Sequence::new).map(Item::Sequence),
        };
        drop(inputs);
        set_outputs(self, node, output.map(|output| vec![output]))
    }
}

impl Walk for Lowering<'_> {
    type Tensor = View;
    type Stack = Vec<View>;

    fn get(&mut self, value: ValueId) -> Result<Item<View>> {
        self.load(value, Want::NoSequence).cloned()
    }

    fn read(&mut self, value: ValueId) -> Result<Constant> {
        self.load(value, Want::Values)?;
        let view = self.known(value).expect("it is loaded").tensor()?;
        match self.b.as_constant(view) {
            None if view.is_empty() => Constant::copy_of(view.dtype, &view.dims, &[]),
            constant => constant.ok_or_else(not_known),
        }
    }

    fn set(&mut self, value: ValueId, item: Item<View>) {
        // Each turn's sequence may be a copy of its own.
        if let Item::Sequence(sequence) = &item {
            self.repeated += sequence.len / 16;
        }
        self.slots[value] = self.items.len() as u32;
        self.items.push((value, item));
    }

    fn constant(&mut self, constant: &Constant) -> Result<View> {
        Ok(self.b.import(constant))
    }

    fn run(&mut self, nodes: Range<usize>) -> Result<()> {
        self.planner.outline.level(nodes).try_for_each(|index| self.node(index))
    }

    fn begin_turn(&mut self, turn: i64, ahead: i64, body_nodes: usize) -> Result<()> {
        // One node, such as a recurrent layer, may have been many steps.
        let steps = self.b.steps.len().saturating_sub(replace(&mut self.steps_before_turn, self.b.steps.len()));
        let each = (body_nodes + 1).max(if turn > 0 { steps } else { 0 });
        self.repeated += if turn > 0 { each } else { 0 };
        let fits = turn + ahead < UNROLLED_TURNS && self.repeated + ahead as usize * each <= UNROLLED_NODES;
        if fits { Ok(()) } else { Err(not_known()) }
    }

    fn push(&mut self, stack: &mut Vec<View>, tensor: View) -> Result<()> {
        stack.push(tensor);
        Ok(())
    }

    fn stacked(&mut self, parts: Vec<View>) -> Result<View> {
        stack(&mut self.b, parts)
    }
}
