//! Runs one case on a device, between guards, and judges what it left in memory.
#![expect(unsafe_code, reason = "running kernels touches raw memory")]

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use super::case::{Buffer, Case};
use super::coordinates;
use super::oracle::{self, Expectation};
use crate::error::{Error, Result, Status, error};
use crate::kernel::{Backend, Body, DEVICE_ALIGNMENT, Location, Memory, Schedule, View};
use crate::tensor::{ALIGNMENT, DType, HostMemory};

const GUARD_BYTES: usize = 8 * ALIGNMENT;

pub enum Verdict {
    Passed,
    Skipped(String),
    Failed { error: Error, step: usize, strategy: String },
}

pub fn run(backend: &dyn Backend, case: &Case) -> Verdict {
    let step = |error: &Error| error.step().unwrap_or(usize::MAX).min(case.kernels.len().saturating_sub(1));
    let prepare = || match &case.problem {
        Some(problem) => problem.prepare(backend, &case.buffers),
        None => backend.prepare(&case.kernels),
    };
    let mut schedule = match surviving(prepare) {
        Ok(schedule) => schedule,
        Err(error) if error.status() == Status::NotImplemented => return Verdict::Skipped(error.to_string()),
        Err(error) => return Verdict::Failed { step: step(&error), strategy: String::new(), error },
    };
    match surviving(|| judge(backend, &mut *schedule, case)) {
        Ok(()) => Verdict::Passed,
        Err(error) => Verdict::Failed { step: step(&error), strategy: schedule.strategy(step(&error)), error },
    }
}

/// A panic fails its own case and leaves the others to run.
fn surviving<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(error!(InternalError, "it panicked")))
}

fn judge(backend: &dyn Backend, schedule: &mut dyn Schedule, case: &Case) -> Result<()> {
    let expected = oracle::expect(case);
    // Both exist at once, so their addresses differ.
    let first = Placement::new(backend, &case.buffers, schedule.scratch_bytes(), None)?;
    let shift = if case.problem.is_some() { 1 } else { DEVICE_ALIGNMENT as usize };
    let second = Placement::new(backend, &case.buffers, schedule.scratch_bytes(), Some(shift))?;

    check_outcome(first.run(schedule, None), &expected)?;
    let found = first.read(&case.buffers)?;
    compare(case, &expected, found.clone())?;

    let mut times = backend.can_time_steps().then(|| vec![Duration::ZERO; case.kernels.len()]);
    check_outcome(second.run(schedule, times.as_deref_mut()), &expected)?;
    let again = second.read(&case.buffers)?;
    if expected.error.is_some() {
        compare(case, &expected, again)?;
        return check_recovery(backend, schedule, case);
    }
    first_difference(&found, &again).map_or(Ok(()), |(buffer, position)| {
        let (before, after) = (found[buffer].get(position), again[buffer].get(position));
        Err(error!(
            InternalError,
            "element {position} of buffer {buffer} was {before:?}, but {after:?} on a second run"
        ))
    })
}

fn check_outcome(outcome: Result<()>, expected: &Expectation) -> Result<()> {
    let Some(wanted) = &expected.error else { return outcome };
    match outcome {
        Ok(()) => Err(error!(InternalError, "it succeeded, although {wanted}")),
        Err(error) if error.status() != wanted.status() => Err(error),
        Err(error) if error.step() != wanted.step() => {
            Err(error!(InternalError, "its error names step {:?}, not {:?}", error.step(), wanted.step()))
        }
        Err(_) => Ok(()),
    }
}

/// An index out of range must not spoil a later run whose indices are good.
fn check_recovery(backend: &dyn Backend, schedule: &mut dyn Schedule, case: &Case) -> Result<()> {
    let mut buffers = case.buffers.clone();
    for kernel in &case.kernels {
        match &kernel.body {
            Body::Gather { indices, .. } => buffers[indices.buffer].bytes.fill(0),
            Body::Scatter(scatter) => buffers[scatter.indices.buffer].bytes.fill(0),
            _ => {}
        }
    }
    let placement = Placement::new(backend, &buffers, schedule.scratch_bytes(), None)?;
    placement.run(schedule, None).map_err(|error| error.context("a later run with good indices failed"))
}

fn compare(case: &Case, expected: &Expectation, mut found: Vec<Buffer>) -> Result<()> {
    // Outputs that pass are overwritten with the expected bits, so each element is judged for its last writer alone,
    // and whatever differs in the end is a stray write.
    for (step, (out, operands)) in case.outputs().into_iter().enumerate().rev() {
        let (wanted, found) = (&expected.buffers[out.buffer], &mut found[out.buffer]);
        if wanted.bytes == found.bytes {
            continue;
        }
        if expected.error.is_none() {
            compare_output(out, operands, expected, &expected.tolerances[step], found)
                .map_err(|error| error.at_step(step))?;
        }
        for position in (0..out.len()).map(|index| out.position(index)) {
            found.element_mut(position).copy_from_slice(wanted.element(position));
        }
    }
    first_difference(&expected.buffers, &found).map_or(Ok(()), |(buffer, position)| {
        let value = found[buffer].get(position);
        Err(error!(InternalError, "a stray write put {value:?} in element {position} of buffer {buffer}"))
    })
}

