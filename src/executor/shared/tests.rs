//! Failures that no real device can be made to have.

use std::ops::Range;
use std::time::Duration;

use super::*;
use crate::error::Status;
use crate::executor::ExecutorOptions;
use crate::handle::{Handle, Resources};
use crate::kernel::linear::Linear;
use crate::kernel::{Backend, DeviceInfo, Kernel, LinearPlan, Location, Memory, Schedule};

/// A device whose every run ends in this way.
#[derive(Clone)]
struct Failing(Arc<dyn Backend>, fn() -> Result<()>);

impl Backend for Failing {
    fn info(&self) -> &DeviceInfo {
        self.0.info()
    }

    fn allocate(&self, bytes: usize) -> Result<Arc<dyn Memory>> {
        self.0.allocate(bytes)
    }

    fn prepare(&self, _: &[Kernel]) -> Result<Box<dyn Schedule>> {
        Ok(Box::new(self.clone()))
    }

    fn synchronize(&self) -> Result<()> {
        self.1()
    }

    fn plan_linear(&self, linear: &Linear) -> Result<LinearPlan> {
        self.0.plan_linear(linear)
    }

    unsafe fn enqueue(&self, _: &Linear, _: u64) -> Result<()> {
        self.1()
    }
}

impl Schedule for Failing {
    fn scratch_bytes(&self) -> usize {
        0
    }

    fn strategy(&self, _: usize) -> String {
        "failing".into()
    }

    unsafe fn run(&mut self, _: &[Location], _: Location, _: Option<&mut [Duration]>) -> Result<()> {
        self.1()
    }

    unsafe fn run_steps(&mut self, _: Range<usize>, _: &[Location], _: Location) -> Result<()> {
        self.1()
    }
}

fn assert_reaches_everyone(failure: fn() -> Result<()>, status: Status) {
    let cpu = Handle::on_backend(None, Some(1), &Resources::default()).unwrap();
    let handle = Handle { backend: Arc::new(Failing(cpu.backend.clone(), failure)), ..cpu.clone() };
    let program = Program::from_bytes(&cpu, include_bytes!("../../bin/tachy/demo/denoiser.onnx"), None).unwrap();
    let executor = SharedExecutor::from(Executor::new(&handle, &program, &ExecutorOptions::default()).unwrap());
    let (sender, told) = mpsc::channel();
    let start = |sender: Sender<_>| {
        let done = move |pending: &Pending| sender.send(pending.outcome().unwrap_err().status()).unwrap();
        executor.predict_async(&[Input::new(&[1, 3, 8, 8], &[0f32; 192])], done).unwrap()
    };
    let started = Vec::from_iter(std::iter::repeat_n(sender, 3).map(start));
    thread::scope(|scope| {
        for pending in started.iter().chain(&started) {
            scope.spawn(move || assert_eq!(pending.wait().unwrap_err().status(), status));
        }
    });
    assert_eq!(Vec::from_iter(told), [status; 3]);
}

#[test]
fn a_lost_device_reaches_every_callback_and_waiter() {
    assert_reaches_everyone(|| Err(error!(DeviceLost, "the driver reset the device")), Status::DeviceLost);
}

#[test]
fn so_does_a_panic() {
    assert_reaches_everyone(|| panic::resume_unwind(Box::new("a fault")), Status::InternalError);
}
