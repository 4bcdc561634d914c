//! Portable SIMD: a kernel is written once over [`Vector`], and compiled for each [`Isa`].

pub mod bytes;
mod gelu;
mod isa;
mod math;
mod pack;
mod prefetch;
mod set;
mod vector;

pub use isa::{Isa, outlined};
pub use pack::{Pack, Real, Single, WidePack};
pub use prefetch::{prefetch, prefetch_near};
pub use set::InstructionSet;
pub(crate) use set::with_isa;
pub use vector::{Doubles, Vector};
