//! ConvTranspose, as a convolution for each phase, so that no inserted zero is ever multiplied.

use std::ops::Range;

use super::conv::{Channels, packed, weight_dims};
use super::phases::{Phase, phases};
use super::window::{Sliding, channels_last, geometry, sizes};
use crate::error::{Result, error};
use crate::kernel::{Body, Expr, Geometry, Kernel, Op, PANEL, Slide, View};
use crate::ops::builder::row_major;
use crate::ops::call::{Types, broadcast, one};
use crate::ops::{Builder, Call, Outputs};
use crate::program::Node;
use crate::tensor::PerAxis;

/// All that follows from a ConvTranspose's attributes and the shape of its weights.
struct Filters {
    channels: Channels,
    geometry: Geometry,
    /// Whether neighbouring pixels are computed as more channels, which they are in memory.
    joins: bool,
    phases: Vec<[Phase; 3]>,
}

impl Filters {
    /// Weights are `[inputs, outputs per group, taps..]`.
    fn new(node: &Node, w_dims: &[usize]) -> Result<Self> {
        let Channels { groups, inputs: outputs, outputs: inputs } = Channels::new(node, w_dims)?;
        let geometry = geometry(node, &w_dims[2..].iter().map(|&size| size as i64).collect::<PerAxis<_>>())?;
        let joins = groups == 1 && geometry.0[2].dilation == 1;
        Ok(Self { channels: Channels { groups, inputs, outputs }, geometry, joins, phases: phases(&geometry, joins)? })
    }

    /// The groups, the columns and the rows of a phase's matrices.
    fn matrix_dims(&self, phase: &[Phase; 3]) -> [usize; 3] {
        let Channels { groups, inputs, outputs } = self.channels;
        let matrices = if self.channels.is_depthwise() { 1 } else { groups };
        let taps: usize = phase.iter().map(|phase| phase.taps).product();
        [matrices, phase[2].width * outputs / matrices, taps * (inputs / groups)]
    }

    /// The packed matrices of all phases, end to end.
    fn pack(&self, b: &mut Builder, w: &View) -> Result<View> {
        let (groups, taps) = (self.channels.groups, self.geometry.0.map(|slide| slide.taps));
        let w = w.reshape(&[&[groups, w.dims[0] / groups, w.dims[1]], &taps[..]].concat());
        let w = w.expect("any axis can be split").move_axis(1, 5);
        let mut parts = Vec::new();
        for phase in self.phases.iter().filter(|phase| has_taps(phase)) {
            let own = (0..3).fold(w.clone(), |view, axis| phase[axis].select_taps(&view, 2 + axis));
            let mut joined = own.insert_axis(1, phase[2].width);
            joined.strides[1] = w.strides[4];
            let matrices = b.reshape(&joined, &[&self.matrix_dims(phase)[..2], &joined.dims[3..]].concat())?;
            let part = self.channels.pack(b, &matrices)?;
            parts.push(b.reshape(&part, &[part.len()])?);
        }
        b.concat(&Vec::from_iter(&parts), 0)
    }

    /// The positions along each axis that make the output. Padding takes some away.
    fn positions(&self, node: &Node, x: &View, spatial: usize) -> Result<[Range<usize>; 3]> {
        let (extra, mode) = (sizes(node, "output_padding", spatial, 0)?, node.text("auto_pad")?.unwrap_or_default());
        // Older exporters state the batch and the channels too.
        let stated = node.ints("output_shape")?.filter(|shape| !shape.is_empty());
        let stated = stated.map(|shape| if shape.len() == spatial + 2 { &shape[2..] } else { shape });
        if let Some(shape) = stated.filter(|shape| shape.len() != spatial) {
            return Err(error!(InvalidModel, "output_shape {shape:?} must have {spatial} values"));
        }
        let mut positions = [0..1, 0..1, 0..1];
        for (index, axis) in (3 - spatial..3).enumerate() {
            let (slide, input) = (self.geometry.0[axis], x.dims[axis + 1] as i128);
            let full = (input - 1) * slide.stride as i128 + (slide.span() + extra[index]) as i128;
            let centred = |size: i128| (((full - size).max(0) + i128::from(mode != "SAME_UPPER")) / 2, size);
            let (start, size) = match (mode, stated) {
                ("" | "NOTSET" | "VALID" | "SAME_UPPER" | "SAME_LOWER", Some(shape)) => centred(shape[index].into()),
                ("" | "NOTSET", _) => (slide.pad_begin as i128, full - (slide.pad_begin + slide.pad_end) as i128),
                ("VALID", _) => (0, full),
                ("SAME_UPPER" | "SAME_LOWER", _) => centred(input * slide.stride as i128),
                _ => return Err(error!(InvalidModel, "auto_pad {mode:?} is unknown")),
            };
            if size < 0 || start + size > i32::MAX.into() {
                return Err(error!(InvalidSize, "its output would have size {size} along spatial axis {index}"));
            }
            positions[axis] = start as usize..(start + size) as usize;
        }
        Ok(positions)
    }

