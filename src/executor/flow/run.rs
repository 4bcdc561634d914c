//! One walk through a graph with real tensors.
#![expect(unsafe_code, reason = "traces raw memory")]

use std::ops::Range;
use std::time::Instant;

use super::held::Stack;
use super::{Held, Watch};
use crate::error::{Result, error};
use crate::executor::{Executor, Program, StepReport, logging};
use crate::kernel::View;
use crate::log::tree;
use crate::ops::flow::{Role, shape_from_sequence};
use crate::ops::{Builder, Call};
use crate::plan::{Item, Planner, Sequence, Walk, set_outputs, steer};
use crate::program::{Constant, ValueId};
use crate::tensor::{Allowance, Heap};
use crate::trace::Label;

/// The most turns that all loops together make in one prediction.
const MAX_TURNS: i64 = 10_000_000;

/// The sequence that `item` is, if it has too many tensors for a plan to join.
pub fn long_sequence(item: &Item<Held>) -> Option<&Sequence<Held>> {
    if let Item::Sequence(sequence @ Sequence { len: 1025.., .. }) = item { Some(sequence) } else { None }
}

pub struct Run<'a, 'w, 'j> {
    pub executor: &'a mut Executor,
    pub planner: Planner<'a>,
    pub watch: Watch<'w, 'j>,
    pub is_traced: bool,
    /// For each value, from its node until its last use.
    pub values: Vec<Option<Item<Held>>>,
    turns: i64,
}

impl<'a, 'w, 'j> Run<'a, 'w, 'j> {
    pub fn new(executor: &'a mut Executor, program: &'a Program, watch: Watch<'w, 'j>, is_traced: bool) -> Self {
        let planner = program.planner(executor.options.optimize);
        Self { executor, planner, watch, is_traced, values: vec![None; planner.graph.values.len()], turns: 0 }
    }

    pub fn item(&self, value: ValueId) -> &Item<Held> {
        self.values[value].as_ref().expect("a value lives until its last use")
    }

    fn check_progress(&self) -> Result<()> {
        Allowance::renew();
        self.watch.progress.map_or(Ok(()), |progress| progress(0.0))
    }

    /// Does the node, or a segment that starts with it, and gives the end of what it did.
    fn advance(&mut self, nodes: Range<usize>) -> Result<usize> {
        let (Planner { graph, outline, .. }, index) = (self.planner, nodes.start);
        match outline.operators[index].1 {
            Role::Passing => {
                let deciding = outline.operators[index].0.deciding_inputs.iter();
                if deciding.filter_map(|&input| graph.nodes[index].input(input)).any(|it| graph.constant(it).is_none())
                {
                    self.note_host_step(index, "read back", None);
                }
                steer(self, graph, outline, index)?;
            }
            Role::If | Role::Loop => {
                self.note_host_step(index, "steer", None);
                steer(self, graph, outline, index)?;
            }
            Role::Host => self.compute(index)?,
            Role::ConcatFromSequence if self.long_parts(index).is_some() => self.join(index)?,
            _ => {
                self.check_progress()?;
                let end = self.run_segment(nodes.clone())?;
                if end < nodes.end && matches!(outline.operators[end].1, Role::Kernels | Role::SplitToSequence) {
                    self.note_host_step(end, "read back", None);
                }
                return Ok(end);
            }
        }
        self.trace_outputs(index);
        Ok(index + 1)
    }

    /// Reads back the inputs of a node whose role is `Host`.
    fn compute(&mut self, index: usize) -> Result<()> {
        let (Planner { graph, outline, .. }, mut b, started) = (self.planner, Builder::default(), Instant::now());
        let node = &graph.nodes[index];
        let import = |value: &Option<ValueId>| value.map(|value| Ok(b.import(&self.read(value)?))).transpose();
        let views = node.inputs.iter().map(import).collect::<Result<Vec<_>>>().map_err(|error| error.context(node))?;
        let inputs = Vec::from_iter(views.iter().map(Option::as_ref));
        let outputs =
            outline.operators[index].0.lower(&mut b, Call { node, inputs: &inputs, opset: graph.opset_of(node) })?;
        let hold = |view| self.constant(&b.as_constant(view).expect("the host computes at once")).map(Item::Tensor);
        let outputs = outputs.iter().take(node.outputs.len()).map(hold).collect();
        self.note_host_step(index, "compute", Some(started));
        set_outputs(self, node, outputs)
    }

