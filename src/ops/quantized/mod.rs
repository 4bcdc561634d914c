//! Operators on quantised tensors.

use super::Operator;

pub const OPERATORS: &[Operator] = &[];
