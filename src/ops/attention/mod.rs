//! Attention, and the fused operators of transformers.

mod heads;
mod linear;
mod microsoft;
mod rotary;
mod standard;
mod state;

use self::microsoft::{fused, grouped, multi_head};
use super::call::require_shape;
use super::math::matmul;
use super::{Builder, Operator, op};
use crate::error::{Result, error};
use crate::kernel::View;
use crate::ops::layout::generate::iota;
use crate::tensor::DType;

pub const OPERATORS: &[Operator] = &[
    op("Attention", 7, standard::attention),
    op("CausalConvWithState", 4, state::causal_conv),
    op("LinearAttention", 6, linear::linear_attention),
    op("RotaryEmbedding", 4, rotary::standard),
    op("TensorScatter", 3, state::tensor_scatter),
    // ONNX Runtime puts this one of its own in the default domain.
    op("SimplifiedLayerNormalization", 2, fused::simplified_norm),
    op("com.microsoft.Attention", 7, multi_head::projected).packing(&[1], |b, _, w| matmul::weights(b, w, false)),
    op("com.microsoft.BiasAdd", 3, fused::bias_add),
    op("com.microsoft.BiasGelu", 2, |b, c| fused::gelu(b, c, "none")),
    op("com.microsoft.BiasSplitGelu", 2, fused::bias_split_gelu),
    op("com.microsoft.EmbedLayerNormalization", 9, fused::embed_norm),
    op("com.microsoft.FastGelu", 2, |b, c| fused::gelu(b, c, "tanh")),
    op("com.microsoft.FusedMatMul", 2, fused::matmul).packing(&[1], matmul::gemm_weights),
    op("com.microsoft.Gelu", 1, |b, c| fused::gelu(b, c, "none")),
    op("com.microsoft.GroupNorm", 3, fused::group_norm),
    op("com.microsoft.GroupQueryAttention", 17, grouped::attention).decided_by(&[5, 6]),
    op("com.microsoft.MultiHeadAttention", 10, multi_head::attention),
    op("com.microsoft.QuickGelu", 1, fused::quick_gelu),
    op("com.microsoft.RotaryEmbedding", 4, rotary::microsoft),
    op("com.microsoft.SkipLayerNormalization", 5, fused::skip_norm),
    op("com.microsoft.SkipSimplifiedLayerNormalization", 4, fused::skip_simplified_norm),
];

/// The sizes of the input called `name`, which must have `N` axes.
fn sizes<const N: usize>(name: &str, view: &View) -> Result<[usize; N]> {
    view.dims[..].try_into().map_err(|_| error!(InvalidSize, "{name} has shape {:?}, but needs {N} axes", view.dims))
}

fn require_dims(name: &str, view: &View, dims: &[usize]) -> Result<()> {
    require_shape(name, &view.dims, dims)
}

/// `len` i64 numbers from `first` on, along the last axis.
fn count_from(b: &mut Builder, first: &View, len: usize) -> Result<View> {
    let (first, steps) = (b.cast(first, DType::I64)?, iota(b, DType::I64, len)?);
    b.apply("Add", &[&first, &steps], &[])
}
