//! Tracing on a handle: finds where a tensor lives, and brings its bytes to the trace.
#![expect(unsafe_code, reason = "raw memory")]

use std::marker::PhantomData;
use std::path::Path;

use super::pointers::{self, Place};
use super::{DeviceBuffer, Handle};
use crate::error::Result;
use crate::kernel::{Runs, View};
use crate::tensor::{DType, Element, HostMemory, Tensor};
use crate::trace::{Label, Options, Tracer, checked_view};

/// A tensor to record, in host or device memory. It is dense and row-major unless it is given strides.
#[derive(Clone, Copy)]
pub struct Traced<'a> {
    dtype: DType,
    dims: &'a [usize],
    strides: Option<(usize, &'a [isize])>,
    start: *const u8,
    bytes: usize,
    memory: PhantomData<&'a [u8]>,
}

impl<'a> Traced<'a> {
    /// Host values.
    pub fn new<T: Element>(dims: &'a [usize], values: &'a [T]) -> Self {
        // SAFETY: the slice is borrowed.
        unsafe { Self::from_raw(T::DTYPE, dims, values.as_ptr().cast(), size_of_val(values)) }
    }

    /// The contents of a device's buffer.
    pub fn on_device(dtype: DType, dims: &'a [usize], buffer: &'a DeviceBuffer) -> Self {
        // SAFETY: the buffer is borrowed.
        unsafe { Self::from_raw(dtype, dims, buffer.pointer(), buffer.size()) }
    }

    /// # Safety
    /// The elements that the tensor has among the `bytes` from `start` can be read for `'a`.
    pub(crate) unsafe fn from_raw(dtype: DType, dims: &'a [usize], start: *const u8, bytes: usize) -> Self {
        Self { dtype, dims, strides: None, start, bytes, memory: PhantomData }
    }

    /// Element `index` is the memory's element `first + Σ index[axis] * strides[axis]`. Strides may be any number.
    pub fn strided(self, first: usize, strides: &'a [isize]) -> Self {
        Self { strides: Some((first, strides)), ..self }
    }

    fn locate(&self) -> Result<(View, Place)> {
        let view = checked_view(self.dtype, self.dims, self.strides, self.bytes)?;
        let place = pointers::resolve(self.start, view.byte_range().end)?;
        Ok((view, place))
    }
}

impl<'a> From<&'a Tensor> for Traced<'a> {
    fn from(tensor: &'a Tensor) -> Self {
        // SAFETY: the tensor is borrowed.
        unsafe { Self::from_raw(tensor.dtype(), tensor.dims(), tensor.bytes().as_ptr(), tensor.bytes().len()) }
    }
}

/// A caller's tensor, checked and ready to be recorded.
struct Located {
    name: String,
    view: View,
    buffer: Place,
}

// SAFETY: it holds only an address; whoever delays a tensor promises that it can be read when it is written.
unsafe impl Send for Located {}

impl Located {
    fn new(name: &str, tensor: Traced) -> Result<Self> {
        let (view, buffer) = tensor.locate().map_err(|error| error.context(format_args!("tensor {name:?}")))?;
        Ok(Self { name: name.into(), view, buffer })
    }

    /// # Safety
    /// As for `record`.
    unsafe fn record(self, tracer: &Tracer) -> Result<()> {
        // SAFETY: passed on.
        unsafe { record(tracer, Label { name: &self.name, ..Label::default() }, &self.view, &self.buffer) }
    }
}

impl Handle {
    /// Starts a trace of this handle, its clones and its executors, in place of any that is open.
    ///
    /// Handles that name one file at the same time share it. A file that is neither empty nor a trace is not replaced.
    pub fn create_trace(&self, path: impl AsRef<Path>, options: &Options) -> Result<()> {
        self.tracer.create(path.as_ref(), options)
    }

