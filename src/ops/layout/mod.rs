//! Operators that make, rearrange and index tensors.

mod bits;
pub mod generate;
pub mod indexing;
mod reshape;
mod scatter;

use super::{MANY, Operator, op};

pub const OPERATORS: &[Operator] = &[
    op("CenterCropPad", 2, indexing::center_crop_pad).decided_by(&[1]),
    op("Concat", MANY, indexing::concat),
    op("Constant", 0, generate::constant),
    op("ConstantOfShape", 1, generate::constant_of_shape).decided_by(&[0]),
    op("DepthToSpace", 1, reshape::depth_to_space),
    op("Expand", 2, reshape::expand).decided_by(&[1]),
    op("EyeLike", 1, generate::eye_like).not_reading(0),
    op("Flatten", 1, reshape::flatten),
    op("Gather", 2, indexing::gather),
    op("GatherElements", 2, indexing::gather_elements),
    op("GatherND", 2, scatter::gather_nd),
    op("Identity", 1, reshape::identity),
    op("OneHot", 3, generate::one_hot).decided_by(&[1]),
    op("Pack", 1, bits::pack),
    op("Pad", 4, indexing::pad).decided_by(&[1, 3]),
    op("Range", 3, generate::range).decided_by(&[0, 1, 2]),
    op("Reshape", 2, reshape::reshape).decided_by(&[1]),
    op("ReverseSequence", 2, indexing::reverse_sequence),
    op("Scatter", 3, scatter::scatter_elements),
    op("ScatterElements", 3, scatter::scatter_elements),
    op("ScatterND", 3, scatter::scatter_nd),
    op("Shape", 1, generate::shape).not_reading(0),
    op("Size", 1, generate::size).not_reading(0),
    op("Slice", 5, indexing::slice).decided_by(&[1, 2, 3, 4]),
    op("SpaceToDepth", 1, reshape::space_to_depth),
    op("Split", 2, indexing::split).decided_by(&[1]),
    op("Squeeze", 2, reshape::squeeze).decided_by(&[1]),
    op("Tile", 2, reshape::tile).decided_by(&[1]),
    op("Transpose", 1, reshape::transpose),
    op("Trilu", 2, generate::trilu),
    op("Unpack", 2, bits::unpack).decided_by(&[1]),
    op("Unsqueeze", 2, reshape::unsqueeze).decided_by(&[1]),
];
