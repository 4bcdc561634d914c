//! A few numbers that stand for a tensor's values.

use half::{bf16, f16};
use prost::Message;

use crate::tensor::{DType, Number, Tensor};

/// How many elements are widened at a time.
pub(super) const BLOCK: usize = 1024;
/// The least magnitude that rounds to infinity in half precision.
const F16_OVERFLOW: f64 = 65520.0;

/// A summary of a tensor. The range, mean and root mean square are those of its finite elements, and NaN without any.
#[derive(Clone, Copy, PartialEq, Message)]
pub struct Statistics {
    /// The lowest value.
    #[prost(double, tag = "1")]
    pub min: f64,
    /// The highest value.
    #[prost(double, tag = "2")]
    pub max: f64,
    /// The mean.
    #[prost(double, tag = "3")]
    pub mean: f64,
    /// The root of the mean square.
    #[prost(double, tag = "4")]
    pub rms: f64,
    /// How many elements are NaN.
    #[prost(uint64, tag = "5")]
    pub nans: u64,
    /// How many are infinite.
    #[prost(uint64, tag = "6")]
    pub infinities: u64,
    /// How many are finite, but would not be in half precision.
    #[prost(uint64, tag = "7")]
    pub f16_overflows: u64,
}

impl Statistics {
    /// Summarises `tensor`.
    pub fn of(tensor: &Tensor) -> Self {
        Self::of_bytes(tensor.dtype(), tensor.bytes())
    }

    pub(super) fn of_bytes(dtype: DType, bytes: &[u8]) -> Self {
        let (mut min, mut max, mut sum, mut squares) = (f64::INFINITY, f64::NEG_INFINITY, 0.0, 0.0);
        let (mut nans, mut infinities, mut f16_overflows) = (0, 0, 0);
        let mut wide = [0.0; BLOCK];
        for block in bytes.chunks(BLOCK * dtype.size()) {
            for &value in widen(dtype, block, &mut wide) {
                if value.is_finite() {
                    (min, max) = (if value < min { value } else { min }, if value > max { value } else { max });
                    (sum, squares) = (sum + value, squares + value * value);
                    f16_overflows += u64::from(value.abs() >= F16_OVERFLOW);
                } else if value.is_nan() {
                    nans += 1;
                } else {
                    infinities += 1;
                }
            }
        }
        let finite = ((bytes.len() / dtype.size()) as u64 - nans - infinities) as f64;
        let (min, max) = if min <= max { (min, max) } else { (f64::NAN, f64::NAN) };
        Self { min, max, mean: sum / finite, rms: (squares / finite).sqrt(), nans, infinities, f16_overflows }
    }
}

/// Converts at most a block of elements, which need no alignment.
pub(super) fn widen<'a>(dtype: DType, bytes: &[u8], wide: &'a mut [f64; BLOCK]) -> &'a [f64] {
    fn each<const SIZE: usize>(bytes: &[u8], wide: &mut [f64], convert: impl Fn([u8; SIZE]) -> f64) {
        wide.iter_mut().zip(bytes.as_chunks().0).for_each(|(to, from)| *to = convert(*from));
    }
    match dtype {
        DType::F32 => each(bytes, wide, |bits| f32::from_le_bytes(bits).into()),
        DType::F16 => each(bytes, wide, |bits| f16::from_le_bytes(bits).into()),
        DType::BF16 => each(bytes, wide, |bits| bf16::from_le_bytes(bits).into()),
        _ => {
            let numbers = bytes.chunks_exact(dtype.size()).map(|bits| Number::from_bytes(dtype, bits));
            wide.iter_mut().zip(numbers).for_each(|(to, number)| *to = number.to_f64());
        }
    }
    &wide[..bytes.len() / dtype.size()]
}
