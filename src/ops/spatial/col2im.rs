//! Col2Im: the image is cut into parts whose pixels sum the same taps, and each part is one reduction.

use std::ops::Range;

use super::phases::{MAX_KERNELS, Phase, check_strides};
use super::window::Sliding;
use crate::error::{Result, error};
use crate::kernel::{Body, Expr, Kernel, ReduceOp, Slide, View};
use crate::ops::builder::row_major;
use crate::ops::call::{Types, one};
use crate::ops::{Builder, Call, Outputs};
use crate::program::dims_from_onnx;
use crate::tensor::{Allowance, DType, Dims, element_count};

/// Along one axis: `count` runs of `width` neighbouring pixels, a stride apart.
struct Part {
    phase: Phase,
    start: usize,
    count: usize,
    width: usize,
    /// Of the phases that `phase` stands for, those before its first pixel's.
    skipped: usize,
    /// Those of the phase's taps that meet a block, and the block that the first of them meets.
    taps: Range<usize>,
    block: usize,
}

fn parts(slide: Slide, blocks: usize, pixels: usize) -> Vec<Part> {
    let (positions, mut parts) = (slide.pad_begin..slide.pad_begin + pixels, Vec::<Part>::new());
    for phase in Phase::all(slide, slide.dilation == 1) {
        let known = parts.len();
        for run in (positions.start / slide.stride..positions.end.div_ceil(slide.stride)).map(|run| run * slide.stride)
        {
            let (first, dilation) = (run + phase.remainder, phase.dilation());
            let inside = first.max(positions.start)..(first + phase.width).min(positions.end);
            let lowest = phase.place(&(first..first + 1)).inputs[0];
            let reaching = |block: isize| ((block - lowest).max(0) as usize).div_ceil(dilation).min(phase.taps);
            let taps = Some(reaching(0)..reaching(blocks as isize)).filter(|taps| !taps.is_empty()).unwrap_or(0..0);
            let (start, width, skipped) = (inside.start - positions.start, inside.len(), inside.start - first);
            match parts[known..].last_mut() {
                _ if width == 0 => {}
                Some(last) if (last.width, last.skipped, &last.taps) == (width, skipped, &taps) => last.count += 1,
                _ => {
                    let block = (lowest + (taps.start * dilation) as isize).max(0) as usize;
                    parts.push(Part { phase, start, count: 1, width, skipped, taps, block });
                }
            }
        }
    }
    parts
}

/// `blocks` is `[batch, channels, taps.., blocks..]`, and `image` is `[batch, channels, pixels..]`.
fn kernel(parts: [&Part; 3], strides: [usize; 3], blocks: &View, image: &View) -> Kernel {
    let mut out = image.clone();
    for (axis, part) in (2..).step_by(2).zip(parts) {
        let stride = strides[axis / 2 - 1] as isize;
        out = out.slice(axis, part.start, part.count, stride).insert_axis(axis + 1, part.width);
        out.strides[axis + 1] = image.strides[axis / 2 + 1];
    }
    if parts.iter().any(|part| part.taps.is_empty()) {
        let mut zero = Expr::default();
        zero.constant(out.dtype, 0.0);
        return Kernel::map(zero, out);
    }
    let mut x = blocks.clone();
    for (axis, part) in parts.into_iter().enumerate() {
        let (tap_stride, block_stride) = (blocks.strides[2 + axis], blocks.strides[5 + axis]);
        let taps = part.phase.select_taps(&x, 2 + axis).narrow(2 + axis, part.taps.start, part.taps.len());
        x = taps.narrow(5 + axis, part.block, part.count).insert_axis(8 + axis, part.width);
        // Each next tap meets a later block, and each next pixel of a run has the taps that follow.
        x.strides[2 + axis] += part.phase.dilation() as isize * block_stride;
        (x.strides[8 + axis], x.offset) =
            (tap_stride, x.offset.wrapping_add_signed(part.skipped as isize * tap_stride));
    }
    let x = x.permute(&[0, 1, 5, 8, 6, 9, 7, 10, 2, 3, 4]);
    if x.len() == out.len() {
        return Kernel::map(Expr::copy_of(x.permute(&row_major(8))), out);
    }
    let op = if out.dtype == DType::Bool { ReduceOp::Max } else { ReduceOp::Sum };
    Kernel::plain(Body::Reduce { op, x }, out)
}

pub fn col2im(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (input, image, block) = (c.input(0, Types::Any)?, dims_from_onnx(&c.ints(b, 1)?)?, c.ints(b, 2)?);
    let Sliding { geometry, size, spatial } = Sliding::over(c.node, &image, &block)?;
    let (batch, channels) = match input.dims[..] {
        [batch, rows, blocks] if rows.is_multiple_of(geometry.taps()) && blocks == element_count(&size)? => {
            (batch, rows / geometry.taps())
        }
        ref dims => {
            return Err(error!(InvalidSize, "shape {dims:?} does not hold the blocks of {block:?} in {image:?}"));
        }
    };
    let image: Dims = std::iter::repeat_n(1, 3 - spatial).chain(image).collect();
    let blocks = b.widen(input)?;
    let blocks = b.reshape(&blocks, &[&[batch, channels], &geometry.0.map(|slide| slide.taps)[..], &size].concat())?;
    let out = b.temporary(blocks.dtype, &[&[batch, channels], &image[..]].concat(), &row_major(5))?;

    let strides = check_strides(&geometry)?;
    Allowance::spend(image.iter().chain(&strides).sum(), size_of::<Part>())?;
    let parts = [0, 1, 2].map(|axis| parts(geometry.0[axis], size[axis], if out.is_empty() { 0 } else { image[axis] }));
    if parts.iter().map(Vec::len).product::<usize>() > MAX_KERNELS {
        return Err(error!(NotImplemented, "blocks of {block:?} overlap in more than {MAX_KERNELS} ways"));
    }
    let mut kernels = Vec::new();
    for (deep, down) in parts[0].iter().flat_map(|deep| parts[1].iter().map(move |down| (deep, down))) {
        kernels.extend(parts[2].iter().map(|across| kernel([deep, down, across], strides, &blocks, &out)));
    }
    b.emit(&out, kernels)?;
    one(b.cast(&out.permute(&[0, 1].into_iter().chain(5 - spatial..5).collect::<Dims>()), input.dtype)?)
}
