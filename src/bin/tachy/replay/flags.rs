//! rocblas-bench's options, on our command line and in the lines of a log.

use std::num::NonZeroU32;

use anyhow::Result;
use clap::{Arg, ArgAction, ArgMatches, Command};
use tachy::blas::Problem;

/// Options of rocblas-bench that change nothing here, and keys of a profile that say nothing about the call.
pub const IGNORED: [&str; 8] = [
    "initialization",
    "workspace",
    "workspace_size",
    "user_allocated_workspace",
    "api",
    "math_mode",
    "flush_batch_count",
    "flush_memory_size",
];
const IGNORED_SWITCHES: [&str; 3] = ["fortran", "outofplace", "log_function_name"];
const ATOMICS: [&str; 2] = ["atomics_allowed", "atomics_not_allowed"];

#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Repeats {
    /// Timed calls [default: as a log's line says, else 10]
    #[arg(short, long, value_name = "N")]
    pub iters: Option<NonZeroU32>,
    /// Calls before those [default: as a log's line says, else 2]
    #[arg(short = 'j', long = "cold_iters", value_name = "N")]
    pub cold_iters: Option<u32>,
    /// 1 compares a call with the reference, and a difference gives exit status 1
    #[arg(short, long, value_name = "0|1", alias = "norm_check")]
    pub verify: Option<u8>,
}

impl Repeats {
    pub fn or(self, other: Self) -> Self {
        Self {
            iters: self.iters.or(other.iters),
            cold_iters: self.cold_iters.or(other.cold_iters),
            verify: self.verify.or(other.verify),
        }
    }

    /// The calls before the timed ones, and the timed ones.
    pub fn counts(self) -> [u32; 2] {
        [self.cold_iters.unwrap_or(2), self.iters.map_or(10, NonZeroU32::get)]
    }
}

/// The options that describe a call, which come from the library's table.
pub struct RoutineArgs(Vec<(&'static str, String)>);

impl RoutineArgs {
    pub fn first_key(&self) -> Option<&str> {
        self.0.first().map(|(key, _)| *key)
    }

    pub fn problem(&self) -> Result<Problem> {
        Ok(Problem::new(self.0.iter().map(|(key, value)| (*key, value.as_str())))?)
    }
}

fn keys() -> impl Iterator<Item = &'static str> {
    ["function", "precision"].into_iter().chain(Problem::options())
}

fn option(key: &'static str) -> Arg {
    let arg = Arg::new(key).value_name("X").allow_hyphen_values(true).help_heading("Call");
    let (long, help) = match key {
        "function" => (key, "The routine, such as gemm, nrm2_batched or dot_strided_batched_ex"),
        "precision" => (key, "f16_r, bf16_r, f32_r, f64_r, f32_c, f64_c, i8_r, or h, s, d, c, z [default: f32_r]"),
        "m" => ("sizem", "[default: 128]"),
        "n" => ("sizen", "[default: 128]"),
        "k" => ("sizek", "[default: 128]"),
        "kl" | "ku" => (key, "[default: 32]"),
        "side" => (key, "L or R [default: L]"),
        "uplo" => (key, "U or L [default: U]"),
        "diag" => (key, "N or U [default: N]"),
        "batch" => return arg.long(key).hide(true),
        // 2019's spellings.
        "stride_x" => return arg.long(key).alias("stridex").help("[default: as stride_a]"),
        "stride_y" => return arg.long(key).alias("stridey").help("[default: as stride_a]"),
        "alpha" | "batch_count" | "incx" | "incy" => (key, "[default: 1]"),
        _ if key.starts_with("ld") => (key, "[default: 128, or what the matrix needs]"),
        _ if key.starts_with("stride") => (key, "[default: 16384, or what a member needs]"),
        _ if key.starts_with("transpose") => (key, "N, T or C [default: N]"),
        _ if key.ends_with("type") => (key, "[default: from the precision]"),
        _ => (key, "[default: 0]"),
    };
    let short =
        if key == "precision" { Some('r') } else { key.chars().next().filter(|_| key.len() == 1 || key == "function") };
    arg.long(long).short(short).help(help)
}

impl clap::Args for RoutineArgs {
    fn augment_args(command: Command) -> Command {
        let hidden = |name: &'static str| Arg::new(name).long(name).hide(true);
        let switches = IGNORED_SWITCHES.into_iter().chain(ATOMICS).map(|name| hidden(name).action(ArgAction::SetTrue));
        command.args(keys().map(option)).args(IGNORED.map(hidden)).args(switches)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for RoutineArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = keys().filter_map(|key| Some((key, matches.get_one::<String>(key)?.clone())));
        let atomics =
            ATOMICS.into_iter().filter(|mode| matches.get_flag(mode)).map(|mode| ("atomics_mode", mode.into()));
        Ok(Self(given.chain(atomics).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|updated| *self = updated)
    }
}
