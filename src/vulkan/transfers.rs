//! A device's copies, which pass through one bounded staging buffer.
#![expect(unsafe_code, reason = "calls Vulkan")]

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};

use ash::vk;

use super::buffer::Buffer;
use super::commands::{Commands, Recorder};
use super::device::Device;
use super::linear::Stream;
use crate::error::Result;
use crate::kernel::Runs;
use crate::kernel::linear::{Array, Format, Linear, LinearOp, Starts};
use crate::sync::lock;
use crate::tensor::{ALIGNMENT, DType};

/// Copies take turns piece by piece.
pub struct Transfers {
    pub piece_bytes: usize,
    channel: Mutex<Channel>,
    pub stream: Arc<Stream>,
    device: Arc<Device>,
}

pub struct Channel {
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
    pub fn channel(&self) -> Result<MutexGuard<'_, Channel>> {
        self.stream.flush()?;
        let mut channel = lock(&self.channel);
        channel.send_waiting().map(|()| channel)
    }

    /// Leaves the bytes in the staging buffer, until that has another use or `finish_writes` is called.
    ///
    /// # Safety
    /// The target has room for them from its offset on, and is alive until then or until `cancel_writes`.
    pub unsafe fn write_soon(&self, mut source: &[u8], (target, offset_bytes): (&Buffer, usize)) -> Result<()> {
        let (room, mut dst_offset) = (self.piece_bytes, target.offset + offset_bytes as u64);
        while !source.is_empty() {
            let mut channel = lock(&self.channel);
            let used = channel.waiting.last().map_or(0, |(_, last)| (last.src_offset + last.size) as usize);
            let start = used.next_multiple_of(ALIGNMENT);
            if start >= room {
                channel.send_waiting()?;
                continue;
            }
            let piece = source.split_off(..source.len().min(room - start)).expect("it is that long");
            channel.staging.bytes_mut()[start..][..piece.len()].copy_from_slice(piece);
            let size = piece.len() as u64;
            channel.waiting.push((target.raw, vk::BufferCopy { src_offset: start as u64, dst_offset, size }));
            dst_offset += size;
        }
        Ok(())
    }

    pub fn cancel_writes(&self, to: &Buffer) {
        lock(&self.channel).waiting.retain(|(target, _)| *target != to.raw);
    }

    pub fn finish_writes(&self) -> Result<()> {
        lock(&self.channel).send_waiting()
    }

    /// A turn, with the buffer for packed runs.
    pub fn packing_channel(&self) -> Result<(MutexGuard<'_, Channel>, Arc<Buffer>)> {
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
    pub unsafe fn respace(&self, Runs { count, run_bytes, .. }: Runs, sides: [(u64, usize); 2]) -> Result<()> {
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
    pub fn pieces(&self, offset_bytes: usize, runs: Runs) -> impl Iterator<Item = Piece> {
        let most = (self.piece_bytes / runs.run_bytes).max(1);
        (0..runs.count).step_by(most).map(move |first| {
            let count = most.min(runs.count - first);
            let packed = first * runs.run_bytes..(first + count) * runs.run_bytes;
            Piece { at: offset_bytes + first * runs.pitch_bytes, runs: Runs { count, ..runs }, packed }
        })
    }
}

/// Some runs: where they start in the allocation, and where they are when packed.
pub struct Piece {
    pub at: usize,
    pub runs: Runs,
    pub packed: Range<usize>,
}

impl Piece {
    pub fn has_gaps(&self) -> bool {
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
        // SAFETY: each was promised to `write_soon`, and a buffer has its own cancelled before it goes.
        unsafe { self.transfer(copies) }.inspect_err(|_| self.waiting = waiting)
    }

    /// Runs what `copies` records, given the staging buffer.
    ///
    /// # Safety
    /// The copies stay in bounds.
    pub unsafe fn transfer(&mut self, copies: impl FnOnce(&Recorder, &Buffer)) -> Result<()> {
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
    pub unsafe fn upload(&mut self, piece: &[u8], to: (&Buffer, usize)) -> Result<()> {
        self.staging.bytes_mut()[..piece.len()].copy_from_slice(piece);
        // SAFETY: passed on.
        unsafe { self.transfer(|recorder, staging| recorder.copy((staging, 0), to, piece.len())) }
    }

    /// # Safety
    /// As for `upload`.
    pub unsafe fn download(&mut self, from: (&Buffer, usize), piece: &mut [u8]) -> Result<()> {
        // SAFETY: passed on.
        unsafe { self.transfer(|recorder, staging| recorder.copy(from, (staging, 0), piece.len())) }?;
        piece.copy_from_slice(&self.staging.bytes()[..piece.len()]);
        Ok(())
    }
}
