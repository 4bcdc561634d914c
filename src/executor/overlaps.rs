//! Finds which of the caller's tensors share memory, in one sweep over their addresses.

use std::ops::Range;

/// It is kept from call to call, so that a call allocates nothing.
#[derive(Default)]
pub struct Overlaps {
    /// The start and end of each tensor that has bytes, and its index if it is an output.
    spans: Vec<(u64, u64, Option<usize>)>,
    /// For each output, whether the last sweep found that it overlaps an input.
    pub meets_input: Vec<bool>,
}

impl Overlaps {
    pub fn new(inputs: usize, outputs: usize) -> Self {
        Self { spans: Vec::with_capacity(inputs + outputs), meets_input: vec![false; outputs] }
    }

    /// It takes the addresses of each tensor. The error is two outputs that overlap each other.
    pub fn sweep(
        &mut self,
        inputs: impl Iterator<Item = Range<u64>>,
        outputs: impl Iterator<Item = Range<u64>>,
    ) -> Result<(), [usize; 2]> {
        let tensors = inputs.map(|input| (input, None)).chain(outputs.zip((0..).map(Some)));
        self.spans.clear();
        self.spans.extend(tensors.filter(|(at, _)| !at.is_empty()).map(|(at, output)| (at.start, at.end, output)));
        self.spans.sort_unstable();
        self.meets_input.fill(false);
        // Outputs are disjoint, so only the latest can reach the next tensor.
        let (mut inputs_end, mut latest_end, mut latest) = (0, 0, 0);
        for &(start, end, output) in &self.spans {
            match output {
                Some(index) if start < latest_end => return Err([latest, index]),
                Some(index) => (latest_end, latest, self.meets_input[index]) = (end, index, start < inputs_end),
                None => {
                    inputs_end = inputs_end.max(end);
                    if start < latest_end {
                        self.meets_input[latest] = true;
                    }
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sweep_agrees_with_comparing_every_pair() {
        let mut rng = fastrand::Rng::with_seed(1);
        let meet = |a: &Range<u64>, b: &Range<u64>| a.clone().any(|at| b.contains(&at));
        let (mut overlaps, mut refused) = (Overlaps::new(3, 3), 0);
        for _ in 0..2000 {
            let ranges = [(); 6].map(|()| rng.u64(..60)).map(|start| start..start + rng.u64(..16));
            let (inputs, outputs) = ranges.split_at(3);
            if let Err([first, second]) = overlaps.sweep(inputs.iter().cloned(), outputs.iter().cloned()) {
                assert!(first != second && meet(&outputs[first], &outputs[second]), "{ranges:?}");
                refused += 1;
                continue;
            }
            for (index, output) in outputs.iter().enumerate() {
                assert!(!outputs[..index].iter().any(|other| meet(output, other)), "{ranges:?}");
                assert_eq!(overlaps.meets_input[index], inputs.iter().any(|input| meet(input, output)), "{ranges:?}");
            }
        }
        assert!((200..1800).contains(&refused));
    }
}
