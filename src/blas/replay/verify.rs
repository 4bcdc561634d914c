//! Compares what a call wrote with what the reference makes of the same data.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::operands::Operands;
use super::{Problem, format_of};
use crate::blas::call::Call;
use crate::blas::givens;
use crate::blas::schema::Access;
use crate::error::Result;
use crate::handle::DeviceBuffer;
use crate::kernel::complex::host_address;
use crate::kernel::linear::{Array, Format, Linear, LinearOp};
use crate::kernel::reference;
use crate::tensor::{DType, HostMemory};

/// The multiply-adds that the reference is given, which take it a second or so.
const BUDGET: usize = 1 << 24;
const FEWEST_SAMPLES: usize = 16;

/// How a call's outputs compare with the reference's.
#[derive(Clone, Copy, Debug)]
pub struct Verification {
    /// The elements that differ by more than rounding explains.
    pub differences: usize,
    /// The elements compared.
    pub compared: usize,
    /// Whether those are a sample, because the reference would take too long over the whole product.
    pub sampled: bool,
    /// The sum of the errors' magnitudes over the sum of the values'.
    pub norm_error: f64,
    /// The reference's time, scaled up to the whole problem.
    pub reference_time: Duration,
}

pub(super) fn download(buffer: &DeviceBuffer) -> Result<HostMemory> {
    let mut memory = HostMemory::zeroed(buffer.size())?;
    buffer.read(0, &mut memory).map(|()| memory)
}

impl Problem {
    /// `call` makes the call once, and waits for it.
    pub(super) fn verify(
        &self,
        strided: &Call,
        operands: &Operands,
        call: impl FnOnce() -> Result<()>,
    ) -> Result<Verification> {
        let copy = |buffer: &Option<DeviceBuffer>| buffer.as_ref().map(download).transpose();
        let (copies, mut on_host) = (operands.arrays.iter().map(copy).collect::<Result<Vec<_>>>()?, *strided);
        for (index, copy) in copies.iter().enumerate() {
            if let Some(copy) = copy {
                on_host.data[index].address = host_address(copy.start()) + operands.spans[index].offset as u64;
            }
        }
        call()?;

        let linear = if self.has_kernel() { self.lower(&on_host)?.map(|lowered| lowered.linear) } else { None };
        let started = Instant::now();
        // SAFETY: every array is one of `copies`, which nothing borrows meanwhile, and the scalars are values.
        let samples = unsafe {
            let samples = linear.as_ref().and_then(|linear| sample(linear).or_else(|| sample_columns(linear)));
            match (&samples, &linear) {
                (None, Some(linear)) => reference::linear::run(linear),
                _ if self.has_kernel() => {}
                _ => givens::run(&on_host, 0, |_, _| {})?,
            }
            samples
        };
        let reference_time = started.elapsed().div_f64(samples.as_ref().map_or(1.0, |samples| samples.share));

        let mut tally = Tally { scale: self.scale(linear.as_ref()), ..Tally::default() };
        for (index, pair) in operands.arrays.iter().zip(&copies).enumerate() {
            let (Some(buffer), Some(wanted)) = pair else { continue };
            if strided.describe(index).access != Access::Read {
                let (got, format) = (download(buffer)?, format_of(strided, index));
                let compare = |offset: usize| tally.add(format, &got[offset..], &wanted[offset..]);
                match &samples {
                    Some(samples) => {
                        samples
                            .addresses
                            .iter()
                            .map(|at| (at - host_address(wanted.start())) as usize)
                            .for_each(compare);
                    }
                    // With the gaps, which must be as they were.
                    None => (0..got.len()).step_by(format.size()).for_each(compare),
                }
            }
        }
        let Tally { differences, compared, error, magnitude, .. } = tally;
        let norm_error = if error == 0.0 { 0.0 } else { error / magnitude };
        Ok(Verification { differences, compared, sampled: samples.is_some(), norm_error, reference_time })
    }

    /// How large the terms behind one output are together, so that an output near zero is not held to its own size.
    fn scale(&self, linear: Option<&Linear>) -> f64 {
        let terms = match linear {
            Some(&Linear { op: LinearOp::Product { k, .. } | LinearOp::Rank { k, .. }, .. }) => k,
            Some(Linear { op: LinearOp::Apply { a, .. }, .. }) => a.size()[1].min(2 * a.pattern.stored_size()[0]),
            Some(&Linear { op: LinearOp::Dot { .. }, m, .. }) => m,
            _ => 1,
        };
        let scalars = self.described.scalars.iter().flatten().map(|scalar| scalar.norm());
        scalars.reduce(f64::max).unwrap_or(1.0) * (terms.max(1) as f64).sqrt()
    }
}

