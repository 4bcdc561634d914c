//! The modes, stream and workspace of a handle.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::quick_handles;
use super::types::{tachy_atomics_mode, tachy_pointer_mode};
use crate::blas::logging::atomics_name;
use crate::blas::{Context, Workspace};
use crate::error::{Result, Status, error};
use crate::ffi::boundary::{Out, enum_code, guard};
use crate::ffi::handle::{HANDLES, tachy_handle};
use crate::ffi::numbers::chosen;
use crate::ffi::objects::Table;
use crate::handle::{Handle, synchronize_all};
use crate::kernel::complex::host_address;
use crate::log::text::Pointer;

/// What a `tachy_stream` stands for.
pub struct tachy_stream_s;
/// A queue of work on a device; null is the default one. All streams of a device share one order, so work on one
/// always sees what was enqueued earlier on another.
pub type tachy_stream = *mut tachy_stream_s;

pub(super) static STREAMS: Table<tachy_stream_s, Handle> = Table::new("stream");

pub(super) fn find_stream(stream: tachy_stream) -> Result<Option<Handle>> {
    let found = (!stream.is_null()).then(|| STREAMS.get(stream).map(|handle| Handle::clone(&handle)));
    found.transpose().map_err(|cause| error!(InvalidValue, "{cause}"))
}

/// # Safety
/// `out` is null or can be written.
unsafe fn get<T>(handle: tachy_handle, out: *mut T, name: &str, read: impl FnOnce(&Context) -> Result<T>) -> Status {
    guard(|| {
        let context = HANDLES.get(handle)?;
        // SAFETY: the caller gives `out` to be written.
        unsafe { Out::new(out, name) }?.set(read(&context)?)
    })
}

fn set(handle: tachy_handle, change: impl FnOnce(&Context) -> Result<()>) -> Status {
    guard(|| change(&*HANDLES.get(handle)?).map(|()| quick_handles::refresh(handle)))
}

/// IDs cannot tell an engine's devices apart, and each handle on the CPU has a back end of its own.
fn gpu_address(handle: &Handle) -> Option<usize> {
    handle.is_on_gpu().then(|| Arc::as_ptr(&handle.backend).addr())
}

/// Does nothing: there is no set-up to do ahead of the first handle. It is here for programs written for rocBLAS.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_initialize() {}

/// Sets the pointer mode.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_set_pointer_mode(handle: tachy_handle, mode: MaybeUninit<tachy_pointer_mode>) -> Status {
    set(handle, |context| {
        context.trace("set_pointer_mode", Some(&enum_code(&mode)));
        chosen(&mode, &[false, true], "tachy_pointer_mode").map(|on| context.device_pointer_mode.store(on, Relaxed))
    })
}

/// Gives the pointer mode.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_get_pointer_mode(handle: tachy_handle, mode: *mut tachy_pointer_mode) -> Status {
    let modes = [tachy_pointer_mode::host, tachy_pointer_mode::device];
    let read = |context: &Context| {
        let code = usize::from(context.device_pointer_mode.load(Relaxed));
        context.trace("get_pointer_mode", Some(&code));
        Ok(modes[code])
    };
    // SAFETY: the caller gives `mode` to be written.
    unsafe { get(handle, mode, "mode", read) }
}

/// Sets the atomics mode.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_set_atomics_mode(handle: tachy_handle, mode: MaybeUninit<tachy_atomics_mode>) -> Status {
    set(handle, |context| {
        let (code, allowed) = (enum_code(&mode), chosen(&mode, &[false, true], "tachy_atomics_mode"));
        let name = allowed.as_ref().map(|&allowed| atomics_name(allowed));
        context.trace("set_atomics_mode", Some(if let Ok(name) = &name { name } else { &code }));
        allowed.map(|allowed| context.atomics_allowed.store(allowed, Relaxed))
    })
}

/// Gives the atomics mode.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_get_atomics_mode(handle: tachy_handle, mode: *mut tachy_atomics_mode) -> Status {
    let modes = [tachy_atomics_mode::not_allowed, tachy_atomics_mode::allowed];
    let read = |context: &Context| {
        let allowed = context.atomics_allowed.load(Relaxed);
        context.trace("get_atomics_mode", Some(&atomics_name(allowed)));
        Ok(modes[usize::from(allowed)])
    };
    // SAFETY: the caller gives `mode` to be written.
    unsafe { get(handle, mode, "mode", read) }
}

