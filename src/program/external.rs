//! Weights that a model keeps in other files.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use super::{Source, proto};
use crate::error::{Result, error};
use crate::tensor::Allowance;
use crate::weights::file::reject_placeholder;

/// Finds and maps weight files, and refuses any outside the model's folder.
#[derive(Default)]
pub struct ExternalFiles {
    folder: Option<PathBuf>,
    /// Model caches link a model and its weights into one store, so the folder of the model's real file counts too.
    real_folder: Option<PathBuf>,
    paths: HashMap<String, PathBuf>,
    mapped: HashMap<PathBuf, Source>,
}

impl ExternalFiles {
    pub fn beside(model: &Path) -> Self {
        let parent = |path: PathBuf| path.parent().map(Path::to_owned);
        let folder = std::path::absolute(model).ok().and_then(parent);
        Self { folder, real_folder: model.canonicalize().ok().and_then(parent), ..Self::default() }
    }

    pub fn inside(folder: Option<&Path>) -> Self {
        Self { folder: folder.map(Path::to_owned), ..Self::default() }
    }

    /// The `len` bytes that a tensor's `external_data` entries point at.
    pub fn read(&mut self, entries: &[proto::KeyValue], len: usize) -> Result<Source> {
        let entry = |key: &str| entries.iter().find(|entry| entry.key == key).map(|entry| entry.value.as_str());
        let number = |key: &str, default: usize| {
            let parse = |text: &str| text.parse().map_err(|_| error!(InvalidModel, "its external {key} is {text:?}"));
            entry(key).map_or(Ok(default), parse)
        };
        let location = entry("location").ok_or_else(|| error!(InvalidModel, "its external data has no location"))?;
        let (offset, stated_len) = (number("offset", 0)?, number("length", len)?);
        if stated_len != len {
            return Err(error!(InvalidModel, "its shape takes {len} bytes, but its external length is {stated_len}"));
        }
        let file = self.map(location).map_err(|error| error.context(format_args!("weight file {location:?}")))?;
        match offset.checked_add(len) {
            Some(end) if end <= file.bytes.len() => Ok(file.part(file.bytes.slice(offset..end))),
            _ => Err(error!(
                InvalidModel,
                "weight file {location:?} is truncated: it has {} bytes, and the tensor is {len} bytes at {offset}",
                file.bytes.len()
            )),
        }
    }

    /// A file is mapped, and adds to the allowance, once, however its path is spelled.
    fn map(&mut self, location: &str) -> Result<&Source> {
        if !self.paths.contains_key(location) {
            self.paths.insert(location.into(), self.find(location)?);
        }
        let path = &self.paths[location];
        if !self.mapped.contains_key(path) {
            let file = Source::map(path)?;
            reject_placeholder(&file.bytes)?;
            Allowance::grant(file.bytes.len());
            self.mapped.insert(path.clone(), file);
        }
        Ok(&self.mapped[path])
    }

    fn find(&self, location: &str) -> Result<PathBuf> {
        let outside = || error!(InvalidModel, "the path leaves the model's folder");
        if !Path::new(location).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Err(outside());
        }
        let Some(folder) = &self.folder else {
            return Err(error!(InvalidValue, "a model loaded from memory needs the folder of its weight files"));
        };
        let resolve = |path: &Path| path.canonicalize().map_err(|cause| error!(IoError, "cannot open it: {cause}"));
        let path = resolve(&folder.join(location))?;
        let beside_real_model = self.real_folder.as_deref() == path.parent();
        if !path.starts_with(resolve(&folder.join("."))?) && !beside_real_model {
            return Err(outside());
        }
        Ok(path)
    }
}
