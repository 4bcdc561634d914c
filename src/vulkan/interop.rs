//! What an engine can ask of the back end besides running kernels: its buffers, its semaphores and the pipeline cache.
#![expect(unsafe_code, reason = "calls Vulkan")]

use std::any::Any;
use std::sync::Arc;

use ash::vk;

use super::VulkanBackend;
use super::buffer::Buffer;
use super::engine::{Engine, Lease};
use super::instance::check_validation;
use super::memory::DeviceMemory;
use crate::error::{Result, error};
use crate::kernel::{Backend, Memory};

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

    pub fn save_pipeline_cache(&self) -> Result<Vec<u8>> {
        self.device.pipelines.cache.save(&self.device.adapter.cache_origin)
    }

    pub fn load_pipeline_cache(&self, saved: &[u8]) -> Result<()> {
        self.device.pipelines.cache.load(&self.device.adapter.cache_origin, saved).and_then(|()| check_validation())
    }
}
