//! What a row of the table of routines says.

mod function;

pub use function::{Form, Function, Parameter};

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
    #[inline(always)]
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
    Gbmv,
    Symv,
    Trmv { solves: bool },
    Syr { twice: bool },
    Symm,
    Trmm { solves: bool },
    Syrk { twice: bool },
    Gemmt,
    Trtri,
    Dgmm,
}

impl Kind {
    /// The level of BLAS that it belongs to.
    #[inline(always)]
    pub const fn level(self) -> u8 {
        use Kind::*;
        match self {
            Asum | Nrm2 | Iamax | Iamin | Dot { .. } | Axpy | Copy | Scal | Swap | Rot | Rotg | Rotm | Rotmg => 1,
            Gemv | Ger { .. } | Gbmv | Symv | Trmv { .. } | Syr { .. } => 2,
            _ => 3,
        }
    }

    /// rotg and rotmg have none: they are a few scalar operations on the host.
    #[inline(always)]
    pub const fn has_kernel(self) -> bool {
        !matches!(self, Self::Rotg | Self::Rotmg)
    }

    /// Whether all its matrices are general ones.
    #[inline(always)]
    pub const fn is_general(self) -> bool {
        self.level() == 1 || matches!(self, Self::Gemv | Self::Ger { .. } | Self::Gemm | Self::Geam)
    }
}

/// An argument that is an enum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    TransA,
    TransB,
    Uplo,
    Diag,
    Side,
}

impl Choice {
    /// The value of the first of its `letters`. The others follow.
    #[inline(always)]
    pub const fn first(self) -> i32 {
        [111, 111, 121, 131, 141][self as usize]
    }

    #[inline(always)]
    pub const fn letters(self) -> &'static str {
        ["NTC", "NTC", "UL", "NU", "LR"][self as usize]
    }

    /// Its type in C, without `tachy_`.
    pub const fn type_name(self) -> &'static str {
        ["operation", "operation", "fill", "diagonal", "side"][self as usize]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Routine {
    /// What `-f` calls it in a bench line, in its plain form.
    pub name: &'static str,
    pub kind: Kind,
    #[allow(dead_code, reason = "only the build script reads it")]
    pub summary: &'static str,
    pub choices: &'static [Choice],
    pub sizes: &'static [Size],
    /// Its pointer arguments, in order.
    pub data: &'static [Data],
    pub precisions: &'static [Precision],
    /// For an `_ex` routine, what is supported: the type of each `Stated` argument, then the type to compute in.
    pub stated_types: &'static [&'static [Type]],
    /// Operations on reals for each unit of the product of the sizes, with real and with complex elements.
    pub flops: [u8; 2],
    /// The sizes in that product, if they are not its arguments.
    pub units: Option<&'static [Size]>,
}

impl Routine {
    /// The transposition that it refuses, which is the one that would not keep its output's symmetry.
    #[inline(always)]
    pub fn refused_operation(&self, element: Type) -> Option<i32> {
        let shape = self.data[self.data.len() - 1].shape;
        let is_restricted = matches!(self.kind, Kind::Syrk { .. }) && element.real() != element;
        is_restricted.then_some(Choice::TransA.first() + if shape == Shape::Hermitian { 1 } else { 2 })
    }
}

#[derive(Debug)]
pub struct Precision {
    /// The C name without prefix and suffixes.
    pub name: &'static str,
    /// The types of elements and of scalars. An `_ex` routine is told them by its arguments.
    pub types: Option<[Type; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    M,
    N,
    K,
    Kl,
    Ku,
    /// `m`, or on the right side `n`. It is no argument, nor are the next.
    Order,
    /// `kl + ku + 1`.
    Diagonals,
    /// `k + 1`.
    HalfBand,
    /// `n * (n + 1) / 2`.
    Triangle,
}

/// All but the first two are stored in the triangle that `uplo` names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    General,
    Band,
    Symmetric,
    Hermitian,
    Triangular,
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
    /// With an increment. Its length is the first of its sizes.
    Vector,
    /// Column-major, with a leading dimension.
    Matrix,
    /// A triangle's columns with no gaps. The first of its sizes counts the elements.
    Packed,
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
    pub transposed: Option<(Choice, [Size; 2])>,
    pub shape: Shape,
}

pub const fn matrix(name: &'static str, size: [Size; 2], access: Access) -> Data {
    Data { name, layout: Layout::Matrix, class: Class::Element, access, size, transposed: None, shape: Shape::General }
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

    pub const fn shaped(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    pub const fn transposed_by(self, operation: Choice) -> Self {
        Self { transposed: Some((operation, [self.size[1], self.size[0]])), ..self }
    }

    pub const fn if_transposed(self, len: Size) -> Self {
        Self { transposed: Some((Choice::TransA, [len; 2])), ..self }
    }

    /// Whether each member of a batch has its own, found by a stride or through an array of pointers.
    pub const fn is_batched(&self) -> bool {
        !matches!(self.layout, Layout::Scalar | Layout::Result)
    }
}
