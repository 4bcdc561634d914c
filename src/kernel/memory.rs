//! A device's memory, and places in it or in the host's.
#![expect(unsafe_code, reason = "copies touch raw memory")]

use std::any::Any;

use crate::error::Result;

/// The alignment of every [`Location::Device`] that a run is given, so that shaders can load whole vectors.
pub const DEVICE_ALIGNMENT: u64 = 16;

/// Where a buffer starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// Host memory, aligned for the buffer's element type. A GPU stages it within the run.
    Host(*mut u8),
    /// An address on the back end's own device.
    Device(u64),
}

// SAFETY: it is only an address; whoever follows it must prove the access sound.
unsafe impl Send for Location {}
// SAFETY: as above.
unsafe impl Sync for Location {}

impl Location {
    /// For code that runs on the host, and is given nothing else.
    #[inline(always)]
    pub fn host(self) -> *mut u8 {
        let Self::Host(pointer) = self else { unreachable!("the host was given a device's memory") };
        pointer
    }

    /// As linear kernels take it.
    pub fn address(self) -> u64 {
        match self {
            Self::Host(pointer) => super::complex::host_address(pointer),
            Self::Device(address) => address,
        }
    }

    pub fn add(self, offset_bytes: usize) -> Self {
        match self {
            Self::Host(pointer) => Self::Host(pointer.wrapping_add(offset_bytes)),
            Self::Device(address) => Self::Device(address + offset_bytes as u64),
        }
    }
}

/// Evenly spaced stretches of memory, such as a matrix's columns. They are not empty, and do not overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Runs {
    pub count: usize,
    pub run_bytes: usize,
    pub pitch_bytes: usize,
}

impl Runs {
    /// From the first byte to the last.
    pub fn span_bytes(self) -> usize {
        (self.count - 1).saturating_mul(self.pitch_bytes).saturating_add(self.run_bytes)
    }
}

/// One allocation. It keeps its device open. Copies have finished when they return.
pub trait Memory: Send + Sync {
    fn location(&self) -> Location;

    /// # Safety
    /// The range lies inside the allocation, and nothing else uses it meanwhile.
    unsafe fn write(&self, offset_bytes: usize, source: &[u8]) -> Result<()>;

    /// As `write`, but many may share one wait. The bytes have arrived after [`finish_writes`](super::Backend::finish_writes).
    ///
    /// # Safety
    /// As for `write`, until then.
    unsafe fn write_soon(&self, offset_bytes: usize, source: &[u8]) -> Result<()> {
        // SAFETY: passed on.
        unsafe { self.write(offset_bytes, source) }
    }

    /// # Safety
    /// The range lies inside the allocation, and nothing writes it meanwhile.
    unsafe fn read(&self, offset_bytes: usize, target: &mut [u8]) -> Result<()>;

    /// Writes `source` as `runs`, and leaves the bytes between them alone.
    ///
    /// # Safety
    /// As for `write`.
    unsafe fn write_runs(&self, offset_bytes: usize, runs: Runs, source: &[u8]) -> Result<()> {
        let mut pieces = source.chunks_exact(runs.run_bytes).enumerate();
        // SAFETY: passed on.
        pieces.try_for_each(|(index, run)| unsafe { self.write(offset_bytes + index * runs.pitch_bytes, run) })
    }

    /// Fills `target` from `runs`.
    ///
    /// # Safety
    /// As for `read`.
    unsafe fn read_runs(&self, offset_bytes: usize, runs: Runs, target: &mut [u8]) -> Result<()> {
        let mut pieces = target.chunks_exact_mut(runs.run_bytes).enumerate();
        // SAFETY: passed on.
        pieces.try_for_each(|(index, run)| unsafe { self.read(offset_bytes + index * runs.pitch_bytes, run) })
    }

    /// Copies from `source`, which may be this allocation, with overlap. `false` if it is on another device.
    ///
    /// # Safety
    /// As for `write` on this allocation and `read` on `source`.
    unsafe fn copy_from(
        &self,
        offset_bytes: usize,
        source: &dyn Memory,
        source_offset: usize,
        bytes: usize,
    ) -> Result<bool>;

    /// Waits for the enqueued kernels that may use it.
    fn settle(&self) {}

    /// Lets a back end recognise its own allocations.
    fn as_any(&self) -> &dyn Any;
}
