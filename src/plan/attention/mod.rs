//! Turns a product, a softmax and another product into one Attention kernel, with the scales and masks between them.
//!
//! It works on steps before they are fused, where each Map is one operation and reshapes are only views. So exporters'
//! spellings all look alike. The steps that it replaces are left with no reader, for fusion to drop.

mod axes;
mod stage;

use smallvec::SmallVec;

use self::axes::{read_through, same_order, share_batch};
use self::stage::{Change, changes, finds_nan};
use crate::kernel::attention::{Attention, Blank, MAX_MASKS, MAX_STAGES, Stage, StageOp};
use crate::kernel::{Body, Kernel, Matrix, NormalizeOp, Op, View};
use crate::ops::Step;
use crate::tensor::DType;

/// Past this size of a head, the plain products are the better kernels.
const LARGEST_HEAD: usize = 1024;
/// The most steps between the two products.
const LONGEST_CHAIN: usize = 24;

/// Only `removable` buffers may cease to be stored.
pub fn recognise(steps: &mut [Step], removable: &[bool]) {
    let is_softmax = |step: &Step| matches!(step.kernel.body, Body::Normalize { op: NormalizeOp::Softmax, .. });
    let Some(first) = steps.iter().position(is_softmax) else { return };
    let mut uses = vec![Use::default(); removable.len()];
    for (index, step) in steps.iter().enumerate() {
        let out = &mut uses[step.kernel.out.buffer];
        (out.writer, out.writes) = (index, out.writes + 1);
        step.kernel.reads().for_each(|view| uses[view.buffer].reads += 1);
    }
    for index in first..steps.len() {
        let mut matcher = Matcher { steps, uses: &uses, removable, taken: SmallVec::new() };
        let Some(kernel) = matcher.attention(&steps[index].kernel) else { continue };
        let (taken, (earlier, rest)) = (matcher.taken, steps.split_at_mut(index));
        let step = &mut rest[0];
        step.kernel = kernel;
        for replaced in taken.into_iter().map(|index| &earlier[index]) {
            step.nodes.extend_from_slice(&replaced.nodes);
            step.absorbed.push(replaced.kernel.out.buffer);
        }
    }
}

/// How a buffer is used.
#[derive(Clone, Copy, Default)]
struct Use {
    writer: usize,
    writes: usize,
    reads: usize,
}

/// Which weights a graph sets to zero, so that a query that sees nothing gives no NaN.
enum Guard {
    Nan,
    /// Those of the queries for which these booleans are true.
    Rows(View),
}

struct Matcher<'a> {
    steps: &'a [Step],
    uses: &'a [Use],
    removable: &'a [bool],
    /// The steps that the match has passed through.
    taken: SmallVec<[usize; 16]>,
}

impl<'a> Matcher<'a> {
    /// The step behind `view`, if it alone writes a tensor that is read `reads` times and need not be stored.
    fn writer(&self, view: &View, reads: usize) -> Option<(usize, &'a Kernel)> {
        let usage = self.uses[view.buffer];
        let is_private = self.removable[view.buffer] && usage.writes == 1 && usage.reads == reads;
        let kernel = &self.steps[usage.writer].kernel;
        let is_plain = matches!(kernel.body, Body::Map) || kernel.expr.is_identity();
        (is_private && is_plain).then_some((usage.writer, kernel))
    }

