//! Times the large f32 shapes that decide the speed of real models.
#![expect(unsafe_code, reason = "running kernels touches raw memory")]

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::error::Result;
use crate::kernel::{Backend, Body, Expr, Geometry, Kernel, Matrix, Memory, NormalizeOp, Op, PANEL};
use crate::kernel::{ReduceOp, Schedule, Slide, View, WindowOp};
use crate::tensor::DType;

/// How long a kernel is run again and again.
const TIME_BOX: Duration = Duration::from_millis(300);
/// A kernel that is predicted to take longer than this is skipped.
const LONGEST_RUN: Duration = Duration::from_secs(2);

/// The speed of one kernel whose data are in the device's own memory.
#[derive(Clone, Debug)]
pub struct KernelTiming {
    /// The operation, then `key=value` pairs that fix its shape, as in `gemm m=64 n=64 k=64 batch=1 b=packed`.
    ///
    /// A product's `b` is `packed`, `strided` (row-major) or `transposed`. Images are square and channels-last.
    pub name: String,
    /// How the device computes it.
    pub strategy: String,
    /// The median time on the device, without submission; `None` if smaller shapes predict over two seconds.
    pub median: Option<Duration>,
    /// Arithmetic operations of the direct method, a multiply-add counting as two.
    pub flops: u64,
    /// The size of its inputs and its output together.
    pub bytes: u64,
}

/// One line of a table.
impl fmt::Display for KernelTiming {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:<66}", self.name)?;
        let Some(median) = self.median else { return f.write_str("skipped: too slow on this device") };
        let seconds = median.as_secs_f64();
        let (gflops, gbytes) = (self.flops as f64 / seconds / 1e9, self.bytes as f64 / seconds / 1e9);
        write!(f, "{:>9.3} ms {gflops:>9.1} GFLOP/s {gbytes:>7.1} GB/s  {}", seconds * 1e3, self.strategy)
    }
}

/// Times the shapes whose names contain `filter`.
pub(crate) fn time(backend: &dyn Backend, filter: &str) -> Result<Vec<KernelTiming>> {
    let mut timings = Vec::new();
    // The best pace so far in the current family, whose shapes start with a small one.
    let (mut family, mut seconds_per_flop) = ("", None);
    for (name, mut kernel) in shapes().into_iter().filter(|(name, _)| name.contains(filter)) {
        if kernel.body.name() != family {
            (family, seconds_per_flop) = (kernel.body.name(), None);
        }
        let mut sizes = Vec::new();
        for view in kernel.views_mut() {
            view.buffer = sizes.len();
            sizes.push(view.byte_range().end);
        }
        let (flops, bytes) = (kernel.flops(), sizes.iter().sum::<usize>() as u64);
        let mut schedule = backend.prepare(&[kernel]).map_err(|error| error.context(&name))?;
        let mut median = None;
        if seconds_per_flop.is_none_or(|pace: f64| pace * flops as f64 <= LONGEST_RUN.as_secs_f64()) {
            let measured = measure(backend, &mut *schedule, &sizes).map_err(|error| error.context(&name))?;
            let pace = measured.as_secs_f64() / flops as f64;
            (median, seconds_per_flop) = (Some(measured), Some(pace.min(seconds_per_flop.unwrap_or(pace))));
        }
        timings.push(KernelTiming { name, strategy: schedule.strategy(0), median, flops, bytes });
    }
    Ok(timings)
}

fn measure(backend: &dyn Backend, schedule: &mut dyn Schedule, sizes: &[usize]) -> Result<Duration> {
    let buffers = sizes.iter().map(|&bytes| random_memory(backend, bytes)).collect::<Result<Vec<_>>>()?;
    let locations: Vec<_> = buffers.iter().map(|memory| memory.location()).collect();
    let scratch = backend.allocate(schedule.scratch_bytes())?;
    let mut run = || {
        let mut time = [Duration::ZERO];
        // SAFETY: each view has an allocation of its own that holds it.
        unsafe { schedule.run(&locations, scratch.location(), Some(&mut time)) }.map(|()| time[0])
    };
    // The first run pays for page faults and for whatever a driver compiles late.
    run()?;
    let (start, mut times) = (Instant::now(), vec![run()?]);
    while start.elapsed() < TIME_BOX {
        times.push(run()?);
    }
    times.sort();
    Ok(times[times.len() / 2])
}

/// Zeros would draw less power than real data, and so run faster.
fn random_memory(backend: &dyn Backend, bytes: usize) -> Result<Arc<dyn Memory>> {
    let mut rng = fastrand::Rng::with_seed(bytes as u64);
    let values: Vec<f32> = (0..bytes / size_of::<f32>()).map(|_| rng.f32() - 0.5).collect();
    let memory = backend.allocate(bytes)?;
    // SAFETY: the allocation is new and has this size.
    unsafe { memory.write(0, bytemuck::cast_slice(&values)) }?;
    Ok(memory)
}

