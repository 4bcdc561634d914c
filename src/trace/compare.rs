//! How far one tensor is from another, and whether that is more than rounding explains.

use std::ops::Range;

use super::Statistics;
use super::statistics::{BLOCK, widen};
use crate::error::{Result, error};
use crate::tensor::{DType, Number, Tensor};

/// The values that count towards a tensor's scale. Attention masks add -10000 or less, and would hide every error.
const ORDINARY: Range<f64> = -9000.0..1e30;
/// How far a mean may move, as a fraction of the root mean square, when the same values are summed in another order.
const SUMMING: f64 = 1e-9;

/// An element passes if its error is at most `absolute + relative * max(|expected|, scale)`.
///
/// The scale is the root mean square of the expected tensor: where a sum cancels, its error follows its terms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    /// In the tensor's own units.
    pub absolute: f64,
    /// A fraction of the element or of the scale.
    pub relative: f64,
}

impl Tolerance {
    /// Allows the drift of a whole network in the coarser type, and subnormals flushed to zero. Integers must be equal.
    pub fn for_types(a: DType, b: DType) -> Self {
        let limits = |dtype| match dtype {
            DType::F16 => (half::f16::MIN_POSITIVE.into(), 3e-2),
            DType::BF16 => (f32::MIN_POSITIVE.into(), 2e-1),
            DType::F32 => (f32::MIN_POSITIVE.into(), 1e-3),
            DType::F64 => (f64::MIN_POSITIVE, 1e-10),
            _ => (0.0, 0.0),
        };
        let (a, b): ((f64, f64), _) = (limits(a), limits(b));
        Self { absolute: a.0.max(b.0), relative: a.1.max(b.1) }
    }
}

/// The errors of a tensor. NaN matches NaN and an infinity itself; other pairs with one are counted, not measured.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Difference {
    /// The largest `|actual - expected|`.
    pub max_absolute: f64,
    /// The largest error as a fraction of `max(|expected|, scale)`; it is 1 where both of those are zero.
    pub max_relative: f64,
    /// The mean squared error.
    pub mean_squared: f64,
    /// Elements that are NaN on one side only.
    pub nan_mismatches: u64,
    /// Other elements that are infinite on one side, and not the same on the other.
    pub infinity_mismatches: u64,
    /// Elements that do not pass, the mismatches included.
    pub out_of_tolerance: u64,
    /// The first mismatch, or else the element that is farthest out. `None` if all are equal, or for statistics.
    pub worst: Option<Worst>,
}

/// One element that differs.
#[derive(Clone, Debug, PartialEq)]
pub struct Worst {
    /// Its index along each axis.
    pub coordinates: Vec<usize>,
    /// Its value in the first tensor.
    pub actual: f64,
    /// Its value in the second.
    pub expected: f64,
}

/// Whether two shapes are the same but for leading axes of size 1, which tools add and drop freely.
pub fn shapes_match(a: &[usize], b: &[usize]) -> bool {
    a.iter().skip_while(|&&size| size == 1).eq(b.iter().skip_while(|&&size| size == 1))
}

impl Difference {
    /// The types may differ, but the shapes must match.
    pub fn between(actual: &Tensor, expected: &Tensor, tolerance: Tolerance) -> Result<Self> {
        Self::visiting(actual, expected, tolerance, |_, _| {})
    }

    /// Also calls `visit` with the row-major index and relative error, infinite for a mismatch, of each that differs.
    pub fn visiting(
        actual: &Tensor,
        expected: &Tensor,
        tolerance: Tolerance,
        mut visit: impl FnMut(usize, f64),
    ) -> Result<Self> {
        let (dims, types) = (actual.dims(), [actual.dtype(), expected.dtype()]);
        if !shapes_match(dims, expected.dims()) {
            return Err(error!(InvalidSize, "the shapes differ: {dims:?} and {:?}", expected.dims()));
        }
        if types[0] == types[1] && actual.bytes() == expected.bytes() {
            return Ok(Self::default());
        }
        let are_integers = types.iter().all(|dtype| !dtype.is_float());
        let mut tally = Tally::new(tolerance, scale(expected));
        let (mut wide_actual, mut wide_expected) = ([0.0; BLOCK], [0.0; BLOCK]);
        for (block, (a, b)) in blocks(actual).zip(blocks(expected)).enumerate() {
            let pairs = widen(types[0], a, &mut wide_actual).iter().zip(widen(types[1], b, &mut wide_expected));
            for (index, (&a, &b)) in (block * BLOCK..).zip(pairs) {
                let error = if are_integers { exact_error(actual, expected, index) } else { (a - b).abs() };
                if let Some(relative) = tally.add(index, a, b, error) {
                    visit(index, relative);
                }
            }
        }
        let worst = tally.worst.map(|(mut index, actual, expected)| {
            let mut coordinates = dims.to_vec();
            coordinates.iter_mut().rev().for_each(|size| (*size, index) = (index % *size, index / *size));
            Worst { coordinates, actual, expected }
        });
        Ok(Self { worst, ..tally.finish(dims.iter().product()) })
    }

