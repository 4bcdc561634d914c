//! Times the tilings of matrix products on a Vulkan device, and checks each before it may be chosen.
#![expect(unsafe_code, reason = "running kernels touches raw memory")]

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::kernels::{shapes, timing};
use crate::blas::Problem;
use crate::error::{Result, Status, error};
use crate::executor::inspect::Inspection;
use crate::executor::{Executor, Input};
use crate::handle::Handle;
use crate::kernel::{Body, Kernel, Location, Memory, Schedule, View, reference};
use crate::tensor::{DType, HostMemory, Number};
use crate::vulkan::{self, Choices, Offer, TuningFile};

/// How long a promising tiling is run again and again.
const TIME_BOX: Duration = Duration::from_millis(20);
/// Another tiling replaces the usual one only if it takes less than this share of its time.
const CLEAR_GAIN: f64 = 0.97;
/// The elements that the reference computes.
const SAMPLES: usize = 64;

/// What [`Tuner::tune`] found for one product.
#[derive(Clone, Debug)]
pub struct TunedProduct {
    /// Its kind, its types, its layout and its sizes, as the tuning file has them.
    pub name: String,
    /// Arithmetic operations, a multiply-add counting as two.
    pub flops: u64,
    /// Each tiling with its time on the device, or `None` if its result was wrong. The first is the usual one.
    pub tilings: Vec<(String, Option<Duration>)>,
    /// The index of the one to use, unless all were wrong.
    pub chosen: Option<usize>,
}

struct Product {
    /// It has no expression, and each view has a buffer of its own.
    kernel: Kernel,
    has_scratch: bool,
    tilings: Vec<String>,
}

/// Gathers the products of models and of BLAS calls, and finds the fastest tiling of each on one device.
pub struct Tuner {
    handle: Handle,
    products: BTreeMap<String, Product>,
}

impl Tuner {
    /// The handle must be on a Vulkan device.
    pub fn new(handle: &Handle) -> Result<Self> {
        vulkan::find(&*handle.backend)?;
        Ok(Self { handle: handle.clone(), products: BTreeMap::new() })
    }

    /// Adds the products that `executor`, which is on the same device, runs for these inputs.
    pub fn add_model(&mut self, executor: &Executor, inputs: &[Input]) -> Result<()> {
        let mut visit = |inspection: &mut Inspection| {
            inspection.plan().kernels.iter().try_for_each(|kernel| self.add(kernel, true))
        };
        executor.inspect(inputs, &mut visit).map(drop)
    }

    /// Adds the large real products of a BLAS call. Other kernels have no choice of tilings.
    pub fn add_call(&mut self, problem: &Problem) -> Result<()> {
        let device = vulkan::find(&*self.handle.backend)?;
        let kernels = problem.linear()?.map(|linear| device.large_products(&linear)).transpose();
        // A call that the device refuses has nothing to tune.
        kernels.ok().flatten().iter().flatten().try_for_each(|kernel| self.add(kernel, false))
    }

    /// Adds the products that [`time_kernels`](super::time_kernels) times, which come from real networks.
    pub fn add_usual_shapes(&mut self) -> Result<()> {
        shapes::shapes().iter().try_for_each(|(_, kernel)| self.add(kernel, true))
    }

    fn add(&mut self, kernel: &Kernel, has_scratch: bool) -> Result<()> {
        let is_product = matches!(kernel.body, Body::Gemm { .. } | Body::Conv { .. } | Body::Quantized(_));
        let Some(dtype) = kernel.body.dtype().filter(|_| is_product) else { return Ok(()) };
        // The rows keep their order in memory, which decides how well they are stored.
        let out = View::dense_in_order(0, dtype, &kernel.out.dims, &kernel.out.memory_order());
        let mut kernel = Kernel::plain(kernel.body.clone(), out);
        for (buffer, view) in kernel.views_mut().enumerate() {
            // Whole panels, so that its alignment stays.
            let unused = view.byte_range().start / view.dtype.size() / 64 * 64;
            (view.buffer, view.offset) = (buffer, view.offset - unused);
        }
        if let Some(Offer { product, tilings }) = vulkan::find(&*self.handle.backend)?.offer(&kernel, has_scratch)? {
            self.products.entry(product).or_insert(Product { kernel, has_scratch, tilings });
        }
        Ok(())
    }

    /// The names of the products so far.
    pub fn products(&self) -> impl ExactSizeIterator<Item = &str> {
        self.products.keys().map(String::as_str)
    }

