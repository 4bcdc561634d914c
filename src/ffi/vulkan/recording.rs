//! Preparing predictions and BLAS calls, and recording or submitting them.

use std::ffi::{c_char, c_void};
use std::sync::Arc;

use ash::vk::{self, Handle as _};

use super::device::required;
use crate::error::{Result, Status, error};
use crate::executor::recording::{Argument, Job, RecordOptions, Recordable, Source};
use crate::ffi::boundary::{Out, array, guard, optional_text, read_options};
use crate::ffi::handle::{HANDLES, tachy_handle};
use crate::ffi::numbers::{missing, nth};
use crate::ffi::objects::Table;
use crate::ffi::program::{PROGRAMS, PortNames, tachy_program};
use crate::ffi::tensor::{read_inputs, tachy_tensor};
use crate::vulkan::Image;

/// What a `tachy_vulkan_prepared` stands for.
pub struct tachy_vulkan_prepared_s;
/// A prediction of one shape, or some BLAS calls, with all that recording them needs. No cache evicts it.
///
/// Threads can use different slots side by side. Calls on one slot take turns.
pub type tachy_vulkan_prepared = *mut tachy_vulkan_prepared_s;

static PREPARED: Table<tachy_vulkan_prepared_s, PreparedObject> = Table::new("prepared object");

struct PreparedObject {
    recordable: Recordable,
    outputs: Arc<[PortNames]>,
}

/// How to prepare. Zero every field that you do not set.
#[repr(C)]
pub struct tachy_vulkan_prepare_options {
    /// `sizeof(tachy_vulkan_prepare_options)`.
    pub struct_size: usize,
    /// How many predictions can be in flight, each in working memory of its own; up to 64. If 0, 2.
    pub slots: usize,
    /// If not 0, every input and output will be given, and as a pointer. Slots then keep no memory for them.
    pub pointers_only: usize,
}

/// Where an input or an output is: at `data`, or in `image`. Zero every field that you do not set.
#[repr(C)]
pub struct tachy_vulkan_tensor {
    /// The input or output that this is, in UTF-8. If null, the position in the array decides.
    pub name: *const c_char,
    /// A pointer from `tachy_malloc` or `tachy_vulkan_register_buffer` on this device, plus a multiple of 16 bytes.
    /// An input has the row stride that it was prepared with, and an output is dense.
    pub data: *mut c_void,
    /// A 2D colour image with one sample, for a tensor of `[height, width, channels]`. Its texels are copied unchanged,
    /// so an input needs `VK_IMAGE_USAGE_TRANSFER_SRC_BIT`, and an output `VK_IMAGE_USAGE_TRANSFER_DST_BIT`.
    pub image: vk::Image,
    /// The image's format. Its channels are UNORM, SRGB or UINT of 8 or 16 bits, or SFLOAT of 16 or 32.
    pub format: vk::Format,
    /// Its layout when the commands run: `GENERAL`, `TRANSFER_SRC_OPTIMAL` for an input, or `TRANSFER_DST_OPTIMAL`.
    pub layout: vk::ImageLayout,
    /// The part of the image to use. Its extent is the tensor's width and height.
    pub area: vk::Rect2D,
    /// The mip level to use.
    pub mip_level: u32,
    /// The array layer to use.
    pub array_layer: u32,
}

/// What to record or submit. Zero every field that you do not set.
#[repr(C)]
pub struct tachy_vulkan_job {
    /// `sizeof(tachy_vulkan_job)`.
    pub struct_size: usize,
    /// The slot to work in. Its earlier commands must have finished, or come before these on the same queue.
    pub slot: usize,
    /// 0 starts a prediction. Otherwise it is where the slot's last job ended, and every `data` is as it was there.
    /// Captured BLAS calls may start at any step.
    pub first_step: usize,
    /// How many steps. If 0, all that are left. Images are read before step 0, and written after the last of all.
    pub step_count: usize,
    /// Every input, once. Captured BLAS calls have none.
    pub inputs: *const tachy_vulkan_tensor,
    /// The length of `inputs`.
    pub input_count: usize,
    /// The outputs that you want. None may overlap another, or an input.
    pub outputs: *const tachy_vulkan_tensor,
    /// The length of `outputs`.
    pub output_count: usize,
}

