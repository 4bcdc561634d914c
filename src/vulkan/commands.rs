//! Recording command buffers, and running them.
#![expect(unsafe_code, reason = "calls Vulkan")]

use std::ffi::CString;
use std::sync::Arc;

use ash::vk;

use super::buffer::Buffer;
use super::device::Device;
use super::image::ImageCopy;
use super::instance::failed;
use super::interface::Push;
use super::validation::check_validation;
use crate::error::Result;

/// A pool of command buffers, which live until it is dropped, and a fence to wait for them with.
pub struct Commands {
    pool: vk::CommandPool,
    fence: vk::Fence,
    /// Whether `start` has submitted work that `wait` has not seen.
    is_pending: bool,
    device: Arc<Device>,
}

impl Commands {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let (pool, fence) = (vk::CommandPool::null(), vk::Fence::null());
        let mut commands = Self { pool, fence, is_pending: false, device: device.clone() };
        let create = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
            .queue_family_index(device.adapter.queue_family);
        // SAFETY: the device has a queue of this family.
        unsafe {
            commands.pool = device.raw.create_command_pool(&create, None).map_err(failed("vkCreateCommandPool"))?;
            commands.fence = device.raw.create_fence(&Default::default(), None).map_err(failed("vkCreateFence"))?;
        }
        Ok(commands)
    }

    pub fn allocate(&mut self) -> Result<vk::CommandBuffer> {
        let allocate = vk::CommandBufferAllocateInfo::default().command_pool(self.pool).command_buffer_count(1);
        // SAFETY: `&mut self` gives sole use of the pool.
        let buffers = unsafe { self.device.raw.allocate_command_buffers(&allocate) };
        Ok(buffers.map_err(failed("vkAllocateCommandBuffers"))?[0])
    }

    /// Opens `raw` for new contents. They start with a barrier, so they follow all work submitted before them.
    ///
    /// # Safety
    /// `raw` comes from this pool's `allocate`, and is neither open nor pending.
    pub unsafe fn begin(&mut self, raw: vk::CommandBuffer) -> Result<()> {
        // SAFETY: `&mut self` gives sole use of the pool.
        unsafe {
            self.device.raw.begin_command_buffer(raw, &Default::default()).map_err(failed("vkBeginCommandBuffer"))?;
            self.recorder(raw).barrier();
        }
        Ok(())
    }

    /// # Safety
    /// This pool's `begin` has opened `raw`.
    pub unsafe fn recorder(&mut self, raw: vk::CommandBuffer) -> Recorder<'_> {
        Recorder { raw, device: &self.device }
    }

    /// # Safety
    /// As for `recorder`.
    pub unsafe fn end(&mut self, raw: vk::CommandBuffer) -> Result<()> {
        // SAFETY: `&mut self` gives sole use of the pool.
        unsafe { self.device.raw.end_command_buffer(raw) }.map_err(failed("vkEndCommandBuffer"))
    }

    /// Replaces the contents of `raw`.
    ///
    /// # Safety
    /// As for `begin`.
    pub unsafe fn record(&mut self, raw: vk::CommandBuffer, contents: impl FnOnce(&Recorder)) -> Result<()> {
        // SAFETY: it is open from `begin` to `end`.
        unsafe {
            self.begin(raw)?;
            contents(&self.recorder(raw));
            self.end(raw)
        }
    }

    pub fn record_new(&mut self, contents: impl FnOnce(&Recorder)) -> Result<vk::CommandBuffer> {
        let raw = self.allocate()?;
        // SAFETY: it has just been allocated here.
        unsafe { self.record(raw, contents) }.map(|()| raw)
    }

    /// Makes a submission of each group of command buffers. After an error, nothing is left pending.
    ///
    /// # Safety
    /// There is a group. The command buffers are recorded, and their accesses are in bounds. Unless this fails, `wait`
    /// comes before any other use of `self`, and all that they use is alive until then.
    pub unsafe fn start<Group: AsRef<[vk::CommandBuffer]>>(
        &mut self,
        submissions: impl ExactSizeIterator<Item = Group>,
    ) -> Result<()> {
        let (device, count) = (&self.device, submissions.len());
        // SAFETY: the fence is ours and idle. It also covers the submissions before its own.
        let started = (|| unsafe {
            device.raw.reset_fences(&[self.fence]).map_err(failed("vkResetFences"))?;
            for (number, group) in (1..).zip(submissions) {
                let submit = vk::SubmitInfo::default().command_buffers(group.as_ref());
                device.submit(submit, if number == count { self.fence } else { vk::Fence::null() })?;
            }
            Ok(())
        })();
        self.is_pending = started.is_ok();
        started.inspect_err(|_| device.recover())
    }

    /// Waits for what `start` submitted, if anything. Even after an error, nothing is left pending.
    pub fn wait(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.is_pending) {
            return Ok(());
        }
        // SAFETY: the fence is alive.
        let finished = unsafe { self.device.raw.wait_for_fences(&[self.fence], true, u64::MAX) };
        super::exit::stay_ahead();
        finished.map_err(self.device.failed("vkWaitForFences")).inspect_err(|_| self.device.recover())?;
        self.device.require_alive().and_then(|()| check_validation())
    }

    /// Starts, and waits.
    ///
    /// # Safety
    /// The command buffers are recorded, all that they use is alive, and their accesses are in bounds.
    pub unsafe fn execute<Group: AsRef<[vk::CommandBuffer]>>(
        &mut self,
        submissions: impl ExactSizeIterator<Item = Group>,
    ) -> Result<()> {
        // SAFETY: passed on, and the wait follows.
        unsafe { self.start(submissions) }?;
        self.wait()
    }
}

