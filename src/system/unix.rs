//! Linux, macOS and the BSDs. The comments here say what each function does on any system.
#![expect(unsafe_code, reason = "calls the C library")]

use std::ffi::c_void;
use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;
use std::thread::JoinHandle;

/// Marks the file as ours until it is closed, unless another writer has marked it. A mark keeps nobody out.
///
/// It is true too where the file system has no locks.
pub fn claim_alone(file: &File) -> bool {
    !matches!(file.try_lock(), Err(TryLockError::WouldBlock))
}

/// Leaves a mark that others may share, in place of any that this file had.
pub fn claim_shared(file: &File) {
    let _ = file.try_lock_shared();
}

/// Waits for threads that have been told to end.
pub fn join(threads: impl IntoIterator<Item = JoinHandle<()>>) {
    threads.into_iter().for_each(|thread| drop(thread.join()));
}

/// Has each forked child call `handler` first. It may do only what a signal handler may.
#[cold]
pub fn call_in_children(handler: extern "C" fn()) {
    // SAFETY: the C library forgets the handler if we are unloaded.
    unsafe { libc::pthread_atfork(None, None, Some(handler)) };
}

/// Without the standard library's lock, which a forked child may find taken.
pub fn write_to_standard_error(bytes: &[u8]) -> io::Result<()> {
    // SAFETY: the descriptor is only written to, and not closed.
    ManuallyDrop::new(unsafe { File::from_raw_fd(libc::STDERR_FILENO) }).write_all(bytes)
}

/// Keeps the file that holds this code mapped for good. That may be a plug-in with the static library in it.
///
/// In each copy that starts a thread, Rust's runtime takes a pthread key and never gives it back. Its destructor would
/// point into unmapped code, and the process would abort once all keys were taken.
pub fn stay_loaded() {
    // SAFETY: all zeros is a valid `Dl_info`, and `dladdr` sets its name to a C string. Nothing new is loaded.
    unsafe {
        let mut own: libc::Dl_info = std::mem::zeroed();
        let flags = libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE;
        // The main program is not found by its name, and needs no keeping.
        if libc::dladdr(stay_loaded as *const _, &mut own) != 0 && libc::dlopen(own.dli_fname, flags).is_null() {
            libc::dlerror();
        }
    }
}

/// Addresses that nothing else gets, and that can be neither read nor written.
pub fn reserve_addresses(len: usize) -> Option<*mut c_void> {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: a new mapping, at an address of the system's choice, touches nothing that exists.
    let start = unsafe { libc::mmap(std::ptr::null_mut(), len, libc::PROT_NONE, flags, -1, 0) };
    (start != libc::MAP_FAILED).then_some(start)
}

/// # Safety
/// `reserve_addresses` gave `start` for `len`, and it has not been released.
pub unsafe fn release_addresses(start: *mut c_void, len: usize) {
    // SAFETY: the caller owns the range.
    unsafe { libc::munmap(start, len) };
}