/// Creates a stream on a handle's device. End it with `tachy_destroy_stream`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_create_stream(handle: tachy_handle, stream: *mut tachy_stream) -> Status {
    // SAFETY: the caller gives `stream` to be written.
    unsafe { get(handle, stream, "stream", |context| Ok(STREAMS.insert_at(context.home(), context.handle.clone()))) }
}

/// Destroys a stream. Work on it still completes.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_destroy_stream(stream: tachy_stream) -> Status {
    guard(|| STREAMS.remove(stream))
}

/// Waits until a stream's work has finished. For the null stream, that is the work of every device.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_stream_synchronize(stream: tachy_stream) -> Status {
    guard(|| if stream.is_null() { synchronize_all() } else { STREAMS.get(stream)?.synchronize() })
}

/// Sets the stream of a handle's later calls, without waiting. It must be null, or on the handle's device.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_set_stream(handle: tachy_handle, stream: tachy_stream) -> Status {
    set(handle, |context| {
        context.trace("set_stream", Some(&Pointer(stream.addr() as u64)));
        match find_stream(stream)? {
            Some(owner) if gpu_address(&owner) != gpu_address(context) => {
                let [theirs, own] = [owner.device(), context.device()].map(|device| &device.id);
                Err(error!(InvalidValue, "the stream is on {theirs}, and the handle on {own}"))
            }
            _ => {
                context.stream.store(stream.addr(), Relaxed);
                Ok(())
            }
        }
    })
}

/// Gives a handle's stream.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_get_stream(handle: tachy_handle, stream: *mut tachy_stream) -> Status {
    let read = |context: &Context| {
        let address = context.stream.load(Relaxed);
        context.trace("get_stream", Some(&Pointer(address as u64)));
        Ok(std::ptr::without_provenance_mut(address))
    };
    // SAFETY: the caller gives `stream` to be written.
    unsafe { get(handle, stream, "stream", read) }
}

/// Starts a size query. Until it stops, routines compute nothing and follow no pointer, and return `size_increased` if
/// they need more workspace than any call before them in the query, else `size_unchanged`.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_start_device_memory_size_query(handle: tachy_handle) -> Status {
    set(handle, Context::start_size_query)
}

/// Ends a size query, and gives the bytes of workspace that are enough for each call in it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_stop_device_memory_size_query(handle: tachy_handle, size: *mut usize) -> Status {
    set(handle, |context| {
        // SAFETY: the caller gives `size` to be written.
        let out = unsafe { Out::new(size, "size") };
        if context.is_querying() { out?.set(context.stop_size_query()?) } else { context.stop_size_query().map(drop) }
    })
}

/// Whether a size query is running. False for an invalid handle.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_is_device_memory_size_query(handle: tachy_handle) -> bool {
    HANDLES.get(handle).is_ok_and(|context| context.is_querying())
}

/// Gives the present size of the workspace, in bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_get_device_memory_size(handle: tachy_handle, size: *mut usize) -> Status {
    // SAFETY: the caller gives `size` to be written.
    unsafe { get(handle, size, "size", |context| Ok(context.workspace().size())) }
}

/// Allocates a workspace of a fixed size; a call that needs more gives `memory_error`. With 0, it grows on demand.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_set_device_memory_size(handle: tachy_handle, size: usize) -> Status {
    set(handle, |context| Workspace::fixed(context, size).map(|fixed| *context.workspace() = fixed))
}

/// Lends the handle memory on its device, aligned to 64 bytes, as a fixed workspace. The handle keeps the pointer until
/// it is destroyed or given another workspace. With null or 0, the workspace is its own again and grows on demand.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_set_workspace(handle: tachy_handle, memory: *mut c_void, size: usize) -> Status {
    let lend = |context: &Context| Workspace::lent(context, host_address(memory), size);
    set(handle, |context| lend(context).map(|lent| *context.workspace() = lent))
}

/// Whether the workspace grows on demand. False for an invalid handle.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_is_managing_device_memory(handle: tachy_handle) -> bool {
    HANDLES.get(handle).is_ok_and(|context| matches!(*context.workspace(), Workspace::Managed(_)))
}
