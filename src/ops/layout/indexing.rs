//! Operators that pick parts of a tensor, or put one together from parts.

use std::ops::Range;

use super::generate::iota;
use crate::error::{Error, Result, error};
use crate::kernel::reference::{bad_index, resolve_index};
use crate::kernel::{Body, Op, View};
use crate::ops::builder::layout_of;
use crate::ops::call::{Types, broadcast, one, require_rank, resolve_axes, resolve_axis};
use crate::ops::{Builder, Call, Outputs};
use crate::program::dims_from_onnx;
use crate::tensor::{Allowance, DType, Dims, MAX_RANK, PerAxis, element_count};

/// The axes that a list of per-axis values is for: those given, or the first `count`.
fn listed_axes(axes: Option<PerAxis<i64>>, count: usize, rank: usize) -> Result<Dims> {
    resolve_axes(&axes.unwrap_or_else(|| (0..count as i64).collect()), rank)
}

pub fn slice(b: &mut Builder, c: Call) -> Result<Outputs> {
    let mut x = c.input(0, Types::Any)?.clone();
    let required = |name, index| c.moved_ints(b, name, 10, index)?.ok_or_else(|| error!(InvalidModel, "no {name}"));
    let (starts, ends) = (required("starts", 1)?, required("ends", 2)?);
    let axes = listed_axes(c.moved_ints(b, "axes", 10, 3)?, starts.len(), x.rank())?;
    let steps = c.moved_ints(b, "steps", 10, 4)?.unwrap_or_else(|| PerAxis::from_elem(1, starts.len()));
    if [ends.len(), axes.len(), steps.len()] != [starts.len(); 3] {
        return Err(error!(InvalidModel, "starts, ends, axes and steps differ in length"));
    }
    for (index, &axis) in axes.iter().enumerate() {
        let (size, step) = (x.dims[axis] as i64, steps[index]);
        let from_front = |at: i64| if at < 0 { at + size } else { at };
        let (start, end) = (from_front(starts[index]), from_front(ends[index]));
        let (start, distance) = match step {
            0 => return Err(error!(InvalidValue, "a step is zero")),
            _ if size == 0 => (0, 0),
            1.. => (start.clamp(0, size), end.clamp(0, size) - start.clamp(0, size)),
            _ => (start.clamp(0, size - 1), start.clamp(0, size - 1) - end.clamp(-1, size - 1)),
        };
        let len = (distance.max(0) as u64).div_ceil(step.unsigned_abs());
        x = x.slice(axis, start as usize, len as usize, step as isize);
    }
    one(x)
}

pub fn split(b: &mut Builder, c: Call) -> Result<Outputs> {
    let x = c.input(0, Types::Any)?;
    let (axis, parts) = (c.axis(0, x.rank())?, c.node.outputs.len().max(1));
    let size = x.dims[axis];
    if c.node.int("num_outputs")?.is_some_and(|stated| stated != parts as i64) {
        return Err(error!(InvalidModel, "num_outputs differs from its {parts} outputs"));
    }
    let sizes: Dims = match c.moved_ints(b, "split", 13, 1)? {
        Some(sizes) => sizes.iter().map(|&size| usize::try_from(size).unwrap_or(usize::MAX)).collect(),
        None => {
            let each = size.div_ceil(parts);
            (0..parts).map(|part| each.min(size.saturating_sub(part * each))).collect()
        }
    };
    if sizes.len() != parts || sizes.iter().fold(0, |total, size| size.saturating_add(total)) != size {
        return Err(error!(InvalidSize, "sizes {sizes:?} do not split an axis of size {size} into {parts} outputs"));
    }
    Ok(consecutive(x, axis, sizes.into_iter()).collect())
}

/// Parts of `whole` that follow each other along `axis`.
fn consecutive(whole: &View, axis: usize, sizes: impl Iterator<Item = usize>) -> impl Iterator<Item = View> {
    sizes.scan(0, move |start, size| {
        *start += size;
        Some(whole.narrow(axis, *start - size, size))
    })
}

