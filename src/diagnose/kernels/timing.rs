//! Times kernels whose data are on the device.
#![expect(unsafe_code, reason = "running kernels touches raw memory")]

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::shapes::shapes;
use crate::error::Result;
use crate::kernel::{Backend, DeviceKind, Memory, Schedule};
use crate::tensor::{DType, HostMemory, Number};

/// How long a kernel is run again and again.
const TIME_BOX: Duration = Duration::from_millis(300);
/// A kernel that is predicted to take longer than this is skipped.
const LONGEST_RUN: Duration = Duration::from_secs(2);

/// The speed of one kernel whose data are in the device's own memory.
#[derive(Clone, Debug)]
pub struct KernelTiming {
    /// The operation, then `key=value` pairs that fix its shape, as in `gemm m=64 n=64 k=64 batch=1 b=packed`.
    ///
    /// A product's `b` is `packed`, `strided` (row-major) or `transposed`. Images are square and channels-last.
    /// Operands are f32, unless the name ends in `type=f16` or `type=i8`.
    pub name: String,
    /// How the device computes it.
    pub strategy: String,
    /// The median time on the device, without submission; `None` if smaller shapes predict over two seconds.
    pub median: Option<Duration>,
    /// Arithmetic operations of the direct method, a multiply-add counting as two.
    pub flops: u64,
    /// The size of its inputs and its output together.
    pub bytes: u64,
}

/// One line of a table.
impl fmt::Display for KernelTiming {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:<66}", self.name)?;
        let Some(median) = self.median else { return f.write_str("skipped: too slow on this device") };
        let seconds = median.as_secs_f64();
        let (gflops, gbytes) = (self.flops as f64 / seconds / 1e9, self.bytes as f64 / seconds / 1e9);
        write!(f, "{:>9.3} ms {gflops:>9.1} GFLOP/s {gbytes:>7.1} GB/s  {}", seconds * 1e3, self.strategy)
    }
}

/// Times the shapes whose names contain `filter`.
pub(crate) fn time(backend: &dyn Backend, filter: &str) -> Result<Vec<KernelTiming>> {
    let mut timings = Vec::new();
    // The best pace so far in the current family, whose shapes start with a small one.
    let (mut family, mut seconds_per_flop) = ("", None);
    // The CPU never reads f16 activations, and its Winograd needs a plan's choices.
    let is_for_gpus = |name: &str| name.ends_with("f16") || name.starts_with("winograd");
    let applies = |name: &str| name.contains(filter) && !(backend.info().kind == DeviceKind::Cpu && is_for_gpus(name));
    for (name, mut kernel) in shapes().into_iter().filter(|(name, _)| applies(name)) {
        if kernel.body.name() != family {
            (family, seconds_per_flop) = (kernel.body.name(), None);
        }
        let mut sizes = Vec::new();
        for view in kernel.views_mut() {
            view.buffer = sizes.len();
            sizes.push((view.dtype, view.byte_range().end));
        }
        let (flops, bytes) = (kernel.flops(), sizes.iter().map(|&(_, bytes)| bytes as u64).sum());
        let mut schedule = backend.prepare(&[kernel]).map_err(|error| error.context(&name))?;
        let mut median = None;
        if seconds_per_flop.is_none_or(|pace: f64| pace * flops as f64 <= LONGEST_RUN.as_secs_f64()) {
            let measured = measure(backend, &mut *schedule, &sizes).map_err(|error| error.context(&name))?;
            let pace = measured.as_secs_f64() / flops as f64;
            (median, seconds_per_flop) = (Some(measured), Some(pace.min(seconds_per_flop.unwrap_or(pace))));
        }
        timings.push(KernelTiming { name, strategy: schedule.strategy(0), median, flops, bytes });
    }
    Ok(timings)
}

fn measure(backend: &dyn Backend, schedule: &mut dyn Schedule, sizes: &[(DType, usize)]) -> Result<Duration> {
    // Zeros would draw less power than real data, and so run faster.
    let mut rng = fastrand::Rng::with_seed(1);
    let random = |&(dtype, bytes): &(DType, usize)| {
        let mut value = || if dtype.is_float() { Number::Float(rng.f64() - 0.5).to_bits(dtype) } else { rng.u64(..) };
        upload(backend, &repeating(dtype, bytes, &mut value)?)
    };
    let buffers = sizes.iter().map(random).collect::<Result<Vec<_>>>()?;
    let scratch = backend.allocate(schedule.scratch_bytes())?;
    // SAFETY: each view has an allocation of its own that holds it.
    let mut run = || unsafe { once(schedule, &buffers, &*scratch) };
    // The first run pays for page faults and for whatever a driver compiles late.
    run()?;
    median(TIME_BOX, run)
}

/// The time on the device of a schedule's one kernel.
///
/// # Safety
/// As for `Schedule::run`.
pub unsafe fn once(schedule: &mut dyn Schedule, buffers: &[Arc<dyn Memory>], scratch: &dyn Memory) -> Result<Duration> {
    let (locations, mut time) = (Vec::from_iter(buffers.iter().map(|memory| memory.location())), [Duration::ZERO]);
    // SAFETY: passed on.
    unsafe { schedule.run(&locations, scratch.location(), Some(&mut time)) }.map(|()| time[0])
}

pub fn median(time_box: Duration, mut run: impl FnMut() -> Result<Duration>) -> Result<Duration> {
    let (start, mut times) = (Instant::now(), vec![run()?]);
    while start.elapsed() < time_box {
        times.push(run()?);
    }
    times.sort();
    Ok(times[times.len() / 2])
}

/// Elements with the bits that `value` gives. They repeat after a prime number, which no row's length shares.
pub fn repeating(dtype: DType, bytes: usize, value: &mut dyn FnMut() -> u64) -> Result<HostMemory> {
    let period = (0..65_521.min(bytes).max(1)).flat_map(|_| value().to_le_bytes().into_iter().take(dtype.size()));
    let (period, mut memory) = (Vec::from_iter(period), HostMemory::zeroed(bytes)?);
    memory.chunks_mut(period.len()).for_each(|part| part.copy_from_slice(&period[..part.len()]));
    Ok(memory)
}

pub fn upload(backend: &dyn Backend, bytes: &[u8]) -> Result<Arc<dyn Memory>> {
    let memory = backend.allocate(bytes.len())?;
    // SAFETY: the allocation is new and has this size.
    unsafe { memory.write(0, bytes) }.map(|()| memory)
}
