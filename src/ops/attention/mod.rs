//! Attention, and the fused operators of transformers.

use super::Operator;

pub const OPERATORS: &[Operator] = &[];
