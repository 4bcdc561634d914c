//! A list of kernels as command buffers that are recorded once and replayed.
//!
//! A run submits the parameters if they changed, the host's inputs, the passes, and the copies back. Every command
//! buffer starts with a barrier, which orders those stages, and one run after another.
#![expect(unsafe_code, reason = "calls Vulkan")]

use std::any::Any;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ash::vk;
use smallvec::SmallVec;

use super::commands::{Commands, Recorder};
use super::device::Device;
use super::dispatches;
use super::linear::Stream;
use super::lower::{Pass, SCRATCH, Strategy};
use super::parameters::{Parameters, Patch, STRIDE};
use super::script::{Compiled, Script, label};
use super::slot::{Contents, Movable, Slot};
use super::staging::{Area, Staging, Usage};
use super::timestamps::Timestamps;
use super::validation::check_validation;
use crate::error::Result;
use crate::kernel::{Dispatches, Location, Schedule, SharedStaging};
use crate::sync::lock;

pub struct RecordedSchedule {
    commands: Commands,
    upload_parameters: vk::CommandBuffer,
    /// One for each submission.
    recorded: Arc<[vk::CommandBuffer]>,
    /// Recorded anew for each range of steps.
    partial: Vec<vk::CommandBuffer>,
    /// The same with a barrier and a timestamp after each step, recorded when times are first asked for.
    timed: Option<(Vec<vk::CommandBuffer>, Timestamps)>,
    staging: Staging,
    area: Arc<Mutex<Area>>,
    parameters: Parameters,
    script: Script,
    /// How each pass computes.
    strategies: Vec<Strategy>,
    /// Where each usage's buffer is in the current run.
    locations: Vec<Location>,
    stream: Arc<Stream>,
    device: Arc<Device>,
}

/// The buffers that the passes use, and the tensors that point into them.
fn collect_usages(passes: &[Pass]) -> (Vec<Usage>, Vec<Patch>) {
    let (mut usages, mut patches, mut known) = (Vec::new(), Vec::new(), HashMap::new());
    for (index, pass) in passes.iter().enumerate() {
        for binding in &pass.bindings {
            let usage = *known.entry(binding.touch.buffer).or_insert_with(|| {
                usages.push(Usage::starting_with(binding));
                usages.len() - 1
            });
            usages[usage].include(binding);
            patches.push(Patch { pass: index, slot: binding.slot, usage, offset: binding.base_bytes as u64 });
        }
    }
    (usages, patches)
}

impl RecordedSchedule {
    /// The passes are those of this many `steps`. Up to `threads` compile them.
    pub fn new(
        device: &Arc<Device>,
        stream: &Arc<Stream>,
        steps: usize,
        passes: &[Pass],
        threads: usize,
    ) -> Result<Self> {
        let capabilities = &device.adapter.capabilities;
        device.pipelines.compile_ahead(passes, threads);
        let compile = |(index, pass): (usize, &Pass)| {
            let pipeline = device.pipelines.for_pass(pass).map_err(|error| error.at_step(pass.step))?;
            Ok(Compiled { step: pass.step, pipeline, params: (index * STRIDE) as u64, group_work: pass.group_work })
        };
        let script = Script {
            steps,
            passes: passes.iter().enumerate().map(compile).collect::<Result<_>>()?,
            dispatches: dispatches::plan(passes, capabilities),
            labels: Vec::new(),
        };
        let (usages, patches) = collect_usages(passes);
        let parameters = Parameters::new(device, passes, patches, usages.len())?;
        let mut commands = Commands::new(device)?;
        let mut schedule = Self {
            upload_parameters: commands.record_new(|recorder| parameters.record_upload(recorder))?,
            commands,
            recorded: Arc::default(),
            partial: Vec::new(),
            timed: None,
            parameters,
            script,
            strategies: passes.iter().map(Pass::strategy).collect(),
            locations: Vec::with_capacity(usages.len()),
            staging: Staging::new(device, usages)?,
            area: Arc::default(),
            stream: stream.clone(),
            device: device.clone(),
        };
        schedule.record_whole()?;
        Ok(schedule)
    }

    fn record_whole(&mut self) -> Result<()> {
        self.recorded = self.record(self.recorded.to_vec(), 0..self.script.steps, None)?.0.into();
        check_validation()
    }

    /// A slot that runs the same kernels on these buffers, which are the device's. Only the `movable` may change.
    pub fn slot(&self, buffers: &[Location], scratch: Location, movable: Range<usize>) -> Result<Slot> {
        let (usages, mut parameters) = (&self.staging.usages, self.parameters.duplicate(&self.device)?);
        parameters.point_at(usages.iter().map(|usage| usage.location(buffers, scratch).address()));
        let buffers = usages.iter().map(|usage| movable.contains(&usage.buffer).then_some(usage.buffer)).collect();
        let movable = Some(Movable { parameters, buffers });
        Slot::new(&self.device, &self.stream, Contents { script: self.script.clone(), movable, _kept: Vec::new() })
    }

