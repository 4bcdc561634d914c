//! The C interface. An export converts pointers, calls the Rust API, and turns the outcome into a status.
//!
//! The doc comments of exported items are the text of the headers in `include/`.
//!
//! # Safety
//! The contract of an `unsafe` export is its description, under the rule that `tachy.h` opens with: a pointer, whether
//! to data, a function or a Vulkan object, is null or is what its description says, for as long as that says. Nothing
//! else changes what a call reads, or uses what it writes. The helpers in `boundary` refuse or allow null themselves.
//! Handles and other objects need no promise: they are numbers, which `objects` looks up.
#![expect(unsafe_code, reason = "the C boundary")]
#![expect(non_camel_case_types, reason = "these are the C names")]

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
mod result;
mod stages;
mod status;
mod tensor;
mod trace;
mod vulkan;
