//! The arguments of one call to any routine.

use super::schema::{Choice, Class, Data, Function, Layout, Parameter, Shape, Size, Type};
use crate::kernel::linear::{Fill, Format, Pattern, Storage};
use crate::tensor::DType;

/// The most pointer arguments that a routine has.
pub const MAX_DATA: usize = 6;

/// The first and the last value of `tachy_operation`.
pub const NONE: i32 = Choice::TransA.first();
pub const CONJUGATE_TRANSPOSE: i32 = NONE + 2;

/// As the caller gave them, unchecked. What a function does not have keeps the value that `new` gives it.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub function: Function,
    choices: [i32; 5],
    /// m, n, k, kl and ku.
    pub sizes: [i32; 5],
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
            choices: [NONE, NONE, Choice::Uplo.first(), Choice::Diag.first(), Choice::Side.first()],
            sizes: [1; 5],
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
            Parameter::Choice(choice) => self.choices[choice as usize] = narrow,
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
            Parameter::Choice(choice) => self.choices[choice as usize].into(),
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

    #[inline(always)]
    pub fn choice(&self, choice: Choice) -> i32 {
        self.choices[choice as usize]
    }

    /// Whether it is the first of its values: no transposition, upper, no unit diagonal, or left.
    #[inline(always)]
    pub fn is_default(&self, choice: Choice) -> bool {
        self.choice(choice) == choice.first()
    }

    #[inline(always)]
    pub fn size(&self, size: Size) -> i64 {
        let given = |size: Size| i64::from(self.sizes[size as usize]);
        match size {
            Size::Order if self.is_default(Choice::Side) => given(Size::M),
            Size::Order => given(Size::N),
            Size::Diagonals => given(Size::Kl) + given(Size::Ku) + 1,
            Size::HalfBand => given(Size::K) + 1,
            Size::Triangle => given(Size::N) * (given(Size::N) + 1) / 2,
            _ => given(size),
        }
    }

    /// Which elements of a matrix are stored, unless all are. The sizes must have been checked.
    #[inline(always)]
    pub fn pattern_of(&self, index: usize) -> Option<Pattern> {
        let (data, size) = (self.describe(index), |size| self.size(size) as usize);
        let (order, reach, storage) = match data.size[0] {
            Size::HalfBand => (size(Size::N), size(Size::K), Storage::Band),
            Size::Triangle => (size(Size::N), size(Size::N), Storage::Packed),
            order => (size(order), size(order), Storage::Full),
        };
        let fill = match data.shape {
            Shape::General => return None,
            Shape::Band => {
                let (size, below, above) = ([size(Size::M), size(Size::N)], size(Size::Kl), size(Size::Ku));
                return Some(Pattern { size, below, above, storage: Storage::Band, fill: Fill::Zeros });
            }
            Shape::Symmetric => Fill::Symmetric,
            Shape::Hermitian => Fill::Hermitian,
            Shape::Triangular if self.is_default(Choice::Diag) => Fill::Zeros,
            Shape::Triangular => Fill::UnitDiagonal,
        };
        let (below, above) = if self.is_default(Choice::Uplo) { (0, reach) } else { (reach, 0) };
        Some(Pattern { size: [order; 2], below, above, storage, fill })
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
        match self.function.fixed_type(data) {
            None => Type::from_code(stated),
            fixed => fixed,
        }
    }

    /// The rows and columns of a pointer argument as it is stored. They may be negative.
    #[inline(always)]
    pub fn size_of(&self, index: usize) -> [i64; 2] {
        let data = self.describe(index);
        let [rows, columns] = match data.transposed {
            Some((operation, size)) if !self.is_default(operation) => size,
            _ => data.size,
        };
        match data.layout {
            Layout::Scalar | Layout::Result => [1, 1],
            Layout::Cells(count) => [count as i64, 1],
            Layout::Vector | Layout::Packed => [self.size(rows), 1],
            Layout::Matrix => [self.size(rows), self.size(columns)],
        }
    }
}

impl Type {
    pub const ALL: [Self; 8] = [Self::F16, Self::F32, Self::F64, Self::C32, Self::C64, Self::I8, Self::I32, Self::BF16];

    #[inline(never)]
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
