//! Outputs that stay on the device, and are the next prediction's inputs.
//!
//! A prediction appends to a value or writes the new one to a spare block. Only `commit` makes either count.
#![expect(unsafe_code, reason = "runs a copy on the caller's memory")]

mod ahead;
mod pairs;

use std::sync::Arc;

use super::binding::{Binding, bind_given, fetch_deciding};
use super::memory::Working;
use super::{Executor, Input, Output, Program};
use crate::error::{Result, error};
use crate::handle::{Handle, location_of};
use crate::kernel::{Expr, Kernel, Room, View};
use crate::ops::{State, Update};
use crate::program::Dim;
use crate::tensor::{DType, Dims};

struct Value {
    dtype: DType,
    dims: Dims,
    /// How it was made.
    update: Update,
}

struct Pair {
    input: usize,
    output: usize,
    value: Option<Value>,
    block: Working,
    spare: Working,
}

#[derive(Default)]
pub struct States {
    pairs: Vec<Pair>,
    /// For each input, whether it is state.
    pub inputs: Arc<[bool]>,
    outputs: Vec<bool>,
}

impl States {
    pub fn new(program: &Program, patterns: &[(String, String)]) -> Result<Self> {
        let (mut inputs, mut outputs) = (vec![false; program.inputs().len()], vec![false; program.outputs().len()]);
        let pair = |(input, output): (usize, usize)| {
            (inputs[input], outputs[output]) = (true, true);
            Pair { input, output, value: None, block: Working::Empty, spare: Working::Empty }
        };
        let pairs = pairs::resolve(program, patterns).map_err(|error| error.context("the state"))?;
        Ok(Self { pairs: pairs.into_iter().map(pair).collect(), inputs: inputs.into(), outputs })
    }

    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }

    pub fn keeps(&self, output: usize) -> bool {
        self.outputs[output]
    }

    /// Binds the `given` inputs and the state that they leave out, and fetches those that decide a shape.
    pub fn bind<'a>(
        &self,
        program: &Program,
        inputs: &mut [Binding],
        given: impl Iterator<Item = Result<Input<'a>>>,
        to_run: bool,
    ) -> Result<()> {
        bind_given(program, inputs, given, to_run, &self.inputs)?;
        for pair in &self.pairs {
            let (port, binding) = (&program.inputs()[pair.input], &mut inputs[pair.input]);
            let kept = pair.value.as_ref().filter(|_| !binding.is_given());
            if let Some(Value { dtype, dims, .. }) = kept {
                (binding.dtype, binding.row_stride) = (*dtype, None);
                binding.dims.clone_from(dims);
                binding.set_own(pair.block.place());
            }
            let is_fixed = |axis| matches!(port.dims.iter().flatten().nth(axis), Some(Dim::Fixed(_)));
            binding.state = Some(State {
                output: pair.output,
                is_free: std::array::from_fn(|axis| !is_fixed(axis)),
                is_kept: kept.is_some(),
                room: kept.and_then(|value| value.update.room),
            });
        }
        for &Pair { input, .. } in &self.pairs {
            if !inputs[input].is_given() {
                let port = &program.inputs()[input];
                let zeros = pairs::first_value(port, program.inputs(), inputs)?;
                inputs[input].set_input(port, &Input::from(&zeros), true)?;
                inputs[input].zeros = Some(zeros);
            }
        }
        fetch_deciding(program, inputs)
    }

    /// Gives memory to the outputs, whose types and shapes are set.
    pub fn locate(
        &mut self,
        handle: &Handle,
        program: &Program,
        inputs: &[Binding],
        outputs: &mut [Binding],
        updates: &[Update],
    ) -> Result<()> {
        for Pair { input, output, block, spare, .. } in &mut self.pairs {
            let (port, binding, update) = (&program.inputs()[*input], &mut outputs[*output], updates[*output]);
            let naming = |error: crate::Error| error.context(format_args!("the new value of state {:?}", port.name));
            Binding::check_fit(port, binding.dtype, &binding.dims).map_err(naming)?;
            let is_passed_on = update.keeps_old && update.room.is_none();
            if inputs[*input]
                .zeros
                .as_ref()
                .is_some_and(|zeros| is_passed_on || !pairs::is_good_start(zeros.dims(), &binding.dims))
            {
                return Err(pairs::needs_first_value(port));
            }
            if !update.in_place {
                let stored = update.room.map_or_else(|| binding.dims.clone(), |room| room.around(&binding.dims));
                spare.reserve(handle, stored.iter().product::<usize>() * binding.dtype.size()).map_err(naming)?;
            }
            binding.set_own(if update.in_place { block.place() } else { spare.place() });
        }
        Ok(())
    }

    /// After a run that has succeeded.
    pub fn commit(&mut self, outputs: &[Binding], updates: &[Update]) {
        for pair in &mut self.pairs {
            let (Binding { dtype, dims, .. }, update) = (&outputs[pair.output], updates[pair.output]);
            if !update.in_place {
                std::mem::swap(&mut pair.block, &mut pair.spare);
                if update.keeps_old {
                    pair.spare = Working::Empty;
                }
            }
            pair.value = Some(Value { dtype: *dtype, dims: dims.clone(), update });
        }
    }

    pub fn free_spares(&mut self) {
        self.pairs.iter_mut().for_each(|pair| pair.spare = Working::Empty);
    }
}

