//! What a row of the table of routines says, and the C signature that follows from it.

/// An element type. The values are rocBLAS's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    F16 = 150,
    F32 = 151,
    F64 = 152,
    C32 = 154,
    C64 = 155,
    I8 = 160,
    I32 = 162,
    BF16 = 168,
}

impl Type {
    /// The type of a complex number's parts.
    pub const fn real(self) -> Self {
        match self {
            Self::C32 => Self::F32,
            Self::C64 => Self::F64,
            real => real,
        }
    }
}

/// How a call is checked and lowered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Asum,
    Nrm2,
    Iamax,
    Iamin,
    Dot { conjugate: bool },
    Axpy,
    Copy,
    Scal,
    Swap,
    Rot,
    Rotg,
    Rotm,
    Rotmg,
    Gemv,
    Ger { conjugate: bool },
    Gemm,
    Geam,
}

#[derive(Debug)]
pub struct Routine {
    /// What `-f` calls it in a bench line, in its plain form.
    pub name: &'static str,
    pub kind: Kind,
    #[allow(dead_code, reason = "only the build script reads it")]
    pub summary: &'static str,
    /// The names of its transposition arguments.
    pub operations: &'static [&'static str],
    pub sizes: &'static [Size],
    /// Its pointer arguments, in order.
    pub data: &'static [Data],
    pub precisions: &'static [Precision],
    /// For an `_ex` routine, what is supported: the type of each `Stated` argument, then the type to compute in.
    pub stated_types: &'static [&'static [Type]],
    /// Operations on reals for each unit of the product of the sizes, with real and with complex elements.
    pub flops: [u8; 2],
}

#[derive(Debug)]
pub struct Precision {
    /// The C name without prefix and suffixes.
    pub name: &'static str,
    /// The types of elements and of scalars. An `_ex` routine is told them by its arguments.
    pub types: Option<[Type; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Plain,
    Batched,
    StridedBatched,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    M,
    N,
    K,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    Update,
}

/// Where an argument's type comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Element,
    /// The element's parts.
    Real,
    Scalar,
    Index,
    /// An argument of its own.
    Stated,
    /// The argument that says what to compute in.
    Compute,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// One value for the whole batch.
    Scalar,
    /// One value for each member of the batch, side by side.
    Result,
    /// This many adjacent values for each member.
    Cells(usize),
    /// With an increment. Its size is `[length, 1]`.
    Vector,
    /// Column-major, with a leading dimension.
    Matrix,
}

/// A pointer argument.
#[derive(Clone, Copy, Debug)]
pub struct Data {
    pub name: &'static str,
    pub layout: Layout,
    pub class: Class,
    pub access: Access,
    /// The stored rows and columns.
    pub size: [Size; 2],
    /// The operation, and the size that it has instead if that operation transposes.
    pub transposed: Option<(usize, [Size; 2])>,
}

pub const fn matrix(name: &'static str, size: [Size; 2], access: Access) -> Data {
    Data { name, layout: Layout::Matrix, class: Class::Element, access, size, transposed: None }
}

pub const fn vector(name: &'static str, len: Size, access: Access) -> Data {
    Data { layout: Layout::Vector, ..matrix(name, [len; 2], access) }
}

pub const fn cells(name: &'static str, count: usize, access: Access) -> Data {
    Data { layout: Layout::Cells(count), ..vector(name, Size::N, access) }
}

pub const fn scalar(name: &'static str, class: Class) -> Data {
    Data { layout: Layout::Scalar, class, ..cells(name, 1, Access::Read) }
}

pub const fn result(class: Class) -> Data {
    Data { layout: Layout::Result, class, ..cells("result", 1, Access::Write) }
}

impl Data {
    pub const fn stated(self) -> Self {
        Self { class: Class::Stated, ..self }
    }

    pub const fn real(self) -> Self {
        Self { class: Class::Real, ..self }
    }

    pub const fn transposed_by(self, operation: usize) -> Self {
        Self { transposed: Some((operation, [self.size[1], self.size[0]])), ..self }
    }

    pub const fn if_transposed(self, operation: usize, len: Size) -> Self {
        Self { transposed: Some((operation, [len; 2])), ..self }
    }

    /// Whether each member of a batch has its own, found by a stride or through an array of pointers.
    pub const fn is_batched(&self) -> bool {
        !matches!(self.layout, Layout::Scalar | Layout::Result)
    }
}

