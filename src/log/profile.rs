//! Counts each distinct call across all handles, until a flush or the end of the process.
#![expect(unsafe_code, reason = "registers exit handlers")]

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use super::sink::{self, Sink};
use super::{Layer, callback};
use crate::error::Result;
use crate::process::OwnLock;

/// By line, and whether it is timed: the number of calls, and their time.
type Counts = BTreeMap<(String, bool), (u64, Duration)>;
type Profiles = Vec<(Arc<Sink>, Counts)>;

/// A forked child leaves its parent's calls to the parent.
static PROFILES: OwnLock<Profiles> = OwnLock::new(Vec::new());
static IS_REGISTERED: AtomicBool = AtomicBool::new(false);
static EXITING: AtomicBool = AtomicBool::new(false);

pub fn count(sink: Arc<Sink>, line: String, time: Option<Duration>) {
    if !IS_REGISTERED.swap(true, SeqCst) {
        register_exit_handlers();
    }
    let mut profiles = PROFILES.lock();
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
    let taken = std::mem::take(&mut *PROFILES.lock());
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
    drain(|sink, line| sink.write(line));
}

fn register_exit_handlers() {
    // SAFETY: the handler uses only statics, and the library stays loaded once it has made a handle.
    unsafe { libc::atexit(write_at_exit) };
    #[cfg(any(target_os = "linux", target_os = "freebsd"))]
    {
        unsafe extern "C" {
            fn at_quick_exit(handler: extern "C" fn()) -> libc::c_int;
        }
        // SAFETY: as above.
        unsafe { at_quick_exit(write_at_exit) };
    }
}
