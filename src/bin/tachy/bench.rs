//! `tachy bench`.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;
use tachy::{Executor, ExecutorOptions, Input, Program, StepReport};

use crate::BenchArgs;
use crate::device::{DeviceArgs, Setup};
use crate::info::Step;
use crate::inputs::InputArgs;
use crate::report::{Outcome, Report, Shaped, complain, print, table};
use crate::timing::{AtLeast, Times, giga_rate, milliseconds};

/// Time a model: loading, the first prediction, and the median of many more. Or time BLAS calls and replay logs
#[derive(Clone, clap::Args)]
#[command(after_help = "Examples:
  tachy bench resnet18.onnx --device cpu --threads 1
  tachy bench minilm.onnx --shape input_ids=8x128 --json
  tachy bench model.onnx -i inputs.npz --profile

Inputs that -i does not give are generated.

-f FUNCTION times a BLAS call, and --replay LOG or --yaml PROFILE the calls in a log. For their options, run
  tachy bench -f gemm --help")]
pub struct Args {
    /// An ONNX file
    pub model: PathBuf,
    /// Timed predictions after the first [default: two seconds' worth, and at least 3]
    #[arg(long, value_name = "N")]
    pub runs: Option<NonZeroUsize>,
    /// Also time each step, in runs of their own
    #[arg(long)]
    profile: bool,
    /// Time only the loading
    #[arg(long, conflicts_with_all = ["runs", "profile"])]
    pub load_only: bool,
    #[command(flatten)]
    inputs: InputArgs,
    #[command(flatten)]
    pub device: DeviceArgs,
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
        let inputs = self.inputs.read(executor.program().inputs())?.generate_missing()?;
        let list = inputs.list();
        let mut first = inputs.advise(executor.predict(&list))?;
        inputs.assumption().inspect(|assumption| complain("warning", assumption));
        let enough = match self.runs {
            Some(runs) => AtLeast { runs: runs.get(), time: Duration::ZERO },
            None => AtLeast { runs: 3, time: Duration::from_secs(2) },
        };
        let Times { runs, min_ms, median_ms } = enough.predict(&mut executor, &list, &mut first.outputs)?;
        let steps = executor.plan(&list)?.steps;
        let flops = steps.iter().map(|step| step.flops).sum();
        Ok(Bench {
            setup,
            inputs: inputs.shapes(),
            load_ms,
            first_ms: milliseconds(first.elapsed),
            median_ms,
            min_ms,
            runs,
            flops,
            gflops: giga_rate(flops, median_ms),
            steps: self.profile.then(|| profile(&mut executor, &list, steps, enough)).transpose()?,
        })
    }
}

fn profile(
    executor: &mut Executor,
    inputs: &[Input],
    steps: Vec<StepReport>,
    enough: AtLeast,
) -> Result<Vec<TimedStep>> {
    let runs = enough.repeat(|| Ok(executor.profile(inputs)?.1))?;
    let median = |index: usize| Times::of(runs.iter().map(|times| times[index]).collect()).median_ms;
    let medians: Vec<_> = (0..steps.len()).map(median).collect();
    let total = medians.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let timed = |(step, median_ms): (StepReport, f64)| TimedStep {
        median_ms,
        share: median_ms / total,
        gflops: giga_rate(step.flops, median_ms),
        step: step.into(),
    };
    Ok(steps.into_iter().zip(medians).map(timed).collect())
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
            let row = |(index, TimedStep { step, median_ms, share, gflops }): (usize, &TimedStep)| {
                let (time, share, rate) =
                    (format!("{median_ms:.3}"), format!("{:.1}%", 100.0 * share), format!("{gflops:.1}"));
                [index.to_string(), time, share, rate, step.kernel.clone(), step.strategy.clone(), step.nodes.join(" ")]
            };
            let headings = [">step", ">ms", ">share", ">GFLOP/s", "kernel", "strategy", "nodes"];
            table(f, headings, steps.iter().enumerate().map(row))?;
            writeln!(f)?;
        }
        writeln!(f, "device  {setup}")?;
        self.inputs.iter().try_for_each(|input| writeln!(f, "input   {input}"))?;
        writeln!(f, "load    {load_ms:.3} ms\nfirst   {first_ms:.3} ms")?;
        writeln!(f, "median  {median_ms:.3} ms, {gflops:.1} GFLOP/s\nmin     {min_ms:.3} ms\nruns    {runs}")
    }
}
