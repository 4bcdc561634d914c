//! What one frame in flight needs to write a script into the engine's command buffer, or to submit it without waiting.
//!
//! Addresses travel inside the command buffer, so recording touches no memory that earlier commands may be reading.
#![expect(unsafe_code, reason = "calls Vulkan")]

use std::ops::Range;
use std::sync::Arc;

use ash::vk;

use super::commands::{Commands, Recorder};
use super::device::Device;
use super::dispatches::{Dispatch, submissions};
use super::image::ImageCopy;
use super::linear::Stream;
use super::parameters::Parameters;
use super::script::Script;
use crate::error::Result;
use crate::kernel::{Location, Memory};

/// Some steps, and what they work on. Only step 0 takes the buffers and reads images, and only the last writes them.
pub struct Part<'a> {
    pub steps: Range<usize>,
    pub buffers: &'a [Location],
    pub images: &'a [ImageCopy],
}

/// A network's parameters, which are on the device already.
pub struct Movable {
    pub parameters: Parameters,
    /// The buffer of each usage, if it may be elsewhere in each run.
    pub buffers: Vec<Option<usize>>,
}

pub struct Contents {
    pub script: Script,
    /// Without it, the script holds whole addresses.
    pub movable: Option<Movable>,
    /// Memory that only the script knows of.
    pub _kept: Vec<Arc<dyn Memory>>,
}

impl Contents {
    /// Writes some of the part's dispatches after a barrier, with its `start` and its `end` if they are among them.
    fn write(&self, recorder: &Recorder, part: &Part, dispatches: &[Dispatch], [start, end]: [bool; 2]) {
        let copy_images = |written| {
            part.images.iter().filter(|copy| copy.writes_image == written).for_each(|copy| recorder.copy_image(copy));
        };
        if let Some(Movable { parameters, buffers }) = self.movable.as_ref().filter(|_| start && part.steps.start == 0)
        {
            parameters.record_changes(recorder, |usage| Some(part.buffers[buffers[usage]?].address()));
            copy_images(false);
            recorder.barrier();
        }
        let params = self.movable.as_ref().map_or(0, |movable| movable.parameters.address());
        // SAFETY: a slot makes its recorders on the script's device.
        unsafe { self.script.record(recorder, dispatches, params, |_| {}) };
        if let Some(Movable { parameters, .. }) = &self.movable
            && end
            && part.steps.end == self.script.steps
        {
            recorder.barrier();
            copy_images(true);
            if parameters.can_fault() {
                parameters.record_fault_download(recorder);
                recorder.host_barrier();
            }
        }
    }
}

pub struct Slot {
    contents: Contents,
    commands: Commands,
    /// For `submit`: one for each submission of the whole script.
    own: Vec<vk::CommandBuffer>,
    stream: Arc<Stream>,
    device: Arc<Device>,
}

impl Slot {
    pub(super) fn new(device: &Arc<Device>, stream: &Arc<Stream>, contents: Contents) -> Result<Self> {
        let mut commands = Commands::new(device)?;
        let own: Vec<_> =
            submissions(&contents.script.dispatches).map(|_| commands.allocate()).collect::<Result<_>>()?;
        if let Some(Movable { parameters, .. }) = &contents.movable {
            // SAFETY: the command buffer is new, and the copy is between the parameters' own buffers.
            unsafe {
                commands.record(own[0], |recorder| parameters.record_upload(recorder))?;
                commands.execute([[own[0]]].into_iter())?;
            }
        }
        Ok(Self { contents, commands, own, stream: stream.clone(), device: device.clone() })
    }

    pub fn script(&self) -> &Script {
        &self.contents.script
    }

    /// It calls nothing but `vkCmd` functions, and takes no lock.
    ///
    /// # Safety
    /// `raw` is this device's, and is recording for a compute queue outside a render pass. The buffers hold their
    /// views. They, the images and `self` outlive the commands, which run in order with the slot's others.
    pub unsafe fn record(&self, raw: vk::CommandBuffer, part: &Part) -> Result<()> {
        self.device.require_alive()?;
        // SAFETY: passed on.
        let recorder = unsafe { Recorder::borrowing(&self.device, raw) };
        recorder.barrier();
        self.contents.write(&recorder, part, self.contents.script.of(part.steps.clone()), [true; 2]);
        Ok(())
    }

    /// Starts the part on the device's queue, after the kernels enqueued so far.
    ///
    /// # Safety
    /// `wait` has been called since the last `submit`. The buffers hold their views, and they and the images are alive
    /// until it is called again or the slot is dropped.
    pub unsafe fn submit(&mut self, part: &Part) -> Result<()> {
        self.stream.flush()?;
        let all = self.contents.script.of(part.steps.clone());
        let used = &self.own[..submissions(all).count()];
        // SAFETY: the command buffers are this pool's and idle; the rest is passed on.
        unsafe {
            for ((number, dispatches), &raw) in submissions(all).enumerate().zip(used) {
                let ends = [number == 0, number + 1 == used.len()];
                self.commands.record(raw, |recorder| {
                    self.contents.write(recorder, part, dispatches, ends);
                    recorder.host_barrier();
                })?;
            }
            self.commands.start(used.chunks(1))
        }
    }

    /// Waits for what `submit` started.
    pub fn wait(&mut self) -> Result<()> {
        self.commands.wait()
    }

    /// How the last run that has finished went. An index out of range is an error that carries its step.
    pub fn outcome(&mut self) -> Result<()> {
        self.device.require_alive()?;
        self.contents.movable.as_mut().map_or(Ok(()), |movable| movable.parameters.check_faults())
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        // Even after an error nothing is pending, and there is no one left to tell.
        let _ = self.wait();
    }
}
