//! Interpolation at places that are themselves computed.

use smallvec::{SmallVec, smallvec};

use super::{Compound, View};
use crate::tensor::DType;

/// Both views are f32 or both f64. `x` is not empty, and has unit stride along its channels.
#[derive(Clone, Debug)]
pub struct Sample {
    pub op: SampleOp,
    pub x: View,
    /// In pixels, whose centres are at whole numbers. Any values are safe.
    pub places: View,
}

#[derive(Clone, Copy, Debug)]
pub enum SampleOp {
    /// The output's last axis is the channels. `x` has the output's axes followed by those that are sampled, and
    /// `places` the output's axes, without varying along the channels, followed by a coordinate for each of those.
    Points {
        /// Along each axis: 1 rounds down, 2 is linear and 4 is cubic with a = -0.75.
        taps: usize,
        edge: Edge,
    },
    Regions(Regions),
}

/// What a tap outside the input reads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edge {
    Zeros,
    Border,
    /// The input as mirrored at its outer edges.
    Mirror,
    /// The input as mirrored at the centres of its outer pixels.
    Reflect,
}

/// Pools `[images, height, width, channels]` into `[regions, bins.., channels]`.
///
/// `places` is `[regions, 5]`: the image, the top, the left, the height and the width.
#[derive(Clone, Copy, Debug)]
pub struct Regions {
    pub bin: Bin,
    pub bins: [usize; 2],
    /// The samples along each side of a bin, or zero for as many as it has pixels.
    pub ratio: usize,
}

/// A bin without samples gives zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bin {
    /// Of linear samples, which are zero from one pixel outside the input on.
    Average,
    /// Of the four weighted corners of each such sample.
    Max,
    /// The largest pixel that the bin touches.
    Whole,
}

/// Coordinates are kept within this distance of zero, and NaN counts as the lowest.
pub const FARTHEST: f32 = (1 << 29) as f32;

/// The weight of a tap that lies `distance` from its point.
macro_rules! tap_weight {
    ($taps:expr, $distance:expr) => {
        match ($taps, $distance) {
            (1, _) => 1.0,
            (2, distance) => 1.0 - distance,
            (_, near @ ..1.0) => (1.25 * near - 2.25) * near * near + 1.0,
            (_, far) => -0.75 * (far - 1.0) * (far - 2.0) * (far - 2.0),
        }
    };
}
pub(crate) use tap_weight;

impl Edge {
    /// The input that a tap reads. Only `Zeros` leaves it outside `0..size`.
    #[inline(always)]
    pub fn resolve(self, index: i32, size: i32) -> i32 {
        let fold = |period: i32, last: i32| {
            let index = index.rem_euclid(period);
            if index < size { index } else { last - index }
        };
        match self {
            Self::Zeros => index,
            Self::Border => index.max(0).min(size - 1),
            _ if (0..size).contains(&index) => index,
            Self::Mirror => fold(2 * size, 2 * size - 1),
            Self::Reflect => fold((2 * size - 2).max(1), 2 * size - 2),
        }
    }
}

/// The samples along one side of a bin, without most of those that lie outside the input.
///
/// Each step towards a place is rounded as in other runtimes, since a sample on the very edge either counts or does not.
#[derive(Clone, Copy)]
pub struct Side {
    start: f64,
    extent: f64,
    /// Where the first sample lies, in distances between samples.
    first: f64,
    pub count: usize,
    /// With those that were left out.
    pub total: f64,
    inputs: usize,
    dtype: DType,
}

#[inline(always)]
fn round(dtype: DType, value: f64) -> f64 {
    if dtype == DType::F32 { f64::from(value as f32) } else { value }
}

impl Regions {
    /// The most that [`Side::count`] can be.
    pub fn most_samples(&self, inputs: usize) -> usize {
        if self.ratio > 0 { self.ratio } else { inputs + 4 }
    }

    /// Bin `index` along `axis` of a region.
    #[inline(always)]
    pub fn side(&self, axis: usize, index: usize, [start, size]: [f64; 2], inputs: usize, dtype: DType) -> Side {
        let extent = round(dtype, size / self.bins[axis] as f64);
        let [near, far] = [index, index + 1].map(|index| round(dtype, index as f64 * extent));
        if self.bin == Bin::Whole {
            let [start, end] = [near.floor(), far.ceil()].map(|end| (start + end).max(0.0).min(inputs as f64));
            return Side { start, extent: 1.0, first: 0.0, count: (end - start) as usize, total: 1.0, inputs, dtype };
        }
        let (total, most) = (if self.ratio > 0 { self.ratio as f64 } else { extent.ceil() }, self.most_samples(inputs));
        let start = round(dtype, start + near);
        let skipped = if total > most as f64 { ((-1.5 - start) / extent * total).floor().max(0.0) } else { 0.0 };
        let count = ((total - skipped) as usize).min(most);
        Side { start, extent, first: skipped + 0.5, count, total, inputs, dtype }
    }
}

impl Side {
    /// The two inputs around a sample and their weights, unless it lies outside.
    #[inline(always)]
    pub fn taps(&self, sample: usize) -> Option<[(usize, f64); 2]> {
        let distance = round(self.dtype, round(self.dtype, (self.first + sample as f64) * self.extent) / self.total);
        let (place, last) = (round(self.dtype, self.start + distance), self.inputs - 1);
        (-1.0..=self.inputs as f64).contains(&place).then(|| {
            let place = place.clamp(0.0, last as f64);
            let (low, fraction) = (place as usize, place - place.floor());
            [(low, 1.0 - fraction), ((low + 1).min(last), fraction)]
        })
    }
}

impl Sample {
    /// The sizes of the axes that are sampled.
    pub fn sizes(&self) -> &[usize] {
        let last = self.places.rank() - 1;
        if let SampleOp::Points { .. } = self.op { &self.x.dims[last..] } else { &self.x.dims[1..3] }
    }
}

impl Compound for Sample {
    fn name(&self) -> &'static str {
        "sample"
    }

    fn views(&self) -> SmallVec<[&View; 3]> {
        smallvec![&self.x, &self.places]
    }

    fn views_mut(&mut self) -> SmallVec<[&mut View; 3]> {
        smallvec![&mut self.x, &mut self.places]
    }

    fn dtype(&self) -> DType {
        self.x.dtype
    }

    /// For regions, that of one which covers the input.
    fn depth(&self) -> usize {
        let taps = |(axis, size): (usize, &usize)| match self.op {
            SampleOp::Points { taps, .. } => taps,
            SampleOp::Regions(Regions { ratio: 0, bins, .. }) => 2 * size.div_ceil(bins[axis]),
            SampleOp::Regions(Regions { ratio, .. }) => 2 * ratio,
        };
        self.sizes().iter().enumerate().map(taps).product()
    }
}
