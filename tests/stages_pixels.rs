//! The built-in stages, on every device.

mod common;

use common::{Model, assert_close, cpu, handles, tensor};
use tachy::stages::{Filter, Fit, PixelFormat, PixelLayout, PixelOptions};
use tachy::{DType, Executor, ExecutorOptions, Handle, Program, Result, Status, Tensor};

fn echo(declared: &str) -> Program {
    let port = format!("x{}{declared}", if declared.is_empty() { "" } else { ":" });
    let model = Model::new(17).inputs(&port).nodes("y = Identity x").outputs(&port.replacen('x', "y", 1));
    Program::from_bytes(&cpu(), &model.bytes(), None).unwrap()
}

fn reading(declared: &str, options: &PixelOptions) -> Result<Program> {
    let program = echo(declared);
    program.with_pixel_input(&program.inputs()[0], options)
}

fn writing(program: &Program, options: &PixelOptions) -> Result<Program> {
    program.with_pixel_output(&program.outputs()[0], options)
}

fn run(handle: &Handle, program: &Program, input: &Tensor) -> Result<Tensor> {
    Ok(Executor::new(handle, program, &Default::default())?.predict(&[input.into()])?.outputs.remove(0))
}

#[track_caller]
fn gives(program: Result<Program>, input: &Tensor, expected: &Tensor) {
    let program = program.unwrap();
    for handle in handles() {
        assert_close(&run(&handle, &program, input).unwrap(), expected, 2e-6, &handle.device().id);
    }
}

#[track_caller]
fn refuses<T>(outcome: Result<T>, status: Status, cause: &str) {
    let error = outcome.err().expect("it was accepted");
    assert!(error.status() == status && error.message().contains(cause), "{error:?}");
}

fn noise(dims: &[usize]) -> Tensor {
    let mut pixels = Tensor::zeros(DType::U8, dims).unwrap();
    fastrand::Rng::with_seed(1).fill(pixels.bytes_mut());
    pixels
}

fn of_format(format: PixelFormat) -> PixelOptions {
    PixelOptions { format, ..Default::default() }
}

#[test]
fn every_format_gives_the_same_tensor_and_comes_back() {
    let forms = [
        (PixelFormat::Rgba8, "u8[1,2,4]{255,0,51,255,0,102,255,255}"),
        (PixelFormat::Bgra8, "u8[1,2,4]{51,0,255,255,255,102,0,255}"),
        (PixelFormat::Rgb8, "u8[1,2,3]{255,0,51,0,102,255}"),
        (PixelFormat::Rgba16, "u16[1,2,4]{65535,0,13107,65535,0,26214,65535,65535}"),
        (PixelFormat::Rgba32F, "f32[1,2,4]{1,0,0.2,1,0,0.4,1,1}"),
    ];
    let expected = tensor("f32[1,3,1,2]{1,-1,-0.4,0.4,0.2,1}");
    for (format, pixels) in forms {
        let options = PixelOptions { mean: [0.5, 0.2, 0.0], std: [0.5, 0.5, 1.0], ..of_format(format) };
        gives(reading("f32[n,3,h,w]", &options), &tensor(pixels), &expected);
        gives(writing(&echo("f32[n,3,h,w]"), &options), &expected, &tensor(pixels));
    }
    let (bright, options) = (tensor("f16[1,1,4]{1000,-2,0.25,1}"), of_format(PixelFormat::Rgba16F));
    gives(reading("f32[3,1,1]", &options), &bright, &tensor("f32[3,1,1]{1000,-2,0.25}"));
    gives(writing(&echo("f32[3,1,1]"), &options), &tensor("f32[3,1,1]{1000,-2,0.25}"), &bright);
}

#[test]
fn the_tensor_follows_what_the_model_declares() {
    let (pixels, plain) = (tensor("u8[1,2,4]{255,0,0,9,0,255,255,0}"), PixelOptions::default());
    gives(reading("f16[1,h,w,3]", &plain), &pixels, &tensor("f16[1,1,2,3]{1,0,0,0,1,1}"));
    gives(reading("u8[2,1,h,w]", &plain), &pixels, &tensor("u8[2,1,1,2]{76,179}"));
    gives(reading("f32[h,w,1]", &plain), &pixels, &tensor("f32[1,2,1]{0.299,0.701}"));
    let bgr = PixelOptions { bgr: true, mean: [1.0, 0.0, 0.0], layout: PixelLayout::Nhwc, ..plain };
    let expected = tensor("f32[1,1,2,3]{-1,0,1,0,1,0}");
    gives(reading("", &bgr), &pixels, &expected);
    gives(writing(&echo(""), &bgr), &expected, &tensor("u8[1,2,4]{255,0,0,255,0,255,255,255}"));
    let program =
        writing(&reading("f32[1,3,4,w]", &Default::default()).unwrap(), &of_format(PixelFormat::Rgb8)).unwrap();
    let ports = [&program.inputs()[0], &program.outputs()[0]];
    let described = ports.map(|port| format!("{} {port}", port.name));
    assert_eq!(described, ["x.pixels u8[x.height, x.width, 4]", "y.pixels u8[4, y.width, 3]"]);
    assert_eq!(ports.map(|port| program.pixel_format(port)), [PixelFormat::Rgba8, PixelFormat::Rgb8].map(Some));
}

