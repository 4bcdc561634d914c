//! A device's open command buffer, and the few before it that may still be running.
//!
//! Every command buffer starts with a barrier, so other work follows these kernels as soon as they are submitted.
#![expect(unsafe_code, reason = "calls Vulkan")]

use std::sync::{Arc, Mutex};

use ash::vk;
use smallvec::SmallVec;

use super::plan::{Pass, Plan};
use super::task::Task;
use super::{large, placement};
use crate::error::{Error, Result};
use crate::kernel::linear::Linear;
use crate::sync::lock;
use crate::vulkan::buffer::Buffer;
use crate::vulkan::commands::Commands;
use crate::vulkan::device::Device;
use crate::vulkan::dispatches::cut;
use crate::vulkan::hazards::Hazards;
use crate::vulkan::interface::{OPERANDS, Push};
use crate::vulkan::validation::check_validation;

/// How far the host may run ahead of the device, in submissions.
const FRAMES: usize = 4;
/// This many passes are submitted unasked, and so is this fraction of the most work that a submission may hold.
const GATHERED_PASSES: usize = 256;
const GATHERED_SHARE: u64 = 16;

/// One submission's commands and parameters.
struct Frame {
    commands: Commands,
    /// It runs first, and copies the parameters to where workgroups read them without crossing the bus.
    upload: vk::CommandBuffer,
    passes: vk::CommandBuffer,
    on_host: Buffer,
    on_device: Buffer,
}

/// What the open frame holds.
#[derive(Default)]
struct Gathered {
    passes: usize,
    bytes: usize,
    work: u64,
}

#[derive(Default)]
struct State {
    /// Each is made when it is first needed. They take turns, by the count of submissions.
    frames: Vec<Frame>,
    submissions: usize,
    open: Option<Gathered>,
    hazards: Hazards,
    /// A failure that may have lost earlier calls' kernels, and that no call which waits has reported.
    failure: Option<Error>,
    #[cfg(test)]
    barriers: usize,
}

pub struct Stream {
    state: Mutex<State>,
    device: Arc<Device>,
}

impl Frame {
    fn new(device: &Arc<Device>) -> Result<Self> {
        let (mut commands, bytes) = (Commands::new(device)?, device.adapter.capabilities.parameter_bytes);
        let (on_host, on_device) = (Buffer::on_host(device, bytes)?, Buffer::on_device(device, bytes)?);
        Ok(Self { upload: commands.allocate()?, passes: commands.allocate()?, commands, on_host, on_device })
    }
}

impl State {
    fn frame(&mut self) -> &mut Frame {
        &mut self.frames[self.submissions % FRAMES]
    }

    fn noting_failure(&mut self, outcome: Result<()>) -> Result<()> {
        outcome.inspect_err(|error| self.failure = self.failure.take().or_else(|| Some(error.clone())))
    }

    fn begin(&mut self, device: &Arc<Device>) -> Result<Gathered> {
        if self.frames.len() <= self.submissions % FRAMES {
            self.frames.push(Frame::new(device)?);
        }
        let finished = self.frame().commands.wait();
        self.noting_failure(finished)?;
        self.hazards.clear();
        let frame = self.frame();
        // SAFETY: the command buffer is this pool's, and has finished.
        unsafe { frame.commands.begin(frame.passes) }.map(|()| Gathered::default())
    }

    /// Copies a pass's parameters and lists into the open frame, after any barrier that it needs.
    fn place(&mut self, device: &Arc<Device>, round: &Task, pass: &Pass) -> Result<u64> {
        let mut gathered = self.open.take().map_or_else(|| self.begin(device), Ok)?;
        let touches: SmallVec<[_; OPERANDS + 2]> = round.touches().collect();
        let needs_barrier = self.hazards.needs_barrier(touches.iter());
        #[cfg(test)]
        (self.barriers += usize::from(needs_barrier));
        let frame = self.frame();
        if needs_barrier {
            // SAFETY: the frame is open.
            unsafe { frame.commands.recorder(frame.passes) }.barrier();
        }
        let (room, start) = (&mut frame.on_host.bytes_mut()[gathered.bytes..], frame.on_device.address);
        let address = placement::write(round, pass, room, start + gathered.bytes as u64);
        gathered.bytes += placement::bytes(round, pass);
        gathered.passes += 1;
        self.open = Some(gathered);
        Ok(address)
    }

