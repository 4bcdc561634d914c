//! BLAS calls record what they write while a trace is open. Only C can make them.
#![expect(unsafe_code, reason = "calls the C interface")]

mod common;

use std::ffi::{CString, c_char, c_void};
use std::ptr::null_mut;

use tachy::Status;
use tachy::trace::Reader;

type Handle = *mut c_void;
type Floats = *mut f32;

const NONE: i32 = 111;
const UPPER: i32 = 121;

#[repr(C)]
struct HandleOptions(usize, *const c_char, usize, [*const c_void; 3]);

unsafe extern "C" {
    fn tachy_create_handle_with_options(options: &HandleOptions, handle: &mut Handle) -> Status;
    fn tachy_destroy_handle(handle: Handle) -> Status;
    fn tachy_trace_create(handle: Handle, path: *const c_char) -> Status;
    fn tachy_trace_close(handle: Handle) -> Status;
    fn tachy_malloc(handle: Handle, pointer: &mut Floats, bytes: usize) -> Status;
    fn tachy_free(handle: Handle, pointer: Floats) -> Status;
    fn tachy_memcpy(handle: Handle, to: Floats, from: Floats, bytes: usize) -> Status;
    fn tachy_saxpy(handle: Handle, n: i32, alpha: Floats, x: Floats, incx: i32, y: Floats, incy: i32) -> Status;
    fn tachy_ccopy(handle: Handle, n: i32, x: Floats, incx: i32, y: Floats, incy: i32) -> Status;
    fn tachy_sswap_batched(handle: Handle, n: i32, x: &[Floats; 3], _: i32, y: &[Floats; 3], _: i32, _: i32) -> Status;
    fn tachy_sdot(handle: Handle, n: i32, x: Floats, incx: i32, y: Floats, incy: i32, result: &mut f32) -> Status;
    fn tachy_srotg(handle: Handle, a: Floats, b: Floats, c: Floats, s: Floats) -> Status;
    fn tachy_ssyr(handle: Handle, uplo: i32, n: i32, alpha: &f32, x: Floats, incx: i32, a: Floats, lda: i32) -> Status;
    #[rustfmt::skip]
    fn tachy_sgemm(
        handle: Handle,
        transa: i32,
        transb: i32,
        m: i32,
        n: i32,
        k: i32,
        alpha: &f32,
        a: Floats,
        lda: i32,
        b: Floats,
        ldb: i32,
        beta: &f32,
        c: Floats,
        ldc: i32,
    ) -> Status;
}

/// Makes the calls on memory that holds 0, 1, 2 and so on, and gives the bits that it holds then.
fn make_calls(device: &str, trace: Option<&str>) -> Vec<u32> {
    const LEN: usize = 1000;
    let (device, path) = (CString::new(device).unwrap(), trace.map(|path| CString::new(path).unwrap()));
    let options = HandleOptions(size_of::<HandleOptions>(), device.as_ptr(), 0, [std::ptr::null(); 3]);
    let (mut handle, mut memory, mut dot) = (null_mut(), null_mut(), 0.0);
    let mut values = Vec::from_iter((0..LEN).map(|at| if at < 100 { at as f32 } else { 1.0 / at as f32 }));
    let ok = |status| assert_eq!(status, Status::Success);
    // SAFETY: the declarations are the header's, and every array lies inside the allocation.
    unsafe {
        ok(tachy_create_handle_with_options(&options, &mut handle));
        ok(tachy_malloc(handle, &mut memory, 4 * LEN));
        ok(tachy_memcpy(handle, memory, values.as_mut_ptr(), 4 * LEN));
        path.iter().for_each(|path| ok(tachy_trace_create(handle, path.as_ptr())));
        let at = |index: usize| memory.wrapping_add(index);
        ok(tachy_sgemm(handle, NONE, NONE, 2, 3, 1, &1.0, at(1), 2, at(5), 1, &0.0, at(10), 4));
        ok(tachy_saxpy(handle, 3, at(0), at(1), 1, at(20), 1));
        ok(tachy_saxpy(handle, 3, at(2), at(1), 1, at(20), -3));
        ok(tachy_saxpy(handle, 3, at(2), at(1), 1, at(25), 0));
        ok(tachy_ccopy(handle, 2, at(4), 1, at(30), -2));
        ok(tachy_sswap_batched(handle, 2, &[at(47), at(40), at(42)], 1, &[at(50), at(52), at(54)], 1, 3));
        ok(tachy_sdot(handle, 3, at(1), 1, at(1), 1, &mut dot));
        ok(tachy_ssyr(handle, UPPER, 2, &1.0, at(1), 1, at(60), 3));
        ok(tachy_srotg(handle, at(3), at(4), at(8), at(9)));
        ok(tachy_sgemm(handle, NONE, NONE, 3, 3, 200, &0.3, at(100), 3, at(101), 200, &0.7, at(900), 3));
        path.iter().for_each(|_| ok(tachy_trace_close(handle)));
        ok(tachy_memcpy(handle, values.as_mut_ptr(), memory, 4 * LEN));
        ok(tachy_free(handle, memory));
        ok(tachy_destroy_handle(handle));
    }
    values.into_iter().map(f32::to_bits).collect()
}

#[test]
fn every_output_is_recorded_in_its_logical_shape_and_no_bit_changes() {
    let expected: [(&str, &[usize], &[f32]); 12] = [
        ("sgemm.C", &[2, 3], &[5.0, 6.0, 7.0, 10.0, 12.0, 14.0]),
        ("saxpy.y", &[3], &[28.0, 27.0, 26.0]),
        ("saxpy.y", &[3], &[37.0, 37.0, 37.0]),
        ("ccopy.y", &[2, 2], &[4.0, 5.0, 6.0, 7.0]),
        ("sswap_batched.x", &[3, 2], &[50.0, 51.0, 52.0, 53.0, 54.0, 55.0]),
        ("sswap_batched.y", &[3, 2], &[47.0, 48.0, 40.0, 41.0, 42.0, 43.0]),
        ("sdot.result", &[], &[14.0]),
        ("ssyr.A", &[2, 2], &[61.0, 65.0, 0.0, 68.0]),
        ("srotg.a", &[], &[5.0]),
        ("srotg.b", &[], &[5.0 / 3.0]),
        ("srotg.c", &[], &[0.6]),
        ("srotg.s", &[], &[0.8]),
    ];
    for handle in common::handles() {
        let (folder, device) = (tempfile::tempdir().unwrap(), &handle.device().id);
        let path = folder.path().join("blas.trace");
        assert_eq!(make_calls(device, path.to_str()), make_calls(device, None));
        let reader = Reader::open(&path).unwrap();
        assert_eq!(reader.records.len(), expected.len() + 1);
        for (record, (name, dims, values)) in reader.records.iter().zip(expected) {
            let tensor = reader.read(record).unwrap();
            assert_eq!((record.name.as_str(), tensor.dims(), tensor.values().unwrap()), (name, dims, values));
            assert!(!record.kernel.is_empty());
        }
    }
}
