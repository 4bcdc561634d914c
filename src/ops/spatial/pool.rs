//! Pooling over sliding windows.

use smallvec::smallvec;

use super::regions::unsigned;
use super::window::{Sliding, channels_last, slides};
use crate::error::{Result, error};
use crate::kernel::{Body, Op, ReduceOp, View, WindowOp};
use crate::ops::call::{Types, one, require_rank};
use crate::ops::{Builder, Call, Outputs};
use crate::program::dims_from_onnx;
use crate::tensor::{DType, Dims, element_count};

/// Kernels visit the taps in the padding too, so a window with more than this must not dwarf its input.
const ANY_WINDOW: usize = 1 << 16;

fn kernel_shape<'a>(c: Call<'a>) -> Result<&'a [i64]> {
    c.node.ints("kernel_shape")?.ok_or_else(|| error!(InvalidModel, "attribute kernel_shape is missing"))
}

fn sliding(c: Call, x: &View) -> Result<Sliding> {
    let sliding = Sliding::new(c.node, x, kernel_shape(c)?)?;
    let (taps, pixels) = (sliding.geometry.taps(), x.dims[2..].iter().product::<usize>());
    if taps > ANY_WINDOW.max(pixels.saturating_mul(8)) {
        return Err(error!(InvalidSize, "a window of {taps} taps is nearly all padding on an input of {pixels}"));
    }
    Ok(sliding)
}

/// Planes narrower than this are pooled faster with their channels side by side, even though that takes two copies.
const NARROW: usize = 8;

/// Pools the channels-last `x`.
fn pool_pixels(b: &mut Builder, op: WindowOp, x: &View, sliding: &Sliding) -> Result<View> {
    let body = Body::Window { op, x: x.clone(), geometry: sliding.geometry };
    b.compute(body, &sliding.dims(x, x.dims[4]))
}

/// Pools `input` as it lies. Planes become images of one channel, unless a long stride would waste most lanes.
fn pool(b: &mut Builder, op: WindowOp, input: &View, sliding: &Sliding) -> Result<View> {
    let (input, (&[batch, channels], spatial)) = (b.widen(input)?, input.dims.split_first_chunk().expect("it slides"));
    let is_planar = input.strides[input.rank() - 1] == 1 && spatial[spatial.len() - 1] >= NARROW.min(channels + 1);
    let planes = input
        .reshape(&[&[batch * channels, 1], spatial].concat())
        .filter(|_| is_planar && sliding.geometry.0[2].stride <= 2);
    let x = channels_last(b, planes.as_ref().unwrap_or(&input))?;
    let out = sliding.channels_first(&pool_pixels(b, op, &x, sliding)?);
    b.reshape(&out, &[&[batch, channels], &out.dims[2..]].concat())
}

pub fn average(b: &mut Builder, c: Call) -> Result<Outputs> {
    let input = c.input(0, Types::Float)?;
    let (sliding, count_padding) = (sliding(c, input)?, c.node.flag("count_include_pad", false)?);
    let out = pool(b, WindowOp::Average { count_padding }, input, &sliding)?;
    one(b.cast(&out, input.dtype)?)
}

pub fn max(b: &mut Builder, c: Call) -> Result<Outputs> {
    let input = c.input(0, Types::Numeric)?;
    let sliding = sliding(c, input)?;
    // The 8-bit integers, the only ones that MaxPool takes, are exact in f32.
    let x = b.cast(input, if input.dtype.size() == 1 { DType::F32 } else { input.dtype })?;
    let values = pool(b, WindowOp::Max, &x, &sliding)?;
    let mut outputs: Outputs = smallvec![b.cast(&values, input.dtype)?];
    if c.wants_output(1) {
        let x = channels_last(b, &x)?;
        let [batch, depth, height, width, channels] = x.dims[..] else { unreachable!("`x` is channels-last") };
        let column_major = c.node.flag("storage_order", false)?;
        let steps = if column_major { [1, depth, depth * height] } else { [height * width, width, 1] };
        let within = pool_pixels(b, WindowOp::ArgMax { steps }, &x, &sliding)?;
        let starts = (0..batch * channels).map(|plane| (plane * depth * height * width) as i64);
        let starts = b.literal(DType::I64, &[batch, 1, 1, 1, channels], starts)?;
        outputs.push(sliding.channels_first(&b.map([&within, &starts], |e, args| e.apply(Op::Add, args))?));
    }
    Ok(outputs)
}

