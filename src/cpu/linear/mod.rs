//! The linear kernels on the CPU.
//!
//! Vectors are cut into chunks by their length alone, and a fold joins its chunks' results in order and in f64, so the
//! number of threads never shows in a result.
//!
//! An `unsafe fn` here that states no contract has that of `Backend::enqueue`, for the part that its arguments name: each
//! line, matrix or buffer holds the lengths that come with it, and no other task touches what it writes.

mod blocking;
mod chunk;
mod crew;
mod fold;
mod gemm;
mod gemv;
mod interleaved;
mod line;
mod packing;
mod shaped;
mod small;
mod tile;
mod update;
mod widened;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use num_complex::Complex64;

use self::chunk::Partial;
use self::crew::Crew;
use self::packing::Shape;
use super::copy::copy_tiled;
use super::grid::{Block, Strip};
use super::pool::{Body, Pool};
use super::simd::{InstructionSet, Isa, Real, with_isa};
use super::step::{Split, pieces};
use crate::error::Result;
use crate::kernel::complex::host_pointer;
use crate::kernel::linear::{Array, Factor, Fold, Linear, LinearOp};
use crate::kernel::{LinearPlan, reference};
use crate::tensor::DType;

/// The bytes of one array that are worth handing to another thread.
const CHUNK_BYTES: usize = 256 << 10;
/// Arrays of more bytes than this together are cut in two at least.
const HALVED_BYTES: usize = 192 << 10;
/// A loop over no more chunks than this is brief.
const BRIEF_TASKS: usize = 4;
const MAX_TASKS: usize = 128;

/// Evaluates `$code` with `$isa` as the instruction set's token, and `$T` as f64 or f32.
macro_rules! with_types {
    ($set:expr, $is_double:expr, $isa:ident, $T:ident => $code:expr) => {
        if $is_double {
            type $T = f64;
            with_isa!($set, $isa => $code)
        } else {
            type $T = f32;
            with_isa!($set, $isa => $code)
        }
    };
}

/// One member from `[row, column]` on.
#[inline(always)]
fn strip(array: &Array, member: usize, row: usize, column: usize) -> Strip {
    let size = array.format.size() as isize;
    Strip {
        start: host_pointer(array.address(member, row, column)),
        row_stride: array.strides[0] * size,
        column_stride: array.strides[1] * size,
    }
}

/// Whether the arithmetic is in f64. Products of i8 are exact in it.
#[inline(always)]
fn is_double(linear: &Linear) -> bool {
    match linear.op {
        LinearOp::Dot { out, .. } => out.format.dtype == DType::F64,
        _ => linear.format().working() != DType::F32,
    }
}

/// Whether the arrays have the type of the arithmetic.
#[inline(always)]
fn is_native(linear: &Linear) -> bool {
    linear.format().dtype == if is_double(linear) { DType::F64 } else { DType::F32 }
}

/// The most elements of a member that make one task.
#[inline(always)]
fn most_whole(linear: &Linear) -> usize {
    let arrays = if matches!(linear.op, LinearOp::Fold { .. } | LinearOp::Scale { .. }) { 1 } else { 2 };
    HALVED_BYTES / arrays / linear.format().size()
}

/// A product with no terms only scales, and matrices with no gaps are vectors.
#[inline(always)]
fn simplified<'a>(mut linear: Linear<'a>) -> Linear<'a> {
    if let LinearOp::Product { k, alpha, beta, c, out, .. } = linear.op
        && (k == 0 || alpha == Factor::ZERO)
        && out.format.dtype.is_float()
    {
        linear.op = LinearOp::Combine { alpha: beta, a: c, beta: Factor::ZERO, b: c, out };
    }
    if let LinearOp::Combine { alpha, a, beta, b, out } = linear.op {
        let dense = [1, linear.m as isize];
        let inputs_are_dense =
            (alpha == Factor::ZERO || a.strides == dense) && (beta == Factor::ZERO || b.strides == dense);
        if linear.n > 1 && inputs_are_dense && out.strides == dense {
            (linear.m, linear.n) = (linear.m * linear.n, 1);
        }
    }
    linear
}

