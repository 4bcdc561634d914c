//! Sample on the CPU.

use super::simd::Isa;
use super::step::Step;
use crate::kernel::Kernel;
use crate::kernel::sample::Sample;

/// `None` leaves it to the reference.
pub fn step<S: Isa>(_: S, _: &Kernel, _: &Sample, _threads: usize) -> Option<Box<dyn Step>> {
    None
}
