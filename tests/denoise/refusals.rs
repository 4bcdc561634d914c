//! Archives, sound and damaged, and options that make no sense.

use tachy::DType;
use tachy::denoise::{Denoiser, Format, Mode, Options, Quality, Source, Target, find_archive};
use tachy::weights::Weights;

use crate::RGB;
use crate::archive::Network;
use crate::common::cpu;

fn color() -> Options {
    Options { width: 8, height: 4, color: RGB, ..Options::default() }
}

#[track_caller]
fn assert_refused(archive: &[u8], options: &Options, cause: &str) {
    let outcome = Weights::borrowed(archive).and_then(|weights| Denoiser::new(&cpu(), &weights, options));
    let error = outcome.err().unwrap_or_else(|| panic!("{cause}: it was accepted"));
    assert!(error.message().contains(cause), "{error}");
}

#[test]
fn both_versions_of_an_archive_are_read_in_place() {
    let network = Network::new(2, false);
    for (version, dtype) in [(1, DType::F32), (2, DType::F16)] {
        let archive = network.archive(version);
        let weights = Weights::borrowed(&archive).unwrap();
        let first = weights.get("enc_conv0.weight").unwrap();
        assert_eq!(
            (weights.names().len(), first.dtype, first.dims, first.layout),
            (32, dtype, &[4, 6, 3, 3][..], "oihw")
        );
        assert!(archive.as_ptr_range().contains(&first.bytes().as_ptr()));
        assert!(first.to_tensor().unwrap().iter_f64().eq(network.0[0][0].weight.iter().map(|&value| f64::from(value))));
    }
}

#[test]
fn a_cut_or_scrambled_archive_never_panics() {
    let mut rng = fastrand::Rng::with_seed(1);
    for archive in [1, 2].map(|version| Network::new(1, false).archive(version)) {
        assert!((0..archive.len()).step_by(7).all(|len| Weights::borrowed(&archive[..len]).is_err()));
        for _ in 0..2000 {
            let mut scrambled = archive.clone();
            scrambled[(archive.len() + rng.usize(..1400) - 1300) % archive.len()] = rng.u8(..);
            let Ok(weights) = Weights::borrowed(&scrambled) else { continue };
            assert!(weights.names().all(|name| weights.get(name).unwrap().to_tensor().is_ok()));
        }
    }
}

#[test]
fn damage_is_named() {
    let (network, options) = (Network::new(1, false), color());
    let archive = network.archive(2);
    let patched = |at: usize, bytes: &[u8]| [&archive[..at], bytes, &archive[at + bytes.len()..]].concat();
    let end = archive.len();
    assert_refused(&patched(2, &[3]), &options, "its version is 3.0");
    assert_refused(&archive[..100], &options, "but the file has 100");
    assert_refused(&patched(end - 8, &[0xff; 8]), &options, "\"dec_conv0.bias\": its first value is at byte");
    assert_refused(&patched(end - 9, b"q"), &options, "its type 'q' is unknown");
    assert_refused(&patched(end - 9, b"B"), &options, "dec_conv0.bias is u8[3]");
    assert_refused(&patched(end - 14, &[0]), &options, "its shape [0] is impossible");
    assert_refused(&patched(end - 16, b"z"), &options, "no weight \"dec_conv0.bias\"");
    assert_refused(&patched(12, &[0, 0x7e]), &options, "enc_conv0.weight holds NaN");
    assert_refused(b"version https://git-lfs.github.com/spec/v1", &options, "git lfs pull");
    assert_refused(&Network(network.0[1..].into()).archive(1), &options, "not the weights of Open Image Denoise");
    assert_refused(&Network([&network.0[..], &network.0[..1]].concat()).archive(2), &options, "two tensors are called");
    let mut misfit = network.clone();
    misfit.0[8] = Network::new(2, false).0.remove(8);
    assert_refused(&misfit.archive(2), &options, "the layers do not fit: node \"dec_conv1a.sum\"");
}

