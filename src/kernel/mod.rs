//! The few kernels that every operator lowers to, and the interface of the back ends that run them.
//!
//! A kernel's body computes one value per output element, its expression transforms that value, and the result is
//! stored. The output is never empty, has no two elements at one address, and overlaps nothing that the kernel reads.
//! Inputs may be empty. Views have any strides unless a variant says otherwise.

pub mod attention;
mod backend;
pub mod complex;
mod custom;
mod expr;
pub mod fft;
mod geometry;
pub mod linear;
mod memory;
mod op;
pub mod quantized;
pub mod reference;
pub mod sample;
pub mod scan;
pub mod scatter;
pub mod sort;
mod spirv;
mod view;
pub mod winograd;

use std::fmt;
use std::sync::Arc;

pub use backend::{Backend, DeviceInfo, DeviceKind, Dispatches, LinearPlan, Schedule, SharedStaging};
pub use custom::{Custom, StageCall, StageCallback, StageTensor};
pub use expr::{Expr, Instruction, Reg};
pub use geometry::{Geometry, Slide};
pub use memory::{DEVICE_ALIGNMENT, Location, Memory, Runs};
pub use op::{MAX_INSTRUCTIONS, MAX_OPERANDS, Op};
use smallvec::{SmallVec, smallvec};
pub use view::{Room, View, coalesce, inverse_permutation, merge_axes};

use self::attention::Attention;
use self::fft::Fft;
use self::quantized::Quantized;
use self::sample::Sample;
use self::scan::Scan;
use self::scatter::Scatter;
use self::sort::Sort;
pub use self::spirv::{PUSH_BYTES, Spirv};
use self::winograd::{Source, Winograd};
use crate::tensor::DType;

/// Columns in a panel of packed weights.
///
/// A `[k, n]` matrix is packed as a dense `[⌈n / PANEL⌉, k, PANEL]` view that starts on a multiple of `PANEL`
/// elements, with zeros past column `n`. Every back end reads this one layout, so weights are packed once, at load.
pub const PANEL: usize = 16;

#[derive(Clone, Debug)]
pub struct Kernel {
    pub body: Body,
    /// Its result has the output's type.
    pub expr: Expr,
    pub out: View,
}

/// The views of a body share one type, which is also its value's, unless a variant says otherwise.
///
/// But a product, a convolution or a window gives f32 from any mixture of f32 and 16-bit floats.
#[derive(Clone, Debug)]
pub enum Body {
    /// No value: the expression is all there is.
    Map,
    /// `x` has the output's axes followed by those to reduce, of which there may be none.
    Reduce {
        op: ReduceOp,
        x: View,
    },
    /// `[batch.., m, k]` times `b` gives `[batch.., m, n]`. Batch axes broadcast through strides of zero.
    Gemm {
        a: View,
        b: Matrix,
    },
    /// `x` is `[batch, depth, height, width, channels]` with unit stride along channels, and the output has the same
    /// axes. `weights` is `[groups, panels, k, PANEL]`, a packed matrix for each group, whose rows run over the taps and
    /// within a tap over the group's channels. Padding reads as zero, or is skipped.
    Conv {
        x: View,
        weights: View,
        geometry: Geometry,
    },
    /// A 3x3 `Conv` with its weights transformed too.
    Winograd(Box<Winograd>),
    /// Each channel alone, with `x` and the output as for `Conv`.
    Window {
        op: WindowOp,
        x: View,
        geometry: Geometry,
    },
    /// Along the last axis of `x`, which has the output's dims.
    Normalize {
        op: NormalizeOp,
        x: View,
    },
    /// `data` has the output's axes followed by the one that `indices`, i32 or i64 with the output's dims, choose
    /// along. Negative indices count from the end.
    Gather {
        data: View,
        indices: View,
    },
    /// Blends the rows and the columns of `x`, which is `[batch, height, width, channels]` of u8, u16, f16 or f32, and
    /// gives f32. The height's table and the width's are dense f32 `[outputs, 1 + taps]`: a row has the first input of
    /// one output, then the weights. Taps are at least 1, and at most the inputs and 32,768.
    Resample {
        x: View,
        tables: Box<[View; 2]>,
    },
    Attention(Box<Attention>),
    Fft(Box<Fft>),
    Sample(Box<Sample>),
    Quantized(Box<Quantized>),
    Scan(Box<Scan>),
    Scatter(Box<Scatter>),
    Sort(Box<Sort>),
    /// The caller's code writes the output, so the expression is the identity. All three views are dense, of any type,
    /// and start on a multiple of [`DEVICE_ALIGNMENT`] bytes.
    Custom {
        code: Arc<Custom>,
        x: View,
        parameters: View,
    },
}

