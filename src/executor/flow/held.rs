//! Tensors that outlive a segment, and the blocks that they lie in.
//!
//! Small ones are on the host, where a GPU stages them within a run and reading them costs nothing. The others stay on
//! the device. A block is written by whoever takes it, and from then on only read.
#![expect(unsafe_code, reason = "raw memory")]

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use crate::error::{Result, error};
use crate::executor::binding::Binding;
use crate::handle::Handle;
use crate::handle::pointers::{self, Place};
use crate::kernel::{Memory, Runs, View, merge_axes};
use crate::plan::SMALL_TENSOR;
use crate::program::{Constant, Storage};
use crate::sync::lock;
use crate::tensor::{DType, Dims, HostMemory, Tensor, element_count, grow};

const SMALL_BYTES: usize = SMALL_TENSOR * size_of::<i64>();

/// The blocks that nothing holds. They stay from one prediction to the next.
#[derive(Clone, Default)]
pub struct Spares(Arc<Mutex<Shelves>>);

#[derive(Default)]
struct Shelves {
    small: Vec<Arc<dyn Memory>>,
    /// By size, and then by address.
    large: BTreeMap<(usize, usize), Arc<dyn Memory>>,
}

struct Block {
    place: Place,
    /// Its size, and where it goes back to, unless it is the caller's.
    home: Option<(usize, Spares)>,
}

impl Drop for Block {
    fn drop(&mut self) {
        let Some(((bytes, spares), allocation)) = self.home.as_ref().zip(self.place.allocation()) else { return };
        let (mut shelves, memory) = (lock(&spares.0), allocation.memory.clone());
        match *bytes {
            SMALL_BYTES => shelves.small.push(memory),
            bytes => drop(shelves.large.insert((bytes, Arc::as_ptr(&memory).addr()), memory)),
        }
    }
}

impl Shelves {
    fn take_small(&mut self) -> Result<(usize, Arc<dyn Memory>)> {
        let new = || HostMemory::zeroed(SMALL_BYTES).map(|memory| Arc::new(memory) as Arc<dyn Memory>);
        Ok((SMALL_BYTES, self.small.pop().map_or_else(new, Ok)?))
    }

    fn take_large(&mut self, handle: &Handle, bytes: usize) -> Result<(usize, Arc<dyn Memory>)> {
        let fitting = self.large.range((bytes, 0)..(2 * bytes, 0)).next().map(|(&key, _)| key);
        if let Some(((size, _), memory)) = fitting.and_then(|key| self.large.remove_entry(&key)) {
            return Ok((size, memory));
        }
        // A tensor that grows gives up the block that it has outgrown.
        let outgrown = self.large.range(..(bytes, 0)).next_back().map(|(&key, _)| key);
        outgrown.inspect(|key| drop(self.large.remove(key)));
        let allocate = |bytes: usize| Ok((bytes, handle.reserve(bytes)?));
        grow(outgrown.map_or(0, |(size, _)| size), bytes, allocate).or_else(|_| {
            self.large.clear();
            allocate(bytes)
        })
    }
}

impl Spares {
    pub fn bytes(&self) -> usize {
        lock(&self.0).large.keys().map(|(bytes, _)| bytes).sum()
    }

    pub fn clear(&self) {
        *lock(&self.0) = Shelves::default();
    }

    fn take(&self, handle: &Handle, bytes: usize) -> Result<Block> {
        let mut shelves = lock(&self.0);
        let (bytes, memory) =
            if bytes <= SMALL_BYTES { shelves.take_small()? } else { shelves.take_large(handle, bytes)? };
        Ok(Block { place: handle.place_of(memory), home: Some((bytes, self.clone())) })
    }

    /// Its contents are unspecified.
    pub fn tensor(&self, handle: &Handle, dtype: DType, dims: &[usize]) -> Result<Held> {
        let block = self.take(handle, element_count(dims)? * dtype.size());
        Ok(Held {
            dtype,
            dims: dims.into(),
            block: block.map_err(|error| error.context("a tensor between segments"))?.into(),
        })
    }

    pub fn constant(&self, handle: &Handle, constant: &Constant) -> Result<Held> {
        let (view, gathered) = (&constant.view, (!constant.view.is_dense()).then(|| constant.to_tensor()).transpose()?);
        let dense = gathered.as_ref().map_or_else(|| &constant.storage.bytes()[view.byte_range()], Tensor::bytes);
        let held = self.tensor(handle, view.dtype, &view.dims)?;
        // SAFETY: the block is new, and holds the tensor.
        unsafe { pointers::write(held.place(), &dense[..held.bytes()])? };
        Ok(held)
    }

    /// The `parts`, which have one type and together fill `dims`, one after another along `axis`.
    pub fn joined(&self, handle: &Handle, parts: &[Held], dims: &[usize], axis: usize) -> Result<Held> {
        let (whole, mut offset) = (self.tensor(handle, parts[0].dtype, dims)?, 0);
        let count = dims[..axis].iter().product();
        for part in parts.iter().filter(|part| part.bytes() > 0) {
            let run_bytes = part.bytes() / count;
            let [to, from] =
                [whole.bytes() / count, run_bytes].map(|pitch_bytes| Runs { count, run_bytes, pitch_bytes });
            // SAFETY: the block is new, and each of its `count` rows has room for a run of every part.
            unsafe { pointers::copy_runs((whole.place().add(offset), to), (part.place().clone(), from))? };
            offset += run_bytes;
        }
        Ok(whole)
    }

