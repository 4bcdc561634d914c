//! Predictions that no single plan covers, since a computed value decides a shape or a branch.
//!
//! The graph then runs as segments: plan as far as possible, run, read back, plan on. Between segments the host steers
//! branches and loops, passes sequences around, and computes the few operators that are serial by nature.

mod held;
mod journal;
mod run;
mod segments;

pub use self::held::Held;
use self::held::Spares;
pub use self::journal::Journal;
use self::run::Run;
use super::binding::Binding;
use super::parts::Progress;
use super::prepared::{Prepared, serves};
use super::{Executor, capture};
use crate::error::{Result, error};
use crate::ops::is_placeholder;
use crate::plan::{Item, PlannedInput, Walk, needs_run};
use crate::program::Port;

/// What an executor keeps for such predictions.
#[derive(Default)]
pub struct Flow {
    /// Inputs for which there is no single plan, and the node that is the cause. The most recent come first.
    stops: Vec<(Vec<PlannedInput>, usize)>,
    /// By their first node, and there the most recently used first.
    segments: Vec<Vec<Prepared>>,
    /// The planner's scratch.
    planning: Vec<u32>,
    pub spares: Spares,
}

/// Who looks on while segments run.
#[derive(Default)]
pub struct Watch<'a, 'j> {
    /// It is asked between segments and turns too, on any device.
    pub progress: Option<Progress<'a>>,
    pub journal: Option<&'a mut Journal<'j>>,
}

impl Flow {
    pub fn known_stop(&self, inputs: &[Binding]) -> Option<usize> {
        self.stops.iter().find(|(planned, _)| serves(planned, inputs)).map(|&(_, node)| node)
    }

    pub fn note_stop(&mut self, inputs: Vec<PlannedInput>, node: usize, most: usize) {
        self.stops.insert(0, (inputs, node));
        self.stops.truncate(most);
    }

    pub fn plans(&mut self) -> impl Iterator<Item = &mut Prepared> {
        self.segments.iter_mut().flatten()
    }
}

impl Executor {
    /// Computes the outputs from the bound inputs, and sets their types and shapes.
    ///
    /// `stop` is the node that calls for it. Unless it is `to_run` it leaves no trace.
    pub(super) fn run_segments(&mut self, stop: usize, to_run: bool, watch: Watch) -> Result<Vec<Held>> {
        let program = self.program.clone();
        let graph = &program.0.graph;
        if let Some((_, port)) = self.inputs.iter().zip(&graph.inputs).find(|(input, _)| !input.has_values()) {
            let cause = needs_run(&graph.nodes[stop], "so planning runs the model");
            return Err(error!(InvalidPointer, "input {:?} has no values; {cause}", port.name));
        }
        self.place_inputs()?;
        self.flow.segments.resize_with(graph.nodes.len(), Vec::new);
        let inputs = self.inputs.iter().map(|input| self.flow.spares.input(&self.handle, input));
        let inputs = inputs.collect::<Result<Vec<_>>>()?;
        let is_traced = to_run && self.handle.tracer.is_open();
        if is_traced {
            capture::record_inputs(&self.handle, graph, &self.inputs);
        }
        // A merged decoder's placeholder stands for the old value of state.
        let states =
            self.inputs.iter().zip(&inputs).filter_map(|(input, old)| Some((input.state?.output, old.clone())));
        let states = Vec::from_iter(states);

        let mut run = Run::new(self, &program, watch, is_traced);
        graph.inputs.iter().zip(inputs).for_each(|(port, input)| run.set(port.value, Item::Tensor(input)));
        run.run(0..graph.nodes.len())?;
        let result = |port: &Port| {
            let result = run.get(port.value).and_then(|item| item.tensor().cloned());
            result.map_err(|error| error.context(format_args!("output {:?}", port.name)))
        };
        let mut results = graph.outputs.iter().map(result).collect::<Result<Vec<_>>>()?;
        for (output, old) in states {
            if is_placeholder(&results[output].view(), &old.view()) {
                results[output] = old;
            }
        }
        for (output, result) in self.outputs.iter_mut().zip(&results) {
            (output.dtype, output.dims) = (result.dtype, result.dims.clone());
        }
        Ok(results)
    }
}
