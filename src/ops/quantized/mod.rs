//! Operators on quantised tensors.

mod composed;
mod gather;
mod gguf;
mod linear;
mod product;
mod signature;
mod weights;

pub use signature::{CONV, GEMM, LONGEST_SUM, MATMUL};
pub use weights::{PACKED, pack_at_load, packed_inputs};

use self::composed::{through, unary};
use super::{MANY, Operator, op};

/// A Gather from the result of a DequantizeLinear, with the inputs of GatherBlockQuantized.
pub const GATHER: &str = "tachy.QuantizedGather";

pub const OPERATORS: &[Operator] = &[
    op("ConvInteger", 4, product::lower),
    op("DequantizeLinear", 3, linear::dequantize_linear),
    op("DequantizePacked", 1, gguf::dequantize_packed),
    op("DynamicQuantizeLinear", 1, linear::dynamic_quantize_linear),
    op("MatMulInteger", 4, product::lower),
    op("QLinearConv", 9, product::lower),
    op("QLinearMatMul", 8, product::lower),
    op("QuantizeLinear", 3, linear::quantize_linear),
    op("com.microsoft.DequantizeLinear", 3, linear::dequantize_linear),
    op("com.microsoft.DynamicQuantizeLSTM", 12, composed::lstm),
    op("com.microsoft.DynamicQuantizeMatMul", 5, product::lower),
    op("com.microsoft.GatherBlockQuantized", 4, gather::block_quantized),
    op("com.microsoft.MatMulIntegerToFloat", 7, product::lower),
    op("com.microsoft.MatMulNBits", 6, product::lower),
    op("com.microsoft.QAttention", 9, composed::attention),
    op("com.microsoft.QGemm", 9, product::lower),
    op("com.microsoft.QLinearAdd", 8, |b, c| through(b, c, "Add", None, &[0, 3], 6)),
    op("com.microsoft.QLinearAveragePool", 5, |b, c| unary(b, c, "AveragePool")),
    op("com.microsoft.QLinearConcat", MANY, composed::concat),
    op("com.microsoft.QLinearGlobalAveragePool", 5, |b, c| unary(b, c, "GlobalAveragePool")),
    op("com.microsoft.QLinearLeakyRelu", 5, |b, c| unary(b, c, "LeakyRelu")),
    op("com.microsoft.QLinearMul", 8, |b, c| through(b, c, "Mul", None, &[0, 3], 6)),
    op("com.microsoft.QLinearSigmoid", 5, |b, c| unary(b, c, "Sigmoid")),
    op("com.microsoft.QLinearSoftmax", 5, |b, c| unary(b, c, "Softmax")),
    op("com.microsoft.QLinearWhere", 9, |b, c| through(b, c, "Where", c.optional(0), &[1, 4], 7)),
    op("com.microsoft.QuantizeLinear", 3, linear::quantize_linear),
    op(CONV, 9, product::lower),
    op(GATHER, 4, gather::dequantized),
    op(GEMM, 9, product::lower),
    op(MATMUL, 9, product::lower),
];
