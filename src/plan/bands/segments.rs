//! Stores a tensor that is written and read in bands as several short-lived ones, whose memory the arena then reuses.
//!
//! No write crosses from one segment to the next. A read that would is served by a copy of the rows before the seam,
//! kept at the front of the later segment.

use std::ops::Range;

use crate::kernel::{Expr, Kernel, View};
use crate::ops::{Buffer, Step};
use crate::tensor::ALIGNMENT;

/// How many of its longest reads a segment holds at least. More would take memory, and fewer would take copying.
const READS: usize = 2;

#[derive(Clone, Default)]
struct Accesses {
    reads: Vec<Range<usize>>,
    writes: Vec<Range<usize>>,
    /// The step that writes last.
    completed_by: usize,
}

/// A tensor, and the segments that have taken its place.
pub struct Cut {
    pub buffer: usize,
    pub bytes: usize,
    pub segments: Vec<Segment>,
}

/// Positions are bytes of the whole tensor.
pub struct Segment {
    pub buffer: usize,
    /// What is copied from the segment before. It ends where this one's own bytes start.
    copied: Range<usize>,
    end: usize,
}

impl Segment {
    pub fn own(&self) -> Range<usize> {
        self.copied.end..self.end
    }

    /// Addresses keep their alignment.
    pub fn base(&self) -> usize {
        self.copied.start / ALIGNMENT * ALIGNMENT
    }

    fn relocate(&self, view: &mut View) {
        (view.buffer, view.offset) = (self.buffer, view.offset - self.base() / view.dtype.size());
    }
}

pub fn cut(mut steps: Vec<Step>, buffers: &mut Vec<Buffer>, passing: &[bool]) -> (Vec<Step>, Vec<Cut>) {
    let mut accesses = vec![Accesses::default(); passing.len()];
    for (index, Step { kernel, .. }) in steps.iter().enumerate() {
        kernel.reads().for_each(|view| accesses[view.buffer].reads.push(view.byte_range()));
        accesses[kernel.out.buffer].writes.push(kernel.out.byte_range());
        accesses[kernel.out.buffer].completed_by = index;
    }
    // Each tensor's segments, and how many of them have their copy.
    let mut tensors = Vec::new();
    for (buffer, accesses) in accesses.iter_mut().enumerate() {
        let segments = if passing[buffer] { lay_out(accesses, buffers) } else { Vec::new() };
        if !segments.is_empty() {
            steps[accesses.completed_by].absorbed.push(buffer);
        }
        tensors.push((segments, 1));
    }

    let mut with_copies = Vec::with_capacity(steps.len());
    for mut step in steps {
        let written = step.kernel.out.buffer;
        for view in step.kernel.views_mut() {
            let (segments, complete) = &mut tensors[view.buffer];
            if segments.is_empty() {
                continue;
            }
            let index = holding(segments, &view.byte_range());
            if view.buffer != written && index >= *complete {
                with_copies.extend(segments[*complete - 1..=index].windows(2).filter_map(|pair| copy_seam(pair, view)));
                *complete = index + 1;
            }
            view.offset = if view.is_empty() { 0 } else { view.offset };
            segments[index].relocate(view);
        }
        with_copies.push(step);
    }
    let describe = |(buffer, (segments, _)): (usize, (Vec<Segment>, _))| match buffers[buffer] {
        Buffer::Temporary { bytes } if !segments.is_empty() => Some(Cut { buffer, bytes, segments }),
        _ => None,
    };
    (with_copies, tensors.into_iter().enumerate().filter_map(describe).collect())
}

/// The segment in which a range ends.
fn holding(segments: &[Segment], range: &Range<usize>) -> usize {
    segments.partition_point(|segment| segment.copied.end < range.end).saturating_sub(1)
}

/// It gives none for a tensor that is best left whole.
fn lay_out(Accesses { reads, writes, .. }: &mut Accesses, buffers: &mut Vec<Buffer>) -> Vec<Segment> {
    let least = READS * reads.iter().map(Range::len).max().unwrap_or(0);
    writes.sort_unstable_by_key(|write| write.start);
    let (mut seams, mut end) = (vec![0], 0);
    for write in writes {
        if write.start >= end && write.start > seams[seams.len() - 1] + least {
            seams.push(write.start);
        }
        end = end.max(write.end);
    }
    if seams.len() == 1 {
        return Vec::new();
    }
    seams.push(end);
    let segment = |(own, buffer): (&[usize], _)| Segment { buffer, copied: own[0]..own[0], end: own[1] };
    let mut segments: Vec<_> = seams.windows(2).zip(buffers.len()..).map(segment).collect();
    for read in reads.iter().filter(|read| !read.is_empty()) {
        let index = holding(&segments, read);
        segments[index].copied.start = segments[index].copied.start.min(read.start);
    }
    buffers.extend(segments.iter().map(|segment| Buffer::Temporary { bytes: segment.end - segment.base() }));
    segments
}

/// No read is as long as a segment, so the one before has all that is needed.
fn copy_seam(pair: &[Segment], reader: &View) -> Option<Step> {
    let (bytes, size) = (&pair[1].copied, reader.dtype.size());
    let [from, to] = [0, 1].map(|side| {
        let mut view = View { offset: bytes.start / size, ..View::dense(0, reader.dtype, &[bytes.len() / size]) };
        pair[side].relocate(&mut view);
        view
    });
    (!bytes.is_empty()).then(|| Step::new(Kernel::map(Expr::copy_of(from), to), None))
}
