//! The one parallel-for that all CPU work goes through.
//!
//! Rayon supplies the threads, but its queue is too slow to cross for each kernel. Each worker instead runs one long
//! job that watches for loops, spinning briefly before it parks. The caller works too, and never waits for a worker to
//! wake: one that is late finds the loop closed.

mod hosted;
mod shares;
#[cfg(test)]
mod tests;
mod thrift;

use std::cell::{Cell, UnsafeCell};
use std::ops::Range;
use std::panic;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Barrier, Weak};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use once_cell::sync::OnceCell;

pub use self::hosted::is_inside_job_system;
use self::hosted::{Hosted, Jobs};
use self::shares::{Panic, Shares};
use self::thrift::Thrift;
use super::DefaultFloatMode;
use crate::error::{Result, error};
use crate::process::{OwnLock, Process};

pub const MAX_THREADS: usize = 256;
/// Long enough to bridge the gap between kernels, and short enough that an idle pool costs nothing.
const SPIN: Duration = Duration::from_micros(200);

/// The state word holds the workers inside the loop, whether more may enter, and a count of loops.
const INSIDE: u64 = OPEN - 1;
const OPEN: u64 = 1 << 16;
const LOOP: u64 = OPEN << 1;

static POOLS: OwnLock<Vec<Weak<Pool>>> = OwnLock::new(Vec::new());

thread_local! {
    static IS_WORKER: Cell<bool> = const { Cell::new(false) };
}

pub fn is_worker_thread() -> bool {
    IS_WORKER.get()
}

/// Gets the index of a task, and the slot, below the thread count, of the thread that runs it.
pub type Body<'a> = dyn Fn(usize, usize) + Sync + 'a;

/// Loops that run one after another, each known by its index.
pub trait Loops: Sync {
    fn tasks(&self, index: usize) -> usize;

    /// Called once for each task, after all tasks of the loop before. No two calls that overlap have the same `slot`,
    /// which is below the thread count. Kernels rely on both to write without locks.
    fn run(&self, index: usize, task: usize, slot: usize);

    /// Whether it may start, on any thread, as soon as the one before has ended.
    fn may_follow(&self, index: usize) -> bool;
}

impl Loops for (usize, &Body<'_>) {
    fn tasks(&self, _: usize) -> usize {
        self.0
    }

    fn run(&self, _: usize, task: usize, slot: usize) {
        self.1(task, slot);
    }

    fn may_follow(&self, _: usize) -> bool {
        false
    }
}

pub struct Pool {
    threads: usize,
    workers: OnceCell<Workers>,
    /// In place of the workers.
    hosted: Option<Hosted>,
}

struct Workers {
    shared: Arc<Shared>,
    rayon: Option<rayon::ThreadPool>,
    handles: Vec<JoinHandle<()>>,
    in_use: AtomicBool,
    thrift: Thrift,
    /// The process that the threads are in. A forked child has none of them, and its callers work alone.
    process: Process,
}

struct Shared {
    state: AtomicU64,
    /// Valid while the loop is open or anyone is inside.
    body: UnsafeCell<Option<&'static Body<'static>>>,
    shares: Shares,
    stop: AtomicBool,
}

// SAFETY: `body` is written only while the state word keeps every worker out.
unsafe impl Sync for Shared {}

impl Pool {
    /// The process's pool of this size. Its threads start on first use, and end when the last owner lets go.
    pub fn shared(threads: usize) -> Arc<Self> {
        let mut pools = POOLS.lock();
        pools.retain(|pool| pool.strong_count() > 0);
        pools.iter().filter_map(Weak::upgrade).find(|pool| pool.threads == threads).unwrap_or_else(|| {
            let pool = Arc::new(Self { threads, workers: OnceCell::new(), hosted: None });
            pools.push(Arc::downgrade(&pool));
            pool
        })
    }

    /// A pool with no threads of its own, which gives `jobs` at most `threads` at a time.
    pub fn hosted(threads: usize, jobs: Jobs) -> Arc<Self> {
        Arc::new(Self { threads, workers: OnceCell::new(), hosted: Some(Hosted::new(jobs)) })
    }

