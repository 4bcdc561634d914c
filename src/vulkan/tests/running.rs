//! Memory, threads and accuracy: what the conformance cases do not reach.
#![expect(unsafe_code, reason = "running kernels touches raw memory")]

use std::sync::Arc;
use std::time::Duration;

use ash::vk;

use super::{constrain, is_available, with_device};
use crate::error::{Result, Status};
use crate::kernel::reference::{arithmetic, bad_index};
use crate::kernel::{Backend, Body, Expr, Geometry, Kernel, Location, Op, Slide, View, WindowOp};
use crate::program::Storage;
use crate::tensor::{DType, Element, HostMemory, Number};
use crate::vulkan::{devices, open, open_with};

pub fn on_host<T: Element>(values: &mut [T]) -> Location {
    Location::Host(values.as_mut_ptr().cast())
}

/// # Safety
/// `buffers` hold the kernel's views.
unsafe fn run_once(backend: &dyn Backend, kernel: Kernel, buffers: &[Location]) -> Result<()> {
    let mut schedule = backend.prepare(&[kernel])?;
    let scratch = backend.allocate(schedule.scratch_bytes())?;
    // SAFETY: the caller's promise.
    unsafe { schedule.run(buffers, scratch.location(), None) }
}

#[test]
fn every_listed_device_opens_and_no_other() {
    with_device(
        |_| {},
        |first| {
            let all = devices().unwrap();
            assert_eq!((first.info(), first.info().id.as_str()), (&all[0], "vulkan:0"));
            (1..all.len()).for_each(|index| assert_eq!(open(index).unwrap().info(), &all[index]));
            assert_eq!(open(all.len()).err().unwrap().status(), Status::DeviceUnavailable);
        },
    );
}

#[test]
fn an_allocation_past_the_limit_names_it() {
    with_device(
        |capabilities| capabilities.max_allocation_bytes = 5 << 20,
        |backend| {
            for bytes in [0, 1, 5 << 20] {
                let location = backend.allocate(bytes).unwrap().location();
                assert!(matches!(location, Location::Device(address) if address.is_multiple_of(64)));
            }
            for bytes in [(5 << 20) + 1, usize::MAX] {
                let error = backend.allocate(bytes).err().unwrap();
                assert!(error.status() == Status::MemoryError && error.message().contains("5242880"), "{error}");
            }
        },
    );
}

#[test]
fn weights_that_do_not_fit_are_named() {
    if is_available() {
        let backend = open_with(0, |capabilities| capabilities.max_allocation_bytes = 5 << 20).unwrap();
        let weights = Storage::owned(HostMemory::zeroed(6 << 20).unwrap());
        let backend: Arc<dyn Backend> = Arc::new(backend);
        let error = weights.device_copy(&backend, |bytes| backend.allocate(bytes)).err().unwrap();
        assert!(error.status() == Status::MemoryError && error.message().contains("weights"), "{error}");
    }
}

#[test]
fn only_a_reset_marks_the_device_as_lost() {
    with_device(
        |_| {},
        |backend| {
            let fail = |result| (backend.device.failed("vkQueueSubmit")(result).status(), backend.is_lost());
            assert_eq!(fail(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY), (Status::MemoryError, false));
            assert_eq!(fail(vk::Result::ERROR_DEVICE_LOST), (Status::DeviceLost, true));
            assert_eq!(fail(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY), (Status::MemoryError, true));
        },
    );
}

#[test]
fn copies_of_many_pieces_match_the_hosts() {
    const SIZE: usize = 1000;
    with_device(
        |capabilities| capabilities.staging_bytes = 64,
        |backend| {
            let mut rng = fastrand::Rng::with_seed(1);
            let memories = [(); 2].map(|()| backend.allocate(SIZE).unwrap());
            let mut models = [[0; SIZE]; 2];
            let foreign = open(0).unwrap().allocate(SIZE).unwrap();
            // SAFETY: every range lies inside its allocation, which nothing else uses.
            unsafe {
                assert!(!memories[0].copy_from(0, &*foreign, 0, SIZE).unwrap());
                memories.iter().for_each(|memory| memory.write(0, &[0; SIZE]).unwrap());
                for _ in 0..60 {
                    let (source, target, len) = (rng.usize(..2), rng.usize(..2), rng.usize(..=SIZE));
                    let (from, to) = (rng.usize(..=SIZE - len), rng.usize(..=SIZE - len));
                    let mut bytes = vec![0; len];
                    rng.fill(&mut bytes);
                    memories[source].write(from, &bytes).unwrap();
                    assert!(memories[target].copy_from(to, &*memories[source], from, len).unwrap());
                    models[source][from..][..len].copy_from_slice(&bytes);
                    models[target][to..][..len].copy_from_slice(&bytes);

                    let start = rng.usize(..=to);
                    let mut found = vec![0; SIZE - start];
                    memories[target].read(start, &mut found).unwrap();
                    assert_eq!(found, models[target][start..]);
                }
            }
        },
    );
}

