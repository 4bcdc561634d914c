//! Ties the caller's tensors to a program's inputs and outputs, and checks them before anything runs.
#![expect(unsafe_code, reason = "raw memory")]

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::{Input, Output};
use crate::error::{Result, error};
use crate::handle::pointers::{self, Place};
use crate::kernel::{Backend, DEVICE_ALIGNMENT, Location, Memory};
use crate::program::{Dim, Port};
use crate::tensor::{DType, Dims, HostMemory, element_count};

/// One input or output of the call in progress.
pub struct Binding {
    pub dtype: DType,
    pub dims: Dims,
    /// The caller's pointer, and where it leads. An output that the caller does not want has none.
    given: Option<(usize, Place)>,
    /// Stands in for memory that the device cannot use directly. It is kept from call to call.
    stand_in: Option<HostMemory>,
    staged: bool,
    /// Where an unwanted output goes, with its size. It is the device's own, so nothing is copied back.
    discard: Option<(Arc<dyn Memory>, usize)>,
}

// SAFETY: the pointers are followed only during the call that gave them.
unsafe impl Send for Binding {}

impl Default for Binding {
    fn default() -> Self {
        Self { dtype: DType::U8, dims: Dims::new(), given: None, stand_in: None, staged: false, discard: None }
    }
}

impl Binding {
    pub fn bytes(&self) -> usize {
        self.dims.iter().product::<usize>() * self.dtype.size()
    }

    pub fn is_given(&self) -> bool {
        self.given.is_some()
    }

    pub fn release(&mut self) {
        self.given = None;
    }

    /// Takes an input's type and shape, and its memory if the values are `needed`.
    pub fn set_input(&mut self, port: &Port, input: &Input, needed: bool) -> Result<()> {
        if port.dtype.is_some_and(|dtype| dtype != input.dtype) {
            return Err(error!(InvalidValue, "it has type {}, but the model takes {port}", input.dtype));
        }
        let fits = |(dim, size): (&Dim, &usize)| !matches!(dim, Dim::Fixed(fixed) if fixed != size);
        let matches = |dims: &Vec<Dim>| dims.len() == input.dims.len() && dims.iter().zip(&input.dims).all(fits);
        if !port.dims.as_ref().is_none_or(matches) {
            return Err(error!(InvalidSize, "it has shape {:?}, but the model takes {port}", input.dims));
        }
        element_count(&input.dims)?;
        (self.dtype, self.dims) = (input.dtype, input.dims.clone());
        if needed {
            return self.set_memory(input.data, input.bytes);
        }
        self.given = Some((0, Place::Host(std::ptr::null_mut(), None)));
        Ok(())
    }

    /// Takes the memory for an output whose type and shape are already set.
    pub fn set_output(&mut self, output: &Output) -> Result<()> {
        if let Some(expected) = output.dtype.filter(|&dtype| dtype != self.dtype) {
            return Err(error!(InvalidValue, "it has type {}, but the buffer is for {expected}", self.dtype));
        }
        self.set_memory(output.data, output.bytes)
    }

    fn set_memory(&mut self, data: *const u8, available: usize) -> Result<()> {
        let bytes = self.bytes();
        if available < bytes && !data.is_null() {
            let (dtype, dims) = (self.dtype, &self.dims);
            return Err(error!(InvalidSize, "{dtype}{dims:?} takes {bytes} bytes, but the buffer has {available}"));
        }
        self.given = Some((data.addr(), pointers::resolve(data, bytes)?));
        Ok(())
    }

    /// The addresses of the caller's bytes, if there are any.
    pub fn span(&self) -> Option<Range<usize>> {
        self.given.as_ref().map(|&(start, _)| start..start.saturating_add(self.bytes())).filter(|span| !span.is_empty())
    }

