//! A prediction that may not have ended, as its waiters see it.

use std::cell::Cell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Duration;

use super::Prediction;
use crate::error::{Result, error};
use crate::log;
use crate::sync::lock;

thread_local! {
    pub(super) static IS_QUEUE_THREAD: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is in a callback of ours. Predictions may be waiting for it, so it must not wait for them.
pub(super) fn in_callback() -> bool {
    IS_QUEUE_THREAD.get() || log::in_callback()
}

/// An asynchronous prediction. Clones share it, and it goes on if all are dropped.
#[derive(Clone)]
pub struct Pending(Arc<State>);

#[derive(Default)]
struct State {
    cancelled: AtomicBool,
    outcome: OnceLock<Result<Prediction>>,
    stage: Mutex<Stage>,
    advanced: Condvar,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    /// It has not started, or it has its outcome. Either way it is not using the caller's memory.
    #[default]
    Resting,
    Running(ThreadId),
    /// Its callback has returned.
    Ended,
}

impl From<Prediction> for Pending {
    fn from(prediction: Prediction) -> Self {
        Self(Arc::new(State { outcome: Ok(prediction).into(), stage: Stage::Ended.into(), ..State::default() }))
    }
}

impl Pending {
    pub(super) fn new() -> Self {
        Self(Arc::default())
    }

    /// The outcome once there is one, even if the callback is still running; until then `NotReady`.
    pub fn outcome(&self) -> Result<&Prediction> {
        match self.0.outcome.get() {
            Some(outcome) => outcome.as_ref().map_err(Clone::clone),
            None => Err(error!(NotReady, "the prediction has not ended")),
        }
    }

    /// The outcome if the prediction has ended and its callback has returned, and else `NotReady`.
    pub fn poll(&self) -> Result<&Prediction> {
        self.wait_for(Duration::ZERO)
    }

    /// Waits until the prediction has ended and its callback has returned.
    pub fn wait(&self) -> Result<&Prediction> {
        self.wait_for(Duration::MAX)
    }

    /// As [`Pending::wait`], but gives `NotReady` after `timeout`. In a callback it never waits.
    pub fn wait_for(&self, timeout: Duration) -> Result<&Prediction> {
        if in_callback() && self.0.outcome.get().is_none() && !timeout.is_zero() {
            return Err(error!(NotReady, "the prediction has not ended, and a callback may not wait for one"));
        }
        if in_callback() || self.wait_until(timeout, |stage| stage == Stage::Ended) {
            return self.outcome();
        }
        Err(error!(NotReady, "the prediction has not ended"))
    }

    /// Asks it to end with `Cancelled`, and does not wait. One that is nearly done, or running on a GPU, may succeed.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// Cancels it and waits for its end, or in a callback only until it has let go of the caller's memory.
    pub(crate) fn abandon(&self) {
        self.cancel();
        self.wait_until(Duration::MAX, |stage| match stage {
            Stage::Resting => in_callback(),
            Stage::Running(thread) => thread == thread::current().id(),
            Stage::Ended => true,
        });
    }

    fn wait_until(&self, timeout: Duration, is_far_enough: impl Fn(Stage) -> bool) -> bool {
        let State { stage, advanced, .. } = &*self.0;
        let waited = advanced.wait_timeout_while(lock(stage), timeout, |stage| !is_far_enough(*stage));
        is_far_enough(*waited.unwrap_or_else(PoisonError::into_inner).0)
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Relaxed)
    }

    /// `run` must ask `is_cancelled` before it touches the caller's memory.
    pub(super) fn settle(&self, run: impl FnOnce() -> Result<Prediction>) {
        *lock(&self.0.stage) = Stage::Running(thread::current().id());
        let outcome = run();
        self.0.outcome.get_or_init(|| outcome);
        self.advance(Stage::Resting);
    }

    pub(super) fn end(&self) {
        self.advance(Stage::Ended);
    }

    fn advance(&self, stage: Stage) {
        *lock(&self.0.stage) = stage;
        self.0.advanced.notify_all();
    }
}
