//! Sharing the engine's device, buffers and semaphores, the pipeline cache and tuning.

use std::ffi::{CStr, c_char, c_void};

use ash::vk;

use crate::error::{Result, Status, error};
use crate::ffi::boundary::{Out, array, guard, null_argument, read_options, write_info};
use crate::ffi::handle::{HANDLES, create_handle, tachy_handle, tachy_handle_options};
use crate::handle::pointers::{self, Owner};
use crate::handle::{self, Handle};
use crate::vulkan::{self, Engine, QueueLock, Wants};

/// cbindgen:ignore
type PFN_vkGetInstanceProcAddr = Option<vulkan::Loader>;

/// What Tachy would like to be enabled. All of it is on offer, and only `bufferDeviceAddress` is required.
#[repr(C)]
pub struct tachy_vulkan_wants {
    /// Set it to `sizeof(tachy_vulkan_wants)` before the call.
    pub struct_size: usize,
    /// The least `VkApplicationInfo::apiVersion`.
    pub api_version: u32,
    /// How many of `extensions` are set.
    pub extension_count: u32,
    /// Names of extensions, which live as long as the library.
    pub extensions: [*const c_char; 16],
    /// For a device: features to add to your own.
    pub features: vk::PhysicalDeviceFeatures,
    /// The same for Vulkan 1.2. Its `sType` is set and its `pNext` is null, so it can be chained as it is.
    pub features12: vk::PhysicalDeviceVulkan12Features<'static>,
    /// Null, or a chain of the extensions' features, for matrix units and dot products. Put it at the end of your own,
    /// and do not change it; it lives as long as the library. Vulkan forbids two of its structures beside
    /// `VkPhysicalDeviceVulkan13Features`; the manual says what to set there instead.
    pub more_features: *mut c_void,
}

/// The engine's Vulkan objects. Zero every field that you do not set.
#[repr(C)]
pub struct tachy_vulkan_device {
    /// `sizeof(tachy_vulkan_device)`.
    pub struct_size: usize,
    /// Tachy gets every Vulkan function through this, and opens no loader.
    pub get_instance_proc_addr: PFN_vkGetInstanceProcAddr,
    /// An instance of Vulkan 1.2 or later.
    pub instance: vk::Instance,
    /// What it was created with. Tachy reads the API version and the extensions.
    pub instance_info: *const vk::InstanceCreateInfo<'static>,
    /// The physical device of `device`.
    pub physical_device: vk::PhysicalDevice,
    /// A device with `bufferDeviceAddress`.
    pub device: vk::Device,
    /// What it was created with. Tachy reads the queue families and the features, and uses no others.
    pub device_info: *const vk::DeviceCreateInfo<'static>,
    /// The family of `queue`. It must be able to compute.
    pub queue_family: u32,
    /// For uploads, and for all work that is not recorded into your command buffers.
    pub queue: vk::Queue,
    /// Called, on any thread, before each use of `queue`. It may be null if nothing else uses that queue.
    pub lock_queue: Option<unsafe extern "C" fn(user: *mut c_void)>,
    /// Called on the same thread after that use. Neither callback may call Tachy.
    pub unlock_queue: Option<unsafe extern "C" fn(user: *mut c_void)>,
    /// Given to both.
    pub user: *mut c_void,
}

/// Refuses a null Vulkan handle.
pub(super) fn required<T: vk::Handle + Copy>(object: T, name: &str) -> Result<T> {
    if object.is_null() { Err(null_argument(name)) } else { Ok(object) }
}

fn describe(
    struct_size: usize,
    Wants { extensions, features, features12, more_features }: Wants,
) -> tachy_vulkan_wants {
    let name = |index| extensions.get(index).copied().map_or(std::ptr::null(), CStr::as_ptr);
    let (api_version, extension_count) = (vk::API_VERSION_1_2, extensions.len() as u32);
    let extensions = std::array::from_fn(name);
    tachy_vulkan_wants { struct_size, api_version, extension_count, extensions, features, features12, more_features }
}

/// Tells the API version and the instance extensions to enable, before there is an instance.
///
/// With `VK_EXT_debug_utils`, each step's commands get a label with its ONNX names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_vulkan_get_instance_wants(
    get_instance_proc_addr: PFN_vkGetInstanceProcAddr,
    wants: *mut tachy_vulkan_wants,
) -> Status {
    let find = |size| {
        let loader = get_instance_proc_addr.ok_or_else(|| null_argument("get_instance_proc_addr"))?;
        // SAFETY: the caller's function is a `vkGetInstanceProcAddr`.
        Ok(describe(size, Wants { extensions: unsafe { Wants::of_instance(loader) }?, ..Wants::default() }))
    };
    // SAFETY: the caller gives `wants` to be written, with the size that it states.
    guard(|| unsafe { write_info(wants, find) })
}

