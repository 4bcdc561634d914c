//! The caller's shader or callback.

use std::sync::Arc;

use super::settings;
use crate::error::{Result, error};
use crate::kernel::{Body, Custom, Kernel, View};
use crate::ops::builder::row_major;
use crate::ops::call::{Types, one};
use crate::ops::{Builder, Call, Outputs, Step};
use crate::program::{Dim, Port};
use crate::tensor::{DType, Dims};

/// The size of an axis that a custom stage writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StageDim {
    /// Always this size.
    Fixed(usize),
    /// The size of this axis of what the stage reads.
    OfInput(usize),
}

pub struct CustomNode {
    pub code: Arc<Custom>,
    /// `None` is the type and shape of what it reads.
    pub output: Option<(DType, Vec<StageDim>)>,
    /// The model's input that it feeds.
    pub feeds: Option<Port>,
}

pub fn custom(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (CustomNode { code, output, feeds }, x) = (settings(c.node)?, c.input(0, Types::Any)?);
    let size = |dim: &StageDim| match *dim {
        StageDim::Fixed(size) => Ok(size),
        StageDim::OfInput(axis) => {
            x.dims.get(axis).copied().ok_or_else(|| error!(InvalidSize, "its input, {:?}, has no axis {axis}", x.dims))
        }
    };
    let (dtype, dims) = match output {
        Some((dtype, dims)) => (*dtype, dims.iter().map(size).collect::<Result<Dims>>()?),
        None => (x.dtype, x.dims.clone()),
    };
    if let Some(port) = feeds {
        let allows = |(dim, &size): (&Dim, &usize)| matches!(dim, Dim::Free(_)) || *dim == Dim::Fixed(size);
        let fits = |declared: &Vec<Dim>| declared.len() == dims.len() && declared.iter().zip(&dims).all(allows);
        if port.dtype.is_some_and(|declared| declared != dtype) || !port.dims.as_ref().is_none_or(fits) {
            return Err(error!(InvalidSize, "it writes {dtype}{dims:?}, but the model takes {port}"));
        }
    }
    let mut plain = |view: &View| if view.is_dense() && view.offset == 0 { Ok(view.clone()) } else { b.copy(view) };
    let x = plain(x)?;
    let parameters = plain(c.optional(1).unwrap_or(&View::dense(x.buffer, DType::U8, &[0])))?;
    let out = b.temporary(dtype, &dims, &row_major(dims.len()))?;
    if !out.is_empty() {
        // Not through `emit`, which would evaluate it on constants: the code may differ from call to call.
        let kernel = Kernel::plain(Body::Custom { code: code.clone(), x, parameters }, out.clone());
        b.steps.push(Step::new(kernel, b.node));
    }
    one(out)
}
