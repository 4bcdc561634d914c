//! `--trace` and its options.

use std::path::PathBuf;

use anyhow::Result;
use tachy::Handle;
use tachy::trace::{Options, Patterns};

#[derive(clap::Args)]
#[command(next_help_heading = "Tracing")]
pub struct TraceArgs {
    /// Record the inputs and every stored tensor, for `tachy trace`
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Record only these names: a list with commas, where * matches anything and ! excludes
    #[arg(long, value_name = "PATTERNS", requires = "trace")]
    trace_filter: Option<Patterns>,
    /// Also store and record these tensors, which fusion would hide
    #[arg(long, value_name = "PATTERNS", requires = "trace")]
    trace_pin: Option<Patterns>,
    /// Record statistics, and no values
    #[arg(long, requires = "trace")]
    trace_statistics_only: bool,
    /// A limit on the size of the trace
    #[arg(long, value_name = "N", requires = "trace")]
    trace_max_bytes: Option<u64>,
}

impl TraceArgs {
    /// The trace stays even if `work` fails, since it shows how far that got.
    pub fn around<T>(&self, handle: &Handle, work: impl FnOnce() -> tachy::Result<T>) -> Result<T> {
        let Some(path) = &self.trace else { return Ok(work()?) };
        let options = Options {
            filter: self.trace_filter.clone(),
            pin: self.trace_pin.clone(),
            statistics_only: self.trace_statistics_only,
            max_bytes: self.trace_max_bytes,
        };
        handle.create_trace(path, &options)?;
        let (outcome, closed) = (work(), handle.close_trace());
        Ok(outcome.and_then(|done| closed.map(|()| done))?)
    }
}
