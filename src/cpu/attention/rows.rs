//! A few queries, as in decoding. Keys and values pass through the registers once, at the speed of memory.

use std::ops::Range;

use super::scores::weights;
use super::{Flash, KEYS, ROWS, Task};
use crate::cpu::elementwise::for_tile;
use crate::cpu::grid::Strip;
use crate::cpu::row::fold;
use crate::cpu::simd::{Isa, Pack, Vector, prefetch};
use crate::cpu::step::pieces;

/// How many keys ahead of the sums memory is asked for.
const AHEAD: usize = 24;

/// How many keys, or vectors of values, the registers hold for each of `R` queries. It never changes a sum's order.
const fn at_once<S: Isa, const R: usize>() -> usize {
    if R == 1 { 4 } else { S::TILE_VECTORS }
}

impl<S: Isa> Flash<S> {
    /// Gives the results of up to `R` queries. The rows past the last are computed from zeros, and never stored.
    ///
    /// # Safety
    /// As for `Step::run`.
    #[inline(never)]
    pub(super) unsafe fn in_rows<const R: usize>(&self, task: &Task) -> Strip {
        let ([.., d, e], count, isa, lanes) = (self.sizes, task.queries.len(), self.isa, Vector::<S>::LANES);
        let [padded_d, padded_e] = [d, e].map(|size| size.next_multiple_of(lanes));
        let (queries, sums) = (Strip::dense(task.packed, 4, padded_d), Strip::dense(task.sums, 4, padded_e));
        let scores = Strip::dense(task.scores, 4, KEYS);
        // The largest score, as in tiles, and the total weight.
        let mut running = [[f32::MIN, 0.0]; ROWS];
        isa.enter(
            #[inline(always)]
            // SAFETY: the task's memory has `ROWS` rows, padded to whole vectors.
            || unsafe {
                self.pack_queries(task, queries, R * padded_d);
                task.sums.write_bytes(0, R * padded_e);
                for keys in task.blocks() {
                    let ([k, v], mut factors) = (self.block(task, &keys), [0.0; R]);
                    self.score::<R>(queries, [k, v], keys.len(), scores);
                    self.apply_stages(task, scores, (count - 1) * KEYS + keys.len().next_multiple_of(lanes), &keys);
                    for query in 0..count {
                        factors[query] = weigh(isa, &mut running[query], scores.at(query, 0), keys.len());
                    }
                    self.add_values(sums, factors, scores, v, keys.len());
                }
                for (query, &[_, total]) in running.iter().enumerate().take(count) {
                    let (reciprocal, total) = (Vector::splat(isa, total.recip()), Vector::splat(isa, total));
                    for column in (0..e).step_by(lanes) {
                        let sum = sums.at(query, column);
                        self.mean(Vector::load(isa, sum), total, reciprocal).store(sum);
                    }
                }
            },
        );
        sums
    }

    /// Asks for some values of a block, and for the keys some way ahead of theirs.
    #[inline(always)]
    fn fetch(&self, [k, v]: [Strip; 2], keys: Range<usize>) {
        let [.., d, e] = self.sizes;
        for key in keys {
            for (row, len) in [(k.at::<f32>(key + AHEAD, 0), d), (v.at(key, 0), e)] {
                (0..len).step_by(16).for_each(|at| prefetch(row.wrapping_add(at).cast()));
            }
        }
    }

