//! Kernels that compute each element of a line from the same element of others.

use super::line::{Adjacent, Line, OneByOne, Spaced, Walk, with_walk};
use crate::cpu::simd::{Isa, Pack, Real};
use crate::kernel::linear::Factor;

/// What an element is multiplied by, after being conjugated if that is asked for.
#[derive(Clone, Copy)]
pub struct Coefficient<T> {
    pub re: T,
    pub im: T,
    pub conjugates: bool,
}

impl<T: Real> Coefficient<T> {
    #[inline(always)]
    pub fn new([re, im]: [f64; 2], conjugates: bool) -> Self {
        Self { re: T::from_f64(re), im: T::from_f64(im), conjugates }
    }

    #[inline(always)]
    pub fn of(factor: Factor, conjugates: bool) -> Self {
        Self::new(value(factor), conjugates)
    }

    #[inline(always)]
    pub fn is(self, real: f64) -> bool {
        self.re == T::from_f64(real) && !self.mixes_parts()
    }

    #[inline(always)]
    pub fn mixes_parts(self) -> bool {
        self.im != T::zeroed()
    }

    #[inline(always)]
    pub fn is_real(self) -> bool {
        !self.mixes_parts() && !self.conjugates
    }

    /// Without `COMPLEX`, it must be real.
    #[inline(always)]
    pub fn spread<P: Pack<Real = T>, const COMPLEX: bool>(self, isa: P::Isa) -> Multiplier<P> {
        let Self { re, im, conjugates } = self;
        if !COMPLEX {
            return Multiplier { straight: P::splat(isa, re), crossed: P::splat(isa, im), mixes_parts: false };
        }
        let (straight, crossed) = if conjugates { (-re, im) } else { (re, -im) };
        Multiplier {
            straight: P::pairs(isa, re, straight),
            crossed: P::pairs(isa, crossed, im),
            mixes_parts: self.mixes_parts(),
        }
    }
}

#[inline(always)]
pub fn value(factor: Factor) -> [f64; 2] {
    let Factor::Value(value) = factor else { unreachable!("the CPU is given no stored factor") };
    value
}

/// A coefficient in every lane: `straight` multiplies the lane itself, and `crossed` the other of its pair.
#[derive(Clone, Copy)]
pub struct Multiplier<P> {
    straight: P,
    crossed: P,
    mixes_parts: bool,
}

impl<P: Pack> Multiplier<P> {
    #[inline(always)]
    pub fn times<const COMPLEX: bool>(self, x: P) -> P {
        self.add_crossed::<COMPLEX>(x, x * self.straight)
    }

    #[inline(always)]
    pub fn times_plus<const COMPLEX: bool>(self, x: P, addend: P) -> P {
        self.add_crossed::<COMPLEX>(x, x.mul_add(self.straight, addend))
    }

    #[inline(always)]
    fn add_crossed<const COMPLEX: bool>(self, x: P, sum: P) -> P {
        if COMPLEX && self.mixes_parts { x.swap_pairs().mul_add(self.crossed, sum) } else { sum }
    }
}

/// Gives `body` each pack of `len` positions, as its start and its count.
#[inline(always)]
pub fn sweep<T: Real, W: Walk<T>>(walk: W, written: Line<T>, len: usize, body: impl Fn(usize, usize)) {
    let (lanes, mut at) = (walk.width(), walk.head(written, len));
    if at > 0 {
        body(0, at);
    }
    while const { <W::Pack as Pack>::Isa::HAS_SPECIAL_CASES } && len - at >= 4 * lanes {
        for _ in 0..4 {
            body(at, lanes);
            at += lanes;
        }
    }
    while len - at >= lanes {
        body(at, lanes);
        at += lanes;
    }
    if at < len {
        body(at, len - at);
    }
}

/// A line with its coefficient.
pub type Term<T> = (Coefficient<T>, Line<T>);

const ALONE: u8 = 0;
const PLUS_LINE: u8 = 1;
const PLUS_TERM: u8 = 2;

/// `out = first + second`, over `len` elements of `parts` reals. Zero coefficients multiply like any other.
///
/// # Safety
/// The lines hold them. `out` is one of the others or overlaps neither.
#[inline(always)]
pub unsafe fn combine<S: Isa, T: Real>(
    isa: S,
    len: usize,
    parts: usize,
    first: Term<T>,
    second: Option<Term<T>>,
    out: Line<T>,
) {
    let other = second.unwrap_or(first);
    macro_rules! run {
        ($form:ident) => {
            if parts == 2 && !(first.0.is_real() && other.0.is_real()) { run!($form, true) } else { run!($form, false) }
        };
        ($form:ident, $complex:tt) => {
            with_walk!(isa, len, parts, [first.1, other.1, out], writes: true
                => combine_packs::<$form, $complex>(first, other, out))
        };
    }
    // SAFETY: passed on.
    unsafe {
        match second {
            None => run!(ALONE),
            Some((beta, _)) if beta.is(1.0) && !beta.conjugates => run!(PLUS_LINE),
            Some(_) => run!(PLUS_TERM),
        }
    }
}

/// One copy of `combine`, for callers in which little of it would fold away.
///
/// # Safety
/// As for `combine`.
#[inline(never)]
pub unsafe fn combine_any<S: Isa, T: Real>(
    isa: S,
    len: usize,
    parts: usize,
    first: Term<T>,
    second: Option<Term<T>>,
    out: Line<T>,
) {
    // SAFETY: passed on.
    unsafe { combine(isa, len, parts, first, second, out) }
}

