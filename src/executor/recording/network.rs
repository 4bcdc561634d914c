//! A program that is prepared for recording, and how the engine's pointers and images become its inputs and outputs.

use std::ffi::CString;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use crate::error::{Error, Result, error};
use crate::executor::binding::{Binding, bind_inputs};
use crate::executor::overlaps::Overlaps;
use crate::executor::prepared::{Prepared, name_nodes, step_label};
use crate::executor::stages::PixelFormat;
use crate::executor::{ExecutorOptions, Input, Program};
use crate::handle::pointers::{self, Held, Place};
use crate::handle::{Handle, location_of};
use crate::kernel::{DEVICE_ALIGNMENT, Location, Memory, View};
use crate::plan::ARENA;
use crate::program::Port;
use crate::sync::lock;
use crate::tensor::{Allowance, DType};
use crate::vulkan::{self, Image, ImageCopy, Part, RecordedSchedule, Slot};

/// The buffer of the first input.
const FIRST_PORT: usize = ARENA + 1;

pub enum Source {
    Pointer(*const u8),
    Image(Image),
}

/// An input or an output. Without a name it is matched by its position.
pub struct Argument<'a> {
    pub name: Option<&'a str>,
    pub source: Source,
}

struct Shape {
    view: View,
    /// From its first element to its last.
    bytes: usize,
    /// What a built-in stage takes it for.
    pixels: Option<PixelFormat>,
}

/// A slot's memory and its current arguments. The lists have their full room from the start.
#[derive(Default)]
pub struct Bound {
    /// The arena and the ports of the prediction in progress.
    buffers: Vec<Location>,
    images: Vec<ImageCopy>,
    /// For each port, what the call in progress gave.
    given: Vec<Option<Location>>,
    overlaps: Overlaps,
    /// Its copy of each port, or of none.
    own: Vec<Arc<dyn Memory>>,
    _working: Option<Arc<dyn Memory>>,
}

impl Bound {
    pub fn part(&self, steps: Range<usize>) -> Part<'_> {
        Part { steps, buffers: &self.buffers, images: &self.images }
    }

    fn own(&self, port: usize, what: &str) -> Result<&dyn Memory> {
        let lacking = || error!(InvalidValue, "it {what}, but pointers_only was set when preparing");
        self.own.get(port).map(|memory| &**memory).ok_or_else(lacking)
    }
}

/// Its ports are the inputs, and then the outputs.
pub struct Network {
    program: Program,
    shapes: Vec<Shape>,
    /// Recording never takes this lock.
    prepared: Mutex<Prepared>,
}

