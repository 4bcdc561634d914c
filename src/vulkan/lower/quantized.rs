//! Quantized: the products' shaders with other types, and one of its own for depthwise convolution.

use super::Lowering;
use super::expression::type_code;
use super::pass::{ELEMENT_WORK, Order, Pass, THREADS, divisor, stride, word};
use crate::error::{Result, error};
use crate::kernel::quantized::{Coding, Form, Quantized, WORD};
use crate::kernel::{Geometry, Kernel, Matrix};
use crate::tensor::DType;
use crate::vulkan::interface::{Shader, Slot};

const C: usize = Slot::C as usize;
const D: usize = Slot::D as usize;
/// One invocation visits them all, and some drivers stop a loop after 65,535 turns.
const MAX_TAPS: usize = 1 << 15;

impl Pass {
    /// Sets the types of A and B, and makes C and D their zero points and scales.
    pub(super) fn set_coding(&mut self, body: &Quantized) -> Result<()> {
        self.constants.weight_type = type_code(if body.weights.dtype == DType::I32 { DType::I8 } else { DType::U8 });
        match &body.coding {
            Coding::Integer { x_zero, zeros } => {
                self.constants.r#type = type_code(x_zero.dtype);
                self.params.tensors[D].column_stride = zeros.strides[0] as u32;
                self.bind(C, x_zero).and_then(|()| self.bind(D, zeros))
            }
            Coding::Blocks(blocks) => {
                (self.constants.weight_bits, self.constants.zero_type) =
                    (blocks.bits as u32, type_code(blocks.zeros.dtype));
                self.params.block_words = divisor(blocks.words)?;
                [(C, &blocks.scales), (D, &blocks.zeros)].into_iter().try_for_each(|(slot, view)| {
                    let tensor = &mut self.params.tensors[slot];
                    [tensor.strides[0], tensor.column_stride, tensor.depth_stride] =
                        [0, 1, 2].map(|axis| stride((view.dims[axis], view.strides[axis])));
                    self.bind(slot, view)
                })
            }
        }
    }
}

impl Lowering<'_> {
    pub(super) fn quantized(&mut self, kernel: &Kernel, body: &Quantized) -> Result<()> {
        match &body.form {
            Form::Gemm => self.gemm(kernel, &body.x, &Matrix::Packed(body.weights.clone())),
            Form::Conv(geometry) => self.conv(kernel, &body.x, &body.weights, geometry),
            Form::Depthwise(geometry) => self.integer_depthwise(kernel, body, geometry),
        }
    }

    fn integer_depthwise(&mut self, kernel: &Kernel, body: &Quantized, geometry: &Geometry) -> Result<()> {
        let (taps, words) = (geometry.taps(), body.x.dims[4]);
        if taps > MAX_TAPS {
            return Err(error!(
                NotImplemented,
                "a quantised window of {taps} taps passes Vulkan's limit of {MAX_TAPS}"
            ));
        }
        let mut pass = Pass::new(Shader::Quantized, kernel, &[], Order::Given)?;
        pass.use_four_lanes(pass.columns);
        pass.set_sliding(&body.x, &kernel.out, geometry)?;
        pass.set_packed(&body.weights)?;
        pass.set_coding(body)?;
        let (items, params) = (pass.rows * words, &mut pass.params);
        (params.columns, params.items) = (divisor(words)?, word(items)?);
        (params.count, params.depth) = (word(pass.columns)?, word(taps)?);
        let group_work = THREADS * (WORD * pass.element_work() + taps * ELEMENT_WORK);
        self.push(pass, items.div_ceil(THREADS), group_work)
    }
}
