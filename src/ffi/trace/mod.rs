//! Tensor traces.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::mem::MaybeUninit;

use super::blas::quick_handles;
use super::boundary::{array, enum_code, guard, null_argument, optional_text, read_options, required_text};
use super::handle::{HANDLES, tachy_handle};
use super::tensor::{tachy_datatype, tachy_tensor};
use crate::error::{Result, Status, error};
use crate::handle::{Handle, Traced};
use crate::kernel::View;
use crate::tensor::{DType, PerAxis, element_count};
use crate::trace::{Options, Patterns, reach};

/// What a trace records. Zero every field that you do not set.
///
/// Patterns stand between commas. `*` is any text, and a pattern that starts with `!` excludes: "enc.*,!*.bias".
#[repr(C)]
pub struct tachy_trace_options {
    /// `sizeof(tachy_trace_options)`.
    pub struct_size: usize,
    /// Patterns for the names to record. If null, all are.
    pub filter: *const c_char,
    /// Patterns for tensors to store and record although fusion would absorb them. Only this option changes the run.
    pub pin: *const c_char,
    /// If not 0, each tensor's range, mean and counts of NaNs and infinities are kept in place of its values.
    pub statistics_only: c_int,
    /// If not 0, recording stops at the first tensor that would make the file larger. It is at least 4096.
    pub max_bytes: u64,
}

/// Starts a trace with the default options: every predict and BLAS call on the handle records what it stores.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_trace_create(handle: tachy_handle, path: *const c_char) -> Status {
    // SAFETY: the same promise about `path`, and null options are allowed.
    unsafe { tachy_trace_create_with_options(handle, path, std::ptr::null()) }
}

/// Starts a trace of the handle and its executors, in place of any that is open. `options` may be null.
///
/// An older trace at `path` is emptied, and any other file there is refused. Handles that name one file at the same
/// time share it. Any threads may call the trace functions at once; each record is written whole.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_trace_create_with_options(
    handle: tachy_handle,
    path: *const c_char,
    options: *const tachy_trace_options,
) -> Status {
    switch(handle, |handle| {
        // SAFETY: `path` is a C string; `options` has the size that it states, and all zeros is valid in every field.
        let (path, given) = unsafe { (required_text(path, "path")?, read_options(options)?) };
        let options = Options {
            // SAFETY: `filter` is null or a C string.
            filter: unsafe { optional_text(given.filter, "options->filter") }?.map(Patterns::from),
            // SAFETY: `pin` is null or a C string.
            pin: unsafe { optional_text(given.pin, "options->pin") }?.map(Patterns::from),
            statistics_only: given.statistics_only != 0,
            max_bytes: Some(given.max_bytes).filter(|&bytes| bytes > 0),
        };
        handle.create_trace(path, &options)
    })
}

/// Writes what is still delayed, and ends the trace. With none open it does nothing.
///
/// A write that fails, as on a full disk, ends the recording but never a predict or a BLAS call; its status comes here.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_trace_close(handle: tachy_handle) -> Status {
    switch(handle, Handle::close_trace)
}

/// Records `count` floats in host or device memory. Like each call that records, it keeps no pointer, and does nothing
/// and succeeds if no trace is open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_trace_vector(
    handle: tachy_handle,
    name: *const c_char,
    values: *const f32,
    count: usize,
) -> Status {
    // SAFETY: `name` is a C string, and `values` holds `count` floats.
    unsafe { trace_flat(handle, name, DType::F32, values.cast(), count) }
}

/// Records bytes in host or device memory. They are compared exactly.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_trace_buffer(
    handle: tachy_handle,
    name: *const c_char,
    data: *const c_void,
    bytes: usize,
) -> Status {
    // SAFETY: `name` is a C string, and `data` holds `bytes`.
    unsafe { trace_flat(handle, name, DType::U8, data.cast(), bytes) }
}

/// Records a tensor in host or device memory, under `tensor->name`. A complex one gains a last axis of 2.
///
/// `strides` may be null. Otherwise it replaces `row_stride_bytes` with the step along each axis in elements, which may
/// be zero or negative; `data` is still the first element, and `bytes` must reach to the end of the highest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_trace_tensor(
    handle: tachy_handle,
    tensor: *const tachy_tensor,
    strides: *const i64,
) -> Status {
    // SAFETY: the caller lends the tensor, and a stride for each of its axes or none, for the call.
    while_open(handle, |handle| unsafe { describe(tensor, strides, |name, tensor| handle.trace(name, tensor)) })
}

/// Queues a tensor whose values are not there yet. The name and the shape are copied now.
///
/// Its memory must stay valid until `tachy_trace_write_delayed`, or until the trace is closed or replaced. Destroying
/// the handle drops the queue unread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_trace_delay_tensor(
    handle: tachy_handle,
    tensor: *const tachy_tensor,
    strides: *const i64,
) -> Status {
    // SAFETY: the caller lends the tensor and its strides for the call, and its memory until the queue is emptied.
    while_open(handle, |handle| unsafe { describe(tensor, strides, |name, tensor| handle.delay_trace(name, tensor)) })
}

/// Records the queued tensors in order, and empties the queue. It waits for earlier BLAS calls; first wait yourself
/// for any asynchronous predict, and for your own work.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_trace_write_delayed(handle: tachy_handle) -> Status {
    while_open(handle, Handle::write_delayed_traces)
}

