//! A handle with the state that BLAS keeps on it, and the whole course of a call.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::sync::{Mutex, MutexGuard};

use super::call::Call;
use super::capture::Capture;
use super::execute::{AnyScalars, Resolved};
use super::givens;
use super::lower::{Lowered, Scalars, lower};
use super::operand::gpu;
use super::refusal::Refusal;
use super::tracing;
use super::workspace::{Growing, Workspace, note_need};
use crate::cpu::{InstructionSet, is_inside_job_system};
use crate::error::{Result, Status, error};
use crate::handle::Handle;
use crate::kernel::linear::{Factor, Format, Linear};
use crate::kernel::reference;
use crate::settings;
use crate::sync::lock;

pub struct Context {
    pub handle: Handle,
    /// A pointer says where it lives, so this mode changes no result. Nor does the next: results always repeat.
    pub device_pointer_mode: AtomicBool,
    pub atomics_allowed: AtomicBool,
    pub stream: AtomicUsize,
    check_numerics: AtomicU32,
    /// During a size query, the most workspace that a call has needed.
    query: Mutex<Option<usize>>,
    querying: AtomicBool,
    workspace: Mutex<Workspace>,
    /// In its place on the CPU, one for each call in progress. Nobody waits for this lock.
    spares: Option<Mutex<Vec<Growing>>>,
    /// A GPU's copies of host arrays.
    staging: Mutex<Growing>,
    pub(super) capture: Mutex<Option<Capture>>,
}

impl std::ops::Deref for Context {
    type Target = Handle;

    fn deref(&self) -> &Handle {
        &self.handle
    }
}

/// A size query follows no pointer. It assumes this value for `alpha`, and for the others one that spares no work.
struct AssumedScalars(f64);

impl Scalars for AssumedScalars {
    fn factor(&mut self, index: usize, _: Format, _: bool) -> Result<Factor, Refusal> {
        Ok(Factor::Value([if index == 0 { self.0 } else { 2.0 }, 0.0]))
    }
}

impl Context {
    pub fn new(handle: Handle) -> Result<Self> {
        let workspace = Workspace::fixed(&handle, settings::twin_number("DEVICE_MEMORY_SIZE")?.unwrap_or(0))?;
        let check_numerics = settings::twin_number::<u32>("CHECK_NUMERICS")?.unwrap_or(0).into();
        Ok(Self { workspace: Mutex::new(workspace), check_numerics, ..Self::unconfigured(handle) })
    }

    /// As if no variable were set.
    pub fn unconfigured(handle: Handle) -> Self {
        Self {
            handle,
            device_pointer_mode: false.into(),
            atomics_allowed: true.into(),
            stream: 0.into(),
            check_numerics: 0.into(),
            query: Mutex::default(),
            querying: false.into(),
            workspace: Mutex::new(Workspace::Managed(Growing::default())),
            spares: None,
            staging: Mutex::default(),
            capture: Mutex::default(),
        }
    }

    /// Makes it the one that all callers of `libtachy_blas` share.
    pub fn into_drop_in(self) -> Self {
        Self { spares: Some(Mutex::default()), ..self }
    }

    pub fn is_drop_in(&self) -> bool {
        self.spares.is_some()
    }

    /// The instruction set for the quick path, if nothing about this handle needs the full one.
    pub fn quick_path(&self) -> Option<InstructionSet> {
        let plain = gpu(&self.handle.backend).is_none() && self.check_numerics() == 0 && !self.is_querying();
        (plain && !self.log.is_on() && !self.tracer.is_open()).then(|| self.handle.cpu.instruction_set())
    }

    pub fn check_numerics(&self) -> u32 {
        self.check_numerics.load(Relaxed)
    }

