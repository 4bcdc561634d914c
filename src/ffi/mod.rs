//! The C interface. An export converts pointers, calls the Rust API, and turns the outcome into a status.
//!
//! The doc comments of exported items are the text of the headers in `include/`. An `unsafe` block with no comment of
//! its own rests on the one rule that `tachy.h` opens with: a pointer, whether to data, a function or a Vulkan object,
//! is null or is what its description says, for as long as that says.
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
