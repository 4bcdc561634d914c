//! The caller's own code as a kernel.

use std::fmt;
use std::sync::Arc;

use super::Spirv;
use crate::tensor::DType;

/// A device runs the form that suits it, and refuses the kernel if that is missing.
#[derive(Clone)]
pub struct Custom {
    pub shader: Option<Spirv>,
    pub elements_per_invocation: usize,
    pub callback: Option<StageCallback>,
}

/// A custom stage on the CPU. Executors may call it from several threads at once. Its error fails the prediction.
pub type StageCallback = Arc<dyn Fn(StageCall) -> Result<(), String> + Send + Sync>;

/// What a [`StageCallback`] works on.
pub struct StageCall<'a> {
    /// What it reads.
    pub input: StageTensor<'a, &'a [u8]>,
    /// What it must fill. The contents are unspecified at first.
    pub output: StageTensor<'a, &'a mut [u8]>,
    /// This prediction's parameters.
    pub parameters: &'a [u8],
}

/// A dense, row-major tensor, aligned for its elements.
pub struct StageTensor<'a, Bytes> {
    /// The element type.
    pub dtype: DType,
    /// The size of each axis, outermost first.
    pub dims: &'a [usize],
    /// The elements.
    pub bytes: Bytes,
}

impl fmt::Debug for Custom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Custom(shader: {}, callback: {})", self.shader.is_some(), self.callback.is_some())
    }
}
