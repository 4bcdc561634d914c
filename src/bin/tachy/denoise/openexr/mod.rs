//! OpenEXR files. A layer is a part of the file, or the channels whose names agree up to their last dot.

pub mod codec;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use exr::prelude::{
    AnyChannel, AnyChannels, Encoding, FlatImage, FlatSamples, Image, ImageAttributes, Layer, LayerAttributes, Text,
    Vec2, f16,
};

use super::picture::{Picture, Stored};

/// The layer that was read, and what an output takes over from it.
pub struct Header {
    pub layer: String,
    is_half: bool,
    image: ImageAttributes,
    position: Vec2<i32>,
}

type Part = Layer<AnyChannels<FlatSamples>>;
/// By the last part of their names, in upper case.
type Channels<'a> = BTreeMap<String, &'a FlatSamples>;

/// A layer that several parts have, as the views of a stereo file may, gets its part's name in front.
fn layers(file: &FlatImage) -> BTreeMap<String, (&Part, Channels<'_>)> {
    let text = |text: Option<&Text>| String::from_utf8_lossy(text.map_or(&[], Text::as_slice)).into_owned();
    let mut found = BTreeMap::<String, BTreeMap<String, (&Part, Channels)>>::new();
    for (part, channel) in file.layer_data.iter().flat_map(|part| part.channel_data.list.iter().map(move |c| (part, c)))
    {
        let (name, part_name) = (text(Some(&channel.name)), text(part.attributes.layer_name.as_ref()));
        let (layer, last) = name.rsplit_once('.').unwrap_or((&part_name, &name));
        let mut last = last.to_uppercase();
        // Nuke spells them out.
        if ["RED", "GREEN", "BLUE", "ALPHA"].contains(&&*last) {
            last.truncate(1);
        }
        let (_, channels) = found.entry(layer.into()).or_default().entry(part_name).or_insert((part, Channels::new()));
        channels.insert(last, &channel.sample_data);
    }
    let named = found.into_iter().flat_map(|(layer, parts)| {
        let is_shared = parts.len() > 1;
        parts
            .into_iter()
            .map(move |(part, all)| (if is_shared { format!("{part}.{layer}") } else { layer.clone() }, all))
    });
    named.collect()
}

/// Takes the layer that is `asked` for, or else the first of the `usual` ones that there is, or else the only one.
///
/// A name may leave out what comes before a dot, such as Blender's view layer.
pub fn read(file: &FlatImage, asked: Option<&str>, usual: &[&str]) -> Result<Picture> {
    let layers = layers(file);
    let all = Vec::from_iter(layers.keys().map(String::as_str));
    let matching = |wanted: &str| {
        let ending = format!(".{}", wanted.to_lowercase());
        let fits = |name: &&str| format!(".{}", name.to_lowercase()).ends_with(&ending);
        let exact = all.iter().find(|name| **name == wanted).map(|name| vec![*name]);
        let mut found = exact.unwrap_or_else(|| all.iter().copied().filter(fits).collect());
        // Blender saves its compositor's result beside the render, and only the render fits the guides.
        if found.len() > 1 {
            found.retain(|name| *name != "Composite.Combined");
        }
        found
    };
    let guessed = || usual.iter().map(|name| matching(name)).find(|found| !found.is_empty()).unwrap_or(all.clone());
    let [name] = asked.map_or_else(guessed, matching)[..] else {
        bail!("choose one of its layers, as FILE:LAYER; they are {all:?}");
    };
    let (part, channels) = &layers[name];
    let take = |names: &[&str]| names.iter().map(|name| channels.get(*name).copied()).collect::<Option<Vec<_>>>();
    let others = Vec::from_iter(channels.keys().map(String::as_str).filter(|name| *name != "A"));
    let planes = take(&["R", "G", "B"]).or(take(&["X", "Y", "Z"])).or(take(&others).filter(|only| only.len() == 1));
    let planes = planes.with_context(|| format!("layer {name:?} has channels {others:?}, not RGB, XYZ or just one"))?;
    let pixel = |index| planes.iter().map(move |plane| plane.value_by_flat_index(index).to_f32());
    let is_half = planes.iter().all(|plane| matches!(plane, FlatSamples::F16(_)));
    Ok(Picture {
        width: part.size.width(),
        height: part.size.height(),
        channels: planes.len(),
        values: (0..part.size.area()).flat_map(pixel).collect(),
        alpha: channels.get("A").map(|alpha| alpha.values_as_f32().collect()),
        stored: Stored::Exr(Header {
            layer: name.into(),
            is_half,
            image: file.attributes.clone(),
            position: part.attributes.layer_position,
        }),
    })
}

/// Without `half`, the type is that of the picture's own file.
pub fn encode(picture: &Picture, half: Option<bool>, threads: usize) -> Result<Vec<u8>> {
    let header = if let Stored::Exr(header) = &picture.stored { Some(header) } else { None };
    let channel = |name: &str, values: Vec<f32>| match half.unwrap_or(header.is_some_and(|header| header.is_half)) {
        true => {
            let narrow = |value: f32| f16::from_f32(value.clamp(f16::MIN.into(), f16::MAX.into()));
            AnyChannel::new(name, FlatSamples::F16(values.into_iter().map(narrow).collect()))
        }
        false => AnyChannel::new(name, FlatSamples::F32(values)),
    };
    let names: &[&str] = if picture.channels == 3 { &["R", "G", "B"] } else { &["Y"] };
    let plane = |index: usize| picture.values[index..].iter().step_by(picture.channels).copied().collect();
    let planes = names.iter().enumerate().map(|(index, name)| channel(name, plane(index)));
    let channels = AnyChannels::sort(planes.chain(picture.alpha.clone().map(|alpha| channel("A", alpha))).collect());
    let size = (picture.width, picture.height);
    let mut image = Image::from_layer(Layer::new(size, LayerAttributes::default(), Encoding::SMALL_LOSSLESS, channels));
    if let Some(header) = header {
        (image.attributes, image.layer_data.attributes.layer_position) = (header.image.clone(), header.position);
    }
    codec::encode(&image, threads)
}
