//! `tachy info`.

mod archive;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use serde::Serialize;
use serde_json::Value;
use tachy::{
    DType, Dim, Dispatches, Executor, ExecutorOptions, Handle, ModelSummary, Port, Program, Status, StepReport,
};

use self::archive::Listing;
use crate::device::{ModelDeviceArgs, Setup};
use crate::inputs::{Given, InputArgs};
use crate::report::{Outcome, Report, Shaped, print, printable, quantity, table};
use crate::step::{Step, rows};

/// Describe a model: inputs, outputs, operators, work, memory and unsupported nodes
#[derive(clap::Args)]
#[command(
    mut_arg("device", |arg| arg.help("The device to plan for: auto, cpu, vulkan or vulkan:N [default: cpu]")),
    after_help = "Examples:
  tachy info resnet18.onnx
  tachy info minilm.onnx --shape input_ids=1x128 --steps
  tachy info oidn-weights/rt_hdr.tza

Free axes have size 1 unless --shape or -i says otherwise. A model whose shapes or branches depend on computed values
is run once."
)]
pub struct Args {
    /// An ONNX file, or a .tza or .safetensors archive of weights
    model: PathBuf,
    /// List the plan's kernels, with their strategies and ONNX nodes
    #[arg(long)]
    steps: bool,
    #[command(flatten)]
    inputs: InputArgs,
    #[command(flatten)]
    device: ModelDeviceArgs,
}

#[derive(Serialize)]
struct Info {
    producer: String,
    opset: i64,
    #[serde(serialize_with = "ports")]
    inputs: Vec<Port>,
    #[serde(serialize_with = "ports")]
    outputs: Vec<Port>,
    operators: BTreeMap<String, usize>,
    unsupported: Vec<String>,
    weight_bytes: Option<usize>,
    plan: Option<Plan>,
    /// Why there is no plan.
    problem: Option<String>,
}

#[derive(Serialize)]
struct Plan {
    #[serde(flatten)]
    setup: Setup,
    inputs: Vec<Shaped>,
    outputs: Vec<Shaped>,
    flops: u64,
    working_bytes: usize,
    step_count: usize,
    #[serde(serialize_with = "dispatches", skip_serializing_if = "Option::is_none")]
    dispatches: Option<Dispatches>,
    /// What the host does between the device's runs.
    host_steps: Vec<Step>,
    #[serde(skip_serializing_if = "Option::is_none")]
    steps: Option<Vec<Step>>,
}

fn dispatches<S: serde::Serializer>(dispatches: &Option<Dispatches>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(dispatches.iter().flat_map(|&Dispatches { count, adding_parts, barriers, submissions }| {
        [("count", count), ("adding_parts", adding_parts), ("barriers", barriers), ("submissions", submissions)]
    }))
}

impl Args {
    pub fn report(&self, json: bool) -> Result<Outcome> {
        match Listing::is_archive(&self.model) {
            true => print(&Listing::read(&self.model)?, json),
            false => print(&self.describe()?, json),
        }
    }

    fn describe(&self) -> Result<Info> {
        let handle = self.device.open_named(self.device.target.device.as_deref().or(Some("cpu")))?;
        let ModelSummary { producer, opset, inputs, outputs, operators, unsupported } =
            ModelSummary::read(&self.model)?;
        let given = self.inputs.read(&inputs)?;
        let loaded = match unsupported.is_empty().then(|| Program::load(&handle, &self.model)) {
            None => Err(anyhow!("the model needs what is listed as unsupported")),
            // The fault is in an option, such as a name after --keep-f32, and not in the model.
            Some(Err(error)) if error.status() == Status::InvalidValue && self.device.keeps_f32() => bail!(error),
            Some(loaded) => loaded.map_err(Into::into),
        };
        let weight_bytes = loaded.as_ref().ok().map(Program::weight_bytes);
        let planned = loaded.and_then(|program| self.plan(&handle, &program, given));
        let problem = planned.as_ref().err().map(|error| format!("{error:#}"));
        Ok(Info { producer, opset, inputs, outputs, operators, unsupported, weight_bytes, plan: planned.ok(), problem })
    }

