//! The path of a small call on the CPU: no lock, no allocation, and nothing but the checks in front of the kernel.

use super::call::Call;
use super::extent::{Extent, repeats};
use super::lower::{Scalars, lower};
use super::refusal::Refusal;
use super::schema::Kind;
use crate::cpu::{self, InstructionSet};
use crate::handle::pointers::is_host_range;
use crate::kernel::linear::{Factor, Format};

struct HostScalars<'a>(&'a Call);

impl Scalars for HostScalars<'_> {
    #[inline(always)]
    fn factor(&mut self, index: usize, format: Format, _: bool) -> Result<Factor, Refusal> {
        let address = self.0.data[index].address;
        if !is_host_range(address, format.size()) {
            return Err(Refusal::Unreadable);
        }
        // SAFETY: it is host memory, which the caller of `try_quickly` vouches for.
        let value = unsafe { format.read(address) };
        Ok(Factor::Value([value.re, value.im]))
    }
}

/// Completes a plain call, or does nothing and gives `false`: for an error, a GPU's pointer, or work worth threads.
///
/// # Safety
/// Pointers that Tachy did not allocate hold what the call says.
// A copy in each export takes minutes to compile, which only a release is worth.
#[cfg_attr(not(debug_assertions), inline(always))]
pub unsafe fn try_quickly(set: InstructionSet, call: &Call) -> bool {
    if matches!(call.function.routine.kind, Kind::Rotg | Kind::Rotmg) {
        return false;
    }
    let mut linear = match lower(call, &mut HostScalars(call)) {
        Ok(Some(lowered)) => lowered.linear,
        outcome => return outcome.is_ok(),
    };
    let mut plain = true;
    linear.for_each_array(
        #[inline(always)]
        |used| {
            if used.size[0] != 0 && used.size[1] != 0 {
                let (lowest, bytes) = Extent::new(used.array, used.size).span(used.array.starts.of(0), 0, 1);
                plain &= is_host_range(lowest, bytes) && !(used.writes && repeats(used.array, used.size, 1));
            }
        },
    );
    // SAFETY: the arrays are host memory, checked where that is possible.
    plain && unsafe { cpu::linear::run_if_small(set, &linear) }
}
