//! Tensors that outlive a segment, and the blocks that they lie in.
//!
//! Small ones are on the host, where a GPU stages them within a run and reading them costs nothing. The others stay on
//! the device. A block is written by whoever takes it, and from then on only read.
#![expect(unsafe_code, reason = "raw memory")]

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use crate::error::{Result, Status, error};
use crate::executor::binding::Binding;
use crate::handle::Handle;
use crate::handle::pointers::{self, Place};
use crate::kernel::{DeviceKind, Memory, Runs, View, merge_axes};
use crate::plan::SMALL_TENSOR;
use crate::program::{Constant, Storage};
use crate::sync::lock;
use crate::tensor::{DType, Dims, HostMemory, element_count, grow};

const SMALL_BYTES: usize = SMALL_TENSOR * size_of::<i64>();

/// The blocks that nothing holds, by size. They stay from one prediction to the next.
#[derive(Clone, Default)]
pub struct Spares(Arc<Mutex<BTreeMap<usize, Vec<Arc<dyn Memory>>>>>);

struct Block {
    place: Place,
    /// Its size, and where it goes back to, unless it is the caller's.
    home: Option<(usize, Spares)>,
}

impl Drop for Block {
    fn drop(&mut self) {
        if let Some(((bytes, spares), allocation)) = self.home.as_ref().zip(self.place.allocation()) {
            lock(&spares.0).entry(*bytes).or_default().push(allocation.memory.clone());
        }
    }
}

impl Spares {
    pub fn bytes(&self) -> usize {
        lock(&self.0).iter().map(|(bytes, blocks)| bytes * blocks.len()).sum()
    }

    pub fn clear(&self) {
        lock(&self.0).clear();
    }

    fn pop(
        &self,
        find: impl FnOnce(&BTreeMap<usize, Vec<Arc<dyn Memory>>>) -> Option<usize>,
    ) -> Option<(usize, Arc<dyn Memory>)> {
        let mut spares = lock(&self.0);
        let bytes = find(&spares)?;
        let blocks = spares.get_mut(&bytes)?;
        let memory = blocks.pop()?;
        if blocks.is_empty() {
            spares.remove(&bytes);
        }
        Some((bytes, memory))
    }

    fn take(&self, handle: &Handle, bytes: usize) -> Result<Block> {
        let (is_small, bytes) = (bytes <= SMALL_BYTES, bytes.max(SMALL_BYTES));
        let most = if is_small { bytes } else { 2 * bytes };
        let allocate = |bytes: usize| match is_small {
            true => Ok((bytes, Arc::new(HostMemory::zeroed(bytes)?) as Arc<dyn Memory>)),
            false => Ok((bytes, handle.reserve(bytes)?)),
        };
        let (bytes, memory) = match self.pop(|spares| Some(*spares.range(bytes..=most).next()?.0)) {
            Some(spare) => spare,
            None => {
                // A tensor that grows gives up the block that it has outgrown.
                let smaller =
                    self.pop(|spares| spares.range(..bytes).map(|(&size, _)| size).rfind(|&size| size > SMALL_BYTES));
                let outgrown = smaller.map_or(0, |(bytes, _)| bytes);
                grow(outgrown, bytes, allocate).or_else(|error| match error.status() {
                    Status::MemoryError => allocate(bytes).or_else(|_| {
                        self.clear();
                        allocate(bytes)
                    }),
                    _ => Err(error),
                })?
            }
        };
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
        let (held, mut dense) = (self.tensor(handle, constant.view.dtype, &constant.view.dims)?, constant.to_tensor()?);
        // SAFETY: both hold the tensor, and the block is new.
        unsafe { pointers::copy(held.place(), &Place::Host(dense.bytes_mut().as_mut_ptr(), None), held.bytes())? };
        Ok(held)
    }

    /// An input that has been located. It stays where it is if kernels can read it there, time and again.
    pub fn input(&self, handle: &Handle, input: &Binding) -> Result<Held> {
        let (view, place) = (input.view(), input.place());
        let is_near = matches!(place, Place::Device(..)) || handle.device().kind == DeviceKind::Cpu;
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
        let copy = HostMemory::zeroed(self.bytes())?;
        // SAFETY: both hold the tensor, and every run has been waited for.
        unsafe { pointers::copy(&Place::Host(copy.start(), None), self.place(), self.bytes())? };
        Ok(Constant { storage: Storage::owned(copy), view: self.view() })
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
