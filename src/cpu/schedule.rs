//! A list of kernels, run one after another on the pool.

use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::pool::{Loops, Pool};
use super::step::{Context, Scratch, Step};
use crate::error::Result;
use crate::kernel::{Location, Schedule};

pub struct Steps {
    steps: Vec<Box<dyn Step>>,
    pool: Arc<Pool>,
    thread_bytes: usize,
}

impl Steps {
    pub fn new(steps: Vec<Box<dyn Step>>, pool: Arc<Pool>) -> Self {
        Self { thread_bytes: steps.iter().map(|step| step.scratch_bytes()).max().unwrap_or(0), steps, pool }
    }
}

impl Schedule for Steps {
    fn scratch_bytes(&self) -> usize {
        self.thread_bytes * self.pool.threads()
    }

    fn strategy(&self, step: usize) -> String {
        self.steps[step].strategy()
    }

    fn workers(&self, step: usize) -> usize {
        self.steps[step].tasks().min(self.pool.threads())
    }

    unsafe fn run(&mut self, buffers: &[Location], scratch: Location, times: Option<&mut [Duration]>) -> Result<()> {
        let Some(times) = times else {
            // SAFETY: passed on.
            return unsafe { self.run_steps(0..self.steps.len(), buffers, scratch) };
        };
        for (index, time) in times.iter_mut().enumerate() {
            let started = Instant::now();
            // SAFETY: passed on.
            unsafe { self.run_steps(index..index + 1, buffers, scratch)? };
            *time = started.elapsed();
        }
        Ok(())
    }

    unsafe fn run_steps(&mut self, steps: Range<usize>, buffers: &[Location], scratch: Location) -> Result<()> {
        let mut run = Run { schedule: self, context: Context { buffers, fault: OnceLock::new() }, scratch };
        let mut next = steps.start;
        while next < steps.end {
            next = self.pool.run_loops(next..steps.end, &run)?;
            if let Some(error) = run.context.fault.take() {
                return Err(error.at_step(next - 1));
            }
        }
        Ok(())
    }
}

/// Only `run_steps` makes one, so its contract holds.
struct Run<'a> {
    schedule: &'a Steps,
    context: Context<'a>,
    scratch: Location,
}

impl Loops for Run<'_> {
    fn tasks(&self, index: usize) -> usize {
        self.schedule.steps[index].tasks()
    }

    fn run(&self, index: usize, task: usize, slot: usize) {
        let own = self.scratch.add(slot * self.schedule.thread_bytes).host();
        // SAFETY: the caller vouches for the buffers, each task runs once, and each slot has its own scratch.
        unsafe { self.schedule.steps[index].run(task, &self.context, Scratch(own)) };
    }

    fn may_follow(&self, index: usize) -> bool {
        self.context.fault.get().is_none() && !self.schedule.steps[index].calls_back()
    }
}
