//! The registry that tells where a pointer lives, so that every call can check its extent.

mod copies;
mod reservation;
mod snapshot;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

pub use self::copies::{copy, copy_runs, read, read_runs, write, write_runs};
use self::reservation::Reservation;
pub use self::snapshot::{any_allocations, is_host_range};
use super::Handle;
use crate::error::{Result, error};
use crate::kernel::{Backend, Location, Memory};
use crate::process::{Home, InheritedLock, OwnLock};

/// How many freed GPU allocations keep their addresses, so that using one is an error and not a fault.
const QUARANTINE: usize = 1024;

static REGISTRY: InheritedLock<Registry> =
    InheritedLock::new(Registry { ranges: BTreeMap::new(), freed: VecDeque::new() });
/// Held from the check before a change until the change is published.
static CHANGING: OwnLock<()> = OwnLock::new(());

#[derive(Clone, Default)]
struct Registry {
    ranges: BTreeMap<usize, Range>,
    freed: VecDeque<usize>,
}

#[derive(Clone)]
struct Range {
    /// `None` once freed.
    allocation: Option<Allocation>,
    bytes: usize,
    /// A GPU's memory has one; the CPU's pointers are real.
    reservation: Option<Arc<Reservation>>,
    home: Home,
    owner: Owner,
}

/// Who alone may free a range.
#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    Caller,
    /// A [`super::DeviceBuffer`], such as a result's.
    Buffer,
}

impl Registry {
    fn live(&self) -> impl Iterator<Item = &Allocation> {
        self.ranges.values().filter_map(|range| range.allocation.as_ref())
    }

    /// Takes the allocation from the live range at `start`.
    fn free(&mut self, start: usize) -> Option<Allocation> {
        let range = self.ranges.get_mut(&start)?;
        let allocation = range.allocation.take();
        let forget = if range.reservation.is_some() {
            self.freed.push_back(start);
            (self.freed.len() > QUARANTINE).then(|| self.freed.pop_front()).flatten()
        } else {
            Some(start)
        };
        forget.inspect(|start| drop(self.ranges.remove(start)));
        allocation
    }

    fn publish(&self) {
        snapshot::publish(self.ranges.iter().map(|(&start, range)| (start, range.bytes, range.reservation.is_none())));
    }
}

impl Range {
    /// How many addresses it stands for, the one just past its end included.
    fn addresses(&self) -> usize {
        self.bytes + 1
    }
}

#[derive(Clone)]
pub struct Allocation {
    pub memory: Arc<dyn Memory>,
    pub backend: Arc<dyn Backend>,
}

impl Allocation {
    /// Whether it is the handle's GPU that holds it.
    pub fn is_on(&self, handle: &Handle) -> bool {
        Arc::ptr_eq(&self.backend, &handle.backend)
    }
}

/// A checked range of memory. It keeps a registered allocation alive, even if another thread frees it.
#[derive(Clone)]
pub enum Place {
    Host(*mut u8, Option<Allocation>),
    Device(Allocation, usize),
}

impl Place {
    pub fn allocation(&self) -> Option<&Allocation> {
        match self {
            Self::Host(_, allocation) => allocation.as_ref(),
            Self::Device(allocation, _) => Some(allocation),
        }
    }

    pub fn add(&self, bytes: usize) -> Self {
        match self {
            Self::Host(pointer, allocation) => Self::Host(pointer.wrapping_add(bytes), allocation.clone()),
            Self::Device(allocation, offset) => Self::Device(allocation.clone(), offset + bytes),
        }
    }
}

/// Allocations that work yet to run will use. They stay alive even if the caller frees them.
#[derive(Default)]
pub struct Held(BTreeMap<usize, Allocation>);

impl Held {
    fn key(allocation: &Allocation) -> usize {
        Arc::as_ptr(&allocation.memory).addr()
    }

    pub fn add(&mut self, place: &Place) {
        self.0.extend(place.allocation().map(|allocation| (Self::key(allocation), allocation.clone())));
    }

