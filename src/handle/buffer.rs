//! Memory that has a pointer: the caller's from `tachy_malloc`, or a [`DeviceBuffer`].
#![expect(unsafe_code, reason = "raw memory")]

use super::Handle;
use super::pointers::{self, Allocation, Owner, Place};
use crate::error::{Result, error};
use crate::kernel::{Location, Memory};

impl Handle {
    /// Memory on the device, with unspecified contents.
    pub fn allocate(&self, bytes: usize) -> Result<DeviceBuffer> {
        Ok(DeviceBuffer { start: self.allocate_pointer(bytes, Owner::Buffer)?.expose_provenance(), bytes })
    }

    pub(crate) fn allocate_pointer(&self, bytes: usize, owner: Owner) -> Result<*mut u8> {
        // A spare byte makes the address just past the end ours, so that using it is an error.
        let memory = self.reserve(bytes.saturating_add((!self.is_on_gpu()).into()))?;
        // The engine's host allocator may hand out a pointer that is ours already.
        let meets =
            |a: &dyn Memory, b: &dyn Memory| matches!(a.location(), Location::Host(_)) && a.location() == b.location();
        pointers::register(Allocation { memory, backend: self.backend.clone() }, bytes, owner, meets)
    }
}

/// Memory on a device, freed when dropped. Predictions on any handle can read and write it.
#[derive(Debug)]
pub struct DeviceBuffer {
    start: usize,
    bytes: usize,
}

impl DeviceBuffer {
    /// The size in bytes.
    pub fn size(&self) -> usize {
        self.bytes
    }

    pub(crate) fn pointer(&self) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(self.start)
    }

    fn place(&self, offset_bytes: usize, bytes: usize) -> Result<Place> {
        if offset_bytes.checked_add(bytes).is_none_or(|end| end > self.bytes) {
            return Err(error!(
                InvalidSize,
                "{bytes} bytes at {offset_bytes} run past a buffer of {} bytes", self.bytes
            ));
        }
        pointers::resolve(self.pointer().wrapping_add(offset_bytes), bytes)
    }

    /// Copies `source` into the buffer.
    pub fn write(&mut self, offset_bytes: usize, source: &[u8]) -> Result<()> {
        // SAFETY: the range is checked, and the buffer is borrowed.
        unsafe { pointers::write(&self.place(offset_bytes, source.len())?, source) }
    }

    /// Fills `target` from the buffer.
    pub fn read(&self, offset_bytes: usize, target: &mut [u8]) -> Result<()> {
        // SAFETY: the range is checked, and the buffer is borrowed.
        unsafe { pointers::read(&self.place(offset_bytes, target.len())?, target) }
    }
}

impl Drop for DeviceBuffer {
    fn drop(&mut self) {
        // Only a buffer frees a buffer's range, so this finds it.
        let _ = pointers::free(self.pointer(), Owner::Buffer);
    }
}