    /// The convolution that gives a phase's `positions`.
    fn body(&self, phase: &[Phase; 3], positions: &[Range<usize>; 3], x: &View, weights: View) -> Body {
        let (mut x, mut geometry) = (x.clone(), Geometry([Slide::POINTWISE; 3]));
        for (axis, phase) in phase.iter().enumerate() {
            let (placed, size) = (phase.place(&positions[axis]), x.dims[axis + 1]);
            let ([pad_begin, pad_end], skipped) = (placed.padding(size), (placed.inputs[0].max(0) as usize).min(size));
            x = x.narrow(axis + 1, skipped, size - skipped);
            geometry.0[axis] = Slide { taps: phase.taps, stride: 1, dilation: phase.dilation(), pad_begin, pad_end };
        }
        self.channels.body(x, weights, geometry)
    }
}

fn has_taps(phase: &[Phase; 3]) -> bool {
    phase.iter().all(|phase| phase.taps > 0)
}

/// The pixels of `out` that belong to a phase.
fn pixels(out: &View, phase: &[Phase], positions: &[Range<usize>], geometry: &Geometry) -> View {
    phase.iter().enumerate().fold(out.clone(), |view, (axis, phase)| {
        let placed = phase.place(&positions[axis]);
        view.slice(1 + axis, placed.start, placed.count, geometry.0[axis].stride as isize)
    })
}

pub fn weights(b: &mut Builder, node: &Node, w: &View) -> Result<Option<View>> {
    Filters::new(node, &w.dims)?.pack(b, w).map(Some)
}

pub fn conv(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (input, w_dims) = (c.input(0, Types::Float)?, weight_dims(c, 1)?);
    let filters = Filters::new(c.node, w_dims)?;
    let (channels, geometry) = (filters.channels, filters.geometry);
    let spatial = channels.taps(c.node, input, w_dims)?.len();
    let x = channels_last(b, input)?;
    let (x, weights) = (channels.repeat(b, &x)?, packed(c, 1, |w| filters.pack(b, w))?);

    // Joined phases are computed for whole strides, and the surplus at both ends is never read.
    let (wanted, joined) =
        (filters.positions(c.node, &x, spatial)?, if filters.joins { geometry.0[2].stride } else { 1 });
    let mut positions = wanted.clone();
    positions[2] = wanted[2].start / joined * joined..wanted[2].end.next_multiple_of(joined);
    let [depth, height, width] = positions.each_ref().map(Range::len);
    let out = b.temporary(x.dtype, &[x.dims[0], depth, height, width, channels.outputs], &row_major(5))?;
    let wide = b.reshape(&out, &[x.dims[0], depth, height, width / joined, joined * channels.outputs])?;
    let bias = channels.bias(b, c, 2)?;
    let bias = bias.map(|bias| b.reshape(&bias.insert_axis(0, joined), &wide.dims[4..])).transpose()?;

    let (mut kernels, mut used) = (Vec::new(), 0);
    for phase in &filters.phases {
        let (first, len) = (phase[2].remainder % joined * channels.outputs, phase[2].width * channels.outputs);
        let target = pixels(&wide, &phase[..if filters.joins { 2 } else { 3 }], &positions, &geometry);
        let (target, mut expr) = (target.narrow(4, first, len), Expr::default());
        let (body, sum) = if has_taps(phase) {
            let [matrices, columns, rows] = filters.matrix_dims(phase);
            let dims = [matrices, columns.div_ceil(PANEL), rows, PANEL];
            let own = b.reshape(&weights.narrow(0, used, dims.iter().product()), &dims)?;
            used += own.len();
            (filters.body(phase, &positions, &x, own), expr.body(x.dtype))
        } else {
            (Body::Map, expr.constant(x.dtype, 0.0))
        };
        if let Some(bias) = &bias {
            let bias = expr.load(broadcast(&bias.narrow(0, first, len), &target.dims)?);
            expr.apply(Op::Add, [sum, bias]);
        }
        kernels.push(Kernel { body, expr, out: target });
    }
    b.emit(&out, kernels)?;
    let out = out.narrow(3, wanted[2].start - positions[2].start, wanted[2].len());
    one(b.cast(
        &Sliding { geometry, size: wanted.map(|range| range.len()), spatial }.channels_first(&out),
        input.dtype,
    )?)
}
