//! Ties the caller's tensors to a program's inputs and outputs, and checks them before anything runs.
#![expect(unsafe_code, reason = "raw memory")]

use std::ops::Range;

use super::memory::Working;
use super::{Input, Output, Program};
use crate::error::{Result, error};
use crate::handle::Handle;
use crate::handle::pointers::{self, Place};
use crate::kernel::{DEVICE_ALIGNMENT, Runs, View};
use crate::ops::State;
use crate::plan::PlannedInput;
use crate::program::{Constant, Dim, Port, Storage};
use crate::tensor::{DType, Dims, HostMemory, Tensor, element_count};

/// A range of the caller's, and where it leads. If Tachy allocated it, this keeps it alive.
pub struct Kept {
    pub start: *mut u8,
    pub bytes: usize,
    pub place: Place,
}

// SAFETY: it is only an address; whoever follows it must prove the access sound.
unsafe impl Send for Kept {}

impl Kept {
    pub fn new(start: *const u8, bytes: usize) -> Result<Self> {
        Ok(Self { start: start.cast_mut(), bytes, place: pointers::resolve(start, bytes)? })
    }

    pub fn span(&self) -> Range<usize> {
        self.start.addr()..self.start.addr().saturating_add(self.bytes)
    }

    /// Fails if the caller has freed it since.
    pub fn check(&self) -> Result<()> {
        match self.place.allocation().is_some() && pointers::resolve(self.start, self.bytes)?.allocation().is_none() {
            true => Err(error!(InvalidPointer, "the memory has been freed")),
            false => Ok(()),
        }
    }
}

/// One input or output of the call in progress.
pub struct Binding {
    pub dtype: DType,
    pub dims: Dims,
    /// In bytes, if rows are padded. The stand-in's are too.
    pub row_stride: Option<usize>,
    pub state: Option<State>,
    /// What state starts from, if it has no value and the caller gave none.
    pub zeros: Option<Tensor>,
    /// An output that the caller does not want has none.
    pub given: Option<Kept>,
    /// Stands in for memory that the device cannot use directly. It is kept from call to call.
    stand_in: Option<HostMemory>,
    staged: bool,
    /// Where an unwanted output goes. It is the device's own, so nothing is copied back.
    discard: Working,
}

impl Default for Binding {
    fn default() -> Self {
        Self {
            dtype: DType::U8,
            dims: Dims::new(),
            row_stride: None,
            state: None,
            zeros: None,
            given: None,
            stand_in: None,
            staged: false,
            discard: Working::Empty,
        }
    }
}

/// Gives each of `bindings` its input. The values are needed only in order `to_run`.
pub fn bind_inputs<'a>(
    program: &Program,
    bindings: &mut [Binding],
    inputs: impl Iterator<Item = Result<Input<'a>>>,
    to_run: bool,
) -> Result<()> {
    bind_given(program, bindings, inputs, to_run, &vec![false; bindings.len()])
}

/// As [`bind_inputs`], where those that are state may be left out.
pub fn bind_given<'a>(
    program: &Program,
    bindings: &mut [Binding],
    inputs: impl Iterator<Item = Result<Input<'a>>>,
    to_run: bool,
    is_state: &[bool],
) -> Result<()> {
    let ports = program.inputs();
    for (position, input) in inputs.enumerate() {
        let input = input?;
        let index = program.0.input_index.find(ports, input.name, position)?;
        let (binding, port) = (&mut bindings[index], &ports[index]);
        if binding.is_given() {
            return Err(error!(InvalidValue, "input {:?} is given twice", port.name));
        }
        let bound = binding.set_input(port, &input, to_run);
        bound.map_err(|error| error.context(format_args!("input {:?}", port.name)))?;
    }
    match (0..ports.len()).find(|&index| !bindings[index].is_given() && !is_state[index]).map(|index| &ports[index]) {
        Some(port) => Err(error!(InvalidValue, "input {:?} is missing; it is {port}", port.name)),
        None => Ok(()),
    }
}

/// Fetches the inputs whose values decide a shape.
pub fn fetch_deciding(program: &Program, inputs: &mut [Binding]) -> Result<()> {
    for (index, input) in inputs.iter_mut().enumerate().filter(|(index, input)| program.is_decided_by(*index, input)) {
        if !input.has_values() {
            let name = &program.inputs()[index].name;
            return Err(error!(InvalidPointer, "input {name:?} has no values, and they decide a shape or a branch"));
        }
        input.fetch()?;
    }
    Ok(())
}

