//! Checks a caller's SPIR-V against the interface of custom stages, since drivers crash on what does not fit.
//!
//! It reads the module's outline and declarations. It does not check the operands of the instructions in functions.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use spirv::{AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, MemoryModel};
use spirv::{MAGIC_NUMBER, Op, StorageClass};

use crate::error::{Error, Result, error};

/// What every device allows.
const MAX_THREADS: u32 = 128;
const MAX_SHARED_BYTES: u32 = 16 << 10;
pub const PUSH_BYTES: u32 = 16;
/// Those that are part of Vulkan 1.2.
const EXTENSIONS: [&str; 2] = ["SPV_KHR_physical_storage_buffer", "SPV_KHR_storage_buffer_storage_class"];

/// A compute shader that fits the interface.
#[derive(Clone)]
pub struct Spirv {
    pub words: Arc<[u32]>,
    /// The size of its workgroups.
    pub threads: usize,
    pub float64: bool,
    pub subgroups: bool,
}

impl Spirv {
    pub fn new(bytes: &[u8]) -> Result<Self> {
        let (words, rest) = bytes.as_chunks();
        let words: Arc<[u32]> = words.iter().copied().map(u32::from_ne_bytes).collect();
        let [MAGIC_NUMBER, version, _, _, _, ref code @ ..] = words[..] else {
            let is_text = !bytes.is_empty() && str::from_utf8(bytes).is_ok_and(|text| !text.contains('\0'));
            let hint = if is_text { "; it is text, so compile it first" } else { "" };
            return Err(error!(InvalidValue, "the data is not SPIR-V{hint}"));
        };
        if !rest.is_empty() {
            return Err(damaged("its size is not a multiple of 4 bytes"));
        }
        if !matches!(version.to_be_bytes(), [0, 1, 0..=5, 0]) {
            let [_, major, minor, _] = version.to_be_bytes();
            return Err(misfit(format_args!("it is SPIR-V {major}.{minor}; compile it for Vulkan 1.2")));
        }
        let (mut outline, mut code) = (Outline::default(), code);
        while let Some(&first) = code.first() {
            let Some(([_, operands @ ..], rest)) = code.split_at_checked(first as usize >> 16) else {
                return Err(damaged("an instruction is cut short"));
            };
            let op = Op::from_u32(first & 0xffff).ok_or_else(|| damaged("an instruction is unknown"))?;
            outline.read_structure(op, operands)?;
            outline.read_requirement(op, operands)?;
            outline.read_declaration(op, operands)?;
            code = rest;
        }
        Ok(Self { threads: outline.finish()?, float64: outline.float64, subgroups: outline.subgroups, words })
    }
}

fn damaged(cause: &str) -> Error {
    error!(InvalidValue, "the SPIR-V is truncated or damaged: {cause}")
}

fn misfit(cause: impl std::fmt::Display) -> Error {
    error!(InvalidValue, "the shader does not fit the interface of a stage: {cause}")
}

fn text(words: &[u32]) -> String {
    let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Module,
    /// In a function, but in none of its blocks.
    Function,
    Block,
}

/// What has been seen so far. Keys are IDs.
#[derive(Default)]
struct Outline {
    place: Place,
    /// Functions and blocks.
    defined: HashSet<u32>,
    wanted: Vec<u32>,
    main: Option<u32>,
    has_addresses: bool,
    float64: bool,
    subgroups: bool,
    workgroup: Option<[u32; 3]>,
    /// A constant that overrides `workgroup`.
    workgroup_constant: Option<u32>,
    constants: HashMap<u32, u32>,
    type_bytes: HashMap<u32, u32>,
    pointees: HashMap<u32, u32>,
    array_strides: HashMap<u32, u32>,
    member_offsets: HashMap<[u32; 2], u32>,
    shared_bytes: u32,
}

impl Outline {
    fn read_structure(&mut self, op: Op, operands: &[u32]) -> Result<()> {
        let (from, to) = match op {
            Op::Function => (Place::Module, Place::Function),
            Op::Label => (Place::Function, Place::Block),
            Op::Branch | Op::BranchConditional | Op::Switch | Op::Return | Op::ReturnValue | Op::Unreachable => {
                (Place::Block, Place::Function)
            }
            Op::FunctionEnd => (Place::Function, Place::Module),
            _ => (self.place, self.place),
        };
        if std::mem::replace(&mut self.place, to) != from {
            return Err(damaged("functions and blocks do not nest"));
        }
        match (op, operands) {
            (Op::Function, &[_, id, ..]) | (Op::Label, &[id]) => _ = self.defined.insert(id),
            (Op::FunctionCall, &[_, _, id, ..]) | (Op::Branch, &[id]) => self.wanted.push(id),
            (Op::BranchConditional, &[_, yes, no, ..]) => self.wanted.extend([yes, no]),
            _ => {}
        }
        Ok(())
    }

