//! An executor that threads share, and the thread that runs its asynchronous predictions in order.
#![expect(unsafe_code, reason = "keeps the caller's pointers")]

#[cfg(test)]
mod tests;

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, Weak};
use std::thread::{self, JoinHandle};

use super::binding::Binding;
use super::job::{InPlace, Job};
use super::pending::{IS_QUEUE_THREAD, in_callback};
use super::turn::Turn;
use super::{Executor, Input, Output, Pending, Prediction, Program};
use crate::cpu::{Pool, spin_until};
use crate::error::{Error, Result, error};
use crate::log;
use crate::process::Process;
use crate::sync::lock;
use crate::tensor::Heap;
use crate::vulkan::exit;

type Callback = Box<dyn FnOnce(&Pending) + Send>;

/// An executor that any thread may call, and that can predict asynchronously. Its predictions take turns.
///
/// Dropping it cancels those in flight and waits for them; in a callback, only for the one that is running.
pub struct SharedExecutor {
    /// The thread holds it only during a run, so it ends with this value and not with the thread.
    executor: Arc<Mutex<Executor>>,
    program: Program,
    is_state: Arc<[bool]>,
    heap: Arc<Heap>,
    is_on_gpu: bool,
    common: Arc<Common>,
    /// Started by the first asynchronous prediction.
    thread: Mutex<Option<Thread>>,
}

#[derive(Default)]
struct Common {
    closed: AtomicBool,
    turn: Arc<Turn>,
    /// The memory that an earlier prediction's inputs were copied to, for the next to use.
    spare: Mutex<Option<Vec<Binding>>>,
}

struct Thread {
    queue: Sender<(Job, Pending, Callback)>,
    handle: JoinHandle<()>,
    /// A forked child does not have the thread.
    process: Process,
}

/// An asynchronous prediction that nothing can refuse any more.
pub(crate) struct Accepted {
    pub pending: Pending,
    job: Job,
    queue: Sender<(Job, Pending, Callback)>,
}

impl Accepted {
    pub fn start(self, done: impl FnOnce(&Pending) + Send + 'static) {
        self.queue.send((self.job, self.pending, Box::new(done))).expect("the thread outlives every sender");
    }
}

impl From<Executor> for SharedExecutor {
    fn from(executor: Executor) -> Self {
        let (program, heap) = (executor.program.clone(), executor.handle.heap.clone());
        let is_state = executor.states.inputs.clone();
        Self {
            is_on_gpu: executor.handle.is_on_gpu(),
            executor: Arc::new(Mutex::new(executor)),
            program,
            is_state,
            heap,
            common: Arc::default(),
            thread: None.into(),
        }
    }
}

impl SharedExecutor {
    /// Waits for the executor's turn, which may come before that of predictions in the queue.
    pub fn with<T>(&self, work: impl FnOnce(&mut Executor) -> Result<T>) -> Result<T> {
        // The log callback may use this executor, so it must wait until the lock is released.
        let _held = log::hold_callbacks();
        self.common.turn.take(&self.executor, work)
    }

    /// Checks and copies the inputs, and returns at once.
    ///
    /// Unless this fails, `done` is called exactly once, on the executor's own thread, whatever the outcome.
    pub fn predict_async(&self, inputs: &[Input], done: impl FnOnce(&Pending) + Send + 'static) -> Result<Pending> {
        // SAFETY: no pointer is kept.
        let accepted = unsafe { self.accept(inputs.iter().cloned().map(Ok), &[], InPlace::Nothing) }?;
        let pending = accepted.pending.clone();
        accepted.start(done);
        Ok(pending)
    }

