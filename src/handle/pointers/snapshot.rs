//! A copy of the registry's ranges that can be searched without a lock, for calls that must cost nanoseconds.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize, fence};

/// Well above the freed ranges that the registry remembers.
const CAPACITY: usize = 4096;
/// No process has addresses this high.
const ADDRESS_LIMIT: u64 = 1 << 63;

/// A sequence lock: the version is odd while the ranges change, and for as long as they are too many.
struct Snapshot {
    version: AtomicUsize,
    len: AtomicUsize,
    /// Sorted. A range ends where `starts` and `ends` say; a GPU's has `ADDRESS_LIMIT` added to its end.
    starts: [AtomicU64; CAPACITY],
    ends: [AtomicU64; CAPACITY],
}

static SNAPSHOT: Snapshot = Snapshot {
    version: AtomicUsize::new(0),
    len: AtomicUsize::new(0),
    starts: [const { AtomicU64::new(0) }; CAPACITY],
    ends: [const { AtomicU64::new(0) }; CAPACITY],
};

/// Takes each range's start, its size and whether it is the host's, in order. Only one thread may call it at a time.
pub fn publish(ranges: impl ExactSizeIterator<Item = (usize, usize, bool)>) {
    let changing = SNAPSHOT.version.load(Relaxed) | 1;
    SNAPSHOT.version.store(changing, Relaxed);
    fence(Release);
    SNAPSHOT.len.store(ranges.len().min(CAPACITY), Relaxed);
    if ranges.len() <= CAPACITY {
        for (index, (start, bytes, is_host)) in ranges.enumerate() {
            SNAPSHOT.starts[index].store(start as u64, Relaxed);
            SNAPSHOT.ends[index].store((start + bytes) as u64 + if is_host { 0 } else { ADDRESS_LIMIT }, Relaxed);
        }
        SNAPSHOT.version.store(changing + 1, Release);
    }
}

/// Whether the range is certainly host memory: inside an allocation on the CPU, or starting in none of ours.
#[inline(always)]
pub fn is_host_range(address: u64, bytes: usize) -> bool {
    if (address | bytes as u64) >= ADDRESS_LIMIT / 2 {
        return false;
    }
    !any_allocations() || search(address, bytes)
}

/// Without any, every pointer is the host's.
#[inline(always)]
pub fn any_allocations() -> bool {
    SNAPSHOT.len.load(Relaxed) > 0
}

#[inline(never)]
fn search(address: u64, bytes: usize) -> bool {
    let (version, len) = (SNAPSHOT.version.load(Acquire), SNAPSHOT.len.load(Relaxed));
    let above = SNAPSHOT.starts[..len].partition_point(|start| start.load(Relaxed) <= address);
    let end = above.checked_sub(1).map_or(0, |index| SNAPSHOT.ends[index].load(Relaxed));
    fence(Acquire);
    let fits = address > end % ADDRESS_LIMIT || (end < ADDRESS_LIMIT && address + bytes as u64 <= end);
    fits && version % 2 == 0 && SNAPSHOT.version.load(Relaxed) == version
}
