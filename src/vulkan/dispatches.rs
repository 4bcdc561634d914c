//! Cuts passes into dispatches, orders them with barriers, and groups them into submissions. It calls no Vulkan.

use std::ops::Range;

use super::capabilities::Capabilities;
use super::hazards::Hazards;
use super::lower::Pass;

pub struct Dispatch {
    pub pass: usize,
    pub groups: Range<usize>,
    pub after_barrier: bool,
    /// The kernel that is complete once this has run.
    pub ends_step: Option<usize>,
}

/// The workgroups of each dispatch of a pass.
pub fn cut(groups: usize, group_work: u64, capabilities: &Capabilities) -> impl Iterator<Item = Range<usize>> + use<> {
    let affordable = (capabilities.submission_work / group_work.max(1)).max(1);
    let most = affordable.min(capabilities.max_groups as u64) as usize;
    (0..groups).step_by(most).map(move |start| start..start + most.min(groups - start))
}

/// The dispatches of each submission. There is always a submission, and each starts with a barrier of its own.
pub fn plan(passes: &[Pass], capabilities: &Capabilities) -> Vec<Vec<Dispatch>> {
    let (mut submissions, mut current, mut spent) = (Vec::new(), Vec::new(), 0);
    let mut hazards = Hazards::default();
    for (index, pass) in passes.iter().enumerate() {
        let mut after_barrier = hazards.needs_barrier(pass.bindings.iter().map(|binding| &binding.touch));
        let ends_step = passes.get(index + 1).is_none_or(|next| next.step != pass.step).then_some(pass.step);
        for groups in cut(pass.groups, pass.group_work, capabilities) {
            let work = groups.len() as u64 * pass.group_work;
            if spent + work > capabilities.submission_work && !current.is_empty() {
                submissions.push(std::mem::take(&mut current));
                spent = 0;
            }
            spent += work;
            current.push(Dispatch {
                pass: index,
                after_barrier: std::mem::take(&mut after_barrier) && !current.is_empty(),
                ends_step: ends_step.filter(|_| groups.end == pass.groups),
                groups,
            });
        }
    }
    submissions.push(current);
    submissions
}
