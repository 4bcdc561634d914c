//! The C interface. An export converts pointers, calls the Rust API, and turns the outcome into a status.
//!
//! The doc comments here are the text of `include/tachy.h`. Every `unsafe` block in an export rests on one promise,
//! which the header makes for all of them: a pointer is null or is what its argument's description says.
#![expect(unsafe_code, reason = "the C boundary")]
#![expect(non_camel_case_types, reason = "these are the C names")]
#![expect(clippy::undocumented_unsafe_blocks, reason = "they share the one reason above")]

pub(crate) mod blas;
mod boundary;
mod builder;
mod denoise;
mod diagnose;
mod engine;
mod executor;
mod handle;
mod log;
mod numbers;
mod objects;
mod program;
mod stages;
mod status;
mod tensor;
mod trace;
mod vulkan;
