//! The engine's job system and allocators.

use std::ffi::c_void;
use std::sync::Arc;

use crate::error::{Result, error};
use crate::ffi::boundary::read_struct;
use crate::handle::{ParallelFor, Resources};
use crate::tensor::Allocator;

/// One job of a `tachy_parallel_for`.
pub type tachy_job = Option<unsafe extern "C" fn(context: *mut c_void, index: usize)>;

/// Calls `job(context, index)` once for each index below `count`, in any order and on any threads, and returns when all
/// have returned. `count` is at least 2, and at most the handle's number of threads.
///
/// Jobs never wait for each other, so a plain loop will do: a job takes over the work of those that have not started.
/// It is called on whichever threads compute, several at once, and must return on the thread that called it. While it
/// waits it may run other jobs of yours, and they may call Tachy, but for the executor that is running.
pub type tachy_parallel_for =
    Option<unsafe extern "C" fn(user: *mut c_void, count: usize, job: tachy_job, context: *mut c_void)>;

/// A source of memory for tensors. Set both functions or neither.
///
/// Any thread may call them, several at once. They must not use an executor, or allocate through the same handle.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tachy_allocator {
    /// Gives `bytes`, which is never 0, at a multiple of `alignment`; or null, which makes the call a `memory_error`.
    pub allocate: Option<unsafe extern "C" fn(user: *mut c_void, bytes: usize, alignment: usize) -> *mut c_void>,
    /// Takes back a block, with the size that was asked for.
    pub release: Option<unsafe extern "C" fn(user: *mut c_void, pointer: *mut c_void, bytes: usize)>,
    /// Passed to both.
    pub user: *mut c_void,
}

/// What a handle takes from the engine, through `tachy_handle_options`. Zero every field that you do not set.
///
/// The struct is copied. Its functions must work until the handle, and all that was made through it, are destroyed.
#[repr(C)]
pub struct tachy_resources {
    /// `sizeof(tachy_resources)`.
    pub struct_size: usize,
    /// Runs all parallel work on the CPU, in place of Tachy's threads.
    pub parallel_for: tachy_parallel_for,
    /// Passed to `parallel_for`.
    pub parallel_for_user: *mut c_void,
    /// Host memory for weights, results and copies of inputs; on the CPU also for scratch and `tachy_malloc`.
    pub host_allocator: tachy_allocator,
    /// A GPU's memory for weights, scratch and `tachy_malloc`. Each block is a pointer as `tachy_vulkan.h` gives for a
    /// buffer range, or as `tachy_malloc` gives on another handle of the device, with no offset added. BLAS calls may
    /// still be using a block that is released, until it is unregistered or freed.
    pub device_allocator: tachy_allocator,
    /// The most memory that tensors may hold, on the host and the device together. A call that would pass it gives
    /// `memory_error`. If 0, there is no cap.
    pub memory_cap_bytes: usize,
}

/// A pointer that the header lets any thread pass back to the caller.
struct User(*mut c_void);

// SAFETY: we never follow it, and only pass it to functions that the header lets any thread call.
unsafe impl Send for User {}
// SAFETY: as above.
unsafe impl Sync for User {}

struct Functions {
    allocate: unsafe extern "C" fn(*mut c_void, usize, usize) -> *mut c_void,
    release: unsafe extern "C" fn(*mut c_void, *mut c_void, usize),
    user: User,
}

// SAFETY: `tachy_allocator` asks the same of the caller's functions.
unsafe impl Allocator for Functions {
    fn allocate(&self, bytes: usize, alignment: usize) -> *mut u8 {
        // SAFETY: any thread may call it with `user`, for as long as anything made through the handle lives.
        unsafe { (self.allocate)(self.user.0, bytes, alignment) }.cast()
    }

    unsafe fn release(&self, start: *mut u8, bytes: usize) {
        // SAFETY: the same holds for `release`, and our caller gives back a block from `allocate` with its size.
        unsafe { (self.release)(self.user.0, start.cast(), bytes) }
    }
}

/// # Safety
/// The functions are as `tachy_allocator` says, for as long as the result lives.
unsafe fn allocator(given: tachy_allocator, name: &str) -> Result<Option<Arc<dyn Allocator>>> {
    match (given.allocate, given.release) {
        (Some(allocate), Some(release)) => Ok(Some(Arc::new(Functions { allocate, release, user: User(given.user) }))),
        (None, None) => Ok(None),
        _ => Err(error!(InvalidValue, "`resources->{name}` must have both `allocate` and `release`, or neither")),
    }
}

/// # Safety
/// `function` is as `tachy_parallel_for` says, for as long as the result lives.
unsafe fn parallel_for(function: tachy_parallel_for, user: User) -> Option<ParallelFor> {
    /// # Safety
    /// `context` is the one that came with it, from a call of the engine's function that has not returned.
    unsafe extern "C" fn run_job(context: *mut c_void, index: usize) {
        // SAFETY: the context is the `job` below, which lives until the engine has run every index.
        unsafe { (*context.cast::<&(dyn Fn(usize) + Sync)>())(index) }
    }
    let function = function?;
    Some(Arc::new(move |count, mut job| {
        let User(user) = &user;
        // SAFETY: any thread may call it with `user`, and it returns only after the last use of `job`.
        unsafe { function(*user, count, Some(run_job), (&raw mut job).cast()) }
    }))
}

/// # Safety
/// `resources` is null or as its fields say.
pub unsafe fn read_resources(resources: *const tachy_resources) -> Result<Resources> {
    // SAFETY: it has the size that it states, and all zeros is valid in every field.
    let given = unsafe { read_struct(resources, "resources") }?;
    // SAFETY: its functions work until the handle, and all that was made through it, are destroyed.
    unsafe {
        Ok(Resources {
            parallel_for: parallel_for(given.parallel_for, User(given.parallel_for_user)),
            host_allocator: allocator(given.host_allocator, "host_allocator")?,
            device_allocator: allocator(given.device_allocator, "device_allocator")?,
            memory_cap_bytes: Some(given.memory_cap_bytes).filter(|&bytes| bytes > 0),
        })
    }
}
