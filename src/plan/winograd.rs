//! Chooses the convolutions that Winograd's method speeds up, and lets them take over the steps around them.

use std::sync::Arc;

use smallvec::SmallVec;

use super::fuse::{compose, fills};
use crate::error::Result;
use crate::kernel::winograd::{
    GPU_CHANNELS, GPU_GROUP_SUMS, GPU_SOURCES, POINTS, Source, TASK_TILES, TILE, WEIGHT_TRANSFORM, Winograd,
};
use crate::kernel::{Backend, Body, DeviceKind, Expr, Geometry, Kernel, Matrix, Op, PANEL, Slide, View, WindowOp};
use crate::ops::{Buffer, Builder, Step};
use crate::program::{Constant, Storage};
use crate::tensor::DType;

/// Weights whose transform a plan reads. It is computed only once the plan is to run, and shared by all plans.
pub struct Derived {
    weights: Constant,
    pub transformed: Arc<Storage>,
}

impl Derived {
    pub fn compute(&self, cpu: &dyn Backend) -> Result<()> {
        self.transformed.settle(|| {
            let mut b = Builder { folder: Some((cpu, usize::MAX)), ..Builder::default() };
            let (panels, len) = (self.weights.view.dims[1], self.weights.view.dims[2] / 9 * PANEL);
            let taps = b.import(&self.weights).reshape(&[panels, 9, len]).expect("packed weights are dense");
            let factors = (0..POINTS * POINTS * 9).map(|at| {
                let (point, tap) = (at / 9, at % 9);
                WEIGHT_TRANSFORM[point / POINTS][tap / 3] * WEIGHT_TRANSFORM[point % POINTS][tap % 3]
            });
            let a = b.literal(DType::F32, &[POINTS * POINTS, 9], factors)?.insert_axis(0, panels);
            let out = b.compute(Body::Gemm { a, b: Matrix::Strided(taps) }, &[panels, POINTS * POINTS, len])?;
            Ok(b.as_constant(&out).expect("the builder has no limit").storage)
        })
    }
}

/// Before fusion, while upsampling and concatenation are still plain copies. It leaves those for fusion to drop.
pub fn substitute(steps: &mut Vec<Step>, buffers: &mut Vec<Buffer>, device: DeviceKind) -> Vec<Derived> {
    if !steps.iter().any(|step| matches!(step.kernel.body, Body::Conv { .. })) {
        return Vec::new();
    }
    let mut rewriter = Rewriter { writers: vec![SmallVec::new(); buffers.len()], buffers, steps: Vec::new(), device };
    let mut derived = Vec::new();
    for mut step in steps.drain(..) {
        derived.extend(rewriter.substitute(&mut step));
        rewriter.push(step);
    }
    *steps = rewriter.steps;
    derived
}

struct Rewriter<'a> {
    buffers: &'a mut Vec<Buffer>,
    device: DeviceKind,
    steps: Vec<Step>,
    writers: Vec<SmallVec<[usize; 2]>>,
}

