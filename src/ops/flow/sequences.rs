//! From a tensor to a sequence and back.

use crate::error::{Result, error};
use crate::kernel::View;
use crate::ops::call::{Types, resolve_axis};
use crate::ops::layout::indexing::joined_dims;
use crate::ops::{Builder, Call};
use crate::program::Node;
use crate::tensor::{Allowance, Dims, element_count};

/// The most tensors that one is split into.
const MAX_PARTS: usize = 1 << 20;

pub fn split_to_sequence(b: &mut Builder, c: Call) -> Result<Vec<View>> {
    let x = c.input(0, Types::Any)?;
    let axis = c.axis(0, x.rank())?;
    let (len, split) = (x.dims[axis], c.optional(1));
    let sizes = split.map_or(Ok([1][..].into()), |_| c.ints(b, 1))?;
    let misfit = || error!(InvalidSize, "an axis of size {len} cannot be split into parts of {sizes:?}");
    let mut sizes =
        sizes.iter().map(|&size| usize::try_from(size).map_err(|_| misfit())).collect::<Result<Vec<_>>>()?;
    let is_even = split.is_none_or(|split| split.rank() == 0);
    // ONNX ignores keepdims beside any split, but PyTorch spells `unbind` with a split of 1.
    let keeps_axis = c.node.flag("keepdims", true)? || !(is_even && sizes == [1]);
    if is_even {
        let size = Some(sizes[0]).filter(|&size| size > 0).ok_or_else(misfit)?;
        if len.div_ceil(size) > MAX_PARTS {
            return Err(error!(InvalidSize, "it would make {} tensors; the limit is {MAX_PARTS}", len.div_ceil(size)));
        }
        Allowance::spend(len.div_ceil(size), size_of::<View>())?;
        sizes = (0..len).step_by(size).map(|start| size.min(len - start)).collect();
    }
    if sizes.iter().try_fold(0usize, |sum, &size| sum.checked_add(size)) != Some(len) {
        return Err(misfit());
    }
    let mut start = 0;
    let part = |size: usize| {
        start += size;
        if keeps_axis { x.narrow(axis, start - size, size) } else { x.select(axis, start - size) }
    };
    Ok(sizes.into_iter().map(part).collect())
}

/// The parts of a ConcatFromSequence, each with the axis that joins them, and that axis.
fn align(node: &Node, parts: Vec<View>) -> Result<(Vec<View>, usize)> {
    let first = parts.first().ok_or_else(|| error!(InvalidSize, "the sequence is empty"))?;
    if let Some(other) = parts.iter().find(|part| part.dtype != first.dtype) {
        return Err(error!(InvalidModel, "the sequence holds both {} and {}", first.dtype, other.dtype));
    }
    let is_new = node.flag("new_axis", false)?;
    let axis = resolve_axis(node.required_int("axis")?, first.rank() + usize::from(is_new))?;
    Ok((if is_new { with_new_axis(parts, axis)? } else { parts }, axis))
}

fn with_new_axis(parts: Vec<View>, axis: usize) -> Result<Vec<View>> {
    let first = &parts[0].dims;
    if let Some(other) = parts.iter().find(|part| part.dims != *first) {
        return Err(error!(InvalidSize, "tensors of shapes {first:?} and {:?} cannot be stacked", other.dims));
    }
    let slices = Vec::from_iter(parts.into_iter().map(|part| part.insert_axis(axis, 1)));
    element_count(&slices[0].dims)?;
    Ok(slices)
}

pub fn concat_from_sequence(b: &mut Builder, node: &Node, parts: Vec<View>) -> Result<View> {
    let (parts, axis) = align(node, parts)?;
    b.concat(&Vec::from_iter(&parts), axis)
}

/// The shape of that result, and the axis along which its parts lie.
pub fn shape_from_sequence(node: &Node, parts: Vec<View>) -> Result<(Dims, usize)> {
    let (parts, axis) = align(node, parts)?;
    Ok((joined_dims(&Vec::from_iter(&parts), axis)?, axis))
}

/// Joins one tensor or more along a new first axis.
pub fn stack(b: &mut Builder, parts: Vec<View>) -> Result<View> {
    b.concat(&Vec::from_iter(&with_new_axis(parts, 0)?), 0)
}
