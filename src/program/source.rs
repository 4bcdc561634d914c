//! The bytes that a model is read from: mapped files, or the caller's buffer.
#![expect(unsafe_code, reason = "raw memory")]

use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use memmap2::Mmap;

use crate::error::Result;
use crate::weights::file;

/// Bytes that a program may read while it is loaded or built, and not afterwards.
#[derive(Clone)]
pub struct Source {
    pub bytes: Bytes,
    mapping: Option<Arc<Mmap>>,
}

struct SharedMapping(Arc<Mmap>);

impl AsRef<[u8]> for SharedMapping {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

struct Loan {
    bytes: &'static [u8],
    _witness: Arc<()>,
}

impl AsRef<[u8]> for Loan {
    fn as_ref(&self) -> &[u8] {
        self.bytes
    }
}

impl Source {
    /// Errors do not name the file; the caller knows what to call it.
    pub fn map(path: &Path) -> Result<Self> {
        let opened = file::open(path)?;
        // SAFETY: callers are told not to change the file during the load, and the mapping ends with the load.
        let mapping = Arc::new(unsafe { Mmap::map(&opened) }.map_err(file::unreadable)?);
        Ok(Self { bytes: Bytes::from_owner(SharedMapping(mapping.clone())), mapping: Some(mapping) })
    }

    pub fn shared(bytes: Bytes) -> Self {
        Self { bytes, mapping: None }
    }

    /// Runs `load` on a source that reads `bytes` in place. Its result must hold no part of that source.
    pub fn lend<T>(bytes: &[u8], load: impl FnOnce(Self) -> T) -> T {
        let witness = Arc::new(());
        // SAFETY: every slice of the loan keeps `witness` alive, and none that outlives this call is handed out.
        let bytes = unsafe { std::slice::from_raw_parts(bytes.as_ptr(), bytes.len()) };
        let loaded = load(Self::shared(Bytes::from_owner(Loan { bytes, _witness: witness.clone() })));
        assert_eq!(Arc::strong_count(&witness), 1, "a loaded model still points into the caller's buffer");
        loaded
    }

    /// The same source, narrowed to `part`, which is a slice of it.
    pub fn part(&self, part: Bytes) -> Self {
        Self { bytes: part, mapping: self.mapping.clone() }
    }

    /// Takes these pages out of the process's memory, so that a weight is not held both as read and as packed.
    pub fn release_pages(&self) {
        #[cfg(unix)]
        if let Some(mapping) = self.mapping.as_ref().filter(|_| self.bytes.len() >= 1 << 16) {
            let offset = self.bytes.as_ptr().addr() - mapping.as_ptr().addr();
            let advice = memmap2::UncheckedAdvice::DontNeed;
            // SAFETY: pages of a read-only file mapping come back unchanged if they are read again.
            let _ = unsafe { mapping.unchecked_advise_range(advice, offset, self.bytes.len()) };
        }
    }
}