type Shape = (String, Kernel);

fn shapes() -> Vec<Shape> {
    vec![
        gemm(256, 256, 256, 1, "packed"),
        gemm(128, 1536, 384, 1, "packed"),
        gemm(197, 768, 768, 1, "packed"),
        gemm(197, 3072, 768, 1, "packed"),
        gemm(197, 768, 3072, 1, "packed"),
        gemm(1, 4096, 4096, 1, "packed"),
        gemm(4096, 1, 4096, 1, "strided"),
        gemm(197, 197, 64, 12, "transposed"),
        gemm(197, 64, 197, 12, "strided"),
        gemm(1024, 1024, 1024, 1, "packed"),
        gemm(1024, 1024, 1024, 1, "strided"),
        gemm(4096, 4096, 4096, 1, "packed"),
        gemm(4096, 4096, 4096, 1, "strided"),
        window("conv", [1, 56, 64, 64], 3, 1),
        window("conv", [1, 14, 256, 256], 3, 1),
        window("conv", [1, 7, 512, 512], 3, 1),
        window("conv", [1, 224, 3, 64], 7, 2),
        window("conv", [32, 28, 128, 128], 3, 1),
        window("depthwise", [1, 56, 144, 144], 3, 1),
        window("depthwise", [16, 112, 96, 96], 3, 2),
        window("max_pool", [1, 112, 64, 64], 3, 2),
        window("max_pool", [16, 112, 64, 64], 3, 2),
        normalize("softmax", NormalizeOp::Softmax, 12 * 197, 197),
        normalize("softmax", NormalizeOp::Softmax, 4096, 4096),
        normalize("layer_norm", NormalizeOp::Layer { epsilon: 1e-5 }, 197, 768),
        normalize("layer_norm", NormalizeOp::Layer { epsilon: 1e-5 }, 16384, 1024),
        add(1 << 24),
        sum(1 << 24),
    ]
}

/// `time` gives each view its own buffer.
fn tensor(dims: &[usize]) -> View {
    View::dense(0, DType::F32, dims)
}

fn gemm(m: usize, n: usize, k: usize, batch: usize, layout: &str) -> Shape {
    let b = match layout {
        "packed" => Matrix::Packed(tensor(&[n / PANEL, k, PANEL])),
        "transposed" => Matrix::Strided(tensor(&[batch, n, k]).move_axis(1, 2)),
        _ => Matrix::Strided(tensor(&[batch, k, n])),
    };
    let kernel = Kernel::plain(Body::Gemm { a: tensor(&[batch, m, k]), b }, tensor(&[batch, m, n]));
    (format!("gemm m={m} n={n} k={k} batch={batch} b={layout}"), kernel)
}

fn window(name: &str, [batch, size, inputs, outputs]: [usize; 4], taps: usize, stride: usize) -> Shape {
    let pad = taps / 2;
    let slide = Slide { taps, stride, dilation: 1, pad_begin: pad, pad_end: pad };
    let (x, geometry) = (tensor(&[batch, 1, size, size, inputs]), Geometry([Slide::POINTWISE, slide, slide]));
    let (panels, taps_in_all) = (outputs / PANEL, geometry.taps());
    let body = match name {
        "conv" => Body::Conv { x, weights: tensor(&[1, panels, taps_in_all * inputs, PANEL]), geometry },
        "depthwise" => Body::Window { op: WindowOp::Depthwise(tensor(&[panels, taps_in_all, PANEL])), x, geometry },
        _ => Body::Window { op: WindowOp::Max, x, geometry },
    };
    let kernel = Kernel::plain(body, tensor(&[batch, 1, size / stride, size / stride, outputs]));
    (
        format!("{name} batch={batch} size={size} in={inputs} out={outputs} kernel={taps} stride={stride} pad={pad}"),
        kernel,
    )
}

fn normalize(name: &str, op: NormalizeOp, rows: usize, len: usize) -> Shape {
    let x = tensor(&[rows, len]);
    (format!("{name} rows={rows} len={len}"), Kernel::plain(Body::Normalize { op, x: x.clone() }, x))
}

fn add(len: usize) -> Shape {
    let mut expr = Expr::default();
    let terms = [0, 1].map(|buffer| expr.load(View { buffer, ..tensor(&[len]) }));
    expr.apply(Op::Add, terms);
    (format!("add len={len}"), Kernel::map(expr, tensor(&[len])))
}

fn sum(len: usize) -> Shape {
    (format!("sum len={len}"), Kernel::plain(Body::Reduce { op: ReduceOp::Sum, x: tensor(&[len]) }, tensor(&[])))
}
