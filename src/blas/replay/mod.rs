//! Runs a call that a bench line or a profile entry describes, on generated data.

mod operands;
mod parse;
#[cfg(test)]
mod tests;
mod verify;

use std::fmt;
use std::time::{Duration, Instant};

pub use verify::Verification;

use self::operands::{Operands, spans};
use super::call::Call;
use super::logging::{Described, Listing};
use super::lower::family::ANY;
use super::lower::{Lowered, Scalars, lower};
use super::refusal::Refusal;
use super::schema::{Access, Form, Kind, Layout, Type};
use super::{Context, try_quickly};
use crate::error::{Result, error};
use crate::handle::Handle;
use crate::kernel::DeviceKind;
use crate::kernel::linear::{Factor, Format, Linear};

/// One valid BLAS call without its data. It displays as the arguments of `tachy bench`.
#[derive(Clone, Debug)]
pub struct Problem {
    described: Described,
    notices: Vec<String>,
}

/// How to run a [`Problem`].
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    /// Calls before the timed ones.
    pub cold_iters: u32,
    /// Timed calls; at least one.
    pub iters: u32,
    /// Whether one call, before all those, is compared with the reference.
    pub verify: bool,
    /// The host memory that it may use.
    pub host_bytes: u64,
}

/// What running a [`Problem`] showed.
#[derive(Clone, Copy, Debug)]
pub struct Measurement {
    /// Of all the timed calls together, until the device had finished them.
    pub elapsed: Duration,
    /// If it was asked for.
    pub verification: Option<Verification>,
}

struct KnownScalars<'a>(&'a Described);

impl Scalars for KnownScalars<'_> {
    fn factor(&mut self, index: usize, _: Format, _: bool) -> Result<Factor, Refusal> {
        let value = self.0.scalars[index].unwrap_or_default();
        Ok(Factor::Value([value.re, value.im]))
    }
}

impl Problem {
    /// Says which given values were too small, and what they were raised to.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// The names and values of the columns with which rocblas-bench's CSV starts.
    pub fn columns(&self) -> Vec<(String, String)> {
        let function = self.described.call.function;
        let column = |parameter| {
            let key = function.key(parameter);
            (if key == "batch" { "batch_count".into() } else { key }, self.described.value(parameter, Listing::Csv))
        };
        function.listed(Listing::Csv).into_iter().map(column).collect()
    }

    /// Operations on reals, a multiply-add counting as two.
    pub fn flops(&self) -> f64 {
        let (call, routine) = (&self.described.call, self.described.call.function.routine);
        let is_complex = (0..routine.data.len()).any(|index| format_of(call, index).complex);
        let units: f64 =
            routine.units.unwrap_or(routine.sizes).iter().map(|&size| call.size(size).max(0) as f64).product();
        let units = if routine.kind == Kind::Trtri { units / 3.0 } else { units };
        units * f64::from(call.batch_count.max(0)) * f64::from(routine.flops[usize::from(is_complex)])
    }

    /// The bytes read and written, for the routines whose speed they decide: levels 1 and 2.
    pub fn bytes(&self) -> Option<f64> {
        let (call, routine) = (&self.described.call, self.described.call.function.routine);
        let bytes = |index: usize| {
            let all: f64 = call.size_of(index).iter().map(|&size| size.max(0) as f64).product();
            let elements = call.pattern_of(index).map_or(all, |pattern| pattern.elements() as f64);
            let passes = if routine.data[index].access == Access::Update { 2.0 } else { 1.0 };
            elements * passes * format_of(call, index).size() as f64
        };
        let arrays = (0..routine.data.len()).filter(|&index| routine.data[index].is_batched());
        let total = arrays.map(bytes).sum::<f64>() * f64::from(call.batch_count.max(0));
        (routine.kind.level() < 3).then_some(total)
    }

