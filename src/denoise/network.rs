//! The U-Nets. An archive gives the weights, and with them the width of each layer.

use super::graph::{Graph, Name};
use crate::error::{Result, error};
use crate::executor::AttributeValue::Ints;
use crate::tensor::DType;
use crate::weights::Weights;

/// The pools halve the image four times, so its sides are padded to multiples of this.
pub const ALIGNMENT: usize = 16;
/// Each `up` doubles the size, and appends what came into the layers before the matching `pool`.
const BASE: &str = "enc_conv0 enc_conv1 pool enc_conv2 pool enc_conv3 pool enc_conv4 pool enc_conv5a enc_conv5b
    up dec_conv4a dec_conv4b up dec_conv3a dec_conv3b up dec_conv2a dec_conv2b up dec_conv1a dec_conv1b dec_conv0";
const LARGE: &str = "enc_conv1a enc_conv1b pool enc_conv2a enc_conv2b pool enc_conv3a enc_conv3b pool
    enc_conv4a enc_conv4b pool enc_conv5a enc_conv5b up dec_conv4a dec_conv4b up dec_conv3a dec_conv3b
    up dec_conv2a dec_conv2b up dec_conv1a dec_conv1b dec_conv1c";

pub struct Network<'a> {
    weights: &'a Weights<'a>,
    layers: &'static str,
    /// A pixel depends on none further away than this, which is a multiple of `ALIGNMENT`.
    pub margin: usize,
    /// The channels of zeros that follow the images'.
    pub zeros: usize,
}

fn tensors_of(layer: &str) -> [Name; 2] {
    ["weight", "bias"].map(|kind| format!("{layer}.{kind}"))
}

impl<'a> Network<'a> {
    /// Checks what the builder cannot: that the archive is a denoiser's, is sound, and takes `images`.
    pub fn new(weights: &'a Weights<'a>, images: &[&str]) -> Result<Self> {
        let has = |name: &str| weights.names().any(|known| known == name);
        let (layers, margin) = match (has("enc_conv1b.weight"), has("enc_conv0.weight")) {
            (true, _) => (LARGE, 112),
            (_, true) => (BASE, 96),
            _ => return Err(error!(InvalidModel, "these are not the weights of Open Image Denoise 1.2 or later")),
        };
        let network = Self { weights, layers, margin, zeros: 0 };
        for name in network.tensors() {
            let weight = weights.get(&name)?;
            let (dtype, dims, layout) = (weight.dtype, weight.dims, weight.layout);
            let fits = match (dims, layout) {
                ([_, _, 3, 3], "oihw" | "xxxx") => name.ends_with("weight"),
                ([_], _) => name.ends_with("bias"),
                _ => false,
            };
            if !fits || !matches!(dtype, DType::F32 | DType::F16) {
                return Err(error!(
                    InvalidModel,
                    "{name} is {dtype}{dims:?} as {layout:?}, unlike a 3x3 convolution's"
                ));
            }
            if !weight.to_tensor()?.iter_f64().all(f64::is_finite) {
                return Err(error!(InvalidModel, "{name} holds NaN or infinity, so the archive is damaged"));
            }
        }
        let names = Vec::from_iter(network.tensors());
        let (taken, made) = (weights.get(&names[0])?.dims[1], weights.get(&names[names.len() - 2])?.dims[0]);
        if (taken, made) != (3 * images.len(), 3) {
            let (images, given) = (images.join(", "), 3 * images.len());
            return Err(error!(
                InvalidValue,
                "the weights take {taken} channels to {made}, but the images ({images}) need {given} to 3"
            ));
        }
        Ok(network)
    }

    fn tensors(&self) -> impl Iterator<Item = Name> {
        self.layers.split_whitespace().filter(|layer| layer.contains("conv")).flat_map(tensors_of)
    }

    /// The two layers whose last inputs are the images.
    fn reading_images(&self) -> impl Iterator<Item = &str> {
        let last_level = self.layers.rsplit("up ").next().unwrap_or_default();
        [self.layers, last_level].into_iter().filter_map(|layers| layers.split_whitespace().next())
    }

    /// Defines the weights, once for all tiles.
    pub fn add_weights(&self, g: &mut Graph) -> Result<()> {
        self.tensors().try_for_each(|name| {
            let stored = format!("{name}.stored");
            g.builder.weight(&stored, self.weights.get(&name)?)?;
            let mut wide = g.cast(&stored, DType::F32)?;
            if self.zeros > 0 && self.reading_images().any(|layer| tensors_of(layer)[0] == name) {
                let pads = g.sizes(&[0, 0, 0, 0, 0, self.zeros, 0, 0])?;
                wide = g.op("Pad", &[&wide, &pads])?;
            }
            g.named(&name, "Identity", &[&wide], &[]).map(drop)
        })
    }

    /// From `[height, width, channels]`, with sides that are multiples of `ALIGNMENT`, to `[height, width, 3]`.
    pub fn apply(&self, g: &mut Graph, pixels: &str) -> Result<Name> {
        let (batch, twice) = (g.sizes(&[0])?, g.constant(&[4], &[1.0f32, 1.0, 2.0, 2.0])?);
        let x = g.node("Transpose", &[pixels], &[("perm", Ints(&[2, 0, 1]))])?;
        let mut x = g.named("input", "Unsqueeze", &[&x, &batch], &[])?;
        let (mut level_input, mut skips) = (x.clone(), Vec::new());
        for layer in self.layers.split_whitespace() {
            x = match layer {
                "pool" => {
                    let window = [("kernel_shape", Ints(&[2, 2])), ("strides", Ints(&[2, 2]))];
                    let pooled = g.named(&format!("pool{}", skips.len() + 1), "MaxPool", &[&x], &window)?;
                    skips.push(std::mem::replace(&mut level_input, pooled.clone()));
                    pooled
                }
                "up" => {
                    let level = skips.len();
                    let larger = g.named(&format!("upsample{level}"), "Resize", &[&x, "", &twice], &[])?;
                    g.concat(&[larger, skips.pop().expect("a pool came before")], 1)?
                }
                _ => {
                    let [weight, bias] = tensors_of(layer);
                    let sum =
                        g.named(&format!("{layer}.sum"), "Conv", &[&x, &weight, &bias], &[("pads", Ints(&[1; 4]))]);
                    g.named(layer, "Relu", &[&sum.map_err(|error| error.context("the layers do not fit"))?], &[])?
                }
            };
        }
        let x = g.op("Squeeze", &[&x, &batch])?;
        g.node("Transpose", &[&x], &[("perm", Ints(&[1, 2, 0]))])
    }
}
