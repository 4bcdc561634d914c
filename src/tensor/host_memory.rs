//! Aligned host memory whose allocation can fail without ending the process.
#![expect(unsafe_code, reason = "raw memory")]

use std::alloc::{self, Layout};
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use memmap2::{MmapMut, MmapOptions};

use super::{Charge, Loan};
use crate::error::{Result, error};

/// The alignment of every allocation: a cache line, and the widest vector.
pub const ALIGNMENT: usize = 64;
const HUGE_PAGE_BYTES: usize = 2 << 20;
const FILLED_MAPPING_BYTES: usize = 128 << 10;

/// Zero-filled bytes, aligned to [`ALIGNMENT`].
pub struct HostMemory {
    start: NonNull<u8>,
    len: usize,
    source: Source,
    _charge: Charge,
}

enum Source {
    /// The block, which is not aligned, since allocators are several times slower to give one that is.
    Global(NonNull<u8>),
    /// Large blocks come straight from the system, so that freeing them gives the memory back.
    System {
        _mapping: MmapMut,
    },
    Caller {
        _loan: Loan,
    },
}

// SAFETY: the value owns its bytes, as a `Box<[u8]>` does.
unsafe impl Send for HostMemory {}
// SAFETY: as above.
unsafe impl Sync for HostMemory {}

impl HostMemory {
    /// From the thread's [`Heap`](super::Heap), if it has entered one.
    pub fn zeroed(len: usize) -> Result<Self> {
        Self::new(len, false)
    }

    /// The same, for memory that is written whole at once and then kept.
    pub fn to_fill(len: usize) -> Result<Self> {
        Self::new(len, true)
    }

    fn new(len: usize, is_filled: bool) -> Result<Self> {
        let charge = Charge::new(len)?;
        let (start, source) = match charge.allocator() {
            Some(allocator) => {
                let loan = Loan::new(allocator, len)?;
                // SAFETY: the loan has this size.
                unsafe { loan.start.write_bytes(0, len) };
                (loan.start, Source::Caller { _loan: loan })
            }
            None => own_block(len, is_filled)
                .ok_or_else(|| error!(MemoryError, "could not allocate {len} bytes of host memory"))?,
        };
        Ok(Self { start, len, source, _charge: charge.confirm() })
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

fn own_block(len: usize, is_filled: bool) -> Option<(NonNull<u8>, Source)> {
    if len < if is_filled { FILLED_MAPPING_BYTES } else { HUGE_PAGE_BYTES } {
        // SAFETY: the layout's size is not zero, and has room for `len` bytes past any padding.
        unsafe {
            let block = NonNull::new(alloc::alloc(heap_layout(len)))?;
            let start = block.add(block.align_offset(ALIGNMENT));
            start.write_bytes(0, len);
            return Some((start, Source::Global(block)));
        }
    }
    let huge_bytes = len / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    let alignment = if huge_bytes > 0 { HUGE_PAGE_BYTES } else { ALIGNMENT };
    let mut mapping = MmapOptions::new().len(len.checked_add(alignment)?).map_anon().ok()?;
    let skip = mapping.as_ptr().align_offset(alignment);
    // Huge pages fault in several times faster. The tail keeps small ones, which waste nothing, and are cheaper to get
    // in one call than in a fault each. Both are only advice.
    #[cfg(target_os = "linux")]
    {
        let _ = mapping.advise_range(memmap2::Advice::HugePage, skip, huge_bytes);
        if is_filled {
            let _ = mapping.advise_range(memmap2::Advice::PopulateWrite, skip + huge_bytes, len - huge_bytes);
        }
    }
    Some((NonNull::from(&mut mapping[skip..]).cast(), Source::System { _mapping: mapping }))
}

fn heap_layout(len: usize) -> Layout {
    Layout::from_size_align(len + ALIGNMENT, 1).expect("heap blocks are small")
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        if let Source::Global(block) = self.source {
            // SAFETY: `own_block` allocated it with this layout.
            unsafe { alloc::dealloc(block.as_ptr(), heap_layout(self.len)) }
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
