//! ONNX's operators. Each is one function that checks its inputs, works out shapes and emits kernels, and one row here.

mod activation;
mod arithmetic;
mod builder;
mod call;
mod conv;
mod generate;
mod indexing;
mod matmul;
mod normalize;
mod pack;
mod pool;
mod reduce;
mod reshape;
mod window;

use std::ops::RangeInclusive;

pub use builder::{Buffer, Builder, SMALL_WORK, Step};
pub use call::{Call, Outputs};
pub use normalize::{STANDARDIZE, fold_batch_norm};
pub use pack::pack;

use self::call::Types::{Any, Bool, Float, Numeric};
use crate::error::{Result, error};
use crate::kernel::{NormalizeOp, Op, ReduceOp, View};
use crate::program::Node;
use crate::tensor::element_count;

/// The versions of the default domain whose operators are implemented.
pub const OPSETS: RangeInclusive<i64> = 7..=29;

type Lower = fn(&mut Builder, Call) -> Result<Outputs>;
/// Shows a node's constant second input as the `[groups, n, k..]` that [`pack`] takes, if it is to be packed.
type Weights = fn(&Node, &View) -> Result<Option<View>>;

pub struct Operator {
    pub name: &'static str,
    lower: Lower,
    /// The inputs whose values, not only their shapes, must be known when planning.
    pub deciding_inputs: &'static [usize],
    /// Whether it reads nothing of its inputs but their shapes.
    pub reads_only_shapes: bool,
    pub weights: Option<Weights>,
}

const fn op(name: &'static str, lower: Lower) -> Operator {
    Operator { name, lower, deciding_inputs: &[], reads_only_shapes: false, weights: None }
}

impl Operator {
    const fn decided_by(self, deciding_inputs: &'static [usize]) -> Self {
        Self { deciding_inputs, ..self }
    }

    const fn reading_only_shapes(self) -> Self {
        Self { reads_only_shapes: true, ..self }
    }

    const fn packing(self, weights: Weights) -> Self {
        Self { weights: Some(weights), ..self }
    }

    pub fn find(name: &str) -> Option<&'static Self> {
        OPERATORS.binary_search_by_key(&name, |operator| operator.name).ok().map(|index| &OPERATORS[index])
    }

    /// The operator of a node in a graph that has been checked.
    pub fn of(node: &Node) -> &'static Self {
        Self::find(&node.op_type).expect("graphs with unknown operators are refused at load")
    }

    /// Emits a node's kernels and gives a view for each of its outputs. Errors name the node.
    pub fn lower(&self, b: &mut Builder, call: Call) -> Result<Outputs> {
        let checked = |outputs: Outputs| {
            outputs.iter().try_for_each(|view| element_count(&view.dims).map(drop))?;
            match (outputs.len()..call.node.outputs.len()).find(|&index| call.wants_output(index)) {
                Some(index) => Err(error!(NotImplemented, "output {index} is not supported")),
                None => Ok(outputs),
            }
        };
        (self.lower)(b, call).and_then(checked).map_err(|error| error.context(call.node))
    }
}

