//! The functions of `unix.rs` on Windows.
#![expect(unsafe_code, reason = "calls Windows")]

use std::ffi::c_void;
use std::fs::File;
use std::io::{self, Write};
use std::os::windows::io::AsRawHandle;
use std::thread::JoinHandle;

use windows_sys::Win32::Foundation::{ERROR_LOCK_VIOLATION, WAIT_TIMEOUT};
use windows_sys::Win32::Storage::FileSystem::{
    LOCK_FILE_FLAGS, LOCKFILE_EXCLUSIVE_LOCK, LOCKFILE_FAIL_IMMEDIATELY, LockFileEx, UnlockFile,
};
use windows_sys::Win32::System::IO::OVERLAPPED;
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN, GetModuleHandleExW,
};
use windows_sys::Win32::System::Memory::{MEM_RELEASE, MEM_RESERVE, PAGE_NOACCESS, VirtualAlloc, VirtualFree};
use windows_sys::Win32::System::Threading::WaitForSingleObject;

/// The high half of the offset of the one byte that is locked. A lock keeps others from its bytes, so no file has this.
const MARK: u32 = 1 << 30;

fn mark(file: &File, kind: LOCK_FILE_FLAGS) -> io::Result<()> {
    let mut place = OVERLAPPED::default();
    place.Anonymous.Anonymous.OffsetHigh = MARK;
    // SAFETY: the file is open for synchronous access, so `place` is not used after the call.
    match unsafe { LockFileEx(file.as_raw_handle(), kind | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &raw mut place) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// As on Unix. A file that is open for appending must be open for reading too.
pub fn claim_alone(file: &File) -> bool {
    !mark(file, LOCKFILE_EXCLUSIVE_LOCK).is_err_and(|cause| cause.raw_os_error() == Some(ERROR_LOCK_VIOLATION as i32))
}

pub fn claim_shared(file: &File) {
    // SAFETY: the file is open.
    unsafe { UnlockFile(file.as_raw_handle(), 0, MARK, 1, 0) };
    let _ = mark(file, 0);
}

/// Waits for their work and not for their exit, since a DLL's destructors may be the caller. While a DLL is unloaded no
/// thread can exit, so `JoinHandle::join` would hang; when the process ends they have been killed, so it would panic.
pub fn join(threads: impl IntoIterator<Item = JoinHandle<()>>) {
    for thread in threads {
        // SAFETY: the handle is open.
        while !thread.is_finished() && unsafe { WaitForSingleObject(thread.as_raw_handle(), 1) } == WAIT_TIMEOUT {}
    }
}

/// There are no forks.
pub fn call_in_children(_handler: extern "C" fn()) {}

pub fn write_to_standard_error(bytes: &[u8]) -> io::Result<()> {
    io::stderr().write_all(bytes)
}

/// As on Unix. Here it also covers the last instructions of a thread that `join` has waited for.
pub fn stay_loaded() {
    let flags = GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS;
    let mut module = std::ptr::null_mut();
    // SAFETY: with these flags, the name is any address inside the module.
    unsafe { GetModuleHandleExW(flags, stay_loaded as *const _, &raw mut module) };
}

pub fn reserve_addresses(len: usize) -> Option<*mut c_void> {
    // SAFETY: a new range, at an address of the system's choice, touches nothing that exists.
    let start = unsafe { VirtualAlloc(std::ptr::null(), len, MEM_RESERVE, PAGE_NOACCESS) };
    (!start.is_null()).then_some(start)
}

/// # Safety
/// As on Unix.
pub unsafe fn release_addresses(start: *mut c_void, _len: usize) {
    // SAFETY: the caller owns the range.
    unsafe { VirtualFree(start, 0, MEM_RELEASE) };
}
