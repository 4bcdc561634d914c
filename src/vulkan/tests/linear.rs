//! The linear kernels: against the reference, and in order with all else that a device does.
#![expect(unsafe_code, reason = "running kernels touches raw memory")]

use std::sync::Arc;

use super::{constrain, with_device};
use crate::diagnose::kernels::{assert_conforms, check};
use crate::error::Status;
use crate::kernel::linear::{Array, Factor, Fold, Format, Linear, LinearOp, Starts};
use crate::kernel::{Backend, DeviceKind, Expr, Kernel, Location, Memory, Runs, View};
use crate::tensor::{DType, Element};
use crate::vulkan::capabilities::Capabilities;
use crate::vulkan::interface::Shader;
use crate::vulkan::linear::Plan;

const F32: Format = Format::real(DType::F32);

macro_rules! conformance {
    ($($kernel:ident),+) => {$(
        #[test]
        fn $kernel() {
            with_device(|_| {}, |backend| assert_conforms(backend, concat!("linear ", stringify!($kernel))));
        }
    )+};
}
conformance!(
    copy, swap, scale, combine, rotate, transform, fold, dot, product, times, apply, triangular, solve, invert, rank
);

#[test]
fn conforms_when_constrained() {
    let filters = ["copy f16", "combine Apart", "transform f32", "fold Norm f32", "fold Largest bf16", "dot to f32_c"];
    with_device(constrain, |backend| {
        filters.iter().for_each(|filter| assert_conforms(backend, &format!("linear {filter}")));
        ["apply", "solve", "rank"]
            .iter()
            .for_each(|kernel| assert_conforms(backend, &format!("linear {kernel} f32_r")));
        ["to f32_r of f32_r", "to f32_c of", "to i32_r of"].iter().for_each(|types| assert_conforms(backend, types));
    });
}

#[test]
fn without_f64_it_is_moved_but_not_computed_with() {
    with_device(constrain, |backend| {
        for filter in ["linear copy f64_c batch=3", "linear swap f64_r batch=3"] {
            let report = check(backend, filter, 1, 1).unwrap();
            assert!(report.passed > 0 && report.failed.is_empty() && report.skipped.is_empty(), "{report}");
        }
        for filter in ["linear scale f64_r batch=3", "linear dot to f64_r of f32_r batch=3"] {
            let report = check(backend, filter, 1, 1).unwrap();
            assert!(report.passed == 0 && report.failed.is_empty() && report.skipped[0].reason.contains("f64"));
        }
    });
}

/// Elements in a device's memory.
struct Stored {
    memory: Arc<dyn Memory>,
    address: u64,
    format: Format,
    len: usize,
}

impl Stored {
    fn new<T: Element>(backend: &dyn Backend, values: &[T]) -> Self {
        let memory = backend.allocate(size_of_val(values)).unwrap();
        // SAFETY: the allocation is new and has this size.
        unsafe { memory.write(0, bytemuck::cast_slice(values)) }.unwrap();
        let Location::Device(address) = memory.location() else { panic!("it is on the host") };
        Self { memory, address, format: Format::real(T::DTYPE), len: values.len() }
    }

    /// A vector, or with other strides a matrix, from element `first` on.
    fn at(&self, first: usize) -> Array<'static> {
        array(self.address + (first * self.format.size()) as u64, self.format, [1, 0])
    }

    fn read<T: Element>(&self) -> Vec<T> {
        let mut values = vec![T::zeroed(); self.len];
        // SAFETY: the allocation has this size.
        unsafe { self.memory.read(0, bytemuck::cast_slice_mut(&mut values)) }.unwrap();
        values
    }
}

fn array(first: u64, format: Format, strides: [isize; 2]) -> Array<'static> {
    Array { starts: Starts::Strided { first, stride_bytes: 0 }, format, strides, conjugate: false }
}

/// `y += alpha x`.
fn axpy<'a>(m: usize, alpha: Factor, x: Array<'a>, y: Array<'a>) -> Linear<'a> {
    Linear { batch: 1, m, n: 1, op: LinearOp::Combine { alpha, a: x, beta: Factor::ONE, b: y, out: y } }
}

fn gemm<'a>([batch, m, n, k]: [usize; 4], [a, b, out]: [Array<'a>; 3]) -> Linear<'a> {
    Linear { batch, m, n, op: LinearOp::Product { k, alpha: Factor::ONE, a, b, beta: Factor::ZERO, c: out, out } }
}

/// Enqueues a kernel whose arrays lie in live `Stored` values. It waits only if the kernel needs a workspace.
fn enqueue(backend: &dyn Backend, linear: Linear) {
    let bytes = backend.plan_linear(&linear).unwrap().workspace_bytes;
    let workspace = (bytes > 0).then(|| Stored::new(backend, &vec![0u8; bytes]));
    // SAFETY: each test's arrays lie inside its allocations, whose ends wait for the kernel.
    unsafe { backend.enqueue(&linear, workspace.as_ref().map_or(0, |workspace| workspace.address)) }.unwrap();
}

