//! Where a picture lies in a tensor. The roundings are those of torchvision's crop and of YOLO's letterbox.

use std::ops::Range;

use crate::ops::spatial::resample::Sampling;

/// How a picture is made to fit a tensor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fit {
    /// Each axis is scaled on its own.
    #[default]
    Stretch,
    /// It keeps its proportions, and the centre is cut out.
    Crop,
    /// It keeps its proportions, and is centred between two bars.
    Letterbox,
}

/// The rectangle of a tensor that the whole resized picture takes. Pairs are x, then y.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// Its top left corner, which a crop puts outside the tensor.
    pub offset: [i64; 2],
    /// Its width and height.
    pub size: [u64; 2],
    /// The picture's pixels in one of the tensor's.
    pub scale: [f64; 2],
}

/// Along one axis: how some of the result's pixels are sampled, and the first of them.
type Mapping = (Sampling, usize);

impl Placement {
    pub(super) fn new(fit: Fit, short_side: Option<usize>, picture: [usize; 2], tensor: [usize; 2]) -> Self {
        let [picture, tensor] = [picture, tensor].map(|sides| sides.map(|side| side as u64));
        // The axis along which the picture is longer, relative to the tensor.
        let long = usize::from(picture[0] * tensor[1] < picture[1] * tensor[0]);
        let size = picture.map(|side| match (fit, short_side) {
            (Fit::Crop, Some(short)) => side * short as u64 / picture[0].min(picture[1]),
            (Fit::Crop, None) => side * tensor[1 - long] / picture[1 - long],
            _ => (side as f64 * (tensor[long] as f64 / picture[long] as f64)).round_ties_even().max(1.0) as u64,
        });
        let size = if fit == Fit::Stretch { tensor } else { size };
        let offset = [0, 1].map(|axis| match (tensor[axis] as f64 - size[axis] as f64) / 2.0 {
            bar @ 0.0.. => bar as i64,
            cut => cut.round_ties_even() as i64,
        });
        Self { offset, size, scale: [0, 1].map(|axis| picture[axis] as f64 / size[axis] as f64) }
    }

    /// The place in the picture of a place in the tensor. Both count from the top left corner of the first pixel.
    pub fn to_picture(&self, point: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| (point[axis] - self.offset[axis] as f64) * self.scale[axis])
    }

    /// The pixels of a tensor of length `len` that the picture covers, and where they start and end in the picture.
    fn covered(&self, axis: usize, len: usize) -> (Range<usize>, [f64; 2]) {
        let ends = [0, self.size[axis] as i64].map(|end| (self.offset[axis] + end).clamp(0, len as i64));
        (ends[0] as usize..ends[1] as usize, ends.map(|end| self.to_picture([end as f64; 2])[axis]))
    }

    pub(super) fn forward(&self, axis: usize, picture: usize, tensor: usize) -> Mapping {
        let (covered, [start, _]) = self.covered(axis, tensor);
        (Sampling { inputs: 0..picture, outputs: covered.len(), start, scale: self.scale[axis] }, covered.start)
    }

    /// It makes those of the picture's pixels whose centres the tensor holds, and at least one.
    pub(super) fn backward(&self, axis: usize, picture: usize, tensor: usize) -> Mapping {
        let (inputs, ends) = self.covered(axis, tensor);
        let [first, end] = ends.map(|end| (end - 0.5).ceil() as usize);
        let (first, scale) = (first.min(picture - 1), self.size[axis] as f64 / picture as f64);
        let outputs = end.clamp(first + 1, picture) - first;
        (Sampling { inputs, outputs, start: (first as f64 - ends[0]) * scale, scale }, first)
    }
}
