//! Products and convolutions with quantised weights: one Quantized kernel, and one Map that fusion joins to it.

use super::linear::{dequantize, quantize, quantize_dynamically, require_integer, scalar, zero_point};
use super::signature::{Kind, LONGEST_SUM, Mode, NONE, Signature};
use super::weights::{PACKED, Weights, words};
use crate::error::{Result, error};
use crate::kernel::quantized::{Coding, Form, Quantized};
use crate::kernel::{Body, Op, ReduceOp, View};
use crate::ops::builder::broadcast_dims;
use crate::ops::call::{Types, broadcast, one, require_rank};
use crate::ops::spatial::conv::Channels;
use crate::ops::spatial::window::{Sliding, channels_last_view};
use crate::ops::{Builder, Call, Outputs};
use crate::tensor::{DType, Dims, element_count};

/// A node's operands. Scales and zero points broadcast to the sums, whose last axis is the weights' columns.
struct Product<'a> {
    c: Call<'a>,
    signature: Signature,
    /// Bytes or f32.
    x: View,
    weights: Weights,
    /// Those of `x` and of the weights, where the sums are integers.
    zeros: Option<[View; 2]>,
    /// The same, unless the sums are the result.
    scales: Option<[View; 2]>,
    /// The result's type, unless it is quantised.
    dtype: DType,
}

pub fn lower(b: &mut Builder, c: Call) -> Result<Outputs> {
    let signature = Signature::of(c.node).expect("each of these operators has one");
    let is_too_long = c.input(0, Types::Numeric)?.dims.last().is_some_and(|&k| k > LONGEST_SUM);
    if signature.is_group && signature.kind == Kind::MatMul && c.node.attribute(PACKED).is_none() && is_too_long {
        return in_floats(b, c, signature);
    }
    let product = Product::new(b, c, signature)?;
    one(if signature.kind == Kind::Conv { product.conv(b) } else { product.matmul(b) }?)
}

/// A group as the nodes that it was made of.
fn in_floats(b: &mut Builder, c: Call, signature: Signature) -> Result<Outputs> {
    let mut side = |[values, scale, zero]: [usize; 3]| {
        let (values, scale) = (c.input(values, Types::Numeric)?, scalar(c.input(scale, Types::Float)?)?);
        let zero = scalar(&zero_point(b, c.optional(zero), values.dtype)?)?;
        dequantize(b, values, &scale, &zero, scale.dtype)
    };
    let (left, right) = (side(signature.x)?, side(signature.w)?);
    let y = b.apply("MatMul", &[&left, &right], &[])?;
    let [Some(scale), Some(zero)] = signature.y.map(|input| c.optional(input)) else { return one(y) };
    one(quantize(b, &y, &scalar(scale)?, &scalar(zero)?, scale.dtype)?)
}

/// A parameter of the weights.
fn by_column(parameter: &View) -> View {
    scalar(parameter).unwrap_or_else(|_| parameter.clone())
}

/// A parameter of `x` or of the result. Only a product of matrices may have one for each row.
fn by_row(kind: Kind, parameter: &View) -> Result<View> {
    match parameter.rank() {
        _ if parameter.len() == 1 || kind == Kind::Conv => scalar(parameter),
        1 => Ok(parameter.clone().insert_axis(1, 1)),
        _ => Ok(parameter.clone()),
    }
}

impl<'a> Product<'a> {
    fn new(b: &mut Builder, c: Call<'a>, signature: Signature) -> Result<Self> {
        let Signature { kind, mode, x: [_, x_scale, x_zero], w: [_, w_scale, w_zero], .. } = signature;
        let input = c.input(0, if mode == Mode::Integer { Types::Numeric } else { Types::Float })?;
        let (weights, dtype) = (Weights::new(b, c, signature)?, input.dtype);
        let scale = |input: usize| (input != NONE).then(|| c.input(input, Types::Float)).transpose();
        let (x, x_scale, x_zero) = match mode {
            Mode::Widening => {
                return Ok(Self {
                    c,
                    signature,
                    x: b.cast(input, DType::F32)?,
                    weights,
                    zeros: None,
                    scales: None,
                    dtype,
                });
            }
            Mode::Dynamic => quantize_dynamically(b, input).map(|[x, scale, zero]| (x, Some(scale), zero))?,
            Mode::Integer => (input.clone(), scale(x_scale)?.cloned(), zero_point(b, c.optional(x_zero), dtype)?),
        };
        require_integer(x.dtype, 1)?;
        let zeros = Some([by_row(kind, &x_zero)?, by_column(&zero_point(b, c.optional(w_zero), weights.dtype())?)]);
        let scales =
            x_scale.zip(scale(w_scale)?).map(|(x, w)| by_row(kind, &x).map(|x| [x, by_column(w)])).transpose()?;
        let dtype = scales.as_ref().map_or(DType::I32, |[_, scale]| scale.dtype);
        Ok(Self { c, signature, x, weights, zeros, scales, dtype })
    }