    fn plan(&self, handle: &Handle, program: &Program, given: Given) -> Result<Plan> {
        let inputs = given.generate_missing()?;
        let mut executor = Executor::new(handle, program, &ExecutorOptions::default())?;
        let plan = inputs.advise(executor.plan(&inputs.list()))?;
        let output = |(port, (dtype, shape)): (&Port, (DType, _))| Shaped {
            name: port.name.clone(),
            dtype: dtype.name(),
            shape,
        };
        Ok(Plan {
            setup: handle.into(),
            inputs: inputs.shapes(),
            outputs: program.outputs().iter().zip(plan.outputs).map(output).collect(),
            flops: plan.steps.iter().map(|step| step.flops).sum(),
            working_bytes: plan.working_bytes,
            step_count: plan.steps.len(),
            dispatches: executor.dispatches(),
            host_steps: plan
                .steps
                .iter()
                .filter(|step| step.strategy == StepReport::HOST)
                .cloned()
                .map(Step::from)
                .collect(),
            steps: self.steps.then(|| plan.steps.into_iter().map(Step::from).collect()),
        })
    }
}

/// A fixed axis is a number and a free one its name. What the file does not state is null.
fn ports<S: serde::Serializer>(ports: &[Port], serializer: S) -> Result<S::Ok, S::Error> {
    let axis = |dim: &Dim| match dim {
        Dim::Fixed(size) => Value::from(*size),
        Dim::Free(name) => Value::from(name.as_str()),
    };
    serializer.collect_seq(ports.iter().map(|port| {
        let shape = port.dims.as_ref().map(|dims| dims.iter().map(axis).collect::<Value>());
        serde_json::json!({"name": port.name, "type": port.dtype.map(DType::name), "shape": shape})
    }))
}

impl Report for Info {}

impl fmt::Display for Info {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let producer = if self.producer.is_empty() { "an unnamed tool".into() } else { printable(&self.producer) };
        writeln!(f, "opset {}, written by {producer}\n", self.opset)?;
        let inputs = self.inputs.iter().map(|port| ("input", port));
        let declared = inputs.chain(self.outputs.iter().map(|port| ("output", port)));
        let mut planned = self.plan.iter().flat_map(|plan| plan.inputs.iter().chain(&plan.outputs));
        let rows = declared.map(|(role, port)| {
            let shape = planned.next().map_or("-".into(), |tensor| format!("{}{:?}", tensor.dtype, tensor.shape));
            [role.into(), port.name.clone(), port.to_string(), shape]
        });
        table(f, ["", "name", "declared", "planned"], rows)?;

        let mut operators: Vec<_> = self.operators.iter().collect();
        operators.sort_by_key(|(_, count)| Reverse(**count));
        writeln!(f)?;
        table(f, [">nodes", "operator"], operators.iter().map(|(name, count)| [count.to_string(), name.to_string()]))?;
        writeln!(f)?;
        self.unsupported.iter().try_for_each(|cause| writeln!(f, "unsupported: {}", printable(cause)))?;
        self.weight_bytes
            .iter()
            .try_for_each(|&bytes| writeln!(f, "weights         {}", quantity(bytes as u64, "B")))?;
        self.problem.iter().try_for_each(|problem| writeln!(f, "no plan: {problem}"))?;
        self.plan.iter().try_for_each(|plan| plan.fmt(f))
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "working memory  {}", quantity(self.working_bytes as u64, "B"))?;
        writeln!(f, "work            {}", quantity(self.flops, "FLOP"))?;
        writeln!(f, "steps           {} on {}", self.step_count, self.setup)?;
        if let Some(Dispatches { count, adding_parts, barriers, submissions }) = self.dispatches {
            let (whole, plural) = (count - adding_parts, if submissions == 1 { "" } else { "s" });
            write!(f, "dispatches      {whole}, and {adding_parts} that add split sums; ")?;
            writeln!(f, "{barriers} barriers, {submissions} submission{plural}")?;
        }
        for step in &self.host_steps {
            let [kernel, _, nodes] = step.cells(1);
            writeln!(f, "on the host     {kernel}: {}", printable(&nodes))?;
        }
        let Some(steps) = &self.steps else { return Ok(()) };
        let row = |row: Vec<usize>| {
            let [kernel, strategy, nodes] = steps[row[0]].cells(row.len());
            let work = quantity(row.iter().map(|&index| steps[index].flops).sum(), "FLOP");
            [row[0].to_string(), work, kernel, strategy, nodes]
        };
        writeln!(f)?;
        table(f, [">step", ">work", "kernel", "strategy", "nodes"], rows(steps.iter()).into_iter().map(row))
    }
}
