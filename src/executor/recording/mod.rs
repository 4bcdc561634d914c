//! Predictions and BLAS calls that are prepared once, and then written into the engine's command buffers.
#![expect(unsafe_code, reason = "commands run on the engine's memory")]

mod network;

use std::ffi::CString;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard};

use ash::vk;

pub use self::network::{Argument, Source};
use self::network::{Bound, Network};
use super::{Input, Program};
use crate::error::{Result, error};
use crate::handle::Handle;
use crate::handle::pointers::Held;
use crate::sync::lock;
use crate::tensor::DType;
use crate::vulkan::{self, Capture, Part, Slot};

const MAX_SLOTS: usize = 64;

pub struct RecordOptions {
    slots: usize,
    /// Whether slots go without their own copy of each input and output, which images and unwanted outputs need.
    pointers_only: bool,
}

impl RecordOptions {
    pub fn new(slots: usize, pointers_only: bool) -> Result<Self> {
        match slots {
            1..=MAX_SLOTS => Ok(Self { slots, pointers_only }),
            _ => Err(error!(InvalidValue, "{slots} slots were asked for; the limit is {MAX_SLOTS}")),
        }
    }
}

pub struct Step {
    /// The ONNX nodes whose work it does, or the routine.
    pub name: CString,
    /// In arithmetic operations, with memory traffic at its worth in them.
    pub work: u64,
}

/// Some steps in one slot, and the inputs and outputs of their prediction.
pub struct Job<Arguments> {
    pub slot: usize,
    pub first_step: usize,
    /// `None` is all that are left.
    pub step_count: Option<usize>,
    /// The inputs, and the outputs.
    pub arguments: [Arguments; 2],
}

/// Fields drop in order, and the first waits for any work that uses the rest.
struct Frame {
    slot: Slot,
    bound: Bound,
    /// Where the prediction in progress goes on.
    next_step: usize,
    /// The caller's memory that a submission may still be using.
    in_use: Held,
}

/// All that recording needs. Fields drop in order, so the frames wait before their memory goes.
pub struct Recordable {
    pub steps: Vec<Step>,
    frames: Vec<Mutex<Frame>>,
    network: Option<Network>,
    /// The caller's memory that captured calls use.
    captured: Held,
    handle: Handle,
}

