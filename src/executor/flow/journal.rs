//! The steps that a prediction in segments has run. Those that run again with the same shapes are listed once.

use std::collections::HashMap;
use std::time::Duration;

use super::Held;
use crate::error::Result;
use crate::executor::inspect::{Inspection, Visitor};
use crate::executor::prepared::Prepared;
use crate::executor::{PlanReport, StepReport};
use crate::handle::Handle;
use crate::plan::Planner;
use crate::program::Node;
use crate::tensor::Dims;

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Host(usize, &'static str),
    /// Its first node, the shapes of its inputs, and those that its kernels write.
    Segment(usize, Vec<Dims>),
}

#[derive(Default)]
pub struct Journal<'a> {
    pub report: PlanReport,
    /// For each step, the time of all its runs, if times are wanted.
    pub times: Option<Vec<Duration>>,
    /// It sees each segment before that first runs.
    visitor: Option<Visitor<'a>>,
    first_steps: HashMap<Key, usize>,
}

impl<'a> Journal<'a> {
    pub fn new(is_timed: bool, visitor: Option<Visitor<'a>>) -> Self {
        Self { times: is_timed.then(Vec::new), visitor, ..Self::default() }
    }

    /// Counts a run of `count` steps, and gives their times.
    fn count_run(&mut self, first: usize, count: usize, is_repeat: bool) -> &mut [Duration] {
        for StepReport { runs, flops, bytes, .. } in
            self.report.steps[first..][..count].iter_mut().filter(|_| is_repeat)
        {
            (*flops, *bytes) = (flops.saturating_add(*flops / *runs), bytes.saturating_add(*bytes / *runs));
            *runs += 1;
        }
        self.times.as_mut().map_or(&mut [], |times| {
            times.resize(self.report.steps.len(), Duration::ZERO);
            &mut times[first..][..count]
        })
    }

    pub(super) fn note_host_step(&mut self, index: usize, node: &Node, action: &'static str, time: Duration) {
        let (steps, known) = (&mut self.report.steps, self.first_steps.len());
        let step = *self.first_steps.entry(Key::Host(index, action)).or_insert_with(|| {
            let (kernel, nodes) = (format!("{action} {}", node.operator_name()), vec![node.name.clone()]);
            steps.push(StepReport { kernel, strategy: StepReport::HOST.into(), nodes, runs: 1, flops: 0, bytes: 0 });
            steps.len() - 1
        });
        self.count_run(step, 1, self.first_steps.len() == known).iter_mut().for_each(|total| *total += time);
    }

    /// Gives the times to add those of the run to.
    pub(super) fn note_segment(
        &mut self,
        handle: &Handle,
        planner: Planner,
        prepared: &mut Prepared,
        inputs: &[Held],
    ) -> Result<&mut [Duration]> {
        let written = prepared.plan.kernels.iter().map(|kernel| &kernel.out.dims);
        let shapes = inputs.iter().map(|input| &input.dims).chain(written).cloned().collect();
        let (key, next) = (Key::Segment(prepared.plan.segment.nodes.start, shapes), self.report.steps.len());
        let first = self.first_steps.get(&key).copied();
        if first.is_none() {
            if let Some(visit) = &mut self.visitor {
                let inputs = inputs.iter().map(|input| input.read()?.to_tensor()).collect::<Result<_>>()?;
                visit(&mut Inspection { handle, planner, inputs, earlier: &self.report.steps, prepared })?;
            }
            self.first_steps.insert(key, next);
            self.report.add(prepared, planner.graph);
        }
        Ok(self.count_run(first.unwrap_or(next), prepared.plan.kernels.len(), first.is_some()))
    }
}