    /// Writes what is still delayed and ends the trace, if one is open. Gives the failure that ended it early, if any.
    pub fn close_trace(&self) -> Result<()> {
        self.tracer.close()
    }

    /// Whether a trace is open, and has neither failed nor reached its size cap.
    pub fn is_tracing(&self) -> bool {
        self.tracer.is_open()
    }

    /// Records a tensor. With no trace open it does nothing.
    pub fn trace(&self, name: &str, tensor: Traced) -> Result<()> {
        // SAFETY: `tensor` borrows its memory.
        if self.tracer.wants(name) { unsafe { Located::new(name, tensor)?.record(&self.tracer) } } else { Ok(()) }
    }

    /// Queues a tensor, whose values are read by [`Handle::write_delayed_traces`].
    ///
    /// # Safety
    /// Its memory stays valid until then, or until the trace is closed or replaced, and nothing writes it at that time.
    pub unsafe fn delay_trace(&self, name: &str, tensor: Traced) -> Result<()> {
        if self.tracer.wants(name) {
            let located = Located::new(name, tensor)?;
            // SAFETY: the queue is written only at the times for which the caller keeps the memory valid and unchanged.
            self.tracer.delay(Box::new(|tracer| unsafe { located.record(tracer) }));
        }
        Ok(())
    }

    /// Records the queued tensors in order, as they are once the BLAS calls made so far have run.
    pub fn write_delayed_traces(&self) -> Result<()> {
        self.tracer.write_delayed()
    }

    /// Records what a computation stored. A failure must not break that, so it is kept for `close_trace`.
    ///
    /// # Safety
    /// As for `record`.
    pub(crate) unsafe fn capture(&self, label: Label, view: &View, buffer: &Place) {
        // SAFETY: passed on.
        let _ = unsafe { record(&self.tracer, label, view, buffer) };
    }
}

/// # Safety
/// `buffer` holds the view's elements, and nothing writes them meanwhile.
unsafe fn record(tracer: &Tracer, label: Label, view: &View, buffer: &Place) -> Result<()> {
    if !tracer.wants(label.name) {
        return Ok(());
    }
    let range = view.byte_range();
    let offset = if view.is_empty() { 0 } else { view.offset - range.start / view.dtype.size() };
    let view = View { offset, ..view.clone() };
    // SAFETY: `range` runs from the view's lowest element to its highest, all of which `buffer` holds.
    let recorded = unsafe {
        match buffer.add(range.start) {
            _ if view.is_empty() => tracer.record(label, &View::dense(0, view.dtype, &view.dims), &[]),
            Place::Host(start, _) => tracer.record(label, &view, std::slice::from_raw_parts(start, range.len())),
            lowest => download(view, &lowest).and_then(|(view, copy)| tracer.record(label, &view, &copy)),
        }
    };
    recorded.inspect_err(|error| tracer.fail(error))
}

/// Copies a view whose lowest element is at `lowest`, without the gaps along its outermost axis.
///
/// # Safety
/// As for `record`.
unsafe fn download(mut view: View, lowest: &Place) -> Result<(View, HostMemory)> {
    let (size, span_bytes) = (view.dtype.size(), view.byte_range().len());
    let mut runs = Runs { count: 1, run_bytes: span_bytes, pitch_bytes: span_bytes };
    if let Some(axis) = view.memory_order().into_iter().find(|&axis| view.dims[axis] > 1)
        && let run_bytes = view.select(axis, 0).byte_range().len()
        && view.strides[axis] > (run_bytes / size) as isize
    {
        runs = Runs { count: view.dims[axis], run_bytes, pitch_bytes: view.strides[axis] as usize * size };
        view.strides[axis] = (run_bytes / size) as isize;
    }
    let mut copy = HostMemory::zeroed(runs.count * runs.run_bytes)?;
    // SAFETY: the runs lie within the view's range, and `copy` has their size.
    unsafe { pointers::read_runs(lowest, runs, &mut copy)? };
    Ok((view, copy))
}
