//! The results of predictions.

use std::ffi::{CString, c_char};
use std::sync::Arc;

use once_cell::race::OnceBox;

use super::boundary::{Out, c_string, guard};
use super::numbers::nth;
use super::objects::Table;
use super::program::PortNames;
use super::tensor::tachy_tensor;
use crate::error::Status;
use crate::executor::{Delivered, Pending};

/// What a `tachy_result` stands for.
pub struct tachy_result_s;
/// The outputs of one prediction, in memory that it owns. It may outlive its executor.
pub type tachy_result = *mut tachy_result_s;

pub(super) static RESULTS: Table<tachy_result_s, ResultObject> = Table::new("result");

pub(super) struct ResultObject {
    pub pending: Pending,
    has_callback: bool,
    outputs: Arc<[PortNames]>,
    description: OnceBox<CString>,
}

impl ResultObject {
    pub fn new(pending: Pending, has_callback: bool, outputs: Arc<[PortNames]>) -> Self {
        Self { pending, has_callback, outputs, description: OnceBox::new() }
    }
}

/// Describes output `index` of a result, in the program's order. The name and the values live as long as the result.
///
/// For an asynchronous prediction it gives `not_ready` until there is an outcome, and then its status. If that wrote to
/// your memory, `data` is your pointer, or null for an output that you left out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_result_output(result: tachy_result, index: usize, tensor: *mut tachy_tensor) -> Status {
    guard(|| {
        // SAFETY: the caller gives `tensor` to be written.
        let (object, out) = (RESULTS.get(result)?, unsafe { Out::new(tensor, "tensor") }?);
        let (name, prediction) = (&nth(&object.outputs, index, "output")?.name, object.pending.outcome()?);
        out.set(match prediction.outputs.get(index) {
            Some(own) => tachy_tensor::new(name, own.dtype(), own.dims(), own.bytes().as_ptr()),
            None => {
                let &Delivered { dtype, ref dims, address, row_stride_bytes } =
                    nth(&prediction.delivered, index, "output")?;
                let dense = tachy_tensor::new(name, dtype, dims, std::ptr::with_exposed_provenance(address));
                let bytes = match dims.first().filter(|_| row_stride_bytes != 0 && dense.bytes != 0) {
                    Some(rows) => (rows - 1) * row_stride_bytes + dense.bytes / rows,
                    None => dense.bytes,
                };
                tachy_tensor { bytes, row_stride_bytes, ..dense }
            }
        })
    })
}

/// Gives the wall-clock time of the prediction, with any planning and copying, in milliseconds.
///
/// The time that an asynchronous one spent in the queue is not part of it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_result_elapsed_ms(result: tachy_result, elapsed_ms: *mut f64) -> Status {
    guard(|| {
        let elapsed = RESULTS.get(result)?.pending.outcome()?.elapsed;
        // SAFETY: the caller gives `elapsed_ms` to be written.
        unsafe { Out::new(elapsed_ms, "elapsed_ms") }?.set(elapsed.as_secs_f64() * 1e3)
    })
}

/// Gives a few lines for a log, in UTF-8: the time, and each output's name, type, shape, some values and range.
///
/// The string lives as long as the result. A prediction that has failed or not ended gives its status.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_result_description(result: tachy_result, text: *mut *const c_char) -> Status {
    guard(|| {
        // SAFETY: the caller gives `text` to be written.
        let (object, out) = (RESULTS.get(result)?, unsafe { Out::new(text, "text") }?);
        let (prediction, names) =
            (object.pending.outcome()?, object.outputs.iter().map(|port| port.name.to_string_lossy()));
        out.set(object.description.get_or_init(|| Box::new(c_string(&prediction.describe(names)))).as_ptr())
    })
}

/// Destroys a result and frees its values.
///
/// A prediction that has not ended is cancelled, and this waits until it has and its callback has returned. In a
/// callback it waits only until the prediction no longer uses your memory; its callback follows. One that is still in
/// the queue and has no callback is not waited for.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_destroy_result(result: tachy_result) -> Status {
    guard(|| {
        RESULTS.get(result).map(|object| object.pending.abandon(object.has_callback))?;
        RESULTS.remove(result)
    })
}
