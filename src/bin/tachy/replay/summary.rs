//! rocblas-bench's CSV for each problem, and the table of where a log's time goes.

use std::fmt;

use serde::Serialize;

use super::runner::{Timing, Verified};
use super::work::{Item, Job, Omission, is_lacking};
use crate::device::Setup;
use crate::report::{Outcome, Report, table};
use crate::timing::giga_rate;

/// The rows of the final table. The rest are summed in one.
const SHOWN: usize = 20;

#[derive(Serialize)]
pub struct Row {
    pub command: String,
    line: usize,
    calls: u64,
    #[serde(flatten)]
    pub timing: Option<Timing>,
    #[serde(skip_serializing_if = "Option::is_none")]
    total_ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    share: Option<f64>,
    /// Why this device cannot run it.
    #[serde(skip_serializing_if = "Option::is_none")]
    lacking: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

/// Six figures, as C++ prints them.
fn figure(value: f64) -> String {
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    if rounded == 0.0 || rounded >= 1e-4 { rounded.to_string() } else { format!("{rounded:e}") }
}

impl Row {
    pub fn new(&Item { line, calls, ref job }: &Item) -> Self {
        Self {
            command: job.command(),
            line,
            calls,
            timing: None,
            total_ms: None,
            share: None,
            lacking: None,
            error: None,
        }
    }

    pub fn fail(&mut self, error: &anyhow::Error) {
        *if is_lacking(error) { &mut self.lacking } else { &mut self.error } = Some(format!("{error:#}"));
    }

    fn verification(&self) -> Option<&Verified> {
        self.timing.as_ref()?.verification.as_ref()
    }

    fn differs(&self) -> bool {
        self.verification().is_some_and(|verified| verified.differences > 0)
    }

    /// What the user must hear of at once, and how grave it is.
    pub fn remark(&self) -> Option<(&'static str, String)> {
        match self.verification() {
            Some(Verified { differences: differences @ 1.., compared, .. }) => {
                Some(("difference", format!("{differences} of {compared} elements differ from the reference")))
            }
            Some(Verified { sampled: true, compared, .. }) => {
                Some(("note", format!("verified on a sample of {compared} outputs")))
            }
            _ => {
                self.error.clone().map(|error| ("error", error)).or(self.lacking.clone().map(|lack| ("warning", lack)))
            }
        }
    }

    /// The header and the values of a routine that has been timed.
    pub fn csv(&self, job: &Job) -> Option<String> {
        let (Job::Routine(problem, repeats), Some(timing)) = (job, &self.timing) else { return None };
        let [cold_iters, iters] = repeats.counts().map(|count| count.to_string());
        let mut measured =
            vec![("cold_iters", cold_iters), ("hot_iters", iters), ("rocblas-Gflops", figure(timing.gflops))];
        measured.extend(timing.gbytes_per_s.map(|speed| ("rocblas-GB/s", figure(speed))));
        measured.push(("us", figure(timing.us)));
        if let Some(&Verified { reference_us, norm_error, .. }) = self.verification() {
            let reference = [
                ("CPU-Gflops", giga_rate(problem.flops(), reference_us / 1e3)),
                ("CPU-us", reference_us),
                ("norm_error_1", norm_error),
            ];
            measured.extend(reference.map(|(name, value)| (name, figure(value))));
        }
        let measured = measured.into_iter().map(|(name, value)| (name.into(), format!(" {value}")));
        let (names, values): (Vec<_>, Vec<_>) = problem.columns().into_iter().chain(measured).unzip();
        Some(format!("{}\n{}\n", names.join(","), values.join(",")))
    }
}

#[derive(Serialize)]
pub struct Summary {
    /// `None` in a dry run.
    #[serde(flatten)]
    setup: Option<Setup>,
    /// In the log's order.
    problems: Vec<Row>,
    #[serde(skip_serializing_if = "Option::is_none")]
    total_ms: Option<f64>,
    lacking: Vec<Omission>,
    unreadable: Vec<Omission>,
    #[serde(skip)]
    is_log: bool,
}

impl Summary {
    pub fn new(
        setup: Option<Setup>,
        mut problems: Vec<Row>,
        lacking: Vec<Omission>,
        unreadable: Vec<Omission>,
        is_log: bool,
    ) -> Self {
        problems
            .iter_mut()
            .for_each(|row| row.total_ms = row.timing.as_ref().map(|timing| timing.us * row.calls as f64 / 1e3));
        let total_ms = problems.iter().filter_map(|row| row.total_ms).reduce(|sum, ms| sum + ms);
        for row in &mut problems {
            row.share = row.total_ms.zip(total_ms).map(|(own, all)| own / all.max(f64::MIN_POSITIVE));
        }
        Self { setup, problems, total_ms, lacking, unreadable, is_log }
    }

