//! Stand-ins for inputs that the user did not give.

use anyhow::{Context, Result};
use tachy::{DType, Port, Tensor};

/// Masks hide nothing, floats and bytes are noise, and wider integers are 0, the one index that is always valid.
pub fn tensor(port: &Port, dims: &[usize], seed: u64) -> Result<Tensor> {
    let dtype = port.dtype.context("the model does not state its type; give it with -i")?;
    let is_mask = dtype == DType::Bool || port.name.to_lowercase().contains("mask");
    if !is_mask && !dtype.is_float() && dtype.size() > 1 {
        return Ok(Tensor::zeros(dtype, dims)?);
    }
    let (mut values, mut rng) = (Tensor::zeros(DType::F32, dims)?, fastrand::Rng::with_seed(seed));
    let range = if dtype.is_float() { 1.0 } else { 256.0 };
    bytemuck::cast_slice_mut(values.bytes_mut()).fill_with(|| if is_mask { 1.0 } else { rng.f32() * range });
    Ok(values.cast(dtype)?)
}
