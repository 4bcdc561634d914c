//! Repeated predictions and small BLAS calls allocate nothing, on any thread.
//!
//! The count is the whole process's, so this file has a single test and nothing runs beside it.
#![expect(unsafe_code, reason = "a global allocator, and the C interface")]

mod common;

use std::alloc::{GlobalAlloc, Layout, System};
use std::collections::BTreeSet;
use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicUsize, Ordering};

use common::{Model, open, random, vulkan};
use tachy::{DType, ExecutorOptions, Handle, Input, MAX_RANK, Output, Tensor};

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Ordering::Relaxed);
        // SAFETY: the caller's contract is passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// How often `predict` allocates in 1,000 calls that follow the first two.
fn allocations(mut predict: impl FnMut(usize)) -> usize {
    (0..2).for_each(&mut predict);
    let before = ALLOCATIONS.load(Ordering::Relaxed);
    (0..1000).for_each(predict);
    ALLOCATIONS.load(Ordering::Relaxed) - before
}

const OUTPUT_BYTES: usize = 2 * 3 * 4;

/// Every kind of kernel. The first convolution is large enough to be shared between threads.
fn model() -> Model {
    let nodes = "c = Conv x f32[16,8,3,3]{0.1,-0.1,0.05} f32[16] pads=[1,1,1,1]; r = Relu c;
        p = MaxPool r kernel_shape=[2,2] strides=[4,4]; d = Conv p f32[16,1,2,2]{0.1} group=16;
        a = GlobalAveragePool d; f = Flatten a; m = Gemm f f32[16,8]{0.1,0.2,0.3}; s = Softmax m;
        y = Gather s [7,0,2] axis=1";
    Model::new(17).inputs("x").nodes(nodes).outputs("y")
}

/// Sequences of two inputs that predictions take in turn: the same shape, then two shapes.
fn sequences() -> [[Tensor; 2]; 2] {
    [[1, 1], [1, 2]].map(|batches| batches.map(|batch| random(&[batch, 8, 12, 12], 1)))
}

fn check_rust(handle: &Handle, subject: &str) {
    let mut executor = model().executor(handle, &ExecutorOptions::default()).unwrap();
    for inputs in sequences() {
        let steps = executor.plan(&[(&inputs[0]).into()]).unwrap().steps;
        let kinds: BTreeSet<_> = steps.iter().filter_map(|step| step.kernel.split(' ').next()).collect();
        assert_eq!(kinds, ["map", "conv", "pool", "depthwise", "reduce", "gemm", "normalize", "gather"].into());

        let mut result = [0.0f32; OUTPUT_BYTES / 4];
        let on_host = allocations(|call| {
            executor.predict_into(&[(&inputs[call % 2]).into()], &mut [Output::new(&mut result)]).unwrap();
        });
        let [mut x, mut y] = [inputs[1].bytes().len(), OUTPUT_BYTES].map(|bytes| handle.allocate(bytes).unwrap());
        x.write(0, inputs[1].bytes()).unwrap();
        let on_device = allocations(|call| {
            let input = Input::on_device(DType::F32, inputs[call % 2].dims(), &x);
            executor.predict_into(&[input], &mut [Output::on_device(&mut y)]).unwrap();
        });
        let in_turn = allocations(|call| {
            let (input, output) = match call % 2 {
                0 => ((&inputs[0]).into(), Output::on_device(&mut y)),
                _ => (Input::on_device(DType::F32, inputs[0].dims(), &x), Output::new(&mut result)),
            };
            executor.predict_into(&[input], &mut [output]).unwrap();
        });
        let left_out = allocations(|call| {
            executor.predict_into(&[(&inputs[call % 2]).into()], &mut []).unwrap();
        });
        assert_eq!([on_host, on_device, in_turn, left_out], [0; 4], "{subject}, {inputs:?}");
    }
}

/// A smaller plan's first run finds all its memory there, and the report counts what a GPU stages.
fn check_shared_memory(handle: &Handle) {
    let model = Model::new(17).inputs("x").nodes("a = Neg x; b = Neg a").outputs("a b");
    let mut executor = model.executor(handle, &ExecutorOptions::default()).unwrap();
    let allocated = [1024, 512].map(|len| {
        let (x, mut b) = (random(&[len], 1), vec![0.0f32; len]);
        let working_bytes = executor.plan(&[(&x).into()]).unwrap().working_bytes;
        if handle.device().id != "cpu" {
            assert_eq!(working_bytes, 2 * 3 * x.bytes().len(), "two copies of three tensors");
        }
        let before = ALLOCATIONS.load(Ordering::Relaxed);
        executor.predict_into(&[(&x).into()], &mut [Output::new(&mut b).named("b")]).unwrap();
        assert_eq!(bytemuck::cast_slice::<_, u8>(&b), x.bytes());
        ALLOCATIONS.load(Ordering::Relaxed) > before
    });
    assert_eq!(allocated, [true, false]);
}