    /// With no `outputs`, all go to new memory.
    ///
    /// # Safety
    /// The outputs, and the inputs that stay in place, are the prediction's until it has an outcome or is abandoned.
    pub(crate) unsafe fn accept<'a>(
        &self,
        inputs: impl Iterator<Item = Result<Input<'a>>>,
        outputs: &[Output],
        in_place: InPlace,
    ) -> Result<Accepted> {
        let _heap = self.heap.enter();
        if self.is_on_gpu {
            exit::watch_from_this_thread();
        }
        let bindings = lock(&self.common.spare).take().unwrap_or_else(|| Binding::for_each(self.program.inputs()));
        let job = Job::new(&self.program, bindings, inputs, outputs, in_place, &self.is_state)?;
        let mut slot = lock(&self.thread);
        if self.common.closed.load(Relaxed) {
            return Err(error!(InvalidHandle, "the executor was destroyed"));
        }
        let thread = take_ours(&mut slot).map_or_else(|| self.start_thread(), Ok)?;
        Ok(Accepted { pending: Pending::new(&self.common.turn), job, queue: slot.insert(thread).queue.clone() })
    }

    fn start_thread(&self) -> Result<Thread> {
        let (queue, jobs) = mpsc::channel();
        let (executor, common) = (Arc::downgrade(&self.executor), self.common.clone());
        let handle = thread::Builder::new().name("tachy-async".into()).spawn(move || common.serve(&executor, &jobs));
        let handle = handle.map_err(|cause| error!(MemoryError, "could not start a thread: {cause}"))?;
        Ok(Thread { queue, handle, process: Process::current() })
    }

    /// As [`Executor::clear`], and also frees the memory that inputs are copied to.
    pub fn clear(&self) -> Result<()> {
        self.with(|executor| {
            executor.clear();
            *lock(&self.common.spare) = None;
            Ok(())
        })
    }

    /// Afterwards no asynchronous prediction touches the caller's memory, and none is accepted.
    pub(crate) fn close(&self) {
        self.common.closed.store(true, Relaxed);
        let Some(Thread { queue, handle, .. }) = take_ours(&mut lock(&self.thread)) else { return };
        drop(queue);
        if self.common.turn.is_mine() {
            // No other prediction is running, and the thread cannot end before this one does.
        } else if !in_callback() {
            crate::system::join([handle]);
        } else if handle.thread().id() != thread::current().id() {
            drop(lock(&self.executor));
        }
    }
}

impl Drop for SharedExecutor {
    fn drop(&mut self) {
        self.close();
    }
}

fn take_ours(slot: &mut Option<Thread>) -> Option<Thread> {
    std::mem::forget(slot.take_if(|thread| !thread.process.is_current()));
    slot.take()
}

impl Common {
    fn serve(&self, executor: &Weak<Mutex<Executor>>, jobs: &Receiver<(Job, Pending, Callback)>) {
        IS_QUEUE_THREAD.set(true);
        // Waking takes longer than a small prediction, and the next one often follows at once.
        let next = || {
            let mut ready = None;
            spin_until(|| {
                ready = jobs.try_recv().ok();
                ready.is_some() || self.closed.load(Relaxed)
            });
            ready.or_else(|| jobs.recv().ok())
        };
        for (job, pending, done) in std::iter::from_fn(next) {
            // As in `with`; and the log callback, like the other, may abandon the prediction.
            let held = log::hold_callbacks();
            pending.settle(|| {
                let run = AssertUnwindSafe(|| self.run(job, &pending, executor));
                Pool::as_worker(|| panic::catch_unwind(run)).unwrap_or_else(|payload| Err(Error::from_panic(&*payload)))
            });
            drop(held);
            // A callback that panics has been reported by the host's hook, and must not strand those that follow.
            let _ = panic::catch_unwind(AssertUnwindSafe(|| done(&pending)));
            pending.end();
        }
    }

    fn run(&self, mut job: Job, pending: &Pending, executor: &Weak<Mutex<Executor>>) -> Result<Prediction> {
        let destroyed = || error!(Cancelled, "the executor was destroyed");
        let interrupt = || match (pending.is_cancelled(), self.closed.load(Relaxed)) {
            (true, _) => Err(error!(Cancelled, "the prediction was cancelled")),
            (_, true) => Err(destroyed()),
            _ => Ok(()),
        };
        interrupt()?;
        self.turn.take(&*executor.upgrade().ok_or_else(destroyed)?, |executor| {
            interrupt()?;
            let _busy = executor.handle.is_on_gpu().then(exit::Busy::new).transpose()?;
            // SAFETY: promised to `accept`. Whoever abandons it or closes the executor from now on waits for this run.
            let outcome = unsafe { job.run(executor, &|_| interrupt()) };
            job.inputs.iter_mut().for_each(Binding::release);
            *lock(&self.spare) = Some(job.inputs);
            outcome
        })
    }
}
