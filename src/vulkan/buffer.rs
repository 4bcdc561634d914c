//! A Vulkan buffer with its memory.
#![expect(unsafe_code, reason = "calls Vulkan")]

use std::sync::Arc;

use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use super::device::{Device, allocation_failed};
use super::instance::{check_validation, failed};
use crate::error::{Result, error};
use crate::sync::lock;
use crate::tensor::ALIGNMENT;

/// Its address and its size are multiples of [`ALIGNMENT`], so the whole words that shaders touch lie inside it.
pub struct Buffer {
    pub raw: vk::Buffer,
    pub address: u64,
    allocation: Allocation,
    device: Arc<Device>,
}

impl Buffer {
    pub fn on_device(device: &Arc<Device>, bytes: usize) -> Result<Self> {
        Self::new(device, bytes, MemoryLocation::GpuOnly)
    }

    /// Mapped and coherent. It serves both directions, since the allocator would put an upload buffer in the device's
    /// own memory, where a second copy gains nothing.
    pub fn on_host(device: &Arc<Device>, bytes: usize) -> Result<Self> {
        Self::new(device, bytes, MemoryLocation::GpuToCpu)
    }

    fn new(device: &Arc<Device>, bytes: usize, location: MemoryLocation) -> Result<Self> {
        let limit = device.adapter.capabilities.max_allocation_bytes;
        let size = bytes.max(1).checked_next_multiple_of(ALIGNMENT).filter(|&size| size <= limit).ok_or_else(|| {
            error!(MemoryError, "{bytes} bytes pass the device's limit of {limit} for one allocation")
        })?;
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::STORAGE_BUFFER | Usage::SHADER_DEVICE_ADDRESS;
        let create = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
        // SAFETY: the size is not zero, and device addresses are enabled.
        let raw = unsafe { device.raw.create_buffer(&create, None) }.map_err(failed("vkCreateBuffer"))?;
        let mut buffer = Self { raw, address: 0, allocation: Allocation::default(), device: device.clone() };

        // SAFETY: the buffer is alive.
        let mut requirements = unsafe { device.raw.get_buffer_memory_requirements(raw) };
        requirements.alignment = requirements.alignment.max(ALIGNMENT as u64);
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let request = AllocationCreateDesc { name: "", requirements, location, linear: true, allocation_scheme };
        let allocation = lock(&device.allocator).allocate(&request);
        buffer.allocation = allocation.map_err(|cause| allocation_failed(cause, bytes))?;
        // SAFETY: the allocation meets the buffer's requirements, and the buffer owns it.
        buffer.address = unsafe {
            let bound = device.raw.bind_buffer_memory(raw, buffer.allocation.memory(), buffer.allocation.offset());
            bound.map_err(failed("vkBindBufferMemory"))?;
            device.raw.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(raw))
        };
        check_validation()?;
        Ok(buffer)
    }

    /// The contents of a buffer on the host. Its owner first waits for any work that uses them.
    pub fn bytes(&mut self) -> &mut [u8] {
        self.allocation.mapped_slice_mut().expect("a buffer on the host is mapped")
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: no work that uses it is pending.
        unsafe { self.device.raw.destroy_buffer(self.raw, None) };
        // It fails only for an allocation that the allocator never made.
        let _ = lock(&self.device.allocator).free(std::mem::take(&mut self.allocation));
    }
}
