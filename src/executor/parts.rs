//! A run in parts, between which tensors can be looked at and the run can be stopped.
#![expect(unsafe_code, reason = "runs kernels")]

use std::ops::Range;

use crate::error::Result;
use crate::handle::Handle;
use crate::kernel::{Kernel, Location, Schedule};

/// A GPU is waited for after each part, so progress does not cut its run into more than these.
const GPU_PARTS: u64 = 100;

/// Gets the share of the arithmetic that is done, between two steps. An error stops the run.
pub type Progress<'a> = &'a dyn Fn(f64) -> Result<()>;

pub struct Parts<'a> {
    kernels: &'a [Kernel],
    progress: Option<Progress<'a>>,
    next_step: usize,
    total_flops: u64,
    part_flops: u64,
    done_flops: u64,
    told_flops: u64,
}

impl<'a> Parts<'a> {
    pub fn new(handle: &Handle, kernels: &'a [Kernel], progress: Option<Progress<'a>>) -> Self {
        let total_flops = kernels.iter().map(Kernel::flops).fold(1, u64::saturating_add);
        let part_flops = if handle.is_on_gpu() { total_flops.div_ceil(GPU_PARTS) } else { 0 };
        Self { kernels, progress, next_step: 0, total_flops, part_flops, done_flops: 0, told_flops: 0 }
    }

    /// Runs the steps before `end` that have not run yet.
    ///
    /// # Safety
    /// As for [`Schedule::run_steps`].
    pub unsafe fn run_until(
        &mut self,
        end: usize,
        schedule: &mut dyn Schedule,
        buffers: &[Location],
        scratch: Location,
    ) -> Result<()> {
        let mut run = |steps: Range<usize>| match steps.is_empty() {
            true => Ok(()),
            // SAFETY: passed on.
            false => unsafe { schedule.run_steps(steps, buffers, scratch) },
        };
        let steps = std::mem::replace(&mut self.next_step, end)..end;
        let mut first = steps.start;
        if let Some(progress) = self.progress {
            for step in steps {
                if step > 0 && self.done_flops - self.told_flops >= self.part_flops {
                    run(std::mem::replace(&mut first, step)..step)?;
                    self.told_flops = self.done_flops;
                    progress(self.done_flops as f64 / self.total_flops as f64)?;
                }
                self.done_flops = self.done_flops.saturating_add(self.kernels[step].flops());
            }
        }
        run(first..end)
    }
}