    /// `x` as the kernel reads it, with `groups` along its last axis, and the coding for that many `columns`.
    fn operands(
        &self,
        b: &mut Builder,
        x: &View,
        zeros: Option<&[View; 2]>,
        groups: usize,
        columns: usize,
    ) -> Result<(View, Coding)> {
        let Some([x_zero, zeros]) = zeros else {
            return Ok((x.clone(), Coding::Blocks(self.weights.blocks.clone().expect("floats meet widened weights"))));
        };
        let coding = Coding::Integer { x_zero: x_zero.clone(), zeros: broadcast(zeros, &[columns])? };
        Ok((words(b, x, groups, x_zero)?, coding))
    }

    /// The sums of `x`, which is `[batch.., m, k]`, with the weights as matrices of the axes `batch`.
    fn multiply(&self, b: &mut Builder, x: &View, zeros: Option<&[View; 2]>, batch: &[usize]) -> Result<View> {
        let (n, packed) = (self.weights.n, &self.weights.words);
        let (x, coding) = self.operands(b, x, zeros, 1, n)?;
        let (own_batch, &[m, k]) = x.dims.split_last_chunk().expect("the caller checked the rank");
        let rows = [&broadcast_dims(own_batch, batch)?[..], &[m]].concat();
        let x = broadcast(&x, &[&rows[..], &[k]].concat())?;
        // With one right-hand side, the batch is more rows of one product wherever strides allow.
        let x = x.reshape(&[element_count(&rows)?, k]).filter(|_| batch.is_empty()).unwrap_or(x);
        let (dims, matrix) = ([&x.dims[..x.rank() - 1], &[n]].concat(), &packed.dims[1..]);
        let weights = packed.reshape(&[batch, matrix].concat()).expect("any axis can be split");
        let weights = broadcast(&weights, &[&dims[..dims.len() - 2], matrix].concat())?;
        let sums = b.compute(Body::Quantized(Quantized { form: Form::Gemm, x, weights, coding }.into()), &dims)?;
        b.reshape(&sums, &[&rows[..], &[n]].concat())
    }

    /// For zero points that differ between rows or matrices, which the kernel does not take.
    fn multiply_and_correct(&self, b: &mut Builder, x: &View, zeros: &[View; 2]) -> Result<View> {
        let (k, batch) = (self.weights.k, &self.weights.batch);
        let none = [zero_point(b, None, x.dtype)?, zero_point(b, None, self.weights.dtype())?];
        let ones = broadcast(&b.literal(x.dtype, &[], [1])?, &[1, k])?;
        let columns = self.multiply(b, &ones, Some(&none), batch)?;
        let wide = b.cast(x, DType::I32)?.insert_axis(x.rank() - 1, 1);
        let rows = b.compute(Body::Reduce { op: ReduceOp::Sum, x: wide.clone() }, &wide.dims[..x.rank()])?;
        let sums = self.multiply(b, x, Some(&none), batch)?;
        let (x_zero, w_zero) = (broadcast(&zeros[0], &sums.dims)?, broadcast(&zeros[1], &sums.dims)?);
        b.map([&sums, &rows, &columns, &x_zero, &w_zero], |e, args| {
            let [sum, row, column, x_zero, w_zero] = args.map(|value| e.cast(value, DType::I32));
            let zero_sum = e.apply_constant(Op::Mul, x_zero, k as f64);
            let centred = e.apply(Op::Sub, [row, zero_sum]);
            let terms = [[x_zero, column], [w_zero, centred]].map(|factors| e.apply(Op::Mul, factors));
            terms.into_iter().fold(sum, |sum, term| e.apply(Op::Sub, [sum, term]))
        })
    }

    /// A vector is a matrix of one row on the left, or of one column on the right, and that axis is dropped again.
    fn matmul(&self, b: &mut Builder) -> Result<View> {
        require_rank(&self.x, 1)?;
        let x = match self.x.rank() {
            1 => self.x.clone().insert_axis(0, 1),
            rank if self.c.node.flag("transA", false)? => self.x.move_axis(rank - 1, rank - 2),
            _ => self.x.clone(),
        };
        if x.dims[x.rank() - 1] != self.weights.k {
            return Err(error!(
                InvalidSize,
                "shapes {:?} and {:?} cannot be multiplied", self.x.dims, self.weights.dims
            ));
        }
        let sums = match &self.zeros {
            Some(zeros) if zeros[0].rank() > 0 || zeros[1].rank() > 1 => self.multiply_and_correct(b, &x, zeros)?,
            zeros => self.multiply(b, &x, zeros.as_ref(), &self.weights.batch)?,
        };
        let (out, rank) = (self.finish(b, &sums)?, sums.rank());
        let dropped = |axis: usize| {
            (self.x.rank() == 1 && axis + 2 == rank) || (self.weights.dims.len() == 1 && axis + 1 == rank)
        };
        Ok(out.permute(&(0..rank).filter(|&axis| !dropped(axis)).collect::<Dims>()))
    }

