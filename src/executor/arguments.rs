//! The tensors that a prediction reads and writes.
#![expect(unsafe_code, reason = "raw memory")]

use std::marker::PhantomData;
use std::time::Duration;

use crate::handle::DeviceBuffer;
use crate::tensor::{DType, Dims, Element, Tensor};

/// A row-major tensor for a prediction to read. Without a name it is matched to an input by its position.
#[derive(Clone, Debug)]
pub struct Input<'a> {
    pub(super) name: Option<&'a str>,
    pub(super) dtype: DType,
    pub(super) dims: Dims,
    pub(super) data: *const u8,
    pub(super) bytes: usize,
    /// Zero if it is dense.
    pub(super) row_stride_bytes: usize,
}

impl<'a> Input<'a> {
    /// Values in host memory.
    pub fn new<T: Element>(dims: &[usize], values: &'a [T]) -> Self {
        // SAFETY: the slice is borrowed for `'a`.
        unsafe { Self::from_raw(T::DTYPE, dims, values.as_ptr().cast(), size_of_val(values)) }
    }

    /// Values at the start of a device's buffer.
    pub fn on_device(dtype: DType, dims: &[usize], buffer: &'a DeviceBuffer) -> Self {
        // SAFETY: the buffer is borrowed for `'a`.
        unsafe { Self::from_raw(dtype, dims, buffer.pointer(), buffer.size()) }
    }

    /// # Safety
    /// `data` is null, or points to `bytes` of host or device memory that nothing changes for `'a`.
    pub(crate) unsafe fn from_raw(dtype: DType, dims: &[usize], data: *const u8, bytes: usize) -> Self {
        Self { name: None, dtype, dims: Dims::from_slice(dims), data, bytes, row_stride_bytes: 0 }
    }

    /// Pads its rows: these bytes lie from one index of the first axis to the next. The last row needs no padding.
    pub fn with_row_stride(self, row_stride_bytes: usize) -> Self {
        Self { row_stride_bytes, ..self }
    }

    /// Says which input this is.
    pub fn named(self, name: &'a str) -> Self {
        Self { name: Some(name), ..self }
    }
}

impl<'a> From<&'a Tensor> for Input<'a> {
    fn from(tensor: &'a Tensor) -> Self {
        Self { dtype: tensor.dtype(), ..Self::new(tensor.dims(), tensor.bytes()) }
    }
}

/// The caller's memory for one output. Without a name it is matched to an output by its position.
#[derive(Debug)]
pub struct Output<'a> {
    pub(super) name: Option<&'a str>,
    /// The type that the caller expects, if it said.
    pub(super) dtype: Option<DType>,
    pub(super) data: *mut u8,
    pub(super) bytes: usize,
    pub(super) row_stride_bytes: usize,
    pub(super) dims: Dims,
    memory: PhantomData<&'a mut [u8]>,
}

impl<'a> Output<'a> {
    /// Host memory with room for at least the output's values, which must have type `T`.
    pub fn new<T: Element>(values: &'a mut [T]) -> Self {
        // SAFETY: the slice is borrowed for `'a`.
        unsafe { Self::from_raw(Some(T::DTYPE), values.as_mut_ptr().cast(), size_of_val(values)) }
    }

    /// Host memory for an output of any type.
    pub fn from_bytes(bytes: &'a mut [u8]) -> Self {
        Self { dtype: None, ..Self::new(bytes) }
    }

    /// The start of a device's buffer.
    pub fn on_device(buffer: &'a mut DeviceBuffer) -> Self {
        // SAFETY: the buffer is borrowed for `'a`.
        unsafe { Self::from_raw(None, buffer.pointer(), buffer.size()) }
    }

    /// # Safety
    /// `data` is null, or points to `bytes` of host or device memory that for `'a` only this prediction uses.
    pub(crate) unsafe fn from_raw(dtype: Option<DType>, data: *mut u8, bytes: usize) -> Self {
        Self { name: None, dtype, data, bytes, row_stride_bytes: 0, dims: Dims::new(), memory: PhantomData }
    }

    /// As [`Input::with_row_stride`]. The bytes between rows are not touched.
    pub fn with_row_stride(self, row_stride_bytes: usize) -> Self {
        Self { row_stride_bytes, ..self }
    }

    /// Says which output this is.
    pub fn named(self, name: &'a str) -> Self {
        Self { name: Some(name), ..self }
    }

    /// The shape that the last prediction wrote.
    pub fn dims(&self) -> &[usize] {
        &self.dims
    }
}

/// The result of a prediction.
#[derive(Debug, Default)]
pub struct Prediction {
    /// In the order of the program's outputs. There are none if the executor keeps its results on the device.
    pub outputs: Vec<Tensor>,
    /// Wall-clock time of the call, with any planning and copying.
    pub elapsed: Duration,
    /// In place of `outputs`, for an asynchronous prediction into the caller's memory, or one into `buffers`.
    pub(crate) delivered: Vec<Delivered>,
    pub(crate) buffers: Vec<DeviceBuffer>,
}

/// An output, and the caller's address for it: zero if it was left out.
#[derive(Debug)]
pub struct Delivered {
    pub dtype: DType,
    pub dims: Dims,
    pub address: usize,
    pub row_stride_bytes: usize,
}

impl Prediction {
    /// Output `index` where it lies, for another prediction to read.
    pub fn as_input(&self, index: usize) -> Option<Input<'_>> {
        let on_device = self.delivered.iter().zip(&self.buffers).nth(index);
        let on_device = on_device.map(|(output, buffer)| Input::on_device(output.dtype, &output.dims, buffer));
        on_device.or_else(|| self.outputs.get(index).map(Input::from))
    }

    /// A few lines for a log: the time, and a line for each output. `names` are those of the program's outputs.
    pub fn describe(&self, names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
        let place = if self.buffers.is_empty() { "in the caller's memory" } else { "on the device" };
        let delivered = self.delivered.iter().map(|Delivered { dtype, dims, address, .. }| {
            format!("{dtype}{dims:?} {}", if *address == 0 { "left out" } else { place })
        });
        let outputs = self.outputs.iter().map(Tensor::to_string).chain(delivered);
        let lines = names.into_iter().zip(outputs).map(|(name, output)| format!("\n{:?}: {output}", name.as_ref()));
        format!("{:.3} ms{}", self.elapsed.as_secs_f64() * 1e3, String::from_iter(lines))
    }
}
