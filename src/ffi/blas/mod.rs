//! The BLAS part of the C interface, which is `include/tachy_blas.h`.

pub mod process;
pub(super) mod quick_handles;
mod routines;
mod state;
mod transfer;
mod types;
