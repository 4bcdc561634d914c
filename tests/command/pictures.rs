//! Pictures in each form of file, and how they are fitted to an input.

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::{DynamicImage, ImageEncoder, Rgb, RgbImage, imageops};
use serde_json::json;

use crate::{Folder, device_ids, number, png, two_pixels};

#[test]
fn every_form_of_a_picture_gives_the_same_values() {
    let folder = Folder::echoing("u8[1,h,w,3]");
    let values = [10, 20, 30, 255, 128, 0];
    let colour = DynamicImage::from(two_pixels(values));
    let mut palette = Vec::new();
    let mut encoder = png::Encoder::new(&mut palette, 2, 1);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(&[255, 128, 0, 10, 20, 30][..]);
    encoder.write_header().unwrap().write_image_data(&[1, 0]).unwrap();
    for file in
        [png(colour.to_rgb8()), png(colour.to_rgb16()), png(colour.to_rgba8()), png(colour.to_rgba16()), palette]
    {
        assert_eq!(folder.run_on("x.png", file, "")["first"], json!(values));
    }
    let grey = DynamicImage::from(image::GrayImage::from_raw(2, 1, vec![7, 200]).unwrap());
    for file in [png(grey.to_luma8()), png(grey.to_luma16()), png(grey.to_luma_alpha8())] {
        assert_eq!(folder.run_on("misnamed.jpg", file, "")["first"], json!([7, 7, 7, 200, 200, 200]));
    }
    let mut four_bits = Vec::new();
    let mut encoder = png::Encoder::new(&mut four_bits, 2, 1);
    encoder.set_depth(png::BitDepth::Four);
    encoder.write_header().unwrap().write_image_data(&[0x1f]).unwrap();
    assert_eq!(folder.run_on("x.png", four_bits, "")["first"], json!([17, 17, 17, 255, 255, 255]));
    let deep = png(image::ImageBuffer::from_pixel(1, 1, image::Luma([1u16])));
    let darkest = number(&Folder::echoing("f32[1,1,3]").run_on("x.png", deep, "")["max"]);
    assert!((darkest * 65535.0 - 1.0).abs() < 1e-4, "the low byte counts: {darkest}");
    folder.write("clear.png", png(image::RgbaImage::new(1, 1)));
    folder.says("run m.onnx -i clear.png", "transparency is ignored");
    folder.refuses_file("cut.png", &png(colour)[..50], "cannot decode the picture");
}

/// EXIF data with only an orientation, and then a thumbnail's end marker.
fn exif(orientation: u8) -> Vec<u8> {
    [&b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"[..], &[orientation], b"\0\0\0\0\0\0\xff\xd9"].concat()
}

#[test]
fn a_picture_is_seen_in_each_orientation_as_a_viewer_shows_it() {
    let (folder, stored) = (Folder::echoing("u8[h,w,1]"), image::GrayImage::from_raw(3, 2, (1..=6).collect()).unwrap());
    let lying = [[1, 2, 3, 4, 5, 6], [3, 2, 1, 6, 5, 4], [6, 5, 4, 3, 2, 1], [4, 5, 6, 1, 2, 3]];
    let standing = [[1, 4, 2, 5, 3, 6], [4, 1, 5, 2, 6, 3], [6, 3, 5, 2, 4, 1], [3, 6, 2, 5, 1, 4]];
    for (orientation, shown) in (1..).zip([lying, standing].concat()) {
        let mut file = Vec::new();
        let mut encoder = PngEncoder::new(&mut file);
        encoder.set_exif_metadata(exif(orientation)).unwrap();
        stored.write_with_encoder(encoder).unwrap();
        let (found, rows) = (folder.run_on("x.png", file, ""), if orientation > 4 { 3 } else { 2 });
        assert_eq!((&found["first"], &found["shape"][0]), (&json!(shown), &json!(rows)), "{orientation}");
    }
}

#[test]
fn a_jpeg_is_turned_upright_and_must_be_whole() {
    let folder = Folder::echoing("u8[h,w,1]");
    let upright = RgbImage::from_fn(32, 16, |x, y| Rgb([if x < 8 && y < 8 { 200 } else { 40 }; 3]));
    let mut file = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut file, 100);
    // A quarter turn to the right.
    encoder.set_exif_metadata(exif(6)).unwrap();
    imageops::rotate270(&upright).write_with_encoder(encoder).unwrap();
    assert_eq!(folder.run_on("x.jpg", &file, ""), folder.run_on("x.png", png(upright), ""));
    folder.refuses_file("cut.jpg", &file[..file.len() - 10], "truncated");
}

