//! `tachy bench`.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};
use tachy::{Executor, ExecutorOptions, Program, StepReport, StepTime};

use crate::device::{ModelDeviceArgs, Setup};
use crate::files::output;
use crate::inputs::InputArgs;
use crate::report::{Outcome, Report, Shaped, print, table};
use crate::step::{Step, rows};
use crate::timing::{AtLeast, Times, giga_rate, milliseconds};

/// `bench` has one set of options for a model and one for BLAS, because `-i` means another thing in each.
pub trait BenchArgs: clap::Args {
    fn report(&self, json: bool) -> Result<Outcome>;
}

/// Time a model: loading, the first prediction, and the median of many more. Or time BLAS calls and replay logs
#[derive(Clone, clap::Args)]
#[command(after_help = "Examples:
  tachy bench resnet18.onnx --device cpu --threads 1
  tachy bench minilm.onnx --shape input_ids=8x128 --json
  tachy bench model.onnx -i inputs.npz --profile --timeline steps.json

Inputs that -i does not give are generated.

-f FUNCTION times a BLAS call, and --replay LOG or --yaml PROFILE the calls in a log. For their options, run
  tachy bench -f gemm --help")]
pub struct Args {
    /// An ONNX file
    model: PathBuf,
    /// Timed predictions after the first [default: two seconds' worth, and at least 3]
    #[arg(long, value_name = "N")]
    pub runs: Option<NonZeroUsize>,
    /// Also time each step, in runs of their own
    #[arg(long)]
    profile: bool,
    /// Write the steps' times as a Chrome trace, which Perfetto opens
    #[arg(long, value_name = "FILE.json")]
    timeline: Option<PathBuf>,
    /// Time only the loading
    #[arg(long, conflicts_with_all = ["runs", "profile", "timeline"])]
    pub load_only: bool,
    #[command(flatten)]
    inputs: InputArgs,
    #[command(flatten)]
    pub device: ModelDeviceArgs,
}

#[derive(Serialize)]
pub struct Bench {
    #[serde(flatten)]
    setup: Setup,
    inputs: Vec<Shaped>,
    load_ms: f64,
    first_ms: f64,
    pub median_ms: f64,
    min_ms: f64,
    runs: usize,
    pub flops: u64,
    gflops: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    steps: Option<Vec<TimedStep>>,
}

#[derive(Serialize)]
struct TimedStep {
    #[serde(flatten)]
    step: Step,
    median_ms: f64,
    share: f64,
    gflops: f64,
    gbytes_per_s: f64,
}

#[derive(Serialize)]
pub struct Load {
    #[serde(flatten)]
    setup: Setup,
    pub load_ms: f64,
}

impl BenchArgs for Args {
    fn report(&self, json: bool) -> Result<Outcome> {
        if self.load_only { print(&self.load()?.0, json) } else { print(&self.execute()?, json) }
    }
}

impl Args {
    pub fn load(&self) -> Result<(Load, Executor)> {
        let started = Instant::now();
        let handle = self.device.open()?;
        let program = Program::load(&handle, &self.model)?;
        let executor = Executor::new(&handle, &program, &ExecutorOptions::default())?;
        Ok((Load { load_ms: milliseconds(started.elapsed()), setup: (&handle).into() }, executor))
    }

