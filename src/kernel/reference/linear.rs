//! The linear kernels written plainly, in f64 with compensated sums.

use num_complex::Complex64;

use crate::kernel::complex::{complex, divide, host_pointer, times};
use crate::kernel::linear::{Array, Factor, Fill, Fold, Linear, LinearOp, Shaped};
use crate::tensor::{DType, Number};

/// # Safety
/// Every address, those of stored factors too, is a host pointer to what the kernel says, and nothing else uses what
/// it writes.
pub unsafe fn run(linear: &Linear) {
    (0..linear.batch).for_each(|member| Member { linear, member }.run());
}

/// Computes one column of a kernel that has a shaped matrix, and gives the addresses that it wrote.
///
/// # Safety
/// As for `run`.
pub unsafe fn run_column(linear: &Linear, member: usize, column: usize) -> Vec<u64> {
    Member { linear, member }.column(column)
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

/// Only `run` and `run_column` make one, so their contract covers every access.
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
            LinearOp::Times { a, b, out } => elements().for_each(|(row, column)| {
                self.set(out, row, column, product(a, self.get(a, row, column), self.get(b, row, column)));
            }),
            _ => (0..n).for_each(|column| _ = self.column(column)),
        }
    }

    /// The elements of a row that are not zeros by their place, each with its column.
    fn row_of(self, a: &Shaped, row: usize) -> impl Iterator<Item = (usize, Complex64)> {
        let (pattern, reach) = (a.pattern, a.pattern.below.max(a.pattern.above));
        let is_stored =
            move |i, j| if a.transposed { pattern.rows(i).contains(&j) } else { pattern.rows(j).contains(&i) };
        let stored = move |row, column| {
            // SAFETY: see the struct.
            let value = unsafe { a.array.format.read(a.address(self.member, row, column)) };
            if a.array.conjugate { value.conj() } else { value }
        };
        (row.saturating_sub(reach)..(row + reach + 1).min(a.size()[1])).filter_map(move |column| {
            let value = match pattern.fill {
                Fill::UnitDiagonal if row == column => Complex64::ONE,
                Fill::Hermitian if row == column => stored(row, row).re.into(),
                _ if is_stored(row, column) => stored(row, column),
                Fill::Symmetric => stored(column, row),
                Fill::Hermitian => stored(column, row).conj(),
                _ => return None,
            };
            Some((column, value))
        })
    }

    /// The solution of `a x = right`.
    fn solve(self, a: &Shaped, mut x: Vec<Complex64>) -> Vec<Complex64> {
        for row in (0..x.len()).map(|step| if a.is_lower() { step } else { self.linear.m - 1 - step }) {
            let (diagonal, others): (Vec<_>, _) = self.row_of(a, row).partition(|(at, _)| *at == row);
            let known = sum(others.into_iter().map(|(at, value)| product(&a.array, value, x[at])));
            x[row] = divide(x[row] - known, diagonal[0].1);
        }
        x
    }

    fn column(self, column: usize) -> Vec<u64> {
        let (rows, format) = (0..self.linear.m, self.linear.format());
        let dot = |a: &Shaped, b: &Array, row| {
            sum(self.row_of(a, row).map(|(at, value)| product(b, value, self.get(b, at, column))))
        };
        let placed = |out: &Array, values: Vec<Complex64>| -> Vec<_> {
            rows.clone().map(|row| out.address(self.member, row, column)).zip(values).collect()
        };
        let results = match &self.linear.op {
            LinearOp::Apply { alpha, a, b, beta, out } => {
                let value =
                    |row| self.term(*alpha, || dot(a, b, row)) + self.term(*beta, || self.get(out, row, column));
                placed(out, rows.clone().map(value).collect())
            }
            LinearOp::Triangular { solves: false, alpha, a, b, out } => {
                placed(out, rows.clone().map(|row| self.term(*alpha, || dot(a, b, row))).collect())
            }
            LinearOp::Triangular { alpha, a, b, out, .. } => {
                let solution = self.solve(a, rows.clone().map(|row| self.get(b, row, column)).collect());
                placed(out, solution.into_iter().map(|value| self.term(*alpha, || value)).collect())
            }
            LinearOp::Invert { a, out } => {
                placed(out, self.solve(a, rows.clone().map(|row| f64::from(row == column).into()).collect()))
            }
            LinearOp::Rank { k, alpha, a, b, twice, beta, out } => {
                let (b, is_hermitian) = (b.unwrap_or(out.mirror(*a)), out.pattern.fill == Fill::Hermitian);
                let term = |row, column| {
                    let terms = (0..*k).map(|at| product(a, self.get(a, row, at), self.get(&b, at, column)));
                    self.term(*alpha, || sum(terms))
                };
                let result = |row| {
                    let (address, mirror) = (out.address(self.member, row, column), twice.then(|| term(column, row)));
                    let mirror = mirror.map_or(Complex64::ZERO, |term| if is_hermitian { term.conj() } else { term });
                    // SAFETY: see the struct.
                    let value = term(row, column) + mirror + self.term(*beta, || unsafe { format.read(address) });
                    (address, if is_hermitian && row == column { value.re.into() } else { value })
                };
                out.pattern.rows(column).map(result).collect()
            }
            _ => unreachable!("it has no shaped matrix"),
        };
        // SAFETY: see the struct.
        results.iter().for_each(|&(address, value)| unsafe { format.write(address, value) });
        results.into_iter().map(|(address, _)| address).collect()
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
