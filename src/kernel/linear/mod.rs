//! Batched linear algebra on real and complex numbers: the kernels that BLAS routines lower to.
//!
//! They stand apart from [`Kernel`](super::Kernel) because they work in place, run once and not as a list, and must be
//! described in nanoseconds, so without the heap. As there, a back end sees strides and never a routine's name.

mod shaped;
mod uses;

use std::fmt;

pub use self::shaped::{Fill, Halving, Pattern, Placement, Shaped, Stage, Storage};
use crate::tensor::DType;

/// An element type, or a pair of them with the real part first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    pub dtype: DType,
    pub complex: bool,
}

impl Format {
    pub const fn real(dtype: DType) -> Self {
        Self { dtype, complex: false }
    }

    pub const fn complex(dtype: DType) -> Self {
        Self { dtype, complex: true }
    }

    /// Reals in an element.
    #[inline(always)]
    pub const fn parts(self) -> usize {
        1 + self.complex as usize
    }

    #[inline(always)]
    pub const fn size(self) -> usize {
        self.dtype.size() * self.parts()
    }

    /// The type that arithmetic on it is done in: f64 for f64, a wrapping i32 for integers, and else f32.
    #[inline(always)]
    pub const fn working(self) -> DType {
        match self.dtype {
            DType::F64 => DType::F64,
            dtype if dtype.is_float() => DType::F32,
            _ => DType::I32,
        }
    }
}

/// rocBLAS's spelling, such as `f32_c`.
impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}_{}", self.dtype, if self.complex { 'c' } else { 'r' })
    }
}

/// Where element `[0, 0]` of each member of a batch is, as an address of the back end's: on the CPU, a pointer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Starts<'a> {
    Strided {
        first: u64,
        stride_bytes: i64,
    },
    /// One address for each member, and a distance to add to all of them.
    Listed {
        addresses: &'a [u64],
        offset_bytes: i64,
    },
}

impl Starts<'_> {
    #[inline(always)]
    pub fn moved(self, bytes: i64) -> Self {
        match self {
            Self::Strided { first, stride_bytes } => {
                Self::Strided { first: first.wrapping_add_signed(bytes), stride_bytes }
            }
            Self::Listed { addresses, offset_bytes } => {
                Self::Listed { addresses, offset_bytes: offset_bytes.wrapping_add(bytes) }
            }
        }
    }

    #[inline(always)]
    pub fn of(self, member: usize) -> u64 {
        match self {
            Self::Strided { first, stride_bytes } => {
                first.wrapping_add_signed(stride_bytes.wrapping_mul(member as i64))
            }
            Self::Listed { addresses, offset_bytes } => addresses[member].wrapping_add_signed(offset_bytes),
        }
    }
}

/// A batch of matrices. A vector is a matrix of one column. Addresses are aligned for `format.dtype`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Array<'a> {
    pub starts: Starts<'a>,
    pub format: Format,
    /// Elements from one row to the next, and from one column to the next. Either may be negative, or zero if it is read.
    pub strides: [isize; 2],
    /// Whether it is read as its complex conjugate. Only `x` of `Dot`, a shaped matrix that is read, and `a` and `b` of
    /// `Combine`, `Product` and `Rank` may be.
    pub conjugate: bool,
}

impl Array<'_> {
    /// The same batch from `[row, column]` on.
    #[inline(always)]
    pub fn from(self, row: usize, column: usize) -> Self {
        let elements = row as isize * self.strides[0] + column as isize * self.strides[1];
        Self { starts: self.starts.moved(elements as i64 * self.format.size() as i64), ..self }
    }

    #[inline(always)]
    pub fn address(&self, member: usize, row: usize, column: usize) -> u64 {
        let elements = row as isize * self.strides[0] + column as isize * self.strides[1];
        self.starts.of(member).wrapping_add_signed(elements as i64 * self.format.size() as i64)
    }

    /// The start of a batch of one: this member, from `row` on.
    pub fn only(&self, member: usize, row: usize) -> Starts<'static> {
        Starts::Strided { first: self.address(member, row, 0), stride_bytes: 0 }
    }

    #[inline(always)]
    pub fn transposed(self) -> Self {
        Self { strides: [self.strides[1], self.strides[0]], ..self }
    }
}

/// A scalar for the whole batch. One whose imaginary part is zero multiplies as a real, so that ∞ stays ∞.
#[derive(Clone, Copy, Debug)]
pub enum Factor {
    /// Real and imaginary parts, exact in the working type.
    Value([f64; 2]),
    /// In a GPU's memory, where earlier work may still be writing it. The CPU is never given one.
    Stored { address: u64, format: Format },
}

/// Written out so that it is always inlined: a call would keep the whole kernel's description in memory.
impl PartialEq for Factor {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Value(a), Self::Value(b)) => a[0] == b[0] && a[1] == b[1],
            (Self::Stored { address: a, .. }, Self::Stored { address: b, .. }) => a == b,
            _ => false,
        }
    }
}

