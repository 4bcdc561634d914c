//! Tensor traces: writing them, reading them, and comparing tensors. [`crate::Handle::create_trace`] starts one.

mod compare;
mod format;
mod gather;
mod options;
mod reader;
mod sink;
mod statistics;
mod tracer;

pub use compare::{Difference, Tolerance, Worst, shapes_match};
pub use gather::from_strided;
pub(crate) use gather::{checked_view, reach};
pub use options::{Options, Patterns};
pub use reader::{Ending, Reader, Record, Source, is_trace};
pub use statistics::Statistics;
pub(crate) use tracer::{Label, Tracer};

/// The [`Record::kernel`] of a prediction's inputs, and of views of them.
pub const INPUT: &str = "input";
