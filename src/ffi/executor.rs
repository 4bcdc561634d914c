//! Executors and predictions.

use std::ffi::c_char;
use std::sync::Arc;

use super::boundary::{Out, array, guard, null_argument, read_options, required_text};
use super::handle::{HANDLES, tachy_handle};
use super::objects::Table;
use super::program::{PROGRAMS, PortNames, tachy_program};
use super::result::{RESULTS, ResultObject, tachy_result};
use super::tensor::{read_inputs, tachy_tensor};
use crate::error::{Result, Status, error};
use crate::executor::{Call, Executor, ExecutorOptions, Pending, SharedExecutor};

/// What a `tachy_executor` stands for.
pub struct tachy_executor_s;
/// A program prepared on a device. Its calls take turns; for predictions side by side, make one for each thread.
pub type tachy_executor = *mut tachy_executor_s;

pub(super) static EXECUTORS: Table<tachy_executor_s, ExecutorObject> = Table::new("executor");

pub(super) struct ExecutorObject {
    pub executor: SharedExecutor,
    outputs: Arc<[PortNames]>,
}

/// An input, and the output that replaces it after each prediction. The names are UTF-8.
///
/// A `*` stands for any text, the same in both, so {"past_key_values.*", "present.*"} names a whole cache.
#[repr(C)]
pub struct tachy_state_pair {
    /// The input's name.
    pub input: *const c_char,
    /// The output's name.
    pub output: *const c_char,
}

/// How to create an executor. Zero every field that you do not set.
#[repr(C)]
pub struct tachy_executor_options {
    /// `sizeof(tachy_executor_options)`.
    pub struct_size: usize,
    /// How many sets of input shapes keep their plan; the one least recently used goes first. If 0, 16.
    pub max_plans: usize,
    /// If not 0, steps are not fused, memory is not reused and control flow is not settled ahead. It helps to find faults.
    pub disable_optimizer: usize,
    /// Where an intermediate tensor is larger, the steps take turns on bands of rows, and such tensors never exist as a
    /// whole. If 0, 16 MiB on the CPU and 256 MiB on a GPU.
    pub band_bytes: usize,
    /// Tensors that the executor keeps on the device from one prediction to the next. Leave those inputs out: each
    /// starts empty or as zeros, and one that you do give takes the state's place. Those outputs are empty in a result.
    /// A prediction that fails or is cancelled changes no state. The array is only read, during the call.
    pub state: *const tachy_state_pair,
    /// The number of pairs in `state`.
    pub state_count: usize,
    /// If not 0, results hold their outputs on the device, where any prediction or `tachy_memcpy` can read them.
    pub device_results: usize,
}

impl ExecutorObject {
    /// # Safety
    /// `inputs` holds `count` tensors that are as their fields say.
    unsafe fn call<T>(
        &self,
        inputs: *const tachy_tensor,
        count: usize,
        to_run: bool,
        then: impl FnOnce(Call) -> Result<T>,
    ) -> Result<T> {
        // SAFETY: the caller vouches for the tensors, and the `Call` that reads them ends with `then`.
        self.executor.with(|executor| then(executor.call(unsafe { read_inputs(inputs, count) }?, to_run)?))
    }

    pub fn new_result(&self, pending: Pending, has_callback: bool) -> tachy_result {
        RESULTS.insert(ResultObject::new(pending, has_callback, self.outputs.clone()))
    }
}

/// Creates an executor for a program on a handle's device. `options` may be null. End it with `tachy_destroy_executor`.
///
/// Planning and uploading wait for the first prediction, or for `tachy_plan`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_create_executor(
    handle: tachy_handle,
    program: tachy_program,
    options: *const tachy_executor_options,
    executor: *mut tachy_executor,
) -> Status {
    guard(|| {
        // SAFETY: the caller gives `executor` to be written.
        let out = unsafe { Out::cleared(executor, "executor") };
        let (handle, object, out) = (HANDLES.get(handle)?, PROGRAMS.get(program)?, out?);
        // SAFETY: `options` has the size that it states, and all zeros is valid in every field.
        let asked = unsafe { read_options(options) }?;
        let mut options = ExecutorOptions { optimize: asked.disable_optimizer == 0, ..ExecutorOptions::default() };
        options.band_bytes = Some(asked.band_bytes).filter(|&bytes| bytes > 0);
        if asked.max_plans > 0 {
            options.max_plans = asked.max_plans;
        }
        options.device_results = asked.device_results != 0;
        // SAFETY: `state` holds `state_count` pairs during the call.
        for pair in unsafe { array(asked.state, asked.state_count, "options->state") }? {
            // SAFETY: a pair's names are null or C strings, and are copied here.
            let name = |text, role| unsafe { required_text(text, role) };
            options.state.push((name(pair.input, "state->input")?.into(), name(pair.output, "state->output")?.into()));
        }
        let executor = Executor::new(&handle, &object.program, &options)?.into();
        out.set(EXECUTORS.insert_at(handle.home(), ExecutorObject { executor, outputs: object.outputs.clone() }))
    })
}

/// Destroys an executor. A call that another thread is making on it finishes first.
///
/// Its asynchronous predictions are cancelled, and it waits until they have ended and their callbacks have returned.
/// In a callback it waits only until none of them uses your memory; their callbacks follow.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_destroy_executor(executor: tachy_executor) -> Status {
    guard(|| {
        let (object, _) = EXECUTORS.find(executor)?;
        EXECUTORS.remove(executor).map(|()| object.executor.close())
    })
}

