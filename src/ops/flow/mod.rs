//! Control flow, sequences and shapes that depend on values.

use super::Operator;

pub const OPERATORS: &[Operator] = &[];
