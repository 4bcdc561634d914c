//! A prediction that may not have ended, as its waiters see it.

use std::cell::Cell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Duration;

use super::Prediction;
use super::turn::Turn;
use crate::cpu::spin_until;
use crate::error::{Result, error};
use crate::log;
use crate::process::Process;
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
pub struct Pending {
    /// Apart, so that the executor's thread can let go of the outputs before it wakes those who may free them.
    outcome: Arc<OnceLock<Result<Prediction>>>,
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    cancelled: AtomicBool,
    /// In a forked child it gets no further.
    process: Process,
    /// Its executor's, unless it was made with its outcome.
    turn: Option<Arc<Turn>>,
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
        let state = Arc::new(State { stage: Stage::Ended.into(), ..State::default() });
        Self { outcome: Arc::new(Ok(prediction).into()), state }
    }
}

impl Pending {
    pub(super) fn new(turn: &Arc<Turn>) -> Self {
        Self { outcome: Arc::default(), state: Arc::new(State { turn: Some(turn.clone()), ..State::default() }) }
    }

    fn is_inside_its_executor(&self) -> bool {
        self.state.turn.as_ref().is_some_and(|turn| turn.is_mine())
    }

    /// The outcome once there is one, even if the callback is still running; until then `NotReady`.
    pub fn outcome(&self) -> Result<&Prediction> {
        match self.outcome.get() {
            Some(outcome) => outcome.as_ref().map_err(Clone::clone),
            None if !self.state.process.is_current() => {
                Err(error!(Cancelled, "the prediction is the parent process's"))
            }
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
        let may_not_wait = in_callback() || self.is_inside_its_executor();
        if may_not_wait && self.outcome.get().is_none() && !timeout.is_zero() {
            return Err(error!(NotReady, "the prediction has not ended, and a callback may not wait for one"));
        }
        if may_not_wait || self.wait_until(timeout, |stage| stage == Stage::Ended) {
            return self.outcome();
        }
        Err(error!(NotReady, "the prediction has not ended"))
    }

    /// Asks it to end with `Cancelled`, and does not wait. One that is nearly done, or in its last run on a GPU, may
    /// succeed.
    pub fn cancel(&self) {
        self.state.cancelled.store(true, Relaxed);
    }

    /// Cancels it and waits for its end, or in a callback only until it has let go of the caller's memory.
    ///
    /// Unless it `has_callback`, one that has not started is not waited for, nor are those ahead of it in the queue.
    pub(crate) fn abandon(&self, has_callback: bool) {
        self.cancel();
        self.wait_until(Duration::MAX, |stage| match stage {
            _ if self.is_inside_its_executor() => true,
            Stage::Resting => in_callback() || (!has_callback && self.outcome.get().is_none()),
            Stage::Running(thread) => thread == thread::current().id(),
            Stage::Ended => true,
        });
    }

    fn wait_until(&self, timeout: Duration, is_far_enough: impl Fn(Stage) -> bool) -> bool {
        let State { stage, advanced, process, .. } = &*self.state;
        if !process.is_current() {
            return true;
        }
        // A small prediction ends sooner than a sleeping thread wakes.
        if timeout >= Duration::from_millis(1) {
            spin_until(|| is_far_enough(*lock(stage)));
        }
        let waited = advanced.wait_timeout_while(lock(stage), timeout, |stage| !is_far_enough(*stage));
        is_far_enough(*waited.unwrap_or_else(PoisonError::into_inner).0)
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.state.cancelled.load(Relaxed)
    }

    /// `run` must ask `is_cancelled` before it touches the caller's memory.
    pub(super) fn settle(&self, run: impl FnOnce() -> Result<Prediction>) {
        *lock(&self.state.stage) = Stage::Running(thread::current().id());
        let outcome = run();
        self.outcome.get_or_init(|| outcome);
        self.state.advance(Stage::Resting);
    }

    pub(super) fn end(self) {
        drop(self.outcome);
        self.state.advance(Stage::Ended);
    }
}

impl State {
    fn advance(&self, stage: Stage) {
        *lock(&self.stage) = stage;
        self.advanced.notify_all();
    }
}
