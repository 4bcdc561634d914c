//! The few functions of BLAS that have no row in the table.

use num_complex::{Complex32, Complex64};

use crate::exports::cblas_dsdot;

#[unsafe(no_mangle)]
unsafe extern "C" fn cblas_sdsdot(n: i32, alpha: f32, x: *mut f32, incx: i32, y: *mut f32, incy: i32) -> f32 {
    // SAFETY: the caller's `x` and `y` hold `n` floats at their increments, as `cblas_dsdot` asks.
    (f64::from(alpha) + unsafe { cblas_dsdot(n, x, incx, y, incy) }) as f32
}

#[unsafe(no_mangle)]
unsafe extern "C" fn sdsdot_(n: &i32, alpha: &f32, x: *mut f32, incx: &i32, y: *mut f32, incy: &i32) -> f32 {
    // SAFETY: the same promise about `x` and `y`.
    unsafe { cblas_sdsdot(*n, *alpha, x, *incx, y, *incy) }
}

macro_rules! magnitudes {
    ($($name:ident $complex:ident $real:ident),+) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(z: &$complex) -> $real {
            z.l1_norm()
        }
    )+};
}
magnitudes!(scabs1_ Complex32 f32, dcabs1_ Complex64 f64, cblas_scabs1 Complex32 f32, cblas_dcabs1 Complex64 f64);

/// Whether two letters are the same but for their case. LAPACK takes it from BLAS.
#[unsafe(no_mangle)]
extern "C" fn lsame_(a: &u8, b: &u8) -> i32 {
    a.eq_ignore_ascii_case(b).into()
}
