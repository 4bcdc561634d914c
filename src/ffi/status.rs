//! Versions, statuses and messages.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use super::boundary::{enum_code, last_error};
use crate::error::Status;

/// The library's version, such as "0.1.0". The string is static.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The name of a status, such as "tachy_status_invalid_size". The string is static.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_status_to_string(status: MaybeUninit<Status>) -> *const c_char {
    const NAMES: [(Status, &CStr); 19] = [
        (Status::Success, c"tachy_status_success"),
        (Status::InvalidHandle, c"tachy_status_invalid_handle"),
        (Status::NotImplemented, c"tachy_status_not_implemented"),
        (Status::InvalidPointer, c"tachy_status_invalid_pointer"),
        (Status::InvalidSize, c"tachy_status_invalid_size"),
        (Status::MemoryError, c"tachy_status_memory_error"),
        (Status::InternalError, c"tachy_status_internal_error"),
        (Status::PerfDegraded, c"tachy_status_perf_degraded"),
        (Status::SizeQueryMismatch, c"tachy_status_size_query_mismatch"),
        (Status::SizeIncreased, c"tachy_status_size_increased"),
        (Status::SizeUnchanged, c"tachy_status_size_unchanged"),
        (Status::InvalidValue, c"tachy_status_invalid_value"),
        (Status::CheckNumericsFail, c"tachy_status_check_numerics_fail"),
        (Status::IoError, c"tachy_status_io_error"),
        (Status::InvalidModel, c"tachy_status_invalid_model"),
        (Status::DeviceUnavailable, c"tachy_status_device_unavailable"),
        (Status::DeviceLost, c"tachy_status_device_lost"),
        (Status::Cancelled, c"tachy_status_cancelled"),
        (Status::NotReady, c"tachy_status_not_ready"),
    ];
    let code = enum_code(&status);
    NAMES.iter().find(|(known, _)| *known as i32 == code).map_or(c"<unknown tachy_status>", |(_, name)| name).as_ptr()
}

/// Why the last call that failed on this thread did so, in UTF-8; "" if none has. It names the argument, node or file.
///
/// The string lives until the next call fails on this thread. A call that succeeds leaves it as it is.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_last_error() -> *const c_char {
    last_error()
}
