//! Ranges of host addresses that stand for a GPU's memory. Nothing can read or write them.
#![expect(unsafe_code, reason = "raw memory")]

use std::ffi::c_void;

use crate::error::{Result, error};

pub struct Reservation {
    start: usize,
    len: usize,
}

impl Reservation {
    /// One more byte is reserved, so that a pointer just past the end is still recognised.
    pub fn new(bytes: usize) -> Result<Self> {
        let len = bytes.saturating_add(1);
        let start = system::reserve(len).ok_or_else(|| error!(MemoryError, "no address space for {bytes} bytes"))?;
        Ok(Self { start: start.expose_provenance(), len })
    }

    pub fn start(&self) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(self.start)
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        // SAFETY: `new` reserved this range.
        unsafe { system::release(self.start().cast(), self.len) }
    }
}

#[cfg(unix)]
mod system {
    use super::c_void;

    pub fn reserve(len: usize) -> Option<*mut c_void> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: a new mapping, at an address of the system's choice, touches nothing that exists.
        let start = unsafe { libc::mmap(std::ptr::null_mut(), len, libc::PROT_NONE, flags, -1, 0) };
        (start != libc::MAP_FAILED).then_some(start)
    }

    pub unsafe fn release(start: *mut c_void, len: usize) {
        // SAFETY: the caller owns the range.
        unsafe { libc::munmap(start, len) };
    }
}

#[cfg(windows)]
mod system {
    use windows_sys::Win32::System::Memory::{MEM_RELEASE, MEM_RESERVE, PAGE_NOACCESS, VirtualAlloc, VirtualFree};

    use super::c_void;

    pub fn reserve(len: usize) -> Option<*mut c_void> {
        // SAFETY: a new range, at an address of the system's choice, touches nothing that exists.
        Some(unsafe { VirtualAlloc(std::ptr::null(), len, MEM_RESERVE, PAGE_NOACCESS) })
            .filter(|start| !start.is_null())
    }

    pub unsafe fn release(start: *mut c_void, _len: usize) {
        // SAFETY: the caller owns the range.
        unsafe { VirtualFree(start, 0, MEM_RELEASE) };
    }
}
