//! Copies of vectors and matrices. Either side may be any kind of pointer, so a getter is its setter.

use std::ffi::c_void;

use super::state::{find_stream, tachy_stream};
use super::types::tachy_int;
use crate::error::{Result, Status, error};
use crate::ffi::boundary::guard;
use crate::handle::pointers;
use crate::kernel::Runs;

/// Copies `columns` runs of `rows` elements. `sides` are the source and the destination, each with its step.
unsafe fn copy(size: [tachy_int; 2], element_bytes: tachy_int, sides: [(*const c_void, tachy_int); 2]) -> Result<()> {
    let [rows, columns] = size;
    if size.contains(&0) {
        return Ok(());
    }
    if rows < 0 || columns < 0 || element_bytes <= 0 || sides.iter().any(|&(_, step)| step < rows) {
        let steps = sides.map(|(_, step)| step);
        return Err(error!(
            InvalidSize,
            "{rows} by {columns} elements of {element_bytes} bytes cannot have steps {steps:?}"
        ));
    }
    let bytes = |elements: tachy_int| elements as usize * element_bytes as usize;
    let side = |index: usize, name: &str| {
        let runs = Runs { count: columns as usize, run_bytes: bytes(rows), pitch_bytes: bytes(sides[index].1) };
        let place = pointers::resolve(sides[index].0.cast(), runs.span_bytes()).map_err(|error| error.context(name));
        place.map(|place| (place, runs))
    };
    unsafe { pointers::copy_runs(side(1, "destination")?, side(0, "source")?) }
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
    unsafe { tachy_set_matrix(1, n, elem_size, x, incx, y, incy) }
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
    unsafe { tachy_set_matrix_async(1, n, elem_size, x, incx, y, incy, stream) }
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
    guard(|| find_stream(stream).and_then(|_| unsafe { copy([rows, cols], elem_size, [(a, lda), (b, ldb)]) }))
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
    unsafe { tachy_set_matrix_async(rows, cols, elem_size, a, lda, b, ldb, stream) }
}