    /// A command buffer for each submission that holds any of `steps`, and at least one. It reuses those in `buffers`.
    fn record(
        &mut self,
        mut buffers: Vec<vk::CommandBuffer>,
        steps: Range<usize>,
        timestamps: Option<&Timestamps>,
    ) -> Result<(Vec<vk::CommandBuffer>, usize)> {
        let mut count = 0;
        for dispatches in dispatches::submissions(self.script.of(steps)) {
            if count == buffers.len() {
                buffers.push(self.commands.allocate()?);
            }
            let contents = |recorder: &Recorder| {
                if let Some(timestamps) = timestamps.filter(|_| count == 0) {
                    timestamps.record(recorder, 0);
                }
                let after_step = |step| {
                    if let Some(timestamps) = timestamps {
                        timestamps.record(recorder, step + 1);
                        recorder.barrier();
                    }
                };
                // SAFETY: the commands are on the script's device.
                unsafe { self.script.record(recorder, dispatches, self.parameters.address(), after_step) };
            };
            // SAFETY: it is this pool's, and every run waits.
            unsafe { self.commands.record(buffers[count], contents)? };
            count += 1;
        }
        Ok((buffers, count))
    }

    /// # Safety
    /// As for [`Schedule::run`].
    unsafe fn execute(&mut self, passes: &[vk::CommandBuffer], buffers: &[Location], scratch: Location) -> Result<()> {
        self.stream.flush()?;
        self.locations.clear();
        let (staging, area) = (&mut self.staging, &mut *lock(&self.area));
        self.locations.extend(staging.usages.iter().map(|usage| usage.location(buffers, scratch)));
        staging.arrange(area, &self.locations, |recorder| self.parameters.record_fault_download(recorder))?;
        self.parameters.point_at(staging.addresses(area, &self.locations));
        // A run that fails may leave a fault on the device, so only one that succeeds clears this.
        let upload_parameters = std::mem::replace(&mut self.parameters.stale, true).then_some(self.upload_parameters);

        let (upload, download) = (staging.upload, staging.download);
        let submissions = passes.iter().enumerate().map(|(number, &own)| {
            let before = upload_parameters.into_iter().chain([upload]).filter(|_| number == 0);
            let after = (number + 1 == passes.len()).then_some(download);
            before.chain([own]).chain(after).collect::<SmallVec<[_; 4]>>()
        });
        // SAFETY: the caller vouches for the buffers, and the shaders stay inside the views that were lowered.
        unsafe {
            staging.copy_in(area, &self.locations);
            self.commands.execute(submissions)?;
            self.parameters.check_faults()?;
            staging.copy_out(area, &self.locations);
        }
        self.parameters.stale = false;
        Ok(())
    }
}

impl Schedule for RecordedSchedule {
    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }

    fn scratch_bytes(&self) -> usize {
        let scratch = self.staging.usages.iter().find(|usage| usage.buffer == SCRATCH);
        scratch.map_or(0, |usage| usage.end().next_multiple_of(16))
    }

    fn staging_bytes(&self, on_host: Range<usize>) -> usize {
        let staged = self.staging.usages.iter().filter(|usage| on_host.contains(&usage.buffer));
        2 * staged.map(Usage::mirror_bytes).sum::<usize>()
    }

    fn share_staging(&mut self, shared: &mut SharedStaging) {
        let area = shared.get_or_insert_with(|| self.area.clone()).clone();
        self.area = area.downcast().expect("only this back end's schedules share it");
    }

    fn release_staging(&mut self) {
        lock(&self.area).release();
    }

    fn strategy(&self, step: usize) -> String {
        let own = self.script.of(step..step + 1).iter();
        let mut names: Vec<_> = own.map(|dispatch| self.strategies[dispatch.pass].to_string()).collect();
        names.dedup();
        names.join("+")
    }

    fn workers(&self, step: usize) -> usize {
        self.script.of(step..step + 1).iter().map(|dispatch| dispatch.groups.len()).sum()
    }

    fn dispatches(&self) -> Option<Dispatches> {
        let all = &self.script.dispatches;
        Some(Dispatches {
            count: all.len(),
            adding_parts: all.iter().filter(|dispatch| self.strategies[dispatch.pass].adds_parts).count(),
            barriers: all.iter().filter(|dispatch| dispatch.after_barrier).count(),
            submissions: self.recorded.len(),
        })
    }

    fn label_steps(&mut self, name: &dyn Fn(usize) -> String) -> Result<()> {
        if self.device.labels.is_none() {
            return Ok(());
        }
        self.script.labels = (0..self.script.steps).map(|step| label(&name(step))).collect();
        self.record_whole()
    }

    unsafe fn run(
        &mut self,
        buffers: &[Location],
        scratch: Location,
        step_times: Option<&mut [Duration]>,
    ) -> Result<()> {
        let Some(times) = step_times else {
            let passes = self.recorded.clone();
            // SAFETY: passed on.
            return unsafe { self.execute(&passes, buffers, scratch) };
        };
        if self.timed.is_none() {
            let timestamps = Timestamps::new(&self.device, self.script.steps + 1)?;
            self.timed = Some((self.record(Vec::new(), 0..self.script.steps, Some(&timestamps))?.0, timestamps));
        }
        let (passes, mut timestamps) = self.timed.take().expect("it has just been recorded");
        // SAFETY: passed on.
        let ran = unsafe { self.execute(&passes, buffers, scratch) }.and_then(|()| timestamps.read_intervals(times));
        self.timed = Some((passes, timestamps));
        ran
    }

    unsafe fn run_steps(&mut self, steps: Range<usize>, buffers: &[Location], scratch: Location) -> Result<()> {
        let spare = std::mem::take(&mut self.partial);
        let (passes, count) = self.record(spare, steps, None)?;
        // SAFETY: passed on.
        let ran = unsafe { self.execute(&passes[..count], buffers, scratch) };
        self.partial = passes;
        ran
    }
}
