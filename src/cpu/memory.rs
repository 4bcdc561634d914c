//! Host memory as a device's.

use crate::error::Result;
use crate::kernel::{Location, Memory};
use crate::tensor::HostMemory;

impl Memory for HostMemory {
    fn location(&self) -> Location {
        Location::Host(self.start())
    }

    unsafe fn write(&self, offset_bytes: usize, source: &[u8]) -> Result<()> {
        // SAFETY: promised by the caller.
        unsafe { self.start().add(offset_bytes).copy_from(source.as_ptr(), source.len()) };
        Ok(())
    }

    unsafe fn read(&self, offset_bytes: usize, target: &mut [u8]) -> Result<()> {
        // SAFETY: promised by the caller.
        unsafe { self.start().add(offset_bytes).copy_to(target.as_mut_ptr(), target.len()) };
        Ok(())
    }

    unsafe fn copy_from(
        &self,
        offset_bytes: usize,
        source: &dyn Memory,
        source_offset: usize,
        bytes: usize,
    ) -> Result<bool> {
        let Location::Host(source) = source.location().add(source_offset) else { return Ok(false) };
        // SAFETY: promised by the caller.
        unsafe { self.start().add(offset_bytes).copy_from(source, bytes) };
        Ok(true)
    }

    fn as_any(&self) -> &dyn std::any::Any {
        self
    }
}
