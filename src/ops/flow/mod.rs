//! Control flow, sequences and shapes that depend on values.

mod loops;
mod nonzero;
mod sequences;
mod suppression;
mod unique;

pub use self::nonzero::{COUNT, COUNTED};
pub use self::sequences::{concat_from_sequence, shape_from_sequence, split_to_sequence, stack};
use super::call::Types;
use super::{Builder, Call, MANY, Operator, op};
use crate::error::{Result, error};
use crate::program::{Constant, ELEMENT, ENTER, LEAVE, MOVE_AXIS, ROWS};

/// Who does an operator's work.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Its row's function emits kernels.
    Kernels,
    /// Its row's function computes it on the host, from the values of all inputs. It is serial by nature.
    Host,
    /// Its row has no function, and neither have those below. It is rewritten at load; see [`COUNTED`].
    Counted,
    SplitToSequence,
    ConcatFromSequence,
    /// It hands on tensors, sequences and optionals, and computes nothing.
    Passing,
    If,
    Loop,
    Enter,
    Leave,
}

impl Role {
    pub fn of(op_type: &str) -> Self {
        match op_type {
            "NonMaxSuppression" | "Unique" => Self::Host,
            "Compress" | "NonZero" => Self::Counted,
            "SplitToSequence" => Self::SplitToSequence,
            "ConcatFromSequence" => Self::ConcatFromSequence,
            "If" => Self::If,
            "Loop" => Self::Loop,
            ENTER => Self::Enter,
            LEAVE => Self::Leave,
            "Identity" | ELEMENT => Self::Passing,
            _ if op_type.starts_with("Sequence") || op_type.starts_with("Optional") => Self::Passing,
            _ => Self::Kernels,
        }
    }

    /// Whether the operator's row can lower it from tensors alone.
    pub fn is_plain(op_type: &str) -> bool {
        Self::of(op_type) == Self::Kernels || op_type == "Identity"
    }
}

const fn row(name: &'static str, max_inputs: usize) -> Operator {
    op(name, max_inputs, |_, _| Err(error!(NotImplemented, "it cannot be computed apart from its graph")))
}

pub const OPERATORS: &[Operator] = &[
    row("Compress", 2),
    row("ConcatFromSequence", 1),
    row("If", MANY).decided_by(&[0]),
    row("Loop", MANY).decided_by(&[0, 1]),
    op("NonMaxSuppression", 5, suppression::non_max_suppression),
    row("NonZero", 1),
    row("Optional", 1),
    row("OptionalGetElement", 1),
    row("OptionalHasElement", 1),
    row("SequenceAt", 2).decided_by(&[1]),
    row("SequenceConstruct", MANY),
    row("SequenceEmpty", 0),
    row("SequenceErase", 2).decided_by(&[1]),
    row("SequenceInsert", 3).decided_by(&[2]),
    row("SequenceLength", 1),
    row("SplitToSequence", 2).decided_by(&[1]),
    op("Unique", 1, unique::unique),
    op(COUNT, 1, nonzero::count),
    op(COUNTED[0].counted, 2, nonzero::non_zero).decided_by(&[0]),
    op(COUNTED[1].counted, 3, nonzero::compress).decided_by(&[0]),
    row(ELEMENT, 3),
    row(ENTER, 0),
    row(LEAVE, MANY),
    op(MOVE_AXIS, 1, loops::move_axis),
    op(ROWS, MANY, loops::rows),
];

/// An input of an operator that runs on the host.
fn known(b: &Builder, c: Call, index: usize, types: Types) -> Result<Constant> {
    Ok(b.as_constant(c.input(index, types)?).expect("the host is given the values"))
}
