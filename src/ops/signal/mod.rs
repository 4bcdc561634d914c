//! Fourier transforms and their windows.

use super::Operator;

pub const OPERATORS: &[Operator] = &[];
