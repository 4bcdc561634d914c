//! Running totals.

use smallvec::{SmallVec, smallvec};

use super::{Compound, Op, View};
use crate::tensor::DType;

/// Each element of `x` combined with all before it along the last axis, in any grouping.
#[derive(Clone, Debug)]
pub struct Scan {
    /// `Add`, `Mul`, `Max`, `Min` or `LogAddExp`.
    pub op: Op,
    /// It has the output's dims, and is of i32, i64, u64, f32 or f64.
    pub x: View,
}

impl Compound for Scan {
    fn name(&self) -> &'static str {
        "scan"
    }

    fn views(&self) -> SmallVec<[&View; 3]> {
        smallvec![&self.x]
    }

    fn views_mut(&mut self) -> SmallVec<[&mut View; 3]> {
        smallvec![&mut self.x]
    }

    fn dtype(&self) -> DType {
        self.x.dtype
    }

    fn depth(&self) -> usize {
        self.x.dims[self.x.rank() - 1]
    }

    fn flops(&self) -> usize {
        1
    }
}
