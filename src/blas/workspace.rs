//! A handle's working memory, and the query that tells how much of it calls need.

use std::sync::Arc;

use super::operand::address_of;
use crate::error::{Result, Status, error};
use crate::handle::Handle;
use crate::handle::pointers::{Allocation, Place};
use crate::kernel::Memory;
use crate::kernel::complex::host_pointer;
use crate::tensor::ALIGNMENT;

/// Device memory that grows when it must, and whose contents are then lost.
#[derive(Default)]
pub struct Growing(Option<(Arc<dyn Memory>, usize)>);

impl Growing {
    pub fn size(&self) -> usize {
        self.0.as_ref().map_or(0, |(_, size)| *size)
    }

    pub fn reserve(&mut self, handle: &Handle, bytes: usize) -> Result<&dyn Memory> {
        let memory = match self.0.take().filter(|(_, size)| *size >= bytes) {
            Some(enough) => enough,
            None => (handle.reserve(bytes)?, bytes),
        };
        Ok(&*self.0.insert(memory).0)
    }
}

pub enum Workspace {
    /// It grows on demand.
    Managed(Growing),
    Fixed(Growing),
    /// The caller's pointer, its size, and the allocation of ours that it is in, if any, which this keeps alive.
    Lent(u64, usize, Option<Allocation>),
}

impl Workspace {
    /// A size of zero goes back to growing on demand.
    pub fn fixed(handle: &Handle, bytes: usize) -> Result<Self> {
        let mut memory = Growing::default();
        if bytes == 0 {
            return Ok(Self::Managed(memory));
        }
        memory.reserve(handle, bytes.checked_next_multiple_of(ALIGNMENT).unwrap_or(usize::MAX))?;
        Ok(Self::Fixed(memory))
    }

    pub fn lent(handle: &Handle, address: u64, bytes: usize) -> Result<Self> {
        if address == 0 || bytes == 0 {
            return Ok(Self::Managed(Growing::default()));
        }
        find_lent(handle, address, bytes).map(|place| Self::Lent(address, bytes, place.allocation().cloned()))
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Managed(memory) | Self::Fixed(memory) => memory.size(),
            Self::Lent(_, bytes, _) => *bytes,
        }
    }

    /// The address of `bytes` of it, on the device.
    pub fn reserve(&mut self, handle: &Handle, bytes: usize) -> Result<u64> {
        let available = self.size();
        match self {
            Self::Fixed(_) | Self::Lent(..) if available < bytes => Err(error!(
                MemoryError,
                "it needs {bytes} bytes of workspace, and the handle's is fixed at {available}"
            )),
            Self::Managed(memory) | Self::Fixed(memory) => Ok(memory.reserve(handle, bytes)?.location().address()),
            Self::Lent(address, bytes, lent) => match find_lent(handle, *address, *bytes)? {
                place if lent.is_some() && place.allocation().is_none() => {
                    Err(error!(InvalidPointer, "the workspace: the memory has been freed"))
                }
                place => Ok(address_of(&place)),
            },
        }
    }
}

fn find_lent(handle: &Handle, address: u64, bytes: usize) -> Result<Place> {
    handle.find_working(host_pointer(address), bytes).map_err(|error| error.context("the workspace"))
}

/// Notes that a call needs `bytes`, and says whether that is more than the `largest` so far.
pub fn note_need(largest: &mut usize, bytes: usize) -> Status {
    let (before, bytes) = (*largest, bytes.next_multiple_of(ALIGNMENT));
    *largest = before.max(bytes);
    if bytes > before { Status::SizeIncreased } else { Status::SizeUnchanged }
}
