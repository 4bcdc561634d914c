//! A vector in memory, and the choice of the pack that walks it.

use crate::cpu::simd::{Pack, Real};
use crate::kernel::complex::host_pointer;
use crate::kernel::linear::Array;

#[derive(Clone, Copy)]
pub struct Line<T> {
    pub start: *mut T,
    /// Reals from one element to the next.
    pub step: isize,
}

impl<T: Real> Line<T> {
    /// Down a column of one member, from `row` on.
    #[inline(always)]
    pub fn down(array: &Array, member: usize, row: usize, column: usize) -> Self {
        Self {
            start: host_pointer(array.address(member, row, column)),
            step: array.strides[0] * array.format.parts() as isize,
        }
    }

    #[inline(always)]
    pub fn adjacent(start: *mut T, parts: usize) -> Self {
        Self { start, step: parts as isize }
    }

    #[inline(always)]
    pub fn skip(self, elements: usize) -> Self {
        Self { start: self.start.wrapping_offset(elements as isize * self.step), ..self }
    }

    /// Where real number `index` is. `P` holds one element, or else the elements are adjacent.
    #[inline(always)]
    pub fn at<P: Pack>(self, index: usize) -> *mut T {
        if P::IS_ONE_ELEMENT {
            self.start.wrapping_offset((index / P::LANES) as isize * self.step)
        } else {
            self.start.wrapping_add(index)
        }
    }

    /// # Safety
    /// The line has those `count` reals.
    #[inline(always)]
    pub unsafe fn load<P: Pack<Real = T>>(self, isa: P::Isa, index: usize, count: usize) -> P {
        // SAFETY: passed on.
        unsafe { P::load_first(isa, self.at::<P>(index), count) }
    }
}

/// Calls `$kernel::<P, ..>`, with vectors as `P` if every line is adjacent, and else with single elements.
macro_rules! with_pack {
    ($S:ty, $T:ty, $parts:expr, [$($line:expr),+] => $kernel:ident$(::<$($constant:tt),+>)?($($argument:expr),+)) => {
        match $parts {
            parts if $($line.step == parts as isize)&&+ => $kernel::<<$T as Real>::Wide<$S> $($(, $constant)+)?>($($argument),+),
            1 => $kernel::<Single<$S, $T, 1> $($(, $constant)+)?>($($argument),+),
            _ => $kernel::<Single<$S, $T, 2> $($(, $constant)+)?>($($argument),+),
        }
    };
}
pub(super) use with_pack;