/// What the reference has computed of a large call.
struct Samples {
    addresses: Vec<u64>,
    /// Their part of the whole.
    share: f64,
}

/// The corners of `sizes`, and seeded other places.
fn places(sizes: [usize; 3], count: usize) -> BTreeSet<[usize; 3]> {
    let mut random = fastrand::Rng::with_seed(0);
    let corners = (0..8).map(|corner| [0, 1, 2].map(|axis| (corner >> axis & 1) * (sizes[axis] - 1)));
    corners.chain(std::iter::repeat_with(|| sizes.map(|size| random.usize(..size)))).take(count).collect()
}

/// Computes single outputs, if it is a large product.
///
/// # Safety
/// As for `reference::linear::run`.
unsafe fn sample(linear: &Linear<'static>) -> Option<Samples> {
    let Linear { batch, m, n, op: LinearOp::Product { k, alpha, a, b, beta, c, out } } = *linear else { return None };
    let (count, outputs) = ((BUDGET / k.max(256)).max(FEWEST_SAMPLES), batch.saturating_mul(m).saturating_mul(n));
    if outputs <= count.max(BUDGET / k.max(1)) {
        return None;
    }
    let single = |[member, row, column]: [usize; 3]| {
        let at =
            |array: Array<'static>, row, column| Array { starts: array.from(0, column).only(member, row), ..array };
        let (a, b, c, out) = (at(a, row, 0), at(b, 0, column), at(c, row, column), at(out, row, column));
        let op = LinearOp::Product { k, alpha, a, b, beta, c, out };
        // SAFETY: passed on.
        unsafe { reference::linear::run(&Linear { batch: 1, m: 1, n: 1, op }) };
        out.starts.of(0)
    };
    let addresses = Vec::from_iter(places([batch, m, n], count).into_iter().map(single));
    Some(Samples { share: addresses.len() as f64 / outputs as f64, addresses })
}

/// Computes some columns, if it is large and has a shaped matrix.
///
/// # Safety
/// As for `sample`.
unsafe fn sample_columns(linear: &Linear) -> Option<Samples> {
    let each =
        if let LinearOp::Rank { k, .. } = linear.op { k * linear.m } else { linear.shaped()?.pattern.elements() };
    let (count, columns) = ((BUDGET / 4 / each.max(1)).max(FEWEST_SAMPLES), linear.batch.saturating_mul(linear.n));
    let chosen = (columns > count).then(|| places([linear.batch, 1, linear.n], count))?;
    // SAFETY: passed on.
    let written = chosen.iter().flat_map(|at| unsafe { reference::linear::run_column(linear, at[0], at[2]) });
    Some(Samples { addresses: written.collect(), share: chosen.len() as f64 / columns as f64 })
}

#[derive(Default)]
pub(super) struct Tally {
    pub scale: f64,
    pub differences: usize,
    pub compared: usize,
    pub error: f64,
    pub magnitude: f64,
}

impl Tally {
    /// Takes the elements that the bytes start with.
    pub fn add(&mut self, format: Format, got: &[u8], wanted: &[u8]) {
        let (got, wanted) = (format.decode(got), format.decode(wanted));
        self.compared += 1;
        if got == wanted || (got.is_nan() && wanted.is_nan()) {
            self.magnitude += if wanted.is_finite() { wanted.l1_norm() } else { 0.0 };
            return;
        }
        // One step of the output's type, and the rounding of the arithmetic before it.
        let (size, error) = (wanted.l1_norm(), (got - wanted).l1_norm());
        let least = if format.dtype == DType::F16 { half::f16::MIN_POSITIVE.to_f64() } else { 0.0 };
        let allowed = epsilon(format.dtype) * size.max(least) + 16.0 * epsilon(format.working()) * (self.scale + size);
        self.differences += usize::from(!(error.is_finite() && error <= allowed));
        (self.error, self.magnitude) = (self.error + error, self.magnitude + size);
    }
}

fn epsilon(dtype: DType) -> f64 {
    match dtype {
        DType::F16 => half::f16::EPSILON.to_f64(),
        DType::BF16 => half::bf16::EPSILON.to_f64(),
        DType::F32 => f32::EPSILON.into(),
        DType::F64 => f64::EPSILON,
        _ => 0.0,
    }
}
