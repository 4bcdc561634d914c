//! Portable SIMD: a kernel is written once over [`Vector`], and compiled for each [`Isa`].

mod isa;
mod math;
mod pack;
mod prefetch;
mod vector;

pub(crate) use isa::with_isa;
pub use isa::{InstructionSet, Isa};
pub use pack::{Pack, Real, Single, WidePack};
pub use prefetch::{prefetch, prefetch_near};
pub use vector::{Doubles, Vector};
