//! A case: a list of kernels, or one linear kernel, and the first contents of their buffers.

use fastrand::Rng;

use super::problem::Problem;
use crate::kernel::{Kernel, PANEL, View};
use crate::tensor::{DType, Dims, Number};

/// A case's name, and how to build it.
pub struct Recipe {
    pub name: String,
    build: Box<dyn Fn(&mut Case)>,
}

impl Recipe {
    pub fn new(name: String, build: impl Fn(&mut Case) + 'static) -> Self {
        Self { name, build: Box::new(build) }
    }

    pub fn build(&self, seed: u64) -> Case {
        let seed = self.name.bytes().fold(seed, |seed, byte| Rng::with_seed(seed ^ u64::from(byte)).u64(..));
        let mut case =
            Case { rng: Rng::with_seed(seed), buffers: Vec::new(), kernels: Vec::new(), problem: None, exact: false };
        (self.build)(&mut case);
        case
    }
}

/// How a tensor lies in its buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Dense,
    /// Dense, from an odd offset.
    Offset,
    /// With this many unused elements before each row, as in a slice of channels.
    Padded(usize),
    /// With the last two axes swapped.
    Transposed,
    /// With the last axis stored second, as channels are in ONNX.
    Planar,
    /// With this step along the last axis.
    Stepped(isize),
    /// Backwards along every axis.
    Reversed,
    /// Axes in any order, each perhaps sliced, stepped or backwards.
    Scattered,
    /// As `Scattered`, but with unit stride along the last axis.
    ScatteredRows,
}

#[derive(Clone)]
pub struct Buffer {
    pub dtype: DType,
    pub bytes: Vec<u8>,
    /// The element that fills guards, gaps and what is yet to be written: a NaN, if the type has any.
    ///
    /// It differs between buffers, so that a copy from one guard into another shows.
    pub poison: Vec<u8>,
    /// Whether the device is given it as host memory.
    pub on_host: bool,
}

impl Buffer {
    pub fn element(&self, position: usize) -> &[u8] {
        &self.bytes[position * self.dtype.size()..][..self.dtype.size()]
    }

    pub fn element_mut(&mut self, position: usize) -> &mut [u8] {
        &mut self.bytes[position * self.dtype.size()..][..self.dtype.size()]
    }

    pub fn get(&self, position: usize) -> Number {
        Number::from_bytes(self.dtype, self.element(position))
    }

    pub fn set(&mut self, position: usize, value: Number) {
        value.store(self.dtype, self.element_mut(position));
    }
}

pub struct Case {
    pub rng: Rng,
    pub buffers: Vec<Buffer>,
    pub kernels: Vec<Kernel>,
    /// A linear kernel, in place of `kernels`.
    pub problem: Option<Problem>,
    /// Whether random inputs are small whole numbers, whose sums are exact in any order.
    pub exact: bool,
}

impl Case {
    /// A tensor in a buffer of its own, with nothing written.
    pub fn tensor(&mut self, dtype: DType, dims: &[usize], layout: Layout) -> View {
        let (view, len) = lay_out(&mut self.rng, View::dense(self.buffers.len(), dtype, dims), layout);
        let mut poison = vec![0xff; dtype.size()];
        poison[0] = 0x81 + (view.buffer % 120) as u8;
        let on_host = view.is_dense() && self.rng.u8(..6) == 0;
        self.buffers.push(Buffer { dtype, bytes: poison.repeat(len), poison, on_host });
        view
    }

    /// Sets each element from its row-major index.
    pub fn fill<N: Into<Number>>(&mut self, view: &View, mut value: impl FnMut(&mut Rng, usize) -> N) {
        let buffer = &mut self.buffers[view.buffer];
        for index in 0..view.len() {
            let position = view.position(index);
            buffer.set(position, value(&mut self.rng, index).into());
            if view.dtype == DType::Bool {
                buffer.bytes[position] *= [1, 2, 0x80, 0xff][self.rng.usize(..4)];
            }
        }
    }

    /// Sets the element at a row-major index.
    pub fn plant(&mut self, view: &View, index: usize, value: impl Into<Number>) {
        self.buffers[view.buffer].set(view.position(index), value.into());
    }

    /// A random tensor.
    pub fn input(&mut self, dtype: DType, dims: &[usize], layout: Layout) -> View {
        let view = self.tensor(dtype, dims, layout);
        self.randomize(&view);
        view
    }

