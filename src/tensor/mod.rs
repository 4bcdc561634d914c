//! Element types, shapes and dense host tensors.

mod allowance;
mod dtype;
mod heap;
mod host_memory;
mod number;

use std::fmt;

pub(crate) use allowance::{Allowance, Balance, Debit, PlanDebit};
pub use dtype::{DType, Element};
pub use heap::{Allocator, MemoryUsage};
pub(crate) use heap::{Charge, Heap, HeapScope, Loan};
pub(crate) use host_memory::{ALIGNMENT, HostMemory};
pub(crate) use number::Number;
use smallvec::SmallVec;

use crate::error::{Result, error};

/// The most axes that a tensor may have.
pub const MAX_RANK: usize = 8;
/// The most elements that a tensor may have. Sizes and offsets in bytes then cannot overflow.
const MAX_ELEMENTS: u64 = if usize::BITS >= 64 { 1 << 40 } else { 1 << 27 };

/// One value per axis, outermost first.
pub(crate) type PerAxis<T> = SmallVec<[T; MAX_RANK]>;
pub(crate) type Dims = PerAxis<usize>;

/// The number of elements in a tensor of this shape, or an error if the shape passes a limit.
///
/// An empty axis counts as 1 against the limit, so the product of any subset of the axes is safe to compute.
pub(crate) fn element_count(dims: &[usize]) -> Result<usize> {
    if dims.len() > MAX_RANK {
        return Err(error!(InvalidSize, "a tensor has {} axes; the limit is {MAX_RANK}", dims.len()));
    }
    if dims.iter().fold(1u64, |count, &size| count.saturating_mul(size.max(1) as u64)) > MAX_ELEMENTS {
        return Err(error!(InvalidSize, "shape {dims:?} passes the limit of {MAX_ELEMENTS} elements"));
    }
    Ok(dims.iter().product())
}

/// A stable sort of a few items, such as axes. Each use of the standard one adds several kilobytes to the library.
pub(crate) fn sort_few<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    for next in 1..items.len() {
        let mut at = next;
        while at > 0 && key(&items[at]) < key(&items[at - 1]) {
            items.swap(at, at - 1);
            at -= 1;
        }
    }
}

/// Allocates `needed` bytes in place of a block of `old`, and some more if it can: a decoder's needs grow with each token.
pub(crate) fn grow<T>(old: usize, needed: usize, mut allocate: impl FnMut(usize) -> Result<T>) -> Result<T> {
    match old + old / 4 {
        ample if ample > needed => allocate(ample).or_else(|_| allocate(needed)),
        _ => allocate(needed),
    }
}

/// A dense, row-major tensor that owns its host memory.
pub struct Tensor {
    dtype: DType,
    dims: Dims,
    data: HostMemory,
}

impl Tensor {
    /// A tensor filled with zeros.
    pub fn zeros(dtype: DType, dims: &[usize]) -> Result<Self> {
        let data = HostMemory::zeroed(element_count(dims)? * dtype.size())?;
        Ok(Self { dtype, dims: dims.into(), data })
    }

    /// Copies little-endian elements, which must fill the shape exactly.
    pub fn from_bytes(dtype: DType, dims: &[usize], bytes: &[u8]) -> Result<Self> {
        check_byte_count(dtype, dims, bytes.len())?;
        Ok(Self { dtype, dims: dims.into(), data: HostMemory::copy_of(bytes)? })
    }

    /// Copies `values`, which must fill the shape exactly.
    pub fn from_slice<T: Element>(dims: &[usize], values: &[T]) -> Result<Self> {
        Self::from_bytes(T::DTYPE, dims, bytemuck::cast_slice(values))
    }

    /// The element type.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The size of each axis, outermost first.
    pub fn dims(&self) -> &[usize] {
        &self.dims
    }

    /// The elements as bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.data
    }

    /// The elements as bytes, for writing.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.data
    }

    /// The elements, if they have type `T`.
    pub fn values<T: Element>(&self) -> Result<&[T]> {
        if T::DTYPE != self.dtype {
            return Err(error!(InvalidValue, "the tensor holds {}, not {}", self.dtype, T::DTYPE));
        }
        Ok(bytemuck::cast_slice(&self.data))
    }

    /// The elements of any type, converted to f64.
    pub fn iter_f64(&self) -> impl ExactSizeIterator<Item = f64> + Clone {
        self.numbers().map(Number::to_f64)
    }

    fn numbers(&self) -> impl ExactSizeIterator<Item = Number> + Clone {
        self.data.chunks_exact(self.dtype.size()).map(|bytes| Number::from_bytes(self.dtype, bytes))
    }

    /// A copy with another element type, converted as ONNX's Cast does.
    pub fn cast(&self, dtype: DType) -> Result<Self> {
        let mut converted = Self::zeros(dtype, &self.dims)?;
        converted.data.chunks_exact_mut(dtype.size()).zip(self.numbers()).for_each(|(to, from)| from.store(dtype, to));
        Ok(converted)
    }
}

impl fmt::Debug for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tensor({}{:?})", self.dtype, self.dims)
    }
}

/// The type, the shape and the values; of many, the first and last few, the range and how many are NaN.
impl fmt::Display for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const AT_EACH_END: usize = 4;
        let (numbers, text) = (self.numbers(), |number: Number| number.text(self.dtype));
        let list = |skip, count| Vec::from_iter(numbers.clone().skip(skip).take(count).map(text)).join(", ");
        write!(f, "{}{:?} = ", self.dtype, self.dims)?;
        if numbers.len() <= 2 * AT_EACH_END {
            return write!(f, "[{}]", list(0, numbers.len()));
        }
        write!(f, "[{}, ..., {}]", list(0, AT_EACH_END), list(numbers.len() - AT_EACH_END, AT_EACH_END))?;
        let ordered = numbers.clone().filter(|number| !number.to_f64().is_nan());
        let by_value = |a: &Number, b: &Number| a.to_f64().total_cmp(&b.to_f64());
        if let Some((least, most)) = ordered.clone().min_by(by_value).zip(ordered.clone().max_by(by_value)) {
            write!(f, " from {} to {}", text(least), text(most))?;
        }
        match numbers.len() - ordered.count() {
            0 => Ok(()),
            count => write!(f, " with {count} NaN"),
        }
    }
}

/// Checks that `bytes` is exactly the size of a dense tensor.
pub(crate) fn check_byte_count(dtype: DType, dims: &[usize], bytes: usize) -> Result<()> {
    let needed = element_count(dims)? * dtype.size();
    if bytes != needed {
        return Err(error!(InvalidSize, "{dtype}{dims:?} takes {needed} bytes, but the data has {bytes}"));
    }
    Ok(())
}
