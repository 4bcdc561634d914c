//! `tachy trace compare`.

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Serialize;
use tachy::Tensor;
use tachy::trace::{Difference, Tolerance, shapes_match};

use super::dump::{About, Content, Dump, Entry, FilterArgs, Format};
use super::page;
use crate::files::{self, whisper};
use crate::report::{Outcome, Report, Value, printable, table};

/// How many unmatched names of each side the text lists without `--all`.
const FIRST_UNMATCHED: usize = 8;

/// Find the first tensor in which two traces differ
#[derive(clap::Args)]
#[command(after_help = "Tensors pair by name and occurrence. An element passes if
  |a - b| <= atol + rtol * max(|b|, root mean square of B's tensor)

Exit status: 0 all pairs pass, 1 one does not, 2 no name is in both files, or one is damaged.")]
pub struct Args {
    /// The run in doubt: a Tachy or Whisper trace, or an .npz or .safetensors file
    a: PathBuf,
    /// The reference, in any of those formats
    b: PathBuf,
    /// Also write a page with a chart, a sortable table and heat maps
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// List every unmatched name, not only the first 8
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    tolerance: ToleranceArgs,
    #[command(flatten)]
    filter: FilterArgs,
}

#[derive(clap::Args, Default)]
pub struct ToleranceArgs {
    /// The relative tolerance [default: 2e-4 for f32, 3e-2 for f16, 0.2 for bf16, 1e-10 for f64, 0 for integers]
    #[arg(long, value_parser = tolerance)]
    rtol: Option<f64>,
    /// The absolute tolerance [default: the type's smallest normal number]
    #[arg(long, value_parser = tolerance)]
    atol: Option<f64>,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value| (0.0..f64::INFINITY).contains(value)).ok_or("it must be a number, 0 or more")
}

#[derive(Serialize)]
pub struct Comparison {
    pub a: About,
    pub b: About,
    /// Whether every pair is within tolerance.
    pub passes: bool,
    first_difference: Option<String>,
    /// In the order of the run.
    pub tensors: Vec<Pair>,
    pub only_in_a: Vec<String>,
    pub only_in_b: Vec<String>,
    #[serde(skip)]
    unmatched_limit: usize,
}

#[derive(Serialize)]
pub struct Pair {
    /// With the kernel and nodes of A, or of B if A states none.
    #[serde(flatten)]
    pub entry: Entry,
    /// Such as `f32[1, 1000]`, for A and for B.
    pub shapes: [String; 2],
    pub passes: bool,
    /// One side holds no values, so only statistics are compared.
    statistics_only: bool,
    pub rtol: f64,
    atol: f64,
    /// `None` if the shapes differ.
    #[serde(flatten)]
    pub errors: Option<Errors>,
    #[serde(skip)]
    positions: [usize; 2],
}

#[derive(Serialize)]
pub struct Errors {
    pub max_absolute_error: f64,
    pub max_relative_error: f64,
    pub mean_squared_error: f64,
    pub nan_mismatches: u64,
    pub inf_mismatches: u64,
    pub out_of_tolerance: u64,
    pub worst: Option<Worst>,
}

#[derive(Serialize)]
pub struct Worst {
    coordinates: Vec<usize>,
    a: Value,
    b: Value,
}

impl Args {
    pub fn execute(&self) -> Result<Comparison> {
        self.html.iter().try_for_each(|page| files::ensure_not_input(page, &[&self.a, &self.b]))?;
        let mut dumps = [self.filter.open(&self.a)?, self.filter.open(&self.b)?];
        let comparison = Comparison::new(&mut dumps, &self.tolerance)?;
        self.html.iter().try_for_each(|path| page::write(path, &comparison, &mut dumps))?;
        Ok(Comparison { unmatched_limit: if self.all { usize::MAX } else { FIRST_UNMATCHED }, ..comparison })
    }
}

