//! Copies between any two places.
#![expect(unsafe_code, reason = "raw memory")]

use super::Place;
use crate::error::Result;
use crate::kernel::Runs;
use crate::tensor::HostMemory;

/// The size of the pieces in which data passes through the host, from one GPU or one spacing to another.
const RELAY_BYTES: usize = 16 << 20;

/// Fills `target`.
///
/// # Safety
/// `from` holds as many bytes, and nothing writes them meanwhile.
pub unsafe fn read(from: &Place, target: &mut [u8]) -> Result<()> {
    // SAFETY: `target` is borrowed, and the caller vouches for as many bytes of `from`.
    unsafe { copy(&Place::Host(target.as_mut_ptr(), None), from, target.len()) }
}

/// # Safety
/// `to` has room for `source`, and nothing else uses that meanwhile.
pub unsafe fn write(to: &Place, source: &[u8]) -> Result<()> {
    // SAFETY: the caller vouches for `to`, and a copy only reads the borrowed `source`.
    unsafe { copy(to, &Place::Host(source.as_ptr().cast_mut(), None), source.len()) }
}

/// Fills `packed` from evenly spaced runs.
///
/// # Safety
/// `from` holds them, nothing writes them meanwhile, and `packed` is no longer than they are together.
pub unsafe fn read_runs(from: &Place, runs: Runs, packed: &mut [u8]) -> Result<()> {
    // SAFETY: each arm reads only the runs, which the caller vouches for.
    unsafe {
        match from {
            _ if runs.span_bytes() == packed.len() => read(from, packed)?,
            Place::Device(allocation, offset) => allocation.memory.read_runs(*offset, runs, packed)?,
            Place::Host(start, _) => packed.chunks_exact_mut(runs.run_bytes).enumerate().for_each(|(index, run)| {
                start.add(index * runs.pitch_bytes).copy_to(run.as_mut_ptr(), run.len());
            }),
        }
    }
    Ok(())
}

/// Writes `packed` as evenly spaced runs, and leaves the bytes between them alone.
///
/// # Safety
/// `to` holds them, nothing else uses them meanwhile, and `packed` is no longer than they are together.
pub unsafe fn write_runs(to: &Place, runs: Runs, packed: &[u8]) -> Result<()> {
    // SAFETY: each arm writes only the runs, which the caller vouches for.
    unsafe {
        match to {
            _ if runs.span_bytes() == packed.len() => write(to, packed)?,
            Place::Device(allocation, offset) => allocation.memory.write_runs(*offset, runs, packed)?,
            Place::Host(start, _) => packed.chunks_exact(runs.run_bytes).enumerate().for_each(|(index, run)| {
                start.add(index * runs.pitch_bytes).copy_from(run.as_ptr(), run.len());
            }),
        }
    }
    Ok(())
}

/// Copies runs of one size and number between two spacings.
///
/// # Safety
/// As for `read_runs` and `write_runs`.
pub unsafe fn copy_runs((to, to_runs): (Place, Runs), (from, from_runs): (Place, Runs)) -> Result<()> {
    let Runs { count, run_bytes, .. } = to_runs;
    // SAFETY: each piece is a part of the runs that the caller vouches for, and the relay is our own.
    unsafe {
        if [to_runs, from_runs].iter().all(|runs| runs.span_bytes() == count * run_bytes) {
            return copy(&to, &from, count * run_bytes);
        }
        let at_once = (RELAY_BYTES / run_bytes).clamp(1, count);
        let mut relay = HostMemory::zeroed(at_once * run_bytes)?;
        for first in (0..count).step_by(at_once) {
            let count = at_once.min(count - first);
            let piece = &mut relay[..count * run_bytes];
            read_runs(&from.add(first * from_runs.pitch_bytes), Runs { count, ..from_runs }, piece)?;
            write_runs(&to.add(first * to_runs.pitch_bytes), Runs { count, ..to_runs }, piece)?;
        }
    }
    Ok(())
}

/// Copies between any two places, which may overlap.
///
/// # Safety
/// Both hold `bytes`, and nothing else uses them meanwhile.
pub unsafe fn copy(to: &Place, from: &Place, bytes: usize) -> Result<()> {
    // SAFETY: each arm stays within `bytes` of both places. A host's slice never overlaps a device's memory.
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
                    let mut relay = HostMemory::zeroed(bytes.min(RELAY_BYTES))?;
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
