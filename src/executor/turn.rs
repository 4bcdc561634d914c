//! An executor's lock, which knows its thread.
//!
//! The caller's code runs inside a turn: a stage's callback, and whichever jobs a job system runs while it waits for
//! ours. If that code waited for the turn, or for a prediction that needs it, it would wait for itself.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, TryLockError};

use super::Executor;
use crate::error::{Result, error};
use crate::process::{OwnLock, PerProcess};

/// Unlike `thread::current`, it allocates nothing on a thread that is not Rust's.
fn this_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| std::ptr::from_ref(mark).addr())
}

/// Two of a child's threads that ask at once must not take each other for the parent's.
fn is_locked(executor: &Mutex<Executor>) -> bool {
    static ASKING: OwnLock<()> = OwnLock::new(());
    let _alone = ASKING.lock();
    matches!(executor.try_lock(), Err(TryLockError::WouldBlock))
}

#[derive(Default)]
pub struct Turn {
    /// The thread that has it, or zero.
    thread: AtomicUsize,
    /// Whether a thread had it when this process was forked, and so will never give it up.
    is_stranded: PerProcess<bool>,
}

struct Taken<'a> {
    thread: &'a AtomicUsize,
    executor: MutexGuard<'a, Executor>,
}

impl Drop for Taken<'_> {
    fn drop(&mut self) {
        self.thread.store(0, Relaxed);
    }
}

impl Turn {
    pub fn is_mine(&self) -> bool {
        self.thread.load(Relaxed) == this_thread()
    }

    pub fn take<T>(&self, executor: &Mutex<Executor>, work: impl FnOnce(&mut Executor) -> Result<T>) -> Result<T> {
        work(&mut self.wait(executor)?.executor)
    }

    #[inline(never)]
    fn wait<'a>(&'a self, executor: &'a Mutex<Executor>) -> Result<Taken<'a>> {
        if *self.is_stranded.get(|_| is_locked(executor)) {
            return Err(error!(InvalidHandle, "the parent process was using the executor; create a new one"));
        }
        if self.is_mine() {
            return Err(error!(InvalidValue, "this thread is already inside a call on the executor"));
        }
        let poisoned = |_| error!(InternalError, "an earlier fault has left this executor unusable; create a new one");
        let executor = executor.lock().map_err(poisoned)?;
        self.thread.store(this_thread(), Relaxed);
        Ok(Taken { thread: &self.thread, executor })
    }
}