    /// Allocates the operands on the handle's device, and times the call as the C interface would make it.
    pub fn run(&self, handle: &Handle, trial: &Trial) -> Result<Measurement> {
        if trial.iters == 0 {
            return Err(error!(InvalidValue, "iters must be at least 1"));
        }
        let strided = self.strided();
        let is_idle = self.has_kernel() && self.lower(&strided)?.is_none();
        let spans = spans(&strided, is_idle);
        let bytes = spans.iter().fold(0u64, |sum, span| sum.saturating_add(span.bytes as u64));
        let lists = if self.described.call.function.form == Form::Batched && !is_idle { spans.len() as u64 } else { 0 };
        check_memory(handle, trial, bytes.saturating_add(lists * 8 * strided.batch_count.max(0) as u64))?;

        let operands = Operands::new(handle, &self.described, &strided, spans, is_idle)?;
        let context = Context::new(handle.clone())?;
        context.atomics_allowed.store(self.described.atomics_allowed, std::sync::atomic::Ordering::Relaxed);
        let quick = context.quick_path().zip(operands.call.function.quick_type());
        let repeat = |times: u32| {
            for _ in 0..times {
                // SAFETY: `operands` owns all that the call points to.
                unsafe {
                    let large = |linear: &Linear| context.enqueue(linear).is_ok();
                    let done = match quick {
                        Some((set, Type::F32)) => try_quickly::<f32, ANY>(set, &operands.call, true, &large),
                        Some((set, _)) => try_quickly::<f64, ANY>(set, &operands.call, true, &large),
                        None => false,
                    };
                    if !done {
                        context.call(&operands.call)?;
                    }
                }
            }
            handle.synchronize()
        };
        let verification = trial.verify.then(|| self.verify(&strided, &operands, || repeat(1))).transpose()?;
        repeat(trial.cold_iters)?;
        let started = Instant::now();
        repeat(trial.iters)?;
        Ok(Measurement { elapsed: started.elapsed(), verification })
    }

    /// The call's kernel, with addresses that stand in.
    pub(crate) fn linear(&self) -> Result<Option<Linear<'static>>> {
        Ok(if self.has_kernel() { self.lower(&self.strided())?.map(|lowered| lowered.linear) } else { None })
    }

    fn has_kernel(&self) -> bool {
        self.described.call.function.routine.kind.has_kernel()
    }

    /// The call with the members of a batch side by side in place of arrays of pointers, and addresses that stand in.
    fn strided(&self) -> Call {
        let mut call = self.described.call;
        for index in 0..call.function.routine.data.len() {
            call.data[index].address = (index as u64 + 1) << 12;
            if call.function.form == Form::Batched && call.describe(index).layout != Layout::Scalar {
                call.data[index].stride = operands::member_elements(&call, index);
            }
        }
        if call.function.form == Form::Batched {
            call.function.form = Form::StridedBatched;
        }
        call
    }

    fn lower(&self, call: &Call) -> Result<Option<Lowered>> {
        lower(call, &mut KnownScalars(&self.described)).map_err(|refusal| refusal.explain(call))
    }
}

fn format_of(call: &Call, index: usize) -> Format {
    call.type_of(index).expect("a problem has only known types").format()
}

/// Refuses at once what the system would let us allocate, and then end the process for using.
fn check_memory(handle: &Handle, trial: &Trial, bytes: u64) -> Result<()> {
    let device = handle.device();
    let is_shared = matches!(device.kind, DeviceKind::Cpu | DeviceKind::IntegratedGpu | DeviceKind::Software);
    let on_host = bytes.saturating_mul(u64::from(is_shared) + 2 * u64::from(trial.verify));
    let own = if device.kind == DeviceKind::Cpu { u64::MAX } else { device.memory_bytes };
    for (needed, available, place) in [(on_host, trial.host_bytes, "the host"), (bytes, own, &device.id)] {
        if needed > available {
            let [needed, available] = [needed, available].map(|bytes| bytes / 1_000_000);
            return Err(error!(MemoryError, "the operands need {needed} MB, and {place} has {available} MB"));
        }
    }
    Ok(())
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.described.bench_arguments())
    }
}
