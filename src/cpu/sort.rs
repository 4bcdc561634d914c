//! Sort on the CPU.

use super::simd::Isa;
use super::step::Step;
use crate::kernel::Kernel;
use crate::kernel::sort::Sort;

/// `None` leaves it to the reference.
pub fn step<S: Isa>(_: S, _: &Kernel, _: &Sort, _threads: usize) -> Option<Box<dyn Step>> {
    None
}
