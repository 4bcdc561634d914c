//! How the interpreter holds values: each element type widened to one of three kinds of lane.

use half::{bf16, f16};

use crate::cpu::grid::Strip;
use crate::cpu::simd::{Isa, Pack, Vector};
use crate::tensor::{DType, Number};

/// Booleans are the floats 0 and 1, so that masks stay in vectors. Integers are sign- or zero-extended.
#[derive(Clone, Copy, PartialEq)]
pub enum Lane {
    F32,
    F64,
    I64,
}

impl Lane {
    #[inline(always)]
    pub fn of(dtype: DType) -> Self {
        match dtype {
            DType::Bool | DType::F16 | DType::BF16 | DType::F32 => Self::F32,
            DType::F64 => Self::F64,
            _ => Self::I64,
        }
    }

    #[inline(always)]
    pub fn size(self) -> usize {
        if self == Self::F32 { 4 } else { 8 }
    }
}

/// Whether elements in memory are lanes already.
#[inline(always)]
pub fn is_native(dtype: DType) -> bool {
    dtype.size() == Lane::of(dtype).size()
}

/// # Safety
/// Lane `index` can be read.
#[inline(always)]
pub unsafe fn get(lanes: *const u8, dtype: DType, index: usize) -> Number {
    // SAFETY: promised by the caller.
    unsafe {
        match (Lane::of(dtype), dtype) {
            (_, DType::Bool) => Number::Int((lanes.cast::<f32>().add(index).read_unaligned() != 0.0).into()),
            (Lane::F32, _) => Number::Float(lanes.cast::<f32>().add(index).read_unaligned().into()),
            _ => Number::from_bits(dtype, lanes.cast::<u64>().add(index).read_unaligned()),
        }
    }
}

/// The lane that holds `value` converted to `dtype`, in the low bits.
#[inline(always)]
pub fn encode(value: Number, dtype: DType) -> u64 {
    match (Lane::of(dtype), value.cast(dtype)) {
        (Lane::F32, value) => (value.to_f64() as f32).to_bits().into(),
        (_, Number::Float(value)) => value.to_bits(),
        (_, Number::Int(value)) => value as u64,
    }
}

/// Converts each element of `rows` by `columns`.
///
/// # Safety
/// Both strips hold them.
#[inline(always)]
pub unsafe fn convert<A, B>(to: Strip, from: Strip, [rows, columns]: [usize; 2], change: impl Fn(A) -> B) {
    // SAFETY: promised by the caller.
    let one = |to: *mut B, from: *mut A| unsafe { to.write_unaligned(change(from.read_unaligned())) };
    if (to.column_stride, from.column_stride) == (size_of::<B>() as isize, size_of::<A>() as isize) {
        for row in 0..rows {
            let (to, from) = (to.at::<B>(row, 0), from.at::<A>(row, 0));
            (0..columns).for_each(|column| one(to.wrapping_add(column), from.wrapping_add(column)));
        }
    } else if rows > columns {
        (0..columns).for_each(|column| (0..rows).for_each(|row| one(to.at(row, column), from.at(row, column))));
    } else {
        (0..rows).for_each(|row| (0..columns).for_each(|column| one(to.at(row, column), from.at(row, column))));
    }
}

/// Copies f32, with vectors where the target's columns are adjacent and the source's are adjacent or the same.
///
/// # Safety
/// As for `convert`.
#[inline(always)]
pub unsafe fn copy_f32<S: Isa>(isa: S, to: Strip, from: Strip, [rows, columns]: [usize; 2]) {
    let lanes = Vector::<S>::LANES;
    let (whole, rest) = (columns / lanes * lanes, columns % lanes);
    // SAFETY: every access is to a column below `columns`.
    unsafe {
        if to.column_stride != 4 || ![0, 4].contains(&from.column_stride) || columns == 1 {
            return load(to, from, DType::F32, [rows, columns]);
        }
        for row in 0..rows {
            let (to, source) = (to.at::<f32>(row, 0), from.at::<f32>(row, 0));
            if from.column_stride == 0 {
                let value = Vector::splat(isa, source.read_unaligned());
                for column in (0..whole).step_by(lanes) {
                    value.store(to.add(column));
                }
                value.store_first(to.add(whole), rest);
                continue;
            }
            for column in (0..whole).step_by(lanes) {
                Vector::load(isa, source.add(column)).store(to.add(column));
            }
            if rest > 0 {
                Vector::load_first(isa, source.add(whole), rest).store_first(to.add(whole), rest);
            }
        }
    }
}

/// Widens elements to lanes.
///
/// # Safety
/// As for `convert`.
#[inline(never)]
pub unsafe fn load(to: Strip, from: Strip, dtype: DType, size: [usize; 2]) {
    // SAFETY: passed on.
    unsafe {
        match dtype {
            DType::Bool => convert(to, from, size, |x: u8| f32::from(x != 0)),
            DType::F16 => convert(to, from, size, f16::to_f32_const),
            DType::BF16 => convert(to, from, size, bf16::to_f32),
            DType::F32 => convert(to, from, size, |x: u32| x),
            DType::U8 => convert::<u8, i64>(to, from, size, i64::from),
            DType::I8 => convert::<i8, i64>(to, from, size, i64::from),
            DType::U16 => convert::<u16, i64>(to, from, size, i64::from),
            DType::I16 => convert::<i16, i64>(to, from, size, i64::from),
            DType::U32 => convert::<u32, i64>(to, from, size, i64::from),
            DType::I32 => convert::<i32, i64>(to, from, size, i64::from),
            DType::U64 | DType::I64 | DType::F64 => convert(to, from, size, |x: u64| x),
        }
    }
}

/// Narrows lanes to elements.
///
/// # Safety
/// As for `convert`.
#[inline(never)]
pub unsafe fn store(to: Strip, from: Strip, dtype: DType, size: [usize; 2]) {
    // SAFETY: passed on.
    unsafe {
        match dtype {
            DType::Bool => convert(to, from, size, |x: f32| u8::from(x != 0.0)),
            DType::F16 => convert(to, from, size, f16::from_f32_const),
            DType::BF16 => convert(to, from, size, bf16::from_f32),
            DType::U8 | DType::I8 => convert(to, from, size, |x: i64| x as u8),
            DType::U16 | DType::I16 => convert(to, from, size, |x: i64| x as u16),
            DType::U32 | DType::I32 => convert(to, from, size, |x: i64| x as u32),
            DType::F32 | DType::U64 | DType::I64 | DType::F64 => load(to, from, dtype, size),
        }
    }
}
