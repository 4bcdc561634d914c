//! Many queries, which lie along the lanes of vectors.
//!
//! Both products then broadcast the elements of keys and values, so any strides and head sizes serve, and the softmax
//! never crosses lanes. Only the queries, the results and masks that differ between queries are transposed.

use std::ops::Range;

use super::scores::weights;
use super::{Flash, QUERIES, Task};
use crate::cpu::elementwise::{Tile, for_tile};
use crate::cpu::grid::Strip;
use crate::cpu::row::fold_chains;
use crate::cpu::simd::{Isa, Pack, Vector};
use crate::cpu::step::pieces;

const TILE_ROWS: usize = 6;

/// For each query, the softmax of the keys so far.
#[repr(align(64))]
struct Running {
    /// The largest score. Unlike -∞, the lowest float can be subtracted from a masked score.
    tops: [f32; QUERIES],
    totals: [f32; QUERIES],
    /// What the last block has made of the earlier ones' weights.
    factors: [f32; QUERIES],
}

/// `left`, which has `depth` columns, times `right`. That and `target` have rows of `width` floats, one for each query.
#[derive(Clone, Copy)]
struct Product {
    left: Strip,
    right: *const f32,
    target: *mut f32,
    /// With these, one for each query, the product is added to that multiple of the target.
    factors: Option<*const f32>,
    depth: usize,
    width: usize,
}

impl<S: Isa> Flash<S> {
    /// Gives the results.
    ///
    /// # Safety
    /// As for `Step::run`.
    #[inline(never)]
    pub(super) unsafe fn in_tiles(&self, task: &Task) -> Strip {
        let ([.., d, e], count, isa) = (self.sizes, task.queries.len(), self.isa);
        let width = count.next_multiple_of(Vector::<S>::LANES);
        let by_query = |start: *mut f32| Strip::dense(start, 4, width).turned();
        let mut running = Running { tops: [f32::MIN; QUERIES], totals: [0.0; QUERIES], factors: [0.0; QUERIES] };
        isa.enter(
            #[inline(always)]
            // SAFETY: each piece of the task's memory has rows of at least `width` floats.
            || unsafe {
                self.pack_queries(task, by_query(task.packed), d * width);
                if task.seen.is_empty() {
                    task.sums.write_bytes(0, e * width);
                }
                for keys in task.blocks() {
                    let ([k, v], scores) = (self.block(task, &keys), task.scores);
                    let scoring =
                        Product { left: k, right: task.packed, target: scores, factors: None, depth: d, width };
                    scoring.run(isa, keys.len());
                    self.apply_stages(task, by_query(scores), keys.len() * width, &keys);
                    running.weigh(isa, scores, keys.len(), width);
                    let (left, factors) =
                        (v.turned(), (keys.start > task.seen.start).then_some(running.factors.as_ptr()));
                    Product { left, right: scores, target: task.sums, factors, depth: keys.len(), width }.run(isa, e);
                }
                for query in (0..width).step_by(Vector::<S>::LANES) {
                    let total = Vector::load(isa, running.totals.as_ptr().add(query));
                    let reciprocal = total.filled(1.0) / total;
                    for column in 0..e {
                        let sum = task.sums.add(column * width + query);
                        self.mean(Vector::load(isa, sum), total, reciprocal).store(sum);
                    }
                }
            },
        );
        by_query(task.sums)
    }
}