impl tachy_vulkan_tensor {
    /// # Safety
    /// `name` is as the field says.
    unsafe fn argument(&self) -> Result<Argument<'_>> {
        let Self { name, data, image, format, layout, area, mip_level, array_layer } = *self;
        let source = match (image.is_null(), data.is_null()) {
            (true, _) => Source::Pointer(data.cast()),
            (false, true) => Source::Image(Image { raw: image, format, layout, area, mip_level, array_layer }),
            (false, false) => return Err(error!(InvalidValue, "it has both data and an image")),
        };
        // SAFETY: `name` is null or a C string.
        Ok(Argument { name: unsafe { optional_text(name, "name") }?, source })
    }
}

/// # Safety
/// `job` is null, or is as its fields say for `'a`.
unsafe fn read_job<'a>(job: *const tachy_vulkan_job) -> Result<Job<impl Iterator<Item = Result<Argument<'a>>>>> {
    // SAFETY: `job` has the size that it states, and all zeros is valid in every field.
    let job = unsafe { read_options(job) }.map_err(|error| error.context("job"))?;
    let list = |tensors, count, name: &'static str| -> Result<_> {
        // SAFETY: each of the job's arrays holds its count of tensors for `'a`.
        let tensors: &'a [tachy_vulkan_tensor] = unsafe { array(tensors, count, name) }?;
        Ok(tensors.iter().enumerate().map(move |(position, tensor)| {
            // SAFETY: its name is null or a C string for `'a`.
            unsafe { tensor.argument() }.map_err(|error| error.context(format_args!("{name}[{position}]")))
        }))
    };
    Ok(Job {
        slot: job.slot,
        first_step: job.first_step,
        step_count: Some(job.step_count).filter(|&count| count > 0),
        arguments: [list(job.inputs, job.input_count, "inputs")?, list(job.outputs, job.output_count, "outputs")?],
    })
}

/// # Safety
/// `options` is null or has the size that it states.
unsafe fn record_options(options: *const tachy_vulkan_prepare_options) -> Result<RecordOptions> {
    // SAFETY: `options` has the size that it states, and all zeros is valid in every field.
    let asked = unsafe { read_options(options) }?;
    RecordOptions::new(if asked.slots == 0 { 2 } else { asked.slots }, asked.pointers_only != 0)
}

/// Does all the planning, compiling, uploading and allocating for inputs of these types and shapes.
///
/// The handle is from `tachy_vulkan_create_handle`. No input's `data` is read, and `options` may be null. It is slow
/// and waits for its uploads, so call it on a loading thread. A model in which a shape depends on an input's values
/// is refused, by the name of the node. End the result with `tachy_vulkan_destroy_prepared`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_vulkan_prepare(
    handle: tachy_handle,
    program: tachy_program,
    inputs: *const tachy_tensor,
    input_count: usize,
    options: *const tachy_vulkan_prepare_options,
    prepared: *mut tachy_vulkan_prepared,
) -> Status {
    guard(|| {
        // SAFETY: the caller gives `prepared` to be written.
        let out = unsafe { Out::cleared(prepared, "prepared") };
        let (handle, object, out) = (HANDLES.get(handle)?, PROGRAMS.get(program)?, out?);
        // SAFETY: the caller lends `input_count` tensors for the call, and `options` has the size that it states.
        let (inputs, options) = unsafe { (read_inputs(inputs, input_count)?, record_options(options)?) };
        let recordable = Recordable::of_program(&handle, &object.program, inputs, &options)?;
        out.set(PREPARED.insert_at(handle.home(), PreparedObject { recordable, outputs: object.outputs.clone() }))
    })
}

/// Makes the handle's BLAS routines, on every thread, keep their work in place of running it. Each call is one step.
///
/// The handle is from `tachy_vulkan_create_handle`. Arrays and results must be on its device. Sizes, pointers, arrays
/// of pointers and the host's scalars are fixed now; scalars on the device are read when the commands run. A call
/// that needs the host, such as `rotg`, is refused and adds no step. Copies and predictions still run at once.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_vulkan_begin_capture(handle: tachy_handle) -> Status {
    guard(|| HANDLES.get(handle)?.begin_capture())
}

/// Ends a capture, and prepares its calls. `options` may be null. End the result with `tachy_vulkan_destroy_prepared`.
///
/// The slots share one workspace, so their commands must run one after another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_vulkan_end_capture(
    handle: tachy_handle,
    options: *const tachy_vulkan_prepare_options,
    prepared: *mut tachy_vulkan_prepared,
) -> Status {
    guard(|| {
        // SAFETY: the caller gives `prepared` to be written.
        let (handle, out) = (HANDLES.get(handle), unsafe { Out::cleared(prepared, "prepared") });
        // SAFETY: `options` is null or has the size that it states.
        let (handle, out, options) = (handle?, out?, unsafe { record_options(options) }?);
        let capture = handle.end_capture()?;
        let recordable = Recordable::of_calls(&handle, capture.kernels, capture.held, &options)?;
        out.set(PREPARED.insert_at(handle.home(), PreparedObject { recordable, outputs: Arc::default() }))
    })
}

