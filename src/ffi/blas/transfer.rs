//! Copies of vectors and matrices. Either side may be any kind of pointer, so a getter is its setter.

use std::ffi::c_void;

use super::state::{find_stream, tachy_stream};
use super::types::tachy_int;
use crate::error::{Result, Status, error};
use crate::ffi::boundary::guard;
use crate::handle::pointers;
use crate::kernel::Runs;

/// What the header calls the rows, the columns, and the source and the destination, each with its step.
type Names = ([&'static str; 2], [[&'static str; 2]; 2]);

/// A vector is a matrix of one row.
const VECTOR: Names = (["1", "n"], [["x", "incx"], ["y", "incy"]]);
const MATRIX: Names = (["rows", "cols"], [["a", "lda"], ["b", "ldb"]]);

/// Copies `columns` runs of `rows` elements. `sides` are the source and the destination, each with its step.
///
/// # Safety
/// A side that is not memory of ours holds those runs. Nothing else uses either meanwhile.
unsafe fn copy(
    (size_names, side_names): Names,
    [rows, columns]: [tachy_int; 2],
    element_bytes: tachy_int,
    sides: [(*const c_void, tachy_int); 2],
) -> Result<()> {
    if rows == 0 || columns == 0 {
        return Ok(());
    }
    let sizes = [(size_names[0], rows, 0), (size_names[1], columns, 0), ("elem_size", element_bytes, 1)];
    let steps = [0, 1].map(|side| (side_names[side][1], sides[side].1, rows));
    if let Some((name, value, least)) = sizes.into_iter().chain(steps).find(|(_, value, least)| value < least) {
        return Err(error!(InvalidSize, "{name} is {value}, but must be at least {least}"));
    }
    let bytes = |elements: tachy_int| elements as usize * element_bytes as usize;
    let side = |index: usize| {
        let runs = Runs { count: columns as usize, run_bytes: bytes(rows), pitch_bytes: bytes(sides[index].1) };
        let place = pointers::resolve(sides[index].0.cast(), runs.span_bytes());
        place.map(|place| (place, runs)).map_err(|error| error.context(side_names[index][0]))
    };
    // SAFETY: `resolve` has checked a side that is ours, and the caller vouches for any other.
    unsafe { pointers::copy_runs(side(1)?, side(0)?) }
}

/// Copies `n` elements of `elem_size` bytes from `x` to `y`, with positive increments, and waits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_set_vector(
    n: tachy_int,
    elem_size: tachy_int,
    x: *const c_void,
    incx: tachy_int,
    y: *mut c_void,
    incy: tachy_int,
) -> Status {
    // SAFETY: the same promise about `x` and `y`.
    unsafe { tachy_set_vector_async(n, elem_size, x, incx, y, incy, std::ptr::null_mut()) }
}

/// The same as `tachy_set_vector`, under the name that rocBLAS gives a copy from the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_get_vector(
    n: tachy_int,
    elem_size: tachy_int,
    x: *const c_void,
    incx: tachy_int,
    y: *mut c_void,
    incy: tachy_int,
) -> Status {
    // SAFETY: the same promise about `x` and `y`.
    unsafe { tachy_set_vector(n, elem_size, x, incx, y, incy) }
}

/// Copies a column-major matrix of elements of `elem_size` bytes from `a` to `b`, and waits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_set_matrix(
    rows: tachy_int,
    cols: tachy_int,
    elem_size: tachy_int,
    a: *const c_void,
    lda: tachy_int,
    b: *mut c_void,
    ldb: tachy_int,
) -> Status {
    // SAFETY: the same promise about `a` and `b`.
    unsafe { tachy_set_matrix_async(rows, cols, elem_size, a, lda, b, ldb, std::ptr::null_mut()) }
}

/// The same as `tachy_set_matrix`, under the name that rocBLAS gives a copy from the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_get_matrix(
    rows: tachy_int,
    cols: tachy_int,
    elem_size: tachy_int,
    a: *const c_void,
    lda: tachy_int,
    b: *mut c_void,
    ldb: tachy_int,
) -> Status {
    // SAFETY: the same promise about `a` and `b`.
    unsafe { tachy_set_matrix(rows, cols, elem_size, a, lda, b, ldb) }
}

/// `tachy_set_vector` in a stream's order. Like every call on host memory, it has finished when it returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_set_vector_async(
    n: tachy_int,
    elem_size: tachy_int,
    x: *const c_void,
    incx: tachy_int,
    y: *mut c_void,
    incy: tachy_int,
    stream: tachy_stream,
) -> Status {
    // SAFETY: the caller lends `x` and `y`, each with `n` elements at its increment.
    guard(|| find_stream(stream).and_then(|_| unsafe { copy(VECTOR, [1, n], elem_size, [(x, incx), (y, incy)]) }))
}

/// `tachy_get_vector` in a stream's order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_get_vector_async(
    n: tachy_int,
    elem_size: tachy_int,
    x: *const c_void,
    incx: tachy_int,
    y: *mut c_void,
    incy: tachy_int,
    stream: tachy_stream,
) -> Status {
    // SAFETY: the same promise about `x` and `y`.
    unsafe { tachy_set_vector_async(n, elem_size, x, incx, y, incy, stream) }
}

/// `tachy_set_matrix` in a stream's order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_set_matrix_async(
    rows: tachy_int,
    cols: tachy_int,
    elem_size: tachy_int,
    a: *const c_void,
    lda: tachy_int,
    b: *mut c_void,
    ldb: tachy_int,
    stream: tachy_stream,
) -> Status {
    // SAFETY: the caller lends `a` and `b`, each with `cols` columns at its leading dimension.
    guard(|| find_stream(stream).and_then(|_| unsafe { copy(MATRIX, [rows, cols], elem_size, [(a, lda), (b, ldb)]) }))
}

/// `tachy_get_matrix` in a stream's order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_get_matrix_async(
    rows: tachy_int,
    cols: tachy_int,
    elem_size: tachy_int,
    a: *const c_void,
    lda: tachy_int,
    b: *mut c_void,
    ldb: tachy_int,
    stream: tachy_stream,
) -> Status {
    // SAFETY: the same promise about `a` and `b`.
    unsafe { tachy_set_matrix_async(rows, cols, elem_size, a, lda, b, ldb, stream) }
}
