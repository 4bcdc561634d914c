//! Turns a picture into the tensor that an input takes.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use image::imageops::{self, FilterType};
use image::{DynamicImage, Rgb, Rgb32FImage};
use tachy::{DType, Dim, Port, Tensor};

use super::shapes::parse_sizes;
use crate::report::complain;

/// The longest side that a picture is resized to.
const MAX_SIDE: usize = 1 << 14;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Pictures")]
pub struct PictureArgs {
    /// Subtracted from pixels on the 0..1 scale: one value, or R,G,B
    #[arg(long, value_name = "VALUES", value_parser = parse_channels)]
    mean: Option<PerChannel>,
    /// Divides pixels after that: one value, or R,G,B
    #[arg(long, value_name = "VALUES", value_parser = parse_channels)]
    std: Option<PerChannel>,
    /// Resize to this [default: the model's size if it has one, else the picture's]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[usize; 2]>,
}

type PerChannel = [f32; 3];

fn parse_channels(text: &str) -> Result<PerChannel> {
    let values = text.split(',').map(|value| value.trim().parse()).collect::<Result<Vec<f32>, _>>()?;
    ensure!(values.iter().all(|value| (0.0..=1.0).contains(value)), "values are on the 0..1 scale; divide by 255");
    match values[..] {
        [all] => Ok([all; 3]),
        [red, green, blue] => Ok([red, green, blue]),
        _ => bail!("give one value, or three with commas between them"),
    }
}

fn parse_size(text: &str) -> Result<[usize; 2]> {
    parse_sizes(text).and_then(|sizes| sizes.try_into().ok()).context("write the width and height, as in 640x480")
}

/// How an input holds a picture.
struct Layout {
    /// `None` if there is no such axis.
    batch: Option<usize>,
    channels: usize,
    channels_first: bool,
    /// The width and the height, where the model fixes them.
    size: [Option<usize>; 2],
}

impl Layout {
    fn of(port: &Port) -> Option<Self> {
        let fixed = |dim: &Dim| if let Dim::Fixed(size) = dim { Some(*size) } else { None };
        let (batch, axes) = match port.dims.as_ref()?.iter().map(fixed).collect::<Vec<_>>()[..] {
            [batch, a, b, c] => (Some(batch.unwrap_or(1)), [a, b, c]),
            [a, b, c] => (None, [a, b, c]),
            _ => return None,
        };
        let (channels, channels_first, size) = match axes {
            [Some(channels @ (1 | 3)), height, width] => (channels, true, [width, height]),
            [height, width, Some(channels @ (1 | 3))] => (channels, false, [width, height]),
            _ => return None,
        };
        Some(Self { batch, channels, channels_first, size })
    }
}

impl PictureArgs {
    pub fn is_used(&self) -> bool {
        self.mean.is_some() || self.std.is_some() || self.size.is_some()
    }

    pub fn tensor(&self, picture: &DynamicImage, port: &Port, path: &Path) -> Result<Tensor> {
        let Layout { batch, channels, channels_first, size } = Layout::of(port).with_context(|| {
            format!("{port} is not NCHW or NHWC with 1 or 3 channels, as a picture needs; --shape can fix free axes")
        })?;
        let [width, height] = self.target_size(picture, size, port)?;
        let (mean, std) = (self.mean.unwrap_or([0.0; 3]), self.std.unwrap_or([1.0; 3]));
        ensure!(!std.contains(&0.0), "--std must not be 0");
        let uniform = |values: PerChannel| values == [values[0]; 3];
        ensure!(
            channels == 3 || uniform(mean) && uniform(std),
            "it has one channel, so --mean and --std take one value"
        );
        let dtype = port.dtype.unwrap_or(DType::F32);
        ensure!(dtype.is_float() || dtype == DType::U8, "it takes {dtype}, but a picture gives floats or u8");
        ensure!(dtype.is_float() || self.mean.or(self.std).is_none(), "it takes u8, so --mean and --std do not apply");

        if picture.has_alpha() && picture.to_rgba16().pixels().any(|pixel| pixel[3] != u16::MAX) {
            complain("warning", format_args!("{path:?}: its transparency is ignored"));
        }
        let pixels = imageops::resize(&colours(picture, channels), width as u32, height as u32, FilterType::CatmullRom);
        let axes = if channels_first { [channels, height, width] } else { [height, width, channels] };
        let mut tensor = Tensor::zeros(DType::F32, &batch.into_iter().chain(axes).collect::<Vec<_>>())?;
        let (area, samples) = (width * height, pixels.as_raw());
        for (index, value) in bytemuck::cast_slice_mut::<u8, f32>(tensor.bytes_mut()).iter_mut().enumerate() {
            let (pixel, channel) = if channels_first { (index, index / area) } else { (index / channels, index) };
            let (pixel, channel) = (pixel % area, channel % channels);
            let sample = samples[3 * pixel + channel];
            *value = if dtype.is_float() { (sample - mean[channel]) / std[channel] } else { (sample * 255.0).round() };
        }
        Ok(tensor)
    }

    fn target_size(&self, picture: &DynamicImage, fixed: [Option<usize>; 2], port: &Port) -> Result<[usize; 2]> {
        let wanted = self.size.unwrap_or([picture.width() as usize, picture.height() as usize]);
        let size @ [width, height] = [0, 1].map(|axis| fixed[axis].unwrap_or(wanted[axis]));
        ensure!(self.size.is_none_or(|asked| asked == size), "--size {}x{} does not fit {port}", wanted[0], wanted[1]);
        let allowed = size.iter().all(|side| (1..=MAX_SIDE).contains(side));
        ensure!(allowed, "the size is {width}x{height}, but sides must be 1 to {MAX_SIDE} pixels");
        Ok(size)
    }
}

/// RGB on the 0..1 scale. For one channel, each of the three is the luma of BT.601, as in Pillow and OpenCV.
fn colours(picture: &DynamicImage, channels: usize) -> Rgb32FImage {
    // Every depth passes through 16 bits, so equal colours give equal floats.
    let wide = picture.to_rgb16();
    Rgb32FImage::from_fn(wide.width(), wide.height(), |x, y| {
        let rgb @ [red, green, blue] = wide.get_pixel(x, y).0.map(f64::from);
        let values = if channels == 1 { [(299.0 * red + 587.0 * green + 114.0 * blue) / 1000.0; 3] } else { rgb };
        Rgb(values.map(|value| (value / f64::from(u16::MAX)) as f32))
    })
}