    /// Runs `work` as a thread of the pool would: in the default floating-point mode, and with panics kept quiet.
    pub fn as_worker<T>(work: impl FnOnce() -> T) -> T {
        let (_mode, outer) = (DefaultFloatMode::enter(), IS_WORKER.replace(true));
        let outcome = work();
        IS_WORKER.set(outer);
        outcome
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Runs `body` for each task, in any order. Tasks must not wait for each other.
    ///
    /// While the pool serves another caller, this one works alone.
    pub fn for_each(&self, tasks: usize, body: &Body) -> Result<()> {
        self.run_loops(0..1, &(tasks, body)).map(drop)
    }

    /// The same, but a loop that `is_brief`, a few microseconds in all, is shared only while that is seen to be faster.
    pub fn for_each_if_it_pays(&self, tasks: usize, is_brief: bool, body: &Body) -> Result<()> {
        if is_brief { self.without_jobs(tasks, true, body) } else { self.for_each(tasks, body) }
    }

    /// Runs the first loop of `range`, and those after it that come cheaper with it. Gives the index of the next.
    pub fn run_loops(&self, range: Range<usize>, loops: &dyn Loops) -> Result<usize> {
        let (first, tasks) = (range.start, loops.tasks(range.start));
        match self.hosted.as_ref().filter(|_| tasks > 1 && self.threads > 1) {
            Some(hosted) => hosted.run(self.threads, range, loops).map_err(|panic| panic::resume_unwind(panic)),
            None => self.without_jobs(tasks, false, &|task, slot| loops.run(first, task, slot)).map(|()| first + 1),
        }
    }

    /// On the pool's own workers, if it has any and they are free.
    fn without_jobs(&self, tasks: usize, is_brief: bool, body: &Body) -> Result<()> {
        if tasks > 1 && self.threads > 1 && self.hosted.is_none() {
            let workers = self.workers.get_or_try_init(|| Workers::start(self.threads))?;
            if !workers.in_use.swap(true, Acquire) {
                let share = |body: &Body| workers.run(tasks, body);
                let shared = if is_brief { workers.thrift.maybe(tasks, body, share) } else { Some(share(body)) };
                workers.in_use.store(false, Release);
                if let Some(panic) = shared {
                    return panic.map_or(Ok(()), |panic| panic::resume_unwind(panic));
                }
            }
        }
        (0..tasks).for_each(|task| body(task, 0));
        Ok(())
    }
}

impl Workers {
    fn start(threads: usize) -> Result<Self> {
        let shared = Arc::new(Shared {
            state: AtomicU64::new(0),
            body: UnsafeCell::new(None),
            shares: Shares::new(threads),
            stop: AtomicBool::new(false),
        });
        let (in_use, thrift, process) = (false.into(), Thrift::default(), Process::current());
        let mut workers = Self { shared: shared.clone(), rayon: None, handles: Vec::new(), in_use, thrift, process };
        let spawn = |thread: rayon::ThreadBuilder| {
            let named = thread::Builder::new().name(format!("tachy-{}", thread.index() + 1));
            workers.handles.push(named.spawn(|| thread.run())?);
            Ok(())
        };
        let rayon = rayon::ThreadPoolBuilder::new().num_threads(threads - 1).spawn_handler(spawn).build();
        let rayon = rayon.map_err(|cause| error!(MemoryError, "could not start {threads} threads: {cause}"))?;
        // Once every worker has arrived, none is still allocating what it starts with. Rayon's own ways to wait would
        // run other jobs of the caller's pool meanwhile, and one of those may be waiting for these workers.
        let started = Arc::new(Barrier::new(threads));
        let arrival = started.clone();
        rayon.spawn_broadcast(move |context| {
            arrival.wait();
            Pool::as_worker(|| shared.serve(context.index() + 1));
        });
        started.wait();
        workers.rayon = Some(rayon);
        Ok(workers)
    }

    /// Gives a task's panic, if there was one.
    fn run(&self, tasks: usize, body: &Body) -> Option<Panic> {
        let shared = &*self.shared;
        shared.shares.deal(tasks, shared.shares.slots.len());
        // SAFETY: the loop is closed and empty, and is so again before `body`'s borrow ends.
        unsafe { *shared.body.get() = Some(std::mem::transmute::<&Body, &'static Body<'static>>(body)) };
        shared.state.fetch_add(LOOP + OPEN, SeqCst);
        for (slot, handle) in shared.shares.slots[1..].iter().zip(&self.handles) {
            if slot.absent.load(SeqCst) && slot.has_tasks() {
                handle.thread().unpark();
            }
        }
        shared.shares.work(0, body);
        shared.state.fetch_and(!OPEN, AcqRel);
        while !spin_until(|| shared.state.load(Acquire) & INSIDE == 0) {
            thread::yield_now();
        }
        shared.shares.take_panic()
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        if !self.process.is_current() {
            return std::mem::forget((self.rayon.take(), std::mem::take(&mut self.handles)));
        }
        self.shared.stop.store(true, SeqCst);
        self.rayon = None;
        self.handles.iter().for_each(|handle| handle.thread().unpark());
        crate::system::join(self.handles.drain(..));
    }
}

impl Shared {
    fn serve(&self, slot: usize) {
        let mut served = 0;
        while !self.stop.load(SeqCst) {
            let is_new = |state: u64| state / LOOP != served;
            if !spin_until(|| is_new(self.state.load(Relaxed))) {
                self.shares.slots[slot].absent.store(true, SeqCst);
                if !is_new(self.state.load(SeqCst)) {
                    thread::park();
                }
                self.shares.slots[slot].absent.store(false, Relaxed);
                continue;
            }
            let entry = try_enter(&self.state);
            served = entry.unwrap_or_else(|state| state) / LOOP;
            if entry.is_ok() {
                // SAFETY: the caller keeps the body alive and unchanged while we are inside.
                self.shares.work(slot, unsafe { *self.body.get() }.expect("an open loop has a body"));
                self.state.fetch_sub(1, Release);
            }
        }
    }
}

/// Counts this thread inside the loop, if that is open. Either way it gives the state that it found.
fn try_enter(state: &AtomicU64) -> Result<u64, u64> {
    state.fetch_update(Acquire, Relaxed, |state| (state & OPEN != 0).then_some(state + 1))
}

/// Whether `done` came true within [`SPIN`].
pub fn spin_until(mut done: impl FnMut() -> bool) -> bool {
    let mut started = None;
    loop {
        for _ in 0..64 {
            if done() {
                return true;
            }
            std::hint::spin_loop();
        }
        match started.get_or_insert_with(Instant::now).elapsed() {
            spent if spent > SPIN => return false,
            // A thread that has woken on this processor would otherwise wait for the whole spin.
            spent if spent > SPIN / 16 => thread::yield_now(),
            _ => {}
        }
    }
}