pub fn concat(b: &mut Builder, c: Call) -> Result<Outputs> {
    let parts = c.all_inputs(Types::Any)?;
    one(concatenate(b, &parts, resolve_axis(c.node.required_int("axis")?, parts[0].rank())?)?)
}

/// The shape of one part or more, one after another along `axis`.
pub fn joined_dims(parts: &[&View], axis: usize) -> Result<Dims> {
    let mut dims = parts[0].dims.clone();
    let fits = |part: &View| {
        part.rank() == dims.len() && (0..dims.len()).all(|other| other == axis || part.dims[other] == dims[other])
    };
    if let Some(part) = parts.iter().find(|part| !fits(part)) {
        return Err(error!(InvalidSize, "shapes {dims:?} and {:?} cannot be joined along axis {axis}", part.dims));
    }
    dims[axis] = parts.iter().fold(0, |total, part| part.dims[axis].saturating_add(total));
    Ok(dims)
}

fn concatenate(b: &mut Builder, parts: &[&View], axis: usize) -> Result<View> {
    let largest = parts.iter().rev().max_by_key(|part| part.len()).expect("there is a part");
    let dims = joined_dims(parts, axis)?;
    if let Some(longer) = b.append(parts, axis, &dims)? {
        return Ok(longer);
    }
    if dims == largest.dims {
        return Ok((*largest).clone());
    }
    // A decoder joins many shapes for each token.
    if let (DType::I64, &[len @ ..=MAX_RANK]) = (largest.dtype, &dims[..])
        && parts.iter().all(|part| b.is_constant(part))
    {
        let mut sizes = PerAxis::new();
        parts.iter().try_for_each(|part| b.values(part).map(|values| sizes.extend_from_slice(&values)))?;
        return b.literal(DType::I64, &[len], sizes);
    }
    let out = b.temporary(largest.dtype, &dims, &layout_of(largest))?;
    Allowance::foresee(parts.len(), Allowance::STEP_BYTES)?;
    let places = consecutive(&out, axis, parts.iter().map(|part| part.dims[axis]));
    b.emit_copies(&out, parts.iter().map(|&part| part.clone()).zip(places))?;
    Ok(out)
}

pub fn gather(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (data, indices) = (c.input(0, Types::Any)?, c.input(1, Types::Index)?);
    one(gather_along(b, data, indices, c.axis(0, data.rank())?)?)
}

pub fn gather_along(b: &mut Builder, data: &View, indices: &View, axis: usize) -> Result<View> {
    let dims: Dims = [&data.dims[..axis], &indices.dims, &data.dims[axis + 1..]].concat().into();
    element_count(&dims)?;
    let widen = |view: View| indices.dims.iter().rev().fold(view, |view, &size| view.insert_axis(axis, size));
    if let Some(index) = b.as_scalar(indices).map(|index| index.to_i64()) {
        let index = resolve_index(index, data.dims[axis]).ok_or_else(|| bad_index(index, data.dims[axis]))?;
        return Ok(widen(data.select(axis, index)));
    }
    let trailing = extended(indices, &dims[axis..]);
    let body =
        Body::Gather { data: widen(data.move_axis(axis, data.rank() - 1)), indices: broadcast(&trailing, &dims)? };
    b.compute(body, &dims)
}

pub fn gather_elements(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (data, indices) = (c.input(0, Types::Any)?, c.input(1, Types::Index)?);
    one(take_along(b, data, indices, c.axis(0, data.rank())?)?)
}

/// The part of `data` that `indices` cover, with all of `axis`.
pub fn narrow_to_indices(data: &View, indices: &View, axis: usize) -> Result<View> {
    let others = (0..data.rank()).filter(|&other| other != axis);
    if indices.rank() != data.rank() || others.clone().any(|other| indices.dims[other] > data.dims[other]) {
        return Err(misfit(data, indices));
    }
    Ok(others.fold(data.clone(), |view, other| view.narrow(other, 0, indices.dims[other])))
}

pub fn misfit(data: &View, indices: &View) -> Error {
    error!(InvalidSize, "indices of shape {:?} do not fit data of shape {:?}", indices.dims, data.dims)
}

