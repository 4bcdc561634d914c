//! What a denoiser is made for, and the checks on it.

use crate::error::{Result, error};
use crate::handle::Precision;
use crate::kernel::View;
use crate::tensor::{DType, element_count};

/// The longest side of an image.
pub const MAX_SIDE: usize = 65536;

/// The names of the images, which are also those of the program's inputs and output.
pub(super) const NAMES: [&str; 4] = ["color", "albedo", "normal", "output"];

/// What the colour image holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Linear values with no upper limit.
    #[default]
    Hdr,
    /// Linear values from 0 to 1.
    Ldr,
    /// sRGB-encoded values from 0 to 1. It also describes an albedo that is denoised alone.
    Srgb,
    /// A baked lightmap, linear with no upper limit.
    Lightmap,
    /// The normalised coefficients of a directional lightmap, from -1 to 1.
    DirectionalLightmap,
}

/// Which size of network is taken from a folder of archives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Quality {
    /// The small one, where there is one.
    Fast,
    /// The base one.
    Balanced,
    /// The large one, where there is one.
    #[default]
    High,
}

/// How an image lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// `F32` or `F16`.
    pub dtype: DType,
    /// 1 to 4. The fourth is alpha, which the output takes from the main image.
    pub channels: usize,
    /// From one pixel to the next, or 0 if they are packed.
    pub pixel_stride_bytes: usize,
    /// From one row to the next, or 0 if they are packed.
    pub row_stride_bytes: usize,
}

impl Format {
    /// Nothing lies between the pixels, or between the rows.
    pub const fn packed(dtype: DType, channels: usize) -> Self {
        Self { dtype, channels, pixel_stride_bytes: 0, row_stride_bytes: 0 }
    }

    fn view(self, height: usize, width: usize) -> Result<View> {
        let Self { dtype, channels, pixel_stride_bytes, row_stride_bytes } = self;
        if !matches!(dtype, DType::F32 | DType::F16) || !(1..=4).contains(&channels) {
            return Err(error!(InvalidValue, "it has {channels} channels of {dtype}, but needs 1 to 4 of f32 or f16"));
        }
        let stride = |what: &str, bytes: usize, least: usize| match bytes {
            0 => Ok(least),
            _ if bytes.is_multiple_of(dtype.size()) && bytes / dtype.size() >= least => Ok(bytes / dtype.size()),
            _ => {
                let (size, least) = (dtype.size(), least * dtype.size());
                Err(error!(InvalidSize, "its {what} stride is {bytes}, not a multiple of {size} from {least} up"))
            }
        };
        let pixel = stride("pixel", pixel_stride_bytes, channels)?;
        let row = stride("row", row_stride_bytes, element_count(&[width, pixel])?)?;
        element_count(&[height, row])?;
        let strides = [row, pixel, 1].iter().map(|&stride| stride as isize).collect();
        Ok(View { strides, ..View::dense(0, dtype, &[height, width, channels]) })
    }
}

/// The images that a denoiser takes, and how it treats them.
///
/// The main image is the first there is of colour, albedo and normal. The others guide it.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The width of every image, in pixels.
    pub width: usize,
    /// The height of every image, in pixels.
    pub height: usize,
    /// The noisy image.
    pub color: Option<Format>,
    /// The colour of the surfaces, from 0 to 1.
    pub albedo: Option<Format>,
    /// Their normals, from -1 to 1.
    pub normal: Option<Format>,
    /// By default the main image's. It must have as many channels as that.
    pub output: Option<Format>,
    /// What the colour image holds.
    pub mode: Mode,
    /// Which size of network is taken from a folder.
    pub quality: Quality,
    /// Whether albedo and normal are free of noise, which selects a network that keeps more of their detail.
    pub clean_guides: bool,
    /// Multiplies the main image, and divides the output. By default autoexposure if there is no upper limit, else 1.
    pub input_scale: Option<f32>,
    /// The most working memory, beyond which the image is done in tiles. 1 GiB by default.
    pub max_memory_bytes: Option<usize>,
    /// That of the network on a Vulkan device, f16 by default. The CPU always takes f32.
    pub precision: Option<Precision>,
}

