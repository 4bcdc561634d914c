//! Sampling at computed points: GridSample, the grid that AffineGrid makes for it, and DeformConv.

use super::conv::{Channels, add_bias, packed, weight_dims};
use super::window::{Sliding, channels_last};
use crate::error::{Result, error};
use crate::kernel::sample::{Edge, Sample, SampleOp};
use crate::kernel::{Body, Expr, Geometry, Kernel, Matrix, Op, Reg, Slide, View};
use crate::ops::builder::compute_type;
use crate::ops::call::{Types, broadcast, one, require_rank, require_shape};
use crate::ops::{Builder, Call, Outputs};
use crate::program::dims_from_onnx;
use crate::tensor::{DType, Dims, element_count};

/// The longest axis along which f32 tells every pixel from the next.
const MAX_SIZE: usize = 1 << 24;

/// Interpolates `x`, which is `[points.., channels, spatial..]`. `coordinate` gives each point's place along an axis.
///
/// The coordinates are stored with the points' axes in `order`.
fn interpolate(
    b: &mut Builder,
    x: View,
    order: &[usize],
    op: SampleOp,
    coordinate: impl Fn(&mut Expr, usize) -> Reg,
) -> Result<View> {
    let (dims, spatial) = x.dims.split_at(order.len() + 1);
    element_count(dims)?;
    if spatial.iter().any(|&size| size > MAX_SIZE) {
        return Err(error!(InvalidSize, "sizes {spatial:?} pass the limit of {MAX_SIZE} for sampling"));
    }
    if x.is_empty() {
        return b.zeros(x.dtype, dims);
    }
    let last = order.len();
    let places = b.temporary(x.dtype, &[&dims[..last], &[spatial.len()]].concat(), &[&[last], order].concat())?;
    let kernel = |axis: usize| {
        let mut expr = Expr::default();
        let place = coordinate(&mut expr, axis);
        Kernel::map(expr.finish(place), places.select(last, axis))
    };
    b.emit(&places, (0..spatial.len()).map(kernel))?;
    let (dims, places) = (Dims::from_slice(dims), places.insert_axis(last, dims[last]));
    b.compute(Body::Sample(Box::new(Sample { op, x, places })), &dims)
}

pub fn sample(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (input, grid) = (c.input(0, Types::Any)?, c.input(1, Types::Float)?);
    require_rank(input, 3)?;
    let (last, spatial) = (input.rank() - 1, &input.dims[2..]);
    if grid.rank() != input.rank() || grid.dims[0] != input.dims[0] || grid.dims[last] != spatial.len() {
        return Err(error!(InvalidSize, "a grid of shape {:?} does not fit an input of {:?}", grid.dims, input.dims));
    }
    let taps = match c.node.text("mode")?.unwrap_or("linear") {
        "nearest" => 1,
        "linear" | "bilinear" => 2,
        "cubic" | "bicubic" => 4,
        other => return Err(error!(InvalidModel, "mode {other:?} is unknown")),
    };
    let aligns = c.node.flag("align_corners", false)?;
    let edge = match c.node.text("padding_mode")?.unwrap_or("zeros") {
        "zeros" => Edge::Zeros,
        "border" => Edge::Border,
        "reflection" if aligns => Edge::Reflect,
        "reflection" => Edge::Mirror,
        other => return Err(error!(InvalidModel, "padding_mode {other:?} is unknown")),
    };
    let dtype = exact_type(input.dtype);
    let x = b.cast(&input.move_axis(1, last), dtype)?;
    let x = if x.has_unit_stride() { x } else { b.copy(&x)? }.move_axis(last, 1);
    let x = (1..last).fold(x, |view, axis| view.insert_axis(axis, grid.dims[axis]));

    let coordinate = |e: &mut Expr, axis: usize| {
        let (given, size) = (e.load(grid.select(last, spatial.len() - 1 - axis)), spatial[axis] as f64);
        let given = e.cast(given, if grid.dtype == DType::F64 { DType::F64 } else { dtype });
        let doubled = e.apply_constant(Op::Add, given, 1.0);
        let doubled = e.apply_constant(Op::Mul, doubled, if aligns { size - 1.0 } else { size });
        let doubled = if aligns { doubled } else { e.apply_constant(Op::Sub, doubled, 1.0) };
        let place = e.apply_constant(Op::Mul, doubled, 0.5);
        let place = if taps == 1 { e.apply(Op::Round, [place]) } else { place };
        e.cast(place, dtype)
    };
    let out = interpolate(b, x, &Dims::from_iter(0..last), SampleOp::Points { taps, edge }, coordinate)?;
    one(b.cast(&out.move_axis(last, 1), input.dtype)?)
}

/// The type to interpolate in. It holds every integer of up to 32 bits.
pub fn exact_type(dtype: DType) -> DType {
    match dtype.size() {
        _ if dtype.is_float() => compute_type(dtype),
        ..=2 => DType::F32,
        _ => DType::F64,
    }
}