/// Gives `name` with `index` in place of its first `{}`, or without one, followed by `[index]`. Null gives null.
///
/// The text lives until this thread's next call of the function, to which it may be passed for a further index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_trace_name(name: *const c_char, index: i64) -> *const c_char {
    thread_local!(static LATEST: RefCell<CString> = RefCell::default());
    if name.is_null() {
        return name;
    }
    // SAFETY: it is a C string. If it is `LATEST`'s, it is copied before that is replaced.
    let name = unsafe { CStr::from_ptr(name) }.to_bytes();
    let filled = match name.windows(2).position(|pair| pair == b"{}") {
        Some(at) => [&name[..at], index.to_string().as_bytes(), &name[at + 2..]].concat(),
        None => [name, format!("[{index}]").as_bytes()].concat(),
    };
    let keep = |latest: &RefCell<CString>| {
        latest.replace(CString::new(filled).unwrap_or_default());
        latest.borrow().as_ptr()
    };
    LATEST.try_with(keep).unwrap_or(std::ptr::null())
}

/// BLAS calls leave their quick path while a trace is open.
fn switch(handle: tachy_handle, change: impl FnOnce(&Handle) -> Result<()>) -> Status {
    guard(|| {
        let changed = change(&HANDLES.get(handle)?.handle);
        quick_handles::refresh(handle);
        changed
    })
}

fn while_open(handle: tachy_handle, record: impl FnOnce(&Handle) -> Result<()>) -> Status {
    guard(|| HANDLES.get(handle).and_then(|handle| if handle.is_tracing() { record(&handle) } else { Ok(()) }))
}

/// # Safety
/// `name` is null or a C string, and `data` is null or holds `count` elements.
unsafe fn trace_flat(handle: tachy_handle, name: *const c_char, dtype: DType, data: *const u8, count: usize) -> Status {
    // SAFETY: the name and the `count` elements last for the call, and `trace` keeps neither.
    while_open(handle, |handle| unsafe {
        handle.trace(
            required_text(name, "name")?,
            Traced::from_raw(dtype, &[count], data, count.saturating_mul(dtype.size())),
        )
    })
}

fn row_strides(dtype: DType, dims: &[usize], row_stride_bytes: usize) -> Result<PerAxis<isize>> {
    element_count(dims)?;
    let mut strides = View::dense(0, dtype, dims).strides;
    if let Some(row) = strides.first_mut().filter(|_| row_stride_bytes != 0) {
        let wrong = || error!(InvalidSize, "{dtype}{dims:?} cannot have a row stride of {row_stride_bytes} bytes");
        let padded = isize::try_from(row_stride_bytes / dtype.size()).ok();
        *row =
            padded.filter(|padded| padded >= row && row_stride_bytes.is_multiple_of(dtype.size())).ok_or_else(wrong)?;
    }
    Ok(strides)
}

/// # Safety
/// As for `tachy_trace_tensor`.
unsafe fn describe(
    tensor: *const tachy_tensor,
    strides: *const i64,
    record: impl FnOnce(&str, Traced) -> Result<()>,
) -> Result<()> {
    // SAFETY: it is null or one tensor.
    let mut tensor = *unsafe { tensor.as_ref() }.ok_or_else(|| null_argument("tensor"))?;
    // SAFETY: its name is null or a C string.
    let name = unsafe { required_text(tensor.name, "tensor->name") }?;
    let parts = [(tachy_datatype::f32_c, tachy_datatype::f32_r), (tachy_datatype::f64_c, tachy_datatype::f64_r)];
    let part = parts.into_iter().find(|&(complex, _)| complex as i32 == enum_code(&tensor.datatype));
    part.inspect(|&(_, real)| tensor.datatype = MaybeUninit::new(real));
    let in_context = |error: crate::Error| error.context(format_args!("tensor {name:?}"));
    let (dtype, mut dims) = (tensor.dtype().map_err(in_context)?, tensor.dims().map_err(in_context)?);
    dims.extend(part.map(|_| 2));
    let first: *const u8 = tensor.data.cast();
    if strides.is_null() {
        let rows = row_strides(dtype, &dims, tensor.row_stride_bytes).map_err(in_context)?;
        // SAFETY: `data` holds `bytes`, and recording refuses a view that reaches past them.
        return record(name, unsafe { Traced::from_raw(dtype, &dims, first, tensor.bytes) }.strided(0, &rows));
    }
    let too_far = || in_context(error!(InvalidSize, "its strides reach outside memory"));
    let step = |&stride: &i64| isize::try_from(stride).ok()?.checked_mul(if part.is_some() { 2 } else { 1 });
    // SAFETY: the caller gives a stride for each axis.
    let strides = unsafe { array(strides, tensor.rank, "strides") }?.iter().map(step).chain(part.map(|_| Some(1)));
    let strides = strides.collect::<Option<PerAxis<_>>>().ok_or_else(too_far)?;
    let (below, _) = reach(&dims, &strides);
    let below_bytes = below.checked_mul(dtype.size()).filter(|&bytes| bytes <= first.addr()).ok_or_else(too_far)?;
    let (lowest, bytes) = (first.wrapping_sub(below_bytes), tensor.bytes.saturating_add(below_bytes));
    // SAFETY: the caller's memory holds every element, from the lowest, which is this far below `data`, up to `bytes`.
    record(name, unsafe { Traced::from_raw(dtype, &dims, lowest, bytes) }.strided(below, &strides))
}
