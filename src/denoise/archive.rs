//! Choosing among Open Image Denoise's archives by their names.

use std::path::{Path, PathBuf};

use super::options::Task;
use super::{Options, Quality};
use crate::error::{Result, error};

/// How the names start. Networks of two families can have the same shapes, so nothing else tells them apart.
const FAMILIES: [&str; 6] = ["rt_hdr", "rt_ldr", "rt_alb", "rt_nrm", "rtlightmap_hdr", "rtlightmap_dir"];

fn family(name: &str) -> Option<&'static str> {
    FAMILIES.into_iter().find(|family| name.starts_with(family))
}

/// The archive for `options` in the folder `path`; or `path` itself, unless its name shows that it is for other images.
pub fn find_archive(path: &Path, options: &Options) -> Result<PathBuf> {
    let name = Task::new(options)?.archive;
    if !path.is_dir() {
        let stated = family(&path.file_name().unwrap_or_default().to_string_lossy());
        return match stated.filter(|&stated| Some(stated) != family(name)) {
            Some(_) => Err(error!(InvalidValue, "{path:?} is for another kind of image; these need {name}.tza")),
            None => Ok(path.into()),
        };
    }
    let suffix = match options.quality {
        Quality::Fast => "_small",
        Quality::Balanced => "",
        Quality::High => "_large",
    };
    let found =
        [suffix, ""].into_iter().map(|suffix| path.join(format!("{name}{suffix}.tza"))).find(|file| file.exists());
    found.ok_or_else(|| error!(IoError, "the folder {path:?} has no {name}.tza, which these images need"))
}
