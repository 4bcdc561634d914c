//! An allocation on the device, or a range of an engine's buffer, and how it is read and written.
#![expect(unsafe_code, reason = "raw memory")]

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ash::vk::BufferUsageFlags as Usage;

use super::buffer::Buffer;
use super::commands::Recorder;
use super::transfers::{Piece, Transfers};
use crate::error::Result;
use crate::kernel::{Location, Memory, Runs};

pub struct DeviceMemory {
    pub buffer: Buffer,
    /// Whether a write to it has ever waited. Other memory can go without waiting for a turn.
    has_waited: AtomicBool,
    transfers: Arc<Transfers>,
}

impl DeviceMemory {
    pub fn new(buffer: Buffer, transfers: &Arc<Transfers>) -> Self {
        Self { buffer, has_waited: false.into(), transfers: transfers.clone() }
    }

    /// The address and pitch of a piece in the `packed` buffer, and then here.
    fn sides(&self, piece: &Piece, packed: &Buffer) -> [(u64, usize); 2] {
        [(packed.address, piece.runs.run_bytes), (self.buffer.address + piece.at as u64, piece.runs.pitch_bytes)]
    }
}

impl Drop for DeviceMemory {
    fn drop(&mut self) {
        self.settle();
        if *self.has_waited.get_mut() {
            self.transfers.cancel_writes(&self.buffer);
        }
    }
}

impl Memory for DeviceMemory {
    fn location(&self) -> Location {
        Location::Device(self.buffer.address)
    }

    unsafe fn write(&self, offset_bytes: usize, source: &[u8]) -> Result<()> {
        let step = self.transfers.piece_bytes;
        for (piece, at) in source.chunks(step).zip((offset_bytes..).step_by(step)) {
            let mut channel = self.transfers.channel()?;
            // SAFETY: the caller vouches for the range.
            unsafe { channel.upload(piece, (self.buffer.allowing(Usage::TRANSFER_DST)?, at)) }?;
        }
        Ok(())
    }

    unsafe fn write_soon(&self, offset_bytes: usize, source: &[u8]) -> Result<()> {
        let target = self.buffer.allowing(Usage::TRANSFER_DST)?;
        self.has_waited.store(true, Ordering::Relaxed);
        // SAFETY: the caller vouches for the range, and `drop` cancels what is still waiting.
        unsafe { self.transfers.write_soon(source, (target, offset_bytes)) }
    }

    unsafe fn read(&self, offset_bytes: usize, target: &mut [u8]) -> Result<()> {
        let step = self.transfers.piece_bytes;
        for (piece, at) in target.chunks_mut(step).zip((offset_bytes..).step_by(step)) {
            let mut channel = self.transfers.channel()?;
            // SAFETY: the caller vouches for the range.
            unsafe { channel.download((self.buffer.allowing(Usage::TRANSFER_SRC)?, at), piece) }?;
        }
        Ok(())
    }

    unsafe fn write_runs(&self, offset_bytes: usize, runs: Runs, source: &[u8]) -> Result<()> {
        // SAFETY: the caller vouches for the runs, and a piece with gaps fits the staging buffer.
        self.transfers.pieces(offset_bytes, runs).try_for_each(|piece| unsafe {
            let bytes = &source[piece.packed.clone()];
            if !piece.has_gaps() {
                return self.write(piece.at, bytes);
            }
            let (mut channel, packed) = self.transfers.packing_channel()?;
            channel.upload(bytes, (&packed, 0))?;
            self.transfers.respace(piece.runs, self.sides(&piece, &packed))
        })
    }

    unsafe fn read_runs(&self, offset_bytes: usize, runs: Runs, target: &mut [u8]) -> Result<()> {
        // SAFETY: as in `write_runs`.
        self.transfers.pieces(offset_bytes, runs).try_for_each(|piece| unsafe {
            let bytes = &mut target[piece.packed.clone()];
            if !piece.has_gaps() {
                return self.read(piece.at, bytes);
            }
            let (mut channel, packed) = self.transfers.packing_channel()?;
            let [there, here] = self.sides(&piece, &packed);
            self.transfers.respace(piece.runs, [here, there])?;
            channel.download((&packed, 0), bytes)
        })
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
        let buffers = [source.buffer.allowing(Usage::TRANSFER_SRC)?, self.buffer.allowing(Usage::TRANSFER_DST)?];
        // Vulkan's copies may not overlap, so those go by way of the staging buffer, starting from the safe end.
        let overlaps = std::ptr::eq(self, source) && offset_bytes.abs_diff(source_offset) < bytes;
        let step = if overlaps { self.transfers.piece_bytes } else { bytes.max(1) };
        for done in (0..bytes).step_by(step) {
            let len = step.min(bytes - done);
            let at = if offset_bytes > source_offset { bytes - done - len } else { done };
            let (from, to) = ((buffers[0], source_offset + at), (buffers[1], offset_bytes + at));
            let copies = |recorder: &Recorder, staging: &Buffer| {
                if overlaps {
                    recorder.copy(from, (staging, 0), len);
                    recorder.barrier();
                }
                recorder.copy(if overlaps { (staging, 0) } else { from }, to, len);
            };
            // SAFETY: the caller vouches for both ranges.
            unsafe { self.transfers.channel()?.transfer(copies) }?;
        }
        Ok(true)
    }

    fn settle(&self) {
        self.transfers.stream.settle();
    }

    fn as_any(&self) -> &dyn Any {
        self
    }
}
