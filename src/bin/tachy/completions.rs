//! `tachy completions`.

use anyhow::Result;
use clap::{Arg, Args as _, Command};
use clap_complete::Shell;

use crate::replay;
use crate::report::{Outcome, show_verbatim};

/// Print a script that completes this command in a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tachy completions bash > tachy.bash
  tachy completions zsh > _tachy
  tachy completions fish > tachy.fish

Put the file in ~/.local/share/bash-completion/completions, in a folder of zsh's fpath, or in
~/.config/fish/completions.")]
pub struct Args {
    /// The shell that will read the script
    shell: Shell,
}

impl Args {
    pub fn print(&self, tachy: Command) -> Result<Outcome> {
        let mut tachy =
            tachy.mut_subcommand("bench", with_blas_options).mut_subcommands(|it| it.mut_args(with_choices));
        // The generator would panic on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut tachy, "tachy", &mut script);
        show_verbatim(&script).map(|_| Outcome::Fine)
    }
}

/// A shell cannot tell the two forms of `bench` apart, so it gets the options of both.
fn with_blas_options(bench: Command) -> Command {
    let blas = replay::Args::augment_args(Command::new("blas"));
    blas.get_arguments().filter(|option| !option.is_hide_set()).fold(bench, |bench, option| {
        if bench.get_arguments().any(|known| known.get_long() == option.get_long()) {
            return bench;
        }
        let short = option.get_short().filter(|&short| bench.get_arguments().all(|it| it.get_short() != Some(short)));
        bench.arg(option.clone().short(short))
    })
}

/// The library parses these options' values, so clap does not know them.
fn with_choices(option: Arg) -> Arg {
    match option.get_long() {
        Some("device") => option.value_parser(["auto", "cpu", "vulkan"]),
        Some("precision") => option.value_parser(["f32", "f16"]),
        _ => option,
    }
}
