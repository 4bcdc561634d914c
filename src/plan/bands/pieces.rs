//! Where the rows of a tensor that was cut up are, and when, so that a trace can put it together.

use std::ops::Range;

use super::segments::Cut;
use crate::kernel::View;
use crate::program::{Graph, ValueId};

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
    /// `views` are by value, and `last_writers` and `offsets` by buffer. `step` completes the tensor.
    pub fn new(
        cut: &Cut,
        step: usize,
        graph: &Graph,
        views: &[Option<View>],
        last_writers: &[Option<usize>],
        offsets: &[Option<usize>],
    ) -> Self {
        let is_output = |value: ValueId| graph.outputs.iter().any(|port| port.value == value);
        let inside = |(value, view): (ValueId, &Option<View>)| {
            view.as_ref()
                .filter(|view| view.buffer == cut.buffer && !is_output(value))
                .map(|view| (value, view.clone()))
        };
        let pieces = cut.segments.iter().filter_map(|segment| {
            Some(Piece {
                // Only the copy of a seam can come later.
                step: last_writers[segment.buffer]?.min(step),
                arena_offset: offsets[segment.buffer]? + segment.own().start - segment.base(),
                bytes: segment.own(),
            })
        });
        let values = views.iter().enumerate().filter_map(inside).collect();
        Self { bytes: cut.bytes, step, values, pieces: pieces.collect() }
    }
}
