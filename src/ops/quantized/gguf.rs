//! DequantizePacked: the block formats of GGUF files, as views of a block's bytes and a few Maps.

use super::linear::fields;
use crate::error::{Result, error};
use crate::kernel::{Op, View};
use crate::ops::call::{Types, one};
use crate::ops::{Builder, Call, Outputs};
use crate::program::{Attribute, dims_from_onnx, dtype_from_onnx, dtype_to_onnx};
use crate::tensor::{DType, element_count};

type Decode = fn(&mut Blocks) -> Result<View>;

/// Each format's name, the elements and the bytes in a block, and how to make `[blocks, elements]` of f32.
const FORMATS: [(&str, usize, usize, Decode); 14] = [
    ("q4_0", 32, 18, |x| x.codes(2, 16, 4, 16).and_then(|codes| x.centred(&codes, 8.0, 0))),
    ("q4_1", 32, 20, |x| x.codes(4, 16, 4, 16).and_then(|codes| x.shifted(&codes))),
    ("q5_0", 32, 22, |x| x.five_bits(2).and_then(|codes| x.centred(&codes, 16.0, 0))),
    ("q5_1", 32, 24, |x| x.five_bits(4).and_then(|codes| x.shifted(&codes))),
    ("q8_0", 32, 34, |x| x.centred(&x.signed(2, 32), 0.0, 0)),
    ("q8_1", 32, 36, |x| x.centred(&x.signed(4, 32), 0.0, 0)),
    ("q2_0", 64, 18, |x| x.codes(2, 16, 2, 1).and_then(|codes| x.centred(&codes, 1.0, 0))),
    ("tq2_0", 256, 66, |x| x.codes(0, 64, 2, 32).and_then(|codes| x.centred(&codes, 1.0, 64))),
    ("q1_0", 128, 18, |x| x.codes(2, 16, 1, 1).and_then(|codes| x.listed(&codes, &[-1.0, 1.0]))),
    ("iq4_nl", 32, 18, |x| x.codes(2, 16, 4, 16).and_then(|codes| x.listed(&codes, &NON_LINEAR))),
    ("mxfp4", 32, 17, mxfp4),
    ("q2_k", 256, 84, q2_k),
    ("q4_k", 256, 144, |x| x.codes(16, 128, 4, 32).and_then(|codes| x.in_eight_parts(&codes))),
    ("q6_k", 256, 210, q6_k),
];

const NON_LINEAR: [f64; 16] =
    [-127., -104., -83., -65., -49., -35., -22., -10., 1., 13., 25., 38., 53., 69., 89., 113.];

pub fn dequantize_packed(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (x, name) = (c.input(0, Types::Numeric)?, c.node.text("format")?.unwrap_or_default());
    let (dims, dtype) = (
        dims_from_onnx(c.node.ints("shape")?.unwrap_or_default())?,
        dtype_from_onnx(c.node.int_or("output_dtype", 1)?)?,
    );
    Types::Float.check(dtype)?;
    let Some(&(_, elements, size, decode)) = FORMATS.iter().find(|format| name.strip_prefix("gguf:") == Some(format.0))
    else {
        let known = FORMATS.map(|format| format.0).join(", ");
        return Err(error!(NotImplemented, "format {name:?} is not supported; those of gguf: {known} are"));
    };
    let count = element_count(&dims)? / elements;
    if x.dtype != DType::U8
        || x.dims[..] != [count * size]
        || !dims.last().is_some_and(|last| last.is_multiple_of(elements))
    {
        return Err(error!(
            InvalidSize,
            "{}{:?} does not hold shape {dims:?} in blocks of {elements} in {size} bytes", x.dtype, x.dims
        ));
    }
    let bytes = b.reshape(x, &[count, size])?;
    let values = decode(&mut Blocks { b, bytes })?;
    let values = b.cast(&values, dtype)?;
    one(b.reshape(&values, &dims)?)
}

/// Positions count the bytes of a block, and every tensor has the blocks as its first axis.
struct Blocks<'a, 'b> {
    b: &'a mut Builder<'b>,
    bytes: View,
}

impl Blocks<'_, '_> {
    fn signed(&self, at: usize, len: usize) -> View {
        View { dtype: DType::I8, ..self.bytes.narrow(1, at, len) }
    }

    /// An f16, as f32.
    fn half(&mut self, at: usize) -> Result<View> {
        let bits = self.b.map([&self.bytes.narrow(1, at, 1), &self.bytes.narrow(1, at + 1, 1)], |e, bytes| {
            let [low, high] = bytes.map(|byte| e.cast(byte, DType::U16));
            let high = e.apply_constant(Op::ShiftLeft, high, 8.0);
            e.apply(Op::Or, [low, high])
        })?;
        let code = Attribute::Int(dtype_to_onnx(DType::F16).into());
        self.b.apply("BitCast", &[&bits], &[("to", code)]).and_then(|half| self.b.cast(&half, DType::F32))
    }

    /// The fields of `len` bytes. In each `run` of bytes all the lowest fields come first, then the next ones.
    fn codes(&mut self, at: usize, len: usize, bits: usize, run: usize) -> Result<View> {
        let count = self.bytes.dims[0];
        let runs = self.b.reshape(&self.bytes.narrow(1, at, len), &[count, len / run, run])?;
        let planes = fields(self.b, &runs, bits)?.move_axis(3, 2);
        self.b.reshape(&planes, &[count, len * 8 / bits])
    }

