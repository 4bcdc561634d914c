//! Kernels that reduce a line, or two, to one value.

use std::mem::MaybeUninit;

use super::line::{Line, with_pack};
use super::update::copy;
use crate::cpu::row::fold_chains;
use crate::cpu::simd::{Isa, Pack, Real, Single};
use crate::cpu::step::pieces;

/// Packs in a stretch whose best magnitude is noted. Only the winning stretch is read again, for the position.
const SEARCH_PACKS: usize = 32;

/// The sum of the parts' absolute values, or with `squares` of their squares.
///
/// # Safety
/// Here and below, the lines hold `len` elements of `parts` reals.
#[inline(always)]
pub unsafe fn sum<S: Isa, T: Real>(isa: S, len: usize, parts: usize, x: Line<T>, squares: bool) -> T {
    // SAFETY: passed on.
    unsafe {
        match squares {
            true => with_pack!(S, T, parts, [x] => sum_packs::<true>(isa, len * parts, x)),
            false => with_pack!(S, T, parts, [x] => sum_packs::<false>(isa, len * parts, x)),
        }
    }
}

#[inline(always)]
unsafe fn sum_packs<P: Pack, const SQUARES: bool>(isa: P::Isa, len: usize, x: Line<P::Real>) -> P::Real {
    isa.enter(
        #[inline(always)]
        move || {
            let zero = P::splat(isa, P::Real::from_f64(0.0));
            fold_chains::<_, 8>(
                len,
                P::LANES,
                zero,
                #[inline(always)]
                |total, at, count| {
                    // SAFETY: passed on.
                    let value: P = unsafe { x.load(isa, at, count) };
                    if SQUARES { value.mul_add(value, total) } else { total + value.abs() }
                },
                #[inline(always)]
                |a, b| a + b,
            )
            .sum()
        },
    )
}

/// The sums of lanewise products from which a complex dot product follows: `a b`, and `a` times `b` with its parts swapped.
#[derive(Clone, Copy)]
pub struct Products<P>(pub P, pub P);

impl<P: Pack> Products<P> {
    #[inline(always)]
    pub fn add<const COMPLEX: bool>(self, a: P, b: P) -> Self {
        Self(a.mul_add(b, self.0), if COMPLEX { a.mul_add(b.swap_pairs(), self.1) } else { self.1 })
    }

    /// The real and imaginary parts, with `a` and `b` conjugated as asked.
    #[inline(always)]
    pub fn total<const COMPLEX: bool>(self, isa: P::Isa, conjugates: [bool; 2]) -> [P::Real; 2] {
        if !COMPLEX {
            return [self.0.sum(), P::Real::from_f64(0.0)];
        }
        let sign = |negative: bool| P::Real::from_f64(if negative { -1.0 } else { 1.0 });
        let [a, b] = conjugates;
        let (re, im) = (self.0 * P::pairs(isa, sign(false), sign(a == b)), self.1 * P::pairs(isa, sign(b), sign(a)));
        // The even lanes carry the real part on and the odd lanes the imaginary, so one reduction does both.
        P::pairs(isa, sign(true), sign(false))
            .if_less(re.filled(sign(false)), re + re.swap_pairs(), im + im.swap_pairs())
            .sum_pairs()
    }
}

#[inline(always)]
pub unsafe fn dot<S: Isa, T: Real>(isa: S, len: usize, parts: usize, [x, y]: [Line<T>; 2], conjugate: bool) -> [T; 2] {
    // SAFETY: passed on.
    unsafe {
        match parts {
            1 => with_pack!(S, T, 1, [x, y] => dot_packs::<false>(isa, len, x, y, false)),
            _ => with_pack!(S, T, 2, [x, y] => dot_packs::<true>(isa, 2 * len, x, y, conjugate)),
        }
    }
}

#[inline(always)]
unsafe fn dot_packs<P: Pack, const COMPLEX: bool>(
    isa: P::Isa,
    len: usize,
    x: Line<P::Real>,
    y: Line<P::Real>,
    conjugate: bool,
) -> [P::Real; 2] {
    isa.enter(
        #[inline(always)]
        move || {
            let zero = P::splat(isa, P::Real::from_f64(0.0));
            // SAFETY: passed on.
            let sums = fold_chains::<_, 4>(
                len,
                P::LANES,
                Products(zero, zero),
                #[inline(always)]
                |sums, at, count| unsafe { sums.add::<COMPLEX>(x.load(isa, at, count), y.load(isa, at, count)) },
                #[inline(always)]
                |a, b| Products(a.0 + b.0, a.1 + b.1),
            );
            sums.total::<COMPLEX>(isa, [conjugate, false])
        },
    )
}

