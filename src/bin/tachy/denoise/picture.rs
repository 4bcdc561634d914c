//! An image as floats, whichever kind of file it comes from or goes to.

use anyhow::Result;
use image::codecs::png::PngEncoder;
use image::{DynamicImage, ExtendedColorType, ImageEncoder};

use super::{openexr, pfm};
use crate::report::complain;

pub struct Picture {
    pub width: usize,
    pub height: usize,
    /// 1 or 3.
    pub channels: usize,
    /// Pixel by pixel, from the top left.
    pub values: Vec<f32>,
    pub alpha: Option<Vec<f32>>,
    pub stored: Stored,
}

/// The kind of file that a picture came from.
pub enum Stored {
    Pfm,
    /// Its colours have been multiplied by alpha.
    Exr(openexr::Header),
    Png {
        has_16_bits: bool,
    },
}

/// What the values are, which decides how a PNG file holds them between 0 and 1.
#[derive(Clone, Copy)]
pub enum Meaning {
    Linear,
    Srgb,
    Signed,
}

impl Meaning {
    fn decode(self, shown: f32) -> f32 {
        match self {
            Self::Linear if shown <= 0.04045 => shown / 12.92,
            Self::Linear => ((shown + 0.055) / 1.055).powf(2.4),
            Self::Srgb => shown,
            Self::Signed => 2.0 * shown - 1.0,
        }
    }

    /// NaN is black.
    pub fn show(self, value: f32) -> f32 {
        let shown = match self {
            Self::Linear if value <= 0.003_130_8 => value * 12.92,
            Self::Linear => 1.055 * value.powf(1.0 / 2.4) - 0.055,
            Self::Srgb => value,
            Self::Signed => value / 2.0 + 0.5,
        };
        if shown > 0.0 { shown.min(1.0) } else { 0.0 }
    }
}

impl Picture {
    pub fn layer(&self) -> Option<&str> {
        if let Stored::Exr(header) = &self.stored { Some(&header.layer) } else { None }
    }

    pub fn from_png(image: &DynamicImage, meaning: Meaning) -> Self {
        let (color, pixels) = (image.color(), image.to_rgba32f());
        let channels = if color.has_color() { 3 } else { 1 };
        Self {
            width: image.width() as usize,
            height: image.height() as usize,
            channels,
            values: pixels.pixels().flat_map(|pixel| &pixel.0[..channels]).map(|&v| meaning.decode(v)).collect(),
            alpha: color.has_alpha().then(|| pixels.pixels().map(|pixel| pixel[3]).collect()),
            stored: Stored::Png { has_16_bits: color.bytes_per_pixel() > color.channel_count() },
        }
    }

    fn to_png(&self, meaning: Meaning) -> Result<Vec<u8>> {
        use ExtendedColorType::*;
        let deep = matches!(self.stored, Stored::Png { has_16_bits: true });
        let types = if deep { [L16, La16, Rgb16, Rgba16] } else { [L8, La8, Rgb8, Rgba8] };
        let mut bytes = Vec::new();
        for (index, pixel) in self.values.chunks(self.channels).enumerate() {
            let alpha = self.alpha.as_ref().map(|alpha| alpha[index]);
            for shown in pixel.iter().map(|&value| meaning.show(value)).chain(alpha) {
                match deep {
                    true => bytes.extend(((shown * 65535.0).round() as u16).to_ne_bytes()),
                    false => bytes.push((shown * 255.0).round() as u8),
                }
            }
        }
        let color = types[self.channels - 1 + usize::from(self.alpha.is_some())];
        let mut file = Vec::new();
        PngEncoder::new(&mut file).write_image(&bytes, self.width as u32, self.height as u32, color)?;
        Ok(file)
    }

    fn apply_alpha(&mut self, change: fn(f32, f32) -> f32) {
        for (pixel, &alpha) in self.values.chunks_mut(self.channels).zip(self.alpha.iter().flatten()) {
            pixel.iter_mut().for_each(|value| *value = change(*value, alpha));
        }
    }

    /// The file with this extension. `half` chooses an EXR file's type.
    pub fn encode(mut self, extension: &str, meaning: Meaning, half: Option<bool>, threads: usize) -> Result<Vec<u8>> {
        match (&self.stored, extension, meaning) {
            (_, _, Meaning::Signed) => {}
            (Stored::Exr(_), "png", _) => {
                self.apply_alpha(|value, alpha| if alpha > 0.0 { value / alpha } else { value })
            }
            (Stored::Png { .. }, "exr", _) => self.apply_alpha(|value, alpha| value * alpha),
            _ => {}
        }
        match extension {
            "exr" => openexr::encode(&self, half, threads),
            "png" => self.to_png(meaning),
            _ => {
                if self.alpha.iter().flatten().any(|&alpha| alpha != 1.0) {
                    complain("warning", "a PFM file has no alpha; write .exr or .png to keep it");
                }
                Ok(pfm::encode(&self))
            }
        }
    }
}
