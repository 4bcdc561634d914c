//! A 3x3 convolution for Winograd's method F(4x4, 3x3), with the upsampling, joining and pooling around it.

use smallvec::SmallVec;

use super::View;

/// Outputs along a side of a tile. Tiles start at the first output, before any pooling.
pub const TILE: usize = 4;
/// A tile's transform has this many points along a side: 0, 1, -1, 2, -2 and infinity.
pub const POINTS: usize = 6;

/// On the CPU, enough tiles to make up for fetching the weights, and few enough that their transforms stay in the cache.
pub const TASK_TILES: usize = 24;
/// The tiles times the output channels that one workgroup of a GPU computes.
pub const GPU_GROUP_SUMS: usize = 256;
/// A GPU's shader has slots for this many sources.
pub const GPU_SOURCES: usize = 2;
/// One invocation loops over all input channels, also for each tile that is summed directly, and some drivers end its
/// loops after 65,535 turns.
pub const GPU_CHANNELS: usize = 2048;

/// Takes three taps to the points.
pub const WEIGHT_TRANSFORM: [[f64; 3]; POINTS] = [
    [1.0 / 4.0, 0.0, 0.0],
    [-1.0 / 6.0, -1.0 / 6.0, -1.0 / 6.0],
    [-1.0 / 6.0, 1.0 / 6.0, -1.0 / 6.0],
    [1.0 / 24.0, 1.0 / 12.0, 1.0 / 6.0],
    [1.0 / 24.0, -1.0 / 12.0, 1.0 / 6.0],
    [0.0, 0.0, 1.0],
];

/// It has stride 1 and one group, and its weights are f32. The output has the axes of a `Conv`'s, with a depth of 1.
#[derive(Clone, Debug)]
pub struct Winograd {
    /// Their channels follow each other. A GPU takes at most [`GPU_SOURCES`], with [`GPU_CHANNELS`] in all.
    pub sources: SmallVec<[Source; 2]>,
    /// As for `Conv`.
    pub weights: View,
    /// The same at each pair of points: a dense `[panels, POINTS², channels, PANEL]`. A GPU needs it.
    pub transformed: Option<View>,
    /// The padding above and to the left, in each source's own pixels.
    pub pads: [usize; 2],
    /// Whether an output is the largest of 2x2 values, as by `WindowOp::Max`.
    pub pools: bool,
}

#[derive(Clone, Debug)]
pub struct Source {
    /// As for `Conv`.
    pub x: View,
    /// Whether each pixel stands for 2x2. The first, which is padding unless this is a band, stands for its last one.
    pub is_doubled: bool,
}

impl Winograd {
    /// The outputs along a side of a tile, after any pooling.
    pub fn side(&self) -> usize {
        TILE >> usize::from(self.pools)
    }
}

impl Source {
    /// The row or column that an output's index plus a tap's reads, with the padding counted.
    #[inline(always)]
    pub fn padded_index(is_doubled: bool, reach: usize) -> usize {
        if is_doubled { reach.div_ceil(2) } else { reach }
    }

    /// The row and column that those reach, unless that is padding.
    pub fn pixel(&self, reach: [usize; 2], pads: [usize; 2]) -> Option<[usize; 2]> {
        let index = |axis: usize| {
            let index = Self::padded_index(self.is_doubled, reach[axis]).checked_sub(pads[axis])?;
            (index < self.x.dims[2 + axis]).then_some(index)
        };
        Some([index(0)?, index(1)?])
    }
}
