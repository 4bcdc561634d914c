//! Predictions that the caller does not wait for.

use std::ffi::c_void;
use std::time::Duration;

use crate::error::{Result, Status, error};
use crate::executor::InPlace;
use crate::ffi::boundary::{Out, array, guard, read_options, remember};
use crate::ffi::executor::{EXECUTORS, tachy_executor};
use crate::ffi::result::{RESULTS, tachy_result};
use crate::ffi::tensor::{read_inputs, tachy_tensor};

/// Told that a prediction has ended, and how. If it failed, `tachy_last_error()` says why.
///
/// It runs on the executor's own thread, whose next prediction waits for it. It may call any function of Tachy,
/// destroy the result and the executor, and start more predictions, but a wait for one that has not ended is refused.
pub type tachy_completion_callback =
    Option<unsafe extern "C" fn(user: *mut c_void, status: Status, result: tachy_result)>;

/// How to start a prediction. Zero every field that you do not set.
#[repr(C)]
pub struct tachy_async_options {
    /// `sizeof(tachy_async_options)`.
    pub struct_size: usize,
    /// Called exactly once for each prediction that starts, even if it fails or is cancelled.
    pub callback: tachy_completion_callback,
    /// Passed to `callback`.
    pub user: *mut c_void,
    /// Your memory for outputs, as for `tachy_predict_into`; it is the prediction's until that ends. The array itself
    /// is only read, during the call: `tachy_result_output` gives the shapes.
    pub outputs: *const tachy_tensor,
    /// If 0, every output goes to host memory that the result owns.
    pub output_count: usize,
    /// If not 0, host inputs are not copied, and must stay as they are until the prediction ends.
    pub borrow_inputs: usize,
}

/// Starts a prediction and returns at once. An executor runs its predictions in the order that they were started.
///
/// Host inputs are copied, and are yours again on return. Those in memory from `tachy_malloc` or in a registered buffer
/// are read where they lie, and must stay as they are until the prediction ends.
///
/// If the call fails, as it does for inputs that the model does not take, nothing starts and there is no callback. All
/// later failures go to the callback and to every waiter. End the result with `tachy_destroy_result` whatever the
/// outcome. `options` may be null. So may `result` if there is a callback, which then has the only reference to it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_predict_async(
    executor: tachy_executor,
    inputs: *const tachy_tensor,
    input_count: usize,
    options: *const tachy_async_options,
    result: *mut tachy_result,
) -> Status {
    guard(|| {
        // SAFETY: the caller gives `result` to be written.
        let out = unsafe { Out::cleared(result, "result") };
        // SAFETY: `options` has the size that it states, and all zeros is valid in every field.
        let (object, options) = (EXECUTORS.get(executor)?, unsafe { read_options(options) }?);
        let out = if options.callback.is_some() { out.ok() } else { Some(out?) };
        // SAFETY: the array has `output_count` tensors, and is read only during this call.
        let outputs = unsafe { array(options.outputs, options.output_count, "options->outputs") }?.iter().enumerate();
        // SAFETY: its name lasts for this call, and its memory is the prediction's until that ends.
        let outputs = outputs.map(|(position, tensor)| unsafe { tensor.as_output(position) });
        let outputs = outputs.collect::<Result<Vec<_>>>()?;
        let in_place = if options.borrow_inputs == 0 { InPlace::Allocations } else { InPlace::Everything };
        // SAFETY: the caller lends `input_count` tensors, and leaves the outputs, and the inputs that `in_place` does
        // not copy, alone until the prediction ends. Destroying the result or the executor waits for that.
        let accepted = unsafe { object.executor.accept(read_inputs(inputs, input_count)?, &outputs, in_place) }?;

        let id = object.new_result(accepted.pending.clone(), options.callback.is_some());
        out.iter().try_for_each(|out| out.set(id))?;
        let (callback, user, id) = (options.callback, options.user.expose_provenance(), id.addr());
        accepted.start(move |pending| {
            let Some(callback) = callback else { return };
            let status = pending.outcome().map_or_else(|error| remember(&error), |_| Status::Success);
            // SAFETY: the header has the callback expect one call with `user`, on the executor's thread.
            unsafe {
                callback(std::ptr::with_exposed_provenance_mut(user), status, std::ptr::without_provenance_mut(id))
            }
        });
        Ok(())
    })
}

/// Gives the prediction's status if it has ended and its callback has returned, and else `not_ready`. It never waits.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_result_poll(result: tachy_result) -> Status {
    guard(|| RESULTS.get(result)?.pending.poll().map(drop))
}

/// Waits until the prediction has ended and its callback has returned, and gives its status. Any number of threads may.
///
/// It gives `not_ready` after `timeout_ms`; a negative one never passes. In a callback it does not wait.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_result_wait(result: tachy_result, timeout_ms: f64) -> Status {
    guard(|| {
        let object = RESULTS.get(result)?;
        if timeout_ms.is_nan() {
            return Err(error!(InvalidValue, "timeout_ms is not a number"));
        }
        object.pending.wait_for(Duration::try_from_secs_f64(timeout_ms / 1e3).unwrap_or(Duration::MAX)).map(drop)
    })
}

/// Asks a prediction to end with the status `cancelled`, and does not wait for that.
///
/// One that has not started never runs, and the CPU stops after its current step, which leaves your outputs
/// unspecified. One that has ended, or is running on a GPU, keeps its outcome.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_result_cancel(result: tachy_result) -> Status {
    guard(|| RESULTS.get(result).map(|object| object.pending.cancel()))
}
