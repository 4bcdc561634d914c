//! An executor's working memory: how much it needs, and whose it is.
#![expect(unsafe_code, reason = "takes the caller's memory")]

use std::collections::HashMap;
use std::sync::Arc;

use super::binding::{Binding, Kept, planned};
use super::prepared::Prepared;
use super::{Executor, Input};
use crate::error::{Result, error};
use crate::handle::Handle;
use crate::handle::pointers::Place;
use crate::plan::{ARENA, PlannedOutput};
use crate::program::Port;
use crate::tensor::{Allowance, grow};

/// The memory that predictions on one set of input shapes take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryNeeds {
    /// The weights that the plan reads. A GPU gets one copy for all executors. The CPU reads the program's own,
    /// and adds only the transformed weights of some convolutions.
    pub weight_bytes: usize,
    /// Host memory for weights that planning transforms, which all plans and executors of the program share.
    pub transformed_bytes: usize,
    /// Intermediate tensors and the kernels' own space, in one block on the device.
    pub scratch_bytes: usize,
    /// What a GPU takes, on both sides together, to pass all inputs and outputs from and to host memory.
    pub staging_bytes: usize,
    /// All outputs together.
    pub output_bytes: usize,
}

impl MemoryNeeds {
    pub(super) fn of(prepared: &Prepared) -> Self {
        let Prepared { plan, schedule, .. } = prepared;
        let transformed = plan.derived.iter().map(|weights| &weights.transformed);
        let sizes: HashMap<_, _> = transformed.map(|storage| (Arc::as_ptr(storage), storage.size())).collect();
        Self {
            transformed_bytes: sizes.values().sum(),
            weight_bytes: plan.constants.iter().map(|storage| storage.size()).sum(),
            scratch_bytes: prepared.working_bytes(),
            staging_bytes: schedule.staging_bytes(ARENA + 1..plan.first_output() + plan.outputs.len()),
            output_bytes: plan.outputs.iter().map(PlannedOutput::bytes).sum(),
        }
    }
}

/// Memory on the device that holds nothing from one run to the next.
pub enum Working {
    Empty,
    /// With its size, at least the most that was asked for.
    Own(Place, usize),
    Lent(Kept),
}

// SAFETY: the place is memory that it owns, or that the caller has lent for use on any thread.
unsafe impl Send for Working {}

impl Working {
    pub fn reserve(&mut self, handle: &Handle, bytes: usize) -> Result<()> {
        match self {
            Self::Lent(lent) if lent.bytes < bytes => {
                Err(error!(MemoryError, "{bytes} bytes are needed, and the caller's scratch has {}", lent.bytes))
            }
            Self::Lent(lent) => lent.check(),
            Self::Own(_, size) if *size >= bytes => Ok(()),
            _ => {
                // The old block goes first, to make room.
                let old = if let Self::Own(_, size) = std::mem::replace(self, Self::Empty) { size } else { 0 };
                *self = grow(old, bytes, |bytes| Ok(Self::Own(handle.place_of(handle.reserve(bytes)?), bytes)))?;
                Ok(())
            }
        }
    }

    pub fn place(&self) -> &Place {
        match self {
            Self::Own(place, _) | Self::Lent(Kept { place, .. }) => place,
            Self::Empty => unreachable!("it is reserved before it is used"),
        }
    }

    /// Fails if the caller gave some of these bytes for a tensor too.
    pub fn refuse_overlaps(&self, tensors: &[Binding], ports: &[Port]) -> Result<()> {
        let Self::Lent(lent) = self else { return Ok(()) };
        let overlaps = |tensor: &Binding| {
            tensor.span().is_some_and(|span| span.start < lent.span().end && lent.span().start < span.end)
        };
        match tensors.iter().position(overlaps) {
            Some(index) => Err(error!(InvalidPointer, "{:?} overlaps the scratch", ports[index].name)),
            None => Ok(()),
        }
    }
}

impl Executor {
    /// Plans for inputs as [`Executor::plan`] does, but neither uploads weights nor takes working memory.
    ///
    /// It fails, naming the node, if a computed value decides a shape or a branch.
    pub fn memory_needs(&self, inputs: &[Input]) -> Result<MemoryNeeds> {
        self.measure(inputs.iter().cloned().map(Ok))
    }

    pub(crate) fn measure<'a>(&self, inputs: impl Iterator<Item = Result<Input<'a>>>) -> Result<MemoryNeeds> {
        let mut bindings = Binding::for_each(self.program.inputs());
        self.states.bind(&self.program, &mut bindings, inputs, false)?;
        let (_heap, _allowance) = (self.handle.heap.enter(), Allowance::start(self.program.0.graph.balance));
        bindings.iter().for_each(|input| Allowance::grant(input.bytes()));
        let (planner, inputs) = (self.program.planner(self.options.optimize), planned(&self.program, &bindings)?);
        let lowered = planner.require_whole(&inputs, "so its needs are not known beforehand")?;
        Ok(MemoryNeeds::of(&Prepared::without_weights(planner.graph, &self.handle, lowered, &self.options)?))
    }

    /// Makes predictions work in the caller's memory, or with a null `start` in the executor's own again.
    ///
    /// # Safety
    /// `start` is null or has `bytes` that, until they are replaced, nothing else uses during a prediction.
    pub unsafe fn set_scratch(&mut self, start: *mut u8, bytes: usize) -> Result<()> {
        self.working = match start.is_null() {
            true => Working::Empty,
            false => {
                let place = self.handle.find_working(start, bytes).map_err(|error| error.context("the scratch"))?;
                Working::Lent(Kept { start, bytes, place })
            }
        };
        Ok(())
    }

    /// Frees the working memory, which the next prediction takes again. Plans, weights, state and lent scratch stay.
    pub fn clear(&mut self) {
        if let Working::Own(..) = self.working {
            self.working = Working::Empty;
        }
        self.inputs.iter_mut().chain(&mut self.outputs).for_each(|binding| *binding = Binding::default());
        self.states.free_spares();
        self.flow.spares.clear();
        self.plans.iter_mut().chain(self.flow.plans()).for_each(|prepared| prepared.schedule.release_staging());
    }
}
