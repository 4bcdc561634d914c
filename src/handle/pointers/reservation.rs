//! Ranges of host addresses that stand for a GPU's memory. Nothing can read or write them.
#![expect(unsafe_code, reason = "raw memory")]

use crate::error::{Result, error};
use crate::system;

pub struct Reservation {
    start: usize,
    len: usize,
}

impl Reservation {
    /// One more byte is reserved, so that a pointer just past the end is still recognised.
    pub fn new(bytes: usize) -> Result<Self> {
        let len = bytes.saturating_add(1);
        let start = system::reserve_addresses(len);
        let start = start.ok_or_else(|| error!(MemoryError, "no address space for {bytes} bytes"))?;
        Ok(Self { start: start.expose_provenance(), len })
    }

    pub fn start(&self) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(self.start)
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        // SAFETY: `new` reserved this range.
        unsafe { system::release_addresses(self.start().cast(), self.len) }
    }
}
