//! The products of a picture with few tiles, whose weights are transformed as they are needed.
//!
//! Each transformed weight serves so few tiles that fetching it from memory would take longer than computing it from
//! the plain ones, which are a quarter of the size. They pass through the L1 cache a few input channels at a time.

use std::ops::Range;

use super::Convolution;
use super::multiply::{Channels, Job, multiply, pitch};
use super::transform::{WEIGHT_FACTORS, cancels, weights_to_points};
use crate::cpu::simd::{Isa, Pack, Vector};
use crate::cpu::step::Context;
use crate::kernel::PANEL;
use crate::kernel::winograd::POINTS;

/// The vectors of output channels in a strip.
pub const VECTORS: usize = 2;
/// The input channels in a block.
const DEPTH: usize = 16;
/// The floats of a block at one pair of points, and of its two rows of points.
const POINT_FLOATS: usize = VECTORS * DEPTH * PANEL;
pub const SCRATCH_FLOATS: usize = 2 * POINTS * POINT_FLOATS;

/// Some input channels by a strip of output channels.
struct Block<'a, const N: usize> {
    channels: &'a [Channels],
    is_doubled: bool,
    tiles: usize,
    /// For each vector, the first tap's weights of the block's first input channel.
    plain: [*const f32; N],
    next_tap: usize,
    inputs: *mut f32,
    sums: *mut f32,
    scratch: *mut f32,
}

impl<S: Isa> Convolution<S> {
    /// As `multiply`, with `scratch` of [`SCRATCH_FLOATS`].
    #[inline(never)]
    pub(super) unsafe fn multiply_afresh<const N: usize>(
        &self,
        context: &Context,
        tiles: usize,
        columns: &Range<usize>,
        [inputs, sums, scratch]: [*mut f32; 3],
    ) {
        let (isa, weights, next_tap) = (self.isa, self.weights.at(context, 0).cast::<f32>(), self.depth * PANEL);
        let start = |column: usize| weights.wrapping_add(column / PANEL * 9 * next_tap + column % PANEL).cast_const();
        let starts: [_; N] = std::array::from_fn(|vector| start(columns.start + vector * S::F32_LANES));
        isa.enter(
            #[inline(always)]
            // SAFETY: passed on.
            || unsafe {
                sums.write_bytes(0, tiles * N * pitch::<S>());
                for input in &self.inputs {
                    for channels in input.channels.chunks(DEPTH / S::F32_LANES) {
                        let (plain, is_doubled) =
                            (starts.map(|start| start.add(channels[0].first * PANEL)), input.source.is_doubled);
                        let block = Block { channels, is_doubled, tiles, plain, next_tap, inputs, sums, scratch };
                        // Each pair shares most of its arithmetic.
                        for (turn, rows) in [[0, 5], [1, 2], [3, 4]].into_iter().enumerate() {
                            match turn {
                                0 => block.transform::<S, 0, 5>(isa),
                                1 => block.transform::<S, 1, 2>(isa),
                                _ => block.transform::<S, 3, 4>(isa),
                            }
                            block.multiply(isa, turn, rows);
                        }
                    }
                }
                for sums in (0..tiles * N).map(|index| sums.add(index * pitch::<S>())) {
                    for point in 0..POINTS * POINTS {
                        let (sum, factor) = (
                            sums.add(point * S::F32_LANES),
                            WEIGHT_FACTORS[point / POINTS] * WEIGHT_FACTORS[point % POINTS],
                        );
                        (Vector::load(isa, sum) * factor).store(sum);
                    }
                }
            },
        );
    }
}

impl<const N: usize> Block<'_, N> {
    #[inline(always)]
    fn transformed<S: Isa>(&self, point: usize, vector: usize) -> *mut f32 {
        let column = vector * S::F32_LANES;
        self.scratch.wrapping_add(point * POINT_FLOATS + column / PANEL * DEPTH * PANEL + column % PANEL)
    }

    #[inline(always)]
    unsafe fn transform<S: Isa, const FIRST: usize, const SECOND: usize>(&self, isa: S) {
        let len: usize = self.channels.iter().map(|channels| channels.len).sum();
        for (vector, plain) in self.plain.into_iter().enumerate() {
            for at in (0..len).map(|channel| channel * PANEL) {
                // SAFETY: panels are padded, and the scratch holds two rows of points.
                unsafe {
                    let mut columns = [[Vector::splat(isa, 0.0); POINTS]; 3];
                    for (tap, column) in columns.iter_mut().enumerate() {
                        let (top, step) = (plain.add(tap * self.next_tap + at), 3 * self.next_tap);
                        let (middle, bottom) = (Vector::load(isa, top.add(step)), Vector::load(isa, top.add(2 * step)));
                        *column = weights_to_points([Vector::load(isa, top), middle, bottom]);
                    }
                    for (half, row) in [FIRST, SECOND].into_iter().enumerate() {
                        let points = weights_to_points([columns[0][row], columns[1][row], columns[2][row]]);
                        for (point, value) in points.into_iter().enumerate() {
                            value.store(self.transformed::<S>(half * POINTS + point, vector).add(at));
                        }
                    }
                }
            }
        }
    }

    #[inline(always)]
    unsafe fn multiply<S: Isa>(&self, isa: S, turn: usize, rows: [usize; 2]) {
        let before = self.channels[0].first * PANEL;
        for own in 0..2 * POINTS {
            let point = rows[own / POINTS] * POINTS + own % POINTS;
            if self.is_doubled && cancels(point) {
                continue;
            }
            let weights: [_; N] =
                std::array::from_fn(|vector| self.transformed::<S>(own, vector).wrapping_sub(before).cast_const());
            let [inputs, sums] = [self.inputs, self.sums].map(|start| start.wrapping_add(point * S::F32_LANES));
            let job =
                Job { channels: self.channels, inputs, tiles: self.tiles, weights: &weights, next_point: 0, sums };
            // Every other point asks for one tap of one vector of the next block.
            let stream = (turn * POINTS + own / 2) % (9 * N);
            let next = self.plain[stream % N].wrapping_add(stream / N * self.next_tap + DEPTH * PANEL);
            let (ahead, mut tile) = ([next.wrapping_sub(before).cast(), next.cast()], 0);
            while tile < self.tiles {
                // SAFETY: passed on.
                tile += unsafe {
                    match self.tiles - tile {
                        8.. if const { S::TILE_VECTORS > 2 } => multiply::<S, 8, N, true>(isa, &job, tile, ahead),
                        4.. => multiply::<S, 4, N, true>(isa, &job, tile, ahead),
                        _ => multiply::<S, 2, N, true>(isa, &job, tile, ahead),
                    }
                };
            }
        }
    }
}
