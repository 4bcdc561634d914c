//! A Fourier transform of any length in O(n log n), composed of short ones.
//!
//! Numbers are `[.., count, parts]`, with one part if they are real.

use crate::error::Result;
use crate::kernel::fft::{Fft, MAX_LEN, MAX_RADIX, radices, root};
use crate::kernel::{Body, Expr, Kernel, Op, View};
use crate::ops::Builder;
use crate::ops::call::broadcast;
use crate::tensor::{DType, Dims, element_count};

#[derive(Clone, Copy)]
pub struct Transform {
    /// Shorter inputs are padded with zeros.
    pub len: usize,
    /// How many of the first outputs are wanted.
    pub bins: usize,
    /// It turns the other way, but does not divide by the length.
    pub inverse: bool,
}

impl Transform {
    pub fn apply(self, b: &mut Builder, x: &View) -> Result<View> {
        let (rows, &[inputs, parts]) = x.dims.split_last_chunk().expect("numbers have a count and parts");
        let dims = [rows, &[self.bins, 2]].concat();
        element_count(&dims)?;
        if x.is_empty() {
            return b.zeros(x.dtype, &dims);
        }
        let is_smooth = radices(self.len).is_some();
        if is_smooth && self.len <= MAX_LEN {
            let roots = table(b, x.dtype, self.len, |power, part| root(power, self.len, self.inverse, part))?;
            let (body, out) = (Fft { x: x.clone(), roots: roots.move_axis(1, 0) }, split_parts(b, x.dtype, &dims)?);
            b.emit(&out, [Kernel::plain(Body::Fft(Box::new(body)), out.clone())])?;
            return Ok(out);
        }
        let x = b.reshape(x, &[rows.iter().product(), inputs, parts])?;
        let out = if is_smooth { self.in_two_steps(b, &x)? } else { self.as_convolution(b, &x)? };
        b.reshape(&out, &dims)
    }

    /// Cooley and Tukey's method: the inputs are a matrix, whose columns and then whose rows are transformed.
    fn in_two_steps(self, b: &mut Builder, x: &View) -> Result<View> {
        let (len, rows) = (self.len, x.dims[0]);
        let squarest = (2..=len.isqrt().clamp(MAX_RADIX, MAX_LEN)).rfind(|&size| len.is_multiple_of(size));
        let height = squarest.expect("it has a small factor");
        let (width, filled) = (len / height, x.dims[1].div_ceil(len / height));
        let pads = b.literal(DType::I64, &[6], [0, 0, 0, 0, (filled * width - x.dims[1]) as i64, 0])?;
        let padded = b.apply("Pad", &[x, &pads], &[])?;
        let columns = b.reshape(&padded, &[rows, filled, width, x.dims[2]])?.move_axis(1, 2);
        let columns = Self { len: height, bins: height, ..self }.apply(b, &columns)?;

        let twiddle = |at: u64, part| root(at / height as u64 * (at % height as u64), len, self.inverse, part);
        let twiddles = table(b, x.dtype, len, twiddle)?.reshape(&[width, height, 2]).expect("any axis can be split");
        let turned = multiply(b, &columns, &twiddles)?.move_axis(1, 2);
        let out = Self { len: width, bins: self.bins.div_ceil(height), ..self }.apply(b, &turned)?;
        Ok(b.reshape(&out.move_axis(1, 2), &[rows, out.dims[2] * height, 2])?.narrow(1, 0, self.bins))
    }

    /// Bluestein's method: between two products with a chirp, the transform is a convolution of any greater length.
    fn as_convolution(self, b: &mut Builder, x: &View) -> Result<View> {
        let (inputs, bins) = (x.dims[1], self.bins);
        let fitting = |odd: usize| odd * (inputs + bins - 1).div_ceil(odd).next_power_of_two();
        let len = fitting(1).min(fitting(3)).min(fitting(5));
        let chirp = |at: u64, inverse, part| root(at * at, 2 * self.len, inverse, part);
        let chirps = table(b, x.dtype, inputs.max(bins), |at, part| chirp(at, self.inverse, part))?;
        let filter = table(b, x.dtype, len, |at, part| {
            chirp(if at < bins as u64 { at } else { len as u64 - at }, !self.inverse, part) / len as f64
        })?;
        let forward = Self { len, bins: len, inverse: false };
        let chirped = multiply(b, x, &chirps.narrow(0, 0, inputs))?;
        let (spectrum, response) = (forward.apply(b, &chirped)?, forward.apply(b, &filter)?);
        let product = multiply(b, &spectrum, &response)?;
        let convolved = Self { len, bins, inverse: true }.apply(b, &product)?;
        multiply(b, &convolved, &chirps.narrow(0, 0, bins))
    }
}

/// Complex constants, from the index and the part of each.
fn table(b: &mut Builder, dtype: DType, count: usize, value: impl Fn(u64, usize) -> f64) -> Result<View> {
    let values = (0..2 * count).map(|at| value((at % count) as u64, at / count));
    Ok(b.literal(dtype, &[2, count], values)?.move_axis(0, 1))
}

/// A new tensor in which each row has its real parts and then its imaginary ones, so that vectors can run along them.
fn split_parts(b: &mut Builder, dtype: DType, dims: &[usize]) -> Result<View> {
    let last = dims.len() - 1;
    b.temporary(dtype, dims, &(0..last - 1).chain([last, last - 1]).collect::<Dims>())
}

/// `x` times the complex `factors`, which broadcast to it.
fn multiply(b: &mut Builder, x: &View, factors: &View) -> Result<View> {
    let last = x.rank() - 1;
    let out = split_parts(b, x.dtype, &[&x.dims[..last], &[2]].concat())?;
    let factors = broadcast(factors, &out.dims)?;
    let kernel = |wanted: usize| {
        let mut expr = Expr::default();
        let mut product = |part: usize| {
            let args = [expr.load(x.select(last, part)), expr.load(factors.select(last, part ^ wanted))];
            expr.apply(Op::Mul, args)
        };
        let real = product(0);
        if x.dims[last] == 2 {
            let imaginary = product(1);
            expr.apply([Op::Sub, Op::Add][wanted], [real, imaginary]);
        }
        Kernel::map(expr, out.select(last, wanted))
    };
    b.emit(&out, [0, 1].map(kernel))?;
    Ok(out)
}
