//! The Vulkan back end: Vulkan 1.2 compute with buffer device addresses, and a loader opened at run time.
//!
//! `lower` turns kernels into passes, and `dispatches` cuts those to the device's limits and places barriers; neither
//! calls Vulkan. A `schedule` records the result once and replays it.

#[macro_use]
mod declare;

mod buffer;
mod capabilities;
mod commands;
mod device;
mod dispatches;
mod hazards;
mod instance;
mod interface;
mod lower;
mod memory;
mod parameters;
mod pipelines;
mod schedule;
mod staging;
#[cfg(test)]
pub(crate) mod tests;
mod timestamps;

use std::sync::Arc;

use capabilities::Capabilities;
use device::Device;
use instance::Instance;
use memory::{DeviceMemory, Transfers};
use schedule::RecordedSchedule;

use crate::error::{Result, error};
use crate::kernel::{Backend, DeviceInfo, Kernel, MAX_INSTRUCTIONS, MAX_OPERANDS, Memory, Schedule};

/// Every usable device, hardware first. Having none is an error that gives the cause.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    Ok(Instance::new()?.adapters()?.into_iter().map(|adapter| adapter.info).collect())
}

/// Opens `vulkan:index`. It closes when the back end and everything made from it are gone.
pub fn open(index: usize) -> Result<Arc<dyn Backend>> {
    open_with(index, |_| {})
}

/// `restrict` may lower what the library believes of the device.
fn open_with(index: usize, restrict: impl FnOnce(&mut Capabilities)) -> Result<Arc<dyn Backend>> {
    let instance = Instance::new()?;
    let adapters = instance.adapters()?;
    let last = adapters.len() - 1;
    let missing = || error!(DeviceUnavailable, "there is no device vulkan:{index}; the last one is vulkan:{last}");
    let mut adapter = adapters.into_iter().nth(index).ok_or_else(missing)?;
    adapter.capabilities.apply_environment()?;
    restrict(&mut adapter.capabilities);
    let device = Device::new(instance, adapter)?;
    Ok(Arc::new(VulkanBackend { transfers: Arc::new(Transfers::new(&device)?), device }))
}

struct VulkanBackend {
    device: Arc<Device>,
    transfers: Arc<Transfers>,
}

impl Backend for VulkanBackend {
    fn info(&self) -> &DeviceInfo {
        &self.device.adapter.info
    }

    fn allocate(&self, bytes: usize) -> Result<Arc<dyn Memory>> {
        Ok(Arc::new(DeviceMemory::new(&self.device, &self.transfers, bytes)?))
    }

    fn prepare(&self, kernels: &[Kernel]) -> Result<Box<dyn Schedule>> {
        Ok(Box::new(RecordedSchedule::new(&self.device, kernels)?))
    }

    fn synchronize(&self) -> Result<()> {
        self.device.wait_idle()
    }
}
