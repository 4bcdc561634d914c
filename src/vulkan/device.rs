//! An open device: its one queue, its allocator and its pipelines, which all threads share.
#![expect(unsafe_code, reason = "calls Vulkan")]

use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use ash::{khr, vk};
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationError, AllocationSizes};

use super::capabilities::Adapter;
use super::instance::{Instance, check_validation, failed, has_extension};
use super::pipelines::Pipelines;
use crate::error::{Error, Result, error};
use crate::sync::lock;

/// Fields drop in order, and each needs those after it.
pub struct Device {
    pub adapter: Adapter,
    pub allocator: Mutex<Allocator>,
    pub pipelines: Pipelines,
    queue: Mutex<vk::Queue>,
    lost: AtomicBool,
    pub raw: OwnedDevice,
    _instance: Instance,
}

pub struct OwnedDevice(ash::Device);

impl Deref for OwnedDevice {
    type Target = ash::Device;

    fn deref(&self) -> &ash::Device {
        &self.0
    }
}

impl Drop for OwnedDevice {
    fn drop(&mut self) {
        // SAFETY: whatever is made from the device keeps it alive, and waits for its own work before it goes.
        unsafe { self.0.destroy_device(None) }
    }
}

pub fn allocation_failed(cause: AllocationError, bytes: usize) -> Error {
    match cause {
        AllocationError::OutOfMemory => error!(MemoryError, "vkAllocateMemory found no room for {bytes} bytes"),
        _ => error!(MemoryError, "could not allocate {bytes} bytes through Vulkan: {cause}"),
    }
}

impl Device {
    pub fn new(instance: Instance, adapter: Adapter) -> Result<Arc<Self>> {
        // SAFETY: the adapter belongs to the instance.
        let offered = unsafe { instance.raw.enumerate_device_extension_properties(adapter.physical) };
        let offered = offered.map_err(failed("vkEnumerateDeviceExtensionProperties"))?;
        // A device that offers it requires it.
        let subset = has_extension(&offered, khr::portability_subset::NAME).then_some(khr::portability_subset::NAME);
        let extensions = subset.map(|name| name.as_ptr());
        let queue = vk::DeviceQueueCreateInfo::default().queue_family_index(adapter.queue_family);
        let queues = [queue.queue_priorities(&[0.5])];
        let features = vk::PhysicalDeviceFeatures::default().shader_float64(adapter.capabilities.float64);
        let mut features12 = vk::PhysicalDeviceVulkan12Features::default().buffer_device_address(true);
        let create = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(extensions.as_slice())
            .enabled_features(&features)
            .push_next(&mut features12);
        // SAFETY: as above, and the adapter has what is asked for.
        let raw = unsafe { instance.raw.create_device(adapter.physical, &create, None) };
        let raw = OwnedDevice(raw.map_err(failed("vkCreateDevice"))?);
        // SAFETY: the device was created with this queue.
        let queue = unsafe { raw.get_device_queue(adapter.queue_family, 0) };

        // Blocks start small and grow, so a small model takes little from the application.
        let sizes = AllocationSizes::new(16 << 20, 8 << 20);
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.raw.clone(),
            device: raw.clone(),
            physical_device: adapter.physical,
            debug_settings: Default::default(),
            buffer_device_address: true,
            allocation_sizes: sizes.with_max_device_memblock_size(256 << 20).with_max_host_memblock_size(64 << 20),
        });
        let allocator =
            allocator.map_err(|cause| error!(InternalError, "the Vulkan allocator did not start: {cause}"))?;
        let pipelines = Pipelines::new(&raw)?;
        let (allocator, queue) = (Mutex::new(allocator), Mutex::new(queue));
        Ok(Arc::new(Self { adapter, allocator, pipelines, queue, lost: false.into(), raw, _instance: instance }))
    }

    /// As [`failed`], for the functions that can report a lost device.
    pub fn failed(&self, call: &'static str) -> impl Fn(vk::Result) -> Error {
        move |result| {
            self.lost.fetch_or(result == vk::Result::ERROR_DEVICE_LOST, Ordering::Relaxed);
            failed(call)(result)
        }
    }

    pub fn is_lost(&self) -> bool {
        self.lost.load(Ordering::Relaxed)
    }

    /// # Safety
    /// The command buffers are recorded and not pending. They, all that they use, and the fence, which is null or
    /// unsignalled, stay alive until the work is done.
    pub unsafe fn submit(&self, commands: &[vk::CommandBuffer], fence: vk::Fence) -> Result<()> {
        let submit = vk::SubmitInfo::default().command_buffers(commands);
        // SAFETY: the lock gives sole use of the queue; the rest is the caller's promise.
        unsafe { self.raw.queue_submit(*lock(&self.queue), &[submit], fence) }.map_err(self.failed("vkQueueSubmit"))
    }

    pub fn wait_idle(&self) -> Result<()> {
        // SAFETY: the lock gives sole use of the queue.
        unsafe { self.raw.queue_wait_idle(*lock(&self.queue)) }.map_err(self.failed("vkQueueWaitIdle"))?;
        check_validation()
    }
}
