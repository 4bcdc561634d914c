//! Programs without ONNX files.

mod weights;

use std::collections::HashMap;
use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::sync::{RwLock, RwLockWriteGuard, TryLockError};

use self::weights::{WEIGHTS, tachy_weights};
use super::boundary::{Out, array, enum_code, guard, optional_text, required_text, write_info};
use super::handle::{HANDLES, tachy_handle};
use super::objects::Table;
use super::program::{PROGRAMS, PortNames, ProgramObject, port_info, tachy_port_info, tachy_program};
use super::tensor::{read_dtype, tachy_datatype, tachy_tensor};
use crate::error::{Result, Status, error};
use crate::executor::{AttributeValue, ProgramBuilder};
use crate::process::PerProcess;
use crate::program::Dim;
use crate::tensor::{MAX_RANK, Tensor};

/// What a `tachy_builder` stands for.
pub struct tachy_builder_s;
/// A program being put together from ONNX's operators. Its calls take turns, and one that fails changes nothing.
///
/// Tensors are known by name, in UTF-8, and each is defined before it is used.
pub type tachy_builder = *mut tachy_builder_s;

static BUILDERS: Table<tachy_builder_s, SharedBuilder> = Table::new("builder");

struct SharedBuilder {
    /// Not a `Mutex`, so that a child's threads can all ask at once whether it is taken.
    object: RwLock<BuilderObject>,
    /// Whether a thread had it when this process was forked, and so will never give it up.
    is_stranded: PerProcess<bool>,
}

struct BuilderObject {
    builder: ProgramBuilder,
    /// The strings of each description given so far, which C may still point at.
    described: HashMap<String, PortNames>,
}

/// What an attribute's `values` points to.
#[repr(C)]
pub enum tachy_attribute_type {
    /// One `int64_t`.
    Int = 1,
    /// One `float`.
    Float = 2,
    /// The characters of a string, up to its NUL.
    String = 3,
    /// `count` of `int64_t`.
    Ints = 4,
    /// `count` of `float`.
    Floats = 5,
    /// One `tachy_tensor`.
    Tensor = 6,
}

/// One attribute of a node.
#[repr(C)]
pub struct tachy_attribute {
    /// ONNX's name for it.
    pub name: *const c_char,
    /// What `values` points to.
    pub kind: MaybeUninit<tachy_attribute_type>,
    /// The value or values.
    pub values: *const c_void,
    /// The length of a list; otherwise not read.
    pub count: usize,
}

impl tachy_attribute {
    /// A tensor is copied into `copy`.
    ///
    /// # Safety
    /// The fields are as they say.
    unsafe fn read<'a>(&'a self, copy: &'a mut Option<Tensor>) -> Result<(&'a str, AttributeValue<'a>)> {
        use tachy_attribute_type as Kind;
        let (code, values) = (enum_code(&self.kind), self.values);
        let is = |kind: Kind| kind as i32 == code;
        // SAFETY: `name` is a C string, and each arm reads `values` as what `kind` says it points to.
        unsafe {
            let value = match code {
                _ if is(Kind::Int) => AttributeValue::Int(array(values.cast(), 1, "values")?[0]),
                _ if is(Kind::Float) => AttributeValue::Float(array(values.cast(), 1, "values")?[0]),
                _ if is(Kind::String) => AttributeValue::Text(required_text(values.cast(), "values")?),
                _ if is(Kind::Ints) => AttributeValue::Ints(array(values.cast(), self.count, "values")?),
                _ if is(Kind::Floats) => AttributeValue::Floats(array(values.cast(), self.count, "values")?),
                _ if is(Kind::Tensor) => AttributeValue::Tensor(copy.insert(copy_tensor(values.cast(), "values")?)),
                _ => return Err(error!(InvalidValue, "{code} is not a kind of attribute")),
            };
            Ok((required_text(self.name, "name")?, value))
        }
    }
}

/// A null string is empty.
///
/// # Safety
/// `pointer` is null or holds `count` of what `required_text` takes.
unsafe fn texts<'a>(pointer: *const *const c_char, count: usize, name: &str) -> Result<Vec<&'a str>> {
    // SAFETY: the array has `count` entries, each null or a C string.
    unsafe {
        array(pointer, count, name)?.iter().map(|&text| Ok(optional_text(text, name)?.unwrap_or_default())).collect()
    }
}

