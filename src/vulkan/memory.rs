//! Device-local allocations, and copies that pass through one bounded staging buffer.
#![expect(unsafe_code, reason = "calls Vulkan")]

use std::any::Any;
use std::sync::{Arc, Mutex};

use ash::vk;

use super::buffer::Buffer;
use super::commands::{Commands, Recorder};
use super::device::Device;
use super::instance::lock;
use crate::error::Result;
use crate::kernel::{Location, Memory};

/// A device's copies, which take turns piece by piece.
pub struct Transfers {
    piece_bytes: usize,
    channel: Mutex<Channel>,
}

struct Channel {
    commands: Commands,
    raw: vk::CommandBuffer,
    staging: Buffer,
}

impl Transfers {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let piece_bytes = device.adapter.capabilities.staging_bytes;
        let mut commands = Commands::new(device)?;
        let channel = Channel { raw: commands.allocate()?, commands, staging: Buffer::on_host(device, piece_bytes)? };
        Ok(Self { piece_bytes, channel: Mutex::new(channel) })
    }
}

impl Channel {
    /// Runs what `copies` records, given the staging buffer.
    ///
    /// # Safety
    /// The copies stay in bounds.
    unsafe fn transfer(&mut self, copies: impl FnOnce(&Recorder, &Buffer)) -> Result<()> {
        // SAFETY: the command buffer is this pool's, and the buffers outlive the wait.
        unsafe {
            self.commands.record(self.raw, |recorder| {
                copies(recorder, &self.staging);
                recorder.host_barrier();
            })?;
            self.commands.execute([[self.raw]].into_iter())
        }
    }
}

pub struct DeviceMemory {
    buffer: Buffer,
    transfers: Arc<Transfers>,
}

impl DeviceMemory {
    pub fn new(device: &Arc<Device>, transfers: &Arc<Transfers>, bytes: usize) -> Result<Self> {
        Ok(Self { buffer: Buffer::on_device(device, bytes)?, transfers: transfers.clone() })
    }
}

impl Memory for DeviceMemory {
    fn location(&self) -> Location {
        Location::Device(self.buffer.address)
    }

    unsafe fn write(&self, offset_bytes: usize, source: &[u8]) -> Result<()> {
        let step = self.transfers.piece_bytes;
        for (piece, at) in source.chunks(step).zip((offset_bytes..).step_by(step)) {
            let mut channel = lock(&self.transfers.channel);
            channel.staging.bytes()[..piece.len()].copy_from_slice(piece);
            // SAFETY: the caller vouches for the range.
            unsafe {
                channel.transfer(|recorder, staging| recorder.copy((staging, 0), (&self.buffer, at), piece.len()))
            }?;
        }
        Ok(())
    }

    unsafe fn read(&self, offset_bytes: usize, target: &mut [u8]) -> Result<()> {
        let step = self.transfers.piece_bytes;
        for (piece, at) in target.chunks_mut(step).zip((offset_bytes..).step_by(step)) {
            let mut channel = lock(&self.transfers.channel);
            // SAFETY: the caller vouches for the range.
            unsafe {
                channel.transfer(|recorder, staging| recorder.copy((&self.buffer, at), (staging, 0), piece.len()))
            }?;
            piece.copy_from_slice(&channel.staging.bytes()[..piece.len()]);
        }
        Ok(())
    }

    unsafe fn copy_from(
        &self,
        offset_bytes: usize,
        source: &dyn Memory,
        source_offset: usize,
        bytes: usize,
    ) -> Result<bool> {
        let source = source.as_any().downcast_ref::<Self>();
        let Some(source) = source.filter(|source| Arc::ptr_eq(&source.transfers, &self.transfers)) else {
            return Ok(false);
        };
        // Vulkan's copies may not overlap, so those go by way of the staging buffer, starting from the safe end.
        let overlaps = std::ptr::eq(self, source) && offset_bytes.abs_diff(source_offset) < bytes;
        let step = if overlaps { self.transfers.piece_bytes } else { bytes.max(1) };
        for done in (0..bytes).step_by(step) {
            let len = step.min(bytes - done);
            let at = if offset_bytes > source_offset { bytes - done - len } else { done };
            let (from, to) = ((&source.buffer, source_offset + at), (&self.buffer, offset_bytes + at));
            let copies = |recorder: &Recorder, staging: &Buffer| {
                if overlaps {
                    recorder.copy(from, (staging, 0), len);
                    recorder.barrier();
                }
                recorder.copy(if overlaps { (staging, 0) } else { from }, to, len);
            };
            // SAFETY: the caller vouches for both ranges.
            unsafe { lock(&self.transfers.channel).transfer(copies) }?;
        }
        Ok(true)
    }

    fn as_any(&self) -> &dyn Any {
        self
    }
}
