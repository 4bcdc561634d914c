//! The process's one handle, which is opened by the first call, and what becomes of it in a `fork`.
//!
//! BLAS has no status to return, so what the chosen device cannot do is reported once, and done on the CPU.

use std::ffi::{CStr, c_char, c_void};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr};
use std::sync::{OnceLock, PoisonError, RwLock};

use tachy::{ProcessHandle, Status};

use crate::xerbla::complain;

type Call<'a> = &'a dyn Fn(*mut c_void) -> i32;

/// The handle, once it is open, if it is plain.
static PLAIN: AtomicPtr<c_void> = AtomicPtr::new(std::ptr::null_mut());
/// All other calls share it, and `fork` takes it alone, so that a child finds none of their locks held and no handle
/// half opened.
static GATE: RwLock<()> = RwLock::new(());
/// A child cannot use its parent's GPU.
static IS_CHILD: AtomicBool = AtomicBool::new(false);

unsafe extern "C" {
    safe fn tachy_last_error() -> *const c_char;
}

#[derive(Clone, Copy)]
struct Shared(ProcessHandle);

// SAFETY: any number of threads may use a handle at once.
unsafe impl Sync for Shared {}
// SAFETY: as above.
unsafe impl Send for Shared {}

#[inline(always)]
pub fn run(call: impl Fn(*mut c_void) -> i32 + Copy) {
    let handle = PLAIN.load(Acquire);
    // A call that failed has written nothing.
    if handle.is_null() || call(handle) != 0 {
        run_guarded(&{ call });
    }
}

#[cold]
fn run_guarded(call: Call) {
    #[cfg(unix)]
    watch_forks();
    let _gate = GATE.read().unwrap_or_else(PoisonError::into_inner);
    if let Some(Shared(gpu)) = gpu().filter(|_| !IS_CHILD.load(Relaxed)) {
        let status = call(gpu.raw);
        // Outputs are copied back last, so a call that failed, even by a lost device, can be made again.
        if [Status::Success, Status::CheckNumericsFail].map(|status| status as i32).contains(&status) {
            return report(status);
        }
        static IS_REPORTED: AtomicBool = AtomicBool::new(false);
        if !IS_REPORTED.swap(true, Relaxed) {
            complain(format_args!("{}; such calls run on the CPU", last_error()));
        }
    }
    let Shared(cpu) = cpu();
    if cpu.is_plain && gpu().is_none() {
        PLAIN.store(cpu.raw, Release);
    }
    report(call(cpu.raw));
}

fn last_error() -> String {
    // SAFETY: it is a C string that lasts until this thread's next call.
    unsafe { CStr::from_ptr(tachy_last_error()) }.to_string_lossy().into_owned()
}

fn report(status: i32) {
    if status != 0 {
        complain(format_args!("{}", last_error()));
    }
}

fn open(device: &str, otherwise: &str) -> Option<Shared> {
    ProcessHandle::open(device)
        .inspect_err(|error| complain(format_args!("{error}; BLAS runs on {otherwise}")))
        .ok()
        .map(Shared)
}

/// The handle on the device that is asked for, unless the CPU's will do.
fn gpu() -> Option<Shared> {
    static GPU: OnceLock<Option<Shared>> = OnceLock::new();
    *GPU.get_or_init(|| {
        let device = std::env::var_os("TACHY_DEVICE")?.to_string_lossy().trim().to_owned();
        (!device.is_empty() && !device.eq_ignore_ascii_case("cpu"))
            .then(|| open(&device, "the CPU"))?
            .filter(|Shared(own)| !own.is_plain)
    })
}

fn cpu() -> Shared {
    static CPU: OnceLock<Shared> = OnceLock::new();
    *CPU.get_or_init(|| open("cpu", "one thread, with no logs").unwrap_or_else(|| Shared(ProcessHandle::last_resort())))
}

#[cfg(unix)]
fn watch_forks() {
    use std::cell::Cell;
    use std::mem::ManuallyDrop;
    use std::sync::RwLockWriteGuard;

    // Without a destructor, it still works in an exit handler.
    thread_local! {
        static FORKING: Cell<Option<ManuallyDrop<RwLockWriteGuard<'static, ()>>>> = const { Cell::new(None) };
    }
    extern "C" fn before() {
        FORKING.set(Some(ManuallyDrop::new(GATE.write().unwrap_or_else(PoisonError::into_inner))));
    }
    extern "C" fn in_parent() {
        drop(FORKING.take().map(ManuallyDrop::into_inner));
    }
    extern "C" fn in_child() {
        IS_CHILD.store(true, Relaxed);
        in_parent();
    }
    extern "C" fn register() {
        // The parent had set the handlers, though `ONCE` had not ended. A second set would wait for the first.
        if IS_CHILD.load(Relaxed) {
            return;
        }
        ProcessHandle::watch_forks();
        // SAFETY: the library is never unloaded.
        unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) };
    }
    // The crate libc gives it a different type on macOS.
    unsafe extern "C" {
        fn pthread_once(once: *mut libc::pthread_once_t, run: extern "C" fn()) -> i32;
    }
    // Unlike Rust's, the C library's `once` starts again in a child that was forked in the middle of it.
    static mut ONCE: libc::pthread_once_t = libc::PTHREAD_ONCE_INIT;
    // SAFETY: only `pthread_once` touches it.
    unsafe { pthread_once(&raw mut ONCE, register) };
}
