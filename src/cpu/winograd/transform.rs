//! Takes a tile of pixels to Winograd's points and back, a vector of channels at a time.

use crate::cpu::elementwise::Tile;
use crate::cpu::simd::{Isa, Pack, Vector};
use crate::kernel::winograd::{POINTS, TILE};

/// At the point -1, pixels that come in equal pairs cancel.
const CANCELLING_POINT: usize = 2;

/// Whether they do at a pair of points.
#[inline(always)]
pub fn cancels(point: usize) -> bool {
    point / POINTS == CANCELLING_POINT || point % POINTS == CANCELLING_POINT
}

/// What the rows of `WEIGHT_TRANSFORM` have as a factor.
pub const WEIGHT_FACTORS: [f32; POINTS] = [1.0 / 4.0, -1.0 / 6.0, -1.0 / 6.0, 1.0 / 24.0, 1.0 / 24.0, 1.0];

/// `WEIGHT_TRANSFORM` without those, which are cheaper to apply to the sums.
#[inline(always)]
pub fn weights_to_points<S: Isa>([a, b, c]: [Vector<S>; 3]) -> [Vector<S>; POINTS] {
    let (even, far_even) = (a + c, c.mul_add(a.filled(4.0), a));
    [a, even + b, even - b, b.mul_add(a.filled(2.0), far_even), b.mul_add(a.filled(-2.0), far_even), c]
}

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
pub(super) use unrolled;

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
        unrolled!(row in [0, 1, 2, 3, 4, 5] => if !DOUBLED || !cancels(row * POINTS + column) {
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

/// The transform spreads a NaN over the whole tile, makes NaN of an infinity, and leaves the rounding errors of an
/// outlier in outputs that never read it. Each pixel reaches one corner, so the corners show all three.
#[inline(always)]
pub fn is_sound<S: Isa>([top, .., bottom]: &Tile<S, TILE, TILE>) -> bool {
    /// Smaller outputs leave errors below 1e-3, as do those within this ratio of each other.
    const USUAL: f32 = 1024.0;
    let corners = [top[0].abs(), top[TILE - 1].abs(), bottom[0].abs(), bottom[TILE - 1].abs()];
    let total = (corners[0] + corners[1]) + (corners[2] + corners[3]);
    if total.first_not_less(total.filled(USUAL)) == S::F32_LANES {
        return true;
    }
    let least = corners[0].sum().min(corners[1].sum()).min(corners[2].sum().min(corners[3].sum()));
    total.sum() < USUAL * least
}

#[inline(always)]
pub fn pool<S: Isa>(tile: Tile<S, TILE, TILE>) -> Tile<S, 2, 2> {
    unrolled!(row in [0, 2] => unrolled!(column in [0, 2] => {
        tile[row][column].max(tile[row][column + 1]).max(tile[row + 1][column].max(tile[row + 1][column + 1]))
    }))
}