#[test]
fn options_that_do_not_fit_are_named() {
    let format = |change: fn(&mut Format)| RGB.map(|mut format| (change(&mut format), format).1);
    let archive = Network::new(1, false).archive(2);
    for (options, cause) in [
        (Options { albedo: RGB, ..color() }, "take 3 channels to 3, but the images (color, albedo) need 6"),
        (Options { normal: RGB, ..color() }, "only together with an albedo"),
        (Options { color: None, ..color() }, "there is no color"),
        (Options { color: None, albedo: RGB, normal: RGB, ..color() }, "one at a time"),
        (Options { color: None, normal: RGB, mode: Mode::Srgb, ..color() }, "cannot be sRGB"),
        (Options { albedo: RGB, mode: Mode::Lightmap, ..color() }, "a lightmap is"),
        (Options { width: 0, ..color() }, "0x4"),
        (Options { height: 65537, ..color() }, "1 to 65536"),
        (Options { input_scale: Some(f32::NAN), ..color() }, "scale is NaN"),
        (Options { max_memory_bytes: Some(10), ..color() }, "the cap is 10"),
        (Options { output: format(|f| f.channels = 1), ..color() }, "the output has 1 channels"),
        (Options { color: format(|f| f.channels = 5), ..color() }, "color: it has 5 channels"),
        (Options { output: format(|f| f.dtype = DType::U8), ..color() }, "output: it has 3 channels of u8"),
        (Options { color: format(|f| f.pixel_stride_bytes = 14), ..color() }, "pixel stride is 14"),
        (Options { color: format(|f| f.row_stride_bytes = 92), ..color() }, "row stride is 92"),
        (Options { color: format(|f| f.row_stride_bytes = usize::MAX - 3), ..color() }, "color: "),
    ] {
        assert_refused(&archive, &options, cause);
    }
    let mut denoiser = Denoiser::new(&cpu(), &Weights::borrowed(&archive).unwrap(), &color()).unwrap();
    let mut run =
        |sources: &[Source]| denoiser.run(sources, Target::Host(&mut [0; 384]), None).unwrap_err().to_string();
    assert_eq!(run(&[Source::Host(&[0; 383])]), "color takes 384 bytes, but its buffer has 383");
    assert_eq!(run(&[Source::InOutput; 2]), "2 images are given, but it takes 1");
}

#[test]
fn a_folder_gives_the_archive_for_the_images() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("denoise-archives");
    std::fs::create_dir_all(&folder).unwrap();
    let guided = Options { albedo: RGB, normal: RGB, ..color() };
    let cases = [
        (color(), "rt_hdr"),
        (Options { quality: Quality::Fast, ..color() }, "rt_hdr_small"),
        (Options { albedo: RGB, mode: Mode::Srgb, clean_guides: true, ..color() }, "rt_ldr_alb"),
        (guided.clone(), "rt_hdr_alb_nrm"),
        (Options { clean_guides: true, ..guided.clone() }, "rt_hdr_calb_cnrm_large"),
        (Options { clean_guides: true, quality: Quality::Balanced, ..guided }, "rt_hdr_calb_cnrm"),
        (Options { color: None, albedo: RGB, quality: Quality::Fast, ..color() }, "rt_alb"),
        (Options { color: None, normal: RGB, ..color() }, "rt_nrm_large"),
        (Options { mode: Mode::DirectionalLightmap, ..color() }, "rtlightmap_dir"),
    ];
    let file = |name: &str| folder.join(format!("{name}.tza"));
    cases.iter().for_each(|(_, name)| std::fs::write(file(name), []).unwrap());
    cases.iter().for_each(|(options, name)| assert_eq!(find_archive(&folder, options).unwrap(), file(name)));
    let ldr = Options { mode: Mode::Ldr, ..color() };
    assert!(find_archive(&folder, &ldr).unwrap_err().message().contains("has no rt_ldr.tza"));
    assert!(find_archive(&file("rt_hdr"), &ldr).unwrap_err().message().contains("these need rt_ldr.tza"));
    assert_eq!(find_archive(&file("mine"), &ldr).unwrap(), file("mine"));
}
