//! Elementary functions on vectors, to a few units in the last place. Polynomials in decimals are weighted minimax fits.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, SQRT_2};

use super::{Isa, Pack, Vector};

/// Adding it rounds to a whole number n, and leaves the exponent field of 2ⁿ in the low bits.
const ROUNDER: f32 = 12_582_912.0 + 127.0;

const fn reciprocals<const N: usize>(mut values: [f32; N]) -> [f32; N] {
    let mut index = 0;
    while index < N {
        values[index] = 1.0 / values[index];
        index += 1;
    }
    values
}

impl<S: Isa> Vector<S> {
    /// Coefficients come highest power first.
    #[inline(always)]
    fn polynomial<const N: usize>(self, coefficients: [f32; N]) -> Self {
        let mut sum = self.filled(coefficients[0]);
        for &coefficient in &coefficients[1..] {
            sum = sum.mul_add(self, self.filled(coefficient));
        }
        sum
    }

    /// `ROUNDER` plus the whole number n nearest to x / ln 2, and r and s such that e^x is 2ⁿ (1 + r s).
    #[inline(always)]
    fn split_exp(self) -> (Self, Self, Self) {
        // Few enough bits that multiplying by n is exact.
        const LN_2_HIGH: f32 = 0.693_359_4;
        const LN_2_LOW: f32 = (std::f64::consts::LN_2 - LN_2_HIGH as f64) as f32;
        let rounded = self.mul_add(self.filled(LOG2_E), self.filled(ROUNDER));
        let n = rounded - ROUNDER;
        let rest = n.mul_add(self.filled(-LN_2_LOW), n.mul_add(self.filled(-LN_2_HIGH), self));
        (
            rounded,
            rest,
            rest.polynomial([0.001_381_461_2, 0.008_368_718, 0.041_668_39, 0.166_665_21, 0.499_999_94, 1.0]),
        )
    }

    /// 2ⁿ, and e^x / 2ⁿ. The first is zero for an n of -127, and infinite for 128; n must lie between them.
    #[inline(always)]
    fn exp_factors(self) -> (Self, Self) {
        let (rounded, rest, slope) = self.split_exp();
        (rounded.low_bits_as_exponent(), slope.mul_add(rest, self.filled(1.0)))
    }

    #[inline(always)]
    pub fn exp(self) -> Self {
        let (rounded, rest, slope) = self.at_least(self.filled(-105.0)).at_most(self.filled(89.0)).split_exp();
        // Two factors reach both the subnormal results and the largest.
        let half = (rounded - ROUNDER).mul_add(self.filled(0.5), self.filled(ROUNDER));
        slope.mul_add(rest, self.filled(1.0))
            * half.low_bits_as_exponent()
            * (rounded - half + ROUNDER).low_bits_as_exponent()
    }

    /// e^x for x ≤ 0. Results under 1e-38 are zero.
    #[inline(always)]
    pub fn exp_of_negative(self) -> Self {
        let (power, scaled) = self.at_least(self.filled(-127.0 * LN_2)).exp_factors();
        scaled * power
    }

    #[inline(always)]
    pub fn exp_m1(self) -> Self {
        let series = self.polynomial(const { reciprocals([40320.0, 5040.0, 720.0, 120.0, 24.0, 6.0, 2.0, 1.0]) });
        self.abs().if_less(self.filled(0.5), self * series, self.exp() - 1.0)
    }

    #[inline(always)]
    pub fn log_add_exp(self, other: Self) -> Self {
        let small = self.if_equal(other, self.filled(0.0), (self - other).abs().negate()).exp_of_negative();
        // ln(1 + small) is 2 atanh s.
        let s = small / (small + 2.0);
        let series = (s * s).polynomial(const { reciprocals([13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0]) });
        (s + s).mul_add(series, self.max(other))
    }

    /// The angle is measured from the nearest of 0, π / 4 and π / 2.
    #[inline(always)]
    pub fn atan(self) -> Self {
        let (size, one) = (self.abs(), self.filled(1.0));
        let (low, high) = (self.filled(SQRT_2 - 1.0), self.filled(SQRT_2 + 1.0));
        let above = high.if_less(size, one.negate(), low.if_less(size, size - 1.0, size));
        let t = above / high.if_less(size, size, low.if_less(size, size + 1.0, one));
        let start =
            high.if_less(size, self.filled(FRAC_PI_2), low.if_less(size, self.filled(FRAC_PI_4), self.filled(0.0)));
        let series = (t * t).polynomial(const { reciprocals([17.0, -15.0, 13.0, -11.0, 9.0, -7.0, 5.0, -3.0, 1.0]) });
        t.mul_add(series, start).with_sign_of(self)
    }

    #[inline(always)]
    pub fn sigmoid(self) -> Self {
        let (power, scaled) =
            self.negate().at_least(self.filled(-127.0 * LN_2)).at_most(self.filled(128.0 * LN_2)).exp_factors();
        self.filled(1.0) / scaled.mul_add(power, self.filled(1.0))
    }

    #[inline(always)]
    fn with_sign_of(self, other: Self) -> Self {
        other.if_less(self.filled(0.0), self.negate(), self)
    }

    #[inline(always)]
    pub fn tanh(self) -> Self {
        let (rounded, rest, slope) = (self + self).at_least(self.filled(-20.0)).at_most(self.filled(20.0)).split_exp();
        // e^2x - 1, which near zero is the product alone.
        let power = rounded.low_bits_as_exponent();
        let grown = (rest * power).mul_add(slope, power - 1.0);
        grown / (grown + 2.0)
    }

    /// The chance that a standard normal variable exceeds |x|.
    #[inline(always)]
    fn normal_tail(self) -> Self {
        const LOGARITHM: [f32; 10] = [
            5.219_684e-8,
            -1.686_027_4e-6,
            1.934_368_4e-5,
            -8.376_803e-5,
            -2.138_096_9e-4,
            0.005_058_886,
            -0.036_503_043,
            -0.318_261_06,
            -0.797_889_4,
            -LN_2,
        ];
        self.abs().at_most(self.filled(14.0)).polynomial(LOGARITHM).exp_of_negative()
    }

    #[inline(always)]
    pub fn erf(self) -> Self {
        #[expect(clippy::approx_constant, reason = "a fitted coefficient, one ulp from 2 / sqrt(pi)")]
        const OVER_X: [f32; 6] =
            [-6.021_764e-4, 0.004_999_593_4, -0.026_771_279, 0.112_819_545, -0.376_125_07, 1.128_379_1];
        let far = (self * SQRT_2).normal_tail().mul_add(self.filled(-2.0), self.filled(1.0));
        self.abs().if_less(self.filled(0.92), self * (self * self).polynomial(OVER_X), far.with_sign_of(self))
    }

    #[inline(always)]
    pub fn gelu(self) -> Self {
        let tail = if Self::HAS_PIECES { self.normal_tail_in_pieces() } else { self.normal_tail() };
        self * self.if_less(self.filled(0.0), tail, self.filled(1.0) - tail)
    }
}
