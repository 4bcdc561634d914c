//! The distinct calls of a log, and those that are left out.

use std::collections::HashMap;
use std::fmt;
use std::num::NonZeroUsize;

use anyhow::Result;
use serde::Serialize;
use tachy::Status;
use tachy::blas::Problem;

use super::flags::Repeats;
use crate::bench;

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