/// For each of `indices`, the element at its own position but for `axis`.
pub fn take_along(b: &mut Builder, data: &View, indices: &View, axis: usize) -> Result<View> {
    let data = narrow_to_indices(data, indices, axis)?.move_axis(axis, data.rank() - 1);
    b.compute(
        Body::Gather { data: data.insert_axis(axis, indices.dims[axis]), indices: indices.clone() },
        &indices.dims,
    )
}

pub fn reverse_sequence(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (x, lengths) = (c.input(0, Types::Any)?, c.input(1, Types::Index)?);
    require_rank(x, 2)?;
    let (batch, time) = match (c.node.int_or("batch_axis", 1)?, c.node.int_or("time_axis", 0)?) {
        (0, 1) => (0, 1),
        (1, 0) => (1, 0),
        _ => return Err(error!(InvalidModel, "batch_axis and time_axis must be 0 and 1, in either order")),
    };
    if lengths.dims[..] != [x.dims[batch]] {
        return Err(error!(InvalidSize, "lengths of shape {:?} do not fit a batch of {}", lengths.dims, x.dims[batch]));
    }
    let (steps, lengths) = (iota(b, DType::I64, x.dims[time])?.insert_axis(batch, 1), b.cast(lengths, DType::I64)?);
    let sources = b.map([&steps, &lengths.insert_axis(time, 1)], |e, [step, length]| {
        let last = e.apply_constant(Op::Sub, length, 1.0);
        let (mirrored, outside) = (e.apply(Op::Sub, [last, step]), e.constant(DType::I64, x.dims[time] as i64));
        let source = e.if_less([step, length], mirrored, step);
        e.if_negative(length, outside, source)
    })?;
    one(take_along(b, x, &extended(&sources, &x.dims), time)?)
}

/// `view` repeated along the axes of `dims` that follow its own.
pub fn extended(view: &View, dims: &[usize]) -> View {
    dims[view.rank()..].iter().fold(view.clone(), |view, &size| view.clone().insert_axis(view.rank(), size))
}

pub fn center_crop_pad(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (mut x, sizes) = (c.input(0, Types::Any)?.clone(), dims_from_onnx(&c.ints(b, 1)?)?);
    let axes = listed_axes(c.node.ints("axes")?.map(PerAxis::from_slice), x.rank(), x.rank())?;
    if axes.len() != sizes.len() {
        return Err(error!(InvalidSize, "shape {sizes:?} does not fit axes {axes:?}"));
    }
    let (mut before, mut dims) = (Dims::from_elem(0, x.rank()), x.dims.clone());
    for (axis, size) in axes.into_iter().zip(sizes) {
        let kept = size.min(x.dims[axis]);
        (before[axis], dims[axis]) = ((size - kept) / 2, size);
        x = x.narrow(axis, (x.dims[axis] - kept) / 2, kept);
    }
    let zero = b.literal(x.dtype, &[], [0])?;
    one(surround(b, &x, &zero, &before, &dims)?)
}

