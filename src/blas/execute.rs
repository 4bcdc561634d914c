//! Runs a lowered call wherever its arrays are: in place on the handle's device, or through packed copies.

use std::sync::Arc;

use smallvec::SmallVec;

use super::call::Call;
use super::extent::repeats;
use super::lower::{Lowered, Scalars};
use super::numerics;
use super::operand::{Operand, address_of, gpu};
use super::refusal::Refusal;
use super::schema::{Kind, Layout};
use super::{Context, tracing};
use crate::error::{Error, Result, error};
use crate::handle::pointers::{self, Place};
use crate::kernel::complex::{host_address, host_pointer};
use crate::kernel::linear::{Factor, Format, Linear};
use crate::kernel::{Backend, reference};
use crate::tensor::{ALIGNMENT, HostMemory};

/// Reads scalars from anywhere, except that those on `leave_on` stay there unless their value is needed.
pub struct AnyScalars<'a> {
    pub call: &'a Call,
    pub leave_on: Option<&'a Arc<dyn Backend>>,
    pub failure: Option<Error>,
}

impl Scalars for AnyScalars<'_> {
    fn factor(&mut self, index: usize, format: Format, now: bool) -> Result<Factor, Refusal> {
        let read = || match pointers::resolve(host_pointer(self.call.data[index].address), format.size())? {
            ref place @ Place::Device(ref allocation, offset)
                if self.leave_on.is_some_and(|backend| Arc::ptr_eq(&allocation.backend, backend))
                    && offset.is_multiple_of(format.dtype.size())
                    && !now =>
            {
                Ok(Factor::Stored { address: address_of(place), format })
            }
            place => {
                let mut bytes = [0; 16];
                // SAFETY: it is checked, or it is host memory that the caller of `Context::call` vouches for.
                unsafe { pointers::copy(&Place::Host(bytes.as_mut_ptr(), None), &place, format.size())? };
                let value = format.decode(&bytes);
                Ok(Factor::Value([value.re, value.im]))
            }
        };
        read().map_err(|error: Error| {
            self.failure = Some(error.context(self.call.describe(index).name));
            Refusal::Unreadable
        })
    }
}

/// An argument that the kernel touches. One that is both read and written appears once.
pub struct Touched {
    index: usize,
    operand: Operand,
    reads: bool,
    writes: bool,
    /// Where its packed copy is in the staging memory, if it needs one.
    staged: Option<usize>,
}

/// A call whose pointers have all been checked.
pub struct Resolved<'a> {
    call: &'a Call,
    lowered: Lowered,
    touched: SmallVec<[Touched; 4]>,
    /// Whether it writes some element twice, so that it must run in order, on the host.
    sequential: bool,
}

impl<'a> Resolved<'a> {
    /// # Safety
    /// Pointers that Tachy did not allocate hold what the call says.
    pub unsafe fn new(call: &'a Call, mut lowered: Lowered) -> Result<Self> {
        let mut uses = SmallVec::<[_; 4]>::new();
        lowered.linear.for_each_array(|used| uses.push((*used.array, used.size, used.reads, used.writes)));
        let (mut touched, mut sequential) = (SmallVec::<[Touched; 4]>::new(), false);
        for ((array, size, reads, writes), index) in uses.into_iter().zip(lowered.arguments) {
            if size.contains(&0) {
                continue;
            }
            if !touched.iter().any(|known| known.index == index) {
                // SAFETY: passed on.
                let operand = unsafe { Operand::new(call, index, array, size)? };
                touched.push(Touched { index, operand, reads: false, writes: false, staged: None });
            }
            let known = touched.iter_mut().find(|known| known.index == index).expect("it has just been added");
            (known.reads, known.writes) = (known.reads | reads, known.writes | writes);
            sequential |= writes && repeats(&known.operand.array, size, lowered.linear.batch);
        }
        Ok(Self { call, lowered, touched, sequential })
    }

    /// Whether its scalars must be read now: the host computes it, or it would overwrite one while others read it.
    pub fn needs_scalar_values(&self) -> bool {
        let data = self.call.function.routine.data.iter().zip(&self.call.data);
        let mut scalars = data.filter(|(data, _)| data.layout == Layout::Scalar).map(|(_, argument)| argument.address);
        let is_written = |address| self.touched.iter().any(|touched| touched.writes && touched.operand.spans(address));
        self.sequential || scalars.any(is_written)
    }

    fn inverts_in_place(&self) -> bool {
        let is_in_place = |member| self.touched[0].operand.lowest(member) == self.touched[1].operand.lowest(member);
        self.call.function.routine.kind == Kind::Trtri && (0..self.lowered.linear.batch).any(is_in_place)
    }