#[test]
fn outputs_are_rounded_and_clamped() {
    let values = tensor("f32[1,1,6]{-3,0.499,0.502,7,nan,inf}");
    let grey = [0u8, 127, 128, 255, 0, 255].map(|value| [value; 3]);
    let expected = Tensor::from_slice(&[1, 6, 3], grey.as_flattened()).unwrap();
    gives(writing(&echo(""), &of_format(PixelFormat::Rgb8)), &values, &expected);
}

/// The numbers are Pillow 12's for this picture in mode F, but for the last, which follow from the definition.
#[test]
fn filters_agree_with_pillow() {
    let pixel = |index: usize| [(index % 9 * 7 + index / 9 * 13 + index % 9 * (index / 9)) as f32 % 11.0 / 10.0; 4];
    let pixels = Tensor::from_slice(&[5, 9, 4], &Vec::from_iter((0..45).flat_map(pixel))).unwrap();
    let cases = [
        (Filter::Bilinear, "[1,2,4]{0.454286,0.55,0.519512,0.381429,0.548571,0.530488,0.456098,0.685714}"),
        (Filter::Bicubic, "[1,2,4]{0.433535,0.55051,0.529655,0.355969,0.55937,0.533622,0.43738,0.717992}"),
        (Filter::Nearest, "[1,2,4]{1,0.4,0.9,0.3,0.5,0.3,0.1,1}"),
        (
            Filter::Bicubic,
            "[1,1,13]{0.386433,0.526445,0.592972,0.421573,0.580863,0.625342,\
             0.462049,0.48468,0.49446,0.482604,0.508065,0.551287,0.58422}",
        ),
        (Filter::PlainBilinear, "[1,1,2]{0.05,0.25}"),
    ];
    for (filter, expected) in cases {
        let expected = tensor(&format!("f32{expected}"));
        let size = Some([expected.dims()[2], expected.dims()[1]]);
        let options = PixelOptions { filter, size, ..of_format(PixelFormat::Rgba32F) };
        gives(reading("f32[1,h,w]", &options), &pixels, &expected);
    }
}

#[test]
fn bicubic_overshoot_stays_inside_an_integer_format() {
    let options = PixelOptions { filter: Filter::Bicubic, ..of_format(PixelFormat::Rgb8) };
    let edge = tensor("u8[1,4,3]{0,0,0,0,0,0,255,255,255,255,255,255}");
    let resized = run(&cpu(), &reading("f32[3,1,16]", &options).unwrap(), &edge).unwrap();
    assert!(resized.iter_f64().all(|value| (0.0..=1.0).contains(&value)));
}

/// The numbers are those of torchvision's Resize and CenterCrop, and of YOLO's letterbox.
#[test]
fn pictures_are_placed_as_their_networks_were_trained() {
    let place = |fit, short_side, picture, tensor| {
        let place = PixelOptions { fit, short_side, ..Default::default() }.place(picture, tensor).unwrap();
        (place.offset, place.size)
    };
    assert_eq!(place(Fit::Crop, Some(256), [1920, 1080], [224; 2]), ([-116, -16], [455, 256]));
    assert_eq!(place(Fit::Crop, Some(256), [375, 500], [224; 2]), ([-16, -58], [256, 341]));
    assert_eq!(place(Fit::Crop, None, [500, 375], [224; 2]), ([-37, 0], [298, 224]));
    assert_eq!(place(Fit::Crop, Some(4), [10, 20], [7; 2]), ([1, 0], [4, 8]));
    assert_eq!(place(Fit::Letterbox, None, [1920, 1080], [640; 2]), ([0, 140], [640, 360]));
    assert_eq!(place(Fit::Letterbox, None, [333, 500], [640; 2]), ([107, 0], [426, 640]));
    assert_eq!(place(Fit::Letterbox, None, [30000, 1], [8; 2]), ([0, 3], [8, 1]));
    let boxed = PixelOptions { fit: Fit::Letterbox, ..Default::default() }.place([1920, 1080], [640; 2]).unwrap();
    assert_eq!([[0.0, 140.0], [320.0, 500.0]].map(|point| boxed.to_picture(point)), [[0.0, 0.0], [960.0, 1080.0]]);
}

