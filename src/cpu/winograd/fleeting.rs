//! The products of a picture with few tiles, whose transformed weights never leave the registers.
//!
//! Where registers are many, transforming again for every four tiles is faster than storing as `fresh` does.

use super::Convolution;
use super::multiply::{Channels, pitch};
use super::transform::{WEIGHT_FACTORS, unrolled, weights_to_points};
use crate::cpu::elementwise::{Tile, for_tile};
use crate::cpu::simd::{Isa, Pack, Vector, prefetch};
use crate::cpu::step::{Context, pieces};
use crate::kernel::PANEL;
use crate::kernel::winograd::POINTS;

/// With a row of points each, they fill 32 registers.
const TILES: usize = 4;
/// The vectors of input channels in a block, whose plain weights stay in the L1 cache.
const BLOCK_VECTORS: usize = 2;

/// Some input channels of a few tiles, by a vector of output channels.
struct Block<'a> {
    channels: &'a [Channels],
    /// The first tap's weights of the first input channel, and the floats to the next tap's.
    plain: *const f32,
    next_tap: usize,
    /// The floats to the weights of the next block.
    ahead: usize,
    inputs: *const f32,
    sums: *mut f32,
    is_first: bool,
    is_last: bool,
}

impl<S: Isa> Convolution<S> {
    /// As `multiply`, for one vector of columns of a picture with no doubled source.
    #[inline(never)]
    pub(super) unsafe fn multiply_fleeting(
        &self,
        context: &Context,
        tiles: usize,
        column: usize,
        [inputs, sums]: [*mut f32; 2],
    ) {
        let (isa, next_tap, all) = (self.isa, self.depth * PANEL, &self.channels[0]);
        let plain =
            self.weights.at(context, 0).cast::<f32>().wrapping_add(column / PANEL * 9 * next_tap + column % PANEL);
        isa.enter(
            #[inline(always)]
            || {
                for vectors in pieces(0..all.len(), BLOCK_VECTORS) {
                    let (is_first, is_last, channels) = (vectors.start == 0, vectors.end == all.len(), &all[vectors]);
                    let len: usize = channels.iter().map(|channels| channels.len).sum();
                    let ahead = len * PANEL + if is_last { 8 * next_tap } else { 0 };
                    for tile in (0..tiles).step_by(TILES) {
                        let [inputs, sums] = [inputs, sums].map(|start| start.wrapping_add(tile * pitch::<S>()));
                        let block = Block { channels, plain, next_tap, ahead, inputs, sums, is_first, is_last };
                        // SAFETY: passed on.
                        unsafe {
                            if tile + TILES <= tiles {
                                block.multiply::<S, TILES>(isa)
                            } else {
                                block.multiply::<S, 2>(isa)
                            }
                        }
                    }
                }
            },
        );
    }
}

impl Block<'_> {
    #[inline(always)]
    unsafe fn multiply<S: Isa, const N: usize>(&self, isa: S) {
        // SAFETY: passed on.
        unsafe {
            self.multiply_row::<S, N, 0>(isa);
            self.multiply_row::<S, N, 1>(isa);
            self.multiply_row::<S, N, 2>(isa);
            self.multiply_row::<S, N, 3>(isa);
            self.multiply_row::<S, N, 4>(isa);
            self.multiply_row::<S, N, 5>(isa);
        }
    }

    #[inline(always)]
    unsafe fn multiply_row<S: Isa, const N: usize, const ROW: usize>(&self, isa: S) {
        let place = |tile: usize, point: usize| tile * pitch::<S>() + (ROW * POINTS + point) * S::F32_LANES;
        let mut sums: Tile<S, POINTS, N> = [[Vector::splat(isa, 0.0); N]; POINTS];
        // SAFETY: the inputs and the sums have these tiles, and panels are padded.
        unsafe {
            if !self.is_first {
                for_tile!(sums, |sum, point, tile| *sum = Vector::load(isa, self.sums.add(place(tile, point))));
            }
            for channels in self.channels {
                for lane in 0..channels.len {
                    let (plain, inputs) =
                        (self.plain.add((channels.first + lane) * PANEL), self.inputs.add(channels.offset + lane));
                    // The rows share out the taps of the next block.
                    for tap in (3 * ROW).div_ceil(2)..(3 * ROW + 3).div_ceil(2) {
                        prefetch(plain.wrapping_add(tap * self.next_tap + self.ahead).cast());
                    }
                    let columns = unrolled!(column in [0, 1, 2] => weights_to_points(unrolled!(row in [0, 1, 2] => {
                        Vector::load(isa, plain.add((3 * row + column) * self.next_tap))
                    }))[ROW]);
                    let weights = weights_to_points(columns);
                    for_tile!(sums, |sum, point, tile| {
                        *sum = Vector::splat(isa, inputs.add(place(tile, point)).read()).mul_add(weights[point], *sum)
                    });
                }
            }
            if self.is_last {
                for_tile!(sums, |sum, point, _| *sum = *sum * (WEIGHT_FACTORS[ROW] * WEIGHT_FACTORS[point]));
            }
            for_tile!(sums, |sum, point, tile| sum.store(self.sums.add(place(tile, point))));
        }
    }
}
