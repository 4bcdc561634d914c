//! A kernel as a series of smaller ones, along the axis that is outermost in memory.

use std::ops::Range;

use crate::kernel::winograd::{Source, TILE, Winograd};
use crate::kernel::{Body, Kernel, Matrix, PANEL, Slide, View, WindowOp};

/// It bounds the size of a plan.
const MAX_BANDS: usize = 4096;

pub struct Bands<'a> {
    whole: &'a Kernel,
    /// The axis, and the indices along it that a band has. Without them the kernel is its only band.
    cut: Option<(usize, usize)>,
    /// Where the next band ends along the axis.
    end: usize,
    next: Option<Kernel>,
}

impl<'a> Bands<'a> {
    pub fn new(whole: &'a Kernel, pixels: usize, removable: &[bool]) -> Self {
        let mut bands = Self { whole, cut: choose_cut(whole, pixels, removable), end: 0, next: None };
        bands.next = if bands.cut.is_some() { bands.advance() } else { Some(whole.clone()) };
        bands
    }

    fn advance(&mut self) -> Option<Kernel> {
        let (axis, size) = self.cut?;
        let range = self.end..self.whole.out.dims[axis].min(self.end + size);
        self.end = range.end;
        (!range.is_empty()).then(|| slice(self.whole, axis, range))
    }

    pub fn next(&self) -> Option<&Kernel> {
        self.next.as_ref()
    }

    pub fn take(&mut self) -> Kernel {
        let after = self.advance();
        std::mem::replace(&mut self.next, after).expect("only a step with a band left is run")
    }

    pub fn is_at_last(&self) -> bool {
        self.cut.is_none_or(|(axis, _)| self.end == self.whole.out.dims[axis])
    }

    /// The first byte of the output's buffer that a band has yet to write.
    pub fn unwritten_from(&self) -> Option<usize> {
        Some(self.next.as_ref()?.out.byte_range().start)
    }
}

/// Sizes are powers of two, so that the bands of steps that share a tensor end together.
fn choose_cut(Kernel { body, expr, out }: &Kernel, pixels: usize, removable: &[bool]) -> Option<(usize, usize)> {
    // The last step of a network may write another layout than the one that is worth cutting up.
    let guide = match body {
        _ if removable[out.buffer] => out.clone(),
        Body::Map => expr.operands.iter().find(|view| removable[view.buffer]).unwrap_or(out).clone(),
        _ => View::dense(out.buffer, out.dtype, &out.dims),
    };
    let axis = guide.memory_order().into_iter().find(|&axis| out.dims[axis] > 1)?;
    let least = match body {
        Body::Map | Body::Reduce { .. } | Body::Gather { .. } => 1,
        // An index would count from the band's start.
        Body::Window { op: WindowOp::ArgMax { .. }, .. } => return None,
        Body::Gemm { .. } | Body::Normalize { .. } | Body::Conv { .. } | Body::Window { .. }
            if axis + 1 < out.rank() =>
        {
            1
        }
        Body::Winograd(_) if axis == 0 => 1,
        Body::Winograd(body) if axis == 2 => body.side(),
        _ => return None,
    };
    let pitch = (guide.strides[axis] > 0 && out.strides[axis] > 0).then_some(guide.strides[axis] as usize)?;
    let pixel = guide.axes().filter(|&(size, stride)| size > 1 && stride > 1).map(|(_, stride)| stride as usize).min();
    let size = (pixels * pixel.unwrap_or(1).max(2 * PANEL)).div_ceil(pitch).max(out.dims[axis].div_ceil(MAX_BANDS));
    Some((axis, size.max(least).next_power_of_two()))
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
