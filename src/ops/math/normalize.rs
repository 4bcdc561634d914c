//! Softmax and the normalisation layers.

use smallvec::smallvec;

use super::reduce::reduce;
use crate::error::{Result, error};
use crate::kernel::{Body, NormalizeOp, Op, ReduceOp, View, inverse_permutation};
use crate::ops::call::{Types, broadcast, one, require_rank, resolve_axes};
use crate::ops::{Builder, Call, Outputs, SMALL_WORK};
use crate::program::{Node, dtype_from_onnx};
use crate::tensor::{DType, Dims};

/// Our own operator for (x - mean) / √(variance + `epsilon`) over `axes`, which exporters spell as seven nodes.
pub const STANDARDIZE: &str = "tachy.Standardize";

/// Normalises over `axes` taken together. The result has the type that `x` is computed in.
fn normalize(b: &mut Builder, op: NormalizeOp, x: &View, axes: &[usize]) -> Result<View> {
    // The kernel gathers a row whose elements lie apart, while Maps and Reduces run across such rows in vectors.
    let fastest = x.memory_order().pop().filter(|axis| !axes.contains(axis) && x.len() > SMALL_WORK);
    let is_across = fastest.is_some_and(|axis| x.dims[axis] >= 16 && x.strides[axis] == 1);
    if x.dtype == DType::F64 || is_across {
        let wide = b.widen(x)?;
        return normalize_in_steps(b, op, &wide, axes);
    }
    let (inner, outer): (Dims, Dims) = (0..x.rank()).partition(|axis| axes.contains(axis));
    let order = [&outer[..], &inner].concat();
    let moved = b.widen(x)?.permute(&order);
    let mut dims = Dims::from_slice(&moved.dims[..outer.len()]);
    dims.push(moved.dims[outer.len()..].iter().product());
    let rows = b.reshape(&moved, &dims)?;
    let out = b.compute(Body::Normalize { op, x: rows }, &dims)?;
    Ok(b.reshape(&out, &moved.dims)?.permute(&inverse_permutation(&order)))
}

/// The same from Maps and Reduces, which take every type.
fn normalize_in_steps(b: &mut Builder, op: NormalizeOp, x: &View, axes: &[usize]) -> Result<View> {
    let minus = |b: &mut Builder, x: &View, centre: &View| b.map([x, centre], |e, args| e.apply(Op::Sub, args));
    let (centred, epsilon) = match op {
        NormalizeOp::Rms { epsilon } => (x.clone(), epsilon),
        NormalizeOp::Layer { epsilon } => {
            let mean = reduce(b, ReduceOp::Mean, x, axes, true)?;
            (minus(b, x, &mean)?, epsilon)
        }
        NormalizeOp::Softmax | NormalizeOp::LogSoftmax => {
            let largest = reduce(b, ReduceOp::Max, x, axes, true)?;
            let below = minus(b, x, &largest)?;
            let weights = b.map([&below], |e, args| e.apply(Op::Exp, args))?;
            if op == NormalizeOp::Softmax {
                let sum = reduce(b, ReduceOp::Sum, &weights, axes, true)?;
                return b.map([&weights, &sum], |e, args| e.apply(Op::Div, args));
            }
            // The weights of 1 are summed apart, or they would swallow the small ones.
            let ones = b.map([&weights], |e, args| e.apply(Op::Floor, args))?;
            let small = minus(b, &weights, &ones)?;
            let sums = [reduce(b, ReduceOp::Sum, &ones, axes, true)?, reduce(b, ReduceOp::Sum, &small, axes, true)?];
            let logarithm = b.map(sums.each_ref(), |e, [ones, small]| {
                let ties = e.apply_constant(Op::Sub, ones, 1.0);
                let excess = e.apply(Op::Add, [ties, small]);
                e.apply(Op::Log1p, [excess])
            })?;
            return minus(b, &below, &logarithm);
        }
    };
    let squares = b.map([&centred], |e, [x]| e.apply(Op::Mul, [x, x]))?;
    let variance = reduce(b, ReduceOp::Mean, &squares, axes, true)?;
    over_deviation(b, &centred, &variance, epsilon)
}

/// `x * scale + shift`, converted to `dtype`.
fn affine(b: &mut Builder, x: &View, scale: &View, shift: Option<&View>, dtype: DType) -> Result<View> {
    let mut out = x.clone();
    for (op, factor) in [(Op::Mul, Some(scale)), (Op::Add, shift)] {
        if let Some(factor) = factor {
            let factor = b.cast(factor, x.dtype)?;
            out = b.map([&out, &broadcast(&factor, &x.dims)?], |e, args| e.apply(op, args))?;
        }
    }
    b.cast(&out, dtype)
}

/// Lines a per-channel tensor up with axis 1 of a tensor of `rank`.
fn per_channel(view: &View, rank: usize) -> View {
    (view.rank() + 1..rank).fold(view.clone(), |view, _| view.clone().insert_axis(view.rank(), 1))
}

