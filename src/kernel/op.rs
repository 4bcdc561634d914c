//! The operations of an expression. `build.rs` includes this file to give GLSL the same numbers.

macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident / $arity:literal,)+) => {
        /// One step of an expression.
        ///
        /// Arguments share the result's type unless the operation says otherwise. Every result is rounded, or for
        /// integers wrapped, to its type.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum Op {
            $($(#[$doc])* $name,)+
        }

        impl Op {
            pub const ALL: &[Self] = &[$(Self::$name),+];

            /// How many earlier results it reads.
            pub const fn arity(self) -> usize {
                match self {
                    $(Self::$name => $arity,)+
                }
            }
        }
    };
}

operations! {
    /// What the kernel's body computed for this element.
    Body / 0,
    /// This element of the operand whose index is the immediate.
    Load / 0,
    /// The value whose encoding is the immediate.
    Const / 0,
    /// A u64 that differs on every run. Only a Map of one element may have it.
    Entropy / 0,

    /// From any type, by the rules of `Number::to_bits`.
    Cast / 1,
    Neg / 1,
    Abs / 1,
    /// Booleans only. Besides this, only `Cast`, `Equal`, `And`, `Or`, `Xor` and `Select` take them.
    Not / 1,
    /// Floats only, from here to `Round`.
    Sqrt / 1,
    Exp / 1,
    /// eˣ - 1.
    Expm1 / 1,
    Log / 1,
    /// ln(1 + x).
    Log1p / 1,
    Tanh / 1,
    Sigmoid / 1,
    Erf / 1,
    /// x (1 + erf(x / √2)) / 2.
    Gelu / 1,
    Sin / 1,
    Cos / 1,
    Atan / 1,
    Floor / 1,
    Ceil / 1,
    /// Ties go to the even neighbour.
    Round / 1,

    Add / 2,
    Sub / 2,
    Mul / 2,
    /// Integers truncate, and division by zero gives zero.
    Div / 2,
    /// The remainder of `Div`, with the dividend's sign; for integers, zero if the divisor is zero.
    Rem / 2,
    /// As C's `pow`. For integers a negative exponent gives the truncated quotient, and zero for a base of zero.
    Pow / 2,
    /// ln(eᵃ + eᵇ), without overflow. Floats only.
    LogAddExp / 2,
    /// NaN if either argument is, as for `Min`.
    Max / 2,
    Min / 2,
    /// Gives a boolean, as do `Less` and `LessEqual`.
    Equal / 2,
    Less / 2,
    LessEqual / 2,
    /// On booleans, or on each bit of integers, as are `Or` and `Xor`.
    And / 2,
    Or / 2,
    Xor / 2,
    /// Integers only. A count that is negative or passes the type's width shifts every bit out.
    ShiftLeft / 2,
    /// The same, and it extends the sign.
    ShiftRight / 2,

    /// The second argument where the first, a boolean, is true; else the third.
    Select / 3,
    /// An f32 rounded as by `Round`, plus a zero point, clamped to the zero point's type, which is an integer of up to
    /// 32 bits. NaN gives the lowest value.
    Quantize / 2,
    /// Such an integer minus its zero point, without wrapping, converted to f32 and multiplied by an f32 scale.
    Dequantize / 3,
}

/// The most instructions in an expression.
pub const MAX_INSTRUCTIONS: usize = 24;
/// The most tensors that an expression reads.
pub const MAX_OPERANDS: usize = 6;
