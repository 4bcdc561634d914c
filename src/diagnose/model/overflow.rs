//! Finds the tensors that half precision cannot hold.

use crate::cpu::Cpu;
use crate::error::Result;
use crate::executor::inspect::{HostRun, Inspection};
use crate::plan::{Fate, Rounded, suits_f16};
use crate::program::gather;

/// A tensor that the device keeps in f16, although its largest value is above or below that type's normal range.
#[derive(Clone, Debug, PartialEq)]
pub struct Overflow {
    /// Its name, unless it has none in the file.
    pub tensor: Option<String>,
    /// The node that rounds it. Keeping this one in f32 mends it.
    pub node: String,
    /// Its largest magnitude.
    pub largest: f64,
}

/// The plan runs in f32, so that one overflow neither hides nor causes another.
pub fn find(inspection: &Inspection, cpu: &Cpu) -> Result<Vec<Overflow>> {
    let Some(plan) = inspection.unrounded()? else { return Ok(Vec::new()) };
    let (graph, mut found, mut done) = (inspection.graph(), Vec::<Overflow>::new(), 0);
    let (mut run, fates) = (HostRun::new(graph, &plan, &inspection.inputs)?, plan.fates(graph));
    for &Rounded { step, is_input } in &plan.rounded {
        (done..=step).try_for_each(|step| run.step(step, Some(cpu)))?;
        done = step + 1;
        let kernel = &plan.kernels[step];
        let view = if is_input { kernel.body.views()[0] } else { &kernel.out };
        let values = gather(view, run.bytes(view.buffer))?;
        let largest = values.iter_f64().filter(|value| value.is_finite()).map(f64::abs).fold(0.0, f64::max);
        // A step with no node of its own only copies for the next.
        let node = plan.nodes[step..].iter().find_map(|nodes| nodes.last()).map(|&node| &graph.nodes[node]);
        let Some(node) = node.filter(|_| !suits_f16(largest)) else {
            continue;
        };
        let output = node
            .output(0)
            .filter(|&value| !is_input && matches!(fates[value], Fate::Stored { step: at, .. } if at == step));
        let tensor = output.or(node.input(0).filter(|_| is_input || kernel.expr.code.len() == 1));
        let tensor = tensor.map(|value| graph.values[value].name.clone()).filter(|name| !name.is_empty());
        found.push(Overflow { tensor, node: node.name.clone(), largest });
    }
    Ok(found)
}