pub fn pad(b: &mut Builder, c: Call) -> Result<Outputs> {
    let mut x = c.input(0, Types::Any)?.clone();
    let pads = c.moved_ints(b, "pads", 11, 1)?.ok_or_else(|| error!(InvalidModel, "pads are missing"))?;
    let axes = listed_axes(c.moved_ints(b, "axes", 18, 3)?, x.rank(), x.rank())?;
    let misfit = error!(InvalidSize, "pads {pads:?} do not fit shape {:?}", x.dims);
    if pads.len() != 2 * axes.len() {
        return Err(misfit);
    }
    // Negative amounts crop the input, and once that is gone the padding at its other end.
    let (mut before, mut dims) = (Dims::from_elem(0, x.rank()), x.dims.clone());
    for (index, &axis) in axes.iter().enumerate() {
        let [start, end, size] = [pads[index], pads[index + axes.len()], x.dims[axis] as i64].map(i128::from);
        dims[axis] = usize::try_from(start + size + end).map_err(|_| misfit.clone())?;
        before[axis] = (start.max(0) as usize).min(dims[axis]);
        x = x.narrow(axis, -start.min(0) as usize, (start.min(0) + size + end.min(0)).max(0) as usize);
    }
    element_count(&dims)?;
    let source: fn(i64, i64) -> i64 = match c.node.text("mode")?.unwrap_or("constant") {
        "constant" => return one(pad_with_value(b, c, &x, &before, &dims)?),
        "edge" => |at, size| at.clamp(0, size - 1),
        "wrap" => |at, size| at.rem_euclid(size),
        "reflect" => |at, size| size - 1 - (at.rem_euclid((2 * size - 2).max(1)) - (size - 1)).abs(),
        other => return Err(error!(InvalidModel, "mode {other:?} is unknown")),
    };
    if dims.contains(&0) {
        return one(b.literal(x.dtype, &dims, [0; 0])?);
    }
    let padded: Dims = axes.into_iter().filter(|&axis| x.dims[axis] != dims[axis]).collect();
    if padded.iter().any(|&axis| x.dims[axis] == 0) {
        return Err(misfit);
    }
    // Padding that is shorter than its axis is one strided piece of it. Each axis triples the copies.
    let is_short = |axis: usize| before[axis].max(dims[axis] - before[axis] - x.dims[axis]) < x.dims[axis];
    let copied: Dims = padded.iter().copied().filter(|&axis| is_short(axis)).rev().take(3).collect();
    for &axis in padded.iter().filter(|axis| !copied.contains(axis)) {
        let sources = (0..dims[axis]).map(|at| source(at as i64 - before[axis] as i64, x.dims[axis] as i64));
        let indices = b.literal(DType::I64, &[dims[axis]], sources)?;
        x = gather_along(b, &x, &indices, axis)?;
    }
    if copied.is_empty() {
        return one(x);
    }
    let out = b.temporary(x.dtype, &dims, &layout_of(&x))?;
    let copies = copied.iter().fold(vec![(x.clone(), out.clone())], |copies, &axis| {
        let (start, size) = (before[axis], x.dims[axis]);
        let source = |at: usize| source(at as i64 - start as i64, size as i64);
        let part = |(from, to): &(View, View), range: Range<usize>| {
            let (first, step) = (source(range.start), source(range.start + 1) - source(range.start));
            (from.slice(axis, first as usize, range.len(), step as isize), to.narrow(axis, range.start, range.len()))
        };
        let ranges = [start..start + size, 0..start, start + size..dims[axis]];
        copies.iter().flat_map(|copy| ranges.clone().map(|range| part(copy, range))).collect()
    });
    let kernels = Vec::from_iter(copies.into_iter().map(|(from, to)| b.copy_kernel(from, to)));
    b.emit(&out, kernels)?;
    one(out)
}

fn pad_with_value(b: &mut Builder, c: Call, x: &View, before: &[usize], dims: &[usize]) -> Result<View> {
    // Some exporters leave the value out by giving an empty tensor.
    let is_input = !c.is_attribute("value", 11, 2)? && !c.optional(2).is_some_and(View::is_empty);
    let value = match if is_input { c.scalar_like(2, x)? } else { None } {
        Some(value) => value,
        None => b.literal(x.dtype, &[], [c.node.float_or("value", 0.0)?])?,
    };
    surround(b, x, &value, before, dims)
}

/// A tensor of `dims` that holds `x` from index `before` on, and elsewhere `value`, which broadcasts to it.
pub fn surround(b: &mut Builder, x: &View, value: &View, before: &[usize], dims: &[usize]) -> Result<View> {
    if x.dims[..] == *dims {
        return Ok(x.clone());
    }
    let out = b.temporary(x.dtype, dims, &layout_of(x))?;
    let (mut value, mut inside, mut kernels) = (broadcast(value, dims)?, out.clone(), Vec::new());
    for axis in 0..x.rank() {
        let end = before[axis] + x.dims[axis];
        for (start, len) in [(0, before[axis]), (end, dims[axis] - end)] {
            kernels.push(b.copy_kernel(value.narrow(axis, start, len), inside.narrow(axis, start, len)));
        }
        [value, inside] = [value, inside].map(|view| view.narrow(axis, before[axis], x.dims[axis]));
    }
    kernels.push(b.copy_kernel(x.clone(), inside));
    b.emit(&out, kernels)?;
    Ok(out)
}