#[test]
fn pictures_take_the_layout_and_scale_of_the_input() {
    let file = png(two_pixels([255, 0, 0, 0, 255, 255]));
    let first = |declared, options| Folder::echoing(declared).run_on("x.png", &file, options)["first"].take();
    assert_eq!(first("f32[n,3,h,w]", ""), json!([1.0, 0.0, 0.0, 1.0, 0.0, 1.0]));
    assert_eq!(first("f32[n,3,h,w]", "--mean 0,0.5,1 --std 0.5"), json!([2.0, 0.0, -1.0, 1.0, -2.0, 0.0]));
    assert_eq!(first("f16[1,h,w,3]", "--std 1,0.5,0.25"), json!([1.0, 0.0, 0.0, 0.0, 2.0, 4.0]));
    assert_eq!(first("u8[2,1,h,w]", ""), json!([76, 179, 76, 179]));
    assert_eq!(first("u8[n,c,h,w]", "--shape c=1"), json!([76, 179]));

    let folder = Folder::echoing("u8[1,1,2,2]");
    folder.write("x.png", &file);
    folder.refuses("run m.onnx -i x.png --mean 0.5", "type u8, so mean and std do not apply");
    folder.refuses("run m.onnx -i x.png --size 4x4", "size 4x4 does not fit");
    folder.refuses("run denoiser.onnx -i x.png --mean 123.7,116.3,103.5", "0..1 scale");
    folder.refuses("run denoiser.onnx -i x.png --std 0", "must not be 0");
    folder.refuses("run denoiser.onnx -i x.png --size 0x4", "sides must be 1 to");
    Folder::echoing("f32[1,10]").refuses_file("x.png", &file, "not NCHW or NHWC");
}

#[test]
fn resizing_averages_fine_detail_away() {
    let stripes = png(RgbImage::from_fn(63, 20, |x, _| Rgb([if x % 2 == 0 { 255 } else { 0 }; 3])));
    for (declared, options) in [("f32[1,3,2,7]", ""), ("f32[1,3,h,w]", "--size 7x2")] {
        let output = Folder::echoing(declared).run_on("x.png", &stripes, options);
        assert_eq!(output["shape"], json!([1, 3, 2, 7]));
        assert!(number(&output["min"]) > 0.45 && number(&output["max"]) < 0.55, "{output}");
    }
}

#[test]
fn pictures_are_fitted_on_the_device_that_runs_the_model() {
    let rows = png(RgbImage::from_fn(4, 2, |x, _| Rgb([10 * x as u8, 100, 200])));
    let folder = Folder::echoing("u8[2,2,3]");
    for device in device_ids() {
        let first = |options| folder.run_on("x.png", &rows, &format!("{options} --device {device}"))["first"].take();
        assert_eq!(first("--crop --bgr"), json!([200, 100, 10, 200, 100, 20, 200, 100]));
        assert_eq!(first("--crop 8 --resize bilinear"), json!([14, 100, 200, 16, 100, 200, 14, 100]));
        assert_eq!(first("--letterbox 1,0,0 --resize plain-bilinear"), json!([5, 100, 200, 25, 100, 200, 255, 0]));
    }
    let folder = Folder::echoing("f32[n,3,h,w]");
    assert_eq!(folder.run_on("x.png", &rows, "--shape n=2")["shape"], json!([2, 3, 2, 4]));
    let timed = folder.json("bench m.onnx -i x.png --size 5x2 --runs 1");
    assert_eq!(timed["inputs"], json!([{"name": "x", "type": "f32", "shape": [1, 3, 2, 5]}]));
}
