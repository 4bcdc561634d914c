//! What happens to a block of scores between the two products, whichever way it lies.

use std::f32::consts::{LN_2, LOG2_E};
use std::ops::Range;

use super::{Flash, Task};
use crate::cpu::grid::{Grid, Strip};
use crate::cpu::simd::{Isa, Pack, Vector};
use crate::cpu::step::pieces;
use crate::kernel::attention::{Stage, StageOp};

pub struct PlacedStage {
    op: StageOp,
    number: f32,
    mask: Option<Grid>,
}

impl PlacedStage {
    pub fn new(stage: &Stage) -> Self {
        Self { op: stage.op, number: stage.number, mask: stage.mask.as_ref().map(Grid::new) }
    }
}

impl<S: Isa> Flash<S> {
    /// Applies the stages and the spans to `scores`, which has a row for each query.
    ///
    /// # Safety
    /// It lies in the first `len` floats of `task.scores`, which are whole vectors, and `keys` are one of its blocks.
    #[inline(never)]
    pub(super) unsafe fn apply_stages(&self, task: &Task, scores: Strip, len: usize, keys: &Range<usize>) {
        let (isa, size) = (self.isa, [task.queries.len(), keys.len()]);
        let (values, masks) = (task.scores, task.mask);
        macro_rules! update {
            (|$x:ident $(, $mask:ident)?| $value:expr) => {
                for at in (0..len).step_by(Vector::<S>::LANES) {
                    let $x = Vector::load(isa, values.add(at));
                    $(let $mask = Vector::load(isa, masks.add(at));)?
                    $value.store(values.add(at));
                }
            };
        }
        isa.enter(
            #[inline(always)]
            // SAFETY: the masks' buffers are as large as that of the scores.
            || unsafe {
                for stage in &self.stages {
                    if let Some(grid) = &stage.mask {
                        let mask = self.floats(task, grid, [task.queries.start, keys.start], size, task.widened[2]);
                        // Most blocks of a padding mask, and half of a causal one, change nothing.
                        let neutral = if matches!(stage.op, StageOp::Mul | StageOp::Keep) { 1.0 } else { 0.0 };
                        if is_filled_with(isa, mask, size, neutral) {
                            continue;
                        }
                        self.copy(task, Strip { start: masks.cast(), ..scores }, mask, size);
                    }
                    let (zero, number) = (Vector::splat(isa, 0.0), Vector::splat(isa, stage.number));
                    match (stage.op, &stage.mask) {
                        (StageOp::Mul, None) => update!(|x| x * number),
                        (StageOp::Mul, Some(_)) => update!(|x, mask| x * mask),
                        (StageOp::Add, None) => update!(|x| x + number),
                        (StageOp::Add, Some(_)) => update!(|x, mask| x + mask),
                        (StageOp::AtLeast, _) => update!(|x| x.at_least(number)),
                        (StageOp::Tanh, _) => update!(|x| x.tanh()),
                        (StageOp::Keep, _) => update!(|x, mask| mask.if_equal(zero, number, x)),
                        (StageOp::Drop, _) => update!(|x, mask| mask.if_equal(zero, x, number)),
                    }
                }
                for (query, span) in task.spans.iter().enumerate() {
                    for unseen in [keys.start..span.start.min(keys.end), span.end.max(keys.start)..keys.end] {
                        unseen.for_each(|key| scores.at::<f32>(query, key - keys.start).write(f32::NEG_INFINITY));
                    }
                }
            },
        );
    }
}

/// It may miss that a mask is, unless its keys are adjacent.
///
/// # Safety
/// The strip holds `rows` by `columns` floats.
#[inline(always)]
unsafe fn is_filled_with<S: Isa>(isa: S, mask: Strip, [rows, columns]: [usize; 2], value: f32) -> bool {
    let (value, rows) = (Vector::splat(isa, value), if mask.row_stride == 0 { 1 } else { rows });
    // The first row settles it for most masks that are not.
    for rows in [0..1, 1..rows] {
        let mut distance = value.filled(0.0);
        for row in rows.filter(|_| mask.column_stride == 4) {
            for keys in pieces(0..columns, Vector::<S>::LANES) {
                // SAFETY: promised by the caller.
                let found = unsafe { Vector::load_first(isa, mask.at::<f32>(row, 0).add(keys.start), keys.len()) };
                distance = distance + (found.first_or(keys.len(), value) - value).abs();
            }
        }
        if mask.column_stride != 4 || distance.sum() != 0.0 {
            return false;
        }
    }
    true
}

/// e^(score - top) for scores up to `top`, to two units in the last place. Results under 1e-38 are zero.
///
/// It takes each step for all the vectors at once, since one alone would wait for its own results.
#[inline(always)]
pub fn weights<S: Isa, const N: usize>(scores: [Vector<S>; N], top: Vector<S>) -> [Vector<S>; N] {
    /// Adding it rounds to a whole number, and leaves that number's biased exponent in the low bits.
    const ROUNDER: f32 = 12_582_912.0 + 127.0;
    /// A minimax fit of 2^x between -1/2 and 1/2, after its highest coefficient.
    #[expect(clippy::approx_constant, reason = "a fitted coefficient, three ulps from ln 2")]
    const POWER: [f32; 5] = [0.009_671_513, 0.055_507_336, 0.240_222_42, 0.693_147, 1.0];
    let (mut exponents, mut rests, mut powers) = (scores, scores, [top.filled(0.001_326_472_7); N]);
    for index in 0..N {
        let away = (scores[index] - top).at_least(top.filled(-127.0 * LN_2));
        exponents[index] = away.mul_add(top.filled(LOG2_E), top.filled(ROUNDER));
        rests[index] = away.mul_add(top.filled(LOG2_E), top.filled(ROUNDER) - exponents[index]);
    }
    for coefficient in POWER {
        for index in 0..N {
            powers[index] = powers[index].mul_add(rests[index], top.filled(coefficient));
        }
    }
    for index in 0..N {
        powers[index] = powers[index] * exponents[index].low_bits_as_exponent();
    }
    powers
}
