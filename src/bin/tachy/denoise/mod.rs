//! `tachy denoise`.

mod comparison;
mod images;
mod openexr;
mod pfm;
mod picture;

use std::fmt;
use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::{ArgGroup, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use tachy::denoise::{self, Denoiser, Format, Options, Source, Target};
use tachy::weights::Weights;
use tachy::{DType, Precision};

use self::comparison::Comparison;
use self::images::{ImageArgs, Images};
use self::picture::Picture;
use crate::device::{DeviceArgs, Setup};
use crate::files::{self, output};
use crate::report::{Outcome, Report, printable, quantity};
use crate::timing::milliseconds;

/// Remove the noise from a render, with Open Image Denoise's weights
#[derive(clap::Args)]
#[command(
    group(ArgGroup::new("color").args(["hdr", "ldr", "dir"])),
    group(ArgGroup::new("images").args(["hdr", "ldr", "dir", "alb", "nrm"]).multiple(true).required(true)),
    group(ArgGroup::new("results").args(["output", "reference", "export"]).multiple(true).required(true)),
    after_help = "Examples:
  tachy denoise --hdr color.pfm --alb albedo.pfm --nrm normal.pfm --weights oidn-weights -o clean.pfm
  tachy denoise --hdr frame.exr --alb frame.exr --nrm frame.exr:Normal --weights oidn-weights -o clean.exr
  tachy denoise --ldr noisy.png --weights oidn-weights/rt_ldr.tza -o clean.png --ref converged.png

An IMAGE is a .pfm, .exr or .png file, or FILE.exr:LAYER. Without --hdr, --ldr or --dir, the albedo or the normal
itself is denoised."
)]
pub struct Args {
    #[command(flatten)]
    images: ImageArgs,
    /// A .tza archive, or a folder of them
    #[arg(short, long, value_name = "FILE_OR_DIR")]
    weights: PathBuf,
    /// Save the result as .pfm, .exr or .png
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// RTLightmap if the --hdr image is a baked lightmap
    #[arg(short, long, value_enum, ignore_case = true, default_value = "RT")]
    filter: Filter,
    /// Albedo and normals are free of noise
    #[arg(long, visible_alias = "clean-aux", alias = "clean_aux")]
    clean_guides: bool,
    /// Multiplies the image, and divides the result [default: autoexposure with --hdr, else 1]
    #[arg(long, aliases = ["is", "input_scale"], value_name = "FACTOR")]
    input_scale: Option<f32>,
    /// Which size of network to take from a folder
    #[arg(short, long, value_enum, default_value = "high")]
    quality: Quality,
    /// The type of an EXR output [default: the input's]
    #[arg(short = 't', long = "type", value_enum, value_name = "TYPE")]
    exr_type: Option<ExrType>,
    /// The precision of the network on a Vulkan device [default: f16]
    #[arg(long, value_name = "f32|f16")]
    precision: Option<Precision>,
    /// The most working memory, beyond which the image is done in tiles [default: 1 GiB]
    #[arg(long, value_name = "MB")]
    maxmem: Option<usize>,
    /// Exit with 1 if an error over max(1, |reference|) is larger
    #[arg(long, value_name = "ERROR", requires = "reference")]
    maxerror: Option<f64>,
    /// Save the filter as a model, for `tachy check`, `bench` and `info`
    #[arg(long, value_name = "FILE.onnx")]
    export: Option<PathBuf>,
    #[command(flatten)]
    device: DeviceArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Filter {
    #[value(name = "RT")]
    Rendered,
    #[value(name = "RTLightmap")]
    Lightmap,
}

#[derive(Clone, Copy, ValueEnum)]
enum Quality {
    #[value(alias = "f")]
    Fast,
    #[value(alias = "b")]
    Balanced,
    #[value(aliases = ["h", "default"])]
    High,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum ExrType {
    Half,
    Float,
}

#[derive(Serialize)]
pub struct Denoised {
    #[serde(flatten)]
    setup: Setup,
    width: usize,
    height: usize,
    archive: String,
    /// Rows and columns.
    tiles: [usize; 2],
    working_bytes: usize,
    elapsed_ms: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    reference: Option<Comparison>,
}

impl Args {
    fn options(&self, images: &Images) -> Result<Options> {
        let [color, albedo, normal] =
            images.inputs.each_ref().map(|picture| Some(Format::packed(DType::F32, picture.as_ref()?.channels)));
        Ok(Options {
            width: images.main().width,
            height: images.main().height,
            color,
            albedo,
            normal,
            output: None,
            mode: self.images.mode(self.filter == Filter::Lightmap)?,
            quality: match self.quality {
                Quality::Fast => denoise::Quality::Fast,
                Quality::Balanced => denoise::Quality::Balanced,
                Quality::High => denoise::Quality::High,
            },
            clean_guides: self.clean_guides,
            input_scale: self.input_scale,
            precision: self.precision,
            max_memory_bytes: self.maxmem.map(|megabytes| megabytes.saturating_mul(1_000_000)),
        })
    }

