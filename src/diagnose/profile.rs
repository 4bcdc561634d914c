//! Where a prediction's time goes.

use std::time::{Duration, Instant};

use crate::error::Result;
use crate::executor::{Executor, Input, StepReport};

/// The time of one step of a plan.
#[derive(Clone, Debug)]
pub struct StepTime {
    /// Its kernel, its ONNX nodes and its work.
    pub step: StepReport,
    /// The median of the runs, in milliseconds. On Vulkan it comes from the device's timestamps.
    pub median_ms: f64,
    /// Its part of the sum of all steps' medians, from 0 to 1.
    pub share: f64,
    /// Billions of operations a second; zero if the clock saw no time pass.
    pub gflops: f64,
    /// Billions of bytes read and written a second, likewise.
    pub gbytes_per_s: f64,
}

/// Times each step of `executor`'s plan for `inputs`. After one run to warm up, it goes on until there have been
/// `runs` runs, and at least one, and `time` has passed.
pub fn profile_model(executor: &mut Executor, inputs: &[Input], runs: usize, time: Duration) -> Result<Vec<StepTime>> {
    executor.profile(inputs)?;
    let (started, (_, first)) = (Instant::now(), executor.profile(inputs)?);
    let (steps, times): (Vec<_>, Vec<_>) = first.into_iter().unzip();
    let (mut timings, mut count) = (vec![times], 1);
    while count < runs || started.elapsed() < time {
        let (_, timed) = executor.profile(inputs)?;
        // Random numbers may lead to other steps.
        if timed.iter().map(|(step, _)| &step.nodes).eq(steps.iter().map(|step| &step.nodes)) {
            timings.push(timed.into_iter().map(|(_, time)| time).collect());
        }
        count += 1;
    }
    let median = |step: usize| {
        let mut times = Vec::from_iter(timings.iter().map(|times| times[step]));
        times.select_nth_unstable(timings.len() / 2).1.as_nanos() as f64
    };
    let nanoseconds = Vec::from_iter((0..steps.len()).map(median));
    let total: f64 = nanoseconds.iter().sum();
    let ratio = |amount: f64, time: f64| if time > 0.0 { amount / time } else { 0.0 };
    let timed = |(step, time): (StepReport, f64)| StepTime {
        median_ms: time / 1e6,
        share: ratio(time, total),
        gflops: ratio(step.flops as f64, time),
        gbytes_per_s: ratio(step.bytes as f64, time),
        step,
    };
    Ok(steps.into_iter().zip(nanoseconds).map(timed).collect())
}
