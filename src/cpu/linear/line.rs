//! A vector in memory, and the ways to walk it a pack at a time.

use crate::cpu::simd::{Isa, Pack, Real, Single, WidePack};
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
}

/// Numbers the positions along lines. A pack covers `count` of them from `at` on, which is `width` except at the ends.
pub trait Walk<T: Real>: Copy {
    type Pack: Pack<Real = T>;

    fn isa(self) -> <Self::Pack as Pack>::Isa;

    #[inline(always)]
    fn width(self) -> usize {
        Self::Pack::LANES
    }

    #[inline(always)]
    fn splat(self, value: f64) -> Self::Pack {
        Pack::splat(self.isa(), T::from_f64(value))
    }

    /// Lanes that hold no element are zero.
    ///
    /// # Safety
    /// Here and for `store`, the line has the elements at those positions.
    unsafe fn load(self, line: Line<T>, at: usize, count: usize) -> Self::Pack;

    unsafe fn store(self, pack: Self::Pack, line: Line<T>, at: usize, count: usize);

    /// Takes the lanes that hold no element from `rest`.
    #[inline(always)]
    fn or(self, pack: Self::Pack, count: usize, rest: Self::Pack) -> Self::Pack {
        pack.first_or(count, rest)
    }

    /// How many of `len` positions to take first, so that no later store straddles two cache lines, which costs twice.
    #[inline(always)]
    fn head(self, _written: Line<T>, _len: usize) -> usize {
        0
    }
}

/// Whole vectors of lines that have no gaps.
#[derive(Clone, Copy)]
pub struct Adjacent<S>(pub S);

impl<S: Isa, T: Real> Walk<T> for Adjacent<S> {
    type Pack = T::Wide<S>;

    #[inline(always)]
    fn isa(self) -> S {
        self.0
    }

    #[inline(always)]
    unsafe fn load(self, line: Line<T>, at: usize, count: usize) -> Self::Pack {
        // SAFETY: passed on.
        unsafe { Pack::load_first(self.0, line.start.wrapping_add(at), count) }
    }

    #[inline(always)]
    unsafe fn store(self, pack: Self::Pack, line: Line<T>, at: usize, count: usize) {
        // SAFETY: passed on.
        unsafe { pack.store_first(line.start.wrapping_add(at), count) }
    }

    #[inline(always)]
    fn head(self, written: Line<T>, len: usize) -> usize {
        // The two parts of a complex number stay together.
        let (lanes, parts) = (Self::Pack::LANES, written.step as usize);
        if len < 16 * lanes { 0 } else { (written.start.addr().wrapping_neg() / size_of::<T>() % lanes) & !(parts - 1) }
    }
}

/// Vectors of lines with one short step. A mask keeps loads and stores off the gaps, which count as positions.
#[derive(Clone, Copy)]
pub struct Spaced<S> {
    isa: S,
    width: usize,
    /// A bit for each 32-bit word of an element.
    words: u32,
}

/// The lanes that whole steps cover, and the mask of the elements in them, with `words` bits for each lane.
#[inline(never)]
fn spaced_mask(lanes: u32, step: u32, parts: u32, words: u32) -> (u32, u32) {
    let (mut width, mut mask) = (0, 0);
    while width + step <= lanes {
        mask |= ((1 << (parts * words)) - 1) << (width * words);
        width += step;
    }
    (width, mask)
}

impl<S: Isa> Spaced<S> {
    /// For `len` elements of `parts` reals, with the number of positions, if that is faster than one by one.
    #[inline(always)]
    pub fn of<T: Real>(isa: S, len: usize, parts: usize, step: isize, writes: bool) -> Option<(Self, usize)> {
        let (step, lanes, words) = (step as usize, T::Wide::<S>::LANES, size_of::<T>() / 4);
        // A load that shares bytes with the last store waits for it, whatever their masks.
        let suits = (1..=lanes / 2).contains(&step) && len >= 16 && (!writes || step.is_power_of_two());
        if !suits {
            return None;
        }
        let (width, words) = spaced_mask(lanes as u32, step as u32, parts as u32, words as u32);
        Some((Self { isa, width: width as usize, words }, (len - 1) * step + parts))
    }

    #[inline(always)]
    fn first<T>(self, count: usize) -> u32 {
        self.words & ((1 << (count * (size_of::<T>() / 4))) - 1)
    }
}

impl<S: Isa, T: Real> Walk<T> for Spaced<S> {
    type Pack = T::Wide<S>;

    #[inline(always)]
    fn isa(self) -> S {
        self.isa
    }

    #[inline(always)]
    fn width(self) -> usize {
        self.width
    }

    #[inline(always)]
    unsafe fn load(self, line: Line<T>, at: usize, count: usize) -> Self::Pack {
        // SAFETY: passed on.
        unsafe { WidePack::load_sparse(self.isa, line.start.wrapping_add(at), self.first::<T>(count)) }
    }

    #[inline(always)]
    unsafe fn store(self, pack: Self::Pack, line: Line<T>, at: usize, count: usize) {
        // SAFETY: passed on.
        unsafe { pack.store_sparse(line.start.wrapping_add(at), self.first::<T>(count)) }
    }

    #[inline(always)]
    fn or(self, pack: Self::Pack, count: usize, rest: Self::Pack) -> Self::Pack {
        pack.sparse_or(self.first::<T>(count), rest)
    }
}

/// One element of `PARTS` reals at a time, at any step.
#[derive(Clone, Copy)]
pub struct OneByOne<S, const PARTS: usize>(pub S);

impl<S: Isa, T: Real, const PARTS: usize> Walk<T> for OneByOne<S, PARTS> {
    type Pack = Single<S, T, PARTS>;

    #[inline(always)]
    fn isa(self) -> S {
        self.0
    }

    #[inline(always)]
    unsafe fn load(self, line: Line<T>, at: usize, _: usize) -> Self::Pack {
        // SAFETY: passed on.
        unsafe { Pack::load(self.0, line.skip(at / PARTS).start) }
    }

    #[inline(always)]
    unsafe fn store(self, pack: Self::Pack, line: Line<T>, at: usize, _: usize) {
        // SAFETY: passed on.
        unsafe { pack.store(line.skip(at / PARTS).start) }
    }
}

/// Calls `$kernel(walk, positions, ..)` with the fastest walk for lines of `$len` elements of `$parts` reals.
macro_rules! with_walk {
    ($isa:ident, $len:expr, $parts:expr, [$first:expr $(, $line:expr)*], writes: $writes:expr
     => $kernel:ident$(::<$($constant:tt),+>)?($($argument:expr),+)) => {{
        let (len, parts, step) = ($len, $parts, $first.step);
        let is_even = true $(&& $line.step == step)*;
        if is_even && step == parts as isize {
            $kernel::<T, _ $($(, $constant)+)?>(Adjacent($isa), len * parts, $($argument),+)
        } else if const { S::HAS_SPARSE_MASKS }
            && is_even
            && let Some((walk, positions)) = Spaced::of::<T>($isa, len, parts, step, $writes)
        {
            $kernel::<T, _ $($(, $constant)+)?>(walk, positions, $($argument),+)
        } else if parts == 1 {
            $kernel::<T, _ $($(, $constant)+)?>(OneByOne::<S, 1>($isa), len, $($argument),+)
        } else {
            $kernel::<T, _ $($(, $constant)+)?>(OneByOne::<S, 2>($isa), 2 * len, $($argument),+)
        }
    }};
}
pub(super) use with_walk;
