//! `tachy denoise` on files made here.

use exr::prelude::{
    AnyChannel, AnyChannels, Encoding, FlatSamples, ImageAttributes, Layer, LayerAttributes, WritableImage, f16,
};
use tachy::denoise::Mode;

use crate::archive::Network;
use crate::folder::Folder;
use crate::reference::{Image, denoise};
use crate::{noisy, render};

impl Folder {
    /// It holds a render as `color.pfm`, `albedo.pfm` and `normal.pfm`, and some archives in `w`.
    fn new() -> Self {
        let folder = Self::empty();
        for (name, images) in [("rt_hdr_alb_nrm", 3), ("rt_hdr", 1), ("rt_ldr", 1)] {
            folder.write(&format!("w/{name}.tza"), Network::new(images, false).archive(2));
        }
        for (name, image) in ["color.pfm", "albedo.pfm", "normal.pfm"].into_iter().zip(render(5, 19)) {
            folder.write(name, pfm(&image));
        }
        folder
    }

    fn write_exr<const N: usize>(&self, name: &str, parts: [Part; N]) {
        let file = exr::image::Image::from_layers(ImageAttributes::with_size((19, 5)), Vec::from(parts));
        file.write().to_file(self.path(name)).unwrap();
    }
}

type Part = Layer<AnyChannels<FlatSamples>>;

/// Each layer has a name, the names of its channels, and its values.
fn part<'a>(name: &str, layers: impl IntoIterator<Item = (String, &'a str, &'a Image)>) -> Part {
    let (mut channels, mut size) = (Vec::new(), (0, 0));
    for (layer, names, image) in layers {
        size = (image.width, image.height);
        channels.extend(names.split(' ').enumerate().map(|(index, name)| {
            let values = image.values[index..].iter().step_by(image.channels).map(|&value| f16::from_f64(value));
            AnyChannel::new(&*format!("{layer}.{name}"), FlatSamples::F16(values.collect()))
        }));
    }
    let attributes = if name.is_empty() { LayerAttributes::default() } else { LayerAttributes::named(name) };
    Layer::new(size, attributes, Encoding::SMALL_LOSSLESS, AnyChannels::sort(channels.into()))
}

/// Big-endian, unlike those that the command writes.
fn pfm(image: &Image) -> Vec<u8> {
    let header = format!("{}\n{} {}\n1.0\n", if image.channels == 3 { "PF" } else { "Pf" }, image.width, image.height);
    let values = image.values.rchunks(image.width * image.channels).flatten();
    header.bytes().chain(values.flat_map(|&value| (value as f32).to_be_bytes())).collect()
}

#[test]
fn pfm_files_are_denoised_and_compared() {
    let folder = Folder::new();
    folder.write("expected.pfm", pfm(&denoise(&Network::new(3, false), &render(5, 19), Mode::Hdr, None)));
    let guided = "denoise --hdr color.pfm --alb albedo.pfm --nrm normal.pfm -w w";
    let report = folder.json(&format!("{guided} -o out.pfm --ref expected.pfm --maxerror 1e-3 --export m.onnx"));
    let psnr = |name: &str| report["reference"][name].as_f64().unwrap();
    assert!(psnr("psnr_db") > 80.0 && psnr("input_psnr_db") < 30.0, "{report}");
    assert!(report["archive"].as_str().unwrap().ends_with("rt_hdr_alb_nrm.tza"));
    assert!(folder.ends_with(0, &format!("{guided} --ref out.pfm --maxerror 0")).contains("PSNR inf dB"));
    assert!(folder.ends_with(1, &format!("{guided} --ref color.pfm --maxerror 0.01")).contains("above --maxerror"));
    assert!(folder.ends_with(0, "info m.onnx").contains("f32[5, 19, 3]"));
}

#[test]
fn every_form_of_a_pfm_file_gives_the_same_values() {
    let (folder, [mut color, ..]) = (Folder::new(), render(5, 19));
    // In little-endian order the file's first value, at the bottom left, starts with a newline.
    color.values[4 * 19 * 3] = f32::from_le_bytes([b'\n', b' ', 0x80, 0x3f]).into();
    folder.write("color.pfm", pfm(&color));
    folder.ends_with(0, "denoise --hdr color.pfm -w w -o expected.pfm");
    let file = |header: &str, factor: f64, encode: fn(f32) -> [u8; 4], end: &str| {
        let values = color.values.rchunks(19 * 3).flatten().flat_map(|&value| encode((value * factor) as f32));
        Vec::from_iter(header.bytes().chain(values).chain(end.bytes()))
    };
    let little = |header, end| file(header, 1.0, f32::to_le_bytes, end);
    for form in [
        little("PF\n19 5\n-1.0\n", ""),
        little("PF\n19\n5\n-1.000000\n", "\n"),
        little("PF\r\n19 5\r\n-1\r\n", "\r\n"),
        little("PF\n19 5 \n-1 \n", ""),
        little("PF 19 5 -1 ", ""),
        file("PF\n19 5\n0.5\n", 2.0, f32::to_be_bytes, ""),
    ] {
        folder.write("form.pfm", &form);
        folder.ends_with(0, "denoise --hdr form.pfm -w w -o found.pfm");
        assert!(folder.read("found.pfm") == folder.read("expected.pfm"), "{:?}", form[..24].escape_ascii().to_string());
    }
    let converted = little("PF\n19 5\n-1\n", "").split(|&byte| byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]);
    folder.write("form.pfm", converted);
    folder.refuses("denoise --hdr form.pfm -w w -o found.pfm", "too long");
}

