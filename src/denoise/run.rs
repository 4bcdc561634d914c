//! Running the filter on images wherever they lie.
#![expect(unsafe_code, reason = "the images are raw memory, and may overlap")]

use std::cell::RefCell;
use std::sync::Arc;

use super::Denoiser;
use super::options::{NAMES, Task};
use crate::error::{Error, Result, error};
use crate::executor::{Input, Output};
use crate::handle::pointers::{self, Place};
use crate::handle::{DeviceBuffer, Handle, location_of};
use crate::kernel::{DEVICE_ALIGNMENT, DeviceKind, View};
use crate::ops::mosaic::Picture;
use crate::tensor::Element;

const OUTPUT: usize = 3;

/// Where an image is read.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// In host memory.
    Host(&'a [u8]),
    /// At the start of a device's buffer.
    Device(&'a DeviceBuffer),
    /// At the start of the output, which replaces it.
    InOutput,
}

/// Where the output is written.
pub enum Target<'a> {
    /// In host memory.
    Host(&'a mut [u8]),
    /// At the start of a device's buffer.
    Device(&'a mut DeviceBuffer),
}

impl<'a> Source<'a> {
    /// In these values.
    pub fn host<T: Element>(values: &'a [T]) -> Self {
        Self::Host(bytemuck::cast_slice(values))
    }
}

impl<'a> Target<'a> {
    /// In these values.
    pub fn host<T: Element>(values: &'a mut [T]) -> Self {
        Self::Host(bytemuck::cast_slice_mut(values))
    }
}

/// Told the share of the work that is done, from 0 to 1. It cancels the run by giving `false`.
pub type Progress<'a> = &'a mut dyn FnMut(f64) -> bool;

/// # Safety
/// As for `Input::from_raw`.
unsafe fn input<'a>(view: &View, start: *const u8) -> Input<'a> {
    // SAFETY: passed on.
    unsafe { Input::from_raw(view.dtype, &Picture::stored_dims(view), start, view.byte_range().end) }
}

/// The program's inputs, without data.
pub(super) fn shapes(task: &Task) -> Vec<Input<'static>> {
    // SAFETY: null is allowed.
    task.inputs().map(|(_, view)| unsafe { input(view, std::ptr::null()) }).collect()
}

/// Whether the device's kernels can use an image where it lies.
fn is_usable(handle: &Handle, place: &Place, view: &View) -> bool {
    match place {
        Place::Host(start, _) => {
            handle.device().kind == DeviceKind::Cpu && start.addr().is_multiple_of(view.dtype.size())
        }
        Place::Device(allocation, _) => {
            Arc::ptr_eq(&allocation.backend, &handle.backend)
                && location_of(place).address().is_multiple_of(DEVICE_ALIGNMENT)
        }
    }
}

impl Denoiser {
    /// Denoises, and waits. `inputs` are those of colour, albedo and normal that it was made for, in that order.
    ///
    /// Bytes between the output's values keep their contents. After a cancelled run the values are unspecified.
    pub fn run(&mut self, inputs: &[Source], output: Target, progress: Option<Progress>) -> Result<()> {
        let wanted = Vec::from_iter((0..OUTPUT).filter(|&index| self.task.images[index].is_some()));
        if inputs.len() != wanted.len() {
            return Err(error!(InvalidValue, "{} images are given, but it takes {}", inputs.len(), wanted.len()));
        }
        let output = match output {
            Target::Host(bytes) => (bytes.as_mut_ptr(), bytes.len()),
            Target::Device(buffer) => (buffer.pointer(), buffer.size()),
        };
        let inputs = inputs.iter().map(|source| match source {
            Source::Host(bytes) => (bytes.as_ptr().cast_mut(), bytes.len()),
            Source::Device(buffer) => (buffer.pointer(), buffer.size()),
            Source::InOutput => output,
        });
        let mut starts = [std::ptr::null_mut(); 4];
        for (index, (start, available)) in wanted.into_iter().zip(inputs).chain([(OUTPUT, output)]) {
            let (name, bytes) = (NAMES[index], self.bytes(index));
            if available < bytes {
                return Err(error!(InvalidSize, "{name} takes {bytes} bytes, but its buffer has {available}"));
            }
            starts[index] = start;
        }
        // SAFETY: the buffers are borrowed and large enough, and only the output is written.
        unsafe { self.run_on(starts, progress) }
    }

    /// From an image's first value to the end of its last.
    fn bytes(&self, index: usize) -> usize {
        self.task.images[index].as_ref().map_or(0, |view| view.byte_range().end)
    }

    /// # Safety
    /// Each of `starts` is null, or holds its image. Nothing else uses the output or changes an input meanwhile.
    pub(crate) unsafe fn run_on(&mut self, starts: [*mut u8; 4], progress: Option<Progress>) -> Result<()> {
        let progress = progress.map(RefCell::new);
        let report = |share: f64| match progress.as_ref().is_none_or(|progress| progress.borrow_mut()(share)) {
            true => Ok(()),
            false => Err(error!(Cancelled, "the progress callback cancelled the run")),
        };
        let mut used = starts;
        for index in (0..=OUTPUT).rev() {
            // SAFETY: passed on.
            let placed = unsafe { self.place(index, starts[index], used[OUTPUT]) };
            used[index] = placed.map_err(|error: Error| error.context(NAMES[index]))?;
        }
        report(0.0)?;
        let (views, bytes) = (self.task.images[..OUTPUT].iter().zip(used), self.bytes(OUTPUT));
        // SAFETY: each is the caller's memory or our copy of it, and the output overlaps no input.
        unsafe {
            let inputs = views.filter_map(|(view, start)| Some(Ok(input(view.as_ref()?, start))));
            let mut call = self.executor.call(inputs, true)?;
            call.bind_output(0, &mut Output::from_raw(None, used[OUTPUT], bytes))?;
            call.progress = progress.is_some().then_some(&report);
            call.run(None)?;
            if used[OUTPUT] != starts[OUTPUT] {
                let [to, from] = [starts, used].map(|starts| pointers::resolve(starts[OUTPUT], bytes));
                pointers::copy(&to?, &from?, bytes)?;
            }
        }
        // It is too late to cancel.
        report(1.0).or(Ok(()))
    }

    /// Where the kernels find an image: at `start`, or in a copy on the device if they cannot use that, or if it is an
    /// input that they would overwrite through `output`.
    ///
    /// # Safety
    /// `start` is null, or holds the image.
    unsafe fn place(&mut self, index: usize, start: *mut u8, output: *mut u8) -> Result<*mut u8> {
        let Some(view) = &self.task.images[index] else {
            let unwanted = || error!(InvalidValue, "it is given, but the denoiser was made without it");
            return start.is_null().then_some(start).ok_or_else(unwanted);
        };
        let (bytes, output_bytes) = (self.bytes(index), self.bytes(OUTPUT));
        let place = pointers::resolve(start, bytes)?;
        let overlaps =
            index != OUTPUT && start < output.wrapping_add(output_bytes) && output < start.wrapping_add(bytes);
        if is_usable(&self.handle, &place, view) && !overlaps {
            return Ok(start);
        }
        let copy = self.copies[index].take().map_or_else(|| self.handle.allocate(bytes), Ok)?;
        let copy = self.copies[index].insert(copy).pointer();
        // What lies between the output's values comes back with them.
        if index != OUTPUT || !view.is_dense() {
            // SAFETY: both hold the image.
            unsafe { pointers::copy(&pointers::resolve(copy, bytes)?, &place, bytes)? };
        }
        Ok(copy)
    }
}
