//! The CPU back end. Each kernel is written once over portable SIMD, and reads at any alignment.
//!
//! A kernel is prepared as a [`Step`]. A private `unsafe fn` of a step that states no contract is a part of its
//! [`Step::run`] and has that one: its block belongs to the task, and its buffers are the task's scratch memory.
#![expect(unsafe_code, reason = "kernels work on raw memory, within bounds that were proved when the views were built")]

mod argmax_pool;
mod attention;
mod caches;
mod copy;
mod custom;
mod elementwise;
mod fft;
mod float_mode;
mod gather;
mod grid;
mod grouped;
pub mod linear;
mod map;
mod memory;
mod normalize;
mod patches;
mod planar_pool;
mod pool;
mod product;
mod product_sum;
mod quantized;
mod reduce;
mod resample;
mod row;
mod sample;
mod scan;
mod scatter;
mod schedule;
mod simd;
mod sliding;
mod sort;
mod step;
mod transpose;
mod window;
mod winograd;

use std::sync::Arc;

pub use float_mode::DefaultFloatMode;
pub use pool::{MAX_THREADS, Pool, is_inside_job_system, is_worker_thread, spin_until};
pub use simd::{InstructionSet, Real};

use self::caches::caches;
use self::schedule::Steps;
use self::simd::{Isa, with_isa};
use self::step::{ReferenceStep, Step};
use crate::error::Result;
use crate::kernel::linear::Linear;
use crate::kernel::{Backend, Body, DeviceInfo, DeviceKind, Kernel, LinearPlan, Matrix, Memory, Schedule, WindowOp};
use crate::tensor::{Allowance, DType, HostMemory};

/// What a term counts for in the reference, which takes that many times as long over it, or more.
const REFERENCE_COST: u64 = 32;

pub fn info(set: InstructionSet) -> DeviceInfo {
    let name = format!("{} processor", std::env::consts::ARCH);
    DeviceInfo { id: "cpu".into(), name, kind: DeviceKind::Cpu, driver: set.name().into(), memory_bytes: 0 }
}

pub struct Cpu {
    set: InstructionSet,
    pool: Arc<Pool>,
    info: DeviceInfo,
}

impl Cpu {
    pub fn new(set: InstructionSet, pool: Arc<Pool>) -> Self {
        Self { set, pool, info: info(set) }
    }

    /// On the same threads, with the plainest instruction set: a second opinion on this one.
    pub fn baseline(&self) -> Self {
        Self::new(*InstructionSet::available().last().expect("the baseline is always there"), self.pool.clone())
    }

    /// On the calling thread only, for work inside a task.
    pub fn alone(&self) -> Self {
        Self::new(self.set, Pool::shared(1))
    }

    pub fn for_each(&self, tasks: usize, body: &(dyn Fn(usize) + Sync)) -> Result<()> {
        self.pool.for_each(tasks, &|task, _| body(task))
    }

    pub fn instruction_set(&self) -> InstructionSet {
        self.set
    }

    pub fn threads(&self) -> usize {
        self.pool.threads()
    }
}

impl Backend for Cpu {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn allocate(&self, bytes: usize) -> Result<Arc<dyn Memory>> {
        Ok(Arc::new(HostMemory::zeroed(bytes)?))
    }

    fn prepare(&self, kernels: &[Kernel]) -> Result<Box<dyn Schedule>> {
        let prepare = |(index, kernel): (usize, &Kernel)| -> Result<Box<dyn Step>> {
            if let Body::Custom { code, x, parameters } = &kernel.body {
                let callback = custom::Callback::new(code, [x, parameters, &kernel.out]);
                return Ok(Box::new(callback.map_err(|error| error.at_step(index))?));
            }
            let tuned = with_isa!(self.set, isa => tuned_step(isa, kernel, self.threads()));
            if tuned.is_none() {
                Allowance::check_terms(kernel.terms().saturating_mul(REFERENCE_COST))
                    .map_err(|it| it.at_step(index))?;
            }
            Ok(tuned.unwrap_or_else(|| Box::new(ReferenceStep(kernel.clone()))))
        };
        Ok(Box::new(Steps::new(kernels.iter().enumerate().map(prepare).collect::<Result<_>>()?, self.pool.clone())))
    }

    fn synchronize(&self) -> Result<()> {
        Ok(())
    }

    fn plan_linear(&self, kernel: &Linear) -> Result<LinearPlan> {
        Ok(linear::plan(self.set, kernel, self.threads()))
    }

    unsafe fn enqueue(&self, kernel: &Linear, workspace: u64) -> Result<()> {
        // SAFETY: passed on.
        unsafe { linear::run(self.set, &self.pool, kernel, workspace) }
    }
}

/// Whether the kernels for f32 can read all of it. Only a product's packed weights may be narrower.
fn reads_f32(body: &Body) -> bool {
    match body {
        Body::Gemm { a: x, b: Matrix::Packed(_) } | Body::Conv { x, .. } => x.dtype == DType::F32,
        _ => body.views().iter().all(|view| view.dtype == DType::F32),
    }
}

