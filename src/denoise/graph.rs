//! Writes formulas into a program builder, and names their tensors.

use std::ops::Range;

use crate::error::Result;
use crate::executor::{AttributeValue, ProgramBuilder};
use crate::program::dtype_to_onnx;
use crate::tensor::{DType, Element, Tensor};

const OPSET: i64 = 21;

/// Tensors are known by name.
pub type Name = String;

pub struct Graph {
    pub builder: ProgramBuilder,
    /// Starts the name of each new tensor.
    pub scope: String,
    count: usize,
}

impl Graph {
    pub fn new() -> Result<Self> {
        Ok(Self { builder: ProgramBuilder::new(OPSET)?, scope: String::new(), count: 0 })
    }

    fn numbered(&mut self, label: &str) -> Name {
        self.count += 1;
        format!("{label}_{}", self.count)
    }

    pub fn named(&mut self, name: &str, op: &str, inputs: &[&str], with: &[(&str, AttributeValue)]) -> Result<Name> {
        let name = format!("{}{name}", self.scope);
        self.builder.node(op, inputs, &[&name], with).map(|()| name)
    }

    pub fn node(&mut self, op: &str, inputs: &[&str], with: &[(&str, AttributeValue)]) -> Result<Name> {
        let name = self.numbered(op);
        self.named(&name, op, inputs, with)
    }

    pub fn op(&mut self, op: &str, inputs: &[&str]) -> Result<Name> {
        self.node(op, inputs, &[])
    }

    pub fn constant<T: Element>(&mut self, dims: &[usize], values: &[T]) -> Result<Name> {
        let name = self.numbered("constant");
        self.builder.constant(&name, &Tensor::from_slice(dims, values)?).map(|()| name)
    }

    pub fn number(&mut self, value: f64) -> Result<Name> {
        self.constant(&[], &[value as f32])
    }

    pub fn sizes(&mut self, sizes: &[usize]) -> Result<Name> {
        self.constant(&[sizes.len()], &Vec::from_iter(sizes.iter().map(|&size| size as i64)))
    }

    /// `x op value`.
    pub fn with(&mut self, op: &str, x: &str, value: f64) -> Result<Name> {
        let value = self.number(value)?;
        self.op(op, &[x, &value])
    }

    /// `x * factor + offset`.
    pub fn affine(&mut self, x: &str, factor: f64, offset: f64) -> Result<Name> {
        let product = self.with("Mul", x, factor)?;
        self.with("Add", &product, offset)
    }

    /// `x` where `condition` holds, and `value` elsewhere.
    pub fn or_else(&mut self, condition: &str, x: &str, value: f64) -> Result<Name> {
        let value = self.number(value)?;
        self.op("Where", &[condition, x, &value])
    }

    pub fn cast(&mut self, x: &str, dtype: DType) -> Result<Name> {
        self.node("Cast", &[x], &[("to", AttributeValue::Int(dtype_to_onnx(dtype).into()))])
    }

    /// Keeps a range of each of the first axes.
    pub fn slice(&mut self, x: &str, ranges: &[Range<usize>]) -> Result<Name> {
        let (starts, ends): (Vec<_>, Vec<_>) = ranges.iter().map(|range| (range.start, range.end)).unzip();
        let (starts, ends) = (self.sizes(&starts)?, self.sizes(&ends)?);
        self.op("Slice", &[x, &starts, &ends])
    }

    pub fn concat(&mut self, parts: &[Name], axis: i64) -> Result<Name> {
        self.node("Concat", &Vec::from_iter(parts.iter().map(String::as_str)), &[("axis", AttributeValue::Int(axis))])
    }

    pub fn reduce(&mut self, op: &str, x: &str, axes: &[usize], keep: bool) -> Result<Name> {
        let axes = self.sizes(axes)?;
        self.node(op, &[x, &axes], &[("keepdims", AttributeValue::Int(keep.into()))])
    }
}
