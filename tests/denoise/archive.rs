//! Small networks with Open Image Denoise's layers, and the archives that hold them.

use half::f16;

#[derive(Clone)]
pub struct Layer {
    pub name: String,
    pub inputs: usize,
    /// `[outputs, inputs, 3, 3]`.
    pub weight: Vec<f32>,
    pub bias: Vec<f32>,
}

/// The layers between one change of resolution and the next: down four times, and up again.
#[derive(Clone)]
pub struct Network(pub Vec<Vec<Layer>>);

const BASE: &str = "enc_conv0 enc_conv1,enc_conv2,enc_conv3,enc_conv4,enc_conv5a enc_conv5b,dec_conv4a dec_conv4b,\
    dec_conv3a dec_conv3b,dec_conv2a dec_conv2b,dec_conv1a dec_conv1b dec_conv0";
const LARGE: &str = "enc_conv1a enc_conv1b,enc_conv2a enc_conv2b,enc_conv3a enc_conv3b,enc_conv4a enc_conv4b,\
    enc_conv5a enc_conv5b,dec_conv4a dec_conv4b,dec_conv3a dec_conv3b,dec_conv2a dec_conv2b,\
    dec_conv1a dec_conv1b dec_conv1c";
const WIDTH: usize = 4;

impl Network {
    /// Each filter sums to 1, so that values stay in the curves' range. All values are exact in f16.
    pub fn new(images: usize, large: bool) -> Self {
        let (mut rng, mut inputs) = (fastrand::Rng::with_seed(7), 3 * images);
        let level = |(depth, names): (usize, &str)| {
            inputs += [0, 0, 0, 0, 0, WIDTH, WIDTH, WIDTH, 3 * images][depth];
            let layer = |name: &str| {
                let outputs = if ["dec_conv0", "dec_conv1c"].contains(&name) { 3 } else { WIDTH };
                let (taps, mut weight) = (9 * inputs, Vec::new());
                for _ in 0..outputs {
                    let filter = Vec::from_iter((0..taps).map(|_| (rng.f32() - 0.5) * 3.0 / (taps as f32).sqrt()));
                    let lack = (1.0 - filter.iter().sum::<f32>()) / taps as f32;
                    weight.extend(filter.iter().map(|value| f16::from_f32(value + lack).to_f32()));
                }
                let bias = (0..outputs).map(|_| rng.i32(-16..8) as f32 / 256.0).collect();
                Layer { name: name.into(), inputs: std::mem::replace(&mut inputs, outputs), weight, bias }
            };
            names.split(' ').map(layer).collect()
        };
        Self(if large { LARGE } else { BASE }.split(',').enumerate().map(level).collect())
    }

    /// Version 1 holds f32, and version 2 f16.
    pub fn archive(&self, version: u8) -> Vec<u8> {
        let tensors = Vec::from_iter(self.0.iter().flatten().flat_map(|Layer { name, inputs, weight, bias }| {
            let weight = (format!("{name}.weight"), vec![bias.len(), *inputs, 3, 3], "oihw", weight);
            [weight, (format!("{name}.bias"), vec![bias.len()], "x", bias)]
        }));
        let (mut data, mut table) = (Vec::new(), (tensors.len() as u32).to_le_bytes().to_vec());
        for (name, dims, layout, values) in tensors {
            table.extend(&name.len().to_le_bytes()[..version.into()]);
            table.extend(name.bytes().chain([dims.len() as u8]));
            table.extend(dims.iter().flat_map(|&size| (size as u32).to_le_bytes()).chain(layout.bytes()));
            if version == 1 {
                table.extend([b'f'].into_iter().chain(values.iter().flat_map(|value| value.to_le_bytes())));
            } else {
                table.extend([b'h'].into_iter().chain((12 + data.len() as u64).to_le_bytes()));
                data.extend(values.iter().flat_map(|&value| f16::from_f32(value).to_le_bytes()));
            }
        }
        let offset = (12 + data.len() as u64).to_le_bytes();
        [&[0xd7, 0x41, version, 0][..], if version == 1 { &[] } else { &offset }, &data, &table].concat()
    }
}