    /// An input that has been located. It stays where it is if kernels can read it there, time and again.
    pub fn input(&self, handle: &Handle, input: &Binding) -> Result<Held> {
        let (view, place) = (input.view(), input.place());
        let is_near = matches!(place, Place::Device(..)) || !handle.is_on_gpu();
        if view.is_dense() && is_near {
            return Ok(Held { dtype: view.dtype, dims: view.dims, block: Block { place, home: None }.into() });
        }
        let held = self.tensor(handle, view.dtype, &view.dims)?;
        // SAFETY: the binding has checked its memory, and the block is new.
        unsafe { copy_rows(&view, |rows, dense| pointers::copy_runs((held.place().clone(), dense), (place, rows)))? };
        Ok(held)
    }
}

/// Gives `copy` the runs of a row-major tensor that may have gaps along one axis, and those of a dense one.
fn copy_rows(view: &View, copy: impl FnOnce(Runs, Runs) -> Result<()>) -> Result<()> {
    let (axes, size) = (merge_axes(view.axes()), view.dtype.size());
    let (outer, run_bytes) =
        if let [outer @ .., (len, 1)] = &axes[..] { (outer, len * size) } else { (&axes[..], size) };
    let (count, pitch_bytes) = outer.first().map_or((1, run_bytes), |&(count, stride)| (count, stride as usize * size));
    let rows = Runs { count, run_bytes, pitch_bytes };
    if view.is_empty() { Ok(()) } else { copy(rows, Runs { pitch_bytes: run_bytes, ..rows }) }
}

/// A dense tensor.
#[derive(Clone)]
pub struct Held {
    pub dtype: DType,
    pub dims: Dims,
    block: Rc<Block>,
}

impl Held {
    pub fn place(&self) -> &Place {
        &self.block.place
    }

    pub fn view(&self) -> View {
        View::dense(0, self.dtype, &self.dims)
    }

    pub fn bytes(&self) -> usize {
        self.dims.iter().product::<usize>() * self.dtype.size()
    }

    /// `dims` has as many elements.
    pub fn reshaped(&self, dims: &Dims) -> Self {
        Self { dims: dims.clone(), ..self.clone() }
    }

    pub fn read(&self) -> Result<Constant> {
        // SAFETY: both hold the tensor, and every run has been waited for.
        let copy = |to: &mut [u8]| unsafe { pointers::read(self.place(), to) };
        Ok(Constant { storage: Storage::filled(self.bytes(), HostMemory::zeroed, copy)?, view: self.view() })
    }

    pub fn differs_from(&self, bytes: &[u8]) -> Result<bool> {
        Ok(match self.place() {
            Place::Host(start, _) if self.bytes() > 0 => {
                // SAFETY: as in `read`.
                bytes != unsafe { std::slice::from_raw_parts(*start, self.bytes()) }
            }
            _ => bytes != self.read()?.storage.bytes(),
        })
    }

    /// Copies it to an output of its type and shape that has been located, unless nobody wants that.
    pub fn deliver(&self, output: &Binding) -> Result<()> {
        // SAFETY: the binding has checked its memory, and has a stand-in if that overlaps an input.
        let copy = |rows, dense| unsafe { pointers::copy_runs((output.place(), rows), (self.place().clone(), dense)) };
        if output.is_given() { copy_rows(&output.view(), copy) } else { Ok(()) }
    }
}

/// Tensors of one shape, one after another in a block that doubles as it fills.
#[derive(Default)]
pub struct Stack {
    /// Its first axis is the capacity.
    rows: Option<Held>,
    count: usize,
}

impl Stack {
    pub fn push(&mut self, handle: &Handle, spares: &Spares, row: &Held) -> Result<()> {
        if let Some(Held { dtype, dims, .. }) =
            self.rows.as_ref().filter(|it| (it.dtype, &it.dims[1..]) != (row.dtype, &row.dims))
        {
            let (first, later) = (format!("{dtype}{:?}", &dims[1..]), format!("{}{:?}", row.dtype, row.dims));
            return Err(error!(InvalidSize, "tensors {first} and {later} cannot be stacked"));
        }
        let filled = self.count * row.bytes();
        let rows = match self.rows.take() {
            Some(rows) if rows.dims[0] > self.count => rows,
            full => {
                let rows = spares.tensor(handle, row.dtype, &[&[(2 * self.count).max(1)], &row.dims[..]].concat())?;
                // SAFETY: the new block is the larger.
                full.iter().try_for_each(|full| unsafe { pointers::copy(rows.place(), full.place(), filled) })?;
                rows
            }
        };
        // SAFETY: there is room for the row, and only the stack holds the block.
        unsafe { pointers::copy(&rows.place().add(filled), row.place(), row.bytes())? };
        (self.rows, self.count) = (Some(rows), self.count + 1);
        Ok(())
    }

    /// `None` if nothing was pushed.
    pub fn finish(self) -> Option<Held> {
        let mut rows = self.rows?;
        rows.dims[0] = self.count;
        Some(rows)
    }
}
