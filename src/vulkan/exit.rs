//! The end of the process, which takes drivers and layers apart whether or not we are still using them.
//!
//! Before that starts, our threads and the devices' come to rest. Afterwards, as in a global's destructor, whatever is
//! on a device of our own is left to the system.
#![expect(unsafe_code, reason = "registers an exit handler")]

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use super::linear::Stream;
use crate::error::{Result, error};
use crate::process::OwnLock;

/// A prediction may be waiting for a semaphore of the engine's, or may be what has called `exit`.
const PATIENCE: Duration = Duration::from_secs(10);

static HAS_BEGUN: AtomicBool = AtomicBool::new(false);
static BUSY_THREADS: OwnLock<usize> = OwnLock::new(0);
static OWN_DEVICES: OwnLock<Vec<Weak<Stream>>> = OwnLock::new(Vec::new());

pub fn has_begun() -> bool {
    HAS_BEGUN.load(SeqCst)
}

/// To be called for each device that opens, with its stream unless it is the engine's.
pub(super) fn watch(own: Option<&Arc<Stream>>) {
    stay_ahead();
    let mut devices = OWN_DEVICES.lock();
    devices.retain(|stream| stream.strong_count() > 0);
    devices.extend(own.map(Arc::downgrade));
    // A destructor has opened it, too late for `come_to_rest`.
    own.filter(|_| has_begun()).cloned().into_iter().for_each(leave_open);
}

/// To be called after using a driver, which may have added exit handlers that would run before ours.
///
/// Handlers cannot be removed, so ours is added again only the 1st, 2nd, 4th time and so on.
pub(super) fn stay_ahead() {
    static CALLS: AtomicU64 = AtomicU64::new(0);
    // Windows ends all other threads before a library's handlers run.
    if cfg!(unix) && !has_begun() && (CALLS.fetch_add(1, SeqCst) + 1).is_power_of_two() {
        // SAFETY: the handler uses only statics, and the library stays loaded.
        unsafe { libc::atexit(come_to_rest) };
    }
    watch_from_this_thread();
}

/// A stream keeps its device, which may not be destroyed while it has objects that were left to the system.
fn leave_open(stream: Arc<Stream>) {
    std::mem::forget(stream);
}

/// The newest exit handler runs first, and a driver adds its own as it goes, as when it first compiles. But glibc drops
/// the main thread's variables only in `exit`, and ahead of all handlers. With musl, it is `pthread_exit` that does.
pub fn watch_from_this_thread() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        struct Watcher;
        impl Drop for Watcher {
            fn drop(&mut self) {
                // SAFETY: the call only gives the thread's number.
                if unsafe { libc::syscall(libc::SYS_gettid) } as u32 == std::process::id() {
                    come_to_rest();
                }
            }
        }
        thread_local!(static WATCHER: Watcher = const { Watcher });
        let _ = WATCHER.try_with(|_| {});
    }
}

extern "C" fn come_to_rest() {
    if HAS_BEGUN.swap(true, SeqCst) {
        return;
    }
    let (started, is_busy) = (Instant::now(), || *BUSY_THREADS.lock() > 0);
    let mut may_settle = !is_busy();
    while !may_settle && started.elapsed() < PATIENCE {
        std::thread::sleep(Duration::from_millis(1));
        may_settle = !is_busy();
    }
    let devices = std::mem::take(&mut *OWN_DEVICES.lock());
    for stream in devices.iter().filter_map(Weak::upgrade) {
        if may_settle {
            stream.settle();
        }
        leave_open(stream);
    }
}

/// A thread of ours that is using a device. The exit waits for it.
pub struct Busy(());

impl Busy {
    pub fn new() -> Result<Self> {
        *BUSY_THREADS.lock() += 1;
        let busy = Self(());
        if has_begun() { Err(error!(Cancelled, "the process is exiting")) } else { Ok(busy) }
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        let mut count = BUSY_THREADS.lock();
        // A child that was forked meanwhile has a count of its own.
        *count = count.saturating_sub(1);
    }
}
