//! The denoise filter against a plain reference, on each device. `tools/bench-denoise` compares it with the real one.

mod archive;
#[cfg(feature = "cli")]
mod command;
#[path = "../common/mod.rs"]
mod common;
#[cfg(feature = "cli")]
#[path = "../folder/mod.rs"]
mod folder;
mod reference;
mod refusals;

use archive::Network;
use common::{assert_close, handles};
use reference::Image;
use tachy::denoise::{self, Denoiser, Format, Mode, Options, Source, Target};
use tachy::trace;
use tachy::weights::Weights;
use tachy::{CheckOptions, DType, Executor, ExecutorOptions, Handle, Input, Program, Status, Tensor, check_model};

const RGB: Option<Format> = Some(Format::packed(DType::F32, 3));
const TOLERANCE: f64 = 1e-3;

/// Noise on a slope, from a little below `least` to a little above `most`. Its values are exact in f16.
fn noisy(dims: [usize; 3], least: f64, most: f64, seed: u64) -> Image {
    let mut rng = fastrand::Rng::with_seed(seed);
    Image::new(dims, |y, x, _| {
        let share = 1.1 * rng.f64().powi(3) * (1 + x + y) as f64 / (dims[0] + dims[1]) as f64 - 0.001;
        half::f16::from_f64(least + (most - least) * share).to_f64()
    })
}

/// Colour, albedo and normal.
fn render(height: usize, width: usize) -> [Image; 3] {
    [(0.0, 30.0, 1), (0.0, 1.5, 2), (-1.0, 2.0, 3)].map(|(low, high, seed)| noisy([height, width, 3], low, high, seed))
}

fn tensor(image: &Image, dtype: DType) -> Tensor {
    Tensor::from_slice(&[image.height, image.width, image.channels], &image.values).unwrap().cast(dtype).unwrap()
}

/// For packed f32 images in the order colour, albedo, normal.
fn options(images: &[Image]) -> Options {
    let format = |index: usize| Some(Format::packed(DType::F32, images.get(index)?.channels));
    let (height, width) = (images[0].height, images[0].width);
    Options {
        height,
        width,
        color: format(0),
        albedo: format(1),
        normal: format(2),
        precision: Some(tachy::Precision::F32),
        ..Options::default()
    }
}

fn denoiser(handle: &Handle, network: &Network, options: &Options) -> Denoiser {
    Denoiser::new(handle, &Weights::borrowed(&network.archive(2)).unwrap(), options).unwrap()
}

fn run(denoiser: &mut Denoiser, images: &[Image]) -> Tensor {
    let inputs = Vec::from_iter(images.iter().map(|image| tensor(image, DType::F32)));
    let mut output = Tensor::zeros(DType::F32, inputs[0].dims()).unwrap();
    let sources = Vec::from_iter(inputs.iter().map(|input| Source::Host(input.bytes())));
    denoiser.run(&sources, Target::Host(output.bytes_mut()), None).unwrap();
    output
}

#[track_caller]
fn check(images: &[Image], options: &Options, large: bool, as_mode: Mode) -> Tensor {
    let network = Network::new(images.len(), large);
    let expected = reference::denoise(&network, images, as_mode, options.input_scale.map(f64::from));
    let expected = tensor(&expected, DType::F32);
    for handle in handles() {
        let subject = format!("{options:?} on {}", handle.device().id);
        assert_close(&run(&mut denoiser(&handle, &network, options), images), &expected, TOLERANCE, &subject);
    }
    expected
}

#[test]
fn every_mode_and_set_of_guides_matches_the_reference() {
    use Mode::*;
    let all = render(19, 37);
    for (mode, count, large, input_scale) in [
        (Hdr, 3, false, None),
        (Hdr, 3, true, Some(0.01)),
        (Hdr, 1, false, Some(1e-5)),
        (Ldr, 2, false, None),
        (Srgb, 1, false, Some(0.25)),
        (Lightmap, 1, false, None),
    ] {
        let expected = check(&all[..count], &Options { mode, input_scale, ..options(&all[..count]) }, large, mode);
        let mut values = expected.iter_f64();
        assert!(values.next().is_some_and(|first| values.any(|value| (value - first).abs() > 20.0 * TOLERANCE)));
    }
    let (albedo, normal, alone) = (&all[1..2], &all[2..], Options { color: None, ..options(&all[..1]) });
    check(albedo, &Options { albedo: RGB, ..alone.clone() }, true, Ldr);
    check(normal, &Options { normal: RGB, ..alone.clone() }, false, DirectionalLightmap);
    check(normal, &Options { color: RGB, mode: DirectionalLightmap, ..alone }, false, DirectionalLightmap);
}

