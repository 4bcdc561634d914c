//! Carries a run's host buffers to device-local mirrors and back, within the run's own submissions.
//!
//! Mirrors hold nothing between runs, so each run lays its own out afresh in an area that schedules may share.
#![expect(unsafe_code, reason = "raw memory")]

use std::ops::Range;
use std::sync::Arc;

use ash::vk;

use super::buffer::Buffer;
use super::commands::{Commands, Recorder};
use super::device::Device;
use super::lower::{Binding, SCRATCH};
use crate::error::Result;
use crate::kernel::{DEVICE_ALIGNMENT, Location};
use crate::tensor::{ALIGNMENT, Charge, grow};

/// How a schedule uses one of its buffers, in bytes from the lowest to the highest.
pub struct Usage {
    pub buffer: usize,
    touched: Range<usize>,
    written: Range<usize>,
    /// What the first pass to touch the buffer wrote, if it left no gap.
    filled_first: Range<usize>,
}

fn hull(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    if a.is_empty() { b.clone() } else { a.start.min(b.start)..a.end.max(b.end) }
}

impl Usage {
    pub fn starting_with(binding: &Binding) -> Self {
        let filled_first = if binding.touch.writes && binding.gapless { binding.touch.bytes.clone() } else { 0..0 };
        Self { buffer: binding.touch.buffer, touched: 0..0, written: 0..0, filled_first }
    }

    pub fn include(&mut self, binding: &Binding) {
        self.touched = hull(&self.touched, &binding.touch.bytes);
        if binding.touch.writes {
            self.written = hull(&self.written, &binding.touch.bytes);
        }
    }

    pub fn end(&self) -> usize {
        self.touched.end
    }

    pub fn location(&self, buffers: &[Location], scratch: Location) -> Location {
        if self.buffer == SCRATCH { scratch } else { buffers[self.buffer] }
    }

    /// The first byte that a mirror holds. Shaders were chosen for the views' alignment within an aligned buffer.
    fn mirror_start(&self) -> usize {
        self.touched.start - self.touched.start % DEVICE_ALIGNMENT as usize
    }

    /// The room for its mirror on each side. It is rounded up, since shaders touch whole words.
    pub fn mirror_bytes(&self) -> usize {
        (self.touched.end - self.mirror_start()).max(1).next_multiple_of(ALIGNMENT)
    }

    /// It includes bytes between written ones, so that they come back unchanged.
    fn upload(&self) -> Option<&Range<usize>> {
        (self.filled_first != self.touched).then_some(&self.touched)
    }

    fn download(&self) -> Option<&Range<usize>> {
        (!self.written.is_empty()).then_some(&self.written)
    }
}

/// Memory of one size on both sides.
struct Block {
    on_host: Buffer,
    on_device: Buffer,
    bytes: usize,
    _charge: Charge,
}

/// The memory for mirrors, as much as any run has needed. It is one block unless that would pass the device's limit.
#[derive(Default)]
pub struct Area {
    blocks: Vec<Option<Block>>,
    /// Counts the blocks replaced, each of which spoils the copies recorded so far.
    generation: u64,
}

impl Area {
    pub fn release(&mut self) {
        self.blocks.clear();
    }

    fn reserve(&mut self, device: &Arc<Device>, index: usize, bytes: usize) -> Result<()> {
        self.blocks.resize_with(self.blocks.len().max(index + 1), || None);
        if self.blocks[index].as_ref().is_none_or(|block| block.bytes < bytes) {
            self.generation += 1;
            // The old block goes first, to make room.
            let old = self.blocks[index].take().map_or(0, |block| block.bytes);
            self.blocks[index] = Some(grow(old, bytes, |bytes| {
                let charge = Charge::new(2 * bytes)?;
                let (on_host, on_device) = (Buffer::on_host(device, bytes)?, Buffer::on_device(device, bytes)?);
                Ok(Block { on_host, on_device, bytes, _charge: charge.confirm() })
            })?);
        }
        Ok(())
    }

    fn block(&mut self, mirror: &Mirror) -> &mut Block {
        self.blocks[mirror.block].as_mut().expect("the run has reserved it")
    }

    fn staged(&mut self, mirror: &Mirror, bytes: &Range<usize>) -> &mut [u8] {
        &mut self.block(mirror).on_host.bytes_mut()[mirror.position(bytes.start)..][..bytes.len()]
    }
}

/// Where an area holds a host buffer's bytes from `start` on.
#[derive(Clone, Copy, PartialEq)]
struct Mirror {
    block: usize,
    offset: usize,
    start: usize,
}

impl Mirror {
    fn position(&self, byte: usize) -> usize {
        self.offset + byte - self.start
    }
}

/// A schedule's copies. The lists of locations here go with its usages.
pub struct Staging {
    /// It runs before the passes.
    pub upload: vk::CommandBuffer,
    /// It runs after them, and ends the run.
    pub download: vk::CommandBuffer,
    pub usages: Vec<Usage>,
    mirrors: Vec<Option<Mirror>>,
    /// The generation of the area, if the command buffers are recorded for `mirrors`.
    recorded_for: Option<u64>,
    commands: Commands,
    device: Arc<Device>,
}