    /// `high`, moved up by `bits`, joined to `low`.
    fn join(&mut self, low: &View, high: &View, bits: f64) -> Result<View> {
        self.b.map([low, high], |e, [low, high]| {
            let high = e.apply_constant(Op::ShiftLeft, high, bits);
            e.apply(Op::Or, [low, high])
        })
    }

    /// Four bytes of top bits, then the others.
    fn five_bits(&mut self, at: usize) -> Result<View> {
        let (low, high) = (self.codes(at + 4, 16, 4, 16)?, self.codes(at, 4, 1, 1)?);
        self.join(&low, &high, 4.0)
    }

    /// Each of the `[blocks, parts]` factors times its part of the codes minus `zero`.
    fn scale(&mut self, codes: &View, zero: f64, factors: &View) -> Result<View> {
        let [count, parts] = [factors.dims[0], factors.dims[1]];
        let codes = self.b.reshape(codes, &[count, parts, codes.dims[1] / parts])?;
        self.b.map([&codes, &factors.clone().insert_axis(2, 1)], |e, [code, factor]| {
            let code = e.cast(code, DType::F32);
            let centred = e.apply_constant(Op::Sub, code, zero);
            e.apply(Op::Mul, [centred, factor])
        })
    }

    /// With the scale at `at`.
    fn centred(&mut self, codes: &View, zero: f64, at: usize) -> Result<View> {
        self.half(at).and_then(|scale| self.scale(codes, zero, &scale))
    }

    /// With a scale and then an offset at the start.
    fn shifted(&mut self, codes: &View) -> Result<View> {
        let (scaled, offset) = (self.centred(codes, 0.0, 0)?, self.half(2)?.insert_axis(2, 1));
        self.b.apply("Add", &[&scaled, &offset], &[])
    }

    fn look_up(&mut self, codes: &View, table: &[f64]) -> Result<View> {
        let (table, indices) =
            (self.b.literal(DType::F32, &[table.len()], table.iter().copied())?, self.b.cast(codes, DType::I32)?);
        self.b.apply("Gather", &[&table, &indices], &[])
    }

    fn listed(&mut self, codes: &View, table: &[f64]) -> Result<View> {
        self.look_up(codes, table).and_then(|values| self.centred(&values, 0.0, 0))
    }

    /// Each part has a 6-bit factor for the scale at the start, and another for the offset after that.
    fn in_eight_parts(&mut self, codes: &View) -> Result<View> {
        let mut factors = |which: usize| {
            let (quarters, halves) = (self.codes(4 + 4 * which, 4, 2, 4)?, self.codes(12, 4, 4, 4)?);
            let first =
                self.b.map([&self.bytes.narrow(1, 4 + 4 * which, 4)], |e, [x]| e.apply_constant(Op::And, x, 63.0))?;
            let last = self.join(&halves.narrow(1, 4 * which, 4), &quarters.narrow(1, 12, 4), 4.0)?;
            let all = self.b.concat(&[&first, &last], 1)?;
            Ok(self.centred(&all, 0.0, 2 * which)?.select(1, 0))
        };
        let [scales, offsets]: [Result<View>; 2] = [factors(0), factors(1)];
        self.lowered(codes, &scales?, offsets?)
    }

    /// Each part times its scale, minus its offset.
    fn lowered(&mut self, codes: &View, scales: &View, offsets: View) -> Result<View> {
        let scaled = self.scale(codes, 0.0, scales)?;
        self.b.apply("Sub", &[&scaled, &offsets.insert_axis(2, 1)], &[])
    }
}

/// Floats of a sign, two bits of exponent and one of fraction, under a power of two.
fn mxfp4(x: &mut Blocks) -> Result<View> {
    let doubled = [0., 1., 2., 3., 4., 6., 8., 12., 0., -1., -2., -3., -4., -6., -8., -12.];
    let (codes, halved_powers) = (x.codes(1, 16, 4, 16)?, Vec::from_iter((-128..128).map(|power| 2f64.powi(power))));
    let (values, scales) = (x.look_up(&codes, &doubled)?, x.look_up(&x.bytes.narrow(1, 0, 1), &halved_powers)?);
    x.scale(&values, 0.0, &scales)
}

fn q2_k(x: &mut Blocks) -> Result<View> {
    let (codes, factors) = (x.codes(16, 64, 2, 32)?, x.codes(0, 16, 4, 16)?);
    let scales = x.centred(&factors.narrow(1, 0, 16), 0.0, 80)?;
    let offsets = x.centred(&factors.narrow(1, 16, 16), 0.0, 82)?;
    x.lowered(&codes, &scales.select(1, 0), offsets.select(1, 0))
}

fn q6_k(x: &mut Blocks) -> Result<View> {
    let (low, high) = (x.codes(0, 128, 4, 64)?, x.codes(128, 64, 2, 32)?);
    let (codes, scales) = (x.join(&low, &high, 4.0)?, x.centred(&x.signed(192, 16), 0.0, 208)?);
    x.scale(&codes, 32.0, &scales.select(1, 0))
}