    /// Compares range, mean and root mean square as four elements, and the counts of NaNs and infinities.
    pub fn between_statistics(actual: &Statistics, expected: &Statistics, tolerance: Tolerance) -> Self {
        let figures = |of: &Statistics| [of.min, of.max, of.mean, of.rms];
        let is_ordinary = ORDINARY.contains(&expected.min) && ORDINARY.contains(&expected.max);
        let mut tally = Tally::new(tolerance, if is_ordinary { expected.rms } else { 0.0 });
        let noise = SUMMING * actual.rms.min(expected.rms).min(f64::MAX);
        for ((a, b), noise) in figures(actual).into_iter().zip(figures(expected)).zip([0.0, 0.0, noise, noise]) {
            tally.add(0, a, b, if (a - b).abs() <= noise { 0.0 } else { (a - b).abs() });
        }
        let mut difference = tally.finish(4);
        difference.nan_mismatches = actual.nans.abs_diff(expected.nans);
        difference.infinity_mismatches = actual.infinities.abs_diff(expected.infinities);
        let mismatches = difference.nan_mismatches.saturating_add(difference.infinity_mismatches);
        Self { out_of_tolerance: difference.out_of_tolerance.max(mismatches), ..difference }
    }

    /// Whether every element is within the tolerance.
    pub fn passes(&self) -> bool {
        self.out_of_tolerance == 0
    }
}

fn blocks(tensor: &Tensor) -> impl Iterator<Item = &[u8]> {
    tensor.bytes().chunks(BLOCK * tensor.dtype().size())
}

fn scale(tensor: &Tensor) -> f64 {
    let (mut squares, mut count, mut wide) = (0.0, 0usize, [0.0; BLOCK]);
    for block in blocks(tensor) {
        for value in widen(tensor.dtype(), block, &mut wide).iter().filter(|value| ORDINARY.contains(value)) {
            (squares, count) = (squares + value * value, count + 1);
        }
    }
    (squares / count.max(1) as f64).sqrt()
}

/// Integers of 64 bits that differ can be equal as f64.
fn exact_error(a: &Tensor, b: &Tensor, index: usize) -> f64 {
    let number = |tensor: &Tensor| {
        let size = tensor.dtype().size();
        Number::from_bytes(tensor.dtype(), &tensor.bytes()[index * size..][..size])
    };
    let (Number::Int(a), Number::Int(b)) = (number(a), number(b)) else { unreachable!("both hold integers") };
    a.abs_diff(b) as f64
}

struct Tally {
    tolerance: Tolerance,
    scale: f64,
    /// Its `mean_squared` is still a sum.
    found: Difference,
    /// An index and its two values. One that fails outranks all that pass.
    worst: Option<(usize, f64, f64)>,
    worst_rank: (bool, f64),
}

impl Tally {
    fn new(tolerance: Tolerance, scale: f64) -> Self {
        Self { tolerance, scale, found: Difference::default(), worst: None, worst_rank: (false, -1.0) }
    }

    /// Gives the relative error, unless the two are the same.
    #[inline(always)]
    fn add(&mut self, index: usize, actual: f64, expected: f64, error: f64) -> Option<f64> {
        let larger = |a: f64, b: f64| if a > b { a } else { b };
        let found = &mut self.found;
        let (fails, relative) = if error == 0.0 {
            return None;
        } else if actual.is_finite() && expected.is_finite() {
            let size = larger(expected.abs(), self.scale);
            let relative = if size > 0.0 { error / size } else { 1.0 };
            found.max_absolute = larger(found.max_absolute, error);
            found.max_relative = larger(found.max_relative, relative);
            found.mean_squared += error * error;
            (error > self.tolerance.absolute + self.tolerance.relative * size, relative)
        } else if actual == expected || (actual.is_nan() && expected.is_nan()) {
            return None;
        } else {
            let is_nan = actual.is_nan() || expected.is_nan();
            *if is_nan { &mut found.nan_mismatches } else { &mut found.infinity_mismatches } += 1;
            (true, f64::INFINITY)
        };
        found.out_of_tolerance += u64::from(fails);
        if (fails, relative) > self.worst_rank {
            (self.worst, self.worst_rank) = (Some((index, actual, expected)), (fails, relative));
        }
        Some(relative)
    }

    fn finish(self, count: usize) -> Difference {
        Difference { mean_squared: self.found.mean_squared / count.max(1) as f64, ..self.found }
    }
}