#[test]
fn exr_files_are_read_and_written_on_the_threads_that_are_asked_for() {
    let (folder, [color, ..]) = (Folder::new(), render(300, 190));
    folder.write("color.pfm", pfm(&color));
    let file = exr::image::Image::from_layer(part("", [("beauty".into(), "R G B", &color)]));
    file.write().to_file(folder.path("f.exr")).unwrap();
    for threads in [1, 3] {
        let line = format!("denoise --hdr f.exr -w w -o {threads}.exr -t float --threads {threads}");
        // Rayon would take a machine with this many processors to be all its own.
        let mut command = folder.command(line.split(' '));
        let mut child = command.env("RAYON_NUM_THREADS", "32").stdout(std::process::Stdio::null()).spawn().unwrap();
        let mut most = 0;
        while child.try_wait().unwrap().is_none() {
            most = most.max(std::fs::read_dir(format!("/proc/{}/task", child.id())).map_or(0, Iterator::count));
            std::thread::sleep(std::time::Duration::from_micros(200));
        }
        // The decoder's threads may still be ending when the network's start, and those sleep during the encoding.
        assert!(child.wait().unwrap().success() && most <= 3 * threads, "{most} threads for {threads}");
        assert!(most > 0 || !cfg!(target_os = "linux"), "no thread was seen");
    }
    assert!(folder.read("1.exr") == folder.read("3.exr"));
    folder.ends_with(0, "denoise --hdr color.pfm -w w --ref 3.exr --maxerror 0");
}

#[test]
fn layers_of_one_exr_file_are_found_and_alpha_is_kept() {
    let (folder, [color, albedo, normal], alpha) = (Folder::new(), render(5, 19), noisy([5, 19, 1], 0.1, 0.9, 9));
    let layers = [("Combined", "R G B", &color), ("Combined", "A", &alpha), ("Glow", "red green blue", &albedo)];
    let layers =
        layers.into_iter().chain([("Denoising Albedo", "R G B", &albedo), ("Denoising Normal", "X Y Z", &normal)]);
    let layers = layers.map(|(layer, letters, image)| (format!("ViewLayer.{layer}"), letters, image));
    let composite = ("Composite.Combined".into(), "R G B", &normal);
    folder.write_exr("f.exr", [part("", layers.chain([composite]))]);

    folder.ends_with(0, "denoise --hdr f.exr --alb f.exr --nrm f.exr -w w -o half.exr");
    folder
        .ends_with(0, "denoise --hdr f.exr:combined --alb f.exr:ViewLayer.Glow --nrm f.exr -w w -o full.exr -t float");
    let guided = "denoise --hdr color.pfm --alb albedo.pfm --nrm normal.pfm -w w";
    folder.ends_with(0, &format!("{guided} --ref full.exr --maxerror 0"));
    folder.ends_with(0, &format!("{guided} --ref half.exr --maxerror 1e-3"));
    let half = exr::prelude::read_first_flat_layer_from_file(folder.path("half.exr")).unwrap().layer_data.channel_data;
    assert_eq!(Vec::from_iter(half.list.iter().map(|channel| channel.name.to_string())), ["A", "B", "G", "R"]);
    assert_eq!(half.list[0].sample_data, FlatSamples::F16(alpha.values.into_iter().map(f16::from_f64).collect()));

    assert!(folder.ends_with(2, "denoise --hdr f.exr:Mist -w w -o o.exr").contains("\"ViewLayer.Glow\""));
    assert!(folder.ends_with(0, "denoise --hdr f.exr -w w -o o.pfm").contains("warning: a PFM file has no alpha"));
    let whole = folder.read("f.exr");
    folder.write("cut.exr", &whole[..whole.len() - 100]);
    assert!(folder.ends_with(2, "denoise --hdr cut.exr -w w -o o.exr").contains("\"cut.exr\": cannot decode"));
    // The name, the type and the size of the attribute come before the left, top and right edges.
    let right = whole.windows(17).position(|bytes| bytes == b"dataWindow\0box2i\0").unwrap() + 17 + 4 + 8;
    let mut wide = whole;
    wide[right + 3] = 1;
    folder.write("wide.exr", wide);
    assert!(folder.ends_with(2, "denoise --hdr wide.exr -w w -o o.exr").contains("claims 16777235x5 pixels"));
}

