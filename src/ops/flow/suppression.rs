//! NonMaxSuppression, on the host: whether a box is kept depends on all that were kept before it.

use std::collections::BinaryHeap;

use super::known;
use crate::error::{Result, error};
use crate::ops::call::{Types, one};
use crate::ops::{Builder, Call, Outputs};
use crate::tensor::{Allowance, DType, Number};

/// What is spent on comparing a box with one [`Kept`].
const COMPARISON_BYTES: usize = 2;

/// The low and the high end on each axis.
#[derive(Clone, Copy)]
struct Extent([[f32; 2]; 2]);

impl Extent {
    fn new(numbers: &[f32], is_centred: bool) -> Self {
        Self([0, 1].map(|axis| match (numbers[axis], numbers[axis + 2]) {
            (centre, size) if is_centred => [centre - size / 2.0, centre + size / 2.0],
            (a, b) => [a.min(b), a.max(b)],
        }))
    }

    fn area(self) -> f32 {
        let [first, second] = self.0.map(|[low, high]| larger(0.0, high - low));
        first * second
    }
}

/// Unlike `f32::max`, one instruction.
fn larger(a: f32, b: f32) -> f32 {
    if b > a { b } else { a }
}

/// Some of the boxes that were kept, by coordinate, so that they are compared at once. Unused places have no area.
#[derive(Default)]
struct Kept([[[f32; Self::BOXES]; 2]; 2]);

impl Kept {
    const BOXES: usize = 8;

    fn get(&self, index: usize) -> Extent {
        Extent(self.0.each_ref().map(|[low, high]| [low[index], high[index]]))
    }

    fn set(&mut self, index: usize, extent: Extent) {
        for ([low, high], ends) in self.0.iter_mut().zip(extent.0) {
            [low[index], high[index]] = ends;
        }
    }

    /// Whether its intersection with any is more than `threshold` of their union.
    fn overlaps(&self, extent: Extent, threshold: f32) -> bool {
        (0..Self::BOXES).fold(false, |any, index| {
            let (a, b) = (extent.0, self.get(index).0);
            let shared =
                Extent([0, 1].map(|axis| [larger(a[axis][0], b[axis][0]), -larger(-a[axis][1], -b[axis][1])])).area();
            any | ((shared > 0.0) & (shared / (extent.area() + Extent(b).area() - shared) > threshold))
        })
    }
}

/// 32 bits that are ordered as the scores are.
fn rank(score: f32) -> u64 {
    // Adding zero makes the two zeros one.
    let bits = (score + 0.0).to_bits();
    u64::from(if bits >> 31 == 0 { bits | 1 << 31 } else { !bits })
}

/// An optional input of one element. An empty one counts as left out.
fn setting(b: &Builder, c: Call, index: usize, types: Types) -> Result<Option<Number>> {
    match c.optional(index).map_or(0, |view| view.len()) {
        0 => Ok(None),
        1 => Ok(known(b, c, index, types)?.values().next()),
        len => Err(error!(InvalidSize, "input {index} has {len} elements, but must be a scalar")),
    }
}

pub fn non_max_suppression(b: &mut Builder, c: Call) -> Result<Outputs> {
    let floats = |index: usize| match known(b, c, index, Types::Float)?.to_tensor()? {
        tensor if tensor.dtype() == DType::F32 => Ok(tensor),
        tensor => tensor.cast(DType::F32),
    };
    let (boxes, scores) = (floats(0)?, floats(1)?);
    let (classes, count) = match (boxes.dims(), scores.dims()) {
        (&[batch, count, 4], &[same, classes, each]) if (batch, count) == (same, each) && count < u32::MAX as usize => {
            (classes, count)
        }
        (boxes, scores) => return Err(error!(InvalidSize, "boxes of shape {boxes:?} do not fit scores of {scores:?}")),
    };
    let most = setting(b, c, 2, Types::Index)?.map_or(0, |most| most.to_i64().max(0) as usize);
    let threshold = |index: usize| setting(b, c, index, Types::Float).map(|it| it.map(|value| value.to_f64() as f32));
    let (overlap, least) = (threshold(3)?.unwrap_or(0.0), threshold(4)?);
    let is_centred = c.node.flag("center_point_box", false)?;
    if !(0.0..=1.0).contains(&overlap) {
        return Err(error!(InvalidValue, "iou_threshold is {overlap}, but must be 0 to 1"));
    }

    Allowance::spend(scores.bytes().len(), 1)?;
    let (boxes, mut selected, mut kept) = (boxes.values::<f32>()?, Vec::new(), Vec::new());
    for (row, scores) in scores.values::<f32>()?.chunks_exact(count.max(1)).enumerate() {
        let (image, class) = (row / classes, row % classes);
        let passing = scores.iter().zip(0..).filter(|&(&score, _)| least.is_none_or(|least| score > least));
        // Few are ever looked at, so they are not sorted. Of equal scores the first wins.
        let mut candidates =
            BinaryHeap::from_iter(passing.map(|(&score, index)| rank(score) << 32 | u64::from(u32::MAX - index)));
        let mut taken = 0;
        kept.clear();
        while let Some(candidate) = candidates.pop().filter(|_| taken < most) {
            Allowance::spend(1 + kept.len(), COMPARISON_BYTES)?;
            let index = !(candidate as u32) as usize;
            let extent = Extent::new(&boxes[(image * count + index) * 4..], is_centred);
            if !kept.iter().any(|others: &Kept| others.overlaps(extent, overlap)) {
                kept.resize_with(taken / Kept::BOXES + 1, Kept::default);
                kept[taken / Kept::BOXES].set(taken % Kept::BOXES, extent);
                taken += 1;
                Allowance::spend(3, size_of::<i64>())?;
                selected.extend([image, class, index].map(|number| number as i64));
            }
        }
    }
    one(b.literal(DType::I64, &[selected.len() / 3, 3], selected)?)
}
