//! A trace file that is being written. All who name it while it is open share it.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use prost::Message;

use super::format::{self, ALL_SOURCES, Description, End, FRAME_BYTES, Frame, HEADER_BYTES, MAGIC, VERSION};
use crate::error::{Error, Result, error};
use crate::process::{OwnLock, Process};
use crate::sync::lock;
use crate::system;

/// Kept free under a size cap, for the record that says that it was reached.
const LAST_RECORD_BYTES: u64 = 64;
const CAP_REACHED: &str = "it reached its size cap";
/// Room for the header and a source.
const LEAST_CAP: u64 = 4096;

/// A file is closed under this lock, so that another thread never finds it unlisted but still locked.
static OPEN: OwnLock<Vec<Arc<Sink>>> = OwnLock::new(Vec::new());

pub struct Sink {
    /// The same for every spelling of the path.
    identity: PathBuf,
    max_bytes: u64,
    file: File,
    /// Records of a forked child would tear those of its parent.
    process: Process,
    state: Mutex<State>,
}

struct State {
    length: u64,
    sources: u32,
    /// `Ok` if the cap stopped it.
    stopped: Option<Result<()>>,
}

impl Sink {
    /// Joins those who are writing `path`, under their cap, or else starts it anew.
    pub fn open(path: &Path, max_bytes: Option<u64>) -> Result<Arc<Self>> {
        let max_bytes = max_bytes.unwrap_or(u64::MAX);
        if max_bytes < LEAST_CAP {
            return Err(error!(InvalidValue, "a trace's size cap is {max_bytes} bytes; the least is {LEAST_CAP}"));
        }
        let mut open = OPEN.lock();
        // The latest counts: an earlier one of that name has been deleted.
        if let Some(sink) = open.iter().rfind(|sink| sink.is(path)) {
            return Ok(sink.clone());
        }
        let file = start(path).map_err(|cause| write_error(path, cause))?;
        let identity = path.canonicalize().unwrap_or_else(|_| path.into());
        let state = Mutex::new(State { length: HEADER_BYTES as u64, sources: 0, stopped: None });
        let sink = Arc::new(Self { identity, max_bytes, file, process: Process::current(), state });
        open.push(sink.clone());
        Ok(sink)
    }

    pub fn close_unused() {
        OPEN.lock().retain(|sink| Arc::strong_count(sink) > 1);
    }

    pub fn is(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| path == self.identity)
    }

    /// Gives the number that its records carry.
    pub fn add_source(&self, properties: impl Iterator<Item = (String, String)>) -> Result<u32> {
        let mut state = lock(&self.state);
        state.sources += 1;
        let id = state.sources;
        drop(state);
        let properties = properties.map(|(key, value)| format::Property { key, value }).collect();
        let description = Description { source: Some(format::Source { id, properties }), ..Description::default() };
        self.append(&description, &[]).map(|_| id)
    }

    /// Writes a record, with no buffer for a crash to lose. Gives `false` once the cap is reached, and in a child.
    ///
    /// Nothing follows a record that is missing, so each name's occurrences keep their numbers.
    pub fn append(&self, description: &Description, payload: &[u8]) -> Result<bool> {
        if !self.process.is_current() {
            return Ok(false);
        }
        let description = description.encode_to_vec();
        if description.len() > format::MAX_DESCRIPTION_BYTES {
            let (bytes, limit) = (description.len(), format::MAX_DESCRIPTION_BYTES);
            return Err(error!(InvalidSize, "a record's names take {bytes} bytes; the limit is {limit}"));
        }
        let frame = Frame::new(&description, payload);
        let mut state = lock(&self.state);
        if state.stopped.is_none() {
            let bytes = (FRAME_BYTES + description.len() + payload.len()) as u64;
            state.stopped = if state.length + bytes + LAST_RECORD_BYTES <= self.max_bytes {
                self.write(&mut state.length, frame, &description, payload).err().map(Err)
            } else {
                let last = End::describe(ALL_SOURCES, CAP_REACHED).encode_to_vec();
                Some(self.write(&mut state.length, Frame::new(&last, &[]), &last, &[]))
            };
        }
        state.stopped.clone().map_or(Ok(true), |stopped| stopped.map(|()| false))
    }

    fn write(&self, length: &mut u64, frame: Frame, description: &[u8], payload: &[u8]) -> Result<()> {
        let head = [&frame.encode(*length), description].concat();
        if let Err(cause) = (&self.file).write_all(&head).and_then(|()| (&self.file).write_all(payload)) {
            // It gives the space back. Where it cannot, readers pass over the torn record.
            let _ = self.file.set_len(*length);
            return Err(write_error(&self.identity, cause));
        }
        *length += (head.len() + payload.len()) as u64;
        Ok(())
    }
}

impl Drop for Sink {
    fn drop(&mut self) {
        // A child process that has not yet replaced its image would keep the lock.
        let _ = self.file.unlock();
    }
}

fn start(path: &Path) -> io::Result<File> {
    let mut file = OpenOptions::new().write(true).create(true).truncate(false).open(path)?;
    if file.metadata()?.is_file() {
        if !system::claim_alone(&file) {
            return Err(io::Error::other("another process is writing it"));
        }
        let mut first = Vec::new();
        File::open(path)?.take(MAGIC.len() as u64).read_to_end(&mut first)?;
        if !MAGIC.starts_with(&first) {
            return Err(io::Error::other("it would replace a file that is not a trace"));
        }
        file.set_len(0)?;
    }
    file.write_all(&[&MAGIC[..], &VERSION.to_le_bytes()].concat())?;
    Ok(file)
}

fn write_error(path: &Path, cause: io::Error) -> Error {
    error!(IoError, "cannot write the trace {path:?}: {cause}")
}