impl Comparison {
    pub fn new(dumps: &mut [Dump; 2], tolerance: &ToleranceArgs) -> Result<Self> {
        let [a, b] = &*dumps;
        let mut in_b: HashMap<_, _> = b.entries.iter().enumerate().map(|(at, entry)| (&entry.key, at)).collect();
        let (mut matched, mut only_in_a) = (Vec::new(), Vec::new());
        for (at, Entry { key, .. }) in a.entries.iter().enumerate() {
            match in_b.remove(key) {
                Some(other) => matched.push([at, other]),
                None => only_in_a.push(key.clone()),
            }
        }
        let only_in_b: Vec<_> =
            b.entries.iter().filter(|entry| in_b.contains_key(&entry.key)).map(|entry| entry.key.clone()).collect();
        let example = |names: &[String]| names.first().map_or("no tensor".into(), |name| format!("{name:?}"));
        let (first, second) = (example(&only_in_a), example(&only_in_b));
        let paths = (&a.about.path, &b.about.path);
        ensure!(
            !matched.is_empty(),
            "no names in common: {:?} starts with {first}, {:?} with {second}",
            paths.0,
            paths.1
        );
        if b.about.format < a.about.format {
            matched.sort_by_key(|[_, in_b]| *in_b);
        }

        let tensors: Vec<_> = matched.into_iter().filter_map(|at| Pair::new(dumps, at, tolerance)).collect();
        let first_difference = tensors.iter().find(|pair| !pair.passes).map(|pair| pair.entry.key.clone());
        let [a, b] = dumps.each_ref().map(|dump| dump.about.clone());
        let passes = first_difference.is_none() && a.damage.is_empty() && b.damage.is_empty();
        Ok(Self { a, b, passes, first_difference, tensors, only_in_a, only_in_b, unmatched_limit: FIRST_UNMATCHED })
    }

    /// The finding in a sentence, then its details.
    pub fn verdict(&self) -> Vec<String> {
        let count = self.tensors.len();
        let Some(position) = self.tensors.iter().position(|pair| !pair.passes) else {
            let relative = |pair: &Pair| pair.errors.as_ref().map_or(0.0, |errors| errors.max_relative_error);
            let largest = self.tensors.iter().max_by(|a, b| relative(a).total_cmp(&relative(b)));
            let mut lines = vec![match self.passes {
                true => format!("All paired tensors agree ({count})."),
                false => format!("A file is damaged. The paired tensors that can be read agree ({count})."),
            }];
            let describe =
                |pair: &Pair| format!("largest relative error: {:.1e}, in {}", relative(pair), pair.entry.key);
            lines.extend(largest.filter(|pair| relative(pair) > 0.0).map(describe));
            return lines;
        };
        let (pair, failing) = (&self.tensors[position], self.tensors.iter().filter(|pair| !pair.passes).count());
        let Entry { key, kernel, nodes, .. } = &pair.entry;
        let mut lines = vec![format!("First out of tolerance: {key}"), pair.finding()];
        lines.extend((!kernel.is_empty()).then(|| format!("kernel: {kernel}")));
        lines.extend((!nodes.is_empty()).then(|| format!("nodes: {}", nodes.join(", "))));
        lines.push(format!("it is pair {} of {count}; out of tolerance in all: {failing}", position + 1));
        lines
    }
}

impl Pair {
    /// `None` if a side is damaged.
    fn new(dumps: &mut [Dump; 2], positions: [usize; 2], asked: &ToleranceArgs) -> Option<Self> {
        let contents = [0, 1].map(|side| dumps[side].read_if_intact(positions[side]));
        let [Some(a), Some(b)] = contents else { return None };
        let shapes = [&a, &b].map(|side| format!("{}{:?}", side.dtype(), side.dims()));
        let default = Tolerance::for_types(a.dtype(), b.dtype());
        let (rtol, atol) = (asked.rtol.unwrap_or(default.relative), asked.atol.unwrap_or(default.absolute));
        let tolerance = Tolerance { relative: rtol, absolute: atol };
        let statistics_only = [&a, &b].iter().any(|side| matches!(side, Content::Summary(..)));
        let fits = shapes_match(&stored_shape(dumps, a.dims()), &stored_shape(dumps, b.dims()));
        let difference = match (a, b) {
            _ if !fits => None,
            (Content::Values(a), Content::Values(b)) => {
                alike(a, b).and_then(|[a, b]| Difference::between(&a, &b, tolerance)).ok()
            }
            (a, b) => Some(Difference::between_statistics(&a.statistics(), &b.statistics(), tolerance)),
        };
        let [first, second] = [0, 1].map(|side| &dumps[side].entries[positions[side]]);
        let entry = if first.kernel.is_empty() { second } else { first }.clone();
        let passes = difference.as_ref().is_some_and(Difference::passes);
        Some(Self {
            entry,
            shapes,
            passes,
            statistics_only,
            rtol,
            atol,
            errors: difference.map(Errors::from),
            positions,
        })
    }

