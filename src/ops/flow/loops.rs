//! What a Scan needs besides the Loop that it becomes.

use crate::error::{Result, error};
use crate::ops::call::{Types, one, require_rank, resolve_axis};
use crate::ops::{Builder, Call, Outputs};
use crate::tensor::DType;

pub fn move_axis(_: &mut Builder, c: Call) -> Result<Outputs> {
    let x = c.input(0, Types::Any)?;
    let [from, to] = ["from", "to"].map(|name| resolve_axis(c.node.int_or(name, 0)?, x.rank()));
    let (from, to) = (from?, to?);
    let len = x.dims[from];
    let ordered =
        if c.node.flag("reverse", false)? { x.slice(from, len.saturating_sub(1), len, -1) } else { x.clone() };
    one(ordered.move_axis(from, to))
}

pub fn rows(b: &mut Builder, c: Call) -> Result<Outputs> {
    let length = |index: usize| c.input(index, Types::Any).and_then(|x| require_rank(x, 1).map(|()| x.dims[0]));
    let first = length(0)?;
    for index in 1..c.inputs.len() {
        let other = length(index)?;
        if other != first {
            return Err(error!(InvalidSize, "the tensors that it scans have different lengths, {first} and {other}"));
        }
    }
    one(b.literal(DType::I64, &[], [first as i64])?)
}
