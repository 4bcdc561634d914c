//! Convolution.

use super::window::{Sliding, channels_last};
use crate::error::{Result, error};
use crate::kernel::{Body, Op, View, WindowOp};
use crate::ops::call::{Types, broadcast, one};
use crate::ops::math::matmul::packed_product;
use crate::ops::{Builder, Call, Outputs, pack};
use crate::program::Node;
use crate::tensor::PerAxis;

/// The number of groups, checked against weights of `[outputs, inputs per group, taps..]`.
fn groups(node: &Node, dims: &[usize]) -> Result<usize> {
    let groups = node.int_or("group", 1)?;
    usize::try_from(groups)
        .ok()
        .filter(|&groups| dims.len() >= 3 && (1..=dims[0].max(1)).contains(&groups) && dims[0].is_multiple_of(groups))
        .ok_or_else(|| error!(InvalidSize, "weights of shape {dims:?} do not fit a convolution with {groups} groups"))
}

fn is_depthwise(groups: usize, dims: &[usize]) -> bool {
    groups > 1 && dims[1] == 1
}

fn matrices(node: &Node, w: &View) -> Result<View> {
    let groups = groups(node, &w.dims)?;
    let groups = if is_depthwise(groups, &w.dims) { 1 } else { groups };
    let split = w.reshape(&[&[groups, w.dims[0] / groups], &w.dims[1..]].concat()).expect("any axis can be split");
    Ok(split.move_axis(2, w.rank()))
}

pub fn weights(node: &Node, w: &View) -> Result<Option<View>> {
    matrices(node, w).map(Some)
}

pub fn conv(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (input, w) = (c.input(0, Types::Float)?, c.input(1, Types::Float)?);
    let w_dims = c.node.packed_dims.as_ref().unwrap_or(&w.dims);
    let (groups, channels) = (groups(c.node, w_dims)?, w_dims[0]);
    let taps: PerAxis<i64> = w_dims[2..].iter().map(|&size| size as i64).collect();
    let stated_otherwise = c.node.ints("kernel_shape")?.is_some_and(|stated| *stated != taps[..]);
    if input.rank() != w_dims.len() || input.dims[1] != w_dims[1] * groups || stated_otherwise {
        let dims = &input.dims;
        return Err(error!(
            InvalidSize,
            "an input of shape {dims:?} does not fit weights {w_dims:?} in {groups} groups"
        ));
    }
    let sliding = Sliding::new(c.node, input, &taps)?;
    let x = channels_last(b, input)?;
    let weights = match c.node.packed_dims {
        Some(_) => c.input_like(1, &x)?.clone(),
        None => pack(b, &matrices(c.node, c.input_like(1, input)?)?)?,
    };

    let (geometry, dims) = (sliding.geometry, sliding.dims(&x, channels));
    let pointwise = geometry.0.iter().all(|slide| (slide.taps, slide.pad_begin, slide.pad_end) == (1, 0, 0));
    let mut out = if is_depthwise(groups, w_dims) {
        // Each input channel is repeated for the outputs that it feeds.
        let repeated = x.clone().insert_axis(5, channels / groups);
        let x = b.reshape(&repeated, &[&x.dims[..4], &[channels]].concat())?;
        b.compute(Body::Window { op: WindowOp::Depthwise(weights.select(0, 0)), x, geometry }, &dims)?
    } else if groups == 1 && pointwise && x.dims[..4] == dims[..4] && x.is_dense() {
        packed_product(b, &x, &weights, channels)?
    } else {
        b.compute(Body::Conv { x, weights, geometry }, &dims)?
    };
    if let Some(bias) = c.optional_like(2, input)? {
        let bias = broadcast(&b.widen(bias)?, &[channels])?;
        out = b.map([&out, &bias], |e, args| e.apply(Op::Add, args))?;
    }
    one(b.cast(&sliding.channels_first(&out), input.dtype)?)
}
