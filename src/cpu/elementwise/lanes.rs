//! How the interpreter holds values: each element type widened to one of five kinds of lane.

use half::bf16;

use super::half::{f16_to_f32, f32_to_f16};
pub use super::scalar::Scalar;
use crate::cpu::grid::{Block, Grid, Strip};
use crate::cpu::simd::{Isa, Pack, Vector, prefetch_near};
use crate::cpu::step::Context;
use crate::cpu::transpose::copy_matrix;
use crate::tensor::{DType, Number};

/// Booleans are the floats 0 and 1, so that masks stay in vectors. Integers are sign- or zero-extended.
#[derive(Clone, Copy, PartialEq)]
pub enum Lane {
    F32,
    F64,
    I32,
    I64,
    U64,
}

impl Lane {
    #[inline(always)]
    pub fn of(dtype: DType) -> Self {
        match dtype {
            DType::Bool | DType::F16 | DType::BF16 | DType::F32 => Self::F32,
            DType::F64 => Self::F64,
            DType::U32 | DType::I64 => Self::I64,
            DType::U64 => Self::U64,
            _ => Self::I32,
        }
    }

    #[inline(always)]
    pub fn size(self) -> usize {
        if matches!(self, Self::F32 | Self::I32) { 4 } else { 8 }
    }

    #[inline(always)]
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }
}

/// `with_lane!(lane, T => code)` evaluates `code` with `T` as the lane's type. `T: float` and `T: integer` narrow it.
macro_rules! with_lane {
    ($lane:expr, $T:ident => $code:expr) => {
        with_lane!($lane, $T [F32 f32, F64 f64, I32 i32, I64 i64, U64 u64] => $code)
    };
    ($lane:expr, $T:ident: float => $code:expr) => {
        with_lane!($lane, $T [F32 f32, F64 f64] => $code)
    };
    ($lane:expr, $T:ident: integer => $code:expr) => {
        with_lane!($lane, $T [I32 i32, I64 i64, U64 u64] => $code)
    };
    ($lane:expr, $T:ident [$($variant:ident $type:ty),+] => $code:expr) => {
        match $lane {
            $(Lane::$variant => {
                type $T = $type;
                $code
            })+
            #[allow(unreachable_patterns, reason = "some uses list every lane")]
            _ => unreachable!("the operation does not take this type"),
        }
    };
}
pub(crate) use with_lane;

/// Whether elements in memory are lanes already.
#[inline(always)]
pub fn is_native(dtype: DType) -> bool {
    dtype.size() == Lane::of(dtype).size()
}

/// Eight bytes of lanes that each hold `value` converted to `dtype`.
#[inline(always)]
pub fn pattern(value: Number, dtype: DType) -> u64 {
    let bits = match (Lane::of(dtype), value.cast(dtype)) {
        (Lane::F32, value) => (value.to_f64() as f32).to_bits().into(),
        (_, Number::Float(value)) => value.to_bits(),
        (_, Number::Int(value)) => value as u64,
    };
    if Lane::of(dtype).size() == 4 { bits << 32 | u64::from(bits as u32) } else { bits }
}

/// Asks for the next piece of an input. Reads that come in bursts between other work leave the prefetcher behind.
#[inline(always)]
pub fn fetch_ahead(start: *const u8, bytes: usize) {
    for line in 0..bytes.min(4096).div_ceil(64) {
        prefetch_near(start.wrapping_add(64 * line));
    }
}