/// # Safety
/// `tensor` is null or is as its fields say.
unsafe fn copy_tensor(tensor: *const tachy_tensor, name: &str) -> Result<Tensor> {
    // SAFETY: it is one tensor, whose name and data outlast the copy.
    unsafe { array(tensor, 1, name)?[0].as_input() }?.to_tensor()
}

fn edit(builder: tachy_builder, change: impl FnOnce(&mut BuilderObject) -> Result<()>) -> Status {
    guard(|| change(&mut *BUILDERS.get(builder)?.take_turn()?))
}

impl SharedBuilder {
    fn take_turn(&self) -> Result<RwLockWriteGuard<'_, BuilderObject>> {
        if *self.is_stranded.get(|_| matches!(self.object.try_read(), Err(TryLockError::WouldBlock))) {
            return Err(error!(InvalidHandle, "the parent process was using the builder; create a new one"));
        }
        let poisoned = |_| error!(InternalError, "an earlier fault has left this builder unusable; create a new one");
        self.object.write().map_err(poisoned)
    }
}

/// Starts an empty program, whose operators mean what they do in ONNX's `opset`. End it with `tachy_destroy_builder`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_create_builder(opset: i64, builder: *mut tachy_builder) -> Status {
    guard(|| {
        // SAFETY: the caller gives `builder` to be written.
        let out = unsafe { Out::cleared(builder, "builder") }?;
        let object = BuilderObject { builder: ProgramBuilder::new(opset)?, described: HashMap::new() };
        out.set(BUILDERS.insert(SharedBuilder { object: object.into(), is_stranded: PerProcess::default() }))
    })
}

/// Destroys a builder. The programs that it built stay valid.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_destroy_builder(builder: tachy_builder) -> Status {
    guard(|| BUILDERS.remove(builder))
}

/// Gives a size that a free axis can have, before an input names that axis.
///
/// Nodes are checked at a few sizes of the free axes. This is needed only where they take neither 1 nor
/// multiples of 64.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_builder_example_size(
    builder: tachy_builder,
    axis: *const c_char,
    size: usize,
) -> Status {
    // SAFETY: `axis` is null or a C string.
    edit(builder, |object| object.builder.example_size(unsafe { required_text(axis, "axis") }?, size))
}

/// Adds the next input. `dims` has `rank` sizes, with -1 for a free axis, whose size may change from call to call.
///
/// `dim_names` is null, or has `rank` entries that are null or name a free axis. Axes of one name have one size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_builder_input(
    builder: tachy_builder,
    name: *const c_char,
    datatype: MaybeUninit<tachy_datatype>,
    rank: usize,
    dims: *const i64,
    dim_names: *const *const c_char,
) -> Status {
    // SAFETY: `name` is a C string; `dims` has `rank` sizes, and `dim_names`, unless null, as many C strings or nulls.
    edit(builder, |object| unsafe {
        if rank > MAX_RANK {
            return Err(error!(InvalidSize, "`rank` is {rank}; the limit is {MAX_RANK}"));
        }
        let names = texts(dim_names, if dim_names.is_null() { 0 } else { rank }, "dim_names")?;
        let dim = |(axis, &size): (usize, &i64)| match (
            usize::try_from(size),
            names.get(axis).copied().unwrap_or_default(),
        ) {
            (Ok(size), "") => Ok(Dim::Fixed(size)),
            (_, name) if size == -1 => Ok(Dim::Free(name.into())),
            _ => {
                Err(error!(InvalidSize, "`dims[{axis}]` is {size}, but must be -1, or a size for an axis with no name"))
            }
        };
        let dims = array(dims, rank, "dims")?.iter().enumerate().map(dim).collect::<Result<Vec<_>>>()?;
        object.builder.input(required_text(name, "name")?, read_dtype(&datatype)?, &dims)
    })
}

/// Adds a copy of a tensor in host or device memory as a constant, under the tensor's name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_builder_constant(builder: tachy_builder, tensor: *const tachy_tensor) -> Status {
    // SAFETY: `tensor` is one tensor, whose name and data last for the call.
    edit(builder, |object| unsafe {
        let name = required_text(array(tensor, 1, "tensor")?[0].name, "tensor->name")?;
        let values = copy_tensor(tensor, "tensor").map_err(|error| error.context(format_args!("constant {name:?}")))?;
        object.builder.constant(name, &values)
    })
}

