//! The quantised products differ in little but the order of their inputs.

use crate::program::Node;

/// A float operator together with the DequantizeLinear nodes before it and the QuantizeLinear after it.
///
/// These have QLinearConv's inputs, with a float bias. Without its scale, `x` is floats, as is the result without its own.
pub const CONV: &str = "tachy.QuantizedConv";
pub const GEMM: &str = "tachy.QuantizedGemm";
pub const MATMUL: &str = "tachy.QuantizedMatMul";

/// The most products of bytes whose sum cannot overflow an i32. Those three stand for floats, so theirs must not.
pub const LONGEST_SUM: usize = i32::MAX as usize / (255 * 255);

/// The position of an input that the operator lacks.
pub const NONE: usize = usize::MAX;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    MatMul,
    Gemm,
    Conv,
    /// MatMulNBits.
    Bits,
}

/// What becomes of `x`.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// It is bytes.
    Integer,
    /// It is quantised to bytes first.
    Dynamic,
    /// It stays floats, and the weights are widened.
    Widening,
}

/// Where a node has each tensor, its scale and its zero point.
#[derive(Clone, Copy)]
pub struct Signature {
    pub kind: Kind,
    pub mode: Mode,
    /// Whether it is one of the three above.
    pub is_group: bool,
    pub x: [usize; 3],
    pub w: [usize; 3],
    /// The result's scale and zero point.
    pub y: [usize; 2],
    pub bias: usize,
}

impl Signature {
    pub fn of(node: &Node) -> Option<Self> {
        let (kind, mode, is_group) = (Kind::MatMul, Mode::Integer, false);
        let linear = Self { kind, mode, is_group, x: [0, 1, 2], w: [3, 4, 5], y: [6, 7], bias: 8 };
        let integer = Self { x: [0, NONE, 2], w: [1, NONE, 3], y: [NONE; 2], bias: NONE, ..linear };
        let floats = Self { x: [0, NONE, NONE], w: [1, 2, 3], ..integer };
        let group =
            Self { mode: if node.input(1).is_some() { mode } else { Mode::Widening }, is_group: true, ..linear };
        Some(match node.op_type.as_str() {
            "ConvInteger" => Self { kind: Kind::Conv, ..integer },
            "MatMulInteger" => integer,
            "QLinearConv" => Self { kind: Kind::Conv, ..linear },
            "QLinearMatMul" => linear,
            "com.microsoft.DynamicQuantizeMatMul" => Self { mode: Mode::Dynamic, bias: 4, ..floats },
            "com.microsoft.MatMulIntegerToFloat" => Self { x: [0, 2, 4], w: [1, 3, 5], bias: 6, ..integer },
            "com.microsoft.MatMulNBits" => Self { kind: Kind::Bits, mode: Mode::Widening, bias: 5, ..floats },
            "com.microsoft.QGemm" => Self { kind: Kind::Gemm, y: [7, 8], bias: 6, ..linear },
            CONV => Self { kind: Kind::Conv, ..group },
            GEMM => Self { kind: Kind::Gemm, ..group },
            MATMUL => group,
            _ => return None,
        })
    }
}
