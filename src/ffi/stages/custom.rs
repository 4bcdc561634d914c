//! Stages made of the caller's code.

use std::ffi::{c_char, c_void};
use std::sync::Arc;

use super::derive;
use crate::error::{Result, Status, error};
use crate::executor::stages::{CustomStage, Role, StageCall, StageCallback, StageDim};
use crate::ffi::boundary::{array, read_options};
use crate::ffi::program::tachy_program;
use crate::ffi::tensor::tachy_tensor;
use crate::program::Dim;
use crate::tensor::{DType, MAX_RANK};

/// A custom stage on the CPU: it fills `output->data` and returns 0. Anything else fails the prediction.
///
/// The tensors are dense host memory, and like `parameters` last only for the call. It runs on whichever thread runs
/// the prediction, for several executors perhaps at once. It must not throw. A call on its own executor is refused.
pub type tachy_stage_callback = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        input: *const tachy_tensor,
        output: *const tachy_tensor,
        parameters: *const c_void,
    ) -> i32,
>;

/// The caller's code, which reads one tensor and writes another. With both forms it runs on every device.
#[repr(C)]
pub struct tachy_stage_options {
    /// Set it to `sizeof(tachy_stage_options)`.
    pub struct_size: usize,
    /// For Vulkan: a compute shader with the interface of tachy_stage.glsl, or null. It is checked and copied.
    pub spirv: *const c_void,
    /// Its size.
    pub spirv_bytes: usize,
    /// How many output elements each of its invocations writes; 0 means 1.
    pub elements_per_invocation: usize,
    /// For the CPU, or null.
    pub callback: tachy_stage_callback,
    /// Passed to the callback. It is kept, and must stay valid while any executor runs the stage.
    pub user: *mut c_void,
    /// If not 0, the program gets a last input of this many u8, NAME.stage.parameters, which the code can read.
    pub parameter_bytes: usize,
    /// Before a network: the type, rank and dims of what the caller gives, with -1 for an axis of any size. Null is
    /// what the model declares.
    pub input: *const tachy_tensor,
    /// The type, rank and dims of what it writes, with `TACHY_INPUT_AXIS(k)` for the size of axis k of what it reads.
    /// Null is like what it reads, or with `input`, what the model declares.
    pub output: *const tachy_tensor,
}

/// # Safety
/// `tensor` is null or can be read.
unsafe fn shape<D>(tensor: *const tachy_tensor, name: &str, dim: impl Fn(i64) -> D) -> Result<Option<(DType, Vec<D>)>> {
    // SAFETY: it is null or can be read, and neither its name nor its data is followed.
    let Some(tensor) = (unsafe { tensor.as_ref() }) else { return Ok(None) };
    let too_many = || error!(InvalidSize, "`{name}` has rank {}; the limit is {MAX_RANK}", tensor.rank);
    let dims = tensor.dims.get(..tensor.rank).ok_or_else(too_many)?.iter().copied().map(dim);
    Ok(Some((tensor.dtype().map_err(|error| error.context(format_args!("`{name}`")))?, dims.collect())))
}

/// # Safety
/// `options` is null or is as its fields say, for `'a`.
unsafe fn read<'a>(options: *const tachy_stage_options) -> Result<CustomStage<'a>> {
    // SAFETY: `options` has the size that it states, and all zeros is valid in every field.
    let given = unsafe { read_options(options) }?;
    let user = given.user.expose_provenance();
    let callback = given.callback.map(|callback| -> StageCallback {
        Arc::new(move |StageCall { input, output, parameters }| {
            let input = tachy_tensor::new(c"input", input.dtype, input.dims, input.bytes.as_ptr());
            let output = tachy_tensor::new(c"output", output.dtype, output.dims, output.bytes.as_mut_ptr());
            let parameters = if parameters.is_empty() { std::ptr::null() } else { parameters.as_ptr().cast() };
            // SAFETY: the callback and `user` are valid while any executor runs the stage, on any thread. The tensors
            // and the parameters are borrowed until it returns.
            match unsafe { callback(std::ptr::with_exposed_provenance_mut(user), &input, &output, parameters) } {
                0 => Ok(()),
                code => Err(format!("it returned {code}")),
            }
        })
    });
    let has_shader = !given.spirv.is_null() || given.spirv_bytes != 0;
    let free = |size: i64| usize::try_from(size).map_or(Dim::Free(String::new()), Dim::Fixed);
    let copied = |size: i64| usize::try_from(size).map_or(StageDim::OfInput(!size as usize), StageDim::Fixed);
    Ok(CustomStage {
        // SAFETY: `spirv` holds `spirv_bytes` for `'a`.
        spirv: has_shader.then(|| unsafe { array(given.spirv.cast(), given.spirv_bytes, "spirv") }).transpose()?,
        elements_per_invocation: Some(given.elements_per_invocation),
        callback,
        parameter_bytes: given.parameter_bytes,
        // SAFETY: `input` is null or one tensor.
        input: unsafe { shape(given.input, "input", free) }?,
        // SAFETY: `output` is null or one tensor.
        output: unsafe { shape(given.output, "output", copied) }?,
    })
}

/// Derives a program in which the caller's code makes the input `name`, or the first if that is null.
///
/// The new input is NAME.stage. End `derived` with `tachy_destroy_program`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_add_stage_before(
    program: tachy_program,
    name: *const c_char,
    options: *const tachy_stage_options,
    derived: *mut tachy_program,
) -> Status {
    // SAFETY: `name` is null or a C string, `options` is as its fields say, and `derived` can be written.
    unsafe {
        derive(program, (Role::Input, name), derived, |program, port| program.with_stage_before(port, &read(options)?))
    }
}

/// Derives a program in which the caller's code takes the output `name`, or the first if that is null.
///
/// The new output is NAME.stage. End `derived` with `tachy_destroy_program`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_add_stage_after(
    program: tachy_program,
    name: *const c_char,
    options: *const tachy_stage_options,
    derived: *mut tachy_program,
) -> Status {
    // SAFETY: `name` is null or a C string, `options` is as its fields say, and `derived` can be written.
    unsafe {
        derive(program, (Role::Output, name), derived, |program, port| program.with_stage_after(port, &read(options)?))
    }
}
