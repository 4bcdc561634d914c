//! Collects the kernels that operators emit, and evaluates at once those that read only constants.
#![expect(unsafe_code, reason = "runs kernels on constants")]

mod state;

use std::array::from_fn;
use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

pub use self::state::{State, Update, is_placeholder};
use crate::error::{Result, error};
use crate::kernel::{Backend, Body, Expr, Kernel, Location, Reg, View, reference};
use crate::program::{Constant, Storage};
use crate::tensor::{Allowance, DType, Dims, Heap, HostMemory, Number, PerAxis, element_count};

/// The most work, in elements read, that is worth doing on the reference while planning.
pub const SMALL_WORK: usize = 4096;

/// Scratch of this size counts for no heap, whose peak would otherwise show how threads overlap while they pack weights.
const UNCOUNTED_BYTES: usize = 32 << 10;

/// A decoder plans for each token, so a mask of more elements is left to the run, which is faster than the reference.
const SMALL_MASK: usize = 64;

/// What planning spends on each element that it computes.
pub const ELEMENT_BYTES: usize = 8;

/// Weights are only copied or scaled, by the CPU's kernels, and so this many of their elements count as a byte.
const WEIGHTS_PER_BYTE: usize = 8;

pub enum Buffer {
    Input(usize),
    /// The same memory as this input's, where kernels write past its end.
    Appended(usize),
    Output(usize),
    Constant(Arc<Storage>),
    /// Written by one operator, and not changed afterwards.
    Temporary {
        bytes: usize,
    },
}

pub struct Step {
    pub kernel: Kernel,
    /// The graph nodes whose work it does.
    pub nodes: SmallVec<[usize; 4]>,
    /// The temporaries that it computes in passing.
    pub absorbed: Vec<usize>,
}

impl Step {
    pub fn new(kernel: Kernel, node: Option<usize>) -> Self {
        Self { kernel, nodes: node.into_iter().collect(), absorbed: Vec::new() }
    }

    /// Notes that this step does the work of `producer` too.
    pub fn absorb(&mut self, producer: &Self) {
        self.nodes.extend_from_slice(&producer.nodes);
        self.absorbed.extend(producer.absorbed.iter().copied().chain([producer.kernel.out.buffer]));
    }
}

#[derive(Default)]
pub struct Builder<'a> {
    /// What views' buffer indices mean.
    pub buffers: Vec<Buffer>,
    pub steps: Vec<Step>,
    /// The node being lowered.
    pub node: Option<usize>,
    /// A CPU back end, and the most work to do on it, which for weights is all. Without one only small work is evaluated.
    pub folder: Option<(&'a dyn Backend, usize)>,
    pub states: Vec<state::Tracked>,
    /// The planner's fusion, unless the steps are to stay as they are emitted.
    pub fuser: Option<Fuser>,
}

type Fuser = fn(&mut Vec<Step>, &[Buffer], &[bool]);

