//! Element types and tensors as C sees them.

use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;

use super::boundary::{array, enum_code, optional_text};
use crate::error::{Error, Result, error};
use crate::executor::{Input, Output};
use crate::program::dims_from_onnx;
use crate::tensor::{DType, Dims, MAX_RANK};

/// The most axes that a tensor may have.
pub const TACHY_MAX_RANK: usize = 8;
const _: () = assert!(TACHY_MAX_RANK == MAX_RANK);

/// The type of a tensor's elements. Values below 1000 are rocBLAS's, where `_r` means real.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum tachy_datatype {
    /// IEEE half precision.
    f16_r = 150,
    /// `float`.
    f32_r = 151,
    /// `double`.
    f64_r = 152,
    /// `tachy_float_complex`, for BLAS only.
    f32_c = 154,
    /// `tachy_double_complex`, for BLAS only.
    f64_c = 155,
    /// `int8_t`.
    i8_r = 160,
    /// `uint8_t`.
    u8_r = 161,
    /// `int32_t`.
    i32_r = 162,
    /// `uint32_t`.
    u32_r = 163,
    /// bfloat16.
    bf16_r = 168,
    /// No type: the model does not state one.
    invalid = 255,
    /// One byte, 0 or 1.
    boolean = 1000,
    /// `int16_t`.
    i16_r = 1001,
    /// `uint16_t`.
    u16_r = 1002,
    /// `int64_t`.
    i64_r = 1003,
    /// `uint64_t`.
    u64_r = 1004,
}

impl From<DType> for tachy_datatype {
    fn from(dtype: DType) -> Self {
        match dtype {
            DType::Bool => Self::boolean,
            DType::U8 => Self::u8_r,
            DType::I8 => Self::i8_r,
            DType::U16 => Self::u16_r,
            DType::I16 => Self::i16_r,
            DType::U32 => Self::u32_r,
            DType::I32 => Self::i32_r,
            DType::U64 => Self::u64_r,
            DType::I64 => Self::i64_r,
            DType::F16 => Self::f16_r,
            DType::BF16 => Self::bf16_r,
            DType::F32 => Self::f32_r,
            DType::F64 => Self::f64_r,
        }
    }
}

pub(super) fn read_dtype(datatype: &MaybeUninit<tachy_datatype>) -> Result<DType> {
    let code = enum_code(datatype);
    let dtype = DType::ALL.into_iter().find(|&dtype| tachy_datatype::from(dtype) as i32 == code);
    dtype.ok_or_else(|| error!(InvalidValue, "{code} is not an element type"))
}

/// A row-major tensor in host or device memory. It describes the memory and does not own it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tachy_tensor {
    /// The input or output that this is, in UTF-8. If null, the position in the array decides.
    pub name: *const c_char,
    /// The element type.
    pub datatype: MaybeUninit<tachy_datatype>,
    /// The number of axes; 0 for a scalar.
    pub rank: usize,
    /// The size of each axis, outermost first.
    pub dims: [i64; TACHY_MAX_RANK],
    /// The first element: any host pointer, or a pointer into memory from `tachy_malloc`. Inputs are only read.
    pub data: *mut c_void,
    /// The bytes available at `data`. It may be more than the tensor takes.
    pub bytes: usize,
    /// The bytes from one index of the first axis, such as a picture's row, to the next; 0 if it is dense. The last
    /// row needs no padding, and an output's bytes between rows are not touched.
    pub row_stride_bytes: usize,
}

impl tachy_tensor {
    pub(super) fn new(name: &CStr, dtype: DType, dims: &[usize], data: *const u8) -> Self {
        let bytes = dims.iter().product::<usize>() * dtype.size();
        let (name, datatype, data) = (name.as_ptr(), MaybeUninit::new(dtype.into()), data.cast_mut().cast());
        let sizes = std::array::from_fn(|axis| dims.get(axis).map_or(0, |&size| size as i64));
        Self { name, datatype, rank: dims.len(), dims: sizes, data, bytes, row_stride_bytes: 0 }
    }

    pub(super) fn set_shape(&mut self, dtype: DType, dims: &[usize]) {
        let Self { datatype, rank, dims, .. } = Self::new(c"", dtype, dims, std::ptr::null());
        (self.datatype, self.rank, self.dims) = (datatype, rank, dims);
    }

    pub(super) fn dtype(&self) -> Result<DType> {
        read_dtype(&self.datatype)
    }

    pub(super) fn dims(&self) -> Result<Dims> {
        let too_many = || error!(InvalidSize, "its rank is {}; the limit is {MAX_RANK}", self.rank);
        dims_from_onnx(self.dims.get(..self.rank).ok_or_else(too_many)?)
    }

    /// # Safety
    /// `name` and `data` are as the fields say, for `'a`.
    pub(super) unsafe fn as_input<'a>(&self) -> Result<Input<'a>> {
        let dims = self.dims()?;
        // SAFETY: for `'a`, `data` holds `bytes` and `name` is null or a C string.
        unsafe {
            let input = Input::from_raw(self.dtype()?, &dims, self.data.cast(), self.bytes);
            Ok(optional_text(self.name, "name")?
                .into_iter()
                .fold(input, Input::named)
                .with_row_stride(self.row_stride_bytes))
        }
    }

    /// # Safety
    /// As for `as_input`, and `data` can be written.
    pub(super) unsafe fn as_output<'a>(&self, position: usize) -> Result<Output<'a>> {
        let stated = ![0, tachy_datatype::invalid as i32].contains(&enum_code(&self.datatype));
        // SAFETY: for `'a`, the `bytes` at `data` are the prediction's to write, and `name` is null or a C string.
        let describe = || unsafe {
            let output = Output::from_raw(stated.then(|| self.dtype()).transpose()?, self.data.cast(), self.bytes);
            Ok(optional_text(self.name, "name")?
                .into_iter()
                .fold(output, Output::named)
                .with_row_stride(self.row_stride_bytes))
        };
        describe().map_err(|error: Error| error.context(format_args!("outputs[{position}]")))
    }
}

/// # Safety
/// `inputs` is null or holds `count` tensors that are as their fields say, for `'a`.
pub(super) unsafe fn read_inputs<'a>(
    inputs: *const tachy_tensor,
    count: usize,
) -> Result<impl Iterator<Item = Result<Input<'a>>>> {
    // SAFETY: the array holds `count` tensors for `'a`.
    Ok(unsafe { array(inputs, count, "inputs") }?.iter().enumerate().map(|(position, tensor)| {
        // SAFETY: each one's name and data last as long.
        unsafe { tensor.as_input() }.map_err(|error| error.context(format_args!("inputs[{position}]")))
    }))
}