    /// Passes through the step behind `view`, which must show all that it writes, in the same order.
    fn take(&mut self, view: &View, reads: usize) -> Option<&'a Kernel> {
        let (index, kernel) = self.writer(view, reads).filter(|(_, kernel)| same_order(view, &kernel.out))?;
        self.taken.push(index);
        (self.taken.len() <= LONGEST_CHAIN).then_some(kernel)
    }

    fn attention(&mut self, last: &Kernel) -> Option<Kernel> {
        let Body::Gemm { a: weights, b: Matrix::Strided(v) } = &last.body else { return None };
        let (softmax, guard) = self.softmax(weights, 1)?;
        let Body::Normalize { op: NormalizeOp::Softmax, x: scores } = &softmax.body else { return None };
        let mut stages = Vec::new();
        let (q, k) = self.product(scores, &mut stages)?;

        let (rows, size) = (q.rank() - 2, &weights.dims[weights.rank() - 2..]);
        let masks = || stages.iter().flat_map(|stage| &stage.mask);
        let fits = [q.dims[rows], k.dims[rows + 1]] == *size
            && scores.dims.ends_with(&size[1..])
            && masks().all(|mask| mask.dims.ends_with(size))
            && masks().count() <= MAX_MASKS
            && q.dims[rows + 1].max(v.dims[v.rank() - 1]) <= LARGEST_HEAD;
        if !fits || !last.expr.is_identity() || last.out.dtype != DType::F32 {
            return None;
        }

        let is_scale = |stage: &&Stage| stage.op == StageOp::Mul && stage.mask.is_none();
        let scales = stages.iter().take_while(is_scale).count();
        let mut scale = stages.drain(..scales).map(|stage| f64::from(stage.number)).product();
        let (q, k) = (self.input(q.clone(), Some(&mut scale)), self.input(k.clone(), Some(&mut scale)));
        let (k, v) = (k.move_axis(k.rank() - 1, k.rank() - 2), self.input(v.clone(), None));
        if stages.len() > MAX_STAGES || !(scale as f32).is_normal() {
            return None;
        }
        let blank = if let Some(Guard::Nan) = guard { Blank::Zero } else { Blank::Nan };
        let body = Attention { q, k, v, scale: scale as f32, stages, spans: None, blank };
        let mut kernel = Kernel::plain(Body::Attention(body.into()), last.out.clone());
        if let Some(Guard::Rows(zeroed)) = guard {
            let (e, rows) = (&mut kernel.expr, zeroed.rank().checked_sub(1).filter(|_| zeroed.dims.ends_with(size))?);
            let zeroed = zeroed.select(rows, 0).insert_axis(rows, last.out.dims[last.out.rank() - 1]);
            let arguments = [e.load(zeroed), e.constant(DType::F32, 0.0), e.body(DType::F32)];
            e.apply(Op::Select, arguments);
        }
        share_batch(kernel)
    }

    /// The step that `weights` come from, through casts and through one guard.
    fn softmax(&mut self, weights: &View, reads: usize) -> Option<(&'a Kernel, Option<Guard>)> {
        let kernel = self.take(weights, reads)?;
        if !matches!(kernel.body, Body::Map) {
            return Some((kernel, None));
        }
        let (source, zeroed) = match changes(&kernel.expr).next()? {
            (source, Change::Convert) => return self.softmax(source, 1),
            (source, Change::Stage(Stage { op: StageOp::Drop, number: 0.0, mask })) => (source, mask?),
            _ => return None,
        };
        let (guard, reads) = if self.writer(&zeroed, 1).is_some_and(|(_, test)| finds_nan(test, source)) {
            self.take(&zeroed, 1)?;
            (Guard::Nan, 2)
        } else {
            (zeroed.strides.last() == Some(&0)).then_some((Guard::Rows(zeroed), 1))?
        };
        let (softmax, None) = self.softmax(source, reads)? else { return None };
        Some((softmax, Some(guard)))
    }

    /// The two sides of the product that `scores` come from. What is done to it on the way is added to `stages`.
    fn product(&mut self, scores: &View, stages: &mut Vec<Stage>) -> Option<(&'a View, &'a View)> {
        let kernel = self.take(scores, 1)?;
        let taken = self.taken.len();
        match &kernel.body {
            Body::Gemm { a, b: Matrix::Strided(b) } if kernel.out.dtype == DType::F32 => Some((a, b)),
            Body::Map => changes(&kernel.expr).find_map(|(source, change)| {
                self.taken.truncate(taken);
                let sides = self.product(source, stages)?;
                if let Change::Stage(stage) = change {
                    stages.push(stage);
                }
                Some(sides)
            }),
            _ => None,
        }
    }

    /// Queries, keys or values where they lie before they are copied, repeated, widened or, given a `scale`, scaled.
    fn input(&mut self, mut view: View, mut scale: Option<&mut f64>) -> View {
        while let Some((index, kernel)) = self.writer(&view, 1).filter(|(_, kernel)| matches!(kernel.body, Body::Map))
            && let Some((source, change)) = changes(&kernel.expr).next()
            && (source.dtype == view.dtype || view.dtype == DType::F32)
            && let Some(earlier) = read_through(&view, &kernel.out, source)
        {
            match (change, &mut scale) {
                (Change::Convert, _) => {}
                (Change::Stage(Stage { op: StageOp::Mul, number, mask: None }), Some(scale)) => {
                    **scale *= f64::from(number)
                }
                _ => break,
            }
            self.taken.push(index);
            view = earlier;
        }
        view
    }
}