/// What is asked of a body that has a module of its own.
pub trait Compound {
    fn name(&self) -> &'static str;

    /// All that it reads.
    fn views(&self) -> SmallVec<[&View; 3]>;

    /// The same views in the same order.
    fn views_mut(&mut self) -> SmallVec<[&mut View; 3]>;

    /// The type of its value.
    fn dtype(&self) -> DType;

    /// See [`Kernel::depth`].
    fn depth(&self) -> usize;

    /// Arithmetic operations for each output element.
    fn flops(&self) -> usize {
        2 * self.depth()
    }

    /// Whether its kernel may have an expression other than the identity, and an output with any strides.
    fn takes_expression(&self) -> bool {
        true
    }
}

/// The right-hand side of a product.
#[derive(Clone, Debug)]
pub enum Matrix {
    /// `[batch.., k, n]`.
    Strided(View),
    /// One packed matrix for the whole batch; see [`PANEL`].
    Packed(View),
}

/// Integer sums and products wrap. Over no elements the result is the identity: for `Max` the lowest value or -∞.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ReduceOp {
    Sum,
    /// The sum divided by the count, as `Op::Div` does it.
    Mean,
    Product,
    /// NaN if any element is, as for `Min`.
    Max,
    Min,
    /// The i64 row-major index of the first or the last largest element. NaN beats every number, as for `ArgMin`.
    ArgMax {
        last: bool,
    },
    ArgMin {
        last: bool,
    },
}

/// Pooling skips the taps that fall on padding. `Depthwise` treats them as `Conv` does.
#[derive(Clone, Debug)]
pub enum WindowOp {
    /// NaN if any tap is; -∞ if there is none.
    Max,
    /// The input index `[d, h, w]` of the first largest tap, as the i64 `Σ index * steps`; zero if there is none.
    /// NaN beats every number.
    ArgMax { steps: [usize; 3] },
    /// The sum over the product of each axis's `Slide::divisor`.
    Average { count_padding: bool },
    /// A weighted sum. The view is a packed `[taps, channels]` matrix.
    Depthwise(View),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NormalizeOp {
    /// A row that holds NaN or +∞, or nothing but -∞, gives NaN throughout.
    Softmax,
    LogSoftmax,
    /// (x - mean) / √(variance + epsilon).
    Layer {
        epsilon: f32,
    },
    /// x / √(mean of squares + epsilon).
    Rms {
        epsilon: f32,
    },
}

/// A `match` on a body, whose first arm is for every [`Compound`].
macro_rules! match_body {
    ($body:expr, $compound:ident => $result:expr, $($arms:tt)+) => {
        match $body {
            Body::Attention($compound) => $result,
            Body::Fft($compound) => $result,
            Body::Sample($compound) => $result,
            Body::Quantized($compound) => $result,
            Body::Scan($compound) => $result,
            Body::Scatter($compound) => $result,
            Body::Sort($compound) => $result,
            $($arms)+
        }
    };
}

macro_rules! body_views {
    ($body:expr, $views:ident, $iterate:ident, $borrow:ident) => {
        match_body! { $body,
            compound => compound.$views(),
            Body::Map => smallvec![],
            Body::Gemm { a: first, b: Matrix::Strided(second) | Matrix::Packed(second) }
            | Body::Conv { x: first, weights: second, .. }
            | Body::Window { x: first, op: WindowOp::Depthwise(second), .. }
            | Body::Gather { data: first, indices: second }
            | Body::Custom { x: first, parameters: second, .. } => smallvec![first, second],
            Body::Winograd(body) => {
                let Winograd { sources, weights, transformed, .. } = body.$borrow();
                sources.$iterate().map(|Source { x, .. }| x).chain([weights]).chain(transformed).collect()
            }
            Body::Resample { x, tables } => [x].into_iter().chain(tables.$iterate()).collect(),
            Body::Reduce { x, .. } | Body::Window { x, .. } | Body::Normalize { x, .. } => smallvec![x],
        }
    };
}

impl Body {
    pub fn views(&self) -> SmallVec<[&View; 3]> {
        body_views!(self, views, iter, as_ref)
    }

    pub fn views_mut(&mut self) -> SmallVec<[&mut View; 3]> {
        body_views!(self, views_mut, iter_mut, as_mut)
    }

    /// The type of its value; a Map has none, and a Custom's is the output's.
    pub fn dtype(&self) -> Option<DType> {
        match_body! { self,
            compound => Some(compound.dtype()),
            Self::Reduce { op: ReduceOp::ArgMax { .. } | ReduceOp::ArgMin { .. }, .. }
            | Self::Window { op: WindowOp::ArgMax { .. }, .. } => Some(DType::I64),
            Self::Resample { .. } => Some(DType::F32),
            Self::Custom { .. } => None,
            Self::Gemm { .. } | Self::Conv { .. } | Self::Winograd(_) | Self::Window { .. }
                if matches!(self.views()[0].dtype, DType::F16 | DType::BF16) => Some(DType::F32),
            _ => self.views().first().map(|view| view.dtype),
        }
    }

