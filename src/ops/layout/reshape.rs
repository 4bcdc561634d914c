//! Operators that rearrange or repeat all of a tensor. They are views wherever strides allow.

use crate::error::{Result, error};
use crate::kernel::View;
use crate::ops::builder::broadcast_dims;
use crate::ops::call::{Types, broadcast, one, resolve_axes, resolve_axis};
use crate::ops::{Builder, Call, Outputs};
use crate::program::dims_from_onnx;
use crate::tensor::{Dims, MAX_RANK, element_count};

pub fn identity(_: &mut Builder, c: Call) -> Result<Outputs> {
    one(c.input(0, Types::Any)?.clone())
}

pub fn reshape(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (x, mut sizes) = (c.input(0, Types::Any)?, c.ints(b, 1)?);
    let asked = sizes.clone();
    let misfit = || error!(InvalidSize, "shape {:?} cannot be reshaped to {asked:?}", x.dims);
    if !c.node.flag("allowzero", false)? {
        for (axis, size) in sizes.iter_mut().enumerate().filter(|(_, size)| **size == 0) {
            *size = *x.dims.get(axis).ok_or_else(misfit)? as i64;
        }
    }
    let inferred = sizes.iter().position(|&size| size == -1);
    inferred.inspect(|&axis| sizes[axis] = 1);
    let mut dims = dims_from_onnx(&sizes).map_err(|error| error.context(misfit()))?;
    if let Some(axis) = inferred {
        dims[axis] = x.len().checked_div(dims.iter().product()).ok_or_else(misfit)?;
    }
    if element_count(&dims)? != x.len() {
        return Err(misfit());
    }
    one(b.reshape(x, &dims)?)
}

/// The matrix whose rows are the axes before `axis`.
fn as_matrix(b: &mut Builder, x: &View, axis: usize) -> Result<View> {
    b.reshape(x, &[x.dims[..axis].iter().product(), x.dims[axis..].iter().product()])
}

pub fn flatten(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (x, axis) = (c.input(0, Types::Any)?, c.node.int_or("axis", 1)?);
    one(as_matrix(b, x, if axis == x.rank() as i64 { x.rank() } else { resolve_axis(axis, x.rank())? })?)
}

pub fn squeeze(b: &mut Builder, c: Call) -> Result<Outputs> {
    let x = c.input(0, Types::Any)?;
    let axes = match c.moved_ints(b, "axes", 13, 1)? {
        Some(axes) => resolve_axes(&axes, x.rank())?,
        None => (0..x.rank()).filter(|&axis| x.dims[axis] == 1).collect(),
    };
    if let Some(axis) = axes.iter().find(|&&axis| x.dims[axis] != 1) {
        return Err(error!(InvalidSize, "axis {axis} of shape {:?} does not have size 1", x.dims));
    }
    one(x.permute(&(0..x.rank()).filter(|axis| !axes.contains(axis)).collect::<Dims>()))
}

pub fn unsqueeze(b: &mut Builder, c: Call) -> Result<Outputs> {
    let x = c.input(0, Types::Any)?;
    let axes = c.moved_ints(b, "axes", 13, 1)?.ok_or_else(|| error!(InvalidModel, "axes are missing"))?;
    let mut axes = resolve_axes(&axes, x.rank() + axes.len())?;
    axes.sort_unstable();
    one(axes.iter().fold(x.clone(), |view, &axis| view.insert_axis(axis, 1)))
}

pub fn transpose(_: &mut Builder, c: Call) -> Result<Outputs> {
    let x = c.input(0, Types::Any)?;
    let order = match c.node.ints("perm")? {
        Some(order) if order.len() == x.rank() => resolve_axes(order, x.rank())?,
        Some(order) => return Err(error!(InvalidSize, "perm {order:?} does not fit shape {:?}", x.dims)),
        None => (0..x.rank()).rev().collect(),
    };
    one(x.permute(&order))
}

pub fn expand(b: &mut Builder, c: Call) -> Result<Outputs> {
    let x = c.input(0, Types::Any)?;
    one(broadcast(x, &broadcast_dims(&x.dims, &dims_from_onnx(&c.ints(b, 1)?)?)?)?)
}

