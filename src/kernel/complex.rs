//! Complex scalars, and elements of any format read and written as them.
#![expect(unsafe_code, reason = "raw memory")]

use num_complex::Complex64;

use super::linear::Format;
use crate::tensor::{DType, Number};

pub fn complex([re, im]: [f64; 2]) -> Complex64 {
    Complex64::new(re, im)
}

/// `factor * value`, where a factor with no imaginary part multiplies as a real.
pub fn times(factor: Complex64, value: Complex64) -> Complex64 {
    if factor.im == 0.0 { value * factor.re } else { factor * value }
}

/// `value / divisor`, which overflows or underflows only if the result about must.
#[inline(always)]
pub fn divide(value: Complex64, divisor: Complex64) -> Complex64 {
    if divisor.im == 0.0 {
        return value / divisor.re;
    }
    let square = divisor.norm_sqr();
    if (1e-300..1e300).contains(&square) {
        return value * (divisor.conj() / square);
    }
    let scale = divisor.re.abs().max(divisor.im.abs());
    let scaled = divisor / scale;
    value * (scaled.conj() / scaled.norm_sqr()) / scale
}

impl Format {
    /// Reads the element that `bytes` start with.
    #[inline(always)]
    pub fn decode(self, bytes: &[u8]) -> Complex64 {
        #[inline(always)]
        fn part(dtype: DType, bytes: &[u8]) -> f64 {
            match (dtype, &bytes[..dtype.size()]) {
                (DType::F32, part) => bytemuck::pod_read_unaligned::<f32>(part).into(),
                (DType::F64, part) => bytemuck::pod_read_unaligned(part),
                (_, part) => Number::from_bytes(dtype, part).to_f64(),
            }
        }
        let im = if self.complex { part(self.dtype, &bytes[self.dtype.size()..]) } else { 0.0 };
        Complex64::new(part(self.dtype, bytes), im)
    }

    /// Rounds `value` to this format, at the start of `bytes`.
    #[inline(always)]
    pub fn encode(self, value: Complex64, bytes: &mut [u8]) {
        #[inline(always)]
        fn put(dtype: DType, part: f64, bytes: &mut [u8]) {
            let bits = match dtype {
                DType::F32 => (part as f32).to_bits().into(),
                DType::F64 => part.to_bits(),
                DType::I32 => part as i64 as u64,
                _ => Number::Float(part).to_bits(dtype),
            };
            bytes[..dtype.size()].copy_from_slice(&bits.to_le_bytes()[..dtype.size()]);
        }
        put(self.dtype, value.re, bytes);
        if self.complex {
            put(self.dtype, value.im, &mut bytes[self.dtype.size()..]);
        }
    }

    /// # Safety
    /// `address` is a host pointer to an element.
    #[inline(always)]
    pub unsafe fn read(self, address: u64) -> Complex64 {
        // SAFETY: promised by the caller.
        self.decode(unsafe { std::slice::from_raw_parts(host_pointer(address), self.size()) })
    }

    /// # Safety
    /// As for `read`, and nothing else uses the element.
    #[inline(always)]
    pub unsafe fn write(self, address: u64, value: Complex64) {
        // SAFETY: promised by the caller.
        self.encode(value, unsafe { std::slice::from_raw_parts_mut(host_pointer(address), self.size()) });
    }
}

/// The pointer that an address on the CPU stands for.
#[inline(always)]
pub fn host_pointer<T>(address: u64) -> *mut T {
    std::ptr::with_exposed_provenance_mut(address as usize)
}

#[inline(always)]
pub fn host_address<T>(pointer: *const T) -> u64 {
    pointer.expose_provenance() as u64
}
