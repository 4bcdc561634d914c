//! Runs ONNX networks and BLAS on any Vulkan GPU or on the CPU. C and C++ use the library through `include/tachy.h`.
//!
//! ```no_run
//! use tachy::{Executor, ExecutorOptions, Handle, HandleOptions, Input, Program};
//!
//! let handle = Handle::new(&HandleOptions::default())?;
//! let program = Program::load(&handle, "resnet18.onnx")?;
//! let mut executor = Executor::new(&handle, &program, &ExecutorOptions::default())?;
//! let pixels = vec![0.0f32; 3 * 224 * 224];
//! let prediction = executor.predict(&[Input::new(&[1, 3, 224, 224], &pixels)])?;
//! let scores: &[f32] = prediction.outputs[0].values()?;
//! # Ok::<(), tachy::Error>(())
//! ```

pub mod blas;
mod cpu;
pub mod denoise;
mod diagnose;
mod error;
mod executor;
mod ffi;
mod handle;
mod kernel;
mod log;
mod ops;
mod plan;
mod process;
mod program;
mod settings;
mod sync;
mod system;
mod tensor;
pub mod trace;
mod vulkan;
pub mod weights;

pub use diagnose::{
    CheckOptions, FailedCase, KernelReport, KernelTiming, ModelCheck, Overflow, PipelineReport, Repro, SkippedCase,
    StepCheck, StepTime, TunedProduct, Tuner, Verdict, check_kernels, check_model, examine_pipelines, profile_model,
    time_kernels,
};
pub use error::{Error, Result, Status};
pub use executor::{
    AttributeValue, Executor, ExecutorOptions, Input, MemoryNeeds, ModelSummary, Output, Pending, PlanReport,
    Prediction, Program, ProgramBuilder, SharedExecutor, StepReport, TensorFate, stages,
};
#[doc(hidden)]
pub use ffi::blas::process::ProcessHandle;
pub use handle::{
    DeviceBuffer, Handle, HandleOptions, ParallelFor, Precision, Resources, Traced, devices, vulkan_devices,
};
pub use kernel::{DeviceInfo, DeviceKind, Dispatches};
pub use log::{flush_profile, is_log_file};
pub use program::{Dim, Port};
pub use tensor::{Allocator, DType, Element, MAX_RANK, MemoryUsage, Tensor};
