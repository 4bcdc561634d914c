//! What an engine can ask of the back end besides running kernels: its buffers, its semaphores, the pipeline cache
//! and tuning.
#![expect(unsafe_code, reason = "calls Vulkan")]

use std::any::Any;
use std::sync::Arc;

use ash::vk;

use super::buffer::Buffer;
use super::engine::{Engine, Lease};
use super::memory::DeviceMemory;
use super::validation::check_validation;
use super::{Choices, Offer, RecordedSchedule, TuningFile, VulkanBackend, lower};
use crate::error::{Result, error};
use crate::kernel::linear::Linear;
use crate::kernel::{Backend, Kernel, Memory};

/// The Vulkan back end that `backend` is.
pub fn find(backend: &dyn Backend) -> Result<&VulkanBackend> {
    let elsewhere = || error!(InvalidValue, "the handle is on {}, not on a Vulkan device", backend.info().id);
    (backend as &dyn Any).downcast_ref().ok_or_else(elsewhere)
}

/// Whether they share bytes of one `VkBuffer`.
pub fn buffers_overlap(a: &dyn Memory, b: &dyn Memory) -> bool {
    let [Some(a), Some(b)] = [a, b].map(|memory| memory.as_any().downcast_ref::<DeviceMemory>()) else { return false };
    let (a, b) = (&a.buffer, &b.buffer);
    a.raw == b.raw && a.address < b.address + b.size && b.address < a.address + a.size
}

impl VulkanBackend {
    /// # Safety
    /// The engine's fields are as they say. Its objects outlive all that is made from the result, and its lock can be
    /// called on any thread till then.
    pub unsafe fn adopt(engine: &Engine) -> Result<Self> {
        // SAFETY: passed on.
        Self::new(unsafe { engine.open() }?)
    }

    /// Whether it came from `adopt` with the same queue and lock.
    pub fn is_lent_by(&self, engine: &Engine) -> bool {
        engine.has_lent(&self.device)
    }

    fn lease(&self) -> Result<&Lease> {
        let own = || error!(InvalidValue, "the handle's device is Tachy's own; use tachy_vulkan_create_handle");
        self.device.lease.as_ref().ok_or_else(own)
    }

    /// Fails unless the engine's command buffers, buffers and images can be on this device.
    pub fn require_adopted(&self) -> Result<&Self> {
        self.lease().map(|_| self)
    }

    /// # Safety
    /// As for `Buffer::borrowed`.
    pub unsafe fn borrow_buffer(
        &self,
        raw: vk::Buffer,
        usage: vk::BufferUsageFlags,
        offset: u64,
        bytes: u64,
    ) -> Result<Arc<dyn Memory>> {
        self.lease()?;
        // SAFETY: passed on.
        let buffer = unsafe { Buffer::borrowed(&self.device, raw, usage, offset, bytes) }?;
        Ok(Arc::new(DeviceMemory::new(buffer, &self.transfers)))
    }

    /// Has later work wait until the semaphore reaches `value`, or if it `signals`, has earlier work set it to that.
    /// Both reach across the queue's submissions. The host does not wait.
    ///
    /// # Safety
    /// `semaphore` is a timeline semaphore of this device, and is alive until the queue has got this far.
    pub unsafe fn enqueue_semaphore(&self, semaphore: vk::Semaphore, value: u64, signals: bool) -> Result<()> {
        if !self.lease()?.timeline_semaphores {
            return Err(error!(NotImplemented, "the engine's device was created without timelineSemaphore"));
        }
        let (semaphores, values, stages) = ([semaphore], [value], [vk::PipelineStageFlags::ALL_COMMANDS]);
        let (submit, timeline) = (vk::SubmitInfo::default(), vk::TimelineSemaphoreSubmitInfo::default());
        let (submit, mut timeline) = if signals {
            // SAFETY: passed on.
            let reached = unsafe { self.device.raw.get_semaphore_counter_value(semaphore) };
            let reached = reached.map_err(self.device.failed("vkGetSemaphoreCounterValue"))?;
            if value <= reached {
                return Err(error!(InvalidValue, "the semaphore is at {reached}, so it cannot be set to {value}"));
            }
            (submit.signal_semaphores(&semaphores), timeline.signal_semaphore_values(&values))
        } else {
            (submit.wait_semaphores(&semaphores).wait_dst_stage_mask(&stages), timeline.wait_semaphore_values(&values))
        };
        self.stream.flush()?;
        // SAFETY: passed on.
        unsafe { self.device.submit(submit.push_next(&mut timeline), vk::Fence::null()) }
    }

    /// What a tuning file calls the device and its driver.
    pub fn tuning_key(&self) -> String {
        self.device.adapter.tuning_key()
    }

    /// Gives the number of choices that the file has for this device.
    pub fn load_tuning(&self, file: &[u8]) -> Result<usize> {
        let choices =
            TuningFile::parse(file).map_err(|error| error.context("the tuning"))?.into_choices(&self.tuning_key());
        match *self.device.tuning.get_or_init(|| choices.clone()) == choices {
            true => Ok(choices.len()),
            false => Err(error!(InvalidValue, "the device has other tuning already, or has begun to work without any")),
        }
    }

    /// The tilings for a product of a model, or unless it `has_scratch`, of BLAS.
    pub fn offer(&self, kernel: &Kernel, has_scratch: bool) -> Result<Option<Offer>> {
        lower::offer(kernel, &self.device.adapter.capabilities, has_scratch)
    }

    /// The kernels that the large real products of a BLAS call run as.
    pub fn large_products(&self, linear: &Linear) -> Result<Vec<Kernel>> {
        super::linear::large::kernels(linear, &self.device.adapter.capabilities)
    }

    /// As `Backend::prepare`, with other choices than the device's.
    pub fn prepare_tuned(&self, kernel: &Kernel, choices: &Choices, has_scratch: bool) -> Result<RecordedSchedule> {
        let passes = lower::alone(kernel, &self.device.adapter.capabilities, choices, has_scratch)?;
        RecordedSchedule::new(&self.device, &self.stream, 1, &passes, 1)
    }

    pub fn save_pipeline_cache(&self) -> Result<Vec<u8>> {
        self.device.pipelines.cache.save(&self.device.adapter.cache_origin)
    }

    pub fn load_pipeline_cache(&self, saved: &[u8]) -> Result<()> {
        self.device.pipelines.cache.load(&self.device.adapter.cache_origin, saved).and_then(|()| check_validation())
    }
}
