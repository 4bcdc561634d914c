//! From `[height, width, channels]` pixels to a network's tensor, and back.

use super::{PixelFormat, PixelOptions, Planes, settings};
use crate::error::{Result, error};
use crate::kernel::{Expr, Kernel, Op, Reg, View};
use crate::ops::call::{Types, broadcast, one};
use crate::ops::layout::indexing::surround;
use crate::ops::spatial::resample::resample;
use crate::ops::{Builder, Call, Filter, Outputs};
use crate::tensor::{DType, Number};

/// Orders in memory of `[batch, height, width, channels]`.
const INTERLEAVED: [usize; 4] = [0, 1, 2, 3];
const PLANAR: [usize; 4] = [0, 3, 1, 2];
/// BT.601, as in Pillow and OpenCV.
const LUMA: [f64; 3] = [0.299, 0.587, 0.114];

/// The settings of an input's stage. Those of an output's are its options alone.
pub struct PixelReader {
    pub options: PixelOptions,
    pub dtype: DType,
    pub planes: Planes,
    /// Whether the tensor is stored a channel at a time.
    pub planar: bool,
}

/// The value that stands for full intensity.
fn white(dtype: DType) -> f64 {
    if dtype.is_float() { 1.0 } else { Number::limits(dtype).1.to_f64() }
}

fn clamp(e: &mut Expr, value: Reg, dtype: DType) -> Reg {
    let positive = e.apply_constant(Op::Max, value, 0.0);
    e.apply_constant(Op::Min, positive, white(dtype))
}

/// `value * factor + bias` as `dtype`. An integer is the nearest one, and 0 for NaN.
fn convert(e: &mut Expr, [value, factor, bias]: [Reg; 3], dtype: DType) -> Reg {
    let value = e.cast(value, DType::F32);
    let scaled = e.apply(Op::Mul, [value, factor]);
    let mut result = e.apply(Op::Add, [scaled, bias]);
    if !dtype.is_float() {
        let clamped = clamp(e, result, dtype);
        result = e.apply(Op::Round, [clamped]);
    }
    e.cast(result, dtype)
}

/// An intensity as `dtype` holds it.
fn encode(intensity: f64, dtype: DType) -> f64 {
    if dtype.is_float() { intensity } else { (intensity.clamp(0.0, 1.0) * white(dtype)).round_ties_even() }
}

/// A value for each channel, to broadcast over pixels. It is a whole row of them, which kernels read with vectors.
fn row_of(b: &mut Builder, dtype: DType, values: &[f64], width: usize, planar: bool) -> Result<View> {
    let count = values.len();
    if values.iter().all(|value| *value == values[0]) {
        return b.literal(dtype, &[], [values[0]]);
    }
    let elements = (0..width * count).map(|index| values[if planar { index / width } else { index % count }]);
    match planar {
        true => Ok(b.literal(dtype, &[count, width], elements)?.move_axis(0, 1)),
        false => b.literal(dtype, &[width, count], elements),
    }
}

fn picture_size(pixels: &View) -> Result<[usize; 2]> {
    match pixels.dims[..] {
        [height, width, _] => Ok([width, height]),
        _ => Err(error!(InvalidSize, "pixels have shape {:?}, but must be [height, width, channels]", pixels.dims)),
    }
}

