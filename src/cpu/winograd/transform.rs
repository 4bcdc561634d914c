//! Takes a tile of pixels to Winograd's points and back, a vector of channels at a time.

use crate::cpu::elementwise::Tile;
use crate::cpu::simd::{Isa, Pack, Vector};
use crate::kernel::winograd::{POINTS, TILE};

/// At the point -1, pixels that come in equal pairs cancel.
pub const CANCELLING_POINT: usize = 2;

#[inline(always)]
fn forward<S: Isa>([a, b, c, d, e, f]: [Vector<S>; 6]) -> [Vector<S>; POINTS] {
    let [two, four, minus_four, minus_five] = [a.filled(2.0), a.filled(4.0), a.filled(-4.0), a.filled(-5.0)];
    let (even, odd) = (c.mul_add(minus_four, e), b.mul_add(minus_four, d));
    let (far_even, far_odd) = (e - c, d - b);
    [
        a.mul_add(four, c.mul_add(minus_five, e)),
        even + odd,
        even - odd,
        far_odd.mul_add(two, far_even),
        far_odd.mul_add(a.filled(-2.0), far_even),
        b.mul_add(four, d.mul_add(minus_five, f)),
    ]
}

/// As `forward` of `[a, b, b, c, c, d]`.
#[inline(always)]
fn forward_doubled<S: Isa>([a, b, c, d, ..]: [Vector<S>; 6]) -> [Vector<S>; POINTS] {
    let (four, minus_five, half) = (a.filled(4.0), a.filled(-5.0), b.mul_add(a.filled(-4.0), c));
    [
        a.mul_add(four, b.mul_add(minus_five, c)),
        half + half,
        a.filled(0.0),
        (c - b) * 3.0,
        b - c,
        b.mul_add(four, c.mul_add(minus_five, d)),
    ]
}

#[inline(always)]
fn backward<S: Isa>([a, b, c, d, e, f]: [Vector<S>; POINTS]) -> [Vector<S>; TILE] {
    let (even, odd, far_even, far_odd) = (b + c, b - c, d + e, d - e);
    [
        a + even + far_even,
        far_odd.mul_add(a.filled(2.0), odd),
        far_even.mul_add(a.filled(4.0), even),
        far_odd.mul_add(a.filled(8.0), odd) + f,
    ]
}

/// Repeats `$code` with `$index` as each literal, so that arrays of vectors stay in registers.
macro_rules! unrolled {
    ($index:ident in [$($value:literal),+] => $code:expr) => {
        [$({ let $index: usize = $value; $code }),+]
    };
}

/// Stores a vector for each pair of points, from the `pixel` at each row and column: 6x6, or if `DOUBLED` 4x4.
///
/// # Safety
/// `points` has room for them.
#[inline(always)]
pub unsafe fn to_points<S: Isa, const DOUBLED: bool>(
    isa: S,
    pixel: impl Fn(usize, usize) -> Vector<S>,
    points: *mut f32,
) {
    let zero = Vector::splat(isa, 0.0);
    let rows = unrolled!(row in [0, 1, 2, 3, 4, 5] => match DOUBLED {
        false => forward(unrolled!(column in [0, 1, 2, 3, 4, 5] => pixel(row, column))),
        true if row < 4 => forward_doubled([pixel(row, 0), pixel(row, 1), pixel(row, 2), pixel(row, 3), zero, zero]),
        true => [zero; POINTS],
    });
    unrolled!(column in [0, 1, 2, 3, 4, 5] => {
        let values = unrolled!(row in [0, 1, 2, 3, 4, 5] => rows[row][column]);
        let values = if DOUBLED { forward_doubled(values) } else { forward(values) };
        unrolled!(row in [0, 1, 2, 3, 4, 5] => if !DOUBLED || (row != CANCELLING_POINT && column != CANCELLING_POINT) {
            // SAFETY: promised by the caller.
            unsafe { values[row].store(points.add((row * POINTS + column) * S::F32_LANES)) }
        });
    });
}

/// # Safety
/// `points` holds a vector for each pair.
#[inline(always)]
pub unsafe fn from_points<S: Isa>(isa: S, points: *const f32) -> Tile<S, TILE, TILE> {
    let columns = unrolled!(column in [0, 1, 2, 3, 4, 5] => backward(unrolled!(row in [0, 1, 2, 3, 4, 5] => {
        // SAFETY: promised by the caller.
        unsafe { Vector::load(isa, points.add((row * POINTS + column) * S::F32_LANES)) }
    })));
    unrolled!(row in [0, 1, 2, 3] => backward(unrolled!(column in [0, 1, 2, 3, 4, 5] => columns[column][row])))
}

/// Whether all that went into a tile was finite. Each point reaches one of its corners.
#[inline(always)]
pub fn is_finite<S: Isa>([top, .., bottom]: &Tile<S, TILE, TILE>) -> bool {
    let corners = (top[0] + top[TILE - 1]) + (bottom[0] + bottom[TILE - 1]);
    corners.abs().first_not_less(corners.filled(f32::INFINITY)) == S::F32_LANES
}

#[inline(always)]
pub fn pool<S: Isa>(tile: Tile<S, TILE, TILE>) -> Tile<S, 2, 2> {
    unrolled!(row in [0, 2] => unrolled!(column in [0, 2] => {
        tile[row][column].max(tile[row][column + 1]).max(tile[row + 1][column].max(tile[row + 1][column + 1]))
    }))
}
