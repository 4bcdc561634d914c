//! DFT and STFT.

use super::size;
use super::transform::Transform;
use crate::error::{Result, error};
use crate::kernel::{Op, View};
use crate::ops::call::{Types, broadcast, one, resolve_axis};
use crate::ops::{Builder, Call, Outputs};
use crate::tensor::element_count;

fn require_parts(x: &View) -> Result<()> {
    match x.dims[..] {
        [.., _, 1 | 2] => Ok(()),
        _ => Err(error!(InvalidSize, "a signal has shape {:?}, but must end in an axis of 1 or 2 parts", x.dims)),
    }
}

fn bins(len: usize, is_onesided: bool) -> usize {
    if is_onesided { len / 2 + 1 } else { len }
}

pub fn dft(b: &mut Builder, c: Call) -> Result<Outputs> {
    let input = c.input(0, Types::Float)?;
    require_parts(input)?;
    let axis = match c.is_attribute("axis", 20, 2)? {
        true => c.node.int_or("axis", 1)?,
        false => c.optional(2).map_or(Ok(-2), |_| c.number(b, 2, Types::Index).map(|axis| axis.to_i64()))?,
    };
    let (axis, last) = (resolve_axis(axis, input.rank())?, input.rank() - 1);
    if axis == last {
        return Err(error!(InvalidValue, "axis {axis} holds the parts of numbers, and cannot be transformed"));
    }
    let (inverse, is_onesided) = (c.node.flag("inverse", false)?, c.node.flag("onesided", false)?);
    let (given, gives_reals) = (input.dims[axis], inverse && is_onesided);
    let len = size(b, c, 1, "dft_length", Some(if gives_reals { 2 * given.saturating_sub(1) } else { given }))?;
    let used = given.min(bins(len, gives_reals));
    let mut x = b.widen(&input.narrow(axis, 0, used).move_axis(axis, last - 1))?;
    if gives_reals {
        // A bin's conjugate would add the same to the real parts as the bin does.
        let counts = (0..used).map(|bin| if bin == 0 || 2 * bin == len { 1.0 } else { 2.0 });
        let counts = b.literal(x.dtype, &[used, 1], counts)?;
        x = b.map([&x, &counts], |e, args| e.apply(Op::Mul, args))?;
    }
    let mut out = Transform { len, bins: bins(len, is_onesided && !inverse), inverse }.apply(b, &x)?;
    if inverse {
        let kept = out.narrow(last, 0, if gives_reals { 1 } else { 2 });
        out = b.map([&kept], |e, [sum]| e.apply_constant(Op::Div, sum, len as f64))?;
    }
    one(b.cast(&out.move_axis(last - 1, axis), input.dtype)?)
}

pub fn stft(b: &mut Builder, c: Call) -> Result<Outputs> {
    let input = c.input(0, Types::Float)?;
    // PyTorch's exporter leaves out the last axis of a real signal.
    let signal = if input.rank() == 2 { input.clone().insert_axis(2, 1) } else { input.clone() };
    require_parts(&signal)?;
    let &[batch, samples, parts] = &signal.dims[..] else {
        return Err(error!(InvalidSize, "a signal has shape {:?}, but needs 3 axes", signal.dims));
    };
    let (step, window) = (size(b, c, 1, "frame_step", None)?, c.optional_like(2, input)?);
    let len = size(b, c, 3, "frame_length", Some(window.map_or(samples, View::len)))?;
    if let Some(window) = window.filter(|window| window.dims[..] != [len]) {
        return Err(error!(InvalidSize, "a window of shape {:?} does not fit frames of {len}", window.dims));
    }
    if len > samples {
        return Err(error!(InvalidSize, "a frame of {len} does not fit a signal of {samples}"));
    }
    let dims = [batch, (samples - len) / step + 1, len, parts];
    element_count(&dims)?;
    // Frames overlap, and the last one ends inside the signal.
    let mut frames = b.widen(&signal)?.narrow(1, 0, len).insert_axis(1, dims[1]);
    frames.strides[1] = if dims[1] > 1 { frames.strides[2] * step as isize } else { 0 };
    if let Some(window) = window {
        let window = broadcast(&b.widen(window)?.insert_axis(1, 1), &dims)?;
        frames = b.map([&frames, &window], |e, args| e.apply(Op::Mul, args))?;
    }
    let out = Transform { len, bins: bins(len, c.node.flag("onesided", true)?), inverse: false }.apply(b, &frames)?;
    one(b.cast(&out, input.dtype)?)
}
