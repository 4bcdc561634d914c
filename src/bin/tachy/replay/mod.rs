//! `tachy bench -f`, `--replay` and `--yaml`.

mod flags;
mod profile;
mod runner;
mod script;
mod shell;
mod summary;
mod work;

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tachy::weights::reject_placeholder;

use self::flags::{Repeats, RoutineArgs};
use self::runner::Runner;
use self::summary::{Row, Summary};
use self::work::{Job, Workload};
use crate::bench::BenchArgs;
use crate::device::DeviceArgs;
use crate::files::text;
use crate::report::{Outcome, complain, print, printable, show};

/// Time a BLAS call as rocblas-bench does, or all the calls in a log of Tachy's or rocBLAS's
#[derive(clap::Args)]
#[command(
    args_override_self = true,
    infer_long_args = true,
    group = clap::ArgGroup::new("source").args(["function", "replay", "yaml"]).required(true),
    after_help = "Examples:
  tachy bench -f gemm -r f32_r -m 512 -n 512 -k 512 --transposeB T -v 1
  tachy bench -f nrm2_strided_batched -r d -n 1000 --batch_count 64 --device vulkan
  tachy bench --replay bench.log
  tachy bench --yaml profile.yaml --dry-run"
)]
pub struct Args {
    /// A bench log, or a shell file of bench commands; - is standard input. It is parsed, never run by a shell
    #[arg(long, value_name = "LOG")]
    replay: Option<PathBuf>,
    /// A profile; - is standard input
    #[arg(long, value_name = "PROFILE")]
    yaml: Option<PathBuf>,
    /// List the problems, and run nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    repeats: Repeats,
    #[command(flatten)]
    device: DeviceArgs,
    #[command(flatten)]
    routine: RoutineArgs,
}

/// Whether a word of the command line asks for these options in place of a model's.
pub fn selects_blas(word: &str) -> bool {
    word.starts_with("-f") || matches!(word.split('=').next(), Some("--function" | "--replay" | "--yaml"))
}

fn read_log(path: &Path, is_profile: bool, repeats: Repeats) -> Result<Workload> {
    ensure!(!tachy::is_log_file(path), "{path:?} is also where this run would log; copy it, or set TACHY_LAYER=0");
    let mut bytes = Vec::new();
    let read = if path == "-" { std::io::stdin().read_to_end(&mut bytes).map(|_| bytes) } else { std::fs::read(path) };
    let bytes = read.with_context(|| format!("{path:?}"))?;
    reject_placeholder(&bytes).with_context(|| format!("{path:?}"))?;
    // A byte that is no character spoils only its own line, which may well be a comment.
    let (lines, mut workload) = (text::decode(&bytes).lines, Workload::new(repeats));
    (if is_profile { profile::read } else { script::read })(&lines, &mut workload);
    let other = if is_profile { "a bench log needs --replay" } else { "a profile needs --yaml" };
    ensure!(!workload.is_empty(), "the log has no call to replay; {other}");
    Ok(workload)
}

/// The distinct BLAS calls of a bench log or of a profile. A line that cannot be read is an error.
pub fn calls(path: &Path, is_profile: bool) -> Result<Vec<tachy::blas::Problem>> {
    let workload = read_log(path, is_profile, Repeats::default())?;
    if let Some(line) = workload.unreadable.first() {
        bail!("{path:?}: {line}");
    }
    workload.lacking.iter().for_each(|lack| complain("warning", lack));
    let call = |job| if let Job::Routine(problem, _) = job { Some(*problem) } else { None };
    Ok(workload.items.into_iter().filter_map(|item| call(item.job)).collect())
}

impl Args {
    fn workload(&self) -> Result<Workload> {
        if let Some(path) = self.replay.as_ref().or(self.yaml.as_ref()) {
            return read_log(path, self.yaml.is_some(), self.repeats);
        }
        let mut workload = Workload::new(self.repeats);
        workload.add(1, 1, Ok(Job::routine(self.routine.problem()?, Repeats::default())));
        Ok(workload)
    }
}

impl BenchArgs for Args {
    fn report(&self, json: bool) -> Result<Outcome> {
        let is_log = self.replay.is_some() || self.yaml.is_some();
        if let Some(key) = self.routine.first_key().filter(|_| is_log) {
            bail!("the option {key} goes with -f; a log's lines have their own");
        }
        let Workload { items, lacking, unreadable, .. } = self.workload()?;
        unreadable.iter().for_each(|line| complain("error", line));
        lacking.iter().for_each(|lack| complain("warning", lack));
        let runner = (!self.dry_run).then(|| Runner::new(&self.device)).transpose()?;
        let mut rows = Vec::new();
        for (number, item) in items.iter().enumerate() {
            let place = if is_log { format!("line {}: ", item.line) } else { String::new() };
            let mut row = Row::new(item);
            if let Some(runner) = runner.as_ref().filter(|_| is_log) {
                complain(
                    &format!("{}/{} on {}", number + 1, items.len(), runner.device(&item.job)),
                    printable(&row.command),
                );
            }
            item.job.notices().iter().for_each(|notice| complain("note", format_args!("{place}{notice}")));
            match runner.as_ref().map(|runner| runner.run(&item.job)).transpose() {
                Ok(timing) => row.timing = timing,
                Err(error) if is_log => row.fail(&error),
                Err(error) => return Err(error),
            }
            row.remark().inspect(|(level, remark)| complain(level, format_args!("{place}{remark}")));
            let csv = row.csv(&item.job).filter(|_| !json);
            rows.push(row);
            if !csv.map_or(Ok(true), |csv| show(&csv))? {
                break;
            }
        }
        print(&Summary::new(runner.map(|runner| runner.setup()), rows, lacking, unreadable, is_log), json)
    }
}