impl Running {
    /// Turns a block of scores into weights.
    ///
    /// # Safety
    /// It has `keys` rows of `width` floats.
    #[inline(always)]
    unsafe fn weigh<S: Isa>(&mut self, isa: S, scores: *mut f32, keys: usize, width: usize) {
        for query in (0..width).step_by(Vector::<S>::LANES) {
            // SAFETY: promised by the caller.
            unsafe {
                let (scores, before) = (scores.add(query), Vector::load(isa, self.tops.as_ptr().add(query)));
                // The maximum skips NaN, which still reaches the total.
                let top = fold_chains::<_, 4>(
                    keys,
                    1,
                    before,
                    #[inline(always)]
                    |top, key, _| top.at_least(Vector::load(isa, scores.add(key * width))),
                    #[inline(always)]
                    |a, b| a.at_least(b),
                );
                let mut added = top.filled(0.0);
                macro_rules! weigh {
                    ($first:expr, $count:literal) => {
                        let mut some = [top; $count];
                        for (key, score) in ($first..).zip(&mut some) {
                            *score = Vector::load(isa, scores.add(key * width));
                        }
                        for (key, weight) in ($first..).zip(weights(some, top)) {
                            weight.store(scores.add(key * width));
                            added = added + weight;
                        }
                    };
                }
                for group in 0..keys / 4 {
                    weigh!(4 * group, 4);
                }
                for key in keys - keys % 4..keys {
                    weigh!(key, 1);
                }
                let (factor, total) = (weights([before], top)[0], self.totals.as_mut_ptr().add(query));
                Vector::load(isa, total).mul_add(factor, added).store(total);
                factor.store(self.factors.as_mut_ptr().add(query));
                top.store(self.tops.as_mut_ptr().add(query));
            }
        }
    }
}

impl Product {
    /// # Safety
    /// The left operand and the target have `rows` rows.
    #[inline(never)]
    unsafe fn run<S: Isa>(&self, isa: S, rows: usize) {
        for queries in pieces(0..self.width, S::TILE_VECTORS * Vector::<S>::LANES) {
            for rows in pieces(0..rows, TILE_ROWS) {
                macro_rules! with_vectors {
                    ($rows:literal) => {
                        match queries.len() / Vector::<S>::LANES {
                            1 => self.tile::<S, $rows, 1>(isa, &rows, queries.start),
                            3 if const { S::TILE_VECTORS > 2 } => self.tile::<S, $rows, 3>(isa, &rows, queries.start),
                            4 if const { S::TILE_VECTORS > 2 } => self.tile::<S, $rows, 4>(isa, &rows, queries.start),
                            _ => self.tile::<S, $rows, 2>(isa, &rows, queries.start),
                        }
                    };
                }
                // SAFETY: the tile lies inside the product.
                unsafe {
                    match rows.len() {
                        1 | 2 => with_vectors!(2),
                        3 | 4 => with_vectors!(4),
                        _ => with_vectors!(6),
                    }
                }
            }
        }
    }

    /// Sums up to `R` rows by `N` vectors in registers. Rows past the last repeat it.
    #[inline(never)]
    unsafe fn tile<S: Isa, const R: usize, const N: usize>(&self, isa: S, rows: &Range<usize>, query: usize) {
        isa.enter(
            #[inline(always)]
            // SAFETY: as for `run`.
            || unsafe {
                let &Self { left, right, target, factors, depth, width } = self;
                let (first, count, lanes) = (rows.start, rows.len(), Vector::<S>::LANES);
                let mut starts = [left.start; R];
                for (row, start) in starts.iter_mut().enumerate() {
                    *start = left.at(first + row.min(count - 1), 0);
                }
                let mut sums: Tile<S, R, N> = [[Vector::splat(isa, 0.0); N]; R];
                let (mut right, mut along) = (right.add(query), 0);
                for _ in 0..depth {
                    let mut vectors = [Vector::splat(isa, 0.0); N];
                    for (index, vector) in vectors.iter_mut().enumerate() {
                        *vector = Vector::load(isa, right.add(index * lanes));
                    }
                    for_tile!(sums, |sum, row, vector| {
                        let element = starts[row].offset(along).cast::<f32>().read_unaligned();
                        *sum = Vector::splat(isa, element).mul_add(vectors[vector], *sum)
                    });
                    (right, along) = (right.wrapping_add(width), along + left.column_stride);
                }
                let target = target.add(first * width + query);
                if let Some(factors) = factors {
                    for_tile!(sums, |sum, row, vector| {
                        let before = Vector::load(isa, target.add(row.min(count - 1) * width + vector * lanes));
                        *sum = before.mul_add(Vector::load(isa, factors.add(query + vector * lanes)), *sum)
                    });
                }
                for_tile!(sums, |sum, row, vector| sum.store(target.add(row.min(count - 1) * width + vector * lanes)));
            },
        );
    }
}