#[inline(always)]
unsafe fn combine_packs<T: Real, W: Walk<T>, const FORM: u8, const COMPLEX: bool>(
    walk: W,
    len: usize,
    (alpha, a): Term<T>,
    (beta, b): Term<T>,
    out: Line<T>,
) {
    walk.isa().enter(
        #[inline(always)]
        move || {
            let alpha = alpha.spread::<W::Pack, COMPLEX>(walk.isa());
            let beta = beta.spread::<W::Pack, COMPLEX>(walk.isa());
            // SAFETY: passed on.
            sweep(
                walk,
                out,
                len,
                #[inline(always)]
                |at, count| unsafe {
                    let first = walk.load(a, at, count);
                    let sum = match FORM {
                        ALONE => alpha.times::<COMPLEX>(first),
                        PLUS_LINE => alpha.times_plus::<COMPLEX>(first, walk.load(b, at, count)),
                        _ => alpha.times_plus::<COMPLEX>(first, beta.times::<COMPLEX>(walk.load(b, at, count))),
                    };
                    walk.store(sum, out, at, count);
                },
            );
        },
    );
}

/// A real matrix by rows, and an imaginary part that both entries off its diagonal have.
#[derive(Clone, Copy)]
pub struct Rotation<T>(pub [T; 4], pub T);

/// `x, y = h[0] x + h[1] y, h[2] x + h[3] y`, or with no matrix `x, y = y, x`.
///
/// # Safety
/// The lines hold `len` elements of `parts` reals.
#[inline(always)]
pub unsafe fn exchange<S: Isa, T: Real>(
    isa: S,
    len: usize,
    parts: usize,
    [x, y]: [Line<T>; 2],
    h: Option<Rotation<T>>,
) {
    // SAFETY: passed on.
    unsafe {
        match h {
            None => with_walk!(isa, len, parts, [x, y], writes: true => swap_packs(x, y)),
            Some(h) if parts == 2 && h.1 != T::zeroed() => {
                with_walk!(isa, len, parts, [x, y], writes: true => rotate_packs::<true>(x, y, h))
            }
            Some(h) => with_walk!(isa, len, parts, [x, y], writes: true => rotate_packs::<false>(x, y, h)),
        }
    }
}

#[inline(always)]
unsafe fn swap_packs<T: Real, W: Walk<T>>(walk: W, len: usize, x: Line<T>, y: Line<T>) {
    walk.isa().enter(
        #[inline(always)]
        move || {
            // SAFETY: passed on.
            sweep(
                walk,
                y,
                len,
                #[inline(always)]
                |at, count| unsafe {
                    let (first, second) = (walk.load(x, at, count), walk.load(y, at, count));
                    walk.store(second, x, at, count);
                    // A load that is only stored again compiles to a copy through the stack. The shuffles fold away.
                    walk.store(first.swap_pairs().swap_pairs(), y, at, count);
                },
            );
        },
    );
}

#[inline(always)]
unsafe fn rotate_packs<T: Real, W: Walk<T>, const COMPLEX: bool>(
    walk: W,
    len: usize,
    x: Line<T>,
    y: Line<T>,
    Rotation([h11, h12, h21, h22], im): Rotation<T>,
) {
    let isa = walk.isa();
    isa.enter(
        #[inline(always)]
        move || {
            let h12 = Coefficient { re: h12, im, conjugates: false }.spread::<W::Pack, COMPLEX>(isa);
            let h21 = Coefficient { re: h21, im, conjugates: false }.spread::<W::Pack, COMPLEX>(isa);
            let (h11, h22) = (W::Pack::splat(isa, h11), W::Pack::splat(isa, h22));
            // SAFETY: passed on.
            sweep(
                walk,
                y,
                len,
                #[inline(always)]
                |at, count| unsafe {
                    let (first, second) = (walk.load(x, at, count), walk.load(y, at, count));
                    walk.store(h12.times_plus::<COMPLEX>(second, h11 * first), x, at, count);
                    walk.store(h21.times_plus::<COMPLEX>(first, h22 * second), y, at, count);
                },
            );
        },
    );
}

/// # Safety
/// As for `combine`.
#[inline(always)]
pub unsafe fn copy<S: Isa, T: Real>(isa: S, len: usize, parts: usize, x: Line<T>, out: Line<T>) {
    // SAFETY: passed on.
    unsafe {
        // The C library knows this processor's best way to move a long block.
        if len * parts * size_of::<T>() > 512 && [x.step, out.step] == [parts as isize; 2] {
            return out.start.cast::<u8>().copy_from(x.start.cast(), len * parts * size_of::<T>());
        }
        with_walk!(isa, len, parts, [x, out], writes: true => copy_packs(x, out));
    }
}

#[inline(always)]
unsafe fn copy_packs<T: Real, W: Walk<T>>(walk: W, len: usize, x: Line<T>, out: Line<T>) {
    walk.isa().enter(
        #[inline(always)]
        move || {
            // SAFETY: passed on.
            sweep(
                walk,
                out,
                len,
                #[inline(always)]
                |at, count| unsafe { walk.store(walk.load(x, at, count), out, at, count) },
            );
        },
    );
}
