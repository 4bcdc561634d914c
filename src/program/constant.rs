//! Tensors whose values are known before a run: weights, and what is computed from them and from shapes.
#![expect(unsafe_code, reason = "raw memory")]

use std::ops::Range;
use std::sync::{Arc, Mutex, Weak};

use once_cell::sync::OnceCell;

use super::Source;
use crate::error::Result;
use crate::kernel::{Backend, Location, Memory, View};
use crate::sync::lock;
use crate::tensor::{DType, HostMemory, Number, check_byte_count};

/// Immutable bytes, shared by every plan and executor that reads them.
pub struct Storage {
    held: Held,
    /// Copies on devices, by the address of the back end. Plans own them.
    copies: Mutex<Vec<(usize, Weak<dyn Memory>)>>,
    /// Another packing of the same weights. Plans own that too.
    derived: Mutex<Weak<Self>>,
}

/// Shape arithmetic makes many constants of a few words, which need no allocation of their own.
type Small = [u128; 4];

enum Held {
    Owned(HostMemory),
    Small(usize, Small),
    /// Not aligned, and only during the load.
    Borrowed(Source),
    /// This many bytes, which are computed when they are first needed.
    Pending(usize, OnceCell<Arc<Storage>>),
}

impl Storage {
    fn new(held: Held) -> Arc<Self> {
        Arc::new(Self { held, copies: Mutex::default(), derived: Mutex::default() })
    }

    pub fn owned(memory: HostMemory) -> Arc<Self> {
        Self::new(Held::Owned(memory))
    }

    /// What `fill` makes of `bytes` zeros, which come from `allocate` unless they are few.
    pub fn filled(
        bytes: usize,
        allocate: fn(usize) -> Result<HostMemory>,
        fill: impl FnOnce(&mut [u8]) -> Result<()>,
    ) -> Result<Arc<Self>> {
        if bytes <= size_of::<Small>() {
            let mut small = Small::default();
            fill(&mut bytemuck::bytes_of_mut(&mut small)[..bytes])?;
            return Ok(Self::new(Held::Small(bytes, small)));
        }
        let mut memory = allocate(bytes)?;
        fill(&mut memory).map(|()| Self::owned(memory))
    }

    pub fn borrowed(source: Source) -> Arc<Self> {
        Self::new(Held::Borrowed(source))
    }

    /// The storage of `bytes` that is made from this one, shared with whoever still holds it. It is empty until settled.
    pub fn derived(&self, bytes: usize) -> Arc<Self> {
        let mut known = lock(&self.derived);
        let derived = known.upgrade().unwrap_or_else(|| Self::new(Held::Pending(bytes, OnceCell::new())));
        *known = Arc::downgrade(&derived);
        derived
    }

    /// Gives derived storage its contents, unless it has them.
    ///
    /// Callers race, and do not wait for each other: a job system may run one inside another's `compute`.
    pub fn settle(&self, compute: impl FnOnce() -> Result<Arc<Self>>) -> Result<()> {
        let Held::Pending(_, contents) = &self.held else { unreachable!("only derived storage is settled") };
        if contents.get().is_none() {
            drop(contents.set(compute()?));
        }
        Ok(())
    }

    pub fn size(&self) -> usize {
        if let Held::Pending(bytes, _) = self.held { bytes } else { self.bytes().len() }
    }

    pub fn is_borrowed(&self) -> bool {
        matches!(self.held, Held::Borrowed(_))
    }

    pub fn bytes(&self) -> &[u8] {
        match &self.held {
            Held::Owned(memory) => memory,
            Held::Small(bytes, small) => &bytemuck::bytes_of(small)[..*bytes],
            Held::Borrowed(source) => &source.bytes,
            Held::Pending(_, contents) => contents.get().map_or(&[], |contents| contents.bytes()),
        }
    }

    /// Says that these bytes have been read for the last time.
    pub fn release(&self, range: Range<usize>) {
        if let Held::Borrowed(source) = &self.held {
            source.part(source.bytes.slice(range)).release_pages();
        }
    }

    /// For kernels to read.
    pub fn host_location(&self) -> Location {
        Location::Host(self.bytes().as_ptr().cast_mut())
    }

    /// The copy in a device's memory, uploaded unless someone still holds one. `Backend::finish_writes` ends that.
    pub fn device_copy(
        &self,
        backend: &Arc<dyn Backend>,
        allocate: impl FnOnce(usize) -> Result<Arc<dyn Memory>>,
    ) -> Result<Arc<dyn Memory>> {
        let device = Arc::as_ptr(backend).addr();
        let mut copies = lock(&self.copies);
        if let Some(copy) = copies.iter().filter(|(owner, _)| *owner == device).find_map(|(_, copy)| copy.upgrade()) {
            return Ok(copy);
        }
        // SAFETY: the allocation is new and has this size.
        let fill = |copy: Arc<dyn Memory>| unsafe { copy.write_soon(0, self.bytes()) }.map(|()| copy);
        let copy = allocate(self.bytes().len()).and_then(fill);
        let copy = copy.map_err(|error| error.context("uploading the model's weights"))?;
        copies.retain(|(_, copy)| copy.strong_count() > 0);
        copies.push((device, Arc::downgrade(&copy)));
        Ok(copy)
    }

    /// The element of `view` that comes `index`th in row-major order.
    pub fn get(&self, view: &View, index: usize) -> Number {
        let size = view.dtype.size();
        Number::from_bytes(view.dtype, &self.bytes()[view.position(index) * size..][..size])
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        if let Held::Borrowed(source) = &self.held {
            source.release_pages();
        }
    }
}

/// A view of storage. The view's buffer index means nothing.
#[derive(Clone)]
pub struct Constant {
    pub storage: Arc<Storage>,
    pub view: View,
}

impl Constant {
    pub fn dense(dtype: DType, dims: &[usize], storage: Arc<Storage>) -> Result<Self> {
        check_byte_count(dtype, dims, storage.bytes().len())?;
        Ok(Self { storage, view: View::dense(0, dtype, dims) })
    }

    /// From each element's encoding, in the low bits.
    pub fn from_bits(dtype: DType, dims: &[usize], elements: impl ExactSizeIterator<Item = u64>) -> Result<Self> {
        let storage = Storage::filled(elements.len() * dtype.size(), HostMemory::zeroed, |memory| {
            for (slot, bits) in memory.chunks_exact_mut(dtype.size()).zip(elements) {
                slot.copy_from_slice(&bits.to_le_bytes()[..dtype.size()]);
            }
            Ok(())
        })?;
        Self::dense(dtype, dims, storage)
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = Number> {
        (0..self.view.len()).map(|index| self.storage.get(&self.view, index))
    }
}