impl Recordable {
    /// Plans, compiles, uploads and allocates for inputs of these types and shapes.
    pub fn of_program<'a>(
        handle: &Handle,
        program: &Program,
        inputs: impl Iterator<Item = Result<Input<'a>>>,
        options: &RecordOptions,
    ) -> Result<Self> {
        vulkan::find(&*handle.backend)?.require_adopted()?;
        let network = Network::new(handle, program, inputs)?;
        let slots = (0..options.slots).map(|_| network.slot(handle, options.pointers_only)).collect::<Result<_>>()?;
        Ok(Self::new(handle, slots, Some(network), Held::default()))
    }

    /// `held` is the memory that the calls work on.
    pub fn of_calls(handle: &Handle, calls: Capture, held: Held, options: &RecordOptions) -> Result<Self> {
        let slots = calls.finish(vulkan::find(&*handle.backend)?, options.slots)?;
        Ok(Self::new(handle, slots.into_iter().map(|slot| (slot, Bound::default())).collect(), None, held))
    }

    fn new(handle: &Handle, slots: Vec<(Slot, Bound)>, network: Option<Network>, captured: Held) -> Self {
        let script = slots[0].0.script();
        let name =
            |step: usize| network.as_ref().map_or_else(|| script.labels[step].clone(), |network| network.label(step));
        let steps = (0..script.steps).map(|step| Step { name: name(step), work: script.work(step) }).collect();
        let frame = |(slot, bound)| Mutex::new(Frame { slot, bound, next_step: 0, in_use: Held::default() });
        Self { steps, frames: slots.into_iter().map(frame).collect(), network, captured, handle: handle.clone() }
    }

    /// The type and shape of each output.
    pub fn outputs(&self) -> impl Iterator<Item = (DType, &[usize])> {
        self.network.iter().flat_map(Network::outputs)
    }

    fn frame(&self, slot: usize) -> Result<MutexGuard<'_, Frame>> {
        let missing = || error!(InvalidValue, "there is no slot {slot}; the count is {}", self.frames.len());
        self.frames.get(slot).map(lock).ok_or_else(missing)
    }

    fn steps_of<Arguments>(&self, job: &Job<Arguments>) -> Result<Range<usize>> {
        let (first, all) = (job.first_step, self.steps.len());
        let end = job.step_count.map_or(all.max(first), |count| first.saturating_add(count));
        if end > all {
            return Err(error!(InvalidValue, "steps {first} to {end} pass the count of {all}"));
        }
        Ok(first..end)
    }

    /// Checks the job, and has `write` put its commands somewhere. Nothing is written after an error.
    fn run<'a>(
        &self,
        frame: &mut Frame,
        mut job: Job<impl Iterator<Item = Result<Argument<'a>>>>,
        keeps_memory: bool,
        write: impl FnOnce(&mut Slot, &Part) -> Result<()>,
    ) -> Result<()> {
        let (steps, Frame { slot, bound, next_step, in_use }) = (self.steps_of(&job)?, frame);
        match &self.network {
            Some(_) if ![0, *next_step].contains(&steps.start) => {
                let first = steps.start;
                return Err(error!(InvalidValue, "slot {} goes on at step {next_step}, not at {first}", job.slot));
            }
            Some(network) => {
                let in_use = keeps_memory.then_some(in_use);
                network.bind(&self.handle, bound, job.arguments, steps.start == 0, in_use)?;
            }
            None if job.arguments.iter_mut().any(|arguments| arguments.next().is_some()) => {
                return Err(error!(InvalidValue, "captured calls keep their own pointers, and take no others"));
            }
            None if !self.captured.is_live() => {
                return Err(error!(InvalidPointer, "memory that the captured calls use has been freed"));
            }
            None => {}
        }
        // A prediction whose commands fail to be written cannot go on.
        *next_step = 0;
        write(slot, &bound.part(steps.clone()))?;
        *next_step = if steps.end == self.steps.len() { 0 } else { steps.end };
        Ok(())
    }

    /// Writes the job into the engine's command buffer. It never submits, waits, allocates or compiles.
    ///
    /// # Safety
    /// As for `Slot::record`, and each image is as it is described.
    pub unsafe fn record<'a>(
        &self,
        commands: vk::CommandBuffer,
        job: Job<impl Iterator<Item = Result<Argument<'a>>>>,
    ) -> Result<()> {
        // SAFETY: the buffers have been checked, and the rest is passed on.
        self.run(&mut *self.frame(job.slot)?, job, false, |slot, part| unsafe { slot.record(commands, part) })
    }

    /// Starts the job on the handle's queue. It waits only for the slot's last submission.
    ///
    /// # Safety
    /// Each image is as it is described, and outlives the work. No recorded commands of the slot are pending.
    pub unsafe fn submit<'a>(&self, job: Job<impl Iterator<Item = Result<Argument<'a>>>>) -> Result<()> {
        let mut frame = self.frame(job.slot)?;
        frame.wait()?;
        // SAFETY: the slot is idle, and the buffers have been checked and are held.
        self.run(&mut frame, job, true, |slot, part| unsafe { slot.submit(part) })
    }

    /// Waits for what `submit` started in a slot, and tells whether its last finished prediction met a bad index.
    pub fn finish(&self, slot: usize) -> Result<()> {
        let mut frame = self.frame(slot)?;
        frame.wait()?;
        let named = |error| self.network.iter().fold(error, |error, network| network.name_nodes(error));
        frame.slot.outcome().map_err(named)
    }
}

impl Frame {
    fn wait(&mut self) -> Result<()> {
        let finished = self.slot.wait();
        self.in_use = Held::default();
        finished
    }
}
