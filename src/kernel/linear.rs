//! Batched linear algebra on real and complex numbers: the kernels that BLAS routines lower to.
//!
//! They stand apart from [`Kernel`](super::Kernel) because they work in place, run once and not as a list, and must be
//! described in nanoseconds, so without the heap. As there, a back end sees strides and never a routine's name.

use std::fmt;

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
    /// Whether it is read as its complex conjugate. Only `a` and `b` of `Combine` and `Product`, and `x` of `Dot`, may be.
    pub conjugate: bool,
}

impl Array<'_> {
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

/// One array of a kernel, with its extent and its use.
pub struct Use<'s, 'a> {
    pub array: &'s mut Array<'a>,
    /// Rows and columns of each member; zero where the array is known not to be touched.
    pub size: [usize; 2],
    pub reads: bool,
    pub writes: bool,
}

impl<'a> Linear<'a> {
    /// Shows `visit` each array, in the order of the variant's fields.
    #[inline(always)]
    pub fn for_each_array(&mut self, mut visit: impl FnMut(Use<'_, 'a>)) {
        const READ: (bool, bool) = (true, false);
        const WRITE: (bool, bool) = (false, true);
        const BOTH: (bool, bool) = (true, true);
        macro_rules! uses {
            ($($array:ident $size:expr, $access:ident);+) => {{
                $(visit(Use { array: $array, size: $size, reads: $access.0, writes: $access.1 });)+
            }};
        }
        let (m, n) = (self.m, self.n);
        let (all, one) = ([m, n], [1, 1]);
        #[inline(always)]
        fn unless_zero(factor: &Factor, size: [usize; 2]) -> [usize; 2] {
            if *factor == Factor::ZERO { [0, 0] } else { size }
        }
        match &mut self.op {
            LinearOp::Copy { x, out } => uses!(x all, READ; out all, WRITE),
            LinearOp::Swap { x, y } | LinearOp::Rotate { x, y, .. } => uses!(x all, BOTH; y all, BOTH),
            LinearOp::Scale { x, .. } => uses!(x all, BOTH),
            LinearOp::Combine { alpha, a, beta, b, out } => {
                uses!(a unless_zero(alpha, all), READ; b unless_zero(beta, all), READ; out all, WRITE)
            }
            LinearOp::Transform { x, y, h } => uses!(x all, BOTH; y all, BOTH; h [5, 1], READ),
            LinearOp::Fold { x, out, .. } => uses!(x all, READ; out one, WRITE),
            LinearOp::Dot { x, y, out } => uses!(x all, READ; y all, READ; out one, WRITE),
            LinearOp::Product { k, alpha, a, b, beta, c, out } => {
                uses!(a unless_zero(alpha, [m, *k]), READ; b unless_zero(alpha, [*k, n]), READ);
                uses!(c unless_zero(beta, all), READ; out all, WRITE)
            }
        }
    }

    /// The format of its first array.
    #[inline(always)]
    pub fn format(&self) -> Format {
        use LinearOp::*;
        let (Copy { x, .. }
        | Swap { x, .. }
        | Scale { x, .. }
        | Combine { a: x, .. }
        | Rotate { x, .. }
        | Transform { x, .. }
        | Fold { x, .. }
        | Dot { x, .. }
        | Product { a: x, .. }) = &self.op;
        x.format
    }

    pub fn name(&self) -> &'static str {
        match self.op {
            LinearOp::Copy { .. } => "copy",
            LinearOp::Swap { .. } => "swap",
            LinearOp::Scale { .. } => "scale",
            LinearOp::Combine { .. } => "combine",
            LinearOp::Rotate { .. } => "rotate",
            LinearOp::Transform { .. } => "transform",
            LinearOp::Fold { .. } => "fold",
            LinearOp::Dot { .. } => "dot",
            LinearOp::Product { .. } => "product",
        }
    }
}