    pub fn takes_expression(&self) -> bool {
        match_body! { self,
            compound => compound.takes_expression(),
            Self::Custom { .. } => false,
            _ => true,
        }
    }

    pub fn name(&self) -> &'static str {
        match_body! { self,
            compound => compound.name(),
            Self::Map => "map",
            Self::Reduce { .. } => "reduce",
            Self::Gemm { .. } => "gemm",
            Self::Conv { .. } | Self::Winograd(_) => "conv",
            Self::Window { op: WindowOp::Depthwise(_), .. } => "depthwise",
            Self::Window { .. } => "pool",
            Self::Normalize { .. } => "normalize",
            Self::Gather { .. } => "gather",
            Self::Resample { .. } => "resample",
            Self::Custom { .. } => "custom",
        }
    }
}

impl Kernel {
    /// A kernel that stores its body's value unchanged.
    pub fn plain(body: Body, out: View) -> Self {
        Self { body, expr: Expr::identity(out.dtype), out }
    }

    pub fn map(expr: Expr, out: View) -> Self {
        Self { body: Body::Map, expr, out }
    }

    pub fn reads(&self) -> impl Iterator<Item = &View> {
        self.body.views().into_iter().chain(&self.expr.operands)
    }

    /// Everything that it reads, then the output.
    pub fn views_mut(&mut self) -> impl Iterator<Item = &mut View> {
        self.body.views_mut().into_iter().chain(&mut self.expr.operands).chain([&mut self.out])
    }

    /// With the output and the expression's operands, which have its dims, each seen through `change`.
    pub fn rearranged(&self, change: impl Fn(&View) -> View) -> Self {
        let mut kernel = self.clone();
        kernel.expr.operands.iter_mut().chain([&mut kernel.out]).for_each(|view| *view = change(view));
        kernel
    }

    /// How many input elements, or pairs of them, go into one output element.
    pub fn depth(&self) -> usize {
        match_body! { &self.body,
            compound => compound.depth(),
            Body::Map | Body::Normalize { .. } | Body::Gather { .. } | Body::Custom { .. } => 1,
            Body::Resample { tables, .. } => tables.iter().map(|table| table.dims[1] - 1).product(),
            Body::Reduce { x, .. } => x.dims[self.out.rank()..].iter().product(),
            Body::Gemm { a, .. } => a.dims[a.rank() - 1],
            Body::Conv { weights, .. } => weights.dims[2],
            Body::Winograd(body) => body.weights.dims[2] * if body.pools { 4 } else { 1 },
            Body::Window { geometry, .. } => geometry.taps(),
        }
    }

    /// Roughly how many terms a back end works through for the whole output. Outputs that share a row share its terms.
    pub fn terms(&self) -> u64 {
        let len = self.out.len() as u64;
        match &self.body {
            Body::Scan(_) => len,
            Body::Sort(body) => body.x.len() as u64,
            Body::Scatter(body) => len + body.updates.len() as u64,
            Body::Attention(_) => self.flops() / 2,
            _ => len.saturating_mul(self.depth().max(1) as u64),
        }
    }

    /// Arithmetic operations of the direct method, a multiply-add counting as two.
    pub fn flops(&self) -> u64 {
        let body = match_body! { &self.body,
            compound => compound.flops(),
            Body::Map | Body::Gather { .. } | Body::Custom { .. } => 0,
            Body::Resample { x, tables } => {
                let [down, across] = tables.each_ref().map(|table| table.dims[1] - 1);
                2 * (down * x.dims[2] / self.out.dims[2] + across)
            }
            Body::Gemm { .. } | Body::Conv { .. } | Body::Window { op: WindowOp::Depthwise(_), .. } => 2 * self.depth(),
            Body::Winograd(_) => 2 * self.depth(),
            Body::Reduce { .. } | Body::Window { .. } => self.depth(),
            Body::Normalize { .. } => 5,
        };
        let expr = self.expr.code.iter().filter(|instruction| instruction.op.arity() > 0).count();
        (self.out.len() as u64).saturating_mul((body + expr) as u64)
    }
}

/// A short description, such as `gemm f32[128, 384] k=384 + add,gelu`.
impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}{:?}", self.body.name(), self.out.dtype, self.out.dims)?;
        if self.depth() != 1 {
            write!(f, " k={}", self.depth())?;
        }
        if self.expr.code.len() > 1 {
            write!(f, " + {}", self.expr)?;
        }
        Ok(())
    }
}
