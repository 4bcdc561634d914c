//! The memory through which schedules pass the host's buffers.
#![expect(unsafe_code, reason = "running kernels touches raw memory")]

use super::running::on_host;
use super::{VulkanBackend, with_device};
use crate::error::{Result, Status};
use crate::kernel::{Backend, Expr, Kernel, Location, Schedule, SharedStaging, View};
use crate::sync::lock;
use crate::tensor::DType;

struct Copier(Box<dyn Schedule>, usize);

impl Copier {
    fn new(backend: &VulkanBackend, shared: &mut SharedStaging, len: usize) -> Self {
        let [from, to] = [0, 1].map(|buffer| View::dense(buffer, DType::I32, &[len]));
        let mut schedule = backend.prepare(&[Kernel::map(Expr::copy_of(from), to)]).unwrap();
        schedule.share_staging(shared);
        Self(schedule, len)
    }

    fn check(&mut self, first: i32) -> Result<()> {
        let (mut x, mut y) = (Vec::from_iter((first..).take(self.1)), vec![0; self.1]);
        // SAFETY: both are as large as the views.
        unsafe { self.0.run(&[on_host(&mut x), on_host(&mut y)], Location::Device(0), None) }?;
        assert!(x == y);
        Ok(())
    }
}

fn allocated_bytes(backend: &VulkanBackend) -> usize {
    lock(&backend.device.allocator).generate_report().total_allocated_bytes as usize
}

#[test]
fn schedules_that_share_take_the_largest_need() {
    with_device(
        |_| {},
        |backend| {
            let mut shared = None;
            let mut copiers = [1024, 8192, 4096, 100].map(|len| Copier::new(backend, &mut shared, len));
            let before = allocated_bytes(backend);
            (0..8).for_each(|round| copiers[round % 4].check(round as i32).unwrap());
            assert_eq!([allocated_bytes(backend) - before, copiers[1].0.staging_bytes(0..2)], [4 * 4 * 8192; 2]);
        },
    );
}

#[test]
fn each_buffer_may_fill_an_allocation_and_a_refusal_harms_no_other_schedule() {
    with_device(
        |capabilities| (capabilities.max_allocation_bytes, capabilities.staging_bytes) = (1 << 16, 64),
        |backend| {
            let mut shared = None;
            let [mut fits, mut too_large] = [1 << 14, 1 << 15].map(|len| Copier::new(backend, &mut shared, len));
            fits.check(1).unwrap();
            let error = too_large.check(2).unwrap_err();
            assert!(error.status() == Status::MemoryError && error.message().contains("staging"), "{error}");
            fits.check(3).unwrap();
        },
    );
}
