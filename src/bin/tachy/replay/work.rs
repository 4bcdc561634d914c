//! The distinct calls of a log, and how each is timed.

use std::collections::HashMap;
use std::fmt;
use std::num::{NonZeroU32, NonZeroUsize};

use anyhow::Result;
use serde::Serialize;
use tachy::blas::{Measurement, Problem, Trial};
use tachy::{Handle, Status};

use super::flags::Repeats;
use crate::bench;
use crate::device::{DeviceArgs, Setup};

pub enum Job {
    Routine(Box<Problem>, Repeats),
    /// With its arguments as text.
    Model(String, Box<bench::Args>),
}

impl Job {
    pub fn routine(problem: Problem, repeats: Repeats) -> Self {
        Self::Routine(problem.into(), repeats)
    }

    pub fn model(command: String, arguments: bench::Args) -> Self {
        Self::Model(command, arguments.into())
    }

    /// The arguments of `tachy bench` that run it.
    pub fn command(&self) -> String {
        match self {
            Self::Routine(problem, _) => problem.to_string(),
            Self::Model(command, _) => command.clone(),
        }
    }

    pub fn notices(&self) -> &[String] {
        if let Self::Routine(problem, _) = self { problem.notices() } else { &[] }
    }
}

pub struct Item {
    /// Where it first appears.
    pub line: usize,
    pub calls: u64,
    pub job: Job,
}

/// Calls that are left out for one reason.
#[derive(Serialize)]
pub struct Omission {
    /// Where the first is.
    line: usize,
    pub calls: u64,
    reason: String,
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.reason)?;
        if self.calls > 1 { write!(f, " ({} calls)", self.calls) } else { Ok(()) }
    }
}

/// Why a profile's entry for a model names no file.
#[derive(Debug)]
pub struct FromMemory;

impl fmt::Display for FromMemory {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a model that was loaded from memory cannot be replayed")
    }
}

pub fn is_lacking(error: &anyhow::Error) -> bool {
    error.is::<FromMemory>() || error.downcast_ref().map(tachy::Error::status) == Some(Status::NotImplemented)
}

#[derive(Default)]
pub struct Workload {
    pub items: Vec<Item>,
    /// Sound lines that Tachy cannot run.
    pub lacking: Vec<Omission>,
    pub unreadable: Vec<Omission>,
    /// What the command line sets for every line.
    repeats: Repeats,
    by_command: HashMap<String, usize>,
}

impl Workload {
    pub fn new(repeats: Repeats) -> Self {
        Self { repeats, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty() && self.lacking.is_empty() && self.unreadable.is_empty()
    }

    pub fn add(&mut self, line: usize, calls: u64, job: Result<Job>) {
        match job {
            Ok(mut job) => {
                let index = *self.by_command.entry(job.command()).or_insert(self.items.len());
                match &mut job {
                    Job::Routine(_, repeats) => *repeats = self.repeats.or(*repeats),
                    Job::Model(_, model) => {
                        model.runs =
                            self.repeats.iters.and_then(|runs| NonZeroUsize::try_from(runs).ok()).or(model.runs);
                    }
                }
                match (self.items.get_mut(index), job) {
                    (None, job) => self.items.push(Item { line, calls, job }),
                    (Some(item), job) => {
                        item.calls = item.calls.saturating_add(calls);
                        if let (Job::Routine(_, first), Job::Routine(_, later)) = (&mut item.job, job) {
                            first.verify = first.verify.max(later.verify);
                        }
                    }
                }
            }
            Err(error) => {
                let omission = Omission { line, calls, reason: format!("{error:#}") };
                match self.lacking.iter_mut().find(|known| known.reason == omission.reason) {
                    Some(known) => known.calls = known.calls.saturating_add(calls),
                    None if is_lacking(&error) => self.lacking.push(omission),
                    None => self.unreadable.push(omission),
                }
            }
        }
    }
}

#[derive(Serialize)]
pub struct Timing {
    /// Of one call.
    pub us: f64,
    pub gflops: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gbytes_per_s: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verification: Option<Verified>,
}

#[derive(Serialize)]
pub struct Verified {
    pub differences: usize,
    pub compared: usize,
    pub sampled: bool,
    pub norm_error: f64,
    pub reference_us: f64,
}

/// Billions a second; zero if the clock saw no time pass.
pub fn rate(amount: f64, us: f64) -> f64 {
    if us > 0.0 { amount / us / 1e3 } else { 0.0 }
}

impl Repeats {
    /// The calls before the timed ones, and the timed ones.
    pub fn counts(self) -> [u32; 2] {
        [self.cold_iters.unwrap_or(2), self.iters.map_or(10, NonZeroU32::get)]
    }
}

pub struct Runner {
    handle: Handle,
    asked: DeviceArgs,
    host_bytes: u64,
}

impl Runner {
    pub fn new(asked: &DeviceArgs) -> Result<Self> {
        // rocblas-bench numbers its GPUs, and 0 is its default.
        let device = asked.device.clone().and_then(|name| match name.parse::<u32>() {
            Ok(number) => (number > 0).then(|| format!("vulkan:{number}")),
            Err(_) => Some(name),
        });
        let asked = DeviceArgs { device, ..*asked };
        let mut system = sysinfo::System::new();
        system.refresh_memory();
        let limits = [system.available_memory(), system.cgroup_limits().map_or(0, |limits| limits.total_memory)];
        let host_bytes = limits.into_iter().filter(|&bytes| bytes > 0).min().unwrap_or(u64::MAX);
        Ok(Self { handle: asked.open()?, asked, host_bytes })
    }

    pub fn setup(&self) -> Setup {
        (&self.handle).into()
    }

    /// A model runs where its line says, unless the command line says.
    pub fn device<'a>(&'a self, job: &'a Job) -> &'a str {
        match job {
            Job::Model(_, model) if self.asked.device.is_none() => model.device.target.device.as_ref(),
            _ => None,
        }
        .unwrap_or(&self.handle.device().id)
    }

    pub fn run(&self, job: &Job) -> Result<Timing> {
        match job {
            Job::Routine(problem, repeats) => {
                let ([cold_iters, iters], verify) = (repeats.counts(), repeats.verify > Some(0));
                let trial = Trial { cold_iters, iters, verify, host_bytes: self.host_bytes };
                let Measurement { elapsed, verification } = problem.run(&self.handle, &trial)?;
                let us = elapsed.as_secs_f64() * 1e6 / f64::from(iters);
                let verification = verification.map(|found| Verified {
                    differences: found.differences,
                    compared: found.compared,
                    sampled: found.sampled,
                    norm_error: found.norm_error,
                    reference_us: found.reference_time.as_secs_f64() * 1e6,
                });
                let gbytes_per_s = problem.bytes().map(|bytes| rate(bytes, us));
                Ok(Timing { us, gflops: rate(problem.flops(), us), gbytes_per_s, verification })
            }
            Job::Model(_, model) => {
                let mut model = model.clone();
                model.device.target = DeviceArgs {
                    device: Some(self.device(job).into()),
                    threads: self.asked.threads.or(model.device.target.threads),
                };
                let (ms, flops) = match model.load_only {
                    true => (model.load()?.0.load_ms, 0),
                    false => model.execute().map(|bench| (bench.median_ms, bench.flops))?,
                };
                Ok(Timing {
                    us: ms * 1e3,
                    gflops: rate(flops as f64, ms * 1e3),
                    gbytes_per_s: None,
                    verification: None,
                })
            }
        }
    }
}
