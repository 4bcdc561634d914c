//! Cuts passes into dispatches, orders them with barriers, and groups them into submissions. It calls no Vulkan.

use std::ops::Range;

use super::capabilities::Capabilities;
use super::hazards::{Hazards, Touch};
use super::lower::Pass;

#[derive(Clone)]
pub struct Dispatch {
    pub pass: usize,
    pub groups: Range<usize>,
    pub after_barrier: bool,
    /// Whether those before it are as much as one submission may hold.
    starts_submission: bool,
}

/// The workgroups of each dispatch of a pass.
pub fn cut(groups: usize, group_work: u64, capabilities: &Capabilities) -> impl Iterator<Item = Range<usize>> + use<> {
    let affordable = (capabilities.submission_work / group_work.max(1)).max(1);
    let most = affordable.min(capabilities.max_groups as u64) as usize;
    (0..groups).step_by(most).map(move |start| start..start + most.min(groups - start))
}

/// Takes passes in order.
#[derive(Default)]
pub struct Planner {
    pub dispatches: Vec<Dispatch>,
    passes: usize,
    spent: u64,
    hazards: Hazards,
}

impl Planner {
    pub fn add<'a>(
        &mut self,
        touches: impl Iterator<Item = &'a Touch> + Clone,
        (groups, group_work): (usize, u64),
        capabilities: &Capabilities,
    ) {
        let needs_barrier = groups > 0 && self.hazards.needs_barrier(touches);
        for groups in cut(groups, group_work, capabilities) {
            let work = groups.len() as u64 * group_work;
            let starts_submission = self.spent + work > capabilities.submission_work;
            self.spent = if starts_submission { work } else { self.spent + work };
            let after_barrier = needs_barrier && groups.start == 0;
            self.dispatches.push(Dispatch { pass: self.passes, groups, after_barrier, starts_submission });
        }
        self.passes += 1;
    }
}

pub fn plan(passes: &[Pass], capabilities: &Capabilities) -> Vec<Dispatch> {
    let mut planner = Planner::default();
    for pass in passes {
        planner.add(pass.bindings.iter().map(|binding| &binding.touch), (pass.groups, pass.group_work), capabilities);
    }
    planner.dispatches
}

/// The dispatches of each submission. There is always one.
pub fn submissions(dispatches: &[Dispatch]) -> impl Iterator<Item = &[Dispatch]> {
    dispatches.chunk_by(|_, next| !next.starts_submission).chain(dispatches.is_empty().then_some(dispatches))
}
