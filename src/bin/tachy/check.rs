//! `tachy check`.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;
use tachy::trace::Difference;
use tachy::{CheckOptions, Executor, ExecutorOptions, Overflow, Program, Repro, StepCheck, Verdict};

use crate::device::{ModelDeviceArgs, Setup};
use crate::inputs::InputArgs;
use crate::report::{Outcome, Report, Shaped, complain, float, printable, table};
use crate::step::Step;

/// Find the first step of a model that a device computes wrongly
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tachy check model.onnx --device vulkan
  tachy check model.onnx -i inputs.npz --device vulkan --repro bug
  tachy check model.onnx --device cpu --steps

Each step runs alone, on the inputs that the CPU computes for it. Inputs that -i does not give are generated.
The exit status is 1 if a step is faulty, or if a tensor overflows on Vulkan under --precision f16.")]
pub struct Args {
    /// An ONNX file
    model: PathBuf,
    /// Write the first faulty step to this new folder, as a small model with inputs and expected outputs
    #[arg(long, value_name = "DIR")]
    repro: Option<PathBuf>,
    /// Write this step instead, before anything runs on the device
    #[arg(long, value_name = "N", requires = "repro")]
    repro_step: Option<usize>,
    /// List every step, not only the faulty ones
    #[arg(long)]
    steps: bool,
    /// Elements of each step that the reference judges, in each of three lists [default: 8 to 256]
    #[arg(long, value_name = "N")]
    samples: Option<NonZeroUsize>,
    #[command(flatten)]
    inputs: InputArgs,
    #[command(flatten)]
    device: ModelDeviceArgs,
}

#[derive(Serialize)]
pub struct Check {
    #[serde(flatten)]
    setup: Setup,
    inputs: Vec<Shaped>,
    passed: bool,
    first_fault: Option<usize>,
    interference: bool,
    overflows: Vec<Overflowing>,
    #[serde(skip)]
    overflowing_nodes: String,
    repro: Option<String>,
    drift: Vec<Drift>,
    steps: Vec<CheckedStep>,
    #[serde(skip)]
    list_all: bool,
}

#[derive(Serialize)]
struct CheckedStep {
    #[serde(flatten)]
    step: Step,
    verdict: &'static str,
    message: Option<String>,
    #[serde(flatten)]
    errors: Option<Errors>,
}

#[derive(Serialize)]
struct Overflowing {
    tensor: Option<String>,
    node: String,
    largest: f64,
}

#[derive(Serialize)]
struct Drift {
    name: String,
    within_tolerance: bool,
    #[serde(flatten)]
    errors: Errors,
}

#[derive(Serialize)]
struct Errors {
    #[serde(serialize_with = "float")]
    max_absolute: f64,
    #[serde(serialize_with = "float")]
    max_relative: f64,
}

impl From<&Difference> for Errors {
    fn from(&Difference { max_absolute, max_relative, .. }: &Difference) -> Self {
        Self { max_absolute, max_relative }
    }
}

impl From<StepCheck> for CheckedStep {
    fn from(StepCheck { step, verdict, difference }: StepCheck) -> Self {
        let (verdict, message) = match verdict {
            Verdict::Passed => ("passed", None),
            Verdict::Skipped => ("skipped", None),
            Verdict::Faulty(fault) => ("faulty", Some(fault)),
        };
        Self { step: step.into(), verdict, message, errors: difference.as_ref().map(Errors::from) }
    }
}

impl Args {
    pub fn execute(&self) -> Result<Check> {
        self.repro.as_deref().map(Repro::check_folder).transpose()?;
        let handle = self.device.open()?;
        let program = Program::load(&handle, &self.model)?;
        let inputs = self.inputs.read(program.inputs())?.generate_missing()?;
        let (list, mut executor) = (inputs.list(), Executor::new(&handle, &program, &ExecutorOptions::default())?);
        let write = |executor: &Executor, step: Option<usize>| {
            let save = |(folder, step): (&Path, usize)| {
                Repro::new(executor, &list, step)?.save(folder).map(|()| folder.display().to_string())
            };
            inputs.advise(self.repro.as_deref().zip(step).map(save).transpose())
        };
        let chosen = write(&executor, self.repro_step)?;
        let options = CheckOptions { samples: self.samples.map(NonZeroUsize::get) };
        let check = inputs.advise(tachy::check_model(&mut executor, &list, &options))?;
        inputs.warn_of_assumption();
        // The findings are worth showing even if the repro cannot be written.
        let repro = chosen
            .or_else(|| write(&executor, check.first_fault()).inspect_err(|error| complain("error", error)).ok()?);
        let drift = program.outputs().iter().zip(&check.drift).map(|(port, difference)| Drift {
            name: port.name.clone(),
            within_tolerance: difference.passes(),
            errors: difference.into(),
        });
        Ok(Check {
            setup: (&handle).into(),
            inputs: inputs.shapes(),
            passed: check.passes(),
            first_fault: check.first_fault(),
            interference: check.interference,
            overflowing_nodes: check.overflowing_nodes(),
            overflows: check
                .overflows
                .into_iter()
                .map(|Overflow { tensor, node, largest }| Overflowing { tensor, node, largest })
                .collect(),
            repro,
            drift: drift.collect(),
            steps: check.steps.into_iter().map(CheckedStep::from).collect(),
            list_all: self.steps,
        })
    }
}

