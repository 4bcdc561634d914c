//! Which process this is, and state that works on both sides of a `fork`.
//!
//! A forked child has copies of all locks, but not the threads that hold them. Taking them around a `fork` could
//! deadlock with the host's own handlers, so the child instead leaves those copies alone and makes new ones.
//!
//! For the same reason, a value that a child may need is never made behind `Once`, `OnceLock` or `LazyLock`, which wait
//! for the thread that began it. With `once_cell::race` each thread makes its own, and one is kept.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Mutex, MutexGuard, RwLock, RwLockReadGuard};

use once_cell::race::OnceBox;

use crate::error::{Result, error};
use crate::sync::{lock, read, write};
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

/// A static's lock. A child starts with the default value.
pub struct OwnLock<T>(PerProcess<Mutex<T>>);

impl<T: Default> OwnLock<T> {
    pub const fn new(value: T) -> Self {
        Self(PerProcess::new(Mutex::new(value)))
    }

    pub fn lock(&self) -> MutexGuard<'_, T> {
        lock(self.0.get(|_| Mutex::default()))
    }
}

/// A static's lock. A child starts with a copy of the value, from before or after any change that was under way.
///
/// The original is never dropped there, and so neither is anything that it shares with the copy.
pub struct InheritedLock<T>(PerProcess<Twins<T>>);

/// A value that is kept twice and changed one copy at a time, so that a `fork` always finds one of them whole.
struct Twins<T> {
    current: RwLock<T>,
    /// Only for children. It is made before `current` first changes.
    spare: RwLock<Option<T>>,
    /// Writers wait here, since one that waited for a copy would make it unreadable in a child.
    turn: Mutex<()>,
}

impl<T: Clone + Default> Twins<T> {
    const fn new(value: T) -> Self {
        Self { current: RwLock::new(value), spare: RwLock::new(None), turn: Mutex::new(()) }
    }

    #[cold]
    fn inherit(&self) -> Self {
        let current = self.current.try_read().ok().map(|value| value.clone());
        Self::new(current.or_else(|| self.spare.try_read().ok()?.clone()).unwrap_or_default())
    }

    fn change<R>(&self, _turn: &MutexGuard<()>, change: impl Fn(&mut T) -> R) -> R {
        change(write(&self.spare).get_or_insert_with(|| read(&self.current).clone()));
        change(&mut write(&self.current))
    }
}

impl<T: Clone + Default> InheritedLock<T> {
    pub const fn new(value: T) -> Self {
        Self(PerProcess::new(Twins::new(value)))
    }

    #[inline]
    fn own(&self) -> &Twins<T> {
        self.0.get(Twins::inherit)
    }

    #[inline]
    pub fn read(&self) -> RwLockReadGuard<'_, T> {
        read(&self.own().current)
    }

    /// Calls `change` on each of the two copies, to which it must do the same, and gives the second result.
    pub fn change<R>(&self, change: impl Fn(&mut T) -> R) -> R {
        let twins = self.own();
        twins.change(&lock(&twins.turn), change)
    }

    /// For a small value, which is copied whole.
    pub fn write(&self) -> Draft<'_, T> {
        let twins = self.own();
        let turn = lock(&twins.turn);
        Draft { value: read(&twins.current).clone(), twins, turn }
    }
}

/// A copy of an [`InheritedLock`]'s value that replaces it when dropped. Other writers wait until then.
pub struct Draft<'a, T: Clone + Default> {
    value: T,
    twins: &'a Twins<T>,
    turn: MutexGuard<'a, ()>,
}

impl<T: Clone + Default> Deref for Draft<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Clone + Default> DerefMut for Draft<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

impl<T: Clone + Default> Drop for Draft<'_, T> {
    fn drop(&mut self) {
        self.twins.change(&self.turn, |value| value.clone_from(&self.value));
    }
}
