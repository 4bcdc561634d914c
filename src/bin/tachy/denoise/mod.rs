//! `tachy denoise`.

mod openexr;
mod pfm;
mod picture;

use std::fmt;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::builder::{OsStringValueParser, TypedValueParser, ValueParser};
use clap::{ArgGroup, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use tachy::DType;
use tachy::denoise::{self, Denoiser, Format, Mode, Options, Source, Target};
use tachy::weights::Weights;

use self::picture::{Location, Meaning, Picture, Reader};
use crate::device::{DeviceArgs, Setup};
use crate::files;
use crate::report::{Outcome, Report, Value, printable, quantity};
use crate::timing::milliseconds;

/// What Blender and other renderers call the layers, in the order in which they are tried.
const COLOR_LAYERS: &[&str] = &["Noisy Image", "", "Combined", "beauty", "color", "rgba"];
const ALBEDO_LAYERS: &[&str] = &["Denoising Albedo", "albedo"];
const NORMAL_LAYERS: &[&str] = &["Denoising Normal", "normal", "N"];

fn location() -> ValueParser {
    OsStringValueParser::new().map(|text| Location::from(&*text)).into()
}

/// Remove the noise from a render, with Open Image Denoise's weights
#[derive(clap::Args)]
#[command(
    group(ArgGroup::new("color").args(["hdr", "ldr", "dir"])),
    group(ArgGroup::new("images").args(["hdr", "ldr", "dir", "alb", "nrm"]).multiple(true).required(true)),
    group(ArgGroup::new("results").args(["output", "reference", "export"]).multiple(true).required(true)),
    after_help = "Examples:
  tachy denoise --hdr color.pfm --alb albedo.pfm --nrm normal.pfm --weights oidn-weights -o clean.pfm
  tachy denoise --hdr frame.exr --alb frame.exr --nrm frame.exr:Normal --weights oidn-weights -o clean.exr
  tachy denoise --ldr noisy.png --weights rt_ldr.tza -o clean.png --ref converged.png

An IMAGE is a .pfm, .exr or .png file, or FILE.exr:LAYER. Without --hdr, --ldr or --dir, the albedo or the normal
itself is denoised."
)]
pub struct Args {
    /// Colour with no upper limit
    #[arg(long, value_name = "IMAGE", value_parser = location())]
    hdr: Option<Location>,
    /// Colour from 0 to 1
    #[arg(long, value_name = "IMAGE", value_parser = location())]
    ldr: Option<Location>,
    /// A directional lightmap, from -1 to 1
    #[arg(long, value_name = "IMAGE", value_parser = location())]
    dir: Option<Location>,
    /// Albedo
    #[arg(long, alias = "albedo", value_name = "IMAGE", value_parser = location())]
    alb: Option<Location>,
    /// Normals
    #[arg(long, alias = "normal", value_name = "IMAGE", value_parser = location())]
    nrm: Option<Location>,
    /// A .tza archive, or a folder of them
    #[arg(short, long, value_name = "FILE_OR_DIR")]
    weights: PathBuf,
    /// Save the result as .pfm, .exr or .png
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// RTLightmap if the --hdr image is a baked lightmap
    #[arg(short, long, value_enum, ignore_case = true, default_value = "RT")]
    filter: Filter,
    /// A PFM or EXR image from 0 to 1 is sRGB-encoded, as a PNG file always is
    #[arg(long, conflicts_with_all = ["hdr", "dir"])]
    srgb: bool,
    /// Albedo and normals are free of noise
    #[arg(long, alias = "clean_aux")]
    clean_aux: bool,
    /// Multiplies the image, and divides the result [default: autoexposure with --hdr, else 1]
    #[arg(long, aliases = ["is", "input_scale"], value_name = "FACTOR")]
    input_scale: Option<f32>,
    /// Which size of network to take from a folder
    #[arg(short, long, value_enum, default_value = "high")]
    quality: Quality,
    /// The type of an EXR output [default: the input's]
    #[arg(short = 't', long = "type", value_enum)]
    precision: Option<Precision>,
    /// That of the network on a Vulkan device [default: f16]
    #[arg(long = "precision", value_name = "f32|f16")]
    network_precision: Option<tachy::Precision>,
    /// The most working memory, beyond which the image is done in tiles [default: 1 GiB]
    #[arg(long, value_name = "MB")]
    maxmem: Option<usize>,
    /// Compare the result with this image
    #[arg(short, long = "ref", value_name = "IMAGE", value_parser = location())]
    reference: Option<Location>,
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
enum Precision {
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

#[derive(Serialize)]
struct Comparison {
    input_psnr_db: Value,
    psnr_db: Value,
    max_error: Value,
    passed: bool,
}

impl Args {
    fn mode(&self) -> Result<Mode> {
        let is_lightmap = self.filter == Filter::Lightmap;
        ensure!(!is_lightmap || self.hdr.is_some() || self.dir.is_some(), "RTLightmap takes --hdr or --dir");
        Ok(match () {
            () if self.dir.is_some() => Mode::DirectionalLightmap,
            () if is_lightmap => Mode::Lightmap,
            () if self.hdr.is_some() => Mode::Hdr,
            () if self.srgb => Mode::Srgb,
            () => Mode::Ldr,
        })
    }

