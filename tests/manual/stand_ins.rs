//! Small files under the names that the manual's commands use.

use std::io::Write;

use exr::prelude::write_rgb_file;
use image::{Rgb, RgbImage};
use npyz::WriterBuilder;

use crate::archive::Network;
use crate::common::{Model, random};
use crate::folder::Folder;

/// What `./app` stands for: a program that predicts, and obeys Tachy's variables.
pub const APP: [&str; 4] = ["run", "model.onnx", "-i", "inputs.npz"];
const SIDE: usize = 8;

fn npy<T: npyz::AutoSerialize>(shape: &[u64], values: impl IntoIterator<Item = T>) -> Vec<u8> {
    let mut file = Vec::new();
    let mut writer = npyz::WriteOptions::new().default_dtype().shape(shape).writer(&mut file).begin_nd().unwrap();
    writer.extend(values).and_then(|()| writer.finish()).unwrap();
    file
}

fn write_models(folder: &Folder) {
    let dense = Model::new(17).inputs("x:f32[n,3]").weight("w", &random(&[3, 24], 1));
    let dense = dense.nodes("logits = MatMul x w").outputs("logits").bytes();
    let text = Model::new(17).inputs("input_ids:i64[batch,length] attention_mask:i64[batch,length]");
    let text = text.nodes("kept = Mul input_ids attention_mask; y = Gather f32[9,4] kept").outputs("y").bytes();
    let classifier = Model::new(17).inputs("pixels:f32[1,3,224,224]").weight("w", &random(&[24, 3, 4, 4], 2));
    let classifier =
        classifier.nodes("c = Conv pixels w strides=[32,32]; y = GlobalAveragePool c").outputs("y").bytes();
    let models =
        [("model", &dense), ("my_model", &dense), ("dense", &dense), ("minilm", &text), ("resnet18", &classifier)];
    models.iter().for_each(|(name, bytes)| folder.write(&format!("{name}.onnx"), bytes));
    folder.write("classes.txt", (0..24).map(|class| format!("class {class}\n")).collect::<String>());
    for (name, images) in [("rt_hdr", 1), ("rt_ldr", 1), ("rt_hdr_alb_nrm", 3)] {
        folder.write(&format!("oidn-weights/{name}.tza"), Network::new(images, false).archive(2));
    }
}

fn write_tensors(folder: &Folder) {
    let x = npy(&[2, 3], [1f32, -2., 3., -4., 5., -6.]);
    folder.write("input.npy", &x);
    folder.write("ids.npy", npy(&[1, 4], [3i64, 1, 4, 1]));
    folder.write("mask.npy", npy(&[1, 4], [1i64; 4]));
    let mut zip = zip::ZipWriter::new(std::fs::File::create(folder.path("inputs.npz")).unwrap());
    zip.start_file("x.npy", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(&x).unwrap();
    zip.finish().unwrap();
    folder.write("my_model.npz", folder.read("inputs.npz"));
    folder.ends_with(0, &format!("{} -o reference.npz --trace cpu.trace", APP.join(" ")));
    folder.write("gpu.trace", folder.read("cpu.trace"));
}

fn write_pictures(folder: &Folder) {
    let shade = |x: usize, y: usize| (x + y) as f32 / (2 * SIDE) as f32;
    let picture = RgbImage::from_fn(SIDE as u32, SIDE as u32, |x, y| Rgb([30 * x as u8, 30 * y as u8, 99]));
    ["cat.png", "cat.jpg", "noisy.png", "converged.png"]
        .iter()
        .for_each(|name| picture.save(folder.path(name)).unwrap());
    for name in ["color", "albedo", "normal"] {
        let values = (0..3 * SIDE * SIDE).flat_map(|index| shade(index % SIDE, index % 3).to_le_bytes());
        folder.write(&format!("{name}.pfm"), Vec::from_iter(format!("PF\n{SIDE} {SIDE}\n-1\n").bytes().chain(values)));
        write_rgb_file(folder.path(&format!("{name}.exr")), SIDE, SIDE, |x, y| (shade(x, y), 0.5f32, 0.25f32)).unwrap();
    }
    write_frame(folder);
}

/// One file with all three layers.
fn write_frame(folder: &Folder) {
    use exr::prelude::*;
    let names = ["Combined", "Albedo", "Normal"].map(|layer| ["R", "G", "B"].map(|last| format!("{layer}.{last}")));
    let channel = |name: &String| AnyChannel::new(&**name, FlatSamples::F32(vec![0.5; SIDE * SIDE]));
    let channels = AnyChannels::sort(names.as_flattened().iter().map(channel).collect());
    Image::from_channels((SIDE, SIDE), channels).write().to_file(folder.path("frame.exr")).unwrap();
}

/// A second of a tone: one channel of 16 bits at 16 kHz.
fn write_sound(folder: &Folder) {
    let samples = Vec::from_iter((0..16_000).flat_map(|n| (((n as f32 / 6.).sin() * 8000.) as i16).to_le_bytes()));
    let chunk = |name: &[u8], body: &[u8]| [name, &(body.len() as u32).to_le_bytes(), body].concat();
    let format = [1u16, 1, 16_000, 0, 32_000, 0, 2, 16].map(u16::to_le_bytes);
    let wave = [b"WAVE".to_vec(), chunk(b"fmt ", format.as_flattened()), chunk(b"data", &samples)];
    folder.write("sound.wav", chunk(b"RIFF", &wave.concat()));
}

pub fn folder() -> Folder {
    let folder = Folder::empty();
    write_models(&folder);
    write_tensors(&folder);
    write_pictures(&folder);
    write_sound(&folder);
    folder.write("bench.log", "tachy bench -f gemm -r f32_r -m 192 -n 128 -k 16\n");
    folder.write("profile.yaml", "- { tachy_function: \"tachy_sdot\", N: 8, incx: 1, incy: 1, call_count: 2 }\n");
    folder
}
