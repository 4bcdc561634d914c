//! Convolution, pooling and sampling.

pub mod conv;
pub mod pool;
pub mod resample;
pub mod resize;
pub mod window;

use super::{Operator, op};

pub const OPERATORS: &[Operator] = &[
    op("AveragePool", 1, pool::average),
    op("Conv", 3, conv::conv).packing(&[1], conv::weights),
    op("MaxPool", 1, pool::max),
    op("Resize", 4, resize::resize).decided_by(&[1, 2, 3]),
    op("Upsample", 2, resize::resize).decided_by(&[1]),
];
