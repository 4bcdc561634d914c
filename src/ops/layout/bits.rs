//! Codes of a few bits, packed into words and back.

use super::indexing::{gather_along, surround};
use crate::error::{Result, error};
use crate::kernel::{Op, ReduceOp, View};
use crate::ops::call::{Types, one};
use crate::ops::math::reduce::reduce;
use crate::ops::{Builder, Call, Outputs};
use crate::program::{dims_from_onnx, dtype_from_onnx};
use crate::tensor::{DType, Dims};

/// Each `digits` codes are the digits of one number of `bits` bits, lowest first.
struct Grouping {
    radix: i64,
    digits: usize,
    bits: usize,
}

impl Grouping {
    fn of(c: Call) -> Result<Self> {
        let (radix, digits) = match (c.node.int("bits")?, c.node.int("radix")?, c.node.int("group_size")?) {
            (Some(bits @ 1..=8), None, None) => (1 << bits, 1),
            (None, Some(radix @ 2..=256), Some(digits @ 1..64)) => (radix, digits as usize),
            _ => {
                return Err(error!(
                    InvalidModel,
                    "it takes either bits from 1 to 8, or a radix from 2 to 256 and a group_size"
                ));
            }
        };
        let values =
            i64::checked_pow(radix, digits as u32).ok_or_else(|| error!(InvalidModel, "a group passes 63 bits"))?;
        Ok(Self { radix, digits, bits: (values - 1).ilog2() as usize + 1 })
    }

    /// The narrowest type that holds a group or a word.
    fn working_type(&self, words: DType) -> DType {
        if self.bits < 31 && words == DType::U8 { DType::I32 } else { DType::I64 }
    }

    fn place_values(&self, b: &mut Builder, dtype: DType) -> Result<View> {
        b.literal(dtype, &[self.digits], (0..self.digits as u32).map(|digit| self.radix.pow(digit)))
    }

    fn words(&self, codes: usize, word_bits: usize) -> usize {
        (codes.div_ceil(self.digits) * self.bits).div_ceil(word_bits)
    }
}

fn word_bits(dtype: DType) -> Result<usize> {
    match dtype {
        DType::U8 | DType::U32 => Ok(8 * dtype.size()),
        _ => Err(error!(InvalidModel, "words have type {dtype}, but must be u8 or u32")),
    }
}

/// Cuts the stream of `from`-bit numbers in each row of the matrix `x` into `len` numbers of `to` bits.
fn recut(b: &mut Builder, x: &View, [from, to]: [usize; 2], len: usize, dtype: DType) -> Result<View> {
    let sources = |number: usize| number * to / from..((number + 1) * to).div_ceil(from).min(x.dims[1]);
    let mut out = b.zeros(dtype, &[x.dims[0], len])?;
    for turn in 0..(0..len.min(from)).map(|number| sources(number).len()).max().unwrap_or(0) {
        // A number that has had all its sources takes the last again.
        let source = |number: usize| (sources(number).start + turn).min(sources(number).end - 1);
        let indices = b.literal(DType::I64, &[len], (0..len).map(|number| source(number) as i64))?;
        let shifts =
            b.literal(dtype, &[len], (0..len).map(|number| (source(number) * from) as i64 - (number * to) as i64))?;
        let picked = gather_along(b, x, &indices, 1)?;
        out = b.map([&out, &picked, &shifts], |e, [out, picked, shift]| {
            // A shift by a negative count gives zero.
            let (picked, back) = (e.cast(picked, dtype), e.apply(Op::Neg, [shift]));
            let moved = [e.apply(Op::ShiftLeft, [picked, shift]), e.apply(Op::ShiftRight, [picked, back])];
            moved.into_iter().fold(out, |out, part| e.apply(Op::Or, [out, part]))
        })?;
    }
    b.map([&out], |e, [x]| {
        let mask = e.constant(dtype, i64::MAX >> (63 - to));
        e.apply(Op::And, [x, mask])
    })
}

/// Applies `change` to the matrix whose rows run along the node's axis.
fn by_rows(b: &mut Builder, c: Call, change: impl FnOnce(&mut Builder, &View) -> Result<View>) -> Result<Outputs> {
    let x = c.input(0, Types::Numeric)?;
    let (axis, last) = (c.axis(-1, x.rank())?, x.rank() - 1);
    let moved = x.move_axis(axis, last);
    let mut dims = Dims::from_slice(&moved.dims[..last]);
    let rows = b.reshape(&moved, &[dims.iter().product(), x.dims[axis]])?;
    let out = change(b, &rows)?;
    dims.push(out.dims[1]);
    one(b.reshape(&out, &dims)?.move_axis(last, axis))
}

pub fn pack(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (grouping, dtype) = (Grouping::of(c)?, dtype_from_onnx(c.node.int_or("output_type", 2)?)?);
    let (word_bits, working) = (word_bits(dtype)?, grouping.working_type(dtype));
    by_rows(b, c, |b, codes| {
        let (rows, groups) = (codes.dims[0], codes.dims[1].div_ceil(grouping.digits));
        let (zero, places) = (b.literal(codes.dtype, &[], [0])?, grouping.place_values(b, working)?);
        let padded = surround(b, codes, &zero, &[0, 0], &[rows, groups * grouping.digits])?;
        let digits = b.reshape(&padded, &[rows, groups, grouping.digits])?;
        let terms = b.map([&digits, &places], |e, [digit, place]| {
            let digit = e.cast(digit, working);
            e.apply(Op::Mul, [digit, place])
        })?;
        let numbers = reduce(b, ReduceOp::Sum, &terms, &[2], false)?;
        let words = recut(b, &numbers, [grouping.bits, word_bits], grouping.words(codes.dims[1], word_bits), working)?;
        b.cast(&words, dtype)
    })
}

pub fn unpack(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (grouping, counts) = (Grouping::of(c)?, dims_from_onnx(&c.ints(b, 1)?)?);
    by_rows(b, c, |b, words| {
        let (word_bits, working) = (word_bits(words.dtype)?, grouping.working_type(words.dtype));
        let count = match counts[..] {
            [count] if grouping.words(count, word_bits) == words.dims[1] => count,
            _ => return Err(error!(InvalidSize, "count {counts:?} does not fit {} words", words.dims[1])),
        };
        let groups = count.div_ceil(grouping.digits);
        let mut codes = recut(b, words, [word_bits, grouping.bits], groups, working)?;
        if grouping.digits > 1 {
            let places = grouping.place_values(b, working)?;
            codes = b.map([&codes.insert_axis(2, 1), &places], |e, args| {
                let high = e.apply(Op::Div, args);
                e.apply_constant(Op::Rem, high, grouping.radix as f64)
            })?;
        }
        let codes = b.cast(&codes, DType::U8)?;
        Ok(b.reshape(&codes, &[words.dims[0], groups * grouping.digits])?.narrow(1, 0, count))
    })
}
