//! Devices, handles and memory.

use std::ffi::{c_char, c_void};

use super::blas::quick_handles;
use super::boundary::{Out, guard, optional_text, read_options, write_info};
use super::engine::resources::{read_resources, tachy_resources};
use super::numbers::nth;
use super::objects::Table;
use crate::blas::Context;
use crate::error::{Result, Status};
use crate::handle::pointers::{self, Owner};
use crate::handle::{Handle, HandleOptions, Resources, devices};
use crate::kernel::{DeviceInfo, DeviceKind};

/// What a `tachy_handle` stands for.
pub struct tachy_handle_s;
/// A device and a number of CPU threads. Handles are cheap: they share open devices and thread pools.
pub type tachy_handle = *mut tachy_handle_s;

pub(super) static HANDLES: Table<tachy_handle_s, Context> = Table::new("handle");

/// A device that a handle can use. Strings are UTF-8.
#[repr(C)]
pub struct tachy_device_info {
    /// Set it to `sizeof(tachy_device_info)` before the call.
    pub struct_size: usize,
    /// What selects it: "cpu" or "vulkan:N".
    pub id: [c_char; 32],
    /// The product name.
    pub name: [c_char; 256],
    /// The Vulkan driver and its version, or the CPU's instruction set.
    pub driver: [c_char; 256],
    /// The sort of hardware.
    pub kind: DeviceKind,
    /// The size of its own memory; 0 for the CPU.
    pub memory_bytes: u64,
}

/// How to create a handle. Zero every field that you do not set.
#[repr(C)]
pub struct tachy_handle_options {
    /// `sizeof(tachy_handle_options)`.
    pub struct_size: usize,
    /// "auto", "cpu", "vulkan" or "vulkan:N". If null, `TACHY_DEVICE`, or else "auto": the best hardware GPU, or the
    /// CPU if there is none. A device asked for by name is used, or the call fails.
    pub device: *const c_char,
    /// CPU threads, the caller's included, up to 256. If 0, `TACHY_THREADS`, or else one for each processor.
    pub threads: usize,
    /// The engine's job system, allocators and memory cap, as `tachy_engine.h` describes them. It may be null.
    pub resources: *const tachy_resources,
    /// If "f16", programs loaded or built through the handle round the weights of their f32 matrix products to f16, and
    /// on a Vulkan device what those and convolutions multiply. Sums stay f32. If "f32" or null, nothing is rounded.
    pub precision: *const c_char,
    /// The nodes that "f16" leaves as they are: their names or their outputs', between commas, with `*` for any text.
    /// A model in which one of them matches nothing is refused, so give each model its own handle. It may be null.
    pub keep_f32: *const c_char,
}

fn device_info(struct_size: usize, device: &DeviceInfo) -> tachy_device_info {
    fn field<const N: usize>(text: &str) -> [c_char; N] {
        let kept = &text.as_bytes()[..text.floor_char_boundary(N - 1)];
        std::array::from_fn(|index| kept.get(index).map_or(0, |&byte| byte as c_char))
    }
    let (id, name, driver) = (field(&device.id), field(&device.name), field(&device.driver));
    tachy_device_info { struct_size, id, name, driver, kind: device.kind, memory_bytes: device.memory_bytes }
}

/// Counts the devices: the CPU, and each usable Vulkan device. Without Vulkan the count is 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_get_device_count(count: *mut usize) -> Status {
    // SAFETY: the caller gives `count` to be written.
    guard(|| unsafe { Out::new(count, "count") }?.set(devices()?.len()))
}

/// Describes device `index`. Device 0 is the CPU.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_get_device_info(index: usize, info: *mut tachy_device_info) -> Status {
    let describe = |size| Ok(device_info(size, nth(&devices()?, index, "device")?));
    // SAFETY: the caller gives `info` to be written, with the size that it states.
    guard(|| unsafe { write_info(info, describe) })
}

/// Creates a handle with the default options. End it with `tachy_destroy_handle`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_create_handle(handle: *mut tachy_handle) -> Status {
    // SAFETY: null options are allowed, and the caller gives `handle` to be written.
    unsafe { tachy_create_handle_with_options(std::ptr::null(), handle) }
}

/// Creates a handle on a chosen device, or with a chosen number of threads. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_create_handle_with_options(
    options: *const tachy_handle_options,
    handle: *mut tachy_handle,
) -> Status {
    // SAFETY: `options` is null or as its fields say, and the caller gives `handle` to be written.
    guard(|| unsafe { create_handle(options, handle, Handle::with_resources) })
}

