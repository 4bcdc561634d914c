//! The engine's threads and memory, in place of our own.
#![expect(unsafe_code, reason = "raw memory")]

use std::any::Any;
use std::sync::Arc;

use super::Handle;
use super::pointers::{self, Allocation, Place};
use crate::error::{Result, error};
use crate::kernel::{Location, Memory, Runs};
use crate::tensor::{ALIGNMENT, Allocator, Charge, Loan, MemoryUsage};

/// Calls the job once for each index below the count, in any order and on any threads, and returns when all have ended.
///
/// Jobs never wait for each other, so a plain loop will do. It must return on the thread that called it.
pub type ParallelFor = Arc<dyn Fn(usize, &(dyn Fn(usize) + Sync)) + Send + Sync>;

/// What a [`Handle`] takes from the engine. What is left as `None` is Tachy's own.
#[derive(Clone, Default)]
pub struct Resources {
    /// Runs the CPU's work, in at most as many jobs at a time as the handle has threads.
    pub parallel_for: Option<ParallelFor>,
    /// Gives tensors their host memory, which on the CPU is all that they have.
    pub host_allocator: Option<Arc<dyn Allocator>>,
    /// Gives tensors their memory on a GPU. Each block is a whole range that is registered or allocated on that device.
    pub device_allocator: Option<Arc<dyn Allocator>>,
    /// The most memory that tensors may hold, on the host and the device together. By default `TACHY_MEMORY_CAP`.
    pub memory_cap_bytes: Option<usize>,
}

impl Handle {
    /// The memory held by the tensors that were made through this handle and its clones.
    pub fn memory_usage(&self) -> MemoryUsage {
        self.heap.usage()
    }

    /// Memory on the device for tensors: within the cap, and from the engine's allocator if there is one.
    pub(crate) fn reserve(&self, bytes: usize) -> Result<Arc<dyn Memory>> {
        let _heap = self.heap.enter();
        if !self.is_on_gpu() {
            return self.backend.allocate(bytes);
        }
        let charge = Charge::new(bytes)?;
        let (memory, loan) = match &self.device_allocator {
            Some(allocator) => self.borrow(allocator, bytes).map(|(memory, loan)| (memory, Some(loan)))?,
            None => (self.backend.allocate(bytes)?, None),
        };
        Ok(Arc::new(Reserved { memory, loan, _charge: charge.confirm() }))
    }

    /// The start of this device's `memory`.
    pub(crate) fn place_of(&self, memory: Arc<dyn Memory>) -> Place {
        let allocation = Allocation { memory, backend: self.backend.clone() };
        match allocation.memory.location() {
            Location::Host(start) => Place::Host(start, Some(allocation)),
            Location::Device(_) => Place::Device(allocation, 0),
        }
    }

    fn borrow(&self, allocator: &Arc<dyn Allocator>, bytes: usize) -> Result<(Arc<dyn Memory>, Loan)> {
        // Shaders touch whole words and vectors.
        let bytes = bytes.max(1).checked_next_multiple_of(ALIGNMENT).unwrap_or(usize::MAX);
        let loan = Loan::new(allocator, bytes)?;
        let memory = match self.find_working(loan.start.as_ptr(), bytes) {
            Ok(Place::Device(allocation, 0)) => Ok(allocation.memory),
            Ok(_) => Err(error!(InvalidPointer, "it must be the start of an allocation or of a registered range")),
            Err(error) => Err(error),
        };
        Ok((memory.map_err(|error| error.context("the block from the caller's device allocator"))?, loan))
    }

    /// Checks that the caller's memory can stand in for what [`Handle::reserve`] gives.
    pub(crate) fn find_working(&self, start: *const u8, bytes: usize) -> Result<Place> {
        let place = pointers::resolve(start, bytes)?;
        let on_device = match &place {
            Place::Host(..) => !self.is_on_gpu(),
            Place::Device(allocation, _) => allocation.is_on(self),
        };
        if !on_device || !location_of(&place).address().is_multiple_of(ALIGNMENT as u64) {
            return Err(error!(InvalidPointer, "it must be on the handle's device, and aligned to {ALIGNMENT} bytes"));
        }
        Ok(place)
    }
}

/// Where the kernels of its own device find it.
pub(crate) fn location_of(place: &Place) -> Location {
    match place {
        Place::Host(start, _) => Location::Host(*start),
        Place::Device(allocation, offset) => allocation.memory.location().add(*offset),
    }
}

/// A GPU's memory, with what must end after it.
struct Reserved {
    memory: Arc<dyn Memory>,
    loan: Option<Loan>,
    _charge: Charge,
}

impl Memory for Reserved {
    fn location(&self) -> Location {
        self.memory.location()
    }

    unsafe fn write(&self, offset_bytes: usize, source: &[u8]) -> Result<()> {
        // SAFETY: passed on.
        unsafe { self.memory.write(offset_bytes, source) }
    }

    unsafe fn write_soon(&self, offset_bytes: usize, source: &[u8]) -> Result<()> {
        // SAFETY: passed on.
        unsafe {
            match self.loan {
                // A write that was still waiting when the block went back would reach its next user.
                Some(_) => self.memory.write(offset_bytes, source),
                None => self.memory.write_soon(offset_bytes, source),
            }
        }
    }

    unsafe fn read(&self, offset_bytes: usize, target: &mut [u8]) -> Result<()> {
        // SAFETY: passed on.
        unsafe { self.memory.read(offset_bytes, target) }
    }

    unsafe fn write_runs(&self, offset_bytes: usize, runs: Runs, source: &[u8]) -> Result<()> {
        // SAFETY: passed on.
        unsafe { self.memory.write_runs(offset_bytes, runs, source) }
    }

    unsafe fn read_runs(&self, offset_bytes: usize, runs: Runs, target: &mut [u8]) -> Result<()> {
        // SAFETY: passed on.
        unsafe { self.memory.read_runs(offset_bytes, runs, target) }
    }

    unsafe fn copy_from(&self, offset_bytes: usize, source: &dyn Memory, from: usize, bytes: usize) -> Result<bool> {
        // SAFETY: passed on.
        unsafe { self.memory.copy_from(offset_bytes, source, from, bytes) }
    }

    fn as_any(&self) -> &dyn Any {
        self.memory.as_any()
    }
}