#[test]
fn any_size_and_number_of_channels_matches_the_reference() {
    for (height, width, [main, guide]) in [(1, 1, [3, 3]), (16, 32, [1, 2]), (17, 2, [2, 4]), (3, 33, [4, 1])] {
        let images = [noisy([height, width, main], 0.0, 30.0, 1), noisy([height, width, guide], 0.0, 1.0, 2)];
        check(&images, &options(&images), false, Mode::Hdr);
    }
    let black = [Image::new([5, 5, 3], |_, _, _| 0.0)];
    check(&black, &options(&black), false, Mode::Hdr);
}

#[test]
fn bad_pixels_count_as_black_ones() {
    let (mut bad, mut black) = (render(19, 37), render(19, 37));
    for (at, value) in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -5.0, f32::MAX.into()].into_iter().enumerate() {
        (bad[0].values[400 * at + 1], black[0].values[400 * at + 1]) = (value, 0.0);
    }
    for (image, at, value, meant) in [(1, 9, f64::NAN, 0.0), (1, 99, f64::INFINITY, 1.0), (2, 50, f64::NAN, 0.0)] {
        (bad[image].values[at], black[image].values[at]) = (value, meant);
    }
    for handle in handles() {
        let mut denoiser = denoiser(&handle, &Network::new(3, false), &options(&bad));
        let output = run(&mut denoiser, &bad);
        assert!(output.iter_f64().all(f64::is_finite) && output.bytes() == run(&mut denoiser, &black).bytes());
    }
}

#[test]
fn a_result_too_bright_for_f16_stays_finite() {
    let (images, network) = (&render(5, 7)[..1], Network::new(1, false));
    let options = Options { input_scale: Some(1e-12), output: Some(Format::packed(DType::F16, 3)), ..options(images) };
    let mut expected = reference::denoise(&network, images, Mode::Hdr, Some(1e-12));
    assert!(expected.values.iter().any(|&value| value > 1e5));
    expected.values.iter_mut().for_each(|value| *value = value.min(65504.0));
    for handle in handles() {
        let (input, mut output) = (tensor(&images[0], DType::F32), Tensor::zeros(DType::F16, &[5, 7, 3]).unwrap());
        let target = Target::Host(output.bytes_mut());
        denoiser(&handle, &network, &options).run(&[Source::Host(input.bytes())], target, None).unwrap();
        assert_close(&output, &tensor(&expected, DType::F16), 2e-3, &handle.device().id);
    }
}

#[test]
fn tiles_keep_to_the_cap_and_leave_no_seams() {
    for (handle, large) in handles().into_iter().zip([false, true]) {
        let images = &render(if large { 5 } else { 330 }, 421)[..1];
        let network = Network::new(1, large);
        let mut whole = denoiser(&handle, &network, &options(images));
        let cap = whole.working_bytes() * 4 / 5;
        let mut tiled = denoiser(&handle, &network, &Options { max_memory_bytes: Some(cap), ..options(images) });
        assert!(whole.tiles() == [1, 1] && tiled.tiles() != [1, 1] && tiled.working_bytes() <= cap);
        assert_close(&run(&mut tiled, images), &run(&mut whole, images), 1e-4, &handle.device().id);
    }
}

/// A G-buffer of f16 with padded rows, whose colour is replaced.
#[test]
fn strided_halves_are_denoised_in_place_on_the_host_and_on_the_device() {
    let ([color, albedo, _], network) = (render(7, 19), Network::new(2, false));
    let frame = |color: &Image| {
        let value = |y, x, channel| match channel {
            0..3 if x < 19 => color.values[(y * 19 + x) * 3 + channel],
            _ => -7.0,
        };
        tensor(&Image::new([7, 21, 5], value), DType::F16)
    };
    let strided = Format { pixel_stride_bytes: 10, row_stride_bytes: 210, ..Format::packed(DType::F16, 3) };
    let (images, guide) = ([color.clone(), albedo.clone()], tensor(&albedo, DType::F32));
    let expected = frame(&reference::denoise(&network, &images, Mode::Hdr, None));
    for handle in handles() {
        let mut denoiser = denoiser(&handle, &network, &Options { color: Some(strided), ..options(&images) });
        let (sources, mut host) = ([Source::InOutput, Source::Host(guide.bytes())], frame(&color));
        let mut device = handle.allocate(host.bytes().len()).unwrap();
        device.write(0, host.bytes()).unwrap();
        denoiser.run(&sources, Target::Host(host.bytes_mut()), None).unwrap();
        assert_close(&host, &expected, 2e-3, &handle.device().id);

        denoiser.run(&sources, Target::Device(&mut device), None).unwrap();
        let mut fetched = vec![0; device.size()];
        device.read(0, &mut fetched).unwrap();
        assert_eq!(fetched, host.bytes());
        assert!(denoiser.program().is_err_and(|error| error.message().contains("color has a stride")));
    }
}

