//! Carries a run's host buffers to device-local mirrors and back, within the run's own submissions.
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
}

/// A host buffer's stand-ins, which hold its bytes from `start` on.
struct Mirror {
    on_host: Buffer,
    on_device: Buffer,
    start: usize,
    /// It includes bytes between written ones, so that they come back unchanged.
    upload: Range<usize>,
    download: Range<usize>,
}

impl Mirror {
    fn new(device: &Arc<Device>, usage: &Usage) -> Result<Self> {
        // Shaders were chosen for the views' alignment within an aligned buffer.
        let start = usage.touched.start - usage.touched.start % DEVICE_ALIGNMENT as usize;
        let bytes = usage.touched.end - start;
        Ok(Self {
            on_host: Buffer::on_host(device, bytes)?,
            on_device: Buffer::on_device(device, bytes)?,
            start,
            upload: if usage.filled_first == usage.touched { start..start } else { usage.touched.clone() },
            download: if usage.written.is_empty() { start..start } else { usage.written.clone() },
        })
    }

    fn record_copy(&self, recorder: &Recorder, from: &Buffer, to: &Buffer, bytes: &Range<usize>) {
        recorder.copy((from, bytes.start - self.start), (to, bytes.start - self.start), bytes.len());
    }

    fn staged(&mut self, bytes: Range<usize>) -> &mut [u8] {
        &mut self.on_host.bytes()[bytes.start - self.start..bytes.end - self.start]
    }
}

/// The copies for one choice of which buffers are on the host. The lists of locations here go with those of usages.
pub struct Staging {
    /// It runs before the passes.
    pub upload: vk::CommandBuffer,
    /// It runs after them, and ends the run.
    pub download: vk::CommandBuffer,
    _commands: Commands,
    mirrors: Vec<Option<Mirror>>,
}

impl Staging {
    /// `also_download` records other copies that the host will read.
    pub fn new(
        device: &Arc<Device>,
        usages: &[Usage],
        locations: &[Location],
        also_download: impl FnOnce(&Recorder),
    ) -> Result<Self> {
        let mirror = |(usage, location)| is_on_host(location).then(|| Mirror::new(device, usage)).transpose();
        let mirrors = usages.iter().zip(locations).map(mirror).collect::<Result<Vec<_>>>()?;
        let mut commands = Commands::new(device)?;
        let upload = commands.record_new(|recorder| {
            for mirror in mirrors.iter().flatten() {
                mirror.record_copy(recorder, &mirror.on_host, &mirror.on_device, &mirror.upload);
            }
        })?;
        let download = commands.record_new(|recorder| {
            for mirror in mirrors.iter().flatten() {
                mirror.record_copy(recorder, &mirror.on_device, &mirror.on_host, &mirror.download);
            }
            also_download(recorder);
            recorder.host_barrier();
        })?;
        Ok(Self { upload, download, _commands: commands, mirrors })
    }

    pub fn suits(&self, locations: &[Location]) -> bool {
        self.mirrors.iter().map(Option::is_some).eq(locations.iter().map(is_on_host))
    }

    /// Where shaders find the start of each buffer.
    pub fn addresses(&self, locations: &[Location]) -> impl Iterator<Item = u64> {
        self.mirrors.iter().zip(locations).map(|pair| match pair {
            (Some(mirror), _) => mirror.on_device.address.wrapping_sub(mirror.start as u64),
            (None, Location::Device(address)) => *address,
            (None, Location::Host(_)) => unreachable!("the staging suits the locations"),
        })
    }

    fn host_buffers(&mut self, locations: &[Location]) -> impl Iterator<Item = (&mut Mirror, *mut u8)> {
        self.mirrors.iter_mut().zip(locations).filter_map(|pair| match pair {
            (Some(mirror), Location::Host(start)) => Some((mirror, *start)),
            _ => None,
        })
    }

    /// # Safety
    /// The host locations hold the bytes that their usages cover.
    pub unsafe fn copy_in(&mut self, locations: &[Location]) {
        for (mirror, start) in self.host_buffers(locations) {
            let source = start.wrapping_add(mirror.upload.start);
            let staged = mirror.staged(mirror.upload.clone());
            // SAFETY: the caller's promise; the staging buffer is ours alone.
            unsafe { source.copy_to_nonoverlapping(staged.as_mut_ptr(), staged.len()) }
        }
    }

    /// # Safety
    /// As for `copy_in`, and nothing else uses the written bytes.
    pub unsafe fn copy_out(&mut self, locations: &[Location]) {
        for (mirror, start) in self.host_buffers(locations) {
            let target = start.wrapping_add(mirror.download.start);
            let staged = mirror.staged(mirror.download.clone());
            // SAFETY: as in `copy_in`.
            unsafe { target.copy_from_nonoverlapping(staged.as_ptr(), staged.len()) }
        }
    }
}

fn is_on_host(location: &Location) -> bool {
    matches!(location, Location::Host(_))
}
