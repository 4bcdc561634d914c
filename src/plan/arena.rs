//! Places temporaries in one block of memory, so that those alive at the same time do not overlap.

use std::collections::{BTreeMap, BTreeSet};

use crate::ops::{Buffer, Step};
use crate::tensor::ALIGNMENT;

/// The offset in bytes of each temporary that `steps` use, and the size of the whole. `reuse` lets them share memory.
pub fn place(steps: &[Step], buffers: &[Buffer], reuse: bool) -> (Vec<Option<usize>>, usize) {
    let size = |buffer: usize| match buffers[buffer] {
        Buffer::Temporary { bytes } => Some(bytes.max(1).next_multiple_of(ALIGNMENT)),
        _ => None,
    };
    let mut last_use = vec![None; buffers.len()];
    for (index, step) in steps.iter().enumerate() {
        step.kernel.reads().chain([&step.kernel.out]).for_each(|view| last_use[view.buffer] = Some(index));
    }
    let (mut offsets, mut space) = (vec![None; buffers.len()], FreeSpace::default());
    for (index, step) in steps.iter().enumerate() {
        let out = step.kernel.out.buffer;
        offsets[out] = offsets[out].or_else(|| size(out).map(|size| space.take(size)));
        for view in step.kernel.reads().chain([&step.kernel.out]) {
            if last_use[view.buffer].take_if(|last| *last == index && reuse).is_some()
                && let (Some(offset), Some(size)) = (offsets[view.buffer], size(view.buffer))
            {
                space.give_back(offset, size);
            }
        }
    }
    (offsets, space.end)
}

/// Best fit, with neighbouring gaps joined.
#[derive(Default)]
struct FreeSpace {
    size_at: BTreeMap<usize, usize>,
    by_size: BTreeSet<(usize, usize)>,
    end: usize,
}

impl FreeSpace {
    fn take(&mut self, size: usize) -> usize {
        let best = self.by_size.range((size, 0)..).next().map(|&(_, offset)| offset);
        let offset = best.or_else(|| self.gap_ending_at(self.end)).unwrap_or(self.end);
        let available = self.remove(offset);
        if available > size {
            self.insert(offset + size, available - size);
        }
        self.end = self.end.max(offset + size);
        offset
    }

    fn give_back(&mut self, offset: usize, size: usize) {
        let start = self.gap_ending_at(offset).inspect(|&before| _ = self.remove(before)).unwrap_or(offset);
        let end = offset + size + self.remove(offset + size);
        self.insert(start, end - start);
    }

    fn gap_ending_at(&self, end: usize) -> Option<usize> {
        self.size_at.range(..end).next_back().filter(|&(offset, size)| offset + size == end).map(|(&offset, _)| offset)
    }

    fn insert(&mut self, offset: usize, size: usize) {
        self.size_at.insert(offset, size);
        self.by_size.insert((size, offset));
    }

    /// The size of the gap that started at `offset`, or zero.
    fn remove(&mut self, offset: usize) -> usize {
        let size = self.size_at.remove(&offset).unwrap_or(0);
        self.by_size.remove(&(size, offset));
        size
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn live_blocks_never_overlap_and_gaps_are_reused() {
        let mut rng = fastrand::Rng::with_seed(2);
        let (mut space, mut live) = (FreeSpace::default(), Vec::<(usize, usize)>::new());
        for _ in 0..5000 {
            if live.len() > rng.usize(..20) {
                let (offset, size) = live.swap_remove(rng.usize(..live.len()));
                space.give_back(offset, size);
            } else {
                let size = rng.usize(1..100);
                let offset = space.take(size);
                assert!(live.iter().all(|&(other, len)| offset + size <= other || other + len <= offset));
                live.push((offset, size));
            }
        }
        assert!(space.end < 20 * 100, "the arena grew to {}", space.end);
    }
}
