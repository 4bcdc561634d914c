//! The file formats that the command reads and writes.

pub mod numpy;
mod picture;

use std::fs::{self, File};
use std::io::BufWriter;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use image::DynamicImage;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use tachy::{DType, Tensor};

pub enum Contents {
    /// With the name that the file gives it, if any.
    Tensor(Option<String>, Tensor),
    Picture(DynamicImage),
    Archive(Archive),
}

/// Tensors by name. One that cannot be read matters only if it is wanted.
pub type Archive = Vec<(String, Result<Tensor>)>;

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
        "npy" => Contents::Tensor(None, numpy::read_array(&bytes[..])?),
        "pb" => Tensor::from_onnx_bytes(&bytes).map(|(name, tensor)| Contents::Tensor(Some(name), tensor))?,
        "png" | "jpg" | "jpeg" => Contents::Picture(picture::read(&bytes).context("cannot decode the picture")?),
        "npz" => Contents::Archive(numpy::read_archive(&bytes).context("truncated or not an .npz file")?),
        "safetensors" => Contents::Archive(read_safetensors(&bytes).context("truncated or not a .safetensors file")?),
        _ => bail!("an input's name must end in .npy, .npz, .safetensors, .pb, .png, .jpg or .jpeg"),
    })
}

fn read_safetensors(bytes: &[u8]) -> Result<Archive> {
    let tensor = |view: TensorView| {
        let dtype = match view.dtype() {
            Dtype::BOOL => DType::Bool,
            Dtype::U8 => DType::U8,
            Dtype::I8 => DType::I8,
            Dtype::U16 => DType::U16,
            Dtype::I16 => DType::I16,
            Dtype::U32 => DType::U32,
            Dtype::I32 => DType::I32,
            Dtype::U64 => DType::U64,
            Dtype::I64 => DType::I64,
            Dtype::F16 => DType::F16,
            Dtype::BF16 => DType::BF16,
            Dtype::F32 => DType::F32,
            Dtype::F64 => DType::F64,
            other => bail!("element type {other} is not supported"),
        };
        Ok(Tensor::from_bytes(dtype, view.shape(), view.data())?)
    };
    let mut views = SafeTensors::deserialize(bytes)?.tensors();
    views.sort_by(|(a, _), (b, _)| a.cmp(b));
    Ok(views.into_iter().map(|(name, view)| (name, tensor(view))).collect())
}

/// A label on each line.
pub fn read_labels(path: &Path) -> Result<Vec<String>> {
    let text = fs::read_to_string(path).with_context(|| format!("{path:?}: cannot read the labels"))?;
    Ok(text.trim_start_matches('\u{feff}').trim_end().lines().map(|line| line.trim().to_owned()).collect())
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