/// One product, whose columns are a whole row of the grid and whose rows hold the other coordinates.
pub fn affine(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (theta, size) = (c.input(0, Types::Float)?, dims_from_onnx(&c.ints(b, 1)?)?);
    let spatial = size.len().saturating_sub(2);
    if !(2..=3).contains(&spatial) || theta.dims[..] != [size[0], spatial, spatial + 1] {
        return Err(error!(InvalidSize, "matrices of shape {:?} do not fit the size {size:?}", theta.dims));
    }
    let (batch, terms, dims) = (size[0], spatial + 1, [&size[..1], &size[2..], &[spatial]].concat());
    if element_count(&dims)? == 0 {
        return one(b.literal(theta.dtype, &dims, [0; 0])?);
    }
    let aligns = c.node.flag("align_corners", false)?;
    let place = |index: usize, size: usize| match aligns {
        true => 2.0 * index as f64 / (size - 1).max(1) as f64 - 1.0,
        false => (2 * index + 1) as f64 / size as f64 - 1.0,
    };
    let (width, height, rows) = (size[spatial + 1], size[spatial], size[2..=spatial].iter().product::<usize>());
    let down = |at: usize| match (at / terms, at % terms) {
        (row, 1) => place(row % height, height),
        (row, 2) if spatial == 3 => place(row / height, size[2]),
        _ => 1.0,
    };
    let across = |at: usize| if at < width { place(at, width) } else { 1.0 };
    let wide = b.widen(theta)?.move_axis(2, 1).insert_axis(2, 1);
    let across = b.literal(wide.dtype, &[terms, width, 1], (0..terms * width).map(across))?;
    let right = b.map([&wide, &across], |e, args| e.apply(Op::Mul, args))?;
    let right = Matrix::Strided(b.reshape(&right, &[batch, terms, width * spatial])?);
    let a = b.literal(wide.dtype, &[rows, terms], (0..rows * terms).map(down))?.insert_axis(0, batch);
    let out = b.compute(Body::Gemm { a, b: right }, &[batch, rows, width * spatial])?;
    let out = b.reshape(&out, &dims)?;
    one(b.cast(&out, theta.dtype)?)
}

/// Samples every tap of every pixel, and then convolves the samples with a window that takes one pixel's.
pub fn deform_conv(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (input, w_dims) = (c.input(0, Types::Float)?, weight_dims(c, 1)?);
    let channels = Channels::new(c.node, w_dims)?;
    let sliding = Sliding::new(c.node, input, &channels.taps(c.node, input, w_dims)?)?;
    let Sliding { geometry, size, spatial } = sliding;
    let (batch, pixels, taps) = (input.dims[0], element_count(&size)?, geometry.taps());
    let stated = c.node.int_or("offset_group", 1)?;
    let divides = |&groups: &usize| (1..=channels.inputs.max(1)).contains(&groups) && channels.inputs % groups == 0;
    let Some(groups) = usize::try_from(stated).ok().filter(divides) else {
        return Err(error!(InvalidModel, "offset_group {stated} does not divide {} channels", channels.inputs));
    };
    let points = [batch, pixels, taps, groups];
    element_count(&points)?;
    // As `[points.., values]`.
    let mut by_point = |name: &str, view: &View, values: usize| {
        let dims = [&[batch, groups * taps * values], &size[3 - spatial..]].concat();
        require_shape(name, &view.dims, &dims)?;
        let wide = b.widen(view)?;
        b.reshape(&wide, &[batch, groups, taps, values, pixels]).map(|split| split.permute(&[0, 4, 2, 1, 3]))
    };
    let offsets = by_point("offset", c.input_like(2, input)?, spatial)?;
    let mask = c.optional_like(4, input)?.map(|mask| by_point("mask", mask, 1)).transpose()?;

    let mut terms = Vec::new();
    for (index, axis) in (3 - spatial..3).enumerate() {
        let (slide, window) = (geometry.0[axis], geometry.0.map(|slide| slide.taps));
        let along = |at: usize, dims: [usize; 3]| at / dims[axis + 1..].iter().product::<usize>() % dims[axis];
        let corners = (0..pixels).map(|pixel| slide.source(along(pixel, size), 0) as i64);
        let corners = broadcast(&b.literal(offsets.dtype, &[pixels, 1, 1], corners)?, &points)?;
        let steps = (0..taps).map(|tap| (along(tap, window) * slide.dilation) as i64);
        let steps = broadcast(&b.literal(offsets.dtype, &[taps, 1], steps)?, &points)?;
        terms.push([corners, steps, offsets.select(4, index)]);
    }
    let coordinate = |e: &mut Expr, axis: usize| {
        let [corner, step, offset] = terms[axis].clone().map(|term| e.load(term));
        let regular = e.apply(Op::Add, [corner, step]);
        e.apply(Op::Add, [regular, offset])
    };
    let x = sliding.channels_first(&channels_last(b, input)?);
    let x = b.reshape(&x, &[&[batch, groups, channels.inputs / groups], &input.dims[2..]].concat())?;
    let x = x.insert_axis(1, pixels).insert_axis(2, taps);
    let mut samples = interpolate(b, x, &[0, 3, 2, 1], SampleOp::Points { taps: 2, edge: Edge::Zeros }, coordinate)?;
    if let Some(mask) = mask {
        samples = b.map([&samples, &mask], |e, args| e.apply(Op::Mul, args))?;
    }

    let samples = b.reshape(&samples, &[batch, pixels * taps, channels.inputs])?;
    let samples = channels_last(b, &samples.move_axis(2, 1))?;
    let window = Geometry([Slide::POINTWISE, Slide::POINTWISE, Slide { taps, stride: taps, ..Slide::POINTWISE }]);
    let (weights, bias) = (packed(c, 1, |w| channels.pack(b, &channels.matrices(w)))?, channels.bias(b, c, 3)?);
    let out = channels.convolve(b, &samples, weights, window, &[batch, 1, 1, pixels, channels.outputs])?;
    let out = add_bias(b, out, bias)?;
    let out = b.reshape(&out, &sliding.dims(&samples, channels.outputs))?;
    one(b.cast(&sliding.channels_first(&out), input.dtype)?)
}
