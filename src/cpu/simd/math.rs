//! Elementary functions on vectors, to a few units in the last place. Polynomials in decimals are weighted minimax fits.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, SQRT_2};

use super::{Isa, Pack, Vector};

/// Adding it rounds to a whole number, and leaves that number in the low bits.
const ROUNDER: f32 = 12_582_912.0;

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

    /// The whole number n nearest to x / ln 2, and e^x / 2^n.
    #[inline(always)]
    fn split_exp(self) -> (Self, Self) {
        // Few enough bits that multiplying by n is exact.
        const LN_2_HIGH: f32 = 0.693_359_4;
        const LN_2_LOW: f32 = (std::f64::consts::LN_2 - LN_2_HIGH as f64) as f32;
        let n = self.mul_add(self.filled(LOG2_E), self.filled(ROUNDER)) - ROUNDER;
        let rest = n.mul_add(self.filled(-LN_2_LOW), n.mul_add(self.filled(-LN_2_HIGH), self));
        (n, rest.polynomial([0.001_381_461_2, 0.008_368_718, 0.041_668_39, 0.166_665_21, 0.499_999_94, 1.0, 1.0]))
    }

    /// 2^n for a whole n up to 127; zero for -127.
    #[inline(always)]
    fn power_of_two(self) -> Self {
        (self + (ROUNDER + 127.0)).low_bits_as_exponent()
    }

    #[inline(always)]
    pub fn exp(self) -> Self {
        let (n, scaled) = self.at_least(self.filled(-105.0)).at_most(self.filled(89.0)).split_exp();
        // Two factors reach both the subnormal results and the largest.
        let half = n.mul_add(self.filled(0.5), self.filled(ROUNDER)) - ROUNDER;
        scaled * half.power_of_two() * (n - half).power_of_two()
    }

    /// e^x for x ≤ 0. Results under 1e-38 are zero.
    #[inline(always)]
    pub fn exp_of_negative(self) -> Self {
        let (n, scaled) = self.at_least(self.filled(-127.0 * LN_2)).split_exp();
        scaled * n.power_of_two()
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
        let small = self.abs().negate().exp_of_negative();
        self.if_less(self.filled(0.0), small, self.filled(1.0)) / (small + 1.0)
    }

    #[inline(always)]
    fn with_sign_of(self, other: Self) -> Self {
        other.if_less(self.filled(0.0), self.negate(), self)
    }

    #[inline(always)]
    pub fn tanh(self) -> Self {
        let near_zero =
            (self * self).polynomial([-0.005_716_991, 0.020_650_541, -0.053_743_485, 0.133_314_91, -0.333_332_84, 1.0]);
        let decay = (self.abs() * -2.0).exp_of_negative();
        let far = (self.filled(1.0) - decay) / (decay + 1.0);
        self.abs().if_less(self.filled(0.625), self * near_zero, far.with_sign_of(self))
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