fn epsilon(node: &Node) -> Result<f32> {
    Ok(node.float("epsilon")?.unwrap_or(1e-5))
}

/// Before opset 13 it runs over all the axes from `axis` on.
pub fn softmax(b: &mut Builder, c: Call, op: NormalizeOp) -> Result<Outputs> {
    let x = c.input(0, Types::Float)?;
    let axes: Dims =
        if c.opset < 13 { (c.axis(1, x.rank())?..x.rank()).collect() } else { smallvec![c.axis(-1, x.rank())?] };
    let out = normalize(b, op, x, &axes)?;
    one(b.cast(&out, x.dtype)?)
}

pub fn standardize(b: &mut Builder, c: Call) -> Result<Outputs> {
    let x = c.input(0, Types::Float)?;
    let axes = resolve_axes(c.node.ints("axes")?.unwrap_or_default(), x.rank())?;
    let out = normalize(b, NormalizeOp::Layer { epsilon: epsilon(c.node)? }, x, &axes)?;
    one(b.cast(&out, x.dtype)?)
}

pub fn layer(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (x, epsilon) = (c.input(0, Types::Float)?, epsilon(c.node)?);
    let axes: Dims = (c.axis(-1, x.rank())?..x.rank()).collect();
    let standard = normalize(b, NormalizeOp::Layer { epsilon }, x, &axes)?;
    let mut outputs: Outputs = smallvec![affine(b, &standard, c.input_like(1, x)?, c.optional_like(2, x)?, x.dtype)?];
    if c.wants_output(1) || c.wants_output(2) {
        let stash_type = dtype_from_onnx(c.node.int_or("stash_type", 1)?)?;
        let [mean, variance] = moments(b, x, &axes)?;
        let unit = b.literal(mean.dtype, &[], [1.0])?;
        let inverse = over_deviation(b, &unit, &variance, epsilon)?;
        outputs.extend([b.cast(&mean, stash_type)?, b.cast(&inverse, stash_type)?]);
    }
    Ok(outputs)
}

/// The mean and the variance over `axes`, which stay with size 1.
pub fn moments(b: &mut Builder, x: &View, axes: &[usize]) -> Result<[View; 2]> {
    let x = b.widen(x)?;
    let mean = reduce(b, ReduceOp::Mean, &x, axes, true)?;
    let squares = b.map([&x, &mean], |e, args| {
        let centred = e.apply(Op::Sub, args);
        e.apply(Op::Mul, [centred, centred])
    })?;
    Ok([mean, reduce(b, ReduceOp::Mean, &squares, axes, true)?])
}

fn over_deviation(b: &mut Builder, x: &View, variance: &View, epsilon: f32) -> Result<View> {
    b.map([x, variance], |e, [x, variance]| {
        let padded = e.apply_constant(Op::Add, variance, epsilon.into());
        let deviation = e.apply(Op::Sqrt, [padded]);
        e.apply(Op::Div, [x, deviation])
    })
}

pub fn rms(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (x, scale) = (c.input(0, Types::Float)?, c.input(1, Types::Float)?);
    let axes: Dims = (c.axis(-1, x.rank())?..x.rank()).collect();
    let standard = normalize(b, NormalizeOp::Rms { epsilon: epsilon(c.node)? }, x, &axes)?;
    one(affine(b, &standard, scale, None, scale.dtype)?)
}

pub fn instance(b: &mut Builder, c: Call) -> Result<Outputs> {
    let x = c.input(0, Types::Float)?;
    require_rank(x, 3)?;
    let (scale, shift) = (per_channel(c.input_like(1, x)?, x.rank()), per_channel(c.input_like(2, x)?, x.rank()));
    let axes: Dims = (2..x.rank()).collect();
    let standard = normalize(b, NormalizeOp::Layer { epsilon: epsilon(c.node)? }, x, &axes)?;
    one(affine(b, &standard, &scale, Some(&shift), x.dtype)?)
}