/// # Safety
/// As for `tachy_create_handle_with_options`.
pub(super) unsafe fn create_handle(
    options: *const tachy_handle_options,
    handle: *mut tachy_handle,
    open: impl FnOnce(&HandleOptions, &Resources) -> Result<Handle>,
) -> Result<()> {
    // SAFETY: `handle` can be written; `options` has the size that it states, and all zeros is valid in every field.
    let (out, options) = unsafe { (Out::cleared(handle, "handle")?, read_options(options)?) };
    // SAFETY: `device` is null or a C string.
    let device = unsafe { optional_text(options.device, "options->device") }?.map(str::to_owned);
    let threads = Some(options.threads).filter(|&count| count > 0);
    // SAFETY: `precision` is null or a C string.
    let precision = unsafe { optional_text(options.precision, "options->precision") }?.map(str::parse).transpose()?;
    // SAFETY: `keep_f32` is null or a C string.
    let keep_f32 = unsafe { optional_text(options.keep_f32, "options->keep_f32") }?.unwrap_or_default();
    // SAFETY: `resources` is null or as its fields say.
    let opened = open(&HandleOptions { device, threads }, &unsafe { read_resources(options.resources) }?)?;
    let context = Context::new(opened.with_precision(precision.unwrap_or_default()).with_keep_f32(keep_f32))?;
    context.trace("create_handle", None);
    let handle = HANDLES.insert_at(context.home(), context);
    quick_handles::refresh(handle);
    out.set(handle)
}

/// Destroys a handle. What was made with it stays valid: the device closes, and the threads end, when the last handle,
/// executor and allocation that uses them is gone.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_destroy_handle(handle: tachy_handle) -> Status {
    guard(|| {
        HANDLES.find(handle)?.0.trace("destroy_handle", None);
        HANDLES.remove(handle).map(|()| quick_handles::refresh(handle))
    })
}

/// Describes the device that a handle uses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_get_device(handle: tachy_handle, info: *mut tachy_device_info) -> Status {
    guard(|| {
        let handle = HANDLES.get(handle)?;
        // SAFETY: the caller gives `info` to be written, with the size that it states.
        unsafe { write_info(info, |size| Ok(device_info(size, handle.device()))) }
    })
}

/// Gives the number of CPU threads that a handle uses, the caller's included.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_get_threads(handle: tachy_handle, threads: *mut usize) -> Status {
    guard(|| {
        let handle = HANDLES.get(handle)?;
        // SAFETY: the caller gives `threads` to be written.
        unsafe { Out::new(threads, "threads") }?.set(handle.threads())
    })
}

/// Allocates memory on the handle's device, with unspecified contents. Zero bytes give null. End it with `tachy_free`.
///
/// The pointer takes arithmetic and works with every handle. Only on the CPU may the caller read or write through it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_malloc(handle: tachy_handle, pointer: *mut *mut c_void, bytes: usize) -> Status {
    guard(|| {
        // SAFETY: the caller gives `pointer` to be written.
        let (handle, out) = (HANDLES.get(handle), unsafe { Out::cleared(pointer, "pointer") });
        let (handle, out) = (handle?, out?);
        if bytes == 0 { Ok(()) } else { out.set(handle.allocate_pointer(bytes, Owner::Caller)?.cast()) }
    })
}

/// Frees what `tachy_malloc` gave, on this or any other handle. `handle` may be null. A null pointer is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_free(handle: tachy_handle, pointer: *mut c_void) -> Status {
    guard(|| {
        if !handle.is_null() {
            HANDLES.find(handle)?;
        }
        if pointer.is_null() { Ok(()) } else { pointers::free(pointer.cast(), Owner::Caller) }
    })
}

/// Copies between any two host or device ranges, which may overlap, and returns when the copy is done.
///
/// A range that runs past the end of an allocation from `tachy_malloc` is refused before anything is written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_memcpy(
    handle: tachy_handle,
    destination: *mut c_void,
    source: *const c_void,
    bytes: usize,
) -> Status {
    guard(|| {
        HANDLES.get(handle)?;
        let to = pointers::resolve(destination.cast(), bytes).map_err(|error| error.context("destination"))?;
        let from = pointers::resolve(source.cast(), bytes).map_err(|error| error.context("source"))?;
        // SAFETY: `resolve` has checked a range that is ours, and the caller vouches for `bytes` of any other.
        unsafe { pointers::copy(&to, &from, bytes) }
    })
}

/// Waits until the handle's device has finished all work given to it.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_synchronize(handle: tachy_handle) -> Status {
    guard(|| HANDLES.get(handle)?.synchronize())
}
