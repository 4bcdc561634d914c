//! Makes a file's tensor fit an input, without changing what it means.

use anyhow::{Result, bail};
use tachy::{Port, Tensor};

use super::shapes;

/// Floats may be rounded to another float type, but not overflow it. Every other conversion must be exact.
pub fn fit(tensor: Tensor, port: &Port) -> Result<Tensor> {
    shapes::check(port, tensor.dims())?;
    let from = tensor.dtype();
    let Some(to) = port.dtype.filter(|&to| to != from) else { return Ok(tensor) };
    let converted = tensor.cast(to)?;
    let kept = |(old, new): (f64, f64)| match from.is_float() && to.is_float() {
        true => old.is_finite() == new.is_finite(),
        false => old == new,
    };
    let mut changed = tensor.iter_f64().zip(converted.iter_f64()).position(|pair| !kept(pair));
    if changed.is_none() && !from.is_float() && from.size() == 8 {
        // f64 cannot tell the largest integers apart.
        let restored = converted.cast(from)?;
        changed = tensor.bytes().chunks(8).zip(restored.bytes().chunks(8)).position(|(old, new)| old != new);
    }
    if let Some((index, value)) = changed.and_then(|index| tensor.iter_f64().enumerate().nth(index)) {
        bail!("the file holds {from} and the model takes {to}, which would change element {index} ({value})");
    }
    Ok(converted)
}
