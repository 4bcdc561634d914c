//! Calls that are kept for the engine's command buffers, in place of being run.

use super::Context;
use super::call::Call;
use super::execute::{AnyScalars, Resolved};
use super::lower::{Scalars, lower};
use super::refusal::Refusal;
use crate::error::{Result, error};
use crate::handle::pointers::{self, Held, Place};
use crate::kernel::complex::host_pointer;
use crate::kernel::linear::{Factor, Format};
use crate::sync::lock;
use crate::vulkan;

#[derive(Default)]
pub struct Capture {
    pub kernels: vulkan::Capture,
    /// The allocations that the calls use.
    pub held: Held,
}

/// The host's scalars are read now. Those on a device may change before the commands run, so they must stay there.
struct KeptScalars<'a> {
    any: AnyScalars<'a>,
    places: Vec<Place>,
}

impl Scalars for KeptScalars<'_> {
    fn factor(&mut self, index: usize, format: Format, now: bool) -> Result<Factor, Refusal> {
        let factor = self.any.factor(index, format, now)?;
        match (pointers::resolve(host_pointer(self.any.call.data[index].address), 0), factor) {
            (Ok(Place::Device(..)), Factor::Value(_)) => {
                let name = self.any.call.describe(index).name;
                self.any.failure = Some(error!(
                    NotImplemented,
                    "{name} would have to be read back, since it is on another device or unaligned, or an array is null"
                ));
                return Err(Refusal::Unreadable);
            }
            (Ok(place @ Place::Device(..)), _) => self.places.push(place),
            _ => {}
        }
        Ok(factor)
    }
}

impl Capture {
    /// Adds one step, unless the call is refused.
    ///
    /// # Safety
    /// As for `Context::call`.
    pub(super) unsafe fn add(&mut self, context: &Context, call: &Call) -> Result<()> {
        if !call.function.routine.kind.has_kernel() {
            return Err(error!(NotImplemented, "it runs on the host, so it cannot be captured"));
        }
        let any = AnyScalars { call, leave_on: Some(&context.backend), failure: None };
        let mut scalars = KeptScalars { any, places: Vec::new() };
        let lowered = lower(call, &mut scalars);
        let lowered = lowered.map_err(|refusal| scalars.any.failure.unwrap_or_else(|| refusal.explain(call)))?;
        // SAFETY: passed on.
        let mut resolved = lowered.map(|lowered| unsafe { Resolved::new(call, lowered) }).transpose()?;
        let mut places = scalars.places;
        let linear = resolved.as_mut().map(|call| call.without_host(&context.backend, &mut places)).transpose()?;
        let (backend, name) = (vulkan::find(&*context.backend)?, format!("tachy_{}", call.function.name()));
        self.kernels.add(backend, &name, linear.as_ref(), |bytes| context.reserve(bytes))?;
        places.iter().for_each(|place| self.held.add(place));
        Ok(())
    }
}

impl Context {
    pub fn begin_capture(&self) -> Result<()> {
        vulkan::find(&*self.backend)?.require_adopted()?;
        match &mut *lock(&self.capture) {
            Some(_) => Err(error!(InvalidValue, "the handle is already capturing")),
            idle => {
                *idle = Some(Capture::default());
                Ok(())
            }
        }
    }

    pub fn end_capture(&self) -> Result<Capture> {
        lock(&self.capture).take().ok_or_else(|| error!(InvalidValue, "the handle is not capturing"))
    }
}
