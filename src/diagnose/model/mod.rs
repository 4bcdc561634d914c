//! Checks each step of a model's plan alone, on the inputs that the CPU computes for it.
//!
//! No step sees another's errors, so a step that fails is at fault, and the outputs' errors are otherwise drift.

mod judge;
mod overflow;
mod repro;
mod restore;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;

pub use self::overflow::Overflow;
pub use self::repro::Repro;
use crate::cpu::Cpu;
use crate::error::{Result, Status};
use crate::executor::inspect::{DeviceRun, HostRun, Inspection};
use crate::executor::{Executor, Input, StepReport};
use crate::handle::Handle;
use crate::kernel::{Body, DeviceKind, Kernel, Op, View};
use crate::plan::Plan;
use crate::program::{byte_runs, gather};
use crate::tensor::Tensor;
use crate::trace::{Difference, Tolerance};

/// How far beyond each end of its output a step is watched for stray writes.
const GUARD_BYTES: usize = 1024;

/// How to check a model.
#[derive(Clone, Debug, Default)]
pub struct CheckOptions {
    /// How many of each step's elements the reference computes: this many spread evenly, and this many each of those
    /// farthest from the CPU's in absolute and in relative terms. By default 8 to 256, fewer where sums are long.
    pub samples: Option<usize>,
}

/// What [`check_model`] found.
#[derive(Clone, Debug)]
pub struct ModelCheck {
    /// Each step of the plan, in order.
    pub steps: Vec<StepCheck>,
    /// For each output, how far a whole prediction is from the CPU's. Empty if a faulty step made it fail, if it draws
    /// random numbers, or if rounding has tipped a shape.
    pub drift: Vec<Difference>,
    /// Whether the steps, each right alone, give other bits in one run than in turn: a fault in how they are ordered.
    pub interference: bool,
    /// The tensors that half precision rounds to infinity, or to almost nothing, with these inputs.
    pub overflows: Vec<Overflow>,
}

/// How one step fared.
#[derive(Clone, Debug)]
pub struct StepCheck {
    /// Its kernel and its ONNX nodes.
    pub step: StepReport,
    /// Whether it is right.
    pub verdict: Verdict,
    /// Its output against the CPU's, if both ran.
    pub difference: Option<Difference>,
}

/// Whether a step is right.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Rounding explains its errors.
    Passed,
    /// It runs on the host; or it has no reference, as the caller's own code and a random seed. Later steps read its result.
    Skipped,
    /// It gave a wrong value, wrote where it must not, or ended in an error.
    Faulty(String),
}

impl ModelCheck {
    /// The index of the first faulty step.
    pub fn first_fault(&self) -> Option<usize> {
        self.steps.iter().position(|step| matches!(step.verdict, Verdict::Faulty(_)))
    }

    /// The nodes whose tensors overflow, as [`Handle::with_keep_f32`] takes them.
    pub fn overflowing_nodes(&self) -> String {
        // These two mean something in a pattern, so a star stands for them.
        Vec::from_iter(self.overflows.iter().map(|overflow| overflow.node.replace([',', '!'], "*"))).join(",")
    }

    /// Whether nothing is at fault, and nothing overflows. Drift is no fault.
    pub fn passes(&self) -> bool {
        self.first_fault().is_none() && !self.interference && self.overflows.is_empty()
    }
}

/// Runs each step of `executor`'s plan for `inputs` alone and judges it, then predicts once to measure the drift.
///
/// A fault is a finding, not an error. The loss of the device is an error that names the step's nodes.
pub fn check_model(executor: &mut Executor, inputs: &[Input], options: &CheckOptions) -> Result<ModelCheck> {
    let (mut steps, mut overflows, mut expected, mut is_random) = (Vec::new(), Vec::new(), None, false);
    let skipped = |step: &StepReport| StepCheck { step: step.clone(), verdict: Verdict::Skipped, difference: None };
    let listed = executor.inspect(inputs, &mut |inspection| {
        steps.extend(inspection.earlier[steps.len()..].iter().map(skipped));
        let (own, outputs) = check_steps(inspection, options)?;
        steps.extend(own);
        overflows.extend(overflow::find(inspection, &witness(inspection.handle))?);
        let Plan { kernels, updates, .. } = inspection.plan();
        is_random |= kernels.iter().any(draws_seed);
        // Only the plan of a whole network has updates.
        expected = (!updates.is_empty()).then_some(outputs);
        Ok(())
    });
    let mut check = ModelCheck { steps, drift: Vec::new(), interference: false, overflows };
    let whole = listed.and_then(|listed| {
        check.steps.extend(listed[check.steps.len()..].iter().map(skipped));
        executor.twin(executor.handle())?.predict(inputs)
    });
    let whole = match whole {
        Err(error) if !check.passes() && error.status() != Status::DeviceLost => return Ok(check),
        prediction => prediction?.outputs,
    };
    let is_whole = expected.is_some();
    if is_random {
        return Ok(check);
    }
    let Some(expected) = expected.or_else(|| predict_on_cpu(executor, inputs)) else {
        return Ok(check);
    };
    if whole.iter().map(Tensor::dims).eq(expected.iter().map(Tensor::dims)) {
        check.drift =
            whole.iter().zip(&expected).map(|(found, expected)| compare(found, expected)).collect::<Result<_>>()?;
    }
    if is_whole && check.passes() && !check.drift.iter().all(Difference::passes) {
        executor.inspect(inputs, &mut |inspection| {
            is_same_in_turn(inspection, &whole).map(|same| check.interference = !same)
        })?;
    }
    Ok(check)
}

