//! Convolution, and what its transposed, deformable and quantised forms share with it.

use super::window::{Sliding, channels_last};
use crate::error::{Result, error};
use crate::kernel::{Body, Geometry, Op, View, WindowOp};
use crate::ops::builder::compute_type;
use crate::ops::call::{Types, broadcast, one};
use crate::ops::math::matmul::packed_product;
use crate::ops::{Builder, Call, Outputs, pack};
use crate::program::Node;
use crate::tensor::{DType, Dims, PerAxis};

/// How the channels of a convolution are connected.
#[derive(Clone, Copy)]
pub struct Channels {
    pub groups: usize,
    /// In all groups together, as are `outputs`.
    pub inputs: usize,
    pub outputs: usize,
}

impl Channels {
    /// For weights of `[outputs, inputs per group, taps..]`.
    pub fn new(node: &Node, w_dims: &[usize]) -> Result<Self> {
        let stated = node.int_or("group", 1)?;
        let divides = |&groups: &usize| (1..=w_dims[0].max(1)).contains(&groups) && w_dims[0].is_multiple_of(groups);
        let Some(groups) = usize::try_from(stated).ok().filter(|_| w_dims.len() >= 3).filter(divides) else {
            return Err(error!(
                InvalidSize,
                "weights of shape {w_dims:?} do not fit a convolution with {stated} groups"
            ));
        };
        Ok(Self { groups, inputs: w_dims[1] * groups, outputs: w_dims[0] })
    }

    pub fn is_depthwise(self) -> bool {
        self.groups > 1 && self.inputs == self.groups
    }

    /// Checks that the input and the node fit the weights, and gives the taps along each axis.
    pub fn taps(self, node: &Node, input: &View, w_dims: &[usize]) -> Result<PerAxis<i64>> {
        let taps: PerAxis<i64> = w_dims[2..].iter().map(|&size| size as i64).collect();
        let stated_otherwise = node.ints("kernel_shape")?.is_some_and(|stated| *stated != taps[..]);
        if input.rank() != w_dims.len() || input.dims[1] != self.inputs || stated_otherwise {
            let (dims, groups) = (&input.dims, self.groups);
            return Err(error!(
                InvalidSize,
                "an input of shape {dims:?} does not fit weights {w_dims:?} in {groups} groups"
            ));
        }
        Ok(taps)
    }

    /// Shows `[outputs, inputs per group, taps..]` as the `[groups, n, taps.., inputs per group]` that is packed.
    pub fn matrices(self, w: &View) -> View {
        let groups = if self.is_depthwise() { 1 } else { self.groups };
        let split = w.reshape(&[&[groups, w.dims[0] / groups], &w.dims[1..]].concat()).expect("any axis can be split");
        split.move_axis(2, w.rank())
    }

    /// A depthwise convolution takes its weights in the type that it computes in.
    pub fn pack(self, b: &mut Builder, matrices: &View) -> Result<View> {
        let matrices = if self.is_depthwise() { b.widen(matrices)? } else { matrices.clone() };
        pack(b, &matrices)
    }

    /// The channels-last `x`, in which a depthwise convolution finds each channel once for each output that it feeds.
    pub fn repeat(self, b: &mut Builder, x: &View) -> Result<View> {
        if !self.is_depthwise() {
            return Ok(x.clone());
        }
        b.reshape(&x.clone().insert_axis(5, self.outputs / self.groups), &[&x.dims[..4], &[self.outputs]].concat())
    }

    /// `x` comes from [`Channels::repeat`].
    pub fn body(self, x: View, weights: View, geometry: Geometry) -> Body {
        match self.is_depthwise() {
            true => Body::Window { op: WindowOp::Depthwise(weights.select(0, 0)), x, geometry },
            false => Body::Conv { x, weights, geometry },
        }
    }

    /// Convolves the channels-last `x` into a new tensor of `dims`.
    pub fn convolve(
        self,
        b: &mut Builder,
        x: &View,
        weights: View,
        geometry: Geometry,
        dims: &[usize],
    ) -> Result<View> {
        let pointwise = geometry.0.iter().all(|slide| (slide.taps, slide.pad_begin, slide.pad_end) == (1, 0, 0));
        if self.groups == 1 && pointwise && x.dims[..4] == dims[..4] && x.is_dense() {
            return packed_product(b, x, &weights, self.outputs);
        }
        let x = self.repeat(b, x)?;
        b.compute(self.body(x, weights, geometry), dims)
    }

    /// The optional input `index`, with a value for each output, in the type that it is added in.
    pub fn bias(self, b: &mut Builder, c: Call, index: usize) -> Result<Option<View>> {
        let bias = c.optional_like(index, c.input(0, Types::Float)?)?;
        bias.map(|bias| broadcast(&b.widen(bias)?, &[self.outputs])).transpose()
    }
}

/// The dims that an input had before it was packed.
pub fn weight_dims<'a>(c: Call<'a>, index: usize) -> Result<&'a Dims> {
    Ok(c.node.packed_dims(index).unwrap_or(&c.input(index, Types::Float)?.dims))
}

/// An input with the type of the first, packed now by `pack` unless that was done at load.
pub fn packed(c: Call, index: usize, pack: impl FnOnce(&View) -> Result<View>) -> Result<View> {
    let (first, w) = (c.input(0, Types::Float)?, c.input(index, Types::Float)?);
    match c.node.packed_dims(index) {
        // Weights may have been widened as they were packed, or rounded.
        Some(_) if w.dtype == compute_type(first.dtype) || [first.dtype, w.dtype] == [DType::F32, DType::F16] => {
            Ok(w.clone())
        }
        Some(_) => c.input_like(index, first).cloned(),
        None => pack(c.input_like(index, first)?),
    }
}

pub fn weights(b: &mut Builder, node: &Node, w: &View) -> Result<Option<View>> {
    let channels = Channels::new(node, &w.dims)?;
    channels.pack(b, &channels.matrices(w)).map(Some)
}

pub fn add_bias(b: &mut Builder, out: View, bias: Option<View>) -> Result<View> {
    bias.map_or(Ok(out.clone()), |bias| b.map([&out, &bias], |e, args| e.apply(Op::Add, args)))
}

pub fn conv(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (input, w_dims) = (c.input(0, Types::Float)?, weight_dims(c, 1)?);
    let channels = Channels::new(c.node, w_dims)?;
    let sliding = Sliding::new(c.node, input, &channels.taps(c.node, input, w_dims)?)?;
    let (x, bias) = (channels_last(b, input)?, channels.bias(b, c, 2)?);
    let weights = packed(c, 1, |w| channels.pack(b, &channels.matrices(w)))?;
    let out = channels.convolve(b, &x, weights, sliding.geometry, &sliding.dims(&x, channels.outputs))?;
    let out = add_bias(b, out, bias)?;
    one(b.cast(&sliding.channels_first(&out), input.dtype)?)
}
