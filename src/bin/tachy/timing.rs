//! Repeated predictions, and what their times come to.

use std::time::{Duration, Instant};

use tachy::{Executor, Input, Output, Tensor};

/// Repeats until there have been `runs` runs and `time` has passed.
#[derive(Clone, Copy)]
pub struct AtLeast {
    pub runs: usize,
    pub time: Duration,
}

impl AtLeast {
    pub fn repeat<T>(self, mut run: impl FnMut() -> tachy::Result<T>) -> tachy::Result<Vec<T>> {
        let (started, mut results) = (Instant::now(), Vec::new());
        while results.len() < self.runs || started.elapsed() < self.time {
            results.push(run()?);
        }
        Ok(results)
    }

    /// The times of predictions into `outputs`, which an earlier prediction made.
    pub fn predict(self, executor: &mut Executor, inputs: &[Input], outputs: &mut [Tensor]) -> tachy::Result<Times> {
        let mut outputs: Vec<_> = outputs.iter_mut().map(|tensor| Output::from_bytes(tensor.bytes_mut())).collect();
        self.repeat(|| executor.predict_into(inputs, &mut outputs)).map(Times::of)
    }
}

pub struct Times {
    pub runs: usize,
    pub min_ms: f64,
    pub median_ms: f64,
}

impl Times {
    /// There must be at least one.
    pub fn of(mut times: Vec<Duration>) -> Self {
        times.sort_unstable();
        let runs = times.len();
        let median = (times[(runs - 1) / 2] + times[runs / 2]) / 2;
        Self { runs, min_ms: milliseconds(times[0]), median_ms: milliseconds(median) }
    }
}

pub fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

/// Billions a second, as in GFLOP/s; zero if the clock saw no time pass.
pub fn giga_rate(amount: f64, ms: f64) -> f64 {
    if ms > 0.0 { amount / ms / 1e6 } else { 0.0 }
}
