//! Convolution, pooling and sampling.

mod col2im;
pub mod conv;
mod grid;
mod phases;
mod pool;
pub mod regions;
pub mod resample;
mod resize;
mod transposed;
pub mod window;

use super::{Operator, op};

pub const OPERATORS: &[Operator] = &[
    op("AffineGrid", 2, grid::affine).decided_by(&[1]),
    op("AveragePool", 1, pool::average),
    op("Col2Im", 3, col2im::col2im).decided_by(&[1, 2]),
    op("Conv", 3, conv::conv).packing(&[1], conv::weights),
    op("ConvTranspose", 3, transposed::conv).packing(&[1], transposed::weights),
    op("DeformConv", 5, grid::deform_conv).packing(&[1], conv::weights),
    op("GlobalLpPool", 1, pool::global_lp),
    op("GridSample", 2, grid::sample),
    op("LpPool", 1, pool::lp),
    op("MaxPool", 1, pool::max),
    op("MaxRoiPool", 2, regions::max_pool),
    op("MaxUnpool", 3, pool::unpool).decided_by(&[2]),
    op("Resize", 4, resize::resize).decided_by(&[1, 2, 3]),
    op("RoiAlign", 3, regions::align),
    op("Upsample", 2, resize::resize).decided_by(&[1]),
];
