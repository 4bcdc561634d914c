//! Work before and after a network.

mod custom;
mod pixels;

use std::ffi::c_char;

use super::boundary::{Out, guard, optional_text};
use super::program::{PROGRAMS, ProgramObject, tachy_program};
use crate::error::{Result, Status};
use crate::executor::Program;
use crate::executor::stages::Role;
use crate::program::Port;

/// # Safety
/// `name` is null or a C string, and `derived` is null or can be written.
unsafe fn derive(
    program: tachy_program,
    (role, name): (Role, *const c_char),
    derived: *mut tachy_program,
    add: impl FnOnce(&Program, &Port) -> Result<Program>,
) -> Status {
    guard(|| {
        // SAFETY: the caller gives `derived` to be written.
        let (object, out) = (PROGRAMS.get(program), unsafe { Out::cleared(derived, "derived") });
        let (program, out) = (&object?.program, out?);
        // SAFETY: `name` is null or a C string.
        let index = program.find_port(role, unsafe { optional_text(name, "name") }?)?;
        out.set(PROGRAMS.insert(ProgramObject::new(add(program, &role.ports(program)[index])?)))
    })
}
