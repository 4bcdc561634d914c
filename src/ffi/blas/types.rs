//! The types of BLAS arguments, with rocBLAS's layouts and values.
#![expect(dead_code, reason = "C names these values; Rust reads them as integers")]

/// A size, an increment or an index.
pub type tachy_int = i32;
/// The elements from one member of a batch to the next.
pub type tachy_stride = i64;

/// An IEEE half-precision number.
#[repr(C)]
pub struct tachy_half {
    /// Its bits.
    pub data: u16,
}

/// A bfloat16 number.
#[repr(C)]
pub struct tachy_bfloat16 {
    /// Its bits.
    pub data: u16,
}

/// Laid out as `float _Complex` and `std::complex<float>` are.
#[repr(C)]
pub struct tachy_float_complex {
    /// The real part.
    pub x: f32,
    /// The imaginary part.
    pub y: f32,
}

/// Laid out as `double _Complex` and `std::complex<double>` are.
#[repr(C)]
pub struct tachy_double_complex {
    /// The real part.
    pub x: f64,
    /// The imaginary part.
    pub y: f64,
}

/// What `op(A)` means.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum tachy_operation {
    /// `A`.
    none = 111,
    /// Its transpose.
    transpose = 112,
    /// Its conjugate transpose.
    conjugate_transpose = 113,
}

/// The triangle of a matrix that is stored. The other one is neither read nor written.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum tachy_fill {
    /// The diagonal and what is above it.
    upper = 121,
    /// The diagonal and what is below it.
    lower = 122,
    /// Both, which no routine takes.
    full = 123,
}

/// The diagonal of a triangular matrix.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum tachy_diagonal {
    /// It is as stored.
    non_unit = 131,
    /// It is all ones, and is not read.
    unit = 132,
}

/// The side of a product on which its symmetric, triangular or diagonal matrix is.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum tachy_side {
    /// On the left, so it is `m` by `m`.
    left = 141,
    /// On the right, so it is `n` by `n`.
    right = 142,
    /// Both, which no routine takes.
    both = 143,
}

/// Where rocBLAS would look for scalars and results. Here a pointer says where it lives, so either kind always works.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum tachy_pointer_mode {
    /// In host memory; the default.
    host = 0,
    /// In device memory.
    device = 1,
}

/// Whether results may vary from run to run. They never do; the mode shows only in the logs.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum tachy_atomics_mode {
    /// They may not.
    not_allowed = 0,
    /// They may; the default.
    allowed = 1,
}

/// How rocBLAS would choose a kernel for `gemm_ex`. It is logged and otherwise ignored, as are the index and flags.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum tachy_gemm_algo {
    /// By itself.
    standard = 0,
    /// By `solution_index`.
    solution_index = 1,
}

/// The `flags` of `gemm_ex`.
#[repr(C)]
pub enum tachy_gemm_flags {
    /// No flag.
    none = 0,
}