/// Runs a kernel of one member, made of `T` and with no shaped matrix, that needs no thread and no workspace; or does
/// nothing and gives `false`.
///
/// Inlined into an export, only one kernel's code remains. For that, nothing on the way may index `linear` by a
/// variable or pass its address to a call.
///
/// # Safety
/// As for `Backend::enqueue`.
#[inline(always)]
pub unsafe fn run_if_small<T: Real>(set: InstructionSet, linear: &Linear) -> bool {
    // SAFETY: passed on.
    unsafe {
        if let LinearOp::Product { k, alpha, .. } = linear.op {
            return k > 0 && alpha != Factor::ZERO && gemm::run_if_small::<T>(set, linear);
        }
        let linear = &simplified(*linear);
        let block = Block { rows: 0..linear.m, columns: 0..linear.n };
        (1..=most_whole(linear)).contains(&(linear.m * linear.n))
            && finish(linear, 0, with_isa!(set, isa => chunk::run::<_, T>(isa, linear, 0, &block)), 1.0).is_none()
    }
}

/// # Safety
/// As for `run_if_small`, but the kernel has a shaped matrix.
#[inline(never)]
pub unsafe fn run_shaped_if_small<T: Real>(set: InstructionSet, linear: &Linear) -> bool {
    // SAFETY: passed on.
    with_isa!(set, isa => unsafe { shaped::run_if_small::<_, T>(isa, linear) })
}

pub fn plan(set: InstructionSet, linear: &Linear, threads: usize) -> LinearPlan {
    let linear = &simplified(*linear);
    if let LinearOp::Product { .. } = linear.op {
        return with_types!(set, is_double(linear), isa, T => gemm::plan::<_, T>(isa, linear, Shape::General, threads));
    }
    if linear.shaped().is_some() {
        return with_types!(set, is_double(linear), isa, T => shaped::plan::<_, T>(isa, linear, threads));
    }
    let (tasks, strategy) = (Tasks::new(linear), if is_native(linear) { "chunks" } else { "widened_chunks" });
    let workers = threads.min(tasks.members.count() * tasks.of_each());
    LinearPlan { workspace_bytes: 0, strategy, tile: [tasks.rows.size.min(linear.m), tasks.columns.size], workers }
}

/// # Safety
/// As for `Backend::enqueue`.
pub unsafe fn run(set: InstructionSet, pool: &Pool, linear: &Linear, workspace: u64) -> Result<()> {
    let (linear, crew) = (&simplified(*linear), Crew { pool: Some(pool), workspace });
    // SAFETY: passed on.
    with_types!(set, is_double(linear), isa, T => unsafe {
        match linear.op {
            LinearOp::Product { .. } => gemm::run::<_, T>(isa, crew, linear, Shape::General),
            _ if linear.shaped().is_some() => shaped::run::<_, T>(isa, crew, linear),
            _ => run_chunks::<_, T>(isa, pool, linear),
        }
    })
}

/// Small members go several to a task. A large one is several tasks, each a run of chunks.
struct Tasks {
    members: Split,
    rows: Split,
    columns: Split,
    chunk: usize,
}

impl Tasks {
    fn new(linear: &Linear) -> Self {
        let (m, n, chunk) = (linear.m, linear.n, CHUNK_BYTES / linear.format().size());
        let chunk =
            if m * n > most_whole(linear) { chunk.min((m * n).div_ceil(2).next_multiple_of(64)) } else { chunk };
        let rows = Split::new(m, chunk.max(m.div_ceil(MAX_TASKS)), 64);
        let columns = Split::new(n, chunk / rows.size.min(m.max(1)), if n > 1 { 16 } else { 1 });
        Self { members: Split::new(linear.batch, chunk / (m * n + 32), 1), rows, columns, chunk }
    }

    fn of_each(&self) -> usize {
        self.rows.count() * self.columns.count()
    }
}

