//! NonZero and Compress. The device counts, only that number is read back, and the device then finds the positions.

use crate::error::{Result, error};
use crate::kernel::{Op, View};
use crate::ops::call::{Types, one};
use crate::ops::layout::generate::{index_type, iota};
use crate::ops::{Builder, Call, Outputs};
use crate::program::Attribute;
use crate::tensor::DType;

/// How many elements are not zero.
pub const COUNT: &str = "tachy.Count";

/// An operator that becomes two nodes at load: a [`COUNT`] of one input, and one that takes that before its own inputs.
pub struct Counted {
    pub name: &'static str,
    pub input: usize,
    pub counted: &'static str,
}

pub const COUNTED: [Counted; 2] = [
    Counted { name: "NonZero", input: 0, counted: "tachy.NonZero" },
    Counted { name: "Compress", input: 1, counted: "tachy.Compress" },
];

/// A row with 1 for each element that is not zero, and 0 for the others.
fn marks(b: &mut Builder, x: &View) -> Result<View> {
    let dtype = index_type(x.len());
    let marks = b.map([x], |expr, [x]| {
        let is_set = expr.cast(x, DType::Bool);
        expr.cast(is_set, dtype)
    })?;
    b.reshape(&marks, &[x.len()])
}

pub fn count(b: &mut Builder, c: Call) -> Result<Outputs> {
    let marks = marks(b, c.input(0, Types::Any)?)?;
    one(b.apply("ReduceSum", &[&marks], &[])?)
}

/// The row-major positions of the elements of `x` that are not zero.
fn positions(b: &mut Builder, c: Call, x: &View) -> Result<View> {
    let count = c.ints(b, 0)?.first().and_then(|&count| usize::try_from(count).ok()).filter(|&count| count <= x.len());
    let count = count.ok_or_else(|| error!(InvalidValue, "its count does not fit its input"))?;
    if count == 0 || count == x.len() {
        return iota(b, index_type(x.len()), count);
    }
    let (marks, axis) = (marks(b, x)?, b.literal(DType::I64, &[], [0])?);
    let before = b.apply("CumSum", &[&marks, &axis], &[("exclusive", Attribute::Int(1))])?;
    let (own, total) = (iota(b, marks.dtype, x.len())?, c.input(0, Types::Index)?);
    // The zeros go to the back, so that no two elements have one place.
    let places = b.map([&marks, &before, &own, total], |expr, [mark, before, own, total]| {
        let (is_set, total) = (expr.cast(mark, DType::Bool), expr.cast(total, marks.dtype));
        let zeros_before = expr.apply(Op::Sub, [own, before]);
        let behind = expr.apply(Op::Add, [total, zeros_before]);
        expr.apply(Op::Select, [is_set, before, behind])
    })?;
    Ok(b.apply("ScatterElements", &[&own, &places, &own], &[])?.narrow(0, 0, count))
}

pub fn non_zero(b: &mut Builder, c: Call) -> Result<Outputs> {
    let x = c.input(1, Types::Any)?;
    let (positions, dense) = (positions(b, c, x)?, View::dense(0, x.dtype, &x.dims));
    let strides = b.literal(positions.dtype, &[x.rank(), 1], dense.strides.iter().map(|&stride| stride as i64))?;
    let sizes = b.literal(positions.dtype, &[x.rank(), 1], x.dims.iter().map(|&size| size as i64))?;
    one(b.map([&positions, &strides, &sizes], |expr, [position, stride, size]| {
        let steps = expr.apply(Op::Div, [position, stride]);
        let coordinate = expr.apply(Op::Rem, [steps, size]);
        expr.cast(coordinate, DType::I64)
    })?)
}

pub fn compress(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (x, condition) = (c.input(1, Types::Any)?, c.input(2, Types::Bool)?);
    if condition.rank() != 1 {
        return Err(error!(InvalidSize, "the condition has shape {:?}, but must have one axis", condition.dims));
    }
    let (positions, axis) = (positions(b, c, condition)?, c.node.int("axis")?);
    let x = if axis.is_some() { x.clone() } else { b.reshape(x, &[x.len()])? };
    one(b.apply("Gather", &[&x, &positions], &[("axis", Attribute::Int(axis.unwrap_or(0)))])?)
}
