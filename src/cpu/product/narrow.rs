//! Packed weights that are narrower than f32, and how they are widened.

use std::ops::Range;

use super::operands::Panels;
use crate::cpu::simd::{Isa, Pack, Vector, prefetch_near};
use crate::cpu::step::{Context, pieces};
use crate::kernel::quantized::Blocks;
use crate::kernel::{PANEL, View};
use crate::tensor::DType;

const BLOCKS_AHEAD: usize = 4;

pub struct Narrow {
    pub weights: Panels,
    pub kind: Kind,
}

pub enum Kind {
    F16,
    BF16,
    Fields(Box<Fields>),
}

impl Kind {
    pub fn name(&self) -> &'static str {
        match self {
            Self::F16 => "f16",
            Self::BF16 => "bf16",
            Self::Fields(fields) => ["q2", "q4", "q8"][fields.bits / 4],
        }
    }
}

/// As [`Blocks`].
///
/// A field is put at the top of the fraction of a float whose exponent makes it count in ones, so no conversion is needed.
pub struct Fields {
    pub bits: usize,
    pub block_words: usize,
    /// That float's exponent, and for signed fields the bit that makes them unsigned.
    pattern: u32,
    scales: Panels,
    zeros: Panels,
    zero_type: DType,
    zero_row_bytes: usize,
}

impl Fields {
    /// The scales and the zero points of the first block, from `column` on.
    #[inline(always)]
    pub fn locate(&self, context: &Context, matrix: usize, column: usize) -> [*const u8; 2] {
        [self.scales.at(context, matrix, 0, column), self.zeros.at(context, matrix, 0, column)]
    }

    /// For a vector of columns in one block, what `field` gives for a weight of 0, and the scale.
    ///
    /// # Safety
    /// The addresses come from `locate`, and the block exists.
    #[inline(always)]
    pub unsafe fn block<S: Isa>(&self, isa: S, [scales, zeros]: [*const u8; 2], block: usize) -> [Vector<S>; 2] {
        // SAFETY: panels are padded.
        unsafe {
            let (scales, zeros) = (scales.add(4 * PANEL * block), zeros.add(self.zero_row_bytes * block));
            let zero = match self.zero_type {
                DType::F32 => Vector::load(isa, zeros.cast()),
                dtype => Vector::from_bytes(isa, isa.load_bytes(zeros), dtype == DType::I8, 0.0),
            };
            prefetch_near(scales.wrapping_add(4 * PANEL * BLOCKS_AHEAD));
            [zero + f32::from_bits(self.pattern), Vector::load(isa, scales.cast())]
        }
    }

    /// Field `index` of each word, plus a constant. `bits` is passed so that it may be known when compiling.
    #[inline(always)]
    pub fn field<S: Isa>(&self, isa: S, words: S::u32s, bits: usize, index: usize) -> Vector<S> {
        let (from, to) = ((index * bits) as u32, 23 - bits as u32);
        let moved = match from < to {
            true => isa.wrapping_dyn_shl_u32s(words, isa.splat_u32s(to - from)),
            false => isa.wrapping_dyn_shr_u32s(words, isa.splat_u32s(from - to)),
        };
        let alone = isa.and_u32s(moved, isa.splat_u32s(((1 << bits) - 1) << to));
        Vector::from_bits(isa, isa.xor_u32s(alone, isa.splat_u32s(self.pattern)))
    }
}

/// # Safety
/// A vector of 16-bit floats can be read.
#[inline(always)]
pub unsafe fn load_halves<S: Isa>(isa: S, source: *const u8, is_brain: bool) -> Vector<S> {
    // SAFETY: passed on.
    let bits = unsafe {
        match is_brain {
            true => isa.wrapping_dyn_shl_u32s(isa.load_halfwords(source), isa.splat_u32s(16)),
            false => isa.load_f16(source),
        }
    };
    Vector::from_bits(isa, bits)
}

impl Narrow {
    pub fn new(weights: &View, blocks: Option<&Blocks>) -> Self {
        let Some(Blocks { bits, words, scales, zeros }) = blocks else {
            let kind = if weights.dtype == DType::F16 { Kind::F16 } else { Kind::BF16 };
            return Self { weights: Panels::new(weights, 1), kind };
        };
        let fields = Fields {
            bits: *bits,
            block_words: *words,
            pattern: ((1 << bits) as f32).to_bits() | u32::from(weights.dtype == DType::I32) << 22,
            scales: Panels::new(scales, 1),
            zeros: Panels::new(zeros, 1),
            zero_type: zeros.dtype,
            zero_row_bytes: zeros.strides[2] as usize * zeros.dtype.size(),
        };
        Self { weights: Panels::new(weights, 32 / bits), kind: Kind::Fields(fields.into()) }
    }

    /// Writes a block as panels of f32, each of `k.len()` rows.
    ///
    /// # Safety
    /// `target` has room for them.
    #[inline(never)]
    pub unsafe fn widen<S: Isa>(
        &self,
        isa: S,
        context: &Context,
        matrix: usize,
        k: &Range<usize>,
        columns: &Range<usize>,
        target: *mut f32,
    ) {
        isa.enter(
            #[inline(always)]
            // SAFETY: each vector lies in a panel of the block.
            || unsafe {
                for vector in pieces(0..columns.len(), Vector::<S>::LANES) {
                    let (at, column) = (vector.start, columns.start + vector.start);
                    let source = self.weights.at(context, matrix, 0, column);
                    let to = |step: usize| target.add((at / PANEL * k.len() + step - k.start) * PANEL + at % PANEL);
                    let Kind::Fields(fields) = &self.kind else {
                        for step in k.clone() {
                            let is_brain = matches!(self.kind, Kind::BF16);
                            load_halves(isa, source.add(2 * PANEL * step), is_brain).store(to(step));
                        }
                        continue;
                    };
                    let (per_word, mut step) = (self.weights.steps, k.start);
                    let (mut word, mut block) = (step / per_word, step / per_word / fields.block_words);
                    while step < k.end {
                        let [zero, scale] = fields.block(isa, fields.locate(context, matrix, column), block);
                        block += 1;
                        while word < block * fields.block_words && step < k.end {
                            let words = source.add(4 * PANEL * word).cast::<S::u32s>().read_unaligned();
                            for index in step - word * per_word..per_word.min(k.end - word * per_word) {
                                ((fields.field(isa, words, fields.bits, index) - zero) * scale).store(to(step));
                                step += 1;
                            }
                            word += 1;
                        }
                    }
                }
            },
        );
    }
}
