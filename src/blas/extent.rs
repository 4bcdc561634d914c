//! The bytes that an array covers.

use std::collections::BTreeMap;

use crate::kernel::Runs;
use crate::kernel::linear::{Array, Starts};

/// The memory of one member of a batch, as evenly spaced runs from its lowest address up.
#[derive(Clone, Copy)]
pub struct Extent {
    /// How far element `[0, 0]` lies above the lowest address.
    pub lead_bytes: usize,
    pub runs: Runs,
    /// The strides, and the place of element `[0, 0]` in bytes, once the runs are moved side by side.
    pub packed_strides: [isize; 2],
    pub packed_lead_bytes: usize,
}

impl Extent {
    /// For a vector, or a matrix that has unit stride one way. Sizes saturate, and then fit no memory.
    #[inline(always)]
    pub fn new(array: &Array, size: [usize; 2]) -> Self {
        let element = array.format.size();
        let count = |axis: usize| if array.strides[axis] == 0 { 1 } else { size[axis] };
        let is_inner = |axis: usize| count(axis) == 1 || array.strides[axis] == 1;
        let inner = if is_inner(0) && (count(0) > 1 || !is_inner(1)) { 0 } else { 1 };
        let (outer, stride) = (1 - inner, array.strides[1 - inner]);
        let run_bytes = count(inner).saturating_mul(element);
        let pitch_bytes = if count(outer) == 1 { run_bytes } else { stride.unsigned_abs() * element };
        let back = if stride < 0 { count(outer) - 1 } else { 0 };
        let (within, between) = (array.strides[inner].signum(), stride.signum() * count(inner) as isize);
        Self {
            lead_bytes: back.saturating_mul(pitch_bytes),
            runs: Runs { count: count(outer), run_bytes, pitch_bytes },
            packed_strides: if inner == 0 { [within, between] } else { [between, within] },
            packed_lead_bytes: back.saturating_mul(run_bytes),
        }
    }

    pub fn packed_bytes(&self) -> usize {
        self.runs.count.saturating_mul(self.runs.run_bytes)
    }

    /// Whether two members share an element, if they are `distance` bytes apart.
    fn meets(&self, distance: u64) -> bool {
        let (run, pitch) = (self.runs.run_bytes as u64, self.runs.pitch_bytes as u64);
        distance < self.runs.span_bytes() as u64 && (distance % pitch < run || pitch - distance % pitch < run)
    }

    /// Whether any of `batch` evenly spaced members share an element. They may lie between each other's.
    pub fn members_meet(&self, stride_bytes: i64, batch: usize) -> bool {
        let distances = (1..batch as u64).map(|apart| apart.saturating_mul(stride_bytes.unsigned_abs()));
        distances.take_while(|&distance| distance < self.runs.span_bytes() as u64).any(|distance| self.meets(distance))
    }

    /// The same for members at any addresses.
    pub fn listed_members_meet(&self, addresses: &[u64]) -> bool {
        let (mut sorted, span, pitch) =
            (addresses.to_vec(), self.runs.span_bytes() as u64, self.runs.pitch_bytes as u64);
        sorted.sort_unstable();
        if sorted.windows(2).all(|pair| pair[1] - pair[0] >= span) {
            return false;
        }
        // Of the members within reach, only the nearest on either side within a pitch can meet the next.
        let (mut within_reach, mut oldest) = (BTreeMap::new(), 0);
        sorted.iter().any(|&address| {
            while address - sorted[oldest] >= span {
                within_reach.remove(&(sorted[oldest] % pitch));
                oldest += 1;
            }
            let phase = address % pitch;
            let before = within_reach.range(..phase).next_back().or(within_reach.last_key_value());
            let after = within_reach.range(phase..).next().or(within_reach.first_key_value());
            let meets = [before, after].into_iter().flatten().any(|(_, &other)| self.meets(address - other));
            within_reach.insert(phase, address);
            meets
        })
    }

    /// The lowest address and the size of `batch` members from `first` on, `stride_bytes` apart.
    #[inline(always)]
    pub fn span(&self, first: u64, stride_bytes: i64, batch: usize) -> (u64, usize) {
        let reach = usize::try_from(stride_bytes.unsigned_abs()).unwrap_or(usize::MAX).saturating_mul(batch - 1);
        let lowest =
            first.wrapping_sub(self.lead_bytes as u64).wrapping_sub(if stride_bytes < 0 { reach as u64 } else { 0 });
        (lowest, self.runs.span_bytes().saturating_add(reach))
    }
}

/// Whether two of the elements of an array that is written have one address, as an increment or a stride of 0 causes.
#[inline(always)]
pub fn repeats(array: &Array, size: [usize; 2], batch: usize) -> bool {
    let shared = batch > 1 && matches!(array.starts, Starts::Strided { stride_bytes: 0, .. });
    shared || (size[0] > 1 && array.strides[0] == 0)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn members_meet_exactly_when_they_share_a_byte() {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut verdicts = HashSet::new();
        for _ in 0..20_000 {
            let run_bytes = rng.usize(1..4);
            let runs = Runs { count: rng.usize(1..5), run_bytes, pitch_bytes: run_bytes + rng.usize(..12) };
            let extent = Extent { lead_bytes: 0, runs, packed_strides: [0; 2], packed_lead_bytes: 0 };
            let share = |starts: &[u64]| {
                let own = |start: u64| {
                    (0..runs.count * run_bytes)
                        .map(move |at| start as usize + at / run_bytes * runs.pitch_bytes + at % run_bytes)
                };
                starts.iter().flat_map(|&start| own(start)).collect::<HashSet<_>>().len()
                    < starts.len() * runs.count * run_bytes
            };
            let (batch, stride) = (rng.usize(1..6), rng.u64(..20));
            let (even, listed): (Vec<_>, Vec<_>) =
                (0..batch as u64).map(|member| (member * stride, rng.u64(..80))).unzip();
            assert_eq!(extent.members_meet(-(stride as i64), batch), share(&even), "{runs:?} at {even:?}");
            assert_eq!(extent.listed_members_meet(&listed), share(&listed), "{runs:?} at {listed:?}");
            verdicts.insert((share(&even), share(&listed)));
        }
        assert_eq!(verdicts.len(), 4);
    }
}
