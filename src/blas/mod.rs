//! BLAS with rocBLAS's interface. One table describes the routines; each lowers to one linear kernel.
#![expect(unsafe_code, reason = "calls carry the caller's raw pointers")]

pub(crate) mod call;
mod context;
mod execute;
mod extent;
mod givens;
mod lower;
mod numerics;
mod operand;
mod quick;
mod refusal;
pub(crate) mod schema;
pub(crate) mod table;
mod workspace;

pub(crate) use context::Context;
pub(crate) use quick::try_quickly;
pub(crate) use workspace::Workspace;