fn compare_output(
    out: &View,
    operands: &[View],
    expected: &Expectation,
    tolerances: &[f64],
    found: &Buffer,
) -> Result<()> {
    let wanted = &expected.buffers[out.buffer];
    let tolerance = |index: usize| tolerances.get(index).map_or(0.0, |tolerance| tolerance.max(0.0));
    let excess = |index: usize| {
        let position = out.position(index);
        if found.element(position) == found.poison && wanted.element(position) != found.poison {
            return Some((index, f64::INFINITY));
        }
        let (a, b) = (wanted.get(position), found.get(position));
        let distance = (a.to_f64() - b.to_f64()).abs();
        let both_nan = a.to_f64().is_nan() && b.to_f64().is_nan();
        let agrees = a == b || both_nan || (tolerance(index) > 0.0 && distance <= tolerance(index));
        (!agrees).then_some((index, if distance.is_nan() { f64::INFINITY } else { distance - tolerance(index) }))
    };
    let wrong = (0..out.len()).filter_map(excess);
    let Some((index, _)) = wrong.clone().rev().max_by(|a, b| a.1.total_cmp(&b.1)) else { return Ok(()) };

    let position = out.position(index);
    let operands = operands.iter().map(|view| expected.buffers[view.buffer].get(view.position(index)));
    Err(error!(
        InternalError,
        "{} of {} elements are wrong; the worst, {:?}, should be {:?} ± {:.1e} but {} (operands {:?})",
        wrong.count(),
        out.len(),
        coordinates(out, index),
        wanted.get(position),
        tolerance(index),
        match found.element(position) == found.poison {
            true => "was never written".into(),
            false => format!("is {:?}", found.get(position)),
        },
        operands.collect::<Vec<_>>(),
    ))
}

/// The buffer and the position of the first element whose bits differ.
fn first_difference(left: &[Buffer], right: &[Buffer]) -> Option<(usize, usize)> {
    let buffer = left.iter().zip(right).position(|(left, right)| left.bytes != right.bytes)?;
    let byte = left[buffer].bytes.iter().zip(&right[buffer].bytes).position(|(left, right)| left != right)?;
    Some((buffer, byte / left[buffer].dtype.size()))
}

/// A case's buffers and scratch memory, where the device can reach them.
struct Placement {
    buffers: Vec<Guarded>,
    scratch: Guarded,
}

impl Placement {
    /// With a `shift`, which is the least alignment that the device must accept, buffers have that of it or of their
    /// type and no more, and the scratch memory holds other dirt.
    fn new(backend: &dyn Backend, buffers: &[Buffer], scratch_bytes: usize, shift: Option<usize>) -> Result<Self> {
        let place = |buffer: &Buffer| {
            let alignment = |shift: usize| buffer.dtype.size().max(if buffer.on_host { 1 } else { shift });
            Guarded::new(backend, buffer, GUARD_BYTES + shift.map_or(0, alignment))
        };
        let bytes = vec![if shift.is_some() { 0x4b } else { 0xff }; scratch_bytes];
        let scratch = Buffer { dtype: DType::U8, bytes, poison: vec![0xfe], on_host: false };
        let buffers = buffers.iter().map(place).collect::<Result<_>>()?;
        Ok(Self { buffers, scratch: Guarded::new(backend, &scratch, GUARD_BYTES)? })
    }

    fn run(&self, schedule: &mut dyn Schedule, step_times: Option<&mut [Duration]>) -> Result<()> {
        let locations: Vec<_> = self.buffers.iter().map(Guarded::location).collect();
        // SAFETY: a case's views lie inside its buffers, each of which has an allocation that nothing else uses.
        unsafe { schedule.run(&locations, self.scratch.location(), step_times) }
    }

    /// What became of `buffers`, or an error if a guard has changed.
    fn read(&self, buffers: &[Buffer]) -> Result<Vec<Buffer>> {
        self.scratch.read().map_err(|error| error.context("scratch memory"))?;
        let read = |(index, buffer): (usize, &Buffer)| {
            let bytes = self.buffers[index].read().map_err(|error| error.context(format_args!("buffer {index}")))?;
            Ok(Buffer { bytes, poison: buffer.poison.clone(), ..*buffer })
        };
        buffers.iter().enumerate().map(read).collect()
    }
}

/// One buffer with the same guard before and after it.
struct Guarded {
    storage: Storage,
    guard: Vec<u8>,
    len: usize,
}

enum Storage {
    Host(HostMemory),
    Device(Arc<dyn Memory>),
}

impl Guarded {
    fn new(backend: &dyn Backend, buffer: &Buffer, guard_bytes: usize) -> Result<Self> {
        let guard = buffer.poison.repeat(guard_bytes / buffer.poison.len());
        let image = [&guard[..], &buffer.bytes, &guard].concat();
        let storage = if buffer.on_host {
            Storage::Host(HostMemory::copy_of(&image)?)
        } else {
            let memory = backend.allocate(image.len())?;
            // SAFETY: the allocation is new and has this size.
            unsafe { memory.write(0, &image) }?;
            Storage::Device(memory)
        };
        Ok(Self { storage, guard, len: buffer.bytes.len() })
    }

    fn location(&self) -> Location {
        let start = match &self.storage {
            Storage::Host(memory) => Location::Host(memory.start()),
            Storage::Device(memory) => memory.location(),
        };
        start.add(self.guard.len())
    }

    fn read(&self) -> Result<Vec<u8>> {
        let end = self.guard.len() + self.len;
        let mut image = vec![0; end + self.guard.len()];
        match &self.storage {
            Storage::Host(memory) => image.copy_from_slice(memory),
            // SAFETY: the allocation has this size, and runs have finished when they return.
            Storage::Device(memory) => unsafe { memory.read(0, &mut image) }?,
        }
        for (side, start) in [("before", 0), ("after", end)] {
            if let Some(byte) = image[start..].iter().zip(&self.guard).position(|(found, guard)| found != guard) {
                return Err(error!(InternalError, "a stray write changed byte {byte} of the guard {side} it"));
            }
        }
        image.truncate(end);
        image.drain(..self.guard.len());
        Ok(image)
    }
}