impl Report for Check {
    fn outcome(&self) -> Outcome {
        if self.passed { Outcome::Fine } else { Outcome::Difference }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let row = |(index, CheckedStep { step, verdict, errors, .. }): (usize, &CheckedStep)| {
            let error = errors.as_ref().map_or("-".into(), |errors| format!("{:.1e}", errors.max_absolute));
            [
                index.to_string(),
                verdict.to_string(),
                error,
                step.kernel.clone(),
                step.strategy.clone(),
                step.nodes.join(" "),
            ]
        };
        let listed = self.steps.iter().enumerate().filter(|(_, step)| self.list_all || step.message.is_some());
        if listed.clone().next().is_some() {
            table(f, [">step", "verdict", ">from CPU", "kernel", "strategy", "nodes"], listed.map(row))?;
            writeln!(f)?;
        }
        writeln!(f, "device  {}", self.setup)?;
        self.inputs.iter().try_for_each(|input| writeln!(f, "input   {input}"))?;
        for Drift { name, within_tolerance, errors } in &self.drift {
            let remark = if *within_tolerance || !self.passed { "" } else { ", as rounding adds up from step to step" };
            writeln!(f, "output  {} is up to {:.1e} from the CPU's{remark}", printable(name), errors.max_absolute)?;
        }
        let count = |verdict: &str| self.steps.iter().filter(|step| step.verdict == verdict).count();
        writeln!(f, "steps   {} passed, {} faulty, {} skipped", count("passed"), count("faulty"), count("skipped"))?;
        self.repro.iter().try_for_each(|folder| writeln!(f, "repro   {}", printable(folder)))?;
        if !self.overflows.is_empty() {
            writeln!(f, "\nOVERFLOW: f16 spans 6.1e-5 to 65504, and these tensors peak outside that")?;
            let row = |it: &Overflowing| {
                [it.tensor.clone().unwrap_or("-".into()), format!("{:.3e}", it.largest), it.node.clone()]
            };
            table(f, ["tensor", ">largest", "node"], self.overflows.iter().map(row))?;
            writeln!(
                f,
                "To keep them in f32, add --keep-f32={}",
                shlex::try_quote(&printable(&self.overflowing_nodes).to_string()).unwrap_or_default()
            )?;
        }
        if self.interference {
            writeln!(
                f,
                "\nFAULT: each step is right alone, but one run of them all gives other results than they do in turn"
            )?;
        }
        let Some(index) = self.first_fault else { return Ok(()) };
        let CheckedStep { step: Step { kernel, strategy, nodes, .. }, message, .. } = &self.steps[index];
        writeln!(f, "\nFAULT in step {index}: {}", printable(message.as_deref().unwrap_or_default()))?;
        writeln!(f, "  nodes     {}\n  kernel    {kernel}\n  strategy  {strategy}", printable(&nodes.join(" ")))
    }
}

#[cfg(test)]
mod tests {
    use tachy::{Handle, HandleOptions, StepReport};

    use super::*;

    /// The command cannot be given a faulty device; the library's tests plant the faults.
    #[test]
    fn a_fault_is_a_difference_and_is_shown_as_text() {
        let nodes = vec!["conv\n".into(), "relu".into()];
        let step = StepReport { kernel: "conv".into(), strategy: "tiled".into(), nodes, runs: 1, flops: 0, bytes: 0 };
        let difference = Some(Difference { max_absolute: f64::INFINITY, ..Difference::default() });
        let checked = |verdict| StepCheck { step: step.clone(), verdict, difference: difference.clone() }.into();
        let check = Check {
            setup: (&Handle::new(&HandleOptions { device: Some("cpu".into()), threads: Some(1) }).unwrap()).into(),
            inputs: Vec::new(),
            passed: false,
            first_fault: Some(1),
            interference: false,
            overflows: Vec::new(),
            overflowing_nodes: String::new(),
            repro: None,
            drift: Vec::new(),
            steps: [Verdict::Passed, Verdict::Faulty("it is NaN".into()), Verdict::Skipped].map(checked).into(),
            list_all: false,
        };
        let (text, json) = (check.to_string(), serde_json::to_value(&check).unwrap());
        assert!(matches!(check.outcome(), Outcome::Difference));
        assert_eq!(text.lines().nth(1), Some(r"   1  faulty        inf  conv    tiled     conv\u000a relu"));
        assert!(
            text.contains(
                "1 passed, 1 faulty, 1 skipped\n\nFAULT in step 1: it is NaN\n  nodes     conv\\u000a relu\n"
            )
        );
        assert_eq!([&json["steps"][1]["verdict"], &json["steps"][1]["max_absolute"]], ["faulty", "inf"]);
    }
}
