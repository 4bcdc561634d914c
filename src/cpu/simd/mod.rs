//! Portable SIMD: a kernel is written once over [`Vector`], and compiled for each [`Isa`].

mod isa;
mod math;
mod vector;

pub(crate) use isa::with_isa;
pub use isa::{InstructionSet, Isa};
pub use vector::{Vector, prefetch};