impl Drop for Commands {
    fn drop(&mut self) {
        if self.device.is_abandoned() {
            return;
        }
        // SAFETY: nothing is pending, and null handles are allowed.
        unsafe {
            self.device.raw.destroy_fence(self.fence, None);
            self.device.raw.destroy_command_pool(self.pool, None);
        }
    }
}

/// A command buffer that is being recorded. That its commands are sound to run is for `Commands::start` to promise.
pub struct Recorder<'a> {
    raw: vk::CommandBuffer,
    device: &'a Device,
}

impl<'a> Recorder<'a> {
    /// # Safety
    /// `raw` is the device's, and is recording for a compute queue outside a render pass.
    pub unsafe fn borrowing(device: &'a Device, raw: vk::CommandBuffer) -> Self {
        Self { raw, device }
    }

    fn wait_for_all(&self, stages: vk::PipelineStageFlags, accesses: vk::AccessFlags) {
        let earlier = vk::PipelineStageFlags::COMPUTE_SHADER | vk::PipelineStageFlags::TRANSFER;
        let writes = vk::AccessFlags::SHADER_WRITE | vk::AccessFlags::TRANSFER_WRITE;
        let memory = [vk::MemoryBarrier::default().src_access_mask(writes).dst_access_mask(accesses)];
        let flags = vk::DependencyFlags::empty();
        // SAFETY: the command buffer is recording.
        unsafe { self.device.raw.cmd_pipeline_barrier(self.raw, earlier, stages, flags, &memory, &[], &[]) }
    }

    /// Later copies and dispatches wait for all earlier ones, and see what they wrote.
    pub fn barrier(&self) {
        use vk::AccessFlags as Access;
        let accesses = Access::SHADER_READ | Access::SHADER_WRITE | Access::TRANSFER_READ | Access::TRANSFER_WRITE;
        self.wait_for_all(vk::PipelineStageFlags::COMPUTE_SHADER | vk::PipelineStageFlags::TRANSFER, accesses);
    }

    /// Lets the host see what was written so far, once it has waited.
    pub fn host_barrier(&self) {
        self.wait_for_all(vk::PipelineStageFlags::HOST, vk::AccessFlags::HOST_READ | vk::AccessFlags::HOST_WRITE);
    }

    /// Each side is a buffer and an offset in bytes.
    pub fn copy(&self, from: (&Buffer, usize), to: (&Buffer, usize), bytes: usize) {
        let [src_offset, dst_offset] = [from, to].map(|(buffer, at)| buffer.offset + at as u64);
        self.copy_region(from.0.raw, to.0.raw, vk::BufferCopy { src_offset, dst_offset, size: bytes as u64 });
    }

    pub fn copy_region(&self, from: vk::Buffer, to: vk::Buffer, region: vk::BufferCopy) {
        if region.size > 0 {
            // SAFETY: the command buffer is recording, and the buffers are alive.
            unsafe { self.device.raw.cmd_copy_buffer(self.raw, from, to, &[region]) }
        }
    }

    /// Overwrites a few whole words with `bytes`, which the command buffer carries.
    pub fn update(&self, buffer: &Buffer, offset_bytes: usize, bytes: &[u8]) {
        // SAFETY: the command buffer is recording, and the buffer is alive.
        unsafe { self.device.raw.cmd_update_buffer(self.raw, buffer.raw, buffer.offset + offset_bytes as u64, bytes) }
    }

    pub fn copy_image(&self, copy: &ImageCopy) {
        let ImageCopy { image, layout, buffer, region, writes_image } = *copy;
        // SAFETY: the command buffer is recording, and the copy was checked when it was made.
        unsafe {
            match writes_image {
                true => self.device.raw.cmd_copy_buffer_to_image(self.raw, buffer, image, layout, &[region]),
                false => self.device.raw.cmd_copy_image_to_buffer(self.raw, image, layout, buffer, &[region]),
            }
        }
    }

    /// Names what `contents` records for a graphics debugger, if there is a name and the instance can show it.
    pub fn labelled(&self, name: Option<&CString>, contents: impl FnOnce()) {
        let Some((labels, name)) = self.device.labels.as_ref().zip(name) else { return contents() };
        // SAFETY: the command buffer is recording, and the extension is enabled.
        unsafe {
            labels.cmd_begin_debug_utils_label(self.raw, &vk::DebugUtilsLabelEXT::default().label_name(name));
            contents();
            labels.cmd_end_debug_utils_label(self.raw);
        }
    }

    /// # Safety
    /// `pipeline` comes from this device's pipelines.
    pub unsafe fn dispatch(&self, pipeline: vk::Pipeline, push: Push, groups: u32) {
        let (raw, layout) = (&self.device.raw, self.device.pipelines.layout);
        // SAFETY: the command buffer is recording, and all pipelines have this layout.
        unsafe {
            raw.cmd_bind_pipeline(self.raw, vk::PipelineBindPoint::COMPUTE, pipeline);
            raw.cmd_push_constants(self.raw, layout, vk::ShaderStageFlags::COMPUTE, 0, bytemuck::bytes_of(&push));
            raw.cmd_dispatch(self.raw, groups, 1, 1);
        }
    }

    /// Notes when all earlier work has finished.
    ///
    /// # Safety
    /// `pool` is a live pool of timestamps that has this query.
    pub unsafe fn timestamp(&self, pool: vk::QueryPool, query: u32) {
        // SAFETY: the command buffer is recording.
        unsafe {
            self.device.raw.cmd_reset_query_pool(self.raw, pool, query, 1);
            self.device.raw.cmd_write_timestamp(self.raw, vk::PipelineStageFlags::BOTTOM_OF_PIPE, pool, query);
        }
    }
}
