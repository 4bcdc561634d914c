//! The pixels that a task will write and the next will read. They are prefetched while it multiplies, when memory idles.

use std::ops::Range;

/// A narrow picture has more rows in a task than this, but then it is in the cache anyway.
const MAX_ROWS: usize = 32;

pub struct Upcoming {
    rows: [Range<*const u8>; MAX_ROWS],
    left: Range<usize>,
}

impl Upcoming {
    pub fn new(rows: impl Iterator<Item = Range<*const u8>>) -> Self {
        let mut upcoming = Self { rows: [const { std::ptr::null()..std::ptr::null() }; MAX_ROWS], left: 0..0 };
        upcoming.left.end = upcoming.rows.iter_mut().zip(rows).map(|(slot, row)| *slot = row).count();
        upcoming
    }

    /// The first of the next `lines` cache lines, unless all have been taken.
    #[inline(always)]
    pub fn take(&mut self, lines: usize) -> Option<*const u8> {
        let row = self.rows[self.left.clone()].first_mut()?;
        let start = row.start;
        row.start = start.wrapping_add(64 * lines);
        self.left.start += usize::from(row.start >= row.end);
        Some(start)
    }
}
