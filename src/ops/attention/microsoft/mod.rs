//! The operators of ONNX Runtime's own domain that its optimiser and its model builder put in files.

pub mod fused;
pub mod grouped;
pub mod multi_head;

use crate::error::{Result, error};
use crate::ops::Call;

/// Refuses each of these integer attributes unless it has the value beside it, and each of these inputs.
pub fn refuse_settings(c: Call, attributes: &[(&str, i64)], inputs: &[(usize, &str)]) -> Result<()> {
    for &(name, usual) in attributes {
        if let Some(value) = c.node.int(name)?.filter(|&value| value != usual) {
            return Err(error!(NotImplemented, "{name} = {value} is not supported"));
        }
    }
    match inputs.iter().find(|(index, _)| c.optional(*index).is_some()) {
        Some((_, name)) => Err(error!(NotImplemented, "input {name} is not supported")),
        None => Ok(()),
    }
}

/// The attribute `scale`, for which zero means the usual one.
fn scale(c: Call) -> Result<Option<f32>> {
    Ok(c.node.float("scale")?.filter(|&scale| scale != 0.0))
}
