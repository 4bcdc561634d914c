//! ONNX's operators. Each is one function that checks its inputs, works out shapes and emits kernels, and one row here.

mod activation;
mod arithmetic;
mod builder;
mod call;
mod conv;
mod generate;
mod indexing;
mod matmul;
pub mod mosaic;
mod normalize;
mod pack;
mod pool;
mod reduce;
mod resample;
mod reshape;
mod resize;
pub mod stages;
mod window;

use std::ops::RangeInclusive;

pub use builder::{Buffer, Builder, SMALL_WORK, Step};
pub use call::{Call, Outputs};
pub use normalize::{STANDARDIZE, fold_batch_norm};
pub use pack::pack;
pub use resample::Filter;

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
    max_inputs: usize,
    lower: Lower,
    /// The inputs whose values, not only their shapes, must be known when planning.
    pub deciding_inputs: &'static [usize],
    /// The input of which it reads nothing but the type and the shape.
    pub unread_input: Option<usize>,
    pub weights: Option<Weights>,
}

const MANY: usize = usize::MAX;

const fn op(name: &'static str, max_inputs: usize, lower: Lower) -> Operator {
    Operator { name, max_inputs, lower, deciding_inputs: &[], unread_input: None, weights: None }
}

impl Operator {
    const fn decided_by(self, deciding_inputs: &'static [usize]) -> Self {
        Self { deciding_inputs, ..self }
    }

