//! Resizing: the filters, and the tables of weights that they give a Resample kernel.

use std::ops::Range;

use crate::error::Result;
use crate::kernel::{Body, Kernel, View};
use crate::ops::Builder;
use crate::tensor::DType;

/// The longest side of a picture, or of a tensor that holds one. It also bounds the taps of a Resample.
pub const MAX_SIDE: usize = 1 << 15;

/// How the pixels of a resized picture are made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Filter {
    /// Linear, and wider when shrinking: torchvision's default, and Pillow's `BILINEAR`.
    #[default]
    Bilinear,
    /// Cubic with a = -0.5, and wider when shrinking: Pillow's default.
    Bicubic,
    /// The pixel under the centre, as Pillow's `NEAREST`.
    Nearest,
    /// Linear over two pixels each way, which aliases when shrinking: OpenCV's `INTER_LINEAR`.
    PlainBilinear,
}

/// The first input that an output blends, and the weights from there on.
pub type Window = (usize, Vec<f64>);

/// One axis of a resize. A pixel is one unit long, and positions count from the start of `inputs`.
#[derive(Clone)]
pub struct Sampling {
    /// The inputs that may be read.
    pub inputs: Range<usize>,
    pub outputs: usize,
    /// Where the first output starts.
    pub start: f64,
    /// The length of an output.
    pub scale: f64,
}

impl Sampling {
    pub fn copies(&self) -> bool {
        (self.start, self.scale, self.outputs) == (0.0, 1.0, self.inputs.len())
    }

    /// The weights sum to 1, at the edges too.
    fn window(&self, filter: Filter, output: usize) -> Window {
        let len = self.inputs.len();
        let centre = (self.start + (output as f64 + 0.5) * self.scale).clamp(0.0, len as f64);
        let (radius, stretch) = match filter {
            Filter::Nearest => return ((centre as usize).min(len - 1), vec![1.0]),
            Filter::PlainBilinear => (1.0, 1.0),
            Filter::Bilinear => (1.0, self.scale.max(1.0)),
            Filter::Bicubic => (2.0, self.scale.max(1.0)),
        };
        let weight = |input: usize| match (filter, (input as f64 + 0.5 - centre).abs() / stretch) {
            (Filter::Bicubic, x @ ..1.0) => (1.5 * x - 2.5) * x * x + 1.0,
            (Filter::Bicubic, x) => ((2.5 - 0.5 * x) * x - 4.0) * x + 2.0,
            (_, x) => 1.0 - x,
        };
        let end = |side: f64| ((centre + side * radius * stretch + 0.5) as usize).min(len);
        let mut counted = (end(-1.0)..end(1.0)).filter(|&input| weight(input).abs() > 1e-9);
        let first = counted.next().expect("an input lies within half a pixel of the centre");
        let inputs = first..=counted.next_back().unwrap_or(first);
        let total: f64 = inputs.clone().map(weight).sum();
        (first, inputs.map(|input| weight(input) / total).collect())
    }
}

/// The inputs that `windows` use, and the table for those.
fn table(b: &mut Builder, windows: Vec<Window>) -> Result<(Range<usize>, View)> {
    let (outputs, mut low, mut high, mut taps) = (windows.len(), usize::MAX, 0, 0);
    for (first, weights) in &windows {
        (low, high, taps) = (low.min(*first), high.max(first + weights.len()), taps.max(weights.len()));
    }
    let mut table = vec![0.0; outputs * (1 + taps)];
    for (row, (first, weights)) in table.chunks_exact_mut(1 + taps).zip(windows) {
        let start = first.min(high - taps);
        row[0] = (start - low) as f64;
        row[1 + first - start..][..weights.len()].copy_from_slice(&weights);
    }
    Ok((low..high, b.literal(DType::F32, &[outputs, 1 + taps], table)?))
}

/// Blends the rows and the columns of `[batch, height, width, channels]`, giving f32 with its axes stored in `order`.
pub fn blend(b: &mut Builder, x: &View, [down, across]: [Vec<Window>; 2], order: &[usize]) -> Result<View> {
    let x = if matches!(x.dtype, DType::U8 | DType::U16 | DType::F16) { x.clone() } else { b.cast(x, DType::F32)? };
    let out = b.temporary(DType::F32, &[x.dims[0], down.len(), across.len(), x.dims[3]], order)?;
    let ((rows, down), (columns, across)) = (table(b, down)?, table(b, across)?);
    let x = x.narrow(1, rows.start, rows.len()).narrow(2, columns.start, columns.len());
    b.emit(&out, [Kernel::plain(Body::Resample { x, tables: Box::new([down, across]) }, out.clone())])?;
    Ok(out)
}

/// Resizes the width and the height of a picture, as [`blend`] takes and gives it.
pub fn resample(
    b: &mut Builder,
    x: &View,
    [width, height]: &[Sampling; 2],
    filter: Filter,
    order: &[usize],
) -> Result<View> {
    let x = x.narrow(1, height.inputs.start, height.inputs.len()).narrow(2, width.inputs.start, width.inputs.len());
    let windows = [height, width].map(|axis| (0..axis.outputs).map(|output| axis.window(filter, output)).collect());
    blend(b, &x, windows, order)
}
