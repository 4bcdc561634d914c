//! A plan's buffers in a device's memory, under the schedule that predictions use.
#![expect(unsafe_code, reason = "running kernels touches raw memory")]

use std::ops::Range;
use std::sync::Arc;

use super::HostRun;
use crate::error::Result;
use crate::handle::Handle;
use crate::kernel::{Location, Memory, Schedule};
use crate::tensor::HostMemory;

pub struct DeviceRun<'a> {
    schedule: &'a mut dyn Schedule,
    /// The buffers before the constants, with their sizes.
    owned: Vec<(Arc<dyn Memory>, usize)>,
    scratch: Arc<dyn Memory>,
    locations: Vec<Location>,
}

impl<'a> DeviceRun<'a> {
    /// Starts as a copy of `host`. Of the plan's `locations` it keeps the constants'.
    pub(super) fn new(
        handle: &Handle,
        schedule: &'a mut dyn Schedule,
        locations: &[Location],
        host: &HostRun,
    ) -> Result<Self> {
        let scratch = handle.reserve(schedule.scratch_bytes())?;
        let mut run = Self { schedule, owned: Vec::new(), scratch, locations: locations.into() };
        for (buffer, bytes) in host.owned.iter().enumerate() {
            let memory = handle.reserve(bytes.len())?;
            run.locations[buffer] = memory.location();
            run.owned.push((memory, bytes.len()));
            run.write(buffer, 0, bytes)?;
        }
        Ok(run)
    }

    pub fn write(&mut self, buffer: usize, offset_bytes: usize, source: &[u8]) -> Result<()> {
        let (memory, size) = &self.owned[buffer];
        assert!(offset_bytes + source.len() <= *size);
        // SAFETY: the range is inside, and every run has waited.
        unsafe { memory.write(offset_bytes, source) }
    }

    pub fn read(&self, buffer: usize, range: Range<usize>) -> Result<HostMemory> {
        let ((memory, size), mut bytes) = (&self.owned[buffer], HostMemory::zeroed(range.len())?);
        assert!(range.end <= *size);
        // SAFETY: as above.
        unsafe { memory.read(range.start, &mut bytes) }.map(|()| bytes)
    }

    pub fn step(&mut self, step: usize) -> Result<()> {
        // SAFETY: the buffers are the device's own, have the sizes that the plan was made for, and serve nothing else.
        unsafe { self.schedule.run_steps(step..step + 1, &self.locations, self.scratch.location()) }
    }
}
