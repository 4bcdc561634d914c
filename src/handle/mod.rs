//! A handle: the choice of device and threads, and memory on that device.

mod buffer;
mod device;
pub(crate) mod pointers;
mod resources;
mod tracing;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

pub use buffer::DeviceBuffer;
pub(crate) use device::{adopt, synchronize_all};
pub use device::{devices, vulkan_devices};
pub(crate) use resources::location_of;
pub use resources::{ParallelFor, Resources};
pub use tracing::Traced;

use crate::cpu::{Cpu, InstructionSet, MAX_THREADS, Pool};
use crate::error::{Result, error};
use crate::kernel::{Backend, DeviceInfo, DeviceKind};
use crate::log::Log;
use crate::process::Home;
use crate::tensor::{Allocator, Heap};
use crate::trace::{Patterns, Tracer};
use crate::{settings, system, vulkan};

/// How to create a [`Handle`]. What is left as `None` comes from the environment, and failing that from the machine.
#[derive(Clone, Debug, Default)]
pub struct HandleOptions {
    /// `auto`, `cpu`, `vulkan` or `vulkan:N`; else `TACHY_DEVICE`; else `auto`, the best hardware GPU or the CPU.
    pub device: Option<String>,
    /// CPU threads, the caller's included; else `TACHY_THREADS`; else one for each processor that may be used.
    pub threads: Option<usize>,
}

/// How a program holds what its f32 products multiply. Sums, and its inputs and outputs, keep the model's types.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precision {
    /// As the model has them.
    #[default]
    F32,
    /// Rounded to f16: the weights of matrix products, and on a Vulkan device the tensors that products, convolutions
    /// and attention read, so that they can use its matrix units. Weights with a value that f16 cannot hold stay f32.
    F16,
}

impl std::str::FromStr for Precision {
    type Err = crate::error::Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "f32" => Ok(Self::F32),
            "f16" => Ok(Self::F16),
            _ => Err(error!(InvalidValue, "the precision is {name:?}, but must be f32 or f16")),
        }
    }
}

/// A device and a number of threads. Handles are cheap: they share open devices and thread pools.
#[derive(Clone)]
pub struct Handle {
    pub(crate) backend: Arc<dyn Backend>,
    /// Prepares weights, whichever device runs them.
    pub(crate) cpu: Arc<Cpu>,
    pub(crate) log: Arc<Log>,
    pub(crate) tracer: Arc<Tracer>,
    pub(crate) heap: Arc<Heap>,
    pub(crate) device_allocator: Option<Arc<dyn Allocator>>,
    pub(crate) precision: Precision,
    pub(crate) keep_f32: Option<Patterns>,
    /// How many threads Tachy may run at once by itself: only the caller's, if the engine has a job system.
    pub(crate) own_threads: usize,
}

impl Handle {
    /// Opens the device. One that is asked for by name is used, or it is an error.
    pub fn new(options: &HandleOptions) -> Result<Self> {
        Self::with_resources(options, &Resources::default())
    }

    /// As [`Handle::new`], with the engine's threads and memory.
    pub fn with_resources(options: &HandleOptions, resources: &Resources) -> Result<Self> {
        let (origin, name) = match options.device.clone() {
            Some(name) => ("device", name),
            None => ("TACHY_DEVICE", settings::variable("TACHY_DEVICE").unwrap_or("auto".into())),
        };
        let gpu = device::open(&name).map_err(|error| error.context(format_args!("{origin} {name:?}")))?;
        Self::on_backend(gpu, options.threads, resources)
    }

    /// On a GPU that is already open, or on the CPU.
    pub(crate) fn on_backend(
        gpu: Option<Arc<dyn Backend>>,
        threads: Option<usize>,
        resources: &Resources,
    ) -> Result<Self> {
        let Resources { parallel_for, host_allocator, device_allocator, memory_cap_bytes } = resources.clone();
        // Not a `Once`: its waiters may hold the dynamic loader's lock, which this takes.
        static IS_FIRST: AtomicBool = AtomicBool::new(true);
        if IS_FIRST.swap(false, Relaxed) {
            system::stay_loaded();
        }
        let threads = thread_count(threads)?;
        let own_threads = if parallel_for.is_some() { 1 } else { threads };
        let pool = parallel_for.map_or_else(|| Pool::shared(threads), |jobs| Pool::hosted(threads, jobs));
        let cpu = Arc::new(Cpu::new(InstructionSet::from_environment()?, pool));
        let backend = gpu.unwrap_or_else(|| cpu.clone());
        Ok(Self {
            log: Arc::new(Log::from_environment()?),
            tracer: Arc::new(Tracer::from_environment(backend.info(), threads)?),
            backend,
            cpu,
            heap: Heap::new(host_allocator, memory_cap(memory_cap_bytes)?),
            device_allocator,
            precision: Precision::default(),
            keep_f32: None,
            own_threads,
        })
    }