    /// # Safety
    /// As for `Stream::enqueue`, and the pipeline is the pass's.
    unsafe fn record(&mut self, device: &Arc<Device>, round: &Task, pass: &Pass, pipeline: vk::Pipeline) -> Result<()> {
        let capabilities = &device.adapter.capabilities;
        let bytes = placement::bytes(round, pass);
        let mut placed = None;
        for groups in cut(pass.groups, pass.group_work, capabilities) {
            let (work, bytes) = (groups.len() as u64 * pass.group_work, if placed.is_some() { 0 } else { bytes });
            let overflows = |open: &Gathered| {
                open.work + work > capabilities.submission_work || open.bytes + bytes > capabilities.parameter_bytes
            };
            if self.open.as_ref().is_some_and(overflows) {
                self.submit()?;
                placed = None;
            }
            let params = placed.map_or_else(|| self.place(device, round, pass), Ok)?;
            placed = Some(params);
            let (frame, push) = (self.frame(), Push { params, first_group: groups.start as u32, padding: 0 });
            // SAFETY: the frame is open, and the pipeline is this device's.
            unsafe { frame.commands.recorder(frame.passes).dispatch(pipeline, push, groups.len() as u32) };
            self.open.as_mut().expect("the pass was placed").work += work;
        }
        let enough = |open: &Gathered| {
            open.passes >= GATHERED_PASSES || open.work >= capabilities.submission_work / GATHERED_SHARE
        };
        if self.open.as_ref().is_some_and(enough) { self.submit() } else { Ok(()) }
    }

    fn submit(&mut self) -> Result<()> {
        let Some(Gathered { bytes, .. }) = self.open.take() else { return Ok(()) };
        let Frame { commands, upload, passes, on_host, on_device } = self.frame();
        // SAFETY: the command buffers are this pool's, and `passes` is open. The frame is left alone until it has been
        // waited for, and those who enqueued the kernels vouch for their memory.
        let outcome = (|| unsafe {
            // An engine's host may wait for a semaphore and then read its own mapped buffer.
            commands.recorder(*passes).host_barrier();
            commands.end(*passes)?;
            commands.record(*upload, |recorder| recorder.copy((on_host, 0), (on_device, 0), bytes))?;
            commands.start([[*upload, *passes]].into_iter())
        })();
        self.submissions += 1;
        self.noting_failure(outcome)
    }

    /// Submits what is open, and if asked, waits for everything. A failure is kept for `report`.
    fn drain(&mut self, waits: bool) {
        self.submit().ok();
        for index in (0..self.frames.len()).filter(|_| waits) {
            let finished = self.frames[index].commands.wait();
            self.noting_failure(finished).ok();
        }
    }

    fn report(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }
}

impl Stream {
    pub fn new(device: &Arc<Device>) -> Self {
        Self { state: Mutex::default(), device: device.clone() }
    }

    /// # Safety
    /// As for `Backend::enqueue`.
    pub unsafe fn enqueue(&self, linear: &Linear, workspace: u64) -> Result<()> {
        let capabilities = &self.device.adapter.capabilities;
        let plan = Plan::new(linear, capabilities)?;
        for round in plan.rounds(workspace, placement::most_listed(capabilities)) {
            // Compiling is slow, so it comes before the lock.
            let passes = large::passes(&plan, &round, &self.device)?;
            let pipeline = |pass: &Pass| self.device.pipelines.get(pass.module, &pass.constants);
            let pipelines = passes.iter().map(pipeline).collect::<Result<SmallVec<[_; 2]>>>()?;
            let mut state = lock(&self.state);
            for (pass, pipeline) in passes.iter().zip(pipelines) {
                // SAFETY: passed on.
                unsafe { state.record(&self.device, &round, pass, pipeline) }?;
            }
        }
        check_validation()
    }

    /// Makes all that is submitted from now on follow the kernels enqueued so far.
    pub fn flush(&self) -> Result<()> {
        let mut state = lock(&self.state);
        state.drain(false);
        state.report()
    }

    /// Waits for the kernels enqueued so far.
    pub fn finish(&self) -> Result<()> {
        self.settle();
        lock(&self.state).report()
    }

    /// The same for those who cannot fail: an error is left for the next call that can.
    pub fn settle(&self) {
        lock(&self.state).drain(true);
    }

    /// Submissions and barriers so far.
    #[cfg(test)]
    pub fn counts(&self) -> [usize; 2] {
        let state = lock(&self.state);
        [state.submissions, state.barriers]
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.settle();
    }
}
