//! Writes files so that no failure or slip costs the user one.

use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::extension;

/// Refuses, before the work is done, what `replace` would refuse, and any of `inputs` however its path is spelled.
///
/// Unless `extensions` is empty, the name must end in one of them.
pub fn check(path: &Path, extensions: &[&str], inputs: &[&Path]) -> Result<()> {
    let is_known = extensions.is_empty() || extensions.contains(&&*extension(path));
    ensure!(is_known, "{path:?}: the name must end in .{}", extensions.join(" or ."));
    let is_input = |output| inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == output));
    ensure!(!path.canonicalize().is_ok_and(is_input), "{path:?} is an input, so it cannot be the output");
    target(path).map(drop).with_context(|| format!("cannot write {path:?}"))
}

/// Writes a file beside `path` and renames it, so that a failure leaves `path` as it was.
pub fn replace(path: &Path, write: impl FnOnce(&mut BufWriter<&File>) -> Result<()>) -> Result<()> {
    let attempt = || {
        let (target, folder) = target(path)?;
        // The crate's own way to create the file would make it private to its owner.
        let temporary = tempfile::Builder::new().prefix(".tachy").make_in(folder, |path| File::create_new(path))?;
        if let Ok(old) = target.metadata() {
            temporary.as_file().set_permissions(old.permissions())?;
        }
        let mut writer = BufWriter::new(temporary.as_file());
        write(&mut writer)?;
        writer.into_inner().map_err(|error| error.into_error())?.sync_all()?;
        temporary.persist(&target).map_err(|failure| failure.error)?;
        anyhow::Ok(())
    };
    attempt().with_context(|| format!("cannot write {path:?}"))
}

/// The file that would be written, and its folder. A link is written through, not replaced.
fn target(path: &Path) -> Result<(PathBuf, PathBuf)> {
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().filter(|folder| folder.is_dir()).context("its folder does not exist")?.into();
    if let Ok(old) = target.metadata() {
        ensure!(old.is_file(), "it is not a regular file");
        ensure!(!old.permissions().readonly(), "it is read-only");
    }
    Ok((target, folder))
}