/// The first NaN magnitude, or else the first largest or `smallest` one, and its index. The smallest comes negated.
#[inline(always)]
pub unsafe fn search<S: Isa, T: Real>(isa: S, len: usize, parts: usize, x: Line<T>, smallest: bool) -> (T, usize) {
    // SAFETY: passed on.
    let (best, real) = unsafe {
        match (parts, smallest) {
            _ if x.step != parts as isize => return search_gathered(isa, len, parts, x, smallest),
            (1, false) => search_packs::<T::Wide<S>, false, false>(isa, len, x),
            (1, true) => search_packs::<T::Wide<S>, false, true>(isa, len, x),
            (_, false) => search_packs::<T::Wide<S>, true, false>(isa, 2 * len, x),
            (_, true) => search_packs::<T::Wide<S>, true, true>(isa, 2 * len, x),
        }
    };
    (best, real / parts)
}

/// Comparing strided elements one by one is slower than copying them side by side first.
#[inline(never)]
unsafe fn search_gathered<S: Isa, T: Real>(isa: S, len: usize, parts: usize, x: Line<T>, smallest: bool) -> (T, usize) {
    #[repr(align(64))]
    struct Buffer(MaybeUninit<[u8; 16 << 10]>);
    let mut buffer = Buffer(MaybeUninit::uninit());
    let gathered = Line::adjacent(buffer.0.as_mut_ptr().cast::<T>(), parts);
    // SAFETY: the buffer holds a piece.
    let found = pieces(0..len, size_of::<Buffer>() / size_of::<T>() / parts).map(|piece| unsafe {
        copy(isa, piece.len(), parts, x.skip(piece.start), gathered);
        let (score, index) = search(isa, piece.len(), parts, gathered, smallest);
        (score, piece.start + index)
    });
    found.reduce(|best, next| if beats(next.0.into(), best.0.into()) { next } else { best }).expect("it is not empty")
}

/// Whether a later score takes the place of an earlier one.
#[inline(always)]
pub fn beats(later: f64, earlier: f64) -> bool {
    later > earlier || (later.is_nan() && !earlier.is_nan())
}

#[inline(always)]
unsafe fn search_packs<P: Pack, const COMPLEX: bool, const SMALLEST: bool>(
    isa: P::Isa,
    len: usize,
    x: Line<P::Real>,
) -> (P::Real, usize) {
    isa.enter(
        #[inline(always)]
        move || {
            let (zero, lowest) =
                (P::splat(isa, P::Real::from_f64(0.0)), P::splat(isa, P::Real::from_f64(f64::NEG_INFINITY)));
            // SAFETY: passed on.
            let score = inlined(
                #[inline(always)]
                |at, count| unsafe {
                    let parts = x.load::<P>(isa, at, count).abs();
                    let magnitude = if COMPLEX { parts + parts.swap_pairs() } else { parts };
                    if SMALLEST { zero - magnitude } else { magnitude }
                },
            );
            let (mut best, mut winner, mut total) = (lowest, 0..len.min(P::LANES), zero);
            for stretch in pieces(0..len, SEARCH_PACKS * P::LANES) {
                let (top, sum) = fold_chains::<_, 4>(
                    stretch.len(),
                    P::LANES,
                    (lowest, zero),
                    #[inline(always)]
                    |(top, sum), at, count| {
                        let score = score(stretch.start + at, count);
                        (top.at_least(score.first_or(count, lowest)), sum + score)
                    },
                    #[inline(always)]
                    |a, b| (a.0.at_least(b.0), a.1 + b.1),
                );
                total = total + sum;
                if top.first_not_less(best) < P::LANES {
                    let top = top.filled(top.largest());
                    if best.first_not_less(top) > 0 {
                        (best, winner) = (top, stretch);
                    }
                }
            }
            // Scores share a sign, so their sum is NaN only if one of them is. Only NaN is not below 1 when negated.
            let one = zero.filled(P::Real::from_f64(1.0));
            if (zero - total.abs()).first_not_less(one) < P::LANES {
                let first = first_not_less(
                    0..len,
                    one,
                    #[inline(always)]
                    |at, count| zero - score(at, count).abs(),
                );
                return (P::Real::from_f64(f64::NAN), first);
            }
            (best.largest(), first_not_less(winner, best, score))
        },
    )
}

/// There must be one. Lanes past the end may match too, but come after it.
#[inline(always)]
fn first_not_less<P: Pack>(stretch: std::ops::Range<usize>, bound: P, score: impl Fn(usize, usize) -> P) -> usize {
    let mut at = stretch.start;
    while stretch.end - at > P::LANES {
        match score(at, P::LANES).first_not_less(bound) {
            lane if lane < P::LANES => return at + lane,
            _ => at += P::LANES,
        }
    }
    at + score(at, stretch.end - at).first_not_less(bound)
}

/// Only an argument can carry an attribute.
#[inline(always)]
fn inlined<P, F: Fn(usize, usize) -> P>(closure: F) -> F {
    closure
}