#[test]
fn parts_with_the_same_channels_are_kept_apart() {
    let (folder, [left, ..], [right, ..]) = (Folder::new(), render(5, 19), render(3, 19));
    let view = |name, image| part(name, [("beauty".into(), "R G B", image)]);
    folder.write_exr("f.exr", [view("left", &left), view("right", &right)]);
    assert!(folder.ends_with(2, "denoise --hdr f.exr -w w -o o.pfm").contains(r#"["left.beauty", "right.beauty"]"#));
    folder.ends_with(0, "denoise --hdr f.exr:left.beauty -w w -o o.pfm");
    folder.ends_with(0, "denoise --hdr color.pfm -w w --ref o.pfm --maxerror 0");
}

#[test]
fn a_black_frame_is_not_mistaken_for_its_own_guide() {
    let (folder, black) = (Folder::new(), Image::new([5, 19, 3], |_, _, _| 0.0));
    folder.write_exr("f.exr", [part("", ["beauty", "albedo", "N"].map(|name| (name.into(), "R G B", &black)))]);
    folder.ends_with(0, "denoise --hdr f.exr --alb f.exr --nrm f.exr -w w -o o.pfm");
}

#[test]
fn a_png_file_is_srgb_and_keeps_its_depth_and_alpha() {
    let folder = Folder::new();
    let input =
        image::ImageBuffer::from_fn(19, 5, |x, y| image::Rgba([3000 * x, 9000 * y, 40000, 1000 * x].map(|v| v as u16)));
    input.save(folder.path("in.png")).unwrap();
    folder.ends_with(0, "denoise --ldr in.png -w w/rt_ldr.tza -o out.png");
    let shown = Image::new([5, 19, 4], |y, x, channel| f64::from(input[(x as u32, y as u32)][channel]) / 65535.0);
    let expected = denoise(&Network::new(1, false), &[shown], Mode::Srgb, None);
    let output = image::open(folder.path("out.png")).unwrap();
    let pairs = output.as_rgba16().unwrap().iter().zip(expected.values).enumerate();
    for (at, (&value, expected)) in pairs {
        assert!((f64::from(value) - expected * 65535.0).abs() < if at % 4 == 3 { 0.01 } else { 8.0 });
    }
}

#[test]
fn a_refusal_names_its_cause_and_changes_no_file() {
    let folder = Folder::new();
    folder.write("small.pfm", pfm(&noisy([4, 19, 1], 0.0, 1.0, 1)));
    folder.write("cut.pfm", b"PF\n4000000000 4000000000\n-1\nabcd");
    folder.write("page.exr", "<!DOCTYPE html>");
    folder.write("cut.tza", &Network::new(1, false).archive(2)[..500]);
    let contents = || Vec::from_iter(folder.entries().into_iter().map(|path| std::fs::read(path).ok()));
    let before = contents();
    for (arguments, cause) in [
        ("--hdr color.pfm --alb small.pfm -w w -o o.pfm", "\"small.pfm\" is 19x4, but \"color.pfm\" is 19x5"),
        ("--hdr color.pfm --alb albedo.pfm -w w/rt_hdr.tza -o o.pfm", "the images (color, albedo) need 6"),
        ("--hdr color.pfm --alb albedo.pfm -w w -o o.pfm", "no rt_hdr_alb.tza"),
        ("--hdr color.pfm --nrm normal.pfm -w w -o o.pfm", "together with an albedo"),
        ("--hdr color.pfm --alb ./color.pfm -w w -o o.pfm", "cannot be its own guide"),
        ("--hdr color.pfm --alb albedo.pfm --nrm albedo.pfm -w w -o o.pfm", "the same image twice"),
        ("--hdr color.pfm -w w -o absent/o.pfm", "its folder does not exist"),
        ("--hdr color.pfm --srgb -w w -o o.pfm", "cannot be used with"),
        ("--ldr color.pfm -f RTLightmap -w w -o o.pfm", "takes --hdr or --dir"),
        ("--hdr color.pfm -w cut.tza -o small.pfm", "\"cut.tza\": a damaged"),
        ("--hdr cut.pfm -w w -o o.pfm", "\"cut.pfm\": it is truncated"),
        ("--hdr page.exr -w w -o o.pfm", "\"page.exr\": this is a web page"),
        ("--hdr color.pfm -w w -o ./color.pfm", "is an input"),
        ("--hdr color.pfm -w w -o o.tiff", "must end in .pfm or .exr or .png"),
        ("--hdr color.pfm -w w -o o.pfm --maxmem 0", "the cap is 0"),
    ] {
        folder.refuses(&format!("denoise {arguments}"), cause);
    }
    assert!(before == contents());
}

#[test]
fn info_lists_an_archive() {
    let text = Folder::new().ends_with(0, "info w/rt_hdr.tza");
    let words = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ");
    assert!(text.lines().map(words).any(|line| line == "enc_conv0.weight f16[4, 3, 3, 3] oihw 216 B"), "{text}");
    assert!(text.contains("32 tensors"), "{text}");
}
