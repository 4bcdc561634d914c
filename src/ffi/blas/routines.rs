//! The routines, which `build.rs` writes from the table, and the two ways into the library that they share.
#![expect(non_snake_case, reason = "these are rocBLAS's names")]
#![expect(clippy::useless_conversion, reason = "every integer argument is generated alike")]

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::panic::{UnwindSafe, catch_unwind};

use super::quick_handles;
use super::types::*;
use crate::blas::call::Call;
use crate::blas::schema::{Form, Function, Kind, Parameter, Size};
use crate::blas::table::ROUTINES;
use crate::blas::try_quickly;
use crate::cpu::{DefaultFloatMode, Real};
use crate::error::Status;
use crate::ffi::boundary::{enum_code, guard, guard_status, panic_error};
use crate::ffi::handle::{HANDLES, tachy_handle};
use crate::ffi::tensor::tachy_datatype;
use crate::kernel::complex::host_address;

#[inline(always)]
fn address<T>(pointer: *const T) -> i64 {
    host_address(pointer) as i64
}

#[inline(always)]
fn code<T>(value: MaybeUninit<T>) -> i64 {
    enum_code(&value).into()
}

#[inline(always)]
unsafe fn enter_quickly<T: Real>(handle: tachy_handle, call: impl Fn() -> Call + Copy + UnwindSafe) -> Status {
    if let Some(set) = quick_handles::find(handle)
        // Reading the mode takes a third of a small call, and a copy does not depend on it.
        && (matches!(call().function.routine.kind, Kind::Copy | Kind::Swap) || DefaultFloatMode::is_in_force())
    {
        match catch_unwind(
            #[inline(always)]
            move || unsafe { try_quickly::<T>(set, &call()) },
        ) {
            Ok(true) => return Status::Success,
            Ok(false) => {}
            Err(panic) => return report(panic),
        }
    }
    unsafe { enter(handle, call) }
}

#[cold]
fn report(panic: Box<dyn std::any::Any + Send>) -> Status {
    guard(|| Err(panic_error(panic)))
}

#[inline(always)]
unsafe fn enter(handle: tachy_handle, call: impl Fn() -> Call) -> Status {
    #[inline(never)]
    unsafe fn shared(handle: tachy_handle, call: &Call) -> Status {
        guard_status(|| unsafe { HANDLES.get(handle)?.call(call) })
    }
    unsafe { shared(handle, &call()) }
}

include!(concat!(env!("OUT_DIR"), "/blas_exports.rs"));
