//! GELU from short polynomials, where one permute can choose among sixteen of them.

use super::{Isa, Pack, Vector, WidePack};

/// Piece k is centred on k / `PIECES_PER_UNIT`.
const PIECES_PER_UNIT: f32 = 2.5;

/// The chance that a standard normal variable exceeds x, to within 3e-8, in the distance from a piece's centre. There
/// is a row for each power, the highest first, and a column for each piece. The last piece is zero.
#[rustfmt::skip]
const TAIL: [[f32; 16]; 6] = [
    [
        -9.934936e-5, -6.388826e-5, 1.1120405e-5, 5.8795704e-5, 5.4253574e-5, 2.2469056e-5, -3.2829626e-6, -1.1692014e-5,
        -9.294526e-6, -4.7586213e-6, -1.8090134e-6, -5.378051e-7, -1.2828762e-7, -2.4924022e-8, -3.982078e-9, 0.0,
    ],
    [
        -2.099819e-6, -4.4206026e-4, -5.789865e-4, -3.864299e-4, -8.4793974e-5, 1.1315124e-4, 1.5717477e-4, 1.14329174e-4,
        5.9187954e-5, 2.3641607e-5, 7.5429184e-6, 1.958223e-6, 4.1833505e-7, 7.408711e-8, 1.0933677e-8, 0.0,
    ],
    [
        4.2560026e-3, 3.2994603e-3, 1.1122047e-3, -9.1139734e-4, -1.8455579e-3, -1.7275192e-3, -1.1369489e-3, -5.775143e-4,
        -2.3501822e-4, -7.809905e-5, -2.1432179e-5, -4.892132e-6, -9.334541e-7, -1.4941696e-7, -2.011763e-8, 0.0,
    ],
    [
        -7.833957e-8, 1.1784255e-2, 1.853985e-2, 1.8641738e-2, 1.4198004e-2, 8.63874e-3, 4.299845e-3, 1.7730695e-3,
        6.103029e-4, 1.7620722e-4, 4.281554e-5, 8.776181e-6, 1.520176e-6, 2.2281365e-7, 2.7662848e-8, 0.0,
    ],
    [
        -1.5957691e-1, -1.4730804e-1, -1.1587661e-1, -7.767442e-2, -4.436834e-2, -2.1596398e-2, -8.957819e-3, -3.1661808e-3,
        -9.5363276e-4, -2.447585e-4, -5.3530868e-5, -9.976519e-6, -1.5843817e-6, -2.1440935e-7, -2.4724491e-8, 0.0,
    ],
    [
        5e-1, 3.4457827e-1, 2.1185541e-1, 1.1506967e-1, 5.479929e-2, 2.275013e-2, 8.197535e-3, 2.5551303e-3,
        6.8713824e-4, 1.5910882e-4, 3.1671352e-5, 5.4125812e-6, 7.933376e-7, 9.964614e-8, 1.0717884e-8, 0.0,
    ],
];

impl<S: Isa> Vector<S> {
    pub(super) const HAS_PIECES: bool = S::HAS_PERMUTE && Self::LANES == 16;

    /// As `normal_tail`, if it `HAS_PIECES`.
    #[inline(always)]
    pub(super) fn normal_tail_in_pieces(self) -> Self {
        // Adding it rounds to a whole number, and leaves that number in the low bits.
        let (rounder, scale) = (self.filled(12_582_912.0), self.filled(PIECES_PER_UNIT));
        let size = self.abs().at_most(self.filled(15.0 / PIECES_PER_UNIT));
        let rounded = size.mul_add(scale, rounder);
        let distance = size.mul_add(scale, rounder - rounded);
        let piece = bytemuck::pod_read_unaligned(bytemuck::cast_slice(rounded.lanes()));
        // SAFETY: no vector is wider than a row.
        let mut sum = unsafe { Self::load(self.isa, TAIL[0].as_ptr()) }.permute(piece);
        for coefficients in &TAIL[1..] {
            // SAFETY: as above.
            sum = sum.mul_add(distance, unsafe { Self::load(self.isa, coefficients.as_ptr()) }.permute(piece));
        }
        sum
    }
}