type Object = *mut c_void;

#[repr(C)]
struct HandleOptions(usize, *const c_char, usize, [*const c_void; 3]);

#[repr(C)]
struct CTensor {
    name: *const c_char,
    datatype: c_int,
    rank: usize,
    dims: [i64; MAX_RANK],
    data: *mut u8,
    bytes: usize,
    row_stride_bytes: usize,
}

impl CTensor {
    fn f32(dims: &[usize], data: *mut u8, bytes: usize) -> Self {
        let padded = std::array::from_fn(|axis| dims.get(axis).map_or(0, |&size| size as i64));
        Self { name: null(), datatype: 151, rank: dims.len(), dims: padded, data, bytes, row_stride_bytes: 0 }
    }
}

unsafe extern "C" {
    fn tachy_create_handle_with_options(options: &HandleOptions, handle: &mut Object) -> c_int;
    fn tachy_load_program_from_memory(_: Object, _: *const u8, _: usize, _: *const c_char, _: &mut Object) -> c_int;
    fn tachy_create_executor(handle: Object, program: Object, options: *const c_void, executor: &mut Object) -> c_int;
    fn tachy_predict_into(_: Object, _: &CTensor, _: usize, _: &mut CTensor, _: usize, _: *mut f64) -> c_int;
    fn tachy_malloc(handle: Object, pointer: &mut *mut u8, bytes: usize) -> c_int;
    fn tachy_memcpy(handle: Object, destination: *mut u8, source: *const u8, bytes: usize) -> c_int;
    fn tachy_free(handle: Object, pointer: *mut u8) -> c_int;
    fn tachy_destroy_executor(executor: Object) -> c_int;
    fn tachy_destroy_program(program: Object) -> c_int;
    fn tachy_destroy_handle(handle: Object) -> c_int;
}

fn check_c(device: &str, threads: usize, subject: &str) {
    let (device, file) = (CString::new(device).unwrap(), model().bytes());
    let options = HandleOptions(size_of::<HandleOptions>(), device.as_ptr(), threads, [null(); 3]);
    let ok = |status: c_int| assert_eq!(status, 0, "{subject}");
    let [mut handle, mut program, mut executor] = [null_mut(); 3];
    // SAFETY: the calls follow the header, and every buffer outlives them.
    unsafe {
        ok(tachy_create_handle_with_options(&options, &mut handle));
        ok(tachy_load_program_from_memory(handle, file.as_ptr(), file.len(), null(), &mut program));
        ok(tachy_create_executor(handle, program, null(), &mut executor));
        for inputs in sequences() {
            let (values, mut result) = (inputs[1].bytes(), [0.0f32; OUTPUT_BYTES / 4]);
            let [mut x, mut y] = [null_mut(); 2];
            ok(tachy_malloc(handle, &mut x, values.len()));
            ok(tachy_malloc(handle, &mut y, OUTPUT_BYTES));
            ok(tachy_memcpy(handle, x, values.as_ptr(), values.len()));
            let counts = [(values.as_ptr().cast_mut(), result.as_mut_ptr().cast()), (x, y)].map(|(x, y)| {
                allocations(|call| {
                    let input = CTensor::f32(inputs[call % 2].dims(), x, values.len());
                    ok(tachy_predict_into(executor, &input, 1, &mut CTensor::f32(&[], y, OUTPUT_BYTES), 1, null_mut()));
                })
            });
            assert_eq!(counts, [0, 0], "{subject} from C, {inputs:?}");
            [x, y].into_iter().for_each(|pointer| ok(tachy_free(handle, pointer)));
        }
        ok(tachy_destroy_executor(executor));
        ok(tachy_destroy_program(program));
        ok(tachy_destroy_handle(handle));
    }
}

type Reals = *mut f32;

