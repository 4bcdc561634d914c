//! A kernel as a series of smaller ones, along the axis that is outermost in memory.

use std::ops::Range;

use super::Banding;
use crate::kernel::sample::SampleOp;
use crate::kernel::winograd::{Source, TILE, Winograd};
use crate::kernel::{Body, Kernel, Matrix, PANEL, Slide, View, WindowOp};

/// It bounds the size of a plan.
const MAX_BANDS: usize = 4096;
/// The work of a usual pixel.
const PIXEL_FLOPS: u64 = 32 << 10;
/// Enough to make up for fetching the weights.
const FEWEST_PIXELS: usize = 384;

pub struct Bands<'a> {
    whole: &'a Kernel,
    /// Without one the kernel is its only band.
    cut: Option<Ruling>,
    /// The next band, and its indices along the axis.
    next: Option<(Kernel, Range<usize>)>,
}

/// Where a kernel's bands end.
#[derive(Clone, Copy)]
struct Ruling {
    axis: usize,
    /// The indices that a band usually has. They are a multiple of `unit`, as must be those of any band but the last.
    size: usize,
    unit: usize,
}

impl<'a> Bands<'a> {
    pub fn new(whole: &'a Kernel, banding: Banding, passing: &[bool]) -> Self {
        let mut bands = Self { whole, cut: choose_cut(whole, banding, passing), next: None };
        bands.next = bands.cut.map_or_else(|| Some((whole.clone(), 0..1)), |cut| bands.band(cut, 0, cut.size));
        bands
    }

    fn band(&self, Ruling { axis, .. }: Ruling, start: usize, size: usize) -> Option<(Kernel, Range<usize>)> {
        let len = self.whole.out.dims[axis];
        let range = start..if start + size + 1 < len { start + size } else { len };
        (!range.is_empty()).then(|| (slice(self.whole, axis, range.clone()), range))
    }

    pub fn next(&self) -> Option<&Kernel> {
        self.next.as_ref().map(|(kernel, _)| kernel)
    }

    pub fn take(&mut self) -> Kernel {
        let (kernel, range) = self.next.take().expect("only a step with a band left is run");
        self.next = self.cut.and_then(|cut| self.band(cut, range.end, cut.size));
        kernel
    }

    pub fn is_at_last(&self) -> bool {
        self.cut.zip(self.next.as_ref()).is_none_or(|(cut, (_, range))| range.end == self.whole.out.dims[cut.axis])
    }

    /// How many bytes before `end` of the output's buffer have yet to be passed.
    pub fn unwritten_before(&self, end: usize) -> usize {
        self.next().map_or(0, |next| end.saturating_sub(next.out.byte_range().start))
    }

    /// Lengthens the next band if it stops a little short of `end`. Otherwise each step would lead by a whole band.
    pub fn stretch_to(&mut self, end: usize) {
        let (Some(cut), Some((_, range)), out) = (self.cut, &self.next, &self.whole.out) else { return };
        let needed = self.unwritten_before(end).div_ceil(out.strides[cut.axis] as usize * out.dtype.size());
        if (range.len() + 1..2 * cut.size).contains(&needed) {
            self.next = self.band(cut, range.start, needed.next_multiple_of(cut.unit));
        }
    }
}

