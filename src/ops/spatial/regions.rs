//! Pooling over regions of interest.

use super::window::channels_last;
use crate::error::{Result, error};
use crate::kernel::sample::{Bin, Regions, Sample, SampleOp};
use crate::kernel::{Body, Expr, Op, Reg, View};
use crate::ops::call::{Types, one};
use crate::ops::layout::generate::iota;
use crate::ops::{Builder, Call, Outputs};
use crate::program::dims_from_onnx;
use crate::tensor::DType;

const MAX_RATIO: i64 = 1024;

/// Indices as i64, with each negative one turned into the largest u32, so that it does not count from the end.
pub fn unsigned(b: &mut Builder, indices: &View) -> Result<View> {
    b.map([indices], |e, [index]| {
        let index = e.cast(index, DType::I64);
        let args = [e.apply_constant(Op::Less, index, 0.0), e.constant(DType::I64, i64::from(u32::MAX)), index];
        e.apply(Op::Select, args)
    })
}

/// `indices` as `dtype`. A run fails if one is not in `0..len`.
pub fn checked_indices(b: &mut Builder, indices: &View, len: usize, dtype: DType) -> Result<View> {
    let (all, indices) = (iota(b, dtype, len)?, unsigned(b, indices)?);
    b.apply("Gather", &[&all, &indices], &[])
}

fn require_shapes(x: &View, rois: &View, columns: usize) -> Result<()> {
    if x.rank() != 4 || rois.rank() != 2 || rois.dims[1] != columns {
        let (x, rois) = (&x.dims, &rois.dims);
        return Err(error!(InvalidSize, "it takes 4 axes and regions of {columns} values, not {x:?} and {rois:?}"));
    }
    if rois.dims[0] > 0 && x.dims[2..].contains(&0) {
        return Err(error!(InvalidSize, "an input of shape {:?} has no pixels to pool", x.dims));
    }
    Ok(())
}

/// `boxes` have two corners each. `to_pixels` turns a scaled corner into a place, and `to_size` a distance into a size.
fn pool(
    b: &mut Builder,
    c: Call,
    [images, boxes]: [&View; 2],
    regions: Regions,
    to_pixels: impl Fn(&mut Expr, Reg) -> Reg,
    to_size: impl Fn(&mut Expr, Reg) -> Reg,
) -> Result<Outputs> {
    let (input, scale) = (c.input(0, Types::Float)?, c.node.float_or("spatial_scale", 1.0)?);
    let (x, boxes) = (channels_last(b, input)?.select(1, 0), b.widen(boxes)?);
    let corners = b.map([&boxes], |e, [corner]| {
        let scaled = e.apply_constant(Op::Mul, corner, scale);
        to_pixels(e, scaled)
    })?;
    let [starts, ends] = [1, 3].map(|column| corners.slice(1, column, 2, -1));
    let sizes = b.map([&ends, &starts], |e, args| {
        let distance = e.apply(Op::Sub, args);
        to_size(e, distance)
    })?;
    let images = checked_indices(b, images, x.dims[0], x.dtype)?.insert_axis(1, 1);
    let places = b.concat(&[&images, &starts, &sizes], 1)?;
    if x.dims[0] == 0 && !places.is_empty() {
        return Err(error!(InvalidSize, "it has regions, but no image"));
    }
    let dims = [boxes.dims[0], regions.bins[0], regions.bins[1], x.dims[3]];
    let out = b.compute(Body::Sample(Box::new(Sample { op: SampleOp::Regions(regions), x, places })), &dims)?;
    one(b.cast(&out.move_axis(3, 1), input.dtype)?)
}

fn bins(stated: &[i64]) -> Result<[usize; 2]> {
    match dims_from_onnx(stated).as_deref() {
        Ok(&[height, width]) if height.min(width) > 0 => Ok([height, width]),
        _ => Err(error!(InvalidModel, "the pooled shape {stated:?} must be two positive sizes")),
    }
}

pub fn align(b: &mut Builder, c: Call) -> Result<Outputs> {
    let x = c.input(0, Types::Float)?;
    let (rois, images) = (c.input_like(1, x)?, c.input(2, Types::Index)?);
    require_shapes(x, rois, 4)?;
    if images.dims[..] != rois.dims[..1] {
        return Err(error!(InvalidSize, "batch indices {:?} do not fit regions {:?}", images.dims, rois.dims));
    }
    let bin = match c.node.text("mode")?.unwrap_or("avg") {
        "avg" => Bin::Average,
        "max" => Bin::Max,
        other => return Err(error!(InvalidModel, "mode {other:?} is unknown")),
    };
    let is_shifted = match c.node.text("coordinate_transformation_mode")? {
        None => c.opset >= 16,
        Some("half_pixel") => true,
        Some("output_half_pixel") => false,
        Some(other) => return Err(error!(InvalidModel, "coordinate_transformation_mode {other:?} is unknown")),
    };
    let ratio = c.node.int_or("sampling_ratio", 0)?;
    if !(0..=MAX_RATIO).contains(&ratio) {
        return Err(error!(InvalidModel, "sampling_ratio is {ratio}, but must be in 0..={MAX_RATIO}"));
    }
    let bins = bins(&[c.node.int_or("output_height", 1)?, c.node.int_or("output_width", 1)?])?;
    let to_pixels = |e: &mut Expr, corner| if is_shifted { e.apply_constant(Op::Sub, corner, 0.5) } else { corner };
    let to_size = |e: &mut Expr, distance| if is_shifted { distance } else { e.apply_constant(Op::Max, distance, 1.0) };
    pool(b, c, [images, rois], Regions { bin, bins, ratio: ratio as usize }, to_pixels, to_size)
}

pub fn max_pool(b: &mut Builder, c: Call) -> Result<Outputs> {
    let x = c.input(0, Types::Float)?;
    let rois = c.input_like(1, x)?;
    require_shapes(x, rois, 5)?;
    let regions = Regions { bin: Bin::Whole, bins: bins(c.node.ints("pooled_shape")?.unwrap_or_default())?, ratio: 0 };
    // Ties round away from zero.
    let to_pixels = |e: &mut Expr, corner| {
        let (up, down) = (e.apply_constant(Op::Add, corner, 0.5), e.apply_constant(Op::Sub, corner, 0.5));
        let args = [e.apply_constant(Op::Less, corner, 0.0), e.apply(Op::Ceil, [down]), e.apply(Op::Floor, [up])];
        e.apply(Op::Select, args)
    };
    let to_size = |e: &mut Expr, distance| {
        let pixels = e.apply_constant(Op::Add, distance, 1.0);
        e.apply_constant(Op::Max, pixels, 1.0)
    };
    pool(b, c, [&rois.select(1, 0), &rois.narrow(1, 1, 4)], regions, to_pixels, to_size)
}
