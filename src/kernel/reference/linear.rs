//! The linear kernels written plainly, in f64 with compensated sums.

use num_complex::Complex64;

use crate::kernel::complex::{complex, host_pointer, times};
use crate::kernel::linear::{Array, Factor, Fold, Linear, LinearOp};
use crate::tensor::{DType, Number};

/// # Safety
/// Every address, those of stored factors too, is a host pointer to what the kernel says, and nothing else uses what
/// it writes.
pub unsafe fn run(linear: &Linear) {
    (0..linear.batch).for_each(|member| Member { linear, member }.run());
}

/// The matrix `[h11, h12, h21, h22]` that a `Transform`'s five elements stand for; `None` is the identity.
pub fn transform_matrix([flag, h11, h21, h12, h22]: [f64; 5]) -> Option<[f64; 4]> {
    match flag {
        -2.0 => None,
        ..0.0 => Some([h11, h12, h21, h22]),
        0.0 => Some([1.0, h12, h21, 1.0]),
        _ => Some([h11, 1.0, -1.0, h22]),
    }
}

/// Only `run` makes one, so its contract covers every access.
#[derive(Clone, Copy)]
struct Member<'a> {
    linear: &'a Linear<'a>,
    member: usize,
}

impl Member<'_> {
    fn get(self, array: &Array, row: usize, column: usize) -> Complex64 {
        // SAFETY: see the struct.
        let value = unsafe { array.format.read(array.address(self.member, row, column)) };
        if array.conjugate { value.conj() } else { value }
    }

    fn set(self, array: &Array, row: usize, column: usize, value: Complex64) {
        // SAFETY: see the struct.
        unsafe { array.format.write(array.address(self.member, row, column), value) }
    }

    fn factor(self, factor: Factor) -> Complex64 {
        match factor {
            Factor::Value(value) => complex(value),
            // SAFETY: see the struct.
            Factor::Stored { address, format } => unsafe { format.read(address) },
        }
    }

    /// `factor` times a value that is not computed if the factor is zero.
    fn term(self, factor: Factor, value: impl FnOnce() -> Complex64) -> Complex64 {
        let factor = self.factor(factor);
        if factor == Complex64::ZERO { factor } else { times(factor, value()) }
    }

    fn run(self) {
        let Linear { m, n, op, .. } = *self.linear;
        let elements = || (0..n).flat_map(|column| (0..m).map(move |row| (row, column)));
        let bytes = |array: &Array, row: usize| host_pointer::<u8>(array.address(self.member, row, 0));
        let size = self.linear.format().size();
        match &op {
            LinearOp::Copy { x, out } => {
                // SAFETY: see the struct.
                (0..m).for_each(|row| unsafe { bytes(out, row).copy_from(bytes(x, row), size) })
            }
            LinearOp::Swap { x, y } => (0..m).for_each(|row| {
                // SAFETY: see the struct.
                (0..size).for_each(|byte| unsafe { bytes(x, row).add(byte).swap(bytes(y, row).add(byte)) });
            }),
            LinearOp::Scale { alpha, x } => {
                (0..m).for_each(|row| self.set(x, row, 0, times(self.factor(*alpha), self.get(x, row, 0))));
            }
            LinearOp::Combine { alpha, a, beta, b, out } => elements().for_each(|(row, column)| {
                let terms = [(alpha, a), (beta, b)].map(|(factor, x)| self.term(*factor, || self.get(x, row, column)));
                self.set(out, row, column, terms[0] + terms[1]);
            }),
            LinearOp::Rotate { x, y, c, s } => {
                let (c, s) = (self.factor(*c), self.factor(*s));
                self.rotate(x, y, [c, s, -s.conj(), c]);
            }
            LinearOp::Transform { x, y, h } => {
                if let Some(matrix) = transform_matrix(std::array::from_fn(|row| self.get(h, row, 0).re)) {
                    self.rotate(x, y, matrix.map(Complex64::from));
                }
            }
            LinearOp::Fold { fold, x, out } => self.set(out, 0, 0, self.fold(*fold, x).into()),
            LinearOp::Dot { x, y, out } => {
                self.set(out, 0, 0, sum((0..m).map(|row| product(x, self.get(x, row, 0), self.get(y, row, 0)))));
            }
            LinearOp::Product { k, alpha, a, b, beta, c, out } => elements().for_each(|(row, column)| {
                let dot = || sum((0..*k).map(|at| product(a, self.get(a, row, at), self.get(b, at, column))));
                let alpha = if *k == 0 { Factor::ZERO } else { *alpha };
                let value = if out.format.dtype == DType::I32 {
                    let wrapping = |factor: Factor, value: &dyn Fn() -> Complex64| match self.factor(factor).re as i32 {
                        0 => 0,
                        factor => factor.wrapping_mul(value().re as i64 as i32),
                    };
                    f64::from(wrapping(alpha, &dot).wrapping_add(wrapping(*beta, &|| self.get(c, row, column)))).into()
                } else {
                    self.term(alpha, dot) + self.term(*beta, || self.get(c, row, column))
                };
                self.set(out, row, column, value);
            }),
        }
    }

    fn rotate(self, x: &Array, y: &Array, matrix: [Complex64; 4]) {
        for row in 0..self.linear.m {
            let (first, second) = (self.get(x, row, 0), self.get(y, row, 0));
            self.set(x, row, 0, times(matrix[0], first) + times(matrix[1], second));
            self.set(y, row, 0, times(matrix[2], first) + times(matrix[3], second));
        }
    }

    fn fold(self, fold: Fold, x: &Array) -> f64 {
        let values = (0..self.linear.m).map(|row| self.get(x, row, 0));
        let parts = values.clone().flat_map(|value| [value.re.abs(), value.im.abs()]);
        match fold {
            Fold::Sum => sum(parts.map(Complex64::from)).re,
            Fold::Norm if parts.clone().any(f64::is_nan) => f64::NAN,
            Fold::Norm => match parts.clone().fold(0.0, f64::max) {
                scale if scale == 0.0 || scale.is_infinite() => scale,
                scale => scale * sum(parts.map(|part| (part / scale).powi(2).into())).re.sqrt(),
            },
            Fold::Largest | Fold::Smallest => {
                let sign = if fold == Fold::Largest { 1.0 } else { -1.0 };
                let magnitudes =
                    values.map(|value| sign * Number::Float(value.l1_norm()).cast(x.format.dtype).to_f64());
                let better = |best: (f64, usize), next: (f64, usize)| {
                    if next.0 > best.0 || (next.0.is_nan() && !best.0.is_nan()) { next } else { best }
                };
                magnitudes.zip(1..).reduce(better).map_or(0.0, |(_, position)| position as f64)
            }
        }
    }
}

/// Real arrays have no imaginary part for an infinity to turn into NaN.
fn product(array: &Array, a: Complex64, b: Complex64) -> Complex64 {
    if array.format.complex { a * b } else { (a.re * b.re).into() }
}

/// Carries each addition's rounding error along, so that it is an oracle for f64 too.
fn sum(values: impl Iterator<Item = Complex64>) -> Complex64 {
    let (total, lost) = values.fold((Complex64::ZERO, Complex64::ZERO), |(total, lost), value| {
        let next = total + value;
        let taken = next - total;
        (next, lost + (total - (next - taken)) + (value - taken))
    });
    if total.is_finite() { total + lost } else { total }
}