#[test]
fn progress_rises_to_one_and_can_cancel() {
    let images = &render(19, 37)[..1];
    for handle in handles() {
        let mut denoiser = denoiser(&handle, &Network::new(1, false), &options(images));
        let (input, expected) = (tensor(&images[0], DType::F32), run(&mut denoiser, images));
        let mut output = Tensor::zeros(DType::F32, input.dims()).unwrap();
        let mut until = |limit: f64| {
            let mut shares = Vec::new();
            let mut note = |share| (shares.push(share), share < limit).1;
            let target = Target::Host(output.bytes_mut());
            (denoiser.run(&[Source::Host(input.bytes())], target, Some(&mut note)), shares)
        };
        let (cancelled, shares) = until(0.1);
        assert_eq!(cancelled.unwrap_err().status(), Status::Cancelled);
        assert_eq!(shares.iter().filter(|&&share| share >= 0.1).count(), 1);
        let (finished, shares) = until(1.0);
        assert!(finished.is_ok() && shares.is_sorted() && shares.len() > 5, "{shares:?}");
        assert_eq!((shares[0], shares[shares.len() - 1], output.bytes()), (0.0, 1.0, expected.bytes()));
    }
}

#[test]
fn the_program_and_its_onnx_file_are_the_whole_filter() {
    let (images, network) = (render(19, 37), Network::new(3, false));
    let file = denoise::to_onnx(&Weights::shared(network.archive(1)).unwrap(), &options(&images)).unwrap();
    let tensors = images.each_ref().map(|image| tensor(image, DType::F32));
    let inputs = [(2, "normal"), (0, "color"), (1, "albedo")].map(|(at, name)| Input::from(&tensors[at]).named(name));
    for handle in handles() {
        let mut denoiser = denoiser(&handle, &network, &options(&images));
        let expected = run(&mut denoiser, &images);
        for program in [denoiser.program().unwrap(), &Program::from_bytes(&handle, &file, None).unwrap()] {
            let prediction = Executor::new(&handle, program, &ExecutorOptions::default()).unwrap().predict(&inputs);
            assert_close(&prediction.unwrap().outputs[0], &expected, 0.0, &handle.device().id);
        }
    }
}

#[test]
fn a_tiled_filter_can_be_checked_and_traced() {
    let (images, network) = ([Image::new([2, 421, 3], |_, _, _| 9.0)], Network::new(1, false));
    let (handle, input) = (common::open("cpu", 1).unwrap(), tensor(&images[0], DType::F32));
    let cap = denoiser(&handle, &network, &options(&images)).working_bytes() * 9 / 10;
    let mut tiled = denoiser(&handle, &network, &Options { max_memory_bytes: Some(cap), ..options(&images) });
    let mut executor = Executor::new(&handle, tiled.program().unwrap(), &ExecutorOptions::default()).unwrap();
    assert!(check_model(&mut executor, &[Input::from(&input)], &CheckOptions::default()).unwrap().passes());

    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("denoise.trace");
    handle.create_trace(&path, &trace::Options::default()).unwrap();
    let output = run(&mut tiled, &images);
    handle.close_trace().unwrap();
    let reader = trace::Reader::open(&path).unwrap();
    let traced = |name| reader.read(reader.records.iter().find(|record| record.name == name).expect(name)).unwrap();
    assert_close(&traced("exposure/scale"), &common::tensor("0.02"), 1e-6, "the scale");
    assert_close(&traced("output"), &output, 0.0, "the output");
    assert_eq!(traced("tile1/enc_conv5b").dims()[..3], [1, 4, 1]);
}

#[test]
fn vulkan_takes_half_precision_by_default_and_stays_above_60_db() {
    let (Some(handle), images) = (common::vulkan(), render(20, 36)) else { return };
    let (network, exact) = (Network::new(3, false), Options { mode: Mode::Ldr, ..options(&images) });
    let [single, half] = [exact.precision, None]
        .map(|precision| run(&mut denoiser(&handle, &network, &Options { precision, ..exact.clone() }), &images));
    let squares = Vec::from_iter(single.iter_f64().zip(half.iter_f64()).map(|(a, b)| (a - b).powi(2)));
    let decibels = -10.0 * (squares.iter().sum::<f64>() / squares.len() as f64).log10();
    assert!((60.0..120.0).contains(&decibels), "{decibels} dB");
}