impl Builder<'_> {
    /// Makes room for what this many nodes usually emit, since steps are costly to move.
    pub fn reserve_for(&mut self, nodes: usize) {
        self.buffers.reserve_exact(2 * nodes);
        self.steps.reserve_exact(nodes);
    }

    /// Fuses the steps from `first_step` on now, so that a long series of them never exists unfused.
    ///
    /// They write only the buffers from `first_buffer` on, and of those only the `results` are read later.
    pub fn fuse_from(&mut self, first_step: usize, first_buffer: usize, results: &[View]) {
        let Some(fuse) = self.fuser else { return };
        let is_unread = |buffer| results.iter().all(|view| view.buffer != buffer);
        let removable = Vec::from_iter((first_buffer..self.buffers.len()).map(is_unread));
        let (unfused, mut steps) = (self.steps.len(), self.steps.split_off(first_step));
        fuse(&mut steps, &self.buffers, &removable);
        steps.iter_mut().for_each(|step| step.kernel.expr.operands.shrink_to_fit());
        self.steps.append(&mut steps);
        Allowance::refund(unfused - self.steps.len());
    }

    pub fn add_buffer(&mut self, buffer: Buffer) -> usize {
        self.buffers.push(buffer);
        self.buffers.len() - 1
    }

    pub fn import(&mut self, constant: &Constant) -> View {
        View { buffer: self.add_buffer(Buffer::Constant(constant.storage.clone())), ..constant.view.clone() }
    }

    pub fn literal<T: Into<Number>>(
        &mut self,
        dtype: DType,
        dims: &[usize],
        values: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    ) -> Result<View> {
        self.literal_of(dtype, dims, &mut values.into_iter().map(Into::into))
    }

    #[inline(never)]
    fn literal_of(
        &mut self,
        dtype: DType,
        dims: &[usize],
        values: &mut dyn ExactSizeIterator<Item = Number>,
    ) -> Result<View> {
        let bits = values.map(|value| value.to_bits(dtype));
        Allowance::spend(bits.len(), ELEMENT_BYTES)?;
        Ok(self.import(&Constant::from_bits(dtype, dims, bits)?))
    }

    fn storage(&self, view: &View) -> Option<&Arc<Storage>> {
        if let Buffer::Constant(storage) = &self.buffers[view.buffer] { Some(storage) } else { None }
    }

    pub fn is_constant(&self, view: &View) -> bool {
        self.storage(view).is_some()
    }

    pub fn as_constant(&self, view: &View) -> Option<Constant> {
        self.storage(view).map(|storage| Constant { storage: storage.clone(), view: view.clone() })
    }

    /// The one value of a constant whose elements are all the same element.
    pub fn as_scalar(&self, view: &View) -> Option<Number> {
        self.storage(view).filter(|_| distinct_elements(view) == 1).map(|storage| storage.get(view, 0))
    }

    /// The elements of a tensor that decides a shape.
    pub fn values(&self, view: &View) -> Result<PerAxis<Number>> {
        match self.storage(view) {
            _ if view.is_empty() => Ok(smallvec![]),
            _ if view.len() > SMALL_WORK => Err(error!(InvalidSize, "a list of sizes has {} entries", view.len())),
            Some(storage) => Ok((0..view.len()).map(|index| storage.get(view, index)).collect()),
            None => Err(error!(NotImplemented, "a shape that depends on a large computed tensor is not supported")),
        }
    }

    /// A new tensor for kernels to fill, with its axes in memory in `order`.
    pub fn temporary(&mut self, dtype: DType, dims: &[usize], order: &[usize]) -> Result<View> {
        let bytes = element_count(dims)? * dtype.size();
        Ok(View::dense_in_order(self.add_buffer(Buffer::Temporary { bytes }), dtype, dims, order))
    }

    /// Adds the kernels that together fill the temporary `out`. Those with an empty output are dropped.
    pub fn emit(&mut self, out: &View, kernels: impl IntoIterator<Item = Kernel>) -> Result<()> {
        let first = self.steps.len();
        kernels.into_iter().try_for_each(|kernel| self.push(kernel))?;
        self.fold_if_constant(out, first)
    }

    /// As `emit`, for kernels that copy each tensor to its place in `out`.
    pub fn emit_copies(&mut self, out: &View, copies: impl Iterator<Item = (View, View)>) -> Result<()> {
        let first = self.steps.len();
        for (from, to) in copies {
            self.push(self.copy_kernel(from, to))?;
        }
        self.fold_if_constant(out, first)
    }

    #[inline(never)]
    fn push(&mut self, kernel: Kernel) -> Result<()> {
        Allowance::spend(1, Allowance::STEP_BYTES)?;
        if !kernel.out.is_empty() {
            Allowance::check_terms(kernel.terms())?;
            self.steps.push(Step::new(kernel, self.node));
        }
        Ok(())
    }

    /// Makes `out` a constant, in place of the steps from `first` on, if they read only constants and are small.
    #[inline(never)]
    fn fold_if_constant(&mut self, out: &View, first: usize) -> Result<()> {
        let kernels = || self.steps[first..].iter().map(|step| &step.kernel);
        if !kernels().all(|kernel| kernel.reads().all(|view| self.is_constant(view))) {
            return Ok(());
        }
        let work = kernels().map(|kernel| kernel.out.len().saturating_mul(kernel.depth().max(1)));
        let work = work.fold(0, usize::saturating_add);
        let is_mask = out.len() > SMALL_MASK && (out.dtype == DType::Bool || out.dtype.is_float());
        let limit = self.folder.map_or(SMALL_WORK, |(_, limit)| limit);
        if work > limit || (is_mask && !self.states.is_empty()) {
            return Ok(());
        }
        let (count, bytes_each) =
            if limit == usize::MAX { (work / WEIGHTS_PER_BYTE, 1) } else { (work, ELEMENT_BYTES) };
        Allowance::spend(count, bytes_each)?;
        let evaluated = self.evaluate(out.buffer, first, self.folder.filter(|_| work > SMALL_WORK).map(|(cpu, _)| cpu));
        self.steps.truncate(first);
        evaluated
    }

    /// Runs the steps from `first` on, and spoils them.
    fn evaluate(&mut self, buffer: usize, first: usize, cpu: Option<&dyn Backend>) -> Result<()> {
        let Buffer::Temporary { bytes } = self.buffers[buffer] else { unreachable!("kernels write temporaries") };
        // Only weights are large enough for the CPU's kernels.
        let allocate = if cpu.is_some() { HostMemory::to_fill } else { HostMemory::zeroed };
        let storage = Storage::filled(bytes, allocate, |memory| {
            let target = Location::Host(memory.as_mut_ptr());
            for Step { kernel, .. } in &mut self.steps[first..] {
                let mut locations = PerAxis::new();
                for view in kernel.views_mut() {
                    locations.push(match &self.buffers[view.buffer] {
                        Buffer::Constant(read) => read.host_location(),
                        _ => target,
                    });
                    view.buffer = locations.len() - 1;
                }
                if let Some(cpu) = cpu {
                    let mut schedule = cpu.prepare(std::slice::from_ref(kernel))?;
                    let _heap = (schedule.scratch_bytes() <= UNCOUNTED_BYTES).then(Heap::leave);
                    let scratch = cpu.allocate(schedule.scratch_bytes())?;
                    // SAFETY: views stay inside their storage, the output is new, and the CPU reads at any alignment.
                    unsafe { schedule.run(&locations, scratch.location(), None)? };
                } else {
                    // SAFETY: as above.
                    unsafe { reference::run(kernel, &locations)? };
                }
            }
            Ok(())
        })?;
        self.buffers[buffer] = Buffer::Constant(storage);
        Ok(())
    }

    /// A new row-major tensor that holds `body`'s values.
    pub fn compute(&mut self, body: Body, dims: &[usize]) -> Result<View> {
        let out = self.temporary(body.dtype().expect("a Map goes through `map`"), dims, &row_major(dims.len()))?;
        self.emit(&out, [Kernel::plain(body, out.clone())])?;
        Ok(out)
    }

    /// Reads `view` in an expression; a constant scalar becomes an immediate.
    pub fn operand(&self, expr: &mut Expr, view: View) -> Reg {
        match self.as_scalar(&view) {
            Some(value) => expr.constant(view.dtype, value),
            None => expr.load(view),
        }
    }

    /// An elementwise function of `inputs`, broadcast together. The result is laid out like the largest of them.
    pub fn map<const N: usize>(
        &mut self,
        inputs: [&View; N],
        build: impl FnOnce(&mut Expr, [Reg; N]) -> Reg,
    ) -> Result<View> {
        let mut build = Some(build);
        self.map_any(&inputs, &mut |expr, regs| build.take().expect("it is called once")(expr, from_fn(|at| regs[at])))
    }

    /// Not generic, since hundreds of operators would each have a copy.
    #[inline(never)]
    fn map_any(&mut self, inputs: &[&View], build: &mut dyn FnMut(&mut Expr, &[Reg]) -> Reg) -> Result<View> {
        let mut dims = Dims::from_slice(&inputs[0].dims);
        for view in &inputs[1..] {
            if view.dims != dims {
                dims = broadcast_dims(&dims, &view.dims)?;
            }
        }
        element_count(&dims)?;
        let size = |&at: &usize| (self.storage(inputs[at]).is_none(), distinct_elements(inputs[at]));
        let largest = (0..inputs.len()).rev().max_by_key(size);
        let (mut expr, mut regs, mut order) = (Expr::default(), PerAxis::new(), Dims::new());
        expr.operands.reserve_exact(inputs.len());
        for (at, view) in inputs.iter().enumerate() {
            let view = view.broadcast_to(&dims).expect("the dims come from these views");
            if Some(at) == largest {
                order = layout_of(&view);
            }
            regs.push(self.operand(&mut expr, view));
        }
        let result = build(&mut expr, &regs);
        let expr = expr.finish(result);
        if let Some(unchanged) = expr.loaded_view(expr.result()) {
            return Ok(unchanged.clone());
        }
        let out = self.temporary(expr.dtype(expr.result()), &dims, &order)?;
        self.emit(&out, [Kernel::map(expr, out.clone())])?;
        Ok(out)
    }

    pub fn cast(&mut self, view: &View, dtype: DType) -> Result<View> {
        if view.dtype == dtype { Ok(view.clone()) } else { self.map([view], |expr, [x]| expr.cast(x, dtype)) }
    }

    /// `view` in the type that its arithmetic is done in.
    pub fn widen(&mut self, view: &View) -> Result<View> {
        self.cast(view, compute_type(view.dtype))
    }

    /// The kernel that copies `from` into `to`, which has its dims, converting the type.
    pub fn copy_kernel(&self, from: View, to: View) -> Kernel {
        let mut expr = Expr { operands: Vec::with_capacity(1), ..Expr::default() };
        let value = self.operand(&mut expr, from);
        expr.cast(value, to.dtype);
        Kernel::map(expr, to)
    }

    /// A row-major copy.
    pub fn copy(&mut self, view: &View) -> Result<View> {
        let out = self.temporary(view.dtype, &view.dims, &row_major(view.rank()))?;
        self.emit(&out, [self.copy_kernel(view.clone(), out.clone())])?;
        Ok(out)
    }

    /// A view if strides allow, else a copy.
    pub fn reshape(&mut self, view: &View, dims: &[usize]) -> Result<View> {
        // The other axes of an empty tensor could be of any size.
        if view.is_empty() {
            element_count(dims)?;
        }
        match view.reshape(dims) {
            Some(reshaped) => Ok(reshaped),
            None => Ok(self.copy(view)?.reshape(dims).expect("a row-major tensor takes any shape")),
        }
    }
}

