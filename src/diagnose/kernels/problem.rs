//! A linear kernel over a case's buffers, and how it is given to a device.
#![expect(unsafe_code, reason = "running kernels touches raw memory")]

use std::time::Duration;

use super::case::Buffer;
use crate::error::Result;
use crate::kernel::complex::host_address;
use crate::kernel::linear::{Factor, Linear, LinearOp, Starts};
use crate::kernel::{Backend, DeviceKind, LinearPlan, Location, Schedule, View};

/// Until it runs, an address is a buffer's number, from 1, above this many bits of offset. Zero stays null.
const OFFSET_BITS: u32 = 40;
/// What a list's addresses fall short by.
const LIST_OFFSET_BYTES: i64 = 48;

#[derive(Clone)]
pub struct Problem {
    /// Its arrays are all strided.
    pub linear: Linear<'static>,
    /// The buffers whose members are given as a list of addresses, and in another order.
    pub listed: Vec<usize>,
    /// The reals that it writes.
    pub outputs: Vec<View>,
}

/// The stand-in for the address of a view's first element.
pub fn address_of(view: &View) -> u64 {
    (view.buffer as u64 + 1) << OFFSET_BITS | (view.offset * view.dtype.size()) as u64
}

fn buffer_and_offset(address: u64) -> Option<(usize, usize)> {
    Some((((address >> OFFSET_BITS) as usize).checked_sub(1)?, (address % (1 << OFFSET_BITS)) as usize))
}

fn for_each_factor(linear: &mut Linear, mut visit: impl FnMut(&mut Factor)) {
    match &mut linear.op {
        LinearOp::Scale { alpha, .. } | LinearOp::Triangular { alpha, .. } => visit(alpha),
        LinearOp::Combine { alpha, beta, .. }
        | LinearOp::Product { alpha, beta, .. }
        | LinearOp::Apply { alpha, beta, .. }
        | LinearOp::Rank { alpha, beta, .. }
        | LinearOp::Rotate { c: alpha, s: beta, .. } => [alpha, beta].into_iter().for_each(visit),
        _ => {}
    }
}

fn address(location: Location) -> u64 {
    match location {
        Location::Host(pointer) => host_address(pointer),
        Location::Device(address) => address,
    }
}

impl Problem {
    /// Gives `work` the kernel with its true addresses.
    pub fn bind<T>(&self, buffers: &[Location], work: impl FnOnce(&Linear) -> T) -> T {
        let resolve = |stand_in| buffer_and_offset(stand_in).map_or(0, |(at, offset)| address(buffers[at].add(offset)));
        let (mut linear, batch, mut lists) = (self.linear, self.linear.batch, Vec::new());
        for_each_factor(&mut linear, |factor| {
            if let Factor::Stored { address, .. } = factor {
                *address = resolve(*address);
            }
        });
        linear.for_each_array(|used| {
            let Starts::Strided { first, stride_bytes } = used.array.starts else {
                unreachable!("lists are made here")
            };
            let starts = Starts::Strided { first: resolve(first), stride_bytes };
            let list = |(buffer, _)| {
                let short = |member| starts.of((member + buffer + 1) % batch).wrapping_add_signed(-LIST_OFFSET_BYTES);
                (0..batch).map(short).collect::<Vec<_>>()
            };
            lists.push(buffer_and_offset(first).filter(|(buffer, _)| self.listed.contains(buffer)).map(list));
            used.array.starts = starts;
        });
        let mut lists = lists.iter();
        linear.for_each_array(|used| {
            if let Some(Some(addresses)) = lists.next() {
                used.array.starts = Starts::Listed { addresses, offset_bytes: LIST_OFFSET_BYTES };
            }
        });
        work(&linear)
    }

    /// Makes it a schedule of one step, so that it is judged as any other case is.
    pub fn prepare<'a>(&self, backend: &'a dyn Backend, buffers: &[Buffer]) -> Result<Box<dyn Schedule + 'a>> {
        let mut problem = self.clone();
        for_each_factor(&mut problem.linear, |factor| {
            if let (Factor::Stored { address, format }, DeviceKind::Cpu) = (*factor, backend.info().kind) {
                let (buffer, offset) = buffer_and_offset(address).expect("a factor is never null");
                let value = format.decode(&buffers[buffer].bytes[offset..]);
                *factor = Factor::Value([value.re, value.im]);
            }
        });
        Ok(Box::new(Planned { backend, plan: backend.plan_linear(&problem.linear)?, problem }))
    }
}

struct Planned<'a> {
    backend: &'a dyn Backend,
    problem: Problem,
    plan: LinearPlan,
}

impl Schedule for Planned<'_> {
    fn scratch_bytes(&self) -> usize {
        self.plan.workspace_bytes
    }

    fn strategy(&self, _: usize) -> String {
        format!("{}_{}x{}", self.plan.strategy, self.plan.tile[0], self.plan.tile[1])
    }

    unsafe fn run(&mut self, buffers: &[Location], scratch: Location, _: Option<&mut [Duration]>) -> Result<()> {
        // SAFETY: passed on.
        unsafe { self.run_steps(0..1, buffers, scratch) }
    }

    unsafe fn run_steps(&mut self, _: std::ops::Range<usize>, buffers: &[Location], scratch: Location) -> Result<()> {
        // SAFETY: the caller vouches for the buffers, which hold the arrays, and for the scratch memory.
        self.problem.bind(buffers, |linear| unsafe { self.backend.enqueue(linear, address(scratch)) })?;
        self.backend.synchronize()
    }
}