#[test]
fn a_crop_is_the_middle_of_the_resized_picture_and_a_letterbox_surrounds_it() {
    let pixels = noise(&[24, 60, 4]);
    let normal =
        PixelOptions { mean: [0.5, 0.25, 0.0], std: [0.5, 1.0, 2.0], pad: [1.0, 0.5, 0.5], ..Default::default() };
    let whole = run(&cpu(), &reading("f32[3,8,20]", &normal).unwrap(), &pixels).unwrap();
    let edited = |nodes: &str| {
        Model::new(17)
            .inputs("x")
            .nodes(nodes)
            .outputs("y")
            .run(&cpu(), &[whole.cast(DType::F32).unwrap()])
            .unwrap()
            .remove(0)
    };
    let cropped = PixelOptions { fit: Fit::Crop, short_side: Some(8), ..normal.clone() };
    gives(reading("f32[3,6,6]", &cropped), &pixels, &edited("y = Slice x [1,7] [7,13] [1,2]"));
    let boxed = PixelOptions { fit: Fit::Letterbox, ..normal };
    let bars = "a = Expand f32[3,1,1]{1,0.25,0.25} [3,2,20]; b = Expand f32[3,1,1]{1,0.25,0.25} [3,3,20];
                c = Concat a x b axis=1";
    gives(reading("f32[3,13,20]", &boxed), &pixels, &edited(&format!("{bars}; y = Identity c")));
    gives(reading("f32[13,20,3]", &boxed), &pixels, &edited(&format!("{bars}; y = Transpose c perm=[1,2,0]")));
}

#[test]
fn an_output_undoes_the_fit_for_pictures_of_any_size() {
    let ramp = |[width, height]: [usize; 2]| {
        let pixel = |index: usize| [(index % width * 100 / width) as u8, (index / width * 100 / height) as u8, 200];
        Tensor::from_slice(&[height, width, 3], &Vec::from_iter((0..width * height).flat_map(pixel))).unwrap()
    };
    for (fit, handle) in [Fit::Stretch, Fit::Letterbox, Fit::Crop]
        .into_iter()
        .flat_map(|fit| handles().into_iter().map(move |handle| (fit, handle)))
    {
        let options = PixelOptions { fit, pad: [1.0, 1.0, 0.0], ..of_format(PixelFormat::Rgb8) };
        let back = PixelOptions { size_of: Some("x.pixels".into()), ..options.clone() };
        let program = writing(&reading("f32[1,3,48,48]", &options).unwrap(), &back).unwrap();
        let mut executor = Executor::new(&handle, &program, &Default::default()).unwrap();
        for size @ [width, height] in [[100, 50], [30, 90], [48, 48]] {
            let given = ramp(size);
            let found = executor.predict(&[(&given).into()]).unwrap().outputs.remove(0);
            assert_eq!(found.dims(), given.dims());
            for (index, (found, given)) in found.bytes().chunks(3).zip(given.bytes().chunks(3)).enumerate() {
                let distance =
                    (2 * (index % width) + 1).abs_diff(width).max((2 * (index / width) + 1).abs_diff(height));
                let expected = if fit == Fit::Crop && distance > width.min(height) { &[255, 255, 0] } else { given };
                let close = found.iter().zip(expected).all(|(a, b)| a.abs_diff(*b) <= 2);
                assert!(close, "{fit:?} {size:?}: pixel {index} is {found:?}, not {expected:?}");
            }
        }
    }
}

#[test]
fn a_stage_is_one_step_in_front_of_a_convolution_and_changes_nothing_behind_it() {
    let model = Model::new(17).inputs("x:f32[1,3,20,70]").weight("w", &common::random(&[4, 3, 3, 3], 1));
    let model = model.nodes("y = Conv x w").outputs("y");
    let options = PixelOptions { mean: [0.1, 0.2, 0.3], ..of_format(PixelFormat::Bgra8) };
    let (pixels, network) = (noise(&[45, 333, 4]), Program::from_bytes(&cpu(), &model.bytes(), None).unwrap());
    let program = network.with_pixel_input(&network.inputs()[0], &options).unwrap();
    let expected = run(&cpu(), &network, &run(&cpu(), &reading("f32[1,3,20,70]", &options).unwrap(), &pixels).unwrap());
    let expected = expected.unwrap();
    assert_eq!(program.weight_bytes(), network.weight_bytes());
    drop(network);
    for (handle, optimize) in handles().into_iter().flat_map(|handle| [(handle.clone(), true), (handle, false)]) {
        let mut executor =
            Executor::new(&handle, &program, &ExecutorOptions { optimize, ..Default::default() }).unwrap();
        assert_close(&executor.predict(&[(&pixels).into()]).unwrap().outputs[0], &expected, 1e-5, &handle.device().id);
        let steps = executor.plan(&[(&pixels).into()]).unwrap().steps;
        assert!(!optimize || (steps.len() == 2 && steps[0].strategy.starts_with("resample")), "{steps:?}");
    }
}

