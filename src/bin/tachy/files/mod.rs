//! The file formats that the command reads and writes.

pub mod numpy;
mod picture;
pub mod safetensors;
pub mod whisper;

use std::fs::{self, File};
use std::io::{BufWriter, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use image::DynamicImage;
use tachy::Tensor;

use self::numpy::Complex;

pub enum Contents {
    /// With the name that the file gives it, if any.
    Tensor(Option<String>, Tensor),
    Picture(DynamicImage),
    Archive(Archive),
}

/// Tensors by name. One that cannot be read matters only if it is wanted.
pub type Archive = Vec<(String, Result<Tensor>)>;

/// A file's named tensors, which are read one at a time by their position.
pub struct Stored<'a> {
    pub names: Vec<String>,
    pub read: Box<dyn FnMut(usize) -> Result<Tensor> + 'a>,
}

impl Stored<'_> {
    fn read_all(self) -> Archive {
        self.names.into_iter().zip((0..).map(self.read)).collect()
    }
}

/// Takes no more memory than the file has bytes, whatever `count` is.
fn read_at(file: &mut (impl Read + Seek), position: u64, count: u64) -> Result<Vec<u8>> {
    let length = file.seek(SeekFrom::End(0))?;
    ensure!(position.saturating_add(count) <= length, "the file is truncated: it ends at byte {length}");
    let mut bytes = vec![0; count.try_into()?];
    file.seek(SeekFrom::Start(position))?;
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// In lower case, and empty if there is none.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Errors do not name the file.
pub fn read(path: &Path) -> Result<Contents> {
    let bytes = fs::read(path).context("cannot read the file")?;
    ensure!(!bytes.is_empty(), "the file is empty (0 bytes)");
    ensure!(!bytes.starts_with(b"version https://git-lfs"), "this is a Git LFS pointer; `git lfs pull` gets the data");
    Ok(match extension(path).as_str() {
        "npy" => Contents::Tensor(None, numpy::read_array(&bytes[..], Complex::Refused)?),
        "pb" => Tensor::from_onnx_bytes(&bytes).map(|(name, tensor)| Contents::Tensor(Some(name), tensor))?,
        "png" | "jpg" | "jpeg" => Contents::Picture(picture::read(&bytes).context("cannot decode the picture")?),
        "npz" => Contents::Archive(numpy::open_archive(Cursor::new(&bytes), Complex::Refused)?.read_all()),
        "safetensors" => Contents::Archive(safetensors::open(Cursor::new(&bytes))?.read_all()),
        _ => bail!("an input's name must end in .npy, .npz, .safetensors, .pb, .png, .jpg or .jpeg"),
    })
}

/// A label on each line.
pub fn read_labels(path: &Path) -> Result<Vec<String>> {
    let text = fs::read_to_string(path).with_context(|| format!("{path:?}: cannot read the labels"))?;
    Ok(text.trim_start_matches('\u{feff}').trim_end().lines().map(|line| line.trim().to_owned()).collect())
}

/// Refuses an output that is one of the inputs, however its path is spelled.
pub fn ensure_not_input(output: &Path, inputs: &[&Path]) -> Result<()> {
    let is_input = |output| inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == output));
    ensure!(!output.canonicalize().is_ok_and(is_input), "{output:?} is an input, so it cannot be the output");
    Ok(())
}

/// Writes a file beside `path` and renames it, so that a failure leaves `path` as it was.
pub fn replace(path: &Path, write: impl FnOnce(&mut BufWriter<&File>) -> Result<()>) -> Result<()> {
    let attempt = || {
        // A link is written through, not replaced.
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().filter(|folder| folder.is_dir()).context("its folder does not exist")?;
        // The crate's own way to create the file would make it private to its owner.
        let temporary = tempfile::Builder::new().prefix(".tachy").make_in(folder, |path| File::create_new(path))?;
        if let Ok(old) = target.metadata() {
            ensure!(old.is_file(), "it is not a regular file");
            ensure!(!old.permissions().readonly(), "it is read-only");
            temporary.as_file().set_permissions(old.permissions())?;
        }
        let mut writer = BufWriter::new(temporary.as_file());
        write(&mut writer)?;
        writer.into_inner().map_err(|error| error.into_error())?.sync_all()?;
        temporary.persist(&target).map_err(|failure| failure.error)?;
        Ok(())
    };
    attempt().with_context(|| format!("cannot write {path:?}"))
}