impl Network {
    pub fn new<'a>(
        handle: &Handle,
        program: &Program,
        inputs: impl Iterator<Item = Result<Input<'a>>>,
    ) -> Result<Self> {
        let (_heap, planner, mut bindings) =
            (handle.heap.enter(), program.planner(true), Binding::for_each(program.inputs()));
        bind_inputs(program, &mut bindings, inputs, false)?;
        let _allowance = Allowance::start(planner.graph.balance);
        bindings.iter().for_each(|input| Allowance::grant(input.bytes()));
        // The values of inputs change with no new plan, so not even they may decide anything.
        let lowered = planner.require_whole(
            &Vec::from_iter(bindings.iter().map(Binding::planned)),
            "and recorded commands cannot read those back",
        )?;
        let prepared = Prepared::new(planner.graph, handle, lowered, &ExecutorOptions::default())?;
        let inputs = prepared.plan.segment.inputs.iter();
        let inputs = inputs.map(|input| View::dense(0, input.dtype, &input.dims).with_row_stride(input.row_stride));
        let outputs = prepared.plan.outputs.iter().map(|output| output.view(0));
        let shape = |(view, port): (View, &Port)| Shape {
            bytes: view.byte_range().end,
            view,
            pixels: program.pixel_format(port),
        };
        let shapes = inputs.chain(outputs).zip(program.inputs().iter().chain(program.outputs())).map(shape).collect();
        Ok(Self { program: program.clone(), shapes, prepared: Mutex::new(prepared) })
    }

    pub fn slot(&self, handle: &Handle, pointers_only: bool) -> Result<(Slot, Bound)> {
        let (mut prepared, ports) = (lock(&self.prepared), self.shapes.len());
        let reserve = |bytes| handle.reserve(bytes).map_err(|error| error.context("a slot's memory"));
        let working = reserve(prepared.working_bytes())?;
        let own = self.shapes.iter().filter(|_| !pointers_only).map(|shape| reserve(shape.bytes));
        let own = own.collect::<Result<_>>()?;
        // Every prediction sets the ports before its first step.
        let scratch = prepared.bind(working.location(), std::iter::repeat_n(working.location(), ports));
        let Prepared { schedule, locations, .. } = &*prepared;
        let schedule: &RecordedSchedule =
            schedule.as_any().and_then(|any| any.downcast_ref()).expect("it is on Vulkan");
        let slot = schedule.slot(locations, scratch, FIRST_PORT..FIRST_PORT + ports)?;
        let bound = Bound {
            buffers: locations[..FIRST_PORT + ports].to_vec(),
            images: Vec::with_capacity(ports),
            given: vec![None; ports],
            overlaps: Overlaps::new(self.program.inputs().len(), self.program.outputs().len()),
            own,
            _working: Some(working),
        };
        Ok((slot, bound))
    }

    pub fn outputs(&self) -> impl Iterator<Item = (DType, &[usize])> {
        self.shapes[self.program.inputs().len()..].iter().map(|shape| (shape.view.dtype, &shape.view.dims[..]))
    }

    pub fn label(&self, step: usize) -> CString {
        vulkan::label(&step_label(&lock(&self.prepared).plan, &self.program.0.graph, step))
    }

    pub fn name_nodes(&self, error: Error) -> Error {
        name_nodes(error, &lock(&self.prepared).plan, &self.program.0.graph)
    }

    fn is_output(&self, port: usize) -> bool {
        port >= self.program.inputs().len()
    }

    fn port(&self, port: usize) -> &Port {
        let inputs = self.program.inputs();
        inputs.get(port).unwrap_or_else(|| &self.program.outputs()[port - inputs.len()])
    }

    fn describe(&self, port: usize) -> String {
        format!("{} {:?}", if self.is_output(port) { "output" } else { "input" }, self.port(port).name)
    }

    /// Checks the inputs and outputs of a call. Unless it `starts` a prediction, tensors must be where they were.
    pub fn bind<'a>(
        &self,
        handle: &Handle,
        bound: &mut Bound,
        [inputs, outputs]: [impl Iterator<Item = Result<Argument<'a>>>; 2],
        starts: bool,
        mut in_use: Option<&mut Held>,
    ) -> Result<()> {
        let (program, loaded) = (&self.program, &self.program.0);
        bound.given.fill(None);
        bound.images.clear();
        let sides = [
            (inputs, &loaded.input_index, program.inputs(), 0),
            (outputs, &loaded.output_index, program.outputs(), program.inputs().len()),
        ];
        for (arguments, index, ports, first) in sides {
            for (position, argument) in arguments.enumerate() {
                let Argument { name, source } = argument?;
                let port = first + index.find(ports, name, position)?;
                let location = match source {
                    _ if bound.given[port].is_some() => Err(error!(InvalidValue, "it is given twice")),
                    Source::Pointer(pointer) => self.locate(handle, port, pointer, in_use.as_deref_mut()),
                    Source::Image(image) => self.attach(bound, port, &image),
                };
                bound.given[port] = Some(location.map_err(|error| error.context(self.describe(port)))?);
            }
        }
        for port in 0..self.shapes.len() {
            let location = match bound.given[port] {
                Some(location) => Ok(location),
                None if self.is_output(port) => bound.own(port, "is left out").map(Memory::location),
                None => Err(error!(InvalidValue, "it is missing")),
            };
            let kept = location.and_then(|location| match starts || location == bound.buffers[FIRST_PORT + port] {
                true => Ok(location),
                false => Err(error!(InvalidValue, "it has moved since step 0")),
            });
            bound.given[port] = Some(kept.map_err(|error| error.context(self.describe(port)))?);
        }
        self.refuse_overlaps(bound)?;
        bound.buffers[FIRST_PORT..].iter_mut().zip(bound.given.iter().flatten()).for_each(|(to, from)| *to = *from);
        Ok(())
    }

    fn locate(&self, handle: &Handle, port: usize, pointer: *const u8, in_use: Option<&mut Held>) -> Result<Location> {
        let bytes = self.shapes[port].bytes;
        let place = pointers::resolve(pointer, bytes)?;
        let location = match &place {
            _ if bytes == 0 => Location::Device(0),
            Place::Device(allocation, _) if allocation.is_on(handle) => location_of(&place),
            _ => return Err(error!(InvalidPointer, "recorded commands can reach only the memory of their own device")),
        };
        if !location.address().is_multiple_of(DEVICE_ALIGNMENT) {
            return Err(error!(InvalidPointer, "it is not aligned to {DEVICE_ALIGNMENT} bytes"));
        }
        in_use.into_iter().for_each(|held| held.add(&place));
        Ok(location)
    }

    fn attach(&self, bound: &mut Bound, port: usize, image: &Image) -> Result<Location> {
        let (memory, Shape { view, pixels, .. }) = (bound.own(port, "is an image")?, &self.shapes[port]);
        let (location, copy) = (memory.location(), ImageCopy::new(image, memory, view, self.is_output(port))?);
        let is_bgra = image.texel()?.1 == "BGRA";
        if let Some(pixels) = pixels.filter(|&pixels| (pixels == PixelFormat::Bgra8) != is_bgra) {
            let format = image.format;
            return Err(error!(InvalidValue, "its stage is for {pixels:?}, but the image has format {format:?}"));
        }
        bound.images.push(copy);
        Ok(location)
    }

    /// Inputs may share memory with each other, but an output may share it with nothing.
    fn refuse_overlaps(&self, Bound { given, overlaps, .. }: &mut Bound) -> Result<()> {
        let span = |(at, shape): (&Location, &Shape)| at.address()..at.address() + shape.bytes as u64;
        let (spans, inputs) = (given.iter().flatten().zip(&self.shapes).map(span), self.program.inputs().len());
        let output = |index: usize| self.describe(inputs + index);
        let swept = overlaps.sweep(spans.clone().take(inputs), spans.skip(inputs));
        swept.map_err(|[first, second]| error!(InvalidPointer, "{} and {} overlap", output(first), output(second)))?;
        match overlaps.meets_input.iter().position(|&meets| meets) {
            Some(index) => Err(error!(InvalidPointer, "{} overlaps an input", output(index))),
            None => Ok(()),
        }
    }
}
