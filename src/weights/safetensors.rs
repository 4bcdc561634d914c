//! The safetensors format.

use safetensors::tensor::TensorInfo;
use safetensors::{Dtype, SafeTensors};

use super::{Entries, Entry};
use crate::error::{Result, error};
use crate::tensor::{DType, element_count};

/// What the format calls an element type.
pub fn to_safetensors(dtype: DType) -> Dtype {
    use Dtype::*;
    [BOOL, U8, I8, U16, I16, U32, I32, U64, I64, F16, BF16, F32, F64][dtype as usize]
}

/// The element type that one of the format's stands for.
pub fn from_safetensors(dtype: Dtype) -> Result<DType> {
    let known = DType::ALL.into_iter().find(|&known| to_safetensors(known) == dtype);
    known.ok_or_else(|| error!(NotImplemented, "element type {dtype} is not supported"))
}

/// The format has no layouts, so a tensor's is the metadata entry `NAME.layout`, if that has a letter for each axis.
pub(super) fn parse(archive: &[u8]) -> Result<Entries> {
    let (header_bytes, header) = SafeTensors::read_metadata(archive)
        .map_err(|cause| error!(InvalidModel, "truncated or not a safetensors file or a TZA archive ({cause})"))?;
    let start = size_of::<u64>() + header_bytes;
    let entry = |name: &str, TensorInfo { dtype, shape, data_offsets: (from, to) }: &TensorInfo| {
        element_count(shape)?;
        let stated = header.metadata().as_ref().and_then(|notes| notes.get(&format!("{name}.layout")));
        let stated = stated.filter(|text| text.len() == shape.len() && text.bytes().all(|c| c.is_ascii_alphabetic()));
        let layout = stated.cloned().unwrap_or_else(|| "x".repeat(shape.len()));
        Ok(Entry { dtype: from_safetensors(*dtype)?, dims: shape[..].into(), layout, bytes: start + from..start + to })
    };
    Ok(header.tensors().into_iter().map(|(name, info)| (name.clone(), entry(&name, info))).collect())
}