#[test]
fn writes_that_wait_all_arrive_even_if_other_memory_goes_first() {
    with_device(
        |capabilities| capabilities.staging_bytes = 256,
        |backend| {
            let contents = [1, 70, 0, 1000, 64, 3].map(|len| Vec::from_iter((0..len).map(|at| (at + len) as u8)));
            let memories = contents.each_ref().map(|bytes| backend.allocate(bytes.len()).unwrap());
            // SAFETY: each allocation has the size of what it is given, and nothing else uses it.
            unsafe {
                for (memory, bytes) in memories.iter().zip(&contents) {
                    memory.write_soon(0, bytes).unwrap();
                    backend.allocate(8).unwrap().write_soon(0, &[9; 8]).unwrap();
                }
                backend.finish_writes().unwrap();
                for (memory, bytes) in memories.iter().zip(&contents) {
                    let mut found = vec![0; bytes.len()];
                    memory.read(0, &mut found).unwrap();
                    assert_eq!(found, *bytes);
                }
            }
        },
    );
}

#[test]
fn only_the_pipelines_in_use_are_compiled_and_each_once() {
    with_device(
        |_| {},
        |backend| {
            let kernel = |op| {
                let mut expr = Expr::copy_of(View::dense(0, DType::F32, &[8]));
                expr.apply_constant(op, 0, 2.0);
                Kernel::map(expr, View::dense(1, DType::F32, &[8]))
            };
            backend.prepare_on(&[Op::Add, Op::Mul, Op::Add, Op::Max, Op::Mul].map(kernel), 4).unwrap();
            assert_eq!(backend.device.pipelines.count(), 3);
        },
    );
}

#[test]
fn threads_share_a_device_while_their_buffers_move() {
    const LEN: usize = 5000;
    let work = |backend: &dyn Backend, factor: i32| {
        let mut expr = Expr::copy_of(View::dense(0, DType::I32, &[LEN]));
        expr.apply_constant(Op::Mul, 0, factor.into());
        let mut schedule = backend.prepare(&[Kernel::map(expr, View::dense(1, DType::I32, &[LEN]))]).unwrap();
        let memory = backend.allocate(8 * LEN).unwrap();
        for round in 0..24 {
            let (mut x, mut y): (Vec<i32>, _) = ((round..).take(LEN).collect(), vec![0; LEN]);
            let offset = 16 * round as usize;
            let input = if round % 6 < 3 { on_host(&mut x) } else { memory.location().add(offset) };
            let mut times = [Duration::ZERO];
            // SAFETY: both buffers hold LEN elements, and belong to this thread.
            unsafe {
                memory.write(offset, bytemuck::cast_slice(&x)).unwrap();
                let times = (round % 2 == 0).then_some(&mut times[..]);
                schedule.run(&[input, on_host(&mut y)], Location::Device(0), times).unwrap();
            }
            assert!(x.iter().map(|x| x * factor).eq(y));
            assert_eq!(times[0].is_zero(), round % 2 == 1);
        }
        backend.synchronize().unwrap();
    };
    with_device(constrain, |backend| {
        std::thread::scope(|scope| (2..6).for_each(|factor| drop(scope.spawn(move || work(backend, factor)))));
    });
}

#[test]
fn a_bad_index_is_reported_whole() {
    with_device(
        |_| {},
        |backend| {
            let bad = -(1i64 << 40) + 1;
            let data = View::dense(0, DType::F32, &[5]).insert_axis(0, 3);
            let body = Body::Gather { data, indices: View::dense(1, DType::I64, &[3]) };
            let (mut data, mut indices, mut out) = ([0f32; 5], [4, bad, -5], [0f32; 3]);
            let buffers = [on_host(&mut data), on_host(&mut indices), on_host(&mut out)];
            // SAFETY: the arrays are as large as the views.
            let result = unsafe { run_once(backend, Kernel::plain(body, View::dense(2, DType::F32, &[3])), &buffers) };
            assert_eq!(result.unwrap_err().message(), bad_index(bad, 5).message());
        },
    );
}

#[test]
fn a_window_may_have_more_taps_than_a_loop_has_turns() {
    const TAPS: usize = 70_000;
    with_device(
        |_| {},
        |backend| {
            let geometry = Geometry([Slide::POINTWISE, Slide::POINTWISE, Slide { taps: TAPS, ..Slide::POINTWISE }]);
            let x = View::dense(0, DType::F32, &[1, 1, 1, TAPS, 1]);
            let body = Body::Window { op: WindowOp::ArgMax { steps: [0, 0, 1] }, x, geometry };
            let (mut rising, mut best) = (Vec::from_iter((0..TAPS).map(|at| at as f32)), [0i64]);
            let kernel = Kernel::plain(body, View::dense(1, DType::I64, &[1; 5]));
            // SAFETY: the buffers are as large as the views.
            unsafe { run_once(backend, kernel, &[on_host(&mut rising), on_host(&mut best)]) }.unwrap();
            assert_eq!(best, [TAPS as i64 - 1]);
        },
    );
}

