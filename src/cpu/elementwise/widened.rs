//! Functions of f32 that need more bits on the way. They work in f64 without branches, so they compile to vectors.

use std::f64::consts::{FRAC_1_PI, FRAC_1_SQRT_2, LN_2, LOG2_E, PI};

/// Adding it rounds to a whole number, and leaves that number in the low bits.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;

/// The largest angle that `sine` reduces exactly enough.
pub const SINE_LIMIT: f32 = 1e6;

/// Σ xⁿ / divisors[n].
#[inline(always)]
fn series<const N: usize>(x: f64, divisors: [f64; N]) -> f64 {
    let mut sum = 1.0 / divisors[N - 1];
    for n in (0..N - 1).rev() {
        sum = sum * x + 1.0 / divisors[n];
    }
    sum
}

/// sin(x + phase π).
#[inline(always)]
pub fn sine(x: f32, phase: f64) -> f32 {
    // The high part is short, so that its product with the number of half turns is exact.
    const PI_HIGH: f64 = PI as f32 as f64;
    const PI_LOW: f64 = PI - PI_HIGH + 1.224_646_799_147_353_2e-16;
    let rounded = f64::from(x) * FRAC_1_PI + phase + ROUNDER;
    let turns = rounded - ROUNDER - phase;
    let angle = f64::from(x) - turns * PI_HIGH - turns * PI_LOW;
    let value = angle * series(angle * angle, [1.0, -6.0, 120.0, -5040.0, 362_880.0, -39_916_800.0, 6_227_020_800.0]);
    f64::from_bits(value.to_bits() ^ rounded.to_bits() << 63) as f32
}

/// Whether `power` serves these arguments.
#[inline(always)]
pub fn is_usual_power(base: f32, exponent: f32) -> bool {
    (base > 0.0) & base.is_finite() & exponent.is_finite()
}

#[inline(always)]
pub fn power(base: f32, exponent: f32) -> f32 {
    // The base is m 2^scale, with m from 1/√2 to √2, and ln m is 2 atanh s.
    let bits = f64::from(base).to_bits();
    let scale = (bits.wrapping_sub(FRAC_1_SQRT_2.to_bits()) >> 32) as i32 >> (FRACTION_BITS - 32);
    let m = f64::from_bits(bits.wrapping_sub((scale as u64) << FRACTION_BITS));
    let s = (m - 1.0) / (m + 1.0);
    let log2 = f64::from(scale) + 2.0 * LOG2_E * s * series(s * s, [1.0, 3.0, 5.0, 7.0, 9.0, 11.0, 13.0]);
    let product = (f64::from(exponent) * log2).clamp(-200.0, 200.0);
    let rounded = product + ROUNDER;
    let rest = (product - (rounded - ROUNDER)) * LN_2;
    let value = series(rest, [1.0, 1.0, 2.0, 6.0, 24.0, 120.0, 720.0, 5040.0, 40320.0]);
    f64::from_bits(value.to_bits().wrapping_add(rounded.to_bits() << FRACTION_BITS)) as f32
}
