//! Folds over a row of reals, in an order that depends only on how many there are.

use super::simd::{Isa, Pack, Vector};

/// Steps that each chain takes before its total joins the others', so that a long sum's rounding error stays small.
const GROUP_STEPS: usize = 64;

/// Gives `step` each run of up to `lanes` of `0..len`, as its start and its length, on `CHAINS` independent totals.
#[inline(always)]
pub fn fold_chains<A: Copy, const CHAINS: usize>(
    len: usize,
    lanes: usize,
    identity: A,
    step: impl Fn(A, usize, usize) -> A,
    join: impl Fn(A, A) -> A,
) -> A {
    let (mut total, mut at) = (identity, 0);
    while len - at >= CHAINS * lanes {
        let mut chains = [identity; CHAINS];
        for _ in 0..GROUP_STEPS.min((len - at) / (CHAINS * lanes)) {
            for chain in &mut chains {
                *chain = step(*chain, at, lanes);
                at += lanes;
            }
        }
        for level in (0..CHAINS.ilog2()).rev() {
            for chain in 0..1 << level {
                chains[chain] = join(chains[chain], chains[chain + (1 << level)]);
            }
        }
        total = join(total, chains[0]);
    }
    while len - at >= lanes {
        total = step(total, at, lanes);
        at += lanes;
    }
    if at < len { step(total, at, len - at) } else { total }
}

/// Combines `term` of each vector of adjacent floats. It also gets the vector's position and lane count.
///
/// # Safety
/// `len` floats can be read.
#[inline(always)]
pub unsafe fn fold<S: Isa>(
    identity: Vector<S>,
    isa: S,
    (row, len): (*const f32, usize),
    term: impl Fn(Vector<S>, usize, usize) -> Vector<S>,
    combine: impl Fn(Vector<S>, Vector<S>) -> Vector<S> + Copy,
) -> Vector<S> {
    fold_chains::<_, 4>(
        len,
        Vector::<S>::LANES,
        identity,
        #[inline(always)]
        |total, at, count| {
            // SAFETY: the run lies within `len`.
            let values = unsafe { Vector::load_first(isa, row.add(at), count) };
            combine(total, term(values, at, count).first_or(count, identity))
        },
        combine,
    )
}