/// Runs the network and waits for it. End the result with `tachy_destroy_result`.
///
/// Every input that is not state must be given once. Shapes may change from call to call, where the model lets them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_predict(
    executor: tachy_executor,
    inputs: *const tachy_tensor,
    input_count: usize,
    result: *mut tachy_result,
) -> Status {
    guard(|| {
        // SAFETY: the caller gives `result` to be written.
        let (object, out) = (EXECUTORS.get(executor), unsafe { Out::cleared(result, "result") });
        let (object, out) = (object?, out?);
        // SAFETY: the caller lends `input_count` tensors, with their names and data, for the call.
        let prediction = unsafe { object.call(inputs, input_count, true, |call| call.run_into_new(None)) }?;
        out.set(object.new_result(prediction.into(), false))
    })
}

/// Runs the network into the caller's memory and waits for it.
/// Shapes that it has run, with each tensor in the same kind of memory, allocate nothing, unless a value is read back.
///
/// For each output that you want, set `name`, `data`, `bytes` and `row_stride_bytes`, and set `datatype` to the type
/// that you expect or to 0.
/// The call sets `datatype`, `rank` and `dims`. An output may overlap an input, but not another output. If the
/// call is refused, no output's memory is written. `elapsed_ms` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_predict_into(
    executor: tachy_executor,
    inputs: *const tachy_tensor,
    input_count: usize,
    outputs: *mut tachy_tensor,
    output_count: usize,
    elapsed_ms: *mut f64,
) -> Status {
    let run = |mut call: Call| {
        if outputs.is_null() && output_count > 0 {
            return Err(null_argument("outputs"));
        }
        for position in 0..output_count {
            // SAFETY: `position` is within the caller's array. If `inputs` is the same array, it has been read by now.
            let tensor = unsafe { &mut *outputs.add(position) };
            // SAFETY: the caller lends the tensor's name and memory for the call.
            let mut output = unsafe { tensor.as_output(position) }?;
            let dtype = call.bind_output(position, &mut output)?;
            tensor.set_shape(dtype, output.dims());
        }
        call.run(None)
    };
    guard(|| {
        // SAFETY: the caller lends `input_count` tensors, with their names and data, for the call.
        let elapsed = unsafe { EXECUTORS.get(executor)?.call(inputs, input_count, true, run) }?;
        if !elapsed_ms.is_null() {
            // SAFETY: it is not null, so the caller gives it to be written.
            unsafe { elapsed_ms.write(elapsed.as_secs_f64() * 1e3) };
        }
        Ok(())
    })
}

/// Prepares for inputs of these types and shapes without running, and tells what the outputs will be.
///
/// An input's `data` may be null, unless a shape depends on its values. `outputs` receives the name, type, shape and
/// `bytes` of the first `output_count` outputs, with null `data`; the names live as long as the executor.
/// If a computed value decides a shape or a branch, this runs the network: all inputs need `data`, and the shapes hold
/// for those values only.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_plan(
    executor: tachy_executor,
    inputs: *const tachy_tensor,
    input_count: usize,
    outputs: *mut tachy_tensor,
    output_count: usize,
) -> Status {
    guard(|| {
        let object = EXECUTORS.get(executor)?;
        let too_many =
            || error!(InvalidValue, "output_count is {output_count}; the model has {}", object.outputs.len());
        let wanted = object.outputs.get(..output_count).ok_or_else(too_many)?;
        let describe = |call: Call| {
            wanted.iter().enumerate().try_for_each(|(index, port)| {
                let (dtype, dims) = call.output_shape(index);
                // SAFETY: `outputs` has room for `output_count` tensors. If it is null, index 0 ends the loop.
                let out = unsafe { Out::new(outputs.wrapping_add(index), "outputs") }?;
                out.set(tachy_tensor::new(&port.name, dtype, dims, std::ptr::null()))
            })
        };
        // SAFETY: the caller lends `input_count` tensors, with their names and data, for the call.
        unsafe { object.call(inputs, input_count, false, describe) }
    })
}

/// Forgets an executor's state and frees its memory, so that the next prediction starts as the first did.
///
/// Like the next two, it takes its turn on the executor, which may come before that of predictions in the queue.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_reset_state(executor: tachy_executor) -> Status {
    guard(|| {
        EXECUTORS.get(executor)?.executor.with(|executor| {
            executor.reset_state();
            Ok(())
        })
    })
}

/// Keeps the first `length` entries, such as tokens, of all state that predictions append to. It copies nothing.
///
/// State that is only passed on stays. If there are fewer entries, or the last prediction computed some state anew,
/// the call fails and changes nothing.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_rewind_state(executor: tachy_executor, length: usize) -> Status {
    guard(|| EXECUTORS.get(executor)?.executor.with(|executor| executor.rewind_state(length)))
}

/// Copies the state of the input that `tensor->name` names into your memory, as `tachy_predict_into` writes an output.
///
/// With a null `data` it only sets the type, shape and `bytes`. State that has no value yet gives `not_ready`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_read_state(executor: tachy_executor, tensor: *mut tachy_tensor) -> Status {
    guard(|| {
        let object = EXECUTORS.get(executor)?;
        // SAFETY: the caller lends one tensor, to be read and written.
        let tensor = unsafe { tensor.as_mut() }.ok_or_else(|| null_argument("tensor"))?;
        // SAFETY: its name is null or a C string.
        let name = unsafe { required_text(tensor.name, "tensor->name") }?;
        object.executor.with(|executor| {
            let (dtype, dims) = executor.state_shape(name)?;
            match tensor.data.is_null() {
                true => tensor.bytes = dims.iter().product::<usize>() * dtype.size(),
                // SAFETY: the caller lends `bytes` at `data` for the call.
                false => executor.read_state(name, &mut unsafe { tensor.as_output(0) }?)?,
            }
            tensor.set_shape(dtype, dims);
            Ok(())
        })
    })
}