/// The range of the main image, which decides how it is shown to the network.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Hdr,
    Lightmap,
    Linear,
    Srgb,
    Signed,
}

impl Encoding {
    pub fn is_unbounded(self) -> bool {
        matches!(self, Self::Hdr | Self::Lightmap)
    }
}

/// Options that have been checked.
pub(super) struct Task {
    /// In the order of `NAMES`.
    pub images: [Option<View>; 4],
    /// The height and width.
    pub size: [usize; 2],
    pub encoding: Encoding,
    pub input_scale: Option<f32>,
    /// The name of the base network's archive, without its extension.
    pub archive: &'static str,
}

impl Task {
    pub fn new(options: &Options) -> Result<Self> {
        let &Options { width, height, color, albedo, normal, output, input_scale, .. } = options;
        if ![width, height].iter().all(|side| (1..=MAX_SIDE).contains(side)) {
            return Err(error!(InvalidSize, "the images are {width}x{height}, but each side must be 1 to {MAX_SIDE}"));
        }
        if let Some(scale) = input_scale.filter(|scale| !(scale.is_normal() && *scale > 0.0)) {
            return Err(error!(InvalidValue, "the input scale is {scale}, but must be positive and finite"));
        }
        let (archive, encoding) = archive_for(options)?;
        let main = color.or(albedo).or(normal).expect("no network takes no image");
        let (output, mut images) = (output.unwrap_or(main), [const { None }; 4]);
        for ((image, format), name) in images.iter_mut().zip([color, albedo, normal, Some(output)]).zip(NAMES) {
            *image =
                format.map(|format| format.view(height, width)).transpose().map_err(|error| error.context(name))?;
        }
        if output.channels != main.channels {
            let (output, main) = (output.channels, main.channels);
            return Err(error!(InvalidValue, "the output has {output} channels, but the main image has {main}"));
        }
        Ok(Self { images, size: [height, width], encoding, input_scale, archive })
    }

    /// The main image, then its guides.
    pub fn inputs(&self) -> impl Iterator<Item = (&'static str, &View)> {
        NAMES.into_iter().zip(&self.images[..3]).filter_map(|(name, view)| Some((name, view.as_ref()?)))
    }

    pub fn output(&self) -> &View {
        self.images[3].as_ref().expect("there is always an output")
    }
}

fn archive_for(options: &Options) -> Result<(&'static str, Encoding)> {
    use Mode::*;
    let refuse = |reason: &str| Err(error!(InvalidValue, "{reason}"));
    let guides = match (options.albedo.is_some(), options.normal.is_some()) {
        (true, true) => 2 + usize::from(options.clean_guides),
        (albedo, _) => albedo.into(),
    };
    let ldr = ["rt_ldr", "rt_ldr_alb", "rt_ldr_alb_nrm", "rt_ldr_calb_cnrm"][guides];
    match (options.mode, options.color.is_some(), options.albedo.is_some(), options.normal.is_some()) {
        (_, false, false, false) => refuse("there is no color, albedo or normal image"),
        (Lightmap, true, false, false) => Ok(("rtlightmap_hdr", Encoding::Lightmap)),
        (DirectionalLightmap, true, false, false) => Ok(("rtlightmap_dir", Encoding::Signed)),
        (Lightmap | DirectionalLightmap, ..) => refuse("a lightmap is a color image, with no albedo or normal"),
        (_, true, false, true) => refuse("a normal image guides a color image only together with an albedo image"),
        (_, false, true, true) => refuse("without a color image, albedo and normal must be denoised one at a time"),
        (Hdr, true, ..) => Ok((["rt_hdr", "rt_hdr_alb", "rt_hdr_alb_nrm", "rt_hdr_calb_cnrm"][guides], Encoding::Hdr)),
        (Ldr, true, ..) => Ok((ldr, Encoding::Linear)),
        (Srgb, true, ..) => Ok((ldr, Encoding::Srgb)),
        (Srgb, false, true, _) => Ok(("rt_alb", Encoding::Srgb)),
        (_, false, true, _) => Ok(("rt_alb", Encoding::Linear)),
        (Srgb, false, false, _) => refuse("a normal image cannot be sRGB"),
        (_, false, false, _) => Ok(("rt_nrm", Encoding::Signed)),
    }
}
