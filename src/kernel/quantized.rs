//! Products and convolutions whose weights have 8 bits or fewer.
//!
//! Narrow values are the *fields* of 32-bit words, from the low bits up: signed in an i32 and unsigned in a u32. A word
//! holds neighbours along k and takes the place of a float, so weights are packed as [`PANEL`](super::PANEL) says.

use smallvec::{SmallVec, smallvec};

use super::{Compound, Geometry, View};
use crate::tensor::DType;

/// The bytes in a word.
pub const WORD: usize = 4;

#[derive(Clone, Debug)]
pub struct Quantized {
    pub form: Form,
    /// f32, or for `Coding::Integer` words of four bytes with unit stride along the last axis.
    pub x: View,
    /// Packed words. Those past the end of k hold anything.
    pub weights: View,
    pub coding: Coding,
}

/// Each has the axes of the f32 body of its name. Padding adds nothing to a sum.
#[derive(Clone, Copy, Debug)]
pub enum Form {
    /// The weights are `[batch.., panels, words, PANEL]`.
    Gemm,
    /// The weights are `[groups, panels, words, PANEL]`.
    Conv(Geometry),
    /// The weights are `[1, panels, words, PANEL]`, with a field for each tap. The coding is `Integer`.
    Depthwise(Geometry),
}

#[derive(Clone, Debug)]
pub enum Coding {
    /// The i32 `Σ (x - x_zero) (w - zero)`, which is exact unless it wraps.
    ///
    /// `x_zero` is a scalar and `zeros` has an element for each of the output's columns, u8 or i8 as the fields are.
    Integer { x_zero: View, zeros: View },
    /// The f32 `Σ x (w - zero) scale`. A batch shares its weights.
    Blocks(Blocks),
}

/// Weights with a scale and a zero point for each column and each block of k.
#[derive(Clone, Debug)]
pub struct Blocks {
    /// The width of a field: 2, 4 or 8. Only the last may be signed.
    pub bits: usize,
    /// The words in a block, at least 1.
    pub words: usize,
    /// Packed f32, `[groups, panels, blocks, PANEL]`.
    pub scales: View,
    /// The same in u8, i8 or f32; or one row of a panel, repeated.
    pub zeros: View,
}

impl Quantized {
    /// The fields in a word of the weights.
    pub fn fields(&self) -> usize {
        if let Coding::Blocks(blocks) = &self.coding { 32 / blocks.bits } else { WORD }
    }
}

macro_rules! views {
    ($body:expr) => {{
        let Quantized { x, weights, coding, .. } = $body;
        let (Coding::Integer { x_zero: first, zeros } | Coding::Blocks(Blocks { scales: first, zeros, .. })) = coding;
        smallvec![x, weights, first, zeros]
    }};
}

impl Compound for Quantized {
    fn name(&self) -> &'static str {
        match (self.form, &self.coding) {
            (Form::Gemm, Coding::Integer { .. }) => "integer_gemm",
            (Form::Conv(_), Coding::Integer { .. }) => "integer_conv",
            (Form::Depthwise(_), _) => "integer_depthwise",
            (Form::Gemm, Coding::Blocks(_)) => "widening_gemm",
            (Form::Conv(_), Coding::Blocks(_)) => "widening_conv",
        }
    }

    fn views(&self) -> SmallVec<[&View; 3]> {
        views!(self)
    }

    fn views_mut(&mut self) -> SmallVec<[&mut View; 3]> {
        views!(self)
    }

    fn dtype(&self) -> DType {
        if self.x.dtype == DType::F32 { DType::F32 } else { DType::I32 }
    }

    fn depth(&self) -> usize {
        let last = self.x.dims[self.x.rank() - 1] * if self.x.dtype == DType::F32 { 1 } else { WORD };
        match self.form {
            Form::Gemm => last,
            Form::Conv(geometry) => geometry.taps() * (last / self.weights.dims[0]),
            Form::Depthwise(geometry) => geometry.taps(),
        }
    }
}
