//! `tachy kernels`.

use std::fmt;
use std::num::NonZero;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::{Value, json};
use tachy::{FailedCase, KernelReport, KernelTiming, PipelineReport, SkippedCase};

use crate::device::{Device, DeviceArgs, Setup};
use crate::report::{Outcome, Report, print};
use crate::timing::{giga_rate, milliseconds};

/// Check a device's kernels against the reference, or time them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tachy kernels --device vulkan --every 50
  tachy kernels --filter gather --seed 7
  tachy kernels --time --filter m=256 --json

The exit status is 1 if a case fails.")]
pub struct Args {
    /// Only the cases whose names contain this
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    filter: String,
    /// Only each family's first case and one in N of the others, which the seed chooses
    #[arg(long, value_name = "N", default_value = "1", conflicts_with_all = ["time", "pipelines"])]
    every: NonZero<usize>,
    /// Chooses the cases' data
    #[arg(long, value_name = "N", default_value_t = 1, conflicts_with = "time")]
    seed: u64,
    /// Time large shapes from real networks instead
    #[arg(long)]
    time: bool,
    /// Only compile those shapes, with every tile, and show the Vulkan driver's statistics; with --json its code too
    #[arg(long, conflicts_with_all = ["time", "seed"])]
    pipelines: bool,
    #[command(flatten)]
    device: DeviceArgs,
}

#[derive(Serialize)]
struct Checked {
    #[serde(flatten)]
    setup: Setup,
    seed: u64,
    #[serde(flatten, serialize_with = "cases")]
    report: KernelReport,
}

#[derive(Serialize)]
struct Timed {
    #[serde(flatten)]
    setup: Setup,
    #[serde(serialize_with = "timings")]
    kernels: Vec<KernelTiming>,
}

#[derive(Serialize)]
struct Examined {
    device: Device,
    #[serde(serialize_with = "pipelines")]
    pipelines: Vec<PipelineReport>,
}

impl Args {
    pub fn report(&self, json: bool) -> Result<Outcome> {
        match self {
            Self { time: true, .. } => print(&self.time()?, json),
            Self { pipelines: true, .. } => print(&self.examine()?, json),
            _ => print(&self.check()?, json),
        }
    }

    fn check(&self) -> Result<Checked> {
        let handle = self.device.open()?;
        let report = tachy::check_kernels(&handle, &self.filter, self.every, self.seed)?;
        let count = report.passed + report.failed.len() + report.skipped.len();
        ensure!(count > 0, "no case has {:?} in its name; try a family, such as gemm or conv", self.filter);
        Ok(Checked { setup: (&handle).into(), seed: self.seed, report })
    }

    /// It opens no handle, since a driver with no hardware can compile but not run.
    fn examine(&self) -> Result<Examined> {
        let name = self.device.device.as_deref().filter(|&name| name != "vulkan").unwrap_or("vulkan:0");
        let index = name.strip_prefix("vulkan:").and_then(|index| index.parse().ok());
        let (device, pipelines) =
            tachy::examine_pipelines(index.context("--pipelines needs vulkan or vulkan:N")?, &self.filter)?;
        ensure!(!pipelines.is_empty(), "no timed shape has {:?} in its name", self.filter);
        Ok(Examined { device: (&device).into(), pipelines })
    }

    fn time(&self) -> Result<Timed> {
        let handle = self.device.open()?;
        let kernels = tachy::time_kernels(&handle, &self.filter)?;
        ensure!(!kernels.is_empty(), "no timed shape has {:?} in its name", self.filter);
        Ok(Timed { setup: (&handle).into(), kernels })
    }
}

fn cases<S: serde::Serializer>(report: &KernelReport, serializer: S) -> Result<S::Ok, S::Error> {
    let skipped = |SkippedCase { name, reason }: &SkippedCase| json!({"name": name, "reason": reason});
    let failed = |FailedCase { name, kernel, strategy, fault }: &FailedCase| {
        let case = [("name", name), ("kernel", kernel), ("strategy", strategy), ("fault", fault)];
        Value::from_iter(case.map(|(key, text)| (key, text.as_str())))
    };
    let (failed, skipped): (Value, Value) =
        (report.failed.iter().map(failed).collect(), report.skipped.iter().map(skipped).collect());
    serializer.collect_map([("passed", report.passed.into()), ("failed", failed), ("skipped", skipped)])
}

fn timings<S: serde::Serializer>(timings: &[KernelTiming], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(timings.iter().map(|KernelTiming { name, strategy, median, flops, bytes }| {
        let median_ms = median.map(milliseconds);
        json!({
            "name": name,
            "strategy": strategy,
            "flops": flops,
            "bytes": bytes,
            "median_ms": median_ms,
            "gflops": median_ms.map(|ms| giga_rate(*flops as f64, ms)),
        })
    }))
}

fn pipelines<S: serde::Serializer>(pipelines: &[PipelineReport], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(pipelines.iter().map(|PipelineReport { name, strategy, statistics, assembly }| {
        let statistics = Value::from_iter(statistics.iter().cloned());
        json!({"name": name, "strategy": strategy, "statistics": statistics, "assembly": assembly})
    }))
}

impl Report for Examined {}

impl fmt::Display for Examined {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{} ({})", self.device.name, self.device.driver)?;
        self.pipelines.iter().try_for_each(|PipelineReport { name, strategy, statistics, .. }| {
            let figures = Vec::from_iter(statistics.iter().map(|(name, value)| format!("{name} {value}")));
            writeln!(f, "{name}: {strategy}\n  {}", figures.join(", "))
        })
    }
}

impl Report for Checked {
    fn outcome(&self) -> Outcome {
        if self.report.failed.is_empty() { Outcome::Fine } else { Outcome::Difference }
    }
}

impl fmt::Display for Checked {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}, seed {}\n{}", self.setup, self.seed, self.report)
    }
}

impl Report for Timed {}

impl fmt::Display for Timed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}", self.setup)?;
        self.kernels.iter().try_for_each(|timing| writeln!(f, "{timing}"))
    }
}
