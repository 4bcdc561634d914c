//! Decides which passes must wait for earlier ones, from the bytes that they touch.
//!
//! Validation layers cannot see accesses through device addresses, so only this module's test guards it.

use std::ops::Range;

/// Shaders read and update whole words, even for narrower elements.
const WORD_BYTES: usize = 4;

/// Bytes that a pass reads or writes. Written buffers overlap no other.
#[derive(Clone, Debug)]
pub struct Touch {
    pub buffer: usize,
    pub bytes: Range<usize>,
    pub writes: bool,
}

impl Touch {
    fn words(&self) -> Range<usize> {
        self.bytes.start / WORD_BYTES..self.bytes.end.div_ceil(WORD_BYTES)
    }
}

/// Disjoint ranges of words with their buffers, in order. Clearing it keeps its memory.
#[derive(Default)]
struct Ranges(Vec<(usize, Range<usize>)>);

impl Ranges {
    /// The entries that overlap `words`; if none does, where it belongs.
    fn overlaps(&self, buffer: usize, words: &Range<usize>) -> Range<usize> {
        let first = self.0.partition_point(|(owner, other)| (*owner, other.end) <= (buffer, words.start));
        first..self.0.partition_point(|(owner, other)| (*owner, other.start) < (buffer, words.end))
    }

    fn insert(&mut self, buffer: usize, words: Range<usize>) {
        let overlaps = self.overlaps(buffer, &words);
        let hull = |hull: Range<usize>, (_, other): (usize, Range<usize>)| {
            hull.start.min(other.start)..hull.end.max(other.end)
        };
        let words = self.0.drain(overlaps.clone()).fold(words, hull);
        self.0.insert(overlaps.start, (buffer, words));
    }
}

/// What has been touched since the last barrier.
#[derive(Default)]
pub struct Hazards {
    read: Ranges,
    written: Ranges,
}

impl Hazards {
    /// For after a barrier.
    pub fn clear(&mut self) {
        self.read.0.clear();
        self.written.0.clear();
    }

    /// Takes the next pass, and tells whether a barrier must come before it.
    pub fn needs_barrier<'a>(&mut self, touches: impl Iterator<Item = &'a Touch> + Clone) -> bool {
        let touches = touches.filter(|touch| !touch.bytes.is_empty());
        let conflicts = touches.clone().any(|touch| {
            let meets = |ranges: &Ranges| !ranges.overlaps(touch.buffer, &touch.words()).is_empty();
            meets(&self.written) || (touch.writes && meets(&self.read))
        });
        if conflicts {
            self.clear();
        }
        for touch in touches {
            if touch.writes { &mut self.written } else { &mut self.read }.insert(touch.buffer, touch.words());
        }
        conflicts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn conflict(a: &Touch, b: &Touch) -> bool {
        let share_a_word = a.bytes.clone().any(|x| b.bytes.clone().any(|y| x / WORD_BYTES == y / WORD_BYTES));
        a.buffer == b.buffer && (a.writes || b.writes) && share_a_word
    }

    #[test]
    fn barriers_fall_exactly_where_a_pass_meets_one_since_the_last() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut counts = [0; 2];
        for _ in 0..300 {
            let (span, write_share) = (rng.usize(8..600), rng.f32() / 2.0);
            let (mut hazards, mut unordered) = (Hazards::default(), Vec::new());
            for _ in 0..60 {
                let touches: Vec<Touch> = (0..rng.usize(0..5))
                    .map(|_| {
                        let (buffer, start) = ([0, 1, usize::MAX][rng.usize(..3)], rng.usize(..span));
                        Touch { buffer, bytes: start..start + rng.usize(..40), writes: rng.f32() < write_share }
                    })
                    .collect();
                let expected = touches.iter().any(|touch| unordered.iter().any(|other| conflict(touch, other)));
                assert_eq!(hazards.needs_barrier(touches.iter()), expected, "{touches:?} after {unordered:?}");
                if expected {
                    unordered.clear();
                }
                unordered.extend(touches);
                counts[usize::from(expected)] += 1;
            }
        }
        assert!(counts.iter().all(|&count| count > 2000), "{counts:?}");
    }
}
