//! What convolution and pooling share: the window attributes, and the channels-last layout.

use crate::error::{Result, error};
use crate::kernel::{Geometry, Slide, View};
use crate::ops::Builder;
use crate::ops::call::require_rank;
use crate::program::Node;
use crate::tensor::{Dims, PerAxis, element_count};

/// The largest stride, dilation, padding or span of a window. Positions then fit 32 bits on every device.
const MAX_ATTRIBUTE: i64 = 1 << 24;

fn checked(name: &str, values: &[i64], len: usize, least: i64) -> Result<Dims> {
    if values.len() != len || values.iter().any(|value| !(least..=MAX_ATTRIBUTE).contains(value)) {
        return Err(error!(InvalidModel, "{name} {values:?} must be {len} values in {least}..={MAX_ATTRIBUTE}"));
    }
    Ok(values.iter().map(|&value| value as usize).collect())
}

/// An attribute of `len` values, whose default is the `least` that they may be.
pub fn sizes(node: &Node, name: &str, len: usize, least: i64) -> Result<Dims> {
    match node.ints(name)? {
        None | Some([]) => Ok(Dims::from_elem(least as usize, len)),
        Some(values) => checked(name, values, len, least),
    }
}

/// The window along each axis, with the padding that `pads` states.
pub fn slides(node: &Node, taps: &[i64]) -> Result<PerAxis<Slide>> {
    let (spatial, taps) = (taps.len(), checked("kernel_shape", taps, taps.len(), 1)?);
    element_count(&taps)?;
    let (strides, dilations) = (sizes(node, "strides", spatial, 1)?, sizes(node, "dilations", spatial, 1)?);
    let pads = sizes(node, "pads", 2 * spatial, 0)?;
    let slide = |axis: usize| {
        let (taps, stride, dilation) = (taps[axis], strides[axis], dilations[axis]);
        if (taps - 1).saturating_mul(dilation) >= MAX_ATTRIBUTE as usize {
            return Err(error!(InvalidModel, "its dilated window spans more than {MAX_ATTRIBUTE} elements"));
        }
        Ok(Slide { taps, stride, dilation, pad_begin: pads[axis], pad_end: pads[spatial + axis] })
    };
    (0..spatial).map(slide).collect()
}

/// The same as a kernel takes it.
pub fn geometry(node: &Node, taps: &[i64]) -> Result<Geometry> {
    let Some(unused) = 3usize.checked_sub(taps.len()) else {
        return Err(error!(NotImplemented, "windows over more than 3 axes are not supported"));
    };
    let mut geometry = Geometry([Slide::POINTWISE; 3]);
    geometry.0[unused..].copy_from_slice(&slides(node, taps)?);
    Ok(geometry)
}

/// A window placed over an input.
#[derive(Clone, Copy)]
pub struct Sliding {
    pub geometry: Geometry,
    /// The output's depth, height and width.
    pub size: [usize; 3],
    /// How many of those the operator has.
    pub spatial: usize,
}

impl Sliding {
    /// `taps` has a size for each spatial axis of `x`, which is `[batch, channels, spatial..]`.
    pub fn new(node: &Node, x: &View, taps: &[i64]) -> Result<Self> {
        require_rank(x, 3)?;
        Self::over(node, &x.dims[2..], taps)
    }

    /// From the spatial sizes of the input.
    pub fn over(node: &Node, input: &[usize], taps: &[i64]) -> Result<Self> {
        checked("kernel_shape", taps, input.len(), 1)?;
        let mut sliding = Self { geometry: geometry(node, taps)?, size: [1; 3], spatial: input.len() };
        for (axis, &size) in (3 - input.len()..).zip(input) {
            sliding.size[axis] = place(node, &mut sliding.geometry.0[axis], size)?;
        }
        Ok(sliding)
    }

    /// The dims of the kernel's output for the channels-last `x`.
    pub fn dims(&self, x: &View, channels: usize) -> [usize; 5] {
        [x.dims[0], self.size[0], self.size[1], self.size[2], channels]
    }

    /// Shows a kernel's output with ONNX's axes.
    pub fn channels_first(&self, out: &View) -> View {
        out.permute(&[0, 4].into_iter().chain(4 - self.spatial..4).collect::<Dims>())
    }
}

/// Settles the padding of one axis and gives the output's size along it.
fn place(node: &Node, slide: &mut Slide, input: usize) -> Result<usize> {
    let mut round_up = node.flag("ceil_mode", false)?;
    match node.text("auto_pad")?.unwrap_or_default() {
        "" | "NOTSET" => {}
        "VALID" => (slide.pad_begin, slide.pad_end, round_up) = (0, 0, false),
        mode @ ("SAME_UPPER" | "SAME_LOWER") => {
            let output = input.div_ceil(slide.stride);
            let total = (output.saturating_sub(1) * slide.stride + slide.span()).saturating_sub(input);
            slide.pad_begin = if mode == "SAME_UPPER" { total / 2 } else { total.div_ceil(2) };
            slide.pad_end = total - slide.pad_begin;
            return Ok(output);
        }
        other => return Err(error!(InvalidModel, "auto_pad {other:?} is unknown")),
    }
    let padded = slide.pad_begin + input + slide.pad_end;
    let Some(travel) = (padded + if round_up { slide.stride - 1 } else { 0 }).checked_sub(slide.span()) else {
        return Err(error!(InvalidSize, "a window of {} does not fit a padded input of {padded}", slide.span()));
    };
    let last = travel / slide.stride;
    // Rounding up adds no window that would start in the end padding.
    Ok(if round_up && last * slide.stride >= slide.pad_begin + input { last } else { last + 1 })
}

/// Shows `[batch, channels, spatial..]` as `[batch, depth, height, width, channels]`.
pub fn channels_last_view(x: &View) -> View {
    (x.rank()..5).fold(x.move_axis(1, x.rank() - 1), |view, _| view.insert_axis(1, 1))
}

/// That view in the type that it is computed in, copied unless its channels already lie side by side.
pub fn channels_last(b: &mut Builder, x: &View) -> Result<View> {
    let x = b.widen(&channels_last_view(x))?;
    if x.has_unit_stride() { Ok(x) } else { b.copy(&x) }
}