    fn options(&self, pictures: &[Option<Picture>; 3], main: &Picture) -> Result<Options> {
        let [color, albedo, normal] =
            pictures.each_ref().map(|picture| Some(Format::packed(DType::F32, picture.as_ref()?.channels)));
        Ok(Options {
            width: main.width,
            height: main.height,
            color,
            albedo,
            normal,
            output: None,
            mode: self.mode()?,
            quality: [denoise::Quality::Fast, denoise::Quality::Balanced, denoise::Quality::High]
                [self.quality as usize],
            clean_guides: self.clean_aux,
            input_scale: self.input_scale,
            precision: self.network_precision,
            max_memory_bytes: self.maxmem.map(|megabytes| megabytes.saturating_mul(1_000_000)),
        })
    }

    /// Refuses, before any work is done, names that cannot be written.
    fn check_outputs(&self, inputs: &[&Path]) -> Result<()> {
        for (path, kinds) in [(&self.output, &["pfm", "exr", "png"][..]), (&self.export, &["onnx"])] {
            let Some(path) = path else { continue };
            ensure!(
                kinds.contains(&&*files::extension(path)),
                "{path:?}: the name must end in .{}",
                kinds.join(" or .")
            );
            let has_folder = std::path::absolute(path)?.parent().is_some_and(Path::is_dir);
            ensure!(has_folder, "{path:?}: its folder does not exist");
            files::ensure_not_input(path, inputs)?;
        }
        Ok(())
    }

    /// The colour, albedo and normal that there are, then the reference; and what the main image's values are.
    fn read(&self) -> Result<([Option<Picture>; 3], Option<Picture>, Meaning)> {
        let color = [&self.hdr, &self.ldr, &self.dir].into_iter().find_map(Option::as_ref);
        let locations = [color, self.alb.as_ref(), self.nrm.as_ref()];
        let light = if self.srgb { Meaning::Srgb } else { Meaning::Linear };
        let mut wanted = vec![
            (color, if self.dir.is_some() { Meaning::Signed } else { light }, COLOR_LAYERS),
            (self.alb.as_ref(), if color.is_some() { Meaning::Linear } else { light }, ALBEDO_LAYERS),
            (self.nrm.as_ref(), Meaning::Signed, NORMAL_LAYERS),
        ];
        let (_, meaning, layers) = *wanted.iter().find(|(location, ..)| location.is_some()).expect("clap requires one");
        wanted.push((self.reference.as_ref(), meaning, layers));
        let paths = wanted.iter().filter_map(|(location, ..)| Some(&*location.as_ref()?.path));
        self.check_outputs(&Vec::from_iter(paths.chain([&*self.weights])))?;

        let (mut reader, mut pictures, mut first) = (Reader::default(), [const { None }; 4], None);
        for (slot, (location, meaning, layers)) in pictures.iter_mut().zip(wanted) {
            let Some(location) = location else { continue };
            let (Picture { width, height, .. }, path) =
                (slot.insert(reader.read(location, meaning, layers)?), &location.path);
            let size = format!("{width}x{height}");
            let (main_path, main_size) = first.get_or_insert((path, size.clone()));
            ensure!(size == *main_size, "{path:?} is {size}, but {main_path:?} is {main_size}");
        }
        let [color, albedo, normal, reference] = pictures;
        let mut taken = Vec::new();
        for (location, picture) in locations.into_iter().flatten().zip([&color, &albedo, &normal].into_iter().flatten())
        {
            let (path, origin) = (&location.path, (location.path.canonicalize().ok(), picture.layer()));
            let is_repeated = location.layer.is_none() && taken.contains(&origin);
            ensure!(!is_repeated, "{path:?} gives the same image twice, and an image cannot be its own guide");
            taken.push(origin);
        }
        Ok(([color, albedo, normal], reference, meaning))
    }

