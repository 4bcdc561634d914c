//! Loading programs, and asking what they take and give.

use std::ffi::{CString, c_char, c_void};
use std::path::Path;
use std::sync::Arc;

use super::boundary::{Out, array, c_string, guard, optional_text, required_text, write_info};
use super::handle::{HANDLES, tachy_handle};
use super::numbers::nth;
use super::objects::Table;
use super::tensor::{TACHY_MAX_RANK, tachy_datatype};
use crate::error::{Result, Status};
use crate::executor::Program;
use crate::handle::Handle;
use crate::program::{Dim, Port};

/// What a `tachy_program` stands for.
pub struct tachy_program_s;
/// A network with its weights. It never changes, and executors on any handle can share it.
pub type tachy_program = *mut tachy_program_s;

pub(super) static PROGRAMS: Table<tachy_program_s, ProgramObject> = Table::new("program");

pub(super) struct ProgramObject {
    pub program: Program,
    inputs: Vec<PortNames>,
    pub outputs: Arc<[PortNames]>,
}

impl ProgramObject {
    pub fn new(program: Program) -> Self {
        let inputs = program.inputs().iter().map(PortNames::new).collect();
        let outputs = program.outputs().iter().map(PortNames::new).collect();
        Self { program, inputs, outputs }
    }
}

/// The strings of an input or output, kept for C to point at.
pub(super) struct PortNames {
    pub name: CString,
    dims: Vec<Option<CString>>,
}

/// An input or output as the model declares it. The strings are UTF-8, and live as long as the program.
#[repr(C)]
pub struct tachy_port_info {
    /// Set it to `sizeof(tachy_port_info)` before the call.
    pub struct_size: usize,
    /// The ONNX name.
    pub name: *const c_char,
    /// The element type.
    pub datatype: tachy_datatype,
    /// The number of axes, or -1 if the model does not state it.
    pub rank: i32,
    /// The size of each axis, or -1 where it may change from call to call.
    pub dims: [i64; TACHY_MAX_RANK],
    /// The name of each axis that may change and has one, such as "batch"; else null.
    pub dim_names: [*const c_char; TACHY_MAX_RANK],
}

impl PortNames {
    pub fn new(port: &Port) -> Self {
        let dim_name = |dim: &Dim| match dim {
            Dim::Free(name) if !name.is_empty() => Some(c_string(name)),
            _ => None,
        };
        Self { name: c_string(&port.name), dims: port.dims.iter().flatten().map(dim_name).collect() }
    }
}

fn nth_port_info(
    size: usize,
    role: &str,
    ports: &[Port],
    names: &[PortNames],
    index: usize,
) -> Result<tachy_port_info> {
    nth(ports, index, role).map(|port| port_info(size, port, &names[index]))
}

pub(super) fn port_info(struct_size: usize, port: &Port, names: &PortNames) -> tachy_port_info {
    let size = |dim: &Dim| if let Dim::Fixed(size) = dim { *size as i64 } else { -1 };
    let dims = port.dims.as_deref().unwrap_or_default();
    let dim_name = |axis: usize| names.dims.get(axis)?.as_ref().map(|name| name.as_ptr());
    tachy_port_info {
        struct_size,
        name: names.name.as_ptr(),
        datatype: port.dtype.map_or(tachy_datatype::invalid, Into::into),
        rank: port.dims.as_ref().map_or(-1, |dims| dims.len() as i32),
        dims: std::array::from_fn(|axis| dims.get(axis).map_or(0, size)),
        dim_names: std::array::from_fn(|axis| dim_name(axis).unwrap_or(std::ptr::null())),
    }
}

/// # Safety
/// `program` is null or can be written.
unsafe fn load(
    handle: tachy_handle,
    program: *mut tachy_program,
    how: impl FnOnce(&Handle) -> Result<Program>,
) -> Status {
    guard(|| {
        // SAFETY: the caller gives `program` to be written.
        let (handle, out) = (HANDLES.get(handle), unsafe { Out::cleared(program, "program") });
        let (handle, out) = (handle?, out?);
        out.set(PROGRAMS.insert(ProgramObject::new(how(&handle)?)))
    })
}

/// Loads an ONNX file, and any weight files that it names inside its folder. End it with `tachy_destroy_program`.
///
/// `path` is UTF-8. The files must not be rewritten in place during the call; afterwards they are never read again.
/// If operators are unsupported, the message lists every such node.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_load_program(
    handle: tachy_handle,
    path: *const c_char,
    program: *mut tachy_program,
) -> Status {
    // SAFETY: `path` is a C string, and the caller gives `program` to be written.
    unsafe { load(handle, program, |handle| Program::load(handle, required_text(path, "path")?)) }
}

/// Loads the contents of an ONNX file, which the caller may free when the call returns.
///
/// `weights_folder` is where the model's weight files are, in UTF-8. It may be null if the model has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_load_program_from_memory(
    handle: tachy_handle,
    data: *const c_void,
    bytes: usize,
    weights_folder: *const c_char,
    program: *mut tachy_program,
) -> Status {
    // SAFETY: `data` holds `bytes`, which the program does not keep; `weights_folder` is null or a C string; and the
    // caller gives `program` to be written.
    unsafe {
        load(handle, program, |handle| {
            let folder = optional_text(weights_folder, "weights_folder")?.map(Path::new);
            Program::from_bytes(handle, array(data.cast(), bytes, "data")?, folder)
        })
    }
}

/// Destroys a program. Its executors stay valid.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_destroy_program(program: tachy_program) -> Status {
    guard(|| PROGRAMS.remove(program))
}

/// Counts the inputs that a prediction must be given.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_program_input_count(program: tachy_program, count: *mut usize) -> Status {
    // SAFETY: the caller gives `count` to be written.
    guard(|| PROGRAMS.get(program).and_then(|object| unsafe { Out::new(count, "count") }?.set(object.inputs.len())))
}

/// Counts the outputs that a prediction gives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_program_output_count(program: tachy_program, count: *mut usize) -> Status {
    // SAFETY: the caller gives `count` to be written.
    guard(|| PROGRAMS.get(program).and_then(|object| unsafe { Out::new(count, "count") }?.set(object.outputs.len())))
}

/// Describes input `index`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_program_input(
    program: tachy_program,
    index: usize,
    info: *mut tachy_port_info,
) -> Status {
    guard(|| {
        let object = PROGRAMS.get(program)?;
        // SAFETY: the caller gives `info` to be written, with the size that it states.
        unsafe { write_info(info, |size| nth_port_info(size, "input", object.program.inputs(), &object.inputs, index)) }
    })
}

/// Describes output `index`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_program_output(
    program: tachy_program,
    index: usize,
    info: *mut tachy_port_info,
) -> Status {
    guard(|| {
        let object = PROGRAMS.get(program)?;
        // SAFETY: the caller gives `info` to be written, with the size that it states.
        unsafe {
            write_info(info, |size| nth_port_info(size, "output", object.program.outputs(), &object.outputs, index))
        }
    })
}
