//! A few queries, as in decoding: each takes a block of keys alone, which then is in the cache for the next.

use super::{Flash, QUERIES, Task, overlap};
use crate::cpu::grid::Strip;
use crate::cpu::row::fold;
use crate::cpu::simd::{Isa, Pack, Vector, prefetch};
use crate::cpu::step::pieces;

/// How many keys ahead of the sums memory is asked for.
const AHEAD: usize = 32;
/// The vectors of values that are summed together.
const VECTORS: usize = 4;

impl<S: Isa> Flash<S> {
    /// Gives the results.
    ///
    /// # Safety
    /// As for `Step::run`.
    #[inline(never)]
    pub(super) unsafe fn in_rows(&self, task: &Task) -> Strip {
        let ([.., d, e], count, isa, lanes) = (self.sizes, task.queries.len(), self.isa, Vector::<S>::LANES);
        let [padded_d, padded_e] = [d, e].map(|size| size.next_multiple_of(lanes));
        let (queries, sums) = (Strip::dense(task.packed, 4, padded_d), Strip::dense(task.sums, 4, padded_e));
        // The largest score, as in tiles, and the total weight.
        let mut running = [[f32::MIN, 0.0]; QUERIES];
        isa.enter(
            #[inline(always)]
            // SAFETY: the rows of the task's memory are padded to whole vectors.
            || unsafe {
                self.pack_queries(task, queries, count * padded_d);
                task.sums.write_bytes(0, count * padded_e);
                for block in task.blocks() {
                    let [k, v] = self.block(task, &block);
                    for (query, running) in running.iter_mut().enumerate().take(count) {
                        let keys = overlap(&block, task.span(query));
                        if keys.is_empty() {
                            continue;
                        }
                        let (k, v) = (k.from(keys.start - block.start, 0), v.from(keys.start - block.start, 0));
                        self.score(queries.at(query, 0), [k, v], keys.len(), task.scores, query == 0);
                        let len = keys.len().next_multiple_of(lanes);
                        self.apply_stages(task, Strip::dense(task.scores, 4, len), len, query..query + 1, &keys);
                        let factor = weigh(isa, running, task.scores, keys.len());
                        self.add_values(sums.at(query, 0), factor, (task.scores, keys.len()), v);
                    }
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

    /// The products of a query with `keys` keys. If it `fetches`, their values and later keys are asked for meanwhile.
    ///
    /// # Safety
    /// The query and the scores are padded to whole vectors.
    #[inline(always)]
    unsafe fn score(&self, query: *const f32, [k, v]: [Strip; 2], keys: usize, scores: *mut f32, fetches: bool) {
        let ([.., d, e], isa, lanes) = (self.sizes, self.isa, Vector::<S>::LANES);
        let whole = d / lanes * lanes;
        for group in pieces(0..keys, lanes) {
            let mut sums = [Vector::splat(isa, 0.0); 16];
            // SAFETY: promised by the caller.
            unsafe {
                for (key, sum) in group.clone().zip(&mut sums) {
                    if fetches {
                        (0..d).step_by(16).for_each(|column| prefetch(k.at(key + AHEAD, column)));
                        (0..e).step_by(16).for_each(|column| prefetch(v.at(key, column)));
                    }
                    let (row, mut at, mut total) = (k.at::<f32>(key, 0), 0, Vector::splat(isa, 0.0));
                    while at < whole {
                        total = Vector::load(isa, row.add(at)).mul_add(Vector::load(isa, query.add(at)), total);
                        at += lanes;
                    }
                    if at < d {
                        let rest = Vector::load_masked(isa, row.add(at), d - at);
                        total = rest.mul_add(Vector::load(isa, query.add(at)), total);
                    }
                    *sum = total;
                }
                // Each round halves the vectors and the lanes that a key has, and leaves the keys in order.
                for round in (0..lanes.ilog2()).rev() {
                    for index in 0..1 << round {
                        let [low, high] = sums[index].zip::<1>(sums[index + (1 << round)]);
                        sums[index] = low + high;
                    }
                }
                sums[0].store(scores.add(group.start));
            }
        }
    }

    /// Scales a query's sums, and adds the values with their weights.
    ///
    /// # Safety
    /// The sums are padded to whole vectors, and there are `keys` weights and values.
    #[inline(always)]
    unsafe fn add_values(&self, sums: *mut f32, factor: f32, (weights, keys): (*const f32, usize), v: Strip) {
        let (e, isa, lanes) = (self.sizes[3], self.isa, Vector::<S>::LANES);
        macro_rules! add {
            ($vectors:expr, $column:expr, $count:expr) => {
                let mut added = [Vector::splat(isa, 0.0); $vectors];
                for key in 0..keys {
                    let (weight, row) = (Vector::splat(isa, weights.add(key).read()), v.at::<f32>(key, $column));
                    for (index, sum) in added.iter_mut().enumerate() {
                        *sum = Vector::load_first(isa, row.add(index * lanes), $count).mul_add(weight, *sum);
                    }
                }
                for (index, &added) in added.iter().enumerate() {
                    let sum = sums.add($column + index * lanes);
                    Vector::load(isa, sum).mul_add(added.filled(factor), added).store(sum);
                }
            };
        }
        let whole = e - e % (VECTORS * lanes);
        // SAFETY: promised by the caller.
        unsafe {
            for column in (0..whole).step_by(VECTORS * lanes) {
                add!(VECTORS, column, lanes);
            }
            for columns in pieces(whole..e, lanes) {
                add!(1, columns.start, columns.len());
            }
        }
    }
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
        )
        .largest();
        let added = fold(
            before.filled(0.0),
            isa,
            (scores.cast_const(), keys),
            #[inline(always)]
            |x, at, _| {
                let weight = (x - largest).exp_of_negative();
                weight.store(scores.add(at));
                weight
            },
            #[inline(always)]
            |a, b| a + b,
        );
        let factor = (before - largest).exp_of_negative().lanes()[0];
        (*top, *total) = (largest, *total * factor + added.sum());
        factor
    }
}
