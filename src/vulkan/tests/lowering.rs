//! What is decided before any call to Vulkan. These need no device.

use crate::error::Status;
use crate::kernel::{Body, DeviceKind, Expr, Kernel, Matrix, Op, PANEL, View};
use crate::tensor::DType;
use crate::vulkan::capabilities::Capabilities;
use crate::vulkan::{dispatches, lower};

fn large_gpu() -> Capabilities {
    Capabilities::least(DeviceKind::DiscreteGpu)
}

/// Adds `constant` to the `len` elements from `from` on, into those from `to` on, all in one buffer.
fn add(dtype: DType, [from, to, len]: [usize; 3], constant: f64) -> Kernel {
    let part = |offset| View { offset, ..View::dense(0, dtype, &[len]) };
    let mut expr = Expr::copy_of(part(from));
    expr.apply_constant(Op::Add, 0, constant);
    Kernel::map(expr, part(to))
}

/// Each of its tensors has a buffer of its own, from `buffer` on.
fn product(buffer: usize, [m, n, k]: [usize; 3]) -> Kernel {
    let b = Matrix::Packed(View::dense(buffer + 1, DType::F32, &[n.div_ceil(PANEL), k, PANEL]));
    let body = Body::Gemm { a: View::dense(buffer, DType::F32, &[m, k]), b };
    Kernel::plain(body, View::dense(buffer + 2, DType::F32, &[m, n]))
}

fn barriers(kernels: &[Kernel]) -> Vec<bool> {
    let passes = lower::passes(kernels, &large_gpu()).unwrap();
    dispatches::plan(&passes, &large_gpu()).iter().map(|dispatch| dispatch.after_barrier).collect()
}

#[test]
fn only_steps_that_share_bytes_wait() {
    let places = [[0, 8, 8], [0, 16, 8], [16, 24, 8], [32, 40, 8], [48, 32, 8]];
    assert_eq!(barriers(&places.map(|place| add(DType::F32, place, 1.0))), [false, false, true, false, true]);
}

#[test]
fn steps_that_share_only_scratch_memory_wait() {
    let split = [16, 16, 4096];
    assert_eq!(barriers(&[product(0, split), product(3, split)]), [false, true, true, true]);
}

#[test]
fn dispatches_cover_every_group_within_the_limits() {
    let capabilities = Capabilities { submission_work: 1 << 33, ..large_gpu() };
    let kernels = [add(DType::F32, [0, 1 << 27, 1 << 27], 1.0), product(1, [4096; 3])];
    let passes = lower::passes(&kernels, &capabilities).unwrap();
    let mut covered = vec![0; passes.len()];
    for submission in dispatches::submissions(&dispatches::plan(&passes, &capabilities)) {
        let mut work = 0;
        for dispatch in submission {
            assert!(dispatch.groups.start == covered[dispatch.pass] && dispatch.groups.len() <= 65_535);
            covered[dispatch.pass] = dispatch.groups.end;
            work += dispatch.groups.len() as u64 * passes[dispatch.pass].group_work;
        }
        assert!(work <= capabilities.submission_work);
    }
    assert!(covered.iter().eq(passes.iter().map(|pass| &pass.groups)));
    assert!(covered[0] > 65_535);
}

#[test]
fn sizes_and_constants_do_not_make_new_pipelines() {
    let adds = [add(DType::F32, [0, 64, 64], 1.0), add(DType::F32, [400, 4000, 1000], 2.0)];
    for kernels in [adds, [product(0, [2048, 1024, 64]), product(0, [3071, 768, 100])]] {
        let passes = lower::passes(&kernels, &large_gpu()).unwrap();
        assert!(passes[0].module == passes[1].module && passes[0].constants == passes[1].constants);
    }
}

#[test]
fn refusals_name_the_cause_and_the_step() {
    let mut half = product(0, [4, 4, 4]);
    half.body.views_mut().into_iter().for_each(|view| view.dtype = DType::F16);
    let refused = [
        (add(DType::F64, [0, 4, 4], 1.0), Status::NotImplemented, "shaderFloat64"),
        (half, Status::NotImplemented, "f16"),
        (product(0, [1 << 16, 1 << 15, 1]), Status::InvalidSize, "4 GiB"),
    ];
    for (kernel, status, cause) in refused {
        let error = lower::passes(&[add(DType::I64, [0, 4, 4], 1.0), kernel], &large_gpu()).err().unwrap();
        assert_eq!((error.status(), error.step()), (status, Some(1)));
        assert!(error.message().contains(cause), "{error}");
    }
    let error = large_gpu().disable("fp64").unwrap_err();
    assert!(error.status() == Status::InvalidValue && error.message().contains("fp64"), "{error}");
}