impl Factor {
    pub const ZERO: Self = Self::Value([0.0; 2]);
    pub const ONE: Self = Self::Value([1.0, 0.0]);
}

/// `batch` independent problems whose output, or for a fold whose input, is `m` by `n`. `n` is 1 for vectors.
///
/// `batch` and `n` are never zero, and `m` only for a fold. No two written elements share an address, and what is
/// written overlaps what is read only where a variant allows. Sums keep the accuracy of the working type however long
/// they are, and each result is rounded to its format once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Linear<'a> {
    pub batch: usize,
    pub m: usize,
    pub n: usize,
    pub op: LinearOp<'a>,
}

/// Arrays share one floating-point format, complex only with f32 or f64, unless a variant says otherwise.
#[derive(Clone, Copy, Debug, PartialEq)]
// A tag of its own, not one hidden in a field, lets the compiler fold matches on it.
#[repr(u64)]
pub enum LinearOp<'a> {
    /// Vectors, bit for bit, as is `Swap`.
    Copy {
        x: Array<'a>,
        out: Array<'a>,
    },
    Swap {
        x: Array<'a>,
        y: Array<'a>,
    },
    /// A vector in place. Zero times NaN is NaN.
    Scale {
        alpha: Factor,
        x: Array<'a>,
    },
    /// Matrices: `alpha a + beta b`. An array whose factor is zero is not read, and its address may be anything.
    /// `out` may be `a` or `b` itself.
    Combine {
        alpha: Factor,
        a: Array<'a>,
        beta: Factor,
        b: Array<'a>,
        out: Array<'a>,
    },
    /// Vectors in place: `x, y = c x + s y, c y - conj(s) x`, with `c` real.
    Rotate {
        x: Array<'a>,
        y: Array<'a>,
        c: Factor,
        s: Factor,
    },
    /// Real vectors in place: `x, y = h11 x + h12 y, h21 x + h22 y`, where each member of `h` is the five-element vector
    /// `flag, h11, h21, h12, h22`. Flag -2 changes nothing, 0 sets `h11 = h22 = 1`, and 1 sets `h12 = 1, h21 = -1`.
    Transform {
        x: Array<'a>,
        y: Array<'a>,
        h: Array<'a>,
    },
    /// One real for each vector, of `x`'s type, or one i32. With `m` zero it is zero.
    Fold {
        fold: Fold,
        x: Array<'a>,
        out: Array<'a>,
    },
    /// One element for each pair of vectors. With `m` zero it is zero. f32 vectors may give an f64.
    Dot {
        x: Array<'a>,
        y: Array<'a>,
        out: Array<'a>,
    },
    /// `alpha a b + beta c`, with `a` `m` by `k` and `b` `k` by `n`. If `alpha` or `k` is zero, `a` and `b` are not
    /// read, nor `c` if `beta` is. `out` may be `c` itself. `c` and `out` may be f32 for 16-bit inputs, and are i32 for
    /// i8 inputs.
    Product {
        k: usize,
        alpha: Factor,
        a: Array<'a>,
        b: Array<'a>,
        beta: Factor,
        c: Array<'a>,
        out: Array<'a>,
    },
    /// Element by element. `b` has a stride of zero, and the others adjacent rows. `out` may be `a` itself.
    ///
    /// This and the variants after it are for f32 and f64, and their matrices have a stride of 1 one way.
    Times {
        a: Array<'a>,
        b: Array<'a>,
        out: Array<'a>,
    },
    /// `out = alpha a b + beta out`, with `a` mirrored, or a band. `out` is not read if `beta` is zero.
    ///
    /// Here and for the next, `n` is 1 unless `a` has full storage, and only a stored `alpha` may be zero.
    Apply {
        alpha: Factor,
        a: Shaped<'a>,
        b: Array<'a>,
        beta: Factor,
        out: Array<'a>,
    },
    /// `out = alpha a b`, or with the inverse of `a` if it `solves`. `out` may be `b` itself, and in solving it is.
    Triangular {
        solves: bool,
        alpha: Factor,
        a: Shaped<'a>,
        b: Array<'a>,
        out: Array<'a>,
    },
    /// The inverse of a triangular matrix in full storage, with its zeros. Neither is transposed.
    Invert {
        a: Shaped<'a>,
        out: Array<'a>,
    },
    /// The stored triangle of `out = alpha a b + beta out`, whose factors count as in `Product`. Without `b` it is the
    /// mirror of `a`. `twice` also adds the mirror of `alpha a b`. A packed `out` has `k` and `beta` 1.
    Rank {
        k: usize,
        alpha: Factor,
        a: Array<'a>,
        b: Option<Array<'a>>,
        twice: bool,
        beta: Factor,
        out: Shaped<'a>,
    },
}

/// An element's magnitude is `|re| + |im|`, added in its own type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    /// The sum of magnitudes.
    Sum,
    /// The root of the sum of squares, which overflows or underflows only if the result itself must. NaN beats ∞.
    Norm,
    /// The position, from 1, of the first NaN magnitude, or else of the first largest.
    Largest,
    /// The same for the smallest.
    Smallest,
}
