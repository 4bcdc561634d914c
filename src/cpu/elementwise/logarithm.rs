//! The natural logarithm without branches or calls, so that a loop over it compiles to vectors.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2};

/// Within 3 units in the last place.
#[inline(always)]
pub fn ln(x: f32) -> f32 {
    const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;
    let subnormal = x < f32::MIN_POSITIVE;
    let bits = (x * if subnormal { (1 << MANTISSA_BITS) as f32 } else { 1.0 }).to_bits() as i32;
    // x is m 2^exponent, with m from 1/√2 to √2.
    let exponent = bits.wrapping_sub(FRAC_1_SQRT_2.to_bits() as i32) >> MANTISSA_BITS;
    let m = f32::from_bits(bits.wrapping_sub(exponent << MANTISSA_BITS) as u32);
    let exponent = exponent - if subnormal { MANTISSA_BITS as i32 } else { 0 };
    // ln m is 2 atanh s.
    let s = (m - 1.0) / (m + 1.0);
    let square = s * s;
    let tail = square * (2.0 / 3.0 + square * (2.0 / 5.0 + square * (2.0 / 7.0 + square * (2.0 / 9.0))));
    let value = exponent as f32 * LN_2 + (2.0 * s + s * tail);
    let special = if x < 0.0 { f32::NAN } else { x };
    let special = if x == 0.0 { f32::NEG_INFINITY } else { special };
    if (x > 0.0) & (x < f32::INFINITY) { value } else { special }
}

/// ln(1 + x). The second term gives back what rounding the sum lost.
#[inline(always)]
pub fn ln_1p(x: f32) -> f32 {
    let sum = 1.0 + x;
    let lost = (x - (sum - 1.0)) / sum;
    ln(sum) + if lost.is_nan() { 0.0 } else { lost }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_the_double_logarithm_over_all_exponents() {
        let near_one = 1.0f32.to_bits() - 1000..1.0f32.to_bits() + 1000;
        for x in (1..f32::INFINITY.to_bits()).step_by(4099).chain(near_one).map(f32::from_bits) {
            let exact = f64::from(x).ln();
            let unit = f64::from((exact as f32).abs().next_up() - (exact as f32).abs());
            assert!((f64::from(ln(x)) - exact).abs() <= 3.0 * unit, "{x:e}");
        }
        assert_eq!([0.0, -0.0, 1.0, f32::INFINITY].map(ln), [f32::NEG_INFINITY, f32::NEG_INFINITY, 0.0, f32::INFINITY]);
        assert!([-1e-40, -1.0, f32::NEG_INFINITY, f32::NAN].map(ln).iter().all(|value| value.is_nan()));
    }
}
