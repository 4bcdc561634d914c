//! The path of a small call on the CPU: no lock, no allocation, and nothing but the checks in front of the kernel.

use super::call::Call;
use super::extent::repeats;
use super::givens;
use super::lower::{Scalars, family, lower_in};
use super::refusal::Refusal;
use super::schema::Kind;
use crate::cpu::{self, InstructionSet, Real};
use crate::handle::pointers::is_host_range;
use crate::kernel::linear::{Factor, Format, Linear};

struct HostScalars<'a> {
    call: &'a Call,
    any_allocations: bool,
}

impl Scalars for HostScalars<'_> {
    #[inline(always)]
    fn factor(&mut self, index: usize, format: Format, _: bool) -> Result<Factor, Refusal> {
        let address = self.call.data[index].address;
        if self.any_allocations && !is_host_range(address, format.size()) {
            return Err(Refusal::Unreadable);
        }
        // SAFETY: it is host memory, which the caller of `try_quickly` vouches for.
        let value = unsafe { format.read(address) };
        Ok(Factor::Value([value.re, value.im]))
    }
}

/// Strides come from 32-bit arguments, and so do the sizes that they multiply, so only the last product can overflow.
#[inline(always)]
fn is_on_host(first: u64, strides: [isize; 2], [rows, columns]: [usize; 2], element_bytes: usize) -> bool {
    let (down, across) = ((rows - 1) as i64 * strides[0] as i64, (columns - 1) as i64 * strides[1] as i64);
    let (below, elements) = (down.min(0) + across.min(0), down.unsigned_abs() + across.unsigned_abs() + 1);
    elements < 1 << 56
        && is_host_range(first.wrapping_add_signed(below * element_bytes as i64), elements as usize * element_bytes)
}

/// Completes a plain call on elements made of `T`, through `run_large` if it needs threads or a workspace.
///
/// For an error or a GPU's pointer it does nothing and gives `false`, as `run_large` must. The full path explains it.
///
/// # Safety
/// Pointers that Tachy did not allocate hold what the call says, and without `any_allocations` that is all of them.
/// Nothing else uses what the call writes.
// A copy in each export takes minutes to compile, which only a release is worth. So `run_large` is not generic either.
#[cfg_attr(release, inline(always))]
pub unsafe fn try_quickly<T: Real, const FAMILY: u8>(
    set: InstructionSet,
    call: &Call,
    any_allocations: bool,
    run_large: &dyn Fn(&Linear) -> bool,
) -> bool {
    let kind = call.function.routine.kind;
    if const { FAMILY & family::GIVENS != 0 } && !kind.has_kernel() {
        // SAFETY: without allocations, every pointer is host memory that the caller vouches for.
        return !any_allocations && unsafe { givens::run_on_host::<T>(call) };
    }
    if const { FAMILY == family::GIVENS }
        || (matches!(kind, Kind::Trtri) && call.data[0].address == call.data[1].address)
    {
        return false;
    }
    let linear = match lower_in::<FAMILY>(call, &mut HostScalars { call, any_allocations }) {
        Ok(Some(lowered)) => lowered.linear,
        outcome => return outcome.is_ok(),
    };
    if const { FAMILY == family::GENERAL } {
        if !is_plain(linear, any_allocations) {
            return false;
        }
        // SAFETY: the arrays are the host's: `is_plain` has checked those that are ours, and the caller vouches for
        // the rest.
        let is_done = unsafe { cpu::linear::run_if_small::<T>(set, &linear) };
        // It gets a copy, since the original stays in registers only while no call has its address.
        return is_done || run_large(&{ linear });
    }
    let is_shaped = linear.shaped().is_some();
    // A routine with a shaped matrix refuses an increment of zero, and so never writes an element twice.
    let is_known_plain = is_shaped && !any_allocations;
    if !is_known_plain && !is_plain_apart(&linear, any_allocations) {
        return false;
    }
    // SAFETY: the kernel has a shaped matrix, and its arrays are the host's, as above.
    let is_done = is_shaped && unsafe { cpu::linear::run_shaped_if_small::<T>(set, &linear) };
    is_done || run_large(&linear)
}

/// One copy of `is_plain` for all the exports outside the general family.
#[inline(never)]
fn is_plain_apart(linear: &Linear, any_allocations: bool) -> bool {
    is_plain(*linear, any_allocations)
}

/// Whether all its arrays are on the host, and it writes no element twice.
#[inline(always)]
fn is_plain(mut linear: Linear, any_allocations: bool) -> bool {
    let mut plain = true;
    linear.for_each_array(
        #[inline(always)]
        |used| {
            plain &= !(used.writes && repeats(used.array, used.size, 1));
            if any_allocations && used.size[0] != 0 && used.size[1] != 0 {
                plain &= is_on_host(used.array.starts.of(0), used.array.strides, used.size, used.array.format.size());
            }
        },
    );
    plain
}
