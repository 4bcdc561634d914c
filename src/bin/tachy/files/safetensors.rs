//! .safetensors files, one tensor at a time: the length of a JSON header, the header, and the values.

use std::cmp::Reverse;
use std::io::{Read, Seek, Write};

use anyhow::{Context, Result};
use safetensors::tensor::{Metadata, TensorInfo};
use tachy::weights::{from_safetensors, to_safetensors};
use tachy::{DType, Tensor};

use super::{Stored, read_at};

const LENGTH_BYTES: u64 = 8;

pub fn recognises(start: &[u8]) -> bool {
    start.get(LENGTH_BYTES as usize) == Some(&b'{')
}

pub fn open<'a>(mut file: impl Read + Seek + 'a) -> Result<Stored<'a>> {
    let mut read_header = || {
        let length: u64 = bytemuck::pod_read_unaligned(&read_at(&mut file, 0, LENGTH_BYTES)?);
        let header: Metadata = serde_json::from_slice(&read_at(&mut file, LENGTH_BYTES, length)?)?;
        read_at(&mut file, (LENGTH_BYTES + length).saturating_add(header.data_len() as u64), 0)?;
        anyhow::Ok((header, LENGTH_BYTES + length))
    };
    let (header, start) = read_header().context("truncated or not a .safetensors file")?;
    let mut all: Vec<_> = header.tensors().into_iter().map(|(name, info)| (name, info.clone())).collect();
    all.sort_by(|(a, _), (b, _)| a.cmp(b));
    let (names, infos): (Vec<_>, Vec<_>) = all.into_iter().unzip();
    let read = move |index: usize| {
        let TensorInfo { dtype, shape, data_offsets: (first, end) } = &infos[index];
        let bytes = read_at(&mut file, start + *first as u64, (end - first) as u64)?;
        Ok(Tensor::from_bytes(from_safetensors(*dtype)?, shape, &bytes)?)
    };
    Ok(Stored { names, read: Box::new(read) })
}

/// `read` gives the tensor that has this position in `listed`.
pub fn write(
    mut file: impl Write,
    listed: &[(&str, DType, &[usize])],
    mut read: impl FnMut(usize) -> Result<Tensor>,
) -> Result<()> {
    // Wide types go first, which keeps every tensor aligned.
    let mut order: Vec<_> = (0..listed.len()).collect();
    order.sort_by_key(|&index| Reverse(listed[index].1.size()));
    let mut end = 0;
    let describe = |&index: &usize| {
        let ((name, dtype, dims), first) = (listed[index], end);
        end += dims.iter().product::<usize>() * dtype.size();
        (name.to_owned(), TensorInfo { dtype: to_safetensors(dtype), shape: dims.into(), data_offsets: (first, end) })
    };
    let mut header = serde_json::to_vec(&Metadata::new(None, order.iter().map(describe).collect())?)?;
    header.resize(header.len().next_multiple_of(LENGTH_BYTES as usize), b' ');
    file.write_all(&(header.len() as u64).to_le_bytes())?;
    file.write_all(&header)?;
    order.into_iter().try_for_each(|index| Ok(file.write_all(read(index)?.bytes())?))
}
