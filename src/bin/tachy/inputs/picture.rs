//! Sets up the library's stage for a picture.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use image::DynamicImage;
use tachy::stages::{Filter, Fit, PixelFormat, PixelOptions};
use tachy::{Executor, Handle, HandleOptions, Port, Program, Tensor};

use super::shapes::parse_sizes;
use crate::report::complain;

#[derive(Clone, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Pictures")]
pub struct PictureArgs {
    /// Subtracted from pixels on the 0..1 scale: one value, or one for each channel
    #[arg(long, value_name = "VALUES", value_parser = parse_channels)]
    mean: Option<PerChannel>,
    /// Divides pixels after that
    #[arg(long, value_name = "VALUES", value_parser = parse_channels)]
    std: Option<PerChannel>,
    /// The model takes blue, green and red
    #[arg(long)]
    bgr: bool,
    /// Resize to this [default: the model's size if it has one, else the picture's]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[usize; 2]>,
    /// Keep the proportions and cut out the centre, after resizing the shorter side to N [default: just enough]
    #[arg(long, value_name = "N", conflicts_with = "letterbox")]
    crop: Option<Option<usize>>,
    /// Keep the proportions and add bars of this colour, on the 0..1 scale [default: 0]
    #[arg(long, value_name = "VALUES", value_parser = parse_channels)]
    letterbox: Option<Option<PerChannel>>,
    /// The filter for resizing [default: bicubic]
    #[arg(long, value_name = "FILTER")]
    resize: Option<Resize>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Resize {
    /// Pillow's default
    Bicubic,
    /// torchvision's default
    Bilinear,
    /// OpenCV's default, which aliases when shrinking
    PlainBilinear,
    Nearest,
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

/// Pixels, and how they become an input's tensor.
pub struct Picture {
    pub pixels: Tensor,
    pub options: PixelOptions,
    /// The stage with no network.
    alone: Program,
}

impl Picture {
    pub fn tensor(&self) -> Result<Tensor> {
        let cpu = Handle::new(&HandleOptions { device: Some("cpu".into()), threads: Some(1) })?;
        let mut executor = Executor::new(&cpu, &self.alone, &Default::default())?;
        Ok(executor.predict(&[(&self.pixels).into()])?.outputs.remove(0))
    }
}

impl PictureArgs {
    pub fn is_used(&self) -> bool {
        *self != Self::default()
    }

    pub fn prepare(&self, picture: &DynamicImage, port: &Port, path: &Path) -> Result<Picture> {
        let options = self.options();
        let identity = Program::identity(&port.name, port.dtype, port.dims.clone());
        let alone =
            identity.with_pixel_input(&identity.inputs()[0], &options).map_err(|error| match error.status() {
                tachy::Status::InvalidSize if self.size.is_none() => {
                    anyhow::anyhow!("{error}; --shape can fix free axes")
                }
                _ => error.into(),
            })?;
        let wide = picture.to_rgba16();
        if wide.pixels().any(|pixel| pixel[3] != u16::MAX) {
            complain("warning", format_args!("{path:?}: its transparency is ignored"));
        }
        let pixels = Tensor::from_slice(&[wide.height() as usize, wide.width() as usize, 4], wide.as_raw())?;
        Ok(Picture { pixels, options, alone })
    }

    fn options(&self) -> PixelOptions {
        PixelOptions {
            // Every depth passes through 16 bits, so equal colours give equal floats.
            format: PixelFormat::Rgba16,
            bgr: self.bgr,
            fit: self.crop.map(|_| Fit::Crop).or(self.letterbox.map(|_| Fit::Letterbox)).unwrap_or_default(),
            filter: match self.resize {
                None | Some(Resize::Bicubic) => Filter::Bicubic,
                Some(Resize::Bilinear) => Filter::Bilinear,
                Some(Resize::PlainBilinear) => Filter::PlainBilinear,
                Some(Resize::Nearest) => Filter::Nearest,
            },
            size: self.size,
            short_side: self.crop.flatten(),
            mean: self.mean.unwrap_or([0.0; 3]),
            std: self.std.unwrap_or([1.0; 3]),
            pad: self.letterbox.flatten().unwrap_or([0.0; 3]),
            ..PixelOptions::default()
        }
    }
}