    pub fn execute(&self) -> Result<Denoised> {
        let read = Vec::from_iter(self.images.paths().chain([&*self.weights]));
        self.output.iter().try_for_each(|path| output::check(path, &["pfm", "exr", "png"], &read))?;
        self.export.iter().try_for_each(|path| output::check(path, &["onnx"], &read))?;
        let handle = self.device.open()?;
        let images = self.images.read(handle.threads())?;
        let (main, options) = (images.main(), self.options(&images)?);
        let archive = denoise::find_archive(&self.weights, &options)?;
        let weights = Weights::load(&archive)?;
        let mut denoiser = Denoiser::new(&handle, &weights, &options).with_context(|| format!("{archive:?}"))?;

        let (started, mut values) = (Instant::now(), vec![0.0; main.values.len()]);
        let bar = ProgressBar::new(100).with_style(ProgressStyle::with_template("{bar:40} {percent}%, {eta} left")?);
        let mut advance = |share: f64| {
            bar.set_position((100.0 * share) as u64);
            true
        };
        let sources = Vec::from_iter(images.inputs.iter().flatten().map(|picture| Source::host(&picture.values)));
        let outcome = denoiser.run(&sources, Target::host(&mut values), (!bar.is_hidden()).then_some(&mut advance));
        bar.finish_and_clear();
        outcome?;
        let report = Denoised {
            setup: (&handle).into(),
            width: main.width,
            height: main.height,
            archive: archive.to_string_lossy().into(),
            tiles: denoiser.tiles(),
            working_bytes: denoiser.working_bytes(),
            elapsed_ms: milliseconds(started.elapsed()),
            reference: Comparison::new(&images, &values, self.maxerror),
        };

        if let Some(path) = &self.output {
            // Encoding is slow, and an interrupt during it must leave no file behind.
            let (meaning, half) = (images.meaning, self.exr_type.map(|asked| asked == ExrType::Half));
            let result = Picture { values, ..images.into_main() };
            let encoded = result.encode(&files::extension(path), meaning, half, handle.threads())?;
            output::replace(path, |file| Ok(file.write_all(&encoded)?))?;
        }
        if let Some(path) = &self.export {
            output::replace(path, |file| Ok(file.write_all(&denoise::to_onnx(&weights, &options)?)?))?;
        }
        Ok(report)
    }
}

impl Report for Denoised {
    fn outcome(&self) -> Outcome {
        if self.reference.as_ref().is_none_or(|comparison| comparison.passed) {
            Outcome::Fine
        } else {
            Outcome::Difference
        }
    }
}

impl fmt::Display for Denoised {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { setup, width, height, tiles: [rows, columns], elapsed_ms, .. } = self;
        let (archive, memory) = (printable(&self.archive), quantity(self.working_bytes as u64, "B"));
        let tiles = if rows * columns > 1 { format!(" in {columns}x{rows} tiles") } else { String::new() };
        writeln!(f, "{width}x{height}{tiles} with {archive}")?;
        writeln!(f, "{elapsed_ms:.0} ms and {memory} on {setup}")?;
        self.reference.iter().try_for_each(|comparison| comparison.fmt(f))
    }
}