    fn read_requirement(&mut self, op: Op, operands: &[u32]) -> Result<()> {
        match (op, operands) {
            (Op::Capability, &[code]) => match Capability::from_u32(code) {
                Some(Capability::Shader | Capability::Matrix | Capability::PhysicalStorageBufferAddresses) => {}
                Some(Capability::Float64) => self.float64 = true,
                Some(Capability::GroupNonUniform | Capability::GroupNonUniformArithmetic) => self.subgroups = true,
                Some(other) => return Err(misfit(format_args!("it needs the capability {other:?}"))),
                None => return Err(damaged("a capability is unknown")),
            },
            (Op::Extension, name) if !EXTENSIONS.contains(&text(name).as_str()) => {
                return Err(misfit(format_args!("it needs the extension {:?}", text(name))));
            }
            (Op::ExtInstImport, [_, name @ ..]) if text(name) != "GLSL.std.450" => {
                return Err(misfit(format_args!("it needs the instruction set {:?}", text(name))));
            }
            (Op::MemoryModel, models) => {
                self.has_addresses =
                    models == [AddressingModel::PhysicalStorageBuffer64 as u32, MemoryModel::GLSL450 as u32];
            }
            (Op::EntryPoint, &[model, id, ref name @ ..]) if model == ExecutionModel::GLCompute as u32 => {
                self.main = self.main.or((text(name) == "main").then_some(id));
            }
            (Op::ExecutionMode, &[id, mode, x, y, z]) if mode == ExecutionMode::LocalSize as u32 => {
                self.workgroup = (self.main == Some(id)).then_some([x, y, z]).or(self.workgroup);
            }
            (Op::ExecutionModeId, _) => return Err(misfit("it uses LocalSizeId; compile it for Vulkan 1.2")),
            _ => {}
        }
        Ok(())
    }

    fn read_declaration(&mut self, op: Op, operands: &[u32]) -> Result<()> {
        match (op, operands) {
            (Op::Decorate, &[id, decoration, value]) => match Decoration::from_u32(decoration) {
                Some(Decoration::BuiltIn) if value == BuiltIn::WorkgroupSize as u32 => {
                    self.workgroup_constant = Some(id);
                }
                Some(Decoration::ArrayStride) => _ = self.array_strides.insert(id, value),
                _ => {}
            },
            (Op::MemberDecorate, &[id, member, decoration, offset]) if decoration == Decoration::Offset as u32 => {
                self.member_offsets.insert([id, member], offset);
            }
            (Op::Constant | Op::SpecConstant, &[_, id, value]) => _ = self.constants.insert(id, value),
            (Op::ConstantComposite | Op::SpecConstantComposite, &[_, id, x, y, z])
                if self.workgroup_constant == Some(id) =>
            {
                self.workgroup = Some([self.constant(x)?, self.constant(y)?, self.constant(z)?]);
            }
            (Op::Variable, &[pointer, _, class, ..]) => self.read_variable(pointer, class)?,
            (_, &[id, ref details @ ..]) if self.place == Place::Module => self.read_type(op, id, details)?,
            _ => {}
        }
        Ok(())
    }

    fn constant(&self, id: u32) -> Result<u32> {
        self.constants.get(&id).copied().ok_or_else(|| misfit("an array's or the workgroup's size is not a constant"))
    }

    /// Zero for a type without a size.
    fn bytes(&self, id: u32) -> u32 {
        self.type_bytes.get(&id).copied().unwrap_or(0)
    }

    fn read_type(&mut self, op: Op, id: u32, details: &[u32]) -> Result<()> {
        let bytes = match (op, details) {
            (Op::TypeBool, _) => 4,
            (Op::TypeInt | Op::TypeFloat, &[bits, ..]) => bits / 8,
            (Op::TypeVector | Op::TypeMatrix, &[part, count]) => self.bytes(part).saturating_mul(count),
            (Op::TypeArray, &[part, len]) => {
                let stride = self.array_strides.get(&id).copied().unwrap_or(self.bytes(part));
                stride.saturating_mul(self.constant(len)?)
            }
            (Op::TypeStruct, members) => (0..).zip(members).fold(0, |end: u32, (index, &member)| {
                let start = self.member_offsets.get(&[id, index]).copied().unwrap_or(end);
                end.max(start.saturating_add(self.bytes(member)))
            }),
            (Op::TypePointer | Op::TypeForwardPointer, _) => {
                self.pointees.extend(details.get(1).map(|&pointee| (id, pointee)));
                8
            }
            _ => return Ok(()),
        };
        self.type_bytes.insert(id, bytes);
        Ok(())
    }

    fn read_variable(&mut self, pointer: u32, class: u32) -> Result<()> {
        let bytes = self.bytes(*self.pointees.get(&pointer).ok_or_else(|| damaged("a variable has no type"))?);
        match StorageClass::from_u32(class) {
            Some(StorageClass::Workgroup) => self.shared_bytes = self.shared_bytes.saturating_add(bytes),
            Some(StorageClass::PushConstant) if bytes > PUSH_BYTES => {
                return Err(misfit(format_args!(
                    "its push constants take {bytes} bytes, but it is given {PUSH_BYTES}"
                )));
            }
            Some(StorageClass::Uniform | StorageClass::UniformConstant | StorageClass::StorageBuffer) => {
                return Err(misfit("it has a descriptor binding, but tensors come as buffer addresses"));
            }
            _ => {}
        }
        Ok(())
    }

    /// Gives the size of the workgroup.
    fn finish(&self) -> Result<usize> {
        let all_defined = self.wanted.iter().chain(&self.main).all(|id| self.defined.contains(id));
        if self.place != Place::Module || self.defined.is_empty() || !all_defined {
            return Err(damaged("a function or a block is missing"));
        }
        match self.workgroup {
            _ if self.main.is_none() => Err(misfit("it has no compute entry point named \"main\"")),
            _ if !self.has_addresses => Err(misfit("it uses no buffer addresses, so it cannot reach its tensors")),
            _ if self.shared_bytes > MAX_SHARED_BYTES => {
                Err(misfit(format_args!("it shares {} bytes; the limit is {MAX_SHARED_BYTES}", self.shared_bytes)))
            }
            Some([threads @ 1..=MAX_THREADS, 1, 1]) => Ok(threads as usize),
            Some(size) => Err(misfit(format_args!("its workgroup is {size:?}, not [1 to {MAX_THREADS}, 1, 1]"))),
            None => Err(damaged("the workgroup has no size")),
        }
    }
}