fn choose_cut(kernel: &Kernel, banding: Banding, passing: &[bool]) -> Option<Ruling> {
    let Kernel { body, expr, out } = kernel;
    if !kernel.reads().chain([out]).any(|view| passing[view.buffer]) {
        return None;
    }
    // The last step of a network may write another layout than the one that is worth cutting up.
    let guide = match body {
        _ if passing[out.buffer] => out.clone(),
        Body::Map => expr.operands.iter().find(|view| passing[view.buffer]).unwrap_or(out).clone(),
        _ => View::dense(out.buffer, out.dtype, &out.dims),
    };
    let axis = guide.memory_order().into_iter().find(|&axis| out.dims[axis] > 1)?;
    let unit = match body {
        Body::Map | Body::Gather { .. } => 1,
        // Outputs side by side are summed in another order than one alone, so no band is left with just one.
        Body::Reduce { .. } => 2,
        // An index would count from the band's start.
        Body::Window { op: WindowOp::ArgMax { .. }, .. } => return None,
        Body::Gemm { .. } | Body::Normalize { .. } | Body::Conv { .. } | Body::Window { .. }
            if axis + 1 < out.rank() =>
        {
            1
        }
        Body::Fft(_) if axis + 2 < out.rank() => 1,
        Body::Sample(body) if matches!(body.op, SampleOp::Points { .. }) && axis + 1 < out.rank() => 1,
        Body::Winograd(_) if axis == 0 => 1,
        Body::Winograd(body) if axis == 2 => body.side(),
        _ => return None,
    };
    let pitch = (guide.strides[axis] > 0 && out.strides[axis] > 0).then_some(guide.strides[axis] as usize)?;
    let pixel = guide.axes().filter(|&(size, stride)| size > 1 && stride > 1).map(|(_, stride)| stride as usize).min();
    let for_pixels = |pixels: usize| (pixels * pixel.unwrap_or(1).max(2 * PANEL)).div_ceil(pitch);
    // Where pixels are costly, fewer keep the device busy, and the steps before need not run so far ahead.
    let for_work = (banding.pixels as u64 * PIXEL_FLOPS).div_ceil((kernel.flops() / out.dims[axis] as u64).max(1));
    let size = for_pixels(banding.pixels).min(for_pixels(FEWEST_PIXELS).max(for_work as usize));
    // Powers of two make the bands of steps that share a tensor end together.
    Some(Ruling { axis, size: size.max(unit).max(out.dims[axis].div_ceil(MAX_BANDS)).next_power_of_two(), unit })
}

fn slice(whole: &Kernel, axis: usize, range: Range<usize>) -> Kernel {
    let mut band = whole.clone();
    let narrow = |view: &mut View| *view = view.narrow(axis, range.start, range.len());
    band.expr.operands.iter_mut().chain([&mut band.out]).for_each(narrow);
    match &mut band.body {
        Body::Conv { x, geometry, .. } | Body::Window { x, geometry, .. } if axis > 0 => {
            slice_window(x, &mut geometry.0[axis - 1], axis, &range)
        }
        Body::Winograd(body) if axis > 0 => slice_tiles(body, &range),
        Body::Winograd(body) => body.sources.iter_mut().for_each(|source| narrow(&mut source.x)),
        Body::Conv { x, .. } | Body::Window { x, .. } | Body::Gemm { a: x, b: Matrix::Packed(_) } => narrow(x),
        Body::Fft(body) => narrow(&mut body.x),
        Body::Gemm { a, .. } if axis + 2 == whole.out.rank() => narrow(a),
        body => body.views_mut().into_iter().for_each(narrow),
    }
    band
}

/// Keeps the part of `x` under `padded`, whose indices count `pad` before it, and gives the padding that is left.
fn keep(x: &mut View, axis: usize, padded: Range<usize>, pad: usize) -> usize {
    let [start, end] = [padded.start, padded.end].map(|index| index.saturating_sub(pad).min(x.dims[axis]));
    *x = x.narrow(axis, start, end - start);
    pad.saturating_sub(padded.start)
}

fn slice_window(x: &mut View, slide: &mut Slide, axis: usize, outputs: &Range<usize>) {
    let padded = outputs.start * slide.stride..(outputs.end - 1) * slide.stride + slide.span();
    let padded_end = (slide.pad_begin + x.dims[axis] + slide.pad_end).saturating_sub(padded.start);
    slide.pad_begin = keep(x, axis, padded, slide.pad_begin);
    slide.pad_end = slide.pad_end.min(padded_end - slide.pad_begin - x.dims[axis]);
}

fn slice_tiles(body: &mut Winograd, outputs: &Range<usize>) {
    let ([start, end], pad) = ([outputs.start, outputs.end].map(|row| row << usize::from(body.pools)), body.pads[0]);
    // Rows that the outputs do not need still change how they are rounded.
    let end = end.next_multiple_of(TILE);
    for Source { x, is_doubled } in &mut body.sources {
        let padded = Source::padded_index(*is_doubled, start)..Source::padded_index(*is_doubled, end + 1) + 1;
        body.pads[0] = keep(x, 2, padded, pad);
    }
}