/// What a plan may assume about inputs, after [`fetch_deciding`].
pub fn planned(program: &Program, inputs: &[Binding]) -> Result<Vec<PlannedInput>> {
    let planned = |(index, input): (usize, &Binding)| {
        let copy = program.is_decided_by(index, input).then(|| HostMemory::copy_of(input.fetched())).transpose()?;
        let value = copy.map(|copy| Constant { storage: Storage::owned(copy), view: input.view() });
        Ok(PlannedInput { value, ..input.planned() })
    };
    inputs.iter().enumerate().map(planned).collect()
}

impl Binding {
    pub fn for_each(ports: &[Port]) -> Vec<Self> {
        ports.iter().map(|_| Self::default()).collect()
    }

    /// From the first byte to the last.
    pub fn bytes(&self) -> usize {
        self.rows().map_or_else(|| self.dims.iter().product::<usize>() * self.dtype.size(), Runs::span_bytes)
    }

    pub fn view(&self) -> View {
        let room = self.state.and_then(|state| state.room);
        View::dense(0, self.dtype, &self.dims).with_row_stride(self.row_stride).with_room(room)
    }

    /// What a plan may assume about an input without seeing its values.
    pub fn planned(&self) -> PlannedInput {
        let &Self { dtype, row_stride, state, .. } = self;
        PlannedInput { dtype, dims: self.dims.clone(), row_stride, value: None, state }
    }

    fn row_bytes(&self) -> usize {
        self.dims.iter().skip(1).product::<usize>() * self.dtype.size()
    }

    /// `None` unless they are padded.
    fn rows(&self) -> Option<Runs> {
        self.row_stride.map(|pitch_bytes| Runs { count: self.dims[0], run_bytes: self.row_bytes(), pitch_bytes })
    }

    fn set_row_stride(&mut self, stride: usize) -> Result<()> {
        self.row_stride = None;
        if stride == 0 {
            return Ok(());
        }
        let (row, size, count) = (self.row_bytes(), self.dtype.size(), self.dims.first().copied().unwrap_or(1));
        if stride < row || !stride.is_multiple_of(size) {
            let (dtype, dims) = (self.dtype, &self.dims);
            let cause = format!("for {dtype}{dims:?} it must be at least {row}, and a multiple of {size}");
            return Err(error!(InvalidSize, "its row stride is {stride} bytes, but {cause}"));
        }
        element_count(&[count, stride / size]).map_err(|error| error.context("its row stride"))?;
        self.row_stride = (stride > row && row > 0 && count > 1).then_some(stride);
        Ok(())
    }

    /// Whether a run writes this output's rows and nothing between them. A GPU stages host memory as one range.
    pub fn keeps_padding(&self, handle: &Handle) -> bool {
        let on_host = matches!(self.given, Some(Kept { place: Place::Host(..), .. }));
        self.row_stride.is_none() || !on_host || !handle.is_on_gpu()
    }

    pub fn is_given(&self) -> bool {
        self.given.is_some()
    }

    pub fn has_values(&self) -> bool {
        self.bytes() == 0 || !matches!(self.given, Some(Kept { place: Place::Host(start, _), .. }) if start.is_null())
    }

    pub fn release(&mut self) {
        (self.given, self.zeros) = (None, None);
    }

    /// Whether input `port` can take such a tensor.
    pub fn check_fit(port: &Port, dtype: DType, dims: &[usize]) -> Result<()> {
        if port.dtype.is_some_and(|declared| declared != dtype) {
            return Err(error!(InvalidValue, "it has type {dtype}, but the model takes {port}"));
        }
        let fits = |(dim, size): (&Dim, &usize)| !matches!(dim, Dim::Fixed(fixed) if fixed != size);
        let matches = |declared: &Vec<Dim>| declared.len() == dims.len() && declared.iter().zip(dims).all(fits);
        if !port.dims.as_ref().is_none_or(matches) {
            return Err(error!(InvalidSize, "it has shape {dims:?}, but the model takes {port}"));
        }
        Ok(())
    }

    /// Takes memory of the executor's own, which overlaps nothing of the caller's.
    pub fn set_own(&mut self, place: &Place) {
        self.given = Some(Kept { start: std::ptr::null_mut(), bytes: 0, place: place.clone() });
    }

    /// Takes an input's type, shape and memory. Unless the values are `needed` it may have none.
    pub fn set_input(&mut self, port: &Port, input: &Input, needed: bool) -> Result<()> {
        Self::check_fit(port, input.dtype, &input.dims)?;
        element_count(&input.dims)?;
        (self.dtype, self.dims) = (input.dtype, input.dims.clone());
        self.set_row_stride(input.row_stride_bytes)?;
        match self.set_memory(input.data, input.bytes) {
            Err(_) if !needed => self.given = Some(Kept::new(std::ptr::null(), 0)?),
            outcome => outcome?,
        }
        Ok(())
    }