/// `None` leaves the kernel to the reference.
fn tuned_step<S: Isa>(isa: S, kernel: &Kernel, threads: usize) -> Option<Box<dyn Step>> {
    Some(match &kernel.body {
        // A boolean may come in as any byte, and goes out as 0 or 1.
        Body::Map => match kernel.expr.loaded_view(kernel.expr.result()).filter(|view| view.dtype != DType::Bool) {
            Some(source) => Box::new(copy::Copying::new(isa, source, &kernel.out)),
            None => quantized::convert::step(isa, kernel)
                .or_else(|| product_sum::step(isa, kernel))
                .unwrap_or_else(|| Box::new(map::Map::new(isa, kernel.clone()))),
        },
        Body::Gather { data, indices } => Box::new(gather::Gather::new(isa, kernel.clone(), data, indices)),
        Body::Resample { x, tables } => resample::step(isa, kernel, x, tables),
        Body::Attention(body) => attention::step(isa, kernel, body, threads)?,
        Body::Fft(body) => fft::step(isa, kernel, body),
        Body::Sample(body) => sample::step(isa, kernel, body)?,
        Body::Quantized(body) => quantized::step(isa, kernel, body, threads)?,
        Body::Scan(body) => scan::step(isa, kernel, body, threads),
        Body::Scatter(body) => scatter::step(kernel, body, threads),
        Body::Sort(body) => sort::step(isa, kernel, body),
        Body::Reduce { op, x } if !x.is_empty() => Box::new(reduce::Reduce::new(isa, kernel.clone(), *op, x, threads)),
        Body::Gemm { a, b: Matrix::Strided(b) } if a.dtype == DType::F64 || !a.dtype.is_float() => {
            Box::new(product::LaneProduct::new(isa, kernel, a, b))
        }
        body if !reads_f32(body) => return None,
        Body::Gemm { a, b } => product::gemm(isa, kernel, a, b, threads),
        Body::Conv { x, weights, geometry } => sliding::Sliding::step(isa, kernel, threads)
            .or_else(|| grouped::Grouped::step(isa, kernel, x, weights, *geometry, threads))
            .unwrap_or_else(|| {
                let shape = product::blocking::Shape::conv(x, &kernel.out, weights.dims[0], *geometry);
                product::packed(isa, kernel, &shape, weights, None, threads)
            }),
        Body::Winograd(body) => Box::new(winograd::Convolution::new(isa, kernel, body, threads)),
        Body::Normalize { op, x } => Box::new(normalize::Normalize::new(isa, kernel, *op, x)),
        &Body::Window { op: WindowOp::ArgMax { steps }, ref x, geometry } if geometry.taps() <= window::MAX_TAPS => {
            Box::new(argmax_pool::ArgMaxPool::new(isa, kernel, x, geometry, steps))
        }
        Body::Window { op, x, geometry } if geometry.taps() <= window::MAX_TAPS => {
            if const { S::HAS_SPECIAL_CASES }
                && let Some(step) = planar_pool::PlanarPool::new(isa, kernel, op, x, *geometry)
            {
                return Some(Box::new(step));
            }
            match sliding::Sliding::step(isa, kernel, threads) {
                Some(step) => step,
                None => Box::new(window::Window::new(isa, kernel, op, x, *geometry)?),
            }
        }
        Body::Window { .. } | Body::Reduce { .. } | Body::Custom { .. } => return None,
    })
}

#[cfg(test)]
mod tests {
    use half::f16;

    use super::*;
    use crate::diagnose::kernels::assert_conforms;
    use crate::kernel::{Geometry, Location, PANEL, Slide, View};

    #[test]
    fn a_second_operand_of_f16_is_not_read_as_f32() {
        let floats = |buffer, dims: &[usize]| View::dense(buffer, DType::F32, dims);
        let halves = |dims: &[usize]| View::dense(1, DType::F16, dims);
        let (pixel, geometry) = ([1, 1, 1, 1, 2], Geometry([Slide::POINTWISE; 3]));
        let gemm = Body::Gemm { a: floats(0, &[1, 2]), b: Matrix::Strided(halves(&[2, 2])) };
        let window = Body::Window { op: WindowOp::Depthwise(halves(&[1, 1, PANEL])), x: floats(0, &pixel), geometry };
        let cpu = Cpu::new(InstructionSet::available()[0], Pool::shared(1));
        for (body, dims, expected) in [(gemm, &[1, 2][..], [11.0, 16.0]), (window, &pixel[..], [2.0, 6.0])] {
            let mut schedule = cpu.prepare(&[Kernel::plain(body, floats(2, dims))]).unwrap();
            let scratch = cpu.allocate(schedule.scratch_bytes()).unwrap();
            let (mut x, mut out) = ([2.0f32, 3.0], [f32::NAN; 2]);
            let mut weights: [f16; PANEL] = std::array::from_fn(|index| f16::from_f32(index as f32 + 1.0));
            let buffers = [x.as_mut_ptr().cast(), weights.as_mut_ptr().cast(), out.as_mut_ptr().cast()];
            // SAFETY: each array holds its view.
            unsafe { schedule.run(&buffers.map(Location::Host), scratch.location(), None) }.unwrap();
            assert_eq!(out, expected);
        }
    }

    macro_rules! families {
        ($($family:ident),+) => {$(
            #[test]
            fn $family() {
                for (set, threads) in InstructionSet::available().into_iter().zip([3, 1, 2]) {
                    println!("{}, {threads} threads", set.name());
                    let small = caches::Caches { l1_bytes: 32 << 10, l2_bytes: 256 << 10 };
                    caches::PRETENDED.set((threads == 1).then_some(small));
                    assert_conforms(&Cpu::new(set, Pool::shared(threads)), stringify!($family));
                }
            }
        )+};
    }
    families!(
        map, reduce, gemm, conv, depthwise, pool, normalize, gather, scatter, scan, sort, resample, sampling, fft,
        attention, quantized, chain, linear
    );
}
