//! Open Image Denoise's tensor archives. Every field is little-endian, and none is padded.
//!
//! After the magic come a major and a minor version. Up to major 1, each tensor's values follow its description.
//! In major 2 the descriptions form a table, and point to the values.

use bytes::{Buf, TryGetError};

use super::{Entries, Entry};
use crate::error::{Error, Result, error};
use crate::tensor::{DType, Dims, element_count};

const MAGIC: [u8; 2] = 0x41d7u16.to_le_bytes();

/// A safetensors file starts with the length of its header, which may look like the magic, and then a brace.
pub(super) fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC) && bytes.get(4..9) != Some(b"\0\0\0\0{")
}

fn truncated(_: TryGetError) -> Error {
    error!(InvalidModel, "the file ends too early")
}

pub(super) fn parse(archive: &[u8]) -> Result<Entries> {
    let mut reader = Reader { archive, rest: &archive[MAGIC.len()..] };
    reader.entries().map_err(|error| error.context("a damaged or unsupported TZA archive"))
}

struct Reader<'a> {
    archive: &'a [u8],
    rest: &'a [u8],
}

impl<'a> Reader<'a> {
    fn number(&mut self, bytes: usize) -> Result<usize> {
        self.rest.try_get_uint_le(bytes).map(|value| value.try_into().unwrap_or(usize::MAX)).map_err(truncated)
    }

    fn bytes(&mut self, requested: usize) -> Result<&'a [u8]> {
        let available = self.rest.len();
        self.rest.split_off(..requested).ok_or_else(|| truncated(TryGetError { requested, available }))
    }

    fn text(&mut self, len: usize) -> Result<&'a str> {
        str::from_utf8(self.bytes(len)?).map_err(|_| error!(InvalidModel, "a name or a layout is not UTF-8"))
    }

    fn seek(&mut self, what: &str) -> Result<()> {
        let (offset, size) = (self.number(8)?, self.archive.len());
        let outside = || error!(InvalidModel, "{what} is at byte {offset}, but the file has {size}");
        self.rest = self.archive.get(offset..).ok_or_else(outside)?;
        Ok(())
    }

    fn entries(&mut self) -> Result<Entries> {
        let has_table = match (self.number(1)?, self.number(1)?) {
            (0 | 1, _) => false,
            (2, _) => true,
            (major, minor) => {
                return Err(error!(NotImplemented, "its version is {major}.{minor}; the last known is 2"));
            }
        };
        if has_table {
            self.seek("its table")?;
        }
        let mut entries = Entries::new();
        for _ in 0..self.number(4)? {
            let len = self.number(if has_table { 2 } else { 1 })?;
            let name = self.text(len)?;
            let entry = self.entry(has_table).map_err(|error| error.context(format_args!("tensor {name:?}")))?;
            if entries.insert(name.into(), Ok(entry)).is_some() {
                return Err(error!(InvalidModel, "two tensors are called {name:?}"));
            }
        }
        Ok(entries)
    }

    fn entry(&mut self, has_table: bool) -> Result<Entry> {
        let rank = self.number(1)?;
        let dims = (0..rank).map(|_| self.number(4)).collect::<Result<Dims>>()?;
        let layout = self.text(rank)?.into();
        let dtype = match self.bytes(1)?[0] {
            b'f' => DType::F32,
            b'h' => DType::F16,
            b'b' => DType::I8,
            b'B' => DType::U8,
            other => return Err(error!(InvalidModel, "its type {:?} is unknown", char::from(other))),
        };
        let len = element_count(&dims).ok().filter(|&count| count > 0);
        let len = len.ok_or_else(|| error!(InvalidModel, "its shape {dims:?} is impossible"))? * dtype.size();
        let after_offset = self.rest.get(8..).filter(|_| has_table);
        if has_table {
            self.seek("its first value")?;
        }
        let start = self.archive.len() - self.rest.len();
        self.bytes(len)?;
        self.rest = after_offset.unwrap_or(self.rest);
        Ok(Entry { dtype, dims, layout, bytes: start..start + len })
    }
}