    fn conv(&self, b: &mut Builder) -> Result<View> {
        let (node, w_dims) = (self.c.node, &self.weights.dims);
        let channels = Channels::new(node, w_dims)?;
        let sliding = Sliding::new(node, &self.x, &channels.taps(node, &self.x, w_dims)?)?;
        let (x, geometry) = (channels.repeat(b, &channels_last_view(&self.x))?, sliding.geometry);
        let (x, dims) = (
            if self.zeros.is_some() || x.has_unit_stride() { x } else { b.copy(&x)? },
            sliding.dims(&self.x, channels.outputs),
        );
        let is_pointwise = geometry.taps() == 1 && geometry.0.iter().all(|slide| slide.pad_begin + slide.pad_end == 0);
        let sums = if channels.groups == 1 && is_pointwise && x.dims[..4] == dims[..4] {
            self.multiply(b, &x, self.zeros.as_ref(), &[])?
        } else {
            let form = match channels.is_depthwise() {
                true if self.zeros.is_none() => {
                    return Err(error!(InvalidModel, "a depthwise convolution takes bytes"));
                }
                true => Form::Depthwise(geometry),
                false => Form::Conv(geometry),
            };
            let weights = self.weights.words.clone();
            let (x, coding) = self.operands(b, &x, self.zeros.as_ref(), weights.dims[0], channels.outputs)?;
            b.compute(Body::Quantized(Quantized { form, x, weights, coding }.into()), &dims)?
        };
        Ok(sliding.channels_first(&self.finish(b, &sums)?))
    }

    /// Scales the sums, adds the bias and quantises the result. All scales become one factor, as the operators define it.
    fn finish(&self, b: &mut Builder, sums: &View) -> Result<View> {
        let (c, Signature { kind, is_group, y: [y_scale, y_zero], bias, .. }) = (self.c, self.signature);
        if self.dtype == DType::I32 {
            return Ok(sums.clone());
        }
        let is_quantized = c.optional(y_scale).is_some() || (y_scale != NONE && !is_group && kind != Kind::Gemm);
        let divisor = if is_quantized {
            by_row(kind, c.input(y_scale, Types::Float)?)?
        } else {
            b.literal(DType::F32, &[], [1.0])?
        };
        // The product of some floats and of a constant, in steps of the result.
        let ratio = |b: &mut Builder, factors: &[View], constant: f64| {
            let ratio = b.map([&factors[0], &factors[factors.len() - 1], &divisor], |e, args| {
                let [first, second, divisor] = args.map(|value| e.cast(value, DType::F32));
                let mut value = if factors.len() > 1 { e.apply(Op::Mul, [first, second]) } else { first };
                value = if constant == 1.0 { value } else { e.apply_constant(Op::Mul, value, constant) };
                if is_quantized { e.apply(Op::Div, [value, divisor]) } else { value }
            })?;
            broadcast(&ratio, &sums.dims)
        };
        let (alpha, beta) = (c.node.float_or("alpha", 1.0)?, c.node.float_or("beta", 1.0)?);
        let factor = match &self.scales {
            Some(scales) => Some(ratio(b, scales, alpha)?),
            None if alpha == 1.0 && !is_quantized => None,
            None => Some(b.literal(DType::F32, &[], [alpha]).and_then(|alpha| ratio(b, &[alpha], 1.0))?),
        };
        // An integer bias counts in the units of the sums.
        let (early, late) = match c.optional(bias).filter(|_| beta != 0.0) {
            Some(bias) if bias.dtype == DType::I32 => (Some(broadcast(&b.cast(bias, DType::F32)?, &sums.dims)?), None),
            Some(_) => (None, Some(ratio(b, std::slice::from_ref(c.input(bias, Types::Float)?), beta)?)),
            None => (None, None),
        };
        let zero = match c.optional(y_zero) {
            _ if !is_quantized => None,
            Some(zero) => {
                Some(require_integer(zero.dtype, 4).and_then(|()| broadcast(&by_row(kind, zero)?, &sums.dims))?)
            }
            None => {
                Some(zero_point(b, None, self.x.dtype).and_then(|zero| require_integer(zero.dtype, 1).map(|()| zero))?)
            }
        };

        let steps = [(Op::Add, early), (Op::Mul, factor), (Op::Add, late), (Op::Quantize, zero)];
        let [first, second, third, fourth] = steps.each_ref().map(|(_, operand)| operand.as_ref().unwrap_or(sums));
        b.map([sums, first, second, third, fourth], |e, [sum, operands @ ..]| {
            let (start, taken) =
                (e.cast(sum, DType::F32), steps.iter().zip(operands).filter(|((_, view), _)| view.is_some()));
            let value = taken.fold(start, |value, ((op, _), operand)| e.apply(*op, [value, operand]));
            if is_quantized { value } else { e.cast(value, self.dtype) }
        })
    }
}
