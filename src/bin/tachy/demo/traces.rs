//! The demo's last act: each device's trace against the CPU's.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use tachy::{Executor, Handle, Input};
use tempfile::TempDir;

use crate::trace::compare::Comparison;
use crate::trace::dump::FilterArgs;
use crate::trace::page;
use crate::trace::pair::ToleranceArgs;

const PAGE: &str = "tachy-demo.html";

/// A folder with a trace for each device.
pub struct Traces(TempDir);

#[derive(Serialize)]
pub struct Compared {
    device: String,
    pub agrees: bool,
    tensors: usize,
    verdict: Vec<String>,
    /// It shows the first device that differs, or else the last.
    page: Option<&'static str>,
}

impl Traces {
    pub fn new() -> Result<Self> {
        tempfile::tempdir().map(Self).context("cannot make a temporary folder for the traces")
    }

    fn path(&self, device: &str) -> PathBuf {
        self.0.path().join(device.replace(':', "-"))
    }

    pub fn record(&self, handle: &Handle, executor: &mut Executor, inputs: &[Input]) -> tachy::Result<()> {
        handle.create_trace(self.path(&handle.device().id), &Default::default())?;
        executor.predict(inputs).and(handle.close_trace())
    }

    pub fn compare_with_cpu(&self, devices: &[&str]) -> Result<Vec<Compared>> {
        let open = |device: &str| {
            let mut dump = FilterArgs::default().open(&self.path(device))?;
            dump.about.path = device.into();
            anyhow::Ok(dump)
        };
        let mut all = Vec::<Compared>::new();
        for &device in devices {
            let mut dumps = [open(device)?, open("cpu")?];
            let found = Comparison::new(&mut dumps, &ToleranceArgs::default())?;
            let is_shown = all.iter().all(|other| other.agrees) && (!found.passes || all.len() + 1 == devices.len());
            let page = is_shown.then(|| page::write(Path::new(PAGE), &found, &mut dumps).map(|()| PAGE)).transpose()?;
            let (agrees, tensors) = (found.passes, found.tensors.len());
            all.push(Compared { device: device.into(), agrees, tensors, verdict: found.verdict(), page });
        }
        Ok(all)
    }
}

impl fmt::Display for Compared {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "\nThe trace of {} against the CPU's:", self.device)?;
        self.verdict.iter().try_for_each(|line| writeln!(f, "  {line}"))?;
        self.page.iter().try_for_each(|page| writeln!(f, "Wrote {page}: the error along the network."))
    }
}
