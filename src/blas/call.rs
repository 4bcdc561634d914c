//! The arguments of one call to any routine.

use super::schema::{Class, Data, Function, Layout, Parameter, Type};
use crate::kernel::linear::Format;
use crate::tensor::DType;

/// The most pointer arguments that a routine has.
pub const MAX_DATA: usize = 6;

/// The first and the last value of `tachy_operation`.
pub const NONE: i32 = 111;
pub const CONJUGATE_TRANSPOSE: i32 = 113;

/// As the caller gave them, unchecked. What a function does not have keeps the value that `new` gives it.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub function: Function,
    pub operations: [i32; 2],
    /// m, n and k.
    pub sizes: [i32; 3],
    pub batch_count: i32,
    pub data: [Argument; MAX_DATA],
    pub compute_type: i32,
    pub algo: i32,
    pub solution_index: i32,
    pub flags: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Argument {
    /// The caller's pointer.
    pub address: u64,
    pub datatype: i32,
    pub step: i32,
    pub stride: i64,
}

impl Call {
    #[inline(always)]
    pub const fn new(function: Function) -> Self {
        Self {
            function,
            operations: [NONE; 2],
            sizes: [1; 3],
            batch_count: 1,
            data: [Argument { address: 0, datatype: 0, step: 1, stride: 0 }; MAX_DATA],
            compute_type: 0,
            algo: 0,
            solution_index: 0,
            flags: 0,
        }
    }

    /// A pointer is given as its address.
    #[inline(always)]
    pub fn set(&mut self, parameter: Parameter, value: i64) {
        let narrow = value as i32;
        match parameter {
            Parameter::Operation(index) => self.operations[index] = narrow,
            Parameter::Size(size) => self.sizes[size as usize] = narrow,
            Parameter::Pointer(index) => self.data[index].address = value as u64,
            Parameter::Type(index) => self.data[index].datatype = narrow,
            Parameter::Step(index) => self.data[index].step = narrow,
            Parameter::Stride(index) => self.data[index].stride = value,
            Parameter::BatchCount => self.batch_count = narrow,
            Parameter::ComputeType => self.compute_type = narrow,
            Parameter::Algo => self.algo = narrow,
            Parameter::SolutionIndex => self.solution_index = narrow,
            Parameter::Flags => self.flags = value as u32,
        }
    }

    pub fn get(&self, parameter: Parameter) -> i64 {
        match parameter {
            Parameter::Operation(index) => self.operations[index].into(),
            Parameter::Size(size) => self.sizes[size as usize].into(),
            Parameter::Pointer(index) => self.data[index].address as i64,
            Parameter::Type(index) => self.data[index].datatype.into(),
            Parameter::Step(index) => self.data[index].step.into(),
            Parameter::Stride(index) => self.data[index].stride,
            Parameter::BatchCount => self.batch_count.into(),
            Parameter::ComputeType => self.compute_type.into(),
            Parameter::Algo => self.algo.into(),
            Parameter::SolutionIndex => self.solution_index.into(),
            Parameter::Flags => self.flags.into(),
        }
    }

    #[inline(always)]
    pub fn describe(&self, index: usize) -> &'static Data {
        &self.function.routine.data[index]
    }

    /// Whether every vector's increment is 1.
    #[inline(always)]
    pub fn has_adjacent_vectors(&self) -> bool {
        let mut are_adjacent = true;
        for (index, data) in self.function.routine.data.iter().enumerate() {
            are_adjacent &= data.layout != Layout::Vector || self.data[index].step == 1;
        }
        are_adjacent
    }

    /// The type of a pointer argument, if the call states one that BLAS has.
    #[inline(always)]
    pub fn type_of(&self, index: usize) -> Option<Type> {
        let data = self.describe(index);
        let stated = if data.class == Class::Compute { self.compute_type } else { self.data[index].datatype };
        self.function.fixed_type(data).or_else(|| Type::from_code(stated))
    }

    /// The rows and columns of a pointer argument as it is stored. They may be negative.
    #[inline(always)]
    pub fn size_of(&self, index: usize) -> [i32; 2] {
        let data = self.describe(index);
        let [rows, columns] = match data.transposed {
            Some((operation, size)) if self.operations[operation] != NONE => size,
            _ => data.size,
        };
        match data.layout {
            Layout::Scalar | Layout::Result => [1, 1],
            Layout::Cells(count) => [count as i32, 1],
            Layout::Vector => [self.sizes[rows as usize], 1],
            Layout::Matrix => [self.sizes[rows as usize], self.sizes[columns as usize]],
        }
    }
}

impl Type {
    pub const ALL: [Self; 8] = [Self::F16, Self::F32, Self::F64, Self::C32, Self::C64, Self::I8, Self::I32, Self::BF16];

    pub fn from_code(code: i32) -> Option<Self> {
        Self::ALL.into_iter().find(|&known| known as i32 == code)
    }

    #[inline(always)]
    pub const fn format(self) -> Format {
        let dtype = match self {
            Self::F16 => DType::F16,
            Self::F32 | Self::C32 => DType::F32,
            Self::F64 | Self::C64 => DType::F64,
            Self::I8 => DType::I8,
            Self::I32 => DType::I32,
            Self::BF16 => DType::BF16,
        };
        Format { dtype, complex: matches!(self, Self::C32 | Self::C64) }
    }
}
