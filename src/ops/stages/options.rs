//! How pixels and a network's tensor correspond.

use super::{Fit, Placement};
use crate::error::{Result, error};
use crate::ops::spatial::resample::{Filter, MAX_SIDE};
use crate::tensor::DType;

/// The channels of a pixel, in memory order. Integers span 0 to 1; floats are taken as they are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum PixelFormat {
    #[default]
    Rgba8,
    Bgra8,
    Rgb8,
    Rgba16,
    Rgba16F,
    Rgba32F,
}

impl PixelFormat {
    /// The type of each channel.
    pub fn dtype(self) -> DType {
        match self {
            Self::Rgba8 | Self::Bgra8 | Self::Rgb8 => DType::U8,
            Self::Rgba16 => DType::U16,
            Self::Rgba16F => DType::F16,
            Self::Rgba32F => DType::F32,
        }
    }

    /// How many channels it has.
    pub fn channels(self) -> usize {
        if self == Self::Rgb8 { 3 } else { 4 }
    }
}

/// The axes of the network's tensor. N may be left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PixelLayout {
    /// Whichever has 1 or 3 channels; NCHW if both do.
    #[default]
    Auto,
    /// Channels first.
    Nchw,
    /// Channels last.
    Nhwc,
}

/// A built-in stage. The tensor holds `(pixel - mean) / std`, or if it is u8, pixels from 0 to 255.
#[derive(Clone, Debug, PartialEq)]
pub struct PixelOptions {
    /// The caller's pixels. Alpha is ignored in an input, and 1 in an output.
    pub format: PixelFormat,
    /// The network's tensor. One channel is the luma of BT.601.
    pub layout: PixelLayout,
    /// Whether the tensor's channels are blue, green and red. `mean`, `std` and `pad` are in the tensor's order.
    pub bgr: bool,
    /// How the picture lies in the tensor. An output undoes it.
    pub fit: Fit,
    /// How it is resized.
    pub filter: Filter,
    /// The width and height of the stage's result; by default the model's if it fixes them, else no change.
    pub size: Option<[usize; 2]>,
    /// For an output, in place of `size`: the name of an input, `[height, width, channels]`, whose size it takes.
    pub size_of: Option<String>,
    /// With [`Fit::Crop`], what the picture's shorter side is resized to; by default just enough to cover the tensor.
    pub short_side: Option<usize>,
    /// On the scale from 0 to 1, as are `std` and `pad`.
    pub mean: [f32; 3],
    /// 1 by default.
    pub std: [f32; 3],
    /// The colour of what the picture, or for an output the tensor, does not cover.
    pub pad: [f32; 3],
}

impl Default for PixelOptions {
    fn default() -> Self {
        let (format, layout, fit, filter) = Default::default();
        let (size, size_of, short_side) = (None, None, None);
        let (mean, std, pad) = ([0.0; 3], [1.0; 3], [0.0; 3]);
        Self { format, layout, bgr: false, fit, filter, size, size_of, short_side, mean, std, pad }
    }
}

fn check_sides(subject: &str, sides @ [width, height]: [usize; 2]) -> Result<()> {
    match sides.iter().all(|side| (1..=MAX_SIDE).contains(side)) {
        true => Ok(()),
        false => Err(error!(InvalidSize, "{subject} is {width}x{height}, but sides must be 1 to {MAX_SIDE} pixels")),
    }
}

impl PixelOptions {
    /// Where a picture lies in a tensor. Each is given by its width and height.
    pub fn place(&self, picture: [usize; 2], tensor: [usize; 2]) -> Result<Placement> {
        self.check()?;
        check_sides("the picture", picture)?;
        check_sides("the tensor", tensor)?;
        Ok(Placement::new(self.fit, self.short_side, picture, tensor))
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.size.map_or(Ok(()), |size| check_sides("the size", size))?;
        for (name, values) in [("mean", self.mean), ("std", self.std), ("pad", self.pad)] {
            if !values.iter().all(|value| value.is_finite()) {
                return Err(error!(InvalidValue, "{name} is {values:?}, but must be finite"));
            }
        }
        match self.short_side {
            _ if !self.std.iter().all(|value| value.is_normal()) => Err(error!(InvalidValue, "std must not be 0")),
            Some(_) if self.fit != Fit::Crop => Err(error!(InvalidValue, "short_side applies only to a crop")),
            Some(side) if !(1..=MAX_SIDE).contains(&side) => {
                Err(error!(InvalidSize, "short_side is {side}, but must be 1 to {MAX_SIDE}"))
            }
            _ => Ok(()),
        }
    }

    /// Whether they suit a tensor with this type and these channels.
    pub(crate) fn check_tensor(&self, dtype: DType, channels: usize) -> Result<()> {
        if !dtype.is_float() && dtype != DType::U8 {
            return Err(error!(InvalidValue, "it has type {dtype}, but pixels go with floats or u8"));
        }
        if dtype == DType::U8 && (self.mean, self.std) != ([0.0; 3], [1.0; 3]) {
            return Err(error!(InvalidValue, "it has type u8, so mean and std do not apply"));
        }
        if channels == 1 && [self.mean, self.std, self.pad].iter().any(|values| *values != [values[0]; 3]) {
            return Err(error!(InvalidValue, "it has one channel, so mean, std and pad must each repeat one value"));
        }
        Ok(())
    }
}

/// How a tensor holds a picture.
#[derive(Clone, Copy)]
pub struct Planes {
    /// `None` if there is no such axis.
    pub batch: Option<usize>,
    pub channels: usize,
    pub channels_first: bool,
    /// The width and the height, where they are known.
    pub size: [Option<usize>; 2],
}

impl Planes {
    /// `None` among the dims is an axis of any size.
    pub fn of(dims: &[Option<usize>], layout: PixelLayout) -> Option<Self> {
        let (batch, [a, b, c]) = match *dims {
            [batch, a, b, c] => (Some(batch.unwrap_or(1)), [a, b, c]),
            [a, b, c] => (None, [a, b, c]),
            _ => return None,
        };
        let (channels, channels_first, size) = match (layout, a, c) {
            (PixelLayout::Nchw, ..) | (PixelLayout::Auto, Some(1 | 3), _) => (a, true, [c, b]),
            (PixelLayout::Nhwc, ..) | (PixelLayout::Auto, _, Some(1 | 3)) => (c, false, [b, a]),
            _ => return None,
        };
        let channels = channels.unwrap_or(3);
        matches!(channels, 1 | 3).then_some(Self { batch, channels, channels_first, size })
    }

    /// Why `of` gave nothing for a tensor.
    pub fn misfit(tensor: impl std::fmt::Display, layout: PixelLayout) -> crate::Error {
        let expected = match layout {
            PixelLayout::Auto => "NCHW or NHWC",
            PixelLayout::Nchw => "NCHW",
            PixelLayout::Nhwc => "NHWC",
        };
        error!(InvalidSize, "{tensor} is not {expected} with 1 or 3 channels, as a picture needs")
    }
}