impl Executor {
    /// Forgets the state and frees its memory. The next prediction starts as the first did.
    pub fn reset_state(&mut self) {
        self.states.free_spares();
        self.states.pairs.iter_mut().for_each(|pair| (pair.value, pair.block) = (None, Working::Empty));
    }

    /// Keeps the first `length` entries of all state that is appended to. State that is only passed on stays.
    ///
    /// If there are fewer, or the last prediction computed some state anew, it fails and changes nothing.
    pub fn rewind_state(&mut self, length: usize) -> Result<()> {
        let mut has_entries = false;
        for Pair { input, value, .. } in &self.states.pairs {
            let (name, Some(Value { dims, update, .. })) = (&self.program.inputs()[*input].name, value) else {
                continue;
            };
            if !update.keeps_old {
                return Err(error!(InvalidValue, "state {name:?} was computed anew, so its earlier values are gone"));
            }
            if let Some(len) = update.room.map(|room| dims[room.axis]).filter(|&len| len < length) {
                return Err(error!(InvalidSize, "state {name:?} has {len} entries, so {length} cannot be kept"));
            }
            has_entries |= update.room.is_some();
        }
        if length > 0 && !has_entries {
            return Err(error!(InvalidSize, "no state has been appended to, so {length} entries cannot be kept"));
        }
        for Value { dims, update, .. } in self.states.pairs.iter_mut().filter_map(|pair| pair.value.as_mut()) {
            update.room.inspect(|&Room { axis, .. }| dims[axis] = length);
        }
        Ok(())
    }

    fn kept(&self, name: &str) -> Result<(&Value, &Working)> {
        let input = self.program.0.input_index.find(self.program.inputs(), Some(name), 0)?;
        match self.states.pairs.iter().find(|pair| pair.input == input) {
            Some(Pair { value: Some(value), block, .. }) => Ok((value, block)),
            Some(_) => Err(error!(NotReady, "state {name:?} has no value before the first prediction")),
            None => Err(error!(InvalidValue, "input {name:?} is not state")),
        }
    }

    /// The type and shape of the state that the next prediction would take for this input.
    pub fn state_shape(&self, input: &str) -> Result<(DType, &[usize])> {
        self.kept(input).map(|(value, _)| (value.dtype, &value.dims[..]))
    }

    /// Copies that state. Given as the input of a prediction, on any executor, the copy takes the state's place.
    pub fn read_state(&self, input: &str, target: &mut Output) -> Result<()> {
        let (handle, (Value { dtype, dims, update }, block)) = (&self.handle, self.kept(input)?);
        let (_heap, mut binding) = (handle.heap.enter(), Binding::default());
        (binding.dtype, binding.dims) = (*dtype, dims.clone());
        binding.set_output(target).map_err(|error| error.context(format_args!("state {input:?}")))?;
        target.dims.clone_from(dims);
        if dims.contains(&0) {
            return Ok(());
        }
        binding.locate(handle, binding.keeps_padding(handle))?;
        let source = View::dense(1, *dtype, dims).with_room(update.room);
        let mut copy = handle.backend.prepare(&[Kernel::map(Expr::copy_of(source), binding.view())])?;
        let scratch = handle.reserve(copy.scratch_bytes())?;
        // SAFETY: the binding has checked the target, and the caller has no pointer into the block.
        unsafe { copy.run(&[&binding.place(), block.place()].map(location_of), scratch.location(), None)? };
        binding.deliver()
    }
}
