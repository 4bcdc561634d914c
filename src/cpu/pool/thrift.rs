//! Whether loops of a few microseconds are worth sharing.
//!
//! Handing one over takes a quarter of a microsecond between cores with a common cache, over one between others, and
//! several if the worker sleeps. The system decides which it is, and changes its mind, so this is measured as it goes.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicU64};
use std::time::Instant;

use super::Body;

/// One shared loop in this many is timed. The others give a worker time to wake, and to fetch its data.
const PERIOD: i32 = 32;
/// How many timed loops in a row must lose.
const LOSSES: i32 = 3;
/// How many loops then run on the caller alone. It doubles from the first to the second while they keep losing.
const RESTS: [i32; 2] = [256, 8192];

/// Only the caller that holds the workers uses it.
#[derive(Default)]
pub struct Thrift {
    /// The shared loops since the last that won, or minus those still to run alone.
    count: AtomicI32,
    last_rest: AtomicI32,
}

impl Thrift {
    /// Calls `share`, unless that has not paid of late.
    pub fn maybe<T>(&self, tasks: usize, body: &Body, share: impl FnOnce(&Body) -> T) -> Option<T> {
        let count = self.count.load(Relaxed) + 1;
        self.count.store(count, Relaxed);
        if count <= 0 || count % PERIOD != 0 {
            return (count > 0).then(|| share(body));
        }
        let (first_ns, started) = (AtomicU64::new(0), Instant::now());
        let outcome = share(&|task, slot| {
            let started = (task == 0).then(Instant::now);
            body(task, slot);
            started.inspect(|started| first_ns.store(started.elapsed().as_nanos() as u64, Relaxed));
        });
        if started.elapsed().as_nanos() <= u128::from(first_ns.into_inner()) * tasks as u128 {
            self.count.store(0, Relaxed);
            self.last_rest.store(0, Relaxed);
        } else if count == LOSSES * PERIOD {
            let rest = (2 * self.last_rest.load(Relaxed)).clamp(RESTS[0], RESTS[1]);
            self.count.store(-rest, Relaxed);
            self.last_rest.store(rest, Relaxed);
        }
        Some(outcome)
    }
}