impl Staging {
    pub fn new(device: &Arc<Device>, usages: Vec<Usage>) -> Result<Self> {
        let mut commands = Commands::new(device)?;
        let (upload, download, mirrors) = (commands.allocate()?, commands.allocate()?, vec![None; usages.len()]);
        Ok(Self { upload, download, usages, mirrors, recorded_for: None, commands, device: device.clone() })
    }

    /// Gives each host location a mirror, and has the copies recorded. The area is the same for every run.
    ///
    /// `also_download` records other copies that the host will read.
    pub fn arrange(
        &mut self,
        area: &mut Area,
        locations: &[Location],
        also_download: impl FnOnce(&Recorder),
    ) -> Result<()> {
        self.lay_out(locations);
        // From the end, so that a block grows at most once.
        for (usage, mirror) in mirrored(&self.usages, &self.mirrors).rev() {
            let reserved = area.reserve(&self.device, mirror.block, mirror.offset + usage.mirror_bytes());
            reserved.map_err(|error| error.context("staging the host's inputs and outputs"))?;
        }
        if self.recorded_for.take() != Some(area.generation) {
            self.record(area, also_download)?;
        }
        self.recorded_for = Some(area.generation);
        Ok(())
    }

    fn lay_out(&mut self, locations: &[Location]) {
        let (mut block, mut end) = (0, 0);
        for ((usage, location), known) in self.usages.iter().zip(locations).zip(&mut self.mirrors) {
            let mirror = matches!(location, Location::Host(_)).then(|| {
                if end > 0 && end + usage.mirror_bytes() > self.device.adapter.capabilities.max_allocation_bytes {
                    (block, end) = (block + 1, 0);
                }
                let offset = end;
                end += usage.mirror_bytes();
                Mirror { block, offset, start: usage.mirror_start() }
            });
            if std::mem::replace(known, mirror) != mirror {
                self.recorded_for = None;
            }
        }
    }

    fn record(&mut self, area: &mut Area, also_download: impl FnOnce(&Recorder)) -> Result<()> {
        let mut copies = |recorder: &Recorder, up: bool| {
            for (usage, mirror) in mirrored(&self.usages, &self.mirrors) {
                let Some(bytes) = (if up { usage.upload() } else { usage.download() }) else { continue };
                let (Block { on_host, on_device, .. }, at) = (area.block(mirror), mirror.position(bytes.start));
                let (from, to) = if up { (on_host, on_device) } else { (on_device, on_host) };
                recorder.copy((from, at), (to, at), bytes.len());
            }
        };
        // SAFETY: both come from this pool, and every run waits for them.
        unsafe {
            self.commands.record(self.upload, |recorder| copies(recorder, true))?;
            self.commands.record(self.download, |recorder| {
                copies(recorder, false);
                also_download(recorder);
                recorder.host_barrier();
            })
        }
    }

    /// Where shaders find the start of each buffer.
    pub fn addresses(&self, area: &mut Area, locations: &[Location]) -> impl Iterator<Item = u64> {
        self.mirrors.iter().zip(locations).map(|(mirror, location)| match mirror {
            Some(mirror) => {
                (area.block(mirror).on_device.address + mirror.offset as u64).wrapping_sub(mirror.start as u64)
            }
            None => location.address(),
        })
    }

    fn host_buffers(&self, locations: &[Location]) -> impl Iterator<Item = (&Usage, &Mirror, *mut u8)> {
        let all = self.usages.iter().zip(&self.mirrors).zip(locations);
        all.filter_map(|((usage, mirror), location)| Some((usage, mirror.as_ref()?, location.host())))
    }

    /// # Safety
    /// The locations are those last arranged, and the host's hold the bytes that their usages cover.
    pub unsafe fn copy_in(&self, area: &mut Area, locations: &[Location]) {
        for (usage, mirror, start) in self.host_buffers(locations) {
            let Some(bytes) = usage.upload() else { continue };
            let staged = area.staged(mirror, bytes);
            // SAFETY: the caller's promise; the area is ours alone.
            unsafe { start.wrapping_add(bytes.start).copy_to_nonoverlapping(staged.as_mut_ptr(), staged.len()) }
        }
    }

    /// # Safety
    /// As for `copy_in`, and nothing else uses the written bytes.
    pub unsafe fn copy_out(&self, area: &mut Area, locations: &[Location]) {
        for (usage, mirror, start) in self.host_buffers(locations) {
            let Some(bytes) = usage.download() else { continue };
            let staged = area.staged(mirror, bytes);
            // SAFETY: as in `copy_in`.
            unsafe { start.wrapping_add(bytes.start).copy_from_nonoverlapping(staged.as_ptr(), staged.len()) }
        }
    }
}

fn mirrored<'a>(
    usages: &'a [Usage],
    mirrors: &'a [Option<Mirror>],
) -> impl DoubleEndedIterator<Item = (&'a Usage, &'a Mirror)> {
    usages.iter().zip(mirrors).filter_map(|(usage, mirror)| Some((usage, mirror.as_ref()?)))
}
