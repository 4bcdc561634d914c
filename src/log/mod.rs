//! The layer logs: which are on for a handle, and where their lines go. Callers write the lines themselves.

mod callback;
mod profile;
mod sink;
pub mod text;
pub mod tree;

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Instant;

pub use callback::{hold_callbacks, is_running as in_callback, set_callback};
pub use profile::flush_profile;

use self::sink::Sink;
use crate::error::{Result, error};
use crate::settings;
use crate::sync::lock;

/// One log, and its bit in a layer mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    Trace = 1,
    Bench = 2,
    Profile = 4,
    Tree = 8,
}

/// The bit for a profile that carries times.
const TIMES: u32 = 16;

impl Layer {
    const ALL: [Self; 4] = [Self::Trace, Self::Bench, Self::Profile, Self::Tree];

    fn is_in(self, mode: u32) -> bool {
        mode & self as u32 != 0 || (self == Self::Profile && mode & TIMES != 0)
    }

    /// The variable that names its file, and the file.
    fn path(self) -> Option<(String, PathBuf)> {
        let own = match self {
            Self::Trace | Self::Tree => "LOG_TRACE_PATH",
            Self::Bench => "LOG_BENCH_PATH",
            Self::Profile => "LOG_PROFILE_PATH",
        };
        let (variable, _) = settings::twin(own).or_else(|| settings::twin("LOG_PATH"))?;
        settings::path(&variable).map(|path| (variable, path))
    }
}

/// Whether the environment would make a new handle replace this file with a log.
pub fn is_log_file(path: &Path) -> bool {
    let (Ok(Some(mode)), Ok(path)) = (settings::twin_number("LAYER"), path.canonicalize()) else { return false };
    let mut files = Layer::ALL.into_iter().filter(|layer| layer.is_in(mode)).filter_map(Layer::path);
    files.any(|(_, file)| file.canonicalize().is_ok_and(|file| file == path))
}

/// A handle's logs, which its executors share.
#[derive(Default)]
pub struct Log {
    mode: AtomicU32,
    /// The layers that are on.
    sinks: Mutex<Vec<(Layer, Arc<Sink>)>>,
}

impl Log {
    pub fn from_environment() -> Result<Self> {
        let log = Self::default();
        if let (Some((variable, _)), Some(mode)) = (settings::twin("LAYER"), settings::twin_number("LAYER")?) {
            log.set_mode(mode).map_err(|error| error.context(variable))?;
        }
        Ok(log)
    }

    #[inline(always)]
    pub fn mode(&self) -> u32 {
        self.mode.load(Relaxed)
    }

    #[inline(always)]
    pub fn is_on(&self) -> bool {
        self.mode() != 0
    }

    /// Opens the files that the environment names now. If that fails, nothing changes.
    pub fn set_mode(&self, mode: u32) -> Result<()> {
        if mode >= 2 * TIMES {
            return Err(error!(InvalidValue, "the layer mode is {mode}, but must be a sum of 1, 2, 4, 8 and 16"));
        }
        let layers = Layer::ALL.into_iter().filter(|layer| layer.is_in(mode));
        let opened = layers.map(|layer| Ok((layer, Arc::new(Sink::open(layer.path())?)))).collect::<Result<_>>()?;
        let mut sinks = lock(&self.sinks);
        *sinks = opened;
        self.mode.store(mode, Relaxed);
        Ok(())
    }

    /// Whether a call must finish on the device before its [`Entry`] is dropped.
    pub fn has_times(&self) -> bool {
        self.mode() & TIMES != 0
    }

    /// Logs a call before it runs, with what `line` gives for each layer that is on.
    ///
    /// A profile's line is the keys and values without the count. Calls made by the callback are not logged.
    pub fn begin(&self, mut line: impl FnMut(Layer) -> Option<String>) -> Entry {
        let mut entry = Entry { timed: None, tree: None };
        let sinks = if callback::is_running() { Vec::new() } else { lock(&self.sinks).clone() };
        for (layer, sink) in sinks {
            let Some(line) = line(layer) else { continue };
            match layer {
                Layer::Trace | Layer::Bench => callback::send(sink, layer, line),
                Layer::Profile if self.has_times() => entry.timed = Some((sink, line, Instant::now())),
                Layer::Profile => profile::count(sink, line, None),
                Layer::Tree => entry.tree = Some((sink, tree::open(&line))),
            }
        }
        entry
    }
}

/// A call in progress. Its time and its tree are logged when it is dropped.
pub struct Entry {
    timed: Option<(Arc<Sink>, String, Instant)>,
    tree: Option<(Arc<Sink>, tree::Node)>,
}

impl Entry {
    /// Leaves what came before out of the call's time.
    pub fn restart_clock(&mut self) {
        self.timed.iter_mut().for_each(|(.., started)| *started = Instant::now());
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        if let Some((sink, line, started)) = self.timed.take() {
            profile::count(sink, line, Some(started.elapsed()));
        }
        if let Some((sink, root)) = self.tree.take() {
            callback::send(sink, Layer::Tree, root.finish());
        }
    }
}