    pub fn workspace(&self) -> MutexGuard<'_, Workspace> {
        lock(&self.workspace)
    }

    pub(super) fn staging(&self) -> MutexGuard<'_, Growing> {
        lock(&self.staging)
    }

    pub fn is_querying(&self) -> bool {
        self.querying.load(Relaxed)
    }

    pub fn start_size_query(&self) -> Result<()> {
        let mut query = lock(&self.query);
        if query.is_some() {
            return Err(error!(SizeQueryMismatch, "a size query is already running on this handle"));
        }
        *query = Some(0);
        self.querying.store(true, Relaxed);
        Ok(())
    }

    pub fn stop_size_query(&self) -> Result<usize> {
        let mut query = lock(&self.query);
        self.querying.store(false, Relaxed);
        query.take().ok_or_else(|| error!(SizeQueryMismatch, "no size query is running on this handle"))
    }

    /// Gives `Success`, or during a size query whether the size grew. Errors name the function.
    ///
    /// # Safety
    /// Pointers that Tachy did not allocate hold what the call says, and nothing else uses what it writes.
    pub unsafe fn call(&self, call: &Call) -> Result<Status> {
        if self.is_querying()
            && let Some(largest) = &mut *lock(&self.query)
        {
            return Ok(note_need(largest, self.workspace_need(call)));
        }
        // SAFETY: passed on.
        let outcome = unsafe { if self.log.is_on() { self.run_logged(call) } else { self.run(call) } };
        outcome.map(|()| Status::Success).map_err(|error| error.context(format_args!("tachy_{}", call.function.name())))
    }

    fn workspace_need(&self, call: &Call) -> usize {
        if !call.function.routine.kind.has_kernel() {
            return 0;
        }
        let mut call = *call;
        call.data.iter_mut().zip(1..).for_each(|(argument, number)| argument.address = number << 12);
        let need = |alpha: f64| {
            let lowered = lower(&call, &mut AssumedScalars(alpha)).ok().flatten();
            let plan = lowered.and_then(|lowered| self.handle.backend.plan_linear(&lowered.linear).ok());
            plan.map_or(0, |plan| plan.workspace_bytes)
        };
        // With an alpha of zero the work is split in another way.
        need(2.0).max(need(0.0))
    }

    /// # Safety
    /// As for `call`.
    pub(super) unsafe fn run(&self, call: &Call) -> Result<()> {
        let _heap = self.heap.enter();
        if gpu(&self.handle.backend).is_some()
            && let Some(capture) = &mut *lock(&self.capture)
        {
            // SAFETY: passed on.
            return unsafe { capture.add(self, call) };
        }
        if !call.function.routine.kind.has_kernel() {
            let trace = |index, operand: &_| tracing::record(self, call, index, operand, "reference");
            // SAFETY: passed on.
            return unsafe { givens::run(call, self.check_numerics(), trace) };
        }
        let lowered = |leave_on| -> Result<Option<Lowered>> {
            let mut scalars = AnyScalars { call, leave_on, failure: None };
            lower(call, &mut scalars).map_err(|refusal| scalars.failure.unwrap_or_else(|| refusal.explain(call)))
        };
        // SAFETY: passed on.
        let resolve = |leave_on| lowered(leave_on)?.map(|lowered| unsafe { Resolved::new(call, lowered) }).transpose();
        let gpu = gpu(&self.handle.backend).filter(|_| self.check_numerics() == 0);
        let resolved = match resolve(gpu) {
            Ok(Some(resolved)) if gpu.is_some() && resolved.needs_scalar_values() => resolve(None),
            // Scalars left on the GPU hide that an array is unused.
            Err(_) if gpu.is_some() => resolve(None),
            resolved => resolved,
        };
        let Some(resolved) = resolved? else { return Ok(()) };
        // Scalars left on the GPU also hide that there is nothing to do, and traces of two devices must pair up.
        let is_traced = self.tracer.is_open() && (gpu.is_none() || !matches!(lowered(None), Ok(None)));
        resolved.run(self, is_traced)
    }

    /// # Safety
    /// As for `Backend::enqueue`.
    pub unsafe fn enqueue(&self, linear: &Linear) -> Result<()> {
        let backend = &self.handle.backend;
        let plan = backend.plan_linear(linear)?;
        self.note_kernel(linear, Some(&plan));
        let (mut shared, mut own) = (None, Growing::default());
        let spares = || self.spares.as_ref()?.try_lock().ok();
        let address = match plan.workspace_bytes {
            0 => 0,
            bytes if (self.is_drop_in() || is_inside_job_system()) && gpu(backend).is_none() => {
                own = spares().and_then(|mut spares| spares.pop()).unwrap_or_default();
                match own.reserve(self, bytes) {
                    // Its caller cannot be told of a failure, and the reference needs no workspace.
                    Err(_) if self.is_drop_in() => {
                        // SAFETY: passed on.
                        unsafe { reference::linear::run(linear) };
                        return Ok(());
                    }
                    memory => memory?.location().address(),
                }
            }
            bytes => shared.insert(self.workspace()).reserve(self, bytes)?,
        };
        // SAFETY: passed on. The lock covers the CPU's work, and a GPU keeps its kernels in order.
        let outcome = unsafe { backend.enqueue(linear, address) };
        if own.size() > 0
            && let Some(mut spares) = spares()
        {
            spares.push(own);
        }
        outcome
    }
}