/// The largest relative error of `op` over arguments of every magnitude, in units of `epsilon`.
fn worst_error<T: Element>(backend: &dyn Backend, op: Op, epsilon: f64, smallest: f64) -> Result<f64> {
    const LEN: usize = 20_000;
    let mut rng = fastrand::Rng::with_seed(1);
    let mut argument = |index: usize| {
        let reach = [3.0, 10.0, -smallest.log2()][index % 3];
        let size = (reach * (2.0 * rng.f64() - 1.0)).exp2();
        Number::Float(if rng.bool() { size } else { -size }).to_bits(T::DTYPE)
    };
    let element = |bits: u64| bytemuck::pod_read_unaligned::<T>(&bits.to_le_bytes()[..size_of::<T>()]);
    let value = |element: &T| Number::from_bytes(T::DTYPE, bytemuck::bytes_of(element)).to_f64();
    let [mut a, mut b, mut out] =
        [1, 3, 1].map(|period| Vec::from_iter((0..LEN).map(|at| element(argument(at / period)))));

    let [a_view, b_view, out_view] = [0, 1, 2].map(|buffer| View::dense(buffer, T::DTYPE, &[LEN]));
    let mut expr = Expr::copy_of(a_view);
    if op.arity() == 1 {
        expr.apply(op, [0]);
    } else {
        let second = expr.load(b_view);
        expr.apply(op, [0, second]);
    }
    // SAFETY: each vector holds LEN elements.
    unsafe { run_once(backend, Kernel::map(expr, out_view), &[on_host(&mut a), on_host(&mut b), on_host(&mut out)]) }?;

    let error = |at: usize| {
        let exact = arithmetic::float(op, value(&a[at]), value(&b[at]));
        let (rounded, found) = (Number::Float(exact).cast(T::DTYPE).to_f64(), value(&out[at]));
        let same = rounded == found || (rounded.is_nan() && found.is_nan());
        // A device may flush subnormal numbers to zero, on the way too.
        let error = (found - exact).abs() / (exact.abs() * epsilon + 64.0 * smallest);
        if same { 0.0 } else { error.min(f64::MAX) }
    };
    Ok((0..LEN).map(error).fold(0.0, f64::max))
}

#[test]
fn quotients_are_rounded_as_the_hosts() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut ordinary = || (rng.f32() - 0.5) * (rng.f32() * 40.0 - 20.0).exp2();
    let mut pairs = Vec::from_iter((0..5000).map(|_| [ordinary(), ordinary()]));
    pairs.extend((1..200).flat_map(|b| (1..20).map(move |whole| [(whole * b) as f32, b as f32])));
    let edges = [0.0, -0.0, 1.0, -2.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
    pairs.extend(edges.iter().flat_map(|&a| edges.map(|b| [a, b])));
    pairs.extend([[f32::MAX, f32::MAX], [1e30, -3e38], [f32::MAX, 0.25], [f32::MIN_POSITIVE, 0.5]]);

    let [mut a, mut b, mut out] = [0, 1, 0].map(|side| Vec::from_iter(pairs.iter().map(|pair| pair[side])));
    let [a_view, b_view, out_view] = [0, 1, 2].map(|buffer| View::dense(buffer, DType::F32, &[pairs.len()]));
    let mut expr = Expr::copy_of(a_view);
    let divisor = expr.load(b_view);
    expr.apply(Op::Div, [0, divisor]);
    with_device(
        |_| {},
        |backend| {
            let buffers = [on_host(&mut a), on_host(&mut b), on_host(&mut out)];
            // SAFETY: each vector has an element for each pair.
            unsafe { run_once(backend, Kernel::map(expr, out_view), &buffers) }.unwrap();
            for (&[a, b], found) in pairs.iter().zip(out) {
                assert!(found == a / b || (found.is_nan() && (a / b).is_nan()), "{a:e} / {b:e} gave {found:e}");
            }
        },
    );
}

#[test]
fn functions_are_accurate_at_every_magnitude() {
    use Op::*;
    with_device(
        |_| {},
        |backend| {
            for op in [Exp, Log, Tanh, Sigmoid, Erf, Gelu, Sin, Cos, Pow, Rem] {
                let single = worst_error::<f32>(backend, op, 1e-6, f32::MIN_POSITIVE.into()).unwrap();
                assert!(single <= 1.0, "{op:?} of f32 is off by {single:e} millionths");
                // The reference's own GELU loses digits in the tail, where it rounds x / √2.
                match worst_error::<f64>(backend, op, if op == Gelu { 1e-12 } else { 1e-14 }, f64::MIN_POSITIVE) {
                    Ok(double) => assert!(double <= 1.0, "{op:?} of f64 is off by {double:e} times the limit"),
                    Err(error) if error.status() == Status::NotImplemented => println!("skipped {op:?}: {error}"),
                    Err(error) => panic!("{error}"),
                }
            }
        },
    );
}
