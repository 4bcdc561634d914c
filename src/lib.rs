//! Runs ONNX networks on any Vulkan GPU or on the CPU.

mod error;
mod kernel;
mod tensor;

pub use error::{Error, Result, Status};
pub use kernel::{DeviceInfo, DeviceKind};
pub use tensor::{DType, Element, MAX_RANK, Tensor};