    pub fn execute(&self) -> Result<Bench> {
        let (Load { setup, load_ms }, mut executor) = self.load()?;
        let given = self.inputs.read(executor.program().inputs())?;
        let read = Vec::from_iter(given.paths().chain([&*self.model]));
        self.timeline.iter().try_for_each(|path| output::check(path, &["json"], &read))?;
        let inputs = given.generate_missing()?;
        let list = inputs.list();
        let mut first = inputs.advise(executor.predict(&list))?;
        inputs.warn_of_assumption();
        let enough = match self.runs {
            Some(runs) => AtLeast { runs: runs.get(), time: Duration::ZERO },
            None => AtLeast { runs: 3, time: Duration::from_secs(2) },
        };
        let planned = executor.plan(&list)?.steps;
        // Where the host takes part, the outputs may have other sizes in each run.
        let Times { runs, min_ms, median_ms } = match planned.iter().any(|step| step.strategy == StepReport::HOST) {
            true => Times::of(enough.repeat(|| Ok(executor.predict(&list)?.elapsed))?),
            false => enough.predict(&mut executor, &list, &mut first.outputs)?,
        };
        let flops = planned.iter().map(|step| step.flops).sum();
        let mut steps = Vec::new();
        if self.profile || self.timeline.is_some() {
            let times = tachy::profile_model(&mut executor, &list, enough.runs, enough.time)?;
            steps.extend(times.into_iter().map(TimedStep::from));
        }
        if let Some(path) = &self.timeline {
            output::replace(path, |file| Ok(serde_json::to_writer(file, &timeline(&steps, &setup))?))?;
        }
        Ok(Bench {
            setup,
            inputs: inputs.shapes(),
            load_ms,
            first_ms: milliseconds(first.elapsed),
            median_ms,
            min_ms,
            runs,
            flops,
            gflops: giga_rate(flops as f64, median_ms),
            steps: self.profile.then_some(steps),
        })
    }
}

impl From<StepTime> for TimedStep {
    fn from(StepTime { step, median_ms, share, gflops, gbytes_per_s }: StepTime) -> Self {
        Self { step: step.into(), median_ms, share, gflops, gbytes_per_s }
    }
}

/// Chrome's trace events, in microseconds: one prediction in which each step takes its median time.
fn timeline(steps: &[TimedStep], setup: &Setup) -> Value {
    let mut events = vec![json!({"ph": "M", "pid": 1, "name": "process_name", "args": {"name": setup.to_string()}})];
    // Whole nanoseconds, so that no rounding makes a step overlap the next.
    let mut start = 0.0;
    for timed in steps {
        let (Step { kernel, nodes, .. }, length) = (&timed.step, (timed.median_ms * 1e6).round());
        let (name, family) = (nodes.first().unwrap_or(kernel), kernel.split(' ').next());
        let (ts, dur) = (start / 1e3, length / 1e3);
        events.push(
            json!({"ph": "X", "pid": 1, "tid": 1, "name": name, "cat": family, "ts": ts, "dur": dur, "args": timed}),
        );
        start += length;
    }
    json!({"traceEvents": events, "displayTimeUnit": "ns"})
}

impl Report for Load {}

impl fmt::Display for Load {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "device  {}\nload    {:.3} ms", self.setup, self.load_ms)
    }
}

impl Report for Bench {}

impl fmt::Display for Bench {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { setup, load_ms, first_ms, median_ms, min_ms, runs, gflops, .. } = self;
        if let Some(steps) = &self.steps {
            let row = |row: Vec<usize>| {
                let parts = || row.iter().map(|&index| &steps[index]);
                let (ms, share) =
                    parts().fold((0.0, 0.0), |(ms, share), part| (ms + part.median_ms, share + part.share));
                let rate = |amount: fn(&Step) -> u64| {
                    format!("{:.1}", giga_rate(parts().map(|part| amount(&part.step) as f64).sum(), ms))
                };
                let (time, share) = (format!("{ms:.3}"), format!("{:.1}%", 100.0 * share));
                let [kernel, strategy, nodes] = steps[row[0]].step.cells(row.len());
                [
                    row[0].to_string(),
                    time,
                    share,
                    rate(|step| step.flops),
                    rate(|step| step.bytes),
                    kernel,
                    strategy,
                    nodes,
                ]
            };
            let headings = [">step", ">ms", ">share", ">GFLOP/s", ">GB/s", "kernel", "strategy", "nodes"];
            table(f, headings, rows(steps.iter().map(|timed| &timed.step)).into_iter().map(row))?;
            writeln!(f)?;
        }
        writeln!(f, "device  {setup}")?;
        self.inputs.iter().try_for_each(|input| writeln!(f, "input   {input}"))?;
        writeln!(f, "load    {load_ms:.3} ms\nfirst   {first_ms:.3} ms")?;
        writeln!(f, "median  {median_ms:.3} ms, {gflops:.1} GFLOP/s\nmin     {min_ms:.3} ms\nruns    {runs}")
    }
}
