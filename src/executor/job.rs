//! An asynchronous prediction's tensors, from the call that starts it to its run.
#![expect(unsafe_code, reason = "keeps the caller's pointers")]

use super::arguments::Delivered;
use super::binding::{Binding, Kept, bind_given};
use super::flow::Watch;
use super::parts::Progress;
use super::{Executor, Input, Output, Prediction, Program};
use crate::error::{Error, Result, error};
use crate::program::Port;
use crate::tensor::DType;

/// Which inputs are read where they lie. The others are copied when the prediction is started.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum InPlace {
    Nothing,
    /// Those in memory that Tachy allocated or was told of, which it can keep alive.
    Allocations,
    Everything,
}

/// The caller's memory for one output.
struct Target {
    dtype: Option<DType>,
    /// Only its start is checked before the output's size is known.
    start: Kept,
    bytes: usize,
    row_stride_bytes: usize,
}

pub struct Job {
    /// One that is not given has been copied to its stand-in, or is state that was left out.
    pub inputs: Vec<Binding>,
    is_left_out: Vec<bool>,
    /// For each of the program's outputs; empty if they all go to new memory.
    targets: Vec<Option<Target>>,
}

impl Job {
    /// Checks what can be checked without a plan. `bindings` has one for each input, none of them given.
    pub fn new<'a>(
        program: &Program,
        mut bindings: Vec<Binding>,
        inputs: impl Iterator<Item = Result<Input<'a>>>,
        outputs: &[Output],
        in_place: InPlace,
        is_state: &[bool],
    ) -> Result<Self> {
        bind_given(program, &mut bindings, inputs, true, is_state)?;
        let is_left_out = bindings.iter().map(|binding| !binding.is_given()).collect();
        let (ports, mut targets) = (program.outputs(), Vec::new());
        for (position, &Output { name, dtype, data, bytes, row_stride_bytes, .. }) in outputs.iter().enumerate() {
            targets.resize_with(ports.len(), || None);
            let index = program.0.output_index.find(ports, name, position)?;
            let start = Kept::new(data, bytes.min(1)).map_err(naming("output", &ports[index]))?;
            if targets[index].replace(Target { dtype, start, bytes, row_stride_bytes }).is_some() {
                return Err(error!(InvalidValue, "output {:?} is given twice", ports[index].name));
            }
        }
        for (binding, port) in bindings.iter_mut().zip(program.inputs()).filter(|(binding, _)| binding.is_given()) {
            let is_allocation = binding.given.as_ref().is_some_and(|given| given.place.allocation().is_some());
            if in_place == InPlace::Nothing || (in_place == InPlace::Allocations && !is_allocation) {
                binding.fetch().map_err(naming("input", port))?;
                binding.release();
            }
        }
        Ok(Self { inputs: bindings, is_left_out, targets })
    }

    /// # Safety
    /// The outputs, and the inputs that were left in place, are still as they were promised to be.
    pub unsafe fn run(&self, executor: &mut Executor, progress: Progress) -> Result<Prediction> {
        let program = executor.program.clone();
        let given = self.inputs.iter().zip(program.inputs()).zip(&self.is_left_out).filter(|(_, left_out)| !**left_out);
        let inputs = given.map(|((input, port), _)| {
            input.given.iter().try_for_each(Kept::check).map_err(naming("input", port))?;
            let data = input.given.as_ref().map_or_else(|| input.fetched().as_ptr(), |given| given.start);
            // SAFETY: it is our copy, or the caller's promise.
            let values = unsafe { Input::from_raw(input.dtype, &input.dims, data, input.bytes()) };
            Ok(values.named(&port.name).with_row_stride(input.row_stride.unwrap_or(0)))
        });
        let mut call = executor.call_watched(inputs, true, Watch { progress: Some(progress), journal: None })?;
        // A GPU would be slowed by stopping to ask.
        call.progress = Some(progress).filter(|_| !call.executor.handle.is_on_gpu());
        if self.targets.is_empty() {
            return call.run_into_new(None);
        }
        let mut delivered = Vec::new();
        for (index, (target, port)) in self.targets.iter().zip(program.outputs()).enumerate() {
            let row_stride_bytes = target.as_ref().map_or(0, |target| target.row_stride_bytes);
            if let Some(Target { dtype, start, bytes, .. }) = target {
                start.check().map_err(naming("output", port))?;
                // SAFETY: promised by the caller.
                let output = unsafe { Output::from_raw(*dtype, start.start, *bytes) };
                call.bind_output(index, &mut output.with_row_stride(row_stride_bytes))?;
            }
            let (dtype, dims) = call.output_shape(index);
            let address = target.as_ref().map_or(0, |target| target.start.start.expose_provenance());
            delivered.push(Delivered { dtype, dims: dims.into(), address, row_stride_bytes });
        }
        Ok(Prediction { elapsed: call.run(None)?, delivered, ..Prediction::default() })
    }
}

fn naming(role: &str, port: &Port) -> impl Fn(Error) -> Error {
    move |error| error.context(format_args!("{role} {:?}", port.name))
}
