//! A kernel made ready for the CPU, as independent tasks.

use std::ops::Range;
use std::sync::OnceLock;

use crate::error::Error;
use crate::kernel::{Kernel, Location, reference};
use crate::tensor::ALIGNMENT;

/// About how many elements make a task worth handing to another thread.
pub const TASK_ELEMENTS: usize = 8192;

pub trait Step: Send + Sync {
    fn strategy(&self) -> String;

    fn tasks(&self) -> usize;

    /// Whether it runs the caller's code, which must be on the caller's thread.
    fn calls_back(&self) -> bool {
        false
    }

    /// What one task takes from [`Scratch`].
    fn scratch_bytes(&self) -> usize;

    /// What a task computes does not depend on how the work was split.
    ///
    /// # Safety
    /// `task` is below `tasks()`, and no one else runs it. The buffers hold the kernel's views. The scratch is this
    /// thread's alone and aligned to `ALIGNMENT`, and has `scratch_bytes` that are initialised, to anything.
    unsafe fn run(&self, task: usize, context: &Context, scratch: Scratch);
}

/// What the tasks of a run share.
pub struct Context<'a> {
    pub buffers: &'a [Location],
    pub fault: OnceLock<Error>,
}

impl Context<'_> {
    pub fn fail(&self, error: Error) {
        let _ = self.fault.set(error);
    }
}

/// A thread's working memory, handed out in aligned pieces. A copy hands out the same pieces again.
#[derive(Clone, Copy)]
pub struct Scratch(pub *mut u8);

impl Scratch {
    /// What `take` uses up.
    pub const fn bytes<T>(count: usize) -> usize {
        (count * size_of::<T>()).next_multiple_of(ALIGNMENT)
    }

    /// What taking each of `counts` in turn uses up.
    pub fn total_bytes<T>(counts: &[usize]) -> usize {
        counts.iter().map(|&count| Self::bytes::<T>(count)).sum()
    }

    #[inline(always)]
    pub fn take<T>(&mut self, count: usize) -> *mut T {
        let piece = self.0.cast();
        self.0 = self.0.wrapping_add(Self::bytes::<T>(count));
        piece
    }
}

/// `0..len` cut into pieces of one size, but for the last.
#[derive(Clone, Copy)]
pub struct Split {
    len: usize,
    pub size: usize,
}

impl Split {
    /// As few pieces of at most about `most` as cover `len`, as even as multiples of `unit` can be.
    #[inline(never)]
    pub fn new(len: usize, most: usize, unit: usize) -> Self {
        let pieces = len.div_ceil(most.max(1).next_multiple_of(unit)).max(1);
        Self { len, size: len.div_ceil(pieces).max(1).next_multiple_of(unit) }
    }

    /// An empty range has one empty piece.
    #[inline(always)]
    pub fn count(self) -> usize {
        self.len.div_ceil(self.size).max(1)
    }

    #[inline(always)]
    pub fn piece(self, index: usize) -> Range<usize> {
        index * self.size..self.len.min((index + 1) * self.size)
    }
}

/// `range` in consecutive pieces of at most `size`.
#[inline(always)]
pub fn pieces(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    let mut start = range.start;
    std::iter::from_fn(move || {
        let piece = start..range.end.min(start + size);
        start = piece.end;
        (!piece.is_empty()).then_some(piece)
    })
}

/// Rare types and operations run on the reference.
pub struct ReferenceStep(pub Kernel);

impl Step for ReferenceStep {
    fn strategy(&self) -> String {
        "reference".into()
    }

    fn tasks(&self) -> usize {
        1
    }

    fn scratch_bytes(&self) -> usize {
        0
    }

    unsafe fn run(&self, _: usize, context: &Context, _: Scratch) {
        // SAFETY: the contracts are the same.
        unsafe { reference::run(&self.0, context.buffers) }.unwrap_or_else(|error| context.fail(error));
    }
}
