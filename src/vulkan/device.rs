//! An open device: its one queue, its allocator and its pipelines, which all threads share. It may be an engine's.
#![expect(unsafe_code, reason = "calls Vulkan")]

use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ash::{ext, khr, vk};
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationError, AllocationSizes};
use once_cell::sync::OnceCell;

use super::capabilities::Adapter;
use super::engine::Lease;
use super::exit;
use super::instance::{Instance, failed};
use super::pipelines::Pipelines;
use super::tuning::{Choices, TuningFile};
use super::wants::Wants;
use crate::error::{Error, Result, error};
use crate::sync::lock;

/// Fields drop in order, and each needs those after it.
pub struct Device {
    pub adapter: Adapter,
    pub allocator: Mutex<Allocator>,
    pub pipelines: Pipelines,
    /// Fixed by its first use, so that a device's results never change while it is open.
    pub tuning: OnceCell<Choices>,
    /// Only an engine's device has one.
    pub lease: Option<Lease>,
    pub labels: Option<ext::debug_utils::Device>,
    queue: Mutex<vk::Queue>,
    lost: AtomicBool,
    pub raw: RawDevice,
    _instance: Instance,
}

pub struct RawDevice {
    functions: ash::Device,
    is_borrowed: bool,
}

impl Deref for RawDevice {
    type Target = ash::Device;

    fn deref(&self) -> &ash::Device {
        &self.functions
    }
}

impl Drop for RawDevice {
    fn drop(&mut self) {
        if !self.is_borrowed {
            // SAFETY: whatever is made from the device keeps it alive, and waits for its own work before it goes.
            unsafe { self.functions.destroy_device(None) }
        }
    }
}

pub fn allocation_failed(cause: AllocationError, bytes: usize) -> Error {
    match cause {
        AllocationError::OutOfMemory => error!(MemoryError, "vkAllocateMemory found no room for {bytes} bytes"),
        _ => error!(MemoryError, "could not allocate {bytes} bytes through Vulkan: {cause}"),
    }
}

impl Device {
    /// If it `examines` its pipelines, the driver keeps their statistics and their listings, as it must be able to.
    pub fn new(instance: Instance, adapter: Adapter, examines: bool) -> Result<Arc<Self>> {
        let Wants { mut extensions, features, mut features12, more_features } = Wants::new(&instance, &adapter)?;
        let mut examining =
            vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default().pipeline_executable_info(true);
        examining.p_next = more_features;
        features12.p_next = if examines { (&raw mut examining).cast() } else { more_features };
        extensions.extend(examines.then_some(khr::pipeline_executable_properties::NAME));
        let extensions: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        let queue = vk::DeviceQueueCreateInfo::default().queue_family_index(adapter.queue_family);
        let queues = [queue.queue_priorities(&[0.5])];
        let mut create = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .enabled_features(&features);
        create.p_next = (&raw const features12).cast();
        // SAFETY: the adapter belongs to the instance, and has what is asked for.
        let raw = unsafe { instance.raw.create_device(adapter.physical, &create, None) };
        let raw = RawDevice { functions: raw.map_err(failed("vkCreateDevice"))?, is_borrowed: false };
        // SAFETY: the device was created with this queue.
        let queue = unsafe { raw.get_device_queue(adapter.queue_family, 0) };
        Self::around(instance, adapter, raw, queue, None, examines)
    }

    /// # Safety
    /// `raw` was created on the adapter with device addresses and with `queue`, and outlives the result.
    pub unsafe fn borrowed(
        instance: Instance,
        adapter: Adapter,
        raw: vk::Device,
        queue: vk::Queue,
        lease: Lease,
    ) -> Result<Arc<Self>> {
        // SAFETY: passed on.
        let functions = unsafe { ash::Device::load(instance.raw.fp_v1_0(), raw) };
        Self::around(instance, adapter, RawDevice { functions, is_borrowed: true }, queue, Some(lease), false)
    }

    fn around(
        instance: Instance,
        adapter: Adapter,
        raw: RawDevice,
        queue: vk::Queue,
        lease: Option<Lease>,
        examines: bool,
    ) -> Result<Arc<Self>> {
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
        let pipelines = Pipelines::new(&raw, &adapter.capabilities, examines)?;
        let tuning = TuningFile::from_environment()?.map(|file| file.into_choices(&adapter.tuning_key()));
        let (allocator, queue) = (Mutex::new(allocator), Mutex::new(queue));
        let labels = instance.has_labels.then(|| ext::debug_utils::Device::new(&instance.raw, &raw));
        Ok(Arc::new(Self {
            adapter,
            allocator,
            pipelines,
            tuning: tuning.map_or_else(OnceCell::new, OnceCell::with_value),
            lease,
            labels,
            queue,
            lost: false.into(),
            raw,
            _instance: instance,
        }))
    }

    pub fn choices(&self) -> &Choices {
        self.tuning.get_or_init(Choices::new)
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

    /// A driver need report a loss only once, and may then pretend that all goes well.
    pub fn require_alive(&self) -> Result<()> {
        if self.is_lost() { Err(error!(DeviceLost, "the device has been lost")) } else { Ok(()) }
    }

    /// Whether its objects must be left as they are, because the driver may be gone.
    pub fn is_abandoned(&self) -> bool {
        self.lease.is_none() && exit::has_begun()
    }

    /// Gives `work` sole use of the queue.
    fn with_queue<T>(&self, work: impl FnOnce(vk::Queue) -> T) -> T {
        let queue = lock(&self.queue);
        match self.lease.as_ref().and_then(|lease| lease.lock) {
            Some(engines) => engines.around(|| work(*queue)),
            None => work(*queue),
        }
    }

    /// # Safety
    /// The command buffers are recorded and not pending. They, all that they use, the semaphores, and the fence, which
    /// is null or unsignalled, stay alive until the work is done.
    pub unsafe fn submit(&self, submit: vk::SubmitInfo, fence: vk::Fence) -> Result<()> {
        self.require_alive()?;
        // SAFETY: passed on.
        let submitted = self.with_queue(|queue| unsafe { self.raw.queue_submit(queue, &[submit], fence) });
        submitted.map_err(self.failed("vkQueueSubmit"))
    }

    /// Leaves nothing pending after a failure, when no fence can be trusted. Unlike other waits, it holds the queue.
    pub fn recover(&self) {
        // The wait itself may run out of memory. Its errors are not reported, since the first is the one that counts.
        for _ in 0..100 {
            // SAFETY: the queue is alive.
            match self.with_queue(|queue| unsafe { self.raw.queue_wait_idle(queue) }) {
                Ok(()) => return,
                Err(vk::Result::ERROR_DEVICE_LOST) => break,
                Err(_) => std::thread::sleep(Duration::from_millis(10)),
            }
        }
        self.lost.store(true, Ordering::Relaxed);
    }
}
