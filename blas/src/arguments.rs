//! Turns arguments of CBLAS and Fortran into those of the handle API. A value that is illegal stays so.

use std::ops::Neg;

use num_complex::Complex;
use smallvec::SmallVec;

pub const ROW_MAJOR: i32 = 101;
pub const COLUMN_MAJOR: i32 = 102;
const NONE: i32 = 111;
const TRANSPOSE: i32 = 112;
pub const CONJUGATE_TRANSPOSE: i32 = 113;

/// The value that a letter of either case stands for, if the first of `letters` is `first`.
#[inline(always)]
pub fn choice<const N: usize>(letter: u8, letters: &[u8; N], first: i32) -> i32 {
    letters.iter().position(|&known| known == letter.to_ascii_uppercase()).map_or(0, |index| first + index as i32)
}

#[inline(always)]
pub fn other(value: i32, pair: [i32; 2]) -> i32 {
    if pair.contains(&value) { pair[0] + pair[1] - value } else { value }
}

/// The operation on the transposed matrix, but for its conjugation.
#[inline(always)]
pub fn transposed(operation: i32) -> i32 {
    if operation == CONJUGATE_TRANSPOSE { NONE } else { other(operation, [NONE, TRANSPOSE]) }
}

/// # Safety
/// `x` is null, or holds `len` elements that are `increment` apart and can be written.
pub unsafe fn conjugate<T: Copy + Neg<Output = T>>(x: *mut Complex<T>, len: i64, increment: i32) {
    for index in 0..if x.is_null() { 0 } else { len as usize } {
        // SAFETY: `x` is not null, and `index` counts the `len` elements that it holds.
        let element = unsafe { &mut *x.add(index * increment.unsigned_abs() as usize) };
        element.im = -element.im;
    }
}

/// A conjugated copy with an increment of 1.
///
/// # Safety
/// As for `conjugate`, but they are only read.
#[inline(always)]
pub unsafe fn conjugated<T: Copy + Default + Neg<Output = T>>(
    x: *const Complex<T>,
    len: i64,
    increment: i32,
) -> SmallVec<[Complex<T>; 128]> {
    let first = (len - 1) * -i64::from(increment.min(0));
    let element = |index: i64| {
        let Complex { re, im } = if x.is_null() {
            Complex::default()
        } else {
            // SAFETY: it is one of the `len` elements, which a negative increment counts from the highest down.
            unsafe { *x.offset((first + index * i64::from(increment)) as isize) }
        };
        Complex { re, im: -im }
    };
    (0..len).map(element).collect()
}

/// Copies in the reference's order if `x` and `y` share elements, as when old programs shift a vector. Says if it has.
///
/// # Safety
/// Both hold `n` elements that are their increment apart.
#[inline(always)]
pub unsafe fn shifted<T: Copy>(n: i32, (x, incx): (*mut T, i32), (y, incy): (*mut T, i32)) -> bool {
    let (distance, step) = (x.addr().abs_diff(y.addr()), incx.unsigned_abs() as usize * size_of::<T>());
    if incx != incy || distance >= step.saturating_mul(n.max(0) as usize) || distance % step != 0 || x.is_null() {
        return false;
    }
    for index in 0..n {
        let at = if incx > 0 { index } else { n - 1 - index } as usize * step;
        // SAFETY: `at` is the offset of one of the `n` elements in both, since their increments are the same.
        unsafe { y.byte_add(at).write_unaligned(x.byte_add(at).read_unaligned()) };
    }
    true
}
