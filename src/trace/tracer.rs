//! The trace of one handle, its clones and its executors: whether one is open, and what goes into it.

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock, RwLock, RwLockReadGuard};

use super::format::{self, Description, End};
use super::gather::gather;
use super::sink::Sink;
use super::{Options, Patterns, Statistics};
use crate::error::{Error, Result};
use crate::kernel::{DeviceInfo, View};
use crate::sync::{lock, read, write};
use crate::{settings, system};

/// What a record says about its tensor, besides type and shape.
#[derive(Clone, Copy, Default)]
pub struct Label<'a> {
    pub name: &'a str,
    pub kernel: &'a str,
    /// The ONNX nodes that the kernel computed.
    pub nodes: &'a [&'a str],
}

type Delayed = Box<dyn FnOnce(&Tracer) -> Result<()> + Send>;

pub struct Tracer {
    is_open: AtomicBool,
    /// Recording holds it for reading, so nothing is written once `close` has returned.
    trace: RwLock<Option<Trace>>,
    delayed: Mutex<Vec<Delayed>>,
    device: DeviceInfo,
    threads: usize,
}

struct Trace {
    /// The file, and this handle's number in it. Only `TACHY_TRACE` keeps a trace that could not start.
    target: Result<(Arc<Sink>, u32)>,
    options: Options,
    /// The first one, which ended the recording.
    failure: OnceLock<Error>,
    is_from_environment: bool,
}

impl Tracer {
    /// Ignores `TACHY_TRACE`.
    pub fn closed(device: &DeviceInfo, threads: usize) -> Self {
        Self { is_open: false.into(), trace: None.into(), delayed: Mutex::default(), device: device.clone(), threads }
    }

    /// A malformed setting is an error. A file that cannot be written is not, because the program should still run.
    pub fn from_environment(device: &DeviceInfo, threads: usize) -> Result<Self> {
        let tracer = Self::closed(device, threads);
        let Some(path) = settings::path("TACHY_TRACE") else {
            return Ok(tracer);
        };
        let options = Options::from_environment()?;
        let target = tracer.join(&path, &options);
        match &target {
            // It stays open for good, so that a later handle adds to the file and does not empty it.
            Ok((sink, _)) => std::mem::forget(sink.clone()),
            Err(error) => complain(error),
        }
        tracer.replace(Some(Trace { target, options, failure: OnceLock::new(), is_from_environment: true }))?;
        Ok(tracer)
    }

