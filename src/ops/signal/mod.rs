//! Fourier transforms and their windows.

mod fourier;
mod transform;
mod weights;

use super::call::Types;
use super::{Builder, Call, Operator, op};
use crate::error::{Result, error};

pub const OPERATORS: &[Operator] = &[
    op("BlackmanWindow", 1, |b, c| weights::window(b, c, [0.42, 0.5, 0.08])).decided_by(&[0]),
    op("DFT", 3, fourier::dft).decided_by(&[1, 2]),
    op("HammingWindow", 1, weights::hamming).decided_by(&[0]),
    op("HannWindow", 1, |b, c| weights::window(b, c, [0.5, 0.5, 0.0])).decided_by(&[0]),
    op("MelWeightMatrix", 5, weights::mel).decided_by(&[0, 1, 2, 3, 4]),
    op("STFT", 4, fourier::stft).decided_by(&[1, 3]),
];

/// The most points in a transform or a window, and the most elements in a mel matrix. Planning visits each.
const MAX_POINTS: i64 = 1 << 26;

fn checked_size(name: &str, size: i64, least: i64) -> Result<usize> {
    if !(least..=MAX_POINTS).contains(&size) {
        return Err(error!(InvalidValue, "{name} is {size}, but must be in {least}..={MAX_POINTS}"));
    }
    Ok(size as usize)
}

/// A scalar input that is a size of at least 1, or `default` if it is left out.
fn size(b: &Builder, c: Call, index: usize, name: &str, default: Option<usize>) -> Result<usize> {
    let size = match default.filter(|_| c.optional(index).is_none()) {
        Some(default) => default as i64,
        None => c.number(b, index, Types::Index)?.to_i64(),
    };
    checked_size(name, size, 1)
}
