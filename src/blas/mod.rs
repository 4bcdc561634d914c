//! BLAS with rocBLAS's interface. One table describes the routines; each lowers to one linear kernel.
//!
//! C calls the routines. Rust can time and verify a call that a log describes, as a [`Problem`].
#![expect(unsafe_code, reason = "calls carry the caller's raw pointers")]

pub(crate) mod call;
mod capture;
mod context;
mod execute;
mod extent;
mod givens;
pub(crate) mod logging;
mod lower;
mod numerics;
mod operand;
mod quick;
mod refusal;
mod replay;
pub(crate) mod schema;
pub(crate) mod table;
mod tracing;
mod workspace;

pub(crate) use context::Context;
pub(crate) use lower::family;
pub(crate) use quick::try_quickly;
pub use replay::{Measurement, Problem, Trial, Verification};
pub(crate) use workspace::Workspace;
