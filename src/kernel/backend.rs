//! What a device must do: hold memory, and run lists of kernels.
#![expect(unsafe_code, reason = "running kernels touches raw memory")]

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::linear::Linear;
use super::{Kernel, Location, Memory};
use crate::error::Result;

/// What sort of hardware a device is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum DeviceKind {
    /// The host's processor.
    Cpu = 0,
    /// A GPU with its own memory.
    DiscreteGpu = 1,
    /// A GPU that shares the host's memory.
    IntegratedGpu = 2,
    /// A virtual machine's GPU, or one of no known sort.
    OtherGpu = 3,
    /// A Vulkan driver that computes on the processor. It is slow, so it is used only when asked for by name.
    Software = 4,
}

impl DeviceKind {
    /// Roughly how many workgroups keep such a device busy, where its driver does not count its cores.
    pub(crate) fn busy_groups(self) -> usize {
        match self {
            Self::DiscreteGpu => 192,
            Self::IntegratedGpu | Self::OtherGpu => 32,
            Self::Software | Self::Cpu => 4,
        }
    }
}

/// A device that a handle can use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceInfo {
    /// What selects it: `cpu` or `vulkan:N`.
    pub id: String,
    /// The product name.
    pub name: String,
    /// The sort of hardware.
    pub kind: DeviceKind,
    /// The Vulkan driver and its version, or the CPU's instruction set.
    pub driver: String,
    /// The size of its own memory; zero for the CPU.
    pub memory_bytes: u64,
}

/// A device. It knows kernels, and nothing of operators or graphs. Any thread may call it.
pub trait Backend: Any + Send + Sync {
    fn info(&self) -> &DeviceInfo;

    /// Memory of the device's own, aligned to 64 bytes, with unspecified contents. `bytes` may be zero.
    fn allocate(&self, bytes: usize) -> Result<Arc<dyn Memory>>;

    /// Does all the choosing, compiling and recording that running `kernels` in order needs.
    ///
    /// An error about one kernel, such as a type that the device lacks, carries its index as the step.
    fn prepare(&self, kernels: &[Kernel]) -> Result<Box<dyn Schedule>>;

    /// The same, but it may start threads that compile, up to `threads` with the caller's. They end with the call.
    fn prepare_on(&self, kernels: &[Kernel], _threads: usize) -> Result<Box<dyn Schedule>> {
        self.prepare(kernels)
    }

    /// Whether a product of f16 is several times as fast as one of f32.
    fn has_matrix_units(&self) -> bool {
        false
    }

    /// Whether [`Schedule::run`] can give the time of each step.
    fn can_time_steps(&self) -> bool {
        true
    }

    /// Ends every [`Memory::write_soon`] so far.
    fn finish_writes(&self) -> Result<()> {
        Ok(())
    }

    /// Waits until all work given to the device has finished.
    fn synchronize(&self) -> Result<()>;

    /// Whether a call has found that the driver reset the device. It never waits.
    fn is_lost(&self) -> bool {
        false
    }

    /// How it would compute `linear`, or `NotImplemented` naming the type that the device lacks.
    ///
    /// The workspace depends only on sizes, formats and row and column strides, so it can be asked without addresses.
    fn plan_linear(&self, linear: &Linear) -> Result<LinearPlan>;

    /// Runs `linear`, perhaps later and with many others in one submission, but as if in order with all else that the
    /// device does: a copy, a schedule's run, `synchronize` or the end of an allocation sees every kernel enqueued
    /// before it. An error in one that ran later comes from the next of those.
    ///
    /// Results have the same bits on every run, wherever the arrays lie and however many threads work.
    ///
    /// # Safety
    /// The addresses are this device's and hold what the kernel says until it has run; lists of them are copied.
    /// `workspace` is aligned to 64 and has the planned size.
    unsafe fn enqueue(&self, linear: &Linear, workspace: u64) -> Result<()>;
}

/// What a linear kernel needs, and how it is computed.
#[derive(Clone, Copy, Debug)]
pub struct LinearPlan {
    pub workspace_bytes: usize,
    /// Such as `tiled` or `split_k`.
    pub strategy: &'static str,
    /// The rows and columns that one set of registers or one workgroup computes.
    pub tile: [usize; 2],
    /// CPU threads, or workgroups.
    pub workers: usize,
}

/// The memory through which some schedules of one device pass host buffers. It starts as `None`.
pub type SharedStaging = Option<Arc<dyn Any + Send + Sync>>;

/// What a GPU is given for one run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dispatches {
    /// All of them.
    pub count: usize,
    /// Those that only add the parts of a product whose depth was split.
    pub adding_parts: usize,
    /// Those that wait for earlier ones.
    pub barriers: usize,
    /// How many submissions hold them.
    pub submissions: usize,
}

/// A list of kernels, ready to run again and again. It keeps its device open.
pub trait Schedule: Send {
    /// Lets a back end recognise its own schedules.
    fn as_any(&self) -> Option<&dyn Any> {
        None
    }

    /// The working memory that a run needs besides its buffers.
    fn scratch_bytes(&self) -> usize;

    /// The memory, on the host and the device together, that a run takes to stage these buffers if they are the host's.
    fn staging_bytes(&self, _on_host: Range<usize>) -> usize {
        0
    }

    /// Before the first run: stages through `shared`, which grows to the largest need. Runs that share it take turns.
    fn share_staging(&mut self, _shared: &mut SharedStaging) {}

    /// Frees the memory that it stages through. The next run takes it again.
    fn release_staging(&mut self) {}

    /// Names each step for a graphics debugger, if the device can show names.
    fn label_steps(&mut self, _label: &dyn Fn(usize) -> String) -> Result<()> {
        Ok(())
    }

    /// How kernel `step` is computed: strategy, tile and instruction set, such as `gemm_f32_6x64_avx512`.
    fn strategy(&self, step: usize) -> String;

    /// The CPU threads, or the workgroups, that compute kernel `step`.
    fn workers(&self, _step: usize) -> usize {
        1
    }

    /// `None` on the CPU.
    fn dispatches(&self) -> Option<Dispatches> {
        None
    }

    /// Runs every kernel and waits. With kinds of location that any earlier run had, it allocates nothing.
    ///
    /// Results have the same bits on every run, wherever the buffers lie and however many threads work. A host buffer
    /// that kernels write is either written in full, or its other bytes between the first and last written are kept.
    /// `step_times`, if given, receives the time of each kernel. An index out of range is an error that carries the
    /// step, and the outputs are then unspecified.
    ///
    /// # Safety
    /// `buffers[view.buffer]` holds the byte range of each view. `scratch` is memory from [`Backend::allocate`] with
    /// `scratch_bytes`, aligned to 64. Nothing that is written overlaps another buffer or is used by anyone else.
    unsafe fn run(
        &mut self,
        buffers: &[Location],
        scratch: Location,
        step_times: Option<&mut [Duration]>,
    ) -> Result<()>;

    /// Runs some of the kernels and waits. Ranges that cover them all in order give the same bits as one `run`.
    ///
    /// # Safety
    /// As for `run`, and every buffer is the device's own.
    unsafe fn run_steps(&mut self, steps: Range<usize>, buffers: &[Location], scratch: Location) -> Result<()>;
}