impl Rewriter<'_> {
    fn push(&mut self, step: Step) {
        self.writers[step.kernel.out.buffer].push(self.steps.len());
        self.steps.push(step);
    }

    fn add_buffer(&mut self, buffer: Buffer) -> usize {
        self.buffers.push(buffer);
        self.writers.push(SmallVec::new());
        self.buffers.len() - 1
    }

    fn substitute(&mut self, step: &mut Step) -> Option<Derived> {
        let Body::Conv { x, weights, geometry: Geometry([depth, rows, columns]) } = step.kernel.body.clone() else {
            return None;
        };
        let Buffer::Constant(storage) = &self.buffers[weights.buffer] else { return None };
        let is_3x3 = [rows, columns].iter().all(|slide| (slide.taps, slide.stride, slide.dilation) == (3, 1, 1));
        let is_flat = depth == Slide::POINTWISE && x.dims[1] == 1 && !x.is_empty();
        let is_plain = weights.dims[0] == 1 && [x.dtype, weights.dtype] == [DType::F32; 2];
        // The transform is kept with the storage, so that must hold no other weights.
        if !(is_3x3 && is_flat && is_plain && weights.byte_range().len() == storage.size()) {
            return None;
        }
        let dims = [weights.dims[1], POINTS * POINTS, x.dims[4], PANEL];
        let derived = match fastest(self.device, &step.kernel.out, x.dims[4]) {
            Method::Direct => return None,
            Method::Fresh => None,
            Method::Stored => Some(Derived {
                transformed: storage.derived(4 * dims.iter().product::<usize>()),
                weights: Constant { storage: storage.clone(), view: weights.clone() },
            }),
        };
        let buffer = derived.as_ref().map(|derived| self.add_buffer(Buffer::Constant(derived.transformed.clone())));
        let transformed = buffer.map(|buffer| View::dense(buffer, DType::F32, &dims));
        let pads = [rows.pad_begin, columns.pad_begin];
        let sources = self.sources(&x, pads == [1, 1], step);
        step.kernel.body = Body::Winograd(Box::new(Winograd { sources, weights, transformed, pads, pools: false }));
        derived
    }

    /// What `x` was copied from. The steps that copy become part of `reader`.
    fn sources(&mut self, x: &View, may_double: bool, reader: &mut Step) -> SmallVec<[Source; 2]> {
        let source = |x: &View| {
            let halved = self.halved(x).filter(|_| may_double);
            (x.buffer, Source { is_doubled: halved.is_some(), x: halved.unwrap_or_else(|| x.clone()) })
        };
        let parts = self.parts(x).map(|parts| parts.iter().map(source).collect::<Vec<_>>()).filter(|parts| {
            // Each part is transformed in whole vectors.
            let vectors: usize = parts.iter().map(|(_, part)| part.x.dims[4].div_ceil(PANEL)).sum();
            parts.iter().any(|(_, part)| part.is_doubled) || vectors == x.dims[4].div_ceil(PANEL)
        });
        let joined = parts.is_some().then_some(x.buffer);
        let parts = parts.unwrap_or_else(|| vec![source(x)]);
        for buffer in parts.iter().filter(|(_, part)| part.is_doubled).map(|(buffer, _)| *buffer).chain(joined) {
            reader.absorbed.push(buffer);
            reader.nodes.extend(self.writers[buffer].iter().flat_map(|&writer| self.steps[writer].nodes.clone()));
        }
        parts.into_iter().map(|(_, part)| Source { x: self.with_adjacent_channels(part.x), ..part }).collect()
    }

    /// The source and the target of each step that writes `x`, in the target's order, if they are few and only copy.
    fn copies(&self, x: &View) -> Option<Vec<[View; 2]>> {
        let copy = |&writer: &usize| {
            let Kernel { body: Body::Map, expr, out } = &self.steps[writer].kernel else { return None };
            Some([expr.loaded_view(expr.result())?, out].map(|view| view.permute(&out.memory_order())))
        };
        let (writers, most) = (&self.writers[x.buffer], if self.device == DeviceKind::Cpu { 4 } else { GPU_SOURCES });
        (writers.len() <= most && x.is_dense() && fills(x, &self.buffers[x.buffer]))
            .then(|| writers.iter().map(copy).collect())?
    }

    /// The tensors whose channels were joined to make `x`.
    fn parts(&self, x: &View) -> Option<Vec<View>> {
        let copies = self.copies(x).filter(|copies| copies.len() > 1)?;
        let (pixels, mut first) = (x.len() / x.dims[4], 0);
        let part = |[from, to]: [View; 2]| {
            let channels = to.len().is_multiple_of(pixels).then(|| to.len() / pixels)?;
            let place = x.narrow(4, first, channels);
            first += channels;
            to.reshape(&place.dims)?.is_same(&place).then(|| from.reshape(&place.dims))?
        };
        copies.into_iter().map(part).collect()
    }

    /// The tensor whose pixels were each repeated 2x2 times to make `x`.
    fn halved(&self, x: &View) -> Option<View> {
        let ([[from, to]], &[images, _, height, width, channels]) = (&self.copies(x)?[..], &x.dims[..]) else {
            return None;
        };
        let is_even = height % 2 == 0 && width % 2 == 0 && to.is_dense();
        let from = is_even.then(|| from.reshape(&[images, 1, height / 2, 2, width / 2, 2, channels]))??;
        (from.strides[3] == 0 && from.strides[5] == 0).then(|| from.permute(&[0, 1, 2, 4, 6]))
    }

    fn with_adjacent_channels(&mut self, x: View) -> View {
        if x.has_unit_stride() {
            return x;
        }
        let copy = View::dense(self.add_buffer(Buffer::Temporary { bytes: 4 * x.len() }), x.dtype, &x.dims);
        self.push(Step::new(Kernel::map(Expr::copy_of(x), copy.clone()), None));
        copy
    }
}

/// How a convolution is computed: directly, or with weights that are transformed in each run or once.
enum Method {
    Direct,
    Fresh,
    Stored,
}

