//! Where the rows of a tensor that was cut up are, and when, so that a trace can put it together.

use std::ops::Range;

use super::segments::Cut;
use crate::kernel::View;
use crate::plan::fate::Home;
use crate::program::ValueId;

/// A buffer that never exists as a whole.
pub struct Banded {
    pub bytes: usize,
    /// The step that writes its last rows.
    pub step: usize,
    /// The graph's values that lie in it, with their views of the whole. The outputs are stored elsewhere.
    pub values: Vec<(ValueId, View)>,
    pub pieces: Vec<Piece>,
}

/// At the end of `step`, these `bytes` of the whole are at `arena_offset`.
pub struct Piece {
    pub step: usize,
    pub arena_offset: usize,
    pub bytes: Range<usize>,
}

impl Banded {
    /// `views` are the values that lie in it, and `homes` are by buffer. `step` completes the tensor.
    pub fn new<'a>(cut: &Cut, step: usize, views: impl Iterator<Item = (ValueId, &'a View)>, homes: &[Home]) -> Self {
        let pieces = cut.segments.iter().filter_map(|segment| {
            Some(Piece {
                // Only the copy of a seam can come later.
                step: homes[segment.buffer].last_writer?.min(step),
                arena_offset: homes[segment.buffer].offset_bytes + segment.own().start - segment.base(),
                bytes: segment.own(),
            })
        });
        let values = views.map(|(value, view)| (value, view.clone())).collect();
        Self { bytes: cut.bytes, step, values, pieces: pieces.collect() }
    }
}
