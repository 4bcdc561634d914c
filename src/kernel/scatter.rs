//! Writing by index.

use smallvec::{SmallVec, smallvec};

use super::{Compound, Op, View};
use crate::tensor::DType;

/// `data`, with each of `updates` put where its index says along the last axis.
#[derive(Clone, Debug)]
pub struct Scatter {
    /// What combines the updates of one place with its data, in any grouping. The operations and types are those of a
    /// [`Scan`](super::scan::Scan). Without one, the last update replaces the data, which may have any type.
    pub op: Option<Op>,
    /// It has the output's dims.
    pub data: View,
    /// i32 or i64, with the dims of `updates`. Negative ones count from the end, and one out of range is an error.
    pub indices: View,
    /// It has the output's dims but for the last axis, and is not empty.
    pub updates: View,
}

impl Scatter {
    /// The updates in each row.
    pub fn count(&self) -> usize {
        self.updates.dims[self.updates.rank() - 1]
    }
}

impl Compound for Scatter {
    fn name(&self) -> &'static str {
        "scatter"
    }

    fn views(&self) -> SmallVec<[&View; 3]> {
        smallvec![&self.data, &self.indices, &self.updates]
    }

    fn views_mut(&mut self) -> SmallVec<[&mut View; 3]> {
        smallvec![&mut self.data, &mut self.indices, &mut self.updates]
    }

    fn dtype(&self) -> DType {
        self.data.dtype
    }

    fn depth(&self) -> usize {
        self.count()
    }

    fn flops(&self) -> usize {
        self.op.map_or(0, |_| self.updates.len() / self.data.len().max(1))
    }

    fn takes_expression(&self) -> bool {
        false
    }
}
