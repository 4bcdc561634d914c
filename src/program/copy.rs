//! Dense copies of strided tensors, and constants that are copies.

use std::ops::Range;

use super::{Constant, Storage};
use crate::error::Result;
use crate::kernel::{View, merge_axes};
use crate::tensor::{DType, HostMemory, Tensor};

impl Constant {
    pub fn copy_of(dtype: DType, dims: &[usize], bytes: &[u8]) -> Result<Self> {
        Self::dense(dtype, dims, Storage::owned(HostMemory::copy_of(bytes)?))
    }

    pub fn to_tensor(&self) -> Result<Tensor> {
        gather(&self.view, self.storage.bytes())
    }
}

/// Where a view's elements lie in its buffer, in row-major order, with neighbours joined.
pub fn byte_runs(view: &View) -> impl Iterator<Item = Range<usize>> {
    let inner = merge_axes(view.axes()).pop().filter(|&(size, stride)| size > 0 && stride == 1);
    let (len, size) = (inner.map_or(1, |(len, _)| len), view.dtype.size());
    (0..view.len())
        .step_by(len)
        .map(move |index| view.position(index) * size)
        .map(move |start| start..start + len * size)
}

/// A dense copy of what `view` shows of `buffer`.
pub fn gather(view: &View, buffer: &[u8]) -> Result<Tensor> {
    let mut dense = Tensor::zeros(view.dtype, &view.dims)?;
    byte_runs(view).fold(0, |filled, run| {
        dense.bytes_mut()[filled..][..run.len()].copy_from_slice(&buffer[run.clone()]);
        filled + run.len()
    });
    Ok(dense)
}
