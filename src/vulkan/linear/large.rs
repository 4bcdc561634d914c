//! A large real product as a model's Gemm, so that it gets that shader's tiles, its matrix units and its tuning.

use smallvec::SmallVec;

use super::plan::{Pass, Plan};
use super::task::{A, B, C, Job, OUT, Spread, Task};
use crate::error::Result;
use crate::kernel::linear::{Factor, Linear};
use crate::kernel::{Body, DEVICE_ALIGNMENT, Expr, Instruction, Kernel, Matrix, Op, View};
use crate::tensor::DType::{self, BF16, F16, F32};
use crate::vulkan::capabilities::Capabilities;
use crate::vulkan::device::Device;
use crate::vulkan::interface::Total;
use crate::vulkan::lower;
use crate::vulkan::tiling::Shape;

/// A product is large if its outputs fill the device with tiles of this side, so that its depth need not be split.
const SIDE: usize = 64;
const LEAST_DEPTH: usize = 16;
/// Within a view's limit.
const MOST_ELEMENTS: usize = 1 << 29;

/// The passes of one of the plan's rounds.
pub fn passes(plan: &Plan, round: &Task, device: &Device) -> Result<SmallVec<[Pass; 2]>> {
    match Placed::all(round, &device.adapter.capabilities) {
        Some(all) => all.iter().map(|placed| placed.pass(device)).collect(),
        None => plan.passes(round),
    }
}

/// The kernels that `linear` runs, one for each of its rounds that is such a product.
pub fn kernels(linear: &Linear, capabilities: &Capabilities) -> Result<Vec<Kernel>> {
    let first = |round: Task| Some(Placed::all(&round, capabilities)?.swap_remove(0).kernel);
    Ok(Plan::new(linear, capabilities)?.rounds(0, usize::MAX).filter_map(first).collect())
}

/// A kernel, and the address of each of its buffers.
struct Placed {
    kernel: Kernel,
    addresses: Vec<u64>,
}

impl Placed {
    /// One for the whole task, or with lists of addresses one for each member. None unless it is such a product.
    fn all(task: &Task, capabilities: &Capabilities) -> Option<Vec<Self>> {
        let Shape { batch, m, n, k } = task.shape;
        let members = if task.is_listed() { 1 } else { batch };
        let suits = task.job == Job::Total(Total::Product)
            && members.saturating_mul(m / SIDE).saturating_mul(n / SIDE) >= capabilities.busy_groups
            && (LEAST_DEPTH..=4 * capabilities.max_steps).contains(&k)
            && task.shaped.is_none()
            && task.formats.iter().all(|format| !format.complex && matches!(format.dtype, F32 | F16 | BF16));
        suits.then(|| (0..batch).step_by(members).map(|first| Self::new(task, first, members)).collect())?
    }

    /// A kernel stores fastest along its last axis and a task along its rows, so this is the transposed product.
    fn new(task: &Task, first: usize, members: usize) -> Option<Self> {
        // A factor of zero that is only known on the device may stand before a null address.
        let [Factor::Value([alpha, _]), Factor::Value([beta, _])] = task.factors else { return None };
        let (Shape { m, n, k, .. }, [input, output], mut addresses) =
            (task.shape, task.formats.map(|it| it.dtype), Vec::new());
        let mut place = |operand: usize, dtype, axes: [usize; 2]| {
            let (view, address) =
                view_of(&task.operands[operand]?, dtype, first, members, axes.map(|axis| (axis, [m, n, k][axis])))?;
            addresses.push(address);
            Some(View { buffer: addresses.len() - 1, ..view })
        };
        let body = Body::Gemm { a: place(B, input, [1, 2])?, b: Matrix::Strided(place(A, input, [2, 0])?) };
        let (out, mut expr) = (place(OUT, output, [1, 0])?, Expr::identity(F32));
        let mut sum = expr.apply_constant(Op::Mul, 0, alpha);
        if beta != 0.0 {
            // The shader takes C to be apart from the result, so only a store that needs the loaded value stays behind
            // the load. A lone 16-bit store starts by clearing its half of a word, which does not.
            let starts = [m, out.offset, out.strides[0] as usize, out.strides[1] as usize];
            if output != F32 && !(out.strides[2] == 1 && starts.iter().all(|start| start.is_multiple_of(4))) {
                return None;
            }
            let old = expr.load(place(C, output, [1, 0])?);
            let old = expr.cast(old, F32);
            // A register of its own, so that the pipeline does not depend on whether the factors are equal.
            expr.code.push(Instruction { immediate: (beta as f32).to_bits().into(), ..expr.code[1] });
            let old = expr.apply(Op::Mul, [old, expr.result()]);
            sum = expr.apply(Op::Add, [sum, old]);
        }
        expr.cast(sum, output);
        Some(Self { kernel: Kernel { body, expr, out }, addresses })
    }

    fn pass(&self, device: &Device) -> Result<Pass> {
        let lower::Pass { module, constants, mut params, bindings, groups, group_work, .. } =
            lower::alone(&self.kernel, &device.adapter.capabilities, device.choices(), false)?.swap_remove(0);
        // Unused tensors get one too, in case a compiler moves a load above the test that guards it.
        params.tensors.iter_mut().for_each(|tensor| tensor.address = self.addresses[0]);
        for binding in bindings {
            params.tensors[binding.slot].address = self.addresses[binding.touch.buffer] + binding.base_bytes as u64;
        }
        Ok(Pass { module, constants, params: Default::default(), as_gemm: Some(params.into()), groups, group_work })
    }
}

/// Some members along two of a task's axes with their sizes, and the aligned address that the view counts from.
/// None if it runs backwards or spans too much.
fn view_of(
    spread: &Spread,
    dtype: DType,
    first: usize,
    members: usize,
    axes: [(usize, usize); 2],
) -> Option<(View, u64)> {
    let start = spread.starts.of(first);
    let member_bytes = if members > 1 { spread.starts.of(first + 1).wrapping_sub(start) as i64 } else { 0 };
    let axes =
        [(members, member_bytes), (axes[0].1, spread.strides[axes[0].0]), (axes[1].1, spread.strides[axes[1].0])];
    let mut view = View::dense(0, dtype, &axes.map(|(size, _)| size));
    let mut span = 0usize;
    for (stride, (size, bytes)) in view.strides.iter_mut().zip(axes) {
        *stride = (bytes / dtype.size() as i64).try_into().ok()?;
        span = span.saturating_add(usize::try_from(*stride).ok()?.saturating_mul(size - 1));
    }
    view.offset = (start % DEVICE_ALIGNMENT) as usize / dtype.size();
    (span.max(view.len()) < MOST_ELEMENTS).then_some((view, start - start % DEVICE_ALIGNMENT))
}
