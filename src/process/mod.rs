//! Which process this is, and state that works on both sides of a `fork`.
//!
//! A forked child has copies of all locks, but not the threads that hold them. Taking them around a `fork` could
//! deadlock with the host's own handlers, so the child instead leaves those copies alone and makes new ones.
//!
//! For the same reason, a value that a child may need is never made behind `Once`, `OnceLock` or `LazyLock`, which wait
//! for the thread that began it. With `once_cell::race` each thread makes its own, and one is kept.

mod locks;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

pub use locks::{InheritedLock, OwnLock};
use once_cell::race::OnceBox;

use crate::error::{Result, error};
use crate::system;

static FORKS: AtomicU32 = AtomicU32::new(0);

/// A process, known by the number of forks that led to it. Unlike its ID, that costs no system call.
#[derive(Clone, Copy, PartialEq)]
pub struct Process(u32);

impl Process {
    #[inline]
    pub fn current() -> Self {
        static IS_COUNTING: AtomicBool = AtomicBool::new(false);
        if !IS_COUNTING.load(Relaxed) {
            // It does no harm if two threads get here, and each fork counts twice.
            system::call_in_children(count_fork);
            IS_COUNTING.store(true, Relaxed);
        }
        Self(FORKS.load(Relaxed))
    }

    #[inline]
    pub fn is_current(self) -> bool {
        self == Self::current()
    }
}

impl Default for Process {
    fn default() -> Self {
        Self::current()
    }
}

extern "C" fn count_fork() {
    FORKS.fetch_add(1, Relaxed);
}

/// Where an object works. A driver's threads and mappings do not reach a child, so a GPU's is tied to its process.
#[derive(Clone, Copy, Default)]
pub struct Home(Option<Process>);

impl Home {
    pub fn new(is_on_gpu: bool) -> Self {
        Self(is_on_gpu.then(Process::current))
    }

    pub fn check(self) -> Result<()> {
        let elsewhere = || error!(DeviceLost, "the GPU was opened by the parent process; create a new handle");
        self.0.is_none_or(Process::is_current).then_some(()).ok_or_else(elsewhere)
    }
}

/// A value for each process. A child's is made on its first use, and the parent's is never used there again.
#[derive(Default)]
pub struct PerProcess<T> {
    process: Process,
    value: T,
    child: OnceBox<Self>,
}

impl<T> PerProcess<T> {
    const fn new(value: T) -> Self {
        Self { process: Process(0), value, child: OnceBox::new() }
    }

    /// `inherit` makes a child's value from its parent's. Several threads may call it at once, and one result is kept.
    #[inline]
    pub fn get(&self, inherit: impl Fn(&T) -> T) -> &T {
        let (mut own, process) = (self, Process::current());
        while own.process != process {
            own = own.child.get_or_init(|| Box::new(Self { process, ..Self::new(inherit(&own.value)) }));
        }
        &own.value
    }
}