    pub fn execute(&self) -> Result<Denoised> {
        let (pictures, reference, meaning) = self.read()?;
        let main = pictures.iter().flatten().next().expect("clap requires one");
        if let Some(channels) = reference.as_ref().map(|reference| reference.channels) {
            ensure!(channels == main.channels, "the reference has {channels} channels, not {}", main.channels);
        }
        let (options, handle) = (self.options(&pictures, main)?, self.device.open()?);
        let archive = denoise::find_archive(&self.weights, &options)?;
        let weights = Weights::load(&archive)?;
        let mut denoiser = Denoiser::new(&handle, &weights, &options).with_context(|| format!("{archive:?}"))?;

        let (started, mut values) = (Instant::now(), vec![0.0; main.values.len()]);
        let bar = ProgressBar::new(100).with_style(ProgressStyle::with_template("{bar:40} {percent}%, {eta} left")?);
        let mut advance = |share: f64| {
            bar.set_position((100.0 * share) as u64);
            true
        };
        let sources = Vec::from_iter(pictures.iter().flatten().map(|picture| Source::host(&picture.values)));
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
            reference: reference.map(|reference| self.compare([&main.values, &values], &reference.values, meaning)),
        };

        if let Some(path) = &self.output {
            // Encoding is slow, and an interrupt during it must leave no file behind.
            let (mut encoded, half) = (Cursor::new(Vec::new()), self.precision.map(|asked| asked == Precision::Half));
            let result = Picture { values, ..pictures.into_iter().flatten().next().expect("clap requires one") };
            result.write(&mut encoded, &files::extension(path), meaning, half)?;
            files::replace(path, |file| Ok(file.write_all(encoded.get_ref())?))?;
        }
        if let Some(path) = &self.export {
            files::replace(path, |file| Ok(file.write_all(&denoise::to_onnx(&weights, &options)?)?))?;
        }
        Ok(report)
    }

    /// The PSNR is that of the values as a screen shows them.
    fn compare(&self, [input, output]: [&[f32]; 2], reference: &[f32], meaning: Meaning) -> Comparison {
        let psnr = |values: &[f32]| {
            let squares =
                values.iter().zip(reference).map(|(&a, &b)| f64::from(meaning.show(a) - meaning.show(b)).powi(2));
            Value::Float((-1000.0 * (squares.sum::<f64>() / values.len() as f64).log10()).round() / 100.0)
        };
        let errors = output.iter().zip(reference).map(|(a, b)| f64::from((a - b) / b.abs().max(1.0)).abs());
        let max_error = errors.max_by(f64::total_cmp).unwrap_or(0.0);
        let passed = self.maxerror.is_none_or(|limit| max_error <= limit);
        Comparison { input_psnr_db: psnr(input), psnr_db: psnr(output), max_error: Value::Float(max_error), passed }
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
        let Some(Comparison { input_psnr_db, psnr_db, max_error, passed }) = &self.reference else { return Ok(()) };
        let verdict = if *passed { "" } else { ", which is above --maxerror" };
        writeln!(f, "PSNR {psnr_db} dB, from {input_psnr_db} dB; largest error {max_error}{verdict}")
    }
}
