//! NumPy's .npy arrays, and .npz archives of them.

use std::collections::HashSet;
use std::io::{Cursor, Read, Seek, Write};

use anyhow::{Context, Result, ensure};
use npyz::{Endianness, NpyHeader, Order, WriteOptions, WriterBuilder};
use tachy::{DType, Tensor};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::Archive;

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

pub fn read_array(mut reader: impl Read) -> Result<Tensor> {
    let header = NpyHeader::from_reader(&mut reader).context("truncated or not an .npy file")?;
    let unsupported = || format!("element type {} is not a real number or a boolean", header.dtype().descr());
    let npyz::DType::Plain(stored) = header.dtype() else { anyhow::bail!(unsupported()) };
    let code = Some(format!("{}{}", stored.type_char(), stored.size_field()));
    let dtype = DType::ALL.into_iter().find(|&dtype| type_code(dtype) == code).with_context(unsupported)?;
    let dims = header.shape().iter().map(|&size| size.try_into()).collect::<Result<Vec<usize>, _>>()?;

    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 / dtype.size() as u64 >= header.len(), "the {dtype}{dims:?} array is truncated");
    if stored.endianness() == Endianness::Big {
        bytes.chunks_exact_mut(dtype.size()).for_each(<[u8]>::reverse);
    }
    let mut tensor = Tensor::from_bytes(dtype, &dims, &bytes)?;
    if header.order() == Order::Fortran {
        for (index, element) in tensor.bytes_mut().chunks_exact_mut(dtype.size()).enumerate() {
            let step = |(rest, at), (size, &stride): (&usize, &u64)| (rest / size, at + rest % size * stride as usize);
            let (_, position) = dims.iter().zip(header.strides()).rfold((index, 0), step);
            element.copy_from_slice(&bytes[position * dtype.size()..][..dtype.size()]);
        }
    }
    Ok(tensor)
}

pub fn read_archive(bytes: &[u8]) -> Result<Archive> {
    let mut zip = ZipArchive::new(Cursor::new(bytes))?;
    let mut arrays = Vec::new();
    for index in 0..zip.len() {
        let entry = zip.by_index(index)?;
        if let Some(name) = entry.name()?.strip_suffix(".npy").map(str::to_owned) {
            arrays.push((name, read_array(entry)));
        }
    }
    Ok(arrays)
}

fn write_array(mut writer: impl Write, tensor: &Tensor) -> Result<()> {
    let Some(code) = type_code(tensor.dtype()) else { return write_array(writer, &tensor.cast(DType::F32)?) };
    let order = if tensor.dtype().size() == 1 { '|' } else { '<' };
    let dtype = npyz::DType::Plain(format!("{order}{code}").parse()?);
    let shape: Vec<_> = tensor.dims().iter().map(|&size| size as u64).collect();
    WriteOptions::new_header_only().dtype(dtype).shape(&shape).writer(&mut writer).write_header_only()?;
    Ok(writer.write_all(tensor.bytes())?)
}

/// A name that repeats is written once: a model may list one tensor as several outputs.
pub fn write_archive(writer: impl Write + Seek, tensors: &[(&str, &Tensor)]) -> Result<()> {
    let (mut zip, mut written) = (ZipWriter::new(writer), HashSet::new());
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
    for (name, tensor) in tensors.iter().filter(|(name, _)| written.insert(*name)) {
        zip.start_file(format!("{name}.npy"), options)?;
        write_array(&mut zip, tensor)?;
    }
    zip.finish()?;
    Ok(())
}
