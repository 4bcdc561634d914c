//! Internal operators that read and write a picture where it lies, whatever its strides.
//!
//! To the executor such a picture is one flat tensor, from its first value to its last.

use super::builder::row_major;
use super::call::{Types, one};
use super::stages::{settings, unconnected_node};
use super::{Builder, Call, Outputs, Step};
use crate::error::Result;
use crate::kernel::View;
use crate::program::Node;
use crate::tensor::Dims;

/// Shows a flat tensor as the picture that it holds.
pub const STRIDED: &str = "tachy.Strided";
/// Puts tiles together into a picture, which is flat unless it is dense.
pub const MOSAIC: &str = "tachy.Mosaic";

pub struct Picture {
    /// Its type, its dims `[height, width, channels]` and its strides.
    pub view: View,
    /// For a mosaic, the row and column of each tile's first pixel.
    pub corners: Vec<[usize; 2]>,
}

impl Picture {
    pub fn node(self, op_type: &str, name: &str) -> Node {
        unconnected_node(op_type, name, self)
    }

    /// The dims of the tensor that holds `view`.
    pub fn stored_dims(view: &View) -> Dims {
        if view.is_dense() { view.dims.clone() } else { Dims::from_slice(&[view.byte_range().end / view.dtype.size()]) }
    }
}

pub fn strided(_: &mut Builder, c: Call) -> Result<Outputs> {
    let (Picture { view, .. }, flat) = (settings::<Picture>(c.node)?, c.input(0, Types::Any)?);
    assert!(flat.is_dense() && flat.dims == Picture::stored_dims(view), "a picture is its tensor");
    one(View { buffer: flat.buffer, offset: flat.offset, ..view.clone() })
}

/// Bytes between the picture's values are not written.
pub fn mosaic(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (Picture { view, corners }, tiles) = (settings::<Picture>(c.node)?, c.all_inputs(Types::Any)?);
    let dims = Picture::stored_dims(view);
    let out = b.temporary(view.dtype, &dims, &row_major(dims.len()))?;
    let picture = View { buffer: out.buffer, ..view.clone() };
    // Each copy comes right after the step that makes its tile, so that the next tile can have the same memory.
    let mut later = std::mem::take(&mut b.steps);
    let mut runs = Vec::new();
    for (tile, &[row, column]) in tiles.into_iter().zip(corners).rev() {
        let made = later.iter().rposition(|step| step.kernel.out.buffer == tile.buffer);
        let place = picture.narrow(0, row, tile.dims[0]).narrow(1, column, tile.dims[1]);
        runs.push(later.split_off(made.map_or(later.len(), |step| step + 1)));
        runs.push(vec![Step::new(b.copy_kernel(tile.clone(), place), b.node)]);
    }
    b.steps = later.into_iter().chain(runs.into_iter().rev().flatten()).collect();
    one(out)
}