    fn long_parts(&self, index: usize) -> Option<&Sequence<Held>> {
        long_sequence(self.values[self.planner.graph.nodes[index].input(0)?].as_ref()?)
    }

    /// Does a ConcatFromSequence that has `long_parts`.
    fn join(&mut self, index: usize) -> Result<()> {
        let (node, started) = (&self.planner.graph.nodes[index], Instant::now());
        let (Executor { handle, flow, .. }, parts) = (&*self.executor, self.long_parts(index).expect("it was checked"));
        let joined = Allowance::spend(parts.len, size_of::<View>()).and_then(|()| {
            let parts = parts.to_vec();
            let (dims, axis) = shape_from_sequence(node, parts.iter().map(Held::view).collect())?;
            flow.spares.joined(handle, &parts, &dims, axis)
        });
        self.note_host_step(index, "compute", Some(started));
        set_outputs(self, node, joined.map(|joined| vec![Item::Tensor(joined)]))
    }

    fn note_host_step(&mut self, index: usize, action: &'static str, started: Option<Instant>) {
        let node = &self.planner.graph.nodes[index];
        if tree::is_open() {
            logging::add_host_step(node, action);
        }
        if let Some(journal) = &mut self.watch.journal {
            journal.note_host_step(index, node, action, started.map(|started| started.elapsed()).unwrap_or_default());
        }
    }

    fn trace_outputs(&self, index: usize) {
        let (graph, handle) = (self.planner.graph, &self.executor.handle);
        for &value in graph.nodes[index].outputs.iter().flatten().filter(|_| self.is_traced) {
            let (name, _heap) = (&graph.values[value].name, Heap::leave());
            if let (Item::Tensor(held), false) = (self.item(value), name.is_empty()) {
                let label = Label { name, kernel: StepReport::HOST, nodes: &[&graph.nodes[index].name] };
                // SAFETY: the block holds the tensor, and nothing writes it any more.
                unsafe { handle.capture(label, &held.view(), held.place()) };
            }
        }
    }
}

impl Walk for Run<'_, '_, '_> {
    type Tensor = Held;
    type Stack = Stack;

    fn get(&mut self, value: ValueId) -> Result<Item<Held>> {
        match self.planner.graph.constant(value) {
            Some(constant) => self.constant(constant).map(Item::Tensor),
            None => Ok(self.item(value).clone()),
        }
    }

    fn read(&mut self, value: ValueId) -> Result<Constant> {
        self.planner.graph.constant(value).map_or_else(|| self.item(value).tensor()?.read(), |known| Ok(known.clone()))
    }

    fn set(&mut self, value: ValueId, item: Item<Held>) {
        self.values[value] = Some(item);
    }

    fn constant(&mut self, constant: &Constant) -> Result<Held> {
        self.executor.flow.spares.constant(&self.executor.handle, constant)
    }

    fn run(&mut self, nodes: Range<usize>) -> Result<()> {
        let (outline, mut done) = (self.planner.outline, nodes.start);
        while let Some(index) = outline.level(done..nodes.end).next() {
            let end = self.advance(index..nodes.end)?;
            outline.ended_by(done..end).iter().for_each(|&value| self.values[value] = None);
            done = end;
        }
        Ok(())
    }

    fn begin_turn(&mut self, _: i64, ahead: i64, _: usize) -> Result<()> {
        self.turns += 1;
        if ahead > MAX_TURNS - self.turns {
            return Err(error!(InvalidSize, "the prediction's loops pass the limit of {MAX_TURNS} turns"));
        }
        self.check_progress()
    }

    fn push(&mut self, stack: &mut Stack, tensor: Held) -> Result<()> {
        stack.push(&self.executor.handle, &self.executor.flow.spares, &tensor)
    }

    fn stacked(&mut self, stack: Stack) -> Result<Held> {
        Ok(stack.finish().expect("there has been a turn"))
    }
}