    /// Both sides' values again, in one shape.
    pub fn read(&self, dumps: &mut [Dump; 2]) -> Result<[Tensor; 2]> {
        Ok(alike(dumps[0].read_values(self.positions[0])?, dumps[1].read_values(self.positions[1])?)?)
    }

    pub fn finding(&self) -> String {
        let Some(errors) = &self.errors else { return format!("shapes differ: {}", self.shapes.join(" and ")) };
        let (count, rtol) = (errors.out_of_tolerance, self.rtol);
        match &errors.worst {
            Some(Worst { coordinates, a, b }) => {
                format!("worst element: {coordinates:?} is {a} in A, {b} in B; elements past rtol {rtol:e}: {count}")
            }
            None if self.passes => "no element differs".into(),
            None => format!("its statistics differ by {:.1e}, at rtol {rtol:e}", errors.max_relative_error),
        }
    }

    /// Its errors, as a table shows them.
    pub fn figures(&self) -> [String; 5] {
        let Some(errors) = &self.errors else { return ["-"; 5].map(String::from) };
        let [absolute, relative, squared] =
            [errors.max_absolute_error, errors.max_relative_error, errors.mean_squared_error]
                .map(|error| if error == 0.0 { "0".into() } else { format!("{error:.1e}") });
        [absolute, relative, squared, errors.nan_mismatches.to_string(), errors.inf_mismatches.to_string()]
    }

    pub fn result(&self) -> &'static str {
        match (self.passes, self.statistics_only) {
            (true, false) => "ok",
            (true, true) => "ok (statistics)",
            (false, _) if self.errors.is_none() => "OTHER SHAPE",
            (false, _) => "DIFFERS",
        }
    }
}

/// What the narrower of the two formats keeps of a shape.
fn stored_shape(dumps: &[Dump; 2], dims: &[usize]) -> Vec<usize> {
    if dumps.iter().any(|dump| dump.about.format == Format::Whisper) { whisper::folded(dims) } else { dims.into() }
}

/// Gives a tensor that a format has folded the other's shape.
fn alike(a: Tensor, b: Tensor) -> tachy::Result<[Tensor; 2]> {
    let unfold = |folded: Tensor, dims: &[usize]| Tensor::from_bytes(folded.dtype(), dims, folded.bytes());
    Ok(match (a, b) {
        (a, b) if shapes_match(a.dims(), b.dims()) => [a, b],
        (a, b) if a.dims().len() < b.dims().len() => [unfold(a, b.dims())?, b],
        (a, b) => unfold(b, a.dims()).map(|b| [a, b])?,
    })
}

impl From<Difference> for Errors {
    fn from(difference: Difference) -> Self {
        Self {
            max_absolute_error: difference.max_absolute,
            max_relative_error: difference.max_relative,
            mean_squared_error: difference.mean_squared,
            nan_mismatches: difference.nan_mismatches,
            inf_mismatches: difference.infinity_mismatches,
            out_of_tolerance: difference.out_of_tolerance,
            worst: difference.worst.map(|worst| Worst {
                coordinates: worst.coordinates,
                a: Value::Float(worst.actual),
                b: Value::Float(worst.expected),
            }),
        }
    }
}

impl Report for Comparison {
    fn outcome(&self) -> Outcome {
        match (self.passes, &self.first_difference) {
            (true, _) => Outcome::Fine,
            (false, Some(_)) => Outcome::Difference,
            (false, None) => Outcome::Error,
        }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let row = |pair: &Pair| {
            let [absolute, relative, squared, nans, infinities] = pair.figures();
            let (name, shape) = (pair.entry.key.clone(), pair.shapes[0].clone());
            [name, shape, absolute, relative, squared, nans, infinities, pair.result().into()]
        };
        let headings = ["tensor", "shape", ">absolute", ">relative", ">MSE", ">NaN", ">Inf", "result"];
        table(f, headings, self.tensors.iter().map(row))?;
        for (side, about, names) in [("A", &self.a, &self.only_in_a), ("B", &self.b, &self.only_in_b)] {
            write!(f, "\n{side}: {about}")?;
            if !names.is_empty() {
                let listed = printable(&names[..names.len().min(self.unmatched_limit)].join(", "));
                let more = if names.len() > self.unmatched_limit { ", and more that --all lists" } else { "" };
                writeln!(f, "  only in {side} ({}): {listed}{more}", names.len())?;
            }
        }
        writeln!(f, "\n{}", self.verdict().iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n  "))
    }
}
