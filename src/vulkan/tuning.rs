//! The tuning file: which tiling each product gets on each device. docs/tuning.md describes it.
//!
//! A choice only ever picks among the tilings that the library offers, so no file can make a result wrong.

use std::collections::BTreeMap;

use crate::error::{Result, error};
use crate::settings;

const HEADER: &str = "tachy-tuning";
const VERSION: &str = "1";

/// One device's tilings, by product.
pub type Choices = BTreeMap<String, String>;

/// By the key of the device and its driver: its name for people, and its choices.
#[derive(Default)]
pub struct TuningFile(BTreeMap<String, (String, Choices)>);

impl TuningFile {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let foreign = || error!(InvalidValue, "it is not a file that `tachy tune` wrote");
        let text = std::str::from_utf8(bytes).map_err(|_| foreign())?.trim_start_matches('\u{feff}');
        let lines = (1..).zip(text.lines().map(|line| Vec::from_iter(line.split_whitespace())));
        let mut lines = lines.filter(|(_, words)| words.first().is_some_and(|word| !word.starts_with('#')));
        match lines.next().ok_or_else(foreign)?.1[..] {
            [HEADER, VERSION] => {}
            [HEADER, other] => {
                return Err(error!(InvalidValue, "its version is {other:?}, but only {VERSION} is known"));
            }
            _ => return Err(foreign()),
        }
        let (mut file, mut device) = (Self::default(), None);
        for (number, words) in lines {
            let colon = words.iter().position(|&word| word == ":").filter(|&at| at > 0 && at + 1 < words.len());
            match (&words[..], colon, &mut device) {
                (["device", key, name @ ..], ..) => device = Some(file.device(key, &name.join(" "))),
                (_, Some(at), Some(choices)) => _ = choices.insert(words[..at].join(" "), words[at + 1..].join(" ")),
                _ => {
                    return Err(error!(
                        InvalidValue,
                        "line {number} is neither a device nor a choice that follows one"
                    ));
                }
            }
        }
        Ok(file)
    }

    /// The file that `TACHY_TUNING` names.
    pub fn from_environment() -> Result<Option<Self>> {
        let read = |path: std::path::PathBuf| {
            let bytes = std::fs::read(&path).map_err(|cause| error!(InvalidValue, "it cannot be read: {cause}"));
            bytes.and_then(|bytes| Self::parse(&bytes)).map_err(|error| error.context(format!("TACHY_TUNING {path:?}")))
        };
        settings::path("TACHY_TUNING").map(read).transpose()
    }

    /// A device's choices, which start empty.
    pub fn device(&mut self, key: &str, name: &str) -> &mut Choices {
        &mut self.0.entry(key.into()).or_insert_with(|| (name.into(), Choices::new())).1
    }

    pub fn into_choices(mut self, key: &str) -> Choices {
        self.0.remove(key).unwrap_or_default().1
    }
}

impl std::fmt::Display for TuningFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(f, "{HEADER} {VERSION}")?;
        for (key, (name, choices)) in &self.0 {
            writeln!(f, "\ndevice {key} {name}")?;
            choices.iter().try_for_each(|(product, tiling)| writeln!(f, "{product} : {tiling}"))?;
        }
        Ok(())
    }
}
