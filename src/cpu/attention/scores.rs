//! What happens to a block of scores between the product and the softmax, whichever way it lies.

use std::ops::Range;

use super::{Flash, Task};
use crate::cpu::grid::{Grid, Strip};
use crate::cpu::simd::{Isa, Pack, Vector};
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
    /// Applies the stages to `scores`, which has a row for each of `queries`, counted from the task's first.
    ///
    /// # Safety
    /// It lies in the first `len` floats of `task.scores`, which are whole vectors, and `keys` are in one block.
    #[inline(never)]
    pub(super) unsafe fn apply_stages(
        &self,
        task: &Task,
        scores: Strip,
        len: usize,
        queries: Range<usize>,
        keys: &Range<usize>,
    ) {
        let (isa, size) = (self.isa, [queries.len(), keys.len()]);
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
                        let first = [task.queries.start + queries.start, keys.start];
                        let mask = self.floats(task, grid, first, size, task.widened[2]);
                        self.copy(Strip { start: masks.cast(), ..scores }, mask, size);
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
            },
        );
    }
}
