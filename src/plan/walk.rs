//! The meaning of If, Loop, sequences and optionals, for a planner that walks with views and a run that has tensors.

use std::ops::Range;

use super::outline::Subgraph;
use super::{Item, Outline, Sequence};
use crate::error::{Result, error};
use crate::kernel::reference::resolve_index;
use crate::ops::flow::Role;
use crate::program::{Attribute, Constant, ELEMENT, Graph, Node, ValueId};
use crate::tensor::DType;

pub trait Walk: Sized {
    type Tensor: Clone;
    /// One output of a loop's body, from each turn so far.
    type Stack: Default;

    fn get(&mut self, value: ValueId) -> Result<Item<Self::Tensor>>;

    /// The contents of a tensor.
    fn read(&mut self, value: ValueId) -> Result<Constant>;

    fn set(&mut self, value: ValueId, item: Item<Self::Tensor>);

    fn constant(&mut self, constant: &Constant) -> Result<Self::Tensor>;

    /// Does the nodes of a subgraph.
    fn run(&mut self, nodes: Range<usize>) -> Result<()>;

    /// An error stops the loop. It is certain to make `ahead` turns after this one.
    fn begin_turn(&mut self, turn: i64, ahead: i64, body_nodes: usize) -> Result<()>;

    fn push(&mut self, stack: &mut Self::Stack, tensor: Self::Tensor) -> Result<()>;

    /// The stack is not empty.
    fn stacked(&mut self, stack: Self::Stack) -> Result<Self::Tensor>;
}

/// Does a node whose role is `If`, `Loop` or `Passing`.
pub fn steer(walk: &mut impl Walk, graph: &Graph, outline: &Outline, index: usize) -> Result<()> {
    let node = &graph.nodes[index];
    let subgraph = |input: usize| node.input(input).and_then(|value| outline.subgraph(graph, value));
    let subgraph = |input: usize| subgraph(input).expect("the reader has linked it");
    let mut outputs = || match outline.operators[index].1 {
        Role::If => {
            let branch = subgraph(if number(walk, node.input(0))? != 0 { 1 } else { 2 });
            walk.run(branch.nodes)?;
            get_all(walk, branch.outputs)
        }
        Role::Loop => {
            let body = subgraph(node.inputs.len() - 1);
            let condition = body.outputs[0].map(|value| outline.original(graph, value));
            let is_true = |constant: &Constant| constant.values().take(1).all(|value| value.is_true());
            let never_breaks =
                condition == body.inputs[1] || condition.and_then(|it| graph.constant(it)).is_some_and(is_true);
            repeat(walk, node, &body, never_breaks)
        }
        _ => Ok(vec![pass(walk, node)?]),
    };
    outline.operators[index].0.check_inputs(node)?;
    let outputs = outputs();
    set_outputs(walk, node, outputs)
}

/// An error comes to name the node.
pub fn set_outputs<W: Walk>(walk: &mut W, node: &Node, outputs: Result<Vec<Item<W::Tensor>>>) -> Result<()> {
    let outputs = outputs.map_err(|error| error.context(node))?;
    if node.outputs.iter().skip(outputs.len()).any(Option::is_some) {
        return Err(error!(InvalidModel, "{node}: it has only {} outputs", outputs.len()));
    }
    set_all(walk, &node.outputs, outputs);
    Ok(())
}

fn require(value: Option<ValueId>) -> Result<ValueId> {
    value.ok_or_else(|| error!(InvalidModel, "an input is missing"))
}

fn get_all<W: Walk>(walk: &mut W, values: &[Option<ValueId>]) -> Result<Vec<Item<W::Tensor>>> {
    values.iter().map(|&value| walk.get(require(value)?)).collect()
}

fn set_all<W: Walk>(walk: &mut W, values: &[Option<ValueId>], items: impl IntoIterator<Item = Item<W::Tensor>>) {
    values.iter().zip(items).for_each(|(value, item)| value.iter().for_each(|&value| walk.set(value, item.clone())));
}

/// A condition, a count or a position.
fn number(walk: &mut impl Walk, value: Option<ValueId>) -> Result<i64> {
    let constant = walk.read(require(value)?)?;
    let (dtype, dims) = (constant.view.dtype, &constant.view.dims);
    if constant.view.len() != 1 || dtype.is_float() {
        return Err(error!(InvalidSize, "there is {dtype}{dims:?} where one integer or boolean is needed"));
    }
    Ok(constant.storage.get(&constant.view, 0).to_i64())
}

