//! Attention: softmax(q kᵀ) v, computed without storing the scores.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::{Body, Compound, Kernel, View};
use crate::tensor::DType;

pub const MAX_STAGES: usize = 6;
/// The most stages that have a mask.
pub const MAX_MASKS: usize = 4;

/// The output is `[batch.., m, e]`. Heads that share their keys do so through strides of zero.
///
/// Queries, keys and values may each have any float type. The value is f64 if the queries are, and else f32.
#[derive(Clone, Debug)]
pub struct Attention {
    /// `[batch.., m, d]`.
    pub q: View,
    /// `[batch.., n, d]`.
    pub k: View,
    /// `[batch.., n, e]`.
    pub v: View,
    /// Multiplies the queries.
    pub scale: f32,
    /// What is done to each score before the softmax, in order.
    pub stages: Vec<Stage>,
    /// i32 `[batch.., m, 2]`: the first key that a query sees, and the one after its last, both clamped to `0..=n`.
    ///
    /// What a matrix holds before and after all that its queries see is never read, as a cache's unused end must not be.
    pub spans: Option<View>,
    pub blank: Blank,
}

#[derive(Clone, Debug)]
pub struct Stage {
    pub op: StageOp,
    pub number: f32,
    /// `[batch.., m, n]`.
    pub mask: Option<View>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StageOp {
    /// By the mask, of any float type, or if there is none by the number. So does `Add`.
    Mul,
    Add,
    /// The larger of the score and the number, which is not NaN.
    AtLeast,
    Tanh,
    /// The number replaces the score where the mask, of booleans, is false.
    Keep,
    /// The same where it is true.
    Drop,
}

/// What a query gives whose softmax is undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blank {
    Nan,
    /// Zeros if it sees no score above -∞. A score that is NaN or +∞ still gives NaN.
    ZeroIfMasked,
    Zero,
}

impl Stage {
    pub fn plain(op: StageOp, number: f32) -> Self {
        Self { op, number, mask: None }
    }
}

impl Attention {
    /// `[m, n, d, e]`.
    pub fn sizes(&self) -> [usize; 4] {
        let rows = self.q.rank() - 2;
        [self.q.dims[rows], self.k.dims[rows], self.q.dims[rows + 1], self.v.dims[rows + 1]]
    }

    pub fn has_doubles(&self) -> bool {
        self.views().iter().any(|view| view.dtype == DType::F64)
    }
}

/// An Attention kernel in which the single queries of heads that share their keys are the rows of one matrix, so that
/// those keys are read once.
pub fn group_heads<'a>(kernel: &'a Kernel, body: &Attention) -> Cow<'a, Kernel> {
    let shares = |heads: &usize| body.q.dims[*heads] > 1 && [&body.k, &body.v].iter().all(|x| x.strides[*heads] == 0);
    let Some(heads) = body.q.rank().checked_sub(3).filter(shares).filter(|_| body.sizes()[0] == 1) else {
        return Cow::Borrowed(kernel);
    };
    let mut grouped = kernel.clone();
    grouped.views_mut().for_each(|view| *view = view.move_axis(heads, heads + 1));
    if let Body::Attention(grouped) = &mut grouped.body {
        (grouped.k, grouped.v) = (body.k.narrow(heads, 0, 1), body.v.narrow(heads, 0, 1));
    }
    Cow::Owned(grouped)
}

impl Compound for Attention {
    fn name(&self) -> &'static str {
        "attention"
    }

    fn views(&self) -> SmallVec<[&View; 3]> {
        let masks = self.stages.iter().flat_map(|stage| &stage.mask);
        [&self.q, &self.k, &self.v].into_iter().chain(&self.spans).chain(masks).collect()
    }

    fn views_mut(&mut self) -> SmallVec<[&mut View; 3]> {
        let masks = self.stages.iter_mut().flat_map(|stage| &mut stage.mask);
        [&mut self.q, &mut self.k, &mut self.v].into_iter().chain(&mut self.spans).chain(masks).collect()
    }

    fn dtype(&self) -> DType {
        if self.q.dtype == DType::F64 { DType::F64 } else { DType::F32 }
    }

    fn depth(&self) -> usize {
        self.sizes()[1]
    }

    fn flops(&self) -> usize {
        let [_, n, d, e] = self.sizes();
        (2 * (d + e)).saturating_mul(n) / e.max(1)
    }
}
