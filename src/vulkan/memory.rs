//! Device-local allocations, and copies that pass through one bounded staging buffer.
#![expect(unsafe_code, reason = "calls Vulkan")]

use std::any::Any;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use ash::vk::{self, BufferUsageFlags as Usage};

use super::buffer::Buffer;
use super::commands::{Commands, Recorder};
use super::device::Device;
use super::linear::Stream;
use crate::error::Result;
use crate::kernel::linear::{Array, Format, Linear, LinearOp, Starts};
use crate::kernel::{Location, Memory, Runs};
use crate::sync::lock;
use crate::tensor::{ALIGNMENT, DType};

/// A device's copies, which take turns piece by piece.
pub struct Transfers {
    piece_bytes: usize,
    channel: Mutex<Channel>,
    stream: Arc<Stream>,
    device: Arc<Device>,
}

struct Channel {
    commands: Commands,
    raw: vk::CommandBuffer,
    staging: Buffer,
    /// Its twin on the device, where kernels pack and unpack runs. It is made when first needed.
    packed: Option<Arc<Buffer>>,
    /// Writes whose bytes are in `staging`, in order. They are sent before it has any other use.
    waiting: Vec<(vk::Buffer, vk::BufferCopy)>,
}

impl Transfers {
    pub fn new(device: &Arc<Device>, stream: &Arc<Stream>) -> Result<Self> {
        let piece_bytes = device.adapter.capabilities.staging_bytes;
        let mut commands = Commands::new(device)?;
        let staging = Buffer::on_host(device, piece_bytes)?;
        let channel =
            Mutex::new(Channel { raw: commands.allocate()?, commands, staging, packed: None, waiting: Vec::new() });
        Ok(Self { piece_bytes, channel, stream: stream.clone(), device: device.clone() })
    }

    /// A turn, whose copies follow the kernels enqueued so far.
    fn channel(&self) -> Result<MutexGuard<'_, Channel>> {
        self.stream.flush()?;
        let mut channel = lock(&self.channel);
        channel.send_waiting().map(|()| channel)
    }

    pub fn finish_writes(&self) -> Result<()> {
        lock(&self.channel).send_waiting()
    }

    /// A turn, with the buffer for packed runs.
    fn packing_channel(&self) -> Result<(MutexGuard<'_, Channel>, Arc<Buffer>)> {
        let mut channel = self.channel()?;
        let make = || Buffer::on_device(&self.device, self.piece_bytes).map(Arc::new);
        let packed = channel.packed.take().map_or_else(make, Ok)?;
        channel.packed = Some(packed.clone());
        Ok((channel, packed))
    }

    /// Copies `runs` from one address and pitch to another, and waits. A kernel does it, since a driver may make each
    /// region of a copy a command of its own.
    ///
    /// # Safety
    /// Both sides hold the runs.
    unsafe fn respace(&self, Runs { count, run_bytes, .. }: Runs, sides: [(u64, usize); 2]) -> Result<()> {
        let bits = sides.iter().fold(run_bytes, |bits, &(address, pitch)| bits | address as usize | pitch);
        let format = Format::real([DType::U8, DType::U16, DType::U32][bits.trailing_zeros().min(2) as usize]);
        let [x, out] = sides.map(|(first, pitch)| {
            let starts = Starts::Strided { first, stride_bytes: pitch as i64 };
            Array { starts, format, strides: [1, 0], conjugate: false }
        });
        let copy = Linear { batch: count, m: run_bytes / format.size(), n: 1, op: LinearOp::Copy { x, out } };
        // SAFETY: passed on, and a copy needs no workspace.
        unsafe { self.stream.enqueue(&copy, 0) }.and(self.stream.finish())
    }

    /// Waits for all work so far, and lets the host see what it wrote. The queue stays free for the engine meanwhile.
    pub fn finish(&self) -> Result<()> {
        // SAFETY: there are no copies.
        unsafe { self.channel()?.transfer(|_, _| {}) }
    }

    /// Cuts runs that start at `offset_bytes` into as many at a time as fit the staging buffer, or else single ones.
    fn pieces(&self, offset_bytes: usize, runs: Runs) -> impl Iterator<Item = Piece> {
        let most = (self.piece_bytes / runs.run_bytes).max(1);
        (0..runs.count).step_by(most).map(move |first| {
            let count = most.min(runs.count - first);
            let packed = first * runs.run_bytes..(first + count) * runs.run_bytes;
            Piece { at: offset_bytes + first * runs.pitch_bytes, runs: Runs { count, ..runs }, packed }
        })
    }
}

/// Some runs: where they start in the allocation, and where they are when packed.
struct Piece {
    at: usize,
    runs: Runs,
    packed: Range<usize>,
}

impl Piece {
    fn has_gaps(&self) -> bool {
        self.runs.span_bytes() != self.packed.len()
    }
}

impl Channel {
    /// After an error they are still waiting.
    fn send_waiting(&mut self) -> Result<()> {
        if self.waiting.is_empty() {
            return Ok(());
        }
        let waiting = std::mem::take(&mut self.waiting);
        let copies = |recorder: &Recorder, staging: &Buffer| {
            waiting.iter().for_each(|&(target, region)| recorder.copy_region(staging.raw, target, region));
        };
        // SAFETY: each was promised to `write_soon`, and memory takes its own out of the list when it goes.
        unsafe { self.transfer(copies) }.inspect_err(|_| self.waiting = waiting)
    }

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

    /// # Safety
    /// The piece fits the staging buffer, and the target from its offset on.
    unsafe fn upload(&mut self, piece: &[u8], to: (&Buffer, usize)) -> Result<()> {
        self.staging.bytes()[..piece.len()].copy_from_slice(piece);
        // SAFETY: passed on.
        unsafe { self.transfer(|recorder, staging| recorder.copy((staging, 0), to, piece.len())) }
    }

    /// # Safety
    /// As for `upload`.
    unsafe fn download(&mut self, from: (&Buffer, usize), piece: &mut [u8]) -> Result<()> {
        // SAFETY: passed on.
        unsafe { self.transfer(|recorder, staging| recorder.copy(from, (staging, 0), piece.len())) }?;
        piece.copy_from_slice(&self.staging.bytes()[..piece.len()]);
        Ok(())
    }
}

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
            lock(&self.transfers.channel).waiting.retain(|(target, _)| *target != self.buffer.raw);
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

    unsafe fn write_soon(&self, offset_bytes: usize, mut source: &[u8]) -> Result<()> {
        let (target, room) = (self.buffer.allowing(Usage::TRANSFER_DST)?, self.transfers.piece_bytes);
        let mut dst_offset = target.offset + offset_bytes as u64;
        self.has_waited.store(true, Ordering::Relaxed);
        while !source.is_empty() {
            let mut channel = lock(&self.transfers.channel);
            let used = channel.waiting.last().map_or(0, |(_, last)| (last.src_offset + last.size) as usize);
            let start = used.next_multiple_of(ALIGNMENT);
            if start >= room {
                channel.send_waiting()?;
                continue;
            }
            let piece = source.split_off(..source.len().min(room - start)).expect("it is that long");
            channel.staging.bytes()[start..][..piece.len()].copy_from_slice(piece);
            let size = piece.len() as u64;
            channel.waiting.push((target.raw, vk::BufferCopy { src_offset: start as u64, dst_offset, size }));
            dst_offset += size;
        }
        Ok(())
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
