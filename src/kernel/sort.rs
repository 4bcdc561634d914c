//! The order of the elements in a row.

use smallvec::{SmallVec, smallvec};

use super::{Compound, View};
use crate::tensor::DType;

/// The i64 indices that sort the last axis of `x`, as many of them as the output has room for.
///
/// Equal elements keep their order. The two zeros are equal, and NaN is above every number.
#[derive(Clone, Debug)]
pub struct Sort {
    /// It has the output's dims, but its last axis may be longer.
    pub x: View,
    pub descending: bool,
}

impl Compound for Sort {
    fn name(&self) -> &'static str {
        "sort"
    }

    fn views(&self) -> SmallVec<[&View; 3]> {
        smallvec![&self.x]
    }

    fn views_mut(&mut self) -> SmallVec<[&mut View; 3]> {
        smallvec![&mut self.x]
    }

    fn dtype(&self) -> DType {
        DType::I64
    }

    fn depth(&self) -> usize {
        self.x.dims[self.x.rank() - 1]
    }

    fn flops(&self) -> usize {
        self.depth().max(2).ilog2() as usize
    }
}
