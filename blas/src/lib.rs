//! `libtachy_blas`: CBLAS and the Fortran BLAS over Tachy's handle API. See `docs/drop-in.md`.
//!
//! The build script writes the routines from the table that the handle API comes from.
//!
//! # Safety
//! An export's contract is the reference BLAS's: each pointer holds what the sizes and increments say, nothing else
//! uses what the call writes, and what Fortran passes by reference is there. Each generated routine is one `unsafe`
//! block that checks those sizes, and hands the same promise to the handle API.

mod arguments;
mod mixed;
mod process;
mod xerbla;

#[allow(
    non_snake_case,
    unused,
    clippy::all,
    clippy::undocumented_unsafe_blocks,
    reason = "all routines are generated alike"
)]
mod exports {
    use std::ffi::c_void;

    use num_complex::{Complex32, Complex64};

    use crate::arguments::*;
    use crate::process::run;
    use crate::xerbla::{refuse_c, refuse_fortran};

    include!(concat!(env!("OUT_DIR"), "/exports.rs"));
}
