//! `tachy trace compare`.

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Serialize;
use tachy::trace::INPUT;

use super::dump::{About, Dump, Entry, FilterArgs, Format};
use super::page;
use super::pair::{Pair, ToleranceArgs};
use crate::files::output;
use crate::report::{Outcome, Report, printable, table};

/// How many unmatched names of each side the text lists without `--all`.
const FIRST_UNMATCHED: usize = 8;

/// Find the first tensor in which two traces differ
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tachy trace compare gpu.trace cpu.trace --html report.html
  tachy trace compare gpu.trace reference.npz --rtol 1e-4 --filter '!*Relu*'

Tensors pair by name and occurrence. An element passes if
  |a - b| <= atol + rtol * max(|b|, root mean square of B's tensor)

Exit status: 0 all pairs pass, 1 one does not, 2 no name is in both files, or what passes is only a part.")]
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

#[derive(Serialize)]
pub struct Comparison {
    pub a: About,
    pub b: About,
    /// Whether every pair is within tolerance, and the pairs stand for the whole run.
    pub passes: bool,
    first_difference: Option<String>,
    /// Why they do not.
    incomplete: Option<&'static str>,
    /// In the order of the run.
    pub tensors: Vec<Pair>,
    pub only_in_a: Vec<String>,
    pub only_in_b: Vec<String>,
    #[serde(skip)]
    unmatched_limit: usize,
}

impl Args {
    pub fn execute(&self) -> Result<Comparison> {
        self.html.iter().try_for_each(|page| output::check(page, &[], &[&self.a, &self.b]))?;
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
        let ends_early = [ends_before(a, b, &only_in_b), ends_before(b, a, &only_in_a)];
        if b.about.format < a.about.format {
            matched.sort_by_key(|[_, in_b]| *in_b);
        }

        let tensors: Vec<_> = matched.into_iter().filter_map(|at| Pair::new(dumps, at, tolerance)).collect();
        let first_difference = tensors.iter().find(|pair| !pair.passes).map(|pair| pair.entry.key.clone());
        let [a, b] = dumps.each_ref().map(|dump| dump.about.clone());
        let has_unmatched = !only_in_a.is_empty() || !only_in_b.is_empty();
        let doubts = [
            (!a.damage.is_empty() || !b.damage.is_empty(), "a part of a file cannot be read"),
            (ends_early[0], "A ends before B, and may have been cut short"),
            (ends_early[1], "B ends before A, and may have been cut short"),
            (has_unmatched && tensors.iter().all(|pair| pair.entry.kernel == INPUT), "only inputs are in both files"),
        ];
        let incomplete = doubts.into_iter().find_map(|(holds, why)| holds.then_some(why));
        let (passes, unmatched_limit) = (first_difference.is_none() && incomplete.is_none(), FIRST_UNMATCHED);
        Ok(Self { a, b, passes, first_difference, incomplete, tensors, only_in_a, only_in_b, unmatched_limit })
    }

    /// The finding in a sentence, then its details.
    pub fn verdict(&self) -> Vec<String> {
        let (count, relative) = (self.tensors.len(), Pair::relative_error);
        let Some(position) = self.tensors.iter().position(|pair| !pair.passes) else {
            let largest = self.tensors.iter().max_by(|a, b| relative(a).total_cmp(&relative(b)));
            let mut lines = vec![match self.incomplete {
                None => format!("All paired tensors agree ({count})."),
                Some(why) => format!("Not a pass: {why}. The paired tensors agree ({count})."),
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
        lines.extend(first_jump(&self.tensors[..position]).map(|pair| {
            format!("the error already jumps to {:.1e} at {}, within tolerance", relative(pair), pair.entry.key)
        }));
        lines
    }
}

/// Whether a trace that is not known to be whole lacks the last tensor of `other`.
fn ends_before(dump: &Dump, other: &Dump, only_in_other: &[String]) -> bool {
    let last = other.entries.last().filter(|_| other.about.format != Format::Safetensors);
    !dump.about.notes.is_empty() && last.is_some_and(|last| only_in_other.last() == Some(&last.key))
}

/// A small fault can pass where it happens and fail some layers later. Rounding errors grow more gently than this.
fn first_jump(pairs: &[Pair]) -> Option<&Pair> {
    const JUMP: f64 = 30.0;
    let mut largest = 0.0;
    pairs.iter().find(|pair| {
        let (error, before) = (pair.relative_error(), largest);
        largest = error.max(before);
        error > JUMP * before && error > pair.rtol / 10.0
    })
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
