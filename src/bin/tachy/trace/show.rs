//! `tachy trace show`.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Serialize;
use tachy::{DType, Tensor};

use super::dump::{About, Content, Entry, FilterArgs};
use crate::report::{Outcome, Report, Value, print, printable, table};

/// How many values of one tensor are printed without `--all`, and how many on a line.
const FIRST_VALUES: usize = 256;
const LINE_VALUES: usize = 8;

/// List a trace's tensors, or print one
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tachy trace show gpu.trace
  tachy trace show gpu.trace logits --all")]
pub struct Args {
    /// A trace, or an .npz or .safetensors file
    file: PathBuf,
    /// Print this tensor; NAME#2 is the second of that name
    #[arg(conflicts_with = "filter")]
    name: Option<String>,
    /// Print all of its values, not only the first 256
    #[arg(long, requires = "name")]
    all: bool,
    #[command(flatten)]
    filter: FilterArgs,
}

#[derive(Serialize)]
struct Listing {
    #[serde(flatten)]
    about: About,
    tensors: Vec<Listed>,
}

/// The range and the mean are those of the finite elements.
#[derive(Serialize)]
struct Listed {
    #[serde(flatten)]
    entry: Entry,
    #[serde(rename = "type")]
    dtype: &'static str,
    shape: Vec<usize>,
    min: Option<Value>,
    max: Option<Value>,
    mean: Option<Value>,
    nan_count: u64,
    inf_count: u64,
    f16_overflow_count: u64,
}

#[derive(Serialize)]
struct Printed {
    #[serde(flatten)]
    listed: Listed,
    /// `None` if the trace holds only statistics.
    #[serde(serialize_with = "all_values")]
    values: Option<Tensor>,
    #[serde(skip)]
    limit: usize,
}

impl Args {
    pub fn report(&self, json: bool) -> Result<Outcome> {
        let mut dump = self.filter.open(&self.file)?;
        let Some(name) = &self.name else {
            let positions = 0..dump.entries.len();
            let list = |at| dump.read_if_intact(at).map(|content| Listed::new(&dump.entries[at], &content));
            let tensors = positions.filter_map(list).collect();
            return print(&Listing { about: dump.about, tensors }, json);
        };
        let position = dump.entries.iter().position(|entry| entry.key == *name);
        let position = position.with_context(|| format!("{:?} has no tensor {name:?}", self.file))?;
        let content = dump.read(position)?;
        let listed = Listed::new(&dump.entries[position], &content);
        let values = if let Content::Values(tensor) = content { Some(tensor) } else { None };
        print(&Printed { listed, values, limit: if self.all { usize::MAX } else { FIRST_VALUES } }, json)
    }
}

impl Listed {
    fn new(entry: &Entry, content: &Content) -> Self {
        let statistics = content.statistics();
        let figure = |value: f64| (!value.is_nan()).then_some(Value::Float(value));
        // Statistics are f64, which holds integers exactly only up to 2^53.
        let whole = |value| match value {
            Value::Float(value) if !content.dtype().is_float() && value.abs() < 2f64.powi(53) => {
                Value::Int(value as i128)
            }
            other => other,
        };
        Self {
            entry: entry.clone(),
            dtype: content.dtype().name(),
            shape: content.dims().into(),
            min: figure(statistics.min).map(whole),
            max: figure(statistics.max).map(whole),
            mean: figure(statistics.mean),
            nan_count: statistics.nans,
            inf_count: statistics.infinities,
            f16_overflow_count: statistics.f16_overflows,
        }
    }
}

fn list<'a>(f: &mut fmt::Formatter, tensors: impl IntoIterator<Item = &'a Listed>) -> fmt::Result {
    let row = |tensor: &Listed| {
        let figures = [tensor.min, tensor.max, tensor.mean];
        let [min, max, mean] = figures.map(|value| value.map_or("-".into(), |value| value.to_string()));
        let [nans, infinities, overflows] =
            [tensor.nan_count, tensor.inf_count, tensor.f16_overflow_count].map(|count| count.to_string());
        let (Entry { key, kernel, .. }, shape) = (&tensor.entry, format!("{}{:?}", tensor.dtype, tensor.shape));
        [key.clone(), shape, min, max, mean, nans, infinities, overflows, kernel.clone()]
    };
    let headings = ["tensor", "shape", ">min", ">max", ">mean", ">NaN", ">Inf", ">over f16", "kernel"];
    table(f, headings, tensors.into_iter().map(row))
}

impl Report for Listing {}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        list(f, &self.tensors)?;
        write!(f, "\n{} tensor{} in {}", self.tensors.len(), if self.tensors.len() == 1 { "" } else { "s" }, self.about)
    }
}

fn all_values<S: serde::Serializer>(tensor: &Option<Tensor>, serializer: S) -> Result<S::Ok, S::Error> {
    match tensor {
        Some(tensor) => serializer.collect_seq(Value::all(tensor)),
        None => serializer.serialize_none(),
    }
}

impl Report for Printed {}

/// Each line starts with the coordinates of its first value. Floats have as many figures as tell them apart.
impl fmt::Display for Printed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        list(f, [&self.listed])?;
        if !self.listed.entry.nodes.is_empty() {
            writeln!(f, "nodes: {}", printable(&self.listed.entry.nodes.join(", ")))?;
        }
        let Some(tensor) = &self.values else { return writeln!(f, "\nThe trace holds only its statistics.") };
        let (dims, mut at) = (tensor.dims(), vec![0; tensor.dims().len()]);
        for value in Value::all(tensor).take(self.limit) {
            if at.last().is_none_or(|column| column % LINE_VALUES == 0) {
                write!(f, "\n{at:?}")?;
            }
            match value {
                Value::Float(value) if tensor.dtype() == DType::F64 => write!(f, " {value:?}")?,
                Value::Float(value) => write!(f, " {:?}", value as f32)?,
                Value::Int(value) => write!(f, " {value}")?,
            }
            for (index, size) in at.iter_mut().zip(dims).rev() {
                *index = (*index + 1) % size;
                if *index > 0 {
                    break;
                }
            }
        }
        match dims.iter().product::<usize>().saturating_sub(self.limit) {
            0 => writeln!(f),
            left => writeln!(f, "\nand {left} more, which --all prints"),
        }
    }
}