    /// Where kernels find this tensor: in the caller's memory if that is `allowed` and possible, else in the stand-in.
    pub fn locate(&mut self, backend: &Arc<dyn Backend>, allowed: bool) -> Result<Location> {
        if !self.is_given() {
            return self.discard(backend);
        }
        let direct = match self.given.as_ref().filter(|_| allowed) {
            Some((address, Place::Host(data, _))) if address.is_multiple_of(self.dtype.size()) => {
                Some(Location::Host(*data))
            }
            Some((_, Place::Device(allocation, offset)))
                if Arc::ptr_eq(&allocation.backend, backend) && (*offset as u64).is_multiple_of(DEVICE_ALIGNMENT) =>
            {
                Some(allocation.memory.location().add(*offset))
            }
            _ => None,
        };
        self.staged = direct.is_none();
        direct.map_or_else(|| self.stand_in().map(Location::Host), Ok)
    }

    fn discard(&mut self, backend: &Arc<dyn Backend>) -> Result<Location> {
        let bytes = self.bytes();
        let memory = match self.discard.take().filter(|&(_, size)| size >= bytes) {
            Some(memory) => memory,
            None => (backend.allocate(bytes).map_err(|error| error.context("an output that is left out"))?, bytes),
        };
        Ok(self.discard.insert(memory).0.location())
    }

    fn stand_in(&mut self) -> Result<*mut u8> {
        let bytes = self.bytes();
        let memory = match self.stand_in.take().filter(|memory| memory.size() >= bytes) {
            Some(memory) => memory,
            None => HostMemory::zeroed(bytes)?,
        };
        Ok(self.stand_in.insert(memory).start())
    }

    /// Copies an input to its stand-in, and gives the bytes.
    pub fn fetch(&mut self) -> Result<&[u8]> {
        let stand_in = Place::Host(self.stand_in()?, None);
        let (_, place) = self.given.as_ref().expect("every input is given");
        // SAFETY: `set_memory` checked the caller's range, and the stand-in is as large.
        unsafe { pointers::copy(&stand_in, place, self.bytes())? };
        Ok(self.fetched())
    }

    pub fn fetched(&self) -> &[u8] {
        self.stand_in.as_ref().map_or(&[], |memory| &memory[..self.bytes()])
    }

    pub fn is_staged(&self) -> bool {
        self.staged
    }

    /// Copies an output from its stand-in to the caller, if it went there.
    pub fn deliver(&self) -> Result<()> {
        match (&self.given, &self.stand_in) {
            (Some((_, place)), Some(memory)) if self.staged => {
                // SAFETY: as in `fetch`.
                unsafe { pointers::copy(place, &Place::Host(memory.start(), None), self.bytes()) }
            }
            _ => Ok(()),
        }
    }
}

/// The index of each of a program's inputs, or of its outputs, by name.
pub struct PortIndex {
    role: &'static str,
    by_name: HashMap<String, usize>,
}

impl PortIndex {
    pub fn new(role: &'static str, ports: &[Port]) -> Self {
        // An output may be listed twice, and then the first counts.
        Self { role, by_name: ports.iter().enumerate().rev().map(|(index, port)| (port.name.clone(), index)).collect() }
    }

    /// The port that the tensor at `position` of the caller's list is for.
    pub fn find(&self, ports: &[Port], name: Option<&str>, position: usize) -> Result<usize> {
        let (role, names) = (self.role, || ports.iter().map(|port| &port.name).collect::<Vec<_>>());
        match name {
            Some(name) if ports.get(position).is_some_and(|port| port.name == name) => Ok(position),
            Some(name) => {
                self.by_name.get(name).copied().ok_or_else(|| {
                    error!(InvalidValue, "the model has no {role} {name:?}; its {role}s are {:?}", names())
                })
            }
            None if position < ports.len() => Ok(position),
            None => Err(error!(InvalidValue, "too many {role}s: the model's {role}s are {:?}", names())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vulkan;

    #[test]
    fn an_unwanted_output_stays_on_the_device() {
        if vulkan::tests::is_available() {
            let (backend, mut binding) = (vulkan::open(0).unwrap(), Binding::default());
            let [large, small] = [1000, 10].map(|len| {
                binding.dims = Dims::from_slice(&[len]);
                binding.locate(&backend, true).unwrap()
            });
            assert!(matches!(large, Location::Device(_)) && small == large && binding.stand_in.is_none());
        }
    }
}
