//! Loops on the engine's job system.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use super::shares::{Panic, Shares};
use super::{Body, Pool};
use crate::sync::lock;
use crate::tensor::Heap;

thread_local! {
    static IS_INSIDE: Cell<bool> = const { Cell::new(false) };
}

/// Whether a job system is running this call while it waits for our jobs. The call below may hold any of our locks.
pub fn is_inside_job_system() -> bool {
    IS_INSIDE.get()
}

pub type Jobs = Arc<dyn Fn(usize, &(dyn Fn(usize) + Sync)) + Send + Sync>;

pub struct Hosted {
    jobs: Jobs,
    /// One for each caller that there has been at a time.
    spare: Mutex<Vec<Shares>>,
}

impl Hosted {
    pub fn new(jobs: Jobs) -> Self {
        Self { jobs, spare: Mutex::default() }
    }

    pub fn run(&self, threads: usize, tasks: usize, body: &Body) -> Option<Panic> {
        let shares = lock(&self.spare).pop().unwrap_or_else(|| Shares::new(threads));
        let count = threads.min(tasks);
        shares.deal(tasks, count);
        shares.slots.iter().for_each(|slot| slot.absent.store(true, Relaxed));
        // A slot's scratch is safe even from a job system that repeats an index.
        let job = |index: usize| {
            if shares.slots.get(index).is_some_and(|slot| slot.absent.swap(false, Relaxed)) {
                Pool::as_worker(|| shares.work(index, body));
            }
        };
        // What the engine's other jobs allocate meanwhile is not this call's.
        let (heap, outer) = (Heap::leave(), IS_INSIDE.replace(true));
        (self.jobs)(count, &job);
        IS_INSIDE.set(outer);
        drop(heap);
        // And the work is done even if it has dropped every job, as one that is shutting down may.
        if shares.slots.iter().all(|slot| slot.absent.load(Relaxed)) {
            job(0);
        }
        let panic = shares.take_panic();
        lock(&self.spare).push(shares);
        panic
    }
}
