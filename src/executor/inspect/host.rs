//! A plan's buffers in host memory.
#![expect(unsafe_code, reason = "running kernels touches raw memory")]

use super::name_nodes;
use crate::error::{Error, Result};
use crate::kernel::{Backend, Body, Kernel, Location, View, reference};
use crate::plan::Plan;
use crate::program::Graph;
use crate::tensor::{DType, HostMemory, Number, Tensor};

pub struct HostRun<'a> {
    pub graph: &'a Graph,
    pub plan: &'a Plan,
    /// The buffers before the constants: the arena, the inputs and the outputs.
    pub(super) owned: Vec<HostMemory>,
}

impl<'a> HostRun<'a> {
    pub fn new(graph: &'a Graph, plan: &'a Plan, inputs: &[Tensor]) -> Result<Self> {
        let inputs = inputs.iter().map(|input| HostMemory::copy_of(input.bytes()));
        let outputs = plan.outputs.iter().map(|output| HostMemory::zeroed(output.bytes()));
        let owned = [HostMemory::zeroed(plan.arena_bytes)].into_iter().chain(inputs).chain(outputs);
        Ok(Self { graph, plan, owned: owned.collect::<Result<_>>()? })
    }

    pub fn bytes(&self, buffer: usize) -> &[u8] {
        if self.is_constant(buffer) {
            self.plan.constants[buffer - self.owned.len()].bytes()
        } else {
            &self.owned[buffer]
        }
    }

    /// Any buffer but a constant.
    pub fn bytes_mut(&mut self, buffer: usize) -> &mut [u8] {
        &mut self.owned[buffer]
    }

    pub fn is_constant(&self, buffer: usize) -> bool {
        buffer >= self.owned.len()
    }

    /// The element of `view` that comes `index`th in row-major order.
    pub fn get(&self, view: &View, index: usize) -> Number {
        let size = view.dtype.size();
        Number::from_bytes(view.dtype, &self.bytes(view.buffer)[view.position(index) * size..][..size])
    }

    pub fn outputs(&self) -> Result<Vec<Tensor>> {
        let filled = self.plan.outputs.iter().zip(&self.owned[self.plan.first_output()..]);
        filled.map(|(output, bytes)| Tensor::from_bytes(output.dtype, &output.dims, bytes)).collect()
    }

    fn locations(&self) -> Vec<Location> {
        let owned = self.owned.iter().map(|memory| Location::Host(memory.start()));
        owned.chain(self.plan.constants.iter().map(|storage| storage.host_location())).collect()
    }

    /// Puts the step's nodes in front of an error.
    pub fn blame(&self, step: usize, error: Error) -> Error {
        name_nodes(error.at_step(step), self.plan, self.graph)
    }

    /// Runs a step with `cpu`, or without one on the reference.
    pub fn step(&mut self, step: usize, cpu: Option<&dyn Backend>) -> Result<()> {
        let (mut kernel, mut locations) = (self.plan.kernels[step].clone(), self.locations());
        let mut run = || {
            // SAFETY: the buffers have the sizes that the plan was made for, and are borrowed exclusively.
            let Some(cpu) = cpu else { return unsafe { reference::run(&kernel, &locations) } };
            let _copies = self.widen(&mut kernel.body, &mut locations)?;
            let mut schedule = cpu.prepare(std::slice::from_ref(&kernel))?;
            let scratch = cpu.allocate(schedule.scratch_bytes())?;
            // SAFETY: as above.
            unsafe { schedule.run(&locations, scratch.location(), None) }
        };
        run().map_err(|error| self.blame(step, error))
    }

    /// Points a GPU's body at f32 copies of what it reads in f16, which the CPU would leave to the slow reference.
    fn widen(&self, body: &mut Body, locations: &mut Vec<Location>) -> Result<Vec<HostMemory>> {
        let is_wide = matches!(body, Body::Gemm { .. } | Body::Conv { .. } | Body::Winograd(_) | Body::Window { .. });
        let copy = |view: &mut View| {
            let range = view.byte_range();
            let mut wide = HostMemory::zeroed(2 * range.len())?;
            let pairs = wide.as_chunks_mut().0.iter_mut().zip(self.bytes(view.buffer)[range.clone()].as_chunks().0);
            pairs.for_each(|(wide, narrow)| *wide = half::f16::from_le_bytes(*narrow).to_f32().to_le_bytes());
            (view.buffer, view.dtype, view.offset) = (locations.len(), DType::F32, view.offset - range.start / 2);
            locations.push(Location::Host(wide.start()));
            Ok(wide)
        };
        let is_halved = |view: &&mut View| is_wide && view.dtype == DType::F16 && !view.is_empty();
        body.views_mut().into_iter().filter(is_halved).map(copy).collect()
    }

    /// The reference's value of a step's body, before it is rounded, for some elements of the output.
    ///
    /// With `magnitudes`, the floats that the body reads have lost their signs, so nothing in a sum cancels.
    pub fn body_values(&self, step: usize, elements: &[usize], magnitudes: bool) -> Result<Vec<Number>> {
        let Kernel { body, out, .. } = &self.plan.kernels[step];
        let (mut body, mut locations, mut copies) = (body.clone(), self.locations(), Vec::new());
        for view in body.views_mut().into_iter().filter(|view| magnitudes && view.dtype.is_float()) {
            let range = view.byte_range();
            let mut copy = HostMemory::copy_of(&self.bytes(view.buffer)[range.clone()])?;
            copy.chunks_exact_mut(view.dtype.size()).for_each(|bytes| bytes[bytes.len() - 1] &= 0x7f);
            view.buffer = locations.len();
            locations.push(Location::Host(copy.start().wrapping_sub(range.start)));
            copies.push(copy);
        }
        let wide = body.dtype().filter(|dtype| !dtype.is_float()).unwrap_or(DType::F64);
        let slot = HostMemory::zeroed(wide.size())?;
        let repeated = View::dense(locations.len(), wide, &[]).broadcast_to(&out.dims).expect("a scalar repeats");
        locations.push(Location::Host(slot.start()));
        let alone = Kernel::plain(body, repeated);
        let value = |&index: &usize| {
            assert!(index < out.len());
            // SAFETY: the buffers and the copies hold the body's views, and only the slot is written.
            unsafe { reference::run_elements(&alone, &locations, index..index + 1)? };
            Ok(Number::from_bytes(wide, &slot))
        };
        elements.iter().map(value).collect()
    }
}