/// Half-precision values are summed, and go through functions of several steps, as f32.
pub fn compute_type(dtype: DType) -> DType {
    if matches!(dtype, DType::F16 | DType::BF16) { DType::F32 } else { dtype }
}

pub fn row_major(rank: usize) -> Dims {
    (0..rank).collect()
}

fn distinct_elements(view: &View) -> usize {
    view.axes().map(|(size, stride)| if stride == 0 { size.min(1) } else { size }).product()
}

/// The order in memory of the axes along which `view` varies; the others keep their places.
pub fn layout_of(view: &View) -> Dims {
    if view.is_dense() {
        return row_major(view.rank());
    }
    let varies = |axis: usize| view.dims[axis] > 1 && view.strides[axis] != 0;
    let mut sorted = view.memory_order().into_iter().filter(|&axis| varies(axis));
    (0..view.rank()).map(|axis| if varies(axis) { sorted.next().unwrap_or(axis) } else { axis }).collect()
}

/// The shape that both take under NumPy's broadcasting.
pub fn broadcast_dims(a: &[usize], b: &[usize]) -> Result<Dims> {
    let (long, short) = if a.len() >= b.len() { (a, b) } else { (b, a) };
    let mut dims = Dims::from_slice(long);
    for (size, &other) in dims.iter_mut().rev().zip(short.iter().rev()) {
        if *size == 1 {
            *size = other;
        } else if other != 1 && other != *size {
            return Err(error!(InvalidSize, "shapes {a:?} and {b:?} do not broadcast"));
        }
    }
    Ok(dims)
}
