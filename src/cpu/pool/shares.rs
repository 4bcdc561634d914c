//! How the threads in a loop share its tasks.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::Body;
use crate::sync::lock;

/// About a microsecond.
const PATIENCE_SPINS: usize = 64;

pub type Panic = Box<dyn Any + Send>;

pub struct Shares {
    pub slots: Vec<Slot>,
    panic: Mutex<Option<Panic>>,
}

/// A thread's own range of tasks. It gets the same part of each loop, which keeps that data in its cache.
#[derive(Default)]
#[repr(align(128))]
pub struct Slot {
    next: AtomicUsize,
    end: AtomicUsize,
    /// Its thread is parked, or its job has not started.
    pub absent: AtomicBool,
}

impl Slot {
    pub fn has_tasks(&self) -> bool {
        self.next.load(Relaxed) < self.end.load(Relaxed)
    }
}

impl Shares {
    pub fn new(threads: usize) -> Self {
        Self { slots: std::iter::repeat_with(Slot::default).take(threads).collect(), panic: Mutex::new(None) }
    }

    /// Spreads the tasks evenly over the first `count` slots.
    pub fn deal(&self, tasks: usize, count: usize) {
        for (index, slot) in self.slots.iter().enumerate() {
            slot.next.store((tasks * index).div_ceil(count), Relaxed);
            slot.end.store((tasks * (index + 1)).div_ceil(count).min(tasks), Relaxed);
        }
    }

    /// Takes its own tasks first, then whatever the others have not reached.
    pub fn work(&self, slot: usize, body: &Body) {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
            for (turn, owner) in self.slots[slot..].iter().chain(&self.slots[..slot]).enumerate() {
                let end = owner.end.load(Relaxed);
                // A short task is better left to its owner, whose cache holds its data.
                for _ in 0..if turn == 1 { PATIENCE_SPINS } else { 0 } {
                    if owner.next.load(Relaxed) >= end || owner.absent.load(Relaxed) {
                        break;
                    }
                    std::hint::spin_loop();
                }
                while owner.next.load(Relaxed) < end {
                    let task = owner.next.fetch_add(1, Relaxed);
                    if task < end {
                        body(task, slot);
                    }
                }
            }
        }));
        if let Err(panic) = outcome {
            *lock(&self.panic) = Some(panic);
        }
    }

    pub fn has_panicked(&self) -> bool {
        lock(&self.panic).is_some()
    }

    /// A task's panic, if there was one.
    pub fn take_panic(&self) -> Option<Panic> {
        lock(&self.panic).take()
    }
}