    /// One thread of the CPU, with no log and no trace, whatever the environment says.
    pub(crate) fn unconfigured() -> Self {
        let cpu = Arc::new(Cpu::new(InstructionSet::available()[0], Pool::shared(1)));
        Self {
            log: Arc::default(),
            tracer: Arc::new(Tracer::closed(cpu.info(), 1)),
            backend: cpu.clone(),
            cpu,
            heap: Heap::new(None, None),
            device_allocator: None,
            precision: Precision::default(),
            keep_f32: None,
            own_threads: 1,
        }
    }

    /// The same handle, whose programs are loaded and built with `precision`.
    #[must_use]
    pub fn with_precision(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }

    /// The same handle, whose programs keep these nodes as they are under [`Precision::F16`], with what they read and
    /// write.
    ///
    /// `patterns` are names of nodes or of their outputs, between commas, in which `*` stands for any text. A
    /// model in which one of them matches nothing is refused.
    #[must_use]
    pub fn with_keep_f32(self, patterns: &str) -> Self {
        let names_any = patterns.split(',').any(|pattern| !pattern.trim().is_empty());
        Self { keep_f32: names_any.then(|| patterns.into()), ..self }
    }

    /// The pipelines that the Vulkan device has compiled, for [`Handle::load_pipeline_cache`] in a later process.
    pub fn save_pipeline_cache(&self) -> Result<Vec<u8>> {
        vulkan::find(&*self.backend)?.save_pipeline_cache()
    }

    /// Adds a saved cache. One that is damaged, or from another device or driver, is refused and changes nothing.
    pub fn load_pipeline_cache(&self, saved: &[u8]) -> Result<()> {
        vulkan::find(&*self.backend)?.load_pipeline_cache(saved)
    }

    /// Makes the Vulkan device use the contents of a tuning file, and gives how many choices that has for it.
    ///
    /// It must come before the device's first plan or large product. Later only the same choices are accepted.
    pub fn load_tuning(&self, file: &[u8]) -> Result<usize> {
        vulkan::find(&*self.backend)?.load_tuning(file)
    }

    /// The device in use.
    pub fn device(&self) -> &DeviceInfo {
        self.backend.info()
    }

    pub(crate) fn is_on_gpu(&self) -> bool {
        self.device().kind != DeviceKind::Cpu
    }

    /// Where what is made with it works.
    pub(crate) fn home(&self) -> Home {
        Home::new(self.is_on_gpu())
    }

    /// The number of CPU threads, the caller's included.
    pub fn threads(&self) -> usize {
        self.cpu.threads()
    }

    /// The logs that are on, as a sum: 1 trace, 2 bench, 4 profile, 8 nested trace, 16 profile with times.
    pub fn layer_mode(&self) -> u32 {
        self.log.mode()
    }

    /// Chooses the logs of this handle, its clones and its executors, in place of `TACHY_LAYER`.
    pub fn set_layer_mode(&self, mode: u32) -> Result<()> {
        self.log.set_mode(mode)
    }

    /// Waits until the device has finished all work given to it.
    pub fn synchronize(&self) -> Result<()> {
        self.backend.synchronize()
    }
}

/// The caller's, or else the environment's, where 0 is none as in C.
fn memory_cap(given: Option<usize>) -> Result<Option<usize>> {
    match given {
        Some(_) => Ok(given),
        None => Ok(settings::number("TACHY_MEMORY_CAP")?.filter(|&bytes| bytes > 0)),
    }
}

fn thread_count(asked: Option<usize>) -> Result<usize> {
    let (origin, count) = match (asked, settings::variable("TACHY_THREADS")) {
        (Some(count), _) => ("threads", count.to_string()),
        (None, Some(text)) => ("TACHY_THREADS", text),
        (None, None) => ("threads", "0".into()),
    };
    match count.parse() {
        Ok(0) => Ok(std::thread::available_parallelism().map_or(1, |count| count.get().min(MAX_THREADS))),
        Ok(count @ ..=MAX_THREADS) => Ok(count),
        _ => Err(error!(InvalidValue, "{origin} is {count:?}, but must be 1 to {MAX_THREADS}, or 0 for the default")),
    }
}
