//! What is decided before any call to Vulkan. These need no device.

use crate::error::Status;
use crate::kernel::{Body, DeviceKind, Expr, Kernel, Matrix, Op, PANEL, View};
use crate::tensor::DType;
use crate::vulkan::capabilities::{Capabilities, Matrices};
use crate::vulkan::interface::Variant;
use crate::vulkan::tiling::most_matrix_threads;
use crate::vulkan::{Choices, dispatches, lower};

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

fn typed(mut kernel: Kernel, dtype: DType) -> Kernel {
    kernel.body.views_mut().into_iter().for_each(|view| view.dtype = dtype);
    kernel
}

fn barriers(kernels: &[Kernel]) -> Vec<bool> {
    let passes = lower::passes(kernels, &large_gpu(), &Choices::new()).unwrap();
    dispatches::plan(&passes, &large_gpu()).iter().map(|dispatch| dispatch.after_barrier).collect()
}

#[test]
fn only_steps_that_share_bytes_wait() {
    let places = [[0, 8, 8], [0, 16, 8], [16, 24, 8], [32, 40, 8], [48, 32, 8]];
    assert_eq!(barriers(&places.map(|place| add(DType::F32, place, 1.0))), [false, false, true, false, true]);
}

#[test]
fn split_products_wait_for_each_other_only_if_their_scratch_memory_is_large() {
    let products = [0, 3, 6].map(|buffer| product(buffer, [16, 16, 1024]));
    assert_eq!(barriers(&products), [false, true, false, true, false, true]);
    let products = [0, 3].map(|buffer| product(buffer, [1024, 1024, 40_000]));
    assert_eq!(lower::passes(&products, &large_gpu(), &Choices::new()).unwrap().len(), 4);
    assert_eq!(barriers(&products).iter().filter(|&&waits| waits).count(), 3);
}

#[test]
fn dispatches_cover_every_group_within_the_limits() {
    let capabilities = Capabilities { submission_work: 1 << 33, ..large_gpu() };
    let kernels = [add(DType::F32, [0, 1 << 27, 1 << 27], 1.0), product(1, [4096; 3])];
    let passes = lower::passes(&kernels, &capabilities, &Choices::new()).unwrap();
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
    for kernels in [adds, [product(0, [4096, 4096, 64]), product(0, [8191, 2048, 100])]] {
        let passes = lower::passes(&kernels, &large_gpu(), &Choices::new()).unwrap();
        assert!(passes[0].module == passes[1].module && passes[0].constants == passes[1].constants);
    }
}

#[test]
fn every_tiling_on_offer_fits_its_device_at_any_subgroup_size() {
    let kernel = typed(product(0, [300, 200, 512]), DType::F16);
    for subgroup in [4, 8, 16, 32, 64, 128] {
        for (shape, max_threads, shared_bytes) in
            [([8; 3], 128, 16 << 10), ([8, 16, 16], 256, 32 << 10), ([16; 3], 1024, 64 << 10)]
        {
            let matrices = Matrices { halves: Some(shape), subgroup, ..Matrices::default() };
            let capabilities = Capabilities { matrices, max_threads, shared_bytes, ..large_gpu() };
            let offer = lower::offer(&kernel, &capabilities, true).unwrap().unwrap();
            assert!(max_threads < 1024 || offer.tilings[0].starts_with("matrices"), "{subgroup}: {:?}", offer.tilings);
            for tiling in offer.tilings {
                let tuning = Choices::from([(offer.product.clone(), tiling.clone())]);
                let pass = &lower::alone(&kernel, &capabilities, &tuning, true).unwrap()[0];
                let (it, has_matrices) = (pass.constants, pass.module.variant == Variant::Halves);
                assert_eq!(has_matrices, tiling.starts_with("matrices"));
                assert!(!has_matrices || it.threads as usize <= most_matrix_threads(subgroup), "{tiling}");
                // Its subgroups or invocations cover the tile exactly, and fetch whole vectors in equal shares.
                assert_eq!(it.threads * it.thread_m * it.thread_n, it.tile_m * it.tile_n * it.team, "{tiling}");
                assert!(
                    [it.tile_m, it.tile_n].iter().all(|lines| (lines * it.tile_depth).is_multiple_of(4 * it.threads))
                );
                // As gemm_matrices.glsl and gemm_scalars.glsl declare it, with gemm.comp's sums of lines.
                let (lines, strip_rows) = (it.tile_m + it.tile_n, it.tile_m / it.thread_m * shape[0] as u32);
                let words = match has_matrices {
                    true => (it.buffers * lines * (it.tile_depth + 4)).max(strip_rows * (it.tile_n + 4)),
                    false => it.buffers * it.tile_depth * (lines + 8),
                };
                let bytes = 4 * (words + lines);
                assert!(it.threads as usize <= max_threads && bytes as usize <= shared_bytes, "{tiling}");
            }
        }
    }
}

#[test]
fn small_products_fill_the_device() {
    for size in [[49, 512, 4608], [196, 256, 2304], [128, 384, 1536], [3136, 64, 64]] {
        let passes = lower::passes(&[product(0, size)], &large_gpu(), &Choices::new()).unwrap();
        assert!(passes[0].groups >= large_gpu().cores() * 3 / 4, "{size:?}: {}", passes[0].strategy());
    }
    let [a, b, out] = [0, 1, 2].map(|buffer| View::dense(buffer, DType::F32, &[10_000, 4, 4]));
    let batch = Kernel::plain(Body::Gemm { a, b: Matrix::Strided(b) }, out);
    assert_eq!(lower::passes(&[batch], &large_gpu(), &Choices::new()).unwrap()[0].groups, 10_000 / 8);
}

#[test]
fn refusals_name_the_cause_and_the_step() {
    let double = typed(product(0, [4, 4, 4]), DType::F64);
    let refused = [
        (add(DType::F64, [0, 4, 4], 1.0), Status::NotImplemented, "shaderFloat64"),
        (double, Status::NotImplemented, "not in f64"),
        (product(0, [1 << 16, 1 << 15, 1]), Status::InvalidSize, "4 GiB"),
    ];
    for (kernel, status, cause) in refused {
        let error =
            lower::passes(&[add(DType::I64, [0, 4, 4], 1.0), kernel], &large_gpu(), &Choices::new()).err().unwrap();
        assert_eq!((error.status(), error.step()), (status, Some(1)));
        assert!(error.message().contains(cause), "{error}");
    }
    let error = large_gpu().disable("fp64").unwrap_err();
    assert!(error.status() == Status::InvalidValue && error.message().contains("fp64"), "{error}");
}