    fn write_times(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut timed: Vec<_> = self.problems.iter().filter_map(|row| Some((row, row.timing.as_ref()?))).collect();
        timed.sort_by(|(a, _), (b, _)| b.total_ms.unwrap_or(0.0).total_cmp(&a.total_ms.unwrap_or(0.0)));
        let (shown, rest) = timed.split_at(if timed.len() > SHOWN + 1 { SHOWN } else { timed.len() });
        let cells = |rows: &[(&Row, &Timing)], [us, gflops, command]: [String; 3]| {
            let sum = |of: fn(&Row) -> Option<f64>| rows.iter().filter_map(|(row, _)| of(row)).sum::<f64>();
            let (share, total) =
                (format!("{:.1}%", 100.0 * sum(|row| row.share)), format!("{:.3}", sum(|row| row.total_ms)));
            [share, total, calls(rows.iter().map(|(row, _)| row.calls)).to_string(), us, gflops, command]
        };
        let own = |&(row, timing): &(&Row, &Timing)| {
            cells(&[(row, timing)], [format!("{:.2}", timing.us), format!("{:.1}", timing.gflops), row.command.clone()])
        };
        let others = (!rest.is_empty()).then(|| cells(rest, ["".into(), "".into(), format!("{} others", rest.len())]));
        writeln!(f)?;
        table(f, [">share", ">total ms", ">calls", ">us", ">GFLOP/s", "problem"], shown.iter().map(own).chain(others))
    }
}

fn calls(counts: impl Iterator<Item = u64>) -> u64 {
    counts.fold(0, u64::saturating_add)
}

impl Report for Summary {
    fn outcome(&self) -> Outcome {
        let all_failed = self.problems.iter().all(|row| row.lacking.is_some());
        if all_failed || !self.unreadable.is_empty() || self.problems.iter().any(|row| row.error.is_some()) {
            Outcome::Error
        } else if self.problems.iter().any(Row::differs) {
            Outcome::Difference
        } else {
            Outcome::Fine
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.setup {
            Some(_) if !self.is_log => return Ok(()),
            Some(setup) => {
                self.write_times(f)?;
                writeln!(f, "\ndevice      {setup}\ntotal       {:.3} ms", self.total_ms.unwrap_or(0.0))?;
            }
            None => {
                let cells = |row: &Row| [row.line.to_string(), row.calls.to_string(), row.command.clone()];
                table(f, [">line", ">calls", "problem"], self.problems.iter().map(cells))?;
                writeln!(f)?;
            }
        }
        let of = |wanted: fn(&Row) -> bool| self.problems.iter().filter(move |row| wanted(row)).map(|row| row.calls);
        let sound = || of(|row| row.lacking.is_none() && row.error.is_none());
        writeln!(f, "calls       {}, {} distinct", calls(sound()), sound().count())?;
        let counts = [
            ("differing", calls(of(Row::differs))),
            ("lacking", calls(self.lacking.iter().map(|lack| lack.calls).chain(of(|row| row.lacking.is_some())))),
            ("failed", calls(of(|row| row.error.is_some()))),
            ("unreadable", calls(self.unreadable.iter().map(|line| line.calls))),
        ];
        counts.iter().filter(|(_, count)| *count > 0).try_for_each(|(name, count)| writeln!(f, "{name:<12}{count}"))
    }
}
