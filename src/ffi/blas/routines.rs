//! The routines, which `build.rs` writes from the table, and the ways into the library that they share.
//!
//! # Safety
//! Each routine hands its caller's promise to one of the ways in, which all ask for the same: the call's pointers that
//! Tachy did not allocate hold what its sizes and strides say, and nothing else uses what it writes. `T` and `FAMILY`
//! are the routine's own.
#![expect(non_snake_case, reason = "these are rocBLAS's names")]
#![expect(clippy::useless_conversion, reason = "every integer argument is generated alike")]
#![expect(clippy::undocumented_unsafe_blocks, reason = "each generated routine is one block, as described above")]

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::panic::{UnwindSafe, catch_unwind};

use super::quick_handles;
use super::types::*;
use crate::blas::call::Call;
use crate::blas::family::{GENERAL, GIVENS, SHAPED};
use crate::blas::schema::{Choice, Form, Function, Kind, Parameter, Size};
use crate::blas::table::ROUTINES;
use crate::blas::try_quickly;
use crate::cpu::{DefaultFloatMode, Real};
use crate::error::Status;
use crate::ffi::boundary::{enum_code, guard, guard_status, panic_error};
use crate::ffi::handle::{HANDLES, tachy_handle};
use crate::ffi::tensor::tachy_datatype;
use crate::handle::pointers::any_allocations;
use crate::kernel::complex::host_address;
use crate::kernel::linear::Linear;

#[inline(always)]
fn address<T>(pointer: *const T) -> i64 {
    host_address(pointer) as i64
}

#[inline(always)]
fn code<T>(value: MaybeUninit<T>) -> i64 {
    enum_code(&value).into()
}

/// The commonest calls get a copy of the quick path from which increments and allocations have been folded away.
#[inline(always)]
unsafe fn enter_quickly<T: Real, const FAMILY: u8>(
    handle: tachy_handle,
    call: impl Fn() -> Call + Copy + UnwindSafe,
) -> Status {
    if call().has_adjacent_vectors()
        && !any_allocations()
        // SAFETY: the caller's promise, and Tachy has no allocations, so every pointer is the host's.
        && let Some(status) = unsafe { attempt::<T, FAMILY>(handle, call, false, |_| false) }
    {
        return status;
    }
    // SAFETY: the caller's promise; a failed attempt has written nothing.
    unsafe { enter_plainly::<T, FAMILY>(handle, call) }
}

/// The quick path for any increments and allocations.
#[inline(never)]
unsafe fn enter_plainly<T: Real, const FAMILY: u8>(
    handle: tachy_handle,
    call: impl Fn() -> Call + Copy + UnwindSafe,
) -> Status {
    let attempted =
        // SAFETY: the caller's promise, and `try_quickly` gives `run_large` only this call's host arrays.
        unsafe { attempt::<T, FAMILY>(handle, call, any_allocations(), |linear| run_large(handle, linear)) };
    // SAFETY: the caller's promise; a failed attempt has written nothing.
    attempted.unwrap_or_else(|| unsafe { enter(handle, &call()) })
}

/// # Safety
/// Besides the module's rule: without `any_allocations`, no pointer is into memory that Tachy allocated.
#[inline(always)]
unsafe fn attempt<T: Real, const FAMILY: u8>(
    handle: tachy_handle,
    call: impl Fn() -> Call + UnwindSafe,
    any_allocations: bool,
    large: impl Fn(&Linear) -> bool + UnwindSafe,
) -> Option<Status> {
    let (set, keeps_mode) = quick_handles::find(handle)?;
    // Reading the mode takes half of a small call. A copy does not depend on it, and a norm relies on it.
    let needs_mode = match call().function.routine.kind {
        Kind::Copy | Kind::Swap => false,
        kind => !keeps_mode || kind.level() > 1 || matches!(kind, Kind::Nrm2),
    };
    if needs_mode && !DefaultFloatMode::is_in_force() {
        return None;
    }
    let outcome = catch_unwind(
        #[inline(always)]
        // SAFETY: the caller's promise is the one that `try_quickly` asks for.
        move || unsafe { try_quickly::<T, FAMILY>(set, &call(), any_allocations, &large) },
    );
    match outcome {
        Ok(is_done) => is_done.then_some(Status::Success),
        Err(panic) => Some(report(panic)),
    }
}

/// # Safety
/// `handle` is on the quick path, and `linear` is the kernel of such a call, with all its arrays on the host.
#[inline(never)]
unsafe fn run_large(handle: tachy_handle, linear: &Linear) -> bool {
    let _mode = DefaultFloatMode::enter();
    // SAFETY: a handle on the quick path is on the CPU, whose memory the caller says these arrays are.
    HANDLES.get(handle).is_ok_and(|context| unsafe { context.enqueue(linear) }.is_ok())
}

#[cold]
fn report(panic: Box<dyn std::any::Any + Send>) -> Status {
    guard(|| Err(panic_error(panic)))
}

#[inline(never)]
unsafe fn enter(handle: tachy_handle, call: &Call) -> Status {
    // SAFETY: the caller's promise is the one that `Context::call` asks for.
    guard_status(|| unsafe { HANDLES.get(handle)?.call(call) })
}

/// For the exports with no quick path. Most are, and so they only list their arguments.
#[inline(never)]
unsafe fn enter_listed(handle: tachy_handle, function: Function, parameters: &[Parameter], values: &[i64]) -> Status {
    let mut call = Call::new(function);
    parameters.iter().zip(values).for_each(|(&parameter, &value)| call.set(parameter, value));
    // SAFETY: `call` holds the export's arguments, which the caller vouches for.
    unsafe { enter(handle, &call) }
}

include!(concat!(env!("OUT_DIR"), "/blas_exports.rs"));