/// Adds the tensor that `weights` calls `key` as a constant. If `name` is null, it keeps that name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_builder_weight(
    builder: tachy_builder,
    name: *const c_char,
    weights: tachy_weights,
    key: *const c_char,
) -> Status {
    edit(builder, |object| {
        let file = WEIGHTS.get(weights)?;
        // SAFETY: `name` and `key` are null or C strings.
        let (name, key) = unsafe { (optional_text(name, "name")?, required_text(key, "key")?) };
        object.builder.weight(name.unwrap_or(key), file.weights.get(key)?)
    })
}

/// Applies the ONNX operator `op_type` to the tensors that `inputs` names, and defines those that `outputs` names.
///
/// An optional input or output that is left out is null or "". The node is refused if its attributes, types or shapes
/// do not fit. Errors, logs and traces call it by its first output's name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_builder_node(
    builder: tachy_builder,
    op_type: *const c_char,
    inputs: *const *const c_char,
    input_count: usize,
    outputs: *const *const c_char,
    output_count: usize,
    attributes: *const tachy_attribute,
    attribute_count: usize,
) -> Status {
    // SAFETY: each array has its count of entries, the names are C strings, and the attributes are as their fields say.
    edit(builder, |object| unsafe {
        let given = array(attributes, attribute_count, "attributes")?;
        let mut copies = Vec::from_iter(given.iter().map(|_| None));
        let attributes = given.iter().zip(&mut copies).enumerate().map(|(position, (attribute, copy))| {
            attribute.read(copy).map_err(|error| error.context(format_args!("attributes[{position}]")))
        });
        let attributes = attributes.collect::<Result<Vec<_>>>()?;
        let (inputs, outputs) = (texts(inputs, input_count, "inputs")?, texts(outputs, output_count, "outputs")?);
        object.builder.node(required_text(op_type, "op_type")?, &inputs, &outputs, &attributes)
    })
}

/// Makes a tensor the program's next output.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_builder_output(builder: tachy_builder, name: *const c_char) -> Status {
    // SAFETY: `name` is null or a C string.
    edit(builder, |object| object.builder.output(unsafe { required_text(name, "name") }?))
}

/// Gives the inferred type and shape of any tensor. The strings live as long as the builder.
///
/// Neither is known where the shape depends on the values of an input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_builder_describe(
    builder: tachy_builder,
    name: *const c_char,
    info: *mut tachy_port_info,
) -> Status {
    edit(builder, |BuilderObject { builder, described }| {
        // SAFETY: `name` is null or a C string.
        let port = builder.describe(unsafe { required_text(name, "name") }?)?;
        let names = described.entry(format!("{} {port}", port.name)).or_insert_with(|| PortNames::new(&port));
        // SAFETY: the caller gives `info` to be written, with the size that it states.
        unsafe { write_info(info, |size| Ok(port_info(size, &port, names))) }
    })
}

/// Makes the program: folds constants, and packs weights on the handle's threads. End it with `tachy_destroy_program`.
///
/// The program needs neither the builder nor any map of weights. The builder can go on, and build again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_build_program(
    handle: tachy_handle,
    builder: tachy_builder,
    program: *mut tachy_program,
) -> Status {
    // SAFETY: the caller gives `program` to be written.
    let out = unsafe { Out::cleared(program, "program") };
    edit(builder, |object| {
        let (handle, out) = (HANDLES.get(handle)?, out?);
        out.set(PROGRAMS.insert(ProgramObject::new(object.builder.build(&handle)?)))
    })
}

/// Writes the network as the contents of an ONNX file, for the `tachy` command and for other tools.
///
/// `bytes` receives the size. If `data` is null that is all; otherwise `capacity` must be at least that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_builder_to_onnx(
    builder: tachy_builder,
    data: *mut c_void,
    capacity: usize,
    bytes: *mut usize,
) -> Status {
    edit(builder, |object| {
        // SAFETY: the caller gives `bytes` to be written.
        let (out, model) = (unsafe { Out::new(bytes, "bytes") }?, object.builder.to_onnx()?);
        out.set(model.len())?;
        if !data.is_null() {
            if capacity < model.len() {
                return Err(error!(InvalidSize, "the model takes {} bytes, but `capacity` is {capacity}", model.len()));
            }
            // SAFETY: the caller's `data` has room for `capacity` bytes, which is enough, and `model` is our own.
            unsafe { data.cast::<u8>().copy_from_nonoverlapping(model.as_ptr(), model.len()) };
        }
        Ok(())
    })
}