pub fn tile(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (x, repeats) = (c.input(0, Types::Any)?, dims_from_onnx(&c.ints(b, 1)?)?);
    if repeats.len() != x.rank() {
        return Err(error!(InvalidSize, "repeats {repeats:?} do not fit shape {:?}", x.dims));
    }
    let dims: Dims = x.dims.iter().zip(&repeats).map(|(size, &times)| size.saturating_mul(times)).collect();
    element_count(&dims)?;
    let repeated =
        repeats.iter().enumerate().rev().fold(x.clone(), |view, (axis, &times)| view.insert_axis(axis, times));
    let varying: Dims = (0..repeated.rank()).filter(|&axis| repeated.dims[axis] != 1).collect();
    if varying.len() <= MAX_RANK {
        return one(b.reshape(&repeated.permute(&varying), &dims)?);
    }
    // A copy of all the axes at once would need too many, so it takes one at a time.
    let mut out = x.clone();
    for (axis, &times) in repeats.iter().enumerate().rev() {
        let repeated = out.insert_axis(axis, times);
        let varying: Dims = (0..repeated.rank()).filter(|&axis| repeated.dims[axis] != 1).collect();
        out = b.reshape(&repeated.permute(&varying), &[&x.dims[..axis], &dims[axis..]].concat())?;
    }
    one(out)
}

/// A picture's dims, the side of its blocks, and whether a block's pixels vary faster than its channels.
fn blocks(c: Call, fits: impl Fn([usize; 4], usize) -> bool) -> Result<([usize; 4], usize, bool)> {
    let (x, block) = (c.input(0, Types::Any)?, c.node.required_int("blocksize")?);
    let pixels_first = match c.node.text("mode")?.unwrap_or("DCR") {
        mode @ ("DCR" | "CRD") => mode == "CRD",
        other => return Err(error!(InvalidModel, "mode is {other:?}, but must be \"DCR\" or \"CRD\"")),
    };
    match (x.dims[..].try_into(), u16::try_from(block).map(usize::from)) {
        (Ok(dims), Ok(block @ 1..)) if fits(dims, block) => Ok((dims, block, pixels_first)),
        _ => Err(error!(InvalidSize, "blocksize {block} does not fit shape {:?}", x.dims)),
    }
}

/// The copy is channels-last if the input is, as between convolutions.
pub fn depth_to_space(b: &mut Builder, c: Call) -> Result<Outputs> {
    let ([batch, channels, height, width], block, pixels_first) =
        blocks(c, |dims, block| dims[1] % (block * block) == 0)?;
    let depth = channels / (block * block);
    let (split, order) = match pixels_first {
        false => ([batch, block, block, depth, height, width], [0, 4, 1, 5, 2, 3]),
        true => ([batch, depth, block, block, height, width], [0, 4, 2, 5, 3, 1]),
    };
    let x = c.input(0, Types::Any)?;
    let blocks = b.reshape(x, &split)?.permute(&order);
    if x.has_unit_stride() {
        return one(b.reshape(&blocks.move_axis(5, 1), &[batch, depth, height * block, width * block])?);
    }
    one(b.reshape(&blocks, &[batch, height * block, width * block, depth])?.move_axis(3, 1))
}

/// The same holds here.
pub fn space_to_depth(b: &mut Builder, c: Call) -> Result<Outputs> {
    let x = c.input(0, Types::Any)?;
    let ([batch, depth, height, width], block, pixels_first) =
        blocks(c, |dims, block| dims[2] % block + dims[3] % block == 0)?;
    let (channels, height, width) = (depth * block * block, height / block, width / block);
    let order = if pixels_first { [0, 1, 3, 5, 2, 4] } else { [0, 3, 5, 1, 2, 4] };
    let blocks = b.reshape(x, &[batch, depth, height, block, width, block])?.permute(&order);
    if x.has_unit_stride() {
        return one(b.reshape(&blocks, &[batch, channels, height, width])?);
    }
    one(b.reshape(&blocks.permute(&[0, 4, 5, 1, 2, 3]), &[batch, height, width, channels])?.move_axis(3, 1))
}