    fn join(&self, path: &Path, options: &Options) -> Result<(Arc<Sink>, u32)> {
        use std::env::consts::{ARCH, OS};
        let fixed = [
            ("version", env!("CARGO_PKG_VERSION").into()),
            ("platform", format!("{ARCH}-{OS}")),
            ("device", self.device.id.clone()),
            ("device_name", self.device.name.clone()),
            ("driver", self.device.driver.clone()),
            ("threads", self.threads.to_string()),
        ];
        // Traces are sent to others, who have no need of this machine's paths.
        let is_setting = |name: &str| {
            name.starts_with("TACHY_") && !["TRACE", "PATH", "DIR", "FILE"].iter().any(|word| name.contains(word))
        };
        let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).filter(|name| is_setting(name));
        let variables = names.filter_map(|name| settings::variable(&name).map(|value| (name, value)));
        let fixed = fixed.into_iter().map(|(key, value)| (key.into(), value));
        let sink = Sink::open(path, options.max_bytes)?;
        let source = sink.add_source(fixed.chain(options.properties()).chain(variables));
        source.map(move |source| (sink, source)).inspect_err(|_| Sink::close_unused())
    }

    /// A trace that is open ends, whatever became of it; unless the new one is another file and cannot start.
    pub fn create(&self, path: &Path, options: &Options) -> Result<()> {
        let _ = self.write_delayed();
        if self.current().as_ref().is_some_and(|trace| trace.target.as_ref().is_ok_and(|(sink, _)| sink.is(path))) {
            let _ = self.replace(None);
        }
        let (target, options) = (Ok(self.join(path, options)?), options.clone());
        let _ = self.replace(Some(Trace { target, options, failure: OnceLock::new(), is_from_environment: false }));
        Ok(())
    }

    /// Gives the trace's first failure.
    pub fn close(&self) -> Result<()> {
        self.write_delayed().and(self.replace(None))
    }

    fn replace(&self, new: Option<Trace>) -> Result<()> {
        let mut trace = write(&self.trace);
        self.is_open.store(new.as_ref().is_some_and(|trace| trace.target.is_ok()), Relaxed);
        lock(&self.delayed).clear();
        let Some(mut old) = std::mem::replace(&mut *trace, new) else { return Ok(()) };
        let (sink, source) = old.target?;
        let ended = old.failure.take().map_or_else(|| sink.append(&End::describe(source, ""), &[]).map(drop), Err);
        drop(sink);
        Sink::close_unused();
        ended
    }

    fn current(&self) -> RwLockReadGuard<'_, Option<Trace>> {
        read(&self.trace)
    }

    /// It turns false too when the size cap is reached, or recording fails.
    #[inline(always)]
    pub fn is_open(&self) -> bool {
        self.is_open.load(Relaxed)
    }

    pub fn wants(&self, name: &str) -> bool {
        let passes = |trace: &Trace| trace.options.filter.as_ref().is_none_or(|filter| filter.matches(name));
        self.is_open() && self.current().as_ref().is_some_and(passes)
    }

    /// The tensors to store although fusion would absorb them.
    pub fn pins(&self) -> Option<Patterns> {
        if self.is_open() { self.current().as_ref()?.options.pin.clone() } else { None }
    }

    /// Writes a view of `bytes` in the order in which it lies, which spares a transposition.
    pub fn record(&self, label: Label, view: &View, bytes: &[u8]) -> Result<()> {
        let current = self.current();
        let Some(Trace { target: Ok((sink, source)), options, .. }) = &*current else { return Ok(()) };
        let order = view.memory_order();
        let stored = view.permute(&order);
        let packed = (!stored.is_dense()).then(|| gather(&stored, bytes)).transpose()?;
        let values = packed.as_ref().map_or_else(|| &bytes[view.byte_range()], |packed| packed.bytes());
        let is_row_major = order.iter().filter(|&&axis| view.dims[axis] != 1).is_sorted();
        let tensor = format::Tensor {
            source: *source,
            name: label.name.into(),
            dtype: view.dtype.name().into(),
            dims: view.dims.iter().map(|&size| size as u64).collect(),
            order: if is_row_major { Vec::new() } else { order.iter().map(|&axis| axis as u32).collect() },
            kernel: label.kernel.into(),
            nodes: label.nodes.iter().map(|&node| node.into()).collect(),
            statistics: options.statistics_only.then(|| Statistics::of_bytes(view.dtype, values)),
        };
        let description = Description { tensor: Some(tensor), ..Description::default() };
        if !sink.append(&description, if options.statistics_only { &[] } else { values })? {
            self.is_open.store(false, Relaxed);
        }
        Ok(())
    }

    /// Ends the recording, because a tensor is missing from it, and keeps `error` for `close`.
    pub fn fail(&self, error: &Error) {
        let current = self.current();
        let Some(trace @ Trace { target: Ok((sink, source)), .. }) = &*current else { return };
        self.is_open.store(false, Relaxed);
        if trace.failure.set(error.clone()).is_ok() {
            // The file itself may be what failed.
            let _ = sink.append(&End::describe(*source, error.message()), &[]);
            if trace.is_from_environment {
                complain(error);
            }
        }
    }

    pub fn delay(&self, record: Delayed) {
        lock(&self.delayed).push(record);
    }

    /// Empties the queue, in order, and gives the first failure.
    pub fn write_delayed(&self) -> Result<()> {
        let queue = std::mem::take(&mut *lock(&self.delayed));
        queue.into_iter().try_for_each(|record| record(self))
    }
}

/// What is still delayed is dropped: its memory may be gone.
impl Drop for Tracer {
    fn drop(&mut self) {
        let _ = self.replace(None);
    }
}

/// A program that is traced from outside has no call that would give the status.
fn complain(error: &Error) {
    static IS_FIRST: AtomicBool = AtomicBool::new(true);
    if IS_FIRST.swap(false, Relaxed) {
        let _ = system::write_to_standard_error(format!("tachy: TACHY_TRACE: {error}\n").as_bytes());
    }
}
