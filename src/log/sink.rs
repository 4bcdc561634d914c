//! Standard error, or a file that the first handle to name it empties and all handles append to.

use std::collections::BTreeSet;
use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result, error};
use crate::process::{InheritedLock, OwnLock};
use crate::system;

/// The files that have been emptied.
static STARTED: InheritedLock<BTreeSet<PathBuf>> = InheritedLock::new(BTreeSet::new());
/// Keeps writers apart. A child that is forked meanwhile still inherits `STARTED`, and so does not empty those again.
static WRITING: OwnLock<()> = OwnLock::new(());
static FIRST_FAILURE: OwnLock<Option<Error>> = OwnLock::new(None);

pub struct Sink {
    /// The same for every spelling of a file's path, and empty for standard error.
    pub identity: PathBuf,
    file: Option<File>,
}

impl Sink {
    /// Takes the variable that names a file, and its value.
    pub fn open(named: Option<(String, PathBuf)>) -> Result<Self> {
        let Some((variable, path)) = named else { return Ok(Self { identity: PathBuf::new(), file: None }) };
        Self::open_file(&path)
            .map_err(|cause| error!(IoError, "cannot write the log {path:?}, which {variable} names: {cause}"))
    }

    fn open_file(path: &Path) -> io::Result<Self> {
        let file = OpenOptions::new().read(cfg!(windows)).append(true).create(true).open(path)?;
        let identity = path.canonicalize().unwrap_or_else(|_| path.into());
        // A stream that the process was given may be a file that holds other output.
        let is_stream = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|start| path.starts_with(start));
        let mut started = STARTED.write();
        if !started.contains(&identity) && !is_stream && file.metadata().is_ok_and(|found| found.is_file()) {
            // Another process may log to it, such as the one that started this one and passed its variables on.
            if system::claim_alone(&file) {
                File::create(path)?;
            }
            started.insert(identity.clone());
        }
        if !is_stream {
            system::claim_shared(&file);
        }
        Ok(Self { identity, file: Some(file) })
    }

    /// Writes whole lines at once, with no buffer for a crash to lose. A failure is kept for `take_failure`.
    pub fn write(&self, mut lines: String) {
        lines.push('\n');
        let _turn = WRITING.lock();
        let written = match self.file.as_ref() {
            Some(mut file) => file.write_all(lines.as_bytes()),
            None => system::write_to_standard_error(lines.as_bytes()),
        };
        if let Err(cause) = written {
            let name = if self.file.is_some() { format!("{:?}", self.identity) } else { "standard error".into() };
            FIRST_FAILURE.lock().get_or_insert_with(|| error!(IoError, "log lines for {name} were lost: {cause}"));
        }
    }
}

pub fn take_failure() -> Result<()> {
    FIRST_FAILURE.lock().take().map_or(Ok(()), Err)
}
