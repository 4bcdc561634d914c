//! Infers shapes while a program is built, without symbolic sizes.
//!
//! Each node is lowered as a plan would lower it, once for each of a few trial sizes of the free axes. It is refused
//! only if every trial fails, and an axis is fixed if the trials agree on it.

use std::collections::HashMap;

use crate::error::{Error, Result, Status, error};
use crate::kernel::View;
use crate::ops::flow::Role;
use crate::ops::{Buffer, Builder, Call, Operator, Outputs};
use crate::program::{Constant, Dim, Node, ValueId};
use crate::tensor::{DType, Dims, element_count};

const TRIALS: usize = 4;
/// It survives the halvings of an encoder, and splits into heads.
const DEFAULT_EXAMPLE: usize = 64;

#[derive(Default)]
pub struct Trials {
    /// What the views point into. Its steps are thrown away.
    lowering: Builder<'static>,
    /// For each value, its view in each trial. There is none where its node, or one before that, failed.
    views: Vec<[Option<View>; TRIALS]>,
    axes: Vec<FreeAxis>,
    /// The first of `axes` with each name.
    named: HashMap<String, usize>,
    examples: HashMap<String, usize>,
}

struct FreeAxis {
    name: String,
    sizes: [usize; TRIALS],
}

impl Trials {
    pub fn set_example(&mut self, axis: &str, size: usize) -> Result<()> {
        if self.named.contains_key(axis) {
            return Err(error!(InvalidValue, "its example size must be given before an input names it"));
        }
        if axis.is_empty() || element_count(&[size])? == 0 {
            return Err(error!(InvalidValue, "an example needs the axis's name, and a size of 1 or more"));
        }
        self.examples.insert(axis.into(), size);
        Ok(())
    }

    /// Axes are equal in most trials, in case the network needs that, and differ in one, which tells them apart.
    /// One trial is large, so that an axis does not look fixed after long strides.
    fn sizes(&mut self, name: &str) -> [usize; TRIALS] {
        if let Some(&known) = self.named.get(name) {
            return self.axes[known].sizes;
        }
        let example = self.examples.get(name).copied().unwrap_or(DEFAULT_EXAMPLE);
        let sizes = [example, 16 * example, (3 + self.axes.len()) * example, if example > 1 { 1 } else { 64 }];
        if !name.is_empty() {
            self.named.insert(name.into(), self.axes.len());
        }
        self.axes.push(FreeAxis { name: name.into(), sizes });
        sizes
    }

    pub fn add_input(&mut self, dtype: DType, dims: &[Dim]) -> Result<()> {
        element_count(&Dims::from_iter(dims.iter().map(|dim| if let Dim::Fixed(size) = dim { *size } else { 1 })))?;
        let axis = |dim: &Dim| match dim {
            Dim::Fixed(size) => [*size; TRIALS],
            Dim::Free(name) => self.sizes(name),
        };
        let axes: Vec<_> = dims.iter().map(axis).collect();
        let buffer = self.lowering.add_buffer(Buffer::Input(0));
        self.views.push(std::array::from_fn(|trial| {
            let dims: Dims = axes.iter().map(|sizes| sizes[trial]).collect();
            element_count(&dims).is_ok().then(|| View::dense(buffer, dtype, &dims))
        }));
        Ok(())
    }

    pub fn add_constant(&mut self, constant: &Constant) {
        let view = self.lowering.import(constant);
        self.views.push(std::array::from_fn(|_| Some(view.clone())));
    }

    /// Its outputs are the next values.
    pub fn add_node(&mut self, node: &Node, opset: i64) -> Result<()> {
        let outcomes: [_; TRIALS] = std::array::from_fn(|trial| self.lower(node, opset, trial));
        self.lowering.steps.clear();
        let mut tried = outcomes.iter().enumerate().filter_map(|(trial, outcome)| Some((trial, outcome.as_ref()?)));
        if let Some((trial, Err(error))) = tried.next()
            && tried.all(|(_, outcome)| outcome.is_err())
        {
            return Err(self.explain(error.clone(), node, trial));
        }
        let outputs = outcomes.map(|outcome| outcome?.ok());
        for (index, _) in node.outputs.iter().enumerate().filter(|(_, value)| value.is_some()) {
            self.views.push(outputs.each_ref().map(|outputs| Some(outputs.as_ref()?[index].clone())));
        }
        Ok(())
    }

    /// `None` if the trial has ended before this node, or if a shape depends on values that only a prediction has.
    fn lower(&mut self, node: &Node, opset: i64, trial: usize) -> Option<Result<Outputs>> {
        let view =
            |value: &Option<ValueId>| value.map_or(Some(None), |value| self.views[value][trial].as_ref().map(Some));
        let (inputs, operator) = (node.inputs.iter().map(view).collect::<Option<Vec<_>>>()?, Operator::of(node));
        let mut deciding = operator.deciding_inputs.iter().filter_map(|&index| *inputs.get(index)?);
        let is_known = deciding.all(|view| view.is_empty() || self.lowering.as_constant(view).is_some());
        (is_known && Role::is_plain(&node.op_type))
            .then(|| operator.lower(&mut self.lowering, Call { node, inputs: &inputs, opset }))
    }

    /// Says where the sizes in a message came from.
    fn explain(&self, error: Error, node: &Node, trial: usize) -> Error {
        let shapes = node.inputs.iter().flatten().filter_map(|&value| self.describe(value));
        if error.status() != Status::InvalidSize
            || shapes.flat_map(|(_, dims)| dims).all(|dim| matches!(dim, Dim::Fixed(_)))
        {
            return error;
        }
        let size = |axis: &FreeAxis| format!("{} = {}", Dim::Free(axis.name.clone()), axis.sizes[trial]);
        let sizes = Vec::from_iter(self.axes.iter().map(size)).join(", ");
        error!(
            InvalidSize,
            "{error}, where {sizes}; if only certain sizes fit, give the free axes names and example sizes"
        )
    }

    pub fn describe(&self, value: ValueId) -> Option<(DType, Vec<Dim>)> {
        let known = self.views[value].iter().enumerate().filter_map(|(trial, view)| Some((trial, view.as_ref()?)));
        let first = known.clone().next()?.1;
        // A Squeeze without axes also drops a free one where that is 1.
        let known: Vec<_> = known.filter(|(_, view)| view.rank() == first.rank()).collect();
        let dim = |axis: usize| {
            let follows = |sizes: &[usize; TRIALS]| known.iter().all(|(trial, view)| view.dims[axis] == sizes[*trial]);
            let mut free = self.axes.iter().filter(|free| follows(&free.sizes));
            match (free.next(), free.next()) {
                _ if known.len() == 1 => Dim::Free(String::new()),
                (Some(only), None) => Dim::Free(only.name.clone()),
                _ if follows(&[first.dims[axis]; TRIALS]) => Dim::Fixed(first.dims[axis]),
                _ => Dim::Free(String::new()),
            }
        };
        Some((first.dtype, (0..first.rank()).map(dim).collect()))
    }
}
