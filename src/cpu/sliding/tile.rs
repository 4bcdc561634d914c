//! The arithmetic of one tile: a line of pixels or two, by a vector of channels.

use crate::cpu::elementwise::{Tile, for_tile};
use crate::cpu::simd::{Isa, Pack, Vector};
use crate::kernel::PANEL;

pub const DEPTHWISE: u8 = 0;
pub const MAX: u8 = 1;
/// Every output channel reads the one input channel.
pub const DENSE: u8 = 2;

pub const MAX_PIXELS: usize = 8;
/// The most inputs across that a tile reads.
const SPAN: usize = 2 * (MAX_PIXELS - 1) + 7;

/// One row of taps under a tile.
pub struct Row {
    /// The row of the packed weights.
    pub first_tap: usize,
    /// The block's first channel of each input, or of the padding.
    pub inputs: [*const f32; SPAN],
}

/// `source` is the floats from the rows' inputs to the ones to read.
///
/// # Safety
/// Those inputs hold `lanes` floats, or one if it is `DENSE`, and the weights are padded.
#[inline(always)]
pub unsafe fn tile<
    S: Isa,
    const LINES: usize,
    const PIXELS: usize,
    const TAPS: usize,
    const STRIDE: usize,
    const KIND: u8,
>(
    isa: S,
    rows: &[Row],
    weights: *const f32,
    source: isize,
    lanes: usize,
) -> Tile<S, LINES, PIXELS> {
    let start = Vector::splat(isa, if KIND == MAX { f32::NEG_INFINITY } else { 0.0 });
    let (mut tile, mut factors) = ([[start; PIXELS]; LINES], [[start; TAPS]; LINES]);
    // These loops are spelled out, since they are too large to be unrolled and the tile would leave the registers.
    macro_rules! take {
        ($row:expr, $lines:expr, $first_tap:expr) => {
            take!($row, $lines, $first_tap, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20)
        };
        ($row:expr, $lines:expr, $first_tap:expr, $($at:literal)+) => {{
            factors[LINES - 1] = factors[0];
            for (tap, factor) in factors[0].iter_mut().enumerate().filter(|_| KIND != MAX && $lines.contains(&0)) {
                // SAFETY: promised by the caller, here and below.
                *factor = unsafe { Vector::load(isa, weights.add(($first_tap + tap) * PANEL)) };
            }
            $(if $at < STRIDE * (PIXELS - 1) + TAPS {
                // SAFETY: as above.
                let input = unsafe {
                    let input = $row.inputs[$at].offset(source);
                    if KIND == DENSE { Vector::splat(isa, input.read_unaligned()) } else { Vector::load_first(isa, input, lanes) }
                };
                for_tile!(tile, |value, line, pixel| {
                    let tap = usize::wrapping_sub($at, pixel * STRIDE);
                    if tap < TAPS && $lines.contains(&line) {
                        *value = if KIND == MAX { value.max(input) } else { input.mul_add(factors[line][tap], *value) };
                    }
                });
            })+
        }};
    }
    if let (2, [first, second, third, fourth]) = (LINES, rows) {
        take!(first, 0..1, 0);
        take!(second, 0..2, TAPS);
        take!(third, 0..2, 2 * TAPS);
        take!(fourth, 1..2, 0);
    } else if LINES == 1 {
        for row in rows {
            take!(row, 0..1, row.first_tap);
        }
    }
    tile
}
