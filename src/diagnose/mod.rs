//! Tools that show whether a device computes the right thing, and how fast.

pub(crate) mod kernels;
mod model;
mod profile;
mod tune;

use std::num::NonZero;

pub use self::kernels::{FailedCase, KernelReport, KernelTiming, SkippedCase};
pub use self::model::{CheckOptions, ModelCheck, Overflow, Repro, StepCheck, Verdict, check_model};
pub use self::profile::{StepTime, profile_model};
pub use self::tune::{TunedProduct, Tuner};
use crate::error::Result;
use crate::handle::Handle;
use crate::kernel::DeviceInfo;
pub use crate::vulkan::PipelineReport;

/// Compares the device's kernels with the reference, on the cases whose names contain `filter` and data from `seed`.
///
/// It runs the first case of each family and one in `every` of the others, which the seed also chooses.
pub fn check_kernels(handle: &Handle, filter: &str, every: NonZero<usize>, seed: u64) -> Result<KernelReport> {
    kernels::check(&*handle.backend, filter, every.get(), seed)
}

/// Times the device's kernels on large shapes from real networks, those whose names contain `filter`.
pub fn time_kernels(handle: &Handle, filter: &str) -> Result<Vec<KernelTiming>> {
    kernels::time(&*handle.backend, filter)
}

/// What the driver of `vulkan:index` makes of the shapes of [`time_kernels`] whose names contain `filter`. Nothing
/// runs.
pub fn examine_pipelines(index: usize, filter: &str) -> Result<(DeviceInfo, Vec<PipelineReport>)> {
    let shapes = Vec::from_iter(kernels::shapes::shapes().into_iter().filter(|(name, _)| name.contains(filter)));
    crate::vulkan::examine_pipelines(index, &shapes)
}