fn scalar<W: Walk>(walk: &mut W, dtype: DType, value: u64) -> Result<Item<W::Tensor>> {
    walk.constant(&Constant::from_bits(dtype, &[], [value].into_iter())?).map(Item::Tensor)
}

/// The body's condition counts even if the node has none, since exporters spell `break` in a `for` loop that way.
fn repeat<W: Walk>(walk: &mut W, node: &Node, body: &Subgraph, never_breaks: bool) -> Result<Vec<Item<W::Tensor>>> {
    let [most, goes_on] = [0, 1].map(|index| node.input(index).map(|value| number(walk, Some(value))).transpose());
    let (most, mut goes_on) = (most?.unwrap_or(i64::MAX), goes_on? != Some(0));
    let mut carried = get_all(walk, &node.inputs[2..node.inputs.len() - 1])?;
    let (next, scanned) = body.outputs[1..].split_at(carried.len());
    let mut stacks = Vec::from_iter(scanned.iter().map(|_| W::Stack::default()));
    let (yes, mut turn) = (scalar(walk, DType::Bool, 1)?, 0);
    while goes_on && turn < most {
        walk.begin_turn(turn, if never_breaks { most - turn - 1 } else { 0 }, body.nodes.len())?;
        let counter = scalar(walk, DType::I64, turn as u64)?;
        set_all(walk, body.inputs, [counter, yes.clone()].into_iter().chain(carried));
        walk.run(body.nodes.clone())?;
        carried = get_all(walk, next)?;
        for (stack, item) in stacks.iter_mut().zip(get_all(walk, scanned)?) {
            walk.push(stack, item.tensor()?.clone())?;
        }
        turn += 1;
        goes_on = turn == most || never_breaks || number(walk, body.outputs[0])? != 0;
    }
    for (stack, (_, empty)) in stacks.into_iter().zip(&body.leave.attributes) {
        carried.push(Item::Tensor(match empty {
            Attribute::Tensor(empty) if turn == 0 => walk.constant(empty)?,
            _ => walk.stacked(stack)?,
        }));
    }
    Ok(carried)
}

fn pass<W: Walk>(walk: &mut W, node: &Node) -> Result<Item<W::Tensor>> {
    let first = node.input(0).map_or(Ok(Item::Nothing), |value| walk.get(value))?;
    // A negative position counts from the end. Inserting has one more place than the others.
    let position = |walk: &mut W, input: usize, len: usize, places: usize| {
        let given = node.input(input).map_or(Ok(places as i64 - 1), |value| number(walk, Some(value)))?;
        resolve_index(given, if given < 0 { len } else { places })
            .ok_or_else(|| error!(InvalidValue, "position {given} is outside a sequence of {len} tensors"))
    };
    let is_nothing = matches!(first, Item::Nothing);
    Ok(match node.op_type.as_str() {
        "Identity" => require(node.input(0)).map(|_| first)?,
        "Optional" => first,
        "OptionalHasElement" => scalar(walk, DType::Bool, (!is_nothing).into())?,
        "OptionalGetElement" if is_nothing => return Err(error!(InvalidValue, "the optional is empty")),
        "OptionalGetElement" => first,
        "SequenceEmpty" => Item::Sequence(Sequence::new(Vec::new())?),
        "SequenceConstruct" => {
            let tensors = get_all(walk, &node.inputs)?.into_iter().map(|item| item.tensor().cloned());
            Item::Sequence(Sequence::new(tensors.collect::<Result<_>>()?)?)
        }
        ELEMENT if first.tensor().is_ok() => first,
        op_type => {
            let sequence @ &Sequence { len, .. } = first.sequence()?;
            match op_type {
                "SequenceLength" => scalar(walk, DType::I64, len as u64)?,
                "SequenceErase" => Item::Sequence(sequence.without(position(walk, 1, len, len)?)?),
                "SequenceInsert" => {
                    let tensor = walk.get(require(node.input(1))?)?.tensor()?.clone();
                    Item::Sequence(sequence.with(position(walk, 2, len, len + 1)?, tensor)?)
                }
                ELEMENT if number(walk, node.input(2))? != len as i64 => {
                    return Err(error!(InvalidSize, "its sequences have different lengths"));
                }
                _ => Item::Tensor(sequence.get(require(node.input(1)).and_then(|_| position(walk, 1, len, len))?)),
            }
        }
    })
}
