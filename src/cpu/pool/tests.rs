use std::panic::AssertUnwindSafe;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;

use super::*;

#[test]
fn callers_on_many_threads_run_each_task_once_and_never_share_a_slot() {
    let scoped: Jobs = Arc::new(|count, job| {
        thread::scope(|scope| (0..count).for_each(|index| drop(scope.spawn(move || job(index)))))
    });
    let backwards: Jobs = Arc::new(|count, job| (0..count).rev().for_each(job));
    let repeating: Jobs = Arc::new(|count, job| (0..2 * count).for_each(|index| job(index / 2 * 3)));
    check_callers(&Pool::shared(5), 300);
    for jobs in [scoped, backwards, repeating, Arc::new(|_, _| {})] {
        let pool = Pool::hosted(5, jobs);
        check_callers(&pool, 20);
        check_order(&pool);
    }
}

/// Loop `n` has `n % 7` tasks. Some take long enough for other jobs to give up, and some must start on the caller.
fn check_order(pool: &Pool) {
    struct Counted(AtomicUsize, thread::ThreadId);
    let before = |index: usize| (0..index).map(|index| index % 7).sum::<usize>();
    impl Loops for Counted {
        fn tasks(&self, index: usize) -> usize {
            index % 7
        }

        fn run(&self, index: usize, task: usize, _: usize) {
            assert!(self.may_follow(index) || thread::current().id() == self.1);
            thread::sleep(if index.is_multiple_of(31) && task == 0 { 4 * SPIN } else { Duration::ZERO });
            let first = (0..index).map(|index| self.tasks(index)).sum();
            assert!((first..first + self.tasks(index)).contains(&self.0.fetch_add(1, Relaxed)));
        }

        fn may_follow(&self, index: usize) -> bool {
            index % 21 != 1
        }
    }
    let (loops, mut next, mut calls) = (Counted(0.into(), thread::current().id()), 0, 0);
    while next < 200 {
        (next, calls) = (pool.run_loops(next..200, &loops).unwrap(), calls + 1);
        assert_eq!(loops.0.load(Relaxed), before(next));
    }
    assert!(next == 200 && calls < 200);
}

fn check_callers(pool: &Pool, rounds: usize) {
    let caller = |seed: u64| {
        let mut rng = fastrand::Rng::with_seed(seed);
        for round in 0..rounds {
            let runs: Vec<_> = (0..rng.usize(..40)).map(|_| AtomicUsize::new(0)).collect();
            let slots: [Mutex<()>; 5] = Default::default();
            let body = |task: usize, slot: usize| {
                let _alone = slots[slot].try_lock().expect("two threads have one slot");
                runs[task].fetch_add(1, Relaxed);
                thread::yield_now();
            };
            pool.for_each(runs.len(), &body).unwrap();
            assert!(runs.iter().all(|count| count.load(Relaxed) == 1));
            if round % 50 == 0 {
                thread::sleep(4 * SPIN);
            }
        }
    };
    thread::scope(|scope| (0..3).for_each(|seed| drop(scope.spawn(move || caller(seed)))));
}

#[test]
fn jobs_of_the_hosts_rayon_pool_may_be_the_first_callers() {
    use rayon::prelude::*;
    let (sender, receiver) = std::sync::mpsc::channel();
    let host = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    host.spawn(move || {
        let (pool, total) = (Pool::shared(9), AtomicUsize::new(0));
        (0..8).into_par_iter().for_each(|_| pool.for_each(4, &|_, _| _ = total.fetch_add(1, Relaxed)).unwrap());
        sender.send(total.into_inner()).unwrap();
    });
    assert_eq!(receiver.recv_timeout(Duration::from_secs(60)), Ok(32), "the first caller waits for itself");
}

#[test]
#[cfg(unix)]
fn a_forked_child_can_use_and_drop_the_pool() {
    let (pool, total) = (Pool::shared(11), AtomicUsize::new(0));
    let count = |_, _| _ = total.fetch_add(1, Relaxed);
    pool.for_each(20, &count).unwrap();
    let mut status = -1;
    // SAFETY: the child takes no lock that another test may hold, and ends without returning.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::alarm(60);
            let ran = panic::catch_unwind(AssertUnwindSafe(move || pool.for_each(20, &count).unwrap()));
            libc::_exit((ran.is_err() || total.load(Relaxed) != 40).into());
        }
        libc::waitpid(child, &mut status, 0);
    }
    assert_eq!(status, 0);
}

#[test]
fn a_panic_reaches_the_caller_and_leaves_the_pool_usable() {
    let pool = Pool::shared(7);
    let failing = || pool.for_each(50, &|task, _| assert_ne!(task, 33));
    assert!(panic::catch_unwind(AssertUnwindSafe(failing)).is_err());
    let total = AtomicUsize::new(0);
    pool.for_each(50, &|task, _| _ = total.fetch_add(task, Relaxed)).unwrap();
    assert_eq!(total.into_inner(), 49 * 50 / 2);
}
