//! Kernels that reduce a line, or two, to one value.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::line::{Adjacent, Line, OneByOne, Spaced, Walk, with_walk};
use super::update::copy;
use crate::cpu::row::fold_chains;
use crate::cpu::simd::{Doubles, Isa, Pack, Real};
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
            true => with_walk!(isa, len, parts, [x], writes: false => sum_packs::<true>(x)),
            false => with_walk!(isa, len, parts, [x], writes: false => sum_packs::<false>(x)),
        }
    }
}

#[inline(always)]
unsafe fn sum_packs<T: Real, W: Walk<T>, const SQUARES: bool>(walk: W, len: usize, x: Line<T>) -> T {
    walk.isa().enter(
        #[inline(always)]
        move || {
            fold_chains::<_, 8>(
                len,
                walk.width(),
                walk.splat(0.0),
                #[inline(always)]
                |total, at, count| {
                    // SAFETY: passed on.
                    let value = unsafe { walk.load(x, at, count) };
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

    /// Lanes whose sum is the product: for complex numbers, the even ones' its real and the odd ones' its imaginary part.
    #[inline(always)]
    pub fn terms<const COMPLEX: bool>(self, isa: P::Isa, [conjugate_a, conjugate_b]: [bool; 2]) -> P {
        if !COMPLEX {
            return self.0;
        }
        let sign = |negative: bool| P::Real::from_f64(if negative { -1.0 } else { 1.0 });
        let re = self.0 * P::pairs(isa, sign(false), sign(conjugate_a == conjugate_b));
        let im = self.1 * P::pairs(isa, sign(conjugate_b), sign(conjugate_a));
        let is_even = P::pairs(isa, sign(true), sign(false));
        is_even.if_less(re.filled(sign(false)), re + re.swap_pairs(), im + im.swap_pairs())
    }
}

#[inline(always)]
pub unsafe fn dot<S: Isa, T: Real>(isa: S, len: usize, parts: usize, [x, y]: [Line<T>; 2], conjugate: bool) -> [T; 2] {
    // SAFETY: passed on.
    unsafe {
        match parts {
            1 => with_walk!(isa, len, 1, [x, y], writes: false => dot_packs::<false>(x, y, false)),
            _ => with_walk!(isa, len, 2, [x, y], writes: false => dot_packs::<true>(x, y, conjugate)),
        }
    }
}

#[inline(always)]
unsafe fn dot_packs<T: Real, W: Walk<T>, const COMPLEX: bool>(
    walk: W,
    len: usize,
    x: Line<T>,
    y: Line<T>,
    conjugate: bool,
) -> [T; 2] {
    walk.isa().enter(
        #[inline(always)]
        move || {
            // SAFETY: passed on.
            let sums = fold_chains::<_, 4>(
                len,
                walk.width(),
                Products(walk.splat(0.0), walk.splat(0.0)),
                #[inline(always)]
                |sums, at, count| unsafe { sums.add::<COMPLEX>(walk.load(x, at, count), walk.load(y, at, count)) },
                #[inline(always)]
                |a, b| Products(a.0 + b.0, a.1 + b.1),
            );
            let terms = sums.terms::<COMPLEX>(walk.isa(), [conjugate, false]);
            if COMPLEX { terms.sum_pairs() } else { [terms.sum(), T::zeroed()] }
        },
    )
}

/// Of real vectors.
///
/// # Safety
/// Both hold `len` elements.
#[inline(always)]
pub unsafe fn dot_in_f64<S: Isa, T: Real>(isa: S, len: usize, lines: [Line<T>; 2]) -> f64 {
    /// The compiler makes one instruction of a whole pack of adjacent elements.
    #[inline(always)]
    unsafe fn widened<S: Isa, T: Real>(isa: S, line: Line<T>, count: usize) -> Doubles<S> {
        let mut lanes = [0.0; 8];
        // SAFETY: promised by the caller, and no pack is wider than the array.
        unsafe {
            for (lane, value) in lanes.iter_mut().enumerate().take(Doubles::<S>::LANES) {
                *value = if lane < count { line.skip(lane).start.read_unaligned().into() } else { 0.0 };
            }
            Doubles::load(isa, lanes.as_ptr())
        }
    }
    #[inline(always)]
    unsafe fn sum<S: Isa, T: Real>(isa: S, len: usize, [x, y]: [Line<T>; 2]) -> f64 {
        let sums = fold_chains::<_, 4>(
            len,
            Doubles::<S>::LANES,
            Doubles::splat(isa, 0.0),
            #[inline(always)]
            // SAFETY: promised by the caller.
            |sum, at, count| unsafe { widened(isa, x.skip(at), count).mul_add(widened(isa, y.skip(at), count), sum) },
            #[inline(always)]
            |a, b| a + b,
        );
        sums.sum()
    }
    isa.enter(
        #[inline(always)]
        // SAFETY: passed on.
        move || unsafe {
            match lines {
                [x @ Line { step: 1, .. }, y @ Line { step: 1, .. }] => {
                    sum(isa, len, [Line::adjacent(x.start, 1), Line::adjacent(y.start, 1)])
                }
                _ => sum(isa, len, lines),
            }
        },
    )
}

/// The first NaN magnitude, or else the first largest or `smallest` one, and its index. The smallest comes negated.
#[inline(always)]
pub unsafe fn search<S: Isa, T: Real>(isa: S, len: usize, parts: usize, x: Line<T>, smallest: bool) -> (T, usize) {
    macro_rules! run {
        ($walk:expr, $positions:expr) => {
            match (parts, smallest) {
                (1, false) => search_packs::<T, _, false, false>($walk, $positions, x),
                (1, true) => search_packs::<T, _, false, true>($walk, $positions, x),
                (_, false) => search_packs::<T, _, true, false>($walk, $positions, x),
                (_, true) => search_packs::<T, _, true, true>($walk, $positions, x),
            }
        };
    }
    // SAFETY: passed on.
    let (best, position) = unsafe {
        if x.step == parts as isize {
            run!(Adjacent(isa), len * parts)
        } else if const { S::HAS_SPARSE_MASKS }
            && let Some((walk, positions)) = Spaced::of::<T>(isa, len, parts, x.step, false)
        {
            run!(walk, positions)
        } else {
            return search_gathered(isa, len, parts, x, smallest);
        }
    };
    (best, position / x.step as usize)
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
unsafe fn search_packs<T: Real, W: Walk<T>, const COMPLEX: bool, const SMALLEST: bool>(
    walk: W,
    len: usize,
    x: Line<T>,
) -> (T, usize) {
    walk.isa().enter(
        #[inline(always)]
        move || {
            let (zero, lowest, lanes) = (walk.splat(0.0), walk.splat(f64::NEG_INFINITY), W::Pack::LANES);
            // SAFETY: passed on.
            let score = inlined(
                #[inline(always)]
                |at, count| unsafe {
                    let parts = walk.load(x, at, count).abs();
                    let magnitude = if COMPLEX { parts + parts.swap_pairs() } else { parts };
                    // An empty lane can tie only if all the elements do, and then the first lane wins.
                    if SMALLEST { walk.or(zero - magnitude, count, lowest) } else { magnitude }
                },
            );
            let (mut best, mut winner, mut total) = (lowest, 0..len.min(walk.width()), zero);
            for stretch in pieces(0..len, SEARCH_PACKS * walk.width()) {
                let (top, sum) = fold_chains::<_, 4>(
                    stretch.len(),
                    walk.width(),
                    (lowest, zero),
                    #[inline(always)]
                    |(top, sum), at, count| {
                        let score = score(stretch.start + at, count);
                        (top.at_least(score), sum + score)
                    },
                    #[inline(always)]
                    |a, b| (a.0.at_least(b.0), a.1 + b.1),
                );
                total = total + sum;
                if top.first_not_less(best) < lanes {
                    let top = top.filled(top.largest());
                    if best.first_not_less(top) > 0 {
                        (best, winner) = (top, stretch);
                    }
                }
            }
            // Scores share a sign, so their sum is NaN only if one of them is. Only NaN is not below 1 when negated.
            let one = walk.splat(1.0);
            if (zero - total.abs()).first_not_less(one) < lanes {
                let first = first_not_less(
                    (0..len, walk.width()),
                    one,
                    #[inline(always)]
                    |at, count| zero - score(at, count).abs(),
                );
                return (T::from_f64(f64::NAN), first);
            }
            (best.largest(), first_not_less((winner, walk.width()), best, score))
        },
    )
}

/// There must be one.
#[inline(always)]
fn first_not_less<P: Pack>(
    (stretch, width): (Range<usize>, usize),
    bound: P,
    score: impl Fn(usize, usize) -> P,
) -> usize {
    let mut at = stretch.start;
    while stretch.end - at > width {
        match score(at, width).first_not_less(bound) {
            lane if lane < P::LANES => return at + lane,
            _ => at += width,
        }
    }
    at + score(at, stretch.end - at).first_not_less(bound)
}

/// Only an argument can carry an attribute.
#[inline(always)]
fn inlined<P, F: Fn(usize, usize) -> P>(closure: F) -> F {
    closure
}
