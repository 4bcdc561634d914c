//! A Vulkan buffer with its memory, or a range of one of the engine's.
#![expect(unsafe_code, reason = "calls Vulkan")]

use std::sync::Arc;

use ash::vk::{self, BufferUsageFlags as Usage};
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use super::device::{Device, allocation_failed};
use super::instance::failed;
use super::validation::check_validation;
use crate::error::{Result, error};
use crate::kernel::DEVICE_ALIGNMENT;
use crate::sync::lock;
use crate::tensor::ALIGNMENT;

/// The whole words that shaders touch lie inside it. Unless it is borrowed, its address and its size are multiples of
/// [`ALIGNMENT`].
pub struct Buffer {
    pub raw: vk::Buffer,
    /// Where it starts in `raw`.
    pub offset: u64,
    pub size: u64,
    pub address: u64,
    usage: Usage,
    /// A borrowed one has none.
    allocation: Option<Allocation>,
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
        let usage = Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::STORAGE_BUFFER | Usage::SHADER_DEVICE_ADDRESS;
        let mut create = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
        // The engine may run recorded commands on any of its queues, and then owes no transfer of ownership.
        if let Some(lease) = device.lease.as_ref().filter(|lease| lease.families.len() > 1) {
            create = create.sharing_mode(vk::SharingMode::CONCURRENT).queue_family_indices(&lease.families);
        }
        // SAFETY: the size is not zero, and device addresses are enabled.
        let raw = unsafe { device.raw.create_buffer(&create, None) }.map_err(failed("vkCreateBuffer"))?;
        let mut buffer = Self {
            raw,
            offset: 0,
            size: size as u64,
            address: 0,
            usage,
            allocation: Some(Allocation::default()),
            device: device.clone(),
        };

        // SAFETY: the buffer is alive.
        let mut requirements = unsafe { device.raw.get_buffer_memory_requirements(raw) };
        requirements.alignment = requirements.alignment.max(ALIGNMENT as u64);
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let request = AllocationCreateDesc { name: "", requirements, location, linear: true, allocation_scheme };
        let allocation = lock(&device.allocator).allocate(&request);
        let allocation = buffer.allocation.insert(allocation.map_err(|cause| allocation_failed(cause, bytes))?);
        // SAFETY: the allocation meets the buffer's requirements, and the buffer owns it.
        buffer.address = unsafe {
            let bound = device.raw.bind_buffer_memory(raw, allocation.memory(), allocation.offset());
            bound.map_err(failed("vkBindBufferMemory"))?;
            device.raw.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(raw))
        };
        check_validation()?;
        Ok(buffer)
    }

    /// # Safety
    /// `raw` is the device's, was created with `usage` and at least `offset + size` bytes, is bound to memory, and
    /// outlives the result.
    pub unsafe fn borrowed(
        device: &Arc<Device>,
        raw: vk::Buffer,
        usage: Usage,
        offset: u64,
        size: u64,
    ) -> Result<Self> {
        if !usage.contains(Usage::SHADER_DEVICE_ADDRESS) {
            return Err(error!(InvalidValue, "the buffer lacks VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT"));
        }
        // Vulkan does not tell a buffer's size, only that of its memory, which may be a little more.
        // SAFETY: passed on.
        let (most, start) = unsafe {
            let start = device.raw.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(raw));
            (device.raw.get_buffer_memory_requirements(raw).size, start)
        };
        if offset.checked_add(size).is_none_or(|end| end > most) {
            return Err(error!(InvalidSize, "{size} bytes at offset {offset} run past a buffer of {most} bytes"));
        }
        if size == 0 || !size.is_multiple_of(4) {
            return Err(error!(InvalidSize, "the range has {size} bytes, but must have a positive multiple of 4"));
        }
        let address = start + offset;
        if !address.is_multiple_of(DEVICE_ALIGNMENT) {
            return Err(error!(
                InvalidValue,
                "the range at offset {offset} is not aligned to {DEVICE_ALIGNMENT} bytes"
            ));
        }
        Ok(Self { raw, offset, size, address, usage, allocation: None, device: device.clone() })
    }

    /// The buffer, if copies may use it in this way.
    pub fn allowing(&self, usage: Usage) -> Result<&Self> {
        let lacking = || error!(InvalidPointer, "a copy needs VK_BUFFER_USAGE_{usage:?}_BIT, which the buffer lacks");
        self.usage.contains(usage).then_some(self).ok_or_else(lacking)
    }

    /// The contents of a buffer on the host. Its owner first waits for any work that uses them.
    pub fn bytes(&self) -> &[u8] {
        self.allocation.as_ref().and_then(Allocation::mapped_slice).expect("a buffer on the host is mapped")
    }

    /// The same, to write.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        self.allocation.as_mut().and_then(Allocation::mapped_slice_mut).expect("a buffer on the host is mapped")
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let Some(allocation) = self.allocation.take().filter(|_| !self.device.is_abandoned()) else { return };
        // SAFETY: no work that uses it is pending.
        unsafe { self.device.raw.destroy_buffer(self.raw, None) };
        // It fails only for an allocation that the allocator never made.
        let _ = lock(&self.device.allocator).free(allocation);
    }
}