/// Sorted by name.
pub static OPERATORS: &[Operator] = &[
    op("Abs", |b, c| arithmetic::unary(b, c, Op::Abs, Numeric)),
    op("Add", |b, c| arithmetic::binary(b, c, Op::Add, Numeric)),
    op("And", |b, c| arithmetic::binary(b, c, Op::And, Bool)),
    op("ArgMax", |b, c| reduce::arg(b, c, |last| ReduceOp::ArgMax { last })),
    op("ArgMin", |b, c| reduce::arg(b, c, |last| ReduceOp::ArgMin { last })),
    op("AveragePool", pool::average),
    op("BatchNormalization", normalize::batch),
    op("Cast", arithmetic::cast),
    op("CastLike", arithmetic::cast_like),
    op("Ceil", |b, c| arithmetic::unary(b, c, Op::Ceil, Float)),
    op("Clip", activation::clip),
    op("Concat", indexing::concat),
    op("Constant", generate::constant),
    op("ConstantOfShape", generate::constant_of_shape).decided_by(&[0]),
    op("Conv", conv::conv).packing(conv::weights),
    op("Cos", |b, c| arithmetic::unary(b, c, Op::Cos, Float)),
    op("DepthToSpace", reshape::depth_to_space),
    op("Div", |b, c| arithmetic::binary(b, c, Op::Div, Numeric)),
    op("Dropout", activation::dropout).decided_by(&[2]),
    op("Elu", activation::elu),
    op("Equal", |b, c| arithmetic::binary(b, c, Op::Equal, Any)),
    op("Erf", |b, c| arithmetic::unary(b, c, Op::Erf, Float)),
    op("Exp", |b, c| arithmetic::unary(b, c, Op::Exp, Float)),
    op("Expand", reshape::expand).decided_by(&[1]),
    op("Flatten", reshape::flatten),
    op("Floor", |b, c| arithmetic::unary(b, c, Op::Floor, Float)),
    op("Gather", indexing::gather),
    op("GatherElements", indexing::gather_elements),
    op("Gelu", activation::gelu),
    op("Gemm", matmul::gemm).packing(matmul::weights),
    op("GlobalAveragePool", |b, c| reduce::global(b, c, ReduceOp::Mean)),
    op("GlobalMaxPool", |b, c| reduce::global(b, c, ReduceOp::Max)),
    op("Greater", |b, c| arithmetic::swapped(b, c, Op::Less)),
    op("GreaterOrEqual", |b, c| arithmetic::swapped(b, c, Op::LessEqual)),
    op("HardSigmoid", activation::hard_sigmoid),
    op("HardSwish", activation::hard_swish),
    op("Identity", reshape::identity),
    op("InstanceNormalization", normalize::instance),
    op("IsNaN", arithmetic::is_nan),
    op("LayerNormalization", normalize::layer),
    op("LeakyRelu", activation::leaky_relu),
    op("Less", |b, c| arithmetic::binary(b, c, Op::Less, Numeric)),
    op("LessOrEqual", |b, c| arithmetic::binary(b, c, Op::LessEqual, Numeric)),
    op("Log", |b, c| arithmetic::unary(b, c, Op::Log, Float)),
    op("LogSoftmax", |b, c| normalize::softmax(b, c, NormalizeOp::LogSoftmax)),
    op("MatMul", matmul::matmul).packing(matmul::weights),
    op("Max", |b, c| arithmetic::variadic(b, c, Op::Max)),
    op("MaxPool", pool::max),
    op("Min", |b, c| arithmetic::variadic(b, c, Op::Min)),
    op("Mod", arithmetic::modulo),
    op("Mul", |b, c| arithmetic::binary(b, c, Op::Mul, Numeric)),
    op("Neg", |b, c| arithmetic::unary(b, c, Op::Neg, Numeric)),
    op("Not", |b, c| arithmetic::unary(b, c, Op::Not, Bool)),
    op("Or", |b, c| arithmetic::binary(b, c, Op::Or, Bool)),
    op("PRelu", activation::prelu),
    op("Pad", indexing::pad).decided_by(&[1, 3]),
    op("Pow", arithmetic::pow),
    op("RMSNormalization", normalize::rms),
    op("Range", generate::range).decided_by(&[0, 1, 2]),
    op("Reciprocal", arithmetic::reciprocal),
    op("ReduceL2", reduce::l2).decided_by(&[1]),
    op("ReduceMax", |b, c| reduce::plain(b, c, ReduceOp::Max, Any)).decided_by(&[1]),
    op("ReduceMean", |b, c| reduce::plain(b, c, ReduceOp::Mean, Numeric)).decided_by(&[1]),
    op("ReduceMin", |b, c| reduce::plain(b, c, ReduceOp::Min, Any)).decided_by(&[1]),
    op("ReduceProd", |b, c| reduce::plain(b, c, ReduceOp::Product, Numeric)).decided_by(&[1]),
    op("ReduceSum", |b, c| reduce::plain(b, c, ReduceOp::Sum, Numeric)).decided_by(&[1]),
    op("Relu", activation::relu),
    op("Reshape", reshape::reshape).decided_by(&[1]),
    op("Round", |b, c| arithmetic::unary(b, c, Op::Round, Float)),
    op("Shape", generate::shape).reading_only_shapes(),
    op("Sigmoid", |b, c| arithmetic::unary(b, c, Op::Sigmoid, Float)),
    op("Sin", |b, c| arithmetic::unary(b, c, Op::Sin, Float)),
    op("Size", generate::size).reading_only_shapes(),
    op("Slice", indexing::slice).decided_by(&[1, 2, 3, 4]),
    op("Softmax", |b, c| normalize::softmax(b, c, NormalizeOp::Softmax)),
    op("Split", indexing::split).decided_by(&[1]),
    op("Sqrt", |b, c| arithmetic::unary(b, c, Op::Sqrt, Float)),
    op("Squeeze", reshape::squeeze).decided_by(&[1]),
    op("Sub", |b, c| arithmetic::binary(b, c, Op::Sub, Numeric)),
    op("Sum", |b, c| arithmetic::variadic(b, c, Op::Add)),
    op("Tanh", |b, c| arithmetic::unary(b, c, Op::Tanh, Float)),
    op("Tile", reshape::tile).decided_by(&[1]),
    op("Transpose", reshape::transpose),
    op("Unsqueeze", reshape::unsqueeze).decided_by(&[1]),
    op("Where", arithmetic::select),
    op("Xor", |b, c| arithmetic::binary(b, c, Op::Xor, Bool)),
    op(STANDARDIZE, normalize::standardize),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_operator_can_be_found() {
        for operator in OPERATORS {
            assert!(Operator::find(operator.name).is_some(), "{} is out of order", operator.name);
        }
    }
}
