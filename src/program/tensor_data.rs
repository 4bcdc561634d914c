//! ONNX's element types, and its ways of storing a tensor.

use prost::Message;

use super::{Constant, ExternalFiles, Source, Storage, proto};
use crate::error::{Result, error};
use crate::tensor::{Allowance, DType, Dims, HostMemory, Tensor, element_count};

/// A type's `TensorProto.DataType` value.
pub fn dtype_to_onnx(dtype: DType) -> i32 {
    match dtype {
        DType::F32 => 1,
        DType::U8 => 2,
        DType::I8 => 3,
        DType::U16 => 4,
        DType::I16 => 5,
        DType::I32 => 6,
        DType::I64 => 7,
        DType::Bool => 9,
        DType::F16 => 10,
        DType::F64 => 11,
        DType::U32 => 12,
        DType::U64 => 13,
        DType::BF16 => 16,
    }
}

pub fn dtype_from_onnx(code: i64) -> Result<DType> {
    DType::ALL.into_iter().find(|&dtype| i64::from(dtype_to_onnx(dtype)) == code).ok_or_else(|| match code {
        ..=0 => error!(InvalidModel, "{code} is not an element type"),
        8 => error!(NotImplemented, "string tensors are not supported"),
        14 | 15 => error!(NotImplemented, "complex tensors are not supported"),
        _ => error!(NotImplemented, "elements under 16 bits of ONNX type {code} are not supported"),
    })
}

pub fn dims_from_onnx(sizes: &[i64]) -> Result<Dims> {
    let dims = sizes.iter().map(|&size| usize::try_from(size)).collect::<Result<Dims, _>>();
    let dims = dims.map_err(|_| error!(InvalidSize, "shape {sizes:?} has a negative size"))?;
    element_count(&dims)?;
    Ok(dims)
}

pub struct TensorReader {
    pub model: Source,
    pub external: ExternalFiles,
}

impl TensorReader {
    pub fn dense(&mut self, tensor: &proto::Tensor) -> Result<Constant> {
        let (dtype, dims) = (dtype_from_onnx(tensor.data_type.into())?, dims_from_onnx(&tensor.dims)?);
        if tensor.data_location == proto::Tensor::EXTERNAL {
            let data = self.external.read(&tensor.external_data, element_count(&dims)? * dtype.size())?;
            return Constant::dense(dtype, &dims, Storage::borrowed(data));
        }
        if !tensor.raw_data.is_empty() {
            return Constant::dense(dtype, &dims, Storage::borrowed(self.model.part(tensor.raw_data.clone())));
        }
        match dtype {
            DType::F32 => Constant::from_bits(dtype, &dims, tensor.float_data.iter().map(|x| x.to_bits().into())),
            DType::F64 => Constant::from_bits(dtype, &dims, tensor.double_data.iter().map(|x| x.to_bits())),
            DType::I64 => Constant::from_bits(dtype, &dims, tensor.int64_data.iter().map(|&x| x as u64)),
            DType::U32 | DType::U64 => Constant::from_bits(dtype, &dims, tensor.uint64_data.iter().copied()),
            _ => Constant::from_bits(dtype, &dims, tensor.int32_data.iter().map(|&x| x as u64)),
        }
    }

    /// Indices are either row-major positions, or one coordinate for each axis.
    pub fn sparse(&mut self, tensor: &proto::SparseTensor) -> Result<Constant> {
        let dims = dims_from_onnx(&tensor.dims)?;
        let (values, indices) = (self.dense(&tensor.values)?, self.dense(&tensor.indices)?);
        let (dtype, len) = (values.view.dtype, element_count(&dims)?);
        let axes = if indices.view.rank() == 2 { &dims[..] } else { &[len][..] };
        if indices.view.len() != values.view.len() * axes.len() {
            return Err(error!(InvalidModel, "its sparse values and indices differ in number"));
        }
        Allowance::spend(values.view.len().max(indices.view.len()), size_of::<i64>())?;
        let mut memory = HostMemory::zeroed(len * dtype.size())?;
        let mut coordinates = indices.values().map(|index| index.to_i64());
        for value in values.storage.bytes().chunks_exact(dtype.size()) {
            let position = axes.iter().zip(&mut coordinates).try_fold(0, |position, (&size, index)| {
                usize::try_from(index).ok().filter(|&index| index < size).map(|index| position * size + index)
            });
            let position = position.ok_or_else(|| error!(InvalidModel, "a sparse index is out of range"))?;
            memory[position * dtype.size()..][..dtype.size()].copy_from_slice(value);
        }
        Constant::dense(dtype, &dims, Storage::owned(memory))
    }
}

impl Tensor {
    /// Decodes a serialized `TensorProto`, the `.pb` of ONNX's test data. Also gives its name, which may be empty.
    pub fn from_onnx_bytes(bytes: &[u8]) -> Result<(String, Self)> {
        Source::lend(bytes, |model| {
            let decoded = proto::Tensor::decode(model.bytes.clone());
            let tensor = decoded.map_err(|cause| error!(InvalidValue, "truncated or not an ONNX tensor ({cause})"))?;
            if tensor.data_type == 0 {
                return Err(error!(InvalidValue, "not an ONNX tensor: it states no element type"));
            }
            let Constant { storage, view } =
                TensorReader { model, external: ExternalFiles::default() }.dense(&tensor)?;
            Ok((tensor.name, Self::from_bytes(view.dtype, &view.dims, storage.bytes())?))
        })
    }
}
