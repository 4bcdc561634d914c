//! One element of any type, and the rules for converting it to another.

use half::{bf16, f16};

use super::DType;

/// A value wide enough for every element type. Booleans are the integers 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Number {
    Float(f64),
    Int(i128),
}

impl Number {
    /// Reads the element whose encoding is in the low bits.
    #[inline]
    pub fn from_bits(dtype: DType, bits: u64) -> Self {
        let unused = 64 - 8 * dtype.size();
        match dtype {
            DType::Bool => Self::Int((bits as u8 != 0).into()),
            DType::F16 => Self::Float(f16::from_bits(bits as u16).to_f64()),
            DType::BF16 => Self::Float(bf16::from_bits(bits as u16).to_f64()),
            DType::F32 => Self::Float(f32::from_bits(bits as u32).into()),
            DType::F64 => Self::Float(f64::from_bits(bits)),
            _ if dtype.is_signed_integer() => Self::Int((((bits << unused) as i64) >> unused).into()),
            _ => Self::Int(((bits << unused) >> unused).into()),
        }
    }

    /// Reads one little-endian element, which fills `bytes`.
    #[inline]
    pub fn from_bytes(dtype: DType, bytes: &[u8]) -> Self {
        let bits = match *bytes {
            [a] => a.into(),
            [a, b] => u16::from_le_bytes([a, b]).into(),
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            _ => bytemuck::pod_read_unaligned::<u64>(bytes).to_le(),
        };
        Self::from_bits(dtype, bits)
    }

    /// Converts to `dtype` and gives the encoding, in the low bits.
    ///
    /// Floats round to nearest even, the 16-bit ones by way of f32. A float becomes an integer by truncation, and
    /// integers wrap. Anything but zero is true, NaN included.
    pub fn to_bits(self, dtype: DType) -> u64 {
        let single = || match self {
            Self::Float(value) => value as f32,
            Self::Int(value) => value as f32,
        };
        match dtype {
            DType::Bool => self.is_true().into(),
            DType::F16 => f16::from_f32(single()).to_bits().into(),
            DType::BF16 => bf16::from_f32(single()).to_bits().into(),
            DType::F32 => single().to_bits().into(),
            DType::F64 => self.to_f64().to_bits(),
            _ => {
                let whole = match self {
                    Self::Float(value) if dtype == DType::U64 => value as u64,
                    Self::Float(value) => value as i64 as u64,
                    Self::Int(value) => value as u64,
                };
                whole & (u64::MAX >> (64 - 8 * dtype.size()))
            }
        }
    }

    /// Writes one little-endian element, which fills `bytes`.
    #[inline]
    pub fn store(self, dtype: DType, bytes: &mut [u8]) {
        bytes.copy_from_slice(&self.to_bits(dtype).to_le_bytes()[..dtype.size()]);
    }

    /// With no more digits than an element of `dtype` needs, the 16-bit floats counting as f32.
    pub fn text(self, dtype: DType) -> String {
        match self {
            Self::Float(value) if dtype == DType::F64 => format!("{value:?}"),
            Self::Float(value) => format!("{:?}", value as f32),
            Self::Int(value) => value.to_string(),
        }
    }

    /// The value that this one becomes when it is stored as `dtype`.
    pub fn cast(self, dtype: DType) -> Self {
        Self::from_bits(dtype, self.to_bits(dtype))
    }

    /// The lowest and the highest value of a type; for floats, the infinities.
    pub fn limits(dtype: DType) -> (Self, Self) {
        let values = 1i128 << (8 * dtype.size());
        match dtype {
            DType::Bool => (Self::Int(0), Self::Int(1)),
            _ if dtype.is_float() => (Self::Float(f64::NEG_INFINITY), Self::Float(f64::INFINITY)),
            _ if dtype.is_signed_integer() => (Self::Int(-values / 2), Self::Int(values / 2 - 1)),
            _ => (Self::Int(0), Self::Int(values - 1)),
        }
    }

    #[inline]
    pub fn to_f64(self) -> f64 {
        // It is a call, which the compiler would otherwise make for floats too.
        #[cold]
        #[inline(never)]
        fn wide(value: i128) -> f64 {
            value as f64
        }
        match self {
            Self::Float(value) => value,
            Self::Int(value) => i64::try_from(value).map_or_else(|_| wide(value), |value| value as f64),
        }
    }

    /// Truncates and saturates.
    pub fn to_i64(self) -> i64 {
        match self {
            Self::Float(value) => value as i64,
            Self::Int(value) => value.clamp(i64::MIN.into(), i64::MAX.into()) as i64,
        }
    }

    pub fn is_true(self) -> bool {
        self.to_f64() != 0.0
    }
}

impl From<f64> for Number {
    fn from(value: f64) -> Self {
        Self::Float(value)
    }
}

impl From<i64> for Number {
    fn from(value: i64) -> Self {
        Self::Int(value.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn casts_round_wrap_and_truncate() {
        assert_eq!(Number::Float(1.0 + 3.0 / 4096.0).cast(DType::F16), Number::Float(1.0 + 1.0 / 1024.0));
        assert_eq!(Number::Float(70000.0).cast(DType::F16), Number::Float(f64::INFINITY));
        assert_eq!(Number::Float(-2.9).cast(DType::I32), Number::Int(-2));
        assert_eq!(Number::Int(200).cast(DType::I8), Number::Int(-56));
        assert_eq!(Number::Int(-1).cast(DType::U64), Number::Int(u64::MAX.into()));
        assert_eq!(Number::Int(256).cast(DType::Bool), Number::Int(1));
        assert_eq!(Number::Float(f64::NAN).cast(DType::Bool), Number::Int(1));
    }
}