/// Before opset 21 the scale and the bias have one value for each group, not for each channel.
pub fn group(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (x, groups) = (c.input(0, Types::Float)?, c.node.required_int("num_groups")?);
    require_rank(x, 2)?;
    let Some(groups) = usize::try_from(groups).ok().filter(|&groups| groups > 0 && x.dims[1] % groups == 0) else {
        return Err(error!(InvalidSize, "{} channels cannot be split into {groups} groups", x.dims[1]));
    };
    let grouped = b.reshape(x, &[x.dims[0], groups, x.dims[1] / groups, x.dims[2..].iter().product()])?;
    let mut parameter = |index| {
        let (view, each) = (c.input_like(index, x)?, if c.opset < 21 { 1 } else { grouped.dims[2] });
        match view.dims[..] == [groups * each] {
            true => b.reshape(view, &[groups, each, 1]),
            false => Err(error!(InvalidSize, "input {index} has shape {:?}, but needs [{}]", view.dims, groups * each)),
        }
    };
    let (scale, shift, op) = (parameter(1)?, parameter(2)?, NormalizeOp::Layer { epsilon: epsilon(c.node)? });
    // Between convolutions a group is not one run of memory, and copying it there and back would cost more.
    let standard = match grouped.permute(&[2, 3]).is_dense() {
        true => normalize(b, op, &grouped, &[2, 3])?,
        false => b.widen(&grouped).and_then(|wide| normalize_in_steps(b, op, &wide, &[2, 3]))?,
    };
    let out = affine(b, &standard, &scale, Some(&shift), x.dtype)?;
    one(b.reshape(&out, &x.dims)?)
}

/// Before opset 14 a BatchNormalization shows it by asking for statistics.
fn is_training(c: Call) -> Result<bool> {
    if c.opset < 14 { Ok((1..5).any(|index| c.wants_output(index))) } else { c.node.flag("training_mode", false) }
}

/// A BatchNormalization's scale, bias, mean and variance.
fn batch_parameters(b: &mut Builder, c: Call, dtype: DType) -> Result<[View; 4]> {
    let mut parameter = |index| b.cast(c.input(index, Types::Float)?, dtype);
    Ok([parameter(1)?, parameter(2)?, parameter(3)?, parameter(4)?])
}

/// Those parameters as one factor and one shift.
fn batch_coefficients(b: &mut Builder, c: Call, [scale, bias, mean, variance]: [View; 4]) -> Result<[View; 2]> {
    let factor = over_deviation(b, &scale, &variance, epsilon(c.node)?)?;
    let shift = b.map([&bias, &mean, &factor], |e, [bias, mean, factor]| {
        let moved = e.apply(Op::Mul, [mean, factor]);
        e.apply(Op::Sub, [bias, moved])
    })?;
    Ok([factor, shift])
}

pub fn batch(b: &mut Builder, c: Call) -> Result<Outputs> {
    let x = c.input(0, Types::Float)?;
    let wide = b.widen(x)?;
    let (mut parameters, mut outputs) = (batch_parameters(b, c, wide.dtype)?, Outputs::new());
    if is_training(c)? {
        let (spatial, momentum) = (c.node.flag("spatial", true)?, c.node.float_or("momentum", 0.9)?);
        let (axes, kept): (Dims, Dims) = (0..x.rank()).partition(|&axis| axis == 0 || (spatial && axis > 1));
        for (index, current) in (2..).zip(moments(b, &wide, &axes)?) {
            let running = std::mem::replace(&mut parameters[index], current.permute(&kept));
            let updated = b.map([&running, &parameters[index]], |e, [running, current]| {
                let old = e.apply_constant(Op::Mul, running, momentum);
                let new = e.apply_constant(Op::Mul, current, 1.0 - momentum);
                e.apply(Op::Add, [old, new])
            })?;
            outputs.push(b.cast(&updated, c.input(1 + index, Types::Float)?.dtype)?);
        }
        for saved in parameters.iter().skip(2).filter(|_| c.opset < 14) {
            outputs.push(b.cast(saved, x.dtype)?);
        }
    }
    let [factor, shift] = batch_coefficients(b, c, parameters)?.map(|view| per_channel(&view, x.rank()));
    outputs.insert(0, affine(b, &wide, &factor, Some(&shift), x.dtype)?);
    Ok(outputs)
}

/// The weights and bias of a convolution with those `parameters` that does the BatchNormalization `c` as well.
///
/// `None` if that would round the weights to half precision again, or unless `c` is a fixed factor for each channel.
pub fn fold_batch_norm(b: &mut Builder, c: Call, parameters: &[Option<View>]) -> Result<Option<[View; 2]>> {
    let [Some(weights), rest @ ..] = parameters else { return Ok(None) };
    let (dtype, channels) = (weights.dtype, &weights.dims[..weights.rank().min(1)]);
    if !matches!(dtype, DType::F32 | DType::F64)
        || c.node.outputs.iter().skip(1).any(Option::is_some)
        || is_training(c)?
    {
        return Ok(None);
    }
    let parameters = batch_parameters(b, c, dtype)?;
    let [factor, shift] = batch_coefficients(b, c, parameters)?;
    if shift.dims[..] != *channels {
        return Ok(None);
    }
    let zero = b.literal(dtype, &[], [0.0])?;
    let bias = b.cast(rest.iter().flatten().next().unwrap_or(&zero), dtype)?;
    let bias = affine(b, &broadcast(&bias, channels)?, &factor, Some(&shift), dtype)?;
    Ok(Some([affine(b, weights, &per_channel(&factor, weights.rank() + 1), None, dtype)?, bias]))
}
