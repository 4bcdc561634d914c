//! Counts each distinct call across all handles, until a flush or the end of the process.
#![expect(unsafe_code, reason = "registers exit handlers")]

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use super::sink::{self, Sink};
use super::{Layer, callback};
use crate::error::Result;
use crate::sync::lock;

/// By line, and whether it is timed: the number of calls, and their time.
type Counts = BTreeMap<(String, bool), (u64, Duration)>;
type Profiles = Vec<(Arc<Sink>, Counts)>;

static PROFILES: Mutex<Profiles> = Mutex::new(Vec::new());
/// The process whose calls those are, or zero before the first.
static OWNER: AtomicU32 = AtomicU32::new(0);
static EXITING: AtomicBool = AtomicBool::new(false);

fn profiles() -> MutexGuard<'static, Profiles> {
    let (mut profiles, process) = (lock(&PROFILES), std::process::id());
    match OWNER.swap(process, SeqCst) {
        0 => register_exit_handlers(),
        // A forked child leaves its parent's calls to the parent.
        owner if owner != process => profiles.clear(),
        _ => {}
    }
    profiles
}

pub fn count(sink: Arc<Sink>, line: String, time: Option<Duration>) {
    let mut profiles = profiles();
    let known = profiles.iter().position(|(known, _)| known.identity == sink.identity);
    let index = known.unwrap_or_else(|| {
        profiles.push((sink, Counts::new()));
        profiles.len() - 1
    });
    let (calls, total) = profiles[index].1.entry((line, time.is_some())).or_default();
    (*calls, *total) = (*calls + 1, *total + time.unwrap_or_default());
    drop(profiles);
    // Another exit handler has made a call after ours ran.
    if EXITING.load(SeqCst) {
        write_at_exit();
    }
}

fn drain(mut write: impl FnMut(&Arc<Sink>, String)) {
    let taken = std::mem::take(&mut *profiles());
    for (sink, counts) in taken {
        for ((line, timed), (calls, total)) in counts {
            let time = if timed { format!(", total_ms: {:.6}", total.as_secs_f64() * 1e3) } else { String::new() };
            write(&sink, format!("- {{ {line}, call_count: {calls}{time} }}"));
        }
    }
}

/// Writes the profile of every handle, and starts counting anew. It fails if any log has lost a line since last time.
pub fn flush_profile() -> Result<()> {
    drain(|sink, line| callback::send(sink.clone(), Layer::Profile, line));
    sink::take_failure()
}

/// Passes the callback by, because what it uses may be gone.
extern "C" fn write_at_exit() {
    EXITING.store(true, SeqCst);
    // A forked child may have inherited the lock in a locked state.
    if OWNER.load(SeqCst) == std::process::id() {
        drain(|sink, line| sink.write(line));
    }
}

fn register_exit_handlers() {
    // SAFETY: the C library also runs a shared library's handler, and forgets it, when that library is unloaded.
    unsafe { libc::atexit(write_at_exit) };
    #[cfg(any(target_os = "linux", target_os = "freebsd"))]
    {
        unsafe extern "C" {
            fn at_quick_exit(handler: extern "C" fn()) -> libc::c_int;
        }
        // SAFETY: this one too is forgotten on unloading.
        unsafe { at_quick_exit(write_at_exit) };
    }
}