unsafe extern "C" {
    fn tachy_snrm2(_: Object, n: i32, x: Reals, incx: i32, result: Reals) -> c_int;
    fn tachy_isamax(_: Object, n: i32, x: Reals, incx: i32, result: Reals) -> c_int;
    fn tachy_cdotc(_: Object, n: i32, x: Reals, incx: i32, y: Reals, incy: i32, result: Reals) -> c_int;
    fn tachy_saxpy(_: Object, n: i32, alpha: &f32, x: Reals, incx: i32, y: Reals, incy: i32) -> c_int;
    fn tachy_sscal_strided_batched(_: Object, n: i32, _: &f32, x: Reals, incx: i32, _: i64, batch_count: i32) -> c_int;
    #[rustfmt::skip]
    fn tachy_sgemv(
        _: Object,
        _: c_int,
        m: i32,
        n: i32,
        _: &f32,
        a: Reals,
        _: i32,
        x: Reals,
        _: i32,
        _: &f32,
        y: Reals,
        _: i32,
    ) -> c_int;
    #[rustfmt::skip]
    fn tachy_sgemm(
        _: Object,
        _: c_int,
        _: c_int,
        m: i32,
        n: i32,
        k: i32,
        _: &f32,
        a: Reals,
        _: i32,
        b: Reals,
        _: i32,
        _: &f32,
        c: Reals,
        _: i32,
    ) -> c_int;
}

fn check_blas(threads: usize) {
    const REALS: usize = 32 * 32;
    let options = HandleOptions(size_of::<HandleOptions>(), c"cpu".as_ptr(), threads, [null(); 3]);
    let (mut handle, mut ours, mut own) = (null_mut(), null_mut(), vec![0.5f32; 2 * REALS]);
    // SAFETY: the calls follow the header, and `x` and `y` each hold `REALS`.
    unsafe {
        assert_eq!(tachy_create_handle_with_options(&options, &mut handle), 0);
        assert_eq!(tachy_malloc(handle, &mut ours, 8 * REALS), 0);
        assert_eq!(tachy_memcpy(handle, ours, own.as_ptr().cast(), 8 * REALS), 0);
        for x in [own.as_mut_ptr(), ours.cast()] {
            let y = x.add(REALS);
            let calls: [(&str, &dyn Fn() -> c_int); 8] = [
                ("snrm2", &|| tachy_snrm2(handle, 1000, x, 1, y)),
                ("isamax", &|| tachy_isamax(handle, 300, x, 3, y)),
                ("cdotc", &|| tachy_cdotc(handle, 100, x, -2, x, 1, y)),
                ("saxpy", &|| tachy_saxpy(handle, 1000, &2.0, x, 1, y, 1)),
                ("sscal_strided_batched", &|| tachy_sscal_strided_batched(handle, 10, &-1.0, y, 1, 10, 20)),
                ("sgemv", &|| tachy_sgemv(handle, 112, 32, 32, &1.0, x, 32, x, 1, &0.0, y, 1)),
                ("sgemm", &|| tachy_sgemm(handle, 111, 111, 8, 8, 8, &1.0, x, 8, x, 8, &0.0, y, 8)),
                ("sgemm, transposed", &|| tachy_sgemm(handle, 112, 112, 31, 32, 32, &1.0, x, 32, x, 32, &1.0, y, 32)),
            ];
            for (name, call) in calls {
                assert_eq!(allocations(|_| assert_eq!(call(), 0, "{name}")), 0, "{name} with {threads} threads");
            }
        }
        assert_eq!((tachy_free(handle, ours), tachy_destroy_handle(handle)), (0, 0));
    }
}

/// Planning allocates, so the count shows which shapes kept their plan.
fn check_plan_cache() {
    let options = ExecutorOptions { max_plans: 2, ..Default::default() };
    let mut executor = model().executor(&open("cpu", 1).unwrap(), &options).unwrap();
    let (inputs, mut result) = ([6, 7, 8].map(|size| random(&[1, 8, 6, size], 1)), [0.0f32; 3]);
    let planned = [0, 1, 0, 2, 0, 1].map(|index| {
        let before = ALLOCATIONS.load(Ordering::Relaxed);
        executor.predict_into(&[(&inputs[index]).into()], &mut [Output::new(&mut result)]).unwrap();
        ALLOCATIONS.load(Ordering::Relaxed) > before
    });
    assert_eq!(planned, [true, true, false, true, false, true], "the plan least recently used goes first");
}

#[test]
fn only_planning_allocates() {
    for (device, threads) in [("cpu", 1), ("cpu", 2)].into_iter().chain(vulkan().map(|_| ("vulkan", 1))) {
        let subject = format!("{device} with {threads} threads");
        check_rust(&open(device, threads).unwrap(), &subject);
        check_c(device, threads, &subject);
        check_shared_memory(&open(device, threads).unwrap());
    }
    [1, 2].into_iter().for_each(check_blas);
    check_plan_cache();
}
