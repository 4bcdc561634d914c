//! The `tachy` command, a thin layer over the library. Each subcommand is a module that makes a report.

mod bench;
mod demo;
mod device;
mod devices;
mod files;
mod info;
mod inputs;
mod kernels;
mod report;
mod run;
mod timing;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::report::{Outcome, print};

/// Runs ONNX networks on any Vulkan GPU or on the CPU.
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:
  tachy demo
  tachy info model.onnx
  tachy run model.onnx -i input.npy -o outputs.npz
  tachy bench model.onnx --device vulkan

Exit status: 0 fine, 1 a difference was found, 2 an error."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print the report as JSON
    #[arg(long, global = true, display_order = 100)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Args),
    Devices(devices::Args),
    Info(info::Args),
    Run(run::Args),
    Bench(bench::Args),
    Kernels(kernels::Args),
}

fn execute(Cli { command, json }: Cli) -> Result<Outcome> {
    match command {
        Command::Demo(args) => print(&args.execute()?, json),
        Command::Devices(args) => print(&args.execute()?, json),
        Command::Info(args) => print(&args.execute()?, json),
        Command::Run(args) => print(&args.execute()?, json),
        Command::Bench(args) => print(&args.execute()?, json),
        Command::Kernels(args) if args.time => print(&args.time()?, json),
        Command::Kernels(args) => print(&args.check()?, json),
    }
}

fn main() -> ExitCode {
    let outcome = execute(Cli::parse()).unwrap_or_else(|error| {
        report::complain("error", format_args!("{error:#}"));
        Outcome::Error
    });
    ExitCode::from(outcome as u8)
}
