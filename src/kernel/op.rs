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

    /// From any type, by the rules of `Number::to_bits`.
    Cast / 1,
    Neg / 1,
    Abs / 1,
    /// Booleans only, as are `And`, `Or` and `Xor`. No other operation but `Cast`, `Equal` and `Select` takes them.
    Not / 1,
    /// Floats only, from here to `Round`.
    Sqrt / 1,
    Exp / 1,
    Log / 1,
    Tanh / 1,
    Sigmoid / 1,
    Erf / 1,
    /// x (1 + erf(x / √2)) / 2.
    Gelu / 1,
    Sin / 1,
    Cos / 1,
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
    /// NaN if either argument is, as for `Min`.
    Max / 2,
    Min / 2,
    /// Gives a boolean, as do `Less` and `LessEqual`.
    Equal / 2,
    Less / 2,
    LessEqual / 2,
    And / 2,
    Or / 2,
    Xor / 2,

    /// The second argument where the first, a boolean, is true; else the third.
    Select / 3,
}

/// The most instructions in an expression.
pub const MAX_INSTRUCTIONS: usize = 24;
/// The most tensors that an expression reads.
pub const MAX_OPERANDS: usize = 6;
