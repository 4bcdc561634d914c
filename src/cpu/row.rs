//! Folds over adjacent floats, in an order that depends only on how many there are.

use super::simd::{Isa, Vector};
use super::step::pieces;

/// Floats folded before their total joins the others', so that the rounding error of a long sum stays small.
pub const GROUP: usize = 4096;

/// Combines `term` of each vector of a row. It also gets the vector's position and lane count.
///
/// # Safety
/// `len` floats can be read.
#[inline(always)]
pub unsafe fn fold<S: Isa>(
    identity: Vector<S>,
    isa: S,
    (row, len): (*const f32, usize),
    term: impl Fn(Vector<S>, usize, usize) -> Vector<S>,
    combine: impl Fn(Vector<S>, Vector<S>) -> Vector<S>,
) -> Vector<S> {
    let lanes = Vector::<S>::LANES;
    let mut total = identity;
    for group in pieces(0..len, GROUP) {
        // Four chains hide the latency of `combine`.
        let (mut chains, mut at) = ([identity; 4], group.start);
        // SAFETY: every load ends within the group.
        unsafe {
            while at + 4 * lanes <= group.end {
                for chain in &mut chains {
                    *chain = combine(*chain, term(Vector::load(isa, row.add(at)), at, lanes));
                    at += lanes;
                }
            }
            for rest in pieces(at..group.end, lanes) {
                let value = term(Vector::load_first(isa, row.add(rest.start), rest.len()), rest.start, rest.len());
                chains[0] = combine(chains[0], value.first_or(rest.len(), identity));
            }
        }
        total = combine(total, combine(combine(chains[0], chains[1]), combine(chains[2], chains[3])));
    }
    total
}
