//! Reads a bench log, or a shell file of bench commands.

use std::collections::HashMap;

use anyhow::{Context, Result, anyhow, bail};
use clap::{Command, CommandFactory, FromArgMatches, Parser};
use tachy::blas::Problem;

use super::flags::{Repeats, RoutineArgs};
use super::shell;
use super::work::{Job, Workload};
use crate::bench;

/// Commands that shell files keep around the benchmarks, and that change nothing about which of them run.
const HARMLESS: [&str; 18] = [
    "cd", "date", "echo", "export", "mkdir", "popd", "printf", "pushd", "pwd", "rm", "rocm-smi", "set", "sleep",
    "source", "touch", "unset", "wait", "exit",
];
/// Commands that run the words after them.
const WRAPPERS: [&str; 11] =
    ["env", "exec", "nice", "nohup", "numactl", "rocprof", "stdbuf", "sudo", "taskset", "time", "timeout"];
/// How the lines of the other logs start, which may share the file.
const OTHER_LOGS: [&str; 7] = ["tachy_", "rocblas_", "- {", "operator ", "kernel ", "error(", "Function name:"];

#[derive(Parser)]
#[command(no_binary_name = true, args_override_self = true, infer_long_args = true, disable_help_flag = true)]
struct RoutineLine {
    #[command(flatten)]
    routine: RoutineArgs,
    #[command(flatten)]
    repeats: Repeats,
    // Every call runs where the replay does.
    #[arg(long = "device", alias = "threads")]
    _device: Option<String>,
    #[arg(long = "json")]
    _json: bool,
}

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct ModelLine {
    #[command(flatten)]
    bench: bench::Args,
    #[arg(long = "json")]
    _json: bool,
}

pub fn read(text: &str, workload: &mut Workload) {
    // A log repeats a few commands many times, so each is parsed once.
    let (mut commands, mut known) = (Vec::<(usize, u64, Vec<u8>)>::new(), HashMap::new());
    for (line, on_line) in shell::logical_lines(text) {
        let is_other_log = |command: &Vec<u8>| {
            let command = String::from_utf8_lossy(command);
            let is_program = |word: &str| word.contains('=') && !word.contains('(') || word.ends_with("rocblas-bench");
            OTHER_LOGS.iter().any(|start| command.trim_start().starts_with(start))
                && !command.split_whitespace().next().is_some_and(is_program)
        };
        for command in on_line.into_iter().take_while(|command| !is_other_log(command)) {
            let index = *known.entry(command).or_insert_with_key(|command| {
                commands.push((line, 0, command.clone()));
                commands.len() - 1
            });
            commands[index].1 += 1;
        }
    }
    let mut parser = RoutineLine::command();
    for (line, calls, command) in commands {
        if let Some(job) = read_command(&command, &mut parser).transpose() {
            workload.add(line, calls, job);
        }
    }
}

fn read_command(command: &[u8], parser: &mut Command) -> Result<Option<Job>> {
    let words = shell::words(command).context("a quote is not closed")?;
    let is_assignment = |word: &&String| word.split_once('=').is_some_and(|(name, _)| !name.contains(['/', '\\']));
    let words = &words[words.iter().take_while(is_assignment).count()..];
    let Some(first) = words.first().map(|word| program(word)).filter(|first| !HARMLESS.contains(first)) else {
        return Ok(None);
    };
    let searched = if WRAPPERS.contains(&first) { words.len() } else { 1 };
    let arguments = (0..searched).find_map(|at| match (program(&words[at]), &words[at + 1..]) {
        ("tachy", [bench, arguments @ ..]) if bench == "bench" => Some(arguments),
        ("rocblas-bench", arguments) => Some(arguments),
        // A variable that holds the program.
        (name, arguments) if name.starts_with('$') && function(arguments).is_some() => Some(arguments),
        _ => None,
    });
    let Some(arguments) = arguments else { bail!("{:?} is not a bench command", words[0]) };
    match function(arguments) {
        Some(name) => {
            // First, because a function that we lack may have options that we lack.
            Problem::check_function(name)?;
            let RoutineLine { routine, repeats, .. } = parse(parser, repaired(arguments))?;
            Ok(Some(Job::routine(routine.problem()?, repeats)))
        }
        None if words.iter().any(|word| program(word) == "rocblas-bench") => bail!("no function is named with -f"),
        None => model(arguments.to_vec()).map(Some),
    }
}

/// From the arguments of `tachy bench MODEL`.
pub fn model(arguments: Vec<String>) -> Result<Job> {
    let command = shlex::try_join(arguments.iter().map(String::as_str))?;
    let ModelLine { bench, .. } = parse(&mut ModelLine::command(), arguments)?;
    Ok(Job::model(command, bench))
}

fn parse<T: FromArgMatches>(parser: &mut Command, arguments: Vec<String>) -> Result<T> {
    let parsed = parser.try_get_matches_from_mut(arguments).and_then(|matches| T::from_arg_matches(&matches));
    parsed.map_err(|error| {
        let text = error.to_string();
        let cause: Vec<_> = text.lines().take_while(|line| !line.is_empty()).map(str::trim).collect();
        anyhow!("{}", cause.join(" ").trim_start_matches("error: "))
    })
}

fn program(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path).trim_end_matches(".exe")
}

fn function(arguments: &[String]) -> Option<&str> {
    let after = arguments.windows(2).rfind(|pair| pair[0] == "-f" || pair[0] == "--function").map(|pair| &*pair[1]);
    after.or_else(|| arguments.iter().find_map(|word| word.strip_prefix("--function=")))
}

/// Mends what rocBLAS writes wrongly: `stride_x` without dashes, and in 2019 `--ldc` without a value.
fn repaired(arguments: &[String]) -> Vec<String> {
    let mend = |(at, word): (usize, &String)| match word.as_str() {
        "stride_x" => Some("--stride_x".into()),
        "--ldc" if arguments.get(at + 1).is_some_and(|next| next.starts_with("--")) => None,
        _ => Some(word.clone()),
    };
    arguments.iter().enumerate().filter_map(mend).collect()
}
