//! Pooling over sliding windows.

use smallvec::smallvec;

use super::window::{Sliding, channels_last};
use crate::error::{Result, error};
use crate::kernel::{Body, Op, View, WindowOp};
use crate::ops::call::{Types, one};
use crate::ops::{Builder, Call, Outputs};
use crate::tensor::DType;

fn sliding(c: Call, x: &View) -> Result<Sliding> {
    let taps = c.node.ints("kernel_shape")?.ok_or_else(|| error!(InvalidModel, "attribute kernel_shape is missing"))?;
    Sliding::new(c.node, x, taps)
}

fn pool(b: &mut Builder, op: WindowOp, x: &View, sliding: &Sliding) -> Result<View> {
    let body = Body::Window { op, x: x.clone(), geometry: sliding.geometry };
    b.compute(body, &sliding.dims(x, x.dims[4]))
}

pub fn average(b: &mut Builder, c: Call) -> Result<Outputs> {
    let input = c.input(0, Types::Float)?;
    let (sliding, count_padding) = (sliding(c, input)?, c.node.flag("count_include_pad", false)?);
    let x = channels_last(b, input)?;
    let out = pool(b, WindowOp::Average { count_padding }, &x, &sliding)?;
    one(b.cast(&sliding.channels_first(&out), input.dtype)?)
}

pub fn max(b: &mut Builder, c: Call) -> Result<Outputs> {
    let input = c.input(0, Types::Numeric)?;
    let sliding = sliding(c, input)?;
    // The 8-bit integers, the only ones that MaxPool takes, are exact in f32.
    let x = b.cast(input, if input.dtype.size() == 1 { DType::F32 } else { input.dtype })?;
    let x = channels_last(b, &x)?;
    let values = pool(b, WindowOp::Max, &x, &sliding)?;
    let mut outputs: Outputs = smallvec![b.cast(&sliding.channels_first(&values), input.dtype)?];
    if c.wants_output(1) {
        let [batch, depth, height, width, channels] = x.dims[..] else { unreachable!("`x` is channels-last") };
        let column_major = c.node.flag("storage_order", false)?;
        let steps = if column_major { [1, depth, depth * height] } else { [height * width, width, 1] };
        let within = pool(b, WindowOp::ArgMax { steps }, &x, &sliding)?;
        let starts = (0..batch * channels).map(|plane| (plane * depth * height * width) as i64);
        let starts = b.literal(DType::I64, &[batch, 1, 1, 1, channels], starts)?;
        outputs.push(sliding.channels_first(&b.map([&within, &starts], |e, args| e.apply(Op::Add, args))?));
    }
    Ok(outputs)
}