/// As `convert`, where the columns of both strips are adjacent.
#[inline(always)]
unsafe fn convert_rows<A, B>(to: Strip, from: Strip, [rows, columns]: [usize; 2], change: impl Fn(A) -> B) {
    for row in 0..rows {
        let (to, from) = (to.at::<B>(row, 0), from.at::<A>(row, 0));
        for column in 0..columns {
            // SAFETY: promised by the caller.
            unsafe { to.add(column).write_unaligned(change(from.add(column).read_unaligned())) };
        }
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
        // SAFETY: as above.
        unsafe { convert_rows(to, from, [rows, columns], &change) };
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
            if rows.min(columns) > 1 && (to.column_stride, from.row_stride) == (4, 4) {
                return copy_matrix(isa, to, from, [rows, columns], 4);
            }
            if rows.min(columns) > 1 && (to.row_stride, from.column_stride) == (4, 4) {
                return copy_matrix(isa, to.turned(), from.turned(), [columns, rows], 4);
            }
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

/// Calls `$convert` with the function that widens an element of `$dtype` to its lane.
macro_rules! widen {
    ($dtype:expr, $convert:ident($($argument:expr),+)) => {
        match $dtype {
            DType::Bool => $convert($($argument,)+ |x: u8| f32::from(x != 0)),
            DType::F16 => $convert($($argument,)+ f16_to_f32),
            DType::BF16 => $convert($($argument,)+ |x: u16| u32::from(x) << 16),
            DType::U8 => $convert::<u8, i32>($($argument,)+ i32::from),
            DType::I8 => $convert::<i8, i32>($($argument,)+ i32::from),
            DType::U16 => $convert::<u16, i32>($($argument,)+ i32::from),
            DType::I16 => $convert::<i16, i32>($($argument,)+ i32::from),
            DType::U32 => $convert::<u32, i64>($($argument,)+ i64::from),
            DType::F32 | DType::I32 => $convert($($argument,)+ |x: u32| x),
            DType::U64 | DType::I64 | DType::F64 => $convert($($argument,)+ |x: u64| x),
        }
    };
}

/// The same with the function that narrows a lane.
macro_rules! narrow {
    ($dtype:expr, $convert:ident($($argument:expr),+)) => {
        match $dtype {
            DType::Bool => $convert($($argument,)+ |x: f32| u8::from(x != 0.0)),
            DType::F16 => $convert($($argument,)+ f32_to_f16),
            DType::BF16 => $convert($($argument,)+ bf16::from_f32),
            DType::U8 | DType::I8 => $convert($($argument,)+ |x: i32| x as u8),
            DType::U16 | DType::I16 => $convert($($argument,)+ |x: i32| x as u16),
            DType::U32 => $convert($($argument,)+ |x: i64| x as u32),
            DType::F32 | DType::I32 => $convert($($argument,)+ |x: u32| x),
            DType::U64 | DType::I64 | DType::F64 => $convert($($argument,)+ |x: u64| x),
        }
    };
}

/// Widens elements to lanes.
///
/// # Safety
/// As for `convert`.
#[inline(never)]
pub unsafe fn load(to: Strip, from: Strip, dtype: DType, size: [usize; 2]) {
    // SAFETY: passed on.
    unsafe { widen!(dtype, convert(to, from, size)) }
}

/// Narrows lanes to elements.
///
/// # Safety
/// As for `convert`.
#[inline(never)]
pub unsafe fn store(to: Strip, from: Strip, dtype: DType, size: [usize; 2]) {
    // SAFETY: passed on.
    unsafe { narrow!(dtype, convert(to, from, size)) }
}

/// As `load` into adjacent lanes, with the instruction set's vectors where the elements are adjacent or the same.
///
/// # Safety
/// As for `convert`.
#[inline(never)]
pub unsafe fn load_vectors<S: Isa>(isa: S, to: Strip, from: Strip, dtype: DType, [rows, columns]: [usize; 2]) {
    isa.enter(
        #[inline(always)]
        // SAFETY: passed on.
        || unsafe {
            if columns < 4 || ![0, dtype.size() as isize].contains(&from.column_stride) {
                return load(to, from, dtype, [rows, columns]);
            }
            if from.column_stride != 0 && dtype == DType::F16 && columns >= S::F32_LANES {
                return each_vector::<S>(
                    to,
                    from,
                    [rows, columns],
                    #[inline(always)]
                    |to, from| to.cast::<S::u32s>().write_unaligned(isa.load_f16(from)),
                );
            }
            if from.column_stride != 0 {
                return widen!(dtype, convert_rows(to, from, [rows, columns]));
            }
            load(to, from, dtype, [rows, 1]);
            for row in 0..rows {
                match Lane::of(dtype).size() {
                    4 => repeat_first::<u32>(to.at(row, 0), columns),
                    _ => repeat_first::<u64>(to.at(row, 0), columns),
                }
            }
        },
    );
}

/// Loads a block of `grid` into adjacent lanes.
///
/// # Safety
/// The block lies in the grid, and `to` holds it.
#[inline(never)]
pub unsafe fn load_block<S: Isa>(isa: S, to: Strip, grid: &Grid, context: &Context, block: &Block) {
    grid.for_each_strip(context, block, |strip, rows| {
        // SAFETY: passed on.
        unsafe { load_vectors(isa, to.from(rows.start, 0), strip, grid.dtype, [rows.len(), block.columns.len()]) }
    });
}

/// The first `len` elements of `row` as adjacent lanes: where they are if they can be, and else in `buffer`.
///
/// # Safety
/// Both hold that many.
#[inline(always)]
pub unsafe fn adjacent<S: Isa>(isa: S, row: Strip, dtype: DType, len: usize, buffer: *mut u8) -> *const u8 {
    if is_native(dtype) && row.column_stride == dtype.size() as isize {
        return row.start;
    }
    // SAFETY: passed on.
    unsafe { load_vectors(isa, Strip::dense(buffer, Lane::of(dtype).size(), 0), row, dtype, [1, len]) };
    buffer
}

/// Gives `visit` the start of each vector in rows that hold one at least. A row's last may overlap the one before.
#[inline(always)]
fn each_vector<S: Isa>(to: Strip, from: Strip, [rows, columns]: [usize; 2], visit: impl Fn(*mut u8, *mut u8)) {
    for row in 0..rows {
        for vector in 0..columns.div_ceil(S::F32_LANES) {
            let column = (vector * S::F32_LANES).min(columns - S::F32_LANES);
            visit(to.at(row, column), from.at(row, column));
        }
    }
}

/// # Safety
/// The row has `len` lanes, and one at least.
#[inline(always)]
unsafe fn repeat_first<T: Copy>(row: *mut T, len: usize) {
    // SAFETY: the caller has `len` lanes there.
    unsafe {
        let first = row.read_unaligned();
        for index in 0..len {
            row.add(index).write_unaligned(first);
        }
    }
}

/// As `store` from adjacent lanes, with the instruction set's vectors where the elements are adjacent.
///
/// # Safety
/// As for `convert`.
#[inline(never)]
pub unsafe fn store_vectors<S: Isa>(isa: S, to: Strip, from: Strip, dtype: DType, size: [usize; 2]) {
    isa.enter(
        #[inline(always)]
        // SAFETY: passed on.
        || unsafe {
            match size[1] >= 4 && to.column_stride == dtype.size() as isize {
                true if dtype == DType::F16 && size[1] >= S::F32_LANES => each_vector::<S>(
                    to,
                    from,
                    size,
                    #[inline(always)]
                    |to, from| isa.store_f16(from.cast::<S::f32s>().read_unaligned(), to),
                ),
                true => narrow!(dtype, convert_rows(to, from, size)),
                false => store(to, from, dtype, size),
            }
        },
    );
}
