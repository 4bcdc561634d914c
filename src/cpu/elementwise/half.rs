//! Conversions of f16 without branches or calls, so that loops over them compile to vectors.

const SIGN: u32 = 1 << 31;
const EXPONENT: u32 = 0xff << 23;
/// The bits of an f32's fraction that an f16 lacks.
const DROPPED: u32 = 13;
const SMALLEST_NORMAL: f32 = 1.0 / 16384.0;
const LARGEST: f32 = 65504.0;

#[inline(always)]
pub fn f16_to_f32(bits: u16) -> f32 {
    let (sign, size) = (u32::from(bits) << 16 & SIGN, u32::from(bits & 0x7fff));
    let normal = (size << DROPPED).wrapping_add(if size >= 0x7c00 { 0x7000_0000 } else { 0x3800_0000 });
    let subnormal = size as i32 as f32 * (SMALLEST_NORMAL / 1024.0);
    f32::from_bits(sign | if size < 0x400 { subnormal.to_bits() } else { normal })
}

/// A power of two whose last bit is worth as much as that of `x` as an f16, and its sum with |x|, which rounds so.
#[inline(always)]
fn rounding_sum(x: f32) -> (f32, f32) {
    let size = if x.abs() > 65536.0 { 65536.0 } else { x.abs() };
    let power = f32::from_bits((size.to_bits() & EXPONENT).max(SMALLEST_NORMAL.to_bits())) * (1 << DROPPED) as f32;
    (power, power + size)
}

#[inline(always)]
pub fn f32_to_f16(x: f32) -> u16 {
    let (power, sum) = rounding_sum(x);
    let exponent = (power.to_bits() >> DROPPED).wrapping_sub(126 << 10);
    let size = exponent.wrapping_add(sum.to_bits().wrapping_sub(power.to_bits()));
    ((x.to_bits() & SIGN) >> 16 | if x.is_nan() { 0x7e00 } else { size }) as u16
}

#[inline(always)]
pub fn round_to_f16(x: f32) -> f32 {
    let (power, sum) = rounding_sum(x);
    (if sum - power > LARGEST { f32::INFINITY } else { sum - power }).copysign(x)
}

#[cfg(test)]
mod tests {
    use half::f16;

    use super::*;

    #[test]
    fn they_agree_with_the_library() {
        let same = |a: f32, b: f32| a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan());
        assert!((0..=u16::MAX).all(|bits| same(f16_to_f32(bits), f16::from_bits(bits).to_f32())));
        // Every tie, and its neighbours.
        for bits in (0..=u32::MAX).step_by(1 << 12).flat_map(|bits| [bits.wrapping_sub(1), bits, bits + 1]) {
            let (x, exact) = (f32::from_bits(bits), f16::from_f32(f32::from_bits(bits)).to_f32());
            assert!(same(round_to_f16(x), exact) && same(f16_to_f32(f32_to_f16(x)), exact), "{x:e}");
        }
    }
}