    /// Whether the caller has freed none of them.
    pub fn is_live(&self) -> bool {
        let registry = REGISTRY.read();
        registry.live().filter(|live| self.0.contains_key(&Self::key(live))).count() == self.0.len()
    }
}

/// Gives the first `bytes` of an allocation a pointer. Two pointers to the same bytes would hide an overlap from every
/// check, so it refuses memory that `meets` any other.
pub fn register(
    allocation: Allocation,
    bytes: usize,
    owner: Owner,
    meets: fn(&dyn Memory, &dyn Memory) -> bool,
) -> Result<*mut u8> {
    let (start, reservation) = match allocation.memory.location() {
        Location::Host(start) => (start, None),
        Location::Device(_) => Reservation::new(bytes).map(|range| (range.start(), Some(Arc::new(range))))?,
    };
    let _changing = CHANGING.lock();
    if REGISTRY.read().live().any(|other| meets(&*other.memory, &*allocation.memory)) {
        return Err(error!(InvalidValue, "some of the range is registered already"));
    }
    let home = Home::new(reservation.is_some());
    let range = Range { allocation: Some(allocation), bytes, reservation, home, owner };
    REGISTRY.change(|registry| registry.ranges.insert(start.addr(), range.clone()));
    REGISTRY.read().publish();
    Ok(start)
}

pub fn free(pointer: *const u8, owner: Owner) -> Result<()> {
    let changing = CHANGING.lock();
    let is_theirs = |range: &&Range| range.allocation.is_some() && range.owner == owner;
    let Some(home) = REGISTRY.read().ranges.get(&pointer.addr()).filter(is_theirs).map(|range| range.home) else {
        return Err(error!(InvalidPointer, "{pointer:p} is not the start of a live allocation from tachy_malloc"));
    };
    let allocation = REGISTRY.change(|registry| registry.free(pointer.addr()));
    REGISTRY.read().publish();
    // Freeing may close a device, which is too slow to do under the lock.
    drop(changing);
    // Even if something of ours still holds a registered range, the engine may destroy its buffer next.
    allocation.filter(|_| home.check().is_ok()).inspect(|allocation| allocation.memory.settle());
    Ok(())
}

/// Finds the `bytes` that start at `pointer`. Memory that Tachy did not allocate is the host's, and is taken on trust.
pub fn resolve(pointer: *const u8, bytes: usize) -> Result<Place> {
    if pointer.is_null() && bytes > 0 {
        return Err(error!(InvalidPointer, "the pointer is null"));
    }
    let registry = REGISTRY.read();
    let below = registry.ranges.range(..=pointer.addr()).next_back();
    let found = below.map(|(start, range)| (pointer.addr() - start, range));
    let inside = |(offset, range): &(usize, &Range)| *offset < range.addresses();
    let Some((offset, range)) = found.filter(inside) else {
        if bytes > isize::MAX as usize || pointer.addr().checked_add(bytes).is_none() {
            return Err(error!(InvalidSize, "{bytes} bytes from {pointer:p} run past the end of memory"));
        }
        return Ok(Place::Host(pointer.cast_mut(), None));
    };
    let allocation = range.allocation.clone().ok_or_else(|| error!(InvalidPointer, "the memory has been freed"))?;
    range.home.check()?;
    if bytes > range.bytes - offset {
        let size = range.bytes;
        return Err(error!(InvalidSize, "{bytes} bytes at offset {offset} run past an allocation of {size} bytes"));
    }
    Ok(match range.reservation {
        Some(_) => Place::Device(allocation, offset),
        None => Place::Host(pointer.cast_mut(), Some(allocation)),
    })
}

/// Whether the range lies within one of our allocations, or touches none.
pub fn is_one_range(address: u64, bytes: usize) -> bool {
    let (start, registry) = (address as usize, REGISTRY.read());
    let Some(end) = start.checked_add(bytes) else { return false };
    let last = registry.ranges.range(..end).next_back();
    last.is_none_or(|(&first, range)| {
        first + range.addresses() <= start || (first <= start && end <= first + range.bytes)
    })
}
