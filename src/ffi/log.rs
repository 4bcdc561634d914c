//! The layer logs.

use std::ffi::{c_char, c_void};
use std::sync::Arc;

use super::blas::quick_handles;
use super::boundary::{Out, c_string, guard};
use super::handle::{HANDLES, tachy_handle};
use crate::error::Status;
use crate::log::{self, Layer};

/// The logs. A layer mode is a sum of these.
#[repr(C)]
#[expect(dead_code, reason = "C names these values; Rust reads them as integers")]
pub enum tachy_layer_mode {
    /// No log.
    none = 0,
    /// Each call with its arguments.
    log_trace = 1,
    /// Each call as a `tachy bench` command.
    log_bench = 2,
    /// The count of each distinct call.
    log_profile = 4,
    /// Each call's operators and kernels, as a tree.
    log_internal = 8,
    /// The profile, with the total time of each entry. Calls then wait for the GPU.
    log_times = 16,
}

/// Receives one line, or one call's whole tree, without the last newline. The text lives until it returns.
pub type tachy_log_callback =
    Option<unsafe extern "C" fn(user: *mut c_void, layer: tachy_layer_mode, text: *const c_char)>;

/// Chooses the logs of a handle and its executors, in place of `TACHY_LAYER`. Each goes to the file that
/// `TACHY_LOG_TRACE_PATH`, `TACHY_LOG_BENCH_PATH` or `TACHY_LOG_PROFILE_PATH` names now, else to `TACHY_LOG_PATH`, else
/// to standard error. If a file cannot be written, the mode stays as it was.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_set_layer_mode(handle: tachy_handle, mode: u32) -> Status {
    guard(|| HANDLES.get(handle)?.set_layer_mode(mode).map(|()| quick_handles::refresh(handle)))
}

/// Gives the layer mode.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_get_layer_mode(handle: tachy_handle, mode: *mut u32) -> Status {
    // SAFETY: the caller gives `mode` to be written.
    guard(|| HANDLES.get(handle).and_then(|context| unsafe { Out::new(mode, "mode") }?.set(context.layer_mode())))
}

/// Sends the logs of all handles to `callback`, or with null to their files again. Both pointers are kept until the
/// next call of this function returns.
///
/// The callback runs on the thread whose call is logged, before that call returns, and on one thread at a time. It may
/// call any function here; those calls are not logged. It must not throw. It is never called at exit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_set_log_callback(callback: tachy_log_callback, user: *mut c_void) -> Status {
    let address = user.expose_provenance();
    guard(|| {
        log::set_callback(callback.map(|callback| {
            Arc::new(move |layer, text: &str| {
                let layer = match layer {
                    Layer::Trace => tachy_layer_mode::log_trace,
                    Layer::Bench => tachy_layer_mode::log_bench,
                    Layer::Profile => tachy_layer_mode::log_profile,
                    Layer::Tree => tachy_layer_mode::log_internal,
                };
                // SAFETY: the callback and `user` are valid until they are replaced, and the text outlives the call.
                unsafe { callback(std::ptr::with_exposed_provenance_mut(address), layer, c_string(text).as_ptr()) }
            }) as _
        }));
        Ok(())
    })
}

/// Writes the profile of all handles now, and starts counting anew. What is left is written at exit.
///
/// It gives `io_error` if a line of any log could not be written since the last call.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_flush_profile() -> Status {
    guard(log::flush_profile)
}
