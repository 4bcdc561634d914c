//! Executors, predictions and results.

use std::sync::{Arc, Mutex};

use super::boundary::{Out, array, guard, null_argument, read_options};
use super::handle::{HANDLES, tachy_handle};
use super::objects::Table;
use super::program::{PROGRAMS, PortNames, tachy_program};
use super::tensor::tachy_tensor;
use crate::error::{Result, Status, error};
use crate::executor::{Call, Executor, ExecutorOptions, Prediction};
use crate::log;

/// What a `tachy_executor` stands for.
pub struct tachy_executor_s;
/// A program prepared on a device. Its calls take turns; for predictions side by side, make one for each thread.
pub type tachy_executor = *mut tachy_executor_s;

/// What a `tachy_result` stands for.
pub struct tachy_result_s;
/// The outputs of one prediction, in host memory that it owns. It may outlive its executor.
pub type tachy_result = *mut tachy_result_s;

static EXECUTORS: Table<tachy_executor_s, ExecutorObject> = Table::new("executor");
static RESULTS: Table<tachy_result_s, ResultObject> = Table::new("result");

struct ExecutorObject {
    executor: Mutex<Executor>,
    outputs: Arc<[PortNames]>,
}

struct ResultObject {
    prediction: Prediction,
    outputs: Arc<[PortNames]>,
}

/// How to create an executor. Zero every field that you do not set.
#[repr(C)]
pub struct tachy_executor_options {
    /// `sizeof(tachy_executor_options)`.
    pub struct_size: usize,
    /// How many sets of input shapes keep their plan; the one least recently used goes first. If 0, 16.
    pub max_plans: usize,
    /// If not 0, steps are not fused and memory is not reused. This helps to find a fault in either.
    pub disable_optimizer: usize,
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
        let poisoned = |_| error!(InternalError, "an earlier fault has left this executor unusable; create a new one");
        // The log callback may use this executor, so it must wait until the lock is released.
        let _held = log::hold_callbacks();
        let mut executor = self.executor.lock().map_err(poisoned)?;
        let inputs = unsafe { array(inputs, count, "inputs") }?.iter().enumerate().map(|(position, tensor)| {
            unsafe { tensor.as_input() }.map_err(|error| error.context(format_args!("inputs[{position}]")))
        });
        then(executor.call(inputs, to_run)?)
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
        let out = unsafe { Out::cleared(executor, "executor") };
        let (handle, object, out) = (HANDLES.get(handle)?, PROGRAMS.get(program)?, out?);
        let asked = unsafe { read_options(options) }?;
        let mut options = ExecutorOptions { optimize: asked.disable_optimizer == 0, ..ExecutorOptions::default() };
        if asked.max_plans > 0 {
            options.max_plans = asked.max_plans;
        }
        let executor = Mutex::new(Executor::new(&handle, &object.program, &options)?);
        out.set(EXECUTORS.insert(ExecutorObject { executor, outputs: object.outputs.clone() }))
    })
}

/// Destroys an executor. A call that another thread is making on it finishes first.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_destroy_executor(executor: tachy_executor) -> Status {
    guard(|| EXECUTORS.remove(executor))
}

/// Runs the network and waits for it. End the result with `tachy_destroy_result`.
///
/// Every input must be given once. Shapes may change from call to call, where the model lets them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_predict(
    executor: tachy_executor,
    inputs: *const tachy_tensor,
    input_count: usize,
    result: *mut tachy_result,
) -> Status {
    guard(|| {
        let (object, out) = (EXECUTORS.get(executor), unsafe { Out::cleared(result, "result") });
        let (object, out) = (object?, out?);
        let prediction = unsafe { object.call(inputs, input_count, true, |call| call.run_into_new(None)) }?;
        out.set(RESULTS.insert(ResultObject { prediction, outputs: object.outputs.clone() }))
    })
}

/// Runs the network into the caller's memory and waits for it.
/// Shapes that it has run, with each tensor in the same kind of memory, allocate nothing.
///
/// For each output that you want, set `name`, `data` and `bytes`, and set `datatype` to the type that you expect or
/// to 0. The call sets `datatype`, `rank` and `dims`. An output may overlap an input, but not another output. If the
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
            let tensor = unsafe { &mut *outputs.add(position) };
            let described = unsafe { tensor.as_output() };
            let mut output = described.map_err(|error| error.context(format_args!("outputs[{position}]")))?;
            let dtype = call.bind_output(position, &mut output)?;
            let written = tachy_tensor::new(c"", dtype, output.dims(), tensor.data.cast());
            *tensor = tachy_tensor { name: tensor.name, bytes: tensor.bytes, ..written };
        }
        call.run(None)
    };
    guard(|| {
        let elapsed = unsafe { EXECUTORS.get(executor)?.call(inputs, input_count, true, run) }?;
        if !elapsed_ms.is_null() {
            unsafe { elapsed_ms.write(elapsed.as_secs_f64() * 1e3) };
        }
        Ok(())
    })
}

/// Prepares for inputs of these types and shapes without running, and tells what the outputs will be.
///
/// An input's `data` may be null, unless a shape depends on its values. `outputs` receives the name, type, shape and
/// `bytes` of the first `output_count` outputs, with null `data`; the names live as long as the executor.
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
                let out = unsafe { Out::new(outputs.wrapping_add(index), "outputs") }?;
                out.set(tachy_tensor::new(&port.name, dtype, dims, std::ptr::null()))
            })
        };
        unsafe { object.call(inputs, input_count, false, describe) }
    })
}

/// Describes output `index` of a result, in the program's order. The name and the values live as long as the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_result_output(result: tachy_result, index: usize, tensor: *mut tachy_tensor) -> Status {
    guard(|| {
        let (object, out) = (RESULTS.get(result)?, unsafe { Out::new(tensor, "tensor") }?);
        let missing = || error!(InvalidValue, "there is no output {index}; the count is {}", object.outputs.len());
        let values = object.prediction.outputs.get(index).ok_or_else(missing)?;
        out.set(tachy_tensor::new(&object.outputs[index].name, values.dtype(), values.dims(), values.bytes().as_ptr()))
    })
}

/// Gives the wall-clock time of the prediction, with any planning and copying, in milliseconds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_result_elapsed_ms(result: tachy_result, elapsed_ms: *mut f64) -> Status {
    guard(|| {
        let elapsed = RESULTS.get(result)?.prediction.elapsed;
        unsafe { Out::new(elapsed_ms, "elapsed_ms") }?.set(elapsed.as_secs_f64() * 1e3)
    })
}

/// Destroys a result and frees its values.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_destroy_result(result: tachy_result) -> Status {
    guard(|| RESULTS.remove(result))
}
