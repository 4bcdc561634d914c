//! Tells with one load whether a handle may take the quick path: it is alive, on the CPU, and logs nothing.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::cpu::InstructionSet;
use crate::ffi::handle::{HANDLES, tachy_handle};
use crate::ffi::objects::ID_STEP;
use crate::process::OwnLock;

const SLOTS: usize = 1024;

/// Added for the handle of `libtachy_blas`.
const KEEPS_MODE: usize = 4;

/// A handle's number plus its instruction set's, or zero. A handle whose slot another has takes the full path.
static QUICK: [AtomicUsize; SLOTS] = [const { AtomicUsize::new(0) }; SLOTS];

#[inline(always)]
fn slot(handle: tachy_handle) -> &'static AtomicUsize {
    &QUICK[handle.addr() / ID_STEP % SLOTS]
}

/// The instruction set, and whether short calls may keep the caller's floating-point mode, as in any other BLAS.
#[inline(always)]
pub fn find(handle: tachy_handle) -> Option<(InstructionSet, bool)> {
    let entry = slot(handle).load(Relaxed);
    (entry / ID_STEP * ID_STEP == handle.addr() && entry != 0)
        // SAFETY: `refresh` stored the number of a set that the processor has.
        .then(|| (unsafe { InstructionSet::from_number(entry % KEEPS_MODE) }, entry & KEEPS_MODE != 0))
}

/// To be called after a handle is created, destroyed, or changed in a way that `Context::quick_path` looks at.
pub fn refresh(handle: tachy_handle) {
    static IN_TURN: OwnLock<()> = OwnLock::new(());
    let _turn = IN_TURN.lock();
    match HANDLES.get(handle).ok().and_then(|context| Some((context.quick_path()?, context.is_drop_in()))) {
        Some((set, keeps_mode)) => {
            slot(handle).store(handle.addr() + set.number() + usize::from(keeps_mode) * KEEPS_MODE, Relaxed)
        }
        None if find(handle).is_some() => slot(handle).store(0, Relaxed),
        None => {}
    }
}