pub fn from_pixels(b: &mut Builder, c: Call) -> Result<Outputs> {
    let &PixelReader { ref options, dtype, planes, planar } = settings(c.node)?;
    let pixels = c.input(0, Types::Numeric)?;
    let (picture, channels) = (picture_size(pixels)?, planes.channels);
    let size = [0, 1].map(|axis| planes.size[axis].unwrap_or(options.size.unwrap_or(picture)[axis]));
    let place = options.place(picture, size)?;
    let [(across, left), (down, top)] = [0, 1].map(|axis| place.forward(axis, picture[axis], size[axis]));

    let reversed = (options.format == PixelFormat::Bgra8) != (options.bgr && channels == 3);
    let colours = if reversed { pixels.slice(2, 2, 3, -1) } else { pixels.narrow(2, 0, 3) };
    let order = if planar || channels == 1 { PLANAR } else { INTERLEAVED };
    let mut x = resample(b, &colours.insert_axis(0, 1), &[across, down], options.filter, &order)?;
    if options.filter == Filter::Bicubic && !pixels.dtype.is_float() {
        x = b.map([&x], |e, [x]| clamp(e, x, pixels.dtype))?;
    }
    if channels == 1 {
        x = b.map([0, 1, 2].map(|channel| x.narrow(3, channel, 1)).each_ref(), |e, colours| {
            let [red, green, blue] =
                [0, 1, 2].map(|channel| e.apply_constant(Op::Mul, colours[channel], LUMA[channel]));
            let partial = e.apply(Op::Add, [red, green]);
            e.apply(Op::Add, [partial, blue])
        })?;
    }

    let [mean, std, pad] = [options.mean, options.std, options.pad].map(|values| values.map(f64::from));
    let factors = std.map(|std| white(dtype) / white(pixels.dtype) / std);
    let biases = [0, 1, 2].map(|channel| 0.0 - mean[channel] / std[channel]);
    let [factors, biases] =
        [factors, biases].map(|values| row_of(b, DType::F32, &values[..channels], x.dims[2], planar));
    let x = b.map([&x, &factors?, &biases?], |e, terms| convert(e, terms, dtype))?;
    let pad = [0, 1, 2].map(|channel| encode((pad[channel] - mean[channel]) / std[channel], dtype));
    let pad = row_of(b, dtype, &pad[..channels], size[0], planar)?;
    let x = surround(b, &x, &pad, &[0, top, left, 0], &[1, size[1], size[0], channels])?;

    let x = if planes.channels_first { x.permute(&PLANAR) } else { x }.select(0, 0);
    one(planes.batch.into_iter().fold(x, |x, batch| x.insert_axis(0, batch)))
}

pub fn to_pixels(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (options, x): (&PixelOptions, _) = (settings(c.node)?, c.input(0, Types::Any)?);
    let planes = Planes::of(&x.dims.iter().copied().map(Some).collect::<Vec<_>>(), options.layout);
    let planes = planes.ok_or_else(|| Planes::misfit(format_args!("shape {:?}", x.dims), options.layout))?;
    options.check_tensor(x.dtype, planes.channels)?;
    let (range, dtype) = (white(x.dtype), options.format.dtype());
    let x = match planes.batch {
        Some(1) => x.clone(),
        None => x.clone().insert_axis(0, 1),
        Some(batch) => return Err(error!(InvalidSize, "shape {:?} holds {batch} pictures, not one", x.dims)),
    };
    let x = if planes.channels_first { x.move_axis(1, 3) } else { x };
    let size = [x.dims[2], x.dims[1]];
    let picture = c.optional(1).map(picture_size).transpose()?.or(options.size).unwrap_or(size);
    let place = options.place(picture, size)?;
    let [(across, left), (down, top)] = [0, 1].map(|axis| place.backward(axis, picture[axis], size[axis]));
    let x = match across.copies() && down.copies() {
        true => x.narrow(1, down.inputs.start, down.outputs).narrow(2, across.inputs.start, across.outputs),
        false => resample(b, &x, &[across, down], options.filter, &PLANAR)?,
    };

    // A kernel for each channel has nothing but scalars beside its input, and so runs on whole vectors.
    let count = options.format.channels();
    let out = b.temporary(dtype, &[1, x.dims[1], x.dims[2], count], &INTERLEAVED)?;
    let (mut kernels, mut pad) = (Vec::new(), [white(dtype); 4]);
    for (stored, pad) in pad[..3].iter_mut().enumerate() {
        let channel = if (options.format == PixelFormat::Bgra8) == options.bgr { stored } else { 2 - stored };
        let [mean, std] = [options.mean, options.std].map(|values| f64::from(values[channel]) * white(dtype));
        let mut e = Expr::default();
        let value = b.operand(&mut e, x.select(3, channel % planes.channels));
        let terms = [value, e.constant(DType::F32, std / range), e.constant(DType::F32, mean)];
        let result = convert(&mut e, terms, dtype);
        kernels.push(Kernel::map(e.finish(result), out.select(3, stored)));
        *pad = encode(options.pad[channel].into(), dtype);
    }
    let (opaque, alpha) = (b.literal(dtype, &[], [white(dtype)])?, out.narrow(3, 3, count - 3));
    kernels.push(b.copy_kernel(broadcast(&opaque, &alpha.dims)?, alpha));
    b.emit(&out, kernels)?;
    let pad = row_of(b, dtype, &pad[..count], picture[0], false)?;
    one(surround(b, &out, &pad, &[0, top, left, 0], &[1, picture[1], picture[0], count])?.select(0, 0))
}
