//! The body Scan.

use smallvec::{SmallVec, smallvec};

use super::{Compound, View};
use crate::tensor::DType;

#[derive(Clone, Debug)]
pub struct Scan {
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
        1
    }
}