/// Destroys a prepared object, after waiting for what `tachy_vulkan_submit` started.
///
/// Tachy cannot see your submissions: every command buffer that it was recorded into must have finished.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_vulkan_destroy_prepared(prepared: tachy_vulkan_prepared) -> Status {
    guard(|| PREPARED.remove(prepared))
}

/// Counts the steps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_vulkan_get_step_count(prepared: tachy_vulkan_prepared, count: *mut usize) -> Status {
    guard(|| {
        let object = PREPARED.get(prepared)?;
        // SAFETY: the caller gives `count` to be written.
        unsafe { Out::new(count, "count") }?.set(object.recordable.steps.len())
    })
}

/// Describes a step, so that a prediction can be spread evenly over frames.
///
/// `name` gets its ONNX nodes or its routine, and lives as long as the object. `work` gets an estimate of its cost, in
/// arithmetic operations with memory traffic at its worth in them. Either may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_vulkan_get_step(
    prepared: tachy_vulkan_prepared,
    index: usize,
    name: *mut *const c_char,
    work: *mut u64,
) -> Status {
    guard(|| {
        let steps = &PREPARED.get(prepared)?.recordable.steps;
        let step = nth(steps, index, "step")?;
        // SAFETY: the caller gives `name` to be written.
        unsafe { Out::new(name, "name") }.map_or(Ok(()), |out| out.set(step.name.as_ptr()))?;
        // SAFETY: the caller gives `work` to be written.
        unsafe { Out::new(work, "work") }.map_or(Ok(()), |out| out.set(step.work))
    })
}

/// Gives the name, type, shape and `bytes` of output `index`, with null `data`. The name lives as long as the object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_vulkan_get_output(
    prepared: tachy_vulkan_prepared,
    index: usize,
    tensor: *mut tachy_tensor,
) -> Status {
    guard(|| {
        // SAFETY: the caller gives `tensor` to be written.
        let (object, out) = (PREPARED.get(prepared)?, unsafe { Out::new(tensor, "tensor") }?);
        let shape = object.recordable.outputs().nth(index);
        let (dtype, dims) = shape.ok_or_else(|| missing("output", index, object.outputs.len()))?;
        out.set(tachy_tensor::new(&object.outputs[index].name, dtype, dims, std::ptr::null()))
    })
}

/// Writes a job into your command buffer. It never submits, waits, allocates or compiles. A refusal writes nothing.
///
/// The command buffer is recording, outside a render pass, for any queue of the device that can compute. The commands
/// are dispatches and transfers: your barriers before and after them name `VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT` for
/// pointers and `VK_PIPELINE_STAGE_TRANSFER_BIT` for images. They replace the bound compute pipeline and the push
/// constants. Keep the object, the memory and the images until they have finished. A null `job` is one of all zeros.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_vulkan_record(
    prepared: tachy_vulkan_prepared,
    command_buffer: vk::CommandBuffer,
    job: *const tachy_vulkan_job,
) -> Status {
    // SAFETY: `job` is as its fields say, and the command buffer is recording on this device outside a render pass. The
    // caller keeps the object, the memory and the images until the commands have finished.
    guard(|| unsafe {
        PREPARED.get(prepared)?.recordable.record(required(command_buffer, "command_buffer")?, read_job(job)?)
    })
}

/// Starts a job on the handle's queue, in Tachy's own command buffers. It waits only for the slot's last submission.
///
/// Order it with your own work through `tachy_vulkan_wait_semaphore` and `tachy_vulkan_signal_semaphore`. Keep the
/// images and registered buffers until it has finished. A null `job` is one of all zeros.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_vulkan_submit(prepared: tachy_vulkan_prepared, job: *const tachy_vulkan_job) -> Status {
    // SAFETY: `job` is as its fields say, its slot included, and the caller keeps the images until it has finished.
    guard(|| unsafe { PREPARED.get(prepared)?.recordable.submit(read_job(job)?) })
}

/// Tells how a slot's last prediction went: an index out of range is an error that names the node.
///
/// It waits for what `tachy_vulkan_submit` started. For recorded commands, wait for your own fence first.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_vulkan_finish(prepared: tachy_vulkan_prepared, slot: usize) -> Status {
    guard(|| PREPARED.get(prepared)?.recordable.finish(slot))
}
