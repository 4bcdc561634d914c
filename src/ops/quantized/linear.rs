//! Linear quantisation: from floats to integers and back, per tensor, along an axis or in blocks.

use smallvec::smallvec;

use crate::error::{Result, error};
use crate::kernel::{Body, Op, ReduceOp, View};
use crate::ops::call::{Types, one};
use crate::ops::{Builder, Call, Outputs};
use crate::program::{Node, dtype_from_onnx};
use crate::tensor::{DType, Dims};

/// Refuses all but integers of up to `bytes`.
pub fn require_integer(dtype: DType, bytes: usize) -> Result<()> {
    if dtype.is_float() || dtype == DType::Bool || dtype.size() > bytes {
        let bits = 8 * bytes;
        return Err(error!(
            InvalidModel,
            "a quantised tensor has type {dtype}, where it takes integers of up to {bits} bits"
        ));
    }
    Ok(())
}

/// A zero point of type `dtype`, which is 0 if it is left out.
pub fn zero_point(b: &mut Builder, given: Option<&View>, dtype: DType) -> Result<View> {
    match given {
        Some(zero) if zero.dtype != dtype => {
            Err(error!(InvalidModel, "a zero point has type {}, but its tensor has type {dtype}", zero.dtype))
        }
        Some(zero) => Ok(zero.clone()),
        None => b.literal(dtype, &[], [0]),
    }
}

/// The scale or zero point of a whole tensor, without its axes.
pub fn scalar(parameter: &View) -> Result<View> {
    if parameter.len() != 1 {
        return Err(error!(InvalidSize, "a scale or zero point has shape {:?}, but must be a scalar", parameter.dims));
    }
    Ok(parameter.permute(&[]))
}

pub fn block_size(node: &Node, default: i64) -> Result<usize> {
    let size = node.int_or("block_size", default)?;
    usize::try_from(size).map_err(|_| error!(InvalidModel, "block_size {size} is negative"))
}

/// Shows a parameter with an axis for each of `dims`. Without a `block` it is a list along `axis`.
pub fn align(parameter: &View, dims: &[usize], axis: usize, block: usize) -> Result<View> {
    let size = |at: usize| {
        if at == axis {
            dims[at].div_ceil(block.max(1))
        } else if block > 0 {
            dims[at]
        } else {
            1
        }
    };
    let aligned: Dims = (0..dims.len()).map(size).collect();
    let fits = if block > 0 { parameter.dims == aligned } else { parameter.dims[..] == [dims[axis]] };
    fits.then(|| parameter.reshape(&aligned)).flatten().ok_or_else(|| {
        let (own, unit) = (&parameter.dims, if block > 0 { format!("in blocks of {block} ") } else { String::new() });
        error!(
            InvalidSize,
            "a scale or zero point of shape {own:?} does not fit shape {dims:?} {unit}along axis {axis}"
        )
    })
}

/// Repeats each block's parameter for its elements, of which `axis` has `len`.
pub fn repeat_blocks(b: &mut Builder, parameter: &View, axis: usize, block: usize, len: usize) -> Result<View> {
    if block <= 1 || parameter.dims[axis] <= 1 {
        return Ok(parameter.clone());
    }
    let mut dims = parameter.dims.clone();
    dims[axis] *= block;
    Ok(b.reshape(&parameter.clone().insert_axis(axis + 1, block), &dims)?.narrow(axis, 0, len))
}

/// A parameter of QuantizeLinear or DequantizeLinear in a shape that broadcasts to `x`.
fn spread(b: &mut Builder, c: Call, parameter: &View, x: &View) -> Result<View> {
    if parameter.len() == 1 {
        return scalar(parameter);
    }
    let (axis, block) = (c.axis(1, x.rank())?, block_size(c.node, 0)?);
    repeat_blocks(b, &align(parameter, &x.dims, axis, block)?, axis, block, x.dims[axis])
}

fn stated_type(node: &Node, name: &str) -> Result<Option<DType>> {
    node.int(name)?.filter(|&code| code != 0).map(dtype_from_onnx).transpose()
}

/// The result has the zero point's type. The division is done in `precision`.
pub fn quantize(b: &mut Builder, x: &View, scale: &View, zero: &View, precision: DType) -> Result<View> {
    require_integer(zero.dtype, 4)?;
    Types::Float.check(precision)?;
    b.map([x, scale, zero], |e, [x, scale, zero]| {
        let arguments = [x, scale].map(|value| e.cast(value, precision));
        let quotient = e.apply(Op::Div, arguments);
        let whole = if precision == DType::F64 { e.apply(Op::Round, [quotient]) } else { quotient };
        let single = e.cast(whole, DType::F32);
        e.apply(Op::Quantize, [single, zero])
    })
}

