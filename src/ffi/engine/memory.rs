//! How much memory predictions take, and whose it is.

use std::ffi::c_void;

use crate::error::Status;
use crate::executor::MemoryNeeds;
use crate::ffi::boundary::{Out, guard, write_info};
use crate::ffi::executor::{EXECUTORS, tachy_executor};
use crate::ffi::handle::{HANDLES, tachy_handle};
use crate::ffi::tensor::{read_inputs, tachy_tensor};

/// The memory that predictions on one set of input shapes take.
#[repr(C)]
pub struct tachy_memory_needs {
    /// Set it to `sizeof(tachy_memory_needs)` before the call.
    pub struct_size: usize,
    /// The weights that they read. A GPU gets one copy for all executors. The CPU reads the program's own,
    /// and adds only the transformed weights of some convolutions.
    pub weight_bytes: usize,
    /// Host memory for weights that planning transforms, which all plans and executors of the program share.
    pub transformed_bytes: usize,
    /// Intermediate tensors and the kernels' own space, in one block on the device: what `tachy_set_scratch` needs.
    pub scratch_bytes: usize,
    /// What a GPU takes, on both sides together, to pass all inputs and outputs from and to host memory.
    pub staging_bytes: usize,
    /// All outputs together, which a result holds in host memory.
    pub output_bytes: usize,
}

/// Tells what inputs of these types and shapes would need, before any of it is allocated or uploaded.
///
/// An input's `data` may be null, unless a shape depends on its values. It takes its turn on the executor.
/// If a computed value decides a shape or a branch, it gives `not_implemented`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_get_memory_needs(
    executor: tachy_executor,
    inputs: *const tachy_tensor,
    input_count: usize,
    info: *mut tachy_memory_needs,
) -> Status {
    guard(|| {
        let object = EXECUTORS.get(executor)?;
        let describe = |struct_size| {
            let MemoryNeeds { weight_bytes, transformed_bytes, scratch_bytes, staging_bytes, output_bytes } =
                // SAFETY: the caller lends `input_count` tensors, with their names and data, for the call.
                object.executor.with(|executor| executor.measure(unsafe { read_inputs(inputs, input_count) }?))?;
            Ok(tachy_memory_needs {
                struct_size,
                weight_bytes,
                transformed_bytes,
                scratch_bytes,
                staging_bytes,
                output_bytes,
            })
        };
        // SAFETY: the caller gives `info` to be written, with the size that it states.
        unsafe { write_info(info, describe) }
    })
}

/// Makes an executor work in your memory and free its own, or with a null `scratch` go back to its own.
///
/// The memory is on the executor's device and aligned to 64 bytes. It must stay valid until it is replaced or the
/// executor is destroyed. It holds nothing between predictions, so executors that do not run at the same time may share
/// it, with each other and with you. A prediction that needs more gives `memory_error`. It takes its turn on the
/// executor: on return, no prediction uses the earlier memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_set_scratch(executor: tachy_executor, scratch: *mut c_void, bytes: usize) -> Status {
    // SAFETY: the caller lends `bytes` at `scratch` to each prediction, until they are replaced or the executor is
    // gone.
    guard(|| EXECUTORS.get(executor)?.executor.with(|executor| unsafe { executor.set_scratch(scratch.cast(), bytes) }))
}

/// Frees an executor's scratch, staging and copies of inputs, which the next prediction takes again.
///
/// Plans, weights, results and your own scratch stay. It takes its turn on the executor.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_clear_executor(executor: tachy_executor) -> Status {
    guard(|| EXECUTORS.get(executor)?.executor.clear())
}

/// Gives the memory that tensors made through a handle hold, on the host and the device together: what the cap counts.
///
/// `peak_bytes` receives the most that it has been, and may be null. It never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_get_memory_usage(
    handle: tachy_handle,
    bytes: *mut usize,
    peak_bytes: *mut usize,
) -> Status {
    guard(|| {
        let usage = HANDLES.get(handle)?.memory_usage();
        // SAFETY: the caller gives `bytes` to be written.
        unsafe { Out::new(bytes, "bytes") }?.set(usage.bytes)?;
        // SAFETY: the caller gives `peak_bytes` to be written.
        unsafe { Out::new(peak_bytes, "peak_bytes") }.map_or(Ok(()), |out| out.set(usage.peak_bytes))
    })
}
