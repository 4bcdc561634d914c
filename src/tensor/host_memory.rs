//! Aligned host memory whose allocation can fail without ending the process.
#![expect(unsafe_code, reason = "raw memory")]

use std::alloc::{self, Layout};
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use memmap2::{MmapMut, MmapOptions};

use crate::error::{Result, error};

/// The alignment of every allocation: a cache line, and the widest vector.
pub const ALIGNMENT: usize = 64;
const HUGE_PAGE_BYTES: usize = 2 << 20;

/// Zero-filled bytes, aligned to [`ALIGNMENT`].
pub struct HostMemory {
    start: NonNull<u8>,
    len: usize,
    /// Large blocks come straight from the system, so that freeing them gives the memory back.
    mapping: Option<MmapMut>,
}

// SAFETY: the value owns its bytes, as a `Box<[u8]>` does.
unsafe impl Send for HostMemory {}
// SAFETY: as above.
unsafe impl Sync for HostMemory {}

impl HostMemory {
    pub fn zeroed(len: usize) -> Result<Self> {
        let exhausted = || error!(MemoryError, "could not allocate {len} bytes of host memory");
        if len < HUGE_PAGE_BYTES {
            // SAFETY: the layout's size is not zero.
            let start = NonNull::new(unsafe { alloc::alloc_zeroed(heap_layout(len)) }).ok_or_else(exhausted)?;
            return Ok(Self { start, len, mapping: None });
        }
        let padded = len.checked_add(HUGE_PAGE_BYTES).ok_or_else(exhausted)?;
        let mut mapping = MmapOptions::new().len(padded).map_anon().map_err(|_| exhausted())?;
        let skip = mapping.as_ptr().align_offset(HUGE_PAGE_BYTES);
        // Huge pages fault in several times faster. The tail keeps small ones, which waste nothing. It is only advice.
        #[cfg(target_os = "linux")]
        let _ = mapping.advise_range(memmap2::Advice::HugePage, skip, len / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES);
        Ok(Self { start: NonNull::from(&mut mapping[skip..]).cast(), len, mapping: Some(mapping) })
    }

    pub fn copy_of(bytes: &[u8]) -> Result<Self> {
        let mut memory = Self::zeroed(bytes.len())?;
        memory.copy_from_slice(bytes);
        Ok(memory)
    }

    /// The first byte. Writing through it is sound while no slice of this memory is alive.
    pub fn start(&self) -> *mut u8 {
        self.start.as_ptr()
    }

    /// The size in bytes, without borrowing the contents.
    pub fn size(&self) -> usize {
        self.len
    }
}

fn heap_layout(len: usize) -> Layout {
    Layout::from_size_align(len.max(1), ALIGNMENT).expect("heap blocks are small")
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        if self.mapping.is_none() {
            // SAFETY: `zeroed` allocated it with this layout.
            unsafe { alloc::dealloc(self.start(), heap_layout(self.len)) }
        }
    }
}

impl Deref for HostMemory {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: the bytes are owned and initialised.
        unsafe { std::slice::from_raw_parts(self.start(), self.len) }
    }
}

impl DerefMut for HostMemory {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: the bytes are owned and initialised.
        unsafe { std::slice::from_raw_parts_mut(self.start(), self.len) }
    }
}