/// Compares rough counts of cycles. They depend on sizes alone, so that every processor takes the same path.
fn fastest(device: DeviceKind, out: &View, inputs: usize) -> Method {
    const TRANSFORM: f64 = 100.0;
    /// To bring a vector of weights from memory.
    const FETCH: f64 = 5.0;
    let [images, height, width] = [0, 2, 3].map(|axis| out.dims[axis]);
    let [vectors_in, vectors_out] = [inputs, out.dims[4]].map(|channels| channels.div_ceil(PANEL) as f64);
    // Products and fetches count for each vector of weights.
    let time = |products: usize, fetches: usize, more: f64| {
        let weights = inputs as f64 * vectors_out;
        let (computing, fetching) = (products as f64 * weights / 2.0 + more, fetches as f64 * weights * FETCH);
        computing.max(fetching) + computing.min(fetching) / 4.0
    };
    let (tiles, points) = (images * height.div_ceil(TILE) * width.div_ceil(TILE), POINTS * POINTS);
    let transforms = tiles as f64 * TRANSFORM * (vectors_in + vectors_out);
    let (direct, stored) = (0.8 * time(images * height * width * 9, 9, 0.0), time(tiles * points, points, transforms));
    if device != DeviceKind::Cpu {
        // A direct product can split its depth to fill a GPU, and this cannot.
        let groups = tiles * out.dims[4].next_multiple_of(PANEL) / GPU_GROUP_SUMS;
        let suits = groups >= device.busy_groups() && inputs <= GPU_CHANNELS && stored < direct;
        return if suits { Method::Stored } else { Method::Direct };
    }
    // Transforming costs about as much as three tiles more. Weights that stay in the cache are best stored.
    let fresh = time((tiles.next_multiple_of(2) + 3) * points, 9, transforms);
    match tiles <= TASK_TILES && inputs * out.dims[4] > 64 * 64 {
        true if fresh < direct => Method::Fresh,
        false if stored < direct => Method::Stored,
        _ => Method::Direct,
    }
}

/// After fusion: a 2x2 maximum takes over the convolution that only it reads.
pub fn merge_pools(steps: &mut Vec<Step>, removable: &[bool]) {
    if !steps.iter().any(|step| matches!(step.kernel.body, Body::Winograd(_))) {
        return;
    }
    let (mut uses, mut writer) = (vec![0; removable.len()], vec![None; removable.len()]);
    steps.iter().flat_map(|step| step.kernel.reads().chain([&step.kernel.out])).for_each(|view| uses[view.buffer] += 1);
    let mut kept: Vec<Option<Step>> = Vec::with_capacity(steps.len());
    for mut step in steps.drain(..) {
        if let Body::Window { x, .. } = &step.kernel.body
            && removable[x.buffer]
            && uses[x.buffer] == 2
            && let Some(slot) = writer[x.buffer].map(|index: usize| &mut kept[index])
            && let Some(kernel) = slot.as_ref().and_then(|producer| pooled(&producer.kernel, &step.kernel))
            && let Some(producer) = slot.take()
        {
            step.absorb(&producer);
            step.kernel = kernel;
        }
        writer[step.kernel.out.buffer] = Some(kept.len());
        kept.push(Some(step));
    }
    steps.extend(kept.into_iter().flatten());
}

/// The pooling comes first, so the convolution's expression must rise with its value and be the same at every pixel.
fn pooled(convolution: &Kernel, pool: &Kernel) -> Option<Kernel> {
    const HALVING: Slide = Slide { taps: 2, stride: 2, ..Slide::POINTWISE };
    let (Body::Winograd(body), Body::Window { op: WindowOp::Max, x, geometry }) = (&convolution.body, &pool.body)
    else {
        return None;
    };
    let rises = |op| matches!(op, Op::Body | Op::Load | Op::Const | Op::Add | Op::Max | Op::Min);
    let mut first = convolution.expr.clone();
    if body.pools
        || geometry.0 != [Slide::POINTWISE, HALVING, HALVING]
        || !x.is_same(&convolution.out)
        || [2, 3].iter().any(|&axis| 2 * pool.out.dims[axis] > x.dims[axis])
        || !first.code.iter().all(|instruction| rises(instruction.op))
        || first.operands.iter().any(|view| view.strides[2..4] != [0, 0])
    {
        return None;
    }
    first.operands.iter_mut().for_each(|view| view.dims.clone_from(&pool.out.dims));
    let expr = compose(&first, &pool.expr, |reg| pool.expr.instruction(reg).op == Op::Body)?;
    let body = Body::Winograd(Box::new(Winograd { pools: true, ..(**body).clone() }));
    Some(Kernel { body, expr, out: pool.out.clone() })
}
