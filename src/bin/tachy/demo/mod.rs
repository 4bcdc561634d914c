//! `tachy demo`.

mod scene;
mod traces;

use std::fmt;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{Rgb, RgbImage};
use serde::Serialize;
use tachy::{DeviceKind, Executor, ExecutorOptions, Handle, Input, Program};

use self::scene::{HEIGHT, WIDTH};
use self::traces::{Compared, Traces};
use crate::device::{DeviceArgs, Setup};
use crate::files::output;
use crate::report::{Outcome, Report, table};
use crate::timing::{AtLeast, milliseconds};

/// Made by `tools/train_demo.py`.
const MODEL: &[u8] = include_bytes!("denoiser.onnx");
const PICTURE: &str = "tachy-demo.png";
/// How far a device's pixels, which go from 0 to 1, may be from the CPU's.
const TOLERANCE: f32 = 1e-4;

/// Clean a noisy picture with a built-in network on every device, write tachy-demo.png, and compare their traces
#[derive(clap::Args)]
#[command(
    mut_arg("device", |arg| arg.help("Compare only this device with the CPU [default: every Vulkan device]")),
    after_help = "Examples:
  tachy demo
  tachy demo --device vulkan --json

The exit status is 1 if a device disagrees with the CPU."
)]
pub struct Args {
    #[command(flatten)]
    device: DeviceArgs,
}

#[derive(Serialize)]
pub struct Demo {
    picture: &'static str,
    noisy_psnr_db: f64,
    /// The CPU's comes first.
    results: Vec<Denoised>,
    /// One for each result but the CPU's.
    traces: Vec<Compared>,
    /// Why a Vulkan device gave no result.
    errors: Vec<String>,
    no_vulkan: Option<String>,
}

#[derive(Serialize)]
struct Denoised {
    #[serde(flatten)]
    setup: Setup,
    first_ms: f64,
    median_ms: f64,
    psnr_db: f64,
    max_difference: f32,
    agrees: bool,
    #[serde(skip)]
    pixels: Vec<f32>,
}

struct Trial {
    program: Program,
    clean: Vec<f32>,
    noisy: Vec<f32>,
    /// `None` if there is no device to compare the CPU with.
    traces: Option<Traces>,
}

impl Args {
    pub fn execute(&self) -> Result<Demo> {
        let cpu = self.device.open_named(Some("cpu"))?;
        let (others, no_vulkan) = match &self.device.device {
            Some(_) => (vec![self.device.open()?.device().clone()], None),
            None => tachy::vulkan_devices().map_or_else(|why| (Vec::new(), Some(why.to_string())), |all| (all, None)),
        };
        let clean = scene::render();
        let traces = others.iter().any(|device| device.kind != DeviceKind::Cpu).then(Traces::new).transpose()?;
        let trial =
            Trial { program: Program::from_bytes(&cpu, MODEL, None)?, noisy: scene::add_noise(&clean), clean, traces };

        let (mut results, mut errors) = (vec![trial.run(&cpu, None)?], Vec::new());
        for device in others.iter().filter(|device| device.kind != DeviceKind::Cpu) {
            // One faulty driver should not hide what the other devices do.
            let handle = self.device.open_named(Some(&device.id));
            match handle.and_then(|handle| trial.run(&handle, Some(&results[0].pixels))) {
                Ok(result) => results.push(result),
                Err(error) => errors.push(format!("{} ({}): {error}", device.id, device.name)),
            }
        }
        save_side_by_side([&trial.noisy, &results[0].pixels])?;
        let devices: Vec<_> = results[1..].iter().map(|result| result.setup.device.id.as_str()).collect();
        let traces = trial.traces.as_ref().map_or(Ok(Vec::new()), |traces| traces.compare_with_cpu(&devices))?;
        Ok(Demo { picture: PICTURE, noisy_psnr_db: trial.psnr_db(&trial.noisy), results, traces, errors, no_vulkan })
    }
}

