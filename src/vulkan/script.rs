//! Compiled passes with their barriers, any steps of which can be written into any command buffer.
#![expect(unsafe_code, reason = "calls Vulkan")]

use std::ffi::CString;
use std::ops::Range;

use ash::vk;

use super::commands::Recorder;
use super::dispatches::Dispatch;
use super::interface::Push;

#[derive(Clone)]
pub struct Compiled {
    pub step: usize,
    pub pipeline: vk::Pipeline,
    /// Where its parameters are, from the address that `record` is given.
    pub params: u64,
    pub group_work: u64,
}

/// Its pipelines are those of one device, which its owner keeps open.
#[derive(Clone, Default)]
pub struct Script {
    pub steps: usize,
    /// In the order of their steps.
    pub passes: Vec<Compiled>,
    pub dispatches: Vec<Dispatch>,
    /// One for each step, or none.
    pub labels: Vec<CString>,
}

pub fn label(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).expect("no NUL is left")
}

impl Script {
    fn step(&self, dispatch: &Dispatch) -> usize {
        self.passes[dispatch.pass].step
    }

    pub fn of(&self, steps: Range<usize>) -> &[Dispatch] {
        let first_of = |step| self.dispatches.partition_point(|dispatch| self.step(dispatch) < step);
        &self.dispatches[first_of(steps.start)..first_of(steps.end.max(steps.start))]
    }

    /// A step's arithmetic operations, with memory traffic at its worth in them.
    pub fn work(&self, step: usize) -> u64 {
        let work = |dispatch: &Dispatch| dispatch.groups.len() as u64 * self.passes[dispatch.pass].group_work;
        self.of(step..step + 1).iter().map(work).sum()
    }

    /// Writes `dispatches`, which a barrier must precede, and calls `after_step` at the end of each step.
    ///
    /// # Safety
    /// The recorder is on the script's device.
    pub unsafe fn record(
        &self,
        recorder: &Recorder,
        dispatches: &[Dispatch],
        params: u64,
        mut after_step: impl FnMut(usize),
    ) {
        let mut follows_another = false;
        for own in dispatches.chunk_by(|a, b| self.step(a) == self.step(b)) {
            let step = self.step(&own[0]);
            recorder.labelled(self.labels.get(step), || {
                for Dispatch { pass, groups, after_barrier, .. } in own {
                    if std::mem::replace(&mut follows_another, true) && *after_barrier {
                        recorder.barrier();
                    }
                    let pass = &self.passes[*pass];
                    let push = Push { params: params + pass.params, first_group: groups.start as u32, padding: 0 };
                    // SAFETY: passed on.
                    unsafe { recorder.dispatch(pass.pipeline, push, groups.len() as u32) };
                }
            });
            after_step(step);
        }
    }
}