unsafe fn run_chunks<S: Isa, T: Real>(isa: S, pool: &Pool, linear: &Linear) -> Result<()> {
    let tasks = Tasks::new(linear);
    let for_each = |count, body: &Body| pool.for_each_if_it_pays(count, count <= BRIEF_TASKS, body);
    let part = |member: usize, task: usize, scale: f64| {
        let (rows, columns) =
            (tasks.rows.piece(task % tasks.rows.count()), tasks.columns.piece(task / tasks.rows.count()));
        let chunks = pieces(rows, tasks.chunk).map(|rows| Block { rows, columns: columns.clone() });
        // SAFETY: passed on; each block is given to one task.
        let partials = chunks.map(|block| unsafe { run_chunk::<S, T>(isa, linear, member, &block, scale) });
        partials.reduce(|total, partial| join(linear, total, partial)).unwrap_or_default()
    };
    let complete = |member: usize, total: &dyn Fn(f64) -> Result<Partial>| {
        // SAFETY: passed on; each member is completed once.
        if let Some(scale) = unsafe { finish(linear, member, total(1.0)?, 1.0) } {
            // SAFETY: as above.
            unsafe { finish(linear, member, total(scale)?, scale) };
        }
        Ok(())
    };
    if tasks.of_each() == 1 {
        return for_each(tasks.members.count(), &|task, _| {
            tasks.members.piece(task).for_each(|member| _ = complete(member, &|scale| Ok(part(member, 0, scale))));
        });
    }
    if !matches!(linear.op, LinearOp::Fold { .. } | LinearOp::Dot { .. }) {
        return for_each(linear.batch * tasks.of_each(), &|task, _| {
            _ = part(task / tasks.of_each(), task % tasks.of_each(), 1.0)
        });
    }
    let partials = [const { [const { AtomicU64::new(0) }; 2] }; MAX_TASKS];
    (0..linear.batch).try_for_each(|member| {
        complete(member, &|scale| {
            for_each(tasks.of_each(), &|task, _| {
                partials[task]
                    .iter()
                    .zip(part(member, task, scale))
                    .for_each(|(slot, value)| slot.store(value.to_bits(), Relaxed));
            })?;
            let partials = partials[..tasks.of_each()]
                .iter()
                .map(|pair| pair.each_ref().map(|slot| f64::from_bits(slot.load(Relaxed))));
            Ok(partials.reduce(|total, partial| join(linear, total, partial)).unwrap_or_default())
        })
    })
}

#[inline(never)]
unsafe fn run_chunk<S: Isa, T: Real>(isa: S, linear: &Linear, member: usize, block: &Block, scale: f64) -> Partial {
    let from_start = |array: &Array| strip(array, member, block.rows.start, 0);
    // SAFETY: passed on.
    unsafe {
        match &linear.op {
            _ if is_native(linear) && scale == 1.0 => return chunk::run_any::<S, T>(isa, linear, member, block),
            LinearOp::Dot { x, .. } if x.format.dtype == DType::F32 => {
                return chunk::run_any::<S, f32>(isa, linear, member, block);
            }
            // Widening would not keep every NaN's bits.
            LinearOp::Copy { x, out } => {
                copy_tiled(from_start(out), from_start(x), [block.rows.len(), 1], x.format.size())
            }
            LinearOp::Swap { .. } => {
                let mut part = Linear { batch: 1, m: block.rows.len(), ..*linear };
                part.for_each_array(|used| used.array.starts = used.array.only(member, block.rows.start));
                reference::linear::run(&part);
            }
            _ => return widened::run::<S, T>(isa, linear, member, block, scale),
        }
    }
    [0.0; 2]
}

/// `total` covers earlier elements than `partial`.
#[inline(always)]
fn join(linear: &Linear, total: Partial, partial: Partial) -> Partial {
    match linear.op {
        LinearOp::Fold { fold: Fold::Largest | Fold::Smallest, .. } => {
            if fold::beats(partial[0], total[0]) {
                partial
            } else {
                total
            }
        }
        _ => [total[0] + partial[0], total[1] + partial[1]],
    }
}

/// Stores a fold's result. If a norm's squares left the range at a `scale` of 1, gives the scale to sum them at instead.
#[inline(always)]
unsafe fn finish(linear: &Linear, member: usize, [first, second]: Partial, scale: f64) -> Option<f64> {
    let (out, result) = match linear.op {
        LinearOp::Fold { fold: Fold::Norm, out, .. } => {
            // Under `least`, squares that underflowed could matter. Either scale brings all that do into range.
            let [least, up, down] = if is_double(linear) {
                const { powers_of_two([-900, 600, -600]) }
            } else {
                const { powers_of_two([-80, 90, -80]) }
            };
            if scale == 1.0 && (first < least || first == f64::INFINITY) {
                return Some(if first < least { up } else { down });
            }
            (out, (first.sqrt() / scale).into())
        }
        LinearOp::Fold { fold: Fold::Largest | Fold::Smallest, out, .. } => {
            (out, (second + f64::from(linear.m > 0)).into())
        }
        LinearOp::Fold { out, .. } | LinearOp::Dot { out, .. } => (out, Complex64::new(first, second)),
        _ => return None,
    };
    // SAFETY: promised by the caller.
    unsafe { out.format.write(out.address(member, 0, 0), result) };
    None
}

const fn powers_of_two(exponents: [i64; 3]) -> [f64; 3] {
    const fn power(exponent: i64) -> f64 {
        f64::from_bits(((1023 + exponent) as u64) << 52)
    }
    [power(exponents[0]), power(exponents[1]), power(exponents[2])]
}
