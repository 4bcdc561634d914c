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

pub fn reject_lfs_pointer(bytes: &[u8]) -> Result<()> {
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(error!(InvalidModel, "this is a Git LFS pointer, not the data; run `git lfs pull` to get it"));
    }
    Ok(())
}