#[test]
fn any_sizes_keep_a_flat_colour_flat() {
    let (mut rng, cpu) = (fastrand::Rng::with_seed(3), cpu());
    for _ in 0..300 {
        let [picture, size] = [(); 2].map(|()| [(); 2].map(|()| 1 + rng.usize(..40) * rng.usize(..4)));
        let fit = rng.choice([Fit::Stretch, Fit::Crop, Fit::Letterbox]).unwrap();
        let filter = rng.choice([Filter::Bilinear, Filter::Bicubic, Filter::Nearest, Filter::PlainBilinear]).unwrap();
        let short_side = (fit == Fit::Crop && rng.bool()).then(|| rng.usize(1..60));
        let options = PixelOptions { fit, filter, short_side, pad: [0.2, 0.4, 1.0], ..Default::default() };
        let forward = reading(
            ["f32[1,3,h,w]", "u8[h,w,3]"][rng.usize(..2)],
            &PixelOptions { size: Some(size), ..options.clone() },
        );
        let program = writing(&forward.unwrap(), &PixelOptions { size: Some(picture), ..options }).unwrap();
        let flat = tensor(&format!("u8[{},{},4]{{51,102,255,255}}", picture[1], picture[0]));
        assert_close(
            &run(&cpu, &program, &flat).unwrap(),
            &flat,
            0.0,
            &format!("{picture:?} {size:?} {fit:?} {filter:?}"),
        );
    }
}

#[test]
fn options_that_do_not_fit_are_named() {
    use Status::{InvalidSize, InvalidValue};
    let with = |edit: fn(&mut PixelOptions)| {
        let mut options = PixelOptions::default();
        edit(&mut options);
        options
    };
    let (plain, square) = (PixelOptions::default(), "f32[1,3,8,8]");
    refuses(reading("f32[1,10]", &plain), InvalidSize, "input \"x\": f32[1, 10] is not NCHW or NHWC");
    refuses(reading(square, &with(|o| o.layout = PixelLayout::Nhwc)), InvalidSize, "is not NHWC");
    refuses(reading("i64[1,3,8,8]", &plain), InvalidValue, "has type i64");
    refuses(reading("u8[1,3,8,8]", &with(|o| o.mean[0] = 0.5)), InvalidValue, "mean and std do not apply");
    refuses(reading("f32[1,1,8,8]", &with(|o| o.std[2] = 0.5)), InvalidValue, "one channel");
    refuses(reading(square, &with(|o| o.std[1] = 0.0)), InvalidValue, "std must not be 0");
    refuses(reading(square, &with(|o| o.pad[1] = f32::NAN)), InvalidValue, "pad is");
    refuses(reading(square, &with(|o| o.size = Some([8, 9]))), InvalidSize, "8x9 does not fit");
    refuses(reading(square, &with(|o| o.short_side = Some(9))), InvalidValue, "only to a crop");
    refuses(writing(&echo("f32[1,10]"), &plain), InvalidSize, "output \"y\": f32[1, 10] is not");
    refuses(writing(&echo(square), &with(|o| o.size_of = Some("z".into()))), InvalidValue, "no input \"z\"");
    refuses(
        run(&cpu(), &writing(&echo(""), &plain).unwrap(), &tensor("f32[2,3,4,4]")),
        InvalidSize,
        "holds 2 pictures",
    );

    let program = reading(square, &plain).unwrap();
    refuses(program.with_pixel_input(&echo(square).inputs()[0], &plain), InvalidValue, "no input \"x\"");
    refuses(run(&cpu(), &program, &tensor("u8[0,5,4]")), InvalidSize, "the picture is 5x0");
    refuses(run(&cpu(), &program, &noise(&[1, 32769, 4])), InvalidSize, "sides must be 1 to 32768");
    refuses(run(&cpu(), &program, &tensor("u8[2,5,3]")), InvalidSize, "the model takes u8[");
    gives(reading("u8[1,1,1]", &plain), &tensor("u8[1,32768,4]{90}"), &tensor("u8[1,1,1]{90}"));
    let forged = Model::new(17).inputs("x").nodes("y = tachy.FromPixels x settings=1").outputs("y");
    refuses(forged.run(&cpu(), &[tensor("u8[1,1,4]")]), Status::InvalidModel, "only for stages");
}