    /// Runs every tiling of one of [`Tuner::products`].
    ///
    /// The data are small whole numbers, whose sums are exact in any order. So a result must have the reference's
    /// values where that is sampled, and be the same throughout as the first result that had them.
    pub fn tune(&self, name: &str) -> Result<TunedProduct> {
        let unknown = || error!(InvalidValue, "there is no product {name:?} to tune");
        let Product { kernel, has_scratch, tilings } = self.products.get(name).ok_or_else(unknown)?;
        let (backend, _heap) = (&*self.handle.backend, self.handle.heap.enter());
        let bench = Bench::new(&self.handle, kernel).map_err(|error| error.context(name))?;
        let (mut timed, mut first, mut best) = (Vec::new(), None, Duration::MAX);
        for tiling in tilings {
            let mut trial = || {
                let choices = Choices::from([(name.into(), tiling.clone())]);
                let mut schedule = vulkan::find(backend)?.prepare_tuned(kernel, &choices, *has_scratch)?;
                let scratch = backend.allocate(schedule.scratch_bytes())?;
                let found = bench.result(&mut schedule, &*scratch)?;
                if !bench.has_samples(&found) || first.as_ref().is_some_and(|first: &HostMemory| **first != *found) {
                    return Ok(None);
                }
                first.get_or_insert(found);
                let once = bench.run(&mut schedule, &*scratch)?;
                let is_promising = once / 2 < best;
                if is_promising {
                    timing::median(TIME_BOX, || bench.run(&mut schedule, &*scratch)).map(Some)
                } else {
                    Ok(Some(once))
                }
            };
            let time = match trial() {
                // The parts of a split may not fit.
                Err(error) if error.status() == Status::MemoryError && !timed.is_empty() => continue,
                outcome => outcome.map_err(|error: crate::Error| error.context(format_args!("{name}, {tiling}")))?,
            };
            best = time.map_or(best, |time| time.min(best));
            timed.push((tiling.clone(), time));
        }
        let weighed = timed.iter().enumerate().filter_map(|(index, (_, time))| {
            Some((index, time.map(|time| if index == 0 { time.mul_f64(CLEAR_GAIN) } else { time })?))
        });
        let chosen = weighed.min_by_key(|&(_, time)| time).map(|(index, _)| index);
        Ok(TunedProduct { name: name.into(), flops: kernel.flops(), tilings: timed, chosen })
    }

    /// The text of a tuning file: that of an `earlier` one, with these choices added to the device's.
    pub fn file(&self, earlier: Option<&[u8]>, tuned: &[TunedProduct]) -> Result<String> {
        let mut file = earlier.map(TuningFile::parse).transpose()?.unwrap_or_default();
        let info = self.handle.device();
        let title = format!("{} ({})", info.name, info.driver).replace(char::is_control, " ");
        let choices = file.device(&vulkan::find(&*self.handle.backend)?.tuning_key(), &title);
        choices.extend(tuned.iter().filter_map(|it| Some((it.name.clone(), it.tilings.get(it.chosen?)?.0.clone()))));
        Ok(file.to_string())
    }
}

/// A kernel's buffers on the device, of which the last is its output.
struct Bench {
    buffers: Vec<Arc<dyn Memory>>,
    out: View,
    /// Indices of the output, each with the reference's value.
    samples: Vec<(usize, Number)>,
}

impl Bench {
    fn new(handle: &Handle, kernel: &Kernel) -> Result<Self> {
        let mut rng = fastrand::Rng::with_seed(1);
        let fill = |view: &View| {
            let mut value =
                || if view.dtype.is_float() { Number::from(rng.i64(-3..=3)).to_bits(view.dtype) } else { rng.u64(..) };
            timing::repeating(view.dtype, view.byte_range().end, &mut value)
        };
        let on_host = kernel.reads().chain([&kernel.out]).map(fill).collect::<Result<Vec<_>>>()?;
        let locations = Vec::from_iter(on_host.iter().map(|memory| Location::Host(memory.start())));
        let (out, len) = (kernel.out.clone(), kernel.out.len());
        let sample = |index: usize| {
            // SAFETY: each view has memory of its own that holds it.
            unsafe { reference::run_elements(kernel, &locations, index..index + 1) }?;
            Ok((index, element(&out, &on_host[out.buffer], index)))
        };
        let samples = (2..SAMPLES).map(|_| rng.usize(..len)).chain([0, len - 1]).map(sample).collect::<Result<_>>()?;
        let buffers = on_host.iter().map(|bytes| timing::upload(&*handle.backend, bytes)).collect::<Result<_>>()?;
        Ok(Self { buffers, out, samples })
    }

    fn run(&self, schedule: &mut dyn Schedule, scratch: &dyn Memory) -> Result<Duration> {
        // SAFETY: each view has an allocation of its own that holds it.
        unsafe { timing::once(schedule, &self.buffers, scratch) }
    }

    /// What a run leaves in an output that held NaN.
    fn result(&self, schedule: &mut dyn Schedule, scratch: &dyn Memory) -> Result<HostMemory> {
        let (memory, mut bytes) = (&self.buffers[self.out.buffer], HostMemory::zeroed(self.out.byte_range().end)?);
        bytes.fill(0xff);
        // SAFETY: the allocation has this size, and runs have finished when they return.
        unsafe {
            memory.write(0, &bytes)?;
            self.run(schedule, scratch)?;
            memory.read(0, &mut bytes)?;
        }
        // The sign of a zero may depend on the order of a sum.
        let words = bytes.as_chunks_mut().0.iter_mut().filter(|_| self.out.dtype == DType::F32);
        words.for_each(|word| *word = (f32::from_le_bytes(*word) + 0.0).to_le_bytes());
        Ok(bytes)
    }

    fn has_samples(&self, found: &[u8]) -> bool {
        self.samples.iter().all(|&(index, value)| element(&self.out, found, index) == value)
    }
}

fn element(view: &View, bytes: &[u8], index: usize) -> Number {
    Number::from_bytes(view.dtype, &bytes[view.position(index) * view.dtype.size()..][..view.dtype.size()])
}
