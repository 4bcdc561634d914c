//! The Vulkan back end: Vulkan 1.2 compute with buffer device addresses, and a loader opened at run time.
//!
//! `lower` turns kernels into passes, and `dispatches` cuts those to the device's limits and places barriers; neither
//! calls Vulkan. A `schedule` records the result once and replays it. The `linear` kernels run once, and
//! go through a stream of their own. Either kind can become a `script`, which a `slot` writes into the command buffers
//! of an `engine`.

#[macro_use]
mod declare;

mod buffer;
mod capabilities;
mod commands;
mod device;
mod dispatches;
mod engine;
pub mod exit;
mod features;
mod hazards;
mod image;
mod instance;
mod interface;
mod interop;
mod linear;
mod lower;
mod memory;
mod modules;
mod parameters;
mod pipeline_cache;
mod pipelines;
mod relative;
mod schedule;
mod script;
mod slot;
mod staging;
mod statistics;
#[cfg(test)]
pub(crate) mod tests;
mod tiling;
mod timestamps;
mod transfers;
mod tuning;
mod validation;
mod wants;

use std::sync::Arc;

pub use engine::{Engine, QueueLock};
pub use image::{Image, ImageCopy};
pub use instance::Loader;
pub use interop::{buffers_overlap, find};
pub use linear::Capture;
pub use lower::Offer;
pub use schedule::RecordedSchedule;
pub use script::label;
pub use slot::{Part, Slot};
pub use statistics::{PipelineReport, examine_pipelines};
pub use tuning::{Choices, TuningFile};
pub use wants::Wants;

use buffer::Buffer;
use capabilities::{Adapter, Capabilities};
use device::Device;
use instance::Instance;
use linear::{Plan, Stream};
use memory::DeviceMemory;
use transfers::Transfers;

use crate::error::{Result, error};
use crate::kernel::linear::Linear;
use crate::kernel::{
    Backend, DeviceInfo, DeviceKind, Kernel, LinearPlan, MAX_INSTRUCTIONS, MAX_OPERANDS, Memory, Schedule,
};

/// Fails if a variable of the environment has a bad value. It starts no driver.
pub fn check_settings() -> Result<()> {
    validation::wants_validation()?;
    TuningFile::from_environment()?;
    Capabilities::least(DeviceKind::OtherGpu).apply_environment()
}

/// Every usable device, hardware first. Having none is an error that gives the cause.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    Ok(Instance::new()?.adapters()?.into_iter().map(|adapter| adapter.info).collect())
}

/// Opens `vulkan:index`. It closes when the back end and everything made from it are gone.
pub fn open(index: usize) -> Result<Arc<dyn Backend>> {
    Ok(Arc::new(open_with(index, |_| {})?))
}

/// `restrict` may lower what the library believes of the device.
fn open_with(index: usize, restrict: impl FnOnce(&mut Capabilities)) -> Result<VulkanBackend> {
    let (instance, mut adapter) = find_adapter(index)?;
    restrict(&mut adapter.capabilities);
    VulkanBackend::new(Device::new(instance, adapter, false)?)
}

fn find_adapter(index: usize) -> Result<(Instance, Adapter)> {
    let instance = Instance::new()?;
    let adapters = instance.adapters()?;
    let last = adapters.len() - 1;
    let missing = || error!(DeviceUnavailable, "there is no device vulkan:{index}; the last one is vulkan:{last}");
    let mut adapter = adapters.into_iter().nth(index).ok_or_else(missing)?;
    adapter.capabilities.apply_environment()?;
    Ok((instance, adapter))
}

pub struct VulkanBackend {
    device: Arc<Device>,
    stream: Arc<Stream>,
    transfers: Arc<Transfers>,
}

impl VulkanBackend {
    fn new(device: Arc<Device>) -> Result<Self> {
        let stream = Arc::new(Stream::new(&device));
        let transfers = Arc::new(Transfers::new(&device, &stream)?);
        exit::watch(device.lease.is_none().then_some(&stream));
        Ok(Self { transfers, stream, device })
    }
}

impl Backend for VulkanBackend {
    fn info(&self) -> &DeviceInfo {
        &self.device.adapter.info
    }

    fn allocate(&self, bytes: usize) -> Result<Arc<dyn Memory>> {
        Ok(Arc::new(DeviceMemory::new(Buffer::on_device(&self.device, bytes)?, &self.transfers)))
    }

    fn prepare(&self, kernels: &[Kernel]) -> Result<Box<dyn Schedule>> {
        self.prepare_on(kernels, 1)
    }

    fn prepare_on(&self, kernels: &[Kernel], threads: usize) -> Result<Box<dyn Schedule>> {
        let passes = lower::passes(kernels, &self.device.adapter.capabilities, self.device.choices())?;
        Ok(Box::new(RecordedSchedule::new(&self.device, &self.stream, kernels.len(), &passes, threads)?))
    }

    fn has_matrix_units(&self) -> bool {
        self.device.adapter.capabilities.matrices.halves.is_some()
    }

    fn can_time_steps(&self) -> bool {
        self.device.adapter.capabilities.timestamp_bits != 0
    }

    fn finish_writes(&self) -> Result<()> {
        self.transfers.finish_writes()
    }

    fn synchronize(&self) -> Result<()> {
        self.transfers.finish()
    }

    fn is_lost(&self) -> bool {
        self.device.is_lost()
    }

    fn plan_linear(&self, linear: &Linear) -> Result<LinearPlan> {
        Ok(Plan::new(linear, &self.device.adapter.capabilities)?.summary())
    }

    #[expect(unsafe_code, reason = "enqueued kernels touch raw memory")]
    unsafe fn enqueue(&self, linear: &Linear, workspace: u64) -> Result<()> {
        self.device.require_alive()?;
        // SAFETY: passed on.
        unsafe { self.stream.enqueue(linear, workspace) }
    }
}
