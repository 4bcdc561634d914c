//! TZA and safetensors archives, as far as denoising with them.

use tachy::DType;
use tachy::denoise::{Denoiser, Format, Options, Source, Target};
use tachy::weights::Weights;

pub fn run(input: &[u8]) {
    let Ok(weights) = Weights::borrowed(input) else { return };
    for name in weights.names() {
        let _ = weights.get(name).map(|weight| weight.to_tensor().unwrap());
    }
    let options = Options { width: 2, height: 2, color: Some(Format::packed(DType::F32, 3)), ..Options::default() };
    if let Ok(mut denoiser) = Denoiser::new(&crate::cpu(), &weights, &options) {
        let _ = denoiser.run(&[Source::InOutput], Target::host(&mut [0.5f32; 12]), None);
    }
}

/// The first is a whole network, with one channel in each layer.
pub fn seeds() -> Vec<Vec<u8>> {
    let layers = "enc_conv0 enc_conv1 enc_conv2 enc_conv3 enc_conv4 enc_conv5a enc_conv5b dec_conv4a dec_conv4b \
        dec_conv3a dec_conv3b dec_conv2a dec_conv2b dec_conv1a dec_conv1b dec_conv0";
    let tensors = layers.split(' ').flat_map(|layer| {
        let (outputs, inputs) = match layer {
            "enc_conv0" => (1, 3),
            "dec_conv0" => (3, 1),
            "dec_conv1a" => (1, 4),
            _ => (1, 1 + u32::from(layer.starts_with("dec") && layer.ends_with('a'))),
        };
        [(format!("{layer}.weight"), vec![outputs, inputs, 3, 3]), (format!("{layer}.bias"), vec![outputs])]
    });
    let tensors = Vec::from_iter(tensors);
    let header = r#"{"__metadata__":{"a.layout":"oi"},"a":{"dtype":"F32","shape":[1,2],"data_offsets":[0,8]},
        "b":{"dtype":"U8","shape":[],"data_offsets":[8,9]}}"#;
    let safetensors = [&header.len().to_le_bytes(), header.as_bytes(), &[0; 9]].concat();
    vec![tza(&tensors, 2), tza(&tensors[..2], 2), tza(&tensors[..2], 1), safetensors]
}

fn tza(tensors: &[(String, Vec<u32>)], major: u8) -> Vec<u8> {
    let mut bytes = vec![0xd7, 0x41, major, 0];
    if major == 2 {
        // All tensors share these values.
        bytes.extend(112u64.to_le_bytes().into_iter().chain([0x30; 100]));
    }
    bytes.extend((tensors.len() as u32).to_le_bytes());
    for (name, dims) in tensors {
        bytes.extend(&name.len().to_le_bytes()[..major.into()]);
        bytes.extend(name.bytes().chain([dims.len() as u8]).chain(dims.iter().flat_map(|size| size.to_le_bytes())));
        bytes.extend(if dims.len() == 4 { "oihwh" } else { "xh" }.bytes());
        bytes.extend(if major == 2 { 12u64.to_le_bytes().into() } else { vec![0; 2 * dims.iter().product::<u32>() as usize] });
    }
    bytes
}