/// Tells the features and device extensions to enable, before there is a device.
///
/// A physical device that Tachy cannot use gives `device_unavailable`, and a message that says what it lacks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_vulkan_get_device_wants(
    get_instance_proc_addr: PFN_vkGetInstanceProcAddr,
    instance: vk::Instance,
    physical_device: vk::PhysicalDevice,
    wants: *mut tachy_vulkan_wants,
) -> Status {
    let find = |size| {
        let loader = get_instance_proc_addr.ok_or_else(|| null_argument("get_instance_proc_addr"))?;
        let (instance, physical) = (required(instance, "instance")?, required(physical_device, "physical_device")?);
        // SAFETY: the caller's loader serves `instance`, which has Vulkan 1.2 and owns `physical_device`.
        Ok(describe(size, unsafe { Wants::of_device(loader, instance, physical) }?))
    };
    // SAFETY: the caller gives `wants` to be written, with the size that it states.
    guard(|| unsafe { write_info(wants, find) })
}

impl tachy_vulkan_device {
    /// # Safety
    /// The create infos are null, or live as long as `self`.
    unsafe fn engine(&self) -> Result<Engine<'_>> {
        let user = self.user.expose_provenance();
        Ok(Engine {
            loader: self.get_instance_proc_addr.ok_or_else(|| null_argument("get_instance_proc_addr"))?,
            instance: required(self.instance, "instance")?,
            // SAFETY: it is null or lives as long as `self`.
            instance_info: unsafe { self.instance_info.as_ref() }.ok_or_else(|| null_argument("instance_info"))?,
            physical: required(self.physical_device, "physical_device")?,
            device: required(self.device, "device")?,
            // SAFETY: it is null or lives as long as `self`.
            device_info: unsafe { self.device_info.as_ref() }.ok_or_else(|| null_argument("device_info"))?,
            queue_family: self.queue_family,
            queue: required(self.queue, "queue")?,
            lock: match (self.lock_queue, self.unlock_queue) {
                (Some(lock), Some(unlock)) => Some(QueueLock { lock, unlock, user }),
                (None, None) => None,
                _ => return Err(error!(InvalidPointer, "set both lock_queue and unlock_queue, or neither")),
            },
        })
    }
}

/// Creates a handle on the engine's device. All other functions work on it too. End it with `tachy_destroy_handle`.
///
/// `options` may be null, and its `device` must be. Handles with the same queue and lock share weights and pointers.
/// The create infos are read only during the call. The Vulkan objects and the callbacks stay yours, and must outlive
/// the handle and all that is made with it. Do not hold the queue's lock while you call Tachy, except to record.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_vulkan_create_handle(
    device: *const tachy_vulkan_device,
    options: *const tachy_handle_options,
    handle: *mut tachy_handle,
) -> Status {
    // SAFETY: `handle` can be written. `options` and `device` have the sizes that they state, are valid as all zeros,
    // and are as their fields say. The Vulkan objects and the lock outlive all that is made with the handle.
    guard(|| unsafe {
        create_handle(options, handle, |options, resources| {
            if let Some(name) = &options.device {
                return Err(error!(InvalidValue, "`options->device` is {name:?}, but the engine's device is given"));
            }
            if device.is_null() {
                return Err(null_argument("device"));
            }
            let device = read_options(device).map_err(|error| error.context("device"))?;
            Handle::on_backend(Some(handle::adopt(&device.engine()?)?), options.threads, resources)
        })
    })
}

/// Gives a range of the engine's buffer a pointer, which works wherever one from `tachy_malloc` does.
///
/// `usage` is what the buffer was created with. It must have `SHADER_DEVICE_ADDRESS`, and copies need `TRANSFER_SRC` or
/// `TRANSFER_DST`. `offset` is a multiple of 16, and `bytes` of 4. Ranges of one buffer must not overlap. End the
/// registration with `tachy_free`, which leaves the buffer alone, before you destroy the buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_vulkan_register_buffer(
    handle: tachy_handle,
    buffer: vk::Buffer,
    usage: vk::BufferUsageFlags,
    offset: vk::DeviceSize,
    bytes: usize,
    pointer: *mut *mut c_void,
) -> Status {
    guard(|| {
        // SAFETY: the caller gives `pointer` to be written.
        let (handle, out) = (HANDLES.get(handle), unsafe { Out::cleared(pointer, "pointer") });
        let (backend, out, buffer) = (handle?.backend.clone(), out?, required(buffer, "buffer")?);
        // SAFETY: the buffer is this device's, has `usage` and the range, and is not destroyed before `tachy_free`.
        let memory = unsafe { vulkan::find(&*backend)?.borrow_buffer(buffer, usage, offset, bytes as u64) }?;
        let allocation = pointers::Allocation { memory, backend };
        out.set(pointers::register(allocation, bytes, Owner::Caller, vulkan::buffers_overlap)?.cast())
    })
}

