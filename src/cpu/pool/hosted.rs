//! Loops on the engine's job system.
//!
//! A call of it may have to wake threads, which takes longer than many a loop. So one call runs loop after loop, as a
//! relay: the job that finishes a loop last opens the next. The others look out for that briefly and else return, so
//! no job depends on another to end.

use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};

use super::shares::{Panic, Shares};
use super::{INSIDE, LOOP, Loops, OPEN, Pool, spin_until, try_enter};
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

    /// Runs the first of `range`, which has several tasks, and maybe more. Gives the index of the next.
    pub fn run(&self, threads: usize, range: Range<usize>, loops: &dyn Loops) -> Result<usize, Panic> {
        let shares = lock(&self.spare).pop().unwrap_or_else(|| Shares::new(threads));
        let count = if range.len() == 1 { threads.min(loops.tasks(range.start)) } else { threads };
        shares.slots.iter().for_each(|slot| slot.absent.store(true, Relaxed));
        let (state, has_ended, is_short) = Default::default();
        let relay = Relay { shares: &shares, loops, end: range.end, count, state, has_ended, is_short };
        relay.open(range.start);
        // A slot's scratch is safe even from a job system that repeats an index.
        let job = |index: usize| {
            if shares.slots.get(index).is_some_and(|slot| slot.absent.swap(false, Relaxed)) {
                Pool::as_worker(|| relay.serve(index));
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
        let (next, panic) = ((relay.state.into_inner() / LOOP) as usize + 1, shares.take_panic());
        lock(&self.spare).push(shares);
        panic.map_or(Ok(next), Err)
    }
}

struct Relay<'a> {
    shares: &'a Shares,
    loops: &'a dyn Loops,
    end: usize,
    /// How many jobs there are.
    count: usize,
    /// As the pool's, with the loop's index for its count.
    state: AtomicU64,
    has_ended: AtomicBool,
    /// A job has returned, so the loops that are left need another call.
    is_short: AtomicBool,
}

impl Relay<'_> {
    fn open(&self, index: usize) {
        self.shares.deal(self.loops.tasks(index), self.count);
        self.state.store(index as u64 * LOOP + OPEN, Release);
    }

    fn serve(&self, slot: usize) {
        loop {
            let entry = try_enter(&self.state);
            let index = (entry.unwrap_or_else(|state| state) / LOOP) as usize;
            if entry.is_ok() {
                self.shares.work(slot, &|task, slot| self.loops.run(index, task, slot));
                self.state.fetch_and(!OPEN, Relaxed);
                if self.state.fetch_sub(1, AcqRel) & INSIDE == 1 {
                    let goes_on = !self.is_short.load(Relaxed) && !self.shares.has_panicked();
                    if goes_on && index + 1 < self.end && self.loops.may_follow(index + 1) {
                        self.open(index + 1);
                        continue;
                    }
                    return self.has_ended.store(true, Relaxed);
                }
            }
            let is_over = || index + 1 == self.end || self.has_ended.load(Relaxed);
            if !spin_until(|| self.state.load(Acquire) / LOOP != index as u64 || is_over()) || is_over() {
                return self.is_short.store(true, Relaxed);
            }
        }
    }
}
