//! `tachy trace`.

pub mod compare;
pub mod dump;
mod export;
mod heat;
pub mod page;
pub mod pair;
mod show;

use anyhow::Result;

use crate::report::{Outcome, print};

/// Show, compare and export traces of tensors
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tachy run model.onnx -i input.npy --device cpu --trace cpu.trace
  tachy run model.onnx -i input.npy --device vulkan --trace gpu.trace
  tachy trace compare gpu.trace cpu.trace --html report.html
  tachy trace show gpu.trace
  tachy trace export gpu.trace -o tensors.npz

Each file may be a Tachy trace, a Const-me/Whisper trace, an .npz or a .safetensors file.
TACHY_TRACE=FILE traces any program that uses Tachy.")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Show(show::Args),
    Compare(compare::Args),
    Export(export::Args),
}

impl Args {
    pub fn report(&self, json: bool) -> Result<Outcome> {
        match &self.command {
            Command::Show(args) => args.report(json),
            Command::Compare(args) => print(&args.execute()?, json),
            Command::Export(args) => print(&args.execute()?, json),
        }
    }
}
