//! From the options that name images to the pictures in them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueHint;
use clap::builder::{OsStringValueParser, TypedValueParser, ValueParser};
use exr::prelude::FlatImage;
use tachy::denoise::Mode;

use super::picture::{Meaning, Picture};
use super::{openexr, pfm};
use crate::files;

/// What Blender and other renderers call the layers, in the order in which they are tried.
const COLOR_LAYERS: &[&str] = &["Noisy Image", "", "Combined", "beauty", "color", "rgba"];
const ALBEDO_LAYERS: &[&str] = &["Denoising Albedo", "albedo"];
const NORMAL_LAYERS: &[&str] = &["Denoising Normal", "normal", "N"];

fn location() -> ValueParser {
    OsStringValueParser::new().map(|text| Location::from(&*text)).into()
}

/// `FILE`, or `FILE.exr:LAYER`.
#[derive(Clone)]
struct Location {
    path: PathBuf,
    layer: Option<String>,
}

impl From<&OsStr> for Location {
    fn from(text: &OsStr) -> Self {
        let with_layer = text.to_str().filter(|text| !Path::new(text).exists()).and_then(|text| {
            let end = text.to_ascii_lowercase().rfind(".exr:")? + ".exr".len();
            Some(Self { path: text[..end].into(), layer: Some(text[end + 1..].into()) })
        });
        with_layer.unwrap_or_else(|| Self { path: text.into(), layer: None })
    }
}

#[derive(clap::Args)]
pub struct ImageArgs {
    /// Colour with no upper limit
    #[arg(long, value_name = "IMAGE", value_parser = location(), value_hint = ValueHint::FilePath)]
    hdr: Option<Location>,
    /// Colour from 0 to 1
    #[arg(long, value_name = "IMAGE", value_parser = location(), value_hint = ValueHint::FilePath)]
    ldr: Option<Location>,
    /// A directional lightmap, from -1 to 1
    #[arg(long, value_name = "IMAGE", value_parser = location(), value_hint = ValueHint::FilePath)]
    dir: Option<Location>,
    /// Albedo
    #[arg(long, alias = "albedo", value_name = "IMAGE", value_parser = location(), value_hint = ValueHint::FilePath)]
    alb: Option<Location>,
    /// Normals
    #[arg(long, alias = "normal", value_name = "IMAGE", value_parser = location(), value_hint = ValueHint::FilePath)]
    nrm: Option<Location>,
    /// A PFM or EXR image from 0 to 1 is sRGB-encoded, as a PNG file always is
    #[arg(long, conflicts_with_all = ["hdr", "dir"])]
    srgb: bool,
    /// Compare the result with this image
    #[arg(short, long = "ref", value_name = "IMAGE", value_parser = location(), value_hint = ValueHint::FilePath)]
    reference: Option<Location>,
}

/// All have one size.
pub struct Images {
    /// Colour, albedo and normal. The first that there is gets denoised.
    pub inputs: [Option<Picture>; 3],
    pub reference: Option<Picture>,
    /// What the values of the main image and of the reference are.
    pub meaning: Meaning,
}

impl Images {
    pub fn main(&self) -> &Picture {
        self.inputs.iter().flatten().next().expect("clap requires one")
    }

    pub fn into_main(self) -> Picture {
        self.inputs.into_iter().flatten().next().expect("clap requires one")
    }
}

impl ImageArgs {
    /// Colour, albedo, normal and the reference.
    fn locations(&self) -> [Option<&Location>; 4] {
        let color = [&self.hdr, &self.ldr, &self.dir].into_iter().find_map(Option::as_ref);
        [color, self.alb.as_ref(), self.nrm.as_ref(), self.reference.as_ref()]
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.locations().into_iter().flatten().map(|location| &*location.path)
    }

    pub fn mode(&self, is_lightmap: bool) -> Result<Mode> {
        ensure!(!is_lightmap || self.hdr.is_some() || self.dir.is_some(), "RTLightmap takes --hdr or --dir");
        Ok(match self {
            Self { dir: Some(_), .. } => Mode::DirectionalLightmap,
            _ if is_lightmap => Mode::Lightmap,
            Self { hdr: Some(_), .. } => Mode::Hdr,
            Self { srgb: true, .. } => Mode::Srgb,
            _ => Mode::Ldr,
        })
    }

    pub fn read(&self, threads: usize) -> Result<Images> {
        let locations = self.locations();
        let main = locations.iter().position(Option::is_some).expect("clap requires one");
        let light = if self.srgb { Meaning::Srgb } else { Meaning::Linear };
        let roles = [
            (if self.dir.is_some() { Meaning::Signed } else { light }, COLOR_LAYERS),
            (if main == 0 { Meaning::Linear } else { light }, ALBEDO_LAYERS),
            (Meaning::Signed, NORMAL_LAYERS),
        ];

        let mut reader = Reader { threads, decoded: HashMap::new() };
        let (mut pictures, mut first, mut origins) = ([const { None }; 4], None, Vec::new());
        for (index, location) in locations.into_iter().enumerate() {
            let Some(location @ Location { path, layer }) = location else { continue };
            let (meaning, usual_layers) = *roles.get(index).unwrap_or(&roles[main]);
            let picture = reader.read(location, meaning, usual_layers).with_context(|| format!("{path:?}"))?;
            let size = format!("{}x{}", picture.width, picture.height);
            let (main_path, main_size) = first.get_or_insert((path, size.clone()));
            ensure!(size == *main_size, "{path:?} is {size}, but {main_path:?} is {main_size}");
            let origin = (path.canonicalize().ok(), picture.layer().map(str::to_owned));
            let is_repeated = index < roles.len() && layer.is_none() && origins.contains(&origin);
            ensure!(!is_repeated, "{path:?} gives the same image twice, and an image cannot be its own guide");
            origins.push(origin);
            pictures[index] = Some(picture);
        }
        let [color, albedo, normal, reference] = pictures;
        let images = Images { inputs: [color, albedo, normal], reference, meaning: roles[main].0 };
        if let Some(Picture { channels, .. }) = images.reference {
            let wanted = images.main().channels;
            ensure!(channels == wanted, "the reference has {channels} channels, not {wanted}");
        }
        Ok(images)
    }
}

/// Decodes each EXR file once, however many of its layers are read.
struct Reader {
    threads: usize,
    decoded: HashMap<PathBuf, FlatImage>,
}

impl Reader {
    /// `usual_layers` are tried in turn where an EXR file has several, and the location names none.
    fn read(
        &mut self,
        Location { path, layer }: &Location,
        meaning: Meaning,
        usual_layers: &[&str],
    ) -> Result<Picture> {
        match files::extension(path).as_str() {
            "pfm" => pfm::read(&files::read_bytes(path)?),
            "png" => Ok(Picture::from_png(&files::picture::read(&files::read_bytes(path)?)?, meaning)),
            "exr" => {
                let file = match self.decoded.entry(path.clone()) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(place) => {
                        let decoded = openexr::codec::decode(&files::read_bytes(path)?, self.threads);
                        place.insert(decoded.context("cannot decode the EXR file")?)
                    }
                };
                openexr::read(file, layer.as_deref(), usual_layers)
            }
            _ => bail!("an image's name must end in .pfm, .exr or .png"),
        }
    }
}
