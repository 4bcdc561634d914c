//! The registry that tells where a pointer lives, so that every call can check its extent.
#![expect(unsafe_code, reason = "raw memory")]

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, PoisonError, RwLock};

use super::reservation::Reservation;
use crate::error::{Result, error};
use crate::kernel::{Backend, Location, Memory};

/// How many freed GPU allocations keep their addresses, so that using one is an error and not a fault.
const QUARANTINE: usize = 1024;
/// The size of the pieces in which data goes from one GPU to another.
const RELAY_BYTES: usize = 16 << 20;

static REGISTRY: RwLock<Registry> = RwLock::new(Registry { ranges: BTreeMap::new(), freed: VecDeque::new() });

struct Registry {
    ranges: BTreeMap<usize, Range>,
    freed: VecDeque<usize>,
}

struct Range {
    /// `None` once freed.
    allocation: Option<Allocation>,
    bytes: usize,
    /// A GPU's memory has one; the CPU's pointers are real.
    reservation: Option<Reservation>,
}

#[derive(Clone)]
pub struct Allocation {
    pub memory: Arc<dyn Memory>,
    pub backend: Arc<dyn Backend>,
}

/// A checked range of memory. It keeps what `allocate` made alive, even if another thread frees it.
#[derive(Clone)]
pub enum Place {
    Host(*mut u8, #[expect(dead_code, reason = "held to keep it alive")] Option<Allocation>),
    Device(Allocation, usize),
}

pub fn allocate(backend: &Arc<dyn Backend>, bytes: usize) -> Result<*mut u8> {
    let memory = backend.allocate(bytes)?;
    let (start, reservation) = match memory.location() {
        Location::Host(start) => (start, None),
        Location::Device(_) => Reservation::new(bytes).map(|reservation| (reservation.start(), Some(reservation)))?,
    };
    let range = Range { allocation: Some(Allocation { memory, backend: backend.clone() }), bytes, reservation };
    REGISTRY.write().unwrap_or_else(PoisonError::into_inner).ranges.insert(start.addr(), range);
    Ok(start)
}

pub fn free(pointer: *const u8) -> Result<()> {
    let mut registry = REGISTRY.write().unwrap_or_else(PoisonError::into_inner);
    let Some(range) = registry.ranges.get_mut(&pointer.addr()).filter(|range| range.allocation.is_some()) else {
        return Err(error!(InvalidPointer, "{pointer:p} is not the start of a live allocation from tachy_malloc"));
    };
    let allocation = range.allocation.take();
    let forget = if range.reservation.is_some() {
        registry.freed.push_back(pointer.addr());
        (registry.freed.len() > QUARANTINE).then(|| registry.freed.pop_front()).flatten()
    } else {
        Some(pointer.addr())
    };
    forget.inspect(|start| drop(registry.ranges.remove(start)));
    // Freeing may close a device, which is too slow to do under the lock.
    drop(registry);
    drop(allocation);
    Ok(())
}

/// Finds the `bytes` that start at `pointer`. Memory that Tachy did not allocate is the host's, and is taken on trust.
pub fn resolve(pointer: *const u8, bytes: usize) -> Result<Place> {
    if pointer.is_null() && bytes > 0 {
        return Err(error!(InvalidPointer, "the pointer is null"));
    }
    let registry = REGISTRY.read().unwrap_or_else(PoisonError::into_inner);
    let below = registry.ranges.range(..=pointer.addr()).next_back();
    let found = below.map(|(start, range)| (pointer.addr() - start, range));
    let inside =
        |(offset, range): &(usize, &Range)| *offset < range.reservation.as_ref().map_or(range.bytes, Reservation::len);
    let Some((offset, range)) = found.filter(inside) else { return Ok(Place::Host(pointer.cast_mut(), None)) };
    let allocation = range.allocation.clone().ok_or_else(|| error!(InvalidPointer, "the memory has been freed"))?;
    if bytes > range.bytes - offset {
        let size = range.bytes;
        return Err(error!(InvalidSize, "{bytes} bytes at offset {offset} run past an allocation of {size} bytes"));
    }
    Ok(match range.reservation {
        Some(_) => Place::Device(allocation, offset),
        None => Place::Host(pointer.cast_mut(), Some(allocation)),
    })
}

/// Copies between any two places, which may overlap.
///
/// # Safety
/// Both hold `bytes`, and nothing else uses them meanwhile.
pub unsafe fn copy(to: &Place, from: &Place, bytes: usize) -> Result<()> {
    // SAFETY: the caller's promise covers each access.
    unsafe {
        match (to, from) {
            _ if bytes == 0 => {}
            (Place::Host(to, _), Place::Host(from, _)) => to.copy_from(*from, bytes),
            (Place::Host(to, _), Place::Device(from, start)) => {
                from.memory.read(*start, std::slice::from_raw_parts_mut(*to, bytes))?;
            }
            (Place::Device(to, start), Place::Host(from, _)) => {
                to.memory.write(*start, std::slice::from_raw_parts(*from, bytes))?;
            }
            (Place::Device(to, to_start), Place::Device(from, from_start)) => {
                if !to.memory.copy_from(*to_start, &*from.memory, *from_start, bytes)? {
                    let mut relay = vec![0; bytes.min(RELAY_BYTES)];
                    for done in (0..bytes).step_by(RELAY_BYTES) {
                        let piece = &mut relay[..RELAY_BYTES.min(bytes - done)];
                        from.memory.read(from_start + done, piece)?;
                        to.memory.write(to_start + done, piece)?;
                    }
                }
            }
        }
    }
    Ok(())
}
