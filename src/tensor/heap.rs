//! Where a handle's tensors get host memory, and how much memory they hold.
//!
//! Tensors are made deep inside loading and lowering, which know no handle. So a call names its heap for its thread,
//! and each allocation keeps the heap that it came from.
#![expect(unsafe_code, reason = "an allocator deals in raw memory")]

use std::cell::RefCell;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::{ALIGNMENT, Allowance, Debit};
use crate::error::{Result, error};

/// A source of memory for tensors. Any thread may call it, and several at once.
///
/// # Safety
/// What `allocate` gives holds `bytes`, and nothing else uses it until it is released.
pub unsafe trait Allocator: Send + Sync {
    /// Null if there is no room. `bytes` is never zero.
    fn allocate(&self, bytes: usize, alignment: usize) -> *mut u8;

    /// # Safety
    /// `allocate` gave `start` for `bytes`, and it is not used again.
    unsafe fn release(&self, start: *mut u8, bytes: usize);
}

/// A block from an [`Allocator`], which goes back when this is dropped.
pub struct Loan {
    pub start: NonNull<u8>,
    bytes: usize,
    allocator: Arc<dyn Allocator>,
}

// SAFETY: it never follows the pointer, and any thread may release it.
unsafe impl Send for Loan {}
// SAFETY: as above.
unsafe impl Sync for Loan {}

impl Loan {
    pub fn new(allocator: &Arc<dyn Allocator>, bytes: usize) -> Result<Self> {
        let bytes = bytes.max(1);
        let refused = || error!(MemoryError, "the caller's allocator refused {bytes} bytes");
        let start = NonNull::new(allocator.allocate(bytes, ALIGNMENT)).ok_or_else(refused)?;
        let loan = Self { start, bytes, allocator: allocator.clone() };
        if !start.addr().get().is_multiple_of(ALIGNMENT) {
            return Err(error!(
                InvalidPointer,
                "the caller's allocator gave {start:p}, which is not aligned to {ALIGNMENT}"
            ));
        }
        Ok(loan)
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        // SAFETY: `new` took it, and its owner is done with it.
        unsafe { self.allocator.release(self.start.as_ptr(), self.bytes) }
    }
}

/// The memory that a handle's tensors hold, on the host and on its device together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryUsage {
    /// Now.
    pub bytes: usize,
    /// The most that it has been.
    pub peak_bytes: usize,
}

pub struct Heap {
    allocator: Option<Arc<dyn Allocator>>,
    cap_bytes: Option<usize>,
    bytes: AtomicUsize,
    peak_bytes: AtomicUsize,
}

// Without a destructor, it works while a thread ends.
thread_local! {
    static CURRENT: RefCell<ManuallyDrop<Option<Arc<Heap>>>> = const { RefCell::new(ManuallyDrop::new(None)) };
}

fn make_current(heap: Option<Arc<Heap>>) -> Option<Arc<Heap>> {
    CURRENT.with_borrow_mut(|current| std::mem::replace(&mut **current, heap))
}

impl Heap {
    pub fn new(allocator: Option<Arc<dyn Allocator>>, cap_bytes: Option<usize>) -> Arc<Self> {
        Arc::new(Self { allocator, cap_bytes, bytes: 0.into(), peak_bytes: 0.into() })
    }

    /// This thread's allocations are this heap's until the scope is dropped.
    pub fn enter(self: &Arc<Self>) -> HeapScope {
        HeapScope { outer: make_current(Some(self.clone())), _allowance: None, thread: PhantomData }
    }

    /// This thread's allocations are no heap's, and count against no allowance, until the scope is dropped.
    pub fn leave() -> HeapScope {
        HeapScope { outer: make_current(None), _allowance: Some(Allowance::suspend()), thread: PhantomData }
    }

    /// The one that this thread has entered.
    pub fn current() -> Option<Arc<Self>> {
        CURRENT.with_borrow(|current| Option::clone(current))
    }

    /// The cap of that one, if it has any.
    pub(super) fn current_cap() -> Option<usize> {
        CURRENT.with_borrow(|current| current.as_ref()?.cap_bytes)
    }

    pub fn usage(&self) -> MemoryUsage {
        MemoryUsage { bytes: self.bytes.load(Relaxed), peak_bytes: self.peak_bytes.load(Relaxed) }
    }
}

#[must_use]
pub struct HeapScope {
    outer: Option<Arc<Heap>>,
    _allowance: Option<Allowance>,
    thread: PhantomData<*const ()>,
}

impl Drop for HeapScope {
    fn drop(&mut self) {
        make_current(self.outer.take());
    }
}

/// Bytes that count against the thread's heap and its allowance, if it has them, until this is dropped.
pub struct Charge {
    heap: Option<Arc<Heap>>,
    bytes: usize,
    debit: Debit,
}

impl Charge {
    pub fn new(bytes: usize) -> Result<Self> {
        let heap = Heap::current();
        if let Some(Heap { cap_bytes, bytes: held, .. }) = heap.as_deref() {
            let add = |held: usize| held.checked_add(bytes).filter(|&total| cap_bytes.is_none_or(|cap| total <= cap));
            held.fetch_update(Relaxed, Relaxed, add).map_err(|held| match cap_bytes {
                None => error!(MemoryError, "could not allocate {bytes} bytes"),
                Some(cap) => {
                    error!(MemoryError, "{bytes} bytes would pass the memory cap of {cap}, with {held} in use")
                }
            })?;
        }
        let mut charge = Self { heap, bytes, debit: Debit::default() };
        charge.debit = Debit::new(bytes)?;
        Ok(charge)
    }

    /// Says that the memory was found, so that a request that fails does not count as a peak.
    pub fn confirm(self) -> Self {
        self.heap.iter().for_each(|heap| _ = heap.peak_bytes.fetch_max(heap.bytes.load(Relaxed), Relaxed));
        self
    }

    /// The caller's allocator for host memory, if the heap has one.
    pub(super) fn allocator(&self) -> Option<&Arc<dyn Allocator>> {
        self.heap.as_ref()?.allocator.as_ref()
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.heap.iter().for_each(|heap| _ = heap.bytes.fetch_sub(self.bytes, Relaxed));
    }
}
