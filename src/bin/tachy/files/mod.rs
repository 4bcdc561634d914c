//! The file formats that the command reads and writes.

pub mod numpy;
pub mod output;
pub mod picture;
pub mod safetensors;
pub mod text;
pub mod whisper;

use std::io::{Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use image::DynamicImage;
use tachy::Tensor;
use tachy::weights::reject_placeholder;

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

/// Refuses a file that is empty, or that a checkout or a download has left in the real one's place.
pub fn check_start(start: &[u8]) -> Result<()> {
    ensure!(!start.is_empty(), "the file is empty (0 bytes)");
    Ok(reject_placeholder(start)?)
}

/// Errors do not name the file.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let bytes = std::fs::read(path).context("cannot read the file")?;
    check_start(&bytes).map(|()| bytes)
}

/// An input of a model. Errors do not name the file.
pub fn read(path: &Path) -> Result<Contents> {
    let bytes = read_bytes(path)?;
    Ok(match extension(path).as_str() {
        "npy" => Contents::Tensor(None, numpy::read_array(&bytes[..], Complex::Refused)?),
        "pb" => Tensor::from_onnx_bytes(&bytes).map(|(name, tensor)| Contents::Tensor(Some(name), tensor))?,
        "png" | "jpg" | "jpeg" => Contents::Picture(picture::read(&bytes)?),
        "npz" => Contents::Archive(numpy::open_archive(Cursor::new(&bytes), Complex::Refused)?.read_all()),
        "safetensors" => Contents::Archive(safetensors::open(Cursor::new(&bytes))?.read_all()),
        _ => bail!("an input's name must end in .npy, .npz, .safetensors, .pb, .png, .jpg or .jpeg"),
    })
}
