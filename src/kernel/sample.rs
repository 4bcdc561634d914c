//! The body Sample.

use smallvec::{SmallVec, smallvec};

use super::{Compound, View};
use crate::tensor::DType;

#[derive(Clone, Debug)]
pub struct Sample {
    pub x: View,
}

impl Compound for Sample {
    fn name(&self) -> &'static str {
        "sample"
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
        1
    }
}