#[test]
fn a_thousand_calls_take_few_submissions_and_only_the_barriers_they_need() {
    with_device(
        |_| {},
        |backend| {
            let (x, y) = (Stored::new(backend, &[1f32; 8]), Stored::new(backend, &[0f32; 8000]));
            (0..1000).for_each(|call| enqueue(backend, axpy(8, Factor::ONE, x.at(0), y.at(8 * call))));
            assert_eq!(backend.stream.counts(), [3, 0]);
            assert_eq!((y.read::<f32>(), backend.stream.counts()), (vec![1.0; 8000], [4, 0]));

            // Each submission starts with a barrier of its own.
            (0..1000).for_each(|_| enqueue(backend, axpy(8, Factor::ONE, x.at(0), y.at(0))));
            assert_eq!((y.read::<f32>()[7], backend.stream.counts()), (1001.0, [8, 996]));
        },
    );
}

#[test]
fn barriers_follow_lists_backward_strides_and_stored_factors() {
    with_device(
        |_| {},
        |backend| {
            let x = Stored::new(backend, &[2f32; 64]);
            let addresses = [x.address + 4 * 40, x.address + 4 * 20];
            let listed =
                |offset_bytes| Array { starts: Starts::Listed { addresses: &addresses, offset_bytes }, ..x.at(0) };
            let backward = |first| Array { strides: [-2, 0], ..x.at(first) };
            let stored = |at: u64| Factor::Stored { address: x.address + 4 * at, format: F32 };
            let scale = |batch, alpha, x| Linear { batch, m: 4, n: 1, op: LinearOp::Scale { alpha, x } };
            for (second, waits) in [
                (scale(2, Factor::ONE, listed(0)), false),
                (scale(2, Factor::ONE, listed(-4)), true),
                (scale(1, Factor::ONE, backward(26)), false),
                (scale(1, Factor::ONE, backward(25)), true),
                (scale(1, stored(20), x.at(0)), false),
                (scale(1, stored(19), x.at(0)), true),
                (axpy(4, Factor::ZERO, x.at(16), x.at(0)), false),
                (axpy(4, Factor::ONE, x.at(13), x.at(0)), true),
            ] {
                let [_, before] = backend.stream.counts();
                [scale(1, Factor::ONE, x.at(16)), second].into_iter().for_each(|linear| enqueue(backend, linear));
                assert_eq!(backend.stream.counts()[1] - before, usize::from(waits), "{second:?}");
                backend.synchronize().unwrap();
            }
        },
    );
}

#[test]
fn all_else_that_a_device_does_follows_its_kernels() {
    with_device(
        |_| {},
        |backend| {
            let (x, y) = (Stored::new(backend, &[1f32; 4]), Stored::new(backend, &[0f32; 8]));
            let add = || enqueue(backend, axpy(4, Factor::ONE, x.at(0), y.at(0)));
            let [from, to] = [0, 1].map(|buffer| View::dense(buffer, DType::F32, &[4]));
            let (mut schedule, mut seen) =
                (backend.prepare(&[Kernel::map(Expr::copy_of(from), to)]).unwrap(), [0f32; 4]);
            // SAFETY: every range lies inside its allocation.
            unsafe {
                add();
                x.memory.write(0, bytemuck::cast_slice(&[10f32; 4])).unwrap();
                add();
                y.memory.copy_from(16, &*y.memory, 0, 16).unwrap();
                add();
                let buffers = [y.memory.location(), Location::Host(seen.as_mut_ptr().cast())];
                schedule.run(&buffers, Location::Device(0), None).unwrap();
            }
            assert_eq!(seen, [21.0; 4]);

            // A factor that an earlier kernel is yet to write.
            let op = LinearOp::Fold { fold: Fold::Sum, x: y.at(4), out: x.at(3) };
            enqueue(backend, Linear { batch: 1, m: 4, n: 1, op });
            enqueue(backend, axpy(3, Factor::Stored { address: x.address + 12, format: F32 }, x.at(0), y.at(0)));
            let [before, _] = backend.stream.counts();
            drop(x);
            assert_eq!(backend.stream.counts()[0], before + 1);
            assert_eq!(y.read::<f32>(), [461.0, 461.0, 461.0, 21.0, 11.0, 11.0, 11.0, 11.0]);
        },
    );
}

#[test]
fn threads_share_a_stream() {
    let work = |backend: &dyn Backend, step: f32| {
        let (x, y) = (Stored::new(backend, &[step; 300]), Stored::new(backend, &[0f32; 300]));
        for round in 1..=10 {
            (0..30).for_each(|_| enqueue(backend, axpy(300, Factor::ONE, x.at(0), y.at(0))));
            assert_eq!(y.read::<f32>(), [step * 30.0 * round as f32; 300]);
        }
    };
    with_device(constrain, |backend| {
        std::thread::scope(|scope| (1..5).for_each(|step| drop(scope.spawn(move || work(backend, step as f32)))));
    });
}