    const fn not_reading(self, input: usize) -> Self {
        Self { unread_input: Some(input), ..self }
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
        if call.inputs.iter().skip(self.max_inputs).any(Option::is_some) {
            let (node, given, most) = (call.node, call.inputs.len(), self.max_inputs);
            return Err(error!(InvalidModel, "{node}: it has {given} inputs, but takes at most {most}"));
        }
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

/// Sorted by name. The number is the most inputs that it takes.
pub static OPERATORS: &[Operator] = &[
    op("Abs", 1, |b, c| arithmetic::unary(b, c, Op::Abs, Numeric)),
    op("Add", 2, |b, c| arithmetic::binary(b, c, Op::Add, Numeric)),
    op("And", 2, |b, c| arithmetic::binary(b, c, Op::And, Bool)),
    op("ArgMax", 1, |b, c| reduce::arg(b, c, |last| ReduceOp::ArgMax { last })),
    op("ArgMin", 1, |b, c| reduce::arg(b, c, |last| ReduceOp::ArgMin { last })),
    op("AveragePool", 1, pool::average),
    op("BatchNormalization", 5, normalize::batch),
    op("Cast", 1, arithmetic::cast),
    op("CastLike", 2, arithmetic::cast_like).not_reading(1),
    op("Ceil", 1, |b, c| arithmetic::unary(b, c, Op::Ceil, Float)),
    op("Clip", 3, activation::clip),
    op("Concat", MANY, indexing::concat),
    op("Constant", 0, generate::constant),
    op("ConstantOfShape", 1, generate::constant_of_shape).decided_by(&[0]),
    op("Conv", 3, conv::conv).packing(conv::weights),
    op("Cos", 1, |b, c| arithmetic::unary(b, c, Op::Cos, Float)),
    op("DepthToSpace", 1, reshape::depth_to_space),
    op("Div", 2, |b, c| arithmetic::binary(b, c, Op::Div, Numeric)),
    op("Dropout", 3, activation::dropout).decided_by(&[2]),
    op("Elu", 1, activation::elu),
    op("Equal", 2, |b, c| arithmetic::binary(b, c, Op::Equal, Any)),
    op("Erf", 1, |b, c| arithmetic::unary(b, c, Op::Erf, Float)),
    op("Exp", 1, |b, c| arithmetic::unary(b, c, Op::Exp, Float)),
    op("Expand", 2, reshape::expand).decided_by(&[1]),
    op("Flatten", 1, reshape::flatten),
    op("Floor", 1, |b, c| arithmetic::unary(b, c, Op::Floor, Float)),
    op("Gather", 2, indexing::gather),
    op("GatherElements", 2, indexing::gather_elements),
    op("Gelu", 1, activation::gelu),
    op("Gemm", 3, matmul::gemm).packing(matmul::gemm_weights),
    op("GlobalAveragePool", 1, |b, c| reduce::global(b, c, ReduceOp::Mean)),
    op("GlobalMaxPool", 1, |b, c| reduce::global(b, c, ReduceOp::Max)),
    op("Greater", 2, |b, c| arithmetic::swapped(b, c, Op::Less)),
    op("GreaterOrEqual", 2, |b, c| arithmetic::swapped(b, c, Op::LessEqual)),
    op("HardSigmoid", 1, activation::hard_sigmoid),
    op("HardSwish", 1, activation::hard_swish),
    op("Identity", 1, reshape::identity),
    op("InstanceNormalization", 3, normalize::instance),
    op("IsNaN", 1, arithmetic::is_nan),
    op("LayerNormalization", 3, normalize::layer),
    op("LeakyRelu", 1, activation::leaky_relu),
    op("Less", 2, |b, c| arithmetic::binary(b, c, Op::Less, Numeric)),
    op("LessOrEqual", 2, |b, c| arithmetic::binary(b, c, Op::LessEqual, Numeric)),
    op("Log", 1, |b, c| arithmetic::unary(b, c, Op::Log, Float)),
    op("LogSoftmax", 1, |b, c| normalize::softmax(b, c, NormalizeOp::LogSoftmax)),
    op("MatMul", 2, matmul::matmul).packing(|_, w| Ok(matmul::weights(w, false))),
    op("Max", MANY, |b, c| arithmetic::variadic(b, c, Op::Max)),
    op("MaxPool", 1, pool::max),
    op("Min", MANY, |b, c| arithmetic::variadic(b, c, Op::Min)),
    op("Mod", 2, arithmetic::modulo),
    op("Mul", 2, |b, c| arithmetic::binary(b, c, Op::Mul, Numeric)),
    op("Neg", 1, |b, c| arithmetic::unary(b, c, Op::Neg, Numeric)),
    op("Not", 1, |b, c| arithmetic::unary(b, c, Op::Not, Bool)),
    op("Or", 2, |b, c| arithmetic::binary(b, c, Op::Or, Bool)),
    op("PRelu", 2, activation::prelu),
    op("Pad", 4, indexing::pad).decided_by(&[1, 3]),
    op("Pow", 2, arithmetic::pow),
    op("RMSNormalization", 2, normalize::rms),
    op("Range", 3, generate::range).decided_by(&[0, 1, 2]),
    op("Reciprocal", 1, arithmetic::reciprocal),
    op("ReduceL2", 2, reduce::l2).decided_by(&[1]),
    op("ReduceMax", 2, |b, c| reduce::plain(b, c, ReduceOp::Max, Any)).decided_by(&[1]),
    op("ReduceMean", 2, |b, c| reduce::plain(b, c, ReduceOp::Mean, Numeric)).decided_by(&[1]),
    op("ReduceMin", 2, |b, c| reduce::plain(b, c, ReduceOp::Min, Any)).decided_by(&[1]),
    op("ReduceProd", 2, |b, c| reduce::plain(b, c, ReduceOp::Product, Numeric)).decided_by(&[1]),
    op("ReduceSum", 2, |b, c| reduce::plain(b, c, ReduceOp::Sum, Numeric)).decided_by(&[1]),
    op("Relu", 1, activation::relu),
    op("Reshape", 2, reshape::reshape).decided_by(&[1]),
    op("Resize", 4, resize::resize).decided_by(&[1, 2, 3]),
    op("Round", 1, |b, c| arithmetic::unary(b, c, Op::Round, Float)),
    op("Shape", 1, generate::shape).not_reading(0),
    op("Sigmoid", 1, |b, c| arithmetic::unary(b, c, Op::Sigmoid, Float)),
    op("Sin", 1, |b, c| arithmetic::unary(b, c, Op::Sin, Float)),
    op("Size", 1, generate::size).not_reading(0),
    op("Slice", 5, indexing::slice).decided_by(&[1, 2, 3, 4]),
    op("Softmax", 1, |b, c| normalize::softmax(b, c, NormalizeOp::Softmax)),
    op("Split", 2, indexing::split).decided_by(&[1]),
    op("Sqrt", 1, |b, c| arithmetic::unary(b, c, Op::Sqrt, Float)),
    op("Squeeze", 2, reshape::squeeze).decided_by(&[1]),
    op("Sub", 2, |b, c| arithmetic::binary(b, c, Op::Sub, Numeric)),
    op("Sum", MANY, |b, c| arithmetic::variadic(b, c, Op::Add)),
    op("Tanh", 1, |b, c| arithmetic::unary(b, c, Op::Tanh, Float)),
    op("Tile", 2, reshape::tile).decided_by(&[1]),
    op("Transpose", 1, reshape::transpose),
    op("Unsqueeze", 2, reshape::unsqueeze).decided_by(&[1]),
    op("Upsample", 2, resize::resize).decided_by(&[1]),
    op("Where", 3, arithmetic::select),
    op("Xor", 2, |b, c| arithmetic::binary(b, c, Op::Xor, Bool)),
    op(stages::CUSTOM, 2, stages::custom),
    op(stages::FROM_PIXELS, 1, stages::from_pixels),
    op(mosaic::MOSAIC, MANY, mosaic::mosaic),
    op(STANDARDIZE, 1, normalize::standardize),
    op(mosaic::STRIDED, 1, mosaic::strided),
    op(stages::TO_PIXELS, 2, stages::to_pixels).not_reading(1),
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

    #[test]
    fn the_manual_lists_every_operator_and_the_opsets() {
        let manual = include_str!("../../docs/operators.md");
        let list = manual.split("```").nth(1).unwrap().split_whitespace().skip(1);
        let names = OPERATORS.iter().map(|operator| operator.name).filter(|name| !name.starts_with("tachy."));
        assert_eq!(list.collect::<Vec<_>>(), names.collect::<Vec<_>>());
        assert!(manual.contains(&format!("opsets {} to {}", OPSETS.start(), OPSETS.end())));
    }
}
