//! The handle that `libtachy_blas` shares among all the threads of a process.

use std::ffi::c_void;

use crate::blas::Context;
use crate::cpu::Pool;
use crate::error::Result;
use crate::ffi::handle::HANDLES;
use crate::handle::{Handle, HandleOptions};
use crate::process::Process;
use crate::system;

/// A `tachy_handle` that is never destroyed, and on which no thread waits for another's workspace.
#[derive(Clone, Copy)]
pub struct ProcessHandle {
    /// For the C functions.
    pub raw: *mut c_void,
    /// Whether it is on the CPU and logs nothing, so that its calls hold no lock that a `fork` could leave locked.
    pub is_plain: bool,
}

impl ProcessHandle {
    /// Registers the library's handler for `fork` now. Some C libraries make that wait for a `fork` in progress.
    pub fn watch_forks() {
        Process::current();
    }

    /// Without the standard library's lock, which a forked child may find taken.
    pub fn write_to_standard_error(bytes: &[u8]) -> std::io::Result<()> {
        system::write_to_standard_error(bytes)
    }

    /// Opens `device` as the environment says, and starts the CPU's threads.
    pub fn open(device: &str) -> Result<Self> {
        let context = Context::new(Handle::new(&HandleOptions { device: Some(device.into()), threads: None })?)?;
        // A child that was forked while they started would wait for them for ever.
        Pool::shared(context.threads()).for_each(2, &|_, _| {})?;
        Ok(Self::of(context))
    }

    /// One thread of the CPU, whatever the environment says.
    pub fn last_resort() -> Self {
        Self::of(Context::unconfigured(Handle::unconfigured()))
    }

    fn of(context: Context) -> Self {
        let is_plain = context.quick_path().is_some();
        let handle = HANDLES.insert_at(context.home(), context.into_drop_in());
        super::quick_handles::refresh(handle);
        Self { raw: handle.cast(), is_plain }
    }
}