impl Trial {
    fn run(&self, handle: &Handle, on_cpu: Option<&[f32]>) -> tachy::Result<Denoised> {
        let mut executor = Executor::new(handle, &self.program, &ExecutorOptions::default())?;
        let inputs = [Input::new(&[1, 3, HEIGHT, WIDTH], &self.noisy)];
        let mut first = executor.predict(&inputs)?;
        let enough = AtLeast { runs: 1, time: Duration::from_millis(300) };
        let median_ms = enough.predict(&mut executor, &inputs, &mut first.outputs)?.median_ms;
        self.traces.iter().try_for_each(|traces| traces.record(handle, &mut executor, &inputs))?;
        let pixels: &[f32] = first.outputs[0].values()?;
        let differences = pixels.iter().zip(on_cpu.unwrap_or(pixels)).map(|(a, b)| (a - b).abs());
        // In this order NaN is the largest.
        let max_difference = differences.max_by(f32::total_cmp).unwrap_or_default();
        Ok(Denoised {
            setup: handle.into(),
            first_ms: milliseconds(first.elapsed),
            median_ms,
            psnr_db: self.psnr_db(pixels),
            max_difference,
            agrees: max_difference <= TOLERANCE,
            pixels: pixels.into(),
        })
    }

    fn psnr_db(&self, pixels: &[f32]) -> f64 {
        let squares = pixels.iter().zip(&self.clean).map(|(a, b)| f64::from(a - b).powi(2));
        -10.0 * (squares.sum::<f64>() / pixels.len() as f64).log10()
    }
}

fn save_side_by_side(halves: [&[f32]; 2]) -> Result<()> {
    let picture = RgbImage::from_fn(2 * WIDTH as u32, HEIGHT as u32, |x, y| {
        let (planes, x, y) = (halves[x as usize / WIDTH], x as usize % WIDTH, y as usize);
        Rgb([0, 1, 2].map(|channel| (planes[(channel * HEIGHT + y) * WIDTH + x] * 255.0).round() as u8))
    });
    output::replace(Path::new(PICTURE), |file| {
        Ok(picture.write_with_encoder(PngEncoder::new_with_quality(
            file,
            CompressionType::Best,
            FilterType::Adaptive,
        ))?)
    })
}

impl Report for Demo {
    fn outcome(&self) -> Outcome {
        let agree = self.results.iter().all(|result| result.agrees) && self.traces.iter().all(|trace| trace.agrees);
        match (self.errors.is_empty(), agree) {
            (false, _) => Outcome::Error,
            (true, false) => Outcome::Difference,
            (true, true) => Outcome::Fine,
        }
    }
}

impl fmt::Display for Demo {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "Denoising a {WIDTH}x{HEIGHT} picture with a small U-Net.\n")?;
        let row = |(index, result): (usize, &Denoised)| {
            let agreement = match (result.agrees, result.max_difference) {
                (true, _) if index == 0 => "-".into(),
                (true, difference) => format!("agrees within {difference:.1e}"),
                (false, difference) => format!("DIFFERS by {difference:.1e}"),
            };
            let quality = format!("{:.1} -> {:.1} dB", self.noisy_psnr_db, result.psnr_db);
            [format!("{:.1} ms", result.median_ms), quality, agreement, result.setup.to_string()]
        };
        table(f, [">time", "PSNR", "against the CPU", "device"], self.results.iter().enumerate().map(row))?;
        writeln!(f)?;
        self.errors.iter().try_for_each(|error| writeln!(f, "FAILED on {error}"))?;
        self.no_vulkan.iter().try_for_each(|why| writeln!(f, "Ran on the CPU only. No Vulkan device: {why}"))?;
        writeln!(f, "Wrote {}: before on the left, after on the right.", self.picture)?;
        self.traces.iter().try_for_each(|trace| trace.fmt(f))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_wrong_pixel_is_a_difference() {
        let cpu = Handle::new(&tachy::HandleOptions { device: Some("cpu".into()), threads: Some(2) }).unwrap();
        let grey = vec![0.5; 3 * WIDTH * HEIGHT];
        let trial = Trial {
            program: Program::from_bytes(&cpu, MODEL, None).unwrap(),
            noisy: grey.clone(),
            clean: grey,
            traces: None,
        };
        let right = trial.run(&cpu, None).unwrap().pixels;
        for fault in [2.0 * TOLERANCE, f32::NAN] {
            let mut wrong = right.clone();
            wrong[1000] += fault;
            let results = vec![trial.run(&cpu, Some(&wrong)).unwrap()];
            let demo = Demo {
                picture: PICTURE,
                noisy_psnr_db: 0.0,
                results,
                traces: Vec::new(),
                errors: Vec::new(),
                no_vulkan: None,
            };
            assert!(matches!(demo.outcome(), Outcome::Difference) && demo.to_string().contains("DIFFERS"));
        }
    }
}
