//! The caller's shader. It sees the start of its pass's parameters as include/tachy_stage.glsl declares it.

use std::mem::offset_of;

use super::Lowering;
use super::pass::{A, B, ELEMENT_WORK, OUT, Order, Pass, word};
use crate::error::{Result, error};
use crate::kernel::{Custom, Kernel, PUSH_BYTES, View};
use crate::vulkan::interface::{Params, Push, Shader, Tensor};

// Shaders that callers have already compiled rely on all of these.
const _: () = {
    assert!(size_of::<Push>() == PUSH_BYTES as usize && offset_of!(Push, params) == 0);
    assert!(offset_of!(Push, first_group) == 8 && offset_of!(Params, tensors) == 16 && size_of::<Tensor>() == 56);
    assert!(offset_of!(Tensor, offset) == 8 && offset_of!(Tensor, strides) == 12);
    assert!(offset_of!(Tensor, column_stride) == 44 && OUT == 0 && A == 1 && B == 2);
};

/// A guess at the work for one element, for cutting long passes.
const WORK: usize = 64 * ELEMENT_WORK;

impl Lowering<'_> {
    pub(super) fn custom(&mut self, kernel: &Kernel, code: &Custom, x: &View, parameters: &View) -> Result<()> {
        let missing = || error!(NotImplemented, "it has only a callback, and Vulkan needs a shader");
        let shader = code.shader.as_ref().ok_or_else(missing)?;
        if shader.subgroups && !self.capabilities.subgroups {
            return Err(error!(NotImplemented, "its shader needs subgroup arithmetic, which the device lacks"));
        }
        let mut pass = Pass::new(Shader::Map, kernel, &[], Order::OfSlot(OUT))?;
        (pass.custom, pass.module.float64) = (Some(shader.words.clone()), shader.float64);
        for (slot, view) in [(OUT, &kernel.out), (A, x), (B, parameters)] {
            pass.bind(slot, view)?;
            let mut dims = [1; 8];
            for (dim, &size) in dims.iter_mut().zip(&view.dims) {
                *dim = word(size)?;
            }
            let (count, rank) = (word(view.len())?, view.rank() as u32);
            pass.params.tensors[slot] =
                Tensor { offset: count, strides: dims, column_stride: rank, ..Tensor::default() };
        }
        let elements = shader.threads * code.elements_per_invocation.min(kernel.out.len());
        self.push(pass, kernel.out.len().div_ceil(elements), elements * WORK)
    }
}
