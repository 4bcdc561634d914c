//! Opening a file of weights, or a model.

use std::fs::File;
use std::io;
use std::path::Path;

use crate::error::{Error, Result, error};

/// Errors do not name the file; the caller knows what to call it.
pub fn open(path: &Path) -> Result<File> {
    // Opening a pipe would block.
    if !path.metadata().map_err(unreadable)?.is_file() {
        return Err(error!(IoError, "not a regular file"));
    }
    File::open(path).map_err(unreadable)
}

pub fn unreadable(cause: io::Error) -> Error {
    error!(IoError, "cannot read the file: {cause}")
}

/// Refuses what a checkout or a download has left in a file's place: a Git LFS pointer, or a web page.
pub fn reject_placeholder(bytes: &[u8]) -> Result<()> {
    let start = &bytes[..bytes.len().min(256)];
    let text = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start).trim_ascii_start().to_ascii_lowercase();
    if ["<!doctype html", "<html", "<?xml"].iter().any(|tag| text.starts_with(tag.as_bytes())) {
        return Err(error!(InvalidModel, "this is a web page, not the data; download the raw file"));
    }
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(error!(InvalidModel, "this is a Git LFS pointer, not the data; run `git lfs pull` to get it"));
    }
    Ok(())
}
