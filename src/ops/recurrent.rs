//! RNN, GRU and LSTM.

use super::Operator;

pub const OPERATORS: &[Operator] = &[];
