//! Runs ONNX networks on any Vulkan GPU or on the CPU.

mod diagnose;
mod error;
mod kernel;
mod tensor;
mod vulkan;

pub use diagnose::kernels::{FailedCase, KernelReport, KernelTiming, SkippedCase};
pub use error::{Error, Result, Status};
pub use kernel::{DeviceInfo, DeviceKind};
pub use tensor::{DType, Element, MAX_RANK, Tensor};