pub fn dequantize(b: &mut Builder, x: &View, scale: &View, zero: &View, dtype: DType) -> Result<View> {
    require_integer(x.dtype, 4)?;
    [scale.dtype, dtype].into_iter().try_for_each(|dtype| Types::Float.check(dtype))?;
    b.map([x, scale, zero], |e, [x, scale, zero]| {
        let scale = e.cast(scale, DType::F32);
        let value = e.apply(Op::Dequantize, [x, zero, scale]);
        e.cast(value, dtype)
    })
}

/// `saturate` concerns only the 8-bit floats, which are refused.
pub fn quantize_linear(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (x, scale, given) = (c.input(0, Types::Numeric)?, c.input(1, Types::Numeric)?, c.optional(2));
    let dtype = stated_type(c.node, "output_dtype")?.or(given.map(|zero| zero.dtype)).unwrap_or(DType::U8);
    let usual = if scale.dtype.is_float() { scale.dtype } else { DType::F32 };
    let zero = zero_point(b, given, dtype)?;
    let (scale, zero) = (spread(b, c, scale, x)?, spread(b, c, &zero, x)?);
    one(quantize(b, x, &scale, &zero, stated_type(c.node, "precision")?.unwrap_or(usual))?)
}

pub fn dequantize_linear(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (x, scale) = (c.input(0, Types::Numeric)?, c.input(1, Types::Float)?);
    let zero = zero_point(b, c.optional(2), x.dtype)?;
    let (scale, zero) = (spread(b, c, scale, x)?, spread(b, c, &zero, x)?);
    one(dequantize(b, x, &scale, &zero, stated_type(c.node, "output_dtype")?.unwrap_or(scale.dtype))?)
}

/// The u8 tensor, its scale and its zero point, for a range that covers `x` and 0.
pub fn quantize_dynamically(b: &mut Builder, x: &View) -> Result<[View; 3]> {
    let x = b.cast(x, DType::F32)?;
    let mut bound = |fold: ReduceOp, op: Op| {
        let extreme = b.compute(Body::Reduce { op: fold, x: x.clone() }, &[])?;
        b.map([&extreme], |e, [extreme]| e.apply_constant(op, extreme, 0.0))
    };
    let (low, high) = (bound(ReduceOp::Min, Op::Min)?, bound(ReduceOp::Max, Op::Max)?);
    let scale = b.map([&high, &low], |e, bounds| {
        let (range, is_empty) = (e.apply(Op::Sub, bounds), e.apply(Op::Equal, bounds));
        let (step, unit) = (e.apply_constant(Op::Div, range, 255.0), e.constant(DType::F32, 1.0));
        e.apply(Op::Select, [is_empty, unit, step])
    })?;
    let (depth, none) = (b.map([&low], |e, args| e.apply(Op::Neg, args))?, zero_point(b, None, DType::U8)?);
    let zero = quantize(b, &depth, &scale, &none, DType::F32)?;
    Ok([quantize(b, &x, &scale, &zero, DType::F32)?, scale, zero])
}

pub fn dynamic_quantize_linear(b: &mut Builder, c: Call) -> Result<Outputs> {
    let [y, scale, zero] = quantize_dynamically(b, c.input(0, Types::Float)?)?;
    Ok(smallvec![y, scale, zero])
}

/// The fields of each byte, from the low bits up, along a new last axis.
pub fn fields(b: &mut Builder, bytes: &View, bits: usize) -> Result<View> {
    let shifts = b.literal(DType::U8, &[8 / bits], (0..8 / bits).map(|field| (field * bits) as i64))?;
    b.map([&bytes.clone().insert_axis(bytes.rank(), 1), &shifts], |e, args| {
        let shifted = e.apply(Op::ShiftRight, args);
        e.apply_constant(Op::And, shifted, f64::from((1 << bits) - 1))
    })
}

/// The first `len` fields of each row of bytes.
pub fn unpack_rows(b: &mut Builder, bytes: &View, bits: usize, len: usize) -> Result<View> {
    let Some((&stored, rows)) = bytes.dims.split_last().filter(|(stored, _)| **stored == len.div_ceil(8 / bits)) else {
        return Err(error!(InvalidSize, "shape {:?} does not hold rows of {len} values of {bits} bits", bytes.dims));
    };
    let all = if bits == 8 { bytes.clone() } else { fields(b, bytes, bits)? };
    Ok(b.reshape(&all, &[rows, &[stored * (8 / bits)]].concat())?.narrow(rows.len(), 0, len))
}

/// The attribute `bits`.
pub fn field_bits(node: &Node) -> Result<usize> {
    match node.int_or("bits", 4)? {
        bits @ (2 | 4 | 8) => Ok(bits as usize),
        bits => Err(error!(NotImplemented, "weights of {bits} bits are not supported, only of 2, 4 and 8")),
    }
}
