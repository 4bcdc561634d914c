//! Logs BLAS calls in rocBLAS's formats.

mod fields;
mod lines;

use std::sync::atomic::Ordering::Relaxed;

pub use fields::{Listing, TYPE_KEYS};
pub use lines::{Described, atomics_name};

use super::Context;
use super::call::Call;
use super::execute::AnyScalars;
use super::lower::Scalars;
use super::schema::Kind;
use crate::error::Result;
use crate::kernel::LinearPlan;
use crate::kernel::complex::complex;
use crate::kernel::linear::{Factor, Linear, LinearOp, Pattern, Shaped};
use crate::log::tree::{self, argument};
use crate::log::{Layer, text};

impl Context {
    /// Traces a function that is no routine, with its one value if it has any.
    pub fn trace(&self, function: &str, value: Option<&dyn std::fmt::Display>) {
        if self.log.is_on() {
            let (value, allowed) = (value.map(|value| format!(",{value}")), self.atomics_allowed.load(Relaxed));
            let line = || format!("tachy_{function}{},{}", value.as_deref().unwrap_or(""), atomics_name(allowed));
            self.log.begin(|layer| (layer == Layer::Trace).then(line));
        }
    }

    /// # Safety
    /// As for `call`.
    #[cold]
    pub(super) unsafe fn run_logged(&self, call: &Call) -> Result<()> {
        let mut described =
            Described { call: *call, scalars: [None; _], atomics_allowed: self.atomics_allowed.load(Relaxed) };
        let mut is_read = false;
        let mut entry = self.log.begin(|layer| {
            // A scalar on a GPU is waited for, so only if a line shows it.
            if !is_read && (layer != Layer::Profile || call.function.routine.kind == Kind::Gemm) {
                (described.scalars, is_read) = (std::array::from_fn(|index| read_scalar(call, index)), true);
            }
            Some(described.line(layer))
        });
        let wait = || if self.log.has_times() { self.synchronize() } else { Ok(()) };
        wait()?;
        entry.restart_clock();
        // SAFETY: passed on.
        unsafe { self.run(call) }.and_then(|()| wait()).inspect_err(tree::note_failure)
    }

    /// Adds a kernel to the tree, if the call wants one. Without a plan it is the reference, on the host.
    #[inline(always)]
    pub(super) fn note_kernel(&self, linear: &Linear, plan: Option<&LinearPlan>) {
        if self.log.is_on() && tree::is_open() {
            let in_order = LinearPlan { workspace_bytes: 0, strategy: "reference", tile: [1, 1], workers: 1 };
            let (device, plan) = plan.map_or(("cpu", &in_order), |plan| (&self.device().id, plan));
            add_kernel(linear, plan, device);
        }
    }
}

fn read_scalar(call: &Call, index: usize) -> Option<num_complex::Complex64> {
    let shown = index < call.function.routine.data.len() && call.function.shows_value(index);
    let format = shown.then(|| call.type_of(index))??.format();
    match (AnyScalars { call, leave_on: None, failure: None }).factor(index, format, true) {
        Ok(Factor::Value(value)) => Some(complex(value)),
        _ => None,
    }
}

#[cold]
fn add_kernel(linear: &Linear, plan: &LinearPlan, device: &str) {
    let size = |name, size: usize| argument(name, "size", size);
    let mut arguments = vec![size("batch", linear.batch), size("m", linear.m), size("n", linear.n)];
    let mut fused = Vec::new();
    match linear.op {
        LinearOp::Fold { fold, .. } => arguments.push(argument("fold", "name", format!("{fold:?}").to_lowercase())),
        LinearOp::Product { k, alpha, beta, .. } | LinearOp::Rank { k, alpha, beta, .. } => {
            arguments.push(size("k", k));
            let steps = [("alpha", alpha != Factor::ONE), ("beta", beta != Factor::ZERO)];
            fused.extend(steps.into_iter().filter_map(|(name, needed)| needed.then_some(name)));
        }
        _ => {}
    }
    if let Some(Shaped { pattern: Pattern { storage, fill, below, above, .. }, transposed, .. }) = linear.shaped() {
        let shape = format!("{storage:?} {fill:?} -{below}..{above}{}", if *transposed { " transposed" } else { "" });
        arguments.push(argument("shaped", "pattern", shape.to_lowercase()));
    }
    { *linear }.for_each_array(|used| {
        if !used.size.contains(&0) {
            let role = if used.reads && used.writes {
                "inout"
            } else if used.writes {
                "out"
            } else {
                "in"
            };
            let conjugate = if used.array.conjugate { " conjugated" } else { "" };
            let layout = format!("{} by {:?}{conjugate}", text::sizes(&used.size), used.array.strides);
            arguments.push(argument(role, used.array.format, layout));
        }
    });
    let _operator = tree::open(&tree::line(format_args!("operator {}", linear.name()), arguments));
    let chosen = [
        argument("strategy", "name", plan.strategy),
        argument("tile", "shape", text::sizes(&plan.tile)),
        argument("fused", "steps", fused.join(",")),
        argument("workspace", "bytes", plan.workspace_bytes),
    ];
    let arguments = chosen.into_iter().chain(tree::placement(device, plan.workers));
    tree::open(&tree::line(format_args!("kernel {}", linear.name()), arguments));
}
