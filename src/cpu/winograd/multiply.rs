//! The product at one pair of points: tiles by input channels, times input by output channels.
//!
//! A tile's points lie side by side for the transforms' sake, so here its rows are a constant distance apart.

use super::upcoming::Upcoming;
use crate::cpu::elementwise::{Tile, for_tile};
use crate::cpu::simd::{Isa, Pack, Vector, prefetch};
use crate::kernel::PANEL;
use crate::kernel::winograd::POINTS;

/// The floats of one vector of channels of one tile. The odd one out spreads tiles over the cache's sets.
pub const fn pitch<S: Isa>() -> usize {
    (POINTS * POINTS + 1) * S::F32_LANES
}

/// The tiles whose sums are held in registers with `vectors` of output channels each.
pub const fn most_rows<S: Isa>(vectors: usize) -> usize {
    let rows = 6 * S::TILE_VECTORS / vectors;
    if rows < 12 { rows } else { 12 }
}

/// Up to a vector of input channels.
#[derive(Clone, Copy)]
pub struct Channels {
    pub first: usize,
    pub len: usize,
    /// Where their first tile is among the transformed inputs, in floats.
    pub offset: usize,
}

/// Every address is that of the point in hand.
pub struct Job<'a> {
    pub channels: &'a [Channels],
    pub inputs: *const f32,
    /// An even number.
    pub tiles: usize,
    /// For each vector of output channels, the weights of the first input channel.
    pub weights: &'a [*const f32],
    /// The floats from those to the next point's.
    pub next_point: usize,
    /// By tile and then by vector.
    pub sums: *mut f32,
}

/// # Safety
/// The job's pointers hold what they describe.
#[inline(always)]
pub unsafe fn run<S: Isa>(isa: S, job: &Job, pixels: &mut Upcoming) {
    // SAFETY: passed on.
    unsafe {
        match job.weights.len() {
            1 => cover::<S, 12, 1>(isa, job, pixels),
            _ if const { S::TILE_VECTORS == 2 } => cover::<S, 6, 2>(isa, job, pixels),
            2 => cover::<S, 12, 2>(isa, job, pixels),
            3 => cover::<S, 8, 3>(isa, job, pixels),
            _ => cover::<S, 6, 4>(isa, job, pixels),
        }
    }
}

#[inline(never)]
unsafe fn cover<S: Isa, const R: usize, const N: usize>(isa: S, job: &Job, pixels: &mut Upcoming) {
    isa.enter(
        #[inline(always)]
        // SAFETY: as for `run`.
        || unsafe {
            let (mut tile, mut turn, depth) = (0, 0, job.channels.iter().map(|channels| channels.len).sum());
            while tile < job.tiles {
                // The groups of tiles take turns to prefetch a panel of the next point's weights.
                let weights = job.weights[(turn * PANEL / S::F32_LANES).min(N - 1)].wrapping_add(job.next_point).cast();
                let ahead = [weights, pixels.take(depth).unwrap_or(weights)];
                tile += match job.tiles - tile {
                    rest if rest >= R && rest != R + 2 => multiply::<S, R, N, false>(isa, job, tile, ahead),
                    4.. => multiply::<S, 4, N, false>(isa, job, tile, ahead),
                    _ => multiply::<S, 2, N, false>(isa, job, tile, ahead),
                };
                turn += 1;
            }
        },
    );
}

/// Prefetches a line from each of `ahead` on for each input channel. Gives the number of tiles done.
///
/// If it `ADDS`, it goes on from the sums that are there.
#[inline(always)]
pub unsafe fn multiply<S: Isa, const R: usize, const N: usize, const ADDS: bool>(
    isa: S,
    job: &Job,
    tile: usize,
    ahead: [*const u8; 2],
) -> usize {
    let panels: [*const f32; N] = job.weights.try_into().expect("there is one for each vector");
    let (mut sums, mut pixels): (Tile<S, R, N>, _) = ([[Vector::splat(isa, 0.0); N]; R], ahead[1]);
    // SAFETY: as for `run`. Panels are padded, so whole vectors of them can be read.
    unsafe {
        let target = job.sums.add(tile * N * pitch::<S>());
        if ADDS {
            for_tile!(sums, |sum, row, vector| *sum = Vector::load(isa, target.add((row * N + vector) * pitch::<S>())));
        }
        for channels in job.channels {
            let inputs = job.inputs.add(channels.offset + tile * pitch::<S>());
            for lane in 0..channels.len {
                let (mut weights, at) = (sums[0], (channels.first + lane) * PANEL);
                prefetch(ahead[0].wrapping_add(4 * at));
                for (weight, panel) in weights.iter_mut().zip(panels) {
                    *weight = Vector::load(isa, panel.wrapping_add(at));
                }
                for (row, sums) in sums.iter_mut().enumerate() {
                    let input = Vector::splat(isa, inputs.add(row * pitch::<S>() + lane).read());
                    for (sum, weight) in sums.iter_mut().zip(weights) {
                        *sum = input.mul_add(weight, *sum);
                    }
                    // Here it also keeps the compiler from loading all the rows first, for which registers are too few.
                    if row == R / 2 && !ADDS {
                        prefetch(pixels);
                    }
                }
                pixels = pixels.wrapping_add(64);
            }
        }
        for_tile!(sums, |sum, row, vector| sum.store(target.add((row * N + vector) * pitch::<S>())));
    }
    R
}
