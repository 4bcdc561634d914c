//! NumPy's .npy arrays, and .npz archives of them.

use std::borrow::Borrow;
use std::collections::HashSet;
use std::io::{Read, Seek, Write};

use anyhow::{Context, Result, ensure};
use npyz::{Endianness, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};
use tachy::{DType, Tensor};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::Stored;

/// NumPy's name for a type, without the byte order. It has none for bf16.
fn type_code(dtype: DType) -> Option<String> {
    let kind = match dtype {
        DType::BF16 => return None,
        DType::Bool => 'b',
        _ if dtype.is_float() => 'f',
        _ if dtype.is_signed_integer() => 'i',
        _ => 'u',
    };
    Some(format!("{kind}{}", dtype.size()))
}

/// What becomes of an array of complex numbers.
#[derive(Clone, Copy, PartialEq)]
pub enum Complex {
    Refused,
    /// It gains a last axis of 2, as in a trace.
    Split,
}

pub fn read_array(mut reader: impl Read, complex: Complex) -> Result<Tensor> {
    let header = NpyHeader::from_reader(&mut reader).context("truncated or not an .npy file")?;
    let unsupported =
        || format!("element type {} is not a boolean or a real number of up to 64 bits", header.dtype().descr());
    let npyz::DType::Plain(stored) = header.dtype() else { anyhow::bail!(unsupported()) };
    let is_split = complex == Complex::Split && stored.type_char() == TypeChar::Complex;
    let (kind, parts) = if is_split { (TypeChar::Float, 2) } else { (stored.type_char(), 1) };
    let code = Some(format!("{kind}{}", stored.size_field() / parts));
    let dtype = DType::ALL.into_iter().find(|&dtype| type_code(dtype) == code).with_context(unsupported)?;
    let mut dims = header.shape().iter().map(|&size| size.try_into()).collect::<Result<Vec<usize>, _>>()?;
    dims.extend(is_split.then_some(2));

    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 / dtype.size() as u64 / parts >= header.len(), "the {dtype}{dims:?} array is truncated");
    if stored.endianness() == Endianness::Big {
        bytes.chunks_exact_mut(dtype.size()).for_each(<[u8]>::reverse);
    }
    if header.order() == Order::Fortran {
        let strides = header.strides().iter().map(|&stride| stride.saturating_mul(parts) as isize);
        let strides: Vec<_> = strides.chain(is_split.then_some(1)).collect();
        return Ok(tachy::trace::from_strided(dtype, &dims, &strides, &bytes)?);
    }
    Ok(Tensor::from_bytes(dtype, &dims, &bytes)?)
}

/// What must not stand in a zip file's names, where it could lead out of a folder or end the name, and what does.
const ESCAPES: [(&str, &str); 3] = [("../", "%2E%2E/"), ("..\\", "%2E%2E\\"), ("\0", "%00")];

pub fn open_archive<'a>(file: impl Read + Seek + 'a, complex: Complex) -> Result<Stored<'a>> {
    let mut zip = ZipArchive::new(file).context("truncated or not an .npz file")?;
    let (mut names, mut entries) = (Vec::new(), Vec::new());
    for index in 0..zip.len() {
        if let Some(name) = zip.by_index_raw(index)?.name()?.strip_suffix(".npy") {
            names.push(ESCAPES.iter().fold(name.to_owned(), |name, (plain, escaped)| name.replace(escaped, plain)));
            entries.push(index);
        }
    }
    let foreign = "this zip file holds no .npy array; from PyTorch, save a .safetensors file and not with torch.save";
    ensure!(zip.is_empty() || !names.is_empty(), foreign);
    Ok(Stored { names, read: Box::new(move |index| read_array(zip.by_index(entries[index])?, complex)) })
}

fn write_array(mut writer: impl Write, tensor: &Tensor) -> Result<()> {
    let Some(code) = type_code(tensor.dtype()) else { return write_array(writer, &tensor.cast(DType::F32)?) };
    let order = if tensor.dtype().size() == 1 { '|' } else { '<' };
    let dtype = npyz::DType::Plain(format!("{order}{code}").parse()?);
    let shape: Vec<_> = tensor.dims().iter().map(|&size| size as u64).collect();
    WriteOptions::new_header_only().dtype(dtype).shape(&shape).writer(&mut writer).write_header_only()?;
    Ok(writer.write_all(tensor.bytes())?)
}

/// Holds one tensor at a time. A name that repeats is written once: a model may list a tensor as several outputs.
pub fn write_archive<'a>(
    writer: impl Write + Seek,
    tensors: impl Iterator<Item = Result<(&'a str, impl Borrow<Tensor>)>>,
) -> Result<()> {
    let (mut zip, mut written) = (ZipWriter::new(writer), HashSet::new());
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
    for named in tensors {
        let (name, tensor) = named?;
        if written.insert(name) {
            let entry =
                ESCAPES.iter().fold(format!("{name}.npy"), |name, (plain, escaped)| name.replace(plain, escaped));
            ensure!(entry.len() <= u16::MAX.into(), "a name of {} bytes is too long for an .npz file", name.len());
            zip.start_file(entry, options)?;
            write_array(&mut zip, tensor.borrow())?;
        }
    }
    zip.finish()?;
    Ok(())
}
