//! The filter in plain loops over f64.

use tachy::denoise::Mode;

use crate::archive::{Layer, Network};

#[derive(Clone)]
pub struct Image {
    pub height: usize,
    pub width: usize,
    pub channels: usize,
    pub values: Vec<f64>,
}

impl Image {
    pub fn new([height, width, channels]: [usize; 3], mut value: impl FnMut(usize, usize, usize) -> f64) -> Self {
        let values =
            (0..height * width * channels).map(|at| value(at / channels / width, at / channels % width, at % channels));
        Self { height, width, channels, values: values.collect() }
    }

    /// Zero outside. The last channel stands for those that are missing.
    fn at(&self, y: usize, x: usize, channel: usize) -> f64 {
        let inside = y < self.height && x < self.width;
        if inside { self.values[(y * self.width + x) * self.channels + channel.min(self.channels - 1)] } else { 0.0 }
    }

    fn convolve(&self, layer: &Layer) -> Self {
        Self::new([self.height, self.width, layer.bias.len()], |y, x, output| {
            let filter = layer.weight[output * layer.inputs * 9..][..layer.inputs * 9].iter().enumerate();
            let term = |(tap, &weight): (usize, &f32)| {
                f64::from(weight) * self.at((y + tap / 3 % 3).wrapping_sub(1), (x + tap % 3).wrapping_sub(1), tap / 9)
            };
            (filter.map(term).sum::<f64>() + f64::from(layer.bias[output])).max(0.0)
        })
    }

    fn through(self, levels: &[Vec<Layer>]) -> Self {
        let apply = |image: Self, layers: &[Layer]| layers.iter().fold(image, |image, layer| image.convolve(layer));
        let [down, inner @ .., up] = levels else { return apply(self, &levels[0]) };
        let encoded = apply(self.clone(), down);
        let pooled = Self::new([self.height / 2, self.width / 2, encoded.channels], |y, x, channel| {
            (0..4).map(|tap| encoded.at(2 * y + tap / 2, 2 * x + tap % 2, channel)).fold(0.0, f64::max)
        });
        let low = pooled.through(inner);
        let joined = Self::new([self.height, self.width, low.channels + self.channels], |y, x, channel| {
            if channel < low.channels { low.at(y / 2, x / 2, channel) } else { self.at(y, x, channel - low.channels) }
        });
        apply(joined, up)
    }

    fn exposure(&self) -> f64 {
        let bins = |side: usize| {
            let count = side.div_ceil(16);
            (0..count).map(move |bin| bin * side / count..(bin + 1) * side / count)
        };
        let mut logs = Vec::new();
        for (rows, columns) in bins(self.height).flat_map(|rows| bins(self.width).map(move |c| (rows.clone(), c))) {
            let pixels = rows.clone().flat_map(|y| columns.clone().map(move |x| (y, x)));
            let luminance =
                |(y, x)| (0..3).map(move |c| [0.212671, 0.715160, 0.072169][c] * unbounded(self.at(y, x, c)));
            let mean = pixels.flat_map(luminance).sum::<f64>() / (rows.len() * columns.len()) as f64;
            logs.extend((mean > 1e-8).then(|| mean.log2()));
        }
        if logs.is_empty() { 1.0 } else { 0.18 / (logs.iter().sum::<f64>() / logs.len() as f64).exp2() }
    }
}

fn unbounded(value: f64) -> f64 {
    if value > 0.0 && value < 1e30 { value } else { 0.0 }
}

fn bounded(value: f64, least: f64) -> f64 {
    if value.is_nan() { 0.0 } else { value.clamp(least, 1.0) }
}

fn curve(mode: Mode, y: f64) -> f64 {
    match mode {
        Mode::Hdr if y <= 1.57945760e-6 => 1412.83765 * y / 3.135119,
        Mode::Hdr if y <= 3.22087631e-2 => (1.64593172 * y.powf(0.431384981) - 2.94139609e-3) / 3.135119,
        Mode::Hdr => (0.192653254 * (y + 6.26026094e-3).ln() + 0.998620152) / 3.135119,
        Mode::Lightmap => y.ln_1p() / 65505f64.ln(),
        Mode::Ldr if y <= 0.0031308 => 12.92 * y,
        Mode::Ldr => 1.055 * y.powf(1.0 / 2.4) - 0.055,
        Mode::Srgb | Mode::DirectionalLightmap => y,
    }
}

/// By bisection, so that it shares no formula with the library's.
fn inverse(mode: Mode, x: f64) -> f64 {
    let halve = |(low, high): (f64, f64), _| {
        let middle = (low + high) / 2.0;
        if curve(mode, middle) < x { (middle, high) } else { (low, middle) }
    };
    (0..80).fold((0.0, 1e12), halve).0
}

/// `images` are the main one, then albedo and normal. Any signed main image counts as a directional lightmap.
pub fn denoise(network: &Network, images: &[Image], mode: Mode, scale: Option<f64>) -> Image {
    let (main, is_signed) = (&images[0], mode == Mode::DirectionalLightmap);
    let is_unbounded = matches!(mode, Mode::Hdr | Mode::Lightmap);
    let scale = scale.unwrap_or_else(|| if is_unbounded { main.exposure() } else { 1.0 });
    let [height, width] = [main.height, main.width].map(|side| side.next_multiple_of(16));
    let input = Image::new([height, width, 3 * images.len()], |y, x, channel| {
        let value = images[channel / 3].at(y, x, channel % 3);
        match channel / 3 {
            _ if y >= main.height || x >= main.width => 0.0,
            0 if is_signed => bounded(value * scale, -1.0) / 2.0 + 0.5,
            0 => curve(mode, if is_unbounded { unbounded(value * scale) } else { bounded(value * scale, 0.0) }),
            1 => bounded(value, 0.0),
            _ => bounded(value, -1.0) / 2.0 + 0.5,
        }
    });
    let output = input.through(&network.0);
    Image::new([main.height, main.width, main.channels], |y, x, channel| {
        let linear = |channel| inverse(mode, output.at(y, x, channel));
        let value = match (channel, main.channels) {
            (3, _) => return main.at(y, x, 3),
            (_, 1) => (0..3).map(linear).sum::<f64>() / 3.0,
            _ => linear(channel),
        };
        let value = if is_signed { 2.0 * value - 1.0 } else { value };
        (if is_unbounded { value } else { value.min(1.0) }) / scale
    })
}