    /// A random tensor that repeats along every axis of `dims` but the `varying` ones.
    pub fn broadcast(&mut self, dtype: DType, dims: &[usize], layout: Layout, varying: impl Fn(usize) -> bool) -> View {
        let own: Dims = (0..dims.len()).map(|axis| if varying(axis) { dims[axis] } else { 1 }).collect();
        self.input(dtype, &own, layout).broadcast_to(dims).expect("only axes of size 1 differ")
    }

    /// Random packed `[k, n]` matrices, one for each of `groups`.
    pub fn packed(&mut self, dtype: DType, groups: usize, k: usize, n: usize) -> View {
        let (dims, skipped) = ([groups, n.div_ceil(PANEL), k, PANEL], self.rng.usize(..2) * PANEL);
        let len = dims.iter().product();
        let view = self.tensor(dtype, &[skipped + len], Layout::Dense).narrow(0, skipped, len);
        let view = view.reshape(&dims).expect("it is dense");
        self.randomize(&view);
        if !n.is_multiple_of(PANEL) {
            self.fill(&view.select(1, n / PANEL).narrow(2, n % PANEL, PANEL - n % PANEL), |_, _| 0.0);
        }
        view
    }

    pub fn randomize(&mut self, view: &View) {
        let exact = self.exact;
        self.fill(view, |rng, _| if exact { rng.i64(-3..=3).into() } else { random_element(rng, view.dtype) });
    }

    pub fn choose<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())]
    }

    /// What each step writes, and the operands of its expression. Each output of a linear kernel counts as a step.
    pub fn outputs(&self) -> Vec<(&View, &[View])> {
        let linear = self.problem.iter().flat_map(|problem| &problem.outputs).map(|out| (out, &[][..]));
        self.kernels.iter().map(|kernel| (&kernel.out, &kernel.expr.operands[..])).chain(linear).collect()
    }

    /// A kernel with the views that it reads and writes.
    pub fn describe(&self, step: usize) -> String {
        if let Some(Problem { linear, listed, .. }) = &self.problem {
            return format!("{linear:?}, with lists for buffers {listed:?}");
        }
        let kernel = &self.kernels[step];
        let view = |view: &View| {
            let place = if self.buffers[view.buffer].on_host { "host buffer" } else { "buffer" };
            format!(
                "{}{:?} by {:?} from {} in {place} {}",
                view.dtype, view.dims, view.strides, view.offset, view.buffer
            )
        };
        let reads: Vec<_> = kernel.reads().map(view).collect();
        format!("step {step}, {kernel}; reads {}; writes {}", reads.join(", "), view(&kernel.out))
    }
}

/// Any integer or boolean; a float of magnitude ½ to 1, so that no term of a sum is too small to be missed.
pub fn random_element(rng: &mut Rng, dtype: DType) -> Number {
    match dtype {
        DType::Bool => i64::from(rng.bool()).into(),
        _ if dtype.is_float() => ((0.5 + rng.f64() / 2.0) * if rng.bool() { 1.0 } else { -1.0 }).into(),
        _ => rng.i64(..).into(),
    }
}

/// Rearranges a dense view, and gives the length of the buffer that it then needs.
pub fn lay_out(rng: &mut Rng, dense: View, layout: Layout) -> (View, usize) {
    let rank = dense.rank();
    let mut order: Dims = (0..rank).collect();
    // For each axis, the unused indices before the first and the step between neighbours.
    let mut cuts = vec![(0, 1isize); rank];
    match layout {
        Layout::Padded(gap) if rank > 0 => cuts[rank - 1].0 = gap,
        Layout::Transposed if rank > 1 => order.swap(rank - 2, rank - 1),
        Layout::Planar if rank > 1 => order[1..].rotate_right(1),
        Layout::Stepped(step) if rank > 0 => cuts[rank - 1].1 = step,
        Layout::Reversed => cuts.fill((0, -1)),
        Layout::Scattered | Layout::ScatteredRows => {
            let free = rank.saturating_sub(usize::from(layout == Layout::ScatteredRows));
            rng.shuffle(&mut order[..free]);
            cuts[..free].fill_with(|| (rng.usize(..2), [1, 1, 1, -1, 2, -2][rng.usize(..6)]));
        }
        _ => {}
    }
    let stored: Dims = (0..rank).map(|axis| cuts[axis].0 + dense.dims[axis] * cuts[axis].1.unsigned_abs()).collect();
    let mut view = View::dense_in_order(dense.buffer, dense.dtype, &stored, &order);
    view.offset = usize::from(layout == Layout::Offset);
    let len = view.offset + view.len();
    for (axis, &(unused, step)) in cuts.iter().enumerate() {
        let start = if step < 0 { stored[axis].saturating_sub(1) } else { unused };
        view = view.slice(axis, start, dense.dims[axis], step);
    }
    (view, len)
}
