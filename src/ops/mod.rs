//! ONNX's operators. Each is one function that checks its inputs, works out shapes and emits kernels, and one row in
//! the table of its family.

mod attention;
mod builder;
mod call;
pub mod flow;
mod layout;
mod math;
pub mod mosaic;
mod pack;
pub mod quantized;
mod recurrent;
mod signal;
mod spatial;
pub mod stages;

use std::ops::RangeInclusive;

use once_cell::race::OnceBox;

pub use builder::{Buffer, Builder, SMALL_WORK, State, Step, Update, is_placeholder};
pub use call::{Call, ONE_AXIS, Outputs};
pub use math::activation::cubic_swish;
pub use math::normalize::{STANDARDIZE, fold_batch_norm};
pub use pack::pack;
pub use spatial::resample::Filter;

use crate::error::{Result, error};
use crate::kernel::View;
use crate::program::{Attribute, Node};
use crate::tensor::{DType, element_count};

/// The versions of the default domain whose operators are implemented.
pub const OPSETS: RangeInclusive<i64> = 7..=29;

type Lower = fn(&mut Builder, Call) -> Result<Outputs>;
/// Copies a node's constant input into the form that its kernels read, if it is to be packed.
type Weights = fn(&mut Builder, &Node, &View) -> Result<Option<View>>;

pub struct Operator {
    pub name: &'static str,
    max_inputs: usize,
    lower: Lower,
    /// The inputs whose values, not only their shapes, must be known when planning.
    pub deciding_inputs: &'static [usize],
    /// The input of which it reads nothing but the type and the shape.
    pub unread_input: Option<usize>,
    /// The inputs that are packed at load if they are constant, and how.
    pub weights: Option<(&'static [usize], Weights)>,
}

const MANY: usize = usize::MAX;

/// A row of a table. The number is the most inputs that it takes.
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

    const fn packing(self, inputs: &'static [usize], weights: Weights) -> Self {
        Self { weights: Some((inputs, weights)), ..self }
    }

    fn all() -> impl Iterator<Item = &'static Self> {
        let families = [
            math::OPERATORS,
            layout::OPERATORS,
            spatial::OPERATORS,
            signal::OPERATORS,
            recurrent::OPERATORS,
            attention::OPERATORS,
            quantized::OPERATORS,
            flow::OPERATORS,
            INTERNAL,
        ];
        families.into_iter().flatten()
    }

    pub fn find(name: &str) -> Option<&'static Self> {
        static BY_NAME: OnceBox<Vec<&Operator>> = OnceBox::new();
        let sorted = BY_NAME.get_or_init(|| {
            let mut all: Vec<_> = Operator::all().collect();
            all.sort_unstable_by_key(|operator| operator.name);
            Box::new(all)
        });
        sorted.binary_search_by_key(&name, |operator| operator.name).ok().map(|index| sorted[index])
    }

    /// The operator of a node in a graph that has been checked.
    pub fn of(node: &Node) -> &'static Self {
        Self::find(&node.op_type).expect("graphs with unknown operators are refused at load")
    }

    pub fn check_inputs(&self, node: &Node) -> Result<()> {
        if node.inputs.iter().skip(self.max_inputs).any(Option::is_some) {
            let (given, most) = (node.inputs.len(), self.max_inputs);
            return Err(error!(InvalidModel, "{node}: it has {given} inputs, but takes at most {most}"));
        }
        Ok(())
    }

    /// Emits a node's kernels and gives a view for each of its outputs. Errors name the node.
    pub fn lower(&self, b: &mut Builder, call: Call) -> Result<Outputs> {
        self.check_inputs(call.node)?;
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

impl Builder<'_> {
    /// Lowers another operator, in its newest version, as a part of the current node, and gives its first output.
    pub fn apply(&mut self, name: &str, inputs: &[&View], attributes: &[(&str, Attribute)]) -> Result<View> {
        let inputs: Vec<_> = inputs.iter().copied().map(Some).collect();
        Ok(self.apply_all(name, &inputs, attributes, 1)?.swap_remove(0))
    }

    /// The same, with inputs that may be left out and with several outputs.
    pub fn apply_all(
        &mut self,
        name: &str,
        inputs: &[Option<&View>],
        attributes: &[(&str, Attribute)],
        outputs: usize,
    ) -> Result<Outputs> {
        let attributes = attributes.iter().map(|(name, value)| ((*name).into(), value.clone())).collect();
        let node = Node { attributes, outputs: vec![Some(0); outputs], ..Node::default() };
        let operator = Operator::find(name).expect("operators are composed of known ones");
        (operator.lower)(self, Call { node: &node, inputs, opset: *OPSETS.end() })
    }

    /// Joins one tensor or more along `axis`, with the checks of a Concat.
    pub fn concat(&mut self, parts: &[&View], axis: usize) -> Result<View> {
        self.apply("Concat", parts, &[("axis", Attribute::Int(axis as i64))])
    }

    /// One zero, repeated.
    pub fn zeros(&mut self, dtype: DType, dims: &[usize]) -> Result<View> {
        element_count(dims)?;
        call::broadcast(&self.literal(dtype, &[], [0])?, dims)
    }
}

/// Those that no file has.
const INTERNAL: &[Operator] = &[
    op(stages::CUSTOM, 2, stages::custom),
    op(stages::FROM_PIXELS, 1, stages::from_pixels),
    op(mosaic::MOSAIC, MANY, mosaic::mosaic),
    op(mosaic::STRIDED, 1, mosaic::strided),
    op(stages::TO_PIXELS, 2, stages::to_pixels).not_reading(1),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_operators_share_a_name() {
        let names: std::collections::HashSet<_> = Operator::all().map(|operator| operator.name).collect();
        assert_eq!(names.len(), Operator::all().count());
    }
}
