//! Named tensors read from an archive.
//!
//! A format's parser only finds where each tensor lies. The values stay in the one buffer that they came in.

pub(crate) mod file;
mod safetensors;
mod tza;

use std::collections::BTreeMap;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use bytes::Bytes;

pub use self::file::reject_placeholder;
pub use self::safetensors::{from_safetensors, to_safetensors};
use crate::error::{Result, error};
use crate::tensor::{DType, Dims, Tensor};

/// The tensors of a safetensors or TZA archive, by name.
pub struct Weights<'a> {
    buffer: Buffer<'a>,
    entries: Entries,
}

/// A tensor that Tachy cannot hold is an error only for those who ask for it.
type Entries = BTreeMap<String, Result<Entry>>;

struct Entry {
    dtype: DType,
    dims: Dims,
    layout: String,
    bytes: Range<usize>,
}

pub(crate) enum Buffer<'a> {
    Borrowed(&'a [u8]),
    Shared(Bytes),
}

impl Buffer<'_> {
    fn bytes(&self) -> &[u8] {
        match self {
            Self::Borrowed(bytes) => bytes,
            Self::Shared(bytes) => bytes,
        }
    }
}

/// One tensor of an archive. It is dense and row-major.
pub struct Weight<'a> {
    /// The element type.
    pub dtype: DType,
    /// The size of each axis, outermost first.
    pub dims: &'a [usize],
    /// A letter for each axis, such as `oihw`; `x` where the archive does not say what an axis means.
    pub layout: &'a str,
    pub(crate) data: Buffer<'a>,
}

impl Weights<'static> {
    /// Reads a file into memory. Afterwards the file may change or go away.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let read = |path| {
            let mut bytes = Vec::new();
            file::open(path)?.read_to_end(&mut bytes).map_err(file::unreadable)?;
            Self::shared(bytes)
        };
        read(path.as_ref()).map_err(|error| error.context(format_args!("{:?}", path.as_ref())))
    }

    /// Keeps `owner` until the map, and every builder that has taken a tensor from it, is gone. Nothing is copied.
    pub fn shared(owner: impl AsRef<[u8]> + Send + 'static) -> Result<Self> {
        Self::parse(Buffer::Shared(Bytes::from_owner(owner)))
    }
}

impl<'a> Weights<'a> {
    /// Reads the archive in place. A builder copies the tensors that it takes.
    pub fn borrowed(bytes: &'a [u8]) -> Result<Self> {
        Self::parse(Buffer::Borrowed(bytes))
    }

    fn parse(buffer: Buffer<'a>) -> Result<Self> {
        reject_placeholder(buffer.bytes())?;
        let parse = if tza::is_archive(buffer.bytes()) { tza::parse } else { safetensors::parse };
        Ok(Self { entries: parse(buffer.bytes())?, buffer })
    }

    /// The tensors' names, sorted.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    /// The tensor of that name, unless there is none or its type or rank is not supported.
    pub fn get(&self, name: &str) -> Result<Weight<'_>> {
        let entry = self.entries.get(name).ok_or_else(|| {
            let (count, some) = (self.entries.len(), Vec::from_iter(self.names().take(5)));
            error!(InvalidValue, "there is no weight {name:?} among the {count}, which start with {some:?}")
        })?;
        let Entry { dtype, dims, layout, bytes } =
            entry.as_ref().map_err(|error| error.clone().context(format_args!("weight {name:?}")))?;
        let data = match &self.buffer {
            Buffer::Borrowed(all) => Buffer::Borrowed(&all[bytes.clone()]),
            Buffer::Shared(all) => Buffer::Shared(all.slice(bytes.clone())),
        };
        Ok(Weight { dtype: *dtype, dims, layout, data })
    }
}

impl Weight<'_> {
    /// The little-endian elements, inside the archive's buffer. They may not be aligned.
    pub fn bytes(&self) -> &[u8] {
        self.data.bytes()
    }

    /// An aligned copy.
    pub fn to_tensor(&self) -> Result<Tensor> {
        Tensor::from_bytes(self.dtype, self.dims, self.bytes())
    }
}