fn draws_seed(kernel: &Kernel) -> bool {
    kernel.expr.code.iter().any(|instruction| instruction.op == Op::Entropy)
}

/// `None` if only the device can run the network, as with a stage that is a shader.
fn predict_on_cpu(executor: &Executor, inputs: &[Input]) -> Option<Vec<Tensor>> {
    let handle = Handle { backend: witness(executor.handle()), device_allocator: None, ..executor.handle().clone() };
    Some(executor.twin(&handle).ok()?.predict(inputs).ok()?.outputs)
}

/// Reports show the largest error alone, so a NaN or an infinity on one side makes that infinite.
fn compare(found: &Tensor, expected: &Tensor) -> Result<Difference> {
    let mut difference = Difference::between(found, expected, Tolerance::for_types(found.dtype(), expected.dtype()))?;
    if difference.nan_mismatches + difference.infinity_mismatches > 0 {
        (difference.max_absolute, difference.max_relative) = (f64::INFINITY, f64::INFINITY);
    }
    Ok(difference)
}

/// The CPU that a device is compared with. The CPU itself gets a second opinion from another instruction set.
fn witness(handle: &Handle) -> Arc<Cpu> {
    if handle.device().kind == DeviceKind::Cpu { handle.cpu.baseline().into() } else { handle.cpu.clone() }
}

/// Also gives the CPU's outputs.
fn check_steps(inspection: &mut Inspection, options: &CheckOptions) -> Result<(Vec<StepCheck>, Vec<Tensor>)> {
    let (cpu, reports) = (witness(inspection.handle), inspection.steps());
    let (mut host, mut device) = inspection.runs()?;
    let mut steps = Vec::new();
    for (index, step) in reports.into_iter().enumerate() {
        let (verdict, difference) = check_step(&mut host, &mut device, &cpu, index, options)?;
        steps.push(StepCheck { step, verdict, difference });
    }
    Ok((steps, host.outputs()?))
}

fn check_step(
    host: &mut HostRun,
    device: &mut DeviceRun,
    cpu: &Cpu,
    step: usize,
    options: &CheckOptions,
) -> Result<(Verdict, Option<Difference>)> {
    let kernel = &host.plan.kernels[step];
    let lacks_reference = matches!(kernel.body, Body::Custom { .. }) || draws_seed(kernel);
    if !lacks_reference {
        host.step(step, Some(cpu))?;
    }
    for view in kernel.reads().filter(|view| !host.is_constant(view.buffer)) {
        device.write(view.buffer, view.byte_range().start, &host.bytes(view.buffer)[view.byte_range()])?;
    }
    let (buffer, range) = (kernel.out.buffer, kernel.out.byte_range());
    let window = range.start.saturating_sub(GUARD_BYTES)..host.bytes(buffer).len().min(range.end + GUARD_BYTES);
    let out = View { offset: kernel.out.offset - window.start / kernel.out.dtype.size(), ..kernel.out.clone() };
    // With every bit flipped, an element that is never written cannot be right by luck.
    let mut before = host.bytes(buffer)[window.clone()].to_vec();
    byte_runs(&out).for_each(|run| before[run].iter_mut().for_each(|byte| *byte = !*byte));
    device.write(buffer, window.start, &before)?;
    match device.step(step) {
        Err(error) if lacks_reference || matches!(error.status(), Status::DeviceLost | Status::MemoryError) => {
            return Err(host.blame(step, error).context(format_args!("step {step}")));
        }
        Err(error) => return Ok((Verdict::Faulty(format!("it failed: {error}")), None)),
        Ok(()) => {}
    }
    let after = device.read(buffer, window.clone())?;
    if lacks_reference {
        copy_runs(&out, &after, &mut host.bytes_mut(buffer)[window]);
        return Ok((Verdict::Skipped, None));
    }
    let (found, expected) = (gather(&out, &after)?, gather(&kernel.out, host.bytes(buffer))?);
    copy_runs(&out, &after, &mut before);
    let fault = judge::find_fault(host, step, &found, &expected, options.samples)?;
    let fault = fault.or_else(|| stray_write(&before, &after, out.byte_range()));
    Ok((fault.map_or(Verdict::Passed, Verdict::Faulty), Some(compare(&found, &expected)?)))
}

fn copy_runs(view: &View, from: &[u8], to: &mut [u8]) {
    byte_runs(view).for_each(|run| to[run.clone()].copy_from_slice(&from[run]));
}

fn stray_write(allowed: &[u8], found: &[u8], out: Range<usize>) -> Option<String> {
    let byte = allowed.iter().zip(found).position(|(allowed, found)| allowed != found)?;
    let (offset, span) = (byte as isize - out.start as isize, out.len());
    Some(format!("it wrote outside its output, which spans {span} bytes, at byte {offset}"))
}

/// Whether the device gives the bits of a `whole` run when it waits after each step.
fn is_same_in_turn(inspection: &mut Inspection, whole: &[Tensor]) -> Result<bool> {
    let (host, mut device) = inspection.runs()?;
    (0..host.plan.kernels.len()).try_for_each(|step| device.step(step).map_err(|error| host.blame(step, error)))?;
    (host.plan.first_output()..).zip(whole).try_fold(true, |same, (buffer, output)| {
        Ok(same && *device.read(buffer, 0..output.bytes().len())? == *output.bytes())
    })
}
