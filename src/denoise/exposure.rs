//! Autoexposure: the scale that takes the geometric mean of the luminance of small bins to middle grey.

use std::ops::Range;

use super::curves::clean_unbounded;
use super::graph::{Graph, Name};
use crate::error::Result;
use crate::executor::AttributeValue;
use crate::kernel::View;
use crate::tensor::DType;

/// The longest side of a bin.
const BIN: usize = 16;
const MIDDLE_GREY: f64 = 0.18;
/// Darker bins do not count.
const BLACK: f64 = 1e-8;

/// Each channel's share of the luminance. A last channel also stands for those that are missing.
fn luminance(channels: usize) -> [f32; 4] {
    let mut shares = [0.0; 4];
    for (channel, share) in [0.212_671, 0.715_160, 0.072_169].into_iter().enumerate() {
        shares[channel.min(channels - 1)] += share;
    }
    shares
}

/// `BIN` positions for each of some of the bins along a side, and their weights in its mean. Spare ones weigh nothing.
fn members(side: usize, bins: Range<usize>) -> (Vec<i32>, Vec<f32>) {
    let start = |bin: usize| bin * side / side.div_ceil(BIN);
    let of_bin = |bin: usize| {
        let (first, len) = (start(bin), start(bin + 1) - start(bin));
        (0..BIN).map(move |at| ((first + at.min(len - 1)) as i32, if at < len { 1.0 / len as f32 } else { 0.0 }))
    };
    bins.flat_map(of_bin).unzip()
}

/// The scale for `image`, as a scalar. No more than about `strip_pixels` of it are held at a time.
pub fn measure(g: &mut Graph, image: &str, view: &View, strip_pixels: usize) -> Result<Name> {
    let [height, width, channels] = view.dims[..] else { unreachable!("an image has three axes") };
    let (down, across) = (height.div_ceil(BIN), width.div_ceil(BIN));
    let (columns, weights) = members(width, 0..across);
    let shares = |weight: f32| luminance(channels).into_iter().take(channels).map(move |share| share * weight);
    let columns = g.constant(&[across, BIN], &columns)?;
    let column_weights = g.constant(&[across, BIN, channels], &Vec::from_iter(weights.into_iter().flat_map(shares)))?;

    let (per_strip, mut strips) = (strip_pixels.div_ceil(BIN * width), Vec::new());
    for first in (0..down).step_by(per_strip) {
        let count = per_strip.min(down - first);
        let (rows, weights) = members(height, first..first + count);
        let (rows, weights) = (g.constant(&[count, BIN], &rows)?, g.constant(&[count, BIN, 1, 1], &weights)?);
        let x = g.op("Gather", &[image, &rows])?;
        let x = g.cast(&x, DType::F32)?;
        let x = clean_unbounded(g, &x)?;
        let x = g.op("Mul", &[&x, &weights])?;
        let x = g.reduce("ReduceSum", &x, &[1], false)?;
        let x = match width.is_multiple_of(BIN) {
            true => g.sizes(&[count, across, BIN, channels]).and_then(|dims| g.op("Reshape", &[&x, &dims]))?,
            false => g.node("Gather", &[&x, &columns], &[("axis", AttributeValue::Int(1))])?,
        };
        let x = g.op("Mul", &[&x, &column_weights])?;
        strips.push(g.reduce("ReduceSum", &x, &[2, 3], false)?);
    }

    let bins = g.concat(&strips, 0)?;
    let (lit, logs) = (g.with("Greater", &bins, BLACK)?, g.op("Log", &[&bins])?);
    let (ones, logs) = (g.cast(&lit, DType::F32)?, g.or_else(&lit, &logs, 0.0)?);
    let (count, sum) = (g.reduce("ReduceSum", &ones, &[0, 1], false)?, g.reduce("ReduceSum", &logs, &[0, 1], false)?);
    let mean = g.op("Div", &[&sum, &count])?;
    let log = g.affine(&mean, -1.0, MIDDLE_GREY.ln())?;
    let (any, scale) = (g.with("Greater", &count, 0.0)?, g.op("Exp", &[&log])?);
    let unit = g.number(1.0)?;
    g.named("scale", "Where", &[&any, &scale, &unit], &[])
}
