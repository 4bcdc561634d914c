//! The caller's callback, as one task.

use std::slice;

use super::grid::Origin;
use super::step::{Context, Scratch, Step};
use crate::error::{Result, error};
use crate::kernel::{Custom, StageCall, StageCallback, StageTensor, View};

pub struct Callback {
    callback: StageCallback,
    /// The input, the parameters and the output.
    views: [View; 3],
}

impl Callback {
    pub fn new(code: &Custom, views: [&View; 3]) -> Result<Self> {
        let missing = || error!(NotImplemented, "it has only a shader, and the CPU needs a callback");
        Ok(Self { callback: code.callback.clone().ok_or_else(missing)?, views: views.map(View::clone) })
    }
}

impl Step for Callback {
    fn strategy(&self) -> String {
        "custom_callback".into()
    }

    fn tasks(&self) -> usize {
        1
    }

    fn calls_back(&self) -> bool {
        true
    }

    fn scratch_bytes(&self) -> usize {
        0
    }

    unsafe fn run(&self, _: usize, context: &Context, _: Scratch) {
        let [x, parameters, out] = &self.views;
        // An empty tensor may have no address.
        let start = |view: &View| match view.is_empty() {
            true => std::ptr::dangling_mut::<u64>().cast(),
            false => Origin::new(view).at(context, 0),
        };
        // SAFETY: the views are dense, the buffers hold them, and the output overlaps neither of the others.
        let (input, parameters, output) = unsafe {
            let read = |view: &View| slice::from_raw_parts(start(view), view.byte_range().len());
            (read(x), read(parameters), slice::from_raw_parts_mut(start(out), out.byte_range().len()))
        };
        let input = StageTensor { dtype: x.dtype, dims: &x.dims, bytes: input };
        let output = StageTensor { dtype: out.dtype, dims: &out.dims, bytes: output };
        if let Err(cause) = (self.callback)(StageCall { input, output, parameters }) {
            context.fail(error!(InvalidValue, "its callback failed: {cause}"));
        }
    }
}