/// One argument of a C function, after the handle. The numbers index `Routine::operations` and `Routine::data`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    Operation(usize),
    Size(Size),
    Pointer(usize),
    Type(usize),
    /// An increment or a leading dimension.
    Step(usize),
    Stride(usize),
    BatchCount,
    ComputeType,
    Algo,
    SolutionIndex,
    Flags,
}

/// One C function.
#[derive(Clone, Copy, Debug)]
pub struct Function {
    pub routine: &'static Routine,
    pub precision: &'static Precision,
    pub form: Form,
}

impl Form {
    pub const ALL: [Self; 3] = [Self::Plain, Self::Batched, Self::StridedBatched];

    pub const fn suffix(self) -> &'static str {
        ["", "_batched", "_strided_batched"][self as usize]
    }
}

impl Function {
    /// Every function of a table, by routine, then precision, then form.
    pub fn all(routines: &'static [Routine]) -> impl Iterator<Item = Self> {
        routines.iter().flat_map(|routine| {
            routine.precisions.iter().flat_map(move |precision| Form::ALL.map(|form| Self { routine, precision, form }))
        })
    }

    pub const fn is_extended(self) -> bool {
        self.precision.types.is_none()
    }

    /// The reals that its quick path works on, if it has one. Batches pay for the full path once for many members.
    pub fn quick_type(self) -> Option<Type> {
        let real = self.precision.types?[0].real();
        (self.form == Form::Plain && matches!(real, Type::F32 | Type::F64)).then_some(real)
    }

    /// Without the prefix, such as `sgemm_batched`.
    pub fn name(self) -> String {
        format!("{}{}{}", self.precision.name, self.form.suffix(), if self.is_extended() { "_ex" } else { "" })
    }

    /// The type of a pointer argument, unless the call states it.
    #[inline(always)]
    pub const fn fixed_type(self, data: &Data) -> Option<Type> {
        let Some([element, scalar]) = self.precision.types else { return None };
        Some(match data.class {
            Class::Real => element.real(),
            Class::Scalar => scalar,
            Class::Index => Type::I32,
            _ => element,
        })
    }

    pub fn parameters(self) -> Vec<Parameter> {
        let routine = self.routine;
        let mut parameters: Vec<_> = (0..routine.operations.len()).map(Parameter::Operation).collect();
        parameters.extend(routine.sizes.iter().copied().map(Parameter::Size));
        let last_input = routine.data.iter().rposition(|data| data.layout != Layout::Result);
        for (index, data) in routine.data.iter().enumerate() {
            let present = [
                (true, Parameter::Pointer(index)),
                (data.class == Class::Stated, Parameter::Type(index)),
                (matches!(data.layout, Layout::Vector | Layout::Matrix), Parameter::Step(index)),
                (self.form == Form::StridedBatched && data.is_batched(), Parameter::Stride(index)),
                (self.form != Form::Plain && Some(index) == last_input, Parameter::BatchCount),
            ];
            parameters.extend(present.into_iter().filter_map(|(present, parameter)| present.then_some(parameter)));
        }
        if self.is_extended() {
            parameters.push(Parameter::ComputeType);
            if routine.kind == Kind::Gemm {
                parameters.extend([Parameter::Algo, Parameter::SolutionIndex, Parameter::Flags]);
            }
        }
        parameters
    }

    /// What the header calls it.
    pub fn parameter_name(self, parameter: Parameter) -> String {
        let data = |index: usize| &self.routine.data[index];
        let lower = |index: usize| data(index).name.to_lowercase();
        match parameter {
            Parameter::Operation(index) => self.routine.operations[index].into(),
            Parameter::Size(size) => ["m", "n", "k"][size as usize].into(),
            Parameter::Pointer(index) => data(index).name.into(),
            Parameter::Type(index) => format!("{}_type", lower(index)),
            Parameter::Step(index) if data(index).layout == Layout::Matrix => format!("ld{}", lower(index)),
            Parameter::Step(index) => format!("inc{}", lower(index)),
            Parameter::Stride(index) => format!("stride_{}", lower(index)),
            Parameter::BatchCount => "batch_count".into(),
            Parameter::ComputeType if self.routine.kind == Kind::Gemm => "compute_type".into(),
            Parameter::ComputeType => "execution_type".into(),
            Parameter::Algo => "algo".into(),
            Parameter::SolutionIndex => "solution_index".into(),
            Parameter::Flags => "flags".into(),
        }
    }
}
