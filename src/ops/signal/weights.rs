//! Windows and the mel matrix, which are constants.

use std::f64::consts::TAU;

use super::{checked_size, size};
use crate::error::{Result, error};
use crate::ops::call::{Types, one};
use crate::ops::{Builder, Call, Outputs};
use crate::program::dtype_from_onnx;
use crate::tensor::DType;

fn output_type(c: Call) -> Result<DType> {
    dtype_from_onnx(c.node.int_or("output_datatype", 1)?)
}

/// A sum of cosines, whose signs alternate.
pub fn window(b: &mut Builder, c: Call, [constant, first, second]: [f64; 3]) -> Result<Outputs> {
    let len = checked_size("size", c.number(b, 0, Types::Index)?.to_i64(), 0)?;
    let period = if c.node.flag("periodic", true)? { len } else { len.saturating_sub(1) };
    let value = |at: usize| {
        // The only point of a symmetric window is its middle.
        let angle = TAU * if period == 0 { 0.5 } else { at as f64 / period as f64 };
        constant + second * (2.0 * angle).cos() - first * angle.cos()
    };
    one(b.literal(output_type(c)?, &[len], (0..len).map(value))?)
}

pub fn hamming(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (alpha, beta) = match c.opset {
        ..29 => (25.0 / 46.0, 21.0 / 46.0),
        _ => (c.node.float_or("alpha", 0.54)?, c.node.float_or("beta", 0.46)?),
    };
    window(b, c, [alpha, beta, 0.0])
}

/// Triangles whose corners are rounded down to bins, and spaced as ONNX's reference implementation does it.
pub fn mel(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (bands, len) = (size(b, c, 0, "num_mel_bins", None)?, size(b, c, 1, "dft_length", None)?);
    let (bins, rate) = (len / 2 + 1, size(b, c, 2, "sample_rate", None)? as f64);
    let count = checked_size("the size of the matrix", bins as i64 * bands as i64, 1)?;
    let (lower, upper) = (c.number(b, 3, Types::Float)?.to_f64(), c.number(b, 4, Types::Float)?.to_f64());
    let bin_of = |hertz: f64| ((len + 1) as f64 * hertz / rate).floor();
    if !(0.0 <= lower && lower <= upper && bin_of(upper) <= bins as f64) {
        return Err(error!(InvalidValue, "edges {lower} and {upper} Hz must rise from 0 to half the rate of {rate}"));
    }
    let [low, high] = [lower, upper].map(|hertz| (hertz / 700.0).ln_1p());
    let corner = |index: usize| match index {
        0 => bin_of(lower),
        _ => bin_of(700.0 * (low + index as f64 * (high - low) / (bands + 2) as f64).exp_m1()),
    };
    let weight = |at: usize| {
        let (bin, [left, peak, right]) = ((at / bands) as f64, [0, 1, 2].map(|next| corner(at % bands + next)));
        let foot = if bin < peak { left } else { right };
        if bin == peak { 1.0 } else { (1.0 - (bin - peak).abs() / (foot - peak).abs()).max(0.0) }
    };
    one(b.literal(output_type(c)?, &[bins, bands], (0..count).map(weight))?)
}
