//! A node being lowered: its inputs, and the checks that operators make on them.

use smallvec::{SmallVec, smallvec};

use super::Builder;
use crate::error::{Result, error};
use crate::kernel::View;
use crate::program::Node;
use crate::tensor::{DType, Dims, Number, PerAxis};

/// An attribute of ours, with which Shape gives only the size of this axis. The axis must exist.
pub const ONE_AXIS: &str = "tachy.axis";

pub type Outputs = SmallVec<[View; 1]>;

pub fn one(view: View) -> Result<Outputs> {
    Ok(smallvec![view])
}

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub node: &'a Node,
    pub inputs: &'a [Option<&'a View>],
    pub opset: i64,
}

/// The element types that an operator takes.
#[derive(Clone, Copy)]
pub enum Types {
    Any,
    Numeric,
    Float,
    Bool,
    Index,
}

impl Types {
    pub fn check(self, dtype: DType) -> Result<()> {
        let (allowed, expected) = match self {
            Self::Any => (true, ""),
            Self::Numeric => (dtype != DType::Bool, "numbers"),
            Self::Float => (dtype.is_float(), "floats"),
            Self::Bool => (dtype == DType::Bool, "bool"),
            Self::Index => (matches!(dtype, DType::I32 | DType::I64), "i32 or i64"),
        };
        if allowed { Ok(()) } else { Err(error!(InvalidModel, "an input has type {dtype}, where it takes {expected}")) }
    }
}

impl<'a> Call<'a> {
    pub fn optional(self, index: usize) -> Option<&'a View> {
        self.inputs.get(index).copied().flatten()
    }

    #[inline(never)]
    pub fn input(self, index: usize, types: Types) -> Result<&'a View> {
        let view = self.optional(index).ok_or_else(|| error!(InvalidModel, "input {index} is missing"))?;
        types.check(view.dtype)?;
        Ok(view)
    }

    /// All inputs of an operator that takes one or more of one type.
    pub fn all_inputs(self, types: Types) -> Result<Vec<&'a View>> {
        let first = self.input(0, types)?;
        (0..self.inputs.len()).map(|index| self.input_like(index, first)).collect()
    }

    /// An input that must have the type of `other`.
    #[inline(never)]
    pub fn input_like(self, index: usize, other: &View) -> Result<&'a View> {
        let view = self.input(index, Types::Any)?;
        if view.dtype != other.dtype {
            return Err(error!(InvalidModel, "its inputs have different types, {} and {}", other.dtype, view.dtype));
        }
        Ok(view)
    }

    pub fn optional_like(self, index: usize, other: &View) -> Result<Option<&'a View>> {
        self.optional(index).map(|_| self.input_like(index, other)).transpose()
    }

    /// An optional input of one element, without its axes.
    pub fn scalar_like(self, index: usize, other: &View) -> Result<Option<View>> {
        match self.optional_like(index, other)? {
            Some(view) if view.len() != 1 => {
                Err(error!(InvalidSize, "input {index} has shape {:?}, but must be a scalar", view.dims))
            }
            view => Ok(view.map(|view| view.permute(&[]))),
        }
    }

    /// The integers of an input that the operator's table row lists as deciding shapes.
    pub fn ints(self, b: &Builder, index: usize) -> Result<PerAxis<i64>> {
        Ok(b.values(self.input(index, Types::Index)?)?.into_iter().map(Number::to_i64).collect())
    }

    /// The value of such an input that has one element.
    pub fn number(self, b: &Builder, index: usize, types: Types) -> Result<Number> {
        match b.values(self.input(index, types)?)?[..] {
            [value] => Ok(value),
            ref values => Err(error!(InvalidSize, "input {index} has {} values, but must be a scalar", values.len())),
        }
    }

    /// Whether a setting is still attribute `name`, as before `opset`, and not input `index`. The other is refused.
    pub fn is_attribute(self, name: &str, opset: i64, index: usize) -> Result<bool> {
        if self.opset < opset && self.optional(index).is_some() {
            return Err(error!(InvalidModel, "{name} must be an attribute before opset {opset}"));
        }
        if self.opset >= opset && self.node.attribute(name).is_some() {
            return Err(error!(InvalidModel, "{name} must be an input from opset {opset} on"));
        }
        Ok(self.opset < opset)
    }

    /// A list that was an attribute before `opset` and has been an input since.
    pub fn moved_ints(self, b: &Builder, name: &str, opset: i64, index: usize) -> Result<Option<PerAxis<i64>>> {
        if self.is_attribute(name, opset, index)? {
            return Ok(self.node.ints(name)?.map(PerAxis::from_slice));
        }
        self.optional(index).map(|_| self.ints(b, index)).transpose()
    }

    /// The `axis` attribute, counted from the front.
    pub fn axis(self, default: i64, rank: usize) -> Result<usize> {
        resolve_axis(self.node.int_or("axis", default)?, rank)
    }

    pub fn wants_output(self, index: usize) -> bool {
        self.node.output(index).is_some()
    }
}

pub fn resolve_axis(axis: i64, rank: usize) -> Result<usize> {
    crate::kernel::reference::resolve_index(axis, rank)
        .ok_or_else(|| error!(InvalidSize, "axis {axis} does not exist in a tensor with {rank} axes"))
}

/// Resolves each axis, and refuses one that comes twice.
pub fn resolve_axes(axes: &[i64], rank: usize) -> Result<Dims> {
    let mut resolved = Dims::new();
    for &axis in axes {
        let axis = resolve_axis(axis, rank)?;
        if resolved.contains(&axis) {
            return Err(error!(InvalidModel, "axes {axes:?} name axis {axis} twice"));
        }
        resolved.push(axis);
    }
    Ok(resolved)
}

/// Repeats `view` to `dims`, which it may not enlarge.
pub fn broadcast(view: &View, dims: &[usize]) -> Result<View> {
    view.broadcast_to(dims).ok_or_else(|| error!(InvalidSize, "shape {:?} does not broadcast to {dims:?}", view.dims))
}

pub fn require_rank(view: &View, least: usize) -> Result<()> {
    if view.rank() < least {
        return Err(error!(InvalidSize, "an input has shape {:?}, but needs {least} axes or more", view.dims));
    }
    Ok(())
}

/// `dims` are those of the input called `name`.
pub fn require_shape(name: &str, dims: &[usize], expected: &[usize]) -> Result<()> {
    if dims != expected {
        return Err(error!(InvalidSize, "{name} has shape {dims:?}, but must have {expected:?}"));
    }
    Ok(())
}