/// The norm `p` of what `sum` adds up.
fn norm(b: &mut Builder, c: Call, sum: impl FnOnce(&mut Builder, &View) -> Result<View>) -> Result<Outputs> {
    let (input, p) = (c.input(0, Types::Float)?, c.node.int_or("p", 2)?);
    if p < 1 {
        return Err(error!(InvalidModel, "p is {p}, but must be positive"));
    }
    let x = b.widen(input)?;
    let powers = b.map([&x], |e, [x]| {
        let size = e.apply(Op::Abs, [x]);
        match p {
            1 => size,
            2 => e.apply(Op::Mul, [x, x]),
            _ => e.apply_constant(Op::Pow, size, p as f64),
        }
    })?;
    let total = sum(b, &powers)?;
    let root = b.map([&total], |e, [total]| match p {
        1 => total,
        2 => e.apply(Op::Sqrt, [total]),
        _ => e.apply_constant(Op::Pow, total, 1.0 / p as f64),
    })?;
    one(b.cast(&root, input.dtype)?)
}

pub fn lp(b: &mut Builder, c: Call) -> Result<Outputs> {
    norm(b, c, |b, powers| {
        // With padding under all of the last window, every average has the same divisor.
        let mut sliding = sliding(c, powers)?;
        sliding.geometry.0.iter_mut().for_each(|slide| slide.pad_end += slide.stride - 1);
        let mean = pool(b, WindowOp::Average { count_padding: true }, powers, &sliding)?;
        b.map([&mean], |e, [mean]| e.apply_constant(Op::Mul, mean, sliding.geometry.taps() as f64))
    })
}

pub fn global_lp(b: &mut Builder, c: Call) -> Result<Outputs> {
    norm(b, c, |b, powers| {
        require_rank(powers, 2)?;
        let sum = b.compute(Body::Reduce { op: ReduceOp::Sum, x: powers.clone() }, &powers.dims[..2])?;
        Ok((2..powers.rank()).fold(sum, |view, axis| view.insert_axis(axis, 1)))
    })
}

pub fn unpool(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (x, indices, taps) = (c.input(0, Types::Float)?, c.input(1, Types::Index)?, kernel_shape(c)?);
    if indices.dims != x.dims || x.rank() != taps.len() + 2 {
        let (dims, indices) = (&x.dims, &indices.dims);
        return Err(error!(InvalidSize, "shape {dims:?} does not fit indices {indices:?} and kernel_shape {taps:?}"));
    }
    let mut sizes: Vec<_> = x.dims.iter().map(|&size| size as i64).collect();
    for (size, slide) in sizes[2..].iter_mut().zip(slides(c.node, taps)?) {
        let cropped = slide.taps as i64 - (slide.pad_begin + slide.pad_end) as i64;
        *size = (*size - 1).saturating_mul(slide.stride as i64).saturating_add(cropped);
    }
    let dims: Dims = dims_from_onnx(&if c.optional(2).is_some() { c.ints(b, 2)?.to_vec() } else { sizes })?;
    if dims.len() != x.rank() {
        return Err(error!(InvalidSize, "output_shape {dims:?} does not fit shape {:?}", x.dims));
    }
    let zeros = b.zeros(x.dtype, &[element_count(&dims)?])?;
    let (indices, values) = (unsigned(b, indices)?, b.reshape(x, &[x.len()])?);
    let indices = b.reshape(&indices, &[x.len()])?;
    let out = b.apply("ScatterElements", &[&zeros, &indices, &values], &[])?;
    one(b.reshape(&out, &dims)?)
}
