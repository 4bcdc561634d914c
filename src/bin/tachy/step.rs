//! The steps of a plan, as `info`, `bench` and `check` report them.

use std::collections::HashMap;

use serde::Serialize;
use tachy::StepReport;

/// One kernel of a plan.
#[derive(Serialize)]
pub struct Step {
    pub kernel: String,
    pub strategy: String,
    pub nodes: Vec<String>,
    pub runs: u64,
    pub flops: u64,
    pub bytes: u64,
}

impl From<StepReport> for Step {
    fn from(StepReport { kernel, strategy, nodes, runs, flops, bytes }: StepReport) -> Self {
        Self { kernel, strategy, nodes, runs, flops, bytes }
    }
}

/// The steps that tables show as one row: the bands of a kernel, or the copies that one node makes.
pub fn rows<'a>(steps: impl Iterator<Item = &'a Step>) -> Vec<Vec<usize>> {
    let (mut rows, mut known) = (Vec::<Vec<usize>>::new(), HashMap::new());
    for (index, Step { kernel, nodes, .. }) in steps.enumerate() {
        let without_sizes = (kernel.split('[').next(), kernel.rsplit(']').next());
        let row = *known.entry((nodes, without_sizes)).or_insert(rows.len());
        rows.resize(rows.len().max(row + 1), Vec::new());
        rows[row].push(index);
    }
    rows
}

impl Step {
    /// The kernel, strategy and nodes of a row that starts with this step and has `count`.
    pub fn cells(&self, count: usize) -> [String; 3] {
        let kernel = if count > 1 { format!("{count} like {}", self.kernel) } else { self.kernel.clone() };
        let kernel = if self.runs > 1 { format!("{kernel}, {} times", self.runs) } else { kernel };
        [kernel, self.strategy.clone(), self.nodes.join(" ")]
    }
}
