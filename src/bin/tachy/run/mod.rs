//! `tachy run`.

mod labels;
mod ranking;
mod summary;
mod tracing;

use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use tachy::{Executor, ExecutorOptions, Program};

use self::labels::Labels;
use self::ranking::Ranking;
use self::summary::Summary;
use self::tracing::TraceArgs;
use crate::device::{ModelDeviceArgs, Setup};
use crate::files::{numpy, output};
use crate::inputs::InputArgs;
use crate::report::Report;
use crate::timing::milliseconds;

/// Run a model on files, and summarise or save its outputs
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tachy run model.onnx -i input.npy -o outputs.npz
  tachy run minilm.onnx -i input_ids=ids.npy attention_mask=mask.npy
  tachy run model.onnx -i inputs.npz --device vulkan --trace gpu.trace
  tachy run resnet18.onnx -i cat.jpg --crop 256 --mean 0.485,0.456,0.406 --std 0.229,0.224,0.225 --labels classes.txt")]
pub struct Args {
    /// An ONNX file
    model: PathBuf,
    /// Save the outputs by name
    #[arg(short, long, value_name = "OUT.npz")]
    output: Option<PathBuf>,
    /// List the K highest scores of the first output [default with --labels: 5]
    #[arg(long, value_name = "K")]
    top: Option<NonZeroUsize>,
    /// A text file with a line for each class
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    #[command(flatten)]
    inputs: InputArgs,
    #[command(flatten)]
    tracing: TraceArgs,
    #[command(flatten)]
    device: ModelDeviceArgs,
}

#[derive(Serialize)]
pub struct Run {
    #[serde(flatten)]
    setup: Setup,
    elapsed_ms: f64,
    outputs: Vec<Summary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    top: Option<Ranking>,
}

impl Args {
    pub fn execute(&self) -> Result<Run> {
        if let Some(path) = &self.output {
            let absolute = |path| std::path::absolute(path).ok();
            ensure!(self.tracing.trace.as_ref().and_then(absolute) != absolute(path), "-o and --trace name one file");
        }
        let labels = self.labels.as_deref().map(Labels::read).transpose()?;
        let handle = self.device.open()?;
        let program = Program::load(&handle, &self.model)?;
        let given = self.inputs.read(program.inputs())?;
        let read = Vec::from_iter(given.paths().chain([&*self.model]).chain(self.labels.as_deref()));
        self.output.iter().try_for_each(|path| output::check(path, &["npz"], &read))?;
        let (program, inputs) = given.require_all(program)?;
        let mut executor = Executor::new(&handle, &program, &ExecutorOptions::default())?;
        // Inputs that cannot run must not cost an earlier trace.
        if self.tracing.trace.is_some() {
            executor.plan(&inputs.list())?;
        }
        let prediction = self.tracing.around(&handle, || executor.predict(&inputs.list()))?;

        let outputs: Vec<_> =
            program.outputs().iter().map(|port| port.name.as_str()).zip(&prediction.outputs).collect();
        let count = self.top.map(NonZeroUsize::get).or(labels.is_some().then_some(5));
        let (name, scores) = outputs[0];
        let top = count.map(|count| Ranking::new(scores, count, labels.as_ref())).transpose();
        let top = top.with_context(|| format!("output {name:?}"))?;
        if let Some(path) = &self.output {
            output::replace(path, |file| numpy::write_archive(file, outputs.iter().copied().map(Ok)))?;
        }
        Ok(Run {
            setup: (&handle).into(),
            elapsed_ms: milliseconds(prediction.elapsed),
            outputs: outputs.iter().map(|(name, tensor)| Summary::new(name, tensor)).collect(),
            top,
        })
    }
}

impl Report for Run {}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.outputs.iter().try_for_each(|output| writeln!(f, "{output}"))?;
        self.top.iter().try_for_each(|top| writeln!(f, "{top}"))?;
        writeln!(f, "{:.3} ms on {}, planning included", self.elapsed_ms, self.setup)
    }
}