    /// The products of the queries with `keys` keys. Meanwhile their values, and later keys, are asked for.
    ///
    /// # Safety
    /// The queries and the scores have `R` rows, padded to whole vectors.
    #[inline(always)]
    unsafe fn score<const R: usize>(&self, queries: Strip, [k, v]: [Strip; 2], keys: usize, scores: Strip) {
        let (d, isa, lanes, at_once) = (self.sizes[2], self.isa, Vector::<S>::LANES, at_once::<S, R>());
        let mut products = [[Vector::splat(isa, 0.0); 16]; R];
        // SAFETY: promised by the caller. Keys past the last repeat it.
        unsafe {
            for group in pieces(0..keys, lanes) {
                for first in (0..lanes).step_by(at_once) {
                    self.fetch([k, v], group.start + first..group.start + first + at_once);
                    let mut rows = [std::ptr::null::<f32>(); 4];
                    for (key, row) in (group.start + first..).zip(&mut rows[..at_once]) {
                        *row = k.at(key.min(keys - 1), 0);
                    }
                    let mut sums = [[Vector::splat(isa, 0.0); 4]; R];
                    macro_rules! add {
                        ($at:expr, $count:expr) => {
                            for key in 0..at_once {
                                let elements = Vector::load_first(isa, rows[key].add($at), $count);
                                for (query, sums) in sums.iter_mut().enumerate() {
                                    sums[key] = elements.mul_add(Vector::load(isa, queries.at(query, $at)), sums[key]);
                                }
                            }
                        };
                    }
                    for vector in 0..d / lanes {
                        add!(vector * lanes, lanes);
                    }
                    if d % lanes > 0 {
                        add!(d - d % lanes, d % lanes);
                    }
                    for (products, sums) in products.iter_mut().zip(&sums) {
                        products[first..][..at_once].copy_from_slice(&sums[..at_once]);
                    }
                }
                for (query, products) in products.iter().enumerate() {
                    add_lanes(*products).store(scores.at(query, group.start));
                }
            }
        }
    }

    /// Scales the queries' sums, and adds `keys` values with their weights.
    ///
    /// # Safety
    /// The sums and the weights have `R` rows, padded to whole vectors.
    #[inline(always)]
    unsafe fn add_values<const R: usize>(&self, sums: Strip, factors: [f32; R], weights: Strip, v: Strip, keys: usize) {
        let (e, isa, lanes) = (self.sizes[3], self.isa, Vector::<S>::LANES);
        macro_rules! add {
            ($vectors:expr, $column:expr, $count:expr) => {
                let mut added = [[Vector::splat(isa, 0.0); 4]; R];
                for key in 0..keys {
                    let row = v.at::<f32>(key, 0).add($column);
                    for_tile!(added, |sum, query, vector| if vector < $vectors {
                        let weight = Vector::splat(isa, weights.at::<f32>(query, key).read());
                        *sum = Vector::load_first(isa, row.add(vector * lanes), $count).mul_add(weight, *sum);
                    });
                }
                for_tile!(added, |added, query, vector| if vector < $vectors {
                    let sum = sums.at(query, $column + vector * lanes);
                    Vector::load(isa, sum).mul_add(added.filled(factors[query]), *added).store(sum);
                });
            };
        }
        let at_once = at_once::<S, R>();
        let whole = e - e % (at_once * lanes);
        // SAFETY: promised by the caller.
        unsafe {
            for column in (0..whole).step_by(at_once * lanes) {
                add!(at_once, column, lanes);
            }
            for columns in pieces(whole..e, lanes) {
                add!(1, columns.start, columns.len());
            }
        }
    }
}

/// In each lane, the sum of the vector with that index. Each round halves the vectors and the lanes that one has.
#[inline(always)]
fn add_lanes<S: Isa>(mut vectors: [Vector<S>; 16]) -> Vector<S> {
    for half in [8, 4, 2, 1] {
        for index in 0..8 {
            if index < half && half < Vector::<S>::LANES {
                let [low, high] = vectors[index].zip::<1>(vectors[index + half]);
                vectors[index] = low + high;
            }
        }
    }
    vectors[0]
}

/// Turns scores into weights, and gives what that makes of the earlier weights.
///
/// # Safety
/// The scores are padded to whole vectors.
#[inline(always)]
unsafe fn weigh<S: Isa>(isa: S, [top, total]: &mut [f32; 2], scores: *mut f32, keys: usize) -> f32 {
    let before = Vector::splat(isa, *top);
    // SAFETY: promised by the caller.
    unsafe {
        let largest = fold(
            before,
            isa,
            (scores.cast_const(), keys),
            #[inline(always)]
            |x, _, _| x,
            #[inline(always)]
            |a, b| a.at_least(b),
        );
        let largest = before.filled(largest.largest());
        let added = fold(
            before.filled(0.0),
            isa,
            (scores.cast_const(), keys),
            #[inline(always)]
            |x, at, _| {
                let [weight] = weights([x], largest);
                weight.store(scores.add(at));
                weight
            },
            #[inline(always)]
            |a, b| a + b,
        );
        let factor = weights([before], largest)[0].lanes()[0];
        (*top, *total) = (largest.lanes()[0], *total * factor + added.sum());
        factor
    }
}