    pub fn run(mut self, context: &Context, is_traced: bool) -> Result<()> {
        let mode = context.check_numerics();
        self.check_numerics(mode, true)?;
        let gpu = gpu(&context.handle.backend).filter(|_| !self.sequential);
        let mut staged_bytes = 0usize;
        let needs_copy = self.inverts_in_place();
        for touched in &mut self.touched {
            if !touched.operand.is_on(gpu) || (needs_copy && touched.reads) {
                touched.staged = Some(staged_bytes);
                let end = staged_bytes.saturating_add(touched.operand.packed_bytes());
                staged_bytes = end.checked_next_multiple_of(ALIGNMENT).unwrap_or(usize::MAX);
            } else if gpu.is_some() {
                touched.operand.translate();
            }
        }
        if staged_bytes == 0 { self.launch(context, 0) } else { self.run_staged(context, gpu, staged_bytes) }?;
        if is_traced {
            self.trace(context);
        }
        self.check_numerics(mode, false)
    }

    fn trace(&self, context: &Context) {
        let plan = context.backend.plan_linear(&self.linear(0)).ok().filter(|_| !self.sequential);
        let kernel = plan.map_or("reference", |plan| plan.strategy);
        for Touched { index, operand, .. } in self.touched.iter().filter(|touched| touched.writes) {
            tracing::record(context, self.call, *index, operand, kernel);
        }
    }

    /// The kernel, if `gpu` can run it with no help from the host. The places of its arrays are added to `places`.
    pub fn without_host(&mut self, gpu: &Arc<dyn Backend>, places: &mut Vec<Place>) -> Result<Linear<'_>> {
        if self.needs_scalar_values() || self.inverts_in_place() {
            return Err(error!(
                NotImplemented,
                "it writes an element twice, or one of its scalars, or inverts in place, so it needs the host"
            ));
        }
        for Touched { index, operand, .. } in &mut self.touched {
            if !operand.is_on(Some(gpu)) {
                let name = self.call.describe(*index).name;
                return Err(error!(InvalidPointer, "{name} must be aligned, and on the handle's device"));
            }
            places.extend(operand.places().cloned());
            operand.translate();
        }
        Ok(self.linear(0))
    }

    fn check_numerics(&self, mode: u32, inputs: bool) -> Result<()> {
        // The entries of rotm's `param` that its flag implies may hold anything.
        let is_param = |touched: &Touched| matches!(self.call.describe(touched.index).layout, Layout::Cells(_));
        let used = |touched: &&Touched| if inputs { touched.reads && !is_param(touched) } else { touched.writes };
        let mut scanned = self.touched.iter().filter(used);
        scanned.try_for_each(|touched| numerics::check(mode, self.call, touched.index, &touched.operand, inputs))
    }

    fn run_staged(&self, context: &Context, gpu: Option<&Arc<dyn Backend>>, bytes: usize) -> Result<()> {
        let staged = |wanted: fn(&Touched) -> bool| {
            let range = |touched: &Touched| touched.staged.map(|start| start..start + touched.operand.packed_bytes());
            self.touched
                .iter()
                .filter(move |touched| wanted(touched))
                .filter_map(move |touched| Some((&touched.operand, range(touched)?)))
        };
        let (inputs, outputs) =
            (staged(|touched| touched.reads || touched.operand.pattern.is_some()), staged(|touched| touched.writes));
        let mut packed = HostMemory::zeroed(bytes)?;
        inputs.clone().try_for_each(|(operand, range)| operand.gather(&mut packed[range]))?;
        if gpu.is_some() {
            let mut staging = context.staging();
            let mirror = staging.reserve(context, bytes)?;
            if let Some(end) = inputs.map(|(_, range)| range.end).max() {
                // SAFETY: the mirror has `bytes`, and the lock keeps other calls from it.
                unsafe { mirror.write(0, &packed[..end])? };
            }
            self.launch(context, mirror.location().address())?;
            // SAFETY: as above.
            outputs.clone().try_for_each(|(_, range)| unsafe { mirror.read(range.start, &mut packed[range]) })?;
        } else {
            self.launch(context, host_address(packed.start()))?;
        }
        outputs.into_iter().try_for_each(|(operand, range)| operand.scatter(&packed[range]))
    }

    /// The kernel in the addresses of the back end that runs it.
    fn linear(&self, staging: u64) -> Linear<'_> {
        let (mut linear, mut arguments): (Linear, _) = (self.lowered.linear, self.lowered.arguments.into_iter());
        linear.for_each_array(|used| {
            let index = arguments.next();
            if let Some(Touched { operand, staged, .. }) =
                self.touched.iter().find(|touched| Some(touched.index) == index)
            {
                *used.array =
                    staged.map_or_else(|| operand.in_place(), |offset| operand.packed_at(staging + offset as u64));
            }
        });
        linear
    }

    fn launch(&self, context: &Context, staging: u64) -> Result<()> {
        let linear = self.linear(staging);
        if self.sequential {
            context.note_kernel(&linear, None);
        }
        // SAFETY: every array has been checked and brought to where the kernel runs.
        unsafe { if self.sequential { reference::linear::run(&linear) } else { context.enqueue(&linear)? } };
        Ok(())
    }
}
