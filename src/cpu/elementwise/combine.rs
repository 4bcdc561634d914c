//! The loops of reductions, scans and scatters, for any kind of lane. Lanes may have any alignment.

use std::marker::PhantomData;
use std::ops::Range;

use super::lanes::{Lane, Scalar, with_lane};
use crate::cpu::grid::Strip;
use crate::kernel::Op;
use crate::kernel::reference::arithmetic;
use crate::tensor::DType;

/// Independent totals in a fold, so that it compiles to vectors.
const CHAINS: usize = 16;

/// One operation on one type. Every method needs its pointers to hold `len` lanes, which is not zero.
pub trait Combine: Send + Sync {
    /// Combines each of `values` into its own total.
    unsafe fn merge(&self, totals: *mut u8, values: *const u8, len: usize);

    /// Writes the total of `values`.
    unsafe fn fold(&self, total: *mut u8, values: *const u8, len: usize);

    /// Writes the total of each of `rows` consecutive runs of `len`, combined in order.
    unsafe fn fold_rows(&self, totals: *mut u8, values: *const u8, rows: usize, len: usize);

    /// Turns `values` into running totals, each combined with `carry`.
    unsafe fn scan(&self, carry: Option<*const u8>, values: *mut u8, len: usize);

    /// Combines each update into its place. The error is an index out of range.
    unsafe fn scatter(&self, line: &Updates, len: usize) -> Result<(), i64>;
}

/// A run of updates: the first row of each strip. An update's place is in its own column, in the row of its index.
pub struct Updates {
    pub places: Strip,
    pub values: Strip,
    pub indices: Indices,
    /// The rows to write. Other updates are left out.
    pub own_rows: Range<usize>,
}

#[derive(Clone, Copy)]
pub struct Indices {
    pub strip: Strip,
    pub dtype: DType,
    pub axis_len: usize,
}

impl Indices {
    /// The index in a column of the first row, counted from the front. The error is an index out of range.
    ///
    /// # Safety
    /// The strip has that column.
    #[inline(always)]
    pub unsafe fn get(self, column: usize) -> Result<usize, i64> {
        // SAFETY: promised by the caller.
        let index = unsafe {
            match self.dtype {
                DType::I32 => self.strip.at::<i32>(0, column).read_unaligned().into(),
                _ => self.strip.at::<i64>(0, column).read_unaligned(),
            }
        };
        let resolved = index.wrapping_add(index >> 63 & self.axis_len as i64) as u64;
        if resolved < self.axis_len as u64 { Ok(resolved as usize) } else { Err(index) }
    }
}

struct Loops<T, F>(F, PhantomData<T>);

fn loops<T: Copy + Send + Sync + 'static>(combine: impl Fn(T, T) -> T + Send + Sync + 'static) -> Box<dyn Combine> {
    Box::new(Loops(combine, PhantomData))
}

/// For the lanes of `dtype`.
pub fn combining(op: Op, dtype: DType) -> Box<dyn Combine> {
    match op {
        Op::Add => with_lane!(Lane::of(dtype), T => loops(T::plus)),
        Op::Mul => with_lane!(Lane::of(dtype), T => loops(T::times)),
        Op::Max => with_lane!(Lane::of(dtype), T => loops(T::larger)),
        Op::Min => with_lane!(Lane::of(dtype), T => loops(T::smaller)),
        _ if dtype == DType::F64 => loops(move |a, b| arithmetic::float(op, a, b)),
        _ => loops(move |a: f32, b: f32| arithmetic::float(op, a.into(), b.into()) as f32),
    }
}

/// The operation that keeps its second argument, on elements as they are stored.
pub fn replacing(dtype: DType) -> Box<dyn Combine> {
    match dtype.size() {
        1 => loops(|_, new: u8| new),
        2 => loops(|_, new: u16| new),
        4 => loops(|_, new: u32| new),
        _ => loops(|_, new: u64| new),
    }
}

impl<T, F: Fn(T, T) -> T> Loops<T, F> {
    #[inline(always)]
    unsafe fn fold_each(&self, totals: *mut u8, values: *const u8, rows: usize, len: usize) {
        for row in 0..rows {
            // SAFETY: as for `fold_rows`.
            unsafe {
                let value = |index: usize| values.cast::<T>().add(row * len + index).read_unaligned();
                totals.cast::<T>().add(row).write_unaligned((1..len).map(value).fold(value(0), &self.0));
            }
        }
    }
}

impl<T: Copy + Send + Sync, F: Fn(T, T) -> T + Send + Sync> Combine for Loops<T, F> {
    unsafe fn merge(&self, totals: *mut u8, values: *const u8, len: usize) {
        for index in 0..len {
            // SAFETY: promised by the caller.
            unsafe {
                let total = totals.cast::<T>().add(index);
                total.write_unaligned(self.0(total.read_unaligned(), values.cast::<T>().add(index).read_unaligned()));
            }
        }
    }

    unsafe fn fold(&self, total: *mut u8, values: *const u8, len: usize) {
        // SAFETY: every index below is less than `len`.
        let value = |index: usize| unsafe { values.cast::<T>().add(index).read_unaligned() };
        let (mut result, mut done) = (value(0), 1);
        if len >= 2 * CHAINS {
            let mut chains: [T; CHAINS] = std::array::from_fn(value);
            done = len / CHAINS * CHAINS;
            for start in (CHAINS..done).step_by(CHAINS) {
                for (index, chain) in chains.iter_mut().enumerate() {
                    *chain = self.0(*chain, value(start + index));
                }
            }
            result = chains[1..].iter().copied().fold(chains[0], &self.0);
        }
        // SAFETY: promised by the caller.
        unsafe { total.cast::<T>().write_unaligned((done..len).map(value).fold(result, &self.0)) };
    }

    unsafe fn fold_rows(&self, totals: *mut u8, values: *const u8, rows: usize, len: usize) {
        // SAFETY: passed on. Loops of a known length compile to vectors.
        unsafe {
            match len {
                2 => self.fold_each(totals, values, rows, 2),
                3 => self.fold_each(totals, values, rows, 3),
                4 => self.fold_each(totals, values, rows, 4),
                _ => self.fold_each(totals, values, rows, len),
            }
        }
    }

    unsafe fn scan(&self, carry: Option<*const u8>, values: *mut u8, len: usize) {
        let values = values.cast::<T>();
        // SAFETY: promised by the caller.
        unsafe {
            let mut total = values.read_unaligned();
            for index in 1..len {
                total = self.0(total, values.add(index).read_unaligned());
                values.add(index).write_unaligned(total);
            }
            let Some(carry) = carry.map(|carry| carry.cast::<T>().read_unaligned()) else { return };
            for index in 0..len {
                values.add(index).write_unaligned(self.0(carry, values.add(index).read_unaligned()));
            }
        }
    }

    unsafe fn scatter(&self, line: &Updates, len: usize) -> Result<(), i64> {
        let (&Updates { places, values, indices, .. }, own_rows) = (line, line.own_rows.clone());
        for column in 0..len {
            // SAFETY: promised by the caller, and the index is checked before it is followed.
            unsafe {
                let row = indices.get(column)?;
                if own_rows.contains(&row) {
                    let place = places.at::<T>(row, column);
                    place.write_unaligned(self.0(place.read_unaligned(), values.at::<T>(0, column).read_unaligned()));
                }
            }
        }
        Ok(())
    }
}
