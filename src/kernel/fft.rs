//! Short Fourier transforms. Operators compose the long ones, and those of awkward lengths, from these.

use smallvec::{SmallVec, smallvec};

use super::{Compound, View};
use crate::tensor::{DType, Dims};

/// The longest transform. Two copies of it fill the shared memory that every GPU has.
pub const MAX_LEN: usize = 1024;
/// No prime factor of a length may be larger.
pub const MAX_RADIX: usize = 61;

/// Gives `[rows.., bins, 2]`: the real and the imaginary part of `Σ x[j] * roots[j * bin % len]`, for the first bins.
#[derive(Clone, Debug)]
pub struct Fft {
    /// `[rows.., inputs, parts]` of f32 or f64, with one part if it is real. It has 1 to `len` inputs.
    pub x: View,
    /// Dense `[2, len]`: the powers of `e^(±2πi / len)`, as [`root`] gives them.
    pub roots: View,
}

impl Fft {
    pub fn len(&self) -> usize {
        self.roots.dims[1]
    }

    /// The inputs of one row, and the parts of each.
    pub fn row_dims(&self) -> [usize; 2] {
        *self.x.dims.last_chunk().expect("it has inputs and parts")
    }
}

/// The radix of each stage, unless `len` has too large a prime factor.
///
/// The even ones come last, which keeps the middle bin of a real signal exactly real.
pub fn radices(len: usize) -> Option<Dims> {
    let (twos, mut radices) = (len.trailing_zeros() as usize, Dims::new());
    let mut rest = len >> twos;
    for factor in (3..=MAX_RADIX).step_by(2) {
        while rest.is_multiple_of(factor) {
            radices.push(factor);
            rest /= factor;
        }
    }
    radices.extend(std::iter::repeat_n(2, twos % 2).chain(std::iter::repeat_n(4, twos / 2)));
    (rest == 1).then_some(radices)
}

/// The real (0) or the imaginary (1) part of `e^(-2πi power / len)`, or of its conjugate. It is exact on the axes.
pub fn root(power: u64, len: usize, inverse: bool, part: usize) -> f64 {
    let (quarters, len) = (4 * (power % len as u64), len as u64);
    let angle = std::f64::consts::FRAC_PI_2 * (quarters % len) as f64 / len as f64;
    match (quarters / len + part as u64 * if inverse { 3 } else { 1 }) % 4 {
        0 => angle.cos(),
        1 => -angle.sin(),
        2 => -angle.cos(),
        _ => angle.sin(),
    }
}

impl Compound for Fft {
    fn name(&self) -> &'static str {
        "fft"
    }

    fn views(&self) -> SmallVec<[&View; 3]> {
        smallvec![&self.x, &self.roots]
    }

    fn views_mut(&mut self) -> SmallVec<[&mut View; 3]> {
        smallvec![&mut self.x, &mut self.roots]
    }

    fn dtype(&self) -> DType {
        self.x.dtype
    }

    fn depth(&self) -> usize {
        self.row_dims().iter().product()
    }

    fn flops(&self) -> usize {
        3 * self.len().ilog2() as usize
    }
}