#[test]
fn a_deep_tiled_product_stays_accurate() {
    const K: usize = 140_000;
    with_device(
        |_| {},
        |backend| {
            let tiled = |x: &Stored, out: &Stored| {
                let (x, out) = (Array { strides: [0, 0], ..x.at(0) }, Array { strides: [1, 20], ..out.at(0) });
                let linear = gemm([1, 20, 20, K], [x, x, out]);
                assert_eq!(backend.plan_linear(&linear).unwrap().strategy, "tiled_split_k");
                enqueue(backend, linear);
            };
            let (out, exact) = (Stored::new(backend, &[0f32; 400]), f64::from(0.3f32).powi(2) * K as f64);
            tiled(&Stored::new(backend, &[0.3f32]), &out);
            let error = |sum: &f32| (f64::from(*sum) / exact - 1.0).abs() / f64::from(f32::EPSILON);
            assert!(out.read::<f32>().iter().all(|sum| error(sum) < 64.0), "{}", error(&out.read()[0]));
            let out = Stored::new(backend, &[0i32; 400]);
            tiled(&Stored::new(backend, &[-127i8]), &out);
            assert_eq!(out.read::<i32>(), [(127 * 127i32).wrapping_mul(K as i32); 400]);
        },
    );
}

#[test]
fn the_largest_sizes_stay_within_the_limits() {
    const MOST: usize = i32::MAX as usize;
    let capabilities = Capabilities::least(DeviceKind::DiscreteGpu);
    let shapes =
        [[1, 1, 1, MOST], [1, 40, 1, MOST], [1, 20, 20, MOST], [1, MOST, 2, 3], [1, 3, MOST, 1], [MOST, 2, 2, 2]];
    for shape in shapes.into_iter().chain([[1, 40_000, 40_000, 40_000]]) {
        let x = array(1 << 40, F32, [1, 1 << 31]);
        let plan = Plan::new(&gemm(shape, [x; 3]), &capabilities).unwrap();
        assert!(plan.summary().workspace_bytes <= 256 << 20, "{shape:?}");
        let mut outputs = 0;
        for round in plan.rounds(0, 1) {
            outputs += round.shape.batch * round.shape.m * round.shape.n;
            for pass in plan.passes(&round).unwrap() {
                // Without unrolling, a tile's loop turns once for each step of the depth.
                let (depth, tiled) = (pass.params.part_depth, pass.module.shader == Shader::LinearTiles);
                let turns = if tiled { depth + depth / 4 } else { 2 * (depth >> pass.params.team_log) };
                assert!(turns < 65_535 && pass.group_work <= capabilities.submission_work, "{shape:?}: {turns}");
            }
        }
        assert_eq!(outputs, shape[..3].iter().product::<usize>());
    }
    let x = array(0, F32, [1, 1]);
    let refusal = Plan::new(&gemm([1, 1, 1, MOST + 1], [x; 3]), &capabilities).err().unwrap();
    assert_eq!(refusal.status(), Status::InvalidSize);
}

#[test]
fn runs_are_copied_together_and_leave_their_gaps_alone() {
    const SIZE: usize = 8000;
    with_device(
        |capabilities| capabilities.staging_bytes = 256,
        |backend| {
            let (mut rng, mut model) = (fastrand::Rng::with_seed(1), vec![0u8; SIZE]);
            let stored = Stored::new(backend, &model);
            for turn in 0..60 {
                let unit = [1, 2, 4, 16][turn % 4];
                let run_bytes = unit * rng.usize(1..=20);
                let pitch_bytes = run_bytes + unit * rng.usize(..4);
                let (runs, offset) = (Runs { count: rng.usize(1..=20), run_bytes, pitch_bytes }, unit * rng.usize(..9));
                let (mut bytes, mut found) = (vec![0; runs.count * run_bytes], vec![0; runs.count * run_bytes]);
                rng.fill(&mut bytes);
                let [before, _] = backend.stream.counts();
                // SAFETY: the runs lie inside the allocation.
                unsafe {
                    stored.memory.write_runs(offset, runs, &bytes).unwrap();
                    stored.memory.read_runs(offset, runs, &mut found).unwrap();
                }
                assert!(backend.stream.counts()[0] - before <= 2 * bytes.len().div_ceil(128));
                for (index, run) in bytes.chunks(run_bytes).enumerate() {
                    model[offset + index * pitch_bytes..][..run_bytes].copy_from_slice(run);
                }
                assert!(found == bytes && stored.read::<u8>() == model, "{runs:?} at {offset}");
            }
        },
    );
}