/// # Safety
/// As for `VulkanBackend::enqueue_semaphore`.
unsafe fn enqueue_semaphore(handle: tachy_handle, semaphore: vk::Semaphore, value: u64, signals: bool) -> Status {
    guard(|| {
        let (handle, semaphore) = (HANDLES.get(handle)?, required(semaphore, "semaphore")?);
        // SAFETY: the caller's promise about `semaphore` is the one that this asks for.
        unsafe { vulkan::find(&*handle.backend)?.enqueue_semaphore(semaphore, value, signals) }
    })
}

/// Makes all later work on the handle's queue wait until a timeline semaphore reaches `value`. It returns at once.
///
/// If you share that queue, submit the work that signals the semaphore first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_vulkan_wait_semaphore(
    handle: tachy_handle,
    semaphore: vk::Semaphore,
    value: u64,
) -> Status {
    // SAFETY: the caller gives a timeline semaphore of the handle's device, and Vulkan has it outlive the wait.
    unsafe { enqueue_semaphore(handle, semaphore, value, false) }
}

/// Sets a timeline semaphore to `value` once the BLAS calls and the submitted jobs so far are done. It returns at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_vulkan_signal_semaphore(
    handle: tachy_handle,
    semaphore: vk::Semaphore,
    value: u64,
) -> Status {
    // SAFETY: the caller gives a timeline semaphore of the handle's device, and Vulkan has it outlive the signal.
    unsafe { enqueue_semaphore(handle, semaphore, value, true) }
}

/// Copies the pipeline cache of any handle's Vulkan device to `data`, which has room for `*bytes`.
///
/// `*bytes` is set to the cache's size. With null `data` that is all; with too little room the call gives
/// `invalid_size`, and writes no data.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_vulkan_save_pipeline_cache(
    handle: tachy_handle,
    data: *mut c_void,
    bytes: *mut usize,
) -> Status {
    guard(|| {
        // SAFETY: the caller gives `bytes` to be written.
        let (handle, out) = (HANDLES.get(handle)?, unsafe { Out::new(bytes, "bytes") }?);
        let saved = handle.save_pipeline_cache()?;
        // SAFETY: `bytes` is not null, and a caller that gives `data` has set it.
        let room = (!data.is_null()).then(|| unsafe { bytes.read() });
        out.set(saved.len())?;
        match room {
            Some(room) if room < saved.len() => {
                return Err(error!(InvalidSize, "the cache takes {} bytes, but the buffer has {room}", saved.len()));
            }
            // SAFETY: the caller's `data` has `room` bytes, which is enough, and `saved` is our own.
            Some(_) => unsafe { data.cast::<u8>().copy_from_nonoverlapping(saved.as_ptr(), saved.len()) },
            None => {}
        }
        Ok(())
    })
}

/// Adds a saved pipeline cache to that of a handle's device, so that later pipelines compile sooner.
///
/// One that is damaged, or from another device or driver, gives `invalid_value` and changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_vulkan_load_pipeline_cache(
    handle: tachy_handle,
    data: *const c_void,
    bytes: usize,
) -> Status {
    guard(|| {
        let handle = HANDLES.get(handle)?;
        // SAFETY: `data` holds `bytes` during the call.
        handle.load_pipeline_cache(unsafe { array(data.cast(), bytes, "data") }?)
    })
}

/// Makes a handle's Vulkan device use the tilings in the contents of a file from `tachy tune`.
///
/// Call it, on any thread, before the device's first plan or large product. Later, or after `TACHY_TUNING`, only the
/// same choices are accepted. `choices`, unless null, gets how many the file has for this device and driver; none is no
/// error. `data` is read only during the call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_vulkan_load_tuning(
    handle: tachy_handle,
    data: *const c_void,
    bytes: usize,
    choices: *mut usize,
) -> Status {
    guard(|| {
        // SAFETY: `data` holds `bytes` during the call.
        let count = HANDLES.get(handle)?.load_tuning(unsafe { array(data.cast(), bytes, "data") }?)?;
        // SAFETY: the caller gives `choices` to be written.
        if choices.is_null() { Ok(()) } else { unsafe { Out::new(choices, "choices") }?.set(count) }
    })
}