    /// Takes the memory for an output whose type and shape are already set.
    pub fn set_output(&mut self, output: &Output) -> Result<()> {
        if let Some(expected) = output.dtype.filter(|&dtype| dtype != self.dtype) {
            return Err(error!(InvalidValue, "it has type {}, but the buffer is for {expected}", self.dtype));
        }
        self.set_row_stride(output.row_stride_bytes)?;
        self.set_memory(output.data, output.bytes)
    }

    fn set_memory(&mut self, data: *const u8, available: usize) -> Result<()> {
        let bytes = self.bytes();
        if available < bytes && !data.is_null() {
            let (dtype, dims) = (self.dtype, &self.dims);
            return Err(error!(InvalidSize, "{dtype}{dims:?} takes {bytes} bytes, but the buffer has {available}"));
        }
        self.given = Some(Kept::new(data, bytes)?);
        Ok(())
    }

    /// The addresses of the caller's bytes, if there are any.
    pub fn span(&self) -> Option<Range<usize>> {
        self.given.as_ref().map(Kept::span).filter(|span| !span.is_empty())
    }

    /// Chooses where kernels find this tensor: in the caller's memory if that is `allowed` and possible.
    pub fn locate(&mut self, handle: &Handle, allowed: bool) -> Result<()> {
        let direct = match self.given.as_ref().map(|given| &given.place) {
            Some(Place::Host(data, _)) => data.addr().is_multiple_of(self.dtype.size()),
            Some(Place::Device(allocation, offset)) => {
                let address = allocation.memory.location().add(*offset).address();
                allocation.is_on(handle) && address.is_multiple_of(DEVICE_ALIGNMENT)
            }
            None => {
                let reserved = self.discard.reserve(handle, self.bytes());
                return reserved.map_err(|error| error.context("an output that is left out"));
            }
        };
        self.staged = !(direct && allowed);
        if self.staged { self.stand_in().map(drop) } else { Ok(()) }
    }

    /// What `locate` chose.
    pub fn place(&self) -> Place {
        match (&self.given, &self.stand_in) {
            (None, _) => self.discard.place().clone(),
            (_, Some(memory)) if self.staged => Place::Host(memory.start(), None),
            (Some(given), _) => given.place.clone(),
        }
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
        let place = &self.given.as_ref().expect("every input is given").place;
        // SAFETY: `set_memory` checked the caller's range, and the stand-in is as large.
        unsafe { pointers::copy(&stand_in, place, self.bytes())? };
        Ok(self.fetched())
    }

    /// A dense copy of an input.
    pub fn to_tensor(&self) -> Result<Tensor> {
        let (mut tensor, given) = (Tensor::zeros(self.dtype, &self.dims)?, self.given.as_ref().expect("it is given"));
        // SAFETY: `set_memory` checked the caller's range, and the tensor holds all of its rows.
        unsafe {
            match self.rows() {
                Some(rows) => pointers::read_runs(&given.place, rows, tensor.bytes_mut())?,
                None => pointers::read(&given.place, tensor.bytes_mut())?,
            }
        }
        Ok(tensor)
    }

    pub fn fetched(&self) -> &[u8] {
        self.stand_in.as_ref().map_or(&[], |memory| &memory[..self.bytes()])
    }

    pub fn is_staged(&self) -> bool {
        self.staged
    }

    /// Copies an output from its stand-in to the caller, if it went there.
    pub fn deliver(&self) -> Result<()> {
        let (Some(Kept { place, .. }), Some(memory), true) = (&self.given, &self.stand_in, self.staged) else {
            return Ok(());
        };
        let stand_in = Place::Host(memory.start(), None);
        // SAFETY: as in `fetch`.
        unsafe {
            match (self.rows(), place) {
                (None, _) => pointers::copy(place, &stand_in, self.bytes()),
                (Some(rows), Place::Device(..)) => pointers::copy_runs((place.clone(), rows), (stand_in, rows)),
                (Some(Runs { count, run_bytes, pitch_bytes }), Place::Host(..)) => (0..count)
                    .map(|row| row * pitch_bytes)
                    .try_for_each(|start| pointers::copy(&place.add(start), &stand_in.add(start), run_bytes)),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::handle::{Resources, location_of};
    use crate::vulkan;

    #[test]
    fn an_unwanted_output_stays_on_the_device() {
        if vulkan::tests::is_available() {
            let handle = Handle::on_backend(vulkan::open(0).ok(), Some(1), &Resources::default()).unwrap();
            let mut binding = Binding::default();
            let [large, small] = [1000, 10].map(|len| {
                binding.dims = Dims::from_slice(&[len]);
                binding.locate(&handle, true).unwrap();
                binding.place()
            });
            assert!(matches!(large, Place::Device(..)) && binding.stand_in.is_none());
            assert_eq!(location_of(&small), location_of(&large));
        }
    }
}
