//! The `tachy` command, a thin layer over the library. Each subcommand is a module that makes a report.

mod bench;
mod check;
mod completions;
mod demo;
mod denoise;
mod device;
mod devices;
mod files;
mod info;
mod inputs;
mod kernels;
mod pipeline_cache;
mod replay;
mod report;
mod run;
mod step;
mod timing;
mod trace;
mod tune;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::bench::BenchArgs;
use crate::report::{Outcome, print};

/// Runs ONNX networks, BLAS and a denoiser on any Vulkan GPU or on the CPU
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:
  tachy demo
  tachy info model.onnx
  tachy run model.onnx -i input.npy -o outputs.npz
  tachy bench model.onnx --device vulkan
  tachy bench -f gemm -r f32_r -m 512 -n 512 -k 512
  tachy trace compare gpu.trace cpu.trace --html report.html

`tachy SUBCOMMAND --help` has the options and examples of each.
Exit status: 0 fine, 1 a difference was found, 2 an error."
)]
struct Cli<B: BenchArgs> {
    #[command(subcommand)]
    command: Command<B>,
    /// Print the report as JSON
    #[arg(long, global = true, display_order = 100)]
    json: bool,
}

#[derive(Subcommand)]
enum Command<B: BenchArgs> {
    Demo(demo::Args),
    Devices(devices::Args),
    Info(info::Args),
    Run(run::Args),
    Bench(B),
    Check(check::Args),
    Trace(trace::Args),
    Denoise(Box<denoise::Args>),
    Kernels(kernels::Args),
    Tune(tune::Args),
    Completions(completions::Args),
}

fn execute<B: BenchArgs>(Cli { command, json }: Cli<B>) -> Result<Outcome> {
    match command {
        Command::Demo(args) => print(&args.execute()?, json),
        Command::Devices(args) => print(&args.execute()?, json),
        Command::Info(args) => args.report(json),
        Command::Run(args) => print(&args.execute()?, json),
        Command::Bench(args) => args.report(json),
        Command::Check(args) => print(&args.execute()?, json),
        Command::Trace(args) => args.report(json),
        Command::Denoise(args) => print(&args.execute()?, json),
        Command::Kernels(args) => args.report(json),
        Command::Tune(args) => print(&args.execute()?, json),
        Command::Completions(args) => args.print(Cli::<bench::Args>::command()),
    }
}

fn main() -> ExitCode {
    let is_blas = std::env::args_os().any(|word| replay::selects_blas(&word.to_string_lossy()));
    let outcome = if is_blas { execute(Cli::<replay::Args>::parse()) } else { execute(Cli::<bench::Args>::parse()) };
    pipeline_cache::save_all();
    let outcome = outcome.unwrap_or_else(|error| {
        report::complain("error", format_args!("{error:#}"));
        Outcome::Error
    });
    ExitCode::from(outcome as u8)
}
